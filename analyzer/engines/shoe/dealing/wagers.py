"""Dealing rounds in which each box has several bets on the same cards."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.dealing.joining import joined
from analyzer.engines.shoe.dealing.kernels.deal import LONGEST_RECORD
from analyzer.engines.shoe.dealing.kernels.wagers import deal_wagers
from analyzer.engines.shoe.dealing.shoes import check_dealt, plain_stock
from analyzer.engines.shoe.dealing.transition_table import rulebook
from analyzer.engines.shoe.rounds.cards import common_counts, common_kinds
from analyzer.engines.shoe.states.states import VOID, SplitState
from analyzer.rules.stakes import Staked
from analyzer.simulation.money import Money
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.support.arrays import Floats, Indices
from analyzer.support.progress import Progress

_BETS_IN_A_BATCH = 2**18
_BETS_IN_A_LOGGED_BATCH = 2**13


class DealtWagers(NamedTuple):
    """One batch. `shuffled` and `record` are as in `DealtRounds`."""

    #: By round, box, bet and hand: its settlement, or VOID where there is no such hand.
    pays: Indices
    shuffled: np.ndarray
    record: bytes

    @property
    def has_split(self) -> np.ndarray:
        """By round."""
        return np.asarray((self.pays[..., 1:2] != VOID).any(axis=(1, 2, 3)))


class WageredTable:
    """There is a solution for each of the staked bets, in their order."""

    def __init__(self, solutions: Sequence[Solution], staked: Staked) -> None:
        self.books = [rulebook(each.game, each.bet) for each in solutions]
        self.kinds = common_kinds([book.bet for book in self.books])
        self.staked, self._shoe, self._boxes = staked, solutions[0].shoe, len(staked.boxes)
        self._joined = joined(self.books, [evaluation_of(each) for each in solutions], self.kinds)
        splits = (state for book in self.books for state in book.table.states if isinstance(state, SplitState))
        self._hands = max((state.most for state in splits), default=1)
        nets = [(book.bet.name, net) for book in self.books for net in book.nets]
        self.money = Money([[box[name] * net for name, net in nets] for box in staked.boxes])

    def deal(
        self,
        rounds: int,
        seed: int,
        *,
        penetration: Fraction | None = None,
        logging: bool = False,
        progress: Progress | None = None,
    ) -> Iterator[DealtWagers]:
        counts = common_counts(self.kinds, self.books[0].bet, self._shoe)
        stock, random = plain_stock(counts, penetration, infinite=self._shoe.infinite), np.random.default_rng(seed)
        bets = self._boxes * len(self.books)
        size = 1 + (_BETS_IN_A_LOGGED_BATCH if logging else _BETS_IN_A_BATCH) // bets
        record = np.empty(size * bets * LONGEST_RECORD if logging else 0, np.uint8)
        for start in range(0, rounds, size):
            count = min(size, rounds - start)
            pays = np.full((count, self._boxes, len(self.books), self._hands), VOID, np.int32)
            shuffled = np.zeros(count, np.bool_)
            used = deal_wagers(*self._joined, stock, random, pays, shuffled, record)
            check_dealt(used, stock, self._boxes)
            if progress:
                progress(start + count, rounds)
            yield DealtWagers(pays, shuffled, record[:used].tobytes())

    def nets(self, pays: Indices) -> Floats:
        """By round, box and bet: the net for each unit of its stake."""
        return np.asarray(np.einsum("rxbh->rxb", self._joined.machine.nets[pays]))
