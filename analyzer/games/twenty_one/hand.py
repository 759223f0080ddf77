"""The total of a hand in the twenty-one games."""

from functools import lru_cache, reduce
from typing import NamedTuple

from analyzer.cards.card import ACE, Card
from analyzer.cards.notation import Cards, parse_cards


class Hand(NamedTuple):
    """A total, soft while it counts an ace as 11, and the number of cards that make it."""

    total: int = 0
    soft: bool = False
    size: int = 0

    @classmethod
    def of(cls, *cards: Cards) -> "Hand":
        hand = cls()
        for card in cards:
            hand = hand.add(card)
        return hand

    def add(self, card: Cards) -> "Hand":
        if isinstance(card, Card):
            return _with_value(self, card.value)
        return reduce(Hand.add, parse_cards(card), self)

    def counting_up_to(self, size: int) -> "Hand":
        """Forget the number of cards past `size`, so that longer hands share one state."""
        return self if self.size <= size else Hand(self.total, self.soft, size)

    @property
    def bust(self) -> bool:
        return self.total > 21

    @property
    def natural(self) -> bool:
        """21 on two cards."""
        return self.total == 21 and self.size == 2

    def __str__(self) -> str:
        return f"{'soft' if self.soft else 'hard'} {self.total}"


@lru_cache(maxsize=8192)
def _with_value(hand: Hand, value: int) -> Hand:
    hard = value + (hand.total - 10 if hand.soft else hand.total)
    if (hand.soft or value == ACE) and hard <= 11:
        return Hand(hard + 10, True, hand.size + 1)
    return Hand(hard, False, hand.size + 1)
