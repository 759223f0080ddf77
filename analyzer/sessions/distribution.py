"""A session's figures, from the chances of one round's results: in fractions if it is short, else in floats."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np

from analyzer.sessions.drawdown import fall_chance, fall_chances
from analyzer.sessions.goals import goal_chance
from analyzer.sessions.sparse_walks import SparseWalk
from analyzer.sessions.totals import signs, totals_of
from analyzer.sessions.walks import Walk, first_answer
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument
from analyzer.support.numbers import Number

PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
#: A session is short, and so exact, while its fractions have at most so many digits and take at most so many products.
_MOST_DIGITS, _MOST_PRODUCTS = 4_000, 1_000_000
#: The floating-point chances of ruin and of a goal are good to this, so a smaller one is not told from 0.
RUIN_PRECISION = 1e-10
T = TypeVar("T")


class Outcomes(NamedTuple):
    nets: Floats
    chances: Floats


class Trip(NamedTuple):
    """What is asked of a session. Amounts are in the money of a round's results."""

    #: None for a session with no end.
    rounds: int | None
    bankroll: Fraction | None = None
    #: The risk of ruin to find the bankroll for.
    risk: Fraction | None = None
    goal: Fraction | None = None
    losing_run: int | None = None
    #: What the player must hold to start a round.
    cover: Fraction = Fraction(1)


class SessionEnd(NamedTuple):
    """Where a session ends."""

    ahead: Number | None = None
    even: Number | None = None
    behind: Number | None = None
    percentiles: Mapping[int, Fraction] = {}
    outcomes: Outcomes | None = None
    distribution: Mapping[Fraction, Fraction] | None = None


class SessionDistribution(NamedTuple):
    exact: bool
    ending: SessionEnd
    #: The least for the risk that was asked about.
    bankroll: Fraction | None
    ruin: Number | None
    goal_chance: Number | None
    losing_run_chance: Number | None


def outlook(one_round: Mapping[Fraction, Number], ev: Number, trip: Trip, *, share: float = 1) -> SessionDistribution:
    """`ev` is the exact mean of a round. The work may take a `share` of each limit."""
    unit = unit_of(one_round)
    steps, rounds = {int(net / unit): chance for net, chance in one_round.items()}, trip.rounds
    can_lose = min(steps) < 0
    if trip.risk is not None and rounds is None and can_lose and ev <= 0:
        raise StudyError(
            "With no end to the session and no edge for the player, every bankroll is lost in the end. "
            f"Give {argument('rounds')}."
        )
    if rounds is not None and _is_short(steps, rounds):
        return _answer(_Exact(steps, rounds), unit, trip)
    return _answer(_Floating(_in_floats(steps, rounds, share), rounds, is_fair=ev == 0), unit, trip)


def unit_of(nets: Iterable[Fraction]) -> Fraction:
    """The largest amount of which every net is a whole number."""
    nets = list(nets)
    scale = math.lcm(*(net.denominator for net in nets))
    return Fraction(math.gcd(*(int(net * scale) for net in nets)) or 1, scale)


def _answer(walker: "_Exact | _Floating", unit: Fraction, trip: Trip) -> SessionDistribution:
    rounds, bankroll, cover = trip.rounds, trip.bankroll, trip.cover
    ending, least, depth = walker.ending(unit), None, None
    if trip.risk is not None:
        depth = walker.least_depth(trip.risk)
        least = cover + (depth - 1) * unit
    if money := bankroll or least:
        depth = math.floor((money - cover) / unit) + 1
    goal = ruin = run = None
    never, is_out_at_once = 0 * walker.lose, depth is not None and depth <= 0  # He cannot cover the first round.
    if trip.goal is not None:
        goal = never if is_out_at_once else walker.goal(math.ceil(trip.goal / unit), depth)
    if depth is not None:
        ruin = 1 - never if is_out_at_once else walker.ruin(depth)
    if trip.losing_run is not None and rounds is not None:
        run = run_chance(walker.lose, trip.losing_run, rounds)
    return SessionDistribution(isinstance(walker, _Exact), ending, least, ruin, goal, run)


