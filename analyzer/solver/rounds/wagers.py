"""What is bet in a round: which bets, for how much, and at how many boxes."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.notation import format_cards
from analyzer.errors import RuleError, argument, counted
from analyzer.limits import MOST_SEATS, MOST_STAKE
from analyzer.rules.game import Game
from analyzer.rules.options import check_commas_divide, parse_fraction, parse_money
from analyzer.rules.roles import LineRole
from analyzer.solver.model import model_of
from analyzer.table.states import PLAYER, Decision, Draw, Fork, Hide

#: By the bet's name: its stake.
Box = Mapping[str, Fraction]


class Staked(NamedTuple):
    """Every box has the same bets, in the same order."""

    boxes: tuple[Box, ...]
    #: As they were given, if they were.
    stakes: tuple[Fraction, ...] = ()

    @property
    def bets(self) -> list[str]:
        return list(self.boxes[0])

    @property
    def totals(self) -> list[Fraction]:
        """By bet: its stakes at all the boxes."""
        return [sum((box[name] for box in self.boxes), Fraction(0)) for name in self.bets]

    def with_first(self, bet: str) -> "Staked":
        """With this bet before the others, if it is made."""
        names = sorted(self.bets, key=lambda name: name != bet)
        return self._replace(boxes=tuple({name: box[name] for name in names} for box in self.boxes))


def read_staked(game: Game, stakes: object, wager: object, splits: str = "cdz") -> Staked:
    """A box for each of `stakes`.

    If `wager` has the default bet, each of `stakes` multiplies all of it. If not, they are the default bet's stakes,
    and every box adds `wager` as it stands.
    """
    default = game.bet().name
    bets = {default: Fraction(1)} if wager is None else _read_wager(game, wager)
    if stakes is None:
        return Staked((bets,))
    amounts = _read_stakes(game, stakes, splits)
    if default in bets:
        return Staked(tuple({name: amount * stake for name, stake in bets.items()} for amount in amounts), amounts)
    _check_given(game, [default, *bets])
    return Staked(tuple({default: amount, **bets} for amount in amounts), amounts)


def _read_wager(game: Game, wager: object) -> dict[str, Fraction]:
    if not isinstance(wager, Mapping) or not wager:
        example = {game.bet().name: 5}
        raise RuleError(f"The wager is a mapping from each bet's name to its stake, like {example}, not {wager!r:.60}.")
    stakes: dict[str, Fraction] = {}
    for written, item in wager.items():
        name, amount = game.bet(str(written)).name, _amount(item)
        if amount is None:
            raise RuleError(f"The stake on {name} cannot be '{item}'. Give an amount above 0, up to {MOST_STAKE:,}.")
        if name in stakes:
            raise RuleError(f"The wager names {name} twice. Give it one stake.")
        stakes[name] = amount
    _check_given(game, list(stakes))
    return stakes


def _read_stakes(game: Game, stakes: object, splits: str = "cdz") -> tuple[Fraction, ...]:
    """One for each box."""
    table = model_of(game, splits=splits).graph.table
    most = next((min(state.most, MOST_SEATS) for state in table.states if isinstance(state, Fork)), MOST_SEATS)
    amounts = parse_stakes(stakes, most)
    has_seat = any(isinstance(state, Draw | Hide) and state.seat == PLAYER for state in table.states)
    has_decisions = any(isinstance(state, Decision) for state in table.states)
    # In baccarat the seat of that name is a side to back, and nobody's own.
    has_sides = len(game.bets()) > 1 or LineRole.PLAYER_WINS in table.roles.lines.values()
    if len(amounts) > 1 and not (has_seat and (has_decisions or not has_sides)):
        raise RuleError(
            f"Everyone at {game.name} bets on the same cards, so it has no boxes. "
            f"Give each bet its stake with {argument('wager')}."
        )
    return amounts


def parse_stakes(stakes: object, most: int) -> tuple[Fraction, ...]:
    if not isinstance(stakes, str) and parse_fraction(stakes) is not None:
        stakes = [stakes]
    if not isinstance(stakes, Iterable) or isinstance(stakes, Mapping):
        raise RuleError(f"The stakes are a list with an amount for each hand, not {stakes!r}.")
    if isinstance(stakes, str):
        check_commas_divide(stakes)
    items = re.split(r"\s*[,;]\s*|\s+", stakes.strip()) if isinstance(stakes, str) else list(stakes)
    if not 1 <= len(items) <= most:
        raise RuleError(f"There are {counted(len(items), 'stake')}. Give 1 to {most}, one for each hand.")
    amounts = []
    for item in items:
        if (amount := _amount(item)) is None:
            raise RuleError(f"A stake cannot be '{item}'. Give amounts above 0, with commas: 1,2,5.")
        amounts.append(amount)
    return tuple(amounts)


def _amount(item: object) -> Fraction | None:
    amount = parse_money(item)
    return amount if amount is not None and 0 < amount <= MOST_STAKE else None


def _check_given(game: Game, names: list[str]) -> None:
    """A bet that waits for some cards to show is on other rounds than one that does not."""
    own, bets = {bet.name for bet in game.bets()}, [game.bet(name) for name in names]
    for bet in bets:
        if bet.given and bet.name not in own:
            raise RuleError(f"{bet.title} is offered and paid as part of {game.bet().name}. Leave it out of the wager.")
    if len({tuple(sorted(bet.given)) for bet in bets}) > 1:
        waiting = next(bet for bet in bets if bet.given)
        raise RuleError(
            f"{waiting.title} is made only once {format_cards(waiting.given)} shows, and not every other bet is. "
            "Wager bets that are made together."
        )
