"""Playing rounds at random.

Each seat plays its round to the end in turn, and the shared cards are drawn when the first seat needs them.
That is not a real table's order, but with fixed strategies it gives the same probabilities.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.dealing.kernels.arrays import (
    DECIDE,
    DRAW,
    END,
    HIDE,
    LOOK,
    MOST_CARDS,
    MOST_HANDS,
    OFFER,
    PLAYER_SEAT,
    SPLIT,
    TURN,
    UNKNOWN,
    Tracker,
    TransitionTable,
    child,
    hands_wanted,
    layers_of_hand,
)
from analyzer.engines.shoe.dealing.kernels.counting import (
    LEFT,
    RUNNING,
    KeptCount,
    action_by_count,
    count_dealt,
    has_index,
)
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER, choice_in_layer
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.splits import LATER
from analyzer.jit.compiler import helper, inlined, kernel
from analyzer.support.arrays import Counts, Flags, Floats, Integers

#: A seat's round is recorded as a byte for each step: the edge taken; at a peek, each card; and at a split, how many
#: hands fewer than the rules allow it goes to. First come the player's steps. Then, for each hand, come HOUSE_PLAYS,
#: the house's steps and the settlement. ROW_END closes it.
HOUSE_PLAYS, ROW_END = 254, 255
LONGEST_RECORD = 8 * MOST_CARDS
#: For each seat, in one player's round: how many cards it has been dealt, has had face down, and has turned.
_DEALT, _HIDDEN, _TURNED = range(3)
_NO_SPLIT = -1
#: Returned in place of a record's length: a round needed more cards than the whole shoe has.
RAN_OUT = -1


class DealingShoe(NamedTuple):
    """The shoe. Each array is by kind of card, and ends with its own total."""

    fresh: Integers
    left: Integers
    on_table: Integers
    infinite: bool
    #: It is shuffled before a round that would start with so many cards or fewer.
    cut: int
    #: A count may tell apart cards that the rules do not. So this has, for each of the shoe's kinds, the rules' own.
    plays_as: Integers
    kept: KeptCount


class _Seats(NamedTuple):
    """By seat."""

    cards: Integers
    held: Integers  # how many cards have been drawn for it, by any player
    is_shown: Flags  # by place in `cards`: whether it has been turned or peeked at, or was dealt face up
    face_down: Integers  # the places in `cards` of those that were dealt so
    counts: Integers  # _DEALT, _HIDDEN and _TURNED
    counts_before_house: Integers


@inlined
def _count_shown(stock: DealingShoe, seats: _Seats, is_new_shoe: bool) -> None:
    """A card that stayed face down has left the shoe, but is not counted."""
    count = stock.kept
    for seat in range(len(seats.held)):
        for place in range(seats.held[seat]):
            if not seats.is_shown[seat, place]:
                count.unseen[RUNNING] += count.tags[seats.cards[seat, place]]
                count.unseen[LEFT] += 1
    if is_new_shoe:
        count.unseen[RUNNING] = count.unseen[LEFT] = 0
    count_dealt(count, stock.fresh, stock.left)


@inlined
def start_round(stock: DealingShoe, seats: _Seats) -> bool:
    """Clear the table, and say whether the shoe was shuffled."""
    shuffles = stock.left[-1] <= stock.cut
    for kind in range(len(stock.left)):
        stock.on_table[kind] = 0
        if shuffles:
            stock.left[kind] = stock.fresh[kind]
    if len(stock.kept.tags):
        _count_shown(stock, seats, shuffles)
    for seat in range(len(seats.held)):
        seats.held[seat] = 0
    return bool(shuffles)


@inlined
def end_round(stock: DealingShoe, before: int) -> bool:
    """Say whether there were cards enough. A round that took more than the `before` that were left ends the shoe."""
    if stock.on_table[-1] > before:
        stock.left[-1] = 0
    return bool(stock.infinite or stock.on_table[-1] <= stock.fresh[-1])


@inlined
def _draw(stock: DealingShoe, chance: float) -> int:
    """If the shoe is empty, the discards are shuffled."""
    left, total = stock.left, len(stock.left) - 1
    if left[total] == 0:
        for kind in range(len(left)):
            left[kind] = stock.fresh[kind] - stock.on_table[kind]
        stock.kept.unseen[RUNNING] = stock.kept.unseen[LEFT] = 0
    kind, place = 0, int(chance * left[total])
    while place >= left[kind] and kind < total - 1:
        place -= left[kind]
        kind += 1
    stock.on_table[kind] += 1
    stock.on_table[total] += 1
    if not stock.infinite:
        left[kind] -= 1
        left[total] -= 1
    return kind


@inlined
def _face_down(stock: DealingShoe, seats: _Seats, seat: int, place: int) -> int:
    """Look at a seat's card, counting from the first that is still face down."""
    dealt = seats.face_down[seat, seats.counts[seat, _TURNED] + place]
    seats.is_shown[seat, dealt] = True
    return int(stock.plays_as[seats.cards[seat, dealt]])


