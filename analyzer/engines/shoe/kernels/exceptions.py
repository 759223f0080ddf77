"""A whole strategy, in the form that both Python and the kernels read.

It has an action for each node. Split hands use the nodes of unsplit hands and mostly choose as those do, so only the
choices that differ are stored, as *exceptions*. Each belongs to a layer: a set of split hands that are played alike
(`splits/layers.py`).
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import ACTION_BITS, LAYER_SHIFT, NODE_BITS
from analyzer.jit.compiler import inlined
from analyzer.support.arrays import Choices, Integers

#: The layer of a hand that has not been split.
NO_LAYER = 0
NO_EXCEPTIONS: Integers = np.zeros(0, np.int64)


class Play(NamedTuple):
    """A whole strategy: an action for each node, and the exceptions that split hands make to those."""

    #: By node. At a decision: the action. At a split: the most hands to make, or FREE for all that are allowed.
    choices: Choices
    #: Sorted. Each is a layer, a node and an action, `packed` into one number.
    exceptions: Integers = NO_EXCEPTIONS

    @classmethod
    def joined(cls, plays: Sequence["Play"]) -> "Play":
        """One play for several graphs, whose nodes are numbered one graph after another."""
        firsts = accumulate((len(play.choices) for play in plays), initial=0)
        moved = [play.exceptions + (first << ACTION_BITS) for play, first in zip(plays, firsts, strict=False)]
        return cls(np.concatenate([play.choices for play in plays]), np.sort(np.concatenate(moved)))

    def tobytes(self) -> bytes:
        return self.choices.tobytes() + self.exceptions.tobytes()

    @classmethod
    def frombytes(cls, data: bytes, nodes: int) -> "Play":
        """The inverse of `tobytes`, for a graph of so many nodes."""
        return cls(np.frombuffer(data[:nodes], np.int8).copy(), np.frombuffer(data[nodes:], np.int64).copy())

    def of_layer(self, layer: int) -> Integers:
        """One layer's exceptions, with the layer's number taken out of each."""
        first, end = self.exceptions.searchsorted([layer << LAYER_SHIFT, layer + 1 << LAYER_SHIFT])
        return self.exceptions[first:end] - (layer << LAYER_SHIFT)

    def in_layer(self, layer: int) -> Choices:
        """By node: the action that the hands of this layer take."""
        if not len(own := self.of_layer(layer)):
            return self.choices
        choices = self.choices.copy()
        _, nodes, actions = unpacked(own)
        choices[nodes] = actions
        return choices

    def with_exceptions(self, exceptions: Integers) -> "Play":
        """This play with more exceptions, which replace any that it has for the same layer and node."""
        both = np.concatenate([exceptions, self.exceptions])
        return self._replace(exceptions=both[np.unique(both >> ACTION_BITS, return_index=True)[1]])


def packed(layers: Integers, nodes: Integers, actions: Integers) -> Integers:
    """Exceptions as single numbers, which sort by layer and then by node."""
    return layers << LAYER_SHIFT | nodes << ACTION_BITS | actions


def unpacked(exceptions: Integers) -> tuple[Integers, Integers, Integers]:
    """The layers, the nodes and the actions of some exceptions."""
    return exceptions >> LAYER_SHIFT, (exceptions >> ACTION_BITS) % 2**NODE_BITS, exceptions % 2**ACTION_BITS


@inlined
def choice_in_layer(play: Play, layer: int, node: int) -> int:
    """The action at a node for a hand of this layer: its exception, found by bisection, or else the node's own."""
    wanted, low, high = layer << LAYER_SHIFT | node << ACTION_BITS, 0, len(play.exceptions)
    while low < high and layer != NO_LAYER:
        middle = (low + high) // 2
        action = play.exceptions[middle] - wanted
        if action < 0:
            low = middle + 1
        elif action >> ACTION_BITS:
            high = middle
        else:
            return int(action)
    return int(play.choices[node])
