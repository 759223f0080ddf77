"""Putting logged rounds through the rules.

A hand is tried every way that its logged actions allow, or every way at all if none are logged. Of the ways
that explain the cards and the result, the best played is taken, so the player gets the benefit of any doubt.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.dealing.kernels.arrays import (
    MOST_CARDS,
    MOST_HANDS,
    NEXT_HAND,
    PLAYER_SEAT,
    UNKNOWN,
    Tracker,
    TransitionTable,
)
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.replay.kernels.logged import (
    ILLEGAL_SPLIT,
    LATE_SPLIT,
    NOT_IN_DECK,
    OPENING,
    ORDER,
    PEEKED,
    SEEN,
    SOUND,
    Findings,
    Lists,
    Rows,
    Terms,
)
from analyzer.engines.shoe.replay.kernels.regrets import WITHOUT_LAYER, Regrets
from analyzer.engines.shoe.replay.kernels.settle import Ways, settle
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


class Taken(NamedTuple):
    """The choices that the rows make."""

    #: Flat, by node and action: how often.
    counts: Integers
    #: Those of split hands once more, each with its layer. The first entry is how many follow.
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
    """Copy one hand of a list to into[count:], and return where it ends."""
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
    """A split hand starts as the pair did: with the first hand's card, and then its own or the second hand's."""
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
def _fault_of_split(machine: TransitionTable, actions: Indices, hands: int) -> int:
    """What the lists alone show: a split after the first hand drew or stood, or the wrong number of hands."""
    has_played, is_first_hand, splits = False, True, False
    for action in actions:
        if action == NEXT_HAND:
            is_first_hand = False
        elif action == machine.split:
            if has_played and is_first_hand and not splits:
                return LATE_SPLIT
            splits = True
        elif action < len(machine.precludes_split):
            has_played |= machine.precludes_split[action]
    return ILLEGAL_SPLIT if hands > MOST_HANDS or (splits and hands == 1) else SOUND


@inlined
def _part(hand: int, hands: int) -> int:
    if hands == 1:
        return UNSPLIT
    return FIRST_HAND if hand == 0 else LATER_HAND


@inlined
def _walk_hands(
    machine: TransitionTable, tracker: Tracker, play: Play, cards: Indices, actions: Indices, is_logged: bool,
    open_ended: bool, hands: int, scratch: _Scratch, ways: Ways,
) -> bool:  # fmt: skip
    """Whether each of the player's hands can be played in some way."""
    # One list for several hands is shared out in their order. If it has only the splits, the rest is inferred.
    is_shared, start = is_logged and _count_hands(actions) != hands, 0
    for hand in range(hands):
        scratch.held[PLAYER_SEAT] = _take_cards(cards, hand, scratch.cards[PLAYER_SEAT], 1 if hands > 1 else 0)
        if hands > 1:
            _put_pair(cards, hand, scratch.cards[PLAYER_SEAT])
        listed = _take_actions(actions, hand, is_shared, machine.split, scratch.actions)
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
            count = walk_hand(machine, tracker, play, logged_hand, scratch.stack, ways.places[hand], scratch.failure)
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
def _count_choices(ways: Ways, hands: int, combination: int, seats: int, taken: Taken, kept: Integers) -> None:
    count = 0
    for hand in range(hands):
        place = ways.places[hand, combination % ways.counts[hand]]
        combination //= ways.counts[hand]
        for choice in place[first_choice(seats) : first_choice(seats) + place[CHOSEN]]:
            taken.counts[choice & WITHOUT_LAYER] += 1
            if choice > WITHOUT_LAYER:
                taken.in_layers[0] += 1
                taken.in_layers[taken.in_layers[0]] = choice
            if count < len(kept):
                kept[count] = choice & WITHOUT_LAYER
                count += 1


@inlined
def _card_not_in_deck(machine: TransitionTable, lists: Lists, by_seat: Indices) -> int:
    """A log's reader numbers those after the kinds."""
    highest = 0
    for seat in range(machine.seats):
        for at in range(lists.start[by_seat[seat]], lists.start[by_seat[seat] + 1]):
            highest = max(highest, lists.items[at])
    return highest if highest >= machine.kinds else UNKNOWN


@leaf
def _replay_rows(
    machine: TransitionTable, terms: Terms, tracker: Tracker, regrets: Regrets, lists: Lists, rows: Rows, found: Findings,
    taken: Taken, scratch: _Scratch, ways: Ways,
) -> None:  # fmt: skip
    items, start, failure = lists.items, lists.start, scratch.failure
    for row in range(len(rows.actions)):
        lacking = _card_not_in_deck(machine, lists, rows.cards[row])
        if lacking != UNKNOWN:
            found.fault[row], found.seat[row] = NOT_IN_DECK, lacking
            continue
        for seat in range(PLAYER_SEAT + 1, machine.seats):
            shared = items[start[rows.cards[row, seat]] : start[rows.cards[row, seat] + 1]]
            scratch.held[seat] = _take_cards(shared, 0, scratch.cards[seat], 0)
        own, listed = rows.cards[row, PLAYER_SEAT], rows.actions[row]
        cards, is_logged = items[start[own] : start[own + 1]], listed != UNKNOWN
        actions = items[start[listed] : start[listed + 1]] if is_logged else items[:0]
        hands, best = _count_hands(cards), UNKNOWN
        fault = _fault_of_split(machine, actions, hands)
        failure[FAULT], failure[CULPRIT], failure[CARDS_USED] = ILLEGAL_SPLIT if fault == SOUND else fault, 0, 0
        if fault == SOUND and _walk_hands(
            machine, tracker, regrets.perfect, cards, actions, is_logged, terms.open_ended, hands, scratch, ways
        ):
            best = settle(machine, terms, regrets, rows, row, hands, ways, failure, found)
        if best == UNKNOWN:
            found.fault[row], found.seat[row], found.used[row] = failure[FAULT], failure[CULPRIT], failure[CARDS_USED]
            continue
        for field in (ORDER, SEEN, OPENING, PEEKED):
            found.dealt[row, field] = ways.places[0, best % ways.counts[0], field]
        if found.fault[row] == SOUND:
            _count_choices(ways, hands, best, machine.seats, taken, found.choices[row])


@kernel
def replay(
    machine: TransitionTable, terms: Terms, tracker: Tracker, regrets: Regrets, lists: Lists, rows: Rows, found: Findings,
    taken: Taken,
) -> None:  # fmt: skip
    """`taken` has room for MOST_CHOICES of each split hand."""
    fields = first_choice(machine.seats) + MOST_CHOICES
    scratch = _Scratch(
        cards=np.zeros((machine.seats, MOST_CARDS), np.int64),
        held=np.zeros(machine.seats, np.int64),
        actions=np.zeros(MOST_CARDS, np.int64),
        stack=np.zeros((MOST_CARDS, fields), np.int64),
        failure=np.zeros(4, np.int64),
    )
    ways = Ways(
        places=np.zeros((MOST_HANDS, MOST_WAYS, fields), np.int64),
        counts=np.zeros(MOST_HANDS, np.int64),
        pays=np.zeros(MOST_HANDS, np.int64),
    )
    _replay_rows(machine, terms, tracker, regrets, lists, rows, found, taken, scratch, ways)
