"""Counting each logged card against its chance, given the cards that left the shoe before it.

Pooling all the cards would fail a fair shoe, because when dealing stops depends on the cards. So the cards are taken in
an order in which the earlier ones settle whether the next is dealt. Observed less expected is then a martingale.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import (
    LARGEST_DIGIT,
    MOST_CARDS,
    NEXT_HAND,
    NO_SUCH_CARD,
    OPENING,
    ORDER,
    PEEKED,
    PLAYER_SEAT,
    SEEN,
    SOUND,
    UNKNOWN,
    PackedLists,
    Replayed,
)
from analyzer.jit.compiler import inlined, kernel, leaf
from analyzer.support.arrays import Flags, Floats, Indices, Integers

#: The four sums that are kept for each test.
OBSERVED, EXPECTED, VARIANCE, DRAWS = range(4)
#: The groups of cards that are counted by kind. The last holds two counts of how cards follow each other.
PLAYERS_CARDS, SHARED_CARDS, OPENING_CARDS, LATER_CARDS, SEQUENCES = range(5)
SAME_AS_LAST, SEEN_THIS_ROUND = range(2)
#: A card's stage in its round. A log does not show where a resplit's card fell, so a split's cards are not held against
#: their neighbours.
_OPENING, _LATER, _AFTER_A_SPLIT, _UNTESTED = range(4)
#: The columns of a round's cards in order.
_CARD, _SEAT, _STAGE, _ROW = range(4)
_MOST_PLAYERS = 7
#: A low shoe may be shuffled in the middle of a round, and unlogged cards hide just how low it is. So the rest of a
#: shoe goes untested once it is down to this share of its cards, and so many more for each player.
_LOW_SHOE, _CARDS_FOR_A_PLAYER = 0.15, 10


class LoggedCards(NamedTuple):
    """The cards of a batch of rows, and how the rows make up rounds and shoes."""

    lists: PackedLists
    cards: Indices  # by row and seat: a list
    new_round: Flags  # by row: whether it is the first of its round
    new_shoe: Flags
    house: int  # its seat
    #: A log that shows a peeked card only when it is turned shows too many that were found, so there it is not tested.
    peeks_logged: bool
    peeked: int  # how many cards a peek looks at
    #: Whether a round's rows are bets on the same cards.
    same_cards: bool


class CardsLeft(NamedTuple):
    """The shoe, by kind of card: as it starts, and as it is now."""

    fresh: Integers
    left: Integers
    infinite: bool


class _Round(NamedTuple):
    """Room for the cards of one round."""

    order: Integers  # its cards, as they are to be tested
    own: Integers  # one player's cards
    shown: Integers  # by seat: how many of its cards are in `order`
    met: Integers  # by seat: how many of its cards one player has met
    tested: Integers  # by kind: how many have been tallied


class _Tallies(NamedTuple):
    """By class and kind: the cards drawn, and the sums of their chances and of those squared.

    A card's class is two bits: whether it is shared, and whether it came after the opening.
    """

    drawn: Floats
    chances: Floats
    squares: Floats


@inlined
def _put(order: Integers, count: int, card: int, seat: int, stage: int, row: int) -> int:
    """Append a card to a round's order, which has `count` cards, and return the new count."""
    order[count, _CARD], order[count, _SEAT], order[count, _STAGE], order[count, _ROW] = card, seat, stage, row
    return count + 1


@inlined
def _size(dealt: LoggedCards, row: int, seat: int) -> int:
    """How many items the row lists at this seat."""
    return int(dealt.lists.start[dealt.cards[row, seat] + 1] - dealt.lists.start[dealt.cards[row, seat]])


@inlined
def _own_cards(dealt: LoggedCards, row: int, own: Integers) -> int:
    """Copy the player's cards, and return how many. The pair cards of a split are dealt before its hands draw."""
    items, first, count = dealt.lists.items, dealt.lists.start[dealt.cards[row, PLAYER_SEAT]], 0
    for wants_firsts in (True, False):
        for at in range(first, first + _size(dealt, row, PLAYER_SEAT)):
            starts_a_hand = at == first or items[at - 1] == NEXT_HAND
            if items[at] != NEXT_HAND and starts_a_hand == wants_firsts:
                own[count] = items[at]
                count += 1
    return count


