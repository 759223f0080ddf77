"""Charts as people keep them, and the refusals of those that cannot be read as they are."""

import io
import json

import openpyxl
import pandas
import polars
import pytest

import analyzer
from analyzer import ChartError, FileError, Situation
from tests.strategies.test_chart_layouts import CELLS, GRID, REFUSED, SAMPLES, bare, cells, hand, respelled, write
from tests.strategies.test_chart_layouts_mixed import sheets
from tests.strategies.test_reading_charts import BLOCKS, GAME, HEADER, as_csv, book, changed

__all__ = ["write"]

BLACKJACK = analyzer.game("blackjack")


def read(name, **how):
    return analyzer.read_chart(BLACKJACK, SAMPLES / name, exact=False, **how)


@pytest.mark.parametrize(
    ("name", "only", "edge"),
    [
        *((name, None, 1.0639) for name in ("plain-chart.csv", "padded-matrix.csv", "open-range.csv", "corner-x.csv")),
        ("chart-per-sheet.xlsx", "book", 1.0639),
        ("merged-cells.xlsx", None, 0.4059),
        ("hidden-sheet.xlsx", None, 0.4059),
    ],
)
def test_the_samples(name, only, edge):
    assert round(-100 * read(name, only=only).ev, 4) == edge


def test_a_chart_may_stop_at_hard_16_and_soft_18_and_no_sooner(write):
    plays = read("stops-at-16.json").cells
    assert {plays[Situation(*row, "A")] for row in (("Hard", "17"), ("Soft", "19"), ("Pairs", "10,10"))} == {("stand",)}
    assert cells(write(as_csv(BLOCKS[:14] + BLOCKS[19:26] + BLOCKS[29:]))) == book()
    for rows, missing in ((BLOCKS[:13] + BLOCKS[19:], "Hard"), (BLOCKS[:25] + BLOCKS[29:], "Soft")):
        with pytest.raises(ChartError, match=rf"{missing} \d+ has no action against 2, 3, 4"):
            cells(write(as_csv(rows)))


@pytest.mark.parametrize("corner", ["X", "A", "10", "T", "1"])
def test_a_corner_may_look_like_a_card(write, corner):
    assert cells(write(as_csv([[corner, *HEADER], *GRID[1:]]))) == book()


@pytest.mark.parametrize(("low", "high"), [("~8", "17~"), ("..8", "17..")])
def test_a_range_may_have_an_open_end(write, low, high):
    assert (
        cells(write(as_csv([GRID[0], [low, *GRID[1][1:]], *GRID[6:14], [high, *GRID[14][1:]], *GRID[19:]]))) == book()
    )


def test_each_block_may_be_padded(write):
    rows = [["", *range(14)] if row[1] == "2" else [row[0], "", "", *row[1:], "", ""] for row in BLOCKS]
    assert cells(write(as_csv([title[0], *row[1:]] for title, row in zip(BLOCKS, rows, strict=True)))) == book()


def test_a_data_frame_is_a_chart():
    by_index = pandas.DataFrame([row[1:] for row in GRID[1:]], [row[0] for row in GRID[1:]], HEADER)
    listed = [{"hand": hand(kind, number), "up": up, "play": symbol} for kind, number, up, symbol in CELLS]
    for frame in (by_index, pandas.DataFrame(listed), polars.DataFrame(listed)):
        assert dict(analyzer.read_chart(GAME, frame).cells) == book()


def hard_plays(chart):
    return {(cell.row, cell.column): plan[0] for cell, plan in chart.cells.items() if cell.block == "Hard"}


def test_a_chart_for_each_count_is_picked_by_its_count():
    with pytest.raises(
        ChartError, match=r"holds 7 charts: '-3', '-2', '-1', '0', '1', '2', '3'. Pick one, as with only="
    ):
        read("count-level.json")
    data = json.loads((SAMPLES / "count-level.json").read_text())
    for count in ("-3", "3"):
        for (total, up), move in hard_plays(read("count-level.json", only=count)).items():
            assert move == ("stand", "hit")[total in data and data[total][up.replace("A", "11")]["0"][count]]


def test_the_figure_that_ranks_the_actions_is_picked_by_its_key():
    with pytest.raises(ChartError, match="holds 2 charts: 'ev', 'samples'"):
        read("action-ids-nested.json")
    data = json.loads((SAMPLES / "action-ids-nested.json").read_text())
    for (total, up), move in hard_plays(read("action-ids-nested.json", only="EV")).items():
        worth = {int(action): each["EV"] for action, each in data[up.replace("A", "11")][total]["0"].items()}
        assert move == ("stand", "hit", "double")[max(worth, key=worth.get)] or total == "21"


def test_a_count_of_minus_three_is_not_one_of_three(write):
    paths = write(as_csv([count, k, n, u, "S" if count else s] for k, n, u, s in CELLS for count in (-3, 0)))
    with pytest.raises((ChartError, FileError), match="'-3', '0'"):
        cells(paths, only="3")


def test_a_key_in_merged_cells_is_no_row(write):
    book_of_cells, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [*GRID, ["S", "Stand"], ["H", "Hit"], ["P", "Split"]]:
        book_of_cells.active.append(row)
    for row in range(len(GRID) + 1, len(GRID) + 4):
        book_of_cells.active.merge_cells(f"B{row}:K{row}")
    book_of_cells.save(saved)
    assert cells(write(saved.getvalue())) == book()


def test_bare_rows_are_asked_for_their_hands_too(write):
    with pytest.raises(ChartError, match=r"or their hands\. Put a header .* a label like 12"):
        cells(write(as_csv(row[1:] for row in GRID[1:])))


def test_sheets_that_share_a_block_are_picked_together(write):
    paths = write(sheets(Mine=respelled(BLOCKS[:29], {"Ds": "S"}), Book=BLOCKS[:29], Pairs=bare("pair")))
    with pytest.raises(ChartError, match=r"the sheets 'Mine', 'Book', 'Pairs'\. Pick one"):
        cells(paths)
    assert cells(paths, only=["Book", "Pairs"]) == book()


@pytest.mark.parametrize(
    "content",
    [as_csv(BLOCKS[:19]), as_csv(changed(10, 3, ["Q"])), "x" * 500 + "\n", *(each for each, _ in REFUSED.values())],
    ids=["no soft hands", "a slip", "a long line", *REFUSED],
)
def test_a_refusal_fits_a_screen_and_shows_no_layout(command, write, tmp_path, content):
    status, _, err = command("grade blackjack", *write(content))
    lines = err.replace(str(tmp_path), "").splitlines()
    assert status == 2
    assert sum(1 + max(0, len(line) - 1) // 80 for line in lines) <= 24
    assert "like this" in err
    assert "[[tables]]" not in err


def test_a_refusal_shows_the_grid_as_it_was_read(write):
    with pytest.raises(ChartError) as refusal:
        cells(write(as_csv(changed(10, 3, [""]))))
    lines = [" ".join(line.split()) for line in str(refusal.value).splitlines()]
    assert lines[0].endswith("line 10: Hard 12 has no action against 4. Fill it in.")
    assert lines[3:6] == ["Hard 2 3 4 5 6 7 8 9 10 A", "4-8 H H H H H H H H H H", "9 H Dh Dh Dh Dh H H H H H"]
    assert "12 H H . S S H H H H H" in lines


def test_a_block_that_is_missing_is_named_as_such(write):
    with pytest.raises(ChartError, match=r"it has no rows for Soft(?s:.*)not used: line 20\."):
        cells(write(as_csv([*BLOCKS[:19], ["With an ace, play as you would without"]])))
