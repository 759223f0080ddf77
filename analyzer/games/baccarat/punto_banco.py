"""Baccarat: punto banco. coup.py has the drawing rules, and this module the bets on the result.

A paytable gives the net win on each line for a stake of 1: -1 is a loss, and 0 a push.
"""

from collections.abc import Sequence
from fractions import Fraction

from analyzer.games.baccarat import side_bets
from analyzer.games.baccarat.conventions import BaccaratConventions
from analyzer.games.baccarat.coup import Coup, deal
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.options import Amount, Flag, odds, settles
from analyzer.rules.roles import LineRole
from analyzer.rules.steps import Pay, Showdown

PLAYER_WINS = LineRole.PLAYER_WINS.named("Player wins")
BANKER_WINS = LineRole.HOUSE_WINS.named("Banker wins")
BANKER_WINS_WITH_6 = LineRole.HOUSE_WINS.named("Banker wins with 6")
BANKER_WINS_WITH_THREE_CARD_7 = LineRole.HOUSE_WINS.named("Banker wins with a three-card 7")
TIE = LineRole.TIE.named("tie")


def result(coup: Coup) -> Pay:
    """The higher total wins."""
    if coup.player == coup.banker:
        return Pay(TIE)
    return Pay(PLAYER_WINS if coup.player > coup.banker else BANKER_WINS)


class Baccarat(Game):
    name = "baccarat"
    title = "Baccarat (punto banco)"
    decks = 8
    open_decks = (6, 8)
    conventions = BaccaratConventions

    commission = Amount("1/20", "The share of a Banker win that the house keeps", most=1, open_point=True)
    tie_pays = Amount(8, "What the Tie bet pays", open_point=True)
    three_card_7_pushes = Flag(False, "The Banker bet pushes when Banker wins with a three-card 7")
    six_pays_half = Flag(False, "The Banker bet pays 1:2 when Banker wins with 6")

    def bets(self) -> Sequence[Bet]:
        banker = {BANKER_WINS: 1 - self.commission, TIE: Fraction(0), PLAYER_WINS: Fraction(-1)}
        if self.three_card_7_pushes:
            banker[BANKER_WINS_WITH_THREE_CARD_7] = Fraction(0)
        if self.six_pays_half:
            banker[BANKER_WINS_WITH_6] = Fraction(1, 2)
        coup = Showdown(deal(), result)
        return [
            Bet("banker", "Banker", Showdown(deal(), self.banker_result), banker),
            Bet("player", "Player", coup, {PLAYER_WINS: 1, TIE: 0, BANKER_WINS: -1}),
            Bet("tie", "Tie", coup, {TIE: self.tie_pays, PLAYER_WINS: -1, BANKER_WINS: -1}),
        ]

    def side_bets(self) -> Sequence[Bet]:
        return side_bets.BETS

    def banker_result(self, coup: Coup) -> Pay:
        """The result for the Banker bet, for which some tables pay two kinds of win differently."""
        if coup.banker > coup.player:
            if self.three_card_7_pushes and coup.banker == 7 and coup.banker_drew:
                return Pay(BANKER_WINS_WITH_THREE_CARD_7)
            if self.six_pays_half and coup.banker == 6:
                return Pay(BANKER_WINS_WITH_6)
        return result(coup)

    def describe(self) -> Sequence[str]:
        def on(bet: str, line: str, usual: Fraction | int) -> str:
            return settles(self.rules.get(f"{bet}.{line}", usual))

        banker = on("banker", BANKER_WINS, 1 - self.commission)
        if self.commission and f"banker.{BANKER_WINS}" not in self.rules:
            banker = f"wins 1:1 less a commission of {self.commission}"
        if self.three_card_7_pushes:
            banker += f", but with a three-card 7 it {on('banker', BANKER_WINS_WITH_THREE_CARD_7, 0)}"
        if self.six_pays_half:
            banker += f", but with a 6 it {on('banker', BANKER_WINS_WITH_6, Fraction(1, 2))}"
        return [
            "Two hands, Player and Banker, get two cards each. An ace is 1 point, tens and pictures are 0, and "
            "only the last digit of a total counts. An 8 or 9 in either hand ends the coup.",
            "Otherwise Player takes a third card on 5 or less. Against a Player who stood, so does Banker.",
            "Against a third card, Banker draws up to a total of 2 if it is an 8; 3 if it is 9, 0 or 1; "
            "4 if it is 2 or 3; 5 if it is 4 or 5; and 6 if it is 6 or 7.",
            f"The higher total wins. When Player wins, the Player bet {on('player', PLAYER_WINS, 1)}, the Banker bet "
            f"{on('banker', PLAYER_WINS, -1)} and the Tie bet {on('tie', PLAYER_WINS, -1)}.",
            f"When Banker wins, the Banker bet {banker}. The Player bet {on('player', BANKER_WINS, -1)} and the Tie "
            f"bet {on('tie', BANKER_WINS, -1)}.",
            f"On a tie, the Tie bet pays {odds(self.tie_pays)}, the Player bet {on('player', TIE, 0)} and the Banker "
            f"bet {on('banker', TIE, 0)}.",
        ]
