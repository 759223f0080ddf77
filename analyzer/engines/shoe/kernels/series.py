"""The values of terminal nodes with 1, 2, 3... more pair cards removed, which is what split hands need.

Which terminal nodes are needed depends on the shoe, so they are gathered into series here, as the kernel runs. The
series of `Batches` are gathered once, when the graph is built.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import DealerPolynomials, Nodes
from analyzer.engines.shoe.kernels.dealer import (
    Workspace,
    factors_of_batch,
    find_wanted,
    lane_rows,
    start_batch,
    sum_classes,
    value_lanes,
)
from analyzer.engines.shoe.kernels.ring import Ring
from analyzer.jit.compiler import helper, leaf
from analyzer.jit.lanes import LANES, load, store, unsigned
from analyzer.support.arrays import Flags, Floats, Indices


class _Series(NamedTuple):
    """Terminal nodes of one dealer polynomial, gathered into series. The first four arrays are by series."""

    lowest: Indices  # its node with the fewest cards of the varied kind
    fewest: Indices  # how many of those cards that node has
    most: Indices  # the most that any of its nodes has
    last: Indices  # the head of a linked list of its nodes, as a place among the terminal nodes
    earlier: Indices  # by place among the terminal nodes: the next in its list, or -1
    copies: Indices  # by the same place: its cards of the varied kind


@helper
def _gather(
    nodes: Nodes, terminals: Indices, kind: int, series_of: Indices, place_of_series: Indices
) -> tuple[_Series, Indices]:
    """The series that these nodes fall into, and an order of them from the tallest down.

    A batch costs as much as its tallest series, so that order puts series of one height together.
    """
    room = np.empty((7, len(terminals)), np.int32)
    series, count, tallest = _Series(room[0], room[1], room[2], room[3], room[4], room[5]), 0, 0
    for place in range(unsigned(len(terminals))):
        multiset = unsigned(nodes.multiset[unsigned(terminals[place])])
        copies, number = nodes.multisets[unsigned(kind), multiset], place_of_series[unsigned(series_of[multiset])]
        own = unsigned(count if number < 0 else number)
        if number < 0:
            place_of_series[unsigned(series_of[multiset])] = count
            series.fewest[own], series.most[own], series.last[own] = copies + 1, copies, -1
            count += 1
        if copies < series.fewest[own]:
            series.lowest[own], series.fewest[own] = terminals[place], copies
        series.most[own], series.copies[place] = max(series.most[own], copies), copies
        series.earlier[place], series.last[own] = series.last[own], place
        tallest = max(tallest, series.most[own] - series.fewest[own])
    order, placed = room[6][:count], 0
    for height in range(tallest, -1, -1):
        for each in range(count):
            if series.most[each] - series.fewest[each] == height:
                place_of_series[series_of[nodes.multiset[series.lowest[each]]]] = -1
                order[placed] = each
                placed += 1
    return series, order


@helper
def _states_of(nodes: Nodes, terminals: Indices) -> tuple[Indices, Indices]:
    """The states of these nodes, with neighbours that are equal given once; and each node's place among them."""
    states, state_of, count = np.empty(len(terminals), np.int32), np.empty(len(terminals), np.int32), 0
    for place in range(unsigned(len(terminals))):
        state = nodes.state[unsigned(terminals[place])]
        if count == 0 or state != states[count - 1]:
            states[count] = state
            count += 1
        state_of[place] = count - 1
    return states[:count], state_of


@leaf
def _value_members(
    dealer: DealerPolynomials, polynomial: int, members: int, gains: Floats, states: Indices, is_in_batch: Flags,
    space: Workspace, by_state: Floats,
) -> None:  # fmt: skip
    """For a batch that has been started: fill a row of `by_state` for each of its `states`, and then each member."""
    factors_of_batch(dealer, polynomial, members, space)
    for member in range(members):
        sum_classes(dealer, polynomial, member, 0.0, space)
        for place in range(unsigned(len(states))):
            if is_in_batch[place]:
                value_lanes(dealer.classes[polynomial], gains, states[place], space)
                store(by_state, (int(place) * members + member) * LANES, load(space.values, 0))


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
    removed, (states, state_of) = np.zeros((len(nodes.multisets), LANES), np.uint8), _states_of(nodes, terminals)
    polynomial, more = nodes.polynomial[states[0]] + dealer.along[kind], values.shape[1] - 1
    series, order = _gather(nodes, terminals, kind, series_of, place_of_series)
    by_state, is_in_batch = lane_rows(len(states) * len(ring.tail)), np.empty(len(states), np.bool_)
    # For each node of a batch: its place in `terminals`, its lane, and which member of its series it is.
    listed = np.empty((len(terminals), 3), np.int32)
    find_wanted(gains, states, 0, len(states), dealer.classes[polynomial], space.wanted)
    for start in range(0, len(order), LANES):
        batch, count = order[start : start + LANES], unsigned(0)
        for each in range(len(states)):
            is_in_batch[each] = False
        for lane in range(len(batch)):
            own = unsigned(batch[lane])
            multiset, place = unsigned(nodes.multiset[unsigned(series.lowest[own])]), series.last[own]
            for row in range(unsigned(len(removed))):
                removed[row, unsigned(lane)] = nodes.multisets[row, multiset]
            removed[kind, lane] += 1
            while place >= 0:
                listed[count, 0], listed[count, 1] = place, lane
                listed[count, 2] = series.copies[unsigned(place)] - series.fewest[own]
                is_in_batch[unsigned(state_of[unsigned(place)])] = True
                place, count = series.earlier[unsigned(place)], count + unsigned(1)
        # The batch's first series is its tallest, and each node needs some members above its own.
        members = series.most[batch[0]] - series.fewest[batch[0]] + more
        start_batch(dealer, ring, polynomial, members, removed, 0, len(batch), space)
        _value_members(dealer, polynomial, members, gains, states, is_in_batch, space, by_state)
        for at in range(count):
            node = unsigned(listed[at, 0])
            cell = unsigned((state_of[node] * members + listed[at, 2]) * LANES + listed[at, 1])
            for above in range(unsigned(more)):
                values[node, above + unsigned(1)] = by_state[cell + above * unsigned(LANES)]
