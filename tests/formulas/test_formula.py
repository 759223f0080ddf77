from fractions import Fraction

import pytest
import sympy

import analyzer
from analyzer import Shoe
from analyzer.formulas.formula import FIRST_DECKS
from tests.conftest import exactly, thorough

n = sympy.Symbol("n")
UNUSED_DECKS = (1, 2, 7, 1000)
BACCARAT = analyzer.game("baccarat")
BETS = [("duel", "2up"), ("pontoon", "insurance"), ("blackjack", "lucky-ladies"), ("blackjack", "buster")]
BETS += [("baccarat", "banker")]
BETS += [thorough("baccarat", bet.name) for bet in BACCARAT.chosen_bets("all") if bet.name != "banker"]


def test_2_up_and_insurance_by_hand(document):
    orders = (52 * n - 1) * (52 * n - 2)
    three, pair = (4 * n - 1) * (4 * n - 2) / orders, 3 * (4 * n - 1) * 48 * n / orders
    for line, by_hand in [
        ("duel --bet 2up", 21 * three + 4 * pair - 1),
        ("pontoon --bet insurance", 48 * n / (52 * n - 1) - 1),
    ]:
        data = document(f"formula {line} --in decks")
        assert sympy.cancel(sympy.sympify(data["expression"]) - by_hand) == 0
        assert exactly(data["limit"]) == sympy.limit(by_hand, n, sympy.oo)
        terms = sympy.series(by_hand.subs(n, 1 / n), n, 0, 4).removeO()
        assert list(map(exactly, data["series"])) == [terms.coeff(n, power) for power in range(4)]
        assert data["latex"].count(r"\frac") == 1


@pytest.mark.parametrize(("name", "bet"), BETS)
def test_a_closed_form_holds_at_deck_counts_that_it_was_not_fitted_to(name, bet):
    game = analyzer.game(name)
    formula = analyzer.formula(game, bet=bet)
    assert not any(FIRST_DECKS <= decks < 2 * FIRST_DECKS for decks in UNUSED_DECKS)
    assert [formula.at(decks) for decks in UNUSED_DECKS] == [
        analyzer.solve(game, Shoe.decks(decks), bet=bet).ev for decks in UNUSED_DECKS
    ]
    assert formula.limit == analyzer.solve(game, Shoe.decks("inf"), bet=bet).ev


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "seen"), [("duel", ""), ("duel", "A 5 5"), ("pontoon", ""), ("blackjack", "")])
def test_a_game_with_decisions_is_played_by_the_stated_chart(tmp_path, name, seen):
    game = analyzer.game(name)
    formula = analyzer.formula(game, game.shoe.without(seen))
    analyzer.save(formula.chart, path := tmp_path / "chart.csv")
    for decks in (1, 9):
        assert formula.at(decks) == analyzer.solve(game, Shoe.decks(decks).without(seen), strategy=path).ev


def test_a_long_form_is_shown_as_its_limit_and_first_terms(command):
    out = " ".join(command("formula pontoon").out.split())
    assert all(words in out for words in ("too long to read", "/n**3 + ...", "the chart for 6 decks"))
    assert len(out) < 2000


def test_the_fair_payout_of_the_tie_from_its_published_count(document):
    tie = Fraction(475_627_426_473_216, 4_998_398_275_503_360)
    data = document("formula baccarat --in tie_pays")
    assert exactly(data["payout"]) == 1 / tie - 1
    assert sympy.sympify(data["expression"]).subs("tie_pays", 9) == 10 * tie - 1
    assert exactly(document("formula baccarat --bet tie --in tie --edge 2%")["payout"]) == Fraction("0.98") / tie - 1


@pytest.mark.parametrize(("rule", "edge"), [("trick_pays", 0), ("trick_pays", Fraction(1, 50)), ("main.win", 0)])
def test_the_payout_allows_for_play_changing_with_it(rule, edge):
    game = analyzer.game("pontoon")
    formula = analyzer.formula(game, variable=rule, edge=edge)
    assert formula.at(formula.present) == analyzer.solve(game).ev
    assert analyzer.solve(game.with_rules(**{rule: formula.payout})).ev == -edge > formula.at(formula.payout)


def test_an_edge_that_no_payout_gives_is_said_to_be_so(command):
    assert "No allowed value of commission" in command("formula baccarat --in commission --edge 90%").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("duel --shoe 4,4,4,4,4,4,4,4,4,15", "whole decks"),
        ("duel --edge 1%", "--in"),
        ("duel --in pair_pay", "Did you mean 'pair_pays'"),
        ("duel --bet main --in pair_pays", "changes nothing"),
        ("duel --terms 500", "--terms"),
        ("duel --in pair_pays --edge 2", "2%"),
    ],
)
def test_refusals(command, line, message):
    status, _, err = command(f"formula {line}")
    assert (status, message in err) == (2, True)


def test_a_formula_too_large_is_refused_with_the_flag(command, monkeypatch):
    monkeypatch.setattr("analyzer.formulas.formula.MOST_FORMULA_WORK", 1000)
    assert "--bet" in command("formula pontoon").err
