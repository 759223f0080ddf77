"""Blackjack's side bets. Each deals only the cards that it looks at, which changes no chance.

A paytable gives the net win on each line for a stake of 1. Each function deals until it has its cards, and then names
the line that is paid.
"""

from analyzer.cards.card import Card
from analyzer.cards.kinds import Kinds
from analyzer.games.twenty_one.hand import Hand
from analyzer.games.twenty_one.kit.dealer import dealer_hits
from analyzer.games.twenty_one.kit.parts import Dealer
from analyzer.games.twenty_one.names import DEALER, PLAYER
from analyzer.rules.bet import Bet
from analyzer.rules.steps import Deal, Pay, Step

QUEEN_OF_HEARTS = Card(12, "h")
RED_SUITS = ("d", "h")
#: As sets of ranks, from A-2-3 to J-Q-K, and then Q-K-A.
STRAIGHTS = [{low, low + 1, low + 2} for low in range(1, 12)] + [{12, 13, 1}]

POKER_HANDS = {
    "suited three of a kind": 9, "straight flush": 9, "three of a kind": 9, "straight": 9, "flush": 9, "lose": -1,
}  # fmt: skip
PERFECT_PAIRS = {"same suit": 25, "same colour": 12, "mixed": 6, "lose": -1}
LUCKY_LADIES = {
    "queens of hearts and blackjack": 1000, "queens of hearts": 125,
    "matched 20": 19, "suited 20": 9, "any 20": 4, "lose": -1,
}  # fmt: skip
BUSTER = {"8 or more cards": 250, "7 cards": 50, "6 cards": 12, "5 cards": 4, "4 cards": 2, "3 cards": 2, "lose": -1}


def poker_hand(*cards: Card) -> Step:
    """21+3: the player's two cards and the dealer's up card, as a hand of three-card poker."""
    if len(cards) < 3:
        return Deal(DEALER if len(cards) == 1 else PLAYER, poker_hand, *sorted(cards))
    ranks, suited = {card.rank for card in cards}, len({card.suit for card in cards}) == 1
    if len(ranks) == 1:
        return Pay("suited three of a kind" if suited else "three of a kind")
    if ranks in STRAIGHTS:
        return Pay("straight flush" if suited else "straight")
    return Pay("flush" if suited else "lose")


def perfect_pairs(*cards: Card) -> Step:
    """Perfect Pairs: the player's two cards are of one rank."""
    if len(cards) < 2:
        return Deal(PLAYER, perfect_pairs, *cards)
    first, second = cards
    if first.rank != second.rank:
        return Pay("lose")
    if first == second:
        return Pay("same suit")
    return Pay("same colour" if (first.suit in RED_SUITS) == (second.suit in RED_SUITS) else "mixed")


def lucky_ladies(*cards: Card) -> Step:
    """Lucky Ladies: the player's two cards make 20."""
    if len(cards) < 2:
        return Deal(PLAYER, lucky_ladies, *cards)
    first, second = cards
    if first == second == QUEEN_OF_HEARTS:
        return queens_of_hearts()
    if Hand.of(first, second).total != 20:
        return Pay("lose")
    if first == second:
        return Pay("matched 20")
    return Pay("suited 20" if first.suit == second.suit else "any 20")


def queens_of_hearts(*dealer: Card) -> Step:
    """Two queens of hearts win more if the dealer's two cards are a blackjack."""
    if len(dealer) < 2:
        return Deal(DEALER, queens_of_hearts, *dealer)
    return Pay("queens of hearts and blackjack" if Hand.of(*dealer).natural else "queens of hearts")


def buster(dealer: Dealer, hand: Hand, card: Card) -> Step:
    """Buster: the dealer busts, and the more cards the better. He plays his hand out, whatever the player holds."""
    hand = hand.add(card).counting_up_to(8)
    if dealer_hits(hand, dealer.hits_soft_17) and hand.size != dealer.trick:
        return Deal(DEALER, buster, dealer, hand)
    if not hand.bust:
        return Pay("lose")
    return Pay("8 or more cards" if hand.size == 8 else f"{hand.size} cards")


def bets(dealer: Dealer) -> list[Bet]:
    return [
        Bet("21+3", "21+3", poker_hand(), POKER_HANDS, Kinds.CARDS,
            "Your two cards and the up card make a flush, a straight (an ace is high or low) or three of a kind"),
        Bet("perfect-pairs", "Perfect Pairs", perfect_pairs(), PERFECT_PAIRS, Kinds.CARDS,
            "Your two cards are of one rank"),
        Bet("lucky-ladies", "Lucky Ladies", lucky_ladies(), LUCKY_LADIES, Kinds.CARDS,
            "Your two cards make 20; matched is of one rank and suit"),
        Bet("buster", "Buster", Deal(DEALER, buster, dealer, Hand()), BUSTER,
            meaning="The dealer, who always plays his hand out, busts"),
    ]  # fmt: skip
