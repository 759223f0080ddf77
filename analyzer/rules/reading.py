"""Rules as people write them: `Max-Hands=2` for an option, and `main.blackjack=6:5` for a line of a paytable."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from analyzer.rules.bet import Bet, line_key, parse_payout
from analyzer.rules.options import Amount, Option
from analyzer.support.errors import RuleError, argument, plain_name, suggestion

#: By name, the default one first.
Bets = Mapping[str, Bet]


def is_payout(name: str) -> bool:
    return "." in name


def read_option(game_name: str, options: Mapping[str, Option[Any]], name: str, value: object) -> tuple[str, Any]:
    key = name.strip().lower().replace("-", "_")
    if key == "decks":
        raise RuleError(f"The number of decks belongs to the shoe. Use {argument('Shoe.decks()', '--decks')}.")
    known = next((known for known in options if known.lower() == key), None)
    if known is None:
        way_out = suggestion(key, options) if options else "It has no rule options."
        raise RuleError(f"{game_name} has no rule {name!r}. {way_out}")
    return known, options[known].parse(value)


def read_payout(game_name: str, bets: Bets, name: str, value: object) -> tuple[str, Fraction]:
    bet_name, _, written = name.partition(".")
    bet = find_bet(game_name, bets, bet_name)
    key = payout_key(bets, bet, bet.line(written))
    return key, parse_payout(key, value)


def find_bet(game_name: str, bets: Bets, name: str | None) -> Bet:
    if name is None or (isinstance(name, str) and name in bets):
        return bets[name or next(iter(bets))]
    known = next((known for known in bets if plain_name(known) == plain_name(str(name))), None)
    if known is None and name != "main":
        raise RuleError(f"{game_name} has no bet {name!r}. {suggestion(str(name), bets)}")
    return bets[known or next(iter(bets))]


def payout_key(bets: Bets, bet: Bet, line: str) -> str:
    """The rule that sets a line. A wager that is made during the default bet is paid as it is there."""
    default = next(iter(bets.values()))
    return line_key(default.name if bet.given and line in default.paytable else bet.name, line)


def payouts(bets: Bets) -> dict[str, Fraction | int]:
    """What every line pays, by the rule that sets it."""
    return {payout_key(bets, bet, line): pays for bet in bets.values() for line, pays in bet.paytable.items()}


def option_named_by(
    pays: Fraction | int, options: Mapping[str, Option[Any]], rules: Mapping[str, Any]
) -> Amount | None:
    """A line names an option by holding its very value, as `{"tie": self.tie_pays}` does. An equal one will not do."""
    return next((each for each in options.values() if isinstance(each, Amount) and rules[each.name] is pays), None)
