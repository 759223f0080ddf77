import csv
import io
import os
import sqlite3
import sys
import tracemalloc
from fractions import Fraction
from threading import Thread

import numpy as np
import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analyzer
from analyzer import AnalyzerError, Shoe, ShoeError, StudyError
from tests.conftest import damaged, exactly, workbook

BACCARAT = analyzer.game("baccarat")
SHOES = [[1, 0, 0, 0, 1, 0, 1, 0, 1, 2], [0] * 9 + [6], [32] * 9 + [128]]
TIES = [Fraction(7, 60), 1, Fraction(475_627_426_473_216, 4_998_398_275_503_360)]
CARDS = list("A23456789T")


def lines(rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


LAYOUTS = {
    "bare": lines(SHOES),
    "spaces and comments": "# three shoes\n\n" + lines(SHOES, "  "),
    "a header, semicolons and Windows": "\ufeff" + lines([CARDS, *SHOES], ";").replace("\n", "\r\n"),
    "another order": lines([[*"23456789", "10", "A"], *([*row[1:], row[0]] for row in SHOES)], "\t"),
    "points, with tens first": lines([["0", "A", *"23456789"], *([row[9], *row[:9]] for row in SHOES)]),
    "words": lines([["Aces", "Twos", "3s", "4s", "Fives", "Sixes", "7s", "8s", "9s", "Ten-valued"], *SHOES]),
    "numpy's header and floats": "# " + lines([CARDS, *(map(float, row) for row in SHOES)], " "),
    "numpy's savetxt": lines(([f"{count:.18e}" for count in row] for row in SHOES), " "),
    "a header of floats": lines([["A", *(f"{rank}.0" for rank in range(2, 11))], *SHOES]),
    "a title and numbered rows": lines([["Shoes, 2026"], [], ["id", *CARDS], *([7, *row] for row in SHOES)]),
    "labels": lines(["a shoe", *row] for row in SHOES),
    "lists": lines([row] for row in SHOES),
    "one column of lists": "name,shoe\n" + "".join(f'x,"{lines([row]).strip()}"\n' for row in SHOES),
    "13 counts": lines([*row[:9], 1, 1, 0, row[9] - 2] for row in SHOES),
    "a workbook": workbook([CARDS, *SHOES]),
}


def saved(tmp_path, content):
    (path := tmp_path / "shoes").write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_a_grid_comes_in_the_order_asked_for_with_differences_from_the_base(document):
    rows = document("sweep duel --bet 2up --vary decks=2,1 --vary pair_pays=4,3..3,5/2")["rows"]
    asked = [(decks, pays) for decks in (2, 1) for pays in (4, 3, Fraction(5, 2))]
    assert [(row["shoe"]["decks"], Fraction(row["rules"]["pair_pays"])) for row in rows] == asked
    for row, (n, pays) in zip(rows, asked, strict=True):
        ev = Fraction((4 * n - 1) * (21 * (4 * n - 2) + (pays + 1) * 144 * n), (52 * n - 1) * (52 * n - 2)) - 1
        assert [exactly(row["bets"]["2up"][key]) for key in ("ev", "difference")] == [ev, ev + Fraction(3148, 48205)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_of_shoes_however_it_is_laid_out(tmp_path, layout):
    rows = analyzer.sweep(BACCARAT, shoes=saved(tmp_path, LAYOUTS[layout]), bet="tie")
    assert [row.bets.get("tie", row.error) for row in rows] == [9 * tie - 1 for tie in TIES]


def pandas_frame(names, rows):
    return pandas.DataFrame(rows, columns=list(names))


@pytest.mark.parametrize(
    "frame",
    [
        pandas_frame([*range(2, 11), "A"], [[*row[1:], row[0]] for row in SHOES]),
        pandas_frame(["name", *CARDS], [["a shoe", *row] for row in SHOES]),
        pandas_frame(range(10), SHOES),
    ],
)
def test_a_data_frames_columns_are_read_by_the_cards_that_they_name(frame):
    rows = analyzer.sweep(BACCARAT, shoes=frame, bet="tie")
    assert [row.bets.get("tie", row.error) for row in rows] == [9 * tie - 1 for tie in TIES]


@pytest.mark.parametrize("shoes", [[dict(enumerate(SHOES[2], 100))], [set(range(1, 11))], {"fresh": SHOES[2]}])
def test_keys_are_not_taken_for_counts(shoes):
    with pytest.raises(ShoeError, match="a list of"):
        analyzer.sweep(BACCARAT, shoes=shoes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines([range(10), *SHOES]), "a header or a shoe"),
        (lines([CARDS[:-1], *SHOES]), "no column for T"),
        (lines([[*CARDS, "A"], *SHOES]), "twice"),
        ("A title\n\n", "no shoes"),
    ],
)
def test_a_file_that_cannot_be_read_one_way_is_refused(tmp_path, text, message):
    with pytest.raises(ShoeError, match=message):
        analyzer.sweep(BACCARAT, shoes=saved(tmp_path, text))


