"""Every way in which one logged hand could have been played.

The walk follows the transition table with the hand's cards. A *path* is a row of numbers that says how far it has come.
Where the log leaves a decision open, a path is pushed on a stack for each action. A path that reaches a settlement is
kept as a *way*.
"""

from typing import NamedTuple

from analyzer.engines.kernels.logged import (
    ILLEGAL_ACTION,
    ILLEGAL_SPLIT,
    LARGEST_DIGIT,
    MOST_CARDS,
    OPENING,
    ORDER,
    PEEKED,
    SEEN,
    SOUND,
    TOO_FEW_CARDS,
    TOO_MANY_CARDS,
    UNKNOWN,
    UNLOGGED,
)
from analyzer.engines.shoe.dealing.kernels.arrays import (
    DEAL,
    DEAL_DOWN,
    DECIDE,
    END,
    OFFER,
    OUTCOME,
    PEEK,
    SPLIT,
    TURN,
    Tracker,
    TransitionTable,
    child,
    hands_wanted,
    layers_of_hand,
)
from analyzer.engines.shoe.kernels.arrays import LATER, LAYER_SHIFT, NULL
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.jit.compiler import inlined, leaf
from analyzer.support.arrays import Integers

#: There is room for so many ways to play one hand, and for so many choices in each.
MOST_WAYS, MOST_CHOICES = 32, 24
#: Which part of its round a hand is.
UNSPLIT, FIRST_HAND, LATER_HAND = range(3)
#: The PAY of a split's later hand, in a round that a peek had already ended.
NOT_PLAYED = -1
# A path's fields start with ORDER, SEEN, OPENING and PEEKED, and end with five for each seat and then the choices.
#: Its state and node; the logged actions used; the terminal state, once it has come to one; whether it has split, and
#: whether a peek ended the round; how many choices it has made; the value of ORDER's next digit; and its settlement.
_STATE, _NODE, _ACTED, _TERMINAL, _HAS_SPLIT, _PEEK_FOUND, CHOSEN, _NEXT_DIGIT, PAY = range(4, 13)
#: A split hand's layer; and until it has its second card, the split's state and the layer that a pair card puts it in.
_LAYER, _SPLIT, _KEEPING = range(13, 16)
#: Of seat 0: the cards used, those face down, and those seen; how many were peeked at and have yet to be turned, and
#: where the first of those is in the log. Each later seat's are _PER_SEAT further on.
_USED, _DOWN, _SHOWN, _UNTURNED, _FIRST_UNTURNED = range(16, 21)
_PER_SEAT = 5
#: The failure that got furthest: how far, what it is, the seat or action to blame, and that seat's cards used.
PROGRESS, FAULT, CULPRIT, CARDS_USED = range(4)


class LoggedHand(NamedTuple):
    """One hand as the log gives it, with the shared cards beside it."""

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
    """The field of a path at which its list of choices begins."""
    return _USED + _PER_SEAT * seats


@inlined
def cards_used(path: Integers, seats: int) -> int:
    """How many logged cards the path has used, at all seats."""
    total = 0
    for seat in range(seats):
        total += path[_USED + _PER_SEAT * seat]
    return total


@inlined
def _copy(source: Integers, target: Integers, seats: int) -> None:
    for field in range(first_choice(seats) + source[CHOSEN]):
        target[field] = source[field]


@inlined
def _next_card(path: Integers, seat: int, operation: int) -> int:
    """Where the seat's next card is in its logged list.

    A peeked card is listed at the peek, so a card that is dealt before it is turned comes after it.
    """
    own = _PER_SEAT * seat
    if operation != DEAL and path[_UNTURNED + own]:
        return int(path[_FIRST_UNTURNED + own])
    return int(path[_USED + own] + path[_UNTURNED + own])


@inlined
def _note_order(table: TransitionTable, hand: LoggedHand, path: Integers) -> None:
    """Add the cards that the path's present state brings to light to its ORDER, SEEN and OPENING."""
    state = path[_STATE]
    operation, seat = table.operation[state], table.seat[state]
    if operation in (DECIDE, END) and state != table.root:
        path[OPENING] = min(path[OPENING], path[SEEN])
    elif operation in (DEAL, TURN, PEEK):
        own, cards = _PER_SEAT * seat, table.looks_at[table.detail[state]] if operation == PEEK else 1
        end = min(_next_card(path, seat, operation) + cards, hand.held[seat])
        while path[_USED + own] <= path[_SHOWN + own] < end and path[_NEXT_DIGIT] < LARGEST_DIGIT:
            path[ORDER] += seat * path[_NEXT_DIGIT]
            path[_NEXT_DIGIT] *= table.seats
            path[_SHOWN + own] += 1
            path[SEEN] += 1


