"""For each node, one way of dealing and playing that leads to it.

A node knows only how many cards of each kind are out. A route says who holds them, and which actions were taken.
"""

from collections.abc import Iterator

import numpy as np

from analyzer.cards.notation import Seats
from analyzer.engines.shoe.kernels.arrays import CHOOSE, END, SPLIT
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.table import ChooseState, DealState, SplitState
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Choices


class Routes:
    """A spanning tree of the nodes that a round reaches without splitting or taking a side wager.

    A node that the `preferred` choices reach is reached by them.
    """

    def __init__(self, evaluation: Evaluation, preferred: Choices | None = None) -> None:
        self.graph = graph = evaluation.graph
        #: By node: the node before it on its route. A start is its own parent, and a node with no route has -1.
        self.parent = np.full(len(graph.nodes.state), -1)
        #: By node: which of its parent's edges leads to it.
        self.edge = np.zeros(len(graph.nodes.state), int)
        self._trails: dict[int, Trail] = {}
        self._start_at(graph.root, Trail.start(graph.table))
        if preferred is not None:
            self._extend(preferred)
        self._extend(None)

    def go_past_splits(self) -> None:
        """Add routes to a split's hands, each as if it were the only one, and to pairs that are played as totals."""
        graph = self.graph
        for number in filter(self._is_at_pair, graph.nodes.order.tolist()):
            for node in (node for node in graph.nodes_of(number) if self.parent[node] >= 0):
                for trail in self._trails_past_pair(self.to(node)):
                    if graph.nodes_of(trail.cursor.state) and trail.cursor.state not in graph.table.pools.suited:
                        self._start_at(graph.find(trail.cursor.state, trail.removed), trail)
        self._extend(None)

    def to(self, node: int) -> Trail:
        """The trail at the end of the node's route."""
        if node not in self._trails:
            parent, edge = int(self.parent[node]), int(self.edge[node])
            trail = self.to(parent)
            # The graph has an edge only for the kinds of card that can come.
            is_card = isinstance(trail.cursor.now, DealState)
            self._trails[node] = trail.follow(self.graph.edge_kinds(trail.cursor.state)[edge][0] if is_card else edge)
        return self._trails[node]

    def along(self, node: int) -> list[Trail]:
        """The trail at each node of the route to this one, from its start."""
        parent = int(self.parent[node])
        return [*([] if parent == node else self.along(parent)), self.to(node)]

    def cards(self, node: int) -> Seats:
        """The cards that show at a node, by seat, with only the suits that can still matter."""
        table, trail = self.graph.table, self.to(node)
        if not table.pools.suited or trail.cursor.state in table.pools.suited:
            return trail.cards

        return {
            seat: tuple(table.pooled_card(table.kinds.index(card)) for card in held)
            for seat, held in trail.cards.items()
        }

    def _start_at(self, node: int, trail: Trail) -> None:
        if self.parent[node] < 0:
            self.parent[node], self._trails[node] = node, trail

    def _extend(self, only: Choices | None) -> None:
        """Give a route to every node that follows from one that has a route: by `only` these choices, or by any."""
        graph, nodes = self.graph, self.graph.nodes
        order = nodes.order[~np.isin(nodes.operation[nodes.order], (END, SPLIT))][::-1]
        for number, operation in zip(order.tolist(), nodes.operation[order].tolist(), strict=True):
            state, span = graph.table.states[number], graph.nodes_of(number)
            (reached,) = (self.parent[span.start : span.stop] >= 0).nonzero()
            if not len(reached):
                continue
            children, parents = graph.children_of_state(number)[reached], reached + span.start
            if isinstance(state, ChooseState) and state.wager is not None:
                children = children[:, :1]
            is_new, width = self.parent[children] < 0, children.shape[1]
            if only is not None and operation == CHOOSE and width > 1:
                is_new &= only[parents, None] == np.arange(width)
            # The last edge goes first, so that an earlier one to the same node replaces it.
            from_last, rows = is_new.T[::-1].nonzero()
            taken = width - 1 - from_last
            new = children[rows, taken]
            self.parent[new], self.edge[new] = parents[rows], taken

    def _is_at_pair(self, number: int) -> bool:
        """Whether the state is a split or a pair's decision."""
        state = self.graph.table.states[number]
        return isinstance(state, SplitState) or (isinstance(state, ChooseState) and state.like is not None)

    def _trails_past_pair(self, trail: Trail) -> Iterator[Trail]:
        """Where a pair goes on: to the decision of its total or, at a split, to the start of each hand."""
        state = trail.cursor.now
        if isinstance(state, ChooseState) and state.like is not None:
            yield trail.at(state.like)
        elif isinstance(state, SplitState):
            pair = trail.cards[PLAYER]
            for start, (own, other) in zip(state.next, (pair, pair[::-1]), strict=False):
                hand = trail._replace(cards={**trail.cards, PLAYER: (own,)}).at(start)
                yield hand if self.graph.other_cards_seen else hand.without(self.graph.table.kinds.index(other))
