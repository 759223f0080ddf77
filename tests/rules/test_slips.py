"""What designers and players write by mistake, or in their own way."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import Amount, Bet, Card, Choose, Deal, Game, Kinds, OneOf, Pay, RuleError, Situation
from analyzer.support.progress import say_once


@pytest.fixture
def notices(caplog):
    say_once.cache_clear()
    return caplog


def two_cards(wins, kinds=Kinds.VALUES):
    def deal(*cards):
        return Deal("player", deal, *cards) if len(cards) < 2 else Pay("win" if wins(*cards) else "lose")

    class TwoCards(Game):
        decks = 1
        side_pays = Amount(2, "What the side bet pays")

        def bets(self):
            return [Bet("main", "Main", deal(), {"win": "15:1", "lose": -1}, kinds)]

        def side_bets(self):
            return [Bet("side", "Side", deal(), {"win": self.side_pays + 1, "lose": -1}, kinds)]

    return TwoCards()


def test_a_side_bet_is_shown_once_an_option_changes_what_it_pays():
    game = two_cards(lambda one, other: one.value == other.value)
    assert list(analyzer.solve_all(game).bets) == ["main"]
    assert list(analyzer.solve_all(game.with_rules(side_pays=3)).bets) == ["main", "side"]
    assert [list(row.bets) for row in analyzer.sweep(game, vary={"side_pays": "2..3"})] == [["main", "side"]] * 2


def test_a_report_names_the_bets_that_it_does_not_cover(command):
    assert "Not covered: Player, Tie" in " ".join(command("report baccarat --bet banker --rounds 0").out.split())


@pytest.mark.parametrize("stake", ["1,000", "$1000", "1000 €", "£1,000.00", "1e3"])
def test_money_as_people_write_it(stake):
    assert analyzer.solve_round(analyzer.game("duel"), wager={"2up": stake}).ev == 1000 * Fraction(-3148, 48205)


@pytest.mark.parametrize("stake", ["1,00", "0,500", "1,0000", "$", "1$0"])
def test_what_is_no_amount(stake):
    with pytest.raises(RuleError, match="cannot be"):
        analyzer.solve_round(analyzer.game("duel"), wager={"2up": stake})


def test_a_comma_for_thousands_in_a_list(notices):
    duel = analyzer.game("duel")
    with pytest.raises(RuleError, match="comma in 1,000"):
        analyzer.sweep(duel, vary={"three_of_a_kind_pays": "500,1,000"})
    assert analyzer.simulate(duel, 1, stakes="25,100").stakes == (25, 100)
    assert "two numbers" not in notices.text
    assert analyzer.simulate(duel, 1, stakes="2,500").stakes == (2, 500)
    assert "2,500 is read as two numbers" in notices.text


def test_rounds_as_dataclasses():
    @dataclass
    class Round:
        player: list
        dealer: list
        net: int

    rounds = [Round([10, 9], [10, 8], 1), Round([10, 7], [10, 8], 1)]
    (fault,) = analyzer.verify(analyzer.game("blackjack"), rounds, diagnose=False).faults
    assert fault.first_line == 2


def test_rounds_as_a_structured_array():
    rounds = np.array([("T 9", "T 8", 1), ("T 7", "T 8", 1)], [("player", "U9"), ("dealer", "U9"), ("net", int)])
    (fault,) = analyzer.verify(analyzer.game("blackjack"), rounds, diagnose=False).faults
    assert fault.first_line == 2


def test_a_forgotten_return_is_named():
    with pytest.raises(AssertionError, match="gives None"):
        analyzer.check_vectors(analyzer.game("baccarat"), lambda vector: None)


def test_an_options_words_may_have_capitals():
    class Toy(Game):
        dealer = OneOf("S17", ["S17", "H17"], "His play")

        def bets(self):
            return [Bet("main", "Main", Deal("player", lambda _: Pay(self.dealer)), {"S17": 1, "H17": -1})]

    game = Toy()
    assert [game.with_rules().dealer, *(game.with_rules(dealer=word).dealer for word in ("H17", "h17"))] == [
        "S17", "H17", "H17",
    ]  # fmt: skip


def test_a_variant_may_give_an_option_a_new_default():
    usual = analyzer.game("blackjack")
    game = type("Hits", (type(usual),), {"dealer_hits_soft_17": True})()
    assert "hits a soft 17" in game.describe()[-1]
    assert game.rules == {**usual.rules, "dealer_hits_soft_17": True}
    assert game.with_rules(dealer_hits_soft_17=False).dealer_hits_soft_17 is False
    assert type(usual)().dealer_hits_soft_17 is False


def test_an_option_that_a_variant_works_out_is_no_longer_one():
    game = type("Hits", (type(analyzer.game("blackjack")),), {"dealer_hits_soft_17": property(lambda _: True)})()
    assert "dealer_hits_soft_17" not in game.rules
    with pytest.raises(RuleError, match="no rule 'dealer_hits_soft_17'"):
        game.with_rules(dealer_hits_soft_17=False)


def test_a_changed_line_survives_a_change_of_option():
    game = analyzer.game("pontoon", pontoon_tie="win", **{"main.Pontoon": 3}).with_rules(pontoon_tie="lose")
    assert game.bet().paytable["Pontoon"] == 3


@pytest.mark.parametrize("given", ["10", 10, Card(10), [Card(10)]])
def test_the_cards_that_a_bet_waits_for_may_be_written_any_way(given):
    assert Bet("main", "Main", Pay("win"), {"win": 1}, given=given).given == (Card(10),)


@pytest.mark.parametrize("after", ["Raise twice", "raise-twice", ["RAISE_TWICE"]])
def test_an_actions_name_may_begin_with_anothers(after):
    cell = Situation("Any", "any", "any")
    choice = Choose(cell, {"Raise": Pay("win"), "Raise twice": Choose(cell, {"Show": Pay("win", 3)})})
    game = type("Toy", (Game,), {"bets": lambda _: [Bet("main", "Main", choice, {"win": 1})]})()
    assert analyzer.hand(game, after=after).actions == {"Show": 3}


def test_a_bet_that_no_card_changes_is_still_reported_on_and_verified():
    game = two_cards(lambda first, second: False)
    assert analyzer.report(game, rounds=100).bets["main"].solution.ev == -1
    assert {vector.net for vector in analyzer.vectors(game)} == {-1}
    assert analyzer.verify(game, [{"net": -1}], stake=1).verdict == "consistent"
    assert analyzer.verify(game, [{"net": 15}], stake=1).verdict == "fail"


class MayPass(Game):
    decks = 1

    def bets(self):
        def choose(card):
            play = Pay("win", free=card.value == 1) if card.value in (1, 10) else Pay("lose")
            return Choose(Situation("Card", str(card), "-"), {"play": play, "pass": Pay("lose", 0)})

        return [Bet("main", "Mr T", Deal("player", choose), {"win": 1, "lose": -1})]


def test_a_round_with_nothing_staked_may_pay_nothing():
    nets = [1] * 5 + [0] * 8
    assert not analyzer.verify(MayPass(), [{"net": net} for net in nets], stake=1).faults
    assert "Nothing staked" in analyzer.report(MayPass(), rounds=0)._repr_html_()


@pytest.mark.parametrize(
    ("card", "action", "should"), [("5", "pass", "be +0: nothing is staked."), ("A", "play", "be +1: 'win' pays 1:1.")]
)
def test_a_wrong_net_on_no_stake_of_the_players_is_explained(card, action, should):
    rounds = [{"player": card, "actions": action, "net": 3}]
    assert analyzer.verify(MayPass(), rounds, stake=1, diagnose=False).faults[0].message.endswith(should)


def test_a_t_in_a_bets_title_is_no_ten():
    assert "Mr T is worth" in analyzer.explain(MayPass())._repr_html_()
