"""A bet's value at every depth and running count at once, in floats."""

import math
from fractions import Fraction

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.engines.shoe.counts.by_tags import TagTerms
from analyzer.engines.shoe.counts.sums import TagSums
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.support.arrays import Floats, Integers


class EveryDepth:
    """As `GeneratingFunction.means` has it, a term is dealt first and the seen cards are burnt from what it leaves."""

    def __init__(self, evaluation: Evaluation, terms: TagTerms, sums: TagSums) -> None:
        self._sums, self._base = sums, float(evaluation.model.base_net)
        weights, denominator = terms.of_play(evaluation, evaluation.graph.root, terms.no_cards)
        self._used = np.array(list(weights), np.int64).reshape(len(weights), len(sums.tags))
        self._sizes = self._used.sum(axis=1)
        #: What each term adds to the value from the starting shoe.
        self._weights = np.array(
            [float(Fraction(weight, denominator * math.perm(sums.size, sum(used)))) for used, weight in weights.items()]
        )

    def lost_with(self, left: int) -> float:
        """About what the lines are worth that need more cards than these, and so are left out."""
        return float(np.abs(self._weights[self._sizes > left]).sum())

    def values(self, counting: Counting, running_counts: Integers, left: Integers) -> Floats:
        """For each running count, in steps, with its cards left."""
        sums, burnt = self._sums, self._sums.size - left
        steps = (running_counts - burnt * int(sums.tags[0] * counting.scale)) // int(sums.step * counting.scale)
        deepest, gains = int(burnt.max()), np.zeros(len(left))
        for size in np.unique(self._sizes).tolist():
            used, weights = self._used[self._sizes == size], self._weights[self._sizes == size]
            polynomial, most = sums.for_used_cards(used, weights)
            ways = sums.with_cards(polynomial, sums.copies - most, deepest)
            orders = [
                math.perm(sums.size, size) / (math.perm(cards, size) or math.inf) for cards in range(sums.size + 1)
            ]
            gains += ways[burnt, steps] * np.array(orders)[left]
        return self._base + gains / sums.with_cards(np.ones((1, 1)), sums.copies, deepest)[burnt, steps]
