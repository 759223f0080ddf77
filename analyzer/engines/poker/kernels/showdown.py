"""Counting the dealer's hands that each of the player's beats and ties, by one sweep for each set of face-up cards.

Let N(S) count the dealer's face-down hands so far that contain S. Those that have none of the player's cards P number
the sum of (-1)^|T| N(T) over the subsets T of P. The sweep goes from weak to strong, adding the dealer's hands to N.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.kernels.hands import HandTables, pattern_of, score_of
from analyzer.engines.poker.kernels.subsets import Subsets, number_subsets
from analyzer.jit.bits import lowest_bit
from analyzer.jit.compiler import inlined, kernel
from analyzer.support.arrays import Indices, Integers

#: What is found for each position: the two halves of its pattern, and counts of the dealer's hands.
PATTERN_LOW, PATTERN_HIGH, BEATEN, TIED, UNQUALIFIED, FINDINGS = range(6)
HALF_BITS, _HALF = 31, 2**31 - 1
_PLAYER, _DEALER, _NONE = 0, 1, -1


class Sides(NamedTuple):
    #: Every set of cards that the dealer can have face down.
    dealer_hands: Integers
    #: The subsets of each side's hand that the two could share, and how many such sets there are in all.
    subsets: Subsets
    dealer_subsets: Subsets
    sets: int
    #: The cards that each side is known to have already.
    held: int
    dealer_held: int
    #: The face-up cards that are the player's too: all of them (-1), or none (0).
    community: int
    scores: int
    qualifying_score: int


class _Room(NamedTuple):
    listed: Integers
    numbers: Integers
    containing: Indices


@inlined
def _avoiding(sides: Sides, room: _Room, hand: int) -> int:
    """How many of the dealer's hands so far have no card of this one."""
    number_subsets(sides.subsets, hand, room.listed, room.numbers)
    total = 0
    for at in range(len(sides.subsets.sizes)):
        total += (1 - 2 * (sides.subsets.sizes[at] & 1)) * room.containing[room.numbers[at]]
    return total


@kernel
def sweep(
    tables: HandTables, sides: Sides, boards: Integers, starts: Integers, hands: Integers, found: Indices
) -> None:
    """Fill `found` by position. Those of board b begin at `starts[b]`, and each has one of `hands`, or -1."""
    room = _Room(np.empty(8, np.int64), np.empty(128, np.int64), np.empty(sides.sets, np.int32))
    # For each score, a list of each side's hands that have it; and a bit that says whether there are any.
    firsts, present = np.full((sides.scores, 2), _NONE, np.int32), np.zeros(sides.scores // 64 + 1, np.int64)
    nexts, dealer_nexts = np.empty(len(hands), np.int32), np.empty(len(sides.dealer_hands), np.int32)
    for row in range(len(boards)):
        _list_by_score(
            tables, sides, boards[row], starts[row], starts[row + 1], hands, found, firsts, present, nexts, dealer_nexts
        )
        room.containing.fill(0)
        has_qualified = sides.qualifying_score == 0
        for word in range(len(present)):
            while present[word]:
                score = 64 * word + lowest_bit(present[word])
                present[word] &= present[word] - 1
                if score >= sides.qualifying_score and not has_qualified:
                    _count_unqualified(sides, room, starts[row], starts[row + 1], hands, found)
                    has_qualified = True
                _pass_score(
                    sides, room, firsts[score, _PLAYER], firsts[score, _DEALER], hands, found, nexts, dealer_nexts
                )
                firsts[score, _PLAYER] = firsts[score, _DEALER] = _NONE
        if not has_qualified:
            _count_unqualified(sides, room, starts[row], starts[row + 1], hands, found)


@inlined
def _list_by_score(
    tables: HandTables, sides: Sides, board: int, start: int, end: int, hands: Integers, found: Indices,
    firsts: Indices, present: Integers, nexts: Indices, dealer_nexts: Indices,
) -> None:  # fmt: skip
    for at in range(start, end):
        if hands[at] != _NONE:
            cards = sides.held | board & sides.community | hands[at]
            score, pattern = score_of(tables, cards), pattern_of(tables, cards)
            found[at, PATTERN_LOW], found[at, PATTERN_HIGH] = pattern & _HALF, pattern >> HALF_BITS
            nexts[at], firsts[score, _PLAYER] = firsts[score, _PLAYER], at
            present[score >> 6] |= 1 << (score & 63)
    for at in range(len(sides.dealer_hands)):
        if not sides.dealer_hands[at] & board:
            score = score_of(tables, sides.dealer_held | board | sides.dealer_hands[at])
            dealer_nexts[at], firsts[score, _DEALER] = firsts[score, _DEALER], at
            present[score >> 6] |= 1 << (score & 63)


@inlined
def _count_unqualified(sides: Sides, room: _Room, start: int, end: int, hands: Integers, found: Indices) -> None:
    for at in range(start, end):
        if hands[at] != _NONE:
            found[at, UNQUALIFIED] = _avoiding(sides, room, hands[at])


@inlined
def _pass_score(
    sides: Sides, room: _Room, first: int, dealer_first: int, hands: Integers, found: Indices, nexts: Indices,
    dealer_nexts: Indices,
) -> None:  # fmt: skip
    """Count what the player's hands of one score beat, add the dealer's of that score, and count those that tie."""
    at = first
    while at != _NONE:
        found[at, BEATEN] = _avoiding(sides, room, hands[at])
        at = nexts[at]
    at = dealer_first
    while at != _NONE:
        number_subsets(sides.dealer_subsets, sides.dealer_hands[at], room.listed, room.numbers)
        for subset in range(len(sides.dealer_subsets.sizes)):
            room.containing[room.numbers[subset]] += 1
        at = dealer_nexts[at]
    at = first if dealer_first != _NONE else _NONE
    while at != _NONE:
        found[at, TIED] = _avoiding(sides, room, hands[at]) - found[at, BEATEN]
        at = nexts[at]
