"""Playing by some lists: the line that applies at each position, and its action."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analyzer.cards.notation import format_cards
from analyzer.engines.lists import ListLine
from analyzer.engines.poker.betting import Choice
from analyzer.engines.poker.lists.decisions import vocabularies_at
from analyzer.engines.poker.lists.vocabulary import Rule, Vocabulary
from analyzer.engines.poker.positions import positions_of
from analyzer.engines.poker.sets import cards_of
from analyzer.engines.poker.setup import Setup
from analyzer.engines.poker.solved import ByCards, PokerSolved
from analyzer.support.arrays import Integers, Whole
from analyzer.support.errors import ChartError
from analyzer.support.progress import advance

NO_LINE = -1


class ListPolicy(ByCards):
    """It keeps only the lines' words, and so serves under any pays."""

    def __init__(self, lines: Sequence[ListLine]) -> None:
        self.lines = lines
        self._applied: dict[tuple[Setup, Choice], tuple[Whole, Whole]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return ListPolicy, (self.lines,)

    @property
    def key(self) -> object:
        return list(map(tuple, self.lines))

    def actions(self, solved: PokerSolved, choice: Choice) -> Whole:
        return self.applied(solved, choice)[1]

    def applied(self, solved: PokerSolved, choice: Choice) -> tuple[Whole, Whole]:
        """By position: the place of the line that applies among all the lines, and that of its action."""
        if (key := (solved.setup, choice)) not in self._applied:
            self._applied = {each: found for each, found in self._applied.items() if each[0] == solved.setup}
            positions, level = positions_of(solved.setup), solved.level_of(choice)
            lines, actions = found = np.zeros((2, positions.level(level).size), np.int16)
            for at, own, shown in positions.every_deal(level):
                for words in vocabularies_at(solved.round, choice):
                    if (its := words.is_for(own)).any():
                        found[:, at[its]] = self._apply(words, choice, own[its], shown[its], solved.setup.deck)
                advance(int(at.max(initial=0)), len(lines))
            self._applied[key] = lines, actions
        return self._applied[key]

    def _apply(
        self, words: Vocabulary, choice: Choice, own: Integers, shown: Integers, deck: int
    ) -> tuple[Integers, Integers]:
        rules = {place: words.read(each.words) for place, each in enumerate(self.lines) if each.title == words.title}
        options = words.options(choice, own, shown, deck, sum({1 << rule.kind for rule in rules.values()}))
        lines, actions = np.full(len(own), NO_LINE), np.zeros(len(own), np.int64)
        by_kind = {kind: np.flatnonzero(options.kinds >> kind & 1) for kind in {rule.kind for rule in rules.values()}}
        for place, rule in rules.items():
            by_kind[rule.kind] = open_ = by_kind[rule.kind][lines[options.hands[by_kind[rule.kind]]] == NO_LINE]
            fitting = words.fitting(rule, options, open_)
            firsts = fitting[np.diff(options.hands[fitting], prepend=-1) != 0]
            lines[options.hands[firsts]], actions[options.hands[firsts]] = place, options.actions[firsts]
        for hand in np.flatnonzero(lines == NO_LINE)[:1]:
            cards = " with ".join(format_cards(cards_of(int(each[hand]))) for each in (own, shown) if each[hand])
            last = words.words(Rule(words.last_kinds[0]))
            raise ChartError(f"No line of the list {words.title!r} fits {cards}. End it with {last!r}.")
        return lines, actions
