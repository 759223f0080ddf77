"""Layers: the sets of split hands that are played alike when a split is played as is best.

`coefficients.py` shows that a split is worth a sum of single hands, each multiplied by a polynomial in the pair cards
that the other hands remove. Hands that start from the same nodes can share one polynomial, the sum of theirs, so one
backward pass finds their best play. Such hands are a *layer*. A hand that keeps a second pair card is in a layer of its
own, since it arises only when no further split is to be made.

A layer's choices are stored as exceptions to those of unsplit hands (`kernels/exceptions.py`).
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import ANY, KEPT, NO_HAND, PAIRED, LayerLanes
from analyzer.engines.shoe.splits.coefficients import coefficient_count, mean_coefficients
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Floats, Indices
from analyzer.support.limits import MOST_SPLIT_HANDS

#: For each turn (the first hand, the second, a later one): the turns whose hands start from the same nodes as its own.
Starts = tuple[tuple[int, ...], ...]
#: The range of each field of a `Layer`. Its number is its flat index in an array of this shape.
_SHAPE = (2**12, MOST_SPLIT_HANDS + 1, 2**3, 2)


class Layer(NamedTuple):
    """Split hands that are played alike."""

    #: The pair's pool.
    pool: int
    #: How many hands the pair is split to.
    most: int
    #: Which hands it holds: bit 0 for the first, bit 1 for the second, and bit 2 for the later ones.
    turns: int
    #: Whether its hands drew a second pair card and kept it. This is the lowest bit of its number.
    keeps_pair: bool

    @classmethod
    def numbered(cls, number: int) -> "Layer":
        pool, most, turns, keeps_pair = map(int, np.unravel_index(number, _SHAPE))
        return cls(pool, most, turns, bool(keeps_pair))

    @property
    def number(self) -> int:
        return int(np.ravel_multi_index(self, _SHAPE))

    @property
    def coefficients(self) -> Floats:
        """The layer's polynomial: the coefficient of a hand's value with 0, 1, 2... more pair cards removed."""
        hands = KEPT if self.keeps_pair else ANY
        chosen = [hand for turn, hand in enumerate(hands) if self.turns >> turn & 1]
        return np.asarray(mean_coefficients(self.most)[chosen].sum(axis=0))


def starts_of(hands: Floats) -> Starts:
    """Which turns of a split start alike. `hands` is the split's table from `Graph.hands_of_edges`."""
    edges = [hands[:, hand].tolist() for hand in ANY]
    return tuple(tuple(turn for turn, other in enumerate(edges) if other == own) for own in edges)


@cache
def layers_of_hands(pool: int, starts: Starts) -> Indices:
    """By the number of hands split to, then by kind of hand (`coefficients.py`): the number of that hand's layer."""
    numbers = np.zeros((MOST_SPLIT_HANDS + 1, NO_HAND), np.int32)
    for most in range(2, MOST_SPLIT_HANDS + 1):
        for turn, alike in enumerate(starts):
            layer = Layer(pool, most, sum(1 << each for each in alike), keeps_pair=False)
            numbers[most, [ANY[turn], PAIRED[turn]]] = layer.number
            numbers[most, KEPT[turn]] = layer._replace(keeps_pair=most > 2).number
    return numbers


@cache
def _used_layers(pool: int, starts: Starts) -> list[tuple[int, Layer, Floats]]:
    """A split's layers that are not all 0, with their numbers and coefficients."""
    layers = map(Layer.numbered, np.unique(layers_of_hands(pool, starts)[2:]))
    return [(layer.number, layer, layer.coefficients) for layer in layers if layer.coefficients.any()]


def lanes_of(sorts_of_split: Sequence[tuple[int, Starts]]) -> LayerLanes:
    """Lay out layers for the kernels: a row for each (pool, starts), and a lane for each layer that is not all 0."""
    count, terms, sizes = len(sorts_of_split), coefficient_count(MOST_SPLIT_HANDS), MOST_SPLIT_HANDS + 1
    lanes = LayerLanes(
        layer=np.zeros((count, LANES), np.int64),
        most=np.zeros((count, LANES), np.int64),
        coefficients=np.zeros((count, terms, LANES)),
        signs=np.zeros((count, sizes, NO_HAND, LANES)),
        extra_hands=np.zeros((sizes, terms)),
        terms=np.array([coefficient_count(most) for most in range(sizes)], np.int64),
    )
    for most in range(2, sizes):
        lanes.extra_hands[most, : coefficient_count(most)] = mean_coefficients(most)[NO_HAND]
    for row, (pool, starts) in enumerate(sorts_of_split):
        numbers = layers_of_hands(pool, starts)
        for lane, (number, layer, coefficients) in enumerate(_used_layers(pool, starts)):
            lanes.layer[row, lane], lanes.most[row, lane] = number, layer.most
            lanes.coefficients[row, : len(coefficients), lane] = coefficients
            # The lane's polynomial is already the sum over its turns, so only one turn's edges may count the lane.
            turn = layer.turns.bit_length() - 1
            for hands, sign in ((ANY, 1), (PAIRED, -1), (KEPT, 1)):
                if numbers[layer.most, hands[turn]] == number:
                    lanes.signs[row, layer.most, hands[turn], lane] = sign
    return lanes
