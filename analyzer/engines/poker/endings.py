"""How each last position can end: by its own pattern, against every hand of the dealer's, or by every draw.

An *outcome* is a pattern of the player's, with a result if there is a dealer. Many positions have the same count of
each outcome, and so share one *ending*. Nothing here depends on the pays.
"""

from collections import Counter
from copy import copy
from functools import cached_property

import numpy as np

from analyzer.engines.poker.kernels import showdown
from analyzer.engines.poker.kernels.draws import count_containing, count_draws
from analyzer.engines.poker.kernels.outcomes import tally_outcomes, value_endings
from analyzer.engines.poker.levels import Level, keys_of
from analyzer.engines.poker.scoring import scoring_of
from analyzer.engines.poker.sets import DistinctRows, all_sets, classes_of_sets, first_number, subsets_of
from analyzer.engines.poker.setup import Setup
from analyzer.rules.poker.settling import RESULTS, Result
from analyzer.support.arrays import Indices, Integers, Whole
from analyzer.support.progress import advance
from analyzer.support.threads import each_in_threads, spare_threads

_HANDS_IN_A_BATCH = 2**8


class Endings:
    """The last level's values are kept by *entry*: by ending, or by position where a draw is still to be chosen."""

    #: Every pattern that the player can end with, and what it can be paired with. Outcomes are numbered in that order.
    patterns: Integers
    results: tuple[Result | None, ...] = (None,)
    #: By ending: the number of an outcome, and the counts of that one and those after it, out of `ways_to_end`.
    first_outcomes: Integers
    counts: Indices
    #: By entry: the pattern of the cards that the player has, and how many deals it stands for.
    entry_patterns: Integers
    weights: Integers

    def __init__(self, setup: Setup) -> None:
        self.setup, self.scoring = setup, scoring_of(setup.hands)

    @cached_property
    def level(self) -> Level:
        setup, (own, shown) = self.setup, self.setup.levels[-1]
        can_merge = setup.most_drawn is None and (setup.face_down is None or not setup.own_cards_are_rows)
        sizes = (own, shown) if setup.own_cards_are_rows else (shown, own)
        return Level(setup.deck, setup.symmetry(merges_dead_suits=can_merge), *sizes)

    @cached_property
    def entries(self) -> Indices:
        """By position of the last level."""
        return self.level.own_numbers

    def divided(self, labels: Whole) -> "Endings":
        """The same endings, with a copy of one for each label that its positions have. It is not for a draw."""
        kinds = int(labels.max()) + 1
        keys = self.entries * np.int64(kinds) + labels
        is_met = np.bincount(keys) > 0
        divided, old = copy(self), np.flatnonzero(is_met) // kinds
        divided.entries = (np.cumsum(is_met) - 1).astype(np.int32)[keys]
        divided.first_outcomes, divided.counts = self.first_outcomes[old], self.counts[old]
        divided.entry_patterns, divided.weights = self.entry_patterns[old], np.zeros(len(old), np.int64)
        np.add.at(divided.weights, divided.entries, self.level.weights)
        return divided

    def values(self, nets: Integers) -> Integers:
        """By ending: the sum of what its outcomes net."""
        values = np.empty(len(self.counts), np.int64)
        value_endings(self.first_outcomes, self.counts, nets, values)
        return values

    def tally(self, deals: Integers) -> Integers:
        """By outcome: its count in all, given how many deals come to each ending."""
        totals = np.zeros(len(self.patterns) * len(self.results), np.int64)
        tally_outcomes(self.first_outcomes, self.counts, deals, totals)
        return totals


