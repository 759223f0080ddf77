"""A report's workbook, as it is stored and as LibreOffice recalculates it."""

import io
import re
import shutil
import subprocess
from fractions import Fraction
from functools import cache

import openpyxl
import pytest

import analyzer
from analyzer import Shoe
from analyzer.output.formats.plots import plot
from analyzer.output.formats.workbook import to_workbook
from analyzer.output.page import Page, PageTable, Picture
from tests.conftest import EXAMPLES
from tests.output.test_documents import Named
from tests.sessions.test_session import BANKER, DEALS, PLAYER, TIE

pytestmark = pytest.mark.xdist_group("workbooks")
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
PACE = {"rounds": 1000, "rounds_per_hour": 60, "average_bet": 10}
REPORTS = {
    "baccarat": lambda: analyzer.report(analyzer.game("baccarat"), wager={"banker": 5, "tie": 2}, **PACE),
    "duel": lambda: analyzer.report(analyzer.game("duel", **{"main.ante wins alone": "4/3"}), **PACE),
    "splits": lambda: analyzer.report(analyzer.game("free-bet", max_hands=2), Shoe.decks("inf"), exact=False, rounds=0),
    "machine": lambda: analyzer.report(analyzer.game("jacks-or-better"), rounds=0),
    "named": lambda: analyzer.report(Named(), **PACE),
}
#: By workbook: the sheet, the label and the new value.
CHANGES = {
    "baccarat": ("Tie", "tie", 9),
    "splits": ("Main bet", "blackjack", 1.2),
    "machine": ("Main bet", "royal flush", 1000),
}


def row_of(sheet, label):
    return next(row for row in sheet.iter_rows() if row[0].value == label)


def column_of(sheet, name):
    """The cells between a header and the total."""
    (top,) = (cell for row in sheet.iter_rows() for cell in row if cell.value == name)
    return [sheet.cell(row, top.column) for row in range(top.row + 1, row_of(sheet, "Total")[0].row)]


def values(path):
    return openpyxl.load_workbook(path, data_only=True)


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    """Gives the workbook of one of REPORTS, which is written once."""

    @cache
    def write(name):
        analyzer.save(REPORTS[name](), path := tmp_path_factory.mktemp("issued") / f"{name}.xlsx")
        return path

    return write


