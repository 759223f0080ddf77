"""The rules that real tables add: original bets only, early surrender against a ten, soft doubles and a seen hole card.

tests/engines/test_dealt_out.py holds each of them to a plain solver.
"""

from dataclasses import replace
from fractions import Fraction

import pytest

import analyzer
from analyzer import Dealer, GameError, RuleSheet, Shoe, Surrender
from analyzer.output.about import rules_line
from analyzer.output.formats import render
from analyzer.saving import view_of
from tests.conftest import shoe_of, thorough
from tests.oracles import dealing, mean, variance

Blackjack = type(analyzer.game("blackjack"))
STIFFS = [1, 1, 2, 2, 4, 6, 8, 8, 8, *[10] * 11]


def ev(**rules):
    return analyzer.solve(analyzer.game("blackjack", **rules), exact=False).ev


def surrendering(**terms):
    def sheet(self):
        return replace(Blackjack.sheet(self), surrender=Surrender(self.surrender, **terms))

    return type("SuperFun", (Blackjack,), {"sheet": sheet})


@pytest.mark.thorough
def test_the_effects_are_the_published_ones():
    """At six decks, in points: no hole card costs 0.11; early surrender gains 0.63, or 0.24 against a ten."""
    usual = ev()
    assert ev(peek=False) - usual == pytest.approx(-0.0011, abs=5e-5)
    assert ev(peek=False, original_bet_only=True) == pytest.approx(usual, abs=1e-12)
    assert ev(surrender="early") - usual == pytest.approx(0.0063, abs=5e-5)
    assert ev(surrender="early-ten") - usual == pytest.approx(0.0024, abs=1e-4)


@pytest.mark.thorough
def test_who_sees_the_hole_card_insures_just_when_it_wins():
    gain = ev(hole_card_seen=True) - ev(hole_card_seen=True, insurance=False)
    assert gain == pytest.approx(24 / 312 * 96 / 311, abs=1e-12)


def test_a_soft_hand_doubles_by_its_total_with_the_ace_as_one():
    game = analyzer.game("blackjack", double_on="9-10", double_soft=True, max_hands=1)
    doubling = [card for card in range(1, 11) if "double" in analyzer.hand(game, player=[1, card], dealer=6).actions]
    assert doubling == [8, 9]


def test_surrender_is_early_against_a_ten_and_late_against_an_ace():
    game = analyzer.game("blackjack", surrender="early-ten", peek=False, max_hands=1)
    ten, ace = (analyzer.hand(game, player="9 7", dealer=up).actions["surrender"] for up in "TA")
    assert (ten, ace) == (Fraction(-1, 2), Fraction(-1, 2) - Fraction(96, 309) / 2)
    with pytest.raises(GameError, match="one up card"):
        RuleSheet(dealer=Dealer(shows=0), surrender=Surrender("early-ten"))


@pytest.mark.parametrize(
    ("terms", "rules", "splits"),
    [
        ({"cards": None}, {"surrender": "late", "max_hands": 1}, "cdz"),
        thorough({"cards": None}, {"surrender": "late", "max_hands": 2}, "cdz"),
        thorough({"cards": None, "after_split": True}, {"surrender": "late", "max_hands": 3}, "cdp1"),
        thorough({"cards": 3, "after_split": True}, {"surrender": "early-ten", "peek": False, "max_hands": 2}, "cdz"),
        thorough({"cards": 3}, {"surrender": "early", "max_hands": 2}, "cdp1"),
    ],
    ids=str,
)
def test_surrender_after_a_hit_is_worth_what_dealing_it_out_gives(terms, rules, splits):
    solution = analyzer.solve(surrendering(**terms)(**rules), shoe_of(STIFFS), splits=splits)
    plain = {"surrender_cards": terms["cards"] or 21, "surrender_split": terms.get("after_split", False)}
    dealt = dealing.Blackjack(STIFFS, Blackjack(**rules).rules | plain, splits=splits).distribution()
    assert (solution.ev, solution.variance) == (mean(dealt), variance(dealt))
    assert solution.ev > analyzer.solve(Blackjack(**rules), shoe_of(STIFFS), splits=splits).ev


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (Blackjack(peek=False, original_bet_only=True), "his blackjack takes only the initial bet"),
        (Blackjack(surrender="early-ten"), "unless the dealer has blackjack with an ace up"),
        (Blackjack(double_on="9-11", double_soft=True), "So may a soft hand"),
        (Blackjack(hole_card_seen=True), "shows both of his"),
        (surrendering(cards=None)(surrender="late"), "any hand that has not doubled or bust"),
    ],
)
def test_the_rules_in_words_follow(game, words):
    assert words in " ".join(game.describe())


def test_insurance_is_explained_though_the_hole_card_has_settled_it():
    game = Blackjack(hole_card_seen=True, max_hands=1)
    explanation = analyzer.explain(game, Shoe.decks(1), player="T 9", dealer="A 5")
    assert "is worth -0.500000" in str(render(view_of(explanation), "text"))


def test_the_line_of_rules_leaves_out_what_goes_without_saying():
    assert not any(word in rules_line(Blackjack()) for word in ("hole card", "soft hand", "initial bet", "doubles too"))
    assert "the dealer's blackjack takes doubles too" in rules_line(Blackjack(peek=False))


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("table", "rule", "value"),
    [
        ({"peek": False}, "original_bet_only", True),
        ({"surrender": "late", "peek": False}, "surrender", "early-ten"),
        ({"double_on": "9-11", "dealer_hits_soft_17": True}, "double_soft", True),
        ({"surrender": "early"}, "hole_card_seen", True),
    ],
)
def test_a_log_is_verified_under_its_rule_and_diagnosed_without(table, rule, value, tmp_path):
    usual = Blackjack(**table)
    game, log = usual.with_rules(**{rule: value}), tmp_path / "log.csv"
    analyzer.save_log(analyzer.simulate(game, 20_000, seed=1), log)
    assert analyzer.verify(game, log).verdict == "consistent"
    found = analyzer.verify(usual, log)
    assert (found.verdict, f"{rule}={str(value).lower()}" in found.fits) == ("fail", True)


@pytest.mark.thorough
def test_the_chart_for_a_seen_hole_card_is_read_back(tmp_path):
    game = Blackjack(hole_card_seen=True, surrender="early-ten", even_money=True, max_hands=2)
    chart = analyzer.chart(game, Shoe.decks(2), exact=False)
    analyzer.save(chart, tmp_path / "chart.csv")
    assert analyzer.read_chart(game, tmp_path / "chart.csv", exact=False).cells == chart.cells
