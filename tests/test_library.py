"""The library is as good as the command line: its results travel, and its messages and its manual speak Python."""

import ast
import csv
import inspect
import json
import pickle
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import analyzer
from analyzer import AnalyzerError, OutputError, Shoe
from analyzer.output.formats import offered_for
from analyzer.saving import view_of
from tests.conftest import ROOT

#: Nothing in its rules can be pickled: they are made of functions that have no name outside `bets`.
GAME_FILE = """
from analyzer import Amount, Bet, Choose, Deal, Game, Pay, Showdown, Situation

class HighCard(Game):
    decks = 1
    win_pays = Amount(1, "What a win pays")

    def bets(self):
        house = Deal("dealer", lambda card: card.value)

        def settle(mine, his):
            return Pay("win" if mine > his else "lose", 2)

        def decide(card):
            actions = {"fold": Pay("lose"), "play": Showdown(house, settle, card.value)}
            return Choose(Situation("Cards", str(card), "Action"), actions)

        return [Bet("main", "Main bet", Deal("player", decide), {"win": self.win_pays, "lose": -1})]
"""
DECK = [4] * 9 + [16]
FUNCTIONS = {name: each for name in analyzer.__all__ if inspect.isfunction(each := getattr(analyzer, name))}


def always_play(game):
    return dict.fromkeys(analyzer.chart(game).cells, "play")


def log_of(game):
    simulation = analyzer.simulate(game, 300)
    return [dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows()]


def splitting():
    return analyzer.game("blackjack", max_hands=2), Shoe.decks(1)


#: Each starts with the name of the function that it calls.
RESULTS = {
    "game": lambda game: game.with_rules(win_pays=2),
    "list_games": lambda game: analyzer.list_games(),
    "solve": analyzer.solve,
    "solve in floats": lambda game: analyzer.solve(game).in_floats(),
    "solve by a strategy": lambda game: analyzer.solve(game, strategy=always_play(game)),
    "solve with splits": lambda game: analyzer.solve(*splitting()),
    "solve_all": analyzer.solve_all,
    "solve_round": lambda game: analyzer.solve_round(analyzer.game("duel"), [1, 2], Shoe.decks("inf")),
    "solve_many": lambda game: analyzer.solve_many(game, [DECK, [1] * 10]),
    "q_table": lambda game: analyzer.q_table(analyzer.game("gymnasium")),
    "hand": lambda game: analyzer.hand(game, player="9"),
    "chart": analyzer.chart,
    "chart of bets": lambda game: analyzer.chart(analyzer.game("baccarat"), exact=False),
    "read_chart": lambda game: analyzer.read_chart(game, lambda spot: "play"),
    "grade": lambda game: analyzer.grade(game, always_play(game)),
    "report": analyzer.report,
    "dealer": analyzer.dealer,
    "chart with indices": lambda game: analyzer.chart(game, tags="hi-lo"),
    "explain": analyzer.explain,
    "explain a hand": lambda game: analyzer.explain(game, player="9"),
    "formula": analyzer.formula,
    "formula in a payout": lambda game: analyzer.formula(game, variable="win_pays"),
    "session": lambda game: analyzer.session(game, 3, bankroll=2),
    "session in floats": lambda game: analyzer.session(game, 5000, bankroll=50),
    "removal": lambda game: analyzer.removal(game, tags="hi-lo"),
    "count": lambda game: analyzer.count(game, tags="hi-lo"),
    "removal for a hand": lambda game: analyzer.removal(game, player="5"),
    "sweep": lambda game: analyzer.sweep(game, vary={"win_pays": [1, 2]}, shoes=[DECK, [1, 2]]),
    "simulate": lambda game: analyzer.simulate(game, 50, strategy=always_play(game), progress=lambda *_: None),
    "long_run": lambda game: analyzer.long_run(game, 0.5),
    "vectors": analyzer.vectors,
    "verify": lambda game: analyzer.verify(game, log_of(game)),
    "verify_totals": lambda game: analyzer.verify_totals(game, rounds=1000, mean=0),
    "assert_consistent": lambda game: analyzer.assert_consistent(game, log_of(game)),
}


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    (path := tmp_path_factory.mktemp("library") / "high_card.py").write_text(GAME_FILE)
    return analyzer.game(path)


@pytest.fixture
def saved(tmp_path):
    def call(result, format_):
        analyzer.save(result, path := tmp_path / "saved", format_)
        return path.read_bytes()

    return call


def test_every_function_that_has_a_result_is_tried():
    assert {name.split()[0] for name in RESULTS} == FUNCTIONS.keys() - {"save", "save_log", "check_vectors"}


@pytest.mark.one_quick_case
@pytest.mark.parametrize("name", RESULTS)
def test_a_result_has_the_same_figures_after_pickling(name, game, saved):
    result = RESULTS[name](game)
    fresh = pickle.dumps(result)
    expected = {format_: saved(result, format_) for format_ in ("json", "csv", "text")}
    assert json.loads(expected["json"])["format_version"] == 1
    # Saving has worked out the lazy figures, and they must not stand in the way either.
    for pickled in (fresh, pickle.dumps(result)):
        copy = pickle.loads(pickled)
        assert type(copy) is type(result)
        assert {format_: saved(copy, format_) for format_ in expected} == expected


@pytest.mark.parametrize("name", ["list_games", "solve_round", "solve_many", "q_table", "vectors"])
def test_a_result_with_no_game_of_its_own_in_every_format(name, game, saved):
    result = RESULTS[name](game)
    assert all(len(saved(result, format_)) > 30 for format_ in offered_for(view_of(result)))


