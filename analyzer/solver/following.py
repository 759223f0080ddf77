"""Following a strategy forward through the graph, to the endings that it reaches."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.solver.fine import FineNodes, Steps
from analyzer.solver.graph import Graph
from analyzer.solver.kernels.arrays import SPLIT, Choices, Floats, Indices
from analyzer.solver.kernels.forward import frontier_for, reach
from analyzer.solver.kernels.lanes import LANES
from analyzer.solver.weighing import Number


class Reached(NamedTuple):
    """Endings, with the paths to each when 0, 1, 2... more cards of `kind` are gone too."""

    endings: Indices
    paths: Floats
    kind: int
    #: What a path counts for. It is 1 unless the paths come through fine nodes.
    scale: Number = Fraction(1)


class Splits(NamedTuple):
    """A split that is reached, or several that differ only in their marks."""

    nodes: Indices
    #: To each. A path counts as `scale` times the chance of its split's marks.
    paths: Floats
    scale: Number = Fraction(1)


def reach_from(graph: Graph, choices: Choices, sources: Indices, weights: Floats) -> tuple[Indices, Floats]:
    """The endings and splits that `sources` lead to, and the paths to each, a row of `weights` for each source."""
    return reach(graph.nodes, choices, sources, np.ascontiguousarray(weights), frontier_for(graph.nodes))


def reach_each(graph: Graph, choices: Choices, sources: Indices) -> Iterator[tuple[Indices, Floats]]:
    """As `reach_from`, for a batch of the sources at a time, with a column of paths for each."""
    for start in range(0, len(sources), LANES):
        batch = sources[start : start + LANES]
        yield reach_from(graph, choices, batch, np.eye(len(batch)))


class Follower(NamedTuple):
    graph: Graph
    choices: Choices
    #: One shoe's, by multiset. With them, what that shoe cannot deal is left out.
    weights: Floats | None = None
    #: A graph that has fine nodes can be followed only in a shoe.
    fine: FineNodes | None = None

    def follow(self, node: int) -> tuple[list[Reached], list[Splits]]:
        """The endings that a node leads to without splitting, and the splits."""
        source = np.array([node], np.int32)
        if self.fine is None or node < self.fine.marks.first_node:
            return self._follow_pooled(source, np.ones((1, 1)), Fraction(1))
        if not (chance := self.fine.chance_at(node)):
            return [], []
        return self._follow_fine(source, np.ones((1, 1)), 1 / chance)

    def follow_hands(self, group: Splits, weights: Floats) -> list[Reached]:
        """The endings of some splits' hands, weighted by a table from `splits`."""
        by_edge = np.concatenate([self.graph.hands_of_edges(split) for split in group.nodes])
        return self._hands(group, by_edge @ weights[:, self.graph.split_method.other_cards_seen :])

    def lines_from(self, node: int) -> Iterator[Reached]:
        """All the endings that make up a node's value: those without a split, and then each split's."""
        return self._all_lines(*self.follow(node))

    def lines_from_all(self, sources: Indices, paths: Floats) -> Iterator[Reached]:
        """Likewise for some nodes of one state, in floats, with their `paths` from the root."""
        if self.fine is None or sources[0] < self.fine.marks.first_node:
            return self._all_lines(*self._follow_pooled(sources, paths[:, None], Fraction(1)))
        unmarked = paths / self.fine.chances[self.fine.known(sources)]
        return self._all_lines(*self._follow_fine(sources, unmarked[:, None], Fraction(1)))

    def _all_lines(self, unsplit: list[Reached], found: list[Splits]) -> Iterator[Reached]:
        nodes = self.graph.nodes
        yield from unsplit
        for group in found:
            rows = [
                nodes.split_weights[nodes.split_start[state] :][: nodes.width[state]]
                for state in nodes.state[group.nodes]
            ]
            yield from self._hands(group, np.concatenate(rows))

    def _follow_pooled(self, sources: Indices, weights: Floats, scale: Number) -> tuple[list[Reached], list[Splits]]:
        nodes = self.graph.nodes
        finals, paths = reach_from(self.graph, self.choices, sources, weights)
        possible = self._is_possible(finals)
        finals, paths = finals[possible], paths[possible]
        is_split = nodes.operation[nodes.state[finals]] == SPLIT
        unsplit = Reached(finals[~is_split], paths[~is_split], int(self.graph.houses.ladder_kind[0]), scale)
        return [unsplit], [Splits(finals[at : at + 1], paths[at], scale) for at in np.flatnonzero(is_split)]

    def _follow_fine(self, sources: Indices, weights: Floats, scale: Number) -> tuple[list[Reached], list[Splits]]:
        assert self.fine is not None
        lines = self.fine.descend(Steps(sources, self.fine.known(sources), np.arange(len(sources))), self.choices)
        is_fine = lines.nodes >= self.fine.marks.first_node
        to_splits = weights[lines.origins[is_fine], 0]
        unsplit, found = list[Reached](), list(self._grouped(lines.nodes[is_fine], to_splits, scale))
        for entries, paths, share in self._entering(lines.only(~is_fine), weights):
            reached, pooled_splits = self._follow_pooled(entries, paths, share * scale)
            unsplit, found = unsplit + reached, found + pooled_splits
        return unsplit, found

    def _is_possible(self, nodes: Indices) -> np.ndarray:
        if self.weights is None:
            return np.ones(len(nodes), bool)
        return np.asarray(self.weights[self.graph.nodes.multiset[nodes]] != 0)

    def _hands(self, group: Splits, by_edge: Floats) -> list[Reached]:
        """`by_edge` has a row for each edge of each of the splits."""
        graph, first = self.graph, int(group.nodes[0])
        kind = int(graph.nodes.split_kind[graph.nodes.state[first]])
        if self.fine is None or first < self.fine.marks.first_node:
            paths = by_edge * group.paths[0]
            return [Reached(*reach_from(graph, self.choices, graph.children(first), paths), kind, group.scale)]
        hands = self.fine.edges_of(group.nodes)
        lines = self.fine.descend(hands.apart(), self.choices)
        return [
            Reached(*reach_from(graph, self.choices, sources, paths), kind, scale * group.scale)
            for sources, paths, scale in self._entering(lines, by_edge * group.paths[hands.origins, None])
        ]

    def _entering(self, lines: Steps, paths: Floats) -> Iterator[tuple[Indices, Floats, Number]]:
        """The nodes at which lines forget their marks, with weights that the kernels can take and their scale."""
        assert self.fine is not None
        entries, weights = self.fine.by_node(lines, paths)
        for part, scale in weights.parts():
            if (used := part.any(axis=1)).any():
                yield entries[used], part[used], scale

    def _grouped(self, fine_splits: Indices, weights: Floats, scale: Number) -> Iterator[Splits]:
        graph, groups = self.graph, defaultdict(list)
        possible = self._is_possible(fine_splits)
        found, split_of_line = np.unique(fine_splits[possible], return_inverse=True)
        paths = np.bincount(split_of_line, weights[possible]).astype(np.float64)
        for at, split in enumerate(found.tolist()):
            number = int(graph.nodes.state[split])
            state = graph.table.splitting(number)
            groups[graph.nodes.multiset[split], state.kinds, state.most, id(graph.joint_houses[number])].append(at)
        return (Splits(found[places], paths[places], scale) for places in groups.values())
