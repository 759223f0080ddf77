"""The whole mathematics of a table, as data."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.display import Displayed
from analyzer.errors import RunOutError
from analyzer.rules.game import Game, shoe_for
from analyzer.solver.solution import Solution, solve, solve_all
from analyzer.solver.weighing import Number
from analyzer.strategy.chart import Chart, chart

ROUNDS = tuple(10**power for power in range(3, 9))
CONFIDENCE = 0.95
_Z = 1.959963984540054


class Band(NamedTuple):
    """Where an observed return falls with probability CONFIDENCE, by the normal approximation."""

    rounds: int
    per_first_bet: tuple[float, float]
    on_all_staked: tuple[float, float]


class Reading(NamedTuple):
    """Another reading of an open point, and the default bet's value under it. None if the shoe could run out."""

    rule: str
    value: object
    ev: Number | None


class Deals(NamedTuple):
    """The ordered deals of some cards, among which each settlement has a whole number of combinations."""

    cards: int
    orders: int


@dataclass(frozen=True)
class BetReport:
    solution: Solution
    deals: Deals | None
    bands: tuple[Band, ...]


@dataclass(frozen=True)
class Report(Displayed):
    game: Game
    shoe: Shoe
    bets: Mapping[str, BetReport]
    left_out: Mapping[str, str]
    other_readings: tuple[Reading, ...]
    chart: Chart


def report(
    game: Game, shoe: Shoe | None = None, *, bet: str | None = None, exact: bool = True, splits: str = "cdz"
) -> Report:
    """What a regulator or a test lab asks for. `bet` is as for `solve_all`."""
    shoe = shoe_for(game, shoe)
    solutions, left_out = solve_all(game, shoe, bet=bet, exact=exact, splits=splits)
    bets = {name: BetReport(each, _deals(each), tuple(_bands(each))) for name, each in solutions.items()}
    readings = tuple(_other_readings(game, shoe, exact, splits))
    strategy = chart(game, shoe, exact=exact, splits=splits)
    return Report(game, shoe, bets=bets, left_out=left_out, other_readings=readings, chart=strategy)


def _bands(solution: Solution) -> Iterator[Band]:
    on_first, on_all = 1 + float(solution.ev), float(solution.rtp)
    for rounds in ROUNDS:
        first, staked = (
            _Z * spread / math.sqrt(rounds) for spread in (solution.standard_deviation, solution.return_deviation)
        )
        yield Band(rounds, (on_first - first, on_first + first), (on_all - staked, on_all + staked))


def _deals(solution: Solution) -> Deals | None:
    if not solution.exact:
        return None
    needed = math.lcm(*(Fraction(paid.frequency).denominator for paid in solution.settlements))
    shoe, deals = solution.game.bet(solution.bet).dealt_from(solution.shoe), Deals(0, 1)
    size = sum(shoe.before_seen) if shoe.infinite else int(shoe.size)
    while deals.orders % needed:
        left = size if shoe.infinite else size - deals.cards
        deals = Deals(deals.cards + 1, deals.orders * left)
    return deals


def _other_readings(game: Game, shoe: Shoe, exact: bool, splits: str) -> Iterator[Reading]:
    for name, option in game.options().items():
        for value in option.values() if option.open_point else ():
            if value != game.rules[name]:
                other = game.with_rules(**{name: value})
                try:
                    yield Reading(name, value, solve(other, shoe, exact=exact, splits=splits).ev)
                except RunOutError:
                    yield Reading(name, value, None)
