"""A bet's graph: its probability tree, with every order of the same cards merged.

A *node* is a state together with the multiset of cards removed from the shoe on the way to it. The graph depends
neither on the shoe nor on what the paytable pays. `building/` makes it.

- A face-down card counts as removed only once it is turned, which gives the same probabilities.
- Values are measured from the *base* settlement, the commonest fixed one: in the twenty-one games, a bust. So the
  hands that end in it need no nodes, and NULL stands for them all.
- The house's play has no nodes. Each terminal state has a dealer polynomial instead.
- Multisets count pools (`states/pools.py`). Most bets have one kind to a pool, so the kernels say "kind".
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.building.dealer_polynomials import PolynomialTerms
from analyzer.engines.shoe.building.links import HandEdge
from analyzer.engines.shoe.building.suits_seen import SuitsSeen, edges_of_state
from analyzer.engines.shoe.kernels.arrays import (
    ANY,
    CHOOSE,
    FIRST,
    FREE,
    KEPT,
    NO_HAND,
    NULL,
    PAIRED,
    SECOND,
    Batches,
    DealerDraws,
    DealerPolynomials,
    LayerLanes,
    Nodes,
    SplitGroups,
)
from analyzer.engines.shoe.kernels.grouped import mark_below
from analyzer.engines.shoe.splits.coefficients import mean_coefficients
from analyzer.engines.shoe.splits.layers import Starts, lanes_of, layers_of_hands, starts_of
from analyzer.engines.shoe.states.pools import card_edges
from analyzer.engines.shoe.states.table import StateTable
from analyzer.engines.splits import SplitMethod
from analyzer.support.arrays import Choices, Flags, Floats, Indices, Integers, ranges


class SharedPolynomial(NamedTuple):
    """The dealer polynomial that settles several hands of one round together, as those of a split."""

    polynomial: int
    pays: dict[int, list[int]]  # by terminal state, then class: the settlement


def hands_of_edges(edges: Sequence[HandEdge]) -> Floats:
    """By edge of a split, then by kind of split hand: 1 where the edge stands for that hand."""
    return np.array([_flags_of_hands(edge.hands) for edge in edges])


@cache
def _flags_of_hands(hands: tuple[int, ...]) -> Floats:
    return np.isin(np.arange(NO_HAND + 1), hands).astype(np.float64)


def coefficients_of_edges(edges: Sequence[HandEdge], most: int, other_cards_seen: int) -> Floats:
    """What each edge of a split counts for in its value, with 0, 1, 2... more pair cards removed."""
    return hands_of_edges(edges) @ mean_coefficients(most)[:, other_cards_seen:]


class SplitLayers(NamedTuple):
    """What the kernels need to find the best play of split hands, in the layers of `splits/layers.py`."""

    #: By state that splits: which of its hands start alike.
    starts: dict[int, Starts]
    groups: SplitGroups
    lanes: LayerLanes
    #: By state: whether it is a split or needs the value of one.
    above: Flags

    @classmethod
    def of(
        cls, table: StateTable, nodes: Nodes, edges: Mapping[int, Sequence[HandEdge]], series: Indices, above: Flags
    ) -> "SplitLayers":
        """Group the split nodes whose hands share most of their nodes, so that each group is valued in one go.

        Suited nodes go together if they differ only in the suits seen, and other nodes if they are of one state.
        `series` is by pool and multiset, with equal numbers for multisets that differ only in that pool.
        """
        hands, starts = np.zeros((len(nodes.split_coefficients), NO_HAND + 1)), {}
        groups, rows = defaultdict[tuple[int, int, int], list[int]](list), dict[tuple[int, Starts], int]()
        for state, own in edges.items():
            by_edge = hands[nodes.split_start[state] :][: len(own)] = hands_of_edges(own)
            starts[state] = starts_of(by_edge)
            row = rows.setdefault((int(nodes.split_kind[state]), starts[state]), len(rows))
            for node in range(nodes.first[state], nodes.first[state] + nodes.size[state]):
                # The complement keeps a multiset's number apart from a state's.
                alike = ~int(nodes.multiset[node]) if state in table.pools.suited else state
                groups[table.split_state(state).most, row, alike].append(node)
        grouped = SplitGroups(
            splits=np.array([node for group in groups.values() for node in group], np.int32),
            start=np.cumsum([0, *map(len, groups.values())], dtype=np.int64),
            most=np.array([most for most, _, _ in groups], np.int64),
            row=np.array([row for _, row, _ in groups], np.int64),
            hands=hands,
            series_of=series,
        )
        return cls(starts, grouped, lanes_of(list(rows)), above)


@dataclass(frozen=True)
class Graph:
    table: StateTable
    split_method: SplitMethod
    #: How many pair cards, besides its own, a split hand's nodes count as removed.
    other_cards_seen: int
    nodes: Nodes
    #: The same nodes, less those that only an accepted side wager leads to.
    without_wagers: Nodes
    #: The terminal nodes of each of those two, and the ones that settle a side wager on its own.
    batches: Batches
    batches_without_wagers: Batches
    wager_batches: Batches
    #: The dealer polynomials: as lists of terms, and as the kernels read them.
    terms: list[PolynomialTerms]
    polynomials: DealerPolynomials
    #: The node at which a round begins.
    root: int
    #: The base settlement.
    base: int
    #: By terminal state and class of its dealer polynomial: the settlement.
    class_pays: Indices
    #: By `SplitState` or `HandsState`.
    shared_polynomials: dict[int, SharedPolynomial]
    #: By state that splits: its edges. Hands that are alike share one.
    hand_edges: dict[int, list[HandEdge]]
    #: None if the bet has no suited states.
    suits_seen: SuitsSeen | None
    layers: SplitLayers
    dealer_draws: DealerDraws

    @cached_property
    def split_magnitude(self) -> float:
        """The most that the absolute coefficients of one split can add up to. It scales the floats' error."""
        return max(1.0, (NO_HAND + 1) * float(np.abs(self.nodes.split_coefficients).sum(axis=1).max(initial=0)))

    @property
    def has_layers(self) -> bool:
        """Whether optimal play gives split hands choices of their own (`splits/layers.py`)."""
        return self.split_method is SplitMethod.BEST and not self.other_cards_seen and bool(self.hand_edges)

    def nodes_of(self, state: int) -> range:
        first = int(self.nodes.first[state])
        return range(first, first + int(self.nodes.size[state]))

    def children(self, node: int, *, judges: bool = False) -> Indices:
        """The nodes that a node leads to, or with `judges` the nodes whose values rank its actions."""
        state = self.nodes.state[node]
        start = (self.nodes.judge_start if judges else self.nodes.edge_start)[state]
        width = self.nodes.width[state]
        edge = start + (node - self.nodes.first[state]) * width
        return self.nodes.edges[edge : edge + width]

    def edge_numbers(self, parents: Indices, choices: Choices | None = None) -> tuple[Integers, Integers]:
        """The places in `Nodes.edges` of these nodes' edges, and which of the parents has each.

        With `choices`, a decision has only the edge that it chooses.
        """
        nodes, states = self.nodes, self.nodes.state[parents]
        widths = nodes.width[states]
        starts = nodes.edge_start[states] + (parents - nodes.first[states]) * widths
        if choices is not None:
            chooses = nodes.operation[states] == CHOOSE
            starts, widths = np.where(chooses, starts + choices[parents], starts), np.where(chooses, 1, widths)
        return ranges(widths, starts), np.repeat(np.arange(len(parents)), widths)

    def coefficients_of_splits(self, splits: Indices) -> Floats:
        """For each edge of these split nodes in turn: its coefficients with 0, 1, 2... more pair cards removed."""
        nodes, states = self.nodes, self.nodes.state[splits]
        return nodes.split_coefficients[ranges(nodes.width[states], nodes.split_start[states])]

    def children_of_state(self, state: int) -> Indices:
        """A row of children for each of the state's nodes."""
        return edges_of_state(self.nodes, state, self.nodes.edge_start)

    def below(self, sources: Indices, *, past_splits: bool) -> Indices:
        """These nodes, and all whose values they need under any play, sorted. Split hands count if `past_splits`."""
        is_below = np.zeros(len(self.nodes.state), bool)
        is_below[sources] = True
        mark_below(self.nodes, is_below, past_splits)
        return np.flatnonzero(is_below).astype(np.int32)

    def edge_kinds(self, state: int) -> list[tuple[int, ...]]:
        """The kinds of card along each edge out of a deal. A card that ends in the base settlement has none."""
        following = self.table.states[state].next
        return [kinds for kinds in card_edges(self.table, state) if self.nodes.size[following[kinds[0]]]]

    def cards_removed(self, node: int) -> NDArray[np.uint8]:
        """A node's multiset, as counts by pool."""
        return self.nodes.multisets[:, self.nodes.multiset[node]]

    def pooled(self, by_kind: Sequence[int]) -> NDArray[np.int64]:
        """Counts of cards by pool, from counts by kind."""
        return np.array(self.table.pools.add_up(by_kind), np.int64)

    def find(self, state: int, removed: Sequence[int], aside: Sequence[int] = ()) -> int:
        """The node of a state with these cards removed, by kind; NULL if the state pays the base settlement.

        `aside` are the kinds of a split's other cards, where the hand is played without regard to them.
        """
        if state not in self._nodes_by_cards:
            self._nodes_by_cards[state] = self._by_cards(state)
        if not (by_cards := self._nodes_by_cards[state]):
            return NULL
        cards = self.table.pools.add_up(removed)
        if self._has_suits_seen(state):
            known = np.bincount(aside, minlength=len(removed)) + removed
            cards += [int(counts[kind]) for counts in (removed, known) for kind in self._shared_kinds]
        return by_cards[bytes(cards)]

    @cached_property
    def _nodes_by_cards(self) -> dict[int, dict[bytes, int]]:
        """By each state that has been searched: what `_by_cards` gives."""
        return {}

    @cached_property
    def _shared_kinds(self) -> list[int]:
        return list(filter(self.table.pools.is_shared, range(len(self.table.kinds))))

    def _has_suits_seen(self, state: int) -> bool:
        return self.suits_seen is not None and self.nodes.first[state] >= self.suits_seen.first_node

    def _by_cards(self, state: int) -> dict[bytes, int]:
        """The state's nodes, by their counts of each pool and then, if they are suited, of the kinds seen and known."""
        span = self.nodes_of(state)
        counts = [self.nodes.multisets[:, self.nodes.multiset[span.start : span.stop]].T]
        if span and (suits := self.suits_seen) and self._has_suits_seen(state):
            suited = np.array(span) - suits.first_node
            counts += [suits.cards[each[suited]][:, self._shared_kinds] for each in (suits.seen, suits.known)]
        rows = np.ascontiguousarray(np.hstack(counts), np.uint8)
        keys = rows.view(f"V{rows.shape[1]}").ravel().tolist()
        return dict(zip(reversed(keys), reversed(span), strict=True))

    def hands_of_edges(self, split: int) -> Floats:
        """By edge of a split node, then by kind of split hand: 1 where the edge stands for that hand."""
        state = self.nodes.state[split]
        return self.layers.groups.hands[self.nodes.split_start[state] :][: self.nodes.width[state]]

    def layers_of_hands(self, state: int) -> Indices:
        """For a state that splits: the number of each hand's layer, by number of hands and kind of hand."""
        return layers_of_hands(int(self.nodes.split_kind[state]), self.layers.starts[state])

    def most_hands(self, choices: Choices, split: int) -> int:
        """How many hands a split node goes to under these choices, if the cards allow."""
        return int(choices[split]) if choices[split] != FREE else self.table.split_state(self.nodes.state[split]).most

    def without_suited(self, nodes: Nodes) -> Nodes:
        """The same nodes less the suited ones, which `solver/suited.py` values instead of the kernels."""
        if self.suits_seen is None:
            return nodes
        return nodes._replace(order=nodes.order[nodes.first[nodes.order] < self.suits_seen.first_node])

    def with_most_hands(self, split: int, most: int, *, has_first_hand: bool = True) -> "Graph":
        """A graph for valuing a resplit, in which the state `split` may make only `most` hands.

        Without `has_first_hand`, every hand starts as its second does, since what is settled once a round already was.
        """
        states, edges = list(self.table.states), self.hand_edges[split]
        state = self.table.split_state(split)._replace(most=most)
        if not has_first_hand:
            state, edges = state._replace(next=(state.next[1], *state.next[1:])), list(map(_as_first_too, edges))
        states[split] = state
        coefficients = self.nodes.split_coefficients.copy()
        own = coefficients_of_edges(edges, most, self.other_cards_seen)
        rows = coefficients[self.nodes.split_start[split] :][: len(edges)]
        rows[:] = 0
        rows[:, : own.shape[1]] = own
        table, hand_edges = replace(self.table, states=states), {**self.hand_edges, split: edges}
        return replace(
            self,
            table=table,
            nodes=self.nodes._replace(split_coefficients=coefficients),
            without_wagers=self.without_wagers._replace(split_coefficients=coefficients),
            hand_edges=hand_edges,
            layers=SplitLayers.of(table, self.nodes, hand_edges, self.layers.groups.series_of, self.layers.above),
        )


def _as_first_too(edge: HandEdge) -> HandEdge:
    """The edge in a split with no first hand: it stands for the first hand just where it stands for the second."""
    firsts = {hands[SECOND]: hands[FIRST] for hands in (ANY, PAIRED, KEPT)}
    others = [hand for hand in edge.hands if hand not in firsts.values()]
    return edge._replace(hands=(*others, *(firsts[hand] for hand in others if hand in firsts)))
