"""What a user wrote is never a formula, a terminal's command or markup, in any output."""

import csv
import io
import re
from xml.etree import ElementTree

import openpyxl
import pytest

import analyzer
from analyzer.output.formats.plain import to_csv, to_markdown
from analyzer.output.page import Items, Page
from tests.rules.test_own_names import high_card

CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
ODD = "\x1b[2J\x07\x9b\u202e"


@pytest.mark.parametrize("text", ["-2+3", "=go", "+1-1", "-1/2/3", "-1e", "@me", " =1", "\t=1", "-A1", "\uff1d1"])
def test_a_formula_in_csv_gets_an_apostrophe(text):
    assert to_csv([[text]]) == f"'{text.replace(chr(9), ' ')}\n"


@pytest.mark.parametrize("number", ["-2", "+3", "-0.5", "-1/2", "-1.5e-07", "-4.2%", "-", -2, -0.5])
def test_a_number_in_csv_stays_one(number):
    assert to_csv([[number]]) == f"{number}\n"


def test_a_revision_in_csv(command, tmp_path):
    (table := tmp_path / "table.toml").write_text('game = "baccarat"\ndecks = 1\nrevision = "-2+3"\n')
    cells = [
        cell
        for row in csv.reader(io.StringIO(command("report --rounds 0", table, "--format", "csv").out))
        for cell in row
    ]
    assert [cell for cell in cells if cell.endswith("-2+3")] == ["'-2+3"]


@pytest.mark.parametrize("play", ["=go", "+1 more", "@risk", "-2+3"])
def test_a_log_keeps_an_action_as_text_and_verifies(tmp_path, play):
    game = high_card(play=play)
    analyzer.save_log(analyzer.simulate(game, 200, seed=1), path := tmp_path / "log.csv")
    rows = list(csv.DictReader(io.StringIO(path.read_text())))
    assert {row["actions"] for row in rows} == {f"'{play}", "fold"}
    assert {row["net"] for row in rows} == {"1", "-1", "-0.5"}
    verified = analyzer.verify(game, path, diagnose=False)
    assert (verified.verdict, "actions" in verified.checked) == ("consistent", True)


def odd_game():
    game = high_card(play=f"=go{ODD}", fold="<r>&</r>", row=f"{{}}{ODD}", column=ODD, house=f"dealer{ODD}")
    return game.at_table("own", f"Title{ODD}", game.shoe)


RESULTS = {
    "solve": analyzer.solve,
    "chart": analyzer.chart,
    "hand": lambda game: analyzer.hand(game, player="5"),
    "explain": lambda game: analyzer.explain(game, player="5"),
    "report": analyzer.report,
}


@pytest.mark.parametrize("name", RESULTS)
def test_no_output_has_a_control_character(tmp_path, name):
    result = RESULTS[name](odd_game())
    drawn = {"chart": ["svg"], "explain": ["svg", "dot", "graphml"]}.get(name, [])
    for extension in ["txt", "md", "csv", "json", "html", "tex", *drawn]:
        analyzer.save(result, path := tmp_path / f"out.{extension}")
        assert not CONTROLS.search(path.read_bytes().decode()), extension
        if extension in ("svg", "graphml"):
            ElementTree.parse(path)
    analyzer.save(result, path := tmp_path / "out.xlsx")
    texts = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.rows for cell in row if cell.value]
    assert any("Title" in str(cell.value) for cell in texts)
    assert not any("_x001B_" in str(cell.value) or (cell.data_type == "f" and "go" in cell.value) for cell in texts)


def test_a_paragraph_of_markdown_starts_no_list():
    page = Page("T", ["- one", "1. two", "---", "-2 stays", Items(["+ three"])])
    assert to_markdown(page).split("\n\n")[1:] == ["\\- one", "1\\. two", "\\---", "-2 stays", "- \\+ three\n"]
