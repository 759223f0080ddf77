"""Exact values at each running count, at one depth of the shoe."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import copies_by_tag, sum_of_tags
from analyzer.engines.shoe.counts.best_play import best_play_given
from analyzer.engines.shoe.counts.by_tags import TagTerms, copies_by_pool
from analyzer.engines.shoe.counts.exhaustion import CountedCardsLeft
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction
from analyzer.engines.shoe.exhaustion.chance import PlayByState
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import Terms
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.support.arrays import Integers

#: By the running count as the player keeps it, lowest first.
ByCount = dict[Fraction, Fraction]


class ExactCounts:
    """A bet's exact chances and means by running count.

    `rest` is the `starting` shoe less the cards that show. All but `left` of its cards are discards.
    """

    def __init__(self, model: Model, counting: Counting, starting: Shoe, rest: Shoe, left: int) -> None:
        self._model, self._tags, self._starting = model, counting.tags, starting
        self._terms, copies = TagTerms(model, counting.tags, rest), copies_by_tag(rest, counting.tags)
        self._function, self._left, self._discards = GeneratingFunction(copies), left, int(rest.size) - left
        #: The running count is this plus the sum of the discards' tags.
        self._without_discards = counting.start + sum_of_tags(copies_by_tag(starting, self._tags)) - sum_of_tags(copies)

    def chances(self) -> ByCount:
        return chances_by_count(self._ways, self._without_discards)

    def means(self, terms: Terms) -> ByCount:
        """The mean of a polynomial in the cards left, which is given as terms by pool."""
        return self._means(self._terms.of_terms(terms))

    def gains(self, evaluation: Evaluation, node: int, shown: Integers | None = None) -> ByCount:
        """What play from a node gains over the base settlement. `shown` has the node's cards that show, by pool."""
        if not evaluation.arithmetic.exact:  # A starting shoe that can itself run out is evaluated in floats.
            evaluation = evaluation.on(evaluation.arithmetic._replace(exact=True))
        terms, denominator = self._terms.of_play(evaluation, node, shown)
        return {count: mean / denominator for count, mean in self._means(terms).items()}

    def run_out_bounds(self, cards: CountedCardsLeft, plays: Iterable[PlayByState]) -> dict[Fraction, float]:
        """By running count: the most that running out could move the value of any of these plays."""
        bounds = cards.bounds_by_discards(plays, self._ways)
        return {self._without_discards + total: bound for total, bound in bounds.items()}

    def best_play(self, evaluation: Evaluation, running_count: Fraction) -> Evaluation:
        """The evaluation with the play that is best at this count. Its shoe is `rest` and the cards that show."""
        in_starting = copies_by_pool(self._model, self._tags, self._starting)
        of_discards = running_count - self._without_discards
        return best_play_given(evaluation, self._terms.by_pool, in_starting, self._discards, of_discards)

    @cached_property
    def _ways(self) -> dict[Fraction, int]:
        return self._function.exact_ways(self._discards)

    def _means(self, terms: Terms) -> ByCount:
        """The mean of some terms by tag, at each running count.

        A term of n cards is divided by the orders in which n cards can be dealt from those left. One that needs more
        than are left is dropped, and the others are put over the longest one's denominator.
        """
        sizes = terms.cards.sum(axis=1, dtype=np.int64)
        fits = sizes <= self._left
        longest = int(sizes[fits].max(initial=0))
        missing_factors = np.array(
            [math.perm(self._left - size, longest - size) for size in range(longest + 1)], object
        )
        over_longest = Terms(terms.cards[fits], terms.coefficients[fits] * missing_factors[sizes[fits]])
        sums, denominator = self._function.exact_ways(self._discards, over_longest), math.perm(self._left, longest)
        return {
            self._without_discards + total: Fraction(sums.get(total, 0), ways * denominator)
            for total, ways in self._ways.items()
        }


def chances_by_count(ways: dict[Fraction, int], without_discards: Fraction) -> ByCount:
    """Each running count's chance, from the ways to draw the discards and the running count without them."""
    in_all = sum(ways.values())
    return {without_discards + total: Fraction(number, in_all) for total, number in ways.items()}