class OwnEndings(Endings):
    """With no dealer and no draw, there is one ending for each pattern."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        weights = Counter[int]()
        for sets, of_sets in classes_of_sets(setup.deck, setup.levels[-1].own, setup.groups):
            patterns = self.scoring.patterns(sets | setup.held)
            distinct = np.unique(patterns)
            totals = np.bincount(np.searchsorted(distinct, patterns), of_sets).astype(np.int64)
            weights.update(dict(zip(distinct.tolist(), totals.tolist(), strict=True)))
        self.patterns, self.weights = np.array(sorted(weights.items())).T.copy()
        self.first_outcomes, self.counts = np.arange(len(weights)), np.ones((len(weights), 1), np.int32)
        self.entry_patterns = self.patterns

    @cached_property
    def entries(self) -> Indices:
        patterns = self.scoring.patterns(self.level.rows.boards | self.setup.held)
        return np.searchsorted(self.patterns, patterns).astype(np.int32)


class Showdowns(Endings):
    """An ending is a pattern, with the counts of the dealer's hands that give each result."""

    results = RESULTS

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        own, shown = setup.levels[-1]
        swept = self.level
        if setup.own_cards_are_rows:
            swept = Level(setup.deck, setup.symmetry(merges_dead_suits=True), shown, own)
        self.entries, found, self.weights = self._sweep(swept)
        if swept is not self.level:
            owns, showns = self.level.examples(np.arange(self.level.size))
            is_real = self.level.weights > 0
            by_position = np.zeros(self.level.size, np.int32)
            by_position[is_real] = self.entries[swept.find(showns[is_real], owns[is_real])]
            self.entries = by_position
        self.entry_patterns = (
            found[:, showdown.PATTERN_HIGH].astype(np.int64) << showdown.HALF_BITS | found[:, showdown.PATTERN_LOW]
        )
        self.patterns = np.unique(self.entry_patterns)
        self.first_outcomes = np.searchsorted(self.patterns, self.entry_patterns) * len(RESULTS)
        # The dealer's hands that do not qualify are his lowest, so they are the first to be beaten, and then to tie.
        beaten, tied, unqualified = (found[:, each] for each in (showdown.BEATEN, showdown.TIED, showdown.UNQUALIFIED))
        self.counts = np.empty((len(found), len(RESULTS)), np.int32)
        for comparison, count in enumerate((beaten, tied, setup.ways_to_end - beaten - tied)):
            low = np.minimum(unqualified, count)
            self.counts[:, comparison], self.counts[:, comparison + len(RESULTS) // 2] = count - low, low
            unqualified = unqualified - low

    def _sweep(self, level: Level) -> tuple[Indices, Indices, Integers]:
        """Each position's ending; and by ending, what the sweep finds and how many deals have it."""
        setup, face_down = self.setup, self.setup.face_down or 0
        shared = min(level.hand_cards, face_down)
        sides = showdown.Sides(
            dealer_hands=all_sets(setup.deck, face_down),
            subsets=subsets_of(setup.deck, level.hand_cards, shared),
            dealer_subsets=subsets_of(setup.deck, face_down, shared),
            sets=first_number(setup.deck, shared + 1),
            held=setup.held,
            dealer_held=setup.dealer_held,
            community=-setup.is_community,
            scores=self.scoring.score_count,
            qualifying_score=self.scoring.least_score(setup.qualifier),
        )
        distinct, entries, weights = (
            DistinctRows(showdown.FINDINGS),
            np.empty(level.size, np.int32),
            np.zeros(0, np.int64),
        )
        done, tables = 0, self.scoring.tables

        def swept(rows: slice) -> tuple[Indices, Integers]:
            boards, starts, hands, of_positions = level.batch(rows)
            found = np.zeros((len(hands), showdown.FINDINGS), np.int32)
            showdown.sweep(tables, sides, boards, starts, hands, found)
            return found, of_positions

        for found, of_positions in each_in_threads(swept, level.batch_rows, spare_threads()):
            entries[done : done + len(found)] = numbers = distinct.numbers(found)
            weights = np.pad(weights, (0, len(distinct.rows) - len(weights)))
            np.add.at(weights, numbers, of_positions)
            done += len(found)
        return entries, distinct.rows, weights


class Draws(Endings):
    """An ending is what one hold draws to: a count of each pattern."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._cards = cards = setup.levels[-1].own
        hands, self.weights = self.level.boards, self.level.board_weights
        self.entry_patterns = self.scoring.patterns(hands)
        self.patterns, own_patterns = np.unique(self.entry_patterns, return_inverse=True)
        #: The holds that are allowed, those that draw fewest first. Each has a bit for each card kept, lowest first.
        self.holds = sorted(range(2**cards), key=lambda hold: -hold.bit_count())
        self.holds = [hold for hold in self.holds if cards - hold.bit_count() <= (setup.most_drawn or 0)]
        smaller = np.concatenate([all_sets(2 ** setup.deck.bit_length() - 1, size) for size in range(cards)])
        _, classes, sizes = np.unique(keys_of(setup.symmetry(), smaller)[0], return_inverse=True, return_counts=True)
        self._subsets, self._classes = subsets_of(setup.deck, cards, cards - 1), classes.astype(np.int32)
        totals = np.zeros((len(sizes), len(self.patterns)), np.int64)
        count_containing(self._subsets, self._classes, hands, self.weights, own_patterns, totals)
        self._containing = (totals // sizes[:, None]).astype(np.int32)

    def draws(self, hands: Integers) -> Indices:
        """By hand, hold and pattern: how many draws end in it. Every hold is there, by its own number."""
        draws = np.zeros((len(hands), 2**self._cards, len(self.patterns)), np.int32)
        own_patterns = np.searchsorted(self.patterns, self.scoring.patterns(hands))
        count_draws(self._subsets, self._classes, self._containing, hands, own_patterns, draws)
        return draws

    def kept(self, hands: Integers, holds: Integers) -> Integers:
        """The cards of each hand that its hold keeps."""
        kept, left = np.zeros_like(hands), hands.copy()
        for card in range(self._cards):
            kept |= (left & -left) * (holds >> card & 1)
            left &= left - 1
        return kept

    @property
    def of_holds(self) -> Indices:
        """By position and place among `holds`: its ending."""
        return self._table[0]

    @property
    def counts(self) -> Indices:  # type: ignore[override]
        return self._table[1]

    @cached_property
    def first_outcomes(self) -> Integers:  # type: ignore[override]
        return np.zeros(len(self.counts), np.int64)

    @cached_property
    def _table(self) -> tuple[Indices, Indices]:
        hands, distinct = self.level.boards, DistinctRows(len(self.patterns))
        of_holds = np.empty((len(hands), len(self.holds)), np.int32)
        for start in range(0, len(hands), _HANDS_IN_A_BATCH):
            draws = self.draws(hands[start : start + _HANDS_IN_A_BATCH])
            numbers = distinct.numbers(draws.reshape(-1, draws.shape[2])).reshape(len(draws), -1)
            of_holds[start : start + len(draws)] = numbers[:, self.holds]
            advance(start + len(draws), len(hands))
        # A hold that is not allowed may have more discards than the deck has cards.
        scales = self.setup.ways_to_end // np.maximum(distinct.rows.sum(axis=1, keepdims=True), 1)
        return of_holds, distinct.rows * scales.astype(np.int32)


def endings_of(setup: Setup) -> Endings:
    if setup.most_drawn is not None:
        return Draws(setup)
    return OwnEndings(setup) if setup.face_down is None else Showdowns(setup)
