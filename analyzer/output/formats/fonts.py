"""The typeface of pictures and PDFs: DejaVu Sans, which comes with matplotlib and covers most alphabets.

What it lacks, such as Chinese, is set in a font that is installed on the machine.
"""

import logging
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from analyzer.support.progress import say_once

T = TypeVar("T")


def font_file(bold: bool) -> Path:
    package = find_spec("matplotlib")  # Found, not imported: that takes half a second.
    assert package
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return Path(str(package.origin)).parent / "mpl-data" / "fonts" / "ttf" / name


@cache
def font_name(bold: bool) -> str:
    """The name that reportlab knows the font by."""
    file = font_file(bold)
    pdfmetrics.registerFont(TTFont(file.stem, file))
    return file.stem


def text_width(text: str, size: float, bold: bool = False) -> float:
    """In points. A character that DejaVu Sans lacks counts as a square, so that no layout depends on the machine."""
    ours = text if text.isascii() else "".join(each for each in text if _is_ours(each, bold))
    return float(pdfmetrics.stringWidth(ours, font_name(bold), size)) + size * (len(text) - len(ours))


def picture_runs(text: str, bold: bool) -> list[tuple[Path, str]]:
    """The text in runs of one font, each with that font's file."""
    return _runs(text, bold, font_file(bold), _spare_file)


def pdf_runs(text: str, bold: bool) -> list[tuple[str, str]]:
    """The text in runs of one font, each with the name that reportlab knows that font by."""
    return _runs(text, bold, font_name(bold), _spare_name)


def _runs(text: str, bold: bool, ours: T, spare: Callable[[str], T | None]) -> list[tuple[T, str]]:
    """`ours` stands for DejaVu Sans, and `spare` finds another font for a character that it lacks."""

    def font(character: str) -> T:
        if _is_ours(character, bold):
            return ours
        if (found := spare(character)) is None:
            say_once("No font here has every character of the text, so some show as boxes. Install one, or use HTML.")
        return found or ours

    return [(ours, text)] if text.isascii() else [(each, "".join(run)) for each, run in groupby(text, font)]


def _is_ours(character: str, bold: bool) -> bool:
    return not character.isprintable() or ord(character) in pdfmetrics.getFont(font_name(bold)).face.charToGlyph


def _spare_file(character: str) -> Path | None:
    return next(_files_with(character), None)


@cache
def _spare_name(character: str) -> str | None:
    """A font that can be embedded; or for Chinese, Japanese and Korean, one that a PDF's reader supplies."""
    from reportlab.pdfbase.cidfonts import UnicodeCIDFont

    if name := next(filter(None, map(_embedded, _files_with(character))), None):
        return name
    if unicodedata.east_asian_width(character) not in ("W", "F") or ord(character) > 0xFFFF:
        return None
    name = "HYGothic-Medium" if unicodedata.name(character, "").startswith("HANGUL") else "STSong-Light"
    pdfmetrics.registerFont(UnicodeCIDFont(name))
    return name


@cache
def _embedded(file: Path) -> str | None:
    """Register a font with reportlab and return its name, or None if a PDF cannot embed it."""
    try:
        pdfmetrics.registerFont(TTFont(file.stem, file))
    except TTFError:  # It has PostScript outlines, or its licence forbids embedding.
        return None
    return file.stem


def _files_with(character: str) -> Iterator[Path]:
    return (file for file in _installed() if ord(character) in _characters_of(file))


@cache
def _installed() -> list[Path]:
    """The machine's fonts, with those most like DejaVu Sans first."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from matplotlib.font_manager import findSystemFonts

    files = (Path(name) for name in findSystemFonts() if "LastResort" not in name)  # That one has only boxes.
    return sorted(files, key=lambda file: ("Sans" not in file.name, "Regular" not in file.name, file))


@cache
def _characters_of(file: Path) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    with suppress(OSError, RuntimeError):
        if (font := FT2Font(str(file))).scalable:
            return frozenset(font.get_charmap())
    return frozenset()
