"""The backward pass, in floats: the value of every node, and the choice at every decision.

A node's value is its weight times its expected gain over the base settlement. So a draw is the plain sum
of its children, and a node that the shoe cannot reach is worth 0.
"""

import numpy as np

from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, NULL, SPLIT, SUM, Batches, DealerPolynomials, Nodes
from analyzer.engines.shoe.kernels.forward import Frontier
from analyzer.engines.shoe.kernels.house import value_batches, workspace
from analyzer.engines.shoe.kernels.ring import Ring, prepare
from analyzer.engines.shoe.kernels.splits import Pass, value_splits
from analyzer.jit.compiler import helper, kernel, leaf
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Choices, Floats, Indices, Integers
from analyzer.support.numbers import TIE

#: Far above any rounding error in the value of one ending.
_PLAIN_LOSS = 1e-4


@helper
def _weigh_multisets(nodes: Nodes, ring: Ring) -> Floats:
    halves, weights = np.ones(nodes.halves.shape[1]), np.empty(len(nodes.parts))
    for kind in range(unsigned(len(nodes.halves))):
        for half in range(unsigned(len(halves))):
            halves[half] *= ring.falling[kind, nodes.halves[kind, half]]
    for column in range(unsigned(len(weights))):
        low, high, cards = nodes.parts[column, 0], nodes.parts[column, 1], nodes.parts[column, 2]
        weights[column] = halves[unsigned(low)] * halves[unsigned(high)] * ring.tail[unsigned(cards)]
    return weights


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


@leaf
def _choose_of_two(nodes: Nodes, state: int, weights: Floats, choices: Choices, values: Floats) -> None:
    """As `_choose`. Most decisions are of this kind, and take half the time without its loop."""
    edges, edge, judge = nodes.edges, unsigned(nodes.edge_start[state]), unsigned(nodes.judge_start[state])
    one, two = unsigned(1), unsigned(2)
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        to_beat = values[unsigned(edges[judge])] + TIE * weights[unsigned(nodes.multiset[node])]
        best = 1 if values[unsigned(edges[judge + one])] > to_beat else 0
        choice = choices[node] = best if choices[node] == FREE else choices[node]
        values[node] = values[unsigned(edges[edge + unsigned(choice)])]
        edge, judge = edge + two, judge + two


@kernel
def value_endings(
    houses: DealerPolynomials,
    batches: Batches,
    counts: Integers,
    infinite: bool,
    depth: int,
    gains: Floats,
    values: Floats,
) -> Ring:
    """Put the value of each of the ladders' endings in `values`. Returns the shoe, as the kernels below take it."""
    ring = prepare(counts, infinite, 0.0, depth + batches.tallest)
    value_batches(houses, ring, batches, gains, workspace(houses, ring, 0), values)
    return ring


@kernel
def evaluate(
    nodes: Nodes, houses: DealerPolynomials, ring: Ring, gains: Floats, choices: Choices, frontier: Frontier, largest_gain: float,
    values: Floats,
) -> Floats:  # fmt: skip
    """Fill in `values`, which has the endings' and is otherwise UNVALUED. Returns every multiset's weight.

    FREE `choices` are replaced by the best ones. A split that is shown to be worse than another action is left
    UNVALUED, unless `largest_gain` is infinite.
    """
    weights, space = _weigh_multisets(nodes, ring), workspace(houses, ring, nodes.split_weights.shape[1])
    values[NULL] = 0.0
    so_far = Pass(
        nodes=nodes, houses=houses, ring=ring, gains=gains, largest_gain=largest_gain,
        weights=weights, choices=choices, values=values, space=space, frontier=frontier,
    )  # fmt: skip
    for state in nodes.order:
        if nodes.operation[state] == SPLIT:
            continue
        if nodes.leads_to_split[state]:
            value_splits(so_far, state)
        if nodes.operation[state] == SUM:
            _sum_children(nodes, state, values)
        elif nodes.width[state] == 2:
            _choose_of_two(nodes, state, weights, choices, values)
        else:
            _choose(nodes, state, weights, choices, values)
    return weights


@kernel
def wagers_lose(nodes: Nodes, endings: Indices, ring: Ring, values: Floats) -> bool:
    """Whether a side wager plainly loses at each of these endings."""
    for node in endings:
        weight, cards = 1.0, 0
        for kind in range(len(ring.counts)):
            copies = nodes.multisets[kind, nodes.multiset[node]]
            weight, cards = weight * ring.falling[kind, copies], cards + copies
        weight *= ring.tail[cards]
        if weight != 0 and values[node] / weight > -_PLAIN_LOSS:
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
