"""Every way in which one logged hand could have been played.

A *place* is a row of numbers that says how far one way has come. A decision that the log leaves open pushes a place
for each action, and a place that reaches a settlement is kept as a way.
"""

from typing import NamedTuple

from analyzer.engines.shoe.dealing.kernels.arrays import (
    DECIDE,
    DRAW,
    END,
    HIDE,
    LOOK,
    MOST_CARDS,
    OFFER,
    OUTCOME,
    SPLIT,
    TURN,
    UNKNOWN,
    Tracker,
    TransitionTable,
    child,
    hands_wanted,
    layers_of_hand,
)
from analyzer.engines.shoe.kernels.arrays import LAYER_SHIFT, NULL
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.replay.kernels.logged import (
    ILLEGAL_ACTION,
    ILLEGAL_SPLIT,
    LARGEST_DIGIT,
    OPENING,
    ORDER,
    PEEKED,
    SEEN,
    SOUND,
    TOO_FEW_CARDS,
    TOO_MANY_CARDS,
    UNLOGGED,
)
from analyzer.engines.shoe.splits import LATER
from analyzer.jit.compiler import inlined, leaf
from analyzer.support.arrays import Integers

MOST_WAYS, MOST_CHOICES = 32, 24
UNSPLIT, FIRST_HAND, LATER_HAND = range(3)
#: The PAY of a split's later hand, in a round that a peek had already ended.
NOT_PLAYED = -1
# A place starts with ORDER, SEEN, OPENING and PEEKED. Then come these, five numbers for each seat, and the choices.
_STATE, _NODE, _ACTED, _ENDING, _HAS_SPLIT, _PEEK_FOUND, CHOSEN, _NEXT_DIGIT, PAY = range(4, 13)
#: A split hand's layer; and until it has its second card, the split's state and the layer that a pair card puts it in.
_LAYER, _SPLIT, _KEEPING = range(13, 16)
#: Of seat 0: the cards used, those face down, and those seen; how many were peeked at and have yet to be turned, and
#: where the first of those is in the log. Each later seat's are _PER_SEAT further on.
_USED, _DOWN, _SHOWN, _UNTURNED, _FIRST_UNTURNED = range(16, 21)
_PER_SEAT = 5
#: The failure that got furthest: how far, what it is, the seat or action to blame, and that seat's cards used.
PROGRESS, FAULT, CULPRIT, CARDS_USED = range(4)


class LoggedHand(NamedTuple):
    cards: Integers  # by seat
    held: Integers  # by seat: how many
    actions: Integers
    logged: int  # how many actions there are, or UNKNOWN
    open_ended: bool  # more may have followed them
    part: int  # UNSPLIT, FIRST_HAND or LATER_HAND
    hands: int  # in its round
    earlier: int  # how many of those come before it


@inlined
def first_choice(seats: int) -> int:
    """Where a place's choices begin. Each is a node and an action, as one number, with any layer above them."""
    return _USED + _PER_SEAT * seats


@inlined
def cards_used(place: Integers, seats: int) -> int:
    total = 0
    for seat in range(seats):
        total += place[_USED + _PER_SEAT * seat]
    return total


@inlined
def _copy(source: Integers, target: Integers, seats: int) -> None:
    for field in range(first_choice(seats) + source[CHOSEN]):
        target[field] = source[field]


@inlined
def _next_card(place: Integers, seat: int, operation: int) -> int:
    """Its place in the seat's list. A peeked card is listed at the peek, so a card dealt meanwhile comes after it."""
    own = _PER_SEAT * seat
    if operation != DRAW and place[_UNTURNED + own]:
        return int(place[_FIRST_UNTURNED + own])
    return int(place[_USED + own] + place[_UNTURNED + own])


@inlined
def _note_order(machine: TransitionTable, hand: LoggedHand, place: Integers) -> None:
    """Keep the order in which the cards come to light."""
    state = place[_STATE]
    operation, seat = machine.operation[state], machine.seat[state]
    if operation in (DECIDE, END) and state != machine.root:
        place[OPENING] = min(place[OPENING], place[SEEN])
    elif operation in (DRAW, TURN, LOOK):
        own, cards = _PER_SEAT * seat, machine.looks_at[machine.detail[state]] if operation == LOOK else 1
        end = min(_next_card(place, seat, operation) + cards, hand.held[seat])
        while place[_USED + own] <= place[_SHOWN + own] < end and place[_NEXT_DIGIT] < LARGEST_DIGIT:
            place[ORDER] += seat * place[_NEXT_DIGIT]
            place[_NEXT_DIGIT] *= machine.seats
            place[_SHOWN + own] += 1
            place[SEEN] += 1


