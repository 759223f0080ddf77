"""A page as one HTML file that needs nothing else."""

import math
from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from analyzer.output.formats.templating import environment
from analyzer.output.page import PHONE, Page, PageTable, Stacked, Verbatim, parts_to_draw
from analyzer.output.spelling import printable_lines

#: For a column's width, counted in digits: its padding, how much wider bold is, and the least that words are given.
_PADDING, _BOLD, _NARROWEST_PROSE = 1.3, 1.1, 10
#: The most columns of a chart's block that fit a phone. A wider block is cut into pieces.
_MOST_COLUMNS = 13
#: The same, where cells have indices under their symbols.
_MOST_INDEXED_COLUMNS = 5


def _own_file(name: str) -> str:
    """A style sheet or a script. It is not read as a template, whose braces it could clash with."""
    return files(__package__).joinpath("templates").joinpath(name).read_text("utf-8")


def _as_data_url(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def characters_needed(table: PageTable) -> int:
    """About the least width that shows the table whole, with its words wrapped and its numbers not."""
    width = 0.0
    for (heading, *cells), align in zip(zip(table.header, *table.rows, strict=True), table.alignment, strict=True):
        longest = max(map(len, cells), default=0)
        if align != "r" and longest > _NARROWEST_PROSE:
            longest = max(_NARROWEST_PROSE, *map(len, " ".join(cells).split()), 0)
        width += max(longest, _BOLD * max(map(len, heading.split()), default=0)) + _PADDING
    return math.ceil(width)


def _has_indices(block: PageTable) -> bool:
    """Whether a cell has a count in a line under its symbol."""
    return any(cell.lines[-1][-1].isdigit() for row in block.rows for cell in row if isinstance(cell, Stacked))


def _formula(part: Verbatim) -> bytes:
    from analyzer.output.formats.plots import typeset

    return typeset(part.latex, "svg")


_TEMPLATES = environment(autoescape=True)
_TEMPLATES.globals |= {"own_file": _own_file, "phone": PHONE}
_TEMPLATES.globals |= {"most_columns": _MOST_COLUMNS, "most_indexed_columns": _MOST_INDEXED_COLUMNS}
_TEMPLATES.filters |= {"data_url": _as_data_url, "characters_needed": characters_needed, "formula": _formula}
_TEMPLATES.filters["has_indices"] = _has_indices
# The default would sort the keys, and with them a hand's seats.
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def to_html(page: Page) -> str:
    return _render("page.html", page)


def to_chart_page(page: Page, data: Mapping[str, Any], *, on_one_sheet: bool) -> str:
    """An interactive chart, whose scripts show `data`. With `on_one_sheet`, it prints as the chart's picture does."""
    from analyzer.output.formats import painters, poster

    return _render("chart.html", page, data=data, sheet=on_one_sheet and painters.paint(poster.lay_out(page), "svg"))


def to_sheet(page: Page) -> str:
    """The part of an interactive page that differs from one chart to the next."""
    return _render("sheet.html", page, tag="main")


def to_picker_page(sheet: str, title: str, data: Mapping[str, Any]) -> str:
    """A page whose scripts choose among the charts of `data`. Without scripts it shows this `sheet`."""
    return _render("picker.html", Page(title, []), data=data, sheet=False, main=sheet)


def to_fragment(page: Page) -> str:
    """The page as a piece of HTML for a notebook. Its styles reach nothing outside it."""
    return _render("fragment.html", page)


def _render(template: str, page: Page, **more: object) -> str:
    return printable_lines(
        _TEMPLATES.get_template(template).render(title=page.title, parts=list(parts_to_draw(page)), **more)
    )
