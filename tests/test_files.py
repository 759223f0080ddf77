"""What charts, logs and shoes share: encodings, packing, delimited text, data frames, and picking a part of a file."""

import bz2
import csv
import gzip
import io
import lzma
import random
import warnings
import zipfile

import openpyxl
import pandas
import polars
import pyarrow
import pytest

import analyzer
from analyzer import CallError, FileError
from analyzer.support.files.delimited import regular_batch, split_lines
from analyzer.support.files.parts import Only
from analyzer.support.files.reading import read_text
from analyzer.support.files.workbooks import Workbook
from tests.conftest import ROOT

INPUTS = ROOT / "tests" / "inputs"
BLACKJACK, BACCARAT = analyzer.game("blackjack"), analyzer.game("baccarat")
CHART = (INPUTS / "charts" / "plain-chart.csv").read_text()
LOG = "player,dealer,net\nT 9,T 8,1\nT 7,T 9,-1\nT T,T T,0\n"
SHOES = "A,2,3,4,5,6,7,8,9,T\n32,32,32,32,32,32,32,32,32,128\n"


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in csv.reader(text.splitlines()):
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


FORMS = {
    "zip": lambda text: zipped(**{"a/one.csv": text, "a/": "", "__MACOSX/a/._one.csv": "\0"}),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode("utf-16")),
    "zstd": lambda text: pyarrow.compress(text.encode(), "zstd", asbytes=True),
    "Parquet": lambda text: pandas.read_csv(io.StringIO(text)).to_parquet(),
    "a workbook, gzipped": lambda text: gzip.compress(workbook(one=text)),
    "a workbook with a hidden sheet": lambda text: workbook(old="1,2\nS,S\n", one=text, hidden=["old"]),
}


def saved(folder, content, name="file"):
    (folder / name).write_bytes(content)
    return folder / name


def read_chart(source, **flags):
    return analyzer.read_chart(BLACKJACK, source, exact=False, **flags).cells


def read_log(source, **flags):
    result = analyzer.verify(BLACKJACK, source, diagnose=False, **flags)
    return result.rounds, result.faults


def read_shoes(source, **flags):
    return [row.bets["tie"] for row in analyzer.sweep(BACCARAT, shoes=source, bet="tie", exact=False, **flags)]


READERS = pytest.mark.parametrize(
    ("read", "text"), [(read_chart, CHART), (read_log, LOG), (read_shoes, SHOES)], ids=["chart", "log", "shoes"]
)


@READERS
@pytest.mark.parametrize("form", FORMS)
def test_every_reader_takes_every_form(tmp_path, form, read, text):
    assert read(saved(tmp_path, FORMS[form](text))) == read(saved(tmp_path, text.encode(), "plain"))


@pytest.mark.parametrize("form", FORMS)
def test_a_packed_file_that_is_cut_off_is_refused(tmp_path, form):
    with pytest.raises(FileError, match="cannot be read to its end"):
        read_chart(saved(tmp_path, FORMS[form](CHART)[:-30]))


@READERS
@pytest.mark.parametrize("pack", [workbook, zipped])
def test_only_picks_a_part(tmp_path, pack, read, text):
    path = saved(tmp_path, pack(Other="1,2,3\n4,5,6\n", My_part=text))
    assert read(path, only="my part") == read(saved(tmp_path, text.encode(), "plain"))


@READERS
def test_a_name_that_no_file_has_is_refused(tmp_path, read, text):
    with pytest.raises(FileError, match=r"'two' for only= to pick. Choose from: 'one'"):
        read(saved(tmp_path, workbook(one=text)), only="two")
    with pytest.raises(CallError, match="only= cannot be"):
        read(saved(tmp_path, text.encode()), only={})


def test_one_workbook_may_hold_the_log_and_the_chart_and_then_each_needs_its_own_name(tmp_path):
    log = saved(tmp_path, workbook(rounds=LOG, other="x\n"), "log")
    chart = saved(tmp_path, workbook(mine=CHART, other2=CHART.replace("S", "H")), "chart")
    assert read_log(log, strategy=chart, only=["rounds", "mine"]) == (3, read_log(io.StringIO(LOG))[1])


def test_an_archive_of_several_files_says_what_it_holds(tmp_path):
    with pytest.raises(FileError, match=r"holds 2 files: 'a', 'b'. Pick one, as with only='a'"):
        read_log(saved(tmp_path, zipped(a=LOG, b=LOG)))


