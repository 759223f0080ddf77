"""The value of a split whose hands go by their nodes' own choices, as under a chart, CDZ- or CDP1.

The hands are followed forward to their terminal nodes, carrying the polynomials of `splits/coefficients.py` as their
paths.

Most of the cost is in unlikely lines, and about half of all splits are never chosen. So a split that looks worse than
another action is first valued on its likely lines alone. The other lines can add no more than their reach probability
times the largest gain. If the split is still worse with that added, it is left UNVALUED. How it looks only decides what
is tried first: nothing is skipped without that proof.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, SPLIT, UNVALUED, DealerPolynomials, Nodes, Valued
from analyzer.engines.shoe.kernels.dealer import Workspace, value_columns
from analyzer.engines.shoe.kernels.forward import Cutoff, Frontier, columns_of, first_edge, reach_likely
from analyzer.engines.shoe.kernels.ring import Ring
from analyzer.jit.compiler import helper, leaf
from analyzer.support.arrays import Choices, Floats

#: A split is skipped only if it trails by this share of weight * largest gain, which is far above any rounding error.
PLAINLY_WORSE = 1e-5
#: A line is unlikely if it could add less than this share of the gap by which the split seems to trail.
_SHARE_OF_GAP = 1 / 150


class Splitting(NamedTuple):
    """The graph, the shoe and the room that valuing a split takes."""

    nodes: Nodes
    dealer: DealerPolynomials
    ring: Ring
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
    """The chance that the next card is of this kind, once so many cards, and so many copies of it, are removed."""
    left, size = ring.counts[kind] - copies_removed * ring.step, -cards_removed * ring.step
    for count in ring.counts:
        size += count
    return float(left / size if size > left else 1.0)


@helper
def _value_unless_worse(valued: Valued, splitting: Splitting, split: int, to_beat: float) -> float:
    """The split's value, or UNVALUED if its likely lines prove that it is plainly below `to_beat`."""
    nodes, ring, weight = splitting.nodes, splitting.ring, valued.weights[splitting.nodes.multiset[split]]
    if weight == 0:
        return 0.0
    state, edge = nodes.state[split], first_edge(nodes, split)
    width, row, kind = nodes.width[state], nodes.split_start[state], nodes.split_kind[state]
    hands, coefficients = nodes.edges[edge : edge + width], nodes.split_coefficients[row : row + width]
    terms, column = coefficients.shape[1], nodes.multiset[hands[0]]
    # What removing 0, 1, 2... more pair cards multiplies a line's weight by: at most, and about.
    at_most = _powers(chance_of(ring, kind, 0, nodes.depth), terms)
    about = _powers(chance_of(ring, kind, nodes.multisets[kind, column], nodes.parts[column, 2]), terms)
    guess = 0.0
    for hand in range(width):
        for term in range(terms):
            guess += valued.values[hands[hand]] * coefficients[hand, term] * about[term]
    to_beat -= PLAINLY_WORSE * weight * valued.largest_gain
    least = (to_beat - guess) * _SHARE_OF_GAP / valued.largest_gain if to_beat > guess else 0.0
    while True:  # Twice at most: on the likely lines, and then on all.
        cutoff = Cutoff(valued.weights, at_most, least)
        terminals, paths, dropped = reach_likely(nodes, valued.choices, hands, coefficients, splitting.frontier, cutoff)
        states, columns = columns_of(nodes, splitting.dealer, terminals, paths, kind)
        value = value_columns(splitting.dealer, ring, columns, states, valued.gains, splitting.space)
        if not dropped:
            return value
        if value + dropped * valued.largest_gain < to_beat:
            return UNVALUED
        least = 0.0


@helper
def best_rival(nodes: Nodes, choices: Choices, values: Floats, state: int, node: int) -> float:
    """At a FREE choice, the value of the best action that is no split. Any other node has no rival: UNVALUED."""
    best = UNVALUED
    if nodes.operation[state] == CHOOSE and choices[node] == FREE:
        first = nodes.judge_start[state] + (node - nodes.first[state]) * nodes.width[state]
        for rival in nodes.edges[first : first + nodes.width[state]]:
            if nodes.operation[nodes.state[rival]] != SPLIT:
                best = max(best, values[rival])
    return best


@helper
def value_splits(valued: Valued, splitting: Splitting, state: int) -> None:
    """Value the splits that are children or judges of this state's nodes.

    A split may be skipped only where it is its own judge. Otherwise the choice may take it whatever it is worth.
    """
    nodes, values, width = splitting.nodes, valued.values, splitting.nodes.width[state]
    for index in range(nodes.size[state]):
        to_beat = best_rival(nodes, valued.choices, values, state, nodes.first[state] + index)
        for edge in range(index * width, (index + 1) * width):
            child, judge = nodes.edges[nodes.edge_start[state] + edge], nodes.edges[nodes.judge_start[state] + edge]
            for split in (judge, child):
                if nodes.operation[nodes.state[split]] == SPLIT and values[split] == UNVALUED:
                    values[split] = _value_unless_worse(
                        valued, splitting, split, to_beat if child == judge else UNVALUED
                    )
                if child == judge:
                    break