@inlined
def _order_row(dealt: LoggedCards, row: int, seen: Integers, has_company: bool, round_: _Round, count: int) -> int:
    """Append one player's cards to the round's order, with the shared ones that he is first to meet. Return the count.

    `seen` is his row of `Replayed.card_order`. He `has_company` if other players have cards in the round.
    """
    held, seats, digits = _own_cards(dealt, row, round_.own), len(round_.met), seen[ORDER]
    is_split = held < _size(dealt, row, PLAYER_SEAT)
    for seat in range(seats):
        round_.met[seat] = 0
    # Past the opening, several hands take turns that the rules of one hand do not tell.
    for place in range(min(seen[SEEN], seen[OPENING]) if is_split or has_company else seen[SEEN]):
        digits, seat = digits // seats, digits % seats
        stage = _OPENING if place < seen[OPENING] else _LATER
        if seen[PEEKED] - dealt.peeked <= place < seen[PEEKED] and not dealt.peeks_logged:
            stage = _UNTESTED
        if seat == PLAYER_SEAT:
            count = _put(round_.order, count, round_.own[round_.met[seat]], seat, stage, row)
        elif round_.shown[seat] == round_.met[seat]:
            card = dealt.lists.items[dealt.lists.start[dealt.cards[row, seat]] + round_.met[seat]]
            count = _put(round_.order, count, card, seat, stage, row)
            round_.shown[seat] += 1
        round_.met[seat] += 1
    for place in range(round_.met[PLAYER_SEAT], held):
        count = _put(round_.order, count, round_.own[place], PLAYER_SEAT, _AFTER_A_SPLIT if is_split else _LATER, row)
    return count


@leaf
def _order_round(dealt: LoggedCards, faults: Indices, seen: Integers, first: int, end: int, round_: _Round) -> int:
    """Put the cards of a round's sound rows in order, and return how many there are."""
    count, fullest, has_company = 0, first, end > first + 1 and not dealt.same_cards
    for seat in range(len(round_.shown)):
        round_.shown[seat] = 0
    for row in range(first, min(end, first + (1 if dealt.same_cards else _MOST_PLAYERS))):
        if faults[row] == SOUND:
            if count == 0 or _size(dealt, row, dealt.house) > _size(dealt, fullest, dealt.house):
                fullest = row
            count = _order_row(dealt, row, seen[row], has_company, round_, count)
    if count == 0:
        return 0
    order_is_lost = float(len(round_.shown)) ** seen[fullest, SEEN] >= LARGEST_DIGIT
    stage = _UNTESTED if order_is_lost else _LATER
    for seat in range(PLAYER_SEAT + 1, len(round_.shown)):
        start = dealt.lists.start[dealt.cards[fullest, seat]]
        for place in range(round_.shown[seat], _size(dealt, fullest, seat)):
            count = _put(round_.order, count, dealt.lists.items[start + place], seat, stage, fullest)
    return count


@inlined
def _add_draw(sums: Floats, observed: float, expected: float, variance: float) -> None:
    sums[OBSERVED] += observed
    sums[EXPECTED] += expected
    sums[VARIANCE] += variance
    sums[DRAWS] += 1


@inlined
def _tally(tallies: _Tallies, its_class: int, left: Integers, size: int, tested: Integers) -> tuple[float, float]:
    """Add each kind's chance of being the next card to `tallies`.

    Return the mean and variance of that card's score for SEEN_THIS_ROUND: 0, 1/2 or 1 if its kind has come 0, 1 or more
    times in the round.
    """
    each, mean, square = 1 / size, 0.0, 0.0
    for kind in range(len(left)):
        chance = left[kind] * each
        tallies.chances[its_class, kind] += chance
        tallies.squares[its_class, kind] += chance * chance
        seen = min(tested[kind], 2) / 2
        mean, square = mean + chance * seen, square + chance * seen * seen
    return mean, square - mean * mean


