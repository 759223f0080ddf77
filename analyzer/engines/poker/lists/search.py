"""Finding short lists that give up little: a local search that adds, moves, splits and merges lines.

Each line has a price. Lines are added while they gain more than that, and the price falls until there are enough. One
step serves throughout: given a rule, find the further condition and the place in the list that gain the most.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.kernels.lists import ANY, Sample, best_condition
from analyzer.engines.poker.lists.vocabulary import Condition, Rule, Vocabulary
from analyzer.support.arrays import Floats, Indices, Integers
from analyzer.support.progress import advance

#: In initial bets a round: what a line must gain to be worth learning, and to count as a gain at all.
WORTH_LEARNING, _LEAST_GAIN = 2e-5, 1e-9
#: What each letter of a condition costs, so that of like lines the plainest is taken.
LETTER_COST = 1e-10
#: A line may pay only once it has several conditions. So a first one is also sought with most of the losses forgiven.
CAUTIONS = (1.0, 0.25, 0.03)
_FIRST_PRICE, _PRICE_FALLS_BY = 0.01, 4
_MOST_CONDITIONS, _MOST_LETTERS = 4, 72
#: How many of the cheapest lines are tried for removal, and how many times in a row an exchange of lines may fail.
_TRIED_FOR_REMOVAL, _FAILURES = 3, 3


class Offer(NamedTuple):
    gain: float
    rule: Rule
    place: int


class _Standing(NamedTuple):
    """By group of hands: the place of the line that applies, and what it gives up."""

    lines: Indices
    costs: Floats


class Search:
    """One list as it is improved. Its last rule fits every hand, and stays."""

    def __init__(self, words: Vocabulary, sample: Sample, kinds: Integers) -> None:
        last_kind = words.last_kinds[0]
        self.words, self._sample = words, sample
        self._groups = int(sample.groups.max(initial=-1)) + 1
        by_kind = {Rule(kind): np.flatnonzero(kinds >> kind & 1).astype(np.int32) for kind in range(len(words.kinds))}
        self._fitting = {rule: options for rule, options in by_kind.items() if len(options) or rule.kind == last_kind}
        self._kinds = list(self._fitting)
        self._columns = np.ascontiguousarray((sample.terms - sample.first_terms[:-1].astype(np.int16)).T)
        self._taken: dict[Rule, tuple[Indices, Floats]] = {}
        self.take([Rule(last_kind)])

    def take(self, rules: Sequence[Rule]) -> None:
        """Make these the list, and find each group's first and second line."""
        self.rules = list(rules)
        self._first, self._second = (
            _Standing(np.zeros(self._groups, np.int32), np.zeros(self._groups)) for _ in range(2)
        )
        for place in reversed(range(len(rules))):
            groups, costs = self._takes(rules[place])
            self._second.lines[groups], self._second.costs[groups] = (
                self._first.lines[groups],
                self._first.costs[groups],
            )
            self._first.lines[groups], self._first.costs[groups] = place, costs
        self.cost = float(self._first.costs.sum()) + sum(map(self._wording, rules))

    def worths(self) -> Floats:
        """By line but the last: what taking it out would cost."""
        worths = np.bincount(self._first.lines, self._second.costs - self._first.costs, len(self.rules))
        return worths[:-1]

    def offers(self) -> list[Offer]:
        """New lines, the best first: from each kind, and from each line as it is, wider, or with another action."""
        bases = [*self._kinds, *(each for rule in self.rules for each in (rule, *rule.wider()))]
        tried = set[Rule]()
        offers = [offer for base in bases for offer in self._offers_from(base, self._first, len(self.rules), 2, tried)]
        return sorted({offer.rule: offer for offer in offers}.values(), reverse=True)

    def grow(self, price: float) -> None:
        """Add the lines that gain more than the price, with the others fitted to them, and drop any that do not."""
        while offers := [offer for offer in self.offers() if offer.gain > price]:
            before = self.cost + price * len(self.rules)
            for offer in offers:
                again = max(self._offers_from(offer.rule, self._first, len(self.rules), 0, set()), default=None)
                if again and again.gain > max(price, offer.gain / 2):
                    self.add(again)
            self.polish()
            while len(self.rules) > 1 and self.worths().min() < price:
                self.remove(int(self.worths().argmin()))
            if before - self.cost - price * len(self.rules) < price:
                break

    def add(self, offer: Offer) -> None:
        self.take([*self.rules[: offer.place], offer.rule, *self.rules[offer.place :]])

    def remove(self, place: int) -> None:
        self.take([*self.rules[:place], *self.rules[place + 1 :]])

    def polish(self) -> None:
        """Take out each line in turn, and put back the best that is like it, in the best place."""
        for rule in self.rules[:-1]:
            if rule in self.rules[:-1]:
                place = self.rules.index(rule)
                is_its = self._first.lines == place
                lines, costs = (
                    np.where(is_its, second, first) for first, second in zip(self._first, self._second, strict=True)
                )
                without, tried = _Standing(lines - (lines > place).astype(np.int32), costs), set[Rule]()
                bases = [rule, *rule.wider(), Rule(rule.kind)]
                offers = (
                    each for base in bases for each in self._offers_from(base, without, len(self.rules) - 1, 0, tried)
                )
                best = max(offers, default=None)
                if best and best.gain > costs.sum() - self._first.costs.sum() - self._wording(rule) + LETTER_COST / 2:
                    others = [*self.rules[:place], *self.rules[place + 1 :]]
                    self.take([*others[: best.place], best.rule, *others[best.place :]])

    def shortened(self) -> tuple[float, list[Rule]]:
        """The best list that is one line shorter, and how much more it gives up. Other lines may widen to fill the gap."""  # noqa: E501
        rules, cost, found = self.rules, self.cost, []
        for place in np.argsort(self.worths())[:_TRIED_FOR_REMOVAL].tolist():
            self.remove(place)
            self.polish()
            found.append((self.cost - cost, self.rules))
            self.take(rules)
        return min(found, default=(np.inf, rules))

    def in_order(self) -> list[Rule]:
        """The rules, with the more valuable first wherever the order makes no difference to any hand."""
        return self.rules

    def _offers_from(self, base: Rule, now: _Standing, lines: int, depth: int, tried: set[Rule]) -> Iterable[Offer]:
        """The best line that is this rule with at most one more condition; and so on, `depth` times, from its leads."""
        if base in tried or len(base.conditions) > _MOST_CONDITIONS:
            return
        tried.add(base)
        best = np.zeros((len(CAUTIONS), 4))
        best_condition(self._sample, self._options(base), now.lines, now.costs, lines, best)
        for caution, (gain, comparison, term, place) in zip(CAUTIONS, best.tolist(), strict=True):
            if gain <= 0:
                continue
            feature = int(np.searchsorted(self._sample.first_terms, term, "right")) - 1
            condition = Condition(feature, int(comparison), int(term - self._sample.first_terms[feature]))
            rule = base if comparison == ANY else base.adding(condition)
            if len(rule.conditions) > _MOST_CONDITIONS or len(self.words.words(rule)) > _MOST_LETTERS:
                continue
            if caution == 1:
                yield Offer(gain - self._wording(base), rule, int(place))
            if depth:
                yield from self._offers_from(rule, now, lines, depth - 1, tried)

    def _options(self, rule: Rule) -> Indices:
        if rule not in self._fitting:
            wider, condition = self._options(Rule(rule.kind, rule.conditions[:-1])), rule.conditions[-1]
            self._fitting[rule] = wider[condition.holds(self._columns[condition.feature].take(wider))]
        return self._fitting[rule]

    def _takes(self, rule: Rule) -> tuple[Indices, Floats]:
        """The groups that a rule fits, and what its option gives up in each."""
        if rule not in self._taken:
            options = self._options(rule)
            firsts = options[np.diff(self._sample.groups[options], prepend=-1) != 0]
            self._taken[rule] = self._sample.groups[firsts].astype(np.intp), self._sample.costs[firsts]
        return self._taken[rule]

    def _wording(self, rule: Rule) -> float:
        return LETTER_COST * sum(len(self.words.phrase(condition)) for condition in rule.conditions)


