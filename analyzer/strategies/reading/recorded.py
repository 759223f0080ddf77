"""The table that one of our own charts says it was made for.

CSV, xlsx and JSON list the game, the shoe and each rule. Text and Markdown have the shoe in their title, and the rules
in words, which are known again by asking which value of which rule is worded so.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.games import list_games
from analyzer.rules.bet import is_payout, line_key, parse_payout
from analyzer.rules.choosing_shoe import ShoeFlags
from analyzer.rules.game import Game
from analyzer.rules.wording import rule_phrase
from analyzer.strategies.names import VERSION_KEY
from analyzer.strategies.reading.lines import Line, Sheet
from analyzer.strategies.strategy import Recorded
from analyzer.support.errors import AnalyzerError, ChartError, plain_name

#: A shoe as `str` gives it: "6 decks less 5 K", or "52 cards (4,4,...)".
_SHOE = re.compile(
    r"(?:(?P<decks>infinite|[\d,]+) (?:\d+-card )?decks?(?: of [\d,]+ cards?)?|[\d,]+ cards? \((?P<counts>[\d, ]+)\))"
    r"(?: less (?P<seen>[^(]+)(?:\(.*\))?)?"
)
#: A number, odds or a range of totals.
_VALUE = re.compile(r"\d(?:[\d:/.-]*\d)?")

Rules = dict[str, Any]


def recorded_table(game: Game, sheets: Sequence[Sheet]) -> Recorded | None:
    """The rules and shoe that the sheets record. None if they record no table, or one of another game."""
    lines = [line for sheet in sheets for line in sheet.lines]
    after_version = dropwhile(lambda line: not re.fullmatch(rf"{VERSION_KEY} \d+", line.text), lines)
    about = [*(line for sheet in sheets for line in sheet.about), *after_version]
    found = _listed(game, about) if about else _in_words(game, lines)
    return found and Recorded(sheets[0].name, game.name, *found)


def at_recorded_table(game: Game, recorded: Recorded | None, shoe: object) -> Game:
    """The game with the shoe and the rules that a chart records, wherever the user has not stated his own."""
    if game.is_stated or recorded is None or recorded.game != game.name:
        return game
    # The cards that were seen go with that shoe alone. Flags that repeat them must not take them out twice.
    keeps_seen = not (isinstance(shoe, ShoeFlags) and any(shoe))
    try:
        return game.with_defaults(recorded.rules, _read_shoe(game, recorded.shoe, keeps_seen=keeps_seen))
    except AnalyzerError as error:
        raise ChartError(
            f"{recorded.source} records a table that cannot be used. {error} Correct or delete that line."
        ) from None


def _listed(game: Game, lines: Sequence[Line]) -> tuple[Rules, str] | None:
    """The rules and the shoe from lines like "game blackjack", "rule peek=true" and "shoe 6 decks"."""

    def items(name: str) -> list[str]:
        return [line.remark.removeprefix(f"{name} ") for line in lines if line.text.startswith(f"{name} ")]

    if list(map(plain_name, items("game")[:1])) != [plain_name(game.name)]:
        return None
    settings = (item.partition("=") for item in items("rule"))
    # A designer may have taken an option out of his game since.
    rules = {name: value for name, _, value in settings if is_payout(name) or name in map(str.lower, game.options())}
    return rules, next(iter(items("shoe")), "")


def _in_words(game: Game, lines: Sequence[Line]) -> tuple[Rules, str] | None:
    """The rules and the shoe from a title like "Blackjack, 6 decks" and the sentence that starts "Rules:"."""
    filled = [line.remark for line in lines if not line.is_blank]
    title, shoe = next(_titles_and_shoes(filled[0] if filled else ""), ("", ""))
    said = re.search(r"^rules:? (.+?)\.$", "\n".join(filled), re.MULTILINE | re.DOTALL)
    if not shoe or (game.options() and not said):
        return None
    if _words(title) != _words(game.title) and _words(title) in (_words(each.title) for each in list_games()):
        return None
    text = " ".join(said[1].split()) if said else ""
    if settings := re.findall(r"(\w[^=,]*)=([^,]+)", text):  # As version 1 first wrote them.
        rules = dict(settings)
        return (rules, shoe) if all(is_payout(name) or name in game.options() for name in rules) else None
    found = [next(_rules_worded(game, phrase), None) for phrase in text.split(";") if phrase]
    return None if None in found else (dict(filter(None, found)), shoe)


def is_title(line: Line) -> bool:
    """Whether it is like "Blackjack, 6 decks"."""
    return any(_titles_and_shoes(line.remark))


def _titles_and_shoes(heading: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a heading at a comma into a title and a shoe."""
    for comma in re.finditer(", ", heading):
        if _SHOE.fullmatch(heading, comma.end()):
            yield heading[: comma.start()], heading[comma.end() :]


def _rules_worded(game: Game, phrase: str) -> Iterator[tuple[str, Any]]:
    """Each (rule, value) for which a chart would print this phrase."""
    numbers = _VALUE.findall(phrase)
    tried: list[tuple[str, object]] = [
        (name, value)
        for name, option in game.options().items()
        for value in (*option.values(), option.default, *numbers)
    ]
    if phrase.strip().startswith("on "):
        pays = [*numbers, *(f"-{number}" for number in numbers), 0, -1]
        bets = (*game.bets(), *game.side_bets())
        tried += [(line_key(bet.name, line), each) for bet in bets for line in bet.paytable for each in pays]
    for name, written in tried:
        with suppress(AnalyzerError):
            value = parse_payout(name, written) if is_payout(name) else game.options()[name].parse(written)
            if _words(rule_phrase(game, name, value)) == _words(phrase):
                yield name, value


def _words(text: str) -> list[str]:
    """The words and numbers of a text. Reading a file may change its case and its marks, but not these.

    Charts that were stored with 0.2.0 call the initial bet the first bet.
    """
    return re.findall(r"[^\W_]+", re.sub(r"first\s+bet", "initial bet", text.lower()))


def _read_shoe(game: Game, text: str, *, keeps_seen: bool) -> Shoe:
    if not text:
        return game.shoe
    if not (match := _SHOE.fullmatch(text)):
        raise ChartError(f"Its shoe is {text!r}, and should be like '6 decks'.")
    deck = game.shoe.deck
    shoe = (
        Shoe.from_counts(match["counts"], deck)
        if match["counts"]
        else game.shoe.with_decks(match["decks"].replace(",", ""))
    )
    return shoe.without(match["seen"] or ()) if keeps_seen else shoe
