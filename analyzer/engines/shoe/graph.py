"""The memoised probability tree: a node is a state and the multiset of cards gone.

It does not depend on the shoe or on what the paytable pays. A face-down card counts as gone only once it
is turned, which gives the same probabilities. Values are measured from the commonest fixed settlement (the
base: in the twenty-one games, a bust), so the endings that pay it need no nodes.

The multisets count pools of kinds (`states/pools.py`). Most bets have a kind to a pool, so the kernels say "kind".
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.building.house import HouseTerms
from analyzer.engines.shoe.building.links import HandEdge
from analyzer.engines.shoe.building.suits_seen import SuitsSeen
from analyzer.engines.shoe.kernels.arrays import (
    FREE,
    NULL,
    Batches,
    DealerPolynomials,
    HouseDraws,
    Lanes,
    Nodes,
    SplitGroups,
)
from analyzer.engines.shoe.kernels.grouped import mark_below
from analyzer.engines.shoe.layers import Starts, lanes_of, layers_of_hands, starts_of
from analyzer.engines.shoe.states.pools import card_edges
from analyzer.engines.shoe.states.states import StateTable
from analyzer.engines.splits import SplitMethod
from analyzer.support.arrays import Choices, Flags, Floats, Indices


class JointHouse(NamedTuple):
    """The program that settles any hands of one fork or split together, and what each class pays."""

    polynomial: int
    pays: dict[int, list[int]]  # by ending state, then class


def hands_of_edges(edges: Sequence[HandEdge]) -> Floats:
    """By edge of a split, then by kind of hand in `splits`: 1 where the edge stands for that hand."""
    hands = np.zeros((len(edges), splits.NO_HAND + 1))
    for row, edge in zip(hands, edges, strict=True):
        row[list(edge.hands)] = 1
    return hands


def weights_of_edges(edges: Sequence[HandEdge], most: int, other_cards_seen: int) -> Floats:
    """What each edge of a split counts for in its value, with 0, 1, 2... more pair cards gone."""
    return hands_of_edges(edges) @ splits.mean_weights(most)[:, other_cards_seen:]


class SplitLayers(NamedTuple):
    """What it takes to play the splits as is best."""

    #: By state that splits.
    starts: dict[int, Starts]
    groups: SplitGroups
    lanes: Lanes
    #: By state: whether it is a split or needs the value of one.
    above: Flags

    @classmethod
    def of(
        cls, table: StateTable, nodes: Nodes, edges: Mapping[int, Sequence[HandEdge]], feet: Indices, above: Flags
    ) -> "SplitLayers":
        """Fine splits go together if they differ only in their marks, and others if they are of one state."""
        hands, starts = np.zeros((len(nodes.split_weights), splits.NO_HAND + 1)), {}
        groups, rows = defaultdict[tuple[int, int, int], list[int]](list), dict[tuple[int, Starts], int]()
        for state, own in edges.items():
            by_edge = hands[nodes.split_start[state] :][: len(own)] = hands_of_edges(own)
            starts[state] = starts_of(by_edge)
            row = rows.setdefault((int(nodes.split_kind[state]), starts[state]), len(rows))
            for node in range(nodes.first[state], nodes.first[state] + nodes.size[state]):
                alike = ~int(nodes.multiset[node]) if state in table.pools.suited else state
                groups[table.splitting(state).most, row, alike].append(node)
        grouped = SplitGroups(
            splits=np.array([node for group in groups.values() for node in group], np.int32),
            start=np.cumsum([0, *map(len, groups.values())], dtype=np.int64),
            most=np.array([most for most, _, _ in groups], np.int64),
            row=np.array([row for _, row, _ in groups], np.int64),
            hands=hands,
            feet=feet,
        )
        return cls(starts, grouped, lanes_of(list(rows)), above)


@dataclass(frozen=True)
class Graph:
    table: StateTable
    split_method: SplitMethod
    #: How many pair cards, besides its own, a split hand's nodes count as gone.
    other_cards_seen: int
    nodes: Nodes
    #: The same nodes, less those that only an accepted side wager leads to.
    without_wagers: Nodes
    #: The endings of each of those two, and those that settle a side wager on its own.
    batches: Batches
    batches_without_wagers: Batches
    wager_batches: Batches
    #: The house's programs, as they were found and as the kernels read them.
    terms: list[HouseTerms]
    houses: DealerPolynomials
    root: int
    base: int
    #: By state and class of the house's outcomes: an ending's settlement.
    class_pays: Indices
    joint_houses: dict[int, JointHouse]
    #: By state that splits: its edges. Hands that are alike share one.
    hand_edges: dict[int, list[HandEdge]]
    #: Where the bet has fine states: what their nodes know besides the multiset.
    suits_seen: SuitsSeen | None
    layers: SplitLayers
    house_draws: HouseDraws

    @cached_property
    def split_magnitude(self) -> float:
        """The most that the absolute weights of one split can add up to."""
        return max(1.0, (splits.NO_HAND + 1) * float(np.abs(self.nodes.split_weights).sum(axis=1).max(initial=0)))

    @property
    def has_layers(self) -> bool:
        """Whether optimal play gives split hands choices of their own, as `layers.py` says."""
        return self.split_method is SplitMethod.BEST and not self.other_cards_seen and bool(self.hand_edges)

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

    def below(self, sources: Indices, *, past_splits: bool) -> Indices:
        """In order: these nodes, and all whose values they need under any play."""
        is_below = np.zeros(len(self.nodes.state), bool)
        is_below[sources] = True
        mark_below(self.nodes, is_below, past_splits)
        return np.flatnonzero(is_below).astype(np.int32)

    def edge_kinds(self, state: int) -> list[tuple[int, ...]]:
        """The kinds of card along each edge of a draw. A card that ends in the base settlement has none."""
        following = self.table.states[state].next
        return [kinds for kinds in card_edges(self.table, state) if self.nodes.size[following[kinds[0]]]]

    def cards_removed(self, node: int) -> NDArray[np.uint8]:
        """By pool."""
        return self.nodes.multisets[:, self.nodes.multiset[node]]

    def pooled(self, by_kind: Sequence[int]) -> NDArray[np.int64]:
        return np.array(self.table.pools.add_up(by_kind), np.int64)

    def find(self, state: int, removed: Sequence[int], aside: Sequence[int] = ()) -> int:
        """The node of a state with these cards gone, by kind; NULL if the state pays the base settlement.

        `aside` are the kinds of a split's other cards, where the hand is played without regard to them.
        """
        span = self.nodes_of(state)
        if not span:
            return NULL
        multisets = self.nodes.multisets[:, self.nodes.multiset[span.start : span.stop]]
        matches = (self.pooled(removed) == multisets.T).all(axis=1)
        if self.suits_seen is not None and span.start >= self.suits_seen.first_node:
            shared = list(filter(self.table.pools.is_shared, range(len(removed))))
            suited, known = (
                np.array(span) - self.suits_seen.first_node,
                removed + np.bincount(aside, minlength=len(removed)),
            )
            for rows, cards in (
                (self.suits_seen.seen[suited], np.array(removed)),
                (self.suits_seen.known[suited], known),
            ):
                matches &= (self.suits_seen.cards[rows] == cards)[:, shared].all(axis=1)
        return span[int(np.flatnonzero(matches)[0])]

    def hands_of_edges(self, split: int) -> Floats:
        state = self.nodes.state[split]
        return self.layers.groups.hands[self.nodes.split_start[state] :][: self.nodes.width[state]]

    def layers_of_hands(self, state: int) -> Indices:
        """Of a state that splits, by number of hands and kind of hand."""
        return layers_of_hands(int(self.nodes.split_kind[state]), self.layers.starts[state])

    def most_hands(self, choices: Choices, split: int) -> int:
        """How many hands the split goes to, cards allowing."""
        return int(choices[split]) if choices[split] != FREE else self.table.splitting(self.nodes.state[split]).most

    def without_suited(self, nodes: Nodes) -> Nodes:
        """Those of these nodes that the kernels can value, since no marks come into them."""
        if self.suits_seen is None:
            return nodes
        return nodes._replace(order=nodes.order[nodes.first[nodes.order] < self.suits_seen.first_node])

    def with_most_hands(self, split: int, most: int, *, has_first_hand: bool = True) -> "Graph":
        """The graph in which this state that splits may make fewer hands, or only hands like its second."""
        states, weights, edges = list(self.table.states), self.nodes.split_weights.copy(), self.hand_edges[split]
        state = self.table.splitting(split)._replace(most=most)
        if not has_first_hand:
            state, edges = state._replace(next=(state.next[1], *state.next[1:])), list(map(_as_first_too, edges))
        states[split] = state
        polynomials = weights_of_edges(edges, most, self.other_cards_seen)
        rows = weights[self.nodes.split_start[split] :][: len(edges)]
        rows[:] = 0
        rows[:, : polynomials.shape[1]] = polynomials
        table, hand_edges = replace(self.table, states=states), {**self.hand_edges, split: edges}
        return replace(
            self,
            table=table,
            nodes=self.nodes._replace(split_weights=weights),
            without_wagers=self.without_wagers._replace(split_weights=weights),
            hand_edges=hand_edges,
            layers=SplitLayers.of(table, self.nodes, hand_edges, self.layers.groups.feet, self.layers.above),
        )


def _as_first_too(edge: HandEdge) -> HandEdge:
    """The second hand's edges stand for the first's, and those for nothing."""
    firsts = {hands[splits.SECOND]: hands[splits.FIRST] for hands in (splits.ANY, splits.PAIRED, splits.KEPT)}
    others = [hand for hand in edge.hands if hand not in firsts.values()]
    return edge._replace(hands=(*others, *(firsts[hand] for hand in others if hand in firsts)))
