"""A designer's own game gets every command, and a clear error when its rules are wrong."""

import codecs
from fractions import Fraction

import pytest

import analyzer
from analyzer import GameError, Shoe
from tests.conftest import EXAMPLES, exactly, thorough

HEAD = "from analyzer import *\n\n"
GAME = """
class Toy(Game):
    def bets(self):
        return [Bet("main", "Main", Deal("player", rule, 0), {"win": 1, "lose": -1})]
"""


@pytest.mark.parametrize(("name", "edge", "places"), [("war", "2.8771", 4), ("red_dog", "2.80", 2)])
def test_the_examples_are_short_and_have_their_published_edges(name, edge, places):
    path = EXAMPLES / f"{name}.py"
    assert round(100 * analyzer.solve(analyzer.game(path)).house_edge, places) == Fraction(edge)
    assert len(path.read_text().splitlines()) <= 40


def test_red_dog_raises_on_a_spread_of_seven():
    chart = analyzer.chart(analyzer.game(EXAMPLES / "red_dog.py"))
    assert sorted(int(cell.row) for cell, plan in chart.cells.items() if plan == ("raise",)) == [7, 8, 9, 10, 11]


@pytest.mark.parametrize(
    ("name", "situation", "action", "value"),
    [
        thorough("war", "--player K --dealer K", "surrender", Fraction(-1, 2)),
        ("red_dog", "--player '2 K'", "raise", 2 * Fraction(240 - 70, 310)),
    ],
)
def test_every_command_works_with_no_further_code(command, document, tmp_path, name, situation, action, value):
    path, log, chart = EXAMPLES / f"{name}.py", tmp_path / "log.csv", tmp_path / "chart.csv"
    for verb in ("hand", "explain", "removal"):
        assert exactly(document(f"{verb} {situation}", path)["actions"][action]) == value
    ev = exactly(document("solve", path)["bets"]["main"]["ev"])
    assert command("chart", path, "-o", chart).status == 0
    assert exactly(document("grade", path, chart)["ev"]) == analyzer.formula(analyzer.game(path)).at(6) == ev
    assert exactly(document("session --rounds 3", path)["mean"]) == 3 * ev
    assert exactly(document("sweep --vary decks=6", path)["rows"][0]["bets"]["main"]["ev"]) == ev
    assert command("simulate --rounds 3000", path, "-o", log).status == 0
    assert document("verify", path, log)["verdict"] == "consistent"
    assert command("verify --rule main.lose=-1/2", path, log).status == 1
    assert all(command(verb, path).status == 0 for verb in ("games", "report", "vectors", "explain", "removal"))


def test_an_edited_file_is_never_answered_from_a_cache(tmp_path):
    path = tmp_path / "toy.py"
    for rank in (1, 10):
        rule = f"def rule(_, card):\n    return Pay('win' if card.value == {rank} else 'lose')\n"
        path.write_bytes(codecs.BOM_UTF8 + (HEAD + rule + GAME).replace("\n", "\r\n").encode())
        assert analyzer.solve(analyzer.game(path), Shoe.decks(1)).win == Fraction(4 if rank == 10 else 1, 13)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return Deal('player', rule, state)", r"Deal\('player', rule, 0\).*every line ends"),
        thorough("while True: pass", r"rule, 0\) with the card A \(line 4 of toy.py\) does not return"),
        ("return rule(state, card)", "calls itself without end"),
        ("return 1 / (card.rank - 5) and Pay('win')", r"card 5 \(line 4 of toy.py\) raises ZeroDivisionError"),
        ("return 'win'", "returns 'win', which is not a step"),
        ("return Pay('win' if card.suit == 's' else 'lose')", "Kinds.CARDS"),
        ("raise SystemExit(0)", "raises SystemExit"),
        ("return Deal('player', rule, 10 * state + card.value) if state < 1e20 else Pay('win')", "past 5,000 branches"),
        ("return (", "Line 4 of toy.py is not Python"),
    ],
)
def test_faulty_rules_get_an_error_that_names_the_state(tmp_path, monkeypatch, body, message):
    monkeypatch.setattr("analyzer.rules.user_code.MOST_SECONDS_IN_A_RULE", 1)
    monkeypatch.setattr("analyzer.engines.shoe.states.unfold.MOST_BRANCHES_OF_RULES", 5000)
    (path := tmp_path / "toy.py").write_text(f"{HEAD}def rule(state, card):\n    {body}\n{GAME}")
    with pytest.raises(GameError, match=message):
        analyzer.solve(analyzer.game(path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "defines no game"),
        ("import no_such_module", "ModuleNotFoundError"),
        ("class A(Game): pass\nclass B(Game): pass", "defines A, B"),
        ("class A(Game): pass", r"bets\(\) method"),
        ("class A(Game):\n    def bets(self): return 7", "Return a list of Bet"),
    ],
)
def test_a_file_that_holds_no_game(command, tmp_path, text, message):
    (path := tmp_path / "toy.py").write_text(HEAD + text)
    with pytest.raises(GameError, match=message):
        analyzer.game(path)
    status, out, err = command("solve", path)
    assert (status, out, err.count("\n")) == (2, "", 1)


HIGH_OR_LOW = """
from analyzer import Bet, Choose, Deal, Game, Kinds, Pay, Situation

def settle(first, sign, second):
    return Pay("win" if (second.rank - first.rank) * sign > 0 else "lose")

def guess(card):
    actions = {"higher": Deal("player", settle, card, 1), "lower": Deal("player", settle, card, -1)}
    return Choose(Situation("Card", str(card), "Guess"), actions)

class HighOrLow(Game):
    decks = 1

    def bets(self):
        paytable = {"win": 1, "lose": -1}
        blind = Deal("player", lambda first: Deal("player", settle, first, 1))
        return [Bet("main", "Guess", Deal("player", guess), paytable, Kinds.RANKS),
                Bet("blind", "Blind", blind, paytable, Kinds.RANKS)]
"""


def test_a_game_with_no_dealer(command, document, tmp_path):
    (path := tmp_path / "game.py").write_text(HIGH_OR_LOW)
    command("simulate --rounds 5000 --seats 3", path, "-o", log := tmp_path / "log.csv")
    assert document("verify", path, log)["verdict"] == "consistent"
    assert "\n8-9 " in command("chart", path).out


def test_vectors_catch_an_ace_that_is_ranked_high(tmp_path):
    (path := tmp_path / "game.py").write_text(HIGH_OR_LOW)
    game = analyzer.game(path)
    analyzer.check_vectors(game, lambda deal: 1 if deal.deck[1].rank > deal.deck[0].rank else -1, bet="blind")
    with pytest.raises(AssertionError, match="vectors fail"):
        analyzer.check_vectors(
            game, lambda deal: 1 if deal.deck[1].high_rank > deal.deck[0].high_rank else -1, bet="blind"
        )
