"""The backward pass over a graph in one shoe, in floats: terminal nodes first, then each node from its children.

The kernels do the work. This module holds the arrays that they fill in, and values the splits that they cannot.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import FREE, SPLIT, UNVALUED, Batches, Nodes, Valued
from analyzer.engines.shoe.kernels.backward import value_states, value_terminals, weights_of_multisets
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.kernels.forward import frontier_for
from analyzer.engines.shoe.kernels.ring import Ring
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.arithmetic import Arithmetic, Sums
from analyzer.engines.shoe.solver.forward_pass import ForwardPass, hands_at, reach_each
from analyzer.engines.shoe.solver.suited import SuitedNodes
from analyzer.engines.shoe.solver.totals import Groups, add_up, value_each, whole_gains
from analyzer.support.arrays import Choices, Flags, Floats, Indices, Integers
from analyzer.support.numbers import TIE


@dataclass(eq=False)
class BackwardPass:
    """A play in one shoe, and the values that it gives. Running the pass fills in `values` and any FREE `choices`."""

    model: Model
    #: The shoe. Values are floats even if it is exact, which only asks for close calls to be settled exactly.
    arithmetic: Arithmetic
    #: None if the graph has no suited nodes.
    suited: SuitedNodes | None
    #: The part of the graph that is valued, and its terminal nodes.
    nodes: Nodes
    batches: Batches
    #: The two parts of the `Play`.
    choices: Choices
    exceptions: Integers
    #: By multiset: the probability of drawing its cards in one given order.
    weights: Floats
    #: By node: weight * expected gain over the base settlement, or UNVALUED.
    values: Floats
    #: Whether a split may be left UNVALUED if another action is plainly better.
    may_skip: bool = False
    #: Whether every choice was left FREE, so that the play is the best in the shoe that it was found for.
    optimal: bool = False
    #: Whether split hands are to get their best play, a skipped split's too if it is asked about. If not, they go by
    #: `choices` and `exceptions` as those are.
    plays_splits: bool = False

    @classmethod
    def start(cls, model: Model, arithmetic: Arithmetic, play: Play | None = None) -> Self:
        """A pass over the whole graph that has valued nothing yet. With no `play`, every choice is FREE."""
        graph, suited = model.graph, None if model.graph.suits_seen is None else SuitedNodes(model.graph, arithmetic)
        weights = weights_of_multisets(graph.nodes, arithmetic.counts, arithmetic.infinite)
        play = play or Play(np.full(len(graph.nodes.state), FREE, np.int8))
        return cls(model, arithmetic, suited, graph.nodes, graph.batches, *play, weights, _unvalued(graph))

    def in_shoe(self, arithmetic: Arithmetic, nodes: Nodes) -> Self:
        """A finished pass with the same play in another shoe, over this part of the graph."""
        weights = weights_of_multisets(self.graph.nodes, arithmetic.counts, arithmetic.infinite)
        other = replace(
            self.in_arithmetic(arithmetic),
            nodes=nodes,
            weights=weights,
            values=_unvalued(self.graph),
            plays_splits=False,
        )
        other.run()
        return other

    def in_arithmetic(self, arithmetic: Arithmetic) -> Self:
        """This pass, sharing its arrays, for the same shoe in floats or in fractions."""
        old, suited = self.arithmetic, self.suited
        has_same_suits = arithmetic.by_kind is old.by_kind and arithmetic.infinite == old.infinite
        if suited is not None and not (has_same_suits and arithmetic.exact == old.exact):
            suited = SuitedNodes(self.graph, arithmetic)
        return replace(self, arithmetic=arithmetic, suited=suited)

    @property
    def graph(self) -> Graph:
        return self.model.graph

    @property
    def play(self) -> Play:
        return Play(self.choices, self.exceptions)

    @property
    def forward_pass(self) -> ForwardPass:
        return ForwardPass(self.graph, self.play, self.weights, self.suited)

    @property
    def shares(self) -> Floats:
        """By edge of the suited nodes: the chance of the suits seen along it, given those seen at its node."""
        return np.zeros(0) if self.suited is None else self.suited.shares_of_edges

    @property
    def valued(self) -> Valued:
        """This pass as the kernels take it."""
        largest_gain = (self.model.largest_gain or 1.0) if self.may_skip else math.inf
        return Valued(self.model.class_gains, largest_gain, TIE, self.weights, self.shares, self.choices, self.values)

    def are_possible(self, nodes: Indices | Integers) -> Flags:
        """For each of these nodes: whether the shoe can deal its cards."""
        has_weight: Flags = self.weights[self.graph.nodes.multiset[nodes]] != 0
        return has_weight if self.suited is None else has_weight & (self.suited.chances[self.suited.known(nodes)] > 0)

    def add_up(self, groups: Groups) -> Sums:
        """By group of lines, and then by settlement: the reach probability of the lines paid it. The base's is 0."""
        return add_up(self.graph, self.arithmetic, groups)

    def gains_of_lines(self, groups: Groups) -> tuple[list[int], int]:
        """The value of each group of lines, as numerators over one denominator. The arithmetic must be exact."""
        return whole_gains(self.model, self.add_up(groups))

    def float_error(self) -> float:
        """A bound on the error in the gap between two values, as a share of their node's weight.

        A value is a sum of products. Each passes through fewer than `roundings` operations, and their absolute values
        add up to less than `magnitude`: the largest gain, doubled because class 0 is found by subtraction, times the
        absolute coefficients of a split.
        """
        nodes, dealer = self.graph.nodes, self.graph.polynomials
        roundings = len(dealer.orders) + nodes.terminals * nodes.split_coefficients.shape[1]
        roundings += nodes.depth * (len(self.arithmetic.counts) + 8)
        magnitude = 2 * self.model.largest_gain * self.graph.split_magnitude
        return float(2 * roundings * 2.0**-52 * magnitude)

    def run(self) -> None:
        """Value the nodes, with split hands played as `choices` and `exceptions` say."""
        ring, nodes = self.value_terminals(), self.nodes
        self._value_limited_splits()
        self._value_states(self.graph.without_suited(nodes), ring)
        if self.suited is not None:
            for states in self.suited.states_by_height(nodes.order):
                self._value_states(nodes._replace(order=states), ring)
                self._value_suited_splits(self.suited, states[nodes.operation[states] == SPLIT])

    def run_around_splits(self, ring: Ring, value_splits: Callable[[], None]) -> None:
        """Value the states that need no split, such as split hands; then call `value_splits`; then value the rest.

        The terminal nodes must have their values already.
        """
        nodes, needs_split = self.nodes, self.graph.layers.above[self.nodes.order]
        self._value_states(nodes._replace(order=nodes.order[~needs_split]), ring)
        value_splits()
        # A split that is still UNVALUED was skipped, so the kernel is told of none.
        rest = nodes._replace(order=nodes.order[needs_split], leads_to_split=np.zeros_like(nodes.leads_to_split))
        self._value_states(rest, ring)

    def value_terminals(self) -> Ring:
        """Value the terminal nodes. Returns the shoe, as the kernels of the later steps take it."""
        graph, counts, infinite = self.graph, self.arithmetic.counts, self.arithmetic.infinite
        gains = self.model.class_gains
        return value_terminals(graph.polynomials, self.batches, counts, infinite, graph.nodes.depth, gains, self.values)

    def _value_states(self, nodes: Nodes, ring: Ring) -> None:
        value_states(self.valued, nodes, self.graph.polynomials, ring, frontier_for(nodes))

    def _value_limited_splits(self) -> None:
        """Value the splits for which a number of hands is chosen. The kernel knows neither that nor exceptions."""
        graph, splits = self.graph, self.graph.layers.groups.splits
        if not len(limited := splits[self.choices[splits] != FREE]):
            return
        limited = limited[np.isin(graph.nodes.state[limited], self.nodes.order)]
        floats = self.in_arithmetic(self.arithmetic._replace(exact=False))
        forward_pass = ForwardPass(graph, self.play, suited=floats.suited)
        sums = floats.add_up([list(forward_pass.lines_from(split)) for split in limited.tolist()])
        gains = np.array(self.model.gains, np.float64)
        self.values[limited] = sums.numerators.reshape(len(limited), len(gains)) @ gains

    def _value_suited_splits(self, suited: SuitedNodes, states: Indices) -> None:
        """Value the splits of these states that have no value yet.

        Many differ only in their suits, and lead to the same few nodes once those are forgotten. Such *entries* to the
        rest of the graph are valued just once.
        """
        if not len(states):
            return
        nodes = self.graph.nodes
        splits = np.array([node for state in states for node in self.graph.nodes_of(state)], np.int32)
        splits = splits[self.values[splits] == UNVALUED]
        pools = nodes.split_kind[nodes.state[splits]]
        for pool in np.unique(pools).tolist():
            alike = splits[pools == pool]
            hands, coefficients = suited.hands_of(alike)
            lines = suited.descend(hands.apart(), self.choices)
            entries, places = np.unique(lines.nodes, return_inverse=True)
            worth = np.einsum("lt,lt->l", self._with_more_removed(entries, pool)[places], coefficients[lines.origins])
            lines = lines._replace(origins=hands.origins[lines.origins])
            self.values[alike] = np.bincount(lines.origins, suited.shares(alike, lines) * worth, len(alike))

    def _with_more_removed(self, entries: Indices, pool: int) -> Floats:
        """By entry, and by 0, 1, 2... more cards of this pool removed: its value."""
        terms, batches = self.nodes.split_coefficients.shape[1], list(reach_each(self.graph, self.choices, entries))
        terminals = np.unique(np.concatenate([np.zeros(0, np.int32), *(found for found, _ in batches)]))
        hands = hands_at(self.graph, terminals, pool, range(terms))
        values = value_each(self.model, self.arithmetic._replace(exact=False), hands).numerators.reshape(terms, -1).T
        by_batch = (paths.T @ values[terminals.searchsorted(found)] for found, paths in batches)
        return np.concatenate([np.zeros((0, terms)), *by_batch])


def _unvalued(graph: Graph) -> Floats:
    return np.full(len(graph.nodes.state), UNVALUED)
