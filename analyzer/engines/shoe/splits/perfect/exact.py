"""The exact value of splitting with perfect memory.

Floats only rule actions out: one is dropped where it trails another by more than their rounding error. What is left is
valued again in whole numbers, which settle the close calls. Here a *node* is a stage in one shoe.

A value at level n is kept multiplied by the number of orders in which the cards from there to the greatest depth can be
dealt. So a draw is the sum over the cards of (copies left) * child, with no division.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from math import perm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.kernels.perfect import DONE
from analyzer.engines.shoe.solver.arithmetic import Lines, plain_columns
from analyzer.engines.shoe.splits.perfect.levels import Levels
from analyzer.support.arrays import Indices, Integers

#: An array of Python's integers.
Wholes = NDArray[Any]


class _Nodes(NamedTuple):
    """The stages that best play may reach in the shoes of one level."""

    #: The shoes, ascending.
    keys: Integers
    #: By node, ascending: its shoe's place in `keys` times the number of stages, plus its stage.
    numbers: Integers


class _Deals(NamedTuple):
    """Each card that one level's draws can deal, and that does not lead to DONE. Those of one draw lie together.

    Every level's are kept until the pass comes back up, so they are in the smallest types that hold them.
    """

    #: The draws that have any, as places among the level's nodes; and where each one's deals begin.
    draws: Indices
    starts: Indices
    #: By deal: the copies left of its card, and its child's place among the next level's nodes.
    copies: Indices
    children: Indices


def exact_gains(levels: Levels) -> list[Fraction]:
    """For each root of the plan: its expected gain over the base settlement."""
    return _ExactPass(levels).gains()


class _ExactPass:
    """A forward pass finds the nodes that best play may reach, and a backward pass values them."""

    def __init__(self, levels: Levels) -> None:
        self.levels, self.packing, self.model = levels, levels.packing, levels.model
        self.stages, self.width = levels.plan.stages, levels.plan.stages.number
        self.draw_row = self._rows_of(self.stages.draws[:, None])
        self.join_row, self.terminal_row = self._rows_of(self.stages.joins), self._rows_of(self.stages.terminals)
        #: By stage: the most joins that lie between it and a draw or a terminal, itself included.
        self.heights = np.zeros(self.width, np.int64)
        for stage, *parts in self.stages.joins.tolist():
            self.heights[stage] = 1 + self.heights[parts].max()

    def _rows_of(self, rows: NDArray[Any]) -> Integers:
        """By stage: the row that begins with it, or -1."""
        places = np.full(self.width, -1)
        places[rows[:, 0]] = np.arange(len(rows))
        return places

    def gains(self) -> list[Fraction]:
        reached, values = list(self._reach()), np.empty(0, object)
        for level, (nodes, deals) in reversed(list(enumerate(reached))):
            values = self._value(level, nodes, deals, values)
        roots = reached[0][0].numbers.searchsorted(self.levels.plan.roots)
        return [Fraction(value, self._orders(0) * self.model.whole_gains[1]) for value in values[roots]]

    def _orders(self, level: int) -> int:
        """In how many orders the cards from this level to the greatest depth can be dealt."""
        return prod(map(self.levels.size, range(level, self.packing.depth)))

    def _removed(self, keys: Integers) -> Integers:
        """By key and card: the copies removed."""
        return np.asarray(keys[:, None] >> self.packing.shift & self.packing.mask)

    def _reach(self) -> Iterator[tuple[_Nodes, _Deals]]:
        """For each level from the top: the nodes that best play may reach, and what their draws deal."""
        roots = np.array(self.levels.plan.roots)
        nodes, _ = self._arrive(0, np.zeros_like(roots), roots)
        for level in count(1):
            draws = np.flatnonzero(self.draw_row[nodes.numbers % self.width] >= 0)
            shoes, stages = np.divmod(nodes.numbers[draws], self.width)
            keys, children = nodes.keys[shoes], self.stages.children.T[self.draw_row[stages]]
            copies = self.packing.counts - self._removed(keys)
            draw, card = np.nonzero((copies > 0) & (children != DONE))
            below, places = self._arrive(level, keys[draw] + self.packing.unit[card], children[draw, card])
            starts = np.flatnonzero(np.diff(draw, prepend=-1))
            deals = draws[draw[starts]], starts, copies[draw, card], places
            yield nodes, _Deals(*(array.astype(np.int32) for array in deals))
            if not len(draw):
                return
            nodes = below

    def _arrive(self, level: int, keys: Integers, stages: NDArray[Any]) -> tuple[_Nodes, Integers]:
        """A level's nodes, if play arrives at these stages in these shoes; and each arrival's place among them."""
        distinct, shoes = np.unique(keys, return_inverse=True)
        reached = np.zeros((len(distinct), self.width), bool)
        reached[shoes, stages] = True
        if len(distinct):
            places = self.levels.levels[level].keys.searchsorted(distinct).astype(np.int32)
            self.levels.follow_best_play(level, places, reached)
        numbers = np.flatnonzero(reached)
        return _Nodes(distinct, numbers), numbers.searchsorted(shoes * self.width + stages)

    def _value(self, level: int, nodes: _Nodes, deals: _Deals, values_below: Wholes) -> Wholes:
        """The values of a level's nodes: its draws from the level below, then its terminals, and then its joins."""
        values = np.zeros(len(nodes.numbers), object)
        values[deals.draws] = np.add.reduceat(values_below[deals.children] * deals.copies, deals.starts)

        shoes, stages = np.divmod(nodes.numbers, self.width)
        if len(terminals := np.flatnonzero(self.terminal_row[stages] >= 0)):
            rows = self.stages.terminals[self.terminal_row[stages[terminals]]]
            values[terminals] = self._value_terminals(level, nodes.keys, shoes[terminals], rows[:, 1], rows[:, 2])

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

    def _value_terminals(
        self, level: int, keys: Integers, shoes: Integers, states: NDArray[Any], polynomials: NDArray[Any]
    ) -> Wholes:
        """The values of terminal nodes, each given by its shoe (a place in `keys`), its state and its polynomial.

        A dealer polynomial is worked out once for each shoe, whichever nodes need it there.
        """
        graph, arithmetic = self.model.graph, self.levels.arithmetic
        pairs, column = np.unique(polynomials.astype(np.int64) * len(keys) + shoes, return_inverse=True)
        polynomial, shoe = np.divmod(pairs, len(keys))
        removed = self._removed(keys[shoe]) @ (self.packing.pool[:, None] == np.arange(len(arithmetic.counts)))

        gains = self.model.whole_gains[0]
        terminal, outcome = np.nonzero((gains != 0)[graph.class_pays[states]])
        classes = graph.polynomials.most_classes
        wanted, target = np.unique(column[terminal] * classes + outcome, return_inverse=True)
        targets = np.full((len(pairs), classes), -1, np.int32)
        targets.flat[wanted] = np.arange(len(wanted))
        lines = Lines(plain_columns(polynomial, removed.T), np.arange(len(pairs), dtype=np.int32), targets)
        weights, denominator = arithmetic.add_up(graph.polynomials, lines, len(wanted))
        assert denominator is not None

        totals, firsts = np.zeros(len(states), object), np.flatnonzero(np.diff(terminal, prepend=-1))
        paid = weights[target] * gains[graph.class_pays[states[terminal], outcome]]
        totals[terminal[firsts]] = np.add.reduceat(paid, firsts)
        # The weights include that of the cards removed, so divide by the ways to deal those.
        ways = np.ones(len(pairs), object)
        for held, copies in zip(arithmetic.counts.tolist(), removed.T, strict=True):
            ways *= np.array([perm(held, each) for each in range(copies.max() + 1)], object)[copies]
        return np.asarray(totals // ways[column] * (self._orders(level if arithmetic.infinite else 0) // denominator))
