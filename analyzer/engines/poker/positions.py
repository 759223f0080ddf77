"""Every level of a round, with the streets between them. They hold for any pays, so they are kept for the next."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from copy import copy
from threading import Lock
from typing import TypeVar

import numpy as np

from analyzer.engines.poker.endings import endings_of
from analyzer.engines.poker.levels import Level, Street
from analyzer.engines.poker.setup import Setup
from analyzer.support.arrays import Indices, Integers, Whole

T = TypeVar("T")
#: The latest setups stay in memory, up to so many positions and so many setups.
_POSITIONS_KEPT, _MOST_KEPT = 40_000_000, 16
_kept = OrderedDict[Setup, "Positions"]()
_lock = Lock()
#: In place of the entries of a level's positions, where each is an entry of its own.
_OWN_ENTRIES: Indices = np.zeros(0, np.int32)


class Positions:
    """A level's values are an array by *entry*: by position, or at the last level as `Endings` has them.

    A value is that of one deal of the cards so far, summed over every way in which the round can go on.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup, self.last, self.endings = setup, setup.last, endings_of(setup)
        self._levels: dict[int, Level] = {}
        self._streets: dict[tuple[int, int], Street] = {}

    def level(self, at: int) -> Level:
        if at == self.last:
            return self.endings.level
        if at not in self._levels:
            self._levels[at] = Level(
                self.setup.deck, self.setup.symmetry(), *self._as_board_and_hand(*self.setup.levels[at])
            )
        return self._levels[at]

    def weights(self, at: int) -> Whole:
        """By entry: how many deals of its cards it stands for."""
        return self.endings.weights if at == self.last else self.level(at).weights

    def entries(self, at: int) -> Indices:
        """By position."""
        return self.endings.entries if at == self.last else self.level(at).own_numbers

    def numbers(self, at: int, own: Integers, shown: Integers) -> Integers:
        """The positions of some deals, which leave out the cards that were known from the start."""
        return self.level(at).find(*self._as_board_and_hand(own, shown))

    def find(self, at: int, own: Integers, shown: Integers) -> Integers:
        """The entries of some deals."""
        return self.entries(at)[self.numbers(at, own, shown)].astype(np.int64)

    def cards(self, at: int, positions: Integers) -> tuple[Integers, Integers]:
        """The player's own cards and the shown ones, in one deal of each of these positions."""
        return self._as_board_and_hand(*self.level(at).examples(positions))

    def every_deal(self, at: int) -> Iterator[tuple[Integers, Integers, Integers]]:
        """Batches of positions, with the `cards` of each."""
        done = 0
        for boards, starts, hands, _ in self.level(at).batches():
            real = np.flatnonzero(hands >= 0)
            yield done + real, *self._as_board_and_hand(np.repeat(boards, np.diff(starts))[real], hands[real])
            done += len(hands)

    def patterns(self, at: int) -> Integers:
        """By entry: the pattern of the cards that the player has so far."""
        if at == self.last:
            return self.endings.entry_patterns
        own, shown = self.cards(at, np.arange(self.level(at).size))
        return self.endings.scoring.patterns(self.setup.held | own | shown * self.setup.is_community)

    def played_by(self, at: int, actions: Sequence[Whole]) -> "Positions":
        """The same positions, with entries so fine that each of these arrays by position has one value in each."""
        if at != self.last or self.setup.most_drawn is not None:
            return self
        finer = copy(self)
        for labels in actions:
            finer.endings = finer.endings.divided(labels)
        return finer

    def back(self, values: Integers, start: int, end: int) -> Integers:
        """Values at the level `end`, summed back to the level `start`. If those are one, it gives `values` itself."""
        if start == end:
            return values
        sums = self._street(start, end).back(values, self.entries(end) if end == self.last else _OWN_ENTRIES)
        sums *= self.setup.orders(start, end)
        return sums

    def forward(self, deals: Whole, start: int, end: int, *, by_position: bool = False) -> Integers:
        """Given how many deals come to each entry at the level `start`: how many come to each at the level `end`."""
        if start == end:
            return deals.astype(np.int64)
        entries = _OWN_ENTRIES, self.level(end).size
        if end == self.last and not by_position:
            entries = self.entries(end), len(self.weights(end))
        arrivals = self._street(start, end).forward(deals // np.maximum(self.weights(start), 1), *entries)
        arrivals *= self.setup.orders(start, end)
        return arrivals

    def _street(self, start: int, end: int) -> Street:
        if (start, end) not in self._streets:
            self._streets[start, end] = Street(self.level(start), self.level(end))
        return self._streets[start, end]

    def _as_board_and_hand(self, own: T, shown: T) -> tuple[T, T]:
        """It also turns a board and a hand back into the player's own cards and the shown ones."""
        return (own, shown) if self.setup.own_cards_are_rows else (shown, own)


def positions_of(setup: Setup) -> Positions:
    """The positions of a setup, from memory if they are there."""
    with _lock:
        if setup not in _kept:
            while _kept and (
                len(_kept) >= _MOST_KEPT or sum(each.positions for each in (setup, *_kept)) > _POSITIONS_KEPT
            ):
                _kept.popitem(last=False)
            _kept[setup] = Positions(setup)
        _kept.move_to_end(setup)
        return _kept[setup]


def is_in_memory(setup: Setup) -> bool:
    return setup in _kept
