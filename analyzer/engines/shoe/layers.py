"""Split hands that are played as is best for the whole split.

By `splits`, a split is worth a sum of single hands, each weighed by a polynomial in the pair cards gone. Hands that
start alike share one polynomial, and so one backward pass finds their best play. They are a *layer*. A hand that keeps
a second pair card is in a layer of its own, since it arises only when no further split is to be made.

A layer's hands use the nodes of unsplit hands, and mostly choose as those do. So its play is kept as *exceptions*.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.kernels.arrays import ACTION_BITS, LAYER_SHIFT, NODE_BITS, Lanes
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Choices, Floats, Indices, Integers
from analyzer.support.limits import MOST_SPLIT_HANDS

NO_EXCEPTIONS: Integers = np.zeros(0, np.int64)
#: For the first hand, the second and a later one: which of those three start as it does.
Starts = tuple[tuple[int, ...], ...]
_SHAPE = (2**12, MOST_SPLIT_HANDS + 1, 2**3, 2)


class Layer(NamedTuple):
    #: The pair's pool.
    pool: int
    #: How many hands the pair is split to.
    most: int
    #: A bit for each of the first hand, the second and the later ones.
    turns: int
    keeps_pair: bool

    @classmethod
    def numbered(cls, number: int) -> "Layer":
        pool, most, turns, keeps_pair = map(int, np.unravel_index(number, _SHAPE))
        return cls(pool, most, turns, bool(keeps_pair))

    @property
    def number(self) -> int:
        return int(np.ravel_multi_index(self, _SHAPE))

    @property
    def weights(self) -> Floats:
        """What one of its hands counts for, with 0, 1, 2... more pair cards gone."""
        hands = splits.KEPT if self.keeps_pair else splits.ANY
        chosen = [hand for turn, hand in enumerate(hands) if self.turns >> turn & 1]
        return np.asarray(splits.mean_weights(self.most)[chosen].sum(axis=0))


class Play(NamedTuple):
    """A whole strategy."""

    #: By node: a decision's action, and the number of hands that a split goes to. FREE there is all that may be made.
    choices: Choices
    #: In order: each a layer, a node and an action, as one number.
    exceptions: Integers = NO_EXCEPTIONS

    @classmethod
    def joined(cls, plays: Sequence["Play"]) -> "Play":
        """Of several graphs, whose nodes are numbered one after another."""
        firsts = accumulate((len(play.choices) for play in plays), initial=0)
        moved = [play.exceptions + (first << ACTION_BITS) for play, first in zip(plays, firsts, strict=False)]
        return cls(np.concatenate([play.choices for play in plays]), np.sort(np.concatenate(moved)))

    def tobytes(self) -> bytes:
        return self.choices.tobytes() + self.exceptions.tobytes()

    @classmethod
    def frombytes(cls, data: bytes, nodes: int) -> "Play":
        return cls(np.frombuffer(data[:nodes], np.int8).copy(), np.frombuffer(data[nodes:], np.int64).copy())

    def of_layer(self, layer: int) -> Integers:
        """Its exceptions, without its number."""
        first, end = self.exceptions.searchsorted([layer << LAYER_SHIFT, layer + 1 << LAYER_SHIFT])
        return self.exceptions[first:end] - (layer << LAYER_SHIFT)

    def in_layer(self, layer: int) -> Choices:
        """An action for each node."""
        if not len(own := self.of_layer(layer)):
            return self.choices
        choices = self.choices.copy()
        _, nodes, actions = unpacked(own)
        choices[nodes] = actions
        return choices

    def with_exceptions(self, exceptions: Integers) -> "Play":
        """These take the place of any for the same layer and node."""
        both = np.concatenate([exceptions, self.exceptions])
        return self._replace(exceptions=both[np.unique(both >> ACTION_BITS, return_index=True)[1]])


def packed(layers: Integers, nodes: Integers, actions: Integers) -> Integers:
    return layers << LAYER_SHIFT | nodes << ACTION_BITS | actions


def unpacked(exceptions: Integers) -> tuple[Integers, Integers, Integers]:
    """Their layers, nodes and actions."""
    return exceptions >> LAYER_SHIFT, (exceptions >> ACTION_BITS) % 2**NODE_BITS, exceptions % 2**ACTION_BITS


def starts_of(hands: Floats) -> Starts:
    """From a split's `hands_of_edges`."""
    edges = [hands[:, hand].tolist() for hand in splits.ANY]
    return tuple(tuple(turn for turn, other in enumerate(edges) if other == own) for own in edges)


@cache
def layers_of_hands(pool: int, starts: Starts) -> Indices:
    """By the number of hands, then by kind of hand in `splits`: the number of its layer."""
    numbers = np.zeros((MOST_SPLIT_HANDS + 1, splits.NO_HAND), np.int32)
    for most in range(2, MOST_SPLIT_HANDS + 1):
        for turn, alike in enumerate(starts):
            layer = Layer(pool, most, sum(1 << each for each in alike), keeps_pair=False)
            numbers[most, [splits.ANY[turn], splits.PAIRED[turn]]] = layer.number
            numbers[most, splits.KEPT[turn]] = layer._replace(keeps_pair=most > 2).number
    return numbers


def lanes_of(kinds_of_split: Sequence[tuple[int, Starts]]) -> Lanes:
    """For splits of these pools and starts. Each has a lane for every layer that counts."""
    count, terms, sizes = len(kinds_of_split), splits.terms(MOST_SPLIT_HANDS), MOST_SPLIT_HANDS + 1
    lanes = Lanes(
        layer=np.zeros((count, LANES), np.int64),
        most=np.zeros((count, LANES), np.int64),
        weights=np.zeros((count, terms, LANES)),
        signs=np.zeros((count, sizes, splits.NO_HAND, LANES)),
        extra_hands=np.zeros((sizes, terms)),
    )
    for most in range(2, sizes):
        lanes.extra_hands[most, : splits.terms(most)] = splits.mean_weights(most)[splits.NO_HAND]
    for at, (pool, starts) in enumerate(kinds_of_split):
        numbers = layers_of_hands(pool, starts)
        layers = [layer for layer in map(Layer.numbered, np.unique(numbers[2:])) if layer.weights.any()]
        for lane, layer in enumerate(layers):
            lanes.layer[at, lane], lanes.most[at, lane] = layer.number, layer.most
            lanes.weights[at, : len(layer.weights), lane] = layer.weights
            # The lane's weights are those of all its turns, so the edges of just one of them count it.
            turn = layer.turns.bit_length() - 1
            for hands, sign in ((splits.ANY, 1), (splits.PAIRED, -1), (splits.KEPT, 1)):
                lanes.signs[at, layer.most, hands[turn], lane] = sign * (
                    numbers[layer.most, hands[turn]] == layer.number
                )
    return lanes
