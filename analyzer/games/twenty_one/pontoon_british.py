"""British Pontoon, as casinos deal it: the dealer shows no card and wins ties, and you may not stand below 15.

Each option gives its default first. What `sheet` does not mention is as in blackjack: see kit/parts.py.
"""

from analyzer.games.twenty_one.kit.conventions import TwentyOneConventions
from analyzer.games.twenty_one.kit.game import TwentyOne
from analyzer.games.twenty_one.kit.parts import Bonus, Dealer, Doubles, Draws, Natural, RuleSheet, Splits
from analyzer.rules.options import Amount, Count, Flag

#: How many cards make a trick, for either side, if they have not bust.
TRICK = 5


class BritishConventions(TwentyOneConventions):
    # A column is for one number of cards, so its double needs no fallback.
    restricted_moves = ()


class BritishPontoon(TwentyOne):
    name = "pontoon-british"
    title = "British Pontoon"
    decks = 8
    conventions = BritishConventions

    dealer_hits_soft_17 = Flag(True, "The dealer hits a soft 17")
    pontoon_pays = Amount(2, "What a Pontoon pays")
    trick_pays = Amount(2, "What a five card trick pays")
    double_after_split = Flag(True, "A split hand may double")
    max_hands = Count(3, range(1, 5), "The most hands that splitting may make")
    resplit_aces = Flag(True, "Aces may be split more than once")
    hit_split_aces = Flag(True, "Split aces may draw and double")

    def sheet(self) -> RuleSheet:
        return RuleSheet(
            dealer=Dealer(hits_soft_17=self.dealer_hits_soft_17, shows=0, wins_ties=True, trick=TRICK),
            natural=Natural("Pontoon", self.pontoon_pays, tie="lose", after_split=True),
            draws=Draws(stands_from=15, stops_on_21="hard"),
            doubles=Doubles(cards=TRICK - 1, plays_on=True, after_split=self.double_after_split),
            splits=Splits(hands=self.max_hands, resplit_aces=self.resplit_aces, aces_play_on=self.hit_split_aces),
            bonuses=[Bonus("five card trick", self.trick_pays, cards=TRICK, beaten_by="trick")],
        )
