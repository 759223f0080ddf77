"""The ways to draw the discards from a shoe, by how many they are and what their tags add up to.

Each tag is the lowest tag plus a whole number of spacings, which is its *exponent*. The ways to draw k cards whose
exponents add up to s are the coefficient of x^k y^s in the product of (1 + x y^exponent) over the shoe's cards.

What a bet needs is a weighted sum of such products: one for each of its terms, over the shoe less that term's cards.
One routine finds the sum, in integers or in floats. In floats the ways are only ever added, so a rare count's are as
precise as a common one's. `kernels/discards.py` has the same product compiled, for when each term's own is needed.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.tags import CopiesByTag, too_fine
from analyzer.engines.shoe.polynomial import Terms
from analyzer.support.arrays import Counts, Flags, Floats, Integers
from analyzer.support.errors import StudyError
from analyzer.support.limits import MOST_CARDS_BY_COUNT, MOST_CELLS_BY_COUNT, MOST_COUNT_WORK
from analyzer.support.numbers import unit_of

#: Several polynomials in x and y: by polynomial, by row (the power of x) and by column, as a `_Layout` says.
_Polynomials = NDArray[Any]
#: Terms are added up so many at a time, which bounds the memory that their polynomials take.
_TERMS_AT_ONCE = 20_000
#: Adding two long integers costs about as much as this many more bytes of them would.
_BYTES_OF_OVERHEAD = 400


class _Layout(NamedTuple):
    """How a row holds the powers of y.

    In floats it has a column for each. In integers it has just one column: a long integer with a slot of bits for each
    power. Multiplying by a tag's y^exponent moves a row by that tag's `columns`, and shifts it by its `bits`.
    """

    columns: Sequence[int]
    bits: Sequence[int]

    def add_card(self, polynomials: _Polynomials, tag: int, rows: range, width: int) -> None:
        """Multiply by 1 + x y^exponent, in place. Only these `rows` and the first `width` columns are multiplied."""
        first, end, moved = rows.start, min(rows.stop, polynomials.shape[1] - 1), self.columns[tag]
        fewer = polynomials[:, first:end, :width]
        polynomials[:, first + 1 : end + 1, moved : moved + width] += (
            fewer << self.bits[tag] if self.bits[tag] else fewer
        )


class GeneratingFunction:
    """For a shoe that holds so many `copies` of each tag.

    Terms have a column of cards for each of `tags`, and no two are alike. Without any, the ways are the whole shoe's.
    """

    def __init__(self, copies: CopiesByTag) -> None:
        #: Lowest first. Everything that is by tag is in this order.
        self.tags = sorted(copies)
        self.copies: Integers = np.array([copies[tag] for tag in self.tags], np.int64)
        self.size = int(self.copies.sum())
        gaps = [tag - self.tags[0] for tag in self.tags]
        self.spacing = unit_of(gaps)
        self.exponents = [int(gap / self.spacing) for gap in gaps]

    def sum_of_tags(self, cards: int, exponent: int) -> Fraction:
        """What the tags of so many cards add up to, given what their exponents do."""
        return cards * self.tags[0] + exponent * self.spacing

    def exponent_of(self, cards: int, sum_of_tags: Fraction) -> int:
        """What the exponents of so many cards add up to, given what their tags do."""
        return int((sum_of_tags - cards * self.tags[0]) / self.spacing)

    def exact_ways(self, discards: int, terms: Terms | None = None) -> dict[Fraction, int]:
        """By the sum of the discards' tags, lowest first and without zeros: the ways to draw them.

        With `terms`, it is the sum of each one's whole coefficient times those ways in the shoe less its cards.
        """
        terms = self._in_order(terms, object)
        if not len(terms.cards):
            return {}
        all_coefficients = int(np.abs(terms.coefficients).sum())
        self._check_exact_work(discards, terms.cards, all_coefficients)
        slot_bytes = (all_coefficients * math.comb(self.size, discards)).bit_length() // 8 + 1
        layout = _Layout(columns=[0] * len(self.tags), bits=[8 * slot_bytes * each for each in self.exponents])
        slots = _unpacked(self._weighted_sum(terms, layout, range(discards, discards + 1))[discards, 0], slot_bytes)
        return {self.sum_of_tags(discards, exponent): ways for exponent, ways in enumerate(slots) if ways}

    def float_ways(self, most_discards: int) -> Floats:
        """The whole shoe's ways, in floats: by each number of discards up to the most, and then by their exponent."""
        self.check_fits_floats()
        layout = _Layout(columns=self.exponents, bits=[0] * len(self.tags))
        return self._weighted_sum(self._in_order(None, np.float64), layout, range(most_discards + 1))

    def check_fits_floats(self) -> None:
        """Refuse a shoe whose ways would overflow a float, or whose table of them would be too large."""
        if self.size > MOST_CARDS_BY_COUNT:
            raise StudyError(
                f"Indices and whole shoes are worked out for at most {MOST_CARDS_BY_COUNT:,} cards, and this shoe has "
                f"{self.size:,}. Give fewer decks."
            )
        if self.size * _dot(self.copies, self.exponents) > MOST_CELLS_BY_COUNT:
            raise too_fine()

    def _in_order(self, terms: Terms | None, number_type: type) -> Terms:
        """Sorted from the last tag to the first, so that terms which differ only in their first tags lie together."""
        if terms is None:
            return Terms(np.zeros((1, len(self.tags)), np.uint8), np.ones(1, number_type))
        order = np.lexsort(terms.cards.T)
        return Terms(terms.cards[order], terms.coefficients[order].astype(number_type))

    def _weighted_sum(self, terms: Terms, layout: _Layout, wanted: range) -> NDArray[Any]:
        """The sum of coefficient * the product over the shoe less the term's cards. Only the `wanted` rows are right.

        The terms differ only in the cards that some of them take. So the products are first summed over just those
        cards, and the sum is then multiplied by each of the others.
        """
        taken = terms.cards.max(axis=0).astype(np.int64)
        starts = range(0, len(terms.cards), _TERMS_AT_ONCE)
        chunks = (Terms(*(each[start : start + _TERMS_AT_ONCE] for each in terms)) for start in starts)
        product = np.zeros((1, wanted.stop, 1 + _dot(self.copies, layout.columns)), terms.coefficients.dtype)
        height, width = 1 + int(taken.sum()), 1 + _dot(taken, layout.columns)
        for chunk in chunks:
            product[:, :height, :width] += _sum_over_taken(chunk, taken, layout, wanted.stop)

        untouched = np.repeat(np.arange(len(self.tags)), self.copies - taken).tolist()
        for done, tag in enumerate(untouched):
            # A row is of no more use once the cards to come cannot bring it up to a wanted one.
            first = max(0, wanted.start - (len(untouched) - done))
            product[:, max(0, first - 1) : first] = 0
            layout.add_card(product, tag, range(first, height + done), width)
            width += layout.columns[tag]
        return np.asarray(product[0])

    def _check_exact_work(self, discards: int, cards: Counts, all_coefficients: int) -> None:
        """Refuse by an estimate of the bytes that would be added, over all the rows."""
        left, taken = self.size - discards, cards.max(axis=0).tolist()
        bits_of_ways = min(self.size, min(discards, left) * self.size.bit_length())
        slot_bytes = (all_coefficients.bit_length() + bits_of_ways) // 8

        def cost_of_row(most_cards: int, exponent: int) -> int:
            return _BYTES_OF_OVERHEAD + most_cards * exponent * slot_bytes // 2

        work = (discards + 1) * (left + 1) * cost_of_row(discards, self.exponents[-1])
        for tag, exponent in enumerate(self.exponents):
            rows, sums = min(discards, sum(taken[: tag + 1])), int(starts_of_runs(cards[:, tag + 1 :]).sum())
            work += sums * taken[tag] * rows * cost_of_row(rows, exponent)
        if work > MOST_COUNT_WORK:
            raise too_fine()


