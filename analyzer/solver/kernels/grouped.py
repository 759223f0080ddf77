"""Lines of play as terms in groups of cards, such as those that a count gives one tag."""

from typing import NamedTuple

import numpy as np

from analyzer.solver.kernels.arrays import Counts, Floats, Indices, Integers
from analyzer.solver.kernels.compiler import inlined, kernel
from analyzer.solver.kernels.lanes import unsigned


class GroupedHouses(NamedTuple):
    """Every program's terms. A key says how many cards of each group there are, and a run is the terms of one key."""

    run_start: Indices  # by program, and one past the last
    term_start: Indices  # by run, and one past the last
    run_key: Integers
    cards: Counts  # terms x kinds
    orders: Floats
    class_of: Indices
    key_of_card: Integers  # by kind
    ways: Floats  # by kind and copies: the ways to deal so many in order from the shoe
    gains: Floats  # by state and class
    program: Indices  # by state


@inlined
def _ways(houses: GroupedHouses, hand: Counts, term: int) -> float:
    ways = 1.0
    for kind in range(unsigned(len(hand))):
        ways *= houses.ways[kind, unsigned(hand[kind] + houses.cards[term, kind])]
    return ways


@kernel
def grouped_terms(houses: GroupedHouses, states: Indices, hands: Counts, paths: Floats) -> tuple[Integers, Floats]:
    """For hands that end in these states: keys, and for each some of the sum of paths * gain * ways to deal."""
    size = 0
    for state in states:
        size += houses.run_start[houses.program[state] + 1] - houses.run_start[houses.program[state]]
    keys, sums, used = np.empty(size, np.int64), np.empty(size), 0
    for row in range(len(states)):
        hand, gains, program = hands[row], houses.gains[states[row]], houses.program[states[row]]
        key = 0
        for kind in range(len(hand)):
            key += hand[kind] * houses.key_of_card[kind]
        for run in range(houses.run_start[program], houses.run_start[program + 1]):
            total = 0.0
            for term in range(unsigned(houses.term_start[run]), unsigned(houses.term_start[run + 1])):
                # Class 0 has one term, with no cards. The others count by how they differ from it.
                outcome = unsigned(houses.class_of[term])
                gain = gains[outcome] - gains[0] if outcome else gains[0]
                if gain != 0:
                    total += gain * houses.orders[term] * _ways(houses, hand, term)
            if total != 0:
                keys[used], sums[used] = key + houses.run_key[run], total * paths[row]
                used += 1
    return keys[:used], sums[:used]
