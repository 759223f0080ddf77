"""The shoe engine's `CountValues`."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import copies_by_tag
from analyzer.engines.counts import CellValues, CountValues, EveryDepth, OneDepth
from analyzer.engines.interface import Policy, Solved
from analyzer.engines.shoe.counts.cell_values import ShoeCellValues
from analyzer.engines.shoe.counts.every_depth import ShoeEveryDepth
from analyzer.engines.shoe.counts.exhaustion import CountedCardsLeft, usual_depth
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction
from analyzer.engines.shoe.counts.one_depth import ExactCounts, chances_by_count
from analyzer.engines.shoe.exhaustion.plays import whole_round
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.support.errors import RunOutError


class ShoeCountValues(CountValues):
    def usual_depth(self, solved: Solved) -> int:
        evaluation = evaluation_of(solved)
        return usual_depth(evaluation.model, solved.shoe, partial(whole_round, evaluation))

    def chances(self, shoe: Shoe, counting: Counting, left: int) -> Mapping[Fraction, Fraction]:
        function = GeneratingFunction(copies_by_tag(shoe, counting.tags))
        return chances_by_count(function.exact_ways(function.size - left), counting.start)

    def at_depth(
        self, solved: Solved, counting: Counting, left: int, needed: Fraction | None, tolerance: float
    ) -> OneDepth:
        evaluation, rest = evaluation_of(solved), solved.engine.bet.dealt_from(solved.shoe)
        model = evaluation.model
        counts = ExactCounts(model, counting, solved.shoe, rest, left)
        cards, bounds = CountedCardsLeft(model, rest, counting.tags, left), {}
        if not cards.surely_last:
            bounds = _accepted(counts.run_out_bounds(cards, [whole_round(evaluation)]), cards, needed, tolerance)
        values = {count: model.base_net + gain for count, gain in counts.gains(evaluation, model.graph.root).items()}
        return OneDepth(counts.chances(), values, bounds)

    def at_every_depth(self, solved: Solved, counting: Counting, indices: Mapping[int, Policy] = {}) -> EveryDepth:
        return ShoeEveryDepth(evaluation_of(solved), solved.shoe, counting, indices)

    def by_cell(self, solved: Solved, counting: Counting, left: int | None) -> CellValues:
        return ShoeCellValues(solved, counting, left)


def _accepted(
    by_count: dict[Fraction, float], cards: CountedCardsLeft, needed: Fraction | None, tolerance: float
) -> dict[Fraction, float]:
    """The run-out bounds that are not 0. They are not tight, so none is kept if no legal line can run out."""
    least_needed = min(by_count.values()) if needed is None else by_count.get(needed, 0)
    if least_needed > tolerance:
        cards.accepted(least_needed)  # It refuses the depth, unless no legal line can run out.
        return {}
    if bounds := {count: bound for count, bound in by_count.items() if bound}:
        with suppress(RunOutError):
            cards.check_every_line()
            return {}
    return bounds
