"""Dealing rounds of one bet, a batch at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.dealing.kernels.deal import LONGEST_RECORD, DealingShoe, deal_rounds
from analyzer.engines.shoe.dealing.shoes import check_dealt
from analyzer.engines.shoe.dealing.transition_table import rulebook, tracker
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.support.arrays import Floats, Integers


class DealtRounds(NamedTuple):
    """One batch."""

    #: By round and seat, in initial bets.
    nets: Floats
    #: By round: whether it began a shoe.
    shuffled: np.ndarray
    #: Where a count is kept: the running count in steps, and the cards left, as each round began.
    starts: Integers
    #: For a log: each seat's steps, as `RecordReader` reads them.
    record: bytes


def deal_batches(
    solution: Solution,
    stock: DealingShoe,
    random: np.random.Generator,
    rounds: int,
    size: int,
    *,
    players: int = 1,
    logging: bool = False,
) -> Iterator[DealtRounds]:
    """The rounds do not depend on the `size` of a batch."""
    evaluation = evaluation_of(solution)
    machine, follow = rulebook(solution.game, solution.bet).machine, tracker(evaluation.graph)
    record = np.empty(size * players * LONGEST_RECORD if logging else 0, np.uint8)
    for start in range(0, rounds, size):
        count = min(size, rounds - start)
        nets, shuffled = np.zeros((count, players)), np.zeros(count, np.bool_)
        starts = np.zeros((2, count if len(stock.kept.tags) else 0), np.int64)
        used = deal_rounds(machine, follow, evaluation.play, stock, random, nets, shuffled, starts, record)
        check_dealt(used, stock, players)
        yield DealtRounds(nets, shuffled, starts, record[:used].tobytes())
