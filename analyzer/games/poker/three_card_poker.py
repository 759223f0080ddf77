"""Three Card Poker: three cards against the dealer's three, and one decision. Pays are to 1."""

from analyzer.games.poker.kit import Poker
from analyzer.rules.options import Rank
from analyzer.rules.poker.hands import Ranking
from analyzer.rules.poker.sheet import Fold, PokerSheet, Raise, SideBet, Street, Wager

ANTE_BONUS = {"straight flush": 5, "three of a kind": 4, "straight": 1}
PAIR_PLUS = {"straight flush": 40, "three of a kind": 30, "straight": 6, "flush": 3, "pair": 1}
SIX_CARD_BONUS = {
    "royal flush": 1000, "straight flush": 200, "four of a kind": 50, "full house": 25, "flush": 20, "straight": 10,
    "three of a kind": 5,
}  # fmt: skip


class ThreeCardPoker(Poker):
    name, title = "three-card-poker", "Three Card Poker"
    qualifies_with = Rank("Q", "The dealer's lowest high card that qualifies")

    def sheet(self) -> PokerSheet:
        return PokerSheet(
            ranking=Ranking(3),
            stages=[Street(player=3, dealer=3, actions=[Fold(), Raise(1, "play")])],
            qualifier=self.qualifies_with,
            wagers=[Wager("ante", unqualified="wins"), Wager("play", stake=0, unqualified="pushes")],
            bonus=ANTE_BONUS,
            side_bets=[
                SideBet("pair-plus", "Pair Plus", PAIR_PLUS, player=3),
                SideBet("six-card-bonus", "Six Card Bonus", SIX_CARD_BONUS, player=3, dealer=3, ranking=Ranking(5)),
            ],
        )
