"""Following a strategy forward through the graph, to the terminal nodes that it reaches and the paths to each.

The kernel `reach` follows the nodes that are not suited. This module takes lines through the suited nodes before those,
and through splits, whose hands start with the coefficients of `splits/coefficients.py` as their paths.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import NO_HAND, SPLIT
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER, Play
from analyzer.engines.shoe.kernels.forward import frontier_for, reach
from analyzer.engines.shoe.solver.suited import Steps, SuitedNodes
from analyzer.engines.shoe.splits.coefficients import mean_coefficients
from analyzer.engines.shoe.splits.layers import Layer
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Choices, Counts, Flags, Floats, Indices
from analyzer.support.numbers import Number


class Reached(NamedTuple):
    """Terminal nodes that a strategy reaches."""

    terminals: Indices
    #: By terminal node, and by 0, 1, 2... more cards of `kind` removed.
    paths: Floats
    kind: int
    #: What each path counts for. It is 1 unless the paths come through suited nodes.
    scale: Number = Fraction(1)


class Splits(NamedTuple):
    """A split that a strategy reaches, or several that differ only in their suits seen."""

    nodes: Indices
    #: By split. A path counts as `scale` times the chance of its split's suits seen.
    paths: Floats
    scale: Number = Fraction(1)


class Hands(NamedTuple):
    """Finished hands: each one's terminal state, and a row of the cards removed, other hands' pair cards included."""

    states: Indices
    cards: Counts


def hands_at(graph: Graph, terminals: Indices, kind: int = 0, more: Sequence[int] = (0,)) -> Hands:
    """The hands of these terminal nodes, with more cards of one kind removed: all, for each of `more` in turn."""
    nodes = graph.nodes
    cards = np.tile(nodes.multisets[:, nodes.multiset[terminals]].T, (len(more), 1))
    cards[:, kind] += np.repeat(np.array(more, np.uint8), len(terminals))
    return Hands(np.tile(nodes.state[terminals], len(more)), np.ascontiguousarray(cards))


def finished_hands(graph: Graph, lines: Iterable[Reached]) -> tuple[Hands, Floats, Floats]:
    """The finished hands that some lines of play end in, the paths to each, and the scale of those paths."""
    parts = [(*hands_at(graph, np.zeros(0, np.int32)), np.zeros(0), np.zeros(0))]
    for reached in lines:
        paths = reached.paths.T.ravel()
        states, cards = hands_at(graph, reached.terminals, reached.kind, range(reached.paths.shape[1]))
        used = np.flatnonzero(paths)
        parts.append((states[used], cards[used], paths[used], np.full(len(used), float(reached.scale))))
    states, cards, paths, scales = map(np.concatenate, zip(*parts, strict=True))
    return Hands(states, cards), paths, scales


def reach_from(graph: Graph, choices: Choices, sources: Indices, paths: Floats) -> tuple[Indices, Floats]:
    """The terminal nodes and splits that `sources` lead to, and the paths to each. `paths` has a row by source."""
    return reach(graph.nodes, choices, sources, np.ascontiguousarray(paths), frontier_for(graph.nodes))


def reach_each(graph: Graph, choices: Choices, sources: Indices) -> Iterator[tuple[Indices, Floats]]:
    """As `reach_from`, for LANES of the sources at a time, with each source's paths in a column of their own."""
    for start in range(0, len(sources), LANES):
        batch = sources[start : start + LANES]
        yield reach_from(graph, choices, batch, np.eye(len(batch)))


def _joined(parts: list[Reached]) -> Reached:
    """Parts of one kind and scale, as one. A terminal node that several of them reach is then valued just once."""
    if len(parts) == 1:
        return parts[0]
    terminals = np.sort(np.concatenate([part.terminals for part in parts]))
    terminals = terminals[np.diff(terminals, prepend=-1) != 0]
    paths = np.zeros((len(terminals), parts[0].paths.shape[1]))
    for part in parts:
        paths[terminals.searchsorted(part.terminals)] += part.paths
    return Reached(terminals[::-1].copy(), paths[::-1].copy(), parts[0].kind, parts[0].scale)


