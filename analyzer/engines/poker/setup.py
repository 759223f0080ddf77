"""Which cards are known and which are still to come, and whether that is too large a game to count."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from analyzer.cards.notation import parse_cards
from analyzer.engines.poker.kernels.hands import RANKS, SUITS
from analyzer.engines.poker.kernels.suits import Symmetry
from analyzer.engines.poker.scoring import Hands
from analyzer.engines.poker.sets import suit_of
from analyzer.rules.poker.hands import Strength
from analyzer.support.errors import GameError, RunOutError
from analyzer.support.limits import MOST_POKER_HANDS, MOST_POKER_POSITIONS, MOST_POKER_WORK

#: Merging dead suits leaves about this many rows of hold'em's boards for each suit that is unlike the others.
_MERGED_ROWS = 45_000
#: A position before the end of the deal keeps values for every action, so it takes about so many times the memory.
_EARLIER_POSITION = 4


class Dealt(NamedTuple):
    """How many cards have come by some point, beyond those known at the start."""

    #: With no dealer's hand, every card is the player's own.
    own: int
    #: Those that the dealer uses and the player sees: the community cards, or else the dealer's up cards.
    shown: int


class Setup(NamedTuple):
    """A round from some point on, whatever it pays. It is the key to all that does not depend on the pays."""

    hands: Hands
    #: The cards that can still come, and those that each side is known to have, community cards included.
    deck: int
    held: int
    dealer_held: int
    #: At each *level*: each point at which there is a decision, and then the end of the deal.
    levels: tuple[Dealt, ...]
    #: How many more cards the dealer gets face down. It is None if he has no hand.
    face_down: int | None
    #: Whether the shown cards are the player's too.
    is_community: bool
    #: The strength of the dealer's lowest hand that qualifies, if he must.
    qualifier: Strength | None
    #: The most cards that the player may draw, or None if there is no draw.
    most_drawn: int | None

    @property
    def last(self) -> int:
        return len(self.levels) - 1

    @property
    def own_cards_are_rows(self) -> bool:
        """Whether a position's row goes by the player's own cards, and not by the shown ones. Rows are what grows."""
        return self.face_down is None or self.levels[0].own < self.levels[-1].own

    @property
    def groups(self) -> tuple[int, ...]:
        """By suit: the first suit that neither the cards nor the rules tell apart from it."""
        if self._names_suits:
            return tuple(range(SUITS))
        sets = (self.deck, self.held, self.dealer_held, self.hands.wild)
        by_suit = [[suit_of(cards, suit) for cards in sets] for suit in range(SUITS)]
        return tuple(map(by_suit.index, by_suit))

    def symmetry(self, *, merges_dead_suits: bool = False) -> Symmetry:
        """Dead suits can be merged only once every card of the row has come."""
        wild, live_from = self.hands.wild, [0] * SUITS
        if merges_dead_suits and not self._names_suits and len({suit_of(wild, suit) for suit in range(SUITS)}) == 1:
            sides = [(self.held, 0)]
            if self.face_down is not None:
                sides = [(self.held, self.levels[-1].own), (self.dealer_held, self.face_down)]
            for suit in range(SUITS):
                usable = wild | (2**RANKS - 1) << RANKS * suit
                live_from[suit] = self.hands.ranking.cards - max(
                    (held & usable).bit_count() + more for held, more in sides
                )
        return Symmetry(np.array(self.groups, np.int64), np.array(live_from, np.int64), wild)

    def ways(self, start: int, end: int) -> int:
        """In how many ways the cards can come from one level to a later one. Level -1 is before any card."""
        points = (Dealt(0, 0), *self.levels)[start + 1 : end + 2]
        ways = 1
        for before, after in zip(points, points[1:], strict=False):  # noqa: RUF007
            left, own = self.deck.bit_count() - sum(before), after.own - before.own
            ways *= math.comb(left, own) * math.comb(left - own, after.shown - before.shown)
        return ways

    def orders(self, start: int, end: int) -> int:
        """In how many ways the same new cards can fall on the levels between two, where only one kind of card comes."""
        new = sum(self.levels[end]) - sum(self.levels[start])
        return self.ways(start, end) // math.comb(self.deck.bit_count() - sum(self.levels[start]), new)

    @property
    def ways_to_end(self) -> int:
        """The dealer's face-down hands; or for a draw, a multiple of the number of draws to every hold."""
        left = self.deck.bit_count() - sum(self.levels[-1])
        if self.most_drawn is None:
            return math.comb(left, self.face_down or 0)
        return math.lcm(*(math.comb(left, drawn) for drawn in range(self.most_drawn + 1)))

    @property
    def deals(self) -> int:
        """The number of equally likely deals, of which every settlement has a whole number."""
        return self.ways(-1, self.last) * self.ways_to_end

    @property
    def positions(self) -> float:
        """Roughly how many its largest level has, with one for each hold of a draw."""
        return self._size()[1]

    @property
    def work(self) -> float:
        """Roughly how many steps it takes to count."""
        return self._size()[2]

    def check(self, title: str) -> None:
        """Refuse what the deck cannot deal, or what is too large."""
        needed, cards = sum(self.levels[-1]) + (self.face_down or 0) + (self.most_drawn or 0), self.deck.bit_count()
        if needed > cards:
            raise RunOutError(f"{title} can need {needed} more cards, and the deck has {cards}. Leave more in it.")
        first, last = self.levels[0], self.levels[-1]
        if first.own < last.own and first.shown < last.shown:
            raise GameError(
                f"{title} is too large: after a decision, both the player's own cards and the face-up cards that the "
                "dealer uses are still coming. Deal all of one kind before the first decision."
            )
        limits = {"sets of cards": MOST_POKER_HANDS, "positions": MOST_POKER_POSITIONS, "steps": MOST_POKER_WORK}
        for size, (what, most) in zip(self._size(), limits.items(), strict=True):
            if size > most:
                raise GameError(
                    f"{title} is too large: it has about {size:,.0f} {what} to count, and the most is {most:,}. "
                    "Deal fewer cards, use a shorter deck, or leave out seen cards that make the suits unlike."
                )

    def _size(self) -> tuple[float, float, float]:
        """Estimates of the longest list of sets, the most positions at a level, and the steps of work."""
        cards, (own, shown) = self.deck.bit_count(), self.levels[-1]
        alike = math.prod(map(math.factorial, Counter(self.groups).values()))
        if self.face_down is None:
            classes = math.comb(cards, own) / alike
            if self.most_drawn is not None:
                return classes, classes * 2**own, classes * 2**own * len(self.hands.lines) * own
            return (classes, classes, classes * 2**own) if self.last else (0, 0, classes * own)
        boards, hands, dealer_hands = (
            math.comb(cards, shown) / alike,
            math.comb(cards, own),
            math.comb(cards, self.face_down),
        )
        rows, positions = max(boards, 1), boards * math.comb(cards - shown, own)
        if min(self.symmetry(merges_dead_suits=True).live_from) > shown / 2:  # Then at most one suit is live.
            rows = min(rows, _MERGED_ROWS * len(set(self.groups)))
            positions = min(positions, rows * math.comb(2 * RANKS + own - 1, own))
        shared = min(own, self.face_down)
        subsets = [sum(math.comb(size, each) for each in range(shared + 1)) for size in (own, self.face_down)]
        earlier = [math.comb(cards, sum(at)) * math.comb(sum(at), at.own) / alike for at in self.levels[:-1]]
        joins = boards * 2**shown * math.comb(cards, max(own - 1, 0)) if self.last else 0
        work = 3 * positions * subsets[0] + rows * (dealer_hands * (subsets[1] + 4) + hands) + joins
        return max(boards, hands, dealer_hands), max(positions, _EARLIER_POSITION * max(earlier, default=0)), work

    @property
    def _names_suits(self) -> bool:
        return any(card.suit for line in self.hands.lines for card in parse_cards(line.holding))
