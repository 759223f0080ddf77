"""One way of dealing and playing that leads to each node."""

from collections.abc import Iterator

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import Seats
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import CHOOSE, SPLIT
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.states import ChooseState, DealState, SplitState
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Choices


class Routes:
    """Without splitting or taking a side wager. A node that the `preferred` choices reach is reached by them."""

    def __init__(self, evaluation: Evaluation, preferred: Choices | None = None) -> None:
        self.graph = graph = evaluation.graph
        self.parent = np.full(len(graph.nodes.state), -1)
        self.edge = np.zeros(len(graph.nodes.state), int)
        self._known: dict[int, Trail] = {}
        self._start_at(graph.root, Trail.start(graph.table))
        if preferred is not None:
            self._spread(preferred)
        self._spread(None)

    def go_past_splits(self) -> None:
        """Reach a split's hands too, each as if it were the only one; and a pair that is played by its total."""
        graph = self.graph
        for number in graph.nodes.order.tolist():
            for node in (node for node in graph.nodes_of(number) if self._leads_further(number, node)):
                for trail in self._further(self.to(node)):
                    if graph.nodes_of(trail.cursor.state) and trail.cursor.state not in graph.table.pools.suited:
                        self._start_at(graph.find(trail.cursor.state, trail.removed), trail)
        self._spread(None)

    def to(self, node: int) -> Trail:
        if node not in self._known:
            parent, edge = int(self.parent[node]), int(self.edge[node])
            trail = self.to(parent)
            # The graph has an edge only for the kinds of card that can come.
            is_card = isinstance(trail.cursor.now, DealState)
            self._known[node] = trail.follow(self.graph.edge_kinds(trail.cursor.state)[edge][0] if is_card else edge)
        return self._known[node]

    def along(self, node: int) -> list[Trail]:
        """Each step on the way, from the first."""
        parent = int(self.parent[node])
        return [*([] if parent == node else self.along(parent)), self.to(node)]

    def cards(self, node: int) -> Seats:
        """Those that show there, with only the suits that can still matter."""
        table, trail = self.graph.table, self.to(node)
        if not table.pools.suited or trail.cursor.state in table.pools.suited:
            return trail.cards

        def plain(card: Card) -> Card:
            return Card(card.rank) if table.pools.is_shared(table.kinds.index(card)) else card

        return {seat: tuple(map(plain, held)) for seat, held in trail.cards.items()}

    def _start_at(self, node: int, trail: Trail) -> None:
        if self.parent[node] < 0:
            self.parent[node], self._known[node] = node, trail

    def _spread(self, only: Choices | None) -> None:
        graph = self.graph
        for number in graph.nodes.order[::-1]:
            state, span = graph.table.states[number], np.array(graph.nodes_of(number))
            operation, reached = graph.nodes.operation[number], self.parent[span] >= 0
            width = 1 if isinstance(state, ChooseState) and state.wager is not None else graph.nodes.width[number]
            for edge in range(0 if operation == SPLIT else width):
                children = graph.children_of_state(number)[:, edge]
                fresh = reached & (self.parent[children] < 0)
                if only is not None and operation == CHOOSE and width > 1:
                    fresh &= only[span] == edge
                self.parent[children[fresh]], self.edge[children[fresh]] = span[fresh], edge

    def _leads_further(self, number: int, node: int) -> bool:
        state = self.graph.table.states[number]
        is_pair = isinstance(state, SplitState) or (isinstance(state, ChooseState) and state.like is not None)
        return is_pair and self.parent[node] >= 0

    def _further(self, trail: Trail) -> Iterator[Trail]:
        state = trail.cursor.now
        if isinstance(state, ChooseState) and state.like is not None:
            yield trail.at(state.like)
        elif isinstance(state, SplitState):
            pair = trail.cards[PLAYER]
            for start, (own, other) in zip(state.next, (pair, pair[::-1]), strict=False):
                hand = trail._replace(cards={**trail.cards, PLAYER: (own,)}).at(start)
                is_out = self.graph.other_cards_seen
                yield hand if is_out else hand.without(self.graph.table.kinds.index(other))
