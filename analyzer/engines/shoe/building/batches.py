"""Gathering terminal nodes into the batches that the kernel values together (`kernels/dealer.py`).

A *series* is the finished hands that meet one dealer polynomial, and differ only in how many cards they have of its
*varied kind*. Its first *member* has the fewest, and each later member has one more. The costly part of the polynomial
is worked out once for a whole series. A *batch* is up to LANES series of one polynomial, one in each vector lane.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Batches, DealerPolynomials, Nodes
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Flags, Indices, Integers, sorted_with_order

#: A count of cards is kept in a byte.
_MORE_THAN_ANY_COUNT = 256


class _Series(NamedTuple):
    """Hands are given by their index among the terminal nodes that are being batched."""

    of_hand: Integers
    #: By hand: which member of its series it is, from 0.
    member: Integers
    #: By series: a hand that is its first member, and how many members it has, gaps included.
    first: Integers
    length: Integers


def batches_of(
    nodes: Nodes, layout: DealerPolynomials, terminals: Integers, series_of_multiset: Indices, tells_apart: Flags
) -> Batches:
    """The batches for these terminal nodes.

    `series_of_multiset` has equal numbers for multisets that differ only in the varied kind. `tells_apart` is by state
    and class: whether that state pays otherwise for that class than for class 0, so that the kernel must value it.
    """
    multiset, state = nodes.multiset[terminals], nodes.state[terminals]
    polynomial = nodes.polynomial[state].astype(np.int64)
    series = _series(
        keys=polynomial * len(series_of_multiset) + series_of_multiset[multiset],
        copies=nodes.multisets[layout.varied_kind[0], multiset].astype(np.int64),
    )
    column, longest = _columns(polynomial[series.first], series.length, state[series.first])
    removed = np.zeros((len(nodes.multisets), len(longest) * LANES), np.uint8)
    removed[:, column] = nodes.multisets[:, multiset[series.first]]

    # A row is one member of all the series of a batch, and a group is the hands in a row that are of one state.
    batch, lane = np.divmod(column[series.of_hand], LANES)
    row_start = np.append(0, np.cumsum(series.length[longest]))
    row = row_start[batch] + series.member
    rows, by_row = sorted_with_order(row)  # This keeps the nodes of a state together.
    states = state[by_row]
    groups = np.flatnonzero((np.diff(rows, prepend=-1) != 0) | (np.diff(states, prepend=-1) != 0))
    row_wants = np.zeros((row_start[-1], tells_apart.shape[1]), bool)
    np.logical_or.at(row_wants, rows[groups], tells_apart[states[groups]])
    return Batches(
        polynomial=polynomial[series.first[longest]].astype(np.int32),
        removed=removed,
        batch_wants=np.logical_or.reduceat(row_wants, row_start[:-1]),
        member_start=row_start.astype(np.int32),
        member_wants=row_wants,
        group_start=rows[groups].searchsorted(np.arange(row_start[-1] + 1)).astype(np.int32),
        state=states[groups],
        terminal_start=np.append(groups, len(terminals)).astype(np.int32),
        terminals=terminals[by_row].astype(np.int32),
        lane=lane[by_row].astype(np.uint8),
        tallest=int(series.length.max(initial=0)),
    )


def _series(keys: Integers, copies: Integers) -> _Series:
    """Hands with equal `keys` are one series. `copies` counts each hand's cards of the varied kind."""
    order = sorted_with_order(keys * _MORE_THAN_ANY_COUNT + copies)[1]
    is_first = np.diff(keys[order], prepend=-1) != 0
    first, last = order[is_first], order[np.roll(is_first, -1)]
    of_hand = np.empty(len(keys), np.int64)
    of_hand[order] = np.cumsum(is_first) - 1
    return _Series(of_hand, copies - copies[first[of_hand]], first, copies[last] - copies[first] + 1)


def _columns(polynomial: Integers, length: Integers, state: Indices) -> tuple[Integers, Integers]:
    """By series: its column, which is its batch times LANES, plus its lane. And by batch: its longest series.

    A batch costs what its longest series does. So series of one length go together, and among them those of one state.
    """
    order = np.lexsort((state, -length, polynomial))
    lane = (np.arange(len(order)) - polynomial[order].searchsorted(polynomial[order])) % LANES
    column = np.empty(len(order), np.int64)
    column[order] = (np.cumsum(lane == 0) - 1) * LANES + lane
    return column, order[lane == 0]
