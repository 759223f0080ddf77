from fractions import Fraction

import pytest

import analyzer
from analyzer import HandError, RunOutError, Shoe
from tests.conftest import shoe_of
from tests.oracles import dealing

BLACKJACK = analyzer.game("blackjack")


def test_six_tens_left():
    advice = analyzer.hand(BLACKJACK, Shoe.from_counts("0,0,0,0,0,1,0,0,0,8"), player="T 6", dealer="T")
    assert (advice.actions, advice.best) == ({"stand": -1, "hit": -1, "double": -2}, "stand")


def test_a_shoe_that_runs_out_is_refused():
    with pytest.raises(RunOutError, match="can run out"):
        analyzer.hand(BLACKJACK, shoe_of([10, 6, 2, 2, 2]), player="T 6", dealer="2")
    with pytest.raises(RunOutError, match="can run out"):
        analyzer.solve(analyzer.game("baccarat"), shoe_of([10] * 5))


def test_a_dealer_who_must_have_blackjack_is_refused():
    with pytest.raises(HandError, match="cannot be without blackjack"):
        analyzer.hand(BLACKJACK, shoe_of([1, 6, *[10] * 8]), player="T 6", dealer="A")


def test_baccarat_from_six_cards():
    game = analyzer.game("baccarat")
    assert analyzer.solve(game, shoe_of([10] * 6), bet="tie").distribution == {8: 1}
    solution = analyzer.solve(game, shoe_of([10, 10, 1, 5, 7, 9]))
    assert (solution.win, solution.lose, solution.push) == (Fraction(9, 20), Fraction(13, 30), Fraction(7, 60))


def test_one_shoe_leaves_nothing_behind_for_the_next():
    assert [analyzer.hand(BLACKJACK, Shoe.decks(n), player="6 6", dealer=7).best for n in (2, 6)] == ["split", "hit"]


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "player", "dealer"),
    [("blackjack", (2, 3), 10), ("blackjack", (8, 8), 1), ("blackjack", (1, 2, 3), 6), ("pontoon-prague", (8, 8), 6)],
)
def test_values_against_dealing_the_hole_card_first(name, player, dealer):
    game, cards = analyzer.game(name), [1, 1, 1, 2, 3, 6, 6, 8, 8, 8, 8, *[10] * 8]
    table = (dealing.Blackjack if name == "blackjack" else dealing.Pontoon)(cards, game.rules)
    assert analyzer.hand(game, shoe_of(cards), player=player, dealer=dealer, splits="cdz").actions == table.values(
        dealer, dealing.Hand(player)
    )


def test_insurance_is_judged_before_the_peek():
    # 96 tens in 309 cards: half a bet wins 1 or loses 1/2.
    advice = analyzer.hand(BLACKJACK, player="9 7", dealer="A")
    assert advice.insurance == Fraction(96, 309) - Fraction(213, 309) / 2
    assert "no blackjack" in advice.assumptions[0]
    assert analyzer.hand(BLACKJACK, player="9 7", dealer="T").insurance is None
    assert analyzer.hand(BLACKJACK, player="9 2 5", dealer="A").insurance is None


def test_insurance_is_valued_alone_when_even_money_is_better():
    advice = analyzer.hand(analyzer.game("pontoon"), shoe_of([1, 1, 5, *[10] * 4]), player="A T", dealer="A")
    assert (advice.best, advice.insurance) == ("even-money", Fraction(3, 4) - Fraction(1, 4) / 2)
    assert advice.actions["stand"] == 2 * Fraction(1, 4) - Fraction(3, 4)


def test_early_surrender_is_compared_before_the_peek():
    advice = analyzer.hand(analyzer.game("blackjack", surrender="early"), player="4 3", dealer="A")
    assert advice.best == "surrender"
    assert advice.actions["hit"] > advice.actions["surrender"] == Fraction(-1, 2)
    assert advice.before_peek["play on"] == Fraction(213, 309) * advice.actions["hit"] - Fraction(96, 309)


def test_a_split_hand_is_an_ordinary_hand_in_a_shorter_shoe():
    game = analyzer.game("blackjack", double_after_split=False)
    split = analyzer.hand(game, player="8 3", dealer="6", after="split,split")
    ordinary = analyzer.hand(game, Shoe.decks(6).without("8 8"), player="8 3", dealer="6")
    assert split.actions == {name: ordinary.actions[name] for name in ("stand", "hit")}


def test_a_double_without_a_card():
    game = analyzer.game("pontoon", stand_after_double=True)
    before, after = (analyzer.hand(game, player="T T", dealer="6", after=after) for after in ("", "double"))
    assert before.actions["double"] == after.actions["stand"] == 2 * before.actions["stand"]
    twice = analyzer.hand(game, player="2 3 4", dealer="5", after="double, double")
    assert (twice.after, list(twice.actions)) == (("double", "hit", "double"), ["stand", "hit"])


def test_a_hand_with_no_choice_left_has_its_value():
    pontoon = analyzer.game("pontoon")
    assert analyzer.hand(pontoon, player="A K", dealer="5").actions == {"stand": 2}
    assert analyzer.hand(pontoon, player="2 2 3 3 4", dealer="T", after="double").actions == {"stand": 3}


def test_equal_values_go_to_the_left_card():
    advice = analyzer.hand(analyzer.game("duel"), player="T", community="K Q")
    assert advice.actions["left"] == advice.actions["right"]
    assert advice.best == "left"
