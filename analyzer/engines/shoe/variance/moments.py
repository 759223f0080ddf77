"""The second moment and the distribution of a round's result, splits included.

The square of a sum over hands is the sum of their squares, plus twice the sum of products over pairs of hands. The
squares need only the settlements' frequencies. This module gives the products.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import reduce
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.interface import Estimate
from analyzer.engines.shoe.solver.arithmetic import Sums
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.splits.coefficients import hand_coefficients, round_coefficients
from analyzer.engines.shoe.states.table import EXTRA_HAND
from analyzer.engines.shoe.variance.pairs import split_pairs
from analyzer.support.numbers import DUST, Number
from analyzer.support.threads import in_threads, spare_threads


class Variance:
    """What a round's splits add to its variance and its distribution. A split's pairs of hands are found once."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation, self._graph = evaluation, evaluation.graph
        self._unsplit, self._splits = evaluation.forward_pass.follow(self._graph.root)
        #: Below, a split is given by its place in `_splits`.
        self._every_split = range(len(self._splits))
        self._pairs: dict[int, Sums] = {}

    @property
    def splits(self) -> bool:
        """Whether the strategy ever splits."""
        return bool(self._splits)

    @property
    def resplits(self) -> bool:
        """Whether a round can come to more than two hands."""
        return any(self._most_hands(split) > 2 for split in self._every_split)

    def cross_moment(self, amounts: NDArray[Any]) -> Number:
        """The mean of the sum, over a round's pairs of hands, of the product of their `amounts` (by settlement)."""
        if not self.splits:
            return self._evaluation.arithmetic.number(0)
        # With amount = base + gain, the sum over the pairs of n hands is
        # (the sum over pairs of gain * gain) + base * (n - 1) * (the sum of the gains) + base**2 * comb(n, 2).
        base = amounts[self._graph.base]
        gains = amounts - base
        gains[EXTRA_HAND] = base
        hands = self._split_hands(self._every_split, lambda hands: hands - 1, lambda hands: comb(hands, 2))
        moment: Number = gains @ self._all_pairs(self._every_split) @ gains + base * (hands @ gains)
        return moment

    def distribution(self, deals: int) -> tuple[dict[Fraction, Number], Estimate | None]:
        """The chance of each net result, lowest first, and how it was simulated if any of it was.

        Rounds of one or two hands are counted exactly. Splits that can make more are simulated, from so many `deals`.
        """
        nets, base = self._evaluation.model.nets, self._graph.base
        chances: dict[Fraction, Number] = defaultdict(int)
        unsplit = self._evaluation.add_up([self._unsplit]).numbers()
        unsplit[base] = 1 - unsplit.sum() - self._split_hands(self._every_split, lambda _: 0, lambda _: 1)[EXTRA_HAND]
        for net, chance in zip(nets, unsplit, strict=True):
            chances[net] += chance
        resplit = [self._splits[split] for split in self._every_split if self._most_hands(split) > 2]
        if once := [split for split in self._every_split if self._most_hands(split) <= 2]:
            for (first, second), chance in np.ndenumerate(self._two_hands(once)):
                chances[nets[first] + nets[second]] += chance
        simulation = None
        if resplit:
            from analyzer.engines.shoe.variance.resplits import SEED, simulate_splits

            estimates, errors, rounds = simulate_splits(self._evaluation, resplit, deals)
            # The chance of coming to these splits is known, so the estimates are made to add up to it.
            scale = float(1 - sum(chances.values())) / (sum(estimates.values()) or 1)
            chances = {net: float(chances[net]) + scale * estimates.get(net, 0) for net in {*chances, *estimates}}
            simulation = Estimate(rounds, SEED, errors)
        possible = {net: p for net, p in chances.items() if (p > DUST if isinstance(p, float) else p)}
        return dict(sorted(possible.items())), simulation

    def _two_hands(self, once: list[int]) -> NDArray[Any]:
        """By two settlements, the base included: the chance that one of these splits is made and its hands get them.

        The splits must make just two hands. The two settlements may be in either order.
        """
        base = self._graph.base
        pairs = self._all_pairs(once)
        hands = self._split_hands(once, lambda _: 1, lambda _: 1)
        reach_probability, hands[EXTRA_HAND] = hands[EXTRA_HAND], 0
        pairs[:, base] = hands - pairs.sum(axis=0) - pairs.sum(axis=1)
        pairs[base, base] = reach_probability - pairs.sum()
        return pairs

    def _all_pairs(self, chosen: Collection[int]) -> NDArray[Any]:
        """By two settlements other than the base: the mean number of pairs of these splits' hands that get them."""
        waiting = [split for split in chosen if split not in self._pairs]
        self._pairs.update(zip(waiting, in_threads(self._pairs_of_split, waiting, spare_threads()), strict=True))
        total = reduce(Sums.plus, (self._pairs[split] for split in chosen))
        return total.numbers().reshape(len(self._evaluation.model.nets), -1)

    def _pairs_of_split(self, split: int) -> Sums:
        return split_pairs(self._evaluation, self._splits[split], self._most_hands(split))

    def _split_hands(
        self, chosen: Iterable[int], per_hand: Callable[[int], int], per_round: Callable[[int], int]
    ) -> NDArray[Any]:
        """By settlement: the mean number of these splits' hands that get it, one of n hands counting per_hand(n).

        The entry EXTRA_HAND has the sum of chance * per_round(n) over the rounds that make these splits.
        """
        coefficients = {
            most: hand_coefficients(most, per_hand) + round_coefficients(most, per_round)
            for most in set(map(self._most_hands, self._every_split))
        }
        forward_pass, reached = self._evaluation.forward_pass, []
        for split in chosen:
            reached += forward_pass.follow_hands(self._splits[split], coefficients[self._most_hands(split)])
        return self._evaluation.add_up([reached]).numbers()

    def _most_hands(self, split: int) -> int:
        """How many hands a split can make, by the play and by the pair cards that the shoe holds."""
        graph, arithmetic, node = self._graph, self._evaluation.arithmetic, self._splits[split].nodes[0]
        pool, most = graph.nodes.split_kind[graph.nodes.state[node]], graph.most_hands(self._evaluation.choices, node)
        spare = int(arithmetic.counts[pool]) - int(graph.cards_removed(node)[pool])
        return most if arithmetic.infinite else min(most, 2 + spare)
