"""Files in several parts, formulas that were never calculated, and lines that are no records."""

import io

import pytest
import xlsxwriter

import analyzer
from analyzer import FileError, LogError
from tests.conftest import ROOT, thorough
from tests.strategies.test_reading_charts import as_csv
from tests.verification.test_reading_logs import BACCARAT, BLACKJACK, table

INPUTS = ROOT / "tests" / "inputs" / "parts"
HEADER, *ROUNDS = table(money=float)
FIRST, SECOND = [HEADER, *ROUNDS[:200]], [HEADER, *ROUNDS[200:]]


def sheets(**rows_by_title):
    """A cell that is a pair is a formula and its stored value."""
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        for title, rows in rows_by_title.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                for at, cell in enumerate(row):
                    sheet.write(number, at, *((cell[0], None, cell[1]) if isinstance(cell, tuple) else (cell,)))
    return out.getvalue()


def verify(content, **options):
    file = io.StringIO(content) if isinstance(content, str) else io.BytesIO(content)
    return analyzer.verify(BLACKJACK, file, diagnose=False, **options)


def reordered(rows, order=(2, 1, 0)):
    return [[row[at] for at in order] for row in rows]


def test_a_header_that_comes_again_with_the_seats_swapped():
    assert analyzer.verify(BLACKJACK, INPUTS / "two-headers.csv").verdict == "consistent"


@pytest.mark.one_quick_case
@pytest.mark.parametrize("order", [thorough((0, 1, 2)), thorough((1, 0, 2)), (2, 0, 1)])
@pytest.mark.parametrize("options", [{}, {"stakes": 1}])
def test_each_part_goes_by_its_own_header(order, options, monkeypatch):
    monkeypatch.setattr("analyzer.support.files.rows.BLOCK", 900)
    monkeypatch.setattr("analyzer.support.files.rows.BATCH", 70)
    second = reordered([[name.title() for name in HEADER], *ROUNDS[200:300]], order)
    third, whole = [HEADER, *ROUNDS[300:]], verify(as_csv([HEADER, *ROUNDS]), **options)
    for content in (as_csv(FIRST + second + third), sheets(a=FIRST, b=[["Tuesday shift:"], *second], c=third)):
        result = verify(content, **options)
        assert (result.verdict, result.rounds, result.means) == ("consistent", 400, pytest.approx(whole.means))


@pytest.mark.parametrize("rounds", [1, thorough(20)])
def test_a_short_first_part(rounds):
    result = verify(as_csv(FIRST[: rounds + 1] + reordered(SECOND, (1, 0, 2))))
    assert (result.verdict, result.rounds) == ("consistent", rounds + 200)
    with pytest.raises(LogError, match=f"From line {rounds + 2}, "):
        verify(as_csv([*FIRST[: rounds + 1], ["house", "hand", "net"], *reordered(ROUNDS, (1, 0, 2))]))


def test_a_message_names_the_sheet():
    result = verify(sheets(Monday=FIRST, Tuesday=reordered([HEADER, ["T 9", "T 8", -1], ["T Z", "T 8", 1], *SECOND])))
    ((line, reason),), (fault,) = result.unreadable_lines, result.faults
    assert (fault.first_line, line) == (2, 3)
    assert fault.message.startswith("Sheet 'Tuesday': ")
    assert reason.startswith("Sheet 'Tuesday': ")


@pytest.mark.parametrize("header", [["house", "hand", "profit"], ["dealer", "player", "net", "time"]])
def test_a_part_with_other_columns_is_refused(header):
    with pytest.raises(LogError, match="From line 202, "):
        verify(as_csv([*FIRST, header, *reordered(ROUNDS[200:], (1, 0, 2))]))


@pytest.mark.parametrize("header", [[], [["x", "y", "z"]]])
def test_a_sheet_that_does_not_name_the_columns_is_refused(header):
    with pytest.raises(LogError, match="line 1 of sheet 'Tuesday'"):
        verify(sheets(Monday=FIRST, Tuesday=header + reordered(ROUNDS[200:], (1, 0, 2))))


def test_sheets_without_rounds_do_no_harm():
    content = sheets(Cover=[["Made by my simulator"]], Log=FIRST, Empty=[], Summary=[["Total", 43]])
    assert (verify(content).verdict, verify(content).rounds) == ("consistent", 200)


@pytest.mark.thorough
def test_formulas_that_store_0_are_named():
    result = analyzer.verify(BLACKJACK, INPUTS / "formulas-not-calculated.xlsx")
    assert result.verdict == "inconclusive"
    assert "a formula with no stored value in 599 cells from H2 of sheet 'Sheet1'" in result.reason


@pytest.mark.thorough
def test_a_column_of_formulas_is_judged_by_itself():
    valued = [[player, dealer, (f"={net}", net)] for player, dealer, net in ROUNDS]
    assert verify(sheets(Log=[HEADER, *valued])).checked == ("cards", "payouts")
    assert verify(sheets(Log=[HEADER, *valued])).verdict == "consistent"
    result = verify(sheets(Log=[[*HEADER, "balance"], *([*row, "=1"] for row in valued)]))
    assert (result.verdict, "from D2" in result.reason) == ("inconclusive", True)


@pytest.mark.parametrize("start", ["player,dealer,net\n", '{"net": 1}\n', '{"net": 1}\n' * 3])
@pytest.mark.parametrize(("piece", "times"), [("[", 3_000_000), ("[", 900_000), ('{"a":', 100_000), ("[1,", 30)])
def test_a_line_that_is_too_long_or_too_deep_is_refused(tmp_path, start, piece, times):
    (path := tmp_path / "file").write_text(start + piece * times)
    with pytest.raises(FileError, match=r"characters|deep"):
        analyzer.verify(BLACKJACK, path)
    with pytest.raises(FileError, match=r"characters|deep"):
        analyzer.sweep(BACCARAT, shoes=path)


def test_lists_in_memory_that_nest_too_deep():
    cards = ["T", "9"]
    for _ in range(5000):
        cards = [cards]
    with pytest.raises(FileError, match="deep"):
        analyzer.verify(BLACKJACK, [{"player": cards, "dealer": "T 8", "net": 1}])
