"""The shoe, and the cards that lie at each seat during a round.

A seat's cards are drawn when the first bet needs them. Each bet then goes through them from the first, so all the bets
of a box meet the same player's cards, and all the boxes meet the same cards of the house.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import MOST_CARDS
from analyzer.engines.shoe.dealing.kernels.arrays import DEAL, DEAL_DOWN, TURN, TransitionTable, kind_at
from analyzer.jit.compiler import helper, inlined
from analyzer.support.arrays import Choices, Flags, Integers

#: The places in a pair of a running count, in steps, and a number of cards.
RUNNING, LEFT = range(2)
#: The places in `SeatCards.met`: how many cards the bet has been dealt at a seat, how many of those it has listed in
#: `face_down`, and how many of the listed ones it has turned.
DEALT, HIDDEN, TURNED = range(3)


class KeptCount(NamedTuple):
    """A count as `counting.py` keeps it. `tags` is empty if none is kept, and `is_indexed` if play has no indices."""

    tags: Integers  # by kind of the shoe, in steps
    now: Integers  # the RUNNING count from 0, and the cards LEFT unseen
    unseen: Integers  # the same two sums over the cards that have left the shoe without being shown
    scale: int  # the steps in one point of the count
    start: int  # in steps: the player's running count of a fresh shoe, where `now` has 0
    deck: int  # the cards in a deck
    rounding: int  # a place in `Rounding`
    is_indexed: Flags  # by state: whether its action goes by the count
    actions: Choices  # by rounded count, from `lowest`, and state. The first and last rows serve beyond them too
    lowest: int
    #: `DealtRounds.showings`, or empty. While it is kept, `shown` is as `now`, but follows every card as it shows.
    showings: Integers
    shown: Integers


class DealingShoe(NamedTuple):
    """`fresh`, `left` and `on_table` count cards by kind, and each ends with its own total."""

    fresh: Integers
    left: Integers
    on_table: Integers
    infinite: bool
    #: The shoe is shuffled before a round that would start with so many cards or fewer.
    cut: int
    #: By kind of the shoe: the rules' kind. The two differ where a count tells apart cards that play alike.
    plays_as: Integers
    kept: KeptCount


class SeatCards(NamedTuple):
    """The cards of one round. Each array is by seat."""

    cards: Integers  # their kinds, in the order drawn
    held: Integers  # how many have been drawn, for any bet
    is_shown: Flags  # by place in `cards`: whether any bet has seen it, if only by a peek
    face_down: Integers  # for the bet being played: places in `cards`, in the order in which they will be turned
    met: Integers  # for the bet being played: DEALT, HIDDEN and TURNED
    met_before_house: Integers  # `met` as the player finished, from which each hand of a split meets the house


@helper
def empty_seats(table: TransitionTable) -> SeatCards:
    return SeatCards(
        cards=np.zeros((table.seats, MOST_CARDS), np.int64),
        held=np.zeros(table.seats, np.int64),
        is_shown=np.zeros((table.seats, MOST_CARDS), np.bool_),
        face_down=np.zeros((table.seats, MOST_CARDS), np.int64),
        met=np.zeros((table.seats, 3), np.int64),
        met_before_house=np.zeros((table.seats, 3), np.int64),
    )


@inlined
def _draw(shoe: DealingShoe, chance: float) -> int:
    """Take the card that a uniform `chance` picks, and return its kind. An empty shoe is refilled from the discards."""
    left, total = shoe.left, len(shoe.left) - 1
    if left[total] == 0:
        for kind in range(len(left)):
            left[kind] = shoe.fresh[kind] - shoe.on_table[kind]
        shoe.kept.unseen[RUNNING] = shoe.kept.unseen[LEFT] = 0
    kind = kind_at(left, total, int(chance * left[total]))
    shoe.on_table[kind] += 1
    shoe.on_table[total] += 1
    if not shoe.infinite:
        left[kind] -= 1
        left[total] -= 1
    return kind


@inlined
def tally_showing(count: KeptCount) -> None:
    """Add the state of the shoe that `count.shown` gives to `count.showings`."""
    left, column = count.shown[LEFT], count.shown[RUNNING] + count.showings.shape[1] // 2
    count.showings[max(left, 0), min(max(column, 0), count.showings.shape[1] - 1)] += 1


@inlined
def _count_card(count: KeptCount, kind: int) -> None:
    count.shown[RUNNING] += count.tags[kind]
    count.shown[LEFT] -= 1
    tally_showing(count)


@inlined
def _show(shoe: DealingShoe, seats: SeatCards, seat: int, place: int) -> None:
    if len(shoe.kept.showings) and not seats.is_shown[seat, place]:
        _count_card(shoe.kept, seats.cards[seat, place])
    seats.is_shown[seat, place] = True


@inlined
def show_to_cut_card(shoe: DealingShoe, random: np.random.Generator) -> None:
    """After a shoe's last round, show as many more cards as stayed face down, so that it passes every depth."""
    while len(shoe.kept.showings) and 0 < shoe.left[-1] <= shoe.cut < shoe.kept.shown[LEFT] - 1:
        _count_card(shoe.kept, _draw(shoe, random.random()))


@inlined
def look_at(shoe: DealingShoe, seats: SeatCards, seat: int, offset: int) -> int:
    """The rules' kind of a face-down card, `offset` places after the next that the seat will turn."""
    place = seats.face_down[seat, seats.met[seat, TURNED] + offset]
    _show(shoe, seats, seat, place)
    return int(shoe.plays_as[seats.cards[seat, place]])


@inlined
def next_card(
    table: TransitionTable, state: int, seats: SeatCards, shoe: DealingShoe, random: np.random.Generator
) -> int:
    """Deal or turn the card that a state asks for, and return the rules' kind of it."""
    met, operation, seat = seats.met, table.operation[state], table.seat[state]
    if operation == TURN:
        met[seat, TURNED] += 1
        return look_at(shoe, seats, seat, -1)
    place = met[seat, DEALT]
    met[seat, DEALT] += 1
    if place == seats.held[seat]:
        seats.cards[seat, place] = _draw(shoe, random.random())
        seats.is_shown[seat, place] = False
        seats.held[seat] += 1
    if operation == DEAL_DOWN or table.in_order_shown:
        seats.face_down[seat, met[seat, HIDDEN]] = place
        met[seat, HIDDEN] += 1
        if operation == DEAL:  # The new card changes places with the first that is face down, if there is one.
            place = seats.face_down[seat, met[seat, TURNED]]
            met[seat, TURNED] += 1
    if operation == DEAL:
        _show(shoe, seats, seat, place)
    return int(shoe.plays_as[seats.cards[seat, place]])
