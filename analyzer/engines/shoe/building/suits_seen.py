"""Giving the fine states a node for each set of suits, or whatever else the bet tells apart within a pool.

Such a card is *marked* while its kind can still matter. A fine node is a node of the pooled graph with some marks, and
an edge to a state that is not fine forgets them. `suited.py` says how that is weighed.
"""

from collections import defaultdict
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.building.links import HandEdge, Links
from analyzer.engines.shoe.kernels.arrays import CHOOSE, SPLIT, Nodes
from analyzer.engines.shoe.states.states import (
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

# A set of marks is one integer here, with a byte for each kind of card.
_BITS = 8


class SuitsSeen(NamedTuple):
    """A set of marks is a row of `cards`."""

    #: The fine nodes, and their edges, come after all others.
    first_node: int
    first_edge: int
    cards: Counts  # sets x kinds
    #: By fine node: the marks that its hand goes by, and those together with the other hands' of a split.
    seen: Indices
    known: Indices
    #: By fine edge: those that are known once it is taken.
    after: Indices
    #: By fine node: the most fine edges that can follow it.
    height: Indices


class _Suited(NamedTuple):
    pooled: int
    seen: int = 0
    #: Under CDZ- a split hand is played without regard to the pair's other card.
    aside: int = 0


class _Edge(NamedTuple):
    to: _Suited
    known: int


def with_suits_seen(nodes: Nodes, links: Links) -> tuple[Nodes, SuitsSeen]:
    """`nodes` has the fine states last, with a node for each multiset of pools."""
    return _Marking(nodes, links).run()


def _suits_seen_of(kinds: tuple[int, ...]) -> int:
    return sum(1 << _BITS * kind for kind in kinds)


class _Marking:
    def __init__(self, nodes: Nodes, links: Links) -> None:
        self.nodes, self.links, self.table = nodes, links, links.table
        self.states = [number for number in nodes.order.tolist() if number in self.table.pools.suited]
        self.first_node = int(nodes.first[self.states[0]])
        self.state_of: list[int] = nodes.state.tolist()
        pooled = range(self.first_node, len(nodes.state))
        self.node_at = {(self.state_of[node], int(nodes.multiset[node])): node for node in pooled}
        #: By state: its nodes, each with its place among them.
        self.found: dict[int, dict[_Suited, int]] = defaultdict(dict)
        self.children: dict[int, list[_Edge]] = defaultdict(list)
        self.judges: dict[int, list[_Edge]] = defaultdict(list)
        self.count = 0

    def run(self) -> tuple[Nodes, SuitsSeen]:
        self.arrive(int(self.nodes.first[self.table.root]), 0, 0)
        for number in reversed(self.states):
            self.expand(number)
        return self.laid_out()

    def arrive(self, pooled: int, seen: int, aside: int) -> _Edge:
        if pooled < self.first_node:
            return _Edge(_Suited(pooled), seen + aside)
        node, of_state = _Suited(pooled, seen, aside), self.found[self.state_of[pooled]]
        if node not in of_state:
            of_state[node] = len(of_state)
            self.count += 1
            _check_size(self.count, MOST_SUITED_NODES, "nodes")
        return _Edge(node, seen + aside)

    def rows(self, number: int, starts: Indices) -> dict[int, list[int]]:
        """By pooled node of this state: where its edges lead."""
        first, size, width = (int(array[number]) for array in (self.nodes.first, self.nodes.size, self.nodes.width))
        edges = self.nodes.edges[starts[number] :][: size * width].reshape(size, width)
        return dict(enumerate(edges.tolist(), first))

    def expand(self, number: int) -> None:
        children, changes = self.rows(number, self.nodes.edge_start), self.changes(number)
        for pooled, seen, aside in self.found[number]:
            for child, (more_seen, more_aside) in zip(children[pooled], changes, strict=True):
                self.children[number].append(self.arrive(child, seen + more_seen, aside + more_aside))
        if isinstance(state := self.table.states[number], ChooseState):
            judges = self.rows(number, self.nodes.judge_start)
            for pooled, seen, _ in self.found[number]:
                self.judges[number] += [self.arrive(judge, seen, 0) for judge in judges[pooled]]
                if state.like in self.table.pools.suited:
                    self.arrive(self.node_at[state.like, int(self.nodes.multiset[pooled])], seen, 0)

    def changes(self, number: int) -> list[tuple[int, int]]:
        """For each edge: what it adds to the marks that are seen, and to those that are set aside."""
        match state := self.table.states[number]:
            case DealState():
                edges = self.links.card_edges(number)
                return [(self.marked(kinds) if len(kinds) == 1 else 0, 0) for kinds in edges]
            case SplitState():
                asides = [(edge, self.set_aside(state, edge)) for edge in self.links.hand_edges[number]]
                return [(self.marked(edge.dealt) - aside, aside) for edge, aside in asides]
            case DealDownState() | PeekState() | ChooseState() | HandsState() | TerminalState() | OutcomeState():
                return [(0, 0)] * len(state.next)
            case _:
                assert_never(state)

    def marked(self, kinds: tuple[int, ...]) -> int:
        return _suits_seen_of(tuple(filter(self.table.pools.is_shared, kinds)))

    def set_aside(self, state: SplitState, edge: HandEdge) -> int:
        if self.links.split_method is not SplitMethod.CDZ:
            return 0
        turn = splits.turn_of(edge.hands[0])
        return self.marked({splits.FIRST: state.pair[1:], splits.SECOND: state.pair[:1]}.get(turn, state.pair))

    def laid_out(self) -> tuple[Nodes, SuitsSeen]:
        nodes, sets = self.nodes, {0: 0}
        first, size = nodes.first.copy(), nodes.size.copy()
        edge_start, judge_start = nodes.edge_start.copy(), nodes.judge_start.copy()
        suited, edges = list[_Suited](), list[_Edge]()
        for number in self.states:
            first[number], size[number] = self.first_node + len(suited), len(self.found[number])
            edge_start[number] = len(nodes.edges) + len(edges)
            judge_start[number] = edge_start[number] + (len(self.children[number]) if self.judges[number] else 0)
            suited += self.found[number]
            edges += self.children[number] + self.judges[number]
        firsts = first.tolist()

        def node_of(node: _Suited) -> int:
            state = self.state_of[node.pooled]
            return node.pooled if node.pooled < self.first_node else firsts[state] + self.found[state][node]

        def rows_of(suits_seen: list[int]) -> Indices:
            return np.array([sets.setdefault(each, len(sets)) for each in suits_seen], np.int32)

        pooled = np.append(np.arange(self.first_node), [node.pooled for node in suited])
        marked = nodes._replace(
            first=first,
            size=size,
            edge_start=edge_start,
            judge_start=judge_start,
            edges=np.append(nodes.edges, np.array([node_of(edge.to) for edge in edges], np.int32)),
            state=nodes.state[pooled],
            multiset=nodes.multiset[pooled],
        )
        seen, known = rows_of([node.seen for node in suited]), rows_of([node.seen + node.aside for node in suited])
        after, kinds = rows_of([edge.known for edge in edges]), len(self.table.kinds)
        cards = np.frombuffer(b"".join(each.to_bytes(kinds, "little") for each in sets), np.uint8).reshape(-1, kinds)
        return marked, SuitsSeen(
            first_node=self.first_node,
            first_edge=len(nodes.edges),
            cards=cards,
            seen=seen,
            known=known,
            after=after,
            height=self.heights(marked),
        )

    def heights(self, nodes: Nodes) -> Indices:
        """On the way it counts the lines from each node, since they are followed one by one."""
        height, lines = np.zeros(len(nodes.state), np.int32), np.ones(len(nodes.state))
        for number in self.states:
            size, width = int(nodes.size[number]), int(nodes.width[number])
            children, judges = (
                nodes.edges[start[number] :][: size * width].reshape(size, width)
                for start in (nodes.edge_start, nodes.judge_start)
            )
            span = slice(nodes.first[number], nodes.first[number] + size)
            height[span] = 1 + np.maximum(height[children], height[judges]).max(initial=0)
            below = lines[children]
            lines[span] = below.max(axis=1) if nodes.operation[number] == CHOOSE else below.sum(axis=1)
        is_split = nodes.operation[nodes.state] == SPLIT
        _check_size(max(lines.max(), lines[is_split].sum()), MOST_SUITED_LINES, "lines")
        return height[self.first_node :]


def _check_size(size: float, most: int, what: str) -> None:
    if size > most:
        raise GameError(
            f"The bet has more than {most:,} {what} on which it tells apart cards of one value. Let its rules forget "
            "suits and ranks as soon as they cannot matter."
        )
