"""Caribbean Stud: five cards against the dealer's five, of which one shows. Pays are to 1."""

from analyzer.games.poker.kit import Poker
from analyzer.rules.poker.sheet import Fold, PokerSheet, Raise, Street, Wager

RAISE = {
    "royal flush": 100, "straight flush": 50, "four of a kind": 20, "full house": 7, "flush": 5, "straight": 4,
    "three of a kind": 3, "two pair": 2,
}  # fmt: skip


class CaribbeanStud(Poker):
    name, title = "caribbean-stud", "Caribbean Stud"

    def sheet(self) -> PokerSheet:
        return PokerSheet(
            stages=[Street(player=5, dealer_up=1, dealer=4, actions=[Fold(), Raise(2, "raise")])],
            qualifier="A K",
            wagers=[Wager("ante", unqualified="wins"), Wager("raise", RAISE, stake=0, unqualified="pushes")],
        )
