"""Spanish 21: there are no tens in the deck, a player's 21 always wins, and some 21s earn a bonus.

Each option gives its default first. What `sheet` does not mention is as in blackjack: see kit/parts.py.
"""

from fractions import Fraction
from functools import partial

from analyzer.cards.deck import Deck
from analyzer.games.twenty_one.kit.game import TwentyOne
from analyzer.games.twenty_one.kit.parts import (
    SURRENDERS,
    Bonus,
    Dealer,
    Doubles,
    Insurance,
    Natural,
    RuleSheet,
    Splits,
    Surrender,
    Totals,
)
from analyzer.rules.options import Amount, Count, Flag, OneOf

#: The hands that earn the spade, suited and mixed bonuses, in any order.
THREE_CARDS = ("6 7 8", "7 7 7")


class Spanish21(TwentyOne):
    name = "spanish-21"
    title = "Spanish 21"
    deck = Deck.SPANISH

    dealer_hits_soft_17 = Flag(True, "The dealer hits a soft 17")
    blackjack_pays = Amount("3/2", "What a blackjack pays")
    double_on = Totals("any", "The hands that may double")
    double_soft = Flag(False, "A soft hand may double if its total with the ace as 1 may")
    max_doubles = Count(1, range(4), "How many times a hand may double; 3 is the usual redoubling")
    double_after_split = Flag(True, "A split hand may double")
    rescue = Flag(True, "A doubled hand may be given up for half of its stake")
    max_hands = Count(4, range(1, 5), "The most hands that splitting may make")
    resplit_aces = Flag(True, "Aces may be split more than once")
    hit_split_aces = Flag(True, "Split aces may draw and double")
    bonus_after_split = Flag(True, "A split hand may earn a bonus")
    surrender = OneOf("late", SURRENDERS, "Giving up half the bet; early beats a blackjack")
    peek = Flag(True, "The dealer checks for blackjack first")
    original_bet_only = Flag(False, "Without a peek, the dealer's blackjack takes only the initial bet")
    insurance = Flag(True, "Insurance is offered against an ace")

    def sheet(self) -> RuleSheet:
        # A doubled hand earns no bonus. Each bonus below gives its name, what it pays to 1, and the hand.
        bonus = partial(Bonus, after_split=self.bonus_after_split, doubled="nothing")
        return RuleSheet(
            dealer=Dealer(
                hits_soft_17=self.dealer_hits_soft_17,
                peeks=self.peek,
                takes_first_bet_only=self.original_bet_only,
            ),
            natural=Natural("blackjack", self.blackjack_pays, tie="win", may_draw=False),
            doubles=Doubles(
                on=self.double_on,
                soft=self.double_soft,
                cards=None,  # On any number of cards.
                times=self.max_doubles,
                after_split=self.double_after_split,
                rescue=self.rescue,
            ),
            splits=Splits(hands=self.max_hands, resplit_aces=self.resplit_aces, aces_play_on=self.hit_split_aces),
            surrender=Surrender(self.surrender),
            insurance=Insurance(offered=self.insurance),
            bonuses=[
                bonus("spade bonus", 3, made_of=THREE_CARDS, suit="s"),
                bonus("suited bonus", 2, made_of=THREE_CARDS, suit="same"),
                bonus("mixed bonus", Fraction(3, 2), made_of=THREE_CARDS),
                bonus("seven-card 21", 3, cards=7, total=21),
                bonus("six-card 21", 2, cards=6, total=21),
                bonus("five-card 21", Fraction(3, 2), cards=5, total=21),
                Bonus("any 21", 1, total=21),
            ],
            remarks=["The Super Bonus, a fixed sum of money for suited sevens against a seven, is left out."],
        )
