"""What each way of playing a chart's cell adds to a round, at each running count and one depth, in floats.

The count is taken at the decision, with the hand's own cards seen. So a line of play that has shown s cards there and
goes on to use f more counts for its ways to be dealt, over the orders of s cards among those seen and of f among those
left, times the share of all sets of seen cards that hold those s, lack those f and give the count.
"""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.errors import StudyError
from analyzer.rules.steps import Situation
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.grouped import Grouping
from analyzer.solver.kernels.arrays import Floats, Indices, Integers
from analyzer.solver.layers import Play
from analyzer.strategy.advantage import sequel_nodes
from analyzer.strategy.cells import Cells
from analyzer.strategy.counting.depths import check_depth
from analyzer.strategy.counting.sums import TagSums
from analyzer.strategy.counting.system import Counting
from analyzer.strategy.counting.tags import copies_by_pool, copies_by_tag, too_fine
from analyzer.strategy.plans import Plan

#: The decisions that a hand meets in one cell, each with the action taken.
Route = tuple[tuple[int, int], ...]
#: A term that is this share of the largest is lost in the rounding of their sum.
_LOST = 1e-16
#: The cards that a route may use are rounded up to a multiple of this, so that many routes share the rest.
_SHARED_BY = 12


class CellValues:
    """Of the hands that `played`, a chart's evaluation in floats, brings to a cell before any split."""

    def __init__(self, cells: Cells, played: Evaluation, shoe: Shoe, counting: Counting, left: int) -> None:
        self.cells, self.played, self.counting, self.left = cells, played, counting, left
        model = played.model
        check_depth(model, shoe, left)
        self._sums = sums = TagSums(copies_by_tag(shoe, counting.tags))
        self._seen = sums.size - left
        groups = _tags_of_pools(played, shoe, counting, sums)
        self._grouping = Grouping(model, played.weigher.counts, groups)
        if not self._grouping.fits:
            raise too_fine()
        self._steps_of_pool = np.array(sums.steps)[groups]
        self._paths = played.paths_from_root(0.0) * played.possible
        self._paths[sequel_nodes(cells)[1]] = 0
        self._known: dict[Route, Floats] = {}
        self._untouched = lru_cache(64)(lambda copies: sums.with_cards(np.ones((1, 1)), copies, self._seen))

        ways = self._untouched(tuple(sums.copies))[self._seen]
        self._possible, self._all_ways = np.flatnonzero(ways), ways.sum()
        #: The rest go by running count, lowest first.
        self.chances = ways[self._possible] / self._all_ways
        self.running_counts = [sums.running_count(self._seen, steps) for steps in self._possible.tolist()]
        self.rounded = counting.rounded(np.array([int(each * counting.scale) for each in self.running_counts]), left)

    def frequency(self, cell: Situation) -> float:
        nodes = np.concatenate([self._entries(state) for state in self.cells.states[cell]])
        return float(self._paths[nodes] @ self.played.weights[self.played.graph.nodes.multiset[nodes]])

    def routes(self, cell: Situation, plan: Plan) -> tuple[Route, ...]:
        """Plans that have the same routes play these hands alike."""
        picks = self.cells.picks(cell, plan)
        return tuple(self._route(state, picks) for state in self.cells.states[cell] if len(self._entries(state)))

    def of(self, cell: Situation, plan: Plan) -> Floats:
        """Each includes the chance of its count, and of coming to the cell. Only differences mean anything."""
        for route in self.routes(cell, plan):
            if route not in self._known:
                self._known[route] = self._value(route)
        return sum((self._known[route] for route in self.routes(cell, plan)), np.zeros(len(self.chances)))

    def _entries(self, state: int) -> Indices:
        span = self.played.graph.nodes_of(state)
        return (span.start + np.flatnonzero(self._paths[span.start : span.stop])).astype(np.int32)

    def _route(self, state: int | None, picks: Mapping[int, int | None]) -> Route:
        if state is None or (action := picks.get(state)) is None:
            return ()
        return (state, action), *self._route(self.cells.sequels.get((state, action)), picks)

    def _value(self, route: Route) -> Floats:
        graph, choices = self.played.graph, self.played.choices.copy()
        for state, action in route:
            choices[graph.nodes_of(state).start : graph.nodes_of(state).stop] = action
        follower, nodes = self.played.follower._replace(play=Play(choices)), self._entries(route[0][0])
        shown = graph.nodes.multisets[:, graph.nodes.multiset[nodes]].astype(np.int64)
        sizes, steps = shown.sum(axis=0), self._steps_of_pool @ shown
        found = []
        for size, step in sorted(set(zip(sizes.tolist(), steps.tolist(), strict=True))):
            alike = nodes[(sizes == size) & (steps == step)]
            used, weights = self._grouping.terms(follower.lines_from_all(alike, self._paths[alike]))
            weights *= self._over_orders[0][size] * self._over_orders[1][np.maximum(used.sum(axis=1) - size, 0)]
            found.append((used, weights, np.tile([size, step], (len(used), 1))))
        used, weights, powers = map(np.concatenate, zip(*found, strict=True))
        kept = np.abs(weights) > _LOST * np.abs(weights).max()
        return self._by_count(used[kept], weights[kept], powers[kept]) if kept.any() else 0 * self.chances

    @cached_property
    def _over_orders(self) -> Floats:
        """1 over the orders of so many cards among those seen, and among those left. It is 0 if there are too few."""
        sizes = range(self._grouping.most_cards + 1)
        return np.array(
            [[1 / (math.perm(cards, size) or math.inf) for size in sizes] for cards in (self._seen, self.left)]
        )

    def _by_count(self, used: Integers, weights: Floats, powers: Integers) -> Floats:
        polynomial, most = self._sums.for_used_cards(used, weights, powers)
        rounded_up = np.minimum(-(-most // _SHARED_BY) * _SHARED_BY, self._sums.copies)
        polynomial = self._sums.with_cards(polynomial, rounded_up - most, self._seen)
        untouched = self._untouched(tuple(self._sums.copies - rounded_up))
        rows = [(row, self._seen - cards) for cards, row in enumerate(polynomial)]
        ways = sum(np.convolve(row, untouched[rest]) for row, rest in rows if rest < len(untouched))
        return np.asarray(ways / self._all_ways)[self._possible]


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
