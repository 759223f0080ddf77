"""Ultimate Texas Hold'em: one play bet, which is larger the sooner it is made. Pays are to 1."""

from analyzer.games.poker.kit import Poker
from analyzer.rules.poker.sheet import Check, Fold, Pays, PokerSheet, Raise, SideBet, Street, Wager

BLIND: Pays = {
    "royal flush": 500, "straight flush": 50, "four of a kind": 10, "full house": 3, "flush": "3:2", "straight": 1,
}  # fmt: skip
TRIPS = {
    "royal flush": 50, "straight flush": 40, "four of a kind": 30, "full house": 8, "flush": 7, "straight": 4,
    "three of a kind": 3,
}  # fmt: skip


class UltimateHoldem(Poker):
    name, title = "ultimate-holdem", "Ultimate Texas Hold'em"

    def sheet(self) -> PokerSheet:
        return PokerSheet(
            stages=[
                Street(player=2, dealer=2, actions=[Check(), Raise(3, final=True), Raise(4, final=True)]),
                Street(community=3, actions=[Check(), Raise(2, final=True)]),
                Street(community=2, actions=[Fold(), Raise(1)]),
            ],
            qualifier="pair",
            wagers=[Wager("ante", unqualified="pushes"), Wager("blind", BLIND, wins=0), Wager("play", stake=0)],
            side_bets=[SideBet("trips", "Trips", TRIPS, player=2, community=5)],
        )
