"""Adding up reach probabilities over lines of play, in floats or exactly.

An exact sum is a whole number over a known denominator. The kernel `tally` finds it modulo several coprime numbers, and
the Chinese remainder theorem puts the residues together.
"""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise
from math import gcd, lcm, prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.kernels.arrays import MODULUS_BITS, Columns, DealerPolynomials
from analyzer.engines.shoe.kernels.dealer import tally
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_PATHS
from analyzer.support.numbers import Number

#: A bound on any total, which says how many moduli are needed. The reach probabilities of a hand, or of two hands, add
#: up to 1 at most. So a total is no more than the sum of the absolute coefficients in a table from
#: `splits/coefficients.py`.
LARGEST_SUM = 2**12
#: With fewer columns than this, sorting them by the moduli that they need would cost more than it saves.
_FEW_COLUMNS = 1000


class Lines(NamedTuple):
    """What to add up: the arguments of the `tally` kernel that do not depend on the shoe."""

    columns: Columns
    #: By column: its row of `targets`. Equal slots should lie together.
    slots: Indices
    #: By slot and class of the dealer's outcomes: the total that its weight goes to, or -1 for none.
    targets: Indices

    def only(self, chosen: Integers) -> "Lines":
        """The columns at these places, which must ascend."""
        return self if len(chosen) == len(self.slots) else self.reordered(chosen)

    def reordered(self, chosen: Integers) -> "Lines":
        """The columns at these places, in this order."""
        polynomial, members, removed, paths = self.columns
        with_spare = np.append(chosen, np.arange(len(polynomial), len(polynomial) + LANES))
        columns = Columns(
            polynomial[chosen], members[chosen], removed.take(with_spare, axis=1), paths.take(with_spare, axis=1)
        )
        return Lines(columns, self.slots[chosen], self.targets)


def plain_columns(polynomials: Indices, removed: Counts, paths: Floats | None = None) -> Columns:
    """Columns whose series have one member. `removed` is kinds x hands, and a hand counts once or `paths` times."""
    times = np.ones(len(polynomials)) if paths is None else paths
    return Columns(
        polynomial=polynomials.astype(np.int32),
        members=np.ones(len(polynomials), np.int32),
        removed=np.ascontiguousarray(np.pad(removed, ((0, 0), (0, LANES))), np.uint8),
        paths=np.pad(times, (0, LANES))[None, :].copy(),
    )


def joined_columns(parts: Sequence[Columns]) -> Columns:
    """Several sets of columns, side by side."""
    starts = [0, *accumulate(len(part.polynomial) for part in parts)]
    removed = np.zeros((len(parts[0].removed), starts[-1] + LANES), np.uint8)
    paths = np.zeros((max(len(part.paths) for part in parts), starts[-1] + LANES))
    for part, (start, end) in zip(parts, pairwise(starts), strict=True):
        removed[:, start:end], paths[: len(part.paths), start:end] = part.removed[:, :-LANES], part.paths[:, :-LANES]
    polynomial = np.concatenate([part.polynomial for part in parts])
    return Columns(polynomial, np.concatenate([part.members for part in parts]), removed, paths)


class Sums(NamedTuple):
    """An array of totals: Python integers over one denominator, or floats, whose denominator is None."""

    numerators: NDArray[Any]
    denominator: int | None

    def numbers(self) -> NDArray[Any]:
        """The totals, as an array of Fractions or of floats."""
        if self.denominator is None:
            return self.numerators.astype(object)
        zero = Fraction(0)
        return np.array([Fraction(top, self.denominator) if top else zero for top in self.numerators], object)

    def times(self, scale: Number) -> "Sums":
        if isinstance(scale, float) or self.denominator is None:
            return Sums(self.numerators * float(scale), None)
        return Sums(self.numerators * scale.numerator, self.denominator * scale.denominator)

    def plus(self, other: "Sums") -> "Sums":
        if self.denominator is None or other.denominator is None:
            return Sums(self.numerators + other.numerators, None)
        common = lcm(self.denominator, other.denominator)
        ours, theirs = common // self.denominator, common // other.denominator
        return Sums(self.numerators * ours + other.numerators * theirs, common)


def ways_to_deal(counts: Sequence[int], cards: Sequence[int], *, infinite: bool) -> int:
    """In how many ways a shoe with these counts by kind can deal cards of these kinds, in this order."""
    return prod(
        max(counts[kind] - (0 if infinite else cards[:place].count(kind)), 0) for place, kind in enumerate(cards)
    )


