"""A session's figures, from the chances of one round's results: in fractions if it is short, else in floats.

Money is turned into steps of the largest unit that divides every result, and the session into a random walk. The player
is ruined when the walk is `depth` steps below its start.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from analyzer.sessions.drawdown import drawdown_chance, drawdown_chances
from analyzer.sessions.goals import goal_chance
from analyzer.sessions.sparse_walks import SparseWalk
from analyzer.sessions.totals import ahead_even_behind, totals_of
from analyzer.sessions.walks import Walk, first_answer
from analyzer.solving.solution import chance_of_sign
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError, argument
from analyzer.support.numbers import Number, made_whole, unit_of

PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
#: A session is short, and so exact, while its fractions have at most this many digits and take this many products.
_MOST_DIGITS, _MOST_PRODUCTS = 4_000, 1_000_000
#: The floating-point chances of ruin and of a goal are good to this, so a smaller one is not told from 0.
RUIN_PRECISION = 1e-10
#: A cumulative chance that is this close below a percentile has missed it only by rounding.
_ROUNDING = 1e-12
T = TypeVar("T")


class Outcomes(NamedTuple):
    """The results that a session can end on, lowest first, and the chance of each."""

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
    """The figures of a session's result, as `Session` describes them. A session with no end has none."""

    ahead: Number | None = None
    even: Number | None = None
    behind: Number | None = None
    percentiles: Mapping[int, Fraction] = {}
    outcomes: Outcomes | None = None
    distribution: Mapping[Fraction, Fraction] | None = None


class SessionDistribution(NamedTuple):
    """The answers to a `Trip`. A figure that was not asked for is None."""

    exact: bool
    end: SessionEnd
    #: The least bankroll that keeps the chance of ruin to the risk that was asked about.
    bankroll: Fraction | None
    ruin: Number | None
    goal_chance: Number | None
    losing_run_chance: Number | None

    @property
    def figures(self) -> dict[str, float]:
        """Those that may get a standard error, by name."""
        figures: dict[str, Number | None] = {f"percentile_{at}": net for at, net in self.end.percentiles.items()}
        figures |= {name: getattr(self.end, name) for name in ("ahead", "even", "behind")}
        figures |= {name: getattr(self, name) for name in ("bankroll", "ruin", "goal_chance", "losing_run_chance")}
        return {name: float(figure) for name, figure in figures.items() if figure is not None}


class Method(Protocol):
    """One way to find a session's figures. Amounts are in steps."""

    @property
    def exact(self) -> bool: ...

    def end(self, unit: Fraction) -> SessionEnd: ...

    def ruin(self, depth: int) -> Number:
        """The chance of a drawdown of `depth` or more."""

    def least_depth(self, risk: Fraction) -> int:
        """The least depth at which ruin is no likelier than `risk`."""

    def goal(self, goal: int, depth: int | None) -> Number:
        """The chance of getting `goal` ahead before any drawdown of `depth`."""

    def losing_run(self, length: int) -> Number:
        """The chance of so many losses in a row, or more."""


def session_distribution(
    one_round: Mapping[Fraction, Number], ev: Number, trip: Trip, *, work_share: float = 1
) -> SessionDistribution:
    """Answer a `trip`, given the chance of each net result of `one_round`.

    `ev` is a round's exact mean, whose sign rounding could hide. The work may take `work_share` of each limit.
    """
    unit = unit_of(one_round)
    steps, rounds = {int(net / unit): chance for net, chance in one_round.items()}, trip.rounds
    can_lose = min(steps) < 0
    if trip.risk is not None and rounds is None and can_lose and ev <= 0:
        raise StudyError(
            "With no end to the session and no edge for the player, every bankroll is lost in the end. "
            f"Give {argument('rounds')}."
        )
    if rounds is not None and _is_short(steps, rounds):
        return figures_by(_ExactSession(steps, rounds), unit, trip)
    return figures_by(_FloatSession(_in_floats(steps, rounds, work_share), rounds, is_fair=ev == 0), unit, trip)


