"""What blackjack and Pontoon share: the dealer's play, insurance, and the labels of a chart."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.card import ACE, TEN, Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.names import AGAINST_AN_ACE, DEALER, INSURANCE, PAIRS, PLAYER
from analyzer.rules.bet import Bet
from analyzer.rules.roles import LineRole
from analyzer.rules.steps import Deal, Offer, Pay, Showdown, Situation, Step

INSURANCE_STAKE = Fraction(1, 2)
INSURANCE_WINS = LineRole.SIDE_WAGER.named("insurance wins")
INSURANCE_LOSES = LineRole.SIDE_WAGER.named("insurance loses")
INSURANCE_PAYTABLE = {INSURANCE_WINS: 2, INSURANCE_LOSES: -1}


class Dealer(NamedTuple):
    """The dealer's final hand. Every bust is 22."""

    total: int
    natural: bool = False

    @property
    def bust(self) -> bool:
        return self.total > 21

    def __str__(self) -> str:
        if self.bust:
            return "bust"
        return "21 on two cards" if self.natural else str(self.total)


def total_label(hand: Hand) -> str:
    if hand.bust:
        return "bust"
    return str(hand) if hand.soft and hand.total < 21 else str(hand.total)


def deal_opening(then: Callable[[Card, Hand, Card | None], Step], *cards: Card) -> Step:
    """Deal to the player, the dealer and the player; then pass on the up card, the hand, and its pair card."""
    if len(cards) < 3:
        return Deal(DEALER if len(cards) == 1 else PLAYER, deal_opening, then, *cards)
    first, up, second = cards
    return then(up, Hand.of(first, second), first if first == second else None)


def dealer_hits(hand: Hand, hits_soft_17: bool) -> bool:
    return hand.total < 17 or (hand.total == 17 and hand.soft and hits_soft_17)


def dealer_draws(hits_soft_17: bool, hand: Hand, card: Card) -> Deal | Dealer:
    hand = hand.add(card).counting_up_to(3)
    if dealer_hits(hand, hits_soft_17):
        return Deal(DEALER, dealer_draws, hits_soft_17, hand)
    return Dealer(min(hand.total, 22), hand.natural)


def offer_insurance(dealer: Step, insured: Step, uninsured: Step, row: str = "Insurance") -> Offer:
    situation = Situation(AGAINST_AN_ACE, row, "A", up_card=ACE)
    return Offer(INSURANCE, situation, insured, uninsured, Showdown(dealer, settle_insurance))


def insurance_bet() -> Bet:
    meaning = "The dealer's second card gives him 21. It is offered against an ace"
    return Bet("insurance", "Insurance", Deal(DEALER, insure), INSURANCE_PAYTABLE, meaning=meaning, given=(Card(ACE),))


def insure(card: Card) -> Pay:
    return insurance_line(Hand.of(Card(ACE), card).natural)


def insurance_line(dealer_natural: bool, stake: Fraction | int = 1) -> Pay:
    return Pay(INSURANCE_WINS if dealer_natural else INSURANCE_LOSES, stake)


def settle_insurance(dealer: Dealer) -> Pay:
    return with_insurance(Pay.of(()), True, dealer.natural)


def with_insurance(pay: Pay, insured: bool, dealer_natural: bool) -> Pay:
    if not insured:
        return pay
    return pay + insurance_line(dealer_natural, INSURANCE_STAKE)


def may_be_natural(up: Card) -> bool:
    return up.rank in (ACE, TEN)


def up_card_label(card: Card) -> str:
    return "10" if card.rank == TEN else str(card)


def total_situation(block: str, row: str, hand: Hand, up: Card) -> Situation:
    return Situation(block, row, up_card_label(up), total=hand.total, soft=hand.soft, up_card=up.value)


def pair_situation(card: Card, up: Card) -> Situation:
    row, hand = f"{up_card_label(card)},{up_card_label(card)}", Hand.of(card, card)
    return Situation(PAIRS, row, up_card_label(up), total=hand.total, soft=hand.soft, pair=card.value, up_card=up.value)