def test_a_file_that_unpacks_past_its_limit_is_refused(tmp_path):
    with pytest.raises(FileError, match="larger than 1,000 bytes"):
        read_text(saved(tmp_path, gzip.compress(b"a" * 1001)), 1000)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((LOG + "8♠ T♦", each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        *((LOG * 20 + mark, "cp1252") for mark in "é£€½\N{EN DASH}\N{NO-BREAK SPACE}" for mark in [f"1{mark}2\n"]),
        ("\x1b[31mT\x1b[0m,1\n" * 20, "utf-8"),
        pytest.param("+1\n" * 400_000 + "♠", "utf-8", id="a suit after the first megabyte"),
    ],
)
def test_an_encoding_is_found(tmp_path, text, encoding):
    assert read_text(saved(tmp_path, text.encode(encoding)), 10**7) == text


@pytest.mark.parametrize(("name", "whole_rounds"), [("suits-utf16.csv", 30), ("suits-cut-off.csv", 136)])
def test_suits_in_utf_16_or_cut_off_in_the_middle_of_one(name, whole_rounds):
    result = analyzer.verify(BLACKJACK, INPUTS / "logs" / name)
    assert (result.rounds, list(result.faults)) == (whole_rounds, [])


@pytest.mark.parametrize(
    ("content", "what"), [(b"%PDF-1.4\n", "not text but application/pdf"), (bytes(range(256)), r"not text\.")]
)
def test_a_file_of_another_kind_is_named(tmp_path, content, what):
    with pytest.raises(FileError, match=what):
        read_chart(saved(tmp_path, content))


@pytest.mark.parametrize("separator", ",;\t")
def test_rows_of_any_widths_are_cut_as_they_were_written(separator):
    draw, cells = random.Random(1).choice, ["", "a", "T 9", 'a "b"', "1,5", "x;y", "a\nb", "a\n,b,\nc", "♠"]
    rows, text = [], io.StringIO()
    for _ in range(200):
        rows.append((text.getvalue().count("\n") + 1, [draw(cells) for _ in range(draw(range(1, 6)))]))
        csv.writer(text, delimiter=separator, lineterminator="\n").writerow(rows[-1][1])
    assert split_lines(text.getvalue().split("\n")[:-1], separator, "it") == rows


def test_spaces_before_a_quote_and_a_quote_within_a_cell():
    lines = ['1,  "T, 9", 5" chip', '2, "8, 8", x']
    rows = [["1", "T, 9", '5" chip'], ["2", "8, 8", "x"]]
    assert [row.cells for row in split_lines(lines, ",", "it")] == rows
    assert list(map(regular_batch("\n".join([*lines, ""]), ",", 1, 3, [1]).cells, range(2))) == rows


@pytest.mark.parametrize("later", ["T 7,T 9,-1", '"T 7",T 9,-1'])
def test_a_stray_quote_never_swallows_rows(later):
    with pytest.raises(FileError, match="Line 5 of The file opens a quote"):
        read_log(io.StringIO(f'{LOG}"T 9,T 8,1\nT 9,T 8,1\n{later}\n'))


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame, polars.LazyFrame, pyarrow.table])
def test_any_data_frame(frame):
    assert (
        read_log(frame({"player": ["T 9", "T 7"], "dealer": ["T 8", "T 9"], "net": [1, -1], "note": [None, 1]}))[0] == 2
    )
    shoes = frame({"name": ["x"], "T": [128], **{card: [32] for card in "98765432A"}})
    assert read_shoes(shoes) == read_shoes([[32] * 9 + [128]])
    assert list(analyzer.solve_many(BACCARAT, shoes, "tie")) == pytest.approx(read_shoes(shoes))


def test_a_frame_may_mix_numbers_and_letters():
    rounds = pandas.DataFrame({"player": [["A", 8], [10, 7]], "dealer": [[10, 8], ["K", 9]], "net": [1, -1]})
    assert read_log(rounds) == read_log(rounds.astype(str))
    assert read_log(rounds)[0] == 2


def test_reading_a_workbook_hides_openpyxls_warnings_only_meanwhile(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A1"].number_format = 10**9, "yyyy-mm-dd"  # No such date, which it warns of.
    book.save(path := tmp_path / "book.xlsx")
    with warnings.catch_warnings(record=True, action="always") as heard:
        assert list(Workbook(path.read_bytes(), "book", Only()).rows("Sheet")) == [["#VALUE!"]]
        assert not heard
        openpyxl.load_workbook(path)
        assert len(heard) == 1