def find_lists(searches: Sequence[Search], most: int, least_gain: float | None) -> None:  # noqa: C901
    """Leave the searches with at most so many lines between them, each of which gains at least so much."""
    least, price = least_gain or _LEAST_GAIN, _FIRST_PRICE

    def length() -> int:
        return sum(len(search.rules) for search in searches)

    def shorten(price: float) -> bool:
        """Take out the line that gains least, if that is below the price."""
        for search in searches:
            if shorter.get(search, (None,))[0] is not search.rules:
                found = search.shortened()
                shorter[search] = search.rules, *found
        search = min(searches, key=lambda each: shorter[each][1])
        if is_cheap := shorter[search][1] < price:
            search.take(shorter[search][2])
        return is_cheap

    shorter: dict[Search, tuple[list[Rule], float, list[Rule]]] = {}
    while length() <= most and price > least:
        price = max(price / _PRICE_FALLS_BY, least)
        for search in searches:
            search.grow(price)
        advance(min(length(), most), most)
    while shorten(np.inf if length() > most else least):
        pass
    failures = 0
    while failures < _FAILURES:  # Exchange a line for one of the best that are left out.
        offers = sorted(((offer, at) for at, search in enumerate(searches) for offer in search.offers()), reverse=True)
        for offer, at in offers[:_FAILURES]:
            before, lists = (
                sum(search.cost for search in searches) + least * length(),
                [search.rules for search in searches],
            )
            searches[at].add(offer)
            searches[at].polish()
            shorten(np.inf if length() > most else least)
            if sum(search.cost for search in searches) + least * length() < before - _LEAST_GAIN:
                failures = 0
                break
            for search, rules in zip(searches, lists, strict=True):
                if search.rules is not rules:
                    search.take(rules)
        else:
            failures = _FAILURES
