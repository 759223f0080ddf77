"""Rounds that come again, as when workers share a seed or a shoe is seeded anew.

Each round has a hash, and a number of bits: its chance of being dealt is at most 2 ** -bits.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import NEXT_HAND, PackedLists
from analyzer.support.arrays import Floats, Integers
from analyzer.verification.statistics import TestedSum

#: A shorter log is not tested for repeats.
_FEWEST_ROUNDS = 50
#: Among a billion rounds, two stretches of so many bits agree with a chance far below 1e-9. Since bits are estimates,
#: a p-value trusts only this share of them.
_STRETCH_BITS, _TRUSTED = 110, 0.8
#: To bound memory: the most stretches that are kept, the most rounds that wait to end one, and the most single rounds.
_MOST_STRETCHES, _MOST_WAITING, _MOST_SINGLES = 200_000, 2000, 20_000
#: Fewer duplicates than this may be rows that were pasted twice.
_FEWEST_DUPLICATES = 10
#: A round's chance is taken as this many times its bound: the rounds of one shoe are not quite independent, and a log
#: may sort a pair.
_MARGIN = 4
#: Without cards a result's chance is not known, so it gets only this share of the bits that its frequency in the log
#: gives, and those at most so many.
_SHARE_OF_BITS, _MOST_BITS_OF_A_RESULT = 0.75, 2
#: More than the kinds of card, so that a card and its place make one number.
KINDS_BASE = 64
#: An odd number, and its inverse modulo 2 ** 64, for polynomial hashes.
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)


class Hashes(NamedTuple):
    """By round: its first line, a hash of what it holds, and its bits."""

    lines: Integers
    hashes: np.ndarray
    bits: Floats


class Repeat(NamedTuple):
    """Evidence of repeats: the round at `line` is the same as that at `earlier_line`."""

    line: int
    earlier_line: int
    #: An estimate of the share of rounds that came before.
    share: float
    p_value: float


def mixed(numbers: np.ndarray) -> np.ndarray:
    """A well-mixed 64-bit hash of each number: SplitMix64's finaliser."""
    hashes = numbers.astype(np.uint64) + np.uint64(_BASE)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(hashes ^ (hashes >> np.uint64(31)))


def hash_cards(lines: Integers, lists: PackedLists, cards: np.ndarray, new_round: np.ndarray, bits: Floats) -> Hashes:
    """Hash each round by its cards. `bits` is by kind of card, and the shared cards count once a round."""
    items, start = lists
    places = np.arange(len(items)) - np.repeat(start[:-1], np.diff(start))
    hashes = np.append(np.uint64(0), mixed(KINDS_BASE * places + items + 1).cumsum())
    known = np.append(0, np.where((items == NEXT_HAND) | (items >= len(bits)), 0, bits[items % len(bits)]).cumsum())
    hashes, known = np.diff(hashes[start]), np.diff(known[start])
    row_hashes, row_bits = hashes[cards[:, 0]], known[cards[:, 0]]
    for seat in range(1, cards.shape[1]):
        row_hashes = row_hashes * np.uint64(_BASE) + hashes[cards[:, seat]]
        row_bits += np.where(new_round, known[cards[:, seat]], 0)
    firsts = np.flatnonzero(new_round)
    row_hashes += (np.arange(len(lines)) - firsts[new_round.cumsum() - 1]).astype(np.uint64)  # Seats in their order.
    return Hashes(lines[firsts], np.add.reduceat(mixed(row_hashes), firsts), np.add.reduceat(row_bits, firsts))


def hash_results(lines: Integers, results: Floats) -> Hashes:
    """Hash each round by its result alone. One that repeats the last has no bits, since logs get sorted."""
    _, places, counts = np.unique(results, return_inverse=True, return_counts=True)
    bits = _SHARE_OF_BITS * np.minimum(-np.log2(counts / len(results)), _MOST_BITS_OF_A_RESULT)[places]
    bits[1:][places[1:] == places[:-1]] = 0
    return Hashes(lines, mixed(np.nan_to_num(1000 * results, nan=0.5).astype(np.int64)), bits)