def figures_by(method: Method, unit: Fraction, trip: Trip) -> SessionDistribution:
    """Turn the trip's money into steps of `unit`, and ask the `method` for each figure that is wanted."""
    rounds, bankroll, cover = trip.rounds, trip.bankroll, trip.cover
    end, least, depth = method.end(unit), None, None
    if trip.risk is not None:
        depth = method.least_depth(trip.risk)
        least = cover + (depth - 1) * unit
    if money := bankroll or least:
        depth = math.floor((money - cover) / unit) + 1
    goal = ruin = run = None
    never = Fraction(0) if method.exact else 0.0
    is_out_at_once = depth is not None and depth <= 0  # The player cannot cover the first round.
    if trip.goal is not None:
        goal = never if is_out_at_once else method.goal(math.ceil(trip.goal / unit), depth)
    if depth is not None:
        ruin = 1 - never if is_out_at_once else method.ruin(depth)
    if trip.losing_run is not None and rounds is not None:
        run = method.losing_run(trip.losing_run)
    return SessionDistribution(method.exact, end, least, ruin, goal, run)


def _is_short(steps: Mapping[int, Number], rounds: int) -> bool:
    """Whether the session can be worked out in fractions, within _MOST_DIGITS and _MOST_PRODUCTS."""
    if not all(isinstance(chance, Fraction) for chance in steps.values()):
        return False
    digits = rounds * math.log10(math.lcm(*(Fraction(chance).denominator for chance in steps.values())))
    gap = math.gcd(*(step - min(steps) for step in steps)) or 1
    sums = min(rounds * (max(steps) - min(steps)) // gap + 1, math.comb(rounds + len(steps) - 1, len(steps) - 1))
    products = rounds * Fraction(sums, 2) * len(steps)  # The average round has half as many sums as the last.
    return digits <= _MOST_DIGITS and products <= _MOST_PRODUCTS


def _in_floats(steps: Mapping[int, Number], rounds: int | None, work_share: float = 1) -> Walk:
    check_sums_fit(max(map(abs, steps)), rounds or 1)
    return Walk(np.array(list(steps)), np.array(list(steps.values()), float), work_share)


def check_sums_fit(largest_step: int, rounds: int) -> None:
    """A session's sums must be whole numbers that a float holds exactly."""
    if largest_step * rounds > 2**53:
        raise StudyError(
            f"The payouts have too many digits for a session. Give rounder ones, or fewer {argument('rounds')}."
        )


def end_of(sums: Integers, chances: Floats, unit: Fraction) -> SessionEnd:
    """The percentiles and the outcomes of a session that ends on these sums of steps, lowest first."""
    places = np.cumsum(chances).searchsorted(np.array(PERCENTILES) / 100 - _ROUNDING)
    return SessionEnd(
        percentiles={at: total * unit for at, total in zip(PERCENTILES, sums[places].tolist(), strict=True)},
        outcomes=Outcomes(sums.astype(np.float64) * float(unit), chances),
    )


def _exact_sums(
    chances: Mapping[int, Fraction], rounds: int, ruin_at: int | None = None, stop_at: int | None = None
) -> dict[int, Fraction]:
    """The chance of each sum after `rounds`. A walk that falls to `ruin_at` is left out; one at `stop_at` stays."""
    numerators, denominator = made_whole(chances.values())
    ways, sums = dict(zip(chances, numerators, strict=True)), {0: 1}
    for _ in range(rounds):
        following: dict[int, int] = defaultdict(int)
        for total, count in sums.items():
            if stop_at is not None and total >= stop_at:
                following[stop_at] += count * denominator
                continue
            for step, its_ways in ways.items():
                if ruin_at is None or total + step > ruin_at:
                    following[total + step] += count * its_ways
        sums = following
    return {total: Fraction(count, denominator**rounds) for total, count in sorted(sums.items())}


def _losing_run_chance(lose: Number, length: int, rounds: int) -> Number:
    """The chance of `length` or more losses in a row, where each round is lost with the chance `lose`."""
    if length > rounds:
        return 0 * lose
    run = lose**length
    by_round = [0 * lose] * length + [run]
    # A first run ends now if it follows a round that was not lost, with no run before that.
    for before in range(rounds - length):
        by_round.append(by_round[-1] + (1 - by_round[before]) * (1 - lose) * run)
    return by_round[-1]


class _ExactSession:
    """A short session, in fractions. `steps` has the chance of each step that one round can take."""

    exact = True

    def __init__(self, steps: Mapping[int, Number], rounds: int) -> None:
        self._steps, self._rounds = {step: Fraction(chance) for step, chance in steps.items()}, rounds
        #: The chance of losing a round.
        self.lose = sum((chance for step, chance in self._steps.items() if step < 0), Fraction(0))
        self._ruins: dict[int, Fraction] = {}

    def end(self, unit: Fraction) -> SessionEnd:
        distribution = {total * unit: chance for total, chance in _exact_sums(self._steps, self._rounds).items()}
        nets, chances = list(distribution), list(distribution.values())
        cumulative = list(accumulate(chances))
        return SessionEnd(
            ahead=chance_of_sign(distribution, 1),
            even=chance_of_sign(distribution, 0),
            behind=chance_of_sign(distribution, -1),
            percentiles={percent: nets[bisect_left(cumulative, Fraction(percent, 100))] for percent in PERCENTILES},
            outcomes=Outcomes(np.array(nets, float), np.array(chances, float)),
            distribution=distribution,
        )

    def ruin(self, depth: int) -> Fraction:
        if depth not in self._ruins:
            left = _exact_sums(self._steps, self._rounds, ruin_at=-depth)
            self._ruins[depth] = 1 - sum(left.values(), Fraction(0))
        return self._ruins[depth]

    def least_depth(self, risk: Fraction) -> int:
        """Floats only say where to look first."""
        guesses = []
        with suppress(StudyError):
            guess = _FloatSession(_in_floats(self._steps, self._rounds), self._rounds).least_depth(risk)
            guesses = [guess, guess - 1]
        # The bisect module takes no index past 64 bits, which a payout of many digits can need.
        too_little, enough = 0, 1 - self._rounds * min(0, *self._steps)
        while enough - too_little > 1:
            middle = next((each for each in guesses if too_little < each < enough), (too_little + enough) // 2)
            too_little, enough = (too_little, middle) if self.ruin(middle) <= risk else (middle, enough)
        return enough

    def goal(self, goal: int, depth: int | None) -> Fraction:
        sums = _exact_sums(self._steps, self._rounds, ruin_at=None if depth is None else -depth, stop_at=goal)
        return sum((chance for total, chance in sums.items() if total >= goal), Fraction(0))

    def losing_run(self, length: int) -> Number:
        return _losing_run_chance(self.lose, length, self._rounds)


class _FloatSession:
    """A session in floats. It has no end if `rounds` is None."""

    exact = False

    def __init__(self, walk: Walk, rounds: int | None, *, is_fair: bool = False) -> None:
        self._walk, self._rounds = walk, rounds
        self._sparse = None if rounds is None else SparseWalk(walk, rounds)
        self.lose = float(self._walk.chances[walk.steps < 0].sum())
        #: A fair walk without end reaches every height, which the rounding in its mean could hide.
        self._is_endless_and_fair = rounds is None and is_fair
        #: By depth. It is kept once `least_depth` has found it.
        self._drawdown_chances: Floats | None = None

    def end(self, unit: Fraction) -> SessionEnd:
        if self._rounds is None:
            return SessionEnd()
        totals = totals_of(self._walk, self._rounds)
        ahead, even, behind = ahead_even_behind(self._walk, self._rounds, totals)
        return end_of(*totals, unit)._replace(ahead=ahead, even=even, behind=behind)

    def ruin(self, depth: int) -> float:
        if self._is_endless_and_fair and self.lose:
            return 1.0
        if self._drawdown_chances is not None:
            return _beyond_noise(float(self._drawdown_chances[min(depth, len(self._drawdown_chances) - 1)]))
        return _beyond_noise(
            self._dense_or_sparse(
                lambda: drawdown_chance(self._walk, self._rounds, depth), lambda sparse: sparse.chance_to_reach(-depth)
            )
        )

    def least_depth(self, risk: Fraction) -> int:
        def from_every_depth() -> int:
            self._drawdown_chances = drawdown_chances(self._walk, self._rounds)
            return int(np.argmax(self._drawdown_chances <= float(risk)))

        return self._dense_or_sparse(from_every_depth, lambda sparse: sparse.least_depth(float(risk)))

    def goal(self, goal: int, depth: int | None) -> float:
        if depth is None and self._is_endless_and_fair and self.lose:
            return 1.0
        return _beyond_noise(
            self._dense_or_sparse(
                lambda: goal_chance(self._walk, self._rounds, goal, depth),
                lambda sparse: sparse.chance_to_reach(goal, stop=None if depth is None else -depth),
            )
        )

    def losing_run(self, length: int) -> Number:
        return _losing_run_chance(self.lose, length, self._rounds or 0)

    def _dense_or_sparse(self, usual: Callable[[], T], by_reached_sums: Callable[[SparseWalk], T]) -> T:
        """Try the `usual` method. Sums that span too many steps for it may yet be few enough to follow one by one."""
        sparse = self._sparse
        return usual() if sparse is None else first_answer(usual, lambda: by_reached_sums(sparse))


def _beyond_noise(chance: float) -> float:
    """The chance, or 0 if it is too small to be told from rounding."""
    return 0.0 if chance < RUIN_PRECISION else chance
