"""Casino Hold'em: one decision, on two cards and the flop. Pays are to 1."""

from analyzer.games.poker.kit import Poker
from analyzer.rules.options import Rank
from analyzer.rules.poker.sheet import Fold, PokerSheet, Raise, Street, Wager

ANTE = {"royal flush": 100, "straight flush": 20, "four of a kind": 10, "full house": 3, "flush": 2}


class CasinoHoldem(Poker):
    name, title = "casino-holdem", "Casino Hold'em"
    qualifies_with = Rank("4", "The dealer's lowest pair that qualifies")

    def sheet(self) -> PokerSheet:
        return PokerSheet(
            stages=[Street(player=2, dealer=2, community=3, actions=[Fold(), Raise(2, "call")]), Street(community=2)],
            qualifier=[self.qualifies_with] * 2,
            wagers=[Wager("ante", ANTE, unqualified="wins"), Wager("call", stake=0, unqualified="pushes")],
        )
