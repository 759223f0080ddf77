"""Double Exposure: both of the dealer's cards show, and he wins ties, except against a blackjack.

Each option gives its default first. What `sheet` does not mention is as in blackjack: see kit/parts.py.
"""

from analyzer.games.twenty_one.kit.game import TwentyOne
from analyzer.games.twenty_one.kit.parts import Dealer, Doubles, Natural, RuleSheet, Splits, Totals
from analyzer.rules.options import Amount, Count, Flag


class DoubleExposure(TwentyOne):
    name = "double-exposure"
    title = "Double Exposure"

    dealer_hits_soft_17 = Flag(True, "The dealer hits a soft 17")
    blackjack_pays = Amount(1, "What a blackjack pays")
    double_on = Totals("9-11", "The two-card hands that may double")
    double_soft = Flag(False, "A soft hand may double if its total with the ace as 1 may")
    double_after_split = Flag(True, "A split hand may double")
    max_hands = Count(4, range(1, 5), "The most hands that splitting may make")
    resplit_aces = Flag(False, "Aces may be split more than once")
    hit_split_aces = Flag(False, "Split aces may draw and double")

    def sheet(self) -> RuleSheet:
        return RuleSheet(
            dealer=Dealer(hits_soft_17=self.dealer_hits_soft_17, shows=2, wins_ties=True),
            natural=Natural("blackjack", self.blackjack_pays, tie="win"),
            doubles=Doubles(on=self.double_on, soft=self.double_soft, after_split=self.double_after_split),
            splits=Splits(hands=self.max_hands, resplit_aces=self.resplit_aces, aces_play_on=self.hit_split_aces),
        )
