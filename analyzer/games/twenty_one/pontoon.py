"""Czech casino Pontoon, which is neither the British nor the Australian game of that name.

The dealer shows one card, takes no hole card, and wins ties. A hand may double twice and play on.

Each option gives its default first. An `open_point` is one that the casino's rule sheet leaves unsaid. What `sheet`
does not mention is as in blackjack: see kit/parts.py.
"""

from analyzer.games.twenty_one.kit.conventions import TwentyOneConventions
from analyzer.games.twenty_one.kit.game import TwentyOne
from analyzer.games.twenty_one.kit.parts import Bonus, Dealer, Doubles, Draws, Insurance, Natural, RuleSheet, Splits
from analyzer.games.twenty_one.names import AGAINST_AN_ACE, DOUBLED, PAIRS
from analyzer.rules.options import Amount, Count, Flag, OneOf

#: How many cards make a trick, if they have not bust.
TRICK = 5


class PontoonConventions(TwentyOneConventions):
    # A block is for one number of cards, so its double needs no fallback.
    restricted_moves = ()
    block_order = (
        PAIRS,
        *(f"{cards} cards{doubled}" for doubled in DOUBLED[:3] for cards in range(2, TRICK)),
        AGAINST_AN_ACE,
    )


class Pontoon(TwentyOne):
    name = "pontoon"
    title = "Czech Pontoon"
    conventions = PontoonConventions

    pontoon_pays = Amount(2, "What a Pontoon pays")
    pontoon_tie = OneOf("lose", ["lose", "push", "win"], "A Pontoon against the dealer's", open_point=True)
    draw_on_soft_21 = Flag(False, "A soft 21 that is no Pontoon may hit or double", open_point=True)
    max_doubles = Count(2, range(3), "How many times a hand may double")
    stand_after_double = Flag(False, "A double need not take a card", open_point=True)
    trick_pays = Amount("3/2", "What a five card trick pays")
    trick_on_doubles = Flag(True, "A trick's odds apply to the doubles too", open_point=True)
    dealer_hits_soft_17 = Flag(False, "The dealer hits a soft 17", open_point=True)
    original_bet_only = Flag(False, "The dealer's Pontoon takes only the initial bet", open_point=True)
    insurance = Flag(True, "Insurance is offered against an ace")
    even_money = Flag(True, "A Pontoon against an ace may take 1:1 at once")
    max_hands = Count(1, range(1, 5), "The most hands that splitting may make")

    def sheet(self) -> RuleSheet:
        trick_on = "stake" if self.trick_on_doubles else "first bet"
        return RuleSheet(
            dealer=Dealer(
                hits_soft_17=self.dealer_hits_soft_17,
                peeks=False,
                wins_ties=True,
                takes_first_bet_only=self.original_bet_only,
            ),
            natural=Natural(
                "Pontoon", self.pontoon_pays, tie=self.pontoon_tie, tie_line="Pontoon against Pontoon", may_draw=False
            ),
            draws=Draws(stops_on_21="hard" if self.draw_on_soft_21 else "any"),
            doubles=Doubles(
                times=self.max_doubles, adds="first bet", brings_card=not self.stand_after_double, plays_on=True
            ),
            splits=Splits(hands=self.max_hands),
            insurance=Insurance(offered=self.insurance, even_money=self.even_money),
            bonuses=[Bonus("five card trick", self.trick_pays, cards=TRICK, doubled=trick_on)],
            charts_by_cards=True,
        )
