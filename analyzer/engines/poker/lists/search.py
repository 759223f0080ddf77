"""One list, and the moves that improve it: adding, rewording, splitting, merging and ordering lines.

Each line has a price, and each condition a share of that, so a list is as good as what it gives up plus what it takes
to learn. One step serves every move: given a rule, find the further condition and the place that gain the most.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from analyzer.engines.poker.kernels.lists import ANY, GAIN, Standing, best_condition
from analyzer.engines.poker.lists.sample import Hands
from analyzer.engines.poker.lists.vocabulary import Condition, Rule, Vocabulary
from analyzer.support.arrays import Floats, Indices, sums_by

#: A line must fit the width of a printed column.
_MOST_CONDITIONS, _MOST_LETTERS = 4, 72
#: A line is tried as one of so many kinds. Wider ones have many options, and seldom do better.
_KINDS_TRIED = 2
#: Of two lists that differ by less than this share of a line's price, neither is better.
TOLERANCE = 1e-4


class Offer(NamedTuple):
    #: Less what the rule's conditions take to learn.
    gain: float
    rule: Rule
    place: int


class Search:
    """Its last rule fits every hand."""

    def __init__(self, words: Vocabulary, hands: Hands) -> None:
        self.words, self._hands, self._sample = words, hands, hands.sample
        by_kind = (np.flatnonzero(hands.kinds >> kind & 1).astype(np.int32) for kind in range(len(words.kinds)))
        self._fitting = {Rule(kind): its for kind, its in enumerate(by_kind) if len(its) or kind in words.last_kinds}
        self._kinds = list(self._fitting)
        self._term_efforts = {rule.kind: words.efforts(rule.kind) + self._absent(rule) for rule in self._kinds}
        self._taken: dict[Rule, tuple[Indices, Floats]] = {}
        self._efforts: dict[Rule, float] = {}
        self.set_price(1.0)
        self._endings = list(map(Rule, words.last_kinds))
        self.take(self._endings[:1])

    def set_price(self, price: float) -> None:
        """What a line must gain, in initial bets a round."""
        self.price = price
        self._wording = {kind: efforts * price for kind, efforts in self._term_efforts.items()}

    @property
    def cost(self) -> float:
        """What the list gives up, plus the price of its lines and their conditions."""
        return self._loss + self.price * (len(self.rules) + sum(map(self._effort, self.rules)))

    def take(self, rules: Sequence[Rule]) -> None:
        """Make these the list, and find each group's first and second line."""
        rules = rules[: 1 + next(place for place, rule in enumerate(rules) if rule in self._endings)]
        self.rules, groups = list(rules), len(self._hands.chances)
        self._first, self._second = (Standing(np.zeros(groups, np.int32), np.zeros(groups)) for _ in range(2))
        for place in reversed(range(len(rules))):
            its, costs = self._takes(rules[place])
            self._second.lines[its], self._second.costs[its] = self._first.lines[its], self._first.costs[its]
            self._first.lines[its], self._first.costs[its] = place, costs
        self._loss = float(self._first.costs.sum())

    def add(self, offer: Offer) -> None:
        self.take(_with(self.rules, offer))

    def remove(self, place: int) -> None:
        self.take(_without(self.rules, place))

    def worths(self) -> Floats:
        """By line but the last: what taking it out would give up."""
        return sums_by(self._first.lines, self._second.costs - self._first.costs, len(self.rules))[:-1]

    def offers(self) -> list[Offer]:
        """New lines, the best first: from each kind, and from each line as it is or wider."""
        bases = [*self._kinds, *(each for rule in self.rules for each in (rule, *rule.wider()))]
        offers = self._offers(bases, self._first, len(self.rules), _MOST_CONDITIONS)
        return sorted({offer.rule: offer for offer in offers}.values(), reverse=True)

    def best_like(self, rule: Rule) -> Offer | None:
        """The best new line that is this rule, with at most one more condition."""
        return max(self._offers([rule], self._first, len(self.rules)), default=None)

    def polish(self) -> None:
        """Take out each line in turn, and put back the best that is like it, in the best place."""
        if len(self.rules) == 1:
            self.take([min(self._endings, key=lambda rule: self._takes(rule)[1].sum())])
        for rule in self.rules[:-1]:
            if rule in self.rules[:-1]:
                place = self.rules.index(rule)
                without = self._standing_without(place)
                bases = [rule, *rule.wider(), *self._kinds_serving(place)]
                offers = self._offers(bases, without, len(self.rules) - 1)
                best, gain = max(offers, default=None), without.costs.sum() - self._loss
                if best and best.gain > gain + self.price * (TOLERANCE - self._effort(rule)):
                    self.take(_with(_without(self.rules, place), best))

    def splits(self) -> Iterator[list[Rule]]:
        """Lists in which a line has moved below one that it wrongly hides, and its better part has stayed above."""
        rules, gains = self.rules, np.maximum(self._first.costs - self._second.costs, 0)
        hidden = np.bincount(self._first.lines * len(rules) + self._second.lines, gains)
        for pair in np.argsort(-hidden, kind="stable")[: np.count_nonzero(hidden > self.price / 4)].tolist():
            upper, lower = divmod(pair, len(rules))
            if upper < lower < len(rules) - 1:
                self.take(_with(_without(rules, upper), Offer(0, rules[upper], lower)))
                bases = [rules[upper], *rules[upper].wider()]
                part = max(self._offers(bases, self._first, len(rules), 1), default=None)
                split = self.rules if part is None else _with(self.rules, part)
                self.take(rules)
                yield split

    def detours(self) -> Iterator[list[Rule]]:
        """Lists with a new line that is often right and sometimes very wrong, and one above it that shields it."""
        rules, leads = self.rules, list[Offer]()
        offers = list(self._offers(self._kinds, self._first, len(rules), 1, leads))
        for lead in sorted(set(leads), reverse=True):
            if lead.gain > 2 * self.price + max((each.gain for each in offers if each.rule == lead.rule), default=0):
                self.add(lead)
                bases = [each for rule in rules[lead.place : -1] for each in (rule, *rule.wider())]
                shield = max(self._offers(bases, self._first, len(self.rules)), default=None)
                longer = self.rules if shield is None else _with(self.rules, shield)
                self.take(rules)
                yield longer

    def plainer(self) -> Iterator[list[Rule]]:
        """Lists in which a line has lost its conditions, and a new one above it takes the hands that they kept out."""
        rules = self.rules
        for place, rule in enumerate(rules):
            for kind in self._kinds_serving(place) if rule.conditions else ():
                self.take(_with(_without(rules, place), Offer(0, kind, place)))
                shield = max(self._offers([*self._kinds, *rules], self._first, len(self.rules)), default=None)
                plainer = self.rules if shield is None else _with(self.rules, shield)
                self.take(rules)
                yield plainer

    def put_in_order(self) -> None:
        """Put the lines of the more valuable hands first, wherever the order makes no difference to what is won."""
        lines, graph = self._first.lines, nx.DiGraph()
        graph.add_nodes_from(range(len(self.rules) - 1))
        for place, rule in enumerate(self.rules[:-1]):
            its, costs = self._takes(rule)
            graph.add_edges_from((above, place) for above in np.unique(lines[its[costs != self._first.costs[its]]]))
        totals, chances = (np.bincount(lines, by, len(self.rules)) for by in (self._hands.values, self._hands.chances))
        means = np.divide(totals, chances, out=np.zeros(len(totals)), where=chances > 0)
        order = nx.lexicographical_topological_sort(graph, key=lambda place: -means[place])
        self.take([*(self.rules[place] for place in order), self.rules[-1]])

    def _absent(self, kind: Rule) -> Floats:
        """By comparison and term: infinite where no option of a kind has the value, so that no line names it."""
        sample, options = self._sample, self._options(kind)
        absent = np.full((ANY + 1, sample.first_terms[-1]), np.inf)
        absent[:, sample.values[:, options] + sample.first_terms[:-1, None]] = absent[ANY] = 0
        return absent

    def _kinds_serving(self, place: int) -> list[Rule]:
        """The narrowest kinds that have the options which a line takes."""
        options = self._options(self.rules[place])
        options = options[np.diff(self._sample.groups[options], prepend=-1) != 0]
        taken = options[self._first.lines[self._sample.groups[options]] == place]
        shared = int(np.bitwise_and.reduce(self._hands.kinds[taken])) if len(taken) else 0
        return [rule for rule in self._kinds if shared >> rule.kind & 1][:_KINDS_TRIED]

    def _standing_without(self, place: int) -> Standing:
        is_its = self._first.lines == place
        lines = np.where(is_its, self._second.lines, self._first.lines)
        return Standing(lines - (lines > place), np.where(is_its, self._second.costs, self._first.costs))

    def _offers(
        self, bases: Iterable[Rule], now: Standing, lines: int, depth: int = 0, leads: list[Offer] | None = None
    ) -> Iterator[Offer]:
        """For each rule, the best line with at most one more condition; and so on, `depth` times, from its leads."""
        waiting, tried = [(base, depth) for base in bases], set[Rule]()
        for base, left in waiting:
            if base in tried:
                continue
            tried.add(base)
            best = np.zeros((2, 5))
            best_condition(self._sample, self._options(base), now, lines, self._wording[base.kind], best)
            for row, (gain, place, *condition) in enumerate(best.tolist()):
                rule = base if condition[1] == ANY else base.adding(Condition(*map(int, condition)))
                if gain > 0 and self._effort(rule) < np.inf:
                    if row == GAIN:
                        dropped = set(base.conditions) - set(rule.conditions)
                        kept = self._effort(base) - sum(map(self.words.effort, dropped))
                        yield Offer(gain - self.price * kept, rule, int(place))
                    elif leads is not None:
                        leads.append(Offer(gain, rule, int(place)))
                    waiting += [(rule, left - 1)] * (left > 0)

    def _options(self, rule: Rule) -> Indices:
        if rule not in self._fitting:
            wider, condition = self._options(Rule(rule.kind, rule.conditions[:-1])), rule.conditions[-1]
            self._fitting[rule] = wider[condition.holds(self._sample.values[condition.feature].take(wider))]
        return self._fitting[rule]

    def _takes(self, rule: Rule) -> tuple[Indices, Floats]:
        """The groups that a rule fits, and what its option gives up in each."""
        if rule not in self._taken:
            options = self._options(rule)
            firsts = options[np.diff(self._sample.groups[options], prepend=-1) != 0]
            self._taken[rule] = self._sample.groups[firsts].astype(np.intp), self._sample.costs[firsts]
        return self._taken[rule]

    def _effort(self, rule: Rule) -> float:
        """What a rule's conditions take to learn, in lines. It is infinite if they do not fit on one."""
        if rule not in self._efforts:
            is_plain = len({(feature, value) for feature, _, value in rule.conditions}) == len(rule.conditions)
            fits = (
                is_plain and len(rule.conditions) <= _MOST_CONDITIONS and len(self.words.words(rule)) <= _MOST_LETTERS
            )
            self._efforts[rule] = self.words.rule_effort(rule) if fits else np.inf
        return self._efforts[rule]


def _with(rules: Sequence[Rule], offer: Offer) -> list[Rule]:
    return [*rules[: offer.place], offer.rule, *rules[offer.place :]]


def _without(rules: Sequence[Rule], place: int) -> list[Rule]:
    return [*rules[:place], *rules[place + 1 :]]
