"""The backward pass, in floats: the value of every node, and the choice at every decision.

A node's value is its weight times its expected gain over the base settlement. So a draw is the plain sum of its
children, and a node that the shoe cannot deal is worth 0.
"""

import numpy as np

from analyzer.engines.shoe.kernels.arrays import (
    CHOOSE,
    FREE,
    NULL,
    SPLIT,
    SUM,
    Batches,
    DealerPolynomials,
    Nodes,
    Valued,
)
from analyzer.engines.shoe.kernels.dealer import value_batches, workspace
from analyzer.engines.shoe.kernels.forward import Frontier, share_of
from analyzer.engines.shoe.kernels.ring import Ring, prepare
from analyzer.engines.shoe.kernels.splits import Splitting, value_splits
from analyzer.jit.compiler import kernel, leaf
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Choices, Floats, Indices, Integers


@kernel
def weights_of_multisets(nodes: Nodes, counts: Integers, infinite: bool) -> Floats:
    """By multiset: its weight in this shoe, by the formula in `ring.py`."""
    ring = prepare(counts, infinite, 0.0, nodes.depth)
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
    """Value one state's nodes, each as the sum of its children."""
    width, edge = unsigned(nodes.width[state]), unsigned(nodes.edge_start[state])
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        total = 0.0
        for child in range(edge, edge + width):
            total += values[unsigned(nodes.edges[child])]
        values[node] = total
        edge += width


@leaf
def _sum_suited_children(nodes: Nodes, state: int, shares: Floats, values: Floats) -> None:
    """As `_sum_children`, for suited nodes: the sum of share * child. Other nodes are spared the multiplication."""
    width, edge = nodes.width[state], nodes.edge_start[state] + 0
    for node in range(nodes.first[state], nodes.first[state] + nodes.size[state]):
        total = 0.0
        for child in range(edge, edge + width):
            total += share_of(nodes, shares, child) * values[nodes.edges[child]]
        values[node] = total
        edge += width


@leaf
def _choose(nodes: Nodes, state: int, weights: Floats, tie: float, choices: Choices, values: Floats) -> None:
    """Value one state's nodes, each as its chosen child. A FREE choice becomes the action whose judge is worth most.

    A later action displaces an earlier one only if it leads by more than `tie` times the node's weight.
    """
    edges, width = nodes.edges, unsigned(nodes.width[state])
    edge, judge = unsigned(nodes.edge_start[state]), unsigned(nodes.judge_start[state])
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        if choices[node] == FREE:
            margin = tie * weights[unsigned(nodes.multiset[node])]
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
def _choose_of_two(nodes: Nodes, state: int, weights: Floats, tie: float, choices: Choices, values: Floats) -> None:
    """As `_choose`, for two actions. Most decisions have two, and take half the time without the inner loop."""
    edges, edge, judge = nodes.edges, unsigned(nodes.edge_start[state]), unsigned(nodes.judge_start[state])
    one, two = unsigned(1), unsigned(2)
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        to_beat = values[unsigned(edges[judge])] + tie * weights[unsigned(nodes.multiset[node])]
        best = 1 if values[unsigned(edges[judge + one])] > to_beat else 0
        choice = choices[node] = best if choices[node] == FREE else choices[node]
        values[node] = values[unsigned(edges[edge + unsigned(choice)])]
        edge, judge = edge + two, judge + two


@kernel
def value_terminals(
    dealer: DealerPolynomials,
    batches: Batches,
    counts: Integers,
    infinite: bool,
    depth: int,
    gains: Floats,
    values: Floats,
) -> Ring:
    """Put the value of each terminal node of `batches` in `values`. Returns the shoe, as `value_states` takes it.

    `gains` is by state and class of the dealer's outcomes.
    """
    ring = prepare(counts, infinite, 0.0, depth + batches.tallest)
    value_batches(dealer, ring, batches, gains, workspace(dealer, ring, 0), values)
    return ring


@kernel
def value_states(valued: Valued, nodes: Nodes, dealer: DealerPolynomials, ring: Ring, frontier: Frontier) -> None:
    """Fill in the values of the states in `nodes.order` from those that they lead to, and make their FREE choices.

    A split that is still UNVALUED is valued when a parent needs it, as `kernels/splits.py` says. It must not be suited.
    """
    weights, choices, values = valued.weights, valued.choices, valued.values
    space = workspace(dealer, ring, nodes.split_coefficients.shape[1])
    splitting = Splitting(nodes=nodes, dealer=dealer, ring=ring, space=space, frontier=frontier)
    first_suited_edge = len(nodes.edges) - len(valued.shares)
    values[NULL] = 0.0
    for state in nodes.order:
        if nodes.operation[state] == SPLIT:
            continue
        if nodes.leads_to_split[state]:
            value_splits(valued, splitting, state)
        if nodes.operation[state] == SUM and nodes.edge_start[state] < first_suited_edge:
            _sum_children(nodes, state, values)
        elif nodes.operation[state] == SUM:
            _sum_suited_children(nodes, state, valued.shares, values)
        elif nodes.width[state] == 2:
            _choose_of_two(nodes, state, weights, valued.tie, choices, values)
        else:
            _choose(nodes, state, weights, valued.tie, choices, values)


@kernel
def close_calls(nodes: Nodes, values: Floats, weights: Floats, choices: Choices, error: float) -> Indices:
    """The decisions at which the chosen action does not lead every other by more than `error` times their weight."""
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
