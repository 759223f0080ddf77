"""The two conventions for playing split hands, through every command."""

import pickle

import numpy as np
import pytest

import analyzer
from analyzer import RuleError, Shoe
from analyzer.cli.commands import cli
from analyzer.engines.shoe.kernels.arrays import FREE, SPLIT, UNVALUED
from analyzer.engines.shoe.model import model_of
from analyzer.engines.shoe.solved import evaluate_round
from analyzer.engines.shoe.solver.arithmetic import LARGEST_SUM
from analyzer.engines.shoe.splits.coefficients import hand_coefficients, mean_coefficients, pair_coefficients
from analyzer.support.limits import MOST_SPLIT_HANDS
from analyzer.support.progress import listening
from tests.conftest import ROOT, exactly, thorough

TABLE = "blackjack --decks 1 --rule double_on=9-11 --rule max_hands=2 --rule insurance=false"
GAME = analyzer.game("blackjack", double_on="9-11", max_hands=2, insurance=False)
#: The peer's values for that table, from tests/figures; and those of splitting 2,2 against a 6.
CDP1_VALUE = 9.3380115902486356e-05
SPLIT_TWOS = {"cdz": 0.258650, "cdp1": 0.265594}
CHART = ROOT / "tests/inputs/charts/chart-double-down-slash.csv"

#: By command: its arguments, and where its output has the value of perfect play.
PERFECT_PLAY = {
    "solve": ("", lambda data: data["bets"]["main"]["ev"]),
    "chart": ("", lambda data: data["optimal_ev"]),
    "grade": (str(CHART), lambda data: data["optimal_ev"]),
    "report": ("--fast", lambda data: data["bets"]["main"]["ev"]),
    "simulate": ("--rounds 100 --summary", lambda data: data["ev"]),
    "session": ("--rounds 1 --fast", lambda data: data["mean"]),
    "removal": ("--fast", lambda data: data["bets"]["main"]["ev"]),
    "explain": ("--fast", lambda data: data["tree"]["value"]),
    "sweep": ("--vary blackjack_pays=3/2", lambda data: data["rows"][0]["bets"]["main"]["ev"]),
}


def test_every_command_that_chooses_a_play_takes_the_flag():
    without = {name for name, each in cli.commands.items() if "splits" not in [flag.name for flag in each.params]}
    assert without == {"games", "vectors", "dealer"}


@pytest.mark.thorough
@pytest.mark.parametrize("name", PERFECT_PLAY)
def test_a_command_plays_by_the_method_and_names_it(name, document, command):
    arguments, value_in = PERFECT_PLAY[name]
    line = f"{name} {TABLE} {arguments} --splits cdp1"
    assert value_in(document(line))["value"] == pytest.approx(CDP1_VALUE, abs=1e-12)
    assert "CDP1" in command(line).out


def test_a_formula_in_a_payout_plays_by_the_method():
    formula = analyzer.formula(GAME, Shoe.decks(1), variable="blackjack_pays", splits="cdp1")
    assert formula.at(GAME.blackjack_pays) == pytest.approx(CDP1_VALUE, abs=1e-12)


@pytest.mark.thorough
def test_a_log_is_held_against_the_method(document, command, tmp_path):
    log = tmp_path / "log.csv"
    assert command(f"simulate {TABLE} --rounds 200000 --splits cdp1 -o", log).status == 0
    own, other = (document(f"verify {TABLE} --splits {method}", log) for method in ("cdp1", "cdz"))
    assert own["verdict"] == other["verdict"] == "consistent"
    assert own["mistakes"] == []
    assert own["strategy_ev"]["value"] == pytest.approx(CDP1_VALUE, abs=1e-12)


@pytest.mark.parametrize("name", ["hand", "explain"])
@pytest.mark.parametrize("method", SPLIT_TWOS)
def test_the_json_has_both_values_where_they_differ(name, method, command, document):
    line = f"{name} {TABLE} --player 2,2 --dealer 6 --splits {method}"
    data, text = document(line), command(line).out
    assert data["splits"] == method
    assert round(data["actions"]["split"]["value"], 6) == SPLIT_TWOS[method]
    assert {name: round(value["value"], 6) for name, value in data["split_values"].items()} == SPLIT_TWOS
    assert [each for each, value in SPLIT_TWOS.items() if f"{value:+.6f}" in text] == [method]