@inlined
def _peek(machine: TransitionTable, hand: LoggedHand, place: Integers) -> int:
    """The edge to take. Cards that are not logged were not those sought."""
    seat, row = machine.seat[place[_STATE]], machine.detail[place[_STATE]]
    own, first = _PER_SEAT * seat, _next_card(place, seat, LOOK)
    last = first + machine.looks_at[row] - 1
    place[PEEKED] = UNLOGGED
    if last < hand.held[seat]:
        place[PEEKED] = place[SEEN]
        place[_UNTURNED + own], place[_FIRST_UNTURNED + own] = max(place[_UNTURNED + own], last + 1 - first), first
        place[_PEEK_FOUND] = machine.finds[row, hand.cards[seat, first], hand.cards[seat, last]]
    return 0 if place[_PEEK_FOUND] else 1


@inlined
def _note_kept_pair(machine: TransitionTable, place: Integers, card: int) -> None:
    if place[_SPLIT] and machine.again[machine.detail[place[_SPLIT]], card] != UNKNOWN:
        place[_LAYER] = place[_KEEPING]
    place[_SPLIT] = 0


@inlined
def _step(machine: TransitionTable, tracker: Tracker, play: Play, hand: LoggedHand, place: Integers) -> tuple[int, int]:
    """Move on from a state that leaves the player no choice. Return a fault and its culprit."""
    state, node = place[_STATE], place[_NODE]
    operation, seat, edge, graph_edge = machine.operation[state], machine.seat[state], 0, 0
    own = _PER_SEAT * seat
    if operation in (DRAW, TURN):
        card = _next_card(place, seat, operation)
        if card >= hand.held[seat]:
            return TOO_FEW_CARDS, seat
        edge = hand.cards[seat, card]
        graph_edge = UNKNOWN if node == NULL else tracker.edge_of_card[state, edge]
        place[_USED + own] += 1
        _note_kept_pair(machine, place, edge)
        if operation == TURN:
            place[_DOWN + own] -= 1
            place[_UNTURNED + own], place[_FIRST_UNTURNED + own] = max(place[_UNTURNED + own] - 1, 0), card + 1
    elif operation == HIDE:
        place[_DOWN + own] += 1
    elif operation == LOOK:
        edge = graph_edge = _peek(machine, hand, place)
    elif operation == END:
        place[_ENDING], node = state, NULL
    elif operation == SPLIT:
        if hand.hands > machine.most[state]:
            return ILLEGAL_SPLIT, 0
        place[_HAS_SPLIT] = 1
        if node != NULL:
            most, place[_SPLIT] = hands_wanted(machine, play, state, node), state
            place[_LAYER], place[_KEEPING] = layers_of_hand(tracker, state, most, min(hand.earlier, LATER))
        edge = 1 if hand.part == LATER_HAND else 0
        graph_edge = UNKNOWN if node == NULL else tracker.edge_of_card[state, edge]
    place[_STATE], place[_NODE] = machine.following[state, edge], child(tracker, state, node, graph_edge)
    return SOUND, 0


@inlined
def _must_split(hand: LoggedHand, place: Integers) -> bool:
    return hand.part != UNSPLIT and not place[_HAS_SPLIT]


@inlined
def _allows(machine: TransitionTable, hand: LoggedHand, place: Integers, edge: int, is_own: bool, listed: int) -> bool:
    """Whether the log allows this edge of a decision. `listed` is the hand's next action, or UNKNOWN."""
    state = place[_STATE]
    action = machine.action[state, edge]
    if machine.operation[state] == OFFER:
        if hand.logged == UNKNOWN or hand.open_ended:
            return is_own or edge == 0
        return edge == (1 if listed == machine.action[state, 1] else 0)
    if _must_split(hand, place) or action == machine.split:
        return bool(_must_split(hand, place) and action == machine.split)
    if hand.logged == UNKNOWN or action == listed:
        return True
    goes_without_saying = machine.width[state] == 1 or action == machine.stand
    return bool(place[_ACTED] == hand.logged and (hand.open_ended or goes_without_saying))


@inlined
def _branch(machine: TransitionTable, tracker: Tracker, hand: LoggedHand, stack: Integers, base: int) -> int:
    """Replace the place on top of the stack by one for each action that the log allows. Return how many."""
    place, top = stack[base], base
    state, node, acted, chosen = place[_STATE], place[_NODE], place[_ACTED], place[CHOSEN]
    # The choices before a split are the first hand's.
    is_own = hand.part != LATER_HAND or not _must_split(hand, place)
    listed = hand.actions[acted] if is_own and acted < hand.logged else UNKNOWN
    for edge in range(machine.width[state]):
        if top + 1 < len(stack) and _allows(machine, hand, place, edge, is_own, listed):
            top += 1
            branch = stack[top]
            _copy(place, branch, machine.seats)
            branch[_STATE], branch[_NODE] = machine.following[state, edge], child(tracker, state, node, edge)
            if machine.action[state, edge] == listed:
                branch[_ACTED] += 1
            if is_own and chosen < MOST_CHOICES:
                choice = node * machine.action.shape[1] + edge
                branch[first_choice(machine.seats) + chosen] = branch[_LAYER] << LAYER_SHIFT | choice
                branch[CHOSEN] += 1
    if top > base:
        _copy(stack[top], place, machine.seats)
    return top - base


