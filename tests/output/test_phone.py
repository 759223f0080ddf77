"""Every command's page can be read on a phone."""

import io

import pypdf
import pytest

from analyzer.cli.commands import cli
from tests.output.pages import IN_A_BROWSER, PHONE, UNREADABLE

pytestmark = IN_A_BROWSER
LINES = [
    "games",
    "games pontoon",
    "solve duel --wager main=5 --wager 2up=1 --fractions",
    "hand blackjack --player 8,8 --dealer 10 --fractions",
    "chart baccarat",
    "grade duel {chart}",
    "count baccarat --bet banker --tags hi-lo --decks 1 --left 26",
    "verify baccarat --counts banker=458600,player=446250,tie=95150",
    "simulate duel --rounds 1000 --summary",
    "vectors baccarat",
    "dealer blackjack",
    "dealer baccarat",
    "explain blackjack --player 10,6 --dealer 10 --depth 2 --fractions",
    "explain duel --bet 2up",
    "formula baccarat --bet banker",
    "session duel --rounds 100 --bankroll 20 --goal 10",
    "removal baccarat --tags hi-lo",
    "report duel --rounds 1000",
    "report blackjack --rounds 1000",
    "chart spanish-21 --fast",
    "dealer duel",
    "count baccarat --bet banker --tags hi-lo --decks 1 --penetration 0.5 --spread 1-4",
]


def test_every_command_is_tried():
    assert {line.split()[0] for line in LINES} == set(cli.commands) - {"sweep"}  # It has no page.


@pytest.mark.parametrize("line", LINES)
def test_nothing_is_cut_off_or_too_small(command, visit, tmp_path, line):
    if "{chart}" in line:
        command("chart duel --decks 1 -o", tmp_path / "chart.csv")
    result = command(line.format(chart=(tmp_path / "chart.csv").as_posix()), "-o", path := tmp_path / "page.html")
    assert result.status == 0, result.err
    assert visit(path, width=PHONE).evaluate(UNREADABLE) == []


def test_a_row_that_is_set_by_itself_has_every_label_and_keeps_it_apart_from_the_figure(command, visit, tmp_path):
    command("report blackjack --rounds 1000 -o", path := tmp_path / "page.html")
    page = visit(path, width=360)
    labels = "(cells) => cells.map((cell) => getComputedStyle(cell, '::before')).map((it) => [it.content, it.display])"
    rounds = page.locator("table", has_text="Observed return").locator("td").evaluate_all(labels)
    assert rounds[0] == ['"Rounds: "', "inline"]
    totals = page.locator("table", has_text="Final hands before the peek").locator("td").evaluate_all(labels)
    assert totals[1:3] == [['"17"', "block"], ['"18"', "block"]]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize(("name", "key"), [("blackjack", "else stand"), ("duel", "card named and hit")])
def test_a_printed_report_has_its_chart_and_its_key_on_one_sheet(command, visit, tmp_path, name, key, paper):
    command(f"report {name} --rounds 1000 -o", path := tmp_path / "page.html")
    sheets = [sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(visit(path).pdf(format=paper))).pages]
    (chart,) = (text for text in sheets if "House edge with this chart" in text)
    assert key in chart


def test_what_is_unreadable_is_found(visit, tmp_path):
    (path := tmp_path / "page.html").write_text(
        '<p style="width:500px">a</p><pre style="overflow:auto; width:9px">bbbbb</pre><i style="font-size:6px">c</i>'
    )
    assert visit(path, width=PHONE).evaluate(UNREADABLE) == [
        "off the screen: P a",
        "cut off: PRE bbbbb",
        "too small: I c",
    ]
