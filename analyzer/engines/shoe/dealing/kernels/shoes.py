"""Dealing whole shoes to the cut card, for one seat."""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.dealing.kernels.arrays import MOST_HANDS, Tracker, TransitionTable
from analyzer.engines.shoe.dealing.kernels.deal import DealingShoe, empty_seats, play_seat, start_round
from analyzer.engines.shoe.layers import Play
from analyzer.jit.compiler import kernel
from analyzer.support.arrays import Floats, Integers


class DealtShoes(NamedTuple):
    """By shoe. Its early rounds are those that start with more than some number of cards, and the rest are late."""

    early_rounds: Integers
    #: By kind: what the early rounds leave.
    remainders: Integers
    late_rounds: Integers
    late_nets: Floats


@kernel
def deal_shoes(
    machine: TransitionTable, tracker: Tracker, play: Play, stock: DealingShoe, random: np.random.Generator,
    late_from: int, dealt: DealtShoes,
) -> None:  # fmt: skip
    seats, endings, no_record = empty_seats(machine), np.zeros(MOST_HANDS, np.int64), np.zeros(0, np.uint8)
    kinds = len(stock.left) - 1
    for shoe in range(len(dealt.early_rounds)):
        for kind in range(kinds + 1):
            stock.left[kind] = stock.fresh[kind]
        while stock.left[kinds] > stock.cut:
            before = stock.left[kinds]
            start_round(stock, seats)
            net, _ = play_seat(machine, tracker, play, stock, seats, random, endings, no_record, 0)
            if before > late_from:
                dealt.early_rounds[shoe] += 1
                for kind in range(kinds):
                    dealt.remainders[shoe, kind] = stock.left[kind]
            else:
                dealt.late_rounds[shoe] += 1
                dealt.late_nets[shoe] += net
            # A shoe ends too with a round that is finished from the discards, or that takes no card.
            if not 0 < stock.on_table[kinds] <= before:
                break
