"""A bound on how far a hand's value can move when a few more cards leave the shoe.

Imagine that those cards are marked and left in. Any strategy then plays the same in both shoes until a marked card is
dealt. At each draw, the chance of that is 1 / (cards left) for each marked card. From there on, the two results differ
by at most the range of the gains that can follow. A node's *drift* is the sum of chance * range over the draws below
it, for one marked card and the strategy that makes the sum largest. Like a value, it is stored times the node's weight.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import CHOOSE, END, NULL, UNVALUED, DealerDraws, Nodes, Valued
from analyzer.engines.shoe.kernels.forward import share_of
from analyzer.jit.compiler import helper, kernel, leaf
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Floats, Integers

#: The dealer's draws are bounded once for hands of up to so many cards, once for twice as many, and so on.
_CARDS_TO_A_BOUND = 7


class Drifts(NamedTuple):
    """By node: its value if every choice takes its best child, whatever the judges say; and its drift."""

    best: Floats
    drift: Floats


@leaf
def _cards_to_come(draws: DealerDraws, counts: Integers, per_card: float, cards: Floats) -> None:
    """cards[state] = a bound on the mean number of cards that the dealer draws from that state on.

    `per_card` is a bound on the chance of any one card of the shoe.
    """
    for state in range(len(cards)):
        cards[state] = 0.0
    for row in range(len(draws.states)):
        by_chances = longest = 0.0
        for kind in range(len(counts)):
            later = cards[draws.following[row, kind]]
            by_chances, longest = by_chances + later * counts[kind] * per_card, max(longest, later)
        cards[draws.states[row]] = 1 + min(by_chances, longest)


@helper
def _ranges(nodes: Nodes, gains: Floats) -> Floats:
    """By state: the largest gain that it can lead to, less the smallest. Each is taken to be able to lead to 0."""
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
def _back_up(
    nodes: Nodes, state: int, span: float, shares: Floats, weights: Floats, per_draw: Floats, found: Drifts
) -> None:
    """Fill `found` for one state's nodes. A choice takes the largest of its children's, and a draw adds them up.

    `span` is the state's range of gains. `per_draw` is the chance of one given card, by the number of cards removed.
    """
    edge, width = nodes.edge_start[state], nodes.width[state]
    for node in range(unsigned(nodes.first[state]), unsigned(nodes.first[state] + nodes.size[state])):
        if nodes.operation[state] == CHOOSE:
            best, drift = UNVALUED, 0.0
            for place in range(unsigned(edge), unsigned(edge + width)):
                child = unsigned(nodes.edges[place])
                best, drift = max(best, found.best[child]), max(drift, found.drift[child])
        else:
            column = unsigned(nodes.multiset[node])
            best, drift = 0.0, span * per_draw[unsigned(nodes.parts[column, 2])] * weights[column]
            for place in range(edge, edge + width):
                child, share = unsigned(nodes.edges[unsigned(place)]), share_of(nodes, shares, place)
                best, drift = best + share * found.best[child], drift + share * found.drift[child]
        found.best[node], found.drift[node], edge = best, drift, edge + width


@kernel
def find_drifts(
    valued: Valued, nodes: Nodes, draws: DealerDraws, counts: Integers, infinite: bool, found: Drifts
) -> None:
    """Fill `found` for the terminal nodes, which must be valued already, and for the states in `nodes.order`.

    None of those states may need a split. `found` should start with infinite drifts, which bound nothing.
    """
    gains, shares, weights, values = valued.gains, valued.shares, valued.weights, valued.values
    size, per_draw = 0, np.empty(nodes.depth + 2 * _CARDS_TO_A_BOUND + draws.longest)
    for count in counts:
        size += count
    for removed in range(len(per_draw)):
        per_draw[removed] = 0.0 if infinite else 1 / max(size - removed, 1)
    cards, ranges = np.empty((nodes.depth // _CARDS_TO_A_BOUND + 1, len(gains))), _ranges(nodes, gains)
    for bound in range(len(cards)):
        _cards_to_come(draws, counts, per_draw[(bound + 1) * _CARDS_TO_A_BOUND + draws.longest], cards[bound])
    found.drift[NULL] = 0.0
    for state in range(len(gains)):
        first, dealer = nodes.first[state], draws.house[state]
        is_valued = nodes.operation[state] == END and first < nodes.terminals
        for node in range(unsigned(first), unsigned(first + nodes.size[state] if is_valued else 0)):
            column = unsigned(nodes.multiset[node])
            removed = unsigned(nodes.parts[column, 2])
            marked = cards[removed // unsigned(_CARDS_TO_A_BOUND), dealer] * per_draw[removed + unsigned(draws.longest)]
            found.best[node], found.drift[node] = values[node], ranges[state] * marked * weights[column]
    for state in nodes.order:
        _back_up(nodes, state, ranges[state], shares, weights, per_draw, found)
