"""Sets of cards as 64-bit integers: making them from cards, and listing them all or up to the symmetry of suits."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

import numpy as np

from analyzer.cards.card import JOKER, SUIT_LETTERS, Card
from analyzer.engines.poker.kernels.hands import ONE_SUIT, RANKS, SUITS
from analyzer.engines.poker.kernels.subsets import Subsets, number_rows
from analyzer.support.arrays import Indices, Integers
from analyzer.support.limits import MOST_JOKERS

#: By bit.
CARDS = (*(Card(rank % 13 + 1, suit) for suit in SUIT_LETTERS for rank in range(1, 14)), *[JOKER] * MOST_JOKERS)
_ROWS_AT_ONCE = 2**15
_BITS = {card: CARDS.index(card) for card in CARDS}


def set_of(cards: Iterable[Card], besides: int = 0) -> int:
    """The cards, each with its suit. A joker is the first that is not yet there, or in the set `besides`."""
    found = 0
    for card in cards:
        bit = 1 << _BITS[card]
        while card.is_joker and bit & (found | besides):
            bit <<= 1
        found |= bit
    return found


def bits_of(cards: int) -> list[int]:
    return [bit for bit in range(cards.bit_length()) if cards >> bit & 1]


def cards_of(cards: int) -> tuple[Card, ...]:
    """Highest first."""
    return tuple(CARDS[bit] for bit in sorted(bits_of(cards), key=lambda bit: (bit < RANKS * SUITS, -(bit % RANKS))))


def suit_of(cards: int, suit: int) -> int:
    """The set's cards of one suit, moved to the lowest bits. The jokers are as a fifth suit."""
    return cards >> RANKS * suit & ONE_SUIT


def all_sets(cards: int, size: int) -> Integers:
    """Every set of so many of these cards, in rising order."""
    sets = np.zeros(1, np.int64)
    for smaller in range(size):
        with_top = (sets[: math.comb(below, smaller)] | 1 << bit for below, bit in enumerate(bits_of(cards)))
        sets = np.concatenate([sets[:0], *with_top])
    return sets


_sets_of_a_suit = lru_cache(256)(all_sets)


def classes_of_sets(deck: int, size: int, groups: Sequence[int]) -> Iterator[tuple[Integers, Integers]]:
    """Batches of the sets of so many cards, one of each class, with how many sets it stands for.

    Suits with the same number in `groups` are alike. The set that is given has them in falling order, by their numbers
    of cards and then by their bits.
    """
    like = [max((each for each in range(suit) if groups[each] == groups[suit]), default=None) for suit in range(SUITS)]
    ranks = [suit_of(deck, suit) for suit in range(SUITS + 1)]
    for sizes in product(*(range(min(size, each.bit_count()) + 1) for each in ranks)):
        if sum(sizes) != size or any(last is not None and sizes[last] < sizes[suit] for suit, last in enumerate(like)):
            continue
        sets = _sets_of_a_suit(ranks[SUITS], sizes[SUITS]) << RANKS * SUITS
        for suit, last in enumerate(like):
            more = _sets_of_a_suit(ranks[suit], sizes[suit])
            joined = sets[:, None] | more << RANKS * suit
            is_tied = last is not None and sizes[last] == sizes[suit]
            sets = joined[(sets[:, None] >> RANKS * (last or 0) & ONE_SUIT) >= more] if is_tied else joined.ravel()
        # Each suit multiplies the orders of its group by its place there, and divides them among the suits equal to it.
        orders, equal_orders = 1, np.ones(len(sets), np.int64)
        for suit in range(SUITS):
            earlier = [each for each in range(suit) if groups[each] == groups[suit]]
            orders *= len(earlier) + 1
            if tied := [each for each in earlier if sizes[each] == sizes[suit]]:
                equal_orders *= 1 + sum((sets >> RANKS * each ^ sets >> RANKS * suit) & ONE_SUIT == 0 for each in tied)
        yield sets, orders // equal_orders


def first_number(cards: int, size: int) -> int:
    """The number of the first set of a size, among all the sets of bits up to the highest of these cards."""
    return sum(math.comb(cards.bit_length(), smaller) for smaller in range(size))


@cache
def subsets_of(deck: int, size: int, largest: int) -> Subsets:
    """The subsets of a set of `size` cards that have at most `largest`, in the order of the bits that pick them."""
    picks = [pick for pick in range(2**size) if pick.bit_count() <= largest]
    added = [max(pick.bit_length() - 1, 0) for pick in picks]
    earlier = [picks.index(pick & ~(1 << top)) for pick, top in zip(picks, added, strict=True)]
    bits = deck.bit_length()
    steps = [
        [math.comb(bit, to) + math.comb(bits, to - 1) if to else 0 for to in range(size + 1)] for bit in range(bits)
    ]
    return Subsets(*(np.array(each, np.int64) for each in (earlier, added, list(map(int.bit_count, picks)), steps)))


class DistinctRows:
    """Numbers the distinct rows of a table that comes in batches."""

    def __init__(self, width: int) -> None:
        self._known, self._count = np.empty((0, width), np.int32), 0
        self._slots = np.empty(0, np.int32)

    @property
    def rows(self) -> Indices:
        return self._known[: self._count]

    def numbers(self, rows: Indices) -> Indices:
        numbers = np.empty(len(rows), np.int32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):  # So the room grows with the distinct rows, and not with all.
            some = slice(start, start + _ROWS_AT_ONCE)
            self._make_room(self._count + len(rows[some]))
            self._count = number_rows(rows[some], self._known, self._count, self._slots, numbers[some])
        return numbers

    def _make_room(self, rows: int) -> None:
        if rows > len(self._known):
            old, room = self.rows, 1 << rows.bit_length()
            self._known, self._slots = np.empty((room, old.shape[1]), np.int32), np.full(2 * room, -1, np.int32)
            number_rows(old, self._known, 0, self._slots, np.empty(len(old), np.int32))
