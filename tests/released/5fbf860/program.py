"""A user's program, written against the documented library."""

import json
from fractions import Fraction

import analyzer
from analyzer import Bet, Choose, Deal, DealDown, Flag, Game, Kinds, Pay, Shoe, Showdown, Situation, Turn


def rank_of(card):
    return card.high_rank


class HighCard(Game):
    decks = 1
    ties_win = Flag(False, "Equal ranks win")

    def bets(self):
        return [
            Bet(
                "main", "Main bet", DealDown("dealer", Deal("player", self.decide)), {"win": 1, "lose": -1}, Kinds.RANKS
            )
        ]

    def decide(self, card):
        play = Showdown(Turn("dealer", rank_of), self.settle, card.high_rank)
        return Choose(Situation("Cards", str(card), "Action"), {"fold": Pay("lose"), "play": play})

    def settle(self, mine, his):
        return Pay("win" if mine + self.ties_win > his else "lose", 2)


def two_reds(*cards):
    if len(cards) < 2:
        return Deal("player", two_reds, *cards)
    return Pay("win" if all(card.suit in "dh" for card in cards) else "lose")


class Reds(type(analyzer.game("blackjack"))):
    def side_bets(self):
        return [*super().side_bets(), Bet("reds", "Two Reds", two_reds(), {"win": 3, "lose": -1}, Kinds.CARDS)]


baccarat, gym, duel = analyzer.game("baccarat", tie_pays=9), analyzer.game("gymnasium"), analyzer.game("duel")
tie = analyzer.solve(baccarat, Shoe.from_counts([1, 0, 0, 0, 1, 0, 1, 0, 1, 2]), bet="tie")
graded = analyzer.grade(gym, lambda total, up, soft: "hit" if total < 17 else "stand")
blackjack = analyzer.game("blackjack")
charts = [
    analyzer.read_chart(blackjack, "indices.csv", exact=False),
    analyzer.read_chart(blackjack, "indices.xlsx", Shoe.decks(2), exact=False),
]
figures = {
    "indices": [
        {
            f"{cell.block}/{cell.row}/{cell.column}": [chart.symbol(cell, count) for count in (-9, -1, 0, 3, 9)]
            for cell in chart.cells
        }
        for chart in charts
    ],
    "dealer": analyzer.dealer(blackjack).rows[0].outcomes["bust"],
    "wager": analyzer.solve_round(duel, wager={"main": 5, "2up": 1}).ev,
    "tie": [tie.ev, tie.win, tie.variance],
    "hand": analyzer.hand(
        analyzer.game("blackjack"), Shoe.decks(2).without("5 5"), player="6 6", dealer=2, splits="cdz"
    ).actions,
    "many": analyzer.solve_many(baccarat, [[32] * 13, [4] * 13], "banker", 2).tolist(),
    "own game": [analyzer.hand(HighCard(), player="Q").actions, analyzer.solve(HighCard(ties_win=True)).ev],
    "own side bet": analyzer.solve(Reds(), bet="reds").ev,
    "function": analyzer.solve(gym, strategy=lambda spot: "hit" if spot.total < 17 else "stand").ev,
    "grade": [graded.ev, len(graded.mistakes)],
    "chart": analyzer.solve(duel, strategy=analyzer.read_chart(duel, "duel.json")).ev,
    "round": analyzer.solve_round(duel, [1, 2, 5], Shoe.decks(1)).variance,
    "session": analyzer.session(baccarat, 3).ahead,
    "tree": analyzer.explain(duel, player="T", community="5 6").tree.is_directed(),
    "verify": analyzer.assert_consistent(
        analyzer.game("blackjack"), [{"player": [10, 9], "dealer": [10, 8], "net": 1}]
    ).verdict,
    "vectors": analyzer.check_vectors(baccarat, lambda vector: vector.net) > 0,
    "names": dict.fromkeys(analyzer.__all__, True),
}
print(json.dumps(figures, default=lambda value: {"fraction": str(Fraction(value))}))
