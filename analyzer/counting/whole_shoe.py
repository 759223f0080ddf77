"""What counting wins over whole shoes.

Shoes are dealt at random to find how often a round begins at each depth and running count. Each of those then counts
at its own calculated value, so that no round's luck comes into the result. Where there is no such value, because play
goes by indices or the shoe is dealt nearly to its end, rounds count by their results instead, and more are dealt.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import copies_by_tag
from analyzer.charts.chart import Chart
from analyzer.counting.rating import Suggestion
from analyzer.engines.shoe.counts.by_tags import TagTerms
from analyzer.engines.shoe.counts.every_depth import EveryDepth
from analyzer.engines.shoe.counts.sums import TagSums
from analyzer.engines.shoe.dealing.transition_table import rulebook
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.rules.game import Game
from analyzer.simulation.count_frequencies import Starts, deal_by_count, joined
from analyzer.simulation.payouts import Payouts
from analyzer.simulation.winnings import ByTrueCount, Tally, Winnings
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.strategies.ramp import Ramp
from analyzer.support.errors import StudyError, argument
from analyzer.support.results import Displayed

_ROUNDS_FOR_WEIGHTS, _ROUNDS_FOR_RESULTS = 16_000_000, 128_000_000
#: Calculated values leave out the rounds that need more cards than are left, which may be worth no more than this.
_MOST_LOST = 1e-5


class ShoeBet(NamedTuple):
    solution: Solution
    by_true_count: ByTrueCount
    #: A bet of 1 at the counts at which it has an edge, and of 0 at the others; and what that wins.
    when_ahead: Ramp
    winnings: Winnings
    #: Of the tags with the effects of removal.
    correlation: float | None
    suggestion: Suggestion | None


class Dealing(NamedTuple):
    """How the figures were found."""

    rounds: int
    rounds_in_a_shoe: float
    #: Whether the rounds of the bet that was dealt count by their results.
    by_results: bool


@dataclass(frozen=True)
class WholeShoe(Displayed):
    """Its figures are estimates."""

    game: Game
    shoe: Shoe
    counting: Counting
    penetration: Fraction
    bets: Mapping[str, ShoeBet]
    left_out: Mapping[str, str]
    dealing: Dealing
    #: For the initial bet, as are `winnings` and `bankroll`.
    ramp: Ramp
    #: If the ramp was found within one.
    spread: tuple[Fraction, Fraction] | None
    winnings: Winnings
    ruin: float
    playing_efficiency: float | None
    insurance_correlation: float | None
    level: int | None
    chart: Chart | None

    @property
    def bankroll(self) -> float | None:
        """That which is lost with the chance `ruin`, in play without end. None without an edge."""
        return self.winnings.bankroll(self.ruin)

    @property
    def betting_correlation(self) -> float | None:
        return next(iter(self.bets.values())).correlation


def over_whole_shoes(
    dealt: Solution,
    bets: Mapping[str, Solution],
    counting: Counting,
    penetration: Fraction,
    chart: Chart | None,
    *,
    jobs: int,
) -> tuple[dict[str, ByTrueCount], Dealing]:
    """`dealt` is the bet whose rounds use up the shoe, and `chart` its indices."""
    shoe = dealt.shoe
    sums, fewest = TagSums(copies_by_tag(shoe, counting.tags)), int(shoe.size * (1 - penetration)) + 1
    has_indices = chart is not None and bool(chart.deviations)
    means: dict[str, EveryDepth] = {}
    for name, solution in bets.items():
        is_dealt = name == dealt.bet
        if not (is_dealt and has_indices):
            means[name] = _every_depth(solution, evaluation_of(solution), counting, sums)
            if means[name].lost_with(fewest) > _MOST_LOST:
                del means[name]
        if not is_dealt and (name not in means or solution.splits):
            raise _not_countable(solution, fewest)
    by_results = dealt.bet in bets and dealt.bet not in means
    rounds = _ROUNDS_FOR_RESULTS if by_results else _ROUNDS_FOR_WEIGHTS
    blocks = deal_by_count(dealt, penetration, counting, chart, rounds=rounds, jobs=jobs)
    starts = joined(blocks)
    by_count = {}
    for name, solution in bets.items():
        valued, dealt_sums = starts, dict.fromkeys((1, 2), Payouts.of([(solution, 1)]))
        if name in means:
            valued = valued._replace(nets=starts.rounds * means[name].values(counting, *starts[:2]))
            del dealt_sums[1]
        if name in means and not solution.splits:  # A split's hands go together, which no polynomial here has.
            evaluation = evaluation_of(solution)
            squares = _every_depth(
                solution, evaluation.paying([net**2 for net in evaluation.model.nets]), counting, sums
            )
            valued = valued._replace(squares=starts.rounds * squares.values(counting, *starts[:2]))
            del dealt_sums[2]
        by_count[name] = _by_true_count(valued, [len(block.left) for block in blocks], counting, dealt_sums)
    shoes = float(starts.rounds[starts.left == sums.size].sum())
    return by_count, Dealing(rounds, rounds / shoes, by_results)


def deals_a_round(solution: Solution) -> bool:
    return not rulebook(solution.game, solution.bet).is_side_bet


def _every_depth(solution: Solution, evaluation: Evaluation, counting: Counting, sums: TagSums) -> EveryDepth:
    return EveryDepth(evaluation, TagTerms(evaluation.model, counting.tags, solution.shoe), sums)


def _by_true_count(starts: Starts, sizes: list[int], counting: Counting, dealt: Mapping[int, Payouts]) -> ByTrueCount:
    tally, counts = Tally(), counting.rounded(starts.running_counts, starts.left)
    for block, rows in enumerate(np.split(np.arange(len(counts)), np.cumsum(sizes)[:-1])):
        tally.add(block, counts[rows], starts.nets[rows], starts.squares[rows], starts.rounds[rows])
    return tally.by_true_count(dealt)


def _not_countable(solution: Solution, fewest: int) -> StudyError:
    if solution.splits:
        return StudyError(f"{solution.title} has splits of its own. Ask for it alone, with {argument('bet')}.")
    return StudyError(
        f"With {fewest:,} cards left, {solution.title} can too often run out. Give a lower {argument('penetration')}."
    )
