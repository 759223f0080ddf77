"""One strategy on many shoes, which is a polynomial, against solving each shoe under it."""

from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import Bet, ChartError, Choose, Deal, Game, Kinds, Pay, Shoe, Showdown, Situation, Split, StudyError
from analyzer.engines.shoe import polynomial
from analyzer.engines.shoe.many_shoes import values as many
from analyzer.solving.solution import solved_of
from tests.conftest import ROOT, exactly, thorough

CHART = ROOT / "tests/inputs/charts/chart-double-down-slash.csv"
STAKES = (("stay", 1), ("raise", 2))


def shoes(count, size=80):
    return np.random.default_rng(count).multivariate_hypergeometric(Shoe.decks(6).counts(), size, count)


def one_by_one(game, rows, strategy):
    return [analyzer.solve(game, Shoe.from_counts(row), strategy=strategy, exact=False).ev for row in rows]


@pytest.mark.parametrize("name", ["gymnasium", *map(thorough, ["duel", "pontoon", "blackjack", "pontoon-prague"])])
def test_a_chart(name):
    game, rows = analyzer.game(name), shoes(19)
    chart = analyzer.chart(game, exact=False)
    values = analyzer.solve_many(game, rows, strategy=chart)
    assert values[::6] == pytest.approx(one_by_one(game, rows[::6], chart), abs=1e-12)
    assert (analyzer.solve_many(game, rows, strategy=chart, jobs=2) == values).all()


@pytest.mark.parametrize(
    "strategy", [thorough(CHART), lambda total, up, soft: "stand" if total > 16 else "hit"], ids=["file", "function"]
)
def test_anything_that_solve_takes(strategy):
    game, rows = analyzer.game("blackjack", max_hands=2), shoes(2)
    assert analyzer.solve_many(game, rows, strategy=strategy) == pytest.approx(
        one_by_one(game, rows, strategy), abs=1e-12
    )


@pytest.mark.parametrize("splits", ["cdz", thorough("cdp1")])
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


@pytest.mark.parametrize(
    ("name", "rules", "decks"),
    [
        ("baccarat", {}, 8),
        ("baccarat", {"tie.tie": "1000001/7"}, 10_000),
        pytest.param("blackjack", {}, 6, marks=pytest.mark.thorough),
    ],
)
def test_many_shoes_in_fractions(name, rules, decks):
    game = analyzer.game(name, **rules)
    rows = np.random.default_rng(1).multivariate_hypergeometric(Shoe.decks(decks).counts(), 30 * decks, 9)
    listed = list(map(Shoe.from_counts, rows))
    for bet in game.chosen_bets():
        solved = solved_of(analyzer.solve(game, bet=bet.name))
        many_shoes = solved.engine.many_shoes
        together = many_shoes.value_shoes(listed, many_shoes.fixed_play(solved), exact=True)
        apart = [many_shoes.value_shoes([shoe], many_shoes.fixed_play(solved), exact=True)[0] for shoe in listed]
        assert together == apart
        assert all(isinstance(value.ev, Fraction) for value in together)


def test_a_polynomial_that_is_too_large_gives_way_to_solving_each_shoe(monkeypatch):
    game, rows = Totals(), [[4] * 13, [2] * 12 + [9], range(3, 16)]
    monkeypatch.setattr(polynomial, "MOST_PAIRS", 0)
    monkeypatch.setattr(many, "value_shoes", None)
    chart = analyzer.chart(game)
    assert analyzer.solve_many(game, rows, strategy=chart) == pytest.approx(one_by_one(game, rows, chart), abs=1e-12)


@pytest.mark.parametrize("arithmetic", ["", thorough("--fast")])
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


def test_a_strategy_is_never_ignored_or_filled_in():
    game, no_aces = analyzer.game("blackjack", max_hands=1), [0, 9, 9, 9, 9, 9, 9, 9, 9, 40]
    with pytest.raises(ChartError, match="solution of baccarat"):
        analyzer.solve_many(game, shoes(1), strategy=analyzer.solve(analyzer.game("baccarat")))
    with pytest.raises(analyzer.FileError):
        analyzer.solve_many(game, shoes(1), bet="buster", strategy="no such file.csv")
    chart = analyzer.chart(game, Shoe.from_counts(no_aces))
    assert analyzer.solve_many(game, [no_aces], strategy=chart) == pytest.approx([chart.ev], abs=1e-12)
    with pytest.raises(ChartError, match="no action"):
        analyzer.solve_many(game, [no_aces, [4] * 9 + [16]], strategy=chart)


class Totals(Game):
    """Its rows 2 to 10 are both totals and the cards of pairs, and tens are told from pictures."""

    decks = 1

    def bets(self):
        return [Bet("main", "Main bet", Deal("player", self.first), {"win": 1, "lose": -1}, Kinds.RANKS)]

    def first(self, card):
        return Deal("player", self.second, card, True)

    def second(self, first, may_split, card):
        total = first.high_rank + card.high_rank
        actions = {name: Showdown(Deal("dealer", rank_of), self.settle, total, stake) for name, stake in STAKES}
        if not (may_split and first == card):
            return Choose(Situation("Totals", str(total), "Move"), actions)
        hand = Deal("player", self.second, first, False)
        return Choose(Situation("Pairs", str(card), "Move"), actions | {"divide": Split(card, hand, hand, 3)})

    def settle(self, total, stake, dealer):
        return Pay("win" if total > dealer + 6 else "lose", stake)


def rank_of(card):
    return card.high_rank


def test_a_game_files_own_chart_serves_as_its_strategy(tmp_path):
    game = Totals()
    chart = analyzer.chart(game)
    analyzer.save(chart, path := tmp_path / "chart.csv")
    for strategy in (chart, path):
        assert analyzer.solve(game, strategy=strategy).ev == chart.ev
        assert analyzer.solve_many(game, [[4] * 13], strategy=strategy) == pytest.approx([chart.ev], abs=1e-12)


class AlwaysSplit(Totals):
    """A pair is split without asking, so no action has the role of a split."""

    def second(self, first, may_split, card):
        choice = super().second(first, may_split, card)
        return dict(choice.actions).get("divide", choice)


def test_a_sweep_knows_of_a_split_that_is_no_choice(tmp_path):
    def sweep(**play):
        return analyzer.sweep(AlwaysSplit(), shoes=[[4] * 13], exact=False, journal=tmp_path / "journal", **play)

    sweep()
    with pytest.raises(StudyError, match=r"other ways to play splits\. Give splits='best'"):
        sweep(splits="cdz")
    assert sweep(splits="cdz", restart=True).notes
