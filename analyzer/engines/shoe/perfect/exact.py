"""The exact value of splitting with perfect memory.

Floats only rule actions out: one is dropped where it trails another by more than their rounding error. What is left
is valued again in whole numbers, which settle the close calls. A value at level n is kept times the orders in which
the cards from there to the greatest depth can be dealt, so a draw is the sum of copies * child, with no division.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import perm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.arithmetic import Lines, plain_columns
from analyzer.engines.shoe.kernels.perfect import DONE
from analyzer.engines.shoe.perfect.levels import Levels
from analyzer.support.arrays import Indices, Integers

#: An array of Python's integers.
Wholes = NDArray[Any]


class _Nodes(NamedTuple):
    """The stages that best play may reach in the shoes of one level."""

    keys: Integers
    #: Each is its shoe's place in `keys` times the number of stages, plus its stage. They are in order.
    numbers: Integers


class _Deals(NamedTuple):
    """Each card that a draw can deal, and that does not lead to DONE. Those of one draw lie together."""

    node: Integers
    copies: Integers
    child_key: Integers
    child_stage: Indices


def exact_gains(levels: Levels) -> list[Fraction]:
    """By root: its expected gain over the base settlement."""
    return _ExactPass(levels).gains()


class _ExactPass:
    def __init__(self, levels: Levels) -> None:
        self.levels, self.packing, self.model = levels, levels.packing, levels.model
        self.stages, self.width = levels.plan.stages, levels.plan.stages.number
        self.draw_row = self._rows_of(self.stages.draws[:, None])
        self.join_row, self.ending_row = self._rows_of(self.stages.joins), self._rows_of(self.stages.endings)
        #: By stage: the most joins that lie between it and a draw or an ending, itself included.
        self.heights = np.zeros(self.width, np.int64)
        for stage, *parts in self.stages.joins.tolist():
            self.heights[stage] = 1 + self.heights[parts].max()

    def _rows_of(self, rows: NDArray[Any]) -> Integers:
        """By stage: the row that begins with it, or -1."""
        places = np.full(self.width, -1)
        places[rows[:, 0]] = np.arange(len(rows))
        return places

    def gains(self) -> list[Fraction]:
        below, values = _Nodes(np.empty(0, np.int64), np.empty(0, np.int64)), np.empty(0, object)
        for level, nodes in reversed(list(enumerate(self._reach()))):
            below, values = nodes, self._value(level, nodes, below, values)
        denominator = self._orders(0) * self.model.whole_gains[1]
        return [Fraction(value, denominator) for value in values[below.numbers.searchsorted(self.levels.plan.roots)]]

    def _orders(self, level: int) -> int:
        return prod(map(self.levels.size, range(level, self.packing.depth)))

    def _removed(self, keys: Integers) -> Integers:
        """By key and card."""
        return np.asarray(keys[:, None] >> self.packing.shift & self.packing.mask)

    def _reach(self) -> Iterator[_Nodes]:
        stages = np.array(self.levels.plan.roots)
        arrivals = np.zeros_like(stages)
        for level, every in enumerate(self.levels.levels):
            if not len(arrivals):
                return
            keys, shoes = np.unique(arrivals, return_inverse=True)
            reached = np.zeros((len(keys), self.width), bool)
            reached[shoes, stages] = True
            self.levels.follow_best_play(level, every.keys.searchsorted(keys).astype(np.int32), reached)
            yield (nodes := _Nodes(keys, np.flatnonzero(reached)))
            _, _, arrivals, stages = self._deals(nodes)

    def _deals(self, nodes: _Nodes) -> _Deals:
        draws = np.flatnonzero(self.draw_row[nodes.numbers % self.width] >= 0)
        shoes, stages = np.divmod(nodes.numbers[draws], self.width)
        keys, children = nodes.keys[shoes], self.stages.children.T[self.draw_row[stages]]
        copies = self.packing.counts - self._removed(keys)
        draw, card = np.nonzero((copies > 0) & (children != DONE))
        return _Deals(draws[draw], copies[draw, card], keys[draw] + self.packing.unit[card], children[draw, card])

    def _value(self, level: int, nodes: _Nodes, below: _Nodes, values_below: Wholes) -> Wholes:
        values, deals = np.zeros(len(nodes.numbers), object), self._deals(nodes)
        children = below.numbers.searchsorted(below.keys.searchsorted(deals.child_key) * self.width + deals.child_stage)
        firsts = np.flatnonzero(np.diff(deals.node, prepend=-1))
        values[deals.node[firsts]] = np.add.reduceat(values_below[children] * deals.copies, firsts)

        shoes, stages = np.divmod(nodes.numbers, self.width)
        if len(endings := np.flatnonzero(self.ending_row[stages] >= 0)):
            rows = self.stages.endings[self.ending_row[stages[endings]]]
            values[endings] = self._value_endings(level, nodes.keys, shoes[endings], rows[:, 1], rows[:, 2])

        joins = np.flatnonzero(self.join_row[stages] >= 0)
        wanted = shoes[joins, None] * self.width + self.stages.joins[self.join_row[stages[joins]], 1:]
        parts = nodes.numbers.searchsorted(wanted)
        # An action that was ruled out has no node, and its rival stands for both.
        parts[:, :2] = np.where(nodes.numbers[parts[:, :2]] == wanted[:, :2], parts[:, :2], parts[:, 1::-1])
        heights = self.heights[stages[joins]]
        for height in range(1, heights.max(initial=0) + 1):
            a, b, c = parts[heights == height].T
            values[joins[heights == height]] = np.maximum(values[a], values[b]) + values[c]
        return values

    def _value_endings(
        self, level: int, keys: Integers, shoes: Integers, states: NDArray[Any], polynomials: NDArray[Any]
    ) -> Wholes:
        """The house is weighed once for each shoe and program, whichever endings meet it there."""
        graph, arithmetic = self.model.graph, self.levels.arithmetic
        pairs, column = np.unique(polynomials.astype(np.int64) * len(keys) + shoes, return_inverse=True)
        polynomial, shoe = np.divmod(pairs, len(keys))
        removed = self._removed(keys[shoe]) @ (self.packing.pool[:, None] == np.arange(len(arithmetic.counts)))

        gains = self.model.whole_gains[0]
        ending, outcome = np.nonzero((gains != 0)[graph.class_pays[states]])
        classes = graph.houses.most_classes
        wanted, target = np.unique(column[ending] * classes + outcome, return_inverse=True)
        targets = np.full((len(pairs), classes), -1, np.int32)
        targets.flat[wanted] = np.arange(len(wanted))
        lines = Lines(plain_columns(polynomial, removed.T), np.arange(len(pairs), dtype=np.int32), targets)
        weights, denominator = arithmetic.add_up(graph.houses, lines, len(wanted))
        assert denominator is not None

        totals, firsts = np.zeros(len(states), object), np.flatnonzero(np.diff(ending, prepend=-1))
        paid = weights[target] * gains[graph.class_pays[states[ending], outcome]]
        totals[ending[firsts]] = np.add.reduceat(paid, firsts)
        # The weights include the chance of the cards removed: the ways to deal them, over all the orders so far.
        ways = np.ones(len(pairs), object)
        for count, copies in zip(arithmetic.counts.tolist(), removed.T, strict=True):
            ways *= np.array([perm(count, each) for each in range(copies.max() + 1)], object)[copies]
        return np.asarray(totals // ways[column] * (self._orders(level if arithmetic.infinite else 0) // denominator))
