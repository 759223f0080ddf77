"""Playing one bet at one box to its settlement, and writing it down if a log wants that."""

import numpy as np

from analyzer.engines.kernels.logged import PLAYER_SEAT, UNKNOWN
from analyzer.engines.shoe.dealing.kernels.arrays import (
    DEAL,
    DEAL_DOWN,
    DECIDE,
    END,
    OFFER,
    PEEK,
    SPLIT,
    TURN,
    Tracker,
    TransitionTable,
    child,
    hands_wanted,
    layers_of_hand,
)
from analyzer.engines.shoe.dealing.kernels.cards import (
    DEALT,
    HIDDEN,
    TURNED,
    DealingShoe,
    SeatCards,
    look_at,
    next_card,
)
from analyzer.engines.shoe.dealing.kernels.counting import action_by_count
from analyzer.engines.shoe.dealing.kernels.transcript import (
    HAND,
    HOUSE,
    Transcript,
    keep_fuller,
    mark,
    write_action,
    write_card,
    write_face_down,
    write_next_hand,
    write_resplit,
    write_split,
)
from analyzer.engines.shoe.kernels.arrays import LATER
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER, Play, choice_in_layer
from analyzer.jit.compiler import inlined
from analyzer.support.arrays import Integers

_NO_SPLIT = -1


@inlined
def _write_shown(table: TransitionTable, state: int, seats: SeatCards, card: int, transcript: Transcript) -> None:
    """Write down the card that a state has just dealt or turned, unless it is face down."""
    seat = table.seat[state]
    if table.operation[state] == DEAL:
        write_card(transcript, seat, card)
    elif table.operation[state] == TURN:
        write_face_down(transcript, seat, seats.met[seat, TURNED] - 1, card, False)


@inlined
def _after_card(table: TransitionTable, tracker: Tracker, state: int, node: int, card: int) -> tuple[int, int]:
    """The next state and node. A card that is dealt face down has just one edge, whatever its kind."""
    edge, graph_edge = 0, 0
    if table.operation[state] != DEAL_DOWN:
        edge, graph_edge = card, tracker.edge_of_card[state, card]
    return table.following[state, edge], child(tracker, state, node, graph_edge)


@inlined
def _resplit_edge(table: TransitionTable, split: int, state: int, card: int, hand_edge: int) -> int:
    """If the card is a split hand's second and makes a pair again: the split's edge to the new hand. Else UNKNOWN.

    `hand_edge` is the split's edge to the hand that is being played.
    """
    if split == _NO_SPLIT or state != table.following[split, hand_edge]:
        return UNKNOWN
    return int(table.again[table.detail[split], card])


@inlined
def _play_hands(
    table: TransitionTable, tracker: Tracker, play: Play, start: tuple[int, int], shoe: DealingShoe, seats: SeatCards,
    random: np.random.Generator, ends: Integers, transcript: Transcript, column: int,
) -> int:  # fmt: skip
    """Play the player's part, and put each hand's terminal state in `ends`. Return the number of hands.

    Until a hand of a split is played, its place in `ends` holds the split's edge to it.
    """
    (state, node), split, split_node = start, _NO_SPLIT, 0
    hands, played, most, layer, layer_keeping_pair = 1, 0, 1, NO_LAYER, NO_LAYER
    while played < hands:
        operation, step = table.operation[state], 0
        if operation in (DEAL, TURN, DEAL_DOWN):
            card = next_card(table, state, seats, shoe, random)
            new_hand = _resplit_edge(table, split, state, card, ends[played])
            if new_hand != UNKNOWN and hands < most:
                ends[hands] = new_hand
                write_resplit(transcript, column, hands, card)
                hands += 1
            else:
                layer = layer if new_hand == UNKNOWN else layer_keeping_pair
                _write_shown(table, state, seats, card, transcript)
                state, node = _after_card(table, tracker, state, node, card)
        elif operation == PEEK:
            row, seat = table.detail[state], table.seat[state]
            first = look_at(shoe, seats, seat, 0)
            last = look_at(shoe, seats, seat, table.looks_at[row] - 1)
            write_face_down(transcript, seat, seats.met[seat, TURNED], first, True)
            write_face_down(transcript, seat, seats.met[seat, TURNED] + table.looks_at[row] - 1, last, True)
            edge = 0 if table.finds[row, first, last] else 1
            state, node = table.following[state, edge], child(tracker, state, node, edge)
        elif operation in (SPLIT, END):
            if operation == SPLIT:
                split, split_node, hands, most = state, node, 2, hands_wanted(table, play, state, node)
                ends[0], ends[1] = 0, 1
                write_split(transcript, column)
            else:
                ends[played] = state
                played += 1
                if played < hands:
                    write_next_hand(transcript, column, played)
            if played < hands:
                state = table.following[split, ends[played]]
                node = child(tracker, split, split_node, tracker.edge_of_card[split, ends[played]])
                layer, layer_keeping_pair = layers_of_hand(tracker, split, most, min(played, LATER))
        else:
            if operation in (DECIDE, OFFER):
                step = action_by_count(shoe.kept, seats, state, choice_in_layer(play, layer, node))
                write_action(transcript, column, state, step)
            state, node = table.following[state, step], child(tracker, state, node, step)
    return hands


@inlined
def _play_house(
    table: TransitionTable, end: int, shoe: DealingShoe, seats: SeatCards, random: np.random.Generator,
    transcript: Transcript,
) -> int:  # fmt: skip
    """Deal until the settlement is known of a hand that ended in the state `end`. Return the settlement."""
    state, row = table.following[end, 0], table.detail[end]
    while table.known[row, state] == UNKNOWN:
        card = next_card(table, state, seats, shoe, random)
        _write_shown(table, state, seats, card, transcript)
        state = table.following[state, 0 if table.operation[state] == DEAL_DOWN else card]
    return int(table.known[row, state])


@inlined
def _copy_shared_seats(source: Integers, target: Integers) -> None:
    """Copy the rows of `SeatCards.met` of every seat but the player's."""
    for seat in range(PLAYER_SEAT + 1, len(source)):
        for column in (DEALT, HIDDEN, TURNED):
            target[seat, column] = source[seat, column]


@inlined
def play_bet(
    table: TransitionTable, tracker: Tracker, play: Play, start: tuple[int, int], shoe: DealingShoe, seats: SeatCards,
    random: np.random.Generator, settlements: Integers, transcript: Transcript, bet: int,
) -> tuple[int, float]:  # fmt: skip
    """Play a bet from its `start` state and node, and put each hand's settlement in `settlements`.

    Return the number of hands, and their total net. `bet` is its place among the box's bets.
    """
    for seat in range(len(seats.held)):
        for column in (DEALT, HIDDEN, TURNED):
            seats.met[seat, column] = 0
    hands = _play_hands(table, tracker, play, start, shoe, seats, random, settlements, transcript, table.seats + bet)
    if hands > 1:
        _copy_shared_seats(seats.met, seats.met_before_house)
        mark(transcript, HOUSE)
    net = 0.0
    for hand in range(hands):
        if hand > 0:  # Every hand meets the same cards of the house.
            _copy_shared_seats(seats.met_before_house, seats.met)
            mark(transcript, HAND)
        settlements[hand] = _play_house(table, settlements[hand], shoe, seats, random, transcript)
        net += table.nets[settlements[hand]]
        if hand > 0:
            keep_fuller(transcript, HOUSE, HAND)
    return hands, net
