"""The dealer's play."""

from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.parts import Dealer
from analyzer.games.twenty_one.names import DEALER
from analyzer.rules.steps import Deal, Turn, reused


class DealerHand(NamedTuple):
    """The dealer's final hand. Every bust has the total 22, unless it pushes. A trick has no total."""

    total: int
    natural: bool = False
    pushes: bool = False
    trick: bool = False

    @property
    def bust(self) -> bool:
        return self.total > 21

    def __str__(self) -> str:
        if self.trick:
            return "trick"
        if self.bust and not self.pushes:
            return "bust"
        return "21 on two cards" if self.natural else str(self.total)


def dealer_hits(hand: Hand, hits_soft_17: bool) -> bool:
    return hand.total < 17 or (hand.total == 17 and hand.soft and hits_soft_17)


class DealersPlay(NamedTuple):
    """The rules that the dealer plays by. They are part of every step of his play, so no others are kept here."""

    hits_soft_17: bool
    has_hole_cards: bool
    pushes_on: int | None
    trick: int | None

    @classmethod
    def of(cls, dealer: Dealer) -> "DealersPlay":
        return cls(dealer.hits_soft_17, dealer.peeks, dealer.pushes_on, dealer.trick)

    @reused
    def play(self, hand: Hand) -> Deal | Turn | DealerHand:
        """The dealer's next step with this hand: turn a hole card, draw, or stop."""
        if hand.size == self.trick and not hand.bust:
            return DealerHand(0, trick=True)
        if hand.size < 2 and self.has_hole_cards:
            return Turn(DEALER, _takes, self, hand)
        if dealer_hits(hand, self.hits_soft_17):
            return Deal(DEALER, _takes, self, hand)
        if hand.total == self.pushes_on:
            return DealerHand(hand.total, hand.natural, pushes=True)
        return DealerHand(min(hand.total, 22), hand.natural)


def _takes(rules: DealersPlay, hand: Hand, card: Card) -> Deal | Turn | DealerHand:
    """The dealer adds a card. Past a trick, or past the two of a natural, his number of cards does not matter."""
    return rules.play(hand.add(card).counting_up_to(rules.trick or 3))