@inlined
def _seat_with_spare_cards(machine: TransitionTable, hand: LoggedHand, place: Integers) -> int:
    """The first, or UNKNOWN. Once the house no longer matters, its further play is harmless."""
    if not machine.sees_all:
        return UNKNOWN
    ending = place[_ENDING]
    house_mattered = machine.known[machine.detail[ending], machine.following[ending, 0]] == UNKNOWN
    house_is_done = machine.operation[place[_STATE]] == OUTCOME
    for seat in range(machine.seats if house_mattered and house_is_done else 1):
        if hand.held[seat] > place[_USED + _PER_SEAT * seat] + place[_DOWN + _PER_SEAT * seat]:
            return seat
    return UNKNOWN


@inlined
def _leftovers(machine: TransitionTable, hand: LoggedHand, place: Integers) -> tuple[int, int]:
    """At a settlement: the fault, and its culprit, if the log holds more than was played."""
    if place[_PEEK_FOUND]:  # Once a peek has ended the round, further play is harmless.
        return SOUND, 0
    fault, culprit, acted = SOUND, 0, place[_ACTED]
    seat = _seat_with_spare_cards(machine, hand, place)
    if seat != UNKNOWN:
        fault, culprit = TOO_MANY_CARDS, seat
    elif acted < hand.logged and (acted + 1 < hand.logged or hand.actions[acted] != machine.stand):
        fault, culprit = ILLEGAL_ACTION, hand.actions[acted]
    return ILLEGAL_SPLIT if _must_split(hand, place) else fault, culprit


@inlined
def _note_failure(place: Integers, seats: int, fault: int, culprit: int, failure: Integers) -> None:
    progress = 2 * (cards_used(place, seats) + place[_ACTED])
    if place[_ENDING] != UNKNOWN:
        progress += 1
    if progress > failure[PROGRESS]:
        failure[PROGRESS], failure[FAULT], failure[CULPRIT] = progress, fault, culprit
        failure[CARDS_USED] = place[_USED + _PER_SEAT * culprit] if fault in (TOO_FEW_CARDS, TOO_MANY_CARDS) else 0


@inlined
def _start(machine: TransitionTable, tracker: Tracker, place: Integers) -> None:
    for field in range(first_choice(machine.seats)):
        place[field] = 0
    place[_STATE], place[_NODE], place[_ENDING] = machine.root, tracker.root, UNKNOWN
    place[_NEXT_DIGIT], place[OPENING] = 1, MOST_CARDS


@leaf
def walk_hand(
    machine: TransitionTable,
    tracker: Tracker,
    play: Play,
    hand: LoggedHand,
    stack: Integers,
    ways: Integers,
    failure: Integers,
) -> int:
    """Fill `ways` with each end that the hand can come to, and `failure` with the failure that got furthest."""
    _start(machine, tracker, stack[0])
    top = count = 0
    while top >= 0:
        place = stack[top]
        _note_order(machine, hand, place)
        state, ending = place[_STATE], place[_ENDING]
        pay = UNKNOWN if ending == UNKNOWN else machine.known[machine.detail[ending], state]
        if pay != UNKNOWN:
            fault, culprit = _leftovers(machine, hand, place)
            if fault == SOUND and count < MOST_WAYS:
                place[PAY] = NOT_PLAYED if hand.part == LATER_HAND and place[_PEEK_FOUND] else pay
                _copy(place, ways[count], machine.seats)
                count += 1
        elif machine.operation[state] in (DECIDE, OFFER):
            branches = _branch(machine, tracker, hand, stack, top)
            if branches:
                top += branches - 1
                continue
            fault = ILLEGAL_SPLIT if _must_split(hand, place) else ILLEGAL_ACTION
            culprit = hand.actions[place[_ACTED]] if place[_ACTED] < hand.logged else UNKNOWN
        else:
            fault, culprit = _step(machine, tracker, play, hand, place)
            if fault == SOUND:
                continue
        if fault != SOUND:
            _note_failure(place, machine.seats, fault, culprit, failure)
        top -= 1
    return count
