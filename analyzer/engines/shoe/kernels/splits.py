"""Splits in the backward pass. Most of their cost is in unlikely lines, and about half of them are never chosen.

So a split that looks worse than another action is first valued on its likely lines alone. The others can add no
more than their weight times the largest gain. If it is still worse with that added, it is left unvalued. How it
looks only decides what is tried first: nothing is left out without that proof.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, SPLIT, UNVALUED, DealerPolynomials, Nodes
from analyzer.engines.shoe.kernels.forward import Cutoff, Frontier, columns_of, reach_likely
from analyzer.engines.shoe.kernels.house import Workspace, value_columns
from analyzer.engines.shoe.kernels.ring import Ring
from analyzer.jit.compiler import helper, leaf
from analyzer.support.arrays import Choices, Floats

#: As a share of the split's weight and largest gain: far above any rounding error, and so above any close call.
PLAINLY_WORSE = 1e-5
#: A line is dropped if it could add less than this share of the gap that the split seems to have to make up.
_SHARE_OF_GAP = 1 / 150


class Pass(NamedTuple):
    """A backward pass that is under way."""

    nodes: Nodes
    houses: DealerPolynomials
    ring: Ring
    gains: Floats  # by state and class
    largest_gain: float
    weights: Floats  # by multiset
    choices: Choices
    values: Floats
    space: Workspace
    frontier: Frontier


@helper
def _powers(chance: float, terms: int) -> Floats:
    powers = np.ones(terms)
    for term in range(1, terms):
        powers[term] = powers[term - 1] * chance
    return powers


@leaf
def chance_of(ring: Ring, kind: int, copies_removed: int, cards_removed: int) -> float:
    left, size = ring.counts[kind] - copies_removed * ring.step, -cards_removed * ring.step
    for count in ring.counts:
        size += count
    return float(left / size if size > left else 1.0)


@helper
def _value_unless_worse(so_far: Pass, split: int, to_beat: float) -> float:
    nodes, ring, weight = so_far.nodes, so_far.ring, so_far.weights[so_far.nodes.multiset[split]]
    if weight == 0:
        return 0.0
    state = nodes.state[split]
    width, row, kind = nodes.width[state], nodes.split_start[state], nodes.split_kind[state]
    edge = nodes.edge_start[state] + (split - nodes.first[state]) * width
    hands, polynomials = nodes.edges[edge : edge + width], nodes.split_weights[row : row + width]
    terms, column = polynomials.shape[1], nodes.multiset[hands[0]]
    # The most that each further pair card can multiply a line's weight by, and about what it does.
    decay = _powers(chance_of(ring, kind, 0, nodes.depth), terms)
    usual = _powers(chance_of(ring, kind, nodes.multisets[kind, column], nodes.parts[column, 2]), terms)
    guess = 0.0
    for hand in range(width):
        for term in range(terms):
            guess += so_far.values[hands[hand]] * polynomials[hand, term] * usual[term]
    to_beat -= PLAINLY_WORSE * weight * so_far.largest_gain
    least = (to_beat - guess) * _SHARE_OF_GAP / so_far.largest_gain if to_beat > guess else 0.0
    while True:
        cutoff = Cutoff(so_far.weights, decay, least)
        endings, paths, dropped = reach_likely(nodes, so_far.choices, hands, polynomials, so_far.frontier, cutoff)
        states, columns = columns_of(nodes, so_far.houses, endings, paths, kind)
        value = value_columns(so_far.houses, ring, columns, states, so_far.gains, so_far.space)
        if not dropped:
            return value
        if value + dropped * so_far.largest_gain < to_beat:
            return UNVALUED
        least = 0.0


@helper
def best_rival(nodes: Nodes, choices: Choices, values: Floats, state: int, node: int) -> float:
    """The best of a free choice's actions that are not splits. Elsewhere there is nothing to beat."""
    best = UNVALUED
    if nodes.operation[state] == CHOOSE and choices[node] == FREE:
        first = nodes.judge_start[state] + (node - nodes.first[state]) * nodes.width[state]
        for rival in nodes.edges[first : first + nodes.width[state]]:
            if nodes.operation[nodes.state[rival]] != SPLIT:
                best = max(best, values[rival])
    return best


@helper
def value_splits(so_far: Pass, state: int) -> None:
    """Value the splits that this state's nodes lead to, or are judged by."""
    nodes, values, width = so_far.nodes, so_far.values, so_far.nodes.width[state]
    for index in range(nodes.size[state]):
        to_beat = best_rival(nodes, so_far.choices, values, state, nodes.first[state] + index)
        for edge in range(index * width, (index + 1) * width):
            child, judge = nodes.edges[nodes.edge_start[state] + edge], nodes.edges[nodes.judge_start[state] + edge]
            for split in (judge, child):
                if nodes.operation[nodes.state[split]] == SPLIT and values[split] == UNVALUED:
                    values[split] = _value_unless_worse(so_far, split, to_beat if child == judge else UNVALUED)
                if child == judge:
                    break
