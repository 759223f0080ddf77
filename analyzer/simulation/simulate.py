"""A seeded reference simulator."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.batches import DealtRounds, deal_batches
from analyzer.engines.shoe.dealing.kernels.deal import HOUSE_PLAYS
from analyzer.engines.shoe.dealing.shoes import new_stock
from analyzer.engines.shoe.dealing.transition_table import Rulebook, rulebook
from analyzer.engines.shoe.dealing.wagers import DealtWagers, WageredTable
from analyzer.engines.shoe.rounds.exhaustion import bound_of_boxes
from analyzer.rules.game import Game
from analyzer.rules.public import public, public_result
from analyzer.rules.stakes import Staked
from analyzer.simulation.bet_logs import BetLog
from analyzer.simulation.money import Money, RoundTotals
from analyzer.simulation.payouts import Payouts
from analyzer.simulation.wager_logs import WagerLog
from analyzer.simulation.winnings import BLOCKS, ByTrueCount, Tally, Winnings
from analyzer.solving.question import Question, ask
from analyzer.strategies.ramp import Ramp
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import GameError, RuleError, argument
from analyzer.support.limits import MOST_SIMULATED_ROUNDS
from analyzer.support.numbers import Number, whole_number
from analyzer.support.progress import Progress, advance
from analyzer.support.results import LazyResult

_BATCH = 8192


class Summary(NamedTuple):
    """With a wager, its figures are for a whole round instead, in money."""

    rounds: int
    #: The mean net of a seat, per initial bet, and its standard error with the seats' correlation allowed for.
    mean: float
    standard_error: float
    #: How many seats' rounds ended with each net, in initial bets.
    counts: Mapping[float, int]


class _AddedUp(NamedTuple):
    """One pass over a single bet's rounds. It has `by_true_count` where a count is kept, and else `in_money`."""

    summary: Summary
    by_true_count: ByTrueCount | None = None
    in_money: RoundTotals | None = None


