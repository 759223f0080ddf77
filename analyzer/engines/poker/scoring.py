"""The tables that give any set of cards its score and its pattern, for one ranking, wild cards and lines.

A set makes every hand of the ranking that it contains, or that its wild cards can complete. Its score is that of the
best of those, and its pattern has the bit of each line that any of them is for.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.card import SUIT_LETTERS, Card
from analyzer.cards.notation import parse_cards
from analyzer.engines.poker.kernels.hands import LOW_BITS, LOW_MASK, RANKS, HandTables, look_up
from analyzer.engines.poker.sets import set_of
from analyzer.rules.poker.hands import LOWEST_RANK, Line, MadeHand, Ranking, Strength
from analyzer.support.arrays import Indices, Integers, ranges, starts_of_runs

_LOW_RANKS, _COPIES = 7, 4
#: By rank, from the two: what a card adds to a rank key.
_UNITS = np.array([5**rank if rank < _LOW_RANKS else 5 ** (rank - _LOW_RANKS) << LOW_BITS for rank in range(RANKS)])


class Hands(NamedTuple):
    """What a game says of hands, whatever it pays. It is the key to a `Scoring`."""

    ranking: Ranking
    #: The deck's wild cards, as a set.
    wild: int
    #: In the order of their bits in a pattern.
    lines: tuple[Line, ...]
    #: The most cards that a side has.
    cards: int


class _Multisets:
    """Numbers the multisets of up to so many ranks, with at most four of each."""

    def __init__(self, most: int) -> None:
        lows, highs = (
            np.indices([_COPIES + 1] * ranks).reshape(ranks, -1).sum(axis=0)
            for ranks in (_LOW_RANKS, RANKS - _LOW_RANKS)
        )
        # With the low parts in order of size, those that go with any high part come first.
        by_size = np.argsort(lows, kind="stable")
        fitting = np.searchsorted(lows[by_size], most - highs, "right")
        self.low_places: Indices = np.argsort(by_size).astype(np.int32)
        self.high_places: Indices = starts_of_runs(fitting).astype(np.int32)
        high = np.repeat(np.arange(len(highs)), fitting)
        self.keys: Integers = high << LOW_BITS | by_size[ranges(fitting)]

    def places(self, keys: Integers) -> Indices:
        return np.asarray(self.low_places[keys & LOW_MASK] + self.high_places[keys >> LOW_BITS])

    def spread_up(self, table: NDArray[Any], combine: np.ufunc) -> None:
        """Combine into each multiset's entry, which is on the last axis, the entries of all that it contains."""
        for rank, unit in enumerate(_UNITS):
            digits = (self.keys & LOW_MASK) // unit if rank < _LOW_RANKS else self.keys // unit
            for copies in range(1, _COPIES + 1):
                at = np.flatnonzero(digits % 5 == copies)
                table[..., at] = combine(table[..., at], table[..., self.places(self.keys[at] - unit)])


