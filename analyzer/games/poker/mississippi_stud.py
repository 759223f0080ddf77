"""Mississippi Stud: a bet of one to three antes before each of three community cards. Pays are to 1."""

from analyzer.games.poker.kit import Poker
from analyzer.rules.options import Rank
from analyzer.rules.poker.hands import Line
from analyzer.rules.poker.sheet import Fold, PokerSheet, Raise, Street, Wager


class MississippiStud(Poker):
    name, title = "mississippi-stud", "Mississippi Stud"
    lowest_pair = Rank("J", "The lowest pair that pays")
    pushes_from = Rank("6", "The lowest pair that is returned its stakes")

    def sheet(self) -> PokerSheet:
        pays = {
            "royal flush": 500, "straight flush": 100, "four of a kind": 40, "full house": 10, "flush": 6,
            "straight": 4, "three of a kind": 3, "two pair": 2,
            Line("pair", at_least=[self.lowest_pair] * 2): 1,
            Line("low pair", "pair", at_least=[self.pushes_from] * 2): 0,
        }  # fmt: skip
        fold_or_bet = (Fold(), Raise(1), Raise(2), Raise(3))
        return PokerSheet(
            stages=[
                Street(player=2, actions=fold_or_bet),
                Street(community=1, actions=fold_or_bet),
                Street(community=1, actions=fold_or_bet),
                Street(community=1),
            ],
            wagers=[Wager("stake", pays)],
        )
