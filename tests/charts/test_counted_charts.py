"""Charts that go by the number of cards, and those of the rest of the family."""

from functools import cache

import pytest

import analyzer
from analyzer import ChartError, Situation
from analyzer.charts.view import chart_view
from analyzer.output.formats import poster
from tests.conftest import EXAMPLES, thorough

FAMILY = ["spanish-21", "free-bet", "double-exposure", "pontoon-british"]


@cache
def chart_of(name):
    game = analyzer.game("blackjack", charlie=6) if name == "charlie" else analyzer.game(name)
    return analyzer.chart(game, exact=False)


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "points"), [("charlie", 0.005), *((name, 0.02) for name in FAMILY)])
def test_a_chart_gives_up_little_and_fits_one_sheet(name, points):
    chart = chart_of(name)
    assert 100 * (chart.optimal_ev - chart.ev) <= points
    sheet = poster.lay_out(chart_view(chart).page())
    assert sheet.height <= poster.HEIGHT + 1e-6
    assert min(label.size for label in sheet.labels) >= 6


@pytest.mark.thorough
def test_a_five_card_soft_19_hits_for_a_charlie():
    chart = chart_of("charlie")
    assert chart.symbol(Situation("Soft", "19", "7")) == "S5"
    assert chart.cells[Situation("Soft", "19", "7")] == ("stand with fewer than 5 cards", "hit")
    assert not any(len(each.cards["player"]) == 5 and each.situation.block == "Soft" for each in chart.departures)


@pytest.mark.thorough
def test_spanish_21_has_the_cells_that_the_field_prints():
    published = {("Hard", "14", "4"): "S4", ("Hard", "14", "5"): "S5", ("Hard", "17", "9"): "S6"}
    published |= {("Hard", "10", "8"): "D3", ("Soft", "18", "2"): "S4", ("Hard", "17", "A"): "Rh"}
    assert {cell: chart_of("spanish-21").symbol(Situation(*cell)) for cell in published} == published


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    "name", ["charlie", "pontoon-british", thorough("double-exposure"), *map(thorough, FAMILY[:2])]
)
@pytest.mark.parametrize("extension", ["csv", "txt", *map(thorough, ["json", "md", "xlsx"])])
def test_a_chart_reads_back(name, extension, tmp_path):
    chart = chart_of(name)
    analyzer.save(chart, path := tmp_path / f"chart.{extension}")
    assert analyzer.read_chart(chart.game, path, exact=False).ev == pytest.approx(chart.ev, abs=1e-14)


@pytest.mark.one_quick_case
@pytest.mark.parametrize("extension", ["txt", "md"])
@pytest.mark.parametrize(("name", "tags"), [(EXAMPLES / "red_dog.py", None), ("pontoon-british", "hi-lo")])
def test_a_block_of_one_column_reads_back_with_its_ranges_and_indices(name, tags, extension, tmp_path):
    chart = analyzer.chart(analyzer.game(name), tags=tags, exact=False)
    analyzer.save(chart, path := tmp_path / f"chart.{extension}")
    read = analyzer.read_chart(chart.game, path, exact=False)
    assert (read.cells, read.deviations.keys()) == (chart.cells, chart.deviations.keys())


@pytest.mark.parametrize(
    "remark",
    [
        "Rules: " + "the dealer hits a soft 17; " * 3 + "split\naces may draw.",
        "At this table, unlike most of those in the town, there is a rule that a pair of split\naces may draw.",
        "At this table, unlike most of those in the town, the player who has doubled may hit.",
    ],
)
def test_a_sentence_under_a_narrow_block_is_no_row(remark, tmp_path):
    chart = chart_of("pontoon-british")
    analyzer.save(chart, path := tmp_path / "chart.txt")
    path.write_text(f"{path.read_text('utf-8').partition('Rules:')[0]}{remark}\n", "utf-8")
    assert analyzer.read_chart(chart.game, path, exact=False).cells == chart.cells


@pytest.mark.parametrize("written", ["S4", thorough("s 4"), thorough("S4h"), "stand below 4 cards, else hit"])
def test_a_limit_is_played_from_that_many_cards(written):
    """Perfect play never hits a hard 20, so it leaves this chart just where the chart does."""
    chart, cell = chart_of("charlie"), Situation("Hard", "20", "6")
    read = analyzer.read_chart(chart.game, {**chart.cells, cell: written}, exact=False)
    assert read.symbol(cell) == "S4"
    assert {len(each.cards["player"]) for each in read.departures if each.situation == cell} == {4, 5}


@pytest.mark.parametrize("written", ["S2", thorough("S44"), thorough("4"), "S4s"])
def test_other_numbers_are_refused(written):
    chart = chart_of("charlie")
    with pytest.raises(ChartError):
        analyzer.read_chart(chart.game, {**chart.cells, Situation("Hard", "20", "6"): written})


def test_a_limit_is_refused_where_the_rules_count_no_cards():
    with pytest.raises(ChartError, match="s5"):
        analyzer.read_chart(
            analyzer.game("blackjack"), {**chart_of("charlie").cells, Situation("Hard", "20", "6"): "S5"}
        )


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "cell", "plan"),
    [
        ("free-bet", Situation("Free hand, after a split", "hard 17", "8"), ("stand",)),
        ("spanish-21", Situation("Rescue, after a double", "hard 14", "10"), ("stand",)),
    ],
)
def test_a_block_that_a_chart_lacks_is_filled_and_reported(name, cell, plan):
    chart = chart_of(name)
    assert chart.cells[cell] != plan
    others = {other: chart.symbol(other) for other in chart.cells if other.block != cell.block}
    read = analyzer.read_chart(chart.game, others, exact=False)
    assert read.cells[cell] == plan
    assert any(f"no block {cell.block!r}" in reading for reading in read.readings)
