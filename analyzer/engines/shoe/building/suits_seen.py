"""Dividing the nodes of suited states by the suits seen, or by whatever else the bet tells apart within a pool.

A node's multiset counts pools, so 7♠ 7♠ and 7♠ 7♥ start out as one node. At a suited state (`states/pools.py`) they may
yet be paid differently. So that node becomes several *suited nodes*, one for each set of *suits seen*: the multiset, by
kind, of the pooled cards whose kinds can still matter. An edge to a state that is not suited forgets them.
`solver/suited.py` says how such nodes are valued.
"""

from collections import defaultdict
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe.building.links import HandEdge, Links
from analyzer.engines.shoe.building.multisets import packed_card, unpacked_counts
from analyzer.engines.shoe.kernels.arrays import CHOOSE, FIRST, SECOND, SPLIT, Nodes
from analyzer.engines.shoe.splits.coefficients import turn_of
from analyzer.engines.shoe.states.table import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.engines.splits import SplitMethod
from analyzer.support.arrays import Counts, Indices
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_SUITED_LINES, MOST_SUITED_NODES


class SuitsSeen(NamedTuple):
    """What the suited nodes know besides their multisets. Each set of suits seen is given as a row of `cards`."""

    #: The suited nodes, and their edges, come after all others.
    first_node: int
    first_edge: int
    cards: Counts  # sets x kinds
    #: By suited node: the suits seen that its hand is played by.
    seen: Indices
    #: By suited node: those, together with the suits of a split's other cards.
    known: Indices
    #: By edge out of a suited node: the suits that are known once it is taken.
    after: Indices
    #: By suited node: the most edges from it to a node that is not suited.
    height: Indices


class _SuitedNode(NamedTuple):
    """A node of the pooled graph, with suits seen as packed multisets. One that is not suited has none."""

    pooled: int
    seen: int = 0
    #: The suits that are known and not played by. Under CDZ- a split hand disregards the pair's other card.
    aside: int = 0


class _Edge(NamedTuple):
    to: _SuitedNode
    #: The suits that are known once it is taken, even if its end forgets them.
    known: int


def with_suits_seen(nodes: Nodes, links: Links) -> tuple[Nodes, SuitsSeen]:
    """The graph with its suited nodes. `nodes` is the pooled graph, in which the suited states must come last."""
    return _Dividing(nodes, links).run()


