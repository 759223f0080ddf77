"""Reducing the house's play to dealer polynomials. Every value of a finished hand, in any shoe, comes from these.

A *class* is a set of outcomes that need not be told apart, such as all the totals that beat a player's 18. The house
stops as soon as its class is known. In a shoe of N cards, with n[r] of each pool r, a class then has the chance

    sum over h of orders(h) * prod(falling(n[r], h[r])) / falling(N, |h|)

where h is a multiset of cards with which the house can stop in that class, and orders(h) counts the orders in which it
can draw them. Each h is a *term*. A *dealer polynomial* has the terms of all the classes, from one start of the play.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from analyzer.engines.shoe.building.multisets import packed_card, unpacked_counts
from analyzer.engines.shoe.states.known_results import KnownResults, open_states
from analyzer.engines.shoe.states.table import DealState, StateTable, in_playing_order
from analyzer.engines.shoe.states.too_large import check_passes_over_house, too_large, too_many_ways
from analyzer.support.arrays import Counts, Integers
from analyzer.support.limits import MOST_HOUSE_LINES, MOST_LINES_OF_ALL_HOUSES

T = TypeVar("T", bound=Hashable)
#: Terminal states share a polynomial only while it has few classes, since each of them then pays for every class.
MOST_SHARED_CLASSES = 16
#: With no more orders than this, the kernel's sum for a class stays within a double's 53 bits.
MOST_ORDERS_IN_A_CLASS = 2**26

#: By packed multiset of pools: in how many orders the house can draw it.
_Orders = dict[int, int]


class PolynomialTerms(NamedTuple):
    """One dealer polynomial. Class 0 would have the most terms, and has none: its chance is what the others leave."""

    classes: int
    class_of: Integers  # by term
    cards: Counts  # terms x pools
    orders: Integers  # by term


class PolynomialCompiler:
    """Makes one dealer polynomial for each start of the house's play and each way of grouping its outcomes."""

    def __init__(self, table: StateTable) -> None:
        self._table = table
        self.polynomials: list[PolynomialTerms] = []
        #: By start, and each outcome's group: the polynomial's number, and the group of each of its classes.
        self._made: dict[tuple[int, tuple[int, ...]], tuple[int, list[int]]] = {}
        self._lines_followed = 0

    def polynomial(self, house: int, results: Mapping[int, T]) -> tuple[int, list[T]]:
        """The number of the polynomial from the state `house` on, and the result of each of its classes.

        `results` gives each outcome a result, such as a settlement. Outcomes with equal results are one class.
        """
        distinct, groups = _grouped(results)
        key = (house, tuple(groups.values()))
        if key not in self._made:
            known = KnownResults(self._table, groups)
            rest = self._largest_group(house, known)
            terms = self._terms_by_group(house, known, rest)
            classes = [rest, *sorted(terms, key=lambda group: -len(terms[group]))]
            self._made[key] = (len(self.polynomials), classes)
            self.polynomials.append(self._as_arrays([terms[group] for group in classes[1:]]))
        number, classes = self._made[key]
        return number, [distinct[group] for group in classes]

    def polynomials_of(self, terminals: Iterable[int]) -> dict[int, tuple[int, list[int]]]:
        """By terminal state: its polynomial's number, and the settlement of each class.

        Hands that share a polynomial can be valued in one batch, so a family gets one that serves all its states.
        """
        found: dict[int, tuple[int, list[int]]] = {}
        for family in self._families(terminals):
            house = self._table.terminal_state(family[0]).house
            pays = [dict(self._table.terminal_state(number).pays) for number in family]
            results = {outcome: tuple(each[outcome] for each in pays) for outcome in pays[0]}
            if len(set(results.values())) > MOST_SHARED_CLASSES:
                found |= {number: self.polynomial(house, own) for number, own in zip(family, pays, strict=True)}
                continue
            polynomial, classes = self.polynomial(house, results)
            found |= {number: (polynomial, [paid[place] for paid in classes]) for place, number in enumerate(family)}
        return found

    def _families(self, terminals: Iterable[int]) -> Iterable[list[int]]:
        """The terminal states for which the house stops at the same points. A shoe that lasts for one lasts for all."""
        states = {number: self._table.terminal_state(number) for number in terminals}
        groups = {number: _grouped(dict(state.pays))[1] for number, state in states.items()}
        groupings = {number: (state.house, tuple(groups[number].values())) for number, state in states.items()}
        check_passes_over_house(self._table, (house for house, _ in set(groupings.values())))
        still_drawing: dict[tuple[int, tuple[int, ...]], frozenset[int]] = {}
        families = defaultdict(list)
        for number, grouping in groupings.items():
            house = states[number].house
            if grouping not in still_drawing:
                still_drawing[grouping] = open_states(self._table, house, groups[number])
            families[house, still_drawing[grouping]].append(number)
        return families.values()

    def _largest_group(self, house: int, known: KnownResults[int]) -> int:
        """The group of outcomes that the most lines reach."""
        lines, totals = Counter([house]), Counter[int]()
        for number, count in in_playing_order(lines):
            if (group := known.at(number)) is not None:
                totals[group] += count
                continue
            for child in self._table.states[number].next:
                lines[child] += count
        return max(totals, key=totals.__getitem__)

    def _terms_by_group(self, house: int, known: KnownResults[int], rest: int) -> dict[int, _Orders]:
        """The terms of every group but `rest`. A forward pass carries the cards drawn until the group is known."""
        terms: dict[int, _Orders] = defaultdict(lambda: defaultdict(int))
        reached: dict[int, _Orders] = defaultdict(lambda: defaultdict(int))
        if known.at(house) is None:
            reached[house][0] = 1
        lines = 0
        for number, multisets in in_playing_order(reached):
            state = self._table.states[number]
            following = self._table.next_by_pool(state) if isinstance(state, DealState) else state.next
            for pool, child in enumerate(following):
                if (group := known.at(child)) == rest:
                    continue
                lines += len(multisets)
                if lines > MOST_HOUSE_LINES:
                    raise self._too_many_lines()
                card = packed_card(pool) if isinstance(state, DealState) else 0
                target = reached[child] if group is None else terms[group]
                for multiset, orders in multisets.items():
                    target[multiset + card] += orders
        self._lines_followed += lines
        if self._lines_followed > MOST_LINES_OF_ALL_HOUSES:
            raise too_many_ways(self._table.kinds)
        return terms

    def _as_arrays(self, classes: list[_Orders]) -> PolynomialTerms:
        """`classes` has the terms of class 1, class 2 and so on."""
        if any(sum(terms.values()) > MOST_ORDERS_IN_A_CLASS for terms in classes):
            raise self._too_many_lines()
        multisets = (multiset for terms in classes for multiset in terms)
        return PolynomialTerms(
            classes=1 + len(classes),
            class_of=np.repeat(np.arange(1, 1 + len(classes)), np.array(list(map(len, classes)), np.int64)),
            cards=unpacked_counts(multisets, len(self._table.pools.members)),
            orders=np.array([orders for terms in classes for orders in terms.values()], np.int64),
        )

    def _too_many_lines(self) -> Exception:
        # A round with nothing to decide is all the house's play, though its author does not call it so.
        who = "the house's play" if self._table.has_decisions else "a round"
        return too_large(self._table.kinds, f"{who} can deal too many different sets of cards to weigh")


def _grouped(results: Mapping[int, T]) -> tuple[list[T], dict[int, int]]:
    """The distinct results, and each outcome's group, which is the index of its result among those."""
    indices: dict[T, int] = {}
    groups = {outcome: indices.setdefault(result, len(indices)) for outcome, result in results.items()}
    return list(indices), groups