@pytest.mark.thorough
@settings(max_examples=100)
@given(
    text=damaged(st.sampled_from([text for text in LAYOUTS.values() if isinstance(text, str)]), '019AT,;"[]#\n\0-. ²')
)
def test_a_damaged_file_of_shoes_gives_rows_or_a_refusal(tmp_path_factory, text):
    try:
        rows = analyzer.sweep(BACCARAT, shoes=saved(tmp_path_factory.mktemp("damaged"), text), bet="tie")
    except AnalyzerError:
        return
    assert all(bool(row.bets) != bool(row.error) for row in rows)


@pytest.mark.parametrize("fast", ["", "--fast"])
def test_a_bad_row_is_reported_and_sinks_no_other(command, tmp_path, fast):
    path = saved(tmp_path, lines([SHOES[0], [0] * 9 + [5], ["=1+1", *SHOES[2]], [4] * 11, SHOES[0]]))
    status, out, err = command(f"sweep baccarat {fast} --format csv --shoes", path)
    rows = list(csv.DictReader(io.StringIO(out)))
    assert (
        [bool(row["tie_ev"]) for row in rows] == [not row["error"] for row in rows] == [True, False, True, False, True]
    )
    assert (status, rows[2]["label"], float(rows[4]["tie_ev"])) == (0, "'=1+1", pytest.approx(0.05))
    assert all(words in err for words in ("(line 2): The shoe can run out", "(line 4): The shoe has 11", "2 of 5"))


def test_each_format_holds_every_row(command, tmp_path):
    line = [
        "sweep baccarat --bet tie --vary tie_pays=8,17/2 --shoes",
        saved(tmp_path, lines(["=A1", *row] for row in SHOES)),
    ]
    assert command(*line, "-o", tmp_path / "out.xlsx") == (0, "", "")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").worksheets[0]
    columns = {name.value: [row[at].value for row in rows] for at, name in enumerate(header)}
    assert columns["tie_ev"] == pytest.approx([(pays + 1) * tie - 1 for pays in (8, 8.5) for tie in TIES])
    assert (columns["tie_pays"][3], columns["label"][0], rows[0][2].data_type) == (8.5, "=A1", "s")
    for format_ in ("text", "markdown"):
        assert [row for row in command(*line, "--format", format_).out.splitlines() if "=A1" in row][4].count(
            "+850.0000"
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.xlsx", "shoes"]


class StopError(Exception):
    pass


def interrupted(journal, game=BACCARAT, **settings):
    def stop(done, _):
        if done >= 2:
            raise StopError

    with pytest.raises(StopError):
        analyzer.sweep(game, journal=journal, progress=stop, **settings)


def test_a_resumed_sweep_solves_only_what_is_missing(tmp_path):
    interrupted(journal := tmp_path / "journal", shoes=SHOES)
    reports = []
    resumed = analyzer.sweep(BACCARAT, shoes=SHOES, journal=journal, progress=lambda done, _: reports.append(done))
    assert (reports, list(resumed)) == ([2, 3], list(analyzer.sweep(BACCARAT, shoes=SHOES)))
    with pytest.raises(StudyError, match="Another sweep"):
        analyzer.sweep(BACCARAT, shoes=SHOES, journal=journal)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"game": BACCARAT.with_rules(tie_pays=9)}, "rules"),
        ({"vary": {"commission": [0, 1]}}, "values for vary="),
        ({"shoes": SHOES[::-1]}, "shoes"),
        ({"shoe": Shoe.decks(6)}, "shoes"),
        ({"bet": "tie"}, "bets"),
        ({"exact": False}, "arithmetic"),
    ],
)
def test_it_refuses_to_resume_another_question(tmp_path, change, named):
    interrupted(journal := tmp_path / "journal", shoes=SHOES)
    settings = {"game": BACCARAT, "shoes": SHOES, **change}
    with pytest.raises(StudyError, match=f"other {named}.*restart=True"):
        analyzer.sweep(journal=journal, **settings)
    assert list(analyzer.sweep(journal=journal, restart=True, **settings)) == list(analyzer.sweep(**settings))