def test_saved_values_and_vectors_are_those_given(game, saved, command):
    assert saved(np.array([0.25, -0.5]), "csv") == b"row,ev\n0,0.25\n1,-0.5\n"
    assert saved(analyzer.vectors(analyzer.game("duel")), "csv").decode() == command("vectors duel --format csv").out
    round_ = analyzer.Round((Fraction(2),), Fraction(-1, 4), Fraction(3), Fraction(-1, 5))
    assert list(csv.reader(saved(round_, "csv").decode().splitlines()))[1] == ["round", "ev", "-0.25", "-1/4", ""]


@pytest.mark.parametrize("thing", [3, "text", {}, [1], np.zeros((2, 2))], ids=repr)
def test_what_is_no_result_is_not_saved(thing, saved):
    with pytest.raises(OutputError, match="cannot be saved"):
        saved(thing, "json")


@pytest.mark.thorough
def test_a_result_is_unpickled_in_a_process_that_never_saw_its_game_file(game):
    """Of the 52 * 51 deals, 4 * 4 * 36 + 16 * 36 win. Each wins or loses 2."""
    pickled = pickle.dumps(analyzer.solve(game, strategy=always_play(game)))
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).ev)"
    run = subprocess.run([sys.executable, "-c", program], input=pickled, capture_output=True, cwd=ROOT, check=True)
    assert Fraction(run.stdout.decode()) == 4 * Fraction(4 * 4 * 36 + 16 * 36, 52 * 51) - 2


def test_a_pickle_holds_no_graph():
    chart = analyzer.chart(*splitting(), exact=False)
    assert chart.ev <= chart.optimal_ev + 1e-4
    assert len(pickle.dumps(chart)) < 200_000
    with pytest.raises(TypeError):
        pickle.loads(pickle.dumps(chart)).cells["any"] = ()


def test_a_copy_of_a_sweep_has_rows_of_its_own(game, tmp_path):
    sweep = analyzer.sweep(game, vary={"decks": [1, 2]}, journal=tmp_path / "journal")
    first, second = (pickle.loads(pickle.dumps(sweep)) for _ in range(2))
    values = [row.bets for row in sweep]
    first.discard()
    assert (tmp_path / "journal").exists()
    sweep.discard()
    assert [row.bets for row in second] == values


def test_an_unpickled_simulation_deals_the_same_rounds(game):
    simulation = analyzer.simulate(game, 20, seed=5)
    assert list(pickle.loads(pickle.dumps(simulation)).rows()) == list(simulation.rows())


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda game: analyzer.explain(game, depth=0), "depth="),
        (lambda game: analyzer.formula(game, edge="2%"), "variable="),
        (lambda game: analyzer.formula(game, variable="nothing"), "variable="),
        (lambda game: analyzer.formula(game, variable="win_pays", edge=7), "edge="),
        (lambda game: analyzer.formula(game, terms=0), "terms="),
        (lambda game: analyzer.formula(game, Shoe.from_counts([1] * 10)), "Shoe.decks"),
        (lambda game: analyzer.session(game, 0), "rounds="),
        (lambda game: analyzer.session(game, 1, bankroll=-1), "bankroll="),
        (lambda game: analyzer.removal(game, tags=[1]), "Shoe.from_counts"),
        (lambda game: analyzer.removal(game, tags="ko", player="5"), "tags="),
        (lambda game: analyzer.sweep(game), "vary="),
        (lambda game: analyzer.sweep(game, vary={"decks": []}), "vary="),
        (lambda game: analyzer.sweep(game, vary={"decks": [1]}, shoes=[DECK]), "shoes="),
        (lambda game: analyzer.save(game, "rules.doc"), "format="),
    ],
)
def test_a_message_names_the_argument_and_not_the_flag(call, named, game):
    with pytest.raises(AnalyzerError, match=re.escape(named)) as raised:
        call(game)
    assert "--" not in str(raised.value)


@pytest.mark.parametrize("folder", ["studies", "render"])
def test_no_flag_is_written_into_a_message(folder):
    """A flag may stand in a call of `argument`, in a docstring, or in a key that sweeps' journals store."""
    found = []
    for path in (ROOT / "analyzer" / folder).rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "argument"]
        allowed = {inner for call in calls for inner in ast.walk(call)}
        allowed |= {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in allowed]
        found += [text for text in texts if re.search(r"--[a-z]", text)]
    assert set(found) <= {"values for --vary", "arithmetic (--fast)"}


@pytest.mark.parametrize("function", [analyzer.hand, analyzer.explain, analyzer.removal])
@pytest.mark.parametrize(("keyword", "value"), [("fast", True), ("decks", 2), ("chart", "mine.csv")])
def test_an_unknown_keyword_is_named_and_not_read_as_cards(function, keyword, value, game):
    with pytest.raises(AnalyzerError, match=keyword) as raised:
        function(game, player="9", **{keyword: value})
    assert "is not a card" not in str(raised.value)


def manual():
    return (ROOT / "docs" / "library.md").read_text("utf-8")


def test_the_manual_has_an_entry_for_every_public_name():
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", manual(), re.MULTILINE))
    assert set(analyzer.__all__) - set(re.findall(r"`(\w+)[`(]", first_cells)) == set()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_manual_gives_a_functions_parameters_and_says_what_each_means(name):
    signature = inspect.signature(FUNCTIONS[name])
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    written = str(inspect.Signature(bare)).replace("'", '"')
    assert f"| `{name}{written}` |" in manual()
    prose = manual().replace(written, "")
    assert [each for each in signature.parameters if not re.search(rf"`\**{each}[`=]", prose)] == []
