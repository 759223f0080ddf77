"""Valuing hands where each line of play counts for an amount that depends only on its cards of each group.

A group is the cards that a count gives one tag, and there is a column of amounts for each running count.
`counts/best_play.py` lays out the arguments.
"""

from typing import NamedTuple

from analyzer.engines.shoe.kernels.arrays import CHOOSE, SPLIT, SUM, UNVALUED, Nodes
from analyzer.engines.shoe.kernels.dealer import lane_rows
from analyzer.engines.shoe.kernels.forward import first_edge, share_of
from analyzer.jit.compiler import helper, kernel, leaf
from analyzer.jit.lanes import LANES, broadcast, larger, load, multiply, multiply_add, store, subtract, unsigned
from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers


class GroupedPolynomial(NamedTuple):
    """One dealer polynomial. A key says how many cards of each group there are, and a run is the terms of one key."""

    run_key: Integers
    term_start: Integers  # by run, and one past the last
    orders: Floats  # by term: in how many orders the dealer can draw its cards
    #: By term. Class 0 has one term, with no cards. The others count by how their gains differ from its gain.
    class_of: Integers
    power_start: Integers  # by term, and one past the last
    powers: Integers  # for each pool that a term holds: pool * `copies` + how many cards of it
    copies: int  # more than any term holds of one pool


class GroupedHands(NamedTuple):
    """Finished hands that are settled by one dealer polynomial."""

    #: By hand: the row that its values go to.
    places: Integers
    states: Indices
    cards: Counts  # by hand and pool
    #: By hand: its row of `slots`. That has, by run, the row of amounts for the hand's cards together with the run's.
    sets: Integers
    slots: Integers


@leaf
def _sum_runs(dealer: GroupedPolynomial, ways: Floats, gains: Floats, sums: Floats) -> None:
    """For each run, and a hand in each lane: the sum over its terms of gain * orders * ways to deal the cards."""
    for run in range(unsigned(len(dealer.run_key))):
        total = broadcast(0.0)
        for term in range(unsigned(dealer.term_start[run]), unsigned(dealer.term_start[run + unsigned(1)])):
            product = load(gains, dealer.class_of[term] * LANES)
            for power in range(unsigned(dealer.power_start[term]), unsigned(dealer.power_start[term + unsigned(1)])):
                product = multiply(product, load(ways, dealer.powers[power] * LANES))
            total = multiply_add(product, dealer.orders[term], total)
        store(sums, run * unsigned(LANES), total)


@leaf
def _take_hand(
    hands: GroupedHands, hand: int, counts: Integers, gains: Floats, left: Floats, own_gains: Floats
) -> None:
    """Fill a hand's lane with the cards that it leaves, and with its gains times the ways to deal it."""
    lane, state, ways = hand % LANES, hands.states[hand], 1.0
    for kind in range(len(counts)):
        left[kind * LANES + lane] = counts[kind] - hands.cards[hand, kind]
        for copy in range(hands.cards[hand, kind]):
            ways *= counts[kind] - copy
    for outcome in range(gains.shape[1]):
        own_gains[outcome * LANES + lane] = ways * (gains[state, outcome] - (gains[state, 0] if outcome else 0.0))


class _Room(NamedTuple):
    """Rows of lanes, for one batch of hands."""

    left: Floats  # by kind
    gains: Floats  # by class
    ways: Floats  # by kind and number of copies
    sums: Floats  # by run


@helper
def _room_for(dealer: GroupedPolynomial, counts: Integers, gains: Floats) -> _Room:
    left, own_gains = lane_rows(len(counts)), lane_rows(gains.shape[1])
    left[:], own_gains[:] = 0.0, 0.0
    return _Room(left, own_gains, lane_rows(len(counts) * dealer.copies), lane_rows(len(dealer.run_key)))


@leaf
def _sum_batch(
    dealer: GroupedPolynomial, hands: GroupedHands, start: int, counts: Integers, gains: Floats, room: _Room
) -> None:
    """Fill `room.sums` for the hands from `start`: by run, the sum over its terms of gain * ways to deal the cards."""
    for hand in range(start, min(start + LANES, len(hands.states))):
        _take_hand(hands, hand, counts, gains, room.left, room.gains)
    for kind in range(len(counts)):
        falling = broadcast(1.0)
        for copy in range(dealer.copies):
            store(room.ways, (kind * dealer.copies + copy) * LANES, falling)
            falling = multiply(falling, subtract(load(room.left, kind * LANES), copy * 1.0))
    _sum_runs(dealer, room.ways, room.gains, room.sums)


