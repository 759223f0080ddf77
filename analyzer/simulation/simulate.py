"""A seeded reference simulator. One bet at one seat is just its smallest round."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.dealing import Conditions, Dealer, DealtRounds
from analyzer.rules.game import Game
from analyzer.rules.public import public, public_result
from analyzer.rules.stakes import Staked
from analyzer.simulation.count_frequencies import index_policies
from analyzer.simulation.money import RoundTotals
from analyzer.simulation.summary import Figures, Summary, add_up
from analyzer.simulation.winnings import BLOCKS, ByTrueCount, Winnings
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import solved_of
from analyzer.strategies.ramp import Ramp
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import RuleError, argument
from analyzer.support.limits import MOST_SIMULATED_ROUNDS
from analyzer.support.numbers import Number, whole_argument
from analyzer.support.progress import Progress, advance
from analyzer.support.results import LazyResult
from analyzer.support.threads import one_ahead

if TYPE_CHECKING:
    from analyzer.output.columns import Texts
    from analyzer.simulation.logs import Log

#: How many bets one batch has: at all its boxes for a log, whose words take room, and at each box for a summary.
_BATCH, _SUMMARY_BATCH = 2**15, 2**18
#: No batch has more bets than this at all its boxes together.
_MOST_BETS_IN_A_BATCH = 2**21


@public_result
class Simulation(LazyResult):
    """Made by `simulate`. The rounds are played when `rows` or `summary` is asked for, the same each time."""

    def __init__(self, question: Question, rounds: int, seed: int, progress: Progress | None = None) -> None:
        self._staked = staked = _staked_in(question)
        self.game, self.shoe, self.rounds, self.seed = question.game, question.shoe, rounds, seed
        self.stakes, self.penetration = staked.stakes or (Fraction(1),), question.penetration
        #: The chart that is played by, and the count that is kept.
        self.chart, self.counting = question.strategy_for(question.bet), question.counting
        #: What each stake is multiplied by at each count.
        self.ramp = question.ramp or Ramp()
        #: With a wager: for each seat, the stake on each bet.
        self.boxes = staked.boxes if staked.is_wager else ()
        #: Each bet's exact figures under the strategy that is played, from a fresh shoe and with no count.
        self.solutions = tuple(map(question.solution, staked.bets))
        self.solution = self.solutions[0]
        self._progress = progress

    @property
    def ev(self) -> Number:
        """What the summary's mean estimates, from a fresh shoe and with no count."""
        if not self.boxes:
            return self.solution.ev
        return sum(total * each.ev for total, each in zip(self._staked.totals, self.solutions, strict=True))

    @cached_property
    def summary(self) -> Summary:
        return self._figures.summary

    @cached_property
    def round(self) -> RoundTotals | None:
        """All the seats and bets together, in money. None where a count is kept: see `winnings`."""
        return None if self.counting else self._figures.round

    @cached_property
    def by_true_count(self) -> ByTrueCount | None:
        """Where a count is kept: all the seats and bets together, for each unit staked."""
        return self._figures.by_true_count if self.counting else None

    @cached_property
    def bets_by_true_count(self) -> Mapping[str, ByTrueCount]:
        """Where a count is kept: each bet, by name, at all the seats together and for each unit staked on it."""
        return self._figures.bets_by_true_count if self.counting else {}

    @property
    def winnings(self) -> Winnings | None:
        """Where a count is kept: what the ramp wins in money, at all the seats and on all the bets together."""
        return self.by_true_count and self.by_true_count.winnings(self.ramp, sum(self._staked.totals, Fraction(0)))

    @property
    def fields(self) -> tuple[str, ...]:
        return self._log().fields

    def rows(self) -> Iterator[tuple[str, ...]]:
        """A row of `fields` for each seat in each round."""
        return (row for batch in log_columns(self) for row in zip(*(each.to_pylist() for each in batch), strict=True))

    @cached_property
    def _progress(self) -> Progress | None:
        """A simulation that has been unpickled reports to no one."""
        return None

    @cached_property
    def _dealer(self) -> Dealer:
        bets = list(map(solved_of, self.solutions))
        conditions = Conditions(len(self._staked.boxes), self.penetration, self.counting, index_policies(self.chart))
        if self._staked.is_wager:
            return bets[0].engine.joint_rounds.dealer(bets, conditions)
        return bets[0].engine.dealing.dealer(bets[0], conditions)

    @cached_property
    def _figures(self) -> Figures:
        # A count's errors come from blocks of whole batches, so even a short run has a batch for each block.
        batch = min(_SUMMARY_BATCH // len(self.solutions), -(-self.rounds // BLOCKS))
        batches = self._batches(batch, for_log=False)
        return add_up(batches, self._dealer.results, self.solutions, self._staked, self.counting)

    def _log(self) -> "Log":
        from analyzer.simulation.logs import Log

        rules = [solved_of(solution).engine.dealing.rules for solution in self.solutions]
        return Log(self._dealer, rules, self._staked, self.counting, self.ramp)

    def _batches(self, size: int, *, for_log: bool) -> Iterator[DealtRounds]:
        done, size = 0, min(size, _MOST_BETS_IN_A_BATCH // (len(self._staked.boxes) * len(self.solutions)))
        batches = self._dealer.deal(np.random.default_rng(self.seed), self.rounds, size, for_log=for_log)
        for dealt in one_ahead(batches):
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
    only: object = None,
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
    """Rounds from a fresh shoe each, or from shoes of which the share `penetration` is dealt.

    Play is the best for a fresh shoe, or `strategy`. There is a seat for each of `stakes`, or `seats` of stake 1.
    With `tags` a count is kept, and each stake is multiplied by the `ramp`'s bet, or `flat` below its first step. A
    chart's indices are played by, and its tags need not be given again. `wager` is as for `solve_round`, and the ramp
    multiplies all of it.
    """
    question = ask(
        game, shoe, bet=bet, wager=wager, stakes=stakes, seats=seats, strategy=strategy, only=only,
        penetration=penetration, tags=tags, rounding=rounding, start=start, ramp=ramp, flat=flat, splits=splits,
        plays_indices=True,
    )  # fmt: skip
    if question.counting and question.engine().dealing.rules.is_always_fresh:
        raise question.engine().cannot("go by a count")
    if question.counting and question.penetration is None:
        raise RuleError(
            "A count, or a chart with indices, tells nothing where every round has a fresh shoe. Give the share of "
            f"each shoe that is dealt, like {argument('penetration=0.75', '--penetration 0.75')}."
        )
    count = whole_argument("rounds", rounds, 1, MOST_SIMULATED_ROUNDS)
    return simulation_of(question, count, read_seed(seed), progress)


def log_columns(simulation: Simulation) -> Iterator[list["Texts"]]:
    """The columns of a simulation's `fields`, a batch of rounds at a time."""
    size = max(_BATCH // (len(simulation.solutions) * len(simulation._staked.boxes)), 1)
    return simulation._log().columns(simulation._batches(size, for_log=True))


def read_seed(seed: object) -> int:
    return whole_argument("seed", seed, 0, 2**64)


def simulation_of(question: Question, rounds: int, seed: int, progress: Progress | None = None) -> Simulation:
    """The simulation of a question that has been read. It refuses a shoe that one box could run through."""
    if question.penetration is not None:
        question.check_is_in_every_round(question.bet, "shoe of its own to deal")
    simulation = Simulation(question, rounds, seed, progress)
    if simulation.boxes:  # Whether the shoe lasts for several boxes is found as they are dealt.
        question.engine().joint_rounds.run_out_bound(list(map(solved_of, simulation.solutions)), boxes=1)
    return simulation


def _staked_in(question: Question) -> Staked:
    """The boxes to deal to, with the leading bet first, since a log's `actions` are that bet's."""
    has_decisions = question.engine().dealing.rules.has_decisions
    staked = question.staked or Staked(({question.bet: Fraction(1)},))
    # The rules of a bet with no decisions deal to just one box, so at several it is dealt and logged as a wager is.
    is_wager = staked.is_wager or (len(staked.boxes) > 1 and not has_decisions)
    return staked.with_first(question.bet)._replace(is_wager=is_wager)