class RepeatedStretches:
    """Finds runs of rounds that come twice. A long log keeps only those with a small hash, so memory is bounded."""

    def __init__(self) -> None:
        #: The last rounds, whose stretches have not ended yet.
        self._open = Hashes(np.zeros(0, np.int64), np.zeros(0, np.uint64), np.zeros(0))
        self._hashes, self._lines = [self._open.hashes], [self._open.lines]
        #: Only one hash in 2 ** _halvings is kept.
        self._halvings = self._rounds = self._stretches = self._repeated = 0
        #: The lines of the first repeat, and of what it repeats.
        self._first: tuple[int, int] | None = None

    def add(self, hashed: Hashes) -> None:
        self._rounds += len(hashed.lines)
        lines, hashes, bits = map(np.concatenate, zip(self._open, hashed, strict=True))
        # A stretch starts at each round, and ends once it has enough bits. The first `whole` end within these rounds.
        reached = np.append(0, bits.cumsum())
        ends = np.searchsorted(reached, reached[:-1] + _STRETCH_BITS)
        whole = int(np.searchsorted(ends, len(reached)))
        waiting = max(whole, len(lines) - _MOST_WAITING)
        self._open = Hashes(lines[waiting:], hashes[waiting:], bits[waiting:])
        # A polynomial hash, so that each stretch's is a difference of two sums.
        sums = np.append(np.uint64(0), (hashes * np.full(len(lines), _BASE, np.uint64).cumprod()).cumsum())
        stretches = mixed((sums[ends[:whole]] - sums[:whole]) * np.full(whole, _INVERSE, np.uint64).cumprod())
        kept = (stretches <= self._largest_hash) & (bits[:whole] > 0)
        self._stretches += int((bits[:whole] > 0).sum())
        self._hashes.append(stretches[kept])
        self._lines.append(lines[:whole][kept])
        if sum(map(len, self._hashes)) > _MOST_STRETCHES:
            self._find_repeats()

    def repeat(self) -> Repeat | None:
        self._find_repeats()
        if self._first is None or self._rounds < _FEWEST_ROUNDS:
            return None
        return Repeat(
            *self._first, min(self._repeated / self._stretches, 1), self._rounds**2 * 2.0 ** (-_TRUSTED * _STRETCH_BITS)
        )

    @property
    def _largest_hash(self) -> np.uint64:
        return np.uint64((2**64 - 1) >> self._halvings)

    def _find_repeats(self) -> None:
        """Count the kept stretches that came before, and drop them. If too many are left, keep half as many hashes."""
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


class Duplicates:
    """Finds, among a log's first rounds, single ones that come twice though each is too rare for that.

    Only a round whose chance of matching an earlier one is below `rarer_than` is looked at.
    """

    def __init__(self, rarer_than: float) -> None:
        self._rarer_than, self._kept = rarer_than, list[Hashes]()

    def add(self, hashed: Hashes) -> None:
        if (room := _MOST_SINGLES - sum(len(each.lines) for each in self._kept)) > 0:
            self._kept.append(Hashes(hashed.lines[:room], hashed.hashes[:room], hashed.bits[:room]))

    def repeat(self) -> Repeat | None:
        if not self._kept:
            return None
        lines, hashes, bits = map(np.concatenate, zip(*self._kept, strict=True))
        _, firsts, places = np.unique(hashes, return_index=True, return_inverse=True)
        # By round: a bound on the chance that it matches one before it.
        chances = _MARGIN * np.arange(len(lines)) * 2.0**-bits
        rare = chances < self._rarer_than
        again = np.flatnonzero(rare & (firsts[places] != np.arange(len(lines))))
        expected = chances[rare].sum()
        if len(again) < max(_FEWEST_DUPLICATES, expected) or len(lines) < _FEWEST_ROUNDS:
            return None
        p_value = TestedSum(
            "", observed=len(again), expected=expected, variance=expected, draws=int(rare.sum())
        ).p_value
        rarest = again[bits[again].argmax()]  # Any other may have come again by chance.
        return Repeat(int(lines[rarest]), int(lines[firsts[places[rarest]]]), len(again) / rare.sum(), p_value)
