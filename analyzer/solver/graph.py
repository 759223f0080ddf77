"""The memoised probability tree: a node is a state and the multiset of cards gone.

It does not depend on the shoe or on what the paytable pays. A face-down card counts as gone only once it
is turned, which gives the same probabilities. Values are measured from the commonest fixed settlement (the
base: in the twenty-one games, a bust), so the endings that pay it need no nodes.

The multisets count pools of kinds (`table/pools.py`). Most bets have a kind to a pool, so the kernels say "kind".
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.solver import splits
from analyzer.solver.building.house import HouseTerms
from analyzer.solver.building.links import HandEdge
from analyzer.solver.building.marks import Marks
from analyzer.solver.kernels.arrays import NULL, Floats, Houses, Indices, Ladders, Nodes
from analyzer.solver.splits import SplitMethod
from analyzer.table.pools import card_edges
from analyzer.table.states import Table


class JointHouse(NamedTuple):
    """The program that settles any hands of one fork or split together, and what each class pays."""

    program: int
    pays: dict[int, list[int]]  # by ending state, then class


def hands_of_edges(edges: Sequence[HandEdge]) -> Floats:
    """By edge of a split, then by `splits.FIRST_ANY` and the rest: 1 where the edge stands for that hand."""
    hands = np.zeros((len(edges), splits.NO_HAND + 1))
    for row, edge in zip(hands, edges, strict=True):
        row[list(edge.hands)] = 1
    return hands


def weights_of_edges(edges: Sequence[HandEdge], most: int, method: SplitMethod) -> Floats:
    """What each edge of a split counts for in its value, with 0, 1, 2... more pair cards gone."""
    return hands_of_edges(edges) @ splits.mean_weights(most)[:, method.other_cards_seen :]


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
    #: By state that splits: its edges. Hands that are alike share one.
    hand_edges: dict[int, list[HandEdge]]
    #: Where the bet has fine states: what their nodes know besides the multiset.
    marks: Marks | None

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

    def edge_kinds(self, state: int) -> list[tuple[int, ...]]:
        """The kinds of card along each edge of a draw. A card that ends in the base settlement has none."""
        following = self.table.states[state].next
        return [kinds for kinds in card_edges(self.table, state) if self.nodes.size[following[kinds[0]]]]

    def cards_gone(self, node: int) -> NDArray[np.uint8]:
        """By pool."""
        return self.nodes.multisets[:, self.nodes.multiset[node]]

    def pooled(self, by_kind: Sequence[int]) -> NDArray[np.int64]:
        return np.array(self.table.pools.add_up(by_kind), np.int64)

    def find(self, state: int, gone: Sequence[int], aside: Sequence[int] = ()) -> int:
        """The node of a state with these cards gone, by kind; NULL if the state pays the base settlement.

        `aside` are the kinds of a split's other cards, where the hand is played without regard to them.
        """
        span = self.nodes_of(state)
        if not span:
            return NULL
        multisets = self.nodes.multisets[:, self.nodes.multiset[span.start : span.stop]]
        matches = (self.pooled(gone) == multisets.T).all(axis=1)
        if self.marks is not None and span.start >= self.marks.first_node:
            shared = list(filter(self.table.pools.is_shared, range(len(gone))))
            fine, known = np.array(span) - self.marks.first_node, gone + np.bincount(aside, minlength=len(gone))
            for rows, cards in ((self.marks.seen[fine], np.array(gone)), (self.marks.known[fine], known)):
                matches &= (self.marks.cards[rows] == cards)[:, shared].all(axis=1)
        return span[int(np.flatnonzero(matches)[0])]

    def hands_of_edges(self, split: int) -> Floats:
        return hands_of_edges(self.hand_edges[self.nodes.state[split]])

    def without_fine(self, nodes: Nodes) -> Nodes:
        """Those of these nodes that the kernels can value, since no marks come into them."""
        if self.marks is None:
            return nodes
        return nodes._replace(order=nodes.order[nodes.first[nodes.order] < self.marks.first_node])

    def with_most_hands(self, split: int, most: int, *, has_first_hand: bool = True) -> "Graph":
        """The graph in which this state that splits may make fewer hands, or only hands like its second."""
        states, weights, edges = list(self.table.states), self.nodes.split_weights.copy(), self.hand_edges[split]
        state = self.table.splitting(split)._replace(most=most)
        if not has_first_hand:
            state, edges = state._replace(next=(state.next[1], *state.next[1:])), list(map(_as_first_too, edges))
        states[split] = state
        polynomials = weights_of_edges(edges, most, self.split_method)
        rows = weights[self.nodes.split_start[split] :][: len(edges)]
        rows[:] = 0
        rows[:, : polynomials.shape[1]] = polynomials
        return replace(
            self,
            table=replace(self.table, states=states),
            nodes=self.nodes._replace(split_weights=weights),
            without_wagers=self.without_wagers._replace(split_weights=weights),
        )


def _as_first_too(edge: HandEdge) -> HandEdge:
    """The second hand's edges stand for the first's, and those for nothing."""
    firsts = {splits.SECOND_ANY: splits.FIRST_ANY, splits.SECOND_PAIRED: splits.FIRST_PAIRED}
    others = [hand for hand in edge.hands if hand not in firsts.values()]
    return edge._replace(hands=(*others, *(firsts[hand] for hand in others if hand in firsts)))