class ForwardPass(NamedTuple):
    """A play, ready to be followed from any node."""

    graph: Graph
    play: Play
    #: One shoe's weights, by multiset. If they are given, what that shoe cannot deal is left out.
    weights: Floats | None = None
    #: This is needed if the graph has suited nodes, since their paths depend on the shoe.
    suited: SuitedNodes | None = None

    @property
    def choices(self) -> Choices:
        return self.play.choices

    def follow(self, node: int, paths: Floats | None = None) -> tuple[list[Reached], list[Splits]]:
        """The terminal nodes that a node leads to without splitting, and the splits that it leads to.

        The node starts with one path, or with the row `paths`.
        """
        source, rows = np.array([node], np.int32), np.ones((1, 1)) if paths is None else paths[None]
        if self.suited is None or node < self.suited.suits_seen.first_node:
            return self._follow_pooled(source, rows, Fraction(1))
        if not (chance := self.suited.chance_at(node)):
            return [], []
        return self._follow_suited(source, rows, 1 / chance)

    def lines_in_layer(self, node: int, number: int) -> list[Reached]:
        """The lines that make up the value of a split hand's node, in the layer of this number.

        With NO_LAYER this is `lines_from`.
        """
        if number == NO_LAYER:
            return list(self.lines_from(node))
        layer = Layer.numbered(number)
        unsplit, _ = self._replace(play=Play(self.play.in_layer(number))).follow(node, layer.coefficients)
        return [reached._replace(kind=layer.pool) for reached in unsplit]

    def most_hands(self, group: Splits) -> int:
        return self.graph.most_hands(self.choices, int(group.nodes[0]))

    def ways_of_playing(self, group: Splits) -> list[tuple[Choices, Flags]]:
        """The distinct choices by which these splits' hands are played.

        Each comes with a flag by kind of hand (`splits/coefficients.py`), for whether that hand is played by it.
        """
        if not len(self.play.exceptions):
            return [(self.choices, np.ones(NO_HAND + 1, bool))]
        state = self.graph.nodes.state[group.nodes[0]]
        layers = self.graph.layers_of_hands(state)[self.most_hands(group)].tolist()
        exceptions = {layer: self.play.of_layer(layer).tobytes() for layer in set(layers)}
        by_hand = [exceptions[layer] for layer in (*layers, layers[0])]
        return [
            (self.play.in_layer(layers[by_hand.index(way)]), np.array([each == way for each in by_hand]))
            for way in dict.fromkeys(by_hand)
        ]

    def follow_hands(self, group: Splits, coefficients: Floats) -> list[Reached]:
        """The lines of these splits' hands. `coefficients` is a table from `splits/coefficients.py`."""
        by_edge = np.concatenate([self.graph.hands_of_edges(split) for split in group.nodes])
        coefficients, by_scale = coefficients[:, self.graph.other_cards_seen :], defaultdict(list)
        for choices, is_played_so in self.ways_of_playing(group):
            for reached in self._hands(group, choices, by_edge @ (coefficients * is_played_so[:, None])):
                by_scale[reached.scale].append(reached)
        return [_joined(parts) for parts in by_scale.values()]

    def lines_from(self, node: int) -> Iterator[Reached]:
        """The lines that make up a node's value: those without a split, and then those of each split's hands."""
        unsplit, found = self.follow(node)
        yield from unsplit
        for group in found:
            yield from self.follow_hands(group, mean_coefficients(self.most_hands(group)))

    def _follow_pooled(self, sources: Indices, rows: Floats, scale: Number) -> tuple[list[Reached], list[Splits]]:
        """As `follow`, from sources that are not suited, each with its row of paths."""
        nodes = self.graph.nodes
        found, paths = reach_from(self.graph, self.choices, sources, rows)
        possible = self._is_possible(found)
        found, paths = found[possible], paths[possible]
        is_split = nodes.operation[nodes.state[found]] == SPLIT
        unsplit = Reached(found[~is_split], paths[~is_split], int(self.graph.polynomials.varied_kind[0]), scale)
        return [unsplit], [Splits(found[at : at + 1], paths[at], scale) for at in np.flatnonzero(is_split)]

    def _follow_suited(self, sources: Indices, rows: Floats, scale: Number) -> tuple[list[Reached], list[Splits]]:
        """As `follow`, from suited sources. A line that is still suited when it stops has come to a split."""
        assert self.suited is not None
        lines = self.suited.descend(Steps(sources, self.suited.known(sources), np.arange(len(sources))), self.choices)
        is_suited = lines.nodes >= self.suited.suits_seen.first_node
        to_splits = rows[lines.origins[is_suited], 0]
        unsplit, found = list[Reached](), list(self._grouped(lines.nodes[is_suited], to_splits, scale))
        for entries, paths, share in self._entering(lines.only(~is_suited), rows):
            reached, pooled_splits = self._follow_pooled(entries, paths, share * scale)
            unsplit, found = unsplit + reached, found + pooled_splits
        return unsplit, found

    def _is_possible(self, nodes: Indices) -> np.ndarray:
        if self.weights is None:
            return np.ones(len(nodes), bool)
        return np.asarray(self.weights[self.graph.nodes.multiset[nodes]] != 0)

    def _hands(self, group: Splits, choices: Choices, by_edge: Floats) -> list[Reached]:
        """The lines of the splits' hands under one set of choices. `by_edge` has a row of paths for each edge."""
        graph, first = self.graph, int(group.nodes[0])
        kind = int(graph.nodes.split_kind[graph.nodes.state[first]])
        if self.suited is None or first < self.suited.suits_seen.first_node:
            used = by_edge.any(axis=1)
            sources, paths = graph.children(first)[used], by_edge[used] * group.paths[0]
            return [Reached(*reach_from(graph, choices, sources, paths), kind, group.scale)]
        hands = self.suited.edges_of(group.nodes)
        lines = self.suited.descend(hands.apart().only(np.flatnonzero(by_edge.any(axis=1))), choices)
        return [
            Reached(*reach_from(graph, choices, sources, paths), kind, scale * group.scale)
            for sources, paths, scale in self._entering(lines, by_edge * group.paths[hands.origins, None])
        ]

    def _entering(self, lines: Steps, paths: Floats) -> Iterator[tuple[Indices, Floats, Number]]:
        """The nodes at which these lines leave the suited nodes, in parts that each have whole paths and a scale."""
        assert self.suited is not None
        entries, paths_of_entries = self.suited.by_node(lines, paths)
        for part, scale in paths_of_entries.parts():
            if (used := part.any(axis=1)).any():
                yield entries[used], part[used], scale

    def _grouped(self, suited_splits: Indices, paths_of_lines: Floats, scale: Number) -> Iterator[Splits]:
        """Gather the splits that some lines come to, in groups whose splits differ only in their suits seen."""
        graph, groups = self.graph, defaultdict(list)
        possible = self._is_possible(suited_splits)
        found, split_of_line = np.unique(suited_splits[possible], return_inverse=True)
        paths = np.bincount(split_of_line, paths_of_lines[possible]).astype(np.float64)
        for at, split in enumerate(found.tolist()):
            number = int(graph.nodes.state[split])
            pair_kinds, most = graph.table.split_state(number).kinds, graph.most_hands(self.choices, split)
            hands = pair_kinds, most, graph.layers.starts[number]
            groups[graph.nodes.multiset[split], hands, id(graph.shared_polynomials[number])].append(at)
        return (Splits(found[places], paths[places], scale) for places in groups.values())