@public_result
class Simulation(LazyResult):
    """Made by `simulate`. The rounds are played when `rows` or `summary` is asked for, the same each time."""

    def __init__(self, question: Question, rounds: int, seed: int, progress: Progress | None = None) -> None:
        staked = question.staked and question.staked.with_first(question.bet)  # A log's actions are that bet's.
        self.game, self.shoe, self.rounds, self.seed = question.game, question.shoe, rounds, seed
        self.stakes, self.penetration = (staked and staked.stakes) or (Fraction(1),), question.penetration
        #: The chart that is played by, the count that is kept, and what each stake is multiplied by at each count.
        self.chart, self.counting, self.ramp = (
            question.strategy_for(question.bet),
            question.counting,
            question.ramp or Ramp(),
        )
        #: The exact figures of the strategy that is played, from a fresh shoe and with no count.
        self.solution = question.solution()
        #: With a wager: for each seat, the stake on each bet. And each bet's solution, `solution` being the first's.
        self.boxes = staked.boxes if staked and _is_dealt_as_a_wager(question) else ()
        self.solutions = tuple(map(question.solution, self.boxes[0] if self.boxes else [question.bet]))
        self._progress = progress

    @cached_property
    def _book(self) -> Rulebook:
        return rulebook(self.game, self.solution.bet)

    @cached_property
    def _progress(self) -> Progress | None:
        """A simulation that has been unpickled reports to no one."""
        return None

    @cached_property
    def _wagered(self) -> WageredTable:
        return WageredTable(self.solutions, Staked(self.boxes))

    @property
    def ev(self) -> Number:
        """What the summary's mean estimates, from a fresh shoe and with no count."""
        if not self.boxes:
            return self.solution.ev
        return sum(total * each.ev for total, each in zip(Staked(self.boxes).totals, self.solutions, strict=True))

    @cached_property
    def summary(self) -> Summary:
        if not self.boxes:
            return self._added_up.summary
        totals = self._wagers_added_up
        counts = Counter[float]()
        for net, count in totals.counts.items():
            counts[float(net)] += count
        return Summary(self.rounds, totals.mean, totals.mean_error, dict(counts))

    @cached_property
    def round(self) -> RoundTotals | None:
        """All the seats and bets together, in money. None where a count is kept: see `winnings`."""
        return self._wagers_added_up if self.boxes else self._added_up.in_money

    @cached_property
    def by_true_count(self) -> ByTrueCount | None:
        """Where a count is kept. Several seats count as one, by the mean of their nets weighted by their stakes."""
        return self._added_up.by_true_count if self.counting else None

    @property
    def winnings(self) -> Winnings | None:
        """Where a count is kept: in money, for all the seats together."""
        return self.by_true_count and self.by_true_count.winnings(self.ramp, sum(self.stakes, Fraction(0)))

    @cached_property
    def _wagers_added_up(self) -> RoundTotals:
        counts = Counter[Fraction]()
        for dealt in self._wagers_dealt(logging=False):
            counts.update(self._wagered.money.count(dealt.pays))
        payouts = Payouts.of(zip(self.solutions, Staked(self.boxes).totals, strict=True))
        return RoundTotals(dict(sorted(counts.items())), payouts)

    @cached_property
    def _added_up(self) -> _AddedUp:
        in_money = Counter[Fraction]()
        counts, total, squares, tally, done = Counter[float](), 0.0, 0.0, Tally(), 0
        shares = np.array(self.stakes, np.float64) / float(sum(self.stakes))
        for nets, _, starts, _ in self._batches(min(32 * _BATCH, -(-self.rounds // BLOCKS)), logging=False):
            if self.counting:
                of_table = np.einsum("rs,s->r", nets, shares)
                tally.add(done % BLOCKS, self.counting.rounded(*starts), of_table, of_table**2)
                done += 1
            values, times = np.unique(nets, return_counts=True)
            for value, count in zip(values.round(9).tolist(), times.tolist(), strict=True):
                counts[value] += count
            if not self.counting:
                in_money.update(self._count_in_money(nets, values, times))
            means = nets.mean(axis=1)
            total, squares = total + means.sum(), squares + (means * means).sum()
        mean = total / self.rounds
        payouts = Payouts.of([(self.solution, 1)])
        variance = max(squares / self.rounds - mean**2, payouts.rare_moment(2, self.rounds))
        error = math.sqrt(variance / max(self.rounds - 1, 1))
        summary = Summary(self.rounds, float(mean), error, dict(sorted(counts.items())))
        if self.counting:
            return _AddedUp(summary, by_true_count=tally.by_true_count({1: payouts, 2: payouts}))
        staked = Payouts.of([(self.solution, sum(self.stakes))])
        return _AddedUp(summary, in_money=RoundTotals(dict(sorted(in_money.items())), staked))

    def _count_in_money(self, nets: Floats, values: Floats, times: Integers) -> Mapping[Fraction, int]:
        """`values` are the different nets, and `times` how often each comes."""
        parts = math.lcm(*(net.denominator for net in self._book.nets))
        exact = [Fraction(round(Fraction(value) * parts), parts) for value in values.tolist()]
        if len(self.stakes) > 1:
            return Money([[stake * net for net in exact] for stake in self.stakes]).count(values.searchsorted(nets))
        counts = Counter[Fraction]()
        for net, count in zip(exact, times.tolist(), strict=True):
            counts[self.stakes[0] * net] += count
        return counts

    @property
    def fields(self) -> tuple[str, ...]:
        return WagerLog(self._wagered).fields if self.boxes else self._log().fields

    def rows(self) -> Iterator[tuple[str, ...]]:
        """A row of `fields` for each seat in each round."""
        if self.boxes:
            return WagerLog(self._wagered).rows(self._wagers_dealt(logging=True))
        return self._log().rows(self._batches(_BATCH, logging=True))

    def _log(self) -> BetLog:
        return BetLog(self._book, self.stakes, self.counting, self.ramp)

    def _wagers_dealt(self, *, logging: bool) -> Iterator[DealtWagers]:
        return self._wagered.deal(
            self.rounds, self.seed, penetration=self.penetration, logging=logging, progress=self._progress or advance
        )

    def _batches(self, size: int, *, logging: bool) -> Iterator[DealtRounds]:
        stock = new_stock(self.solution, self.penetration, self.counting, self.chart)
        random, players, done = np.random.default_rng(self.seed), len(self.stakes), 0
        for dealt in deal_batches(self.solution, stock, random, self.rounds, size, players=players, logging=logging):
            done += len(dealt.nets)
            (self._progress or advance)(done, self.rounds)
            yield dealt


@public
def simulate(
    game: Game,
    rounds: int | str,
    shoe: Shoe | None = None,
    *,
    seed: int | str = 0,
    bet: str | None = None,
    strategy: GivenStrategy | None = None,
    seats: int | str | None = None,
    stakes: object = None,
    wager: Mapping[str, object] | None = None,
    penetration: object = None,
    tags: object = None,
    rounding: str | None = None,
    start: object = None,
    ramp: object = None,
    flat: object = None,
    splits: str = "best",
    progress: Progress | None = None,
) -> Simulation:
    """Rounds from a fresh shoe each, or from one dealt until the share `penetration` of it is gone.

    Play is the best for a fresh shoe, or `strategy`. There is a seat for each of `stakes`, or `seats` of stake 1.
    With `tags` a count is kept, and each stake is multiplied by the `ramp`'s bet, or `flat` below its first step. A
    chart's indices are played by, and its tags need not be given again. `wager` is as for `solve_round`.
    """
    question = ask(
        game, shoe, bet=bet, wager=wager, stakes=stakes, seats=seats, strategy=strategy, penetration=penetration,
        tags=tags, rounding=rounding, start=start, ramp=ramp, flat=flat, splits=splits, plays_indices=True,
    )  # fmt: skip
    if question.counting and question.penetration is None:
        raise RuleError(
            "A count, or a chart with indices, tells nothing where every round has a fresh shoe. Give the share of "
            f"each shoe that is dealt, like {argument('penetration=0.75', '--penetration 0.75')}."
        )
    count = whole_number(f"value of {argument('rounds')}", rounds, 1, MOST_SIMULATED_ROUNDS)
    return simulation_of(question, count, read_seed(seed), progress)


def read_seed(seed: object) -> int:
    return whole_number(f"value of {argument('seed')}", seed, 0, 2**64)


def simulation_of(question: Question, rounds: int, seed: int, progress: Progress | None = None) -> Simulation:
    if question.penetration is not None:
        question.check_is_in_every_round(question.bet, "shoe of its own to deal")
    book = rulebook(question.game, question.bet)
    if max(len(book.table.pays), len(book.actions)) >= HOUSE_PLAYS:
        raise GameError(f"The bet has too many settlements to simulate. Use fewer than {HOUSE_PLAYS}.")
    if question.counting and _is_dealt_as_a_wager(question):
        raise RuleError(
            f"A count is kept for one bet only. Leave out {argument('wager')}, or the count and its indices."
        )
    simulation = Simulation(question, rounds, seed, progress)
    # Each box alone must last. Whether several do together is found as they are dealt.
    bound_of_boxes(simulation.solutions if simulation.boxes else [simulation.solution], boxes=1)
    return simulation


def _is_dealt_as_a_wager(question: Question) -> bool:
    """So is a bet with no decisions at several boxes, since its own rules deal to just one."""
    if question.staked is None:
        return False
    has_decisions = rulebook(question.game, question.bet).has_decisions
    return question.staked.is_wager or (len(question.staked.boxes) > 1 and not has_decisions)