@pytest.fixture(scope="module")
def recalculated(issued, tmp_path_factory):
    """openpyxl drops the stored values, so LibreOffice has to work out every one."""
    edited, folder = tmp_path_factory.mktemp("edited"), tmp_path_factory.mktemp("recalculated")
    for name in REPORTS:
        book = openpyxl.load_workbook(issued(name))
        book.save(edited / f"{name}.xlsx")
        if name in CHANGES:
            sheet, label, value = CHANGES[name]
            row_of(book[sheet], label)[1].value = value
            book.save(edited / f"{name}-changed.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder]
    subprocess.run([*convert, *edited.iterdir()], check=True, capture_output=True, timeout=300)
    return folder


@pytest.mark.thorough
@needs_libreoffice
@pytest.mark.parametrize("name", REPORTS)
def test_every_formula_gives_its_stored_value(issued, recalculated, name):
    stored, again = values(issued(name)), values(recalculated / f"{name}.xlsx")
    book = openpyxl.load_workbook(issued(name))
    places = [
        (sheet.title, cell.coordinate) for sheet in book for row in sheet for cell in row if cell.data_type == "f"
    ]
    assert len(places) > 40
    for sheet, at in places:
        assert again[sheet][at].value == pytest.approx(stored[sheet][at].value, abs=1e-11), (sheet, at)


@pytest.mark.thorough
@needs_libreoffice
def test_a_changed_payout_updates_the_return(recalculated):
    book, ev = values(recalculated / "baccarat-changed.xlsx"), float(10 * TIE - 1)
    assert row_of(book["Tie"], "Return, on all money staked")[1].value == pytest.approx(1 + ev)
    edge, rtp, deviation, hits = (cell.value for cell in row_of(book["Summary"], "Tie")[1:5])
    assert [edge, rtp, deviation**2, hits] == pytest.approx([-ev, 1 + ev, float(100 * TIE * (1 - TIE)), float(TIE)])
    hourly = [row[1].value for row in book["Summary"].iter_rows() if row[0].value == "Tie"][1]
    assert hourly == pytest.approx(-600 * ev)
    whole = float(5 * (PLAYER - BANKER * Fraction(19, 20))) - 2 * ev
    assert row_of(book["Summary"], "The whole round")[1].value == pytest.approx(60 * whole)
    assert row_of(book["The whole round"], "Variance")[1].value == "#N/A"
    assert row_of(book["Tie"], "The house's loss")[1].value == "#N/A"
    assert row_of(book["Summary"], "Banker")[1].value == pytest.approx(float(PLAYER - BANKER * Fraction(19, 20)))


@pytest.mark.thorough
@needs_libreoffice
def test_with_splits_the_return_follows_and_the_spread_does_not_pretend_to(issued, recalculated):
    """From an infinite deck, a blackjack is 2 * 1/13 * 4/13, and is paid unless the dealer has one too."""
    before, after = (values(path)["Main bet"] for path in (issued("splits"), recalculated / "splits-changed.xlsx"))
    lost = row_of(before, "Return, per initial bet")[1].value - row_of(after, "Return, per initial bet")[1].value
    assert lost == pytest.approx(0.3 * 8 / 169 * 161 / 169)
    assert row_of(after, "Standard deviation, in initial bets")[1].value == "#N/A"


@pytest.mark.thorough
@needs_libreoffice
def test_a_pay_for_one_includes_the_stake(recalculated):
    """The published return of Jacks or Better, and its published count of royals."""
    sheet = values(recalculated / "machine-changed.xlsx")["Main bet"]
    expected = 0.995439 + 200 * 493_512_264 / 19_933_230_517_200
    assert row_of(sheet, "Return, on all money staked")[1].value == pytest.approx(expected, abs=1e-6)
    assert (column_of(sheet, "Pays, for 1")[0].value, column_of(sheet, "Net")[0].value) == (1000, 999)


@pytest.mark.thorough
def test_long_counts_are_all_numbers_and_stand_in_full_beside_them(issued):
    sheet = values(issued("baccarat"))["Tie"]
    assert sum(cell.value for cell in column_of(sheet, "Combinations")) == pytest.approx(DEALS, rel=1e-15)
    assert sum(int(cell.value.replace(",", "")) for cell in column_of(sheet, "Combinations, in full")) == DEALS


@pytest.mark.thorough
def test_a_net_with_no_short_decimal_is_a_number_in_any_workbook(command, issued, tmp_path):
    assert column_of(values(issued("duel"))["Ante"], "Net")[1].value == pytest.approx(4 / 3)
    assert command("solve --rule main.wider=1/3 -o", tmp_path / "odds.xlsx", EXAMPLES / "red_dog.py").status == 0
    nets = [row[0].value for row in values(tmp_path / "odds.xlsx").worksheets[1].iter_rows() if row[0].value]
    assert pytest.approx(1 / 3) in nets
    assert not any(re.fullmatch(r"[-+\d/.]+", net) for net in nets if isinstance(net, str))


def test_a_picture_hides_neither_a_table_nor_another_picture():
    picture = Picture("Blank", lambda format_: plot("", [lambda axes: None], format_))
    page = Page("Title", [PageTable(["Wide"] * 15, [["1"] * 15]), picture, picture])
    first, second = (each.anchor for each in openpyxl.load_workbook(io.BytesIO(to_workbook(page))).active._images)
    assert first.to.row < second._from.row
    assert min(first._from.col, second._from.col) >= 15
