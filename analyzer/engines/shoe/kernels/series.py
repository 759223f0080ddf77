"""The values of terminal nodes with 1, 2, 3... more pair cards removed, which is what split hands need.

Which terminal nodes are needed depends on the shoe, so they are gathered into series here, as the kernel runs. The
series of `Batches` are gathered once, when the graph is built.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import DealerPolynomials, Nodes
from analyzer.engines.shoe.kernels.dealer import Workspace, factors_of_batch, find_wanted, start_batch, sum_classes
from analyzer.engines.shoe.kernels.ring import Ring
from analyzer.jit.compiler import helper, inlined, leaf
from analyzer.jit.lanes import LANES, load, store, unsigned
from analyzer.support.arrays import Counts, Floats, Indices


class _Series(NamedTuple):
    """Terminal nodes of one dealer polynomial, gathered into series. All the arrays but `earlier` are by series."""

    lowest: Indices  # its node with the fewest cards of the varied kind
    fewest: Indices  # how many of those cards that node has
    most: Indices  # the most that any of its nodes has
    last: Indices  # the head of a linked list of its nodes, as a place among the terminal nodes
    earlier: Indices  # by place among the terminal nodes: the next in its list, or -1


@helper
def _gather(
    nodes: Nodes, terminals: Indices, kind: int, series_of: Indices, place_of_series: Indices
) -> tuple[_Series, Indices]:
    """The series that these nodes fall into, and an order of them from the tallest down.

    A batch costs as much as its tallest series, so that order puts series of one height together.
    """
    room = np.empty((6, len(terminals)), np.int32)
    series, count, tallest = _Series(room[0], room[1], room[2], room[3], room[4]), 0, 0
    for place in range(unsigned(len(terminals))):
        multiset = unsigned(nodes.multiset[unsigned(terminals[place])])
        copies, own = nodes.multisets[kind, multiset], place_of_series[unsigned(series_of[multiset])]
        if own < 0:
            own = place_of_series[unsigned(series_of[multiset])] = count
            series.fewest[own], series.most[own], series.last[own] = copies + 1, copies, -1
            count += 1
        if copies < series.fewest[own]:
            series.lowest[own], series.fewest[own] = terminals[place], copies
        series.most[own] = max(series.most[own], copies)
        series.earlier[place], series.last[own] = series.last[own], place
        tallest = max(tallest, series.most[own] - series.fewest[own])
    order, placed = room[5][:count], 0
    for height in range(tallest, -1, -1):
        for each in range(count):
            if series.most[each] - series.fewest[each] == height:
                place_of_series[series_of[nodes.multiset[series.lowest[each]]]] = -1
                order[placed] = each
                placed += 1
    return series, order


@leaf
def _sum_members(
    dealer: DealerPolynomials, ring: Ring, polynomial: int, members: int, removed: Counts, lanes: int, space: Workspace
) -> None:
    """Fill `by_member` with the weights of the classes, for the series whose first members are columns of `removed`."""
    start_batch(dealer, ring, polynomial, members, removed, 0, lanes, space)
    factors_of_batch(dealer, polynomial, members, space)
    for member in range(members):
        sum_classes(dealer, polynomial, member, 0.0, space)
        for outcome in range(dealer.classes[polynomial]):
            store(space.by_member, (outcome * len(ring.tail) + member) * LANES, load(space.classes, outcome * LANES))


@inlined
def _value_members(by_member: Floats, cell: int, stride: int, gains: Floats, values: Floats) -> None:
    """values[a] = the sum over the classes of gain * weight, at the member a - 1 places above `cell`, for a from 1.

    The classes lie `stride` apart in `by_member`.
    """
    for more in range(unsigned(len(values))):
        values[more] = 0.0
    for outcome in range(unsigned(len(gains))):
        gain, first = gains[outcome], unsigned(cell + outcome * stride - LANES)
        for more in range(unsigned(1), unsigned(len(values) if gain != 0 else 0)):
            values[more] += gain * by_member[first + more * unsigned(LANES)]


@helper
def value_with_more_removed(
    nodes: Nodes, dealer: DealerPolynomials, ring: Ring, terminals: Indices, kind: int, series_of: Indices,
    gains: Floats, room: tuple[Workspace, Indices], values: Floats,
) -> None:  # fmt: skip
    """values[i, a] = the value of terminals[i] with a = 1, 2, 3... more cards of `kind` removed, in floats.

    The nodes must share a dealer polynomial. `series_of` numbers the series of each multiset. `room` is a workspace and
    an array of -1 that is as long as `series_of`, and is left as it was found.
    """
    space, place_of_series = room
    removed, states = np.zeros((len(nodes.multisets), LANES), np.uint8), np.empty(len(terminals), np.int32)
    for place in range(unsigned(len(terminals))):
        states[place] = nodes.state[unsigned(terminals[place])]
    polynomial = nodes.polynomial[states[0]] + dealer.along[kind]
    classes, (series, order) = dealer.classes[polynomial], _gather(nodes, terminals, kind, series_of, place_of_series)
    find_wanted(gains, states, 0, len(states), classes, space.wanted)
    for start in range(0, len(order), LANES):
        batch = order[start : start + LANES]
        for lane in range(len(batch)):
            multiset = unsigned(nodes.multiset[series.lowest[batch[lane]]])
            for row in range(unsigned(len(removed))):
                removed[row, lane] = nodes.multisets[row, multiset]
            removed[kind, lane] += 1
        # The batch's first series is its tallest, and each node needs some members above its own.
        members = series.most[batch[0]] - series.fewest[batch[0]] + values.shape[1] - 1
        _sum_members(dealer, ring, polynomial, members, removed, len(batch), space)
        for lane in range(len(batch)):
            place = series.last[batch[lane]]
            while place >= 0:
                member = nodes.multisets[kind, nodes.multiset[terminals[place]]] - series.fewest[batch[lane]]
                own_gains = gains[states[place], :classes]
                _value_members(space.by_member, member * LANES + lane, len(ring.tail) * LANES, own_gains, values[place])
                place = series.earlier[place]