def _is_short(steps: Mapping[int, Number], rounds: int) -> bool:
    if not all(isinstance(chance, Fraction) for chance in steps.values()):
        return False
    digits = rounds * math.log10(math.lcm(*(Fraction(chance).denominator for chance in steps.values())))
    gap = math.gcd(*(step - min(steps) for step in steps)) or 1
    sums = min(rounds * (max(steps) - min(steps)) // gap + 1, math.comb(rounds + len(steps) - 1, len(steps) - 1))
    return digits <= _MOST_DIGITS and rounds * sums * len(steps) <= 2 * _MOST_PRODUCTS


def _in_floats(steps: Mapping[int, Number], rounds: int | None, share: float = 1) -> Walk:
    if max(map(abs, steps)) * (rounds or 1) > 2**53:
        raise StudyError(
            f"The payouts have too many digits for a session. Give rounder ones, or fewer {argument('rounds')}."
        )
    return Walk(np.array(list(steps)), np.array(list(steps.values()), float), share)


def exact_sum(
    chances: Mapping[int, Fraction], rounds: int, ruin_at: int | None = None, stop_at: int | None = None
) -> dict[int, Fraction]:
    """The chance of each sum, leaving out the walks that ever fall to `ruin_at`. One that reaches `stop_at` stays."""
    below = math.lcm(*(chance.denominator for chance in chances.values()))
    ways, sums = {step: int(chance * below) for step, chance in chances.items()}, {0: 1}
    for _ in range(rounds):
        following: dict[int, int] = defaultdict(int)
        for total, count in sums.items():
            if stop_at is not None and total >= stop_at:
                following[stop_at] += count * below
                continue
            for step, weight in ways.items():
                if ruin_at is None or total + step > ruin_at:
                    following[total + step] += count * weight
        sums = following
    return {total: Fraction(count, below**rounds) for total, count in sorted(sums.items())}


def run_chance(lose: Number, length: int, rounds: int) -> Number:
    """The chance of `length` or more losses in a row, where each round is lost with the chance `lose`."""
    if length > rounds:
        return 0 * lose
    run = lose**length
    by_round = [0 * lose] * length + [run]
    # A first run ends now if it follows a round that was not lost, with no run before that.
    for before in range(rounds - length):
        by_round.append(by_round[-1] + (1 - by_round[before]) * (1 - lose) * run)
    return by_round[-1]


class _Exact:
    """A step is so many of the unit that divides every result, and ruin is a fall of `depth` of them."""

    def __init__(self, steps: Mapping[int, Number], rounds: int) -> None:
        self._steps, self._rounds = {step: Fraction(chance) for step, chance in steps.items()}, rounds
        self.lose = sum((chance for step, chance in self._steps.items() if step < 0), Fraction(0))
        self._ruins: dict[int, Fraction] = {}

    def ending(self, unit: Fraction) -> SessionEnd:
        distribution = {total * unit: chance for total, chance in exact_sum(self._steps, self._rounds).items()}
        nets, chances, zero = list(distribution), list(distribution.values()), Fraction(0)
        cumulative = list(accumulate(chances))
        return SessionEnd(
            ahead=sum((chance for net, chance in distribution.items() if net > 0), zero),
            even=distribution.get(zero, zero),
            behind=sum((chance for net, chance in distribution.items() if net < 0), zero),
            percentiles={percent: nets[bisect_left(cumulative, Fraction(percent, 100))] for percent in PERCENTILES},
            outcomes=Outcomes(np.array(nets, float), np.array(chances, float)),
            distribution=distribution,
        )

    def ruin(self, depth: int) -> Fraction:
        if depth not in self._ruins:
            left = exact_sum(self._steps, self._rounds, ruin_at=-depth)
            self._ruins[depth] = 1 - sum(left.values(), Fraction(0))
        return self._ruins[depth]

    def least_depth(self, risk: Fraction) -> int:
        """That at which ruin is no likelier than `risk`. Floats only say where to look first."""
        depths = range(2 - self._rounds * min(0, *self._steps))  # The last is more than the player can lose.

        def is_enough(depth: int) -> bool:
            return depth > 0 and self.ruin(depth) <= risk

        with suppress(StudyError):
            guess = _Floating(_in_floats(self._steps, self._rounds), self._rounds).least_depth(risk)
            if is_enough(guess) and not is_enough(guess - 1):
                return guess
        return bisect_left(depths, True, key=is_enough)

    def goal(self, goal: int, depth: int | None) -> Fraction:
        sums = exact_sum(self._steps, self._rounds, ruin_at=None if depth is None else -depth, stop_at=goal)
        return sum((chance for total, chance in sums.items() if total >= goal), Fraction(0))


class _Floating:
    """Likewise in floats, and with no end to the session if `rounds` is None."""

    def __init__(self, walk: Walk, rounds: int | None, *, is_fair: bool = False) -> None:
        self._walk, self._rounds = walk, rounds
        self._sparse = None if rounds is None else SparseWalk(walk, rounds)
        self.lose = float(self._walk.chances[walk.steps < 0].sum())
        #: Such a walk reaches every height, which the rounding in its mean could hide.
        self._is_endless_and_fair = rounds is None and is_fair
        self._falls: Floats | None = None

    def ending(self, unit: Fraction) -> SessionEnd:
        if self._rounds is None:
            return SessionEnd()
        sums, chances = totals = totals_of(self._walk, self._rounds)
        places = np.cumsum(chances).searchsorted(np.array(PERCENTILES) / 100 - 1e-12)
        return SessionEnd(
            *signs(self._walk, self._rounds, totals),
            percentiles={at: total * unit for at, total in zip(PERCENTILES, sums[places].tolist(), strict=True)},
            outcomes=Outcomes(sums.astype(np.float64) * float(unit), chances),
        )

    def ruin(self, depth: int) -> float:
        if self._is_endless_and_fair and self.lose:
            return 1.0
        if self._falls is not None:
            return _beyond_noise(float(self._falls[min(depth, len(self._falls) - 1)]))
        return _beyond_noise(
            self._or_sparse(
                lambda: fall_chance(self._walk, self._rounds, depth), lambda sparse: sparse.chance_to_reach(-depth)
            )
        )

    def least_depth(self, risk: Fraction) -> int:
        def from_every_depth() -> int:
            self._falls = fall_chances(self._walk, self._rounds)
            return int(np.argmax(self._falls <= float(risk)))

        return self._or_sparse(from_every_depth, lambda sparse: sparse.least_depth(float(risk)))

    def goal(self, goal: int, depth: int | None) -> float:
        if depth is None and self._is_endless_and_fair and self.lose:
            return 1.0
        return _beyond_noise(
            self._or_sparse(
                lambda: goal_chance(self._walk, self._rounds, goal, depth),
                lambda sparse: sparse.chance_to_reach(goal, stop=None if depth is None else -depth),
            )
        )

    def _or_sparse(self, usual: Callable[[], T], by_sums: Callable[[SparseWalk], T]) -> T:
        """Sums that span too many steps for the usual method may yet be few."""
        sparse = self._sparse
        return usual() if sparse is None else first_answer(usual, lambda: by_sums(sparse))


def _beyond_noise(chance: float) -> float:
    return 0.0 if chance < RUIN_PRECISION else chance