@inlined
def _card_met(
    machine: TransitionTable, state: int, seats: _Seats, stock: DealingShoe, random: np.random.Generator
) -> int:
    """The card that is dealt or turned."""
    counts, operation, seat = seats.counts, machine.operation[state], machine.seat[state]
    if operation == TURN:
        counts[seat, _TURNED] += 1
        return _face_down(stock, seats, seat, -1)
    place = counts[seat, _DEALT]
    counts[seat, _DEALT] += 1
    if place == seats.held[seat]:
        seats.cards[seat, place] = _draw(stock, random.random())
        seats.is_shown[seat, place] = operation != HIDE
        seats.held[seat] += 1
    if operation == HIDE or machine.in_order_shown:
        seats.face_down[seat, counts[seat, _HIDDEN]] = place
        counts[seat, _HIDDEN] += 1
        if operation == DRAW:  # It changes places with the first card that is face down, if there is one.
            place = seats.face_down[seat, counts[seat, _TURNED]]
            counts[seat, _TURNED] += 1
    return int(stock.plays_as[seats.cards[seat, place]])


@inlined
def _choice(count: KeptCount, seats: _Seats, state: int, usual: int) -> int:
    """An index goes by the cards that show by now: the earlier players', this player's, and the shared ones."""
    if not has_index(count, state):
        return usual
    running, left = count.now[RUNNING], count.now[LEFT]
    for seat in range(len(seats.held)):
        dealt, turned, hidden = seats.counts[seat, _DEALT], seats.counts[seat, _TURNED], seats.counts[seat, _HIDDEN]
        for place in range(dealt):
            running += count.tags[seats.cards[seat, place]]
        for down in range(turned, hidden):
            running -= count.tags[seats.cards[seat, seats.face_down[seat, down]]]
        left -= dealt - (hidden - turned)
    return action_by_count(count, state, running, left, usual)


@inlined
def _after_card(machine: TransitionTable, tracker: Tracker, state: int, node: int, card: int) -> tuple[int, int]:
    edge, graph_edge = 0, 0
    if machine.operation[state] != HIDE:
        edge, graph_edge = card, tracker.edge_of_card[state, card]
    return machine.following[state, edge], child(tracker, state, node, graph_edge)


@inlined
def _hand_made(machine: TransitionTable, split: int, state: int, card: int, start: int) -> int:
    """If the card makes a pair again: the split's edge to the hand it would start. `start` is that to this hand."""
    if split == _NO_SPLIT or state != machine.following[split, start]:
        return UNKNOWN
    return int(machine.again[machine.detail[split], card])


@inlined
def _write(record: Counts, used: int, byte: int) -> int:
    """An empty record is not kept."""
    if len(record) == 0:
        return used
    record[used] = byte
    return used + 1


@inlined
def _play_hands(
    machine: TransitionTable, tracker: Tracker, play: Play, start: tuple[int, int], stock: DealingShoe, seats: _Seats,
    random: np.random.Generator, endings: Integers, record: Counts, used: int,
) -> tuple[int, int]:  # fmt: skip
    """Put each hand's last state in `endings`. Return the number of hands, and the bytes of `record` now used.

    Until a hand of a split is played, its place in `endings` holds the split's edge to it.
    """
    (state, node), split, split_node = start, _NO_SPLIT, 0
    hands, played, most, layer, keeping = 1, 0, 1, NO_LAYER, NO_LAYER
    while played < hands:
        operation, step = machine.operation[state], 0
        if operation in (DRAW, TURN, HIDE):
            card = _card_met(machine, state, seats, stock, random)
            step = 0 if operation == HIDE else card
            made = _hand_made(machine, split, state, card, endings[played])
            if made != UNKNOWN and hands < most:
                endings[hands] = made
                hands += 1
            else:
                layer = layer if made == UNKNOWN else keeping
                state, node = _after_card(machine, tracker, state, node, card)
        elif operation == LOOK:
            row, seat = machine.detail[state], machine.seat[state]
            first = _face_down(stock, seats, seat, 0)
            step = _face_down(stock, seats, seat, machine.looks_at[row] - 1)
            if machine.looks_at[row] > 1:
                used = _write(record, used, first)
            edge = 0 if machine.finds[row, first, step] else 1
            state, node = machine.following[state, edge], child(tracker, state, node, edge)
        elif operation in (SPLIT, END):
            if operation == SPLIT:
                split, split_node, hands, most = state, node, 2, hands_wanted(machine, play, state, node)
                step = machine.most[split] - most
                endings[0], endings[1] = 0, 1
            else:
                endings[played] = state
                played += 1
            if played < hands:
                state = machine.following[split, endings[played]]
                node = child(tracker, split, split_node, tracker.edge_of_card[split, endings[played]])
                layer, keeping = layers_of_hand(tracker, split, most, min(played, LATER))
        else:
            if operation in (DECIDE, OFFER):
                step = _choice(stock.kept, seats, state, choice_in_layer(play, layer, node))
            state, node = machine.following[state, step], child(tracker, state, node, step)
        used = _write(record, used, step)
    return hands, used


