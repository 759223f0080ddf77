"""A page as a LaTeX document. Its tables can be lifted into another that loads xcolor with [table]."""

from analyzer.render.formats.templating import environment
from analyzer.render.page import Page, PageTable, sections
from analyzer.render.palette import HEADER
from analyzer.render.spelling import Stacked

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "*": "{*}", "\n": " "}
)


class _Latex(str):
    """Text that is LaTeX already."""


def _escaped(value: object) -> str:
    return value if isinstance(value, _Latex) else str(value).translate(_ESCAPES)


def _as_colour(colour: str) -> _Latex:
    return _Latex(f"[HTML]{{{colour.removeprefix('#').upper()}}}")


def _cell(text: str) -> str:
    if not isinstance(text, Stacked):
        return text
    first, *more = (_escaped(line).replace("\N{GREATER-THAN OR EQUAL TO}", r"$\geq$") for line in text.lines)
    return _Latex(r"\shortstack{\strut " + r"\\[-3pt]".join([first, *(rf"\tiny {line}" for line in more)]) + "}")


def _cell_width(block: PageTable) -> float:
    """In ems. Many columns have to be narrow."""
    cells = [cell for row in (block.header, *block.rows) for cell in row[1:]]
    if any(isinstance(cell, Stacked) for cell in cells):
        return 2.1
    width = 0.75 * max(2, *map(len, cells))
    return min(width, 1.5) if len(block.header) > 5 else width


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
_TEMPLATES.globals["header_colour"] = HEADER


def to_latex(page: Page) -> str:
    return _TEMPLATES.get_template("page.tex").render(title=page.title, parts=sections(page))
