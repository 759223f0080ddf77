"""A fixed play's value at every depth and running count at once, in floats."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import copies_by_tag
from analyzer.engines.counts import EveryDepth
from analyzer.engines.shoe.counts.by_tags import TagTerms
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction
from analyzer.engines.shoe.polynomial import Terms
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.support.arrays import Floats, Integers


class ShoeEveryDepth(EveryDepth):
    """The play of `evaluation`, from the starting `shoe`. Terms of one size are valued at all depths together."""

    def __init__(self, evaluation: Evaluation, shoe: Shoe, counting: Counting) -> None:
        self._evaluation, self._shoe, self._counting = evaluation, shoe, counting
        self._function = GeneratingFunction(copies_by_tag(shoe, counting.tags))
        self._function.check_fits_floats()

    def means(self, running_counts: Integers, left: Integers) -> Floats:
        function, scale, (cards, gains) = self._function, self._counting.scale, self._terms
        discards, sizes = function.size - left, cards.sum(axis=1)
        exponents = (running_counts - discards * int(function.tags[0] * scale)) // int(function.spacing * scale)
        most_discards, sums = int(discards.max()), np.zeros(len(left))
        for size in np.unique(sizes).tolist():
            ways = function.float_ways(most_discards, Terms(cards[sizes == size], gains[sizes == size]))
            # A term's gain is over the orders of its cards from the whole shoe, and must be over those from the rest.
            in_shoe = math.perm(function.size, size)
            rescaled = np.array([in_shoe / (math.perm(rest, size) or math.inf) for rest in range(function.size + 1)])
            sums += ways[discards, exponents] * rescaled[left]
        return float(self._evaluation.model.base_net) + sums / function.float_ways(most_discards)[discards, exponents]

    def mean_squares(self, running_counts: Integers, left: Integers) -> Floats:
        paying_squares = self._evaluation.paying([net**2 for net in self._evaluation.model.nets])
        return ShoeEveryDepth(paying_squares, self._shoe, self._counting).means(running_counts, left)

    def left_out(self, left: int) -> float:
        cards, gains = self._terms
        return float(np.abs(gains[cards.sum(axis=1) > left]).sum())

    @cached_property
    def _terms(self) -> Terms:
        """The play's terms by tag, each with what it adds to the value from the starting shoe."""
        by_tags = TagTerms(self._evaluation.model, self._counting.tags, self._shoe)
        (cards, coefficients), denominator = by_tags.of_play(self._evaluation, self._evaluation.graph.root)
        orders = (math.perm(self._function.size, size) for size in cards.sum(axis=1).tolist())
        gains = [float(Fraction(top, denominator * each)) for top, each in zip(coefficients, orders, strict=True)]
        return Terms(cards, np.array(gains))