class Arithmetic(NamedTuple):
    """A shoe, and whether its probabilities are to be exact."""

    #: By pool.
    counts: Integers
    infinite: bool
    exact: bool
    #: The counts by kind, which give the chance of each kind within its pool. `less` leaves them as they are, since
    #: removing a card whose kind within its pool is not seen changes none of those chances.
    by_kind: Integers

    def add_up(self, dealer: DealerPolynomials, lines: Lines, targets: int, *, is_bounded: bool = True) -> Sums:
        """For each of so many targets: the total reach probability of the lines and classes that go to it.

        Give `is_bounded` as false if a total could pass LARGEST_SUM.
        """
        columns = lines.columns
        cards = columns.removed[:, :-LANES].sum(axis=0, dtype=np.uint8)
        depths = cards + dealer.length[columns.polynomial] + columns.members - 1
        deepest = int(depths.max(initial=0))
        if not self.exact:
            totals = np.zeros(targets)
            tally(dealer, self.counts, self.infinite, 0.0, deepest, *lines, totals)
            return Sums(totals, None)
        if np.abs(columns.paths).max(initial=0) > MOST_PATHS:
            raise GameError("The bet has too many lines of play to count. Make its longest hands shorter.")
        denominators = self._denominators(deepest)
        largest = LARGEST_SUM if is_bounded else 1 + int(np.abs(columns.paths).sum())
        # Lines of few cards have small denominators, and need fewer moduli than the longest does.
        needs = np.array([_count_of_moduli(2 * largest * denominator) for denominator in denominators])[depths]
        if len(needs) < _FEW_COLUMNS:
            needs[:] = needs.max(initial=0)
        numerators = np.zeros(targets, object)
        for count in np.unique(needs).tolist():
            chosen = np.flatnonzero(needs == count)
            depth = int(depths[chosen].max())
            used, totals = self._add_up_exactly(dealer, lines.only(chosen), targets, depth, count)
            numerators[used] += totals * (denominators[-1] // denominators[depth])
        return Sums(numerators, denominators[-1])

    def _add_up_exactly(
        self, dealer: DealerPolynomials, lines: Lines, targets: int, depth: int, count: int
    ) -> tuple[Flags, NDArray[Any]]:
        """Which totals are not 0, and the numerators of those, found from `count` moduli.

        Their denominator is the number of orders in which `depth` cards can be drawn.
        """
        moduli, residues = _moduli(count), np.zeros((count, targets))
        for modulus, row in zip(moduli, residues, strict=True):
            tally(dealer, self.counts, self.infinite, float(modulus), depth, *lines, row)
        used = np.asarray(residues.any(axis=0))
        return used, from_residues(residues[:, used])

    def nothing(self, targets: int) -> Sums:
        """So many totals of 0."""
        return Sums(np.zeros(targets, object), 1) if self.exact else Sums(np.zeros(targets), None)

    def ways(self, removed: NDArray[Any]) -> int:
        """In how many ways the shoe can deal these cards, given as counts by pool, in one given order."""
        return prod(
            count if self.infinite else count - copy
            for count, copies in zip(self.counts.tolist(), removed.tolist(), strict=True)
            for copy in range(copies)
        )

    def weight(self, removed: NDArray[Any]) -> Fraction:
        """The probability of drawing those cards in that order."""
        return Fraction(self.ways(removed), self._denominators(int(removed.sum()))[-1])

    def chance_of_none(self, holdings: Collection[tuple[int, ...]], removed: NDArray[Any]) -> Fraction:
        """The chance that some face-down cards are none of these holdings of pools, with the cards `removed` out."""
        if not holdings:
            return Fraction(1)
        left = self.less(removed)
        counts, among = left.counts.tolist(), left._denominators(len(next(iter(holdings))))[-1]
        return Fraction(among - sum(ways_to_deal(counts, each, infinite=self.infinite) for each in holdings), among)

    def less(self, removed: NDArray[Any]) -> "Arithmetic":
        """The shoe once these cards have left it."""
        return self if self.infinite else self._replace(counts=self.counts - removed)

    def number(self, value: Number | int) -> Number:
        """The value as this arithmetic's type of number."""
        return Fraction(value) if self.exact else float(value)

    def _denominators(self, depth: int) -> list[int]:
        """In how many orders 0, 1... `depth` cards can be drawn."""
        size = int(self.counts.sum())
        return list(
            accumulate((max(size if self.infinite else size - removed, 1) for removed in range(depth)), mul, initial=1)
        )


def moduli_for(largest: int) -> tuple[int, ...]:
    """Enough moduli to tell apart the whole numbers from minus `largest` to `largest`."""
    return _moduli(_count_of_moduli(2 * largest))


def from_residues(residues: Floats) -> NDArray[Any]:
    """Python integers, by the Chinese remainder theorem, from a row of their residues for each of the moduli."""
    moduli = _moduli(len(residues))
    combined, whole = residues.T.astype(np.int64).astype(object) @ np.array(_basis(moduli), object), prod(moduli)
    return np.asarray((combined + whole // 2) % whole - whole // 2)


def _count_of_moduli(bound: int) -> int:
    """How many moduli it takes for their product to pass the bound."""
    count = max(1, bound.bit_length() // MODULUS_BITS)
    while prod(_moduli(count)) <= bound:
        count += 1
    return count


@cache
def _moduli(count: int) -> tuple[int, ...]:
    """The largest coprime odd numbers that the kernels can take. Nothing is divided, so none need be prime."""
    if count == 1:
        return (2**MODULUS_BITS - 1,)
    earlier = _moduli(count - 1)
    return (*earlier, next(number for number in range(earlier[-1], 0, -2) if gcd(number, prod(earlier)) == 1))


@cache
def _basis(moduli: tuple[int, ...]) -> list[int]:
    """For each modulus, the number that is 1 modulo it and 0 modulo the others."""
    whole = prod(moduli)
    return [whole // modulus * pow(whole // modulus, -1, modulus) for modulus in moduli]