@kernel
def add_runs(
    dealer: GroupedPolynomial, hands: GroupedHands, counts: Integers, gains: Floats, paths: Floats, totals: Floats
) -> None:
    """Add each hand's sums by run, times its `paths`, to the row of `totals` for its set. `slots` is not used."""
    room = _room_for(dealer, counts, gains)
    for start in range(0, len(hands.states), LANES):
        _sum_batch(dealer, hands, start, counts, gains, room)
        for hand in range(start, min(start + LANES, len(hands.states))):
            total, times = totals[hands.sets[hand]], paths[hands.places[hand]]
            for run in range(len(total)):
                total[run] += times * room.sums[unsigned(run * LANES + hand - start)]


@kernel
def value_hands(
    dealer: GroupedPolynomial, hands: GroupedHands, counts: Integers, gains: Floats, amounts: Floats, values: Floats
) -> None:
    """Fill each hand's row of `values` with the sum over its terms of gain * ways to deal the cards * amounts."""
    room = _room_for(dealer, counts, gains)
    for start in range(0, len(hands.states), LANES):
        _sum_batch(dealer, hands, start, counts, gains, room)
        first, end = start, min(start + LANES, len(hands.states))
        while first < end:
            last = first
            while last + 1 < min(first + 4, end) and hands.sets[last + 1] == hands.sets[first]:
                last += 1
            _add_rows(hands, first, last, room.sums, amounts, values)
            first = last + 1


@leaf
def _add_rows(hands: GroupedHands, first: int, last: int, sums: Floats, amounts: Floats, values: Floats) -> None:
    """Fill the values of up to four hands of one batch and one set, which read the same rows of amounts together.

    Of fewer than four, the last is done again. A row is a whole number of lanes long.
    """
    slots, width = hands.slots[hands.sets[first]], amounts.shape[1]
    second, third = min(first + 1, last), min(first + 2, last)
    for column in range(0, width, LANES):
        a = b = c = d = broadcast(0.0)
        for run in range(unsigned(len(slots))):
            row, at = load(amounts, slots[run] * width + column), run * unsigned(LANES)
            a = multiply_add(row, sums[at + unsigned(first % LANES)], a)
            b = multiply_add(row, sums[at + unsigned(second % LANES)], b)
            c = multiply_add(row, sums[at + unsigned(third % LANES)], c)
            d = multiply_add(row, sums[at + unsigned(last % LANES)], d)
        store(values, hands.places[first] * width + column, a)
        store(values, hands.places[second] * width + column, b)
        store(values, hands.places[third] * width + column, c)
        store(values, hands.places[last] * width + column, d)


@kernel
def weigh_rows(weights: Floats, rows: Floats, total: Floats) -> None:
    """Set `total` to `weights @ rows`. numpy would start threads for that, which cost more than they save."""
    for column in range(0, len(total), LANES):
        lanes = broadcast(0.0)
        for row in range(len(weights)):
            if weights[row]:
                lanes = multiply_add(load(rows, row * len(total) + column), weights[row], lanes)
        store(total, column, lanes)


@kernel
def mark_below(nodes: Nodes, is_below: Flags, past_splits: bool) -> None:
    """Flag every node that a flagged one leads to, or whose value ranks its actions."""
    for state in nodes.order[::-1]:
        width = nodes.width[state]
        for index in range(nodes.size[state] if past_splits or nodes.operation[state] != SPLIT else 0):
            for edge in range(index * width, (index + 1) * width if is_below[nodes.first[state] + index] else 0):
                is_below[nodes.edges[nodes.edge_start[state] + edge]] = True
                is_below[nodes.edges[nodes.judge_start[state] + edge]] = True


@kernel
def back_up(nodes: Nodes, shares: Floats, listed: Indices, row_of: Indices, values: Floats) -> None:
    """The backward pass: fill the rows of the listed deals and decisions, in order. Each column picks its own best."""
    width = values.shape[1]
    for node in listed:
        state, first, own = nodes.state[node], first_edge(nodes, node), row_of[node] * width
        if nodes.operation[state] != SUM and nodes.operation[state] != CHOOSE:
            continue
        for column in range(0, width, LANES):
            lanes = broadcast(0.0 if nodes.operation[state] == SUM else UNVALUED)
            for edge in range(first, first + nodes.width[state]):
                child = load(values, row_of[unsigned(nodes.edges[unsigned(edge)])] * width + column)
                if nodes.operation[state] == SUM:
                    lanes = multiply_add(child, share_of(nodes, shares, edge), lanes)
                else:
                    lanes = larger(lanes, child)
            store(values, own + column, lanes)
