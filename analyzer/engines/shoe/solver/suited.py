"""The *suited* nodes: those at which a bet still tells apart the cards of a pool, most often by their suits.

Such a node also holds its *suits seen*: the kinds of those of its cards that can still matter. The chance of some cards
is that of their pools, times the chance that those cards are of those kinds within their pools. The second factor does
not depend on what else is dealt. So a suited node is valued like any other, given its suits seen, and a line of play is
multiplied by their chance at the edge where it forgets them.

From there on the forward pass is the kernels' work. They count paths in whole numbers, so an exact chance is cut into
parts that are whole.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import gcd
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import NULL, SPLIT
from analyzer.engines.shoe.solver.arithmetic import Arithmetic
from analyzer.engines.shoe.states.table import Pools
from analyzer.support.arrays import Choices, Counts, Floats, Indices, Integers
from analyzer.support.numbers import Number

#: The size of each part. The rest of a double's bits are left for the paths that multiply it.
_PART_BITS = 16


class Steps(NamedTuple):
    """Lines of play, each as far as one node."""

    nodes: Indices
    #: By line: the suits seen on arriving at its node, as a row of `SuitsSeen.cards`.
    suits_seen: Indices
    #: By line: which of the lines or nodes that were started from it descends from.
    origins: Integers

    def apart(self) -> "Steps":
        """The same lines, each as an origin of its own."""
        return self._replace(origins=np.arange(len(self.origins)))

    def only(self, chosen: NDArray[Any]) -> "Steps":
        return Steps(self.nodes[chosen], self.suits_seen[chosen], self.origins[chosen])


class Weights(NamedTuple):
    """An array of chances or of paths: whole numbers over one denominator, or floats over 1."""

    numerators: NDArray[Any]
    denominator: int = 1

    def parts(self) -> Iterator[tuple[Floats, Number]]:
        """Arrays of whole numbers that the kernels can take, each with a scale. The sum of array * scale is this array.

        Most numbers are whole, and need only the first part.
        """
        if self.numerators.dtype == np.float64:
            yield self.numerators, Fraction(1)
            return
        whole, rest = self.numerators // self.denominator, self.numerators % self.denominator
        yield whole.astype(np.float64), Fraction(1)
        common = gcd(self.denominator, *map(int, np.unique(rest)))
        rest, scale = rest // common, Fraction(common, self.denominator)
        while rest.any():
            yield (rest % 2**_PART_BITS).astype(np.float64), scale
            rest, scale = rest >> _PART_BITS, scale * 2**_PART_BITS


def chances_of_suits_seen(pools: Pools, arithmetic: Arithmetic, suits_seen: Counts) -> Weights:
    """For each row of counts by kind: the chance that cards of those pools, in one given order, are of those kinds.

    It is the product, over the pools, of prod(falling(copies of a kind, its count)) / falling(pool's size, pool's
    count).
    """
    number = object if arithmetic.exact else np.float64
    step, numerators, denominator = 0 if arithmetic.infinite else 1, np.ones(len(suits_seen), number), 1
    for kinds in (list(kinds) for kinds in pools.members if len(kinds) > 1):
        drawn = suits_seen[:, kinds].sum(axis=1, dtype=np.int64)
        most, size = int(drawn.max(initial=0)), int(arithmetic.by_kind[kinds].sum())
        orders = list(accumulate((max(size - removed * step, 1) for removed in range(most)), mul, initial=1))
        if arithmetic.exact:
            numerators *= np.array([orders[-1] // each for each in orders], object)[drawn]
            denominator *= orders[-1]
        else:
            numerators /= np.array(orders, np.float64)[drawn]
        for kind in kinds:
            left = (max(int(arithmetic.by_kind[kind]) - removed * step, 0) for removed in range(most))
            numerators *= np.array(list(accumulate(left, mul, initial=1)), number)[suits_seen[:, kind]]
    return Weights(numerators, denominator)


class SuitedNodes:
    """A graph's suited nodes, in one shoe. They depend only on the shoe's counts by kind."""

    def __init__(self, graph: Graph, arithmetic: Arithmetic) -> None:
        assert graph.suits_seen is not None
        self.graph, self.suits_seen, self.arithmetic = graph, graph.suits_seen, arithmetic

    @cached_property
    def chances(self) -> Floats:
        """By set of suits seen: its chance, in floats."""
        floats = self.arithmetic._replace(exact=False)
        return chances_of_suits_seen(self.graph.table.pools, floats, self.suits_seen.cards).numerators

    def known(self, nodes: Indices | Integers) -> Indices:
        """The set of suits seen at each of these nodes. A node that is not suited has set 0, which is empty."""
        places = nodes - self.suits_seen.first_node
        return np.where(places >= 0, self.suits_seen.known[places.clip(0)], 0).astype(np.int32)

    def chance_at(self, node: int) -> Number:
        """The chance of one node's suits seen."""
        chance = self.chances_of(self.known(np.array([node], np.int32)))
        return self.arithmetic.number(Fraction(chance.numerators.item()) / chance.denominator)

    def chances_of(self, suits_seen: Indices) -> Weights:
        """The chance of each of these sets of suits seen, in the shoe's arithmetic."""
        if not self.arithmetic.exact:
            return Weights(self.chances[suits_seen])
        rows, places = np.unique(suits_seen, return_inverse=True)
        numerators, denominator = chances_of_suits_seen(
            self.graph.table.pools, self.arithmetic, self.suits_seen.cards[rows]
        )
        # Python's own integers are far slower, and are seldom needed.
        return Weights(numerators.astype(np.int64 if denominator < 2**62 else object)[places], denominator)

    def edges_of(self, parents: Indices, choices: Choices | None = None) -> Steps:
        """A step along each edge of these nodes. With `choices`, a decision has only the edge that it chooses."""
        edges, origins = self.graph.edge_numbers(parents, choices)
        places = edges - self.suits_seen.first_edge
        suits_seen = np.where(places >= 0, self.suits_seen.after[places.clip(0)], 0)
        return Steps(self.graph.nodes.edges[edges], suits_seen, origins)

    def hands_of(self, splits: Indices) -> tuple[Steps, Floats]:
        """The edges of these splits, and each one's coefficients with 0, 1, 2... more pair cards removed."""
        return self.edges_of(splits), self.graph.coefficients_of_splits(splits)

    def shares(self, parents: Indices, steps: Steps) -> Floats:
        """The chance of each step's suits seen, given those of the parent that it comes from."""
        given = self.chances[self.known(parents)]
        return self.chances[steps.suits_seen] / np.where(given > 0, given, np.inf)[steps.origins]

    @cached_property
    def shares_of_edges(self) -> Floats:
        """The same chance for every edge of the suited nodes, as the kernels take it. An edge to a judge has 1."""
        suits_seen, nodes = self.suits_seen, self.graph.nodes
        edges, origins = self.graph.edge_numbers(np.arange(suits_seen.first_node, len(nodes.state), dtype=np.int32))
        edges -= suits_seen.first_edge
        given, shares = self.chances[suits_seen.known], np.ones(len(suits_seen.after))
        shares[edges] = self.chances[suits_seen.after[edges]] / np.where(given > 0, given, np.inf)[origins]
        return shares

    def descend(self, steps: Steps, choices: Choices) -> Steps:
        """Follow these lines every way that the shoe can deal, until each leaves the suited nodes or splits."""
        nodes, done = self.graph.nodes, []
        while True:
            steps = steps.only((steps.nodes != NULL) & (self.chances[steps.suits_seen] > 0))
            goes_on = (steps.nodes >= self.suits_seen.first_node) & (nodes.operation[nodes.state[steps.nodes]] != SPLIT)
            done.append(steps.only(~goes_on))
            if not goes_on.any():
                return Steps(*map(np.concatenate, zip(*done, strict=True)))
            steps = steps.only(goes_on)
            further = self.edges_of(steps.nodes, choices)
            steps = further._replace(origins=steps.origins[further.origins])

    def by_node(self, steps: Steps, paths: Floats) -> tuple[Indices, Weights]:
        """The nodes that these lines end at, and for each the sum of its lines' paths * chance of suits seen.

        `paths` has a row for each origin.
        """
        (chances, denominator), paths = self.chances_of(steps.suits_seen), paths[steps.origins]
        nodes, places = np.unique(steps.nodes, return_inverse=True)
        if self.arithmetic.exact:
            number = np.int64 if denominator * (1 + int(np.abs(paths).sum())) < 2**62 else object
            chances, paths = chances.astype(number), paths.astype(np.int64).astype(number)
        totals = np.zeros((paths.shape[1], len(nodes)), chances.dtype)
        for total, column in zip(totals, paths.T, strict=True):
            np.add.at(total, places, chances * column)
        return nodes, Weights(totals.T, denominator)

    def states_by_height(self, states: Indices) -> list[Indices]:
        """Those of these states that are suited, in groups that each need only the groups before."""
        first = self.graph.nodes.first[states] - self.suits_seen.first_node
        suited, heights = states[first >= 0], self.suits_seen.height[first[first >= 0]]
        return [suited[heights == height] for height in np.unique(heights)]
