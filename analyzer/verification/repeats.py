"""Rounds that come again, as when workers share a seed or a shoe is seeded anew.

Each round has a hash, and a number of bits: its chance of being dealt is at most 2 ** -bits.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import NEXT_HAND, PackedLists
from analyzer.support.arrays import Floats, Integers
from analyzer.verification.statistics import TestedSum

#: Shorter logs are often made up by hand.
_FEWEST_ROUNDS = 50
#: Among a billion rounds, two stretches of so many bits agree with a chance far below 1e-9.
_STRETCH_BITS = 110
_MOST_STRETCHES, _MOST_SINGLES, _FEWEST_TWINS = 200_000, 20_000, 10
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)


class Prints(NamedTuple):
    """By round."""

    lines: Integers
    hashes: np.ndarray
    bits: Floats


class Repeat(NamedTuple):
    line: int
    earlier_line: int
    #: Of the rounds, estimated.
    share: float
    p_value: float


def mixed(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser."""
    hashes = numbers.astype(np.uint64) + np.uint64(_BASE)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(hashes ^ (hashes >> np.uint64(31)))


def card_prints(lines: Integers, lists: PackedLists, cards: np.ndarray, new_round: np.ndarray, bits: Floats) -> Prints:
    """`bits` is by kind of card. The shared cards count once a round."""
    items, start = lists
    places = np.arange(len(items)) - np.repeat(start[:-1], np.diff(start))
    hashes = np.append(np.uint64(0), mixed(64 * places + items + 1).cumsum())
    known = np.append(0, np.where((items == NEXT_HAND) | (items >= len(bits)), 0, bits[items % len(bits)]).cumsum())
    hashes, known = np.diff(hashes[start]), np.diff(known[start])
    row_hashes, row_bits = hashes[cards[:, 0]], known[cards[:, 0]]
    for seat in range(1, cards.shape[1]):
        row_hashes = row_hashes * np.uint64(_BASE) + hashes[cards[:, seat]]
        row_bits += np.where(new_round, known[cards[:, seat]], 0)
    firsts = np.flatnonzero(new_round)
    row_hashes += (np.arange(len(lines)) - firsts[new_round.cumsum() - 1]).astype(np.uint64)  # Seats in their order.
    return Prints(lines[firsts], np.add.reduceat(mixed(row_hashes), firsts), np.add.reduceat(row_bits, firsts))


def result_prints(lines: Integers, results: Floats) -> Prints:
    """Their chances are not known, so they are taken low. A run of one result counts for nothing: logs get sorted."""
    _, places, counts = np.unique(results, return_inverse=True, return_counts=True)
    bits = 0.75 * np.minimum(-np.log2(counts / len(results)), 2)[places]
    bits[1:][places[1:] == places[:-1]] = 0
    return Prints(lines, mixed(np.nan_to_num(1000 * results, nan=0.5).astype(np.int64)), bits)


class Stretches:
    """Runs of rounds that come twice. In a long log only those with a small hash are kept, so memory is bounded."""

    def __init__(self) -> None:
        self._open = Prints(np.zeros(0, np.int64), np.zeros(0, np.uint64), np.zeros(0))
        self._hashes, self._lines = [self._open.hashes], [self._open.lines]
        self._halvings = self._rounds = self._stretches = self._repeated = 0
        self._first: tuple[int, int] | None = None

    def add(self, prints: Prints) -> None:
        self._rounds += len(prints.lines)
        lines, hashes, bits = map(np.concatenate, zip(self._open, prints, strict=True))
        reached = np.append(0, bits.cumsum())
        ends = np.searchsorted(reached, reached[:-1] + _STRETCH_BITS)
        whole = int(np.searchsorted(ends, len(reached)))
        waiting = max(whole, len(lines) - 2000)
        self._open = Prints(lines[waiting:], hashes[waiting:], bits[waiting:])
        # A polynomial hash, so that each stretch's is a difference of two sums.
        sums = np.append(np.uint64(0), (hashes * np.full(len(lines), _BASE, np.uint64).cumprod()).cumsum())
        stretches = mixed((sums[ends[:whole]] - sums[:whole]) * np.full(whole, _INVERSE, np.uint64).cumprod())
        kept = (stretches <= self._largest_hash) & (bits[:whole] > 0)
        self._stretches += int((bits[:whole] > 0).sum())
        self._hashes.append(stretches[kept])
        self._lines.append(lines[:whole][kept])
        if sum(map(len, self._hashes)) > _MOST_STRETCHES:
            self._sift()

    def repeat(self) -> Repeat | None:
        self._sift()
        if self._first is None or self._rounds < _FEWEST_ROUNDS:
            return None
        return Repeat(
            *self._first, min(self._repeated / self._stretches, 1), self._rounds**2 * 2.0 ** (-0.8 * _STRETCH_BITS)
        )

    @property
    def _largest_hash(self) -> np.uint64:
        return np.uint64((2**64 - 1) >> self._halvings)

    def _sift(self) -> None:
        hashes, lines = np.concatenate(self._hashes), np.concatenate(self._lines)
        distinct, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
        again = np.flatnonzero(firsts[places] != np.arange(len(hashes)))
        self._repeated += len(again) << self._halvings
        if len(again) and self._first is None:
            self._first = int(lines[again[0]]), int(lines[firsts[places[again[0]]]])
        if len(distinct) > _MOST_STRETCHES / 2:
            self._halvings += 1
        kept = distinct <= self._largest_hash
        self._hashes, self._lines = [distinct[kept]], [lines[firsts][kept]]


class Twins:
    """Single rounds that come twice though each is too rare for that, among a log's first."""

    def __init__(self, rarer_than: float) -> None:
        self._rarer_than, self._prints = rarer_than, list[Prints]()

    def add(self, prints: Prints) -> None:
        if (room := _MOST_SINGLES - sum(len(each.lines) for each in self._prints)) > 0:
            self._prints.append(Prints(prints.lines[:room], prints.hashes[:room], prints.bits[:room]))

    def repeat(self) -> Repeat | None:
        if not self._prints:
            return None
        lines, hashes, bits = map(np.concatenate, zip(*self._prints, strict=True))
        _, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
        # Four times the bound: the rounds of one shoe are not quite independent, and a log may sort a pair.
        chances = 4 * np.arange(len(lines)) * 2.0**-bits
        rare = chances < self._rarer_than
        again = np.flatnonzero(rare & (firsts[places] != np.arange(len(lines))))
        expected = chances[rare].sum()
        if len(again) < max(_FEWEST_TWINS, expected) or len(lines) < _FEWEST_ROUNDS:
            return None
        p_value = TestedSum(
            "", observed=len(again), expected=expected, variance=expected, draws=int(rare.sum())
        ).p_value
        rarest = again[bits[again].argmax()]  # Any other may have come again by chance.
        return Repeat(int(lines[rarest]), int(lines[firsts[places[rarest]]]), len(again) / rare.sum(), p_value)
