"""One strategy on many shoes, which is a polynomial, against solving each shoe under it."""

import numpy as np
import pytest

import analyzer
from analyzer import ChartError, Shoe, StudyError
from analyzer.solver import many, polynomial
from tests.conftest import ROOT, exactly, thorough

CHART = ROOT / "tests/inputs/charts/chart-double-down-slash.csv"


def shoes(count, size=80):
    return np.random.default_rng(count).multivariate_hypergeometric(Shoe.decks(6).counts(), size, count)


def one_by_one(game, rows, strategy):
    return [analyzer.solve(game, Shoe.from_counts(row), strategy=strategy, exact=False).ev for row in rows]


@pytest.mark.parametrize("name", ["duel", "pontoon", "blackjack", thorough("pontoon-prague")])
def test_a_chart(name):
    game, rows = analyzer.game(name), shoes(19)
    chart = analyzer.chart(game, exact=False)
    values = analyzer.solve_many(game, rows, strategy=chart)
    assert values[::6] == pytest.approx(one_by_one(game, rows[::6], chart), abs=1e-12)
    assert (analyzer.solve_many(game, rows, strategy=chart, jobs=2) == values).all()


@pytest.mark.parametrize(
    "strategy", [CHART, lambda total, up, soft: "stand" if total > 16 else "hit"], ids=["file", "function"]
)
def test_anything_that_solve_takes(strategy):
    game, rows = analyzer.game("blackjack", max_hands=2), shoes(2)
    assert analyzer.solve_many(game, rows, strategy=strategy) == pytest.approx(
        one_by_one(game, rows, strategy), abs=1e-12
    )


@pytest.mark.parametrize("splits", ["cdz", "cdp1"])
def test_a_solution_is_best_in_its_own_shoe_and_no_other(splits):
    game, rows = analyzer.game("blackjack", max_hands=2), shoes(3)
    solution = analyzer.solve(game, Shoe.from_counts(rows[0]), splits=splits)
    values = analyzer.solve_many(game, rows, strategy=solution)
    assert values[0] == pytest.approx(solution.ev, abs=1e-12)
    assert (values[1:] < analyzer.solve_many(game, rows[1:], splits=splits) - 1e-5).all()


def test_a_solution_plays_cards_that_its_own_shoe_lacked():
    game = analyzer.game("pontoon")
    solution = analyzer.solve(game, Shoe.from_counts([24, 24, 24, 24, 0, 24, 24, 24, 24, 96]))
    (value,) = analyzer.solve_many(game, [game.shoe], strategy=solution)
    assert -0.02 < value - analyzer.solve(game).ev < 0


def test_a_solution_under_other_rules_of_play_is_refused():
    solution = analyzer.solve(analyzer.game("pontoon", max_doubles=1))
    with pytest.raises(ChartError, match="other rules of play"):
        analyzer.solve_many(analyzer.game("pontoon"), shoes(1), strategy=solution)


def test_a_polynomial_that_is_too_large_gives_way_to_solving_each_shoe(monkeypatch):
    game, rows = analyzer.game("duel", qualifies_at=14), shoes(3)
    monkeypatch.setattr(polynomial, "MOST_PAIRS", 0)
    monkeypatch.setattr(many, "value_shoes", None)
    chart = analyzer.chart(game)
    assert analyzer.solve_many(game, rows, strategy=chart) == pytest.approx(one_by_one(game, rows, chart), abs=1e-12)


@pytest.mark.parametrize("arithmetic", ["", "--fast"])
def test_a_sweep_plays_the_chart_at_every_table(arithmetic, document, tmp_path):
    rows = shoes(2)
    (path := tmp_path / "shoes.csv").write_text("\n".join([*(",".join(map(str, row)) for row in rows), "0," * 9 + "3"]))
    data = document(f"sweep blackjack --vary max_hands=1,2 {arithmetic} --shoes", path, "--strategy", CHART)
    assert ["error" in row for row in data["rows"]] == [False, False, True] * 2
    for row in data["rows"]:
        if "error" not in row:
            game, ev = analyzer.game("blackjack", **row["rules"]), row["bets"]["main"]["ev"]
            expected = analyzer.solve(game, Shoe.from_counts(row["shoe"]["counts"]), strategy=CHART).ev
            assert ev["value"] == pytest.approx(expected, abs=1e-12)
            assert arithmetic or exactly(ev) == expected


def test_a_journal_is_not_resumed_under_another_way_of_playing(tmp_path):
    game = analyzer.game("pontoon")

    def sweep(**play):
        rows = analyzer.sweep(game, shoes=shoes(2), exact=False, journal=tmp_path / "journal", **play)
        return [row.bets for row in rows]

    assert sweep(splits="cdp1") == sweep(splits="cdp1")
    with pytest.raises(StudyError, match="other ways to play splits"):
        sweep()
    with pytest.raises(StudyError, match="other strategies"):
        sweep(splits="cdp1", strategy=analyzer.chart(game))
