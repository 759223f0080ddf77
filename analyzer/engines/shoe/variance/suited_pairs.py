"""Two hands of a suited split.

The suits that one hand draws are removed for the other. So the chance of their suits seen is found for both together,
and becomes part of the coefficient of the two nodes at which they leave the suited nodes: their *entries*.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.building.multisets import Digits, Keys
from analyzer.engines.shoe.kernels.arrays import NO_HAND
from analyzer.engines.shoe.solver.forward_pass import Splits
from analyzer.engines.shoe.solver.suited import Steps, SuitedNodes, Weights, chances_of_suits_seen
from analyzer.support.arrays import Choices, Flags, Floats, Indices, Integers

#: Exact chances are multiplied as floats, so many bits at a time. The rest of a double's bits are left for the paths.
_BITS = 24


class _Lines(NamedTuple):
    """The lines of one split's hands, as far as their entries. They are merged by the suits that they add."""

    #: By the suits added by one line, and by another: the key of all the suits then seen.
    together: Keys
    #: The distinct values of entry * NO_HAND + kind of hand that the lines come to.
    ends: Integers
    #: By the suits added, and by place in `ends`: how many lines there are.
    counts: Floats


def suited_pairs(
    suited: SuitedNodes, ways: list[tuple[Choices, Flags]], group: Splits, by_hands: Floats
) -> tuple[list[Indices], Weights]:
    """The entries of these splits' hands, for each of the `ways` of playing; and the coefficients of every two.

    `by_hands` has the coefficients of every two kinds of hand, from `splits/coefficients.py`.
    """
    hands = suited.edges_of(group.nodes)
    edge_of, hand_of = np.nonzero(np.concatenate([suited.graph.hands_of_edges(split) for split in group.nodes]))
    hands, entries_by_way, lines_by_way, ends_by_way = hands.only(edge_of), list[Indices](), [], []
    for choices, is_played_so in ways:
        some = suited.descend(hands.apart().only(is_played_so[hand_of] & (hand_of != NO_HAND)), choices)
        found, entry_of = np.unique(some.nodes, return_inverse=True)
        ends_by_way.append((sum(map(len, entries_by_way)) + entry_of) * NO_HAND + hand_of[some.origins])
        entries_by_way.append(found)
        lines_by_way.append(some)
    entries, ends = np.concatenate(entries_by_way), np.concatenate(ends_by_way)
    lines = Steps(*map(np.concatenate, zip(*lines_by_way, strict=True)))
    digits = Digits(2 * suited.suits_seen.cards.max(axis=0).astype(np.int64))
    after = digits.keys(suited.suits_seen.cards[lines.suits_seen])
    before = digits.keys(suited.suits_seen.cards[suited.known(group.nodes)])
    of_splits = []
    for at, known in enumerate(before):
        own = hands.origins[lines.origins] == at
        of_splits.append(_lines(known, after[own] - known, ends[own]))

    keys, places = np.unique(np.concatenate([each.together.ravel() for each in of_splits]), return_inverse=True)
    chances, denominator = chances_of_suits_seen(suited.graph.table.pools, suited.arithmetic, digits.cards(keys).T)

    def coefficients_for(amounts: Floats) -> Floats:
        """The coefficients by two entries, if each set of suits in `keys` counts for its amount."""
        total, start = np.zeros((len(entries) * NO_HAND,) * 2), 0
        for each, paths in zip(of_splits, group.paths, strict=True):
            together = amounts[places[start : start + each.together.size]].reshape(each.together.shape)
            total[np.ix_(each.ends, each.ends)] += paths * (each.counts.T @ together @ each.counts)
            start += each.together.size
        by_ends = total.reshape(len(entries), NO_HAND, len(entries), NO_HAND)
        return np.tensordot(by_ends, by_hands, axes=([1, 3], [0, 1]))

    if not suited.arithmetic.exact:
        return entries_by_way, Weights(coefficients_for(chances))
    pieces = (
        coefficients_for((chances >> shift & 2**_BITS - 1).astype(np.float64)).astype(np.int64).astype(object) << shift
        for shift in range(0, denominator.bit_length(), _BITS)
    )
    return entries_by_way, Weights(np.sum(list(pieces), axis=0), denominator)


def _lines(known: int, added: Keys, ends: Integers) -> _Lines:
    """Merge one split's lines. `known` is the key of the split's own suits seen, and the others are by line."""
    (added, rows), (ends, columns) = np.unique(added, return_inverse=True), np.unique(ends, return_inverse=True)
    counts = np.zeros((len(added), len(ends)))
    np.add.at(counts, (rows, columns), 1)
    return _Lines(known + np.add.outer(added, added), ends, counts)
