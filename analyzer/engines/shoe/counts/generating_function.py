"""The ways to take some cards from a shoe, by what their tags add up to.

With x marking a card and y its tag, the ways to take k cards whose tags add up to s are the coefficient of
x^k y^s in the product of (1 + x y^tag)^copies over the tags. Such a polynomial is a list here, with a row for each
power of x. A row is one long integer with a slot for each power of y, so that multiplying by y is a shift.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest

from analyzer.cards.tags import too_fine
from analyzer.engines.shoe.counts.sums import in_steps
from analyzer.support.limits import MOST_COUNT_WORK

#: By how many cards of each tag a term uses, lowest tag first: its weight.
ByTags = Mapping[tuple[int, ...], int]
Rows = list[int]
#: What adding two rows costs besides their length, in bytes.
_OVERHEAD = 400


class GeneratingFunction:
    """Taking `burnt` cards from a shoe that holds so many `copies` of each tag."""

    def __init__(self, copies: Mapping[Fraction, int], burnt: int) -> None:
        self.tags = sorted(copies)
        self._copies, self._burnt = [copies[tag] for tag in self.tags], burnt
        self.left = sum(self._copies) - burnt
        self._step, self._steps = in_steps(self.tags)
        self._no_cards = {(0,) * len(self.tags): 1}
        self._check_work(self._no_cards, most=[0] * len(self.tags), weights=1)

    @cached_property
    def ways(self) -> dict[Fraction, int]:
        """By the sum of the burnt cards' tags: the ways to take them."""
        return self._weighted_ways(self._no_cards)

    def chances(self) -> dict[Fraction, Fraction]:
        """Of each sum of the burnt cards' tags."""
        in_all = sum(self.ways.values())
        return {total: Fraction(ways, in_all) for total, ways in self.ways.items()}

    def means(self, terms: ByTags) -> dict[Fraction, Fraction]:
        """By that sum: the mean of some terms over the remainders that give it.

        A term's weight is its coefficient times the ways to deal its cards in order from the whole shoe. It may as
        well be dealt first, and the cards burnt afterwards from the rest.
        """
        terms = {used: weight for used, weight in terms.items() if sum(used) <= self.left}
        deepest = max(map(sum, terms), default=0)
        unused_deals = [math.perm(self.left - cards, deepest - cards) for cards in range(deepest + 1)]
        sums = self._weighted_ways({used: weight * unused_deals[sum(used)] for used, weight in terms.items()})
        return {total: Fraction(sums.get(total, 0), ways * unused_deals[0]) for total, ways in self.ways.items()}

    def _weighted_ways(self, terms: ByTags) -> dict[Fraction, int]:
        """Add up each term's weight times the ways to burn from the shoe less its cards."""
        if not terms:
            return {}
        most = [max(column) for column in zip(*terms, strict=True)]
        weights = sum(map(abs, terms.values()))
        self._check_work(terms, most, weights)
        slot_bytes = (weights * math.comb(self._burnt + self.left, self._burnt)).bit_length() // 8 + 1
        shifts = [8 * slot_bytes * steps for steps in self._steps]
        rows = self._up_to_most(terms, most, shifts)
        untouched = [copies - used for copies, used in zip(self._copies, most, strict=True)]
        slots = _unpacked(self._last_row(rows, untouched, shifts), slot_bytes)
        lowest = self.tags[0] * self._burnt
        return {lowest + steps * self._step: ways for steps, ways in enumerate(slots) if ways}

    def _up_to_most(self, terms: ByTags, most: list[int], shifts: list[int]) -> Rows:
        """The sum for a shoe of only the `most` cards that the terms use, by Horner's rule in each tag."""
        if not most:
            return [terms[()]]
        by_last: dict[int, dict[tuple[int, ...], int]] = defaultdict(dict)
        for used, weight in terms.items():
            by_last[used[-1]][used[:-1]] = weight
        rows: Rows = []
        for cards in range(min(by_last), most[-1] + 1):
            rows = _with_card(rows, shifts[-1])[: self._burnt + 1]
            if cards in by_last:
                inner = self._up_to_most(by_last[cards], most[:-1], shifts[:-1])
                rows = [ours + theirs for ours, theirs in zip_longest(rows, inner, fillvalue=0)]
        return rows

    def _last_row(self, rows: Rows, copies: list[int], shifts: list[int]) -> int:
        """The row of all the burnt cards, once these copies of each tag have joined the shoe."""
        to_come, first = sum(copies), 0
        for count, shift in zip(copies, shifts, strict=True):
            for _ in range(count):
                to_come -= 1
                # A row is of no more use once the cards to come cannot bring it up to the last.
                lowest = max(0, self._burnt - to_come)
                rows, first = _with_card(rows, shift)[lowest - first : self._burnt - first + 1], lowest
        return sum(rows[self._burnt - first :])

    def _check_work(self, terms: ByTags, most: list[int], weights: int) -> None:
        """Refuse by the bytes of the rows that would be added."""
        size = self._burnt + self.left
        slot_bytes = (weights.bit_length() + min(size, min(self._burnt, self.left) * size.bit_length())) // 8

        def cost_of_row(cards: int, steps: int) -> int:
            return _OVERHEAD + cards * steps * slot_bytes // 2

        work = (self._burnt + 1) * (self.left + 1) * cost_of_row(self._burnt, self._steps[-1])
        for tag, steps in enumerate(self._steps):
            rows, sums = min(self._burnt, sum(most[: tag + 1])), len({used[tag + 1 :] for used in terms})
            work += sums * most[tag] * rows * cost_of_row(rows, steps)
        if work > MOST_COUNT_WORK:
            raise too_fine()


def _with_card(rows: Rows, shift: int) -> Rows:
    """Times 1 + x y^tag: one more card, which is burnt or not."""
    if not rows:
        return rows
    return [kept + (burnt << shift) for kept, burnt in zip([*rows, 0], [0, *rows], strict=True)]


def _unpacked(row: int, slot_bytes: int) -> list[int]:
    """A negative slot has borrowed from the next, which adding half a slot to each undoes."""
    slots, half = row.bit_length() // (8 * slot_bytes) + 1, 1 << 8 * slot_bytes - 1
    halves = int.from_bytes(half.to_bytes(slot_bytes, "little") * slots, "little")
    packed = (row + halves).to_bytes(slots * slot_bytes, "little")
    return [int.from_bytes(packed[at : at + slot_bytes], "little") - half for at in range(0, len(packed), slot_bytes)]
