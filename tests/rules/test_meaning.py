"""What rules say besides their figures: situations, payouts that name their option, and what a game tells verify."""

import pickle
from fractions import Fraction

import pytest

import analyzer
from analyzer import Amount, Bet, Choose, Deal, Game, Pay, Situation


class Guess(Game):
    """Keep a card or swap it once. A ten wins."""

    prize = Amount(2, "What a ten pays")
    bonus = Amount(3, "What an ace pays, and half of what a two does")

    def bets(self):
        paytable = {"ten": self.prize, "ace": self.bonus, "two": 2 * self.bonus, "other": -1}
        return [Bet("main", "Main bet", Deal("player", self.decide), paytable)]

    def decide(self, card):
        return Choose(Situation("Cards", str(card), "Move"), {"keep": self.pay(card), "swap": Deal("player", self.pay)})

    def pay(self, card):
        return Pay({10: "ten", 1: "ace", 2: "two"}.get(card.value, "other"))


def test_a_situation_is_identified_by_its_labels_alone():
    typed = Situation("Hard", "16", "10", total=16, up_card=10)
    block, row, column = typed.labels
    assert {typed: "hit"}[Situation(block, row, column)] == "hit"
    assert pickle.loads(pickle.dumps(typed)).total == 16
    with pytest.raises(AttributeError):
        typed.total = 15


def test_a_charts_cells_carry_their_meaning():
    cells = {cell.labels: cell for cell in analyzer.chart(analyzer.game("blackjack"), exact=False).cells}
    aces, soft = cells["Pairs", "A,A", "10"], cells["Soft", "18", "A"]
    assert (aces.total, aces.soft, aces.pair, aces.up_card) == (12, True, 1, 10)
    assert (soft.total, soft.soft, soft.pair, soft.up_card) == (18, True, None, 1)


def test_changing_a_line_sets_its_option_only_where_nothing_else_would_move():
    assert Guess(**{"main.ten": "5/2"}).rules == {"prize": Fraction(5, 2), "bonus": 3}
    changed = Guess(**{"main.ace": 4})
    assert changed.bonus == 3
    assert changed.bet().paytable == {"ten": 2, "ace": 4, "two": 6, "other": -1}


def test_verify_goes_by_a_games_own_drawing_rule_and_totals():
    class Own(type(analyzer.game("baccarat"))):
        def drawing_rule(self, seat, cards):
            return f"See page 4. {super().drawing_rule(seat, cards)}"

        def logged_totals(self, cards):
            return [total + 100 for total in super().logged_totals(cards)]

    def faults(game, **row):
        return [fault.message for fault in analyzer.verify(game, [row], diagnose=False).faults]

    (message,) = faults(Own(), player="2 2", banker="3 4", winner="banker")
    assert "See page 4." in message
    natural = {"player": "4 5", "banker": "3 4", "player_total": 109, "banker_total": 107, "winner": "player"}
    assert (faults(Own(), **natural), len(faults(analyzer.game("baccarat"), **natural))) == ([], 1)
