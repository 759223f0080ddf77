"""A list of index plays, beside a chart or alone. Each is held to the same chart with its indices in the cells."""

import json

import pytest

import analyzer
from analyzer import ChartError
from tests.strategies.test_chart_layouts import GRID, SAMPLES, markdown, write
from tests.strategies.test_reading_charts import GAME, as_csv, book

__all__ = ["write"]

CHART = as_csv(GRID)
#: From the Illustrious 18 and the Fab 4: hand, up card, index, the play below it, and that from it upward.
PLAYS = [
    ("12", "2", 3, "hit", "stand"),
    ("13", "2", -1, "hit", "stand"),
    ("11", "A", 1, "hit", "double"),
    ("10,10", "5", 5, "stand", "split"),
    ("A8", "6", 1, "stand", "double"),
    ("15", "10", 4, "hit", "stand"),
    ("15", "10", 0, "hit", "surrender"),
    ("14", "10", 3, "hit", "surrender"),
]
CELLS = {
    ("12", "2"): "H(S>=3)",
    ("13", "2"): "S(H<-1)",
    ("11", "A"): "H(Dh>=1)",
    ("10,10", "5"): "S(P>=5)",
    ("19", "6"): "S(Ds>=1)",
    ("15", "10"): "Rh(H<0)(Rs>=4)",
    ("14", "10"): "H(Rh>=3)",
    ("Insurance", "A"): "no(yes>=3)",
}
INSURANCE = ["Insurance", "A", 3]
LISTS = {
    "both plays": as_csv([["hand", "upcard", "index", "below", "at_or_above"], *PLAYS, [*INSURANCE, "no", "yes"]]),
    "one play": as_csv(
        [
            ["Player Hand", "Dealer Card", "True Count", "Move"],
            [*INSURANCE, "Take"],
            *([*each[:3], each[4]] for each in PLAYS),
        ]
    ),
    "Markdown": markdown(
        [
            ["#", "Situation", "TC", "Action"],
            [1, "Insurance", "\N{GREATER-THAN OR EQUAL TO} +3", "Take insurance"],
            *([at, f"{h} vs {u}", f"{n:+} or higher", then] for at, (h, u, n, _, then) in enumerate(PLAYS, 2)),
        ]
    ),
    "downward": as_csv(
        [
            ["hand", "up", "op", "index", "basic strategy", "deviation"],
            ["Insurance", "", ">", 2, "no", "yes"],
            *([h, u, "<=", n - 1, then, low] if n <= 0 else [h, u, ">=", n, low, then] for h, u, n, low, then in PLAYS),
        ]
    ),
    "JSON": json.dumps(
        [
            {"hand": h, "dealer": u, "threshold": float(n), "action": then}
            for h, u, n, _, then in [*PLAYS, (*INSURANCE, "", "yes")]
        ]
    ),
}


def indexed(chart):
    return {(cell.row, cell.column): chart.symbol_with_indices(cell) for cell in chart.deviations}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_beside_a_chart_gives_its_indices(write, tmp_path, kind):
    paths, saved = write((CHART, LISTS[kind])), tmp_path / "layout.toml"
    chart = analyzer.read_chart(GAME, paths, save_layout=saved)
    assert dict(chart.cells) == book()
    assert indexed(chart) == CELLS
    assert indexed(analyzer.read_chart(GAME, saved)) == indexed(chart)


def test_a_list_alone_gives_indices_to_our_chart():
    game = analyzer.game("blackjack")
    chart = analyzer.read_chart(game, SAMPLES / "index-list.csv", exact=False)
    assert chart.cells == analyzer.chart(game, exact=False).cells
    assert len(chart.deviations) == 12
    assert [indexed(chart)[cell] for cell in (("12", "4"), ("9", "7"))] == ["S(H<0)", "H(Dh>=3)"]
    assert "the chart that they change is our own" in " ".join(chart.readings)


@pytest.mark.thorough
def test_a_list_in_the_chart_s_own_file_waits_for_a_count(document, write):
    (path,) = write(f"{markdown(GRID)}\n## Deviations\n\n{LISTS['Markdown']}")
    assert "passed over, since no count is given with --tags" in " ".join(document("grade blackjack", path)["notes"])
    assert indexed(analyzer.grade(GAME, path, tags="hi-lo", exact=False).graded).keys() == CELLS.keys()


@pytest.mark.thorough
def test_a_strategy_may_be_a_chart_and_a_list(command, write):
    chart, plays = write((CHART, LISTS["one play"]))
    line = "simulate blackjack --rounds 100 --seed 1 --penetration 0.75 --strategy"
    assert "does not say for which count" in command(line, chart, "--strategy", plays).err
    assert command(line, chart, "--strategy", plays, "--tags", "hi-lo").status == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("13,3,-2,Hit", "'-2' does not say at which counts to hit Hard 13 against 3"),
        ("13,3,2.5,Stand", "'2.5' does not say"),
        ("13,3,2,Pray", "'pray' is no action"),
        ("unlucky,3,2,Stand", "the row 'unlucky' is not understood"),
        ("12,2,3,Double", "Hard 12 against 2 has two plays at one index"),
    ],
)
def test_a_play_that_is_not_plain_is_asked_about(write, line, message):
    with pytest.raises(ChartError, match=f"line 11 of part1: {message}"):
        analyzer.read_chart(GAME, write((CHART, f"{LISTS['one play']}{line}\n")))
