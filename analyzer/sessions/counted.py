"""A counter's trip. His bets rise and fall together within a shoe, so rounds are not independent; but shoes are.

Whole shoes are dealt, and trips are put together from them at random. The dealt shoes' own luck would add up over a
long trip. So they are drawn with weights under which a round wins just what `count` finds for it.
"""

import math
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.engines.dealing import Conditions, Dealer
from analyzer.sessions.distribution import (
    SessionDistribution,
    SessionEnd,
    Trip,
    check_sums_fit,
    end_of,
    figures_by,
)
from analyzer.sessions.kernels.trips import ShoePool, Trips, play_trips
from analyzer.simulation.by_count import counters_table, rounds_by_count, rounds_to_deal
from analyzer.simulation.count_frequencies import dealer_of
from analyzer.simulation.winnings import BLOCKS, Winnings
from analyzer.solving.question import Question
from analyzer.solving.solution import solved_of
from analyzer.strategies.ramp import Ramp
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument
from analyzer.support.numbers import unit_of
from analyzer.support.threads import in_threads

#: About so many rounds are played in all, in no fewer and no more trips to a block than these.
_ROUNDS_PLAYED, _FEWEST_TRIPS, _MOST_TRIPS = 400_000_000, 64, 8_000
#: A bankroll is found only for a risk that would ruin at least so many of the trips.
_FEWEST_RUINS = 10
_SEED = 1


class Counter(NamedTuple):
    """How a session's counter plays, and the figures that only simulated trips give."""

    counting: Counting
    penetration: Fraction
    seats: int
    ramp: Ramp
    #: What the ramp's bets are multiplied by. None unless stakes were given.
    stake: Fraction | None
    #: In the long run, as `count` gives them.
    winnings: Winnings
    trips: int
    #: Of a trip's result.
    mean: float
    standard_deviation: float


