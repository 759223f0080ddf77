"""Dealing the hands of a split at random, for `variance/resplits.py`.

Unlike `play.py`, this follows the graph alone: it deals no face-down card and no house, and leaves a
hand as soon as it is sure of the base settlement. The house's play against each deal is then calculated exactly.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.dealing.kernels.arrays import NO_CARD, child, kind_at
from analyzer.engines.shoe.kernels.arrays import ANY, CHOOSE, KEPT, LATER, NULL, SUM, Nodes
from analyzer.engines.shoe.kernels.exceptions import Play, choice_in_layer
from analyzer.jit.compiler import helper, kernel
from analyzer.support.arrays import Counts, Floats, Indices, Integers


class SplitRound(NamedTuple):
    """The rounds to deal of one split, or of several splits that differ only in the suits seen."""

    #: By split: the nodes that the first hand and the second start from; then by kind that of a later hand.
    starts: Indices
    #: By split and kind: the cards left, as far as their kinds are known.
    left_by_kind: Integers
    #: By round: its split.
    chosen: Integers
    left: Integers  # by pool: the cards left
    pool_of: Integers  # by kind: its pool
    pair: int  # the pool of the pair card
    most: int  # the most hands that the pair is split to
    layers: Indices  # by kind of split hand: its layer
    step: int  # what drawing a card takes from the counts: 1, or 0 from an infinite shoe


@helper
def _draw_kind(split: SplitRound, pool: int, by_kind: Integers, random: np.random.Generator) -> int:
    """The kind of a card that has been drawn from this pool, which is then taken from `by_kind` if it had a choice."""
    size = kinds = kind = 0
    for each in range(len(by_kind)):
        if split.pool_of[each] == pool:
            size, kinds, kind = size + by_kind[each], kinds + 1, each
    if kinds > 1:
        place, kind = int(random.random() * size), 0
        while split.pool_of[kind] != pool or place >= by_kind[kind]:
            place -= by_kind[kind] if split.pool_of[kind] == pool else 0
            kind += 1
        by_kind[kind] -= split.step
    return kind


@kernel
def deal_split_hands(
    nodes: Nodes, play: Play, edge_of_card: Indices, split: SplitRound, random: np.random.Generator
) -> tuple[Indices, Counts, Floats]:
    """Deal a round for each of `split.chosen`.

    Return, by round and hand, the node that it ends in, or -1 for no hand; by pool and round, how many cards were
    drawn; and by round, the chance of drawing those pools in that order.
    """
    pools, rounds = len(split.left), len(split.chosen)
    terminals = np.full((rounds, split.most), -1, np.int32)
    drawn, chances, counts = np.zeros((pools, rounds), np.uint8), np.ones(rounds), np.empty(pools, np.int64)
    by_kind, starts = np.empty(len(split.pool_of), np.int64), np.empty(split.most, np.int32)
    for round_ in range(rounds):
        size, chosen = 0, split.chosen[round_]
        for pool in range(pools):
            counts[pool] = split.left[pool]
            size += split.left[pool]
        for kind in range(len(by_kind)):
            by_kind[kind] = split.left_by_kind[chosen, kind]
        starts[0], starts[1], hands, hand = split.starts[chosen, 0], split.starts[chosen, 1], 2, 0
        while hand < hands:
            node, layer = starts[hand], split.layers[ANY[min(hand, LATER)]]
            while node != NULL and nodes.operation[nodes.state[node]] in (SUM, CHOOSE):
                state = nodes.state[node]
                edge = choice_in_layer(play, layer, node) if nodes.operation[state] == CHOOSE else 0
                if edge_of_card[state, 0] != NO_CARD:
                    if not size:  # Only a line that contradicts a peek can get here, and it counts for nothing.
                        node, chances[round_] = NULL, np.inf
                        break
                    pool = kind_at(counts, pools, int(random.random() * size))
                    chances[round_] *= counts[pool] / size
                    drawn[pool, round_] += 1
                    counts[pool] -= split.step
                    size -= split.step
                    kind = _draw_kind(split, pool, by_kind, random)
                    if node == starts[hand] and pool == split.pair:
                        if hands < split.most:
                            starts[hands] = split.starts[chosen, 2 + kind]
                            hands += 1
                            continue
                        layer = split.layers[KEPT[min(hand, LATER)]]
                    edge = edge_of_card[state, kind]
                node = child(nodes, state, node, edge)
            terminals[round_, hand] = node
            hand += 1
    return terminals, drawn, chances
