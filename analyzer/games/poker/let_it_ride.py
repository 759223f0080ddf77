"""Let It Ride: three equal bets on five cards, of which two may be taken back. Pays are to 1."""

from analyzer.games.poker.kit import Poker
from analyzer.rules.options import Rank
from analyzer.rules.poker.hands import Line
from analyzer.rules.poker.sheet import Check, PokerSheet, Pull, Street, Wager


class LetItRide(Poker):
    name, title = "let-it-ride", "Let It Ride"
    lowest_pair = Rank("T", "The lowest pair that pays")

    def sheet(self) -> PokerSheet:
        pays = {
            "royal flush": 1000, "straight flush": 200, "four of a kind": 50, "full house": 11, "flush": 8,
            "straight": 5, "three of a kind": 3, "two pair": 2, Line("pair", at_least=[self.lowest_pair] * 2): 1,
        }  # fmt: skip
        pull_or_ride = (Pull(1), Check("ride"))
        return PokerSheet(
            stages=[
                Street(player=3, actions=pull_or_ride),
                Street(community=1, actions=pull_or_ride),
                Street(community=1),
            ],
            wagers=[Wager("bet", pays, stake=3)],
        )