def counted_session(
    question: Question, trip: Trip, stake: Fraction | None
) -> tuple[Counter, SessionDistribution, dict[str, float]]:
    """The figures of a trip of the question's bet, and their standard errors by name."""
    solution, table, ramp = question.solution(), counters_table(question), question.ramp or Ramp()
    assert trip.rounds
    assert table.counting
    assert table.penetration
    in_a_block = min(max(_ROUNDS_PLAYED // BLOCKS // trip.rounds, _FEWEST_TRIPS), _MOST_TRIPS)
    _check_risk_shows(trip, in_a_block * BLOCKS)
    by_count, _ = rounds_by_count(question, {question.bet: solution})
    winnings = by_count[question.bet].winnings(ramp, stake or Fraction(1))
    shoes = _Shoes(dealer_of(solution, table), table, ramp, stake or Fraction(1), trip.rounds)
    win, error = (each / 100 / shoes.unit for each in (winnings.win_per_100, winnings.standard_errors["win_per_100"]))
    goal = math.inf if trip.goal is None else float(math.ceil(trip.goal / shoes.unit))
    blocks = in_threads(partial(shoes.trips, win, goal, in_a_block), range(BLOCKS), 1)
    sample = _Sample(Trips._make(map(np.concatenate, zip(*blocks, strict=True))), shoes.unit)
    found, figures = sample.answer(trip, np.ones(in_a_block * BLOCKS))
    counter = Counter(
        table.counting, table.penetration, table.boxes, ramp, stake, winnings, in_a_block * BLOCKS,
        figures["mean"], figures["standard_deviation"],
    )  # fmt: skip
    return counter, found, sample.errors(trip._replace(bankroll=trip.bankroll or found.bankroll), trip.rounds * error)


def most_staked(question: Question) -> Fraction:
    """The most that a round can call for at any count, for each initial bet."""
    solved = solved_of(question.solution())
    policies = [{**(solved.policy or {}), **each} for each in counters_table(question).indices.values()]
    plays = [solved.engine.solve(solved.shoe, exact=False, policy=policy) for policy in policies]
    return max(play.extremes.stake for play in plays or [solved])


def _check_risk_shows(trip: Trip, trips: int) -> None:
    if trip.risk is not None and trip.risk * trips < _FEWEST_RUINS:
        raise StudyError(
            f"With a count, {trips:,} trips of this length are simulated, which are too few to show so small a risk. "
            f"Give a {argument('ruin')} of at least {math.ceil(_FEWEST_RUINS / trips * 1e5) / 1e5:.3%}."
        )


class _Shoes:
    """Deals shoes, and plays trips of so many `rounds` through them. Amounts are in steps of `unit`."""

    def __init__(self, dealer: Dealer, table: Conditions, ramp: Ramp, stake: Fraction, rounds: int) -> None:
        self._dealer, self._table, self._ramp, self._rounds = dealer, table, ramp, rounds
        nets = [result.net for result in dealer.results]
        self.unit = unit_of(nets) * unit_of(ramp.bets) * stake
        self._steps_in_one = float(stake / self.unit)
        check_sums_fit(int(max(map(abs, nets)) * max(ramp.bets) * stake / self.unit), rounds)

    def trips(self, win: float, goal: float, count: int, block: int) -> Trips:
        """So many trips, through the block's own shoes. A round is to `win` so much on average."""
        random, trips = np.random.default_rng([block, BLOCKS, _SEED]), Trips(*np.zeros((4, count)))
        play_trips(self._pool(random, win), self._rounds, goal, random, trips)
        return trips

    def _pool(self, random: np.random.Generator, win: float) -> ShoePool:
        assert self._table.counting
        rounds = rounds_to_deal(self._table) // BLOCKS
        (dealt,) = self._dealer.deal(random, rounds, rounds)
        bets = self._ramp.bets_at(self._table.counting.rounded(dealt.running_counts, dealt.cards_left))
        nets, start = np.rint(dealt.nets[:, 0, 0] * bets * self._steps_in_one), np.flatnonzero(dealt.shuffled)
        luck = np.add.reduceat(nets - win, start)[:-1]  # The last shoe is unfinished.
        # These are the weights nearest to equal, by least squares, under which the luck comes to 0.
        weights = 1 - luck * luck.sum() / (luck @ luck or 1) if luck.std() else np.ones(len(luck))
        return ShoePool(nets, start, weights / weights.max())


class _Sample:
    """Simulated trips, block after block. Once each has a weight, it has the methods that `figures_by` asks for."""

    exact = False

    def __init__(self, trips: Trips, unit: Fraction) -> None:
        self._trips, self._unit, self._weights = trips, unit, np.ones(len(trips.ends))
        self._ends, self._end_of_trip = np.unique(trips.ends, return_inverse=True)
        self._drawdowns, self._drawdown_of_trip = np.unique(trips.drawdowns, return_inverse=True)

    def answer(self, trip: Trip, weights: Floats) -> tuple[SessionDistribution, dict[str, float]]:
        """With these weights: the answers, and all their figures by name."""
        self._weights, ends = weights / weights.sum(), self._trips.ends * float(self._unit)
        found, mean = figures_by(self, self._unit, trip), float(self._weights @ ends)
        deviation = math.sqrt(max(self._weights @ (ends - mean) ** 2, 0))
        return found, found.figures | {"mean": mean, "standard_deviation": deviation}

    def errors(self, trip: Trip, error_of_mean: float) -> dict[str, float]:
        """By the jackknife over blocks; and from the error, in steps, of the mean that the shoes were weighted to."""
        ends = self._trips.ends
        _, figures = self.answer(trip, np.ones(len(ends)))
        block_of_trip = np.arange(len(ends)) * BLOCKS // len(ends)
        without_each = [self.answer(trip, 1.0 * (block_of_trip != block))[1] for block in range(BLOCKS)]
        _, moved = self.answer(trip, 1 + (ends - ends.mean()) * error_of_mean / (ends.var() or 1))
        errors = {}
        for name, figure in figures.items():
            by_blocks = float(np.std([each[name] for each in without_each])) * math.sqrt(BLOCKS - 1)
            # Another sample might have moved an amount by a step, or a chance by a trip.
            is_amount = name == "bankroll" or name.startswith("percentile")
            least = float(self._unit) / math.sqrt(BLOCKS) if is_amount else 1 / len(ends)
            errors[name] = max(math.hypot(by_blocks, moved[name] - figure), least)
        return errors

    def end(self, unit: Fraction) -> SessionEnd:
        ahead, even, behind = (float(self._weights @ (np.sign(self._trips.ends) == sign)) for sign in (1, 0, -1))
        chances = np.bincount(self._end_of_trip, self._weights).astype(np.float64)
        return end_of(self._ends.astype(np.int64), chances, unit)._replace(ahead=ahead, even=even, behind=behind)

    def ruin(self, depth: int) -> float:
        return float(self._weights @ (self._trips.drawdowns >= depth))

    def least_depth(self, risk: Fraction) -> int:
        deeper = 1 - np.cumsum(np.bincount(self._drawdown_of_trip, self._weights))
        return int(self._drawdowns[np.argmax(deeper <= float(risk))]) + 1

    def goal(self, goal: int, depth: int | None) -> float:
        """The trips were played with this goal."""
        return float(self._weights @ (self._trips.drawdowns_to_goal < (depth or math.inf)))

    def losing_run(self, length: int) -> float:
        return float(self._weights @ (self._trips.losing_runs >= length))