@inlined
def _peek(table: TransitionTable, hand: LoggedHand, path: Integers) -> int:
    """Make the house's peek, and return the edge to take. Cards that are not logged were not those sought."""
    seat, row = table.seat[path[_STATE]], table.detail[path[_STATE]]
    own, first = _PER_SEAT * seat, _next_card(path, seat, PEEK)
    last = first + table.looks_at[row] - 1
    path[PEEKED] = UNLOGGED
    if last < hand.held[seat]:
        path[PEEKED] = path[SEEN]
        path[_UNTURNED + own], path[_FIRST_UNTURNED + own] = max(path[_UNTURNED + own], last + 1 - first), first
        path[_PEEK_FOUND] = table.finds[row, hand.cards[seat, first], hand.cards[seat, last]]
    return 0 if path[_PEEK_FOUND] else 1


@inlined
def _note_kept_pair(table: TransitionTable, path: Integers, card: int) -> None:
    """If a split hand's second card is a pair card that it keeps, move the hand to the layer for that."""
    if path[_SPLIT] and table.again[table.detail[path[_SPLIT]], card] != UNKNOWN:
        path[_LAYER] = path[_KEEPING]
    path[_SPLIT] = 0


@inlined
def _step(table: TransitionTable, tracker: Tracker, play: Play, hand: LoggedHand, path: Integers) -> tuple[int, int]:
    """Move on from a state that leaves the player no choice. Return a fault and its culprit."""
    state, node = path[_STATE], path[_NODE]
    operation, seat, edge, graph_edge = table.operation[state], table.seat[state], 0, 0
    own = _PER_SEAT * seat
    if operation in (DEAL, TURN):
        card = _next_card(path, seat, operation)
        if card >= hand.held[seat]:
            return TOO_FEW_CARDS, seat
        edge = hand.cards[seat, card]
        graph_edge = UNKNOWN if node == NULL else tracker.edge_of_card[state, edge]
        path[_USED + own] += 1
        _note_kept_pair(table, path, edge)
        if operation == TURN:
            path[_DOWN + own] -= 1
            path[_UNTURNED + own], path[_FIRST_UNTURNED + own] = max(path[_UNTURNED + own] - 1, 0), card + 1
    elif operation == DEAL_DOWN:
        path[_DOWN + own] += 1
    elif operation == PEEK:
        edge = graph_edge = _peek(table, hand, path)
    elif operation == END:
        path[_TERMINAL], node = state, NULL
    elif operation == SPLIT:
        if hand.hands > table.most[state]:
            return ILLEGAL_SPLIT, 0
        path[_HAS_SPLIT] = 1
        if node != NULL:
            most, path[_SPLIT] = hands_wanted(table, play, state, node), state
            path[_LAYER], path[_KEEPING] = layers_of_hand(tracker, state, most, min(hand.earlier, LATER))
        edge = 1 if hand.part == LATER_HAND else 0
        graph_edge = UNKNOWN if node == NULL else tracker.edge_of_card[state, edge]
    path[_STATE], path[_NODE] = table.following[state, edge], child(tracker, state, node, graph_edge)
    return SOUND, 0


@inlined
def _must_split(hand: LoggedHand, path: Integers) -> bool:
    """Whether the log shows a split that the path has yet to make."""
    return hand.part != UNSPLIT and not path[_HAS_SPLIT]


@inlined
def _allows(table: TransitionTable, hand: LoggedHand, path: Integers, edge: int, is_own: bool, listed: int) -> bool:
    """Whether the log allows this edge of a decision. `listed` is the hand's next logged action, or UNKNOWN.

    `is_own` is false where a split's later hand passes through the decisions that came before the split.
    """
    state = path[_STATE]
    action = table.action[state, edge]
    if table.operation[state] == OFFER:
        if hand.logged == UNKNOWN or hand.open_ended:
            return is_own or edge == 0
        return edge == (1 if listed == table.action[state, 1] else 0)
    if _must_split(hand, path) or action == table.split:
        return bool(_must_split(hand, path) and action == table.split)
    if hand.logged == UNKNOWN or action == listed:
        return True
    goes_without_saying = table.width[state] == 1 or action == table.stand
    return bool(path[_ACTED] == hand.logged and (hand.open_ended or goes_without_saying))


