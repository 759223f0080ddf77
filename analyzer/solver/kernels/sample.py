"""Dealing the hands of a split at random."""

from typing import NamedTuple

import numpy as np

from analyzer.solver.kernels.arrays import CHOOSE, NULL, SUM, Choices, Counts, Floats, Indices, Integers, Nodes
from analyzer.solver.kernels.compiler import kernel, leaf

#: In a table of each state's edge for each kind of card: the state deals no card, or the card has no edge.
NO_CARD, NO_EDGE = -2, -1


class SplitRound(NamedTuple):
    first: int  # the node that the first hand starts from
    other: int  # and that of every other hand
    pair: int
    most: int
    left: Integers
    step: int  # what drawing a card takes from the counts: 1, or 0 from an infinite shoe


@leaf
def _card_at(counts: Integers, place: int) -> int:
    card = 0
    while place >= counts[card]:
        place -= counts[card]
        card += 1
    return card


@kernel
def deal_split_hands(
    nodes: Nodes, choices: Choices, edge_of_card: Indices, split: SplitRound, rounds: int, random: np.random.Generator
) -> tuple[Indices, Counts, Floats]:
    """For each round: the node that each hand ends in (-1 for no hand), the cards drawn, and their chance."""
    kinds = len(split.left)
    endings = np.full((rounds, split.most), -1, np.int32)
    drawn, chances, counts = np.zeros((kinds, rounds), np.uint8), np.ones(rounds), np.empty(kinds, np.int64)
    for round_ in range(rounds):
        size = 0
        for kind in range(kinds):
            counts[kind] = split.left[kind]
            size += split.left[kind]
        hands, hand = 2, 0
        while hand < hands:
            start = node = split.other if hand else split.first
            while node != NULL and nodes.operation[nodes.state[node]] in (SUM, CHOOSE):
                state = nodes.state[node]
                edge = choices[node] if nodes.operation[state] == CHOOSE else 0
                if edge_of_card[state, 0] != NO_CARD:
                    if not size:  # Only a line that contradicts a peek can get here, and it weighs nothing.
                        node, chances[round_] = NULL, np.inf
                        break
                    card = _card_at(counts, int(random.random() * size))
                    chances[round_] *= counts[card] / size
                    drawn[card, round_] += 1
                    counts[card] -= split.step
                    size -= split.step
                    if node == start and card == split.pair and hands < split.most:
                        hands += 1
                        continue
                    edge = edge_of_card[state, card]
                row = nodes.edge_start[state] + (node - nodes.first[state]) * nodes.width[state]
                node = NULL if edge == NO_EDGE else nodes.edges[row + edge]
            endings[round_, hand] = node
            hand += 1
    return endings, drawn, chances