def _sum_over_taken(terms: Terms, taken: Integers, layout: _Layout, most_rows: int) -> _Polynomials:
    """The weighted sum of the terms' products, for a shoe of only the `taken` cards by tag.

    It is Horner's rule in one tag after another. Sums that differ only in their cards of that tag become one. Each
    joins it when the cards still to be multiplied in are just those that its terms leave in the shoe.
    """
    cards, sums = terms.cards, terms.coefficients[:, None, None]
    for tag, most in enumerate(taken.tolist()):
        is_first, (_, height, width), moved = starts_of_runs(cards[:, 1:]), sums.shape, layout.columns[tag]
        shape = (int(is_first.sum()), min(height + most, most_rows), width + most * moved)
        merged, merges_into = np.zeros(shape, sums.dtype), np.cumsum(is_first) - 1
        for count in range(most + 1):
            joining = cards[:, 0] == count
            merged[merges_into[joining], :height, :width] += sums[joining]
            if count < most:
                layout.add_card(merged, tag, range(height + count), width + count * moved)
        cards, sums = cards[is_first, 1:], merged
    return sums


def starts_of_runs(rows: Counts) -> Flags:
    """For each row: whether it differs from the one before."""
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    return is_new


def _dot(cards: Integers, amounts: Sequence[int]) -> int:
    """The sum of cards * amounts, in Python's integers, since the exponents of very fine tags overflow numpy's."""
    return sum(count * amount for count, amount in zip(cards.tolist(), amounts, strict=True))


def _unpacked(row: int, slot_bytes: int) -> list[int]:
    """A row's slots. A negative one has borrowed from the next, which adding half a slot to each undoes."""
    slots, half = row.bit_length() // (8 * slot_bytes) + 1, 1 << 8 * slot_bytes - 1
    halves = int.from_bytes(half.to_bytes(slot_bytes, "little") * slots, "little")
    packed = (row + halves).to_bytes(slots * slot_bytes, "little")
    return [int.from_bytes(packed[at : at + slot_bytes], "little") - half for at in range(0, len(packed), slot_bytes)]
