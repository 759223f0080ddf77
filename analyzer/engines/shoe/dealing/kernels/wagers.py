"""Playing rounds in which each player makes several bets on the same cards."""

import numpy as np

from analyzer.engines.shoe.dealing.kernels.arrays import MOST_HANDS, Tracker, TransitionTable
from analyzer.engines.shoe.dealing.kernels.deal import (
    RAN_OUT,
    DealingShoe,
    empty_seats,
    end_round,
    play_bet,
    seat_player,
    start_round,
)
from analyzer.engines.shoe.layers import Play
from analyzer.jit.compiler import kernel
from analyzer.support.arrays import Counts, Indices, Integers


@kernel
def deal_wagers(
    machine: TransitionTable, tracker: Tracker, play: Play, starts: Integers, stock: DealingShoe, random: np.random.Generator,
    pays: Indices, shuffled: np.ndarray, record: Counts,
) -> int:  # fmt: skip
    """`starts` has each bet's first state and node. Put the settlements in `pays`, by round, player, bet and hand.

    Say in `shuffled` which rounds began a shoe, and return the bytes of `record` that were used.
    """
    seats, settled, used = empty_seats(machine), np.zeros(MOST_HANDS, np.int64), 0
    for round_ in range(pays.shape[0]):
        shuffled[round_] = start_round(stock, seats)
        before = stock.left[-1]
        for player in range(pays.shape[1]):
            seat_player(stock.kept, seats)
            for bet in range(pays.shape[2]):
                start = starts[bet, 0], starts[bet, 1]
                hands, used = play_bet(machine, tracker, play, start, stock, seats, random, settled, record, used)
                for hand in range(hands):
                    pays[round_, player, bet, hand] = settled[hand]
        if not end_round(stock, before):
            return RAN_OUT
    return used
