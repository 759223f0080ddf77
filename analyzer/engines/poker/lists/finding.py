"""Sharing some lines out among a strategy's lists, so that it gives up as little as can be found.

The price of a line starts high and falls until there are enough lines, so the plain and weighty ones come first. Then
the least useful lines are exchanged for better ones while that helps.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from analyzer.engines.poker.lists.search import TOLERANCE, Search
from analyzer.engines.poker.lists.vocabulary import Rule
from analyzer.support.progress import advance

#: In initial bets a round: what a line must gain to be worth learning, and to be added however many are asked for.
WORTH_LEARNING, _LEAST_GAIN = 2e-5, 1e-9
_FIRST_PRICE, _PRICE_FALLS_BY = 0.01, 3
#: How many of the cheapest lines are tried for removal, and how many new lines and splits for each exchange.
_TRIED = 3


def find_lists(searches: Sequence[Search], most: int, least_gain: float | None) -> None:
    """Leave the searches with at most so many lines between them, each of which gains at least so much."""
    least, price = least_gain or _LEAST_GAIN, _FIRST_PRICE
    while _length(searches) < most and price > least:
        price = max(price / _PRICE_FALLS_BY, least)
        for search in searches:
            search.set_price(price)
            while _grow(search) or _leap(search):
                pass
        advance(min(_length(searches), most), most)
    merges = _Merges(searches, most)
    merges.shorten()
    while merges.exchange():
        pass
    for search in searches:
        _simplify(search)
        search.put_in_order()


def _length(searches: Sequence[Search]) -> int:
    return sum(len(search.rules) for search in searches)


def _settle(search: Search) -> None:
    """Fit the lines to each other, and drop those that no longer earn their price."""
    search.polish()
    _prune(search)


def _prune(search: Search) -> None:
    while len(search.rules) > 1 and (worths := search.worths()).min() < search.price:
        search.remove(int(worths.argmin()))


def _grow(search: Search) -> bool:
    """Add the lines that gain more than their price. It says whether that helped."""
    before = search.cost
    search.put_in_order()
    for offer in search.offers():
        again = search.best_like(offer.rule) if offer.gain > search.price else None
        if again and again.gain > max(search.price, offer.gain / 2):
            search.add(again)
    _settle(search)
    return search.cost < before - search.price / 2


def _two_step(search: Search) -> Iterator[list[Rule]]:
    """The likeliest of the longer lists that no one new line leads to."""
    yield from islice(search.splits(), _TRIED)
    yield from islice(search.detours(), _TRIED)


def _leap(search: Search) -> bool:
    """Take the first of those lists that helps, if there is one."""
    rules, before = search.rules, search.cost
    for longer in _two_step(search):
        search.take(longer)
        _settle(search)
        if search.cost < before - search.price * TOLERANCE:
            return True
        search.take(rules)
    return False


def _simplify(search: Search) -> None:
    """Take any list that is as short and as good, and has fewer conditions."""
    rules, before = search.rules, search.cost
    for plainer in search.plainer():
        search.take(plainer)
        _prune(search)
        if len(search.rules) <= len(rules) and search.cost < before - search.price * TOLERANCE:
            return _simplify(search)
        search.take(rules)
    return None


class _Merges:
    """Taking lines out of the lists. Others may widen to take their hands."""

    def __init__(self, searches: Sequence[Search], most: int) -> None:
        self._searches, self._most = searches, most
        self._known: dict[tuple[Search, tuple[Rule, ...]], tuple[float, list[Rule]]] = {}

    def shorten(self) -> None:
        """Take out lines while there are too many, or while that lowers the cost."""
        while True:
            search = min(self._searches, key=lambda each: self._shorter(each)[0])
            extra, rules = self._shorter(search)
            if extra >= 0 and _length(self._searches) <= self._most:
                return
            search.take(rules)

    def exchange(self) -> bool:
        """Try some longer lists, each shortened again, until one is better."""
        before, lists = self._cost(), [search.rules for search in self._searches]
        for search, longer in self._longer():
            search.take(longer)
            search.polish()
            self.shorten()
            if self._cost() < before - search.price * TOLERANCE:
                return True
            for each, rules in zip(self._searches, lists, strict=True):
                if each.rules is not rules:
                    each.take(rules)
        return False

    def _cost(self) -> float:
        return sum(search.cost for search in self._searches)

    def _longer(self) -> Iterator[tuple[Search, list[Rule]]]:
        offers = ((offer, at) for at, search in enumerate(self._searches) for offer in search.offers())
        for (_, rule, place), at in sorted(offers, reverse=True)[:_TRIED]:
            rules = self._searches[at].rules
            yield self._searches[at], [*rules[:place], rule, *rules[place:]]
        for search in self._searches:
            for longer in _two_step(search):
                yield search, longer

    def _shorter(self, search: Search) -> tuple[float, list[Rule]]:
        """The best list that is one line shorter, and how much more it costs."""
        if (key := (search, tuple(search.rules))) not in self._known:
            rules, cost, found = search.rules, search.cost, []
            for place in np.argsort(search.worths(), kind="stable")[:_TRIED].tolist():
                search.remove(place)
                search.polish()
                found.append((search.cost - cost, search.rules))
                search.take(rules)
            self._known[key] = min(found, default=(np.inf, rules))
        return self._known[key]
