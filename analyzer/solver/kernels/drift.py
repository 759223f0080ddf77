"""How far a hand's value can move when a few more cards leave the shoe.

Mark those cards, and leave them in. Any strategy then plays the same until a marked card is dealt, which at each draw
has the chance of 1 in the cards left for each of them. From there on, its two results differ by at most the range of
the gains that can follow. A node's *drift* adds that up over its draws, for one marked card and the strategy that makes
it largest. Like a value, it is stored times the node's weight.
"""

from typing import NamedTuple

import numpy as np

from analyzer.solver.kernels.arrays import CHOOSE, END, NULL, UNVALUED, Floats, HouseDraws, Integers, Nodes
from analyzer.solver.kernels.compiler import helper, kernel, leaf
from analyzer.solver.kernels.forward import share_of
from analyzer.solver.kernels.lanes import unsigned


class Drifts(NamedTuple):
    """By node: its value under the best play, whatever ranks its actions; and its drift."""

    best: Floats
    drift: Floats


@helper
def _cards_to_come(draws: HouseDraws, counts: Integers, fewest_left: float) -> Floats:
    """By state of the house: a bound on how many cards it goes on to draw, on average."""
    cards = np.zeros(len(draws.house))
    for row in range(len(draws.states)):
        by_chances = longest = 0.0
        for kind in range(len(counts)):
            later = cards[draws.following[row, kind]]
            by_chances, longest = by_chances + later * counts[kind] / fewest_left, max(longest, later)
        cards[draws.states[row]] = 1 + min(by_chances, longest)
    return cards


@helper
def _ranges(nodes: Nodes, gains: Floats) -> Floats:
    """By state: from the smallest gain that it can lead to, to the largest. They include 0."""
    lowest, highest = np.zeros(len(gains)), np.zeros(len(gains))
    for state in range(len(gains)):
        for gain in gains[state]:
            lowest[state], highest[state] = min(lowest[state], gain), max(highest[state], gain)
    for state in nodes.order:
        for child in nodes.edges[nodes.edge_start[state] :][: nodes.width[state] if nodes.size[state] else 0]:
            lowest[state] = min(lowest[state], lowest[nodes.state[child]])
            highest[state] = max(highest[state], highest[nodes.state[child]])
    for state in range(len(gains)):
        highest[state] -= lowest[state]
    return highest


@leaf
def _back_up(nodes: Nodes, state: int, shares: Floats, weights: Floats, per_draw: float, found: Drifts) -> None:
    edge, width = nodes.edge_start[state], nodes.width[state]
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        if nodes.operation[state] == CHOOSE:
            best, drift = UNVALUED, 0.0
            for place in range(unsigned(edge), unsigned(edge + width)):
                child = unsigned(nodes.edges[place])
                best, drift = max(best, found.best[child]), max(drift, found.drift[child])
        else:
            best, drift = 0.0, per_draw * weights[unsigned(nodes.multiset[node])]
            for place in range(edge, edge + width):
                child, share = unsigned(nodes.edges[unsigned(place)]), share_of(nodes, shares, place)
                best, drift = best + share * found.best[child], drift + share * found.drift[child]
        found.best[node], found.drift[node], edge = best, drift, edge + width


@kernel
def find_drifts(
    nodes: Nodes, draws: HouseDraws, counts: Integers, infinite: bool, gains: Floats, shares: Floats, weights: Floats,
    values: Floats, found: Drifts,
) -> None:  # fmt: skip
    """For the endings in `values` and the states in `nodes.order`, none of which splits. `found` starts as no bound."""
    size = 0
    for count in counts:
        size += count
    fewest_left = float(size if infinite else max(size - nodes.depth, 1))
    cards, ranges = _cards_to_come(draws, counts, fewest_left), _ranges(nodes, gains)
    per_card = 0.0 if infinite else 1 / fewest_left
    found.drift[NULL] = 0.0
    for state in range(len(gains)):
        drift, first = ranges[state] * cards[draws.house[state]] * per_card, nodes.first[state]
        is_valued = nodes.operation[state] == END and first < nodes.endings
        for node in range(unsigned(first), unsigned(first + nodes.size[state] if is_valued else 0)):
            found.best[node], found.drift[node] = values[node], drift * weights[unsigned(nodes.multiset[node])]
    for state in nodes.order:
        _back_up(nodes, state, shares, weights, ranges[state] * per_card, found)
