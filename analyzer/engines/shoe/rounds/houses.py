"""The house's play as several bets see it, and the weight of each way that it can settle them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from operator import add
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.arithmetic import Lines, joined_columns
from analyzer.engines.shoe.building.dealer_polynomials import lay_out_polynomials
from analyzer.engines.shoe.building.house import HouseCompiler
from analyzer.engines.shoe.kernels.arrays import Columns
from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.places import InHouse, Settled, TooCostlyError
from analyzer.engines.shoe.rounds.readers import Readers, Showing
from analyzer.engines.shoe.states.states import DealState, OutcomeState, Pools, State, StateTable
from analyzer.support.arrays import Indices, Integers
from analyzer.support.limits import MOST_SETS_WEIGHED
from analyzer.support.numbers import Number

_COLUMNS_AT_ONCE = 300_000
NO_RESULT = -1

#: Each party's gain, and last 1 for a round through a split that is only summed up, else 0.
Gains = tuple[int, ...]
#: Some gains, each counted once or minus once.
Result = tuple[tuple[Gains, int], ...]


class Polynomial(NamedTuple):
    number: int
    #: By class: each reader's result, or None if the line is dropped.
    classes: list[tuple[int, ...] | None]


class JointHouses:
    """One program for each set of readers that have nothing left to decide."""

    def __init__(self, cards: RoundCards, showing: Showing) -> None:
        self._pools, self._showing = cards.pools.members, showing
        self._states: list[State] = []
        self._numbers: dict[Readers | None, int] = {}
        self._results: dict[int, tuple[int, ...] | None] = {}
        self._table = StateTable(cards.kinds, self._states, 0, [], Pools.apart(len(self._pools)))
        self.compiler = HouseCompiler(self._table)
        self._polynomials: dict[Readers | None, Polynomial] = {}

    def polynomial(self, readers: Readers | None) -> Polynomial:
        if readers not in self._polynomials:
            house = self._state(readers)
            outcomes = sorted(self._table.below(house) & self._results.keys())
            self._polynomials[readers] = Polynomial(
                *self.compiler.polynomial(house, {at: self._results[at] for at in outcomes})
            )
        return self._polynomials[readers]

    def _state(self, readers: Readers | None) -> int:
        if readers in self._numbers:
            return self._numbers[readers]
        places = [reader.place for reader in readers or ()]
        seat = next((place.seat for place in places if isinstance(place, InHouse)), None)
        if readers is None or seat is None:
            results = tuple(place.result or 0 for place in places if isinstance(place, Settled))
            self._results[len(self._states)] = None if readers is None else results
            self._states.append(OutcomeState("", len(self._results)))
        else:
            following = (self._showing.after(readers, seat, kinds[0]) for kinds in self._pools)
            after = tuple(self._state(ways[0] if ways else None) for ways in following)
            self._states.append(DealState(seat.name, False, after))
        self._numbers[readers] = len(self._states) - 1
        return self._numbers[readers]


@dataclass(frozen=True)
class Credit:
    """What some lines of play count for: by the gains of the bets that were settled earlier, a numerator."""

    numerators: Mapping[Gains, int]
    denominator: int


class Slot(NamedTuple):
    """Hands that end alike."""

    polynomial: int
    #: By class: the number of its `Result`, or NO_RESULT.
    results: list[int]


class _Part(NamedTuple):
    credit: Credit
    columns: Columns
    slot_of_column: Indices
    slots: Sequence[Slot]


class GainsTally:
    """Adds up the weight of each set of gains. Lines wait until there are enough to fill the kernel's lanes."""

    def __init__(self, cards: RoundCards, houses: JointHouses) -> None:
        self._arithmetic, self._houses = cards.arithmetic, houses
        self._numbers: dict[Result, int] = {}
        self._waiting: dict[int, list[_Part]] = defaultdict(list)
        self._columns = self._weighed = 0
        self._totals: dict[Gains, Number] = defaultdict(int)

    def number_of(self, result: Result) -> int:
        return self._numbers.setdefault(result, len(self._numbers)) if result else NO_RESULT

    def add(self, credit: Credit, columns: Columns, slot_of_column: Indices, slots: Sequence[Slot], kind: int) -> None:
        """The columns' programs are their slots'. `kind` is the pool that their rungs take more cards of."""
        self._waiting[kind].append(_Part(credit, columns, slot_of_column, slots))
        self._columns += len(slot_of_column)
        if self._weighed + self._columns > MOST_SETS_WEIGHED:
            raise TooCostlyError
        if self._columns > _COLUMNS_AT_ONCE:
            self.totals()

    def totals(self) -> dict[Gains, Number]:
        while self._waiting:
            for gains, weight in self._weigh(*self._waiting.popitem()):
                self._totals[gains] += weight
        self._columns, self._weighed = 0, self._weighed + self._columns
        return self._totals

    def _weigh(self, kind: int, parts: list[_Part]) -> Iterator[tuple[Gains, Number]]:
        slots = [slot for part in parts for slot in part.slots]
        used, polynomial_of_slot = np.unique([slot.polynomial for slot in slots], return_inverse=True)
        houses = lay_out_polynomials([self._houses.compiler.polynomials[number] for number in used], [kind])
        firsts = np.cumsum([0, *(len(part.slots) for part in parts)])
        slot_of = np.concatenate([part.slot_of_column + first for part, first in zip(parts, firsts, strict=False)])
        columns = joined_columns([part.columns for part in parts])
        columns = columns._replace(polynomial=polynomial_of_slot[slot_of].astype(np.int32))
        all_credits = list({id(part.credit): part.credit for part in parts}.values())
        targets, keys = self._targets(parts, all_credits, houses.most_classes)
        lines = Lines(columns, slot_of.astype(np.int32), targets)
        if (np.diff(columns.polynomial) < 0).any():
            lines = lines.reordered(np.lexsort((columns.rungs, columns.polynomial)))
        sums = self._arithmetic.add_up(houses, lines, len(keys), is_bounded=False)

        common, results = lcm(*{credit.denominator for credit in all_credits}), list(self._numbers)
        totals: dict[Gains, Number] = defaultdict(int)
        for key, weight in zip(keys.tolist(), sums.numerators.tolist(), strict=True):
            credit, result = all_credits[key // len(results)], results[key % len(results)]
            scale = common // credit.denominator
            for earlier, numerator in credit.numerators.items() if weight else ():
                share = numerator * scale if sums.denominator else numerator / credit.denominator
                for gains, sign in result:
                    totals[tuple(map(add, earlier, gains))] += sign * share * weight
        for gains, total in totals.items():
            yield gains, Fraction(total) / (common * sums.denominator) if sums.denominator else total

    def _targets(self, parts: list[_Part], all_credits: list[Credit], classes: int) -> tuple[Indices, Integers]:
        """A total for each credit and result that occur together; and their keys."""
        places = {id(credit): place for place, credit in enumerate(all_credits)}
        padded = [slot.results + [NO_RESULT] * (classes - len(slot.results)) for part in parts for slot in part.slots]
        source_of_slot = np.array([places[id(part.credit)] for part in parts for _ in part.slots])
        targets = np.array(padded, np.int64)
        is_counted = targets != NO_RESULT
        keys, targets[is_counted] = np.unique(
            (targets + len(self._numbers) * source_of_slot[:, None])[is_counted], return_inverse=True
        )
        return targets.astype(np.int32), keys
