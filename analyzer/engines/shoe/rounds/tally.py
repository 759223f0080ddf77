"""Adding up the chance of each way in which several bets can be settled together, over many lines of play.

Each line ends with the house still to play, by one of the dealer polynomials of `joint_polynomials.py`.
The lines are held back until there are enough to fill the kernel's lanes, and are then valued all at once.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from operator import add
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.building.polynomial_layout import lay_out_polynomials
from analyzer.engines.shoe.kernels.arrays import Columns
from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.joint_polynomials import JointPolynomials
from analyzer.engines.shoe.rounds.places import TooCostlyError
from analyzer.engines.shoe.solver.arithmetic import Lines, Sums, joined_columns
from analyzer.support.arrays import Indices, Integers
from analyzer.support.limits import MOST_SETS_WEIGHED
from analyzer.support.numbers import Number

#: Enough for the cost of laying out the polynomials not to matter, and few enough to take little memory.
_COLUMNS_AT_ONCE = 300_000
#: In place of a result's number: nothing is counted.
NO_RESULT = -1

#: The gain of each bet at each box. One more entry follows: 1 if the round has a split of which only the chance and
#: the mean gain are counted, and otherwise 0.
Gains = tuple[int, ...]
#: What one class of the house's outcomes adds to the tally: some gains, each with a sign of 1 or -1.
Result = tuple[tuple[Gains, int], ...]


@dataclass(frozen=True)
class Credit:
    """What some lines of play count for: a fraction for each set of gains that the bets settled earlier may have."""

    numerators: Mapping[Gains, int]
    denominator: int


class Slot(NamedTuple):
    """How some finished hands are settled: their dealer polynomial, and what each of its classes adds to the tally."""

    polynomial: int
    #: By class: the number of its `Result`, or NO_RESULT.
    results: list[int]


class _Waiting(NamedTuple):
    """The arguments of one call of `GainsTally.add`."""

    credit: Credit
    columns: Columns
    slot_of_column: Indices
    slots: Sequence[Slot]


class GainsTally:
    """The chance of each set of gains. It raises TooCostlyError once it has been given too many lines."""

    def __init__(self, cards: RoundCards, polynomials: JointPolynomials) -> None:
        self._arithmetic, self._polynomials = cards.arithmetic, polynomials
        self._result_numbers: dict[Result, int] = {}
        #: By varied kind.
        self._waiting: dict[int, list[_Waiting]] = defaultdict(list)
        self._columns_waiting = self._columns_valued = 0
        self._totals: dict[Gains, Number] = defaultdict(int)

    def number_of(self, result: Result) -> int:
        """The number by which a `Slot` refers to a result."""
        return self._result_numbers.setdefault(result, len(self._result_numbers)) if result else NO_RESULT

    def add(self, credit: Credit, columns: Columns, slot_of_column: Indices, slots: Sequence[Slot], kind: int) -> None:
        """Count finished hands. Each column is a series that varies the pool `kind`, and is settled by its slot."""
        self._waiting[kind].append(_Waiting(credit, columns, slot_of_column, slots))
        self._columns_waiting += len(slot_of_column)
        if self._columns_valued + self._columns_waiting > MOST_SETS_WEIGHED:
            raise TooCostlyError
        if self._columns_waiting > _COLUMNS_AT_ONCE:
            self._value_waiting()

    def totals(self) -> dict[Gains, Number]:
        """The chance of each set of gains, over all that has been added."""
        self._value_waiting()
        return self._totals

    def _value_waiting(self) -> None:
        while self._waiting:
            for gains, chance in self._chances(*self._waiting.popitem()):
                self._totals[gains] += chance
        self._columns_valued += self._columns_waiting
        self._columns_waiting = 0

    def _chances(self, kind: int, parts: list[_Waiting]) -> Iterator[tuple[Gains, Number]]:
        """The kernel makes one sum for each credit and result. Each sum is then shared out among their gains."""
        all_credits = list({id(part.credit): part.credit for part in parts}.values())
        sums, keys = self._sums(kind, parts, all_credits)
        common, results = lcm(*{credit.denominator for credit in all_credits}), list(self._result_numbers)
        is_exact = bool(sums.denominator)
        totals: dict[Gains, Number] = defaultdict(int)
        for key, weight in zip(keys.tolist(), sums.numerators.tolist(), strict=True):
            credit, result = all_credits[key // len(results)], results[key % len(results)]
            scale = common // credit.denominator
            for earlier, numerator in credit.numerators.items() if weight else ():
                share = numerator * scale if is_exact else numerator / credit.denominator
                for gains, sign in result:
                    totals[tuple(map(add, earlier, gains))] += sign * share * weight
        for gains, total in totals.items():
            yield gains, Fraction(total) / (common * sums.denominator) if sums.denominator else total

    def _sums(self, kind: int, parts: list[_Waiting], all_credits: list[Credit]) -> tuple[Sums, Integers]:
        """The kernel's sums, and the key of each, as `_targets` gives them."""
        slots = [slot for part in parts for slot in part.slots]
        used, polynomial_of_slot = np.unique([slot.polynomial for slot in slots], return_inverse=True)
        layout = lay_out_polynomials([self._polynomials.compiler.polynomials[number] for number in used], [kind])
        firsts = np.cumsum([0, *(len(part.slots) for part in parts)])
        slot_of = np.concatenate([part.slot_of_column + first for part, first in zip(parts, firsts, strict=False)])
        columns = joined_columns([part.columns for part in parts])
        columns = columns._replace(polynomial=polynomial_of_slot[slot_of].astype(np.int32))
        targets, keys = self._targets(parts, all_credits, layout.most_classes)
        lines = Lines(columns, slot_of.astype(np.int32), targets)
        if (np.diff(columns.polynomial) < 0).any():  # Only neighbours of one polynomial can share a batch.
            lines = lines.reordered(np.lexsort((columns.members, columns.polynomial)))
        return self._arithmetic.add_up(layout, lines, len(keys), is_bounded=False), keys

    def _targets(self, parts: list[_Waiting], all_credits: list[Credit], classes: int) -> tuple[Indices, Integers]:
        """By slot and class: the sum that it adds to. And each sum's key: credit * (number of results) + result."""
        indices = {id(credit): index for index, credit in enumerate(all_credits)}
        padded = [slot.results + [NO_RESULT] * (classes - len(slot.results)) for part in parts for slot in part.slots]
        credit_of_slot = np.array([indices[id(part.credit)] for part in parts for _ in part.slots])
        targets = np.array(padded, np.int64)
        is_counted = targets != NO_RESULT
        every_key = targets + len(self._result_numbers) * credit_of_slot[:, None]
        keys, targets[is_counted] = np.unique(every_key[is_counted], return_inverse=True)
        return targets.astype(np.int32), keys