class Scoring:
    def __init__(self, hands: Hands) -> None:
        self.ranking, self.wild, self.lines, self._most_cards = hands
        self._made, self.strengths = _made_hands(hands.ranking)

    def scores(self, sets: Integers) -> Integers:
        return self._look_up(sets, wants_scores=True)

    def patterns(self, sets: Integers) -> Integers:
        return self._look_up(sets, wants_scores=False)

    @property
    def score_count(self) -> int:
        return len(self.strengths)

    def least_score(self, strength: Strength | None) -> int:
        """The lowest score of a hand that is at least so strong."""
        return 0 if strength is None else bisect_left(self.strengths, strength)

    def strength_of(self, score: int) -> Strength:
        return self.strengths[score]

    def name_of(self, score: int) -> str:
        """The ranking's name for hands of this score."""
        return self.ranking.order[-1 - self.strengths[score][0]]

    def bit(self, line: Line) -> int:
        return 1 << self.lines.index(line)

    @cached_property
    def precedence(self) -> dict[Line, int]:
        """Of two lines that a hand makes, it is paid on the first here: the higher, or else the narrower."""

        def key(line: Line) -> tuple[int, ...]:
            hands = self._hands_of_lines[line]
            is_any_hand = line.hand is None and line.at_least is None
            lowest = min((self._made[at].strength for at in hands), default=(0, ()))
            place = len(self.ranking.order) if is_any_hand else lowest[0]
            held = len(parse_cards(line.holding))
            return -place, -held, -self.least_score(lowest), len(hands), line.natural is None

        return {line: place for place, line in enumerate(sorted(self.lines, key=key))}

    @cached_property
    def tables(self) -> HandTables:
        multisets, wilds = _Multisets(self._most_cards), min(self.wild.bit_count(), self._most_cards)
        # By whether the hand needs one suit, the wild cards that it uses, and the ranks of its other cards.
        scores = np.zeros((2, wilds + 1, len(multisets.keys)), np.int32)
        patterns = np.zeros(scores.shape, np.int64)
        made, bits = self._made, np.zeros(len(self._made), np.int64)
        for line, hands in self._hands_of_lines.items():
            bits[hands] |= self.bit(line)
        score_of = {strength: score for score, strength in enumerate(self.strengths)}
        own_scores = np.array([score_of[hand.strength] for hand in made], np.int32)
        suited = np.array([hand.needs_one_suit for hand in made], np.int64)
        size = self.ranking.cards
        ranks = np.array([(*hand.ranks, *[0] * (size - len(hand.ranks))) for hand in made])
        units = np.where(ranks > 0, _UNITS[ranks - LOWEST_RANK], 0)
        for used in range(min(wilds, size) + 1):
            barred = sum(self.bit(line) for line in self.lines if line.natural is (used > 0))
            for wild in map(list, combinations(range(size), used)):
                has_five = (ranks[:, 0] == ranks[:, -1]) & (size > _COPIES and not used)
                at = np.flatnonzero(ranks[:, wild].all(axis=1) & ~has_five | (ranks[:, 0] == 0) & (not used))
                where: Any = suited[at], used, multisets.places(np.delete(units[at], wild, axis=1).sum(axis=1))
                np.maximum.at(scores, where, own_scores[at])
                np.bitwise_or.at(patterns, where, bits[at] & ~barred)
        for table, combine in ((scores, np.maximum), (patterns, np.bitwise_or)):
            multisets.spread_up(table, combine)
            combine.accumulate(table, axis=1, out=table)
        in_suit = np.arange(2**RANKS)[:, None] >> np.arange(RANKS) & 1
        rank_keys = in_suit @ _UNITS
        of_suits = multisets.places(np.where(in_suit.sum(axis=1) <= self._most_cards, rank_keys, 0))
        holdings = [
            (cards, self.bit(line)) for line in self.lines for cards in _sets_holding(parse_cards(line.holding))
        ]
        return HandTables(
            self.wild,
            rank_keys,
            multisets.low_places,
            multisets.high_places,
            scores[0],
            patterns[0],
            suited_scores=scores[1].take(of_suits, axis=1),
            suited_patterns=patterns[1].take(of_suits, axis=1),
            holding_lines=sum(self.bit(line) for line in self.lines if line.holding),
            holdings=np.array(holdings, np.int64).reshape(-1, 2),
        )

    @cached_property
    def _hands_of_lines(self) -> dict[Line, list[int]]:
        return {line: line.among(self._made, self.ranking) for line in self.lines}

    def _look_up(self, sets: Integers, *, wants_scores: bool) -> Integers:
        out = np.empty(sets.shape, np.int64)
        look_up(self.tables, np.ascontiguousarray(sets).ravel(), wants_scores, out.ravel())
        return out


scoring_of = lru_cache(32)(Scoring)


@lru_cache(8)
def _made_hands(ranking: Ranking) -> tuple[list[MadeHand], list[Strength]]:
    """Every hand of a ranking, and their distinct strengths from the lowest. A score is a place among those."""
    made = list(ranking.every_hand())
    return made, sorted({hand.strength for hand in made})


def _sets_holding(cards: Sequence[Card]) -> list[int]:
    """Every set that has just these cards, where a rank with no suit is any card of that rank."""
    if not cards:
        return []
    named = [card for card in cards if card.suit or card.is_joker]
    ways = [
        combinations([each for suit in SUIT_LETTERS if (each := Card(card.rank, suit)) not in named], copies)
        for card, copies in Counter(card for card in cards if card not in named).items()
    ]
    return [set_of([*named, *(card for some in way for card in some)]) for way in product(*ways)]
