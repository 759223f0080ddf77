"""Reducing the house's play to terms: its final multisets, and the orders that reach each."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from analyzer.engines.shoe.states.known_results import KnownResults, open_states
from analyzer.engines.shoe.states.states import DealDownState, StateTable
from analyzer.engines.shoe.states.too_large import too_large, too_many_ways
from analyzer.support.arrays import Counts, Integers
from analyzer.support.limits import MOST_HOUSE_LINES, MOST_LINES_OF_ALL_HOUSES

T = TypeVar("T", bound=Hashable)
#: Endings share a program only while it has few classes, since each of them then pays for every class.
MOST_SHARED_CLASSES = 16
#: With this many, the runs of a class add up within a double's 53 bits.
MOST_ORDERS_IN_A_CLASS = 2**26
# A multiset is one integer here, with a byte for each kind of card.
_BITS = 8


class HouseTerms(NamedTuple):
    """One program's terms. Class 0, the commonest result, has none: it is what the others leave."""

    classes: int
    class_of: Integers
    cards: Counts  # terms x kinds
    orders: Integers


class HouseCompiler:
    """Makes one program for each start of the house and each way of telling its outcomes apart."""

    def __init__(self, table: StateTable) -> None:
        self._table, self._pools = table, table.pools.members
        self.polynomials: list[HouseTerms] = []
        self._lines = 0
        self._known: dict[tuple[int, tuple[int, ...]], tuple[int, list[int]]] = {}

    def polynomial(self, house: int, results: Mapping[int, T]) -> tuple[int, list[T]]:
        """The program that tells these results of the house's outcomes apart, and each class's result."""
        distinct, groups = _grouped(results)
        key = (house, tuple(groups.values()))
        if key not in self._known:
            rest = self._largest_group(house, groups)
            finals = self._final_multisets(house, groups, rest)
            classes = [rest, *sorted(finals, key=lambda group: -len(finals[group]))]
            self._known[key] = (len(self.polynomials), classes)
            self.polynomials.append(self._terms([finals[group] for group in classes[1:]]))
        number, classes = self._known[key]
        return number, [distinct[group] for group in classes]

    def polynomials_of(self, endings: Iterable[int]) -> dict[int, tuple[int, list[int]]]:
        """By ending: its program, and what each class pays. Hands that share a program can share its work."""
        found: dict[int, tuple[int, list[int]]] = {}
        for family in self._families(endings):
            house = self._table.ending(family[0]).house
            pays = [dict(self._table.ending(ending).pays) for ending in family]
            results = {outcome: tuple(each[outcome] for each in pays) for outcome in pays[0]}
            if len(set(results.values())) > MOST_SHARED_CLASSES:
                found |= {ending: self.polynomial(house, own) for ending, own in zip(family, pays, strict=True)}
                continue
            polynomial, classes = self.polynomial(house, results)
            found |= {ending: (polynomial, [paid[place] for paid in classes]) for place, ending in enumerate(family)}
        return found

    def _families(self, endings: Iterable[int]) -> Iterable[list[int]]:
        """Endings for which the house stops at the same points, so that a shoe that lasts for one lasts for all."""
        drawing: dict[tuple[int, tuple[int, ...]], frozenset[int]] = {}
        families = defaultdict(list)
        grouped = {number: _grouped(dict(self._table.ending(number).pays))[1] for number in endings}
        keys = {number: (self._table.ending(number).house, tuple(each.values())) for number, each in grouped.items()}
        ways = Counter(house for house, _ in set(keys.values()))
        states = sum(count * len(self._table.below(house)) for house, count in ways.items())
        if states * len(self._table.kinds) > MOST_LINES_OF_ALL_HOUSES:
            raise too_many_ways(self._table.kinds)
        for number, groups in grouped.items():
            ending, key = self._table.ending(number), keys[number]
            if key not in drawing:
                drawing[key] = open_states(self._table, ending.house, groups)
            families[ending.house, drawing[key]].append(number)
        return families.values()

    def _largest_group(self, house: int, groups: Mapping[int, int]) -> int:
        """The group that the most lines reach. It is left to be the complement, so its lines are never listed."""
        known = KnownResults(self._table, groups)
        lines, totals = Counter([house]), Counter[int]()
        while lines:
            state = max(lines)
            count, group = lines.pop(state), known.at(state)
            if group is not None:
                totals[group] += count
                continue
            for child in self._table.states[state].next:
                lines[child] += count
        return max(totals, key=totals.__getitem__)

    def _final_multisets(self, house: int, groups: Mapping[int, int], rest: int) -> dict[int, dict[int, int]]:
        """By group but `rest`: the orders that reach each multiset, the house stopping once its group is known."""
        known = KnownResults(self._table, groups)
        finals: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        reached: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        if known.at(house) is None:
            reached[house][0] = 1
        work = 0
        while reached:
            number = max(reached)
            state, multisets = self._table.states[number], reached.pop(number)
            # The house tells no card from another of its pool, so it is dealt pools.
            following = (
                state.next if isinstance(state, DealDownState) else [state.next[kinds[0]] for kinds in self._pools]
            )
            for kind, child in enumerate(following):
                group = known.at(child)
                if group == rest:
                    continue
                work += len(multisets)
                if work > MOST_HOUSE_LINES:
                    raise self._too_many_lines()
                card = 0 if isinstance(state, DealDownState) else 1 << _BITS * kind
                target = reached[child] if group is None else finals[group]
                for multiset, orders in multisets.items():
                    target[multiset + card] += orders
        self._lines += work
        if self._lines > MOST_LINES_OF_ALL_HOUSES:
            raise too_many_ways(self._table.kinds)
        return finals

    def _too_many_lines(self) -> Exception:
        """A round with nothing to decide is all the house's play, though its author does not call it so."""
        has_choices = self._table.has_decisions
        who = "the house's play" if has_choices else "a round"
        return too_large(self._table.kinds, f"{who} can deal too many different sets of cards to weigh")

    def _terms(self, classes: list[dict[int, int]]) -> HouseTerms:
        kinds = len(self._pools)
        if any(sum(finals.values()) > MOST_ORDERS_IN_A_CLASS for finals in classes):
            raise self._too_many_lines()
        cards = b"".join(multiset.to_bytes(kinds, "little") for finals in classes for multiset in finals)
        return HouseTerms(
            classes=1 + len(classes),
            class_of=np.repeat(np.arange(1, 1 + len(classes)), np.array(list(map(len, classes)), np.int64)),
            cards=np.frombuffer(cards, np.uint8).reshape(-1, kinds),
            orders=np.array([orders for finals in classes for orders in finals.values()], np.int64),
        )


def _grouped(results: Mapping[int, T]) -> tuple[list[T], dict[int, int]]:
    """The distinct results, and each outcome's place among them."""
    places: dict[T, int] = {}
    groups = {outcome: places.setdefault(result, len(places)) for outcome, result in results.items()}
    return list(places), groups