@inlined
def _copy_shared_counts(source: Integers, target: Integers) -> None:
    for seat in range(PLAYER_SEAT + 1, len(source)):
        for count in (_DEALT, _HIDDEN, _TURNED):
            target[seat, count] = source[seat, count]


@inlined
def _play_house(
    machine: TransitionTable,
    ending: int,
    stock: DealingShoe,
    seats: _Seats,
    random: np.random.Generator,
    record: Counts,
    used: int,
) -> tuple[int, int]:
    """Deal until one hand's settlement is known. Return it, and the bytes of `record` now used."""
    state, row = machine.following[ending, 0], machine.detail[ending]
    used = _write(record, used, HOUSE_PLAYS)
    while machine.known[row, state] == UNKNOWN:
        operation = machine.operation[state]
        card = _card_met(machine, state, seats, stock, random)
        edge = 0 if operation == HIDE else card
        state, used = machine.following[state, edge], _write(record, used, edge)
    pay = int(machine.known[row, state])
    return pay, _write(record, used, pay)


@inlined
def seat_player(count: KeptCount, seats: _Seats) -> None:
    """He gets cards of his own, and has seen those of the player before."""
    for place in range(seats.held[PLAYER_SEAT] if len(count.tags) else 0):
        count.now[RUNNING] += count.tags[seats.cards[PLAYER_SEAT, place]]
        count.now[LEFT] -= 1
    seats.held[PLAYER_SEAT] = 0


@helper
def empty_seats(machine: TransitionTable) -> _Seats:
    return _Seats(
        cards=np.zeros((machine.seats, MOST_CARDS), np.int64),
        held=np.zeros(machine.seats, np.int64),
        is_shown=np.zeros((machine.seats, MOST_CARDS), np.bool_),
        face_down=np.zeros((machine.seats, MOST_CARDS), np.int64),
        counts=np.zeros((machine.seats, 3), np.int64),
        counts_before_house=np.zeros((machine.seats, 3), np.int64),
    )


@inlined
def play_bet(
    machine: TransitionTable, tracker: Tracker, play: Play, start: tuple[int, int], stock: DealingShoe, seats: _Seats,
    random: np.random.Generator, pays: Integers, record: Counts, used: int,
) -> tuple[int, int]:  # fmt: skip
    """From the `start` state and node, meeting each seat's cards from the first. Put each hand's settlement in `pays`.

    Return the number of hands, and the bytes of `record` now used.
    """
    for seat in range(len(seats.held)):
        for cards in (_DEALT, _HIDDEN, _TURNED):
            seats.counts[seat, cards] = 0
    hands, used = _play_hands(machine, tracker, play, start, stock, seats, random, pays, record, used)
    if hands > 1:
        _copy_shared_counts(seats.counts, seats.counts_before_house)
    for hand in range(hands):
        if hand > 0:  # It meets the same cards of the house.
            _copy_shared_counts(seats.counts_before_house, seats.counts)
        pays[hand], used = _play_house(machine, pays[hand], stock, seats, random, record, used)
    return hands, _write(record, used, ROW_END)


@inlined
def play_seat(
    machine: TransitionTable, tracker: Tracker, play: Play, stock: DealingShoe, seats: _Seats, random: np.random.Generator,
    pays: Integers, record: Counts, used: int,
) -> tuple[float, int]:  # fmt: skip
    """One player's round. Return his net, and the bytes of `record` now used."""
    seat_player(stock.kept, seats)
    start, net = (machine.root, tracker.root), 0.0
    hands, used = play_bet(machine, tracker, play, start, stock, seats, random, pays, record, used)
    for hand in range(hands):
        net += machine.nets[pays[hand]]
    return net, used


@kernel
def deal_rounds(
    machine: TransitionTable, tracker: Tracker, play: Play, stock: DealingShoe, random: np.random.Generator,
    nets: Floats, shuffled: np.ndarray, starts: Integers, record: Counts,
) -> int:  # fmt: skip
    """Put each player's net in `nets`, by round, and say in `shuffled` which rounds began a shoe.

    Where a count is kept, `starts` gets it as it stands before each round. Return the bytes of `record` that were used.
    """
    seats, endings, used = empty_seats(machine), np.zeros(MOST_HANDS, np.int64), 0
    for round_ in range(nets.shape[0]):
        shuffled[round_] = start_round(stock, seats)
        before = stock.left[-1]
        if len(stock.kept.tags):
            starts[RUNNING, round_], starts[LEFT, round_] = stock.kept.now[RUNNING], stock.kept.now[LEFT]
        for player in range(nets.shape[1]):
            net, used = play_seat(machine, tracker, play, stock, seats, random, endings, record, used)
            nets[round_, player] = net
        if not end_round(stock, before):
            return RAN_OUT
    if len(stock.kept.tags):  # The next batch starts with empty seats, and would take their hole cards for seen.
        _count_shown(stock, seats, False)
    return used
