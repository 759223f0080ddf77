"""Counts that come with names are read by them, wherever they come from."""

import csv
import io
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

import analyzer
from analyzer import Kinds, Shoe, ShoeError
from tests.sweeps.test_sweep import BACCARAT, CARDS, SHOES, TIES, lines, pandas_frame
from tests.verification.test_parts import INPUTS, sheets

ACE_LAST = [[*row[1:], row[0]] for row in SHOES]
BOOK_ORDER = list("23456789TA")
VALUES = [9 * tie - 1 for tie in TIES]


class Series:
    """As pandas has one."""

    ndim = 1

    def __init__(self, index, values):
        self.index, self._values = index, values

    def tolist(self):
        return list(self._values)

    def __iter__(self):
        return iter(self._values)

    def __array__(self, dtype=None, copy=None):
        return np.array(self._values)


TABLES = {
    "frame": pandas_frame,
    "labelled frame": lambda names, rows: pandas_frame(["name", *names], [["a shoe", *row] for row in rows]),
    "arrow": lambda names, rows: pa.table(dict(zip(map(str, names), zip(*rows, strict=True), strict=True))),
    "structured": lambda names, rows: np.array(list(map(tuple, rows)), [(str(name), int) for name in names]),
    "mappings": lambda names, rows: [dict(zip(names, row, strict=True)) for row in rows],
    "series": lambda names, rows: [Series(names, row) for row in rows],
}


def swept(shoes):
    return [row.bets.get("tie", row.error) for row in analyzer.sweep(BACCARAT, shoes=shoes, bet="tie")]


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("names", [BOOK_ORDER, range(2, 12), [f"count_{value}" for value in range(2, 12)]], ids=str)
def test_the_ace_last(make, names):
    assert swept(make(names, ACE_LAST)) == VALUES
    assert analyzer.solve_many(BACCARAT, make(names, ACE_LAST), "tie") == pytest.approx(list(map(float, VALUES)))


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize(
    ("names", "cause"),
    [(list("0123456789"), "counts from 0"), ([*"23456789T", "As2"], "no column for A"), (range(1, 12), "twice")],
)
def test_names_that_do_not_settle_it(make, names, cause):
    for read in (swept, lambda shoes: analyzer.solve_many(BACCARAT, shoes)):
        with pytest.raises(ShoeError, match=cause):
            read(make(names, [[4] * len(names)]))


def test_one_shoe():
    assert Shoe.from_counts(Series(range(2, 12), ACE_LAST[0])) == Shoe.from_counts(SHOES[0])
    assert Shoe.from_counts(Series(range(10), SHOES[0])) == Shoe.from_counts(SHOES[0])
    assert Shoe.from_counts({rank: rank for rank in range(2, 15)}).counts(Kinds.RANKS) == (14, *range(2, 14))
    assert Shoe.from_counts({rank: rank for rank in range(13, 0, -1)}).counts(Kinds.RANKS) == tuple(range(1, 14))


@pytest.mark.parametrize(
    "content",
    [
        lines([CARDS, SHOES[0], BOOK_ORDER, ACE_LAST[1], CARDS, SHOES[2]]).encode(),
        lines([SHOES[0], BOOK_ORDER, *ACE_LAST[1:]]).encode(),
        sheets(a=[BOOK_ORDER, ACE_LAST[0]], b=[["More shoes"], CARDS, *SHOES[1:]]),
    ],
    ids=["text", "a header only later", "sheets"],
)
def test_each_part_of_a_file_goes_by_its_own_header(tmp_path, content):
    (path := tmp_path / "shoes").write_bytes(content)
    assert swept(path) == VALUES


def test_a_row_names_its_sheet():
    first, second = analyzer.sweep(BACCARAT, shoes=INPUTS / "shoes-two-sheets.xlsx")
    assert first.shoe == second.shoe == Shoe.from_counts([10, *[24] * 8, 96])
    assert (second.line, second.label) == (2, "sheet 'S2'")


@pytest.mark.parametrize("header", [[], [range(2, 12)], [[*range(2, 10), "Zehn", "Ass"]], [list("bcdefghilm")]])
def test_a_part_that_does_not_name_the_cards_is_refused(tmp_path, header):
    (path := tmp_path / "shoes").write_bytes(sheets(a=[CARDS, SHOES[0]], b=[*header, ACE_LAST[0]]))
    with pytest.raises(ShoeError, match="of sheet 'b'"):
        swept(path)
    if header:
        path.write_text(lines([CARDS, SHOES[0], *header, ACE_LAST[0]]))
        with pytest.raises(ShoeError, match=r"line [34]"):
            swept(path)


@pytest.mark.parametrize("table", ['baccarat --seen "A A 5"', "seen.toml"])
@pytest.mark.parametrize("rows", ["--shoes shoes.csv", "--vary decks=1"])
def test_the_shoe_that_is_shown_is_that_which_was_valued(command, tmp_path, monkeypatch, table, rows):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seen.toml").write_text('game = "baccarat"\nseen = "A A 5"\n')
    (tmp_path / "shoes.csv").write_text(lines([[4] * 13]))
    (row,) = csv.DictReader(io.StringIO(command(f"sweep {table} {rows} --bet tie --format csv").out))
    assert row["shoe"] == "2 4 4 4 3 4 4 4 4 4 4 4 4"
    assert Fraction(row["tie_fraction"]) == analyzer.solve(BACCARAT, Shoe.from_counts(row["shoe"]), bet="tie").ev