@leaf
def _test_round(
    round_: _Round, count: int, shoe: CardsLeft, size: int, tallies: _Tallies, sequences: Floats, faults: Indices,
    culprits: Indices,
) -> None:  # fmt: skip
    """Tally the `count` cards of the round's order, and take them out of the shoe, which holds `size` cards."""
    order, left, last = round_.order, shoe.left, UNKNOWN
    for at in range(count):
        card, stage = order[at, _CARD], order[at, _STAGE]
        if left[card] == 0:
            faults[order[at, _ROW]], culprits[order[at, _ROW]] = NO_SUCH_CARD, card
            continue
        if stage != _UNTESTED:
            its_class = (0 if order[at, _SEAT] == PLAYER_SEAT else 2) + (0 if stage == _OPENING else 1)
            tallies.drawn[its_class, card] += 1
            mean, variance = _tally(tallies, its_class, left, size, round_.tested)
            if last != UNKNOWN and stage != _AFTER_A_SPLIT:
                chance = left[last] / size
                _add_draw(sequences[SAME_AS_LAST], 1.0 if card == last else 0.0, chance, chance * (1 - chance))
                _add_draw(sequences[SEEN_THIS_ROUND], min(round_.tested[card], 2) / 2, mean, variance)
            round_.tested[card] += 1
            last = card
        if not shoe.infinite:
            left[card] -= 1
            size -= 1


@inlined
def _add_to_groups(tallies: _Tallies, sums: Floats) -> None:
    """Add the tallies to `sums`. A card counts in one group by its seat, and in another by when it came."""
    kinds = tallies.drawn.shape[1]
    for its_class in range(4):
        for group in (PLAYERS_CARDS + its_class // 2, OPENING_CARDS + its_class % 2):
            for kind in range(kinds):
                sums[group, kind, OBSERVED] += tallies.drawn[its_class, kind]
                sums[group, kind, EXPECTED] += tallies.chances[its_class, kind]
                sums[group, kind, VARIANCE] += tallies.chances[its_class, kind] - tallies.squares[its_class, kind]
                for other in range(kinds):
                    sums[group, kind, DRAWS] += tallies.drawn[its_class, other]


@kernel
def count_cards(dealt: LoggedCards, found: Replayed, shoe: CardsLeft, sums: Floats) -> None:
    """Add to sums[group, kind]. A row with a card that the shoe no longer holds gets the fault NO_SUCH_CARD."""
    (rows, seats), kinds = dealt.cards.shape, len(shoe.fresh)
    round_ = _Round(
        order=np.zeros(((_MOST_PLAYERS + 1) * seats * MOST_CARDS, 4), np.int64),
        own=np.zeros(MOST_CARDS, np.int64),
        shown=np.zeros(seats, np.int64),
        met=np.zeros(seats, np.int64),
        tested=np.zeros(kinds, np.int64),
    )
    tallies = _Tallies(drawn=np.zeros((4, kinds)), chances=np.zeros((4, kinds)), squares=np.zeros((4, kinds)))
    first, full_size, sequences = 0, shoe.fresh.sum(), sums[SEQUENCES]
    while first < rows:
        end, size = first + 1, 0
        while end < rows and not dealt.new_round[end]:
            end += 1
        for kind in range(kinds):
            if dealt.new_shoe[first]:
                shoe.left[kind] = shoe.fresh[kind]
            round_.tested[kind] = 0
            size += shoe.left[kind]
        if not dealt.new_shoe[first] and size < _LOW_SHOE * full_size + _CARDS_FOR_A_PLAYER * (end - first):
            shoe.left[:] = 0
        else:
            count = _order_round(dealt, found.fault, found.card_order, first, end, round_)
            _test_round(round_, count, shoe, size, tallies, sequences, found.fault, found.culprit)
        first = end
    _add_to_groups(tallies, sums)
