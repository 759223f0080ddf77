"""Free Bet Blackjack: the house puts up the stake for most doubles and splits, and the dealer's 22 pushes.

Each option gives its default first. What `sheet` does not mention is as in blackjack: see kit/parts.py.
"""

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


class FreeBet(TwentyOne):
    name = "free-bet"
    title = "Free Bet Blackjack"

    dealer_hits_soft_17 = Flag(True, "The dealer hits a soft 17")
    dealer_22_pushes = Flag(True, "The dealer's 22 pushes every live hand but a blackjack")
    blackjack_pays = Amount("3/2", "What a blackjack pays")
    free_double_on = Totals("9-11", "The two-card hands that double for free")
    double_on = Totals("any", "The two-card hands that may pay to double")
    double_soft = Flag(False, "A soft hand may double if its total with the ace as 1 may")
    double_after_split = Flag(True, "A split hand may double")
    max_hands = Count(4, range(1, 5), "The most hands that splitting may make")
    resplit_aces = Flag(True, "Aces may be split more than once")
    hit_split_aces = Flag(False, "Split aces may draw and double")
    surrender = OneOf("none", SURRENDERS, "Giving up half the bet; early beats a blackjack")
    peek = Flag(True, "The dealer checks for blackjack first")
    original_bet_only = Flag(False, "Without a peek, the dealer's blackjack takes only the initial bet")
    charlie = Count(0, [0, 5, 6, 7], "The number of cards that wins outright; 0 for none")
    insurance = Flag(True, "Insurance is offered against an ace")
    even_money = Flag(False, "A blackjack against an ace may take 1:1 at once")

    def sheet(self) -> RuleSheet:
        return RuleSheet(
            dealer=Dealer(
                hits_soft_17=self.dealer_hits_soft_17,
                peeks=self.peek,
                takes_first_bet_only=self.original_bet_only,
                pushes_on=22 if self.dealer_22_pushes else None,
            ),
            natural=Natural("blackjack", self.blackjack_pays),
            doubles=Doubles(
                on=self.double_on,
                soft=self.double_soft,
                free_on=self.free_double_on,
                after_split=self.double_after_split,
            ),
            splits=Splits(
                hands=self.max_hands,
                resplit_aces=self.resplit_aces,
                aces_play_on=self.hit_split_aces,
                free="A 2 3 4 5 6 7 8 9",
                plays_for_bonuses=False,
            ),
            surrender=Surrender(self.surrender),
            insurance=Insurance(offered=self.insurance, even_money=self.even_money),
            bonuses=[Bonus("Charlie", 1, cards=self.charlie, after_split=False, beaten_by="natural")],
        )
