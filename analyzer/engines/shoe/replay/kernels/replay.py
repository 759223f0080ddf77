"""Putting logged rounds through the rules.

A hand is tried every way that its logged actions allow, or every way at all if none are logged. Of the ways
that explain the cards and the result, the best played is made, so the player gets the benefit of any doubt.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import (
    ILLEGAL_SPLIT,
    LATE_SPLIT,
    MOST_CARDS,
    MOST_HANDS,
    NEXT_HAND,
    NOT_IN_DECK,
    OPENING,
    ORDER,
    PEEKED,
    PLAYER_SEAT,
    SEEN,
    SOUND,
    UNKNOWN,
    LoggedRows,
    PackedLists,
    Replayed,
    SettlementTerms,
)
from analyzer.engines.shoe.dealing.kernels.arrays import Tracker, TransitionTable
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.replay.kernels.settle import WITHOUT_LAYER, Regrets, Ways, settle
from analyzer.engines.shoe.replay.kernels.walk import (
    CARDS_USED,
    CHOSEN,
    CULPRIT,
    FAULT,
    FIRST_HAND,
    LATER_HAND,
    MOST_CHOICES,
    MOST_WAYS,
    PROGRESS,
    UNSPLIT,
    LoggedHand,
    first_choice,
    walk_hand,
)
from analyzer.jit.compiler import inlined, kernel, leaf
from analyzer.support.arrays import Indices, Integers


class ChoiceCounts(NamedTuple):
    """The choices that the sound rows make. The replay adds to these."""

    #: By choice, without its layer: how often it was made.
    counts: Integers
    #: The choices of split hands once more, as a list, each with its layer. The first entry is how many follow.
    in_layers: Integers


class _Scratch(NamedTuple):
    """Room for the hand that is being walked."""

    cards: Integers
    held: Integers
    actions: Integers
    stack: Integers
    failure: Integers


@inlined
def _count_hands(items: Indices) -> int:
    hands = 1
    for item in items:
        if item == NEXT_HAND:
            hands += 1
    return hands


@inlined
def _take_cards(items: Indices, hand: int, into: Integers, count: int) -> int:
    """Copy one hand of a list of cards to into[count:], and return where it ends."""
    now = 0
    for item in items:
        if item == NEXT_HAND:
            now += 1
        elif now == hand and count < len(into):
            into[count] = item
            count += 1
    return count


@inlined
def _put_pair(cards: Indices, hand: int, into: Integers) -> None:
    """Start a split hand as the pair did: with the first hand's card, and then its own or the second hand's."""
    into[0] = cards[0]
    if hand == 0:
        second = 0
        while cards[second] != NEXT_HAND:
            second += 1
        if second + 1 < len(cards) and cards[second + 1] != NEXT_HAND:
            into[1] = cards[second + 1]


@inlined
def _take_actions(items: Indices, hand: int, takes_all: bool, split: int, into: Integers) -> int:
    """Copy the actions of one hand or of all, without the splits. Return how many."""
    count = now = 0
    for item in items:
        if item == NEXT_HAND:
            now += 1
        elif (takes_all or now == hand) and item != split and count < len(into):
            into[count] = item
            count += 1
    return count


@inlined
def _fault_of_split(table: TransitionTable, actions: Indices, hands: int) -> int:
    """The fault that the lists alone show: a split after the first hand drew or stood, or the wrong number of hands."""
    has_played, is_first_hand, splits = False, True, False
    for action in actions:
        if action == NEXT_HAND:
            is_first_hand = False
        elif action == table.split:
            if has_played and is_first_hand and not splits:
                return LATE_SPLIT
            splits = True
        elif action < len(table.precludes_split):
            has_played |= table.precludes_split[action]
    return ILLEGAL_SPLIT if hands > MOST_HANDS or (splits and hands == 1) else SOUND


@inlined
def _part(hand: int, hands: int) -> int:
    if hands == 1:
        return UNSPLIT
    return FIRST_HAND if hand == 0 else LATER_HAND


@inlined
def _walk_hands(
    table: TransitionTable, tracker: Tracker, play: Play, cards: Indices, actions: Indices, is_logged: bool,
    open_ended: bool, hands: int, scratch: _Scratch, ways: Ways,
) -> bool:  # fmt: skip
    """Fill `ways` for each of the player's hands, and return whether every hand has some way to be played."""
    # One list for several hands is shared out in their order. If it has only the splits, the rest is inferred.
    is_shared, start = is_logged and _count_hands(actions) != hands, 0
    for hand in range(hands):
        scratch.held[PLAYER_SEAT] = _take_cards(cards, hand, scratch.cards[PLAYER_SEAT], 1 if hands > 1 else 0)
        if hands > 1:
            _put_pair(cards, hand, scratch.cards[PLAYER_SEAT])
        listed = _take_actions(actions, hand, is_shared, table.split, scratch.actions)
        logged = UNKNOWN if not is_logged or (is_shared and listed == 0) else listed - start
        scratch.failure[PROGRESS] = -1
        while True:
            logged_hand = LoggedHand(
                cards=scratch.cards,
                held=scratch.held,
                actions=scratch.actions[start:],
                logged=logged,
                open_ended=open_ended,
                part=_part(hand, hands),
                hands=hands,
                earlier=hand,
            )
            count = walk_hand(table, tracker, play, logged_hand, scratch.stack, ways.paths[hand], scratch.failure)
            if count or not is_shared or logged <= 0 or hand == hands - 1:
                break
            logged -= 1
        if count == 0:
            return False
        ways.counts[hand] = count
        if is_shared and logged != UNKNOWN:
            start += logged
    return True


