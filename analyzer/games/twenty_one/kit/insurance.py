"""Insurance: half the initial bet, at 2:1, on the dealer's ace making a natural."""

from fractions import Fraction

from analyzer.cards.card import ACE, Card
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.dealer import DealerHand
from analyzer.games.twenty_one.names import DEALER
from analyzer.rules.bet import Bet
from analyzer.rules.roles import LineRole
from analyzer.rules.steps import Deal, Pay

INSURANCE_WINS = LineRole.SIDE_WAGER.named("insurance wins")
INSURANCE_LOSES = LineRole.SIDE_WAGER.named("insurance loses")
INSURANCE_PAYTABLE = {INSURANCE_WINS: 2, INSURANCE_LOSES: -1}


def settle_insurance(dealer: DealerHand) -> Pay:
    return Pay(INSURANCE_WINS if dealer.natural else INSURANCE_LOSES, Fraction(1, 2))


def insurance_bet() -> Bet:
    meaning = "The dealer's second card gives him 21. It is offered against an ace"
    return Bet("insurance", "Insurance", Deal(DEALER, _insure), INSURANCE_PAYTABLE, meaning=meaning, given=(Card(ACE),))


def _insure(card: Card) -> Pay:
    return Pay(INSURANCE_WINS if Hand.of(Card(ACE), card).natural else INSURANCE_LOSES)
