"""A play's value at every depth and running count, in floats. The play may go by a chart's indices.

Its finished hands are multiplied by the dealer's play, and merged into terms by the cards of each tag that they take
and by the bound from which they count (`indexed_lines.py`). Each term then has its factor at each depth and count.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import copies_by_tag, too_fine
from analyzer.engines.counts import EveryDepth, LikelyStates
from analyzer.engines.interface import Policy
from analyzer.engines.shoe.counts.best_play import FactoredValues
from analyzer.engines.shoe.counts.by_tags import TagGroups, copies_by_pool
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction, starts_of_runs
from analyzer.engines.shoe.counts.indexed_lines import ALWAYS, LOWEST_COUNT, NEGLIGIBLE, BoundHands, indexed_hands
from analyzer.engines.shoe.kernels.discards import SteppedGains, gains_of_exponents
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.solver.forward_pass import finished_hands
from analyzer.support.arrays import Floats, Integers
from analyzer.support.limits import MOST_SETS_OF_TAGS
from analyzer.support.threads import in_threads

#: So many depths are valued together. More would share more of the work, but also span more running counts.
_DEPTHS_AT_ONCE = 24


class _Terms(NamedTuple):
    """What a play gains over the base settlement in the starting shoe, by the sets of cards that it takes."""

    #: By set and tag.
    cards: Integers
    #: Its `least_sums` are left empty, since they depend on the depths.
    gains: SteppedGains


def gains_by_cards(evaluation: Evaluation) -> tuple[Integers, Floats]:
    """Numbers of cards, and what the lines of play that take so many gain over the base settlement."""
    lines, one_group = _fixed_hands(evaluation), [0] * len(evaluation.arithmetic.counts)
    cards, _, gains = FactoredValues(evaluation, one_group).terms(lines.hands, lines.paths, lines.bounds, NEGLIGIBLE)
    return cards[:, 0], gains


def fewest_cards(cards: Integers, gains: Floats, tolerance: float) -> int:
    """The fewest cards for which the `gains` that take more `cards` come to no more than `tolerance`, signs aside."""
    of_so_many_or_more = np.cumsum(np.bincount(cards, np.abs(gains), 1)[::-1])
    return max(int(np.count_nonzero(of_so_many_or_more > tolerance)) - 1, 1)


def _fixed_hands(evaluation: Evaluation) -> BoundHands:
    """The hands of a play that has no indices."""
    lines = evaluation.lines_from(evaluation.graph.root)
    hands, paths, scales = finished_hands(evaluation.graph, lines)
    least_counts = np.full((1, int(evaluation.arithmetic.counts.sum()) + 1), LOWEST_COUNT)
    has_splits = any(reached.paths.shape[1] > 1 for reached in lines)
    return BoundHands(hands, paths * scales, np.full(len(paths), ALWAYS), least_counts, has_splits)


class ShoeEveryDepth(EveryDepth):
    """The play of `evaluation` from the starting `shoe`, as far as the `indices` do not overrule it."""

    def __init__(self, evaluation: Evaluation, shoe: Shoe, counting: Counting, indices: Mapping[int, Policy]) -> None:
        self._evaluation, self._counting, self._indices = evaluation.in_floats(), counting, indices
        self._function = GeneratingFunction(copies_by_tag(shoe, counting.tags))
        self._function.check_fits_floats()
        self._groups = TagGroups(copies_by_pool(evaluation.model, counting.tags, shoe))

    def likely_states(self, fewest: int, least_chance: float) -> LikelyStates:
        function, scale = self._function, self._counting.scale
        discards, sums = np.nonzero(self._chances[: function.size + 1 - fewest] > least_chance)
        running_counts = discards * int(function.tags[0] * scale) + sums * int(function.spacing * scale)
        return LikelyStates(running_counts, function.size - discards, self._chances[discards, sums])

    def means(self, running_counts: Integers, left: Integers, jobs: int = 1) -> Floats:
        return float(self._evaluation.model.base_net) + self._gains(self._terms, running_counts, left, jobs)

    def mean_squares(self, running_counts: Integers, left: Integers, jobs: int = 1) -> Floats:
        squared = self._evaluation.paying([net**2 for net in self._evaluation.model.nets])
        return float(squared.model.base_net) + self._gains(self._terms_of(squared), running_counts, left, jobs)

    @property
    def has_splits(self) -> bool:
        return self._lines.has_splits

    def fewest_cards(self, tolerance: float) -> int:
        if self._indices and self._groups.mixed:  # A node does not say which tags its cards have.
            return self._function.size + 1
        cards, gains = self._terms
        return fewest_cards(np.repeat(cards.sum(axis=1), np.diff(gains.start)), gains.amounts, tolerance)

    @cached_property
    def _chances(self) -> Floats:
        """By the number of discards, and then by the sum of their exponents."""
        ways = self._function.float_ways(self._function.size)
        return np.asarray(ways / ways.sum(axis=1, keepdims=True))

    def _sums_of_exponents(self, running_counts: Integers, left: Integers) -> Integers:
        """For each running count: the least sum of the discards' exponents that reaches it."""
        function, scale = self._function, self._counting.scale
        above_lowest = running_counts - (function.size - left) * int(function.tags[0] * scale)
        return np.asarray(-(-above_lowest // int(function.spacing * scale)))

    def _gains(self, terms: _Terms, running_counts: Integers, left: Integers, jobs: int) -> Floats:
        function, sums = self._function, self._sums_of_exponents(running_counts, left)
        joint, batch_of = np.zeros(len(left)), (function.size - left) // _DEPTHS_AT_ONCE

        def fill(batch: int) -> None:
            own = np.flatnonzero(batch_of == batch)
            depths = np.arange(left[own].min(), left[own].max() + 1)
            wanted = range(sums[own].min(), sums[own].max() + 1)
            discards = range(function.size - int(depths[-1]), function.size - int(depths[0]) + 1)
            least_counts = self._lines.least_counts.take(depths, axis=1)
            gains = terms.gains._replace(least_sums=self._sums_of_exponents(least_counts, depths))
            found = gains_of_exponents(function.copies, function.exponents, discards, wanted, terms.cards, gains)
            joint[own] = found[left[own] - depths[0], sums[own] - wanted.start]

        in_threads(fill, np.unique(batch_of).tolist(), jobs)
        return joint / self._chances[function.size - left, sums]

    @cached_property
    def _lines(self) -> BoundHands:
        evaluation, groups = self._evaluation, self._groups
        if self._indices:
            in_steps = np.array([int(tag * self._counting.scale) for tag in groups.tags])
            return indexed_hands(evaluation, self._counting, self._indices, in_steps[groups.of_pool])
        return _fixed_hands(evaluation)

    @cached_property
    def _terms(self) -> _Terms:
        return self._terms_of(self._evaluation)

    def _terms_of(self, paid: Evaluation) -> _Terms:
        """With the payouts of this evaluation."""
        lines, factored = self._lines, FactoredValues(paid, self._groups.of_pool)
        by_group, bounds, amounts = factored.terms(lines.hands, lines.paths, lines.bounds, NEGLIGIBLE)
        origins, by_tag, shares = self._groups.by_tag(by_group)
        order = np.lexsort(by_tag.T)
        starts = np.flatnonzero(starts_of_runs(by_tag[order].astype(np.uint8)))
        if len(starts) > MOST_SETS_OF_TAGS:
            raise too_fine()
        steps = (amounts[origins] * shares)[order], bounds[origins[order]]
        return _Terms(
            by_tag[order[starts]], SteppedGains(np.append(starts, len(order)), *steps, np.zeros((0, 0), np.int64))
        )
