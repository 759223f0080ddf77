"""Dealing round after round from a shoe.

Each box plays its round to the end in turn, and the shared cards are drawn when the first box needs them. That is not a
real table's order, but with fixed strategies it gives the same probabilities.
"""

import numpy as np

from analyzer.engines.kernels.logged import MOST_HANDS, PLAYER_SEAT
from analyzer.engines.shoe.dealing.kernels.arrays import Tracker, TransitionTable
from analyzer.engines.shoe.dealing.kernels.cards import (
    LEFT,
    RUNNING,
    DealingShoe,
    SeatCards,
    empty_seats,
    show_to_cut_card,
    tally_showing,
)
from analyzer.engines.shoe.dealing.kernels.counting import count_last_box, count_last_round
from analyzer.engines.shoe.dealing.kernels.play import play_bet
from analyzer.engines.shoe.dealing.kernels.transcript import (
    BET,
    BOX,
    Transcript,
    end_box,
    keep_fuller,
    mark,
    no_transcript,
)
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.jit.compiler import inlined, kernel
from analyzer.support.arrays import Flags, Floats, Indices, Integers

#: The rows of `DealtShoes.rounds`.
EARLY, MIDDLE, LATE = range(3)


@inlined
def _start_round(shoe: DealingShoe, seats: SeatCards) -> bool:
    """Clear the table, shuffle if the cut card has come, and bring the count up to date. Say whether it shuffled."""
    shuffles = shoe.left[-1] <= shoe.cut
    for kind in range(len(shoe.left)):
        shoe.on_table[kind] = 0
        if shuffles:
            shoe.left[kind] = shoe.fresh[kind]
    if len(shoe.kept.tags):
        count_last_round(shoe, seats, shuffles)
    if shuffles and len(shoe.kept.showings):
        shoe.kept.shown[RUNNING], shoe.kept.shown[LEFT] = 0, shoe.left[-1]
        tally_showing(shoe.kept)
    for seat in range(len(seats.held)):
        seats.held[seat] = 0
    return bool(shuffles)


@kernel
def deal_rounds(
    table: TransitionTable, tracker: Tracker, play: Play, starts: Integers, shoe: DealingShoe,
    random: np.random.Generator, settlements: Indices, nets: Floats, shuffled: Flags, counts: Integers,
    transcript: Transcript,
) -> bool:  # fmt: skip
    """Deal a batch of rounds. `starts` has each bet's first state and node.

    The last five arguments are filled as the fields of `DealtRounds` are; `counts` has the rows RUNNING and LEFT.
    Return False, at once, if a round needs more cards than the whole shoe has.
    """
    seats, by_hand = empty_seats(table), np.zeros(MOST_HANDS, np.int64)
    count, (rounds, boxes, bets) = shoe.kept, nets.shape
    for round_ in range(rounds):
        shuffled[round_] = _start_round(shoe, seats)
        left_before = shoe.left[-1]
        if len(count.tags):
            counts[RUNNING, round_], counts[LEFT, round_] = count.now[RUNNING], count.now[LEFT]
        for box in range(boxes):
            count_last_box(count, seats)
            seats.held[PLAYER_SEAT] = 0
            for bet in range(bets):
                start = starts[bet, 0], starts[bet, 1]
                mark(transcript, BET)
                hands, net = play_bet(table, tracker, play, start, shoe, seats, random, by_hand, transcript, bet)
                if bet > 0:
                    keep_fuller(transcript, BOX, BET)
                nets[round_, box, bet] = net
                for hand in range(hands):
                    settlements[round_, box, bet, hand] = by_hand[hand]
            end_box(transcript, round_ * boxes + box + 1)
        if shoe.on_table[-1] > left_before:  # The round was finished from the discards, which ends the shoe.
            shoe.left[-1] = 0
        if shoe.on_table[-1] > shoe.fresh[-1] and not shoe.infinite:
            return False
        show_to_cut_card(shoe, random)
    if len(count.tags):  # The next batch starts with empty seats, and would take this round's hole cards for seen.
        count_last_round(shoe, seats, False)
    return True


@inlined
def _note_cards_left(shoe: DealingShoe, by_kind: Integers) -> None:
    for kind in range(len(by_kind)):
        by_kind[kind] = shoe.left[kind]


@kernel
def deal_shoes(
    table: TransitionTable, tracker: Tracker, play: Play, shoe: DealingShoe, random: np.random.Generator,
    middle_from: int, late_from: int, rounds: Integers, remainders: Integers, middle_starts: Integers,
    late_nets: Floats,
) -> None:  # fmt: skip
    """Deal one bet at one box, shoe by shoe to the cut card. The last four arguments are the fields of `DealtShoes`."""
    seats, by_hand, transcript = empty_seats(table), np.zeros(MOST_HANDS, np.int64), no_transcript()
    start, total, middle_rounds = (table.root, tracker.root), len(shoe.left) - 1, 0
    for number in range(len(late_nets)):
        for kind in range(total + 1):
            shoe.left[kind] = shoe.fresh[kind]
        _note_cards_left(shoe, remainders[number])
        while shoe.left[total] > shoe.cut:
            left_before = shoe.left[total]
            part = EARLY if left_before > middle_from else MIDDLE if left_before > late_from else LATE
            rounds[part, number] += 1
            if part == MIDDLE:
                _note_cards_left(shoe, middle_starts[middle_rounds])
                middle_rounds += 1
            _start_round(shoe, seats)
            _, net = play_bet(table, tracker, play, start, shoe, seats, random, by_hand, transcript, 0)
            if part == EARLY:
                _note_cards_left(shoe, remainders[number])
            elif part == LATE:
                late_nets[number] += net
            # A shoe also ends with a round that is finished from the discards, or that takes no card.
            if not 0 < shoe.on_table[total] <= left_before:
                break
