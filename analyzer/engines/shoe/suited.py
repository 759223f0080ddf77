"""Weighing the fine nodes, at which a bet still tells apart the cards of a pool.

The chance of some cards is that of their pools, times the chance that the marked ones are of their kinds within those
pools. That second factor does not depend on what else is dealt. So a fine node is valued like any other, given its
marks, and a line of play is multiplied by the chance of its marks at the edge where it forgets them. From there on
it is the kernels' work. They count in whole numbers, so an exact weight that is not whole is cut into parts that are.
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

from analyzer.engines.shoe.arithmetic import Arithmetic
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import CHOOSE, NULL, SPLIT
from analyzer.engines.shoe.states.states import Pools
from analyzer.support.arrays import Choices, Counts, Floats, Indices, Integers
from analyzer.support.numbers import Number

_PART_BITS = 16


class Steps(NamedTuple):
    """Lines of play, each as far as one node."""

    nodes: Indices
    #: The marks that are known there.
    suits_seen: Indices
    #: Which of those that they started as each comes from.
    origins: Integers

    @property
    def places(self) -> Integers:
        """For the edges of some nodes: the place of each among its own node's."""
        return np.arange(len(self.origins)) - self.origins.searchsorted(self.origins)

    def apart(self) -> "Steps":
        """Each as an origin of its own."""
        return self._replace(origins=np.arange(len(self.origins)))

    def only(self, chosen: NDArray[Any]) -> "Steps":
        return Steps(self.nodes[chosen], self.suits_seen[chosen], self.origins[chosen])