class _Dividing:
    """A forward pass over the suited states, which finds each one's nodes from those of the states before it."""

    def __init__(self, nodes: Nodes, links: Links) -> None:
        self.nodes, self.links, self.table = nodes, links, links.table
        self.states = [number for number in nodes.order.tolist() if number in self.table.pools.suited]
        self.first_node = int(nodes.first[self.states[0]])
        self.state_of: list[int] = nodes.state.tolist()
        pooled = range(self.first_node, len(nodes.state))
        #: By suited state and multiset: the pooled node.
        self.node_at = {(self.state_of[node], int(nodes.multiset[node])): node for node in pooled}
        #: By state: its suited nodes, each with its index among them.
        self.found: dict[int, dict[_SuitedNode, int]] = defaultdict(dict)
        #: By state: the edges of each of its suited nodes in turn.
        self.children: dict[int, list[_Edge]] = defaultdict(list)
        self.judges: dict[int, list[_Edge]] = defaultdict(list)
        self.count = 0

    def run(self) -> tuple[Nodes, SuitsSeen]:
        self.arrive(int(self.nodes.first[self.table.root]), 0, 0)
        for number in reversed(self.states):
            self.expand(number)
        return self.laid_out()

    def arrive(self, pooled: int, seen: int, aside: int) -> _Edge:
        """The edge that comes to a pooled node with these suits seen. It adds a suited node if that is a new one."""
        if pooled < self.first_node:
            return _Edge(_SuitedNode(pooled), seen + aside)
        node, of_state = _SuitedNode(pooled, seen, aside), self.found[self.state_of[pooled]]
        if node not in of_state:
            of_state[node] = len(of_state)
            self.count += 1
            _check_size(self.count, MOST_SUITED_NODES, "nodes")
        return _Edge(node, seen + aside)

    def pooled_edges(self, number: int, starts: Indices) -> dict[int, list[int]]:
        """By pooled node of this state: its children, or its judges, as `starts` is of the one or the other."""
        return dict(enumerate(edges_of_state(self.nodes, number, starts).tolist(), int(self.nodes.first[number])))

    def expand(self, number: int) -> None:
        """Follow every edge out of a state's suited nodes."""
        children, changes = self.pooled_edges(number, self.nodes.edge_start), self.changes(number)
        for pooled, seen, aside in self.found[number]:
            for child, (more_seen, more_aside) in zip(children[pooled], changes, strict=True):
                self.children[number].append(self.arrive(child, seen + more_seen, aside + more_aside))
        if isinstance(state := self.table.states[number], ChooseState):
            judges = self.pooled_edges(number, self.nodes.judge_start)
            for pooled, seen, _ in self.found[number]:
                self.judges[number] += [self.arrive(judge, seen, 0) for judge in judges[pooled]]
                if state.like in self.table.pools.suited:
                    self.arrive(self.node_at[state.like, int(self.nodes.multiset[pooled])], seen, 0)

    def changes(self, number: int) -> list[tuple[int, int]]:
        """For each edge out of a state: what it adds to the suits seen, and to those that are set aside."""
        match state := self.table.states[number]:
            case DealState():
                edges = self.links.card_edges(number)
                return [(self.suits_of(kinds) if len(kinds) == 1 else 0, 0) for kinds in edges]
            case SplitState():
                asides = [(edge, self.set_aside(state, edge)) for edge in self.links.hand_edges[number]]
                return [(self.suits_of(edge.dealt) - aside, aside) for edge, aside in asides]
            case DealDownState() | PeekState() | ChooseState() | HandsState() | TerminalState() | OutcomeState():
                return [(0, 0)] * len(state.next)
            case _:
                assert_never(state)

    def suits_of(self, kinds: tuple[int, ...]) -> int:
        """Those of these cards that share a pool, as a packed multiset."""
        return sum(map(packed_card, filter(self.table.pools.is_shared, kinds)))

    def set_aside(self, state: SplitState, edge: HandEdge) -> int:
        """The suits of the pair's cards that the hand along this edge disregards: under CDZ-, all but its own."""
        if self.links.split_method is not SplitMethod.CDZ:
            return 0
        turn = turn_of(edge.hands[0])
        return self.suits_of({FIRST: state.pair[1:], SECOND: state.pair[:1]}.get(turn, state.pair))

    def laid_out(self) -> tuple[Nodes, SuitsSeen]:
        """The suited nodes replace their states' pooled nodes, and their edges follow all the others."""
        nodes, sets = self.nodes, {0: 0}
        first, size = nodes.first.copy(), nodes.size.copy()
        edge_start, judge_start = nodes.edge_start.copy(), nodes.judge_start.copy()
        suited, edges = list[_SuitedNode](), list[_Edge]()
        for number in self.states:
            first[number], size[number] = self.first_node + len(suited), len(self.found[number])
            edge_start[number] = len(nodes.edges) + len(edges)
            judge_start[number] = edge_start[number] + (len(self.children[number]) if self.judges[number] else 0)
            suited += self.found[number]
            edges += self.children[number] + self.judges[number]
        firsts = first.tolist()

        def node_of(node: _SuitedNode) -> int:
            state = self.state_of[node.pooled]
            return node.pooled if node.pooled < self.first_node else firsts[state] + self.found[state][node]

        def rows_of(suits_seen: list[int]) -> Indices:
            return np.array([sets.setdefault(each, len(sets)) for each in suits_seen], np.int32)

        pooled = np.append(np.arange(self.first_node), [node.pooled for node in suited])
        divided = nodes._replace(
            first=first,
            size=size,
            edge_start=edge_start,
            judge_start=judge_start,
            edges=np.append(nodes.edges, np.array([node_of(edge.to) for edge in edges], np.int32)),
            state=nodes.state[pooled],
            multiset=nodes.multiset[pooled],
        )
        seen, known = rows_of([node.seen for node in suited]), rows_of([node.seen + node.aside for node in suited])
        after = rows_of([edge.known for edge in edges])
        return divided, SuitsSeen(
            first_node=self.first_node,
            first_edge=len(nodes.edges),
            cards=unpacked_counts(sets, len(self.table.kinds)),
            seen=seen,
            known=known,
            after=after,
            height=self.heights(divided),
        )

    def heights(self, nodes: Nodes) -> Indices:
        """Each suited node's height. The solver follows their lines one by one, so too many lines are refused."""
        height, lines = np.zeros(len(nodes.state), np.int32), np.ones(len(nodes.state))
        for number in self.states:
            children = edges_of_state(nodes, number, nodes.edge_start)
            judges = edges_of_state(nodes, number, nodes.judge_start)
            span = slice(nodes.first[number], nodes.first[number] + nodes.size[number])
            height[span] = 1 + np.maximum(height[children], height[judges]).max(initial=0)
            below = lines[children]
            lines[span] = below.max(axis=1) if nodes.operation[number] == CHOOSE else below.sum(axis=1)
        is_split = nodes.operation[nodes.state] == SPLIT
        _check_size(max(lines.max(), lines[is_split].sum()), MOST_SUITED_LINES, "lines")
        return height[self.first_node :]


def edges_of_state(nodes: Nodes, state: int, starts: Indices) -> Indices:
    """A row for each of a state's nodes: its children if `starts` is `edge_start`, its judges if `judge_start`."""
    size, width = int(nodes.size[state]), int(nodes.width[state])
    return nodes.edges[starts[state] :][: size * width].reshape(size, width)


def _check_size(size: float, most: int, what: str) -> None:
    if size > most:
        raise GameError(
            f"The bet has more than {most:,} {what} on which it tells apart cards of one value. Let its rules forget "
            "suits and ranks as soon as they cannot matter."
        )