@inlined
def _count_choices(ways: Ways, hands: int, combination: int, seats: int, made: ChoiceCounts, kept: Integers) -> None:
    """Add the choices of one combination of ways to `made`, and list in `kept` as many as it has room for."""
    count = 0
    for hand in range(hands):
        path = ways.paths[hand, combination % ways.counts[hand]]
        combination //= ways.counts[hand]
        for choice in path[first_choice(seats) : first_choice(seats) + path[CHOSEN]]:
            made.counts[choice & WITHOUT_LAYER] += 1
            if choice > WITHOUT_LAYER:
                made.in_layers[0] += 1
                made.in_layers[made.in_layers[0]] = choice
            if count < len(kept):
                kept[count] = choice & WITHOUT_LAYER
                count += 1


@inlined
def _card_not_in_deck(table: TransitionTable, lists: PackedLists, by_seat: Indices) -> int:
    """A card of the row that the deck does not have, or UNKNOWN. Such cards are numbered after the deck's kinds."""
    highest = 0
    for seat in range(table.seats):
        for at in range(lists.start[by_seat[seat]], lists.start[by_seat[seat] + 1]):
            highest = max(highest, lists.items[at])
    return highest if highest >= table.kinds else UNKNOWN


@leaf
def _replay_rows(
    table: TransitionTable, terms: SettlementTerms, tracker: Tracker, regrets: Regrets, lists: PackedLists,
    rows: LoggedRows, found: Replayed, made: ChoiceCounts, scratch: _Scratch, ways: Ways,
) -> None:  # fmt: skip
    items, start, failure = lists.items, lists.start, scratch.failure
    for row in range(len(rows.actions)):
        lacking = _card_not_in_deck(table, lists, rows.cards[row])
        if lacking != UNKNOWN:
            found.fault[row], found.culprit[row] = NOT_IN_DECK, lacking
            continue
        for seat in range(PLAYER_SEAT + 1, table.seats):
            shared = items[start[rows.cards[row, seat]] : start[rows.cards[row, seat] + 1]]
            scratch.held[seat] = _take_cards(shared, 0, scratch.cards[seat], 0)
        own, listed = rows.cards[row, PLAYER_SEAT], rows.actions[row]
        cards, is_logged = items[start[own] : start[own + 1]], listed != UNKNOWN
        actions = items[start[listed] : start[listed + 1]] if is_logged else items[:0]
        hands, best = _count_hands(cards), UNKNOWN
        fault = _fault_of_split(table, actions, hands)
        failure[FAULT], failure[CULPRIT], failure[CARDS_USED] = ILLEGAL_SPLIT if fault == SOUND else fault, 0, 0
        if fault == SOUND and _walk_hands(
            table, tracker, regrets.perfect, cards, actions, is_logged, terms.open_ended, hands, scratch, ways
        ):
            best = settle(table, terms, regrets, rows, row, hands, ways, failure, found)
        if best == UNKNOWN:
            found.fault[row], found.culprit[row], found.detail[row] = (
                failure[FAULT],
                failure[CULPRIT],
                failure[CARDS_USED],
            )
            continue
        for field in (ORDER, SEEN, OPENING, PEEKED):
            found.card_order[row, field] = ways.paths[0, best % ways.counts[0], field]
        if found.fault[row] == SOUND:
            _count_choices(ways, hands, best, table.seats, made, found.choices[row])


@kernel
def replay(
    table: TransitionTable, terms: SettlementTerms, tracker: Tracker, regrets: Regrets, lists: PackedLists,
    rows: LoggedRows, found: Replayed, made: ChoiceCounts,
) -> None:  # fmt: skip
    """Fill in `found` for every row, and add to `made`, whose `in_layers` needs room for MOST_CHOICES a split hand."""
    fields = first_choice(table.seats) + MOST_CHOICES
    scratch = _Scratch(
        cards=np.zeros((table.seats, MOST_CARDS), np.int64),
        held=np.zeros(table.seats, np.int64),
        actions=np.zeros(MOST_CARDS, np.int64),
        stack=np.zeros((MOST_CARDS, fields), np.int64),
        failure=np.zeros(4, np.int64),
    )
    ways = Ways(
        paths=np.zeros((MOST_HANDS, MOST_WAYS, fields), np.int64),
        counts=np.zeros(MOST_HANDS, np.int64),
        pays=np.zeros(MOST_HANDS, np.int64),
    )
    _replay_rows(table, terms, tracker, regrets, lists, rows, found, made, scratch, ways)
