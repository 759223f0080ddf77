"""A page as a LaTeX document. Its tables can be lifted into another that loads xcolor with [table]."""

import re
import unicodedata
from functools import partial

from analyzer.output.formats.templating import environment
from analyzer.output.page import Page, PageTable, Stacked, parts_to_draw
from analyzer.output.palette import HEADER
from analyzer.output.spelling import printable

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "*": "{*}", "`": r"\textasciigrave{}"}
)
#: Two hyphens would be set as one dash.
_DOUBLE_HYPHEN = re.compile(r"-(?=-)")
#: Where a line may be broken within a long fraction, which would otherwise run off the page.
_MANY_DIGITS = re.compile(r"\d{20}/|\d{80}(?=\d{20})")
#: The most rows of a table that stays on one page, and the most characters of a row that is sure to fit its width.
_MOST_ROWS, _MOST_CHARACTERS = 39, 100
#: What stands for a byte that was not text. lualatex refuses it.
_UNREADABLE = re.compile(r"[\ud800-\udfff\ufffd]")
#: Marks of no width, such as the one that makes an emoji of a suit.
_INVISIBLE = re.compile(r"[\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]")
#: What every LaTeX has among its mathematical symbols.
_SYMBOLS = {
    **dict.fromkeys("♠♤", r"\spadesuit"), **dict.fromkeys("♥♡", r"\heartsuit"),
    **dict.fromkeys("♦♢", r"\diamondsuit"), **dict.fromkeys("♣♧", r"\clubsuit"), **dict.fromkeys("★☆", r"\star"),
    "≥": r"\geq", "≤": r"\leq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "\N{MINUS SIGN}": "-",
    "\N{GREEK SMALL LETTER ALPHA}": r"\alpha", "β": r"\beta", "μ": r"\mu", "π": r"\pi",
    "\N{GREEK SMALL LETTER SIGMA}": r"\sigma", "Δ": r"\Delta", "Σ": r"\Sigma", "Ω": r"\Omega",
}  # fmt: skip
#: For xelatex and lualatex to try in turn: those of Linux, TeX Live, macOS and Windows.
_SPARE_FONTS = (
    "DejaVu Sans", "Noto Sans CJK SC", "WenQuanYi Micro Hei", "FandolHei-Regular.otf", "Arial Unicode MS", "Arial",
    "Microsoft YaHei", "Malgun Gothic",
)  # fmt: skip


class _Latex(str):
    """Text that is LaTeX already."""


def _escaped(value: object) -> str:
    if isinstance(value, _Latex):
        return value
    text = _UNREADABLE.sub("?", unicodedata.normalize("NFC", str(value)))
    text = _INVISIBLE.sub("", printable(text)).translate(_ESCAPES)
    return _MANY_DIGITS.sub(r"\g<0>\\allowbreak{}", _DOUBLE_HYPHEN.sub(r"-\\kern0pt", text))


def _declaration(character: str) -> tuple[str, str, str]:
    """A character that is not ASCII, its Unicode number, and the LaTeX that stands in for it where no font has it."""
    number = f"{ord(character):04X}"
    if character in _SYMBOLS:
        return character, number, rf"\ensuremath{{{_SYMBOLS[character]}}}"
    if (plain := unicodedata.normalize("NFKC", character)).isascii():
        return character, number, _escaped(plain)
    return character, number, rf"{{\scriptsize[U+{number}]}}\allowbreak"


def _as_colour(colour: str) -> _Latex:
    return _Latex(f"[HTML]{{{colour.removeprefix('#').upper()}}}")


def _cell(text: str) -> str:
    if not isinstance(text, Stacked):
        return text
    first, *more = (_escaped(line).replace("\N{GREATER-THAN OR EQUAL TO}", r"$\geq$") for line in text.lines)
    return _Latex(r"\shortstack{\strut " + r"\\[-3pt]".join([first, *(rf"\tiny {line}" for line in more)]) + "}")


def _cell_width(block: PageTable) -> float:
    """The width of a cell of a chart's block, in ems. A block of many columns has to have narrow ones."""
    cells = [cell for row in (block.header, *block.rows) for cell in row[1:]]
    if any(isinstance(cell, Stacked) for cell in cells):
        return 2.1
    width = 0.75 * max(2, *map(len, cells))
    return min(width, 1.5) if len(block.header) > 5 else width


def _is_narrow(table: PageTable) -> bool:
    return sum(2 + max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)) <= _MOST_CHARACTERS


# jinja2's own escaping is for HTML, so every value goes through ours. Its usual delimiters would clash with braces.
_TEMPLATES = environment(
    finalize=_escaped,
    variable_start_string="<<",
    variable_end_string=">>",
    block_start_string="<%",
    block_end_string="%>",
    comment_start_string="<#",
    comment_end_string="#>",
)
_TEMPLATES.filters |= {"latex": _Latex, "colour": _as_colour, "cell": _cell, "cell_width": _cell_width}
_TEMPLATES.tests["narrow"] = _is_narrow
_TEMPLATES.globals |= {"header_colour": HEADER, "spare_fonts": _SPARE_FONTS, "most_rows": _MOST_ROWS}


def to_latex(page: Page) -> str:
    render = partial(_TEMPLATES.get_template("page.tex").render, title=page.title, parts=list(parts_to_draw(page)))
    text = render(characters=())  # Once to find the characters that the preamble must declare.
    unusual = sorted(character for character in set(text) if not character.isascii())
    return render(characters=list(map(_declaration, unusual))) if unusual else text
