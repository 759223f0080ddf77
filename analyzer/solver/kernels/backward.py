"""The backward pass, in floats: the value of every node, and the choice at every decision.

A node's value is its weight times its expected gain over the base settlement. So a draw is the plain sum
of its children, and a node that the shoe cannot reach is worth 0.
"""

import numpy as np

from analyzer.solver.kernels.arrays import (
    CHOOSE,
    FREE,
    NULL,
    SUM,
    Choices,
    Counts,
    Floats,
    Houses,
    Indices,
    Integers,
    Ladders,
    Nodes,
)
from analyzer.solver.kernels.compiler import helper, kernel, leaf
from analyzer.solver.kernels.forward import lay_out, reach
from analyzer.solver.kernels.house import Workspace, value_columns, value_ladders, workspace
from analyzer.solver.kernels.lanes import unsigned
from analyzer.solver.kernels.ring import Ring, prepare

#: Floats this close are taken for a tie, which goes to the earlier action.
TIE = 1e-13
#: Far above any rounding error in the value of one ending.
_PLAIN_LOSS = 1e-4


@leaf
def _weight(multisets: Counts, column: int, ring: Ring) -> float:
    weight, cards = 1.0, unsigned(0)
    for kind in range(unsigned(len(multisets))):
        copies = multisets[kind, unsigned(column)]
        weight *= ring.falling[kind, copies]
        cards += copies
    return float(weight * ring.tail[cards])


@leaf
def _sum_children(nodes: Nodes, state: int, values: Floats) -> None:
    width, edge = unsigned(nodes.width[state]), unsigned(nodes.edge_start[state])
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        total = 0.0
        for child in range(edge, edge + width):
            total += values[unsigned(nodes.edges[child])]
        values[node] = total
        edge += width


@leaf
def _choose(nodes: Nodes, state: int, weights: Floats, choices: Choices, values: Floats) -> None:
    edges, width = nodes.edges, unsigned(nodes.width[state])
    edge, judge = unsigned(nodes.edge_start[state]), unsigned(nodes.judge_start[state])
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        if choices[node] == FREE:
            margin = TIE * weights[unsigned(nodes.multiset[node])]
            choice, to_beat = unsigned(0), -np.inf
            for action in range(width):
                value = values[unsigned(edges[judge + action])]
                choice = action if value > to_beat else choice
                to_beat = value + margin if value > to_beat else to_beat
            choices[node] = choice
        values[node] = values[unsigned(edges[edge + unsigned(choices[node])])]
        edge += width
        judge += width


@helper
def _split_value(
    nodes: Nodes, houses: Houses, ring: Ring, gains: Floats, choices: Choices, node: int, space: Workspace
) -> float:
    state = nodes.state[node]
    width, row = nodes.width[state], nodes.split_start[state]
    edge = nodes.edge_start[state] + (node - nodes.first[state]) * width
    endings, paths = reach(nodes, choices, nodes.edges[edge : edge + width], nodes.split_weights[row : row + width])
    states, columns = lay_out(nodes, houses, endings, paths, nodes.split_kind[state])
    return value_columns(houses, ring, columns, states, gains, space)


@kernel
def evaluate(
    nodes: Nodes, houses: Houses, ladders: Ladders, counts: Integers, infinite: bool, gains: Floats, choices: Choices
) -> tuple[Floats, Floats]:
    """Every node's value and every multiset's weight. FREE `choices` are replaced by the best ones."""
    ring = prepare(counts, infinite, 0.0, nodes.depth + ladders.tallest)
    space = workspace(houses, ring, nodes.split_weights.shape[1])
    weights = np.empty(nodes.multisets.shape[1])
    for column in range(len(weights)):
        weights[column] = _weight(nodes.multisets, column, ring)
    values = np.full(len(nodes.state), -np.inf)  # So a node that is left out is never chosen.
    values[NULL] = 0.0
    value_ladders(houses, ring, ladders, gains, space, values)
    for state in nodes.order:
        if nodes.operation[state] == SUM:
            _sum_children(nodes, state, values)
        elif nodes.operation[state] == CHOOSE:
            _choose(nodes, state, weights, choices, values)
        else:
            for node in range(nodes.first[state], nodes.first[state] + nodes.size[state]):
                possible = weights[nodes.multiset[node]] != 0
                values[node] = _split_value(nodes, houses, ring, gains, choices, node, space) if possible else 0.0
    return values, weights


@kernel
def wagers_lose(
    nodes: Nodes, houses: Houses, wagers: Ladders, counts: Integers, infinite: bool, gains: Floats, base: float
) -> bool:
    """Whether every side wager plainly loses, wherever it is offered. `base` is the base settlement's net."""
    ring = prepare(counts, infinite, 0.0, nodes.depth + wagers.tallest)
    values = np.empty(nodes.endings)
    value_ladders(houses, ring, wagers, gains, workspace(houses, ring, 0), values)
    for node in wagers.endings:
        weight = _weight(nodes.multisets, nodes.multiset[node], ring)
        if weight != 0 and values[node] / weight + base > -_PLAIN_LOSS:
            return False
    return True


@kernel
def close_calls(nodes: Nodes, values: Floats, weights: Floats, choices: Choices, error: float) -> Indices:
    """The decisions at which the chosen action does not lead every other by more than the floats' error."""
    edges = nodes.edges
    found, count = np.empty(len(values), np.int32), 0
    for state in nodes.order:
        if nodes.operation[state] != CHOOSE:
            continue
        width = nodes.width[state]
        for index in range(nodes.size[state]):
            node, judge = nodes.first[state] + index, nodes.judge_start[state] + index * width
            weight, chosen = weights[nodes.multiset[node]], edges[judge + choices[node]]
            for rival in edges[judge : judge + width]:
                if weight != 0 and rival != chosen and values[chosen] - values[rival] <= error * weight:
                    found[count] = node
                    count += 1
                    break
    return found[:count]