@inlined
def _branch(table: TransitionTable, tracker: Tracker, hand: LoggedHand, stack: Integers, base: int) -> int:
    """Replace the path on top of the stack by one for each action that the log allows. Return how many."""
    path, top = stack[base], base
    state, node, acted, chosen = path[_STATE], path[_NODE], path[_ACTED], path[CHOSEN]
    # The choices before a split are the first hand's.
    is_own = hand.part != LATER_HAND or not _must_split(hand, path)
    listed = hand.actions[acted] if is_own and acted < hand.logged else UNKNOWN
    for edge in range(table.width[state]):
        if top + 1 < len(stack) and _allows(table, hand, path, edge, is_own, listed):
            top += 1
            branch = stack[top]
            _copy(path, branch, table.seats)
            branch[_STATE], branch[_NODE] = table.following[state, edge], child(tracker, state, node, edge)
            if table.action[state, edge] == listed:
                branch[_ACTED] += 1
            if is_own and chosen < MOST_CHOICES:
                choice = node * table.action.shape[1] + edge
                branch[first_choice(table.seats) + chosen] = branch[_LAYER] << LAYER_SHIFT | choice
                branch[CHOSEN] += 1
    if top > base:
        _copy(stack[top], path, table.seats)
    return top - base


@inlined
def _seat_with_spare_cards(table: TransitionTable, hand: LoggedHand, path: Integers) -> int:
    """The first seat with more logged cards than the rules dealt it, or UNKNOWN.

    Once the house's hand no longer matters, its further play is harmless.
    """
    if not table.sees_all:
        return UNKNOWN
    terminal = path[_TERMINAL]
    house_mattered = table.known[table.detail[terminal], table.following[terminal, 0]] == UNKNOWN
    house_is_done = table.operation[path[_STATE]] == OUTCOME
    for seat in range(table.seats if house_mattered and house_is_done else 1):
        if hand.held[seat] > path[_USED + _PER_SEAT * seat] + path[_DOWN + _PER_SEAT * seat]:
            return seat
    return UNKNOWN


@inlined
def _leftovers(table: TransitionTable, hand: LoggedHand, path: Integers) -> tuple[int, int]:
    """At a settlement: the fault, and its culprit, if the log holds more than was played."""
    if path[_PEEK_FOUND]:  # Once a peek has ended the round, further play is harmless.
        return SOUND, 0
    fault, culprit, acted = SOUND, 0, path[_ACTED]
    seat = _seat_with_spare_cards(table, hand, path)
    if seat != UNKNOWN:
        fault, culprit = TOO_MANY_CARDS, seat
    elif acted < hand.logged and (acted + 1 < hand.logged or hand.actions[acted] != table.stand):
        fault, culprit = ILLEGAL_ACTION, hand.actions[acted]
    return ILLEGAL_SPLIT if _must_split(hand, path) else fault, culprit


@inlined
def _note_failure(path: Integers, seats: int, fault: int, culprit: int, failure: Integers) -> None:
    """Put this fault in `failure`, if the path got further than any that failed before it."""
    progress = 2 * (cards_used(path, seats) + path[_ACTED])
    if path[_TERMINAL] != UNKNOWN:
        progress += 1
    if progress > failure[PROGRESS]:
        failure[PROGRESS], failure[FAULT], failure[CULPRIT] = progress, fault, culprit
        failure[CARDS_USED] = path[_USED + _PER_SEAT * culprit] if fault in (TOO_FEW_CARDS, TOO_MANY_CARDS) else 0


@inlined
def _start(table: TransitionTable, tracker: Tracker, path: Integers) -> None:
    for field in range(first_choice(table.seats)):
        path[field] = 0
    path[_STATE], path[_NODE], path[_TERMINAL] = table.root, tracker.root, UNKNOWN
    path[_NEXT_DIGIT], path[OPENING] = 1, MOST_CARDS


@leaf
def walk_hand(
    table: TransitionTable,
    tracker: Tracker,
    play: Play,
    hand: LoggedHand,
    stack: Integers,
    ways: Integers,
    failure: Integers,
) -> int:
    """Fill `ways` with each way to play the hand, and return how many. `failure` gets the failure that got furthest."""
    _start(table, tracker, stack[0])
    top = count = 0
    while top >= 0:
        path = stack[top]
        _note_order(table, hand, path)
        state, terminal = path[_STATE], path[_TERMINAL]
        pay = UNKNOWN if terminal == UNKNOWN else table.known[table.detail[terminal], state]
        if pay != UNKNOWN:
            fault, culprit = _leftovers(table, hand, path)
            if fault == SOUND and count < MOST_WAYS:
                path[PAY] = NOT_PLAYED if hand.part == LATER_HAND and path[_PEEK_FOUND] else pay
                _copy(path, ways[count], table.seats)
                count += 1
        elif table.operation[state] in (DECIDE, OFFER):
            branches = _branch(table, tracker, hand, stack, top)
            if branches:
                top += branches - 1
                continue
            fault = ILLEGAL_SPLIT if _must_split(hand, path) else ILLEGAL_ACTION
            culprit = hand.actions[path[_ACTED]] if path[_ACTED] < hand.logged else UNKNOWN
        else:
            fault, culprit = _step(table, tracker, play, hand, path)
            if fault == SOUND:
                continue
        if fault != SOUND:
            _note_failure(path, table.seats, fault, culprit, failure)
        top -= 1
    return count
