"""Where a player stands after many rounds of one bet."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.display import Displayed
from analyzer.errors import StudyError, argument
from analyzer.limits import MOST_SESSION_ROUNDS
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.options import parse_fraction, whole_number
from analyzer.solver.kernels.arrays import Floats
from analyzer.solver.solution import Solution
from analyzer.solver.weighing import Number
from analyzer.strategy.grade import solve
from analyzer.strategy.reading import Strategy
from analyzer.studies.walks import Ruin, Walk, exact_sum

PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
#: A session is short, and so exact, while its fractions have at most so many digits and take at most so many products.
_MOST_DIGITS, _MOST_PRODUCTS = 4_000, 1_000_000
#: The floating-point risk of ruin is good to this, so a smaller one is not told from 0.
RUIN_PRECISION = 1e-10


class Outcomes(NamedTuple):
    nets: Floats
    chances: Floats


@dataclass(frozen=True)
class Session(Displayed):
    """Every round is dealt from the same shoe, for one first bet. Amounts are in first bets."""

    solution: Solution
    rounds: int
    exact: bool
    ahead: Number
    even: Number
    behind: Number
    #: By percent: the lowest result that at least that share of sessions do not exceed.
    percentiles: Mapping[int, Fraction]
    bankroll: Fraction | None
    #: The chance that the losses reach the bankroll at the end of some round.
    ruin: Number | None
    #: Each result's chance, in floats, leaving out tails below 1e-18.
    outcomes: Outcomes
    #: The same as fractions, for a session that is exact.
    distribution: Mapping[Fraction, Fraction] | None
    #: False if a strategy was given.
    perfect_play: bool

    @property
    def mean(self) -> Number:
        return self.rounds * self.solution.ev

    @property
    def standard_deviation(self) -> float:
        return math.sqrt(self.rounds) * self.solution.in_floats().standard_deviation


class _Figures(NamedTuple):
    """Those of a `Session` that depend on its arithmetic."""

    exact: bool
    ahead: Number
    even: Number
    behind: Number
    percentiles: Mapping[int, Fraction]
    ruin: Number | None
    outcomes: Outcomes
    distribution: Mapping[Fraction, Fraction] | None


def session(
    game: Game,
    rounds: int | str,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    bankroll: object = None,
    strategy: Strategy | None = None,
    exact: bool = True,
    splits: str = "cdz",
) -> Session:
    """The result of `rounds` rounds: in fractions if the session is short, else in floats."""
    shoe = shoe_for(game, shoe)
    count = whole_number(f"value of {argument('rounds')}", rounds, 1, MOST_SESSION_ROUNDS)
    money = _read_bankroll(bankroll)
    solution = solve(game, shoe, bet=bet, exact=exact, strategy=strategy, splits=splits)
    one_round = (solution.in_floats() if solution.resplits else solution).distribution
    scale = math.lcm(*(net.denominator for net in one_round))
    unit = Fraction(math.gcd(*(int(net * scale) for net in one_round)) or 1, scale)
    steps = {int(net / unit): chance for net, chance in one_round.items()}
    height = None if money is None else math.ceil(money / unit)
    if _is_short(steps, count):
        figures = _exact_figures(steps, count, unit, height)
    else:
        figures = _float_figures(_walk_of(solution, steps, count, unit), count, unit, height)
    return Session(solution=solution, rounds=count, bankroll=money, perfect_play=strategy is None, **figures._asdict())


def _read_bankroll(bankroll: object) -> Fraction | None:
    if bankroll is None:
        return None
    money = parse_fraction(bankroll)
    if money is None or money <= 0:
        example = argument("bankroll=50", "--bankroll 50")
        raise StudyError(f"The bankroll cannot be '{bankroll}'. Give it in first bets, above 0, like {example}.")
    return money


def _exact_figures(steps: Mapping[int, Number], rounds: int, unit: Fraction, height: int | None) -> _Figures:
    """A step is so many of `unit`, and ruin is a fall of `height` of them."""
    fractions, zero = {step: Fraction(chance) for step, chance in steps.items()}, Fraction(0)
    distribution = {total * unit: chance for total, chance in exact_sum(fractions, rounds).items()}
    nets, chances = list(distribution), list(distribution.values())
    cumulative = list(accumulate(chances))
    return _Figures(
        exact=True,
        ahead=sum((chance for net, chance in distribution.items() if net > 0), zero),
        even=distribution.get(zero, zero),
        behind=sum((chance for net, chance in distribution.items() if net < 0), zero),
        percentiles={percent: nets[bisect_left(cumulative, Fraction(percent, 100))] for percent in PERCENTILES},
        ruin=None if height is None else 1 - sum(exact_sum(fractions, rounds, ruin_at=-height).values(), zero),
        outcomes=Outcomes(np.array(nets, float), np.array(chances, float)),
        distribution=distribution,
    )


def _walk_of(solution: Solution, steps: Mapping[int, Number], rounds: int, unit: Fraction) -> Walk:
    if max(map(abs, steps)) * rounds > 2**53:
        raise StudyError(
            f"The payouts have too many digits for a session. Give rounder ones, or fewer {argument('rounds')}."
        )
    walk = Walk(np.array(list(steps)), np.array(list(steps.values()), float))
    if solution.resplits:  # The chances are partly simulated, but the mean is known, and a long session magnifies it.
        walk, _, _ = walk.tilted(float(solution.ev / unit))
    return walk


def _float_figures(walk: Walk, rounds: int, unit: Fraction, height: int | None) -> _Figures:
    first, gap, chances = walk.sum(rounds)
    places = np.cumsum(chances).searchsorted(np.array(PERCENTILES) / 100 - 1e-12).tolist()
    ruin = None if height is None else Ruin(walk, rounds).chance(height)
    ahead, even, behind = walk.signs(rounds)
    return _Figures(
        exact=False,
        ahead=ahead,
        even=even,
        behind=behind,
        percentiles={percent: (first + gap * at) * unit for percent, at in zip(PERCENTILES, places, strict=True)},
        ruin=0.0 if ruin and ruin < RUIN_PRECISION else ruin,
        outcomes=Outcomes((first + gap * np.arange(len(chances), dtype=np.float64)) * float(unit), chances),
        distribution=None,
    )


def _is_short(steps: Mapping[int, Number], rounds: int) -> bool:
    if not all(isinstance(chance, Fraction) for chance in steps.values()):
        return False
    digits = rounds * math.log10(math.lcm(*(Fraction(chance).denominator for chance in steps.values())))
    gap = math.gcd(*(step - min(steps) for step in steps)) or 1
    sums = min(rounds * (max(steps) - min(steps)) // gap + 1, math.comb(rounds + len(steps) - 1, len(steps) - 1))
    return digits <= _MOST_DIGITS and rounds * sums * len(steps) <= 2 * _MOST_PRODUCTS