def test_a_journal_from_before_an_option_was_added_resumes_only_at_its_default(tmp_path):
    interrupted(journal := tmp_path / "journal", shoes=SHOES)
    with sqlite3.connect(journal) as connection:
        changed = connection.execute("UPDATE about SET value = replace(value, ?, '')", [", ('tie_pays', '8')"])
        assert "tie_pays" not in str(changed.execute("SELECT * FROM about").fetchall())
    connection.close()
    with pytest.raises(StudyError, match="other rules"):
        analyzer.sweep(BACCARAT.with_rules(tie_pays=9), shoes=SHOES, journal=journal)
    reports = []
    analyzer.sweep(BACCARAT, shoes=SHOES, journal=journal, progress=lambda done, _: reports.append(done))
    assert reports == [2, 3]


def test_a_discarded_sweep_says_where_its_rows_went():
    rows = analyzer.sweep(BACCARAT, shoes=SHOES)
    rows.discard()
    with pytest.raises(StudyError, match="discarded"):
        list(rows)


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform == "win32", reason="It names a pipe by its path.")
def test_a_chart_may_come_through_a_pipe(command, tmp_path):
    (chart := tmp_path / "chart.csv").write_text(command("chart gymnasium --format csv").out)
    end, start = os.pipe()
    with os.fdopen(end):
        with os.fdopen(start, "w") as pipe:
            pipe.write(chart.read_text())
        rows = analyzer.sweep(analyzer.game("gymnasium"), vary={"decks": [1, 2]}, strategy=f"/dev/fd/{end}")
    solved = [analyzer.solve(rows.game, Shoe.decks(decks), strategy=chart).ev for decks in (1, 2)]
    assert [row.bets["main"] for row in rows] == solved


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform == "win32", reason="It names a pipe by its path.")
def test_a_chart_in_a_named_pipe_is_not_waited_for_again(command, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    Thread(target=pipe.write_text, args=[command("chart gymnasium --format csv").out], daemon=True).start()
    rows = analyzer.sweep(
        analyzer.game("gymnasium"), vary={"blackjack_pays": [2]}, strategy=pipe, journal=tmp_path / "journal"
    )
    assert ["Save it as a file" in row.error for row in rows] == [True]


def test_a_file_that_is_no_journal_is_left_alone(tmp_path):
    (notes := tmp_path / "notes").write_text("my notes " * 50)
    with sqlite3.connect(database := tmp_path / "database") as connection:
        connection.execute("CREATE TABLE results (x)")
    connection.close()
    for path in (notes, database):
        before = path.read_bytes()
        with pytest.raises(StudyError, match="journal"):
            analyzer.sweep(BACCARAT, shoes=SHOES, journal=path, restart=True)
        assert path.read_bytes() == before


@pytest.mark.thorough
def test_memory_does_not_grow_with_the_number_of_shoes(command, tmp_path, monkeypatch):
    monkeypatch.setattr("analyzer.support.files.rows.BATCH", 50)
    monkeypatch.setattr("analyzer.sweeps.journal._ROWS_AT_ONCE", 50)
    monkeypatch.setattr("analyzer.sweeps.sweep._MOST_ROWS_IN_A_TASK", 30)
    peaks = []
    for count in (10, 600, 3000):
        path = saved(tmp_path, lines(np.random.default_rng(0).integers(9, 33, (count, 10))))
        tracemalloc.start()
        assert command("sweep baccarat --fast --bet tie --shoes", path, "-o", tmp_path / "out.json").status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "something to vary"),
        ("--vary tie_pay=8,9", "Did you mean 'tie_pays'"),
        ("--vary tie_pays=8,x", "cannot be 'x'"),
        ("--vary tie_pays=", "no values"),
        ("--vary tie_pays=8 --vary tie.tie=9", "twice"),
        ("--vary decks=1..1000 --vary tie_pays=1..1000", "100,000 tables"),
        ("--vary decks=1,2 --shoes any.csv", "Give one of them"),
        ("--vary decks=1,2 --jobs 0", "jobs"),
        ("--shoes missing.csv", "cannot be read"),
        ("--vary decks=1,2 -o no/such/folder/out.csv", "cannot be written"),
    ],
)
def test_refusals(command, flags, message):
    status, out, err = command(f"sweep baccarat {flags}")
    assert (status, out, message in err) == (2, "", True)


def test_a_cluster_needs_the_extra(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "'.[cluster]'" in command("sweep baccarat --vary decks=1,2 --cluster unused").err
