"""Titles and names that are not ASCII, in LaTeX, PDF and PNG."""

import io
import re
import shutil
import subprocess

import pytest
from PIL import Image
from pypdf import PdfReader

from analyzer.output.formats import fonts
from analyzer.output.formats.latex import to_latex
from analyzer.output.formats.painters import paint
from analyzer.output.formats.pdf import to_pdf
from analyzer.output.formats.plots import plot
from analyzer.output.formats.poster import lay_out
from analyzer.output.page import Page, PageTable
from tests.conftest import thorough

TITLE = "Stůl ♠ ≥ 17 二十一点 „gęś“ Очко"
PAGE = Page(TITLE, ["\x01\ufffd\udc80 ♥\ufe0f \\input{a} 😀", PageTable(["Bet", "Pays"], [["对子", "11"]], "lr")])
#: DejaVu Sans lacks it, and a font that comes with matplotlib has it.
RARE = "\N{MATHEMATICAL SCRIPT CAPITAL A}"
with_each_latex = pytest.mark.parametrize("engine", list(map(thorough, ["pdflatex", "xelatex", "lualatex"])))


def test_latex_keeps_the_text_and_declares_each_unusual_character():
    preamble, _, body = to_latex(PAGE).partition(r"\begin{document}")
    declared = dict(re.findall(r"^\\character\{(.)\}\{(\w+)\}", preamble, re.MULTILINE))
    assert declared == {each: f"{ord(each):04X}" for each in body if not each.isascii()}
    assert (TITLE in body, r"\input{a}" in body, "\x01" in body) == (True, False, False)
    assert r"\character" not in to_latex(Page("Plain", ["text"]))


def compiled(source, engine, folder):
    """The log, and the text of the PDF."""
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}")
    (folder / "page.tex").write_text(source, "utf-8")
    subprocess.run([engine, "-interaction=nonstopmode", "page.tex"], cwd=folder, capture_output=True, check=True)
    sheets = PdfReader(folder / "page.pdf").pages
    return (folder / "page.log").read_bytes(), "".join(sheet.extract_text() for sheet in sheets)


@with_each_latex
def test_latex_compiles_and_drops_no_character(engine, tmp_path):
    log, text = compiled(to_latex(PAGE), engine, tmp_path)
    assert b"Missing character" not in log
    assert "♠" in text
    assert "二" in text or "U+4E8C" in text


@with_each_latex
def test_latex_keeps_a_flags_hyphens_and_long_numbers_on_the_page(engine, tmp_path):
    digits = "7" * 200
    tables = [PageTable(["Exactly"], [[cell]] * rows) for cell in (digits, "7") for rows in (0, 1, 100)]
    log, text = compiled(to_latex(Page("Title", ["Give --bet all.", digits, *tables])), engine, tmp_path)
    assert b"Overfull" not in log
    assert "--bet" in text.replace(" ", "")
    assert text.count("7") == 200 + 101 * (200 + 1)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("chart plain-21 --decks 2 --tags hi-lo", "Unrounded"),
        ("report duel --rounds 1000", "Paytable"),
        ("explain plain-21 --player 10,6 --dealer 10 --fractions", "Exactly"),
        ("formula baccarat --bet banker", "Decks"),
        ("session baccarat --rounds 100", "Percentile"),
    ],
)
def test_a_commands_latex_compiles_and_stays_on_the_page(command, tmp_path, line, words):
    log, text = compiled(command(f"{line} --format latex").out, "pdflatex", tmp_path)
    assert b"Overfull" not in log
    assert words in text.replace(" ", "")


def test_a_pdf_keeps_chinese_in_its_title_and_its_tables():
    for pdf in (to_pdf(Page(TITLE, PAGE.parts[1:])), paint(lay_out(Page(TITLE, PAGE.parts[1:])), "pdf")):
        text = PdfReader(io.BytesIO(pdf)).pages[0].extract_text()
        assert [part for part in ("♠", "≥", "二十一点", "Очко", "对子") if part not in text] == []


@pytest.mark.parametrize(
    "draw",
    [lambda title: paint(lay_out(Page(title, [])), "png"), lambda title: plot(title, [lambda axes: None], "png")],
    ids=["chart", "plot"],
)
def test_a_picture_borrows_an_installed_font_or_says_that_it_has_none(draw, monkeypatch):
    def pixels(title):
        return Image.open(io.BytesIO(draw(title))).tobytes()

    said, other = [], "\N{MATHEMATICAL SCRIPT CAPITAL C}"
    monkeypatch.setattr(fonts, "say_once", said.append)
    monkeypatch.setattr(fonts, "_installed", lambda: [fonts.font_file(bold=False).with_name("STIXGeneralItalic.ttf")])
    assert pixels(RARE) != pixels(other)
    assert said == []
    monkeypatch.setattr(fonts, "_installed", list)
    assert pixels(RARE) == pixels(other)  # Both are boxes.
    assert "show as boxes" in said[0]
