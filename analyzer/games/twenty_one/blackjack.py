"""Blackjack.

Each option gives its default first, and then its meaning. `sheet` puts them into the rules. What it does not mention is
as kit/parts.py has it by default: the dealer shows one card, ties push, and a double is on two cards and takes one
more.
"""

from collections.abc import Sequence

from analyzer.games.twenty_one import blackjack_side_bets
from analyzer.games.twenty_one.kit.game import TwentyOne
from analyzer.games.twenty_one.kit.parts import (
    NATURALS,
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
from analyzer.rules.bet import Bet
from analyzer.rules.options import Amount, Count, Flag, OneOf


class Blackjack(TwentyOne):
    name = "blackjack"
    title = "Blackjack"

    dealer_hits_soft_17 = Flag(False, "The dealer hits a soft 17")
    blackjack_pays = Amount("3/2", "What a blackjack pays")
    double_on = Totals("any", "The two-card hands that may double")
    double_soft = Flag(False, "A soft hand may double if its total with the ace as 1 may")
    double_after_split = Flag(True, "A split hand may double")
    max_hands = Count(4, range(1, 5), "The most hands that splitting may make")
    resplit_aces = Flag(False, "Aces may be split more than once")
    hit_split_aces = Flag(False, "Split aces may draw and double")
    surrender = OneOf("none", SURRENDERS, "Giving up half the bet; early beats a blackjack")
    peek = Flag(True, "The dealer checks for blackjack first; needs naturals=both")
    original_bet_only = Flag(False, "Without a peek, the dealer's blackjack takes only the initial bet")
    hole_card_seen = Flag(False, "The player sees both of the dealer's cards")
    charlie = Count(0, [0, 5, 6, 7], "The number of cards that wins outright; 0 for none")
    insurance = Flag(True, "Insurance is offered against an ace")
    naturals = OneOf("both", NATURALS, "Whose two-card 21 beats any other 21; pay-only is nobody's, but pays as one")
    dealer_22_pushes = Flag(False, "The dealer's 22 pushes every live hand but a blackjack")
    even_money = Flag(False, "A blackjack against an ace may take 1:1 at once")

    def sheet(self) -> RuleSheet:
        return RuleSheet(
            dealer=Dealer(
                hits_soft_17=self.dealer_hits_soft_17,
                shows=2 if self.hole_card_seen else 1,
                peeks=self.peek,
                takes_first_bet_only=self.original_bet_only,
                pushes_on=22 if self.dealer_22_pushes else None,
            ),
            natural=Natural("blackjack", self.blackjack_pays, counts_for=self.naturals),
            doubles=Doubles(on=self.double_on, soft=self.double_soft, after_split=self.double_after_split),
            splits=Splits(
                hands=self.max_hands,
                resplit_aces=self.resplit_aces,
                aces_play_on=self.hit_split_aces,
                plays_for_bonuses=False,
            ),
            surrender=Surrender(self.surrender),
            insurance=Insurance(offered=self.insurance, even_money=self.even_money),
            bonuses=[Bonus("Charlie", 1, cards=self.charlie, after_split=False, beaten_by="natural")],
        )

    def side_bets(self) -> Sequence[Bet]:
        return [*blackjack_side_bets.bets(self._sheet().dealer), *super().side_bets()]
