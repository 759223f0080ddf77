"""What players see in a set of cards, for many sets at once: its ranks and suits, and the straights that it is in."""

from functools import cached_property

import numpy as np

from analyzer.engines.poker.kernels.hands import ONE_SUIT, RANKS, SUITS
from analyzer.engines.poker.lists.vocabulary import PLURAL_RANKS, RANK_NAMES, Feature, Values, count_feature, of_things
from analyzer.engines.poker.round import Round
from analyzer.rules.poker.hands import HIGH_CARD, LOWEST_RANK, PAIR, Strength
from analyzer.support.arrays import Integers

#: A set of ranks times this is every card of those ranks.
IN_EVERY_SUIT = sum(1 << RANKS * suit for suit in range(SUITS))
_RANK_SETS = np.arange(2**RANKS)
#: By set of ranks. They are 0 for the empty set.
TOP_RANK = np.array([max(ranks.bit_length() - 1, 0) for ranks in range(2**RANKS)], np.int16)
LOW_RANK = TOP_RANK[_RANK_SETS & -_RANK_SETS]
#: A high card is named by at most so many ranks, as in Q-6-4.
_RANKS_NAMED = 3


def count(cards: Integers) -> Values:
    return np.bitwise_count(cards).astype(np.int16)


def from_rank(rank: Values | int) -> Integers:
    """Every card of this rank and above."""
    return np.asarray((ONE_SUIT >> np.int64(rank) << np.int64(rank)) * IN_EVERY_SUIT)


class Shapes:
    """For one game. Wild cards have no rank and no suit here."""

    def __init__(self, round_: Round) -> None:
        self.scoring, self.ranking, self.wild = round_.scoring, round_.sheet.ranking, round_.hands.wild
        size = self.ranking.cards
        #: Each straight, as a set of ranks, the highest first.
        self.straights = [(2**size - 1) << low for low in range(RANKS - size, -1, -1)]
        if lowest := self.ranking.lowest_straight:
            self.straights.append(sum(1 << rank - LOWEST_RANK for rank in lowest))
        in_each = np.array([count(_RANK_SETS & straight) for straight in self.straights])
        #: By set of ranks: the most of them that are in one straight; the straights that lose out on the most that so
        #: many ranks can be in; and the other ranks of the straights that have them.
        self.in_a_straight: Values = in_each.max(axis=0)
        is_best = in_each == self.in_a_straight
        self.gaps: Values = np.clip(size + 1 - self.in_a_straight - is_best.sum(axis=0), 0, size - 2)
        self.neighbours: Integers = np.bitwise_or.reduce(is_best * np.array(self.straights)[:, None]) & ~_RANK_SETS
        pairs = (line.at_least for line in round_.settling.lines if line.hand == PAIR and line.at_least is not None)
        #: The lowest rank of each pair that the paytable has a line for, the highest first.
        self.paying = sorted({rank - LOWEST_RANK for each in pairs for rank in self.ranking.least(each)[1][:1]})[::-1]

    def suits(self, cards: Integers) -> list[Integers]:
        """The ranks in each suit."""
        return [(cards & ~self.wild) >> RANKS * suit & ONE_SUIT for suit in range(SUITS)]

    def ranks(self, cards: Integers) -> Integers:
        return np.asarray(np.bitwise_or.reduce(self.suits(cards)))

    def longest_suit(self, cards: Integers) -> Integers:
        """Every card of the suit that has most of these, and of equal suits the highest."""
        suits = np.argmax([count(ranks).astype(np.int64) << RANKS | ranks for ranks in self.suits(cards)], axis=0)
        return np.asarray(ONE_SUIT << RANKS * suits & ~self.wild)

    def high_cards(self, cards: Integers) -> Values:
        return count(cards & ~self.wild & (from_rank(self.paying[0]) if self.paying else 0))

    def places(self, cards: Integers) -> Values:
        """The place in the ranking of the hand that each set makes, from 0 for a high card."""
        return np.asarray(self._places[self.scoring.scores(cards)])

    def main_ranks(self, cards: Integers) -> Values:
        """The rank of each set's pair or the like, or else of its top card."""
        return np.asarray(self._main_ranks[self.scoring.scores(cards)])

    def strength_feature(self, cards: int, *, names_high_cards: bool) -> tuple[Feature, Values, list[str]]:
        """How good a hand of so many cards is: the feature, its value by score, and each value's name."""
        named: dict[Strength, str] = {}
        for place, name in enumerate(reversed(self.ranking.order)):
            named[place, ()] = name if " of a " in name or name.startswith("two") else f"a {name}"
        for place, ranks in self.scoring.strengths:
            name, words = self.ranking.order[-1 - place], [RANK_NAMES[rank - LOWEST_RANK] for rank in ranks]
            if name == PAIR and len(ranks) == 1 and ranks[0] > LOWEST_RANK:
                named[place, ranks] = f"a pair of {PLURAL_RANKS[ranks[0] - LOWEST_RANK]}"
            elif name == HIGH_CARD and names_high_cards and 0 < len(ranks) <= min(cards, _RANKS_NAMED):
                named[place, ranks] = "-".join(words) + (" high" if len(ranks) < min(cards, _RANKS_NAMED) else "")
        strengths = sorted(named)
        names = [named[strength] for strength in strengths]
        firsts = list(map(self.scoring.least_score, strengths))
        by_score = (np.searchsorted(firsts, np.arange(self.scoring.score_count), "right") - 1).astype(np.int16)
        at_least, at_most = (
            ["", *(f"{name} or better" for name in names[1:])],
            [*(f"less than {name}" for name in names[1:]), ""],
        )
        return Feature("strength", (at_least, at_most, [""] * len(names))), by_score, names

    def gaps_feature(self) -> Feature:
        meaning = (
            "A gap is a rank that is missing inside a straight draw. Being too near an end of the ranks to grow both "
            "ways counts too: J-Q-K-A and 2-3-4 have 1 gap, and A-2-3 has 2."
        )
        return count_feature("gaps", max(self.ranking.cards - 2, 1), of_things("gap"), meaning)

    def high_cards_meaning(self) -> str:
        return f"A high card is a {RANK_NAMES[self.paying[0]]} or higher."

    @cached_property
    def _places(self) -> Values:
        return np.array([place for place, _ in self.scoring.strengths], np.int16)

    @cached_property
    def _main_ranks(self) -> Values:
        return np.array([ranks[0] - LOWEST_RANK if ranks else 0 for _, ranks in self.scoring.strengths], np.int16)