def test_one_value_is_shown_where_they_agree(command, document):
    line = f"hand {TABLE} --player A,A --dealer 6"  # Split aces get one card each, so there is nothing to choose.
    assert document(line)["split_values"] is None
    assert "CDP1" not in command(line).out


def test_the_hands_after_a_split_follow_cdp1_and_say_so(document):
    left = Shoe.decks(1).without("2 2 6")
    hands = [document(f"hand {TABLE} --player 2,{card} --dealer 6 --after split --splits cdz") for card in "A23456789T"]
    values = [exactly(data["actions"][data["best"]]) for data in hands]
    assert round(float(2 * np.dot(values, left.counts()) / left.size), 6) == SPLIT_TWOS["cdp1"]
    assert all(data["splits"] == "cdp1" and "CDP1" in " ".join(data["notes"]) for data in hands)


def test_a_pair_that_may_not_be_split_again_is_an_ordinary_hand():
    assert "split" not in analyzer.hand(GAME, player="8 8", dealer="6", after="split").actions
    played_on = analyzer.hand(analyzer.game("blackjack"), player="2 2 5", dealer="6", after="split")
    assert (played_on.after, list(played_on.actions)) == (("split", "hit"), ["stand", "hit"])


def test_a_pickled_solution_keeps_its_method():
    solution = pickle.loads(pickle.dumps(analyzer.solve(GAME, Shoe.decks(1), splits="CDP1")))
    assert (solution.split_method, solution.ev) == ("cdp1", pytest.approx(CDP1_VALUE, abs=1e-12))


def test_an_unknown_method_is_refused_even_without_splits(command):
    with pytest.raises(RuleError, match=r"splits= cannot be 'cdp'\. Did you mean 'cdp1'"):
        analyzer.solve(analyzer.game("baccarat"), splits="cdp")
    assert "--splits cannot be 'worst'" in command("chart duel --splits worst").err


def test_no_sum_outgrows_the_moduli():
    for most in range(2, MOST_SPLIT_HANDS + 1):
        tables = (
            mean_coefficients(most),
            pair_coefficients(most),
            hand_coefficients(most, lambda hands: hands),
        )
        assert sum(np.abs(table).sum() for table in tables) < LARGEST_SUM


@pytest.mark.parametrize("method", ["cdz", "cdp1"])
@pytest.mark.parametrize("name", ["blackjack", thorough("pontoon-prague")])
def test_the_splits_that_a_bound_rules_out_change_no_choice_and_no_value(name, method):
    game, random = analyzer.game(name), np.random.default_rng(3)
    graph = model_of(game, splits=method).graph
    every_action = np.full(len(graph.table.states), FREE, np.int8)
    is_split, skipped = graph.nodes.operation[graph.nodes.state] == SPLIT, 0
    is_needed = np.isin(graph.nodes.state, graph.without_wagers.order)
    for size in (30, 45, 80, 300):
        shoe = Shoe.from_counts(random.multivariate_hypergeometric(Shoe.decks(6).counts(), size))
        quick, full = (
            evaluate_round(model_of(game, splits=method), shoe, exact=False, strategy=strategy)
            for strategy in (None, every_action)
        )
        valued = quick.choices != FREE
        assert (quick.choices[valued] == full.choices[valued]).all()
        assert quick.value(graph.root) == full.value(graph.root)
        skipped += (is_split & is_needed & (quick.values == UNVALUED)).sum()
    assert skipped > 50


def test_the_variance_tells_its_progress_on_one_core():
    told = []
    with listening(lambda *done: told.append(done)):
        assert analyzer.solve(GAME, Shoe.from_counts("0,0,0,0,0,0,0,8,8,8")).variance > 0
    assert told[-1][0] == told[-1][1]
