"""A designer's chart is read back from every format, whatever he calls its blocks, rows, columns and actions."""

import random
from fractions import Fraction

import pytest

import analyzer
from analyzer import Bet, Choose, Deal, Game, Pay, Situation
from tests.conftest import thorough
from tests.strategies.cases import one_in
from tests.strategies.test_chart_vocabulary import GAMES, Reach18

FORMATS = ("csv", "json", "xlsx", "md", "txt")
NAMES = [
    "", " ", "-", "+", "--", "?", "#", "*", "=", "|", "/", "\\", '"', "'", ",", ";", ":", "♠", "ß", "高い", "none",
    "N/A", "no", "yes", "true", "0", "1", "2", "3", "07", "1.0", "1,0", "1-2", "2+", "4/8/26", "5 May", "100",
    "a", "A", "T", "10", "8,8", "8 8", "low card", "low  card", "x 1", "x 2", "X 1", "Hard", "soft 18", "Pairs",
    "=go", "-2+3", "+1", "-1", "@me", "*hot*", "_x_", "# 1", "`x`", "[1.5]", "[[x", "{1}", "<b>", "$5", "a&b",
    "<r>x</r>", "a|b", "a;b;c", "a, b", 'say "hi"', "it's", "a / b", "hit/stand", "go(x>=1)", "S = split",
    "x: y", "a\\b", "a\tb", "two\nlines", "\x1b[31mred", "Late surrender", "surrender", "unload", "hit", "stay",
    "draw", "double", "offers", "game", "format_version", "legend", "Insurance: never", "About this chart",
    "long " * 50, "Action", "Chart", "Hand", "Whenever these seven wordy words together finish.",
]  # fmt: skip


def designed(blocks=("Cards",), rows=("low", "high"), columns=("Action",), actions=("play", "fold"), seed=0):
    """Each cell has a best action that is drawn at random. Some cells never arise."""
    draw = random.Random(seed)
    places = [Situation(block, row, column) for block in blocks for row in rows for column in columns]
    best = {cell: draw.choice(actions) for cell in draw.sample(places, min(len(places), 10))}

    def choose(card):
        cell = list(best)[card.value % len(best)]
        return Choose(cell, {name: Pay("win", Fraction(1 + (name == best[cell]), 2)) for name in actions})

    bets = [Bet("main", "Main", Deal("player", choose), {"win": 1})]
    return type("Own", (Game,), {"bets": lambda _: bets})(), {cell: (move,) for cell, move in best.items()}


def assert_read_back(game, best, folder):
    ours = analyzer.chart(game, exact=False)
    assert dict(analyzer.read_chart(game, ours, exact=False).cells) == best
    for format_ in FORMATS:
        analyzer.save(ours, path := folder / f"chart.{format_}")
        assert dict(analyzer.read_chart(game, path, exact=False, save_layout=folder / "l.toml").cells) == best, format_
        assert dict(analyzer.read_chart(game, folder / "l.toml", exact=False).cells) == best, format_


@pytest.mark.parametrize(
    "names",
    one_in(
        3,
        [
            {"blocks": [""]},
            {"columns": [""]},
            {"blocks": [""], "rows": [""], "columns": [""]},
            {"blocks": ["", "On a tie"], "columns": ["", "dealer shows an ace"]},
            {"columns": ["low card", "high card"], "actions": ["go to war", "give up"]},
            {"rows": ["none", "a", "A"], "actions": ["=go", "none"]},
            {"blocks": ["Late surrender"], "actions": ["surrender", "unload"]},
            {"rows": ["level 1", "level 2", "level 3", "level 100"], "actions": ["0", "1"]},
        ],
    ),
    ids=str,
)
def test_blank_and_odd_names(tmp_path, names):
    assert_read_back(*designed(**names), tmp_path)


@pytest.mark.parametrize("seed", [*range(5), *map(thorough, range(5, 150))])
def test_names_drawn_at_random(tmp_path, seed):
    draw = random.Random(seed)
    blocks, rows, columns = (draw.sample(NAMES, draw.randint(1, most)) for most in (2, 5, 3))
    actions = draw.sample([name for name in NAMES if name.strip()], draw.randint(2, 3))
    assert_read_back(*designed(blocks, rows, columns, actions, seed), tmp_path)


@pytest.mark.parametrize("game", one_in(4, GAMES), ids=lambda game: type(game).__name__)
def test_a_game_of_totals_with_merged_rows(tmp_path, game):
    assert_read_back(game, dict(analyzer.chart(game, exact=False).cells), tmp_path)


def test_an_edited_cell_is_read_and_a_slip_is_named(tmp_path):
    game, best = designed(blocks=[""], rows=["low"], columns=[""], actions=["go to war", "give up"])
    analyzer.save(analyzer.chart(game), path := tmp_path / "chart.txt")
    ((cell, (move,)),), text = best.items(), path.read_text()
    other = "give up" if move == "go to war" else "go to war"
    path.write_text(text.replace(move, other))
    assert analyzer.read_chart(game, path).cells[cell] == (other,)
    path.write_text(text.replace(move, "go home"))
    with pytest.raises(analyzer.ChartError, match="'go home' is no action"):
        analyzer.read_chart(game, path)


@pytest.mark.thorough
def test_a_block_added_to_a_chart_of_totals_is_read(tmp_path):
    game = Reach18()
    analyzer.save(analyzer.chart(game), path := tmp_path / "chart.csv")
    path.write_text(f"Surrender,9,10,A\n20,N,Y,N\n19,N,N,N\n\n{path.read_text()}")
    assert analyzer.read_chart(game, path).cells[Situation("Hard", "20", "T")] == ("surrender", "stand")
