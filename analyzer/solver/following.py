"""Following a strategy forward through the graph, to the endings that it reaches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.solver.graph import Graph
from analyzer.solver.kernels.arrays import SPLIT, Choices, Floats, Indices
from analyzer.solver.kernels.forward import frontier_for, reach


class Reached(NamedTuple):
    """Endings, with the paths to each when 0, 1, 2... more cards of `kind` are gone too."""

    endings: Indices
    paths: Floats
    kind: int


def reach_from(graph: Graph, choices: Choices, sources: Indices, weights: Floats) -> tuple[Indices, Floats]:
    """The endings and splits that `sources` lead to, and the paths to each, a row of `weights` for each source."""
    return reach(graph.nodes, choices, sources, weights, frontier_for(graph.nodes))


def follow(
    graph: Graph, choices: Choices, node: int, weights: Floats | None = None
) -> tuple[Reached, dict[int, float]]:
    """The endings that a node leads to without splitting, and the paths to each split.

    Given one shoe's `weights` by multiset, it leaves out those that the shoe cannot deal.
    """
    nodes = graph.nodes
    finals, paths = reach_from(graph, choices, np.array([node], np.int32), np.ones((1, 1)))
    if weights is not None:
        possible = weights[nodes.multiset[finals]] != 0
        finals, paths = finals[possible], paths[possible]
    is_split = nodes.operation[nodes.state[finals]] == SPLIT
    splits = dict(zip(finals[is_split].tolist(), paths[is_split, 0].tolist(), strict=True))
    return Reached(finals[~is_split], paths[~is_split], int(graph.houses.ladder_kind[0])), splits


def follow_hands(graph: Graph, choices: Choices, split: int, weights: Floats) -> Reached:
    """The endings of a split's hands, weighted by a table from `splits`."""
    nodes, seen = graph.nodes, graph.split_method.other_cards_seen
    endings, paths = reach_from(graph, choices, graph.split_hands(split), weights[:, seen:].copy())
    return Reached(endings, paths, int(nodes.split_kind[nodes.state[split]]))


def lines_from(graph: Graph, choices: Choices, node: int, weights: Floats | None = None) -> Iterator[Reached]:
    """All the endings that make up a node's value: those without a split, and then each split's."""
    nodes = graph.nodes
    unsplit, splits = follow(graph, choices, node, weights)
    yield unsplit
    for split, paths in splits.items():
        state, hands = nodes.state[split], graph.children(split)
        polynomials = nodes.split_weights[nodes.split_start[state] :][: len(hands)] * paths
        yield Reached(*reach_from(graph, choices, hands, polynomials), int(nodes.split_kind[state]))
