"""The symmetry of suits: one key for all the positions that differ only by which suit is which.

A position is a *board*, the cards that make its row, and a *hand*, those that make its column. Suits that are alike
are put in order by the board's cards, and then by the hand's. A suit is *dead* if it can no longer make a flush, and
dead suits are merged, so that only their ranks are left.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.kernels.hands import RANKS, SUITS, of_suit
from analyzer.jit.bits import bit_count
from analyzer.jit.compiler import inlined, kernel
from analyzer.support.arrays import Integers

_JOKERS = -1 << RANKS * SUITS
#: A board's key says from this bit on which of its suits are live.
_FIRST_LIVE_BIT = 58
#: A suit's sort key has its own number in 2 bits, the hand's ranks above those, and the board's from this bit.
_BOARD_BIT = 16


class Symmetry(NamedTuple):
    #: By suit: the first suit that is like it.
    groups: Integers
    #: By suit: how many of the board's cards, wild ones included, keep it live.
    live_from: Integers
    wild: int


@inlined
def _sort_suits(symmetry: Symmetry, board: int, hand: int, keys: Integers) -> int:
    """Put the suits' sort keys in order. Returns the board's *view*: a code for how it moves and merges suits."""
    view = 0
    for suit in range(SUITS):
        ranks = of_suit(board, suit)
        usable = bit_count(of_suit(board & ~symmetry.wild, suit)) + bit_count(board & symmetry.wild)
        is_live = usable >= symmetry.live_from[suit]
        by_board = (1 + bit_count(ranks)) << RANKS | ranks if is_live else 0
        keys[suit] = by_board << _BOARD_BIT | of_suit(hand, suit) << 2 | suit
        view = 2 * view + is_live
    for first in range(SUITS):
        for second in range(first + 1, SUITS):
            difference = (keys[first] >> _BOARD_BIT) - (keys[second] >> _BOARD_BIT)
            are_alike = symmetry.groups[first] == symmetry.groups[second]
            view = 3 * view + ((difference > 0) + (difference >= 0) if are_alike else 0)
    for first in range(SUITS):
        for second in range(first + 1, SUITS):
            if symmetry.groups[first] == symmetry.groups[second] and keys[first] < keys[second]:
                keys[first], keys[second] = keys[second], keys[first]
    return view


@inlined
def _rearranged(cards: int, keys: Integers) -> int:
    """The cards with their suits in the order of `keys`. Each rank's dead cards fill the dead suits from the first."""
    moved = cards & _JOKERS
    for place in range(SUITS):
        ranks = of_suit(cards, keys[place] & 3)
        for earlier in range(place if not keys[place] >> _BOARD_BIT else 0):
            if not keys[earlier] >> _BOARD_BIT:
                there = of_suit(moved, earlier)
                moved |= ranks << RANKS * earlier
                ranks &= there
        moved |= ranks << RANKS * place
    return moved


@kernel
def key_positions(symmetry: Symmetry, boards: Integers, hands: Integers, out: Integers) -> None:
    """The rows of `out`: each position's board key, its view, its hand key, and the suit at each place, in 2 bits each.

    Where no suit is dead, the two keys are a real position, but for the board's live bits.
    """
    keys = np.empty(SUITS, np.int64)
    for at in range(len(boards)):
        out[1, at] = _sort_suits(symmetry, boards[at], hands[at], keys)
        live = order = 0
        for place in range(SUITS):
            live |= (keys[place] >> _BOARD_BIT != 0) << place
            order |= (keys[place] & 3) << 2 * place
        out[0, at] = _rearranged(boards[at], keys) | live << _FIRST_LIVE_BIT
        out[2, at], out[3, at] = _rearranged(hands[at], keys), order
