"""The memoised probability tree: a node is a state and the multiset of cards gone.

It does not depend on the shoe or on what the paytable pays. A face-down card counts as gone only once it
is turned, which gives the same probabilities. Values are measured from the commonest fixed settlement (the
base: in the twenty-one games, a bust), so the endings that pay it need no nodes.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.solver import splits
from analyzer.solver.building.house import HouseTerms
from analyzer.solver.kernels.arrays import NULL, Houses, Indices, Ladders, Nodes
from analyzer.solver.splits import SplitMethod
from analyzer.table.states import Splitting, Table


class JointHouse(NamedTuple):
    """The program that settles any hands of one fork or split together, and what each class pays."""

    program: int
    pays: dict[int, list[int]]  # by ending state, then class


@dataclass(frozen=True)
class Graph:
    table: Table
    split_method: SplitMethod
    nodes: Nodes
    #: The same nodes, less those that only an accepted side wager leads to.
    without_wagers: Nodes
    #: The endings of each of those two, and those that settle a side wager on its own.
    ladders: Ladders
    ladders_without_wagers: Ladders
    wager_ladders: Ladders
    #: The house's programs, as they were found and as the kernels read them.
    terms: list[HouseTerms]
    houses: Houses
    root: int
    base: int
    #: By state and class of the house's outcomes: an ending's settlement.
    class_pays: Indices
    joint_houses: dict[int, JointHouse]
    #: By state that splits: the edge to each of its hands. Hands that are alike share one.
    hand_edges: dict[int, list[int]]

    @cached_property
    def split_magnitude(self) -> float:
        """The most that the absolute weights of one split can add up to."""
        return max(1.0, (splits.NO_HAND + 1) * float(np.abs(self.nodes.split_weights).sum(axis=1).max(initial=0)))

    def nodes_of(self, state: int) -> range:
        first = int(self.nodes.first[state])
        return range(first, first + int(self.nodes.size[state]))

    def children(self, node: int, *, judges: bool = False) -> Indices:
        state = self.nodes.state[node]
        start = (self.nodes.judge_start if judges else self.nodes.edge_start)[state]
        width = self.nodes.width[state]
        edge = start + (node - self.nodes.first[state]) * width
        return self.nodes.edges[edge : edge + width]

    def children_of_state(self, state: int) -> Indices:
        """A row of children for each of the state's nodes."""
        size, width = self.nodes.size[state], self.nodes.width[state]
        return self.nodes.edges[self.nodes.edge_start[state] :][: size * width].reshape(size, width)

    def edge_kinds(self, state: int) -> list[int]:
        """The kind of card along each edge of a draw. A card that ends in the base settlement has none."""
        return [kind for kind, child in enumerate(self.table.states[state].next) if self.nodes.size[child]]

    def cards_gone(self, node: int) -> NDArray[np.uint8]:
        return self.nodes.multisets[:, self.nodes.multiset[node]]

    def find(self, state: int, gone: NDArray[Any]) -> int:
        """The node of a state with these cards gone; NULL if the state pays the base settlement."""
        span = self.nodes_of(state)
        if not span:
            return NULL
        multisets = self.nodes.multisets[:, self.nodes.multiset[span.start : span.stop]]
        return span[int(np.flatnonzero((gone == multisets.T).all(axis=1))[0])]

    def split_hands(self, node: int) -> Indices:
        """The nodes of a split's hands, in the order of `splits.FIRST_ANY` and the rest."""
        return self.children(node)[self.hand_edges[self.nodes.state[node]]]

    def with_most_hands(self, split: int, most: int) -> "Graph":
        """The graph in which this state that splits may make fewer hands."""
        states, weights = list(self.table.states), self.nodes.split_weights.copy()
        state = states[split]
        assert isinstance(state, Splitting)
        states[split] = state._replace(most=most)
        rows = self.nodes.split_start[split] + np.array(self.hand_edges[split])
        polynomials = splits.mean_weights(most)[:, self.split_method.other_cards_seen :]
        weights[rows] = 0
        np.add.at(weights[:, : polynomials.shape[1]], rows, polynomials)
        return replace(
            self,
            table=replace(self.table, states=states),
            nodes=self.nodes._replace(split_weights=weights),
            without_wagers=self.without_wagers._replace(split_weights=weights),
        )
