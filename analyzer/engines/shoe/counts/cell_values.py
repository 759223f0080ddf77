"""What each way of playing a chart's cell adds to a round, at each running count and one depth, in floats.

The count is taken at the decision, with the hand's own cards seen. The other seen cards may as well be burnt after the
round. So a line of play counts for its weight in the starting shoe, times the chance that those add up to the rest of
the count once its own cards are out. Each later choice is the best for that count, in split hands too.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import copies_by_tag, too_fine
from analyzer.engines.cells import Cells
from analyzer.engines.interface import Solved
from analyzer.engines.plans import Plan
from analyzer.engines.shoe.advantages import sequel_nodes, sequels_of
from analyzer.engines.shoe.counts.grouped import Grouping, NodeValues
from analyzer.engines.shoe.counts.kernels.burnt import chances_of_sums
from analyzer.engines.shoe.counts.sums import TagSums, copies_by_pool
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.rules.steps import Situation
from analyzer.support.arrays import Floats, Indices, Integers
from analyzer.support.errors import StudyError

#: The decisions that a hand meets in one cell, each with the action taken.
Route = tuple[tuple[int, int], ...]
#: Counts that are rarer than this are left out. All that they could add to a round is lost in its rounding.
_RAREST = 1e-16


class _Arrivals(NamedTuple):
    """Hands at one decision, each with as many cards."""

    nodes: Indices
    paths: Floats
    #: By hand and running count: its column of values, or -1 where its own cards pass the count.
    columns: Integers


class CellValues:
    """Of the hands that `played`, a chart's evaluation in floats, brings to a cell before any split."""

    def __init__(self, cells: Cells, solved: Solved, shoe: Shoe, counting: Counting, left: int) -> None:
        self.solved, played = solved, evaluation_of(solved)
        self.cells, self.played, self.counting, self.left = cells, played, counting, left
        self._sums = sums = TagSums(copies_by_tag(shoe, counting.tags))
        self._seen = sums.size - left
        groups = _tags_of_pools(played, shoe, counting, sums)
        self._grouping = Grouping(played, groups)
        if not self._grouping.fits:
            raise too_fine()
        self._steps_of_pool = np.array(sums.steps)[groups]
        self._paths = played.paths_from_root(0.0) * played.possible
        self._paths[sequel_nodes(played.graph, cells.decisions)[1]] = 0
        self._entries = cache(self._find_entries)
        #: A column's cells lead to much the same hands, so they are valued together, by the first thread to ask.
        self._by_column: dict[str, dict[Route, Floats]] = {}
        self._locks = {cell.column: threading.Lock() for cell in cells.keys}

        ways = sums.with_cards(np.ones((1, 1)), sums.copies, self._seen)[self._seen]
        self._possible = np.flatnonzero(ways > _RAREST * ways.sum())
        #: The rest go by running count, lowest first.
        self.chances = ways[self._possible] / ways.sum()
        self.running_counts = [sums.running_count(self._seen, steps) for steps in self._possible.tolist()]
        self.rounded = counting.rounded(np.array([int(each * counting.scale) for each in self.running_counts]), left)

    def frequency(self, cell: Situation) -> float:
        nodes = np.concatenate([self._entries(state) for state in self.cells.keys[cell]])
        return float(self._paths[nodes] @ self.played.weights[self.played.graph.nodes.multiset[nodes]])

    def routes(self, cell: Situation, plan: Plan) -> tuple[Route, ...]:
        """Plans that have the same routes play these hands alike."""
        picks = self.cells.picks(cell, plan)
        return tuple(self._route(state, picks) for state in self.cells.keys[cell] if len(self._entries(state)))

    def of(self, cell: Situation, plan: Plan) -> Floats:
        """Each includes the chance of its count, and of coming to the cell. Only differences mean anything."""
        with self._locks[cell.column]:
            if cell.column not in self._by_column:
                self._by_column[cell.column] = self._value_routes(cell.column)
        known = self._by_column[cell.column]
        return sum((known[route] for route in self.routes(cell, plan)), np.zeros(len(self.chances)))

    def _find_entries(self, state: int) -> Indices:
        span = self.played.graph.nodes_of(state)
        return (span.start + np.flatnonzero(self._paths[span.start : span.stop])).astype(np.int32)

    def _route(self, state: int | None, picks: Mapping[int, int | None]) -> Route:
        if state is None or (action := picks.get(state)) is None:
            return ()
        return (state, action), *self._route(self.cells.decisions[state].sequels.get(action), picks)

    def _value_routes(self, column: str) -> dict[Route, Floats]:
        nodes, known = self.played.graph.nodes, defaultdict[Route, Floats](lambda: np.zeros(len(self.chances)))
        states = (state for cell, states in self.cells.keys.items() if cell.column == column for state in states)
        entries = np.concatenate(list(map(self._entries, states)))
        shown = nodes.multisets[:, nodes.multiset[entries]].astype(np.int64)
        sizes, steps = shown.sum(axis=0), self._steps_of_pool @ shown
        for size in np.unique(sizes[sizes <= self._seen]).tolist():
            alike, burnt_steps = entries[sizes == size], self._possible - steps[sizes == size, None]
            wanted = range(max(burnt_steps.min(), 0), max(burnt_steps.max(), 0) + 1)
            factors = partial(chances_of_sums, self._sums.copies, self._sums.steps, self._seen - size, wanted)
            values = self._grouping.best_values(alike, factors)
            columns = np.maximum(burnt_steps - wanted.start, -1)
            for state in np.unique(nodes.state[alike]).tolist():
                own = nodes.state[alike] == state
                for route, gain in self._gains(
                    values, state, _Arrivals(alike[own], self._paths[alike[own]], columns[own])
                ):
                    known[route] += gain
        return known

    def _gains(self, values: NodeValues, state: int, hands: _Arrivals) -> Iterator[tuple[Route, Floats]]:
        """For each route from a decision: what it gains over the best for each count, which is 0 or less."""
        graph = self.played.graph
        for action, children in enumerate(graph.children_of_state(state)[hands.nodes - graph.nodes.first[state]].T):
            gaps = np.take_along_axis(values.of(children) - values.of(hands.nodes), hands.columns, axis=1)
            gain = hands.paths @ (gaps * (hands.columns >= 0))
            yield ((state, action),), gain
            if (sequel := self.cells.decisions[state].sequels.get(action)) is not None:
                later = self._gains(values, sequel, hands._replace(nodes=sequels_of(graph, children, sequel)))
                yield from ((((state, action), *route), gain + more) for route, more in later)


def _tags_of_pools(played: Evaluation, shoe: Shoe, counting: Counting, sums: TagSums) -> list[int]:
    """Each one's place among the shoe's tags."""
    by_pool = copies_by_pool(played.model, counting.tags, shoe)
    for copies, kinds in zip(by_pool, played.graph.table.pools.members, strict=True):
        if len(copies) > 1:
            raise StudyError(
                f"Indices cannot be found for tags that tell {played.graph.table.kinds.cards[kinds[0]]} from the "
                "cards that play like it. Give them one tag."
            )
    return [sums.tags.index(min(copies, default=sums.tags[0])) for copies in by_pool]
