"""Crazy 4 Poker: five cards each, of which the best four play. Pays are to 1."""

from analyzer import Fold, Line, Poker, PokerSheet, Raise, Rank, Ranking, SideBet, Street, Wager

SUPER_BONUS = {
    Line("four aces", "four of a kind", of="A"): 200, "four of a kind": 30, "straight flush": 15,
    "three of a kind": 2, "flush": "3:2", "straight": 1,
}  # fmt: skip
QUEENS_UP = {
    "four of a kind": 50, "straight flush": 40, "three of a kind": 7, "flush": 4, "straight": 3, "two pair": 2,
    Line("pair", at_least="Q Q"): 1,
}  # fmt: skip


class Crazy4Poker(Poker):
    title = "Crazy 4 Poker"
    qualifies_with = Rank("K", "The dealer's lowest high card that qualifies")

    def sheet(self):
        return PokerSheet(
            ranking=Ranking(4),
            stages=[Street(player=5, dealer=5, actions=[Fold(), Raise(1), Raise(3, needs="A A")])],
            qualifier=self.qualifies_with,
            wagers=[
                Wager("ante", unqualified="pushes"),
                Wager("super bonus", SUPER_BONUS, wins=0, win_or_lose=True, unqualified="wins"),
                Wager("play", stake=0, unqualified="wins"),
            ],
            side_bets=[SideBet("queens-up", "Queens Up", QUEENS_UP, player=5)],
        )
