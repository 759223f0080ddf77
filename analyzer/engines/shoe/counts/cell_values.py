"""What each way to play a chart's cell adds to a round, at each running count of one depth, in floats.

The count is taken at the decision, so the discards must add up to it less the tags of the cards that show. Hands that
show as many cards have as many discards. One backward pass values all of those hands, at all the counts at once.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, copies_by_tag
from analyzer.engines.counts import CellValues, PossibleActions, Route
from analyzer.engines.interface import DecisionKey, Solved
from analyzer.engines.shoe.charts.gains import sequel_nodes, sequels_of
from analyzer.engines.shoe.counts.best_play import FactoredValues, NodeValues
from analyzer.engines.shoe.counts.by_tags import copies_by_pool
from analyzer.engines.shoe.counts.exhaustion import CountedCardsLeft, usual_depth
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction
from analyzer.engines.shoe.exhaustion.chance import PlayByState
from analyzer.engines.shoe.kernels.arrays import CHOOSE
from analyzer.engines.shoe.kernels.discards import chances_of_exponents
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.support.arrays import Floats, Indices, Integers
from analyzer.support.errors import RunOutError, StudyError

#: Counts that are rarer than this are left out. They could not add 1e-12 to what one cell gains in a round.
_RAREST = 1e-11


class _Hands(NamedTuple):
    """Hands at one decision that all show as many cards."""

    nodes: Indices
    #: In how many orders the chart's play comes to each.
    paths: Floats
    #: By hand and running count: its column of `NodeValues`, or -1 where no discards could make up that count.
    columns: Integers


class ShoeCellValues(CellValues):
    """For the chart that `solved` plays. A column of the chart is valued when one of its routes is first asked for."""

    def __init__(self, solved: Solved, counting: Counting, left: int | None) -> None:
        self._played = played = evaluation_of(solved)
        self._graph, self._decisions, self._tags = played.graph, solved.engine.decisions, counting.tags
        charted = PlayByState(played.graph.table.root, {key: {action} for key, action in (solved.policy or {}).items()})
        self.left = left or usual_depth(played.model, solved.shoe, lambda: charted)
        self._cards_left = self._cards_before_the_deal(solved.shoe, charted)

        self._function = function = GeneratingFunction(copies_by_tag(solved.shoe, counting.tags))
        self._seen = function.size - self.left
        ways = function.float_ways(self._seen)[self._seen]
        #: By running count: the sum of the exponents of all the cards seen.
        self._exponents = np.flatnonzero(ways > _RAREST * ways.sum())
        self.chances = ways[self._exponents] / ways.sum()
        self.running_counts = [function.sum_of_tags(self._seen, each) for each in self._exponents.tolist()]

        tag_of_pool = _tag_of_each_pool(played.model, solved.shoe, counting.tags, function)
        self._exponent_of_pool = np.array(function.exponents)[tag_of_pool]
        self._factored = FactoredValues(played, tag_of_pool)
        #: By node: the paths that enter a cell there. A sequel is in its cell already.
        self._paths = played.paths_from_root(0.0) * played.possible
        self._paths[sequel_nodes(played.graph, self._decisions)[1]] = 0
        self._entries = cache(self._find_entries)
        #: The cells of one column of the chart lead to much the same hands, so the first thread to ask values them all.
        self._by_column: dict[str, dict[Route, Floats]] = {}
        self._locks = {decision.situation.column: threading.Lock() for decision in self._decisions.values()}

    def probability(self, decision: DecisionKey) -> float:
        nodes = self._entries(decision)
        return float(self._paths[nodes] @ self._played.weights[self._graph.nodes.multiset[nodes]])

    def gains(self, route: Route) -> Floats:
        if not route:
            return np.zeros(len(self.chances))
        column = self._decisions[route[0][0]].situation.column
        with self._locks[column]:
            if column not in self._by_column:
                self._by_column[column] = self._gains_in_column(column)
        return self._by_column[column][route]

    def run_out_bound(self, plays: Iterable[PossibleActions]) -> float | None:
        return self._cards_left.accepted_mean_bound(PlayByState(self._graph.table.root, each) for each in plays)

    def _cards_before_the_deal(self, shoe: Shoe, charted: PlayByState) -> CountedCardsLeft:
        """The round began with the cards left and those that show at a decision. It is refused if they are too few."""
        nodes = self._graph.nodes
        at_decisions = nodes.multiset[nodes.operation[nodes.state] == CHOOSE]
        showing = int(nodes.multisets.sum(axis=0)[at_decisions].min())
        cards = CountedCardsLeft(self._played.model, shoe, self._tags, self.left + showing)
        try:
            cards.accepted_mean_bound([charted])
        except RunOutError as error:
            raise RunOutError(f"The round began with the {showing} cards that show as well. {error}") from None
        return cards

    def _find_entries(self, decision: DecisionKey) -> Indices:
        """The nodes at which hands enter a cell by this decision."""
        span = self._graph.nodes_of(decision)
        return (span.start + np.flatnonzero(self._paths[span.start : span.stop])).astype(np.int32)

    def _gains_in_column(self, column: str) -> dict[Route, Floats]:
        nodes, gains = self._graph.nodes, defaultdict[Route, Floats](lambda: np.zeros(len(self.chances)))
        keys = (key for key, decision in self._decisions.items() if decision.situation.column == column)
        entries = np.concatenate(list(map(self._entries, keys)))
        shown = nodes.multisets[:, nodes.multiset[entries]].astype(np.int64)
        sizes, of_shown = shown.sum(axis=0), self._exponent_of_pool @ shown
        for size in np.unique(sizes[sizes <= self._seen]).tolist():
            alike, of_discards = entries[sizes == size], self._exponents - of_shown[sizes == size, None]
            wanted = range(max(of_discards.min(), 0), max(of_discards.max(), 0) + 1)
            copies, exponents = self._function.copies, self._function.exponents
            factors = partial(chances_of_exponents, copies, exponents, self._seen - size, wanted)
            values = self._factored.of_best_play(alike, factors)
            columns = np.maximum(of_discards - wanted.start, -1)
            for key in np.unique(nodes.state[alike]).tolist():
                own = nodes.state[alike] == key
                for route, gain in self._routes(values, key, _Hands(alike[own], self._paths[alike[own]], columns[own])):
                    gains[route] += gain
        return gains

    def _routes(self, values: NodeValues, key: DecisionKey, hands: _Hands) -> Iterator[tuple[Route, Floats]]:
        """Each route from a decision, with what it gains over the best play for each count, which is 0 or less."""
        graph = self._graph
        for action, children in enumerate(graph.children_of_state(key)[hands.nodes - graph.nodes.first[key]].T):
            gaps = np.take_along_axis(values.of(children) - values.of(hands.nodes), hands.columns, axis=1)
            gain = hands.paths @ (gaps * (hands.columns >= 0))
            yield ((key, action),), gain
            if (sequel := self._decisions[key].sequels.get(action)) is not None:
                later = self._routes(values, sequel, hands._replace(nodes=sequels_of(graph, children, sequel)))
                yield from ((((key, action), *route), gain + more) for route, more in later)


def _tag_of_each_pool(model: Model, shoe: Shoe, tags: Tags, function: GeneratingFunction) -> list[int]:
    """As a place in `function.tags`. A pool whose cards have several tags is refused."""
    by_pool, table = copies_by_pool(model, tags, shoe), model.graph.table
    for copies, kinds in zip(by_pool, table.pools.members, strict=True):
        if len(copies) > 1:
            raise StudyError(
                f"Indices cannot be found for tags that tell {table.kinds.cards[kinds[0]]} from the "
                "cards that play like it. Give them one tag."
            )
    return [function.tags.index(min(copies, default=function.tags[0])) for copies in by_pool]
