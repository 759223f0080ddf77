"""The terms of one list: kinds of option, features, and the words for a rule that is made of them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.poker.betting import Choice
from analyzer.engines.poker.kernels.lists import ANY, AT_LEAST, AT_MOST, EXACTLY
from analyzer.output.spelling import capitalised
from analyzer.support.arrays import Flags, Floats, Integers
from analyzer.support.errors import ChartError, counted

ANYTHING_ELSE = "anything else"
#: By rank, from the two.
RANK_NAMES = (*map(str, range(2, 11)), "J", "Q", "K", "A")
PLURAL_RANKS = (*(f"{rank}s" for rank in range(2, 11)), "jacks", "queens", "kings", "aces")
Values = NDArray[Any]
#: What each letter of a condition takes to learn, in lines. Of like conditions, the shortest is taken.
_LETTER_EFFORT = 0.001


class Feature(NamedTuple):
    """A whole number from 0 that a player can read off an option."""

    #: The method of the vocabulary's `Options` that gives it.
    name: str
    #: By comparison and value: the words for that condition, or "" if it is not one that a player would use.
    phrases: tuple[Sequence[str], Sequence[str], Sequence[str]]
    #: A sentence for the key, unless the words need none.
    meaning: str = ""
    #: What a condition on it takes to learn, in lines.
    effort: float = 0.05


def count_feature(name: str, most: int, words: Callable[[str, int], str], meaning: str = "") -> Feature:
    """A count. `words` is given an amount, such as "at least 2" or "no", and the number in it."""

    def said(how: str, number: int) -> str:
        return words(f"{how}{number}" if number else "no", number)

    at_least = ["", *(said("at least ", number) for number in range(1, most)), said("", most)]
    at_most = [*(said("at most ", number) for number in range(most)), ""]
    return Feature(name, (at_least, at_most, ["", *(said("", number) for number in range(1, most)), ""]), meaning)


def of_things(noun: str, after: str = "") -> Callable[[str, int], str]:
    """For `count_feature`: "at least 2 high cards", "no gaps"."""
    return lambda amount, number: f"{amount} {counted(number, noun).partition(' ')[2]}{after}"


def rank_feature(name: str, form: str, meaning: str = "", names: Sequence[str] = RANK_NAMES) -> Feature:
    """A rank. `form` has braces where the words for some ranks go."""
    at_least = ["", *(form.format(f"{rank} or higher") for rank in names[1:-1]), form.format(names[-1])]
    at_most = [form.format(names[0]), *(form.format(f"{rank} or lower") for rank in names[1:-1]), ""]
    return Feature(name, (at_least, at_most, ["", *map(form.format, names[1:-1]), ""]), meaning)


def top_rank_feature(meaning: str = "") -> Feature:
    at_least, at_most, exactly = rank_feature("top_rank", "top card {}").phrases
    return Feature("top_rank", ([*at_least[:-1], "with an ace"], [*at_most[:-2], "no ace", ""], exactly), meaning)


def flag_feature(name: str, yes: str, no: str, meaning: str = "") -> Feature:
    return Feature(name, (["", yes], [no, ""], ["", ""]), meaning)


class Condition(NamedTuple):
    #: A place in the vocabulary's features.
    feature: int
    comparison: int
    value: int

    def holds(self, values: Values) -> Flags:
        compare = {AT_LEAST: np.greater_equal, AT_MOST: np.less_equal, EXACTLY: np.equal}[self.comparison]
        return np.asarray(compare(values, self.value))


class Rule(NamedTuple):
    #: A place in the vocabulary's kinds.
    kind: int
    conditions: tuple[Condition, ...] = ()

    def adding(self, condition: Condition) -> "Rule":
        """The narrower rule. Any condition that the new one makes idle is dropped."""
        feature, comparison, _ = condition
        kept = (
            each
            for each in self.conditions
            if each.feature != feature or {comparison, each.comparison} == {AT_LEAST, AT_MOST}
        )
        return Rule(self.kind, tuple(sorted([*kept, condition])))

    def wider(self) -> list["Rule"]:
        """The rules with one condition fewer."""
        return [Rule(self.kind, tuple(each for each in self.conditions if each != gone)) for gone in self.conditions]


class Options(ABC):
    """The options of some hands, hand by hand. Of two that fit one rule, the earlier is meant."""

    #: By option: its hand's place, its action's place in the choice, and a bit for each kind that it is of.
    hands: Integers
    actions: Integers
    kinds: Integers

    @abstractmethod
    def values(self, feature: str, options: Integers) -> Values:
        """One feature of some of the options."""


class Vocabulary(ABC):
    title: str
    #: The decisions that the list is for. They are at one stage.
    choices: Sequence[Choice]
    kinds: Sequence[str]
    features: Sequence[Feature]
    #: The kinds of which every hand has an option, so that they can end a list. The first is the usual one.
    last_kinds: Sequence[int]
    #: A bit for each kind that joins others in one line.
    wide_kinds = 0

    def is_for(self, own: Integers) -> Flags:
        """By hand: whether it is played by this list."""
        return np.ones(len(own), bool)

    @abstractmethod
    def options(self, choice: Choice, own: Integers, shown: Integers, deck: int, kinds: int) -> Options:
        """The options of these hands that are of some kind among the bits of `kinds`."""

    @abstractmethod
    def exceptions(
        self, choice: Choice, own: Integers, shown: Integers, played: Integers, better: Integers
    ) -> list[tuple[str, str, str]]:
        """For each hand, in words that like hands share: what it is, the action that is played, and the better one."""

    @abstractmethod
    def _line(self, kind: int, phrases: Sequence[str]) -> str:
        """A rule's words, given those of its conditions."""

    @abstractmethod
    def _kind_and_phrases(self, words: str) -> tuple[int, list[str]]:
        """The reverse, from words that have been made plain."""

    def key(self, rules: Sequence[Rule]) -> list[str]:
        """What the terms of these rules mean."""
        used = sorted({condition.feature for rule in rules for condition in rule.conditions})
        return [self.features[feature].meaning for feature in used if self.features[feature].meaning]

    def phrase(self, condition: Condition) -> str:
        return self.features[condition.feature].phrases[condition.comparison][condition.value]

    def is_sought(self, condition: Condition, kind: int) -> bool:
        """Whether a player would use the condition in a line of this kind. Any is read, but only these are sought."""
        return True

    def kinds_with(self, feature: int) -> int:
        """A bit for each kind in whose lines a feature is sought."""
        conditions = [each for each in self.conditions.values() if each.feature == feature]
        return sum(any(self.is_sought(each, kind) for each in conditions) << kind for kind in range(len(self.kinds)))

    def effort(self, condition: Condition) -> float:
        """What a condition takes to learn, in lines."""
        return self.features[condition.feature].effort + _LETTER_EFFORT * len(self.phrase(condition))

    def rule_effort(self, rule: Rule) -> float:
        """Beyond its conditions, a line takes a little more the wider its kind is, so that the exact word is used."""
        return sum(map(self.effort, rule.conditions)) + _LETTER_EFFORT * rule.kind * bool(self.wide_kinds)

    def efforts(self, kind: int) -> Floats:
        """Those of the conditions of one kind, as `best_condition` takes them."""
        by_feature = [np.full((ANY + 1, len(feature.phrases[0])), np.inf) for feature in self.features]
        for condition in self.conditions.values():
            if self.is_sought(condition, kind):
                by_feature[condition.feature][ANY] = 0
                by_feature[condition.feature][condition.comparison, condition.value] = self.effort(condition)
        return np.concatenate(by_feature, axis=1)

    def words(self, rule: Rule) -> str:
        return capitalised(self._line(rule.kind, list(map(self.phrase, rule.conditions))))

    def read(self, words: str) -> Rule:
        kind, phrases = self._kind_and_phrases(plain(words))
        conditions = {self.conditions[self._known(phrase, list(self.conditions))] for phrase in phrases}
        return Rule(kind, tuple(sorted(conditions)))

    def fitting(self, rule: Rule, options: Options, among: Integers) -> Integers:
        """Those that fit a rule, among some options of its kind."""
        for condition in rule.conditions:
            among = among[condition.holds(options.values(self.features[condition.feature].name, among))]
        return among

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        """Every condition that has words, by those words made plain."""
        return {
            plain(phrase): Condition(place, comparison, value)
            for place, feature in enumerate(self.features)
            for comparison, phrases in enumerate(feature.phrases)
            for value, phrase in enumerate(phrases)
            if phrase
        }

    def _known(self, phrase: str, known: Sequence[str]) -> str:
        if phrase not in known:
            nearest = "".join(f" Did you mean {each!r}?" for each in get_close_matches(phrase, known, n=1, cutoff=0.7))
            raise ChartError(f"{phrase!r} is not a term of the list {self.title!r}.{nearest}")
        return phrase


def plain(words: str) -> str:
    """Words as they are compared: in lower case, with 10 for T, kings for Ks, plain dashes, and single spaces."""
    text = re.sub(r"\s*[-\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}]\s*", "-", " ".join(words.lower().split()))
    text = re.sub(r"\s*([,:])\s*", r"\1 ", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    text = re.sub(r"\b([jqka])s(?= or |,|$)", lambda found: PLURAL_RANKS["jqka".index(found[1]) - 4], text.strip(" ."))
    return re.sub(r"\bt(?=s?\b)", "10", text)