class Weights(NamedTuple):
    """Whole numbers over one denominator, or floats over 1."""

    numerators: NDArray[Any]
    denominator: int = 1

    def parts(self) -> Iterator[tuple[Floats, Number]]:
        """Arrays that the kernels can take, each with its factor. Most weights are whole, and need only the first."""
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
    """For each row of marks: the chance that so many cards of each pool, in one given order, are of those kinds."""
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
    """A graph's, in one shoe."""

    def __init__(self, graph: Graph, arithmetic: Arithmetic) -> None:
        assert graph.suits_seen is not None
        self.graph, self.suits_seen, self.arithmetic = graph, graph.suits_seen, arithmetic

    @cached_property
    def chances(self) -> Floats:
        """By set of marks, in floats."""
        floats = self.arithmetic._replace(exact=False)
        return chances_of_suits_seen(self.graph.table.pools, floats, self.suits_seen.cards).numerators

    def known(self, nodes: Indices | Integers) -> Indices:
        """The marks of any nodes. One that is not fine has the empty set, which is the first."""
        places = nodes - self.suits_seen.first_node
        return np.where(places >= 0, self.suits_seen.known[places.clip(0)], 0).astype(np.int32)

    def chance_at(self, node: int) -> Number:
        chance = self.weigh(self.known(np.array([node], np.int32)))
        return self.arithmetic.number(Fraction(chance.numerators.item()) / chance.denominator)

    def weigh(self, suits_seen: Indices) -> Weights:
        if not self.arithmetic.exact:
            return Weights(self.chances[suits_seen])
        rows, places = np.unique(suits_seen, return_inverse=True)
        numerators, denominator = chances_of_suits_seen(
            self.graph.table.pools, self.arithmetic, self.suits_seen.cards[rows]
        )
        # Python's own integers are far slower, and are seldom needed.
        return Weights(numerators.astype(np.int64 if denominator < 2**62 else object)[places], denominator)

    def edges_of(self, parents: Indices, choices: Choices | None = None) -> Steps:
        """Where each of these nodes leads. With `choices`, a decision leads only where it chooses."""
        nodes, states = self.graph.nodes, self.graph.nodes.state[parents]
        widths = nodes.width[states]
        starts = nodes.edge_start[states] + (parents - nodes.first[states]) * widths
        if choices is not None:
            chooses = nodes.operation[states] == CHOOSE
            starts, widths = np.where(chooses, starts + choices[parents], starts), np.where(chooses, 1, widths)
        origins = np.repeat(np.arange(len(parents)), widths)
        edges = (starts - (np.cumsum(widths) - widths))[origins] + np.arange(len(origins))
        places = edges - self.suits_seen.first_edge
        return Steps(nodes.edges[edges], np.where(places >= 0, self.suits_seen.after[places.clip(0)], 0), origins)

    def hands_of(self, splits: Indices) -> tuple[Steps, Floats]:
        """The edges of these splits, and what each counts for with 0, 1, 2... more pair cards gone."""
        nodes, hands = self.graph.nodes, self.edges_of(splits)
        return hands, nodes.split_weights[nodes.split_start[nodes.state[splits]][hands.origins] + hands.places]

    def shares(self, parents: Indices, steps: Steps) -> Floats:
        """The chance of each step's marks, given those of the node that it comes from."""
        given = self.chances[self.known(parents)]
        return self.chances[steps.suits_seen] / np.where(given > 0, given, np.inf)[steps.origins]

    @cached_property
    def shares_of_edges(self) -> Floats:
        """The same for every fine edge. Those to the nodes that rank a choice's actions count as 1."""
        nodes, first = self.graph.nodes, self.suits_seen.first_node
        states, given = nodes.state[first:], self.chances[self.suits_seen.known]
        widths = nodes.width[states]
        starts = nodes.edge_start[states] + (np.arange(first, len(nodes.state)) - nodes.first[states]) * widths
        edges = (
            np.repeat(starts - (np.cumsum(widths) - widths), widths)
            + np.arange(widths.sum())
            - self.suits_seen.first_edge
        )
        shares = np.ones(len(self.suits_seen.after))
        shares[edges] = self.chances[self.suits_seen.after[edges]] / np.repeat(
            np.where(given > 0, given, np.inf), widths
        )
        return shares

    def descend(self, steps: Steps, choices: Choices) -> Steps:
        """Follow every line that the shoe can deal, until it forgets its marks or comes to a split."""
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
        """The nodes that some lines end at, and their weights. `paths` has a row for each origin."""
        (chances, denominator), paths = self.weigh(steps.suits_seen), paths[steps.origins]
        nodes, places = np.unique(steps.nodes, return_inverse=True)
        if self.arithmetic.exact:
            number = np.int64 if denominator * (1 + int(np.abs(paths).sum())) < 2**62 else object
            chances, paths = chances.astype(number), paths.astype(np.int64).astype(number)
        totals = np.zeros((paths.shape[1], len(nodes)), chances.dtype)
        for total, column in zip(totals, paths.T, strict=True):
            np.add.at(total, places, chances * column)
        return nodes, Weights(totals.T, denominator)

    def levels(self, states: Indices) -> list[Indices]:
        """The fine nodes of these states, in groups that each need only those before."""
        suited = np.flatnonzero(np.isin(self.graph.nodes.state[self.suits_seen.first_node :], states))
        heights = self.suits_seen.height[suited]
        return [
            (suited[heights == height] + self.suits_seen.first_node).astype(np.int32) for height in np.unique(heights)
        ]

    def carry_paths(self, states: Indices, choices: Choices, paths: Floats, stray: float) -> None:
        """As the kernel `count_paths` does for the other nodes. Each path counts as the chance of its marks."""
        nodes = self.graph.nodes
        for level in reversed(self.levels(states)):
            level = level[(paths[level] != 0) & (nodes.operation[nodes.state[level]] != SPLIT)]
            steps = self.edges_of(level)
            parents = level[steps.origins]
            strays = (nodes.operation[nodes.state[parents]] == CHOOSE) & (steps.places != choices[parents])
            np.add.at(paths, steps.nodes, paths[parents] * self.shares(level, steps) * np.where(strays, stray, 1.0))
