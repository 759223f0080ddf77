"""One page with the charts of many tables, and a picker to choose among them.

Each chart is laid out and given its practice as on a page of its own. The charts are so alike that, with every piece
stored once, hundreds take a few megabytes. The page's scripts find what differs between two of them.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from analyzer.charts.chart import Chart
from analyzer.charts.practice.page import practice_data
from analyzer.charts.view import chart_parts
from analyzer.output import numbers
from analyzer.output.about import rules_line, table_title
from analyzer.output.formats.html import to_picker_page, to_sheet
from analyzer.output.formats.pieces import Pieces
from analyzer.output.page import Page, sentences
from analyzer.output.sections import Data
from analyzer.rules.shorthand import shorthand_of

#: Where a line of HTML is cut into pieces that other charts have too: before a cell, and between two rules.
_JOINTS = re.compile(r"(?=<td)|(?<=; )")


class Option(NamedTuple):
    """One of the things that a picker offers."""

    #: As the page's address has it.
    value: str
    words: str


class Shown(NamedTuple):
    """What the page holds of one table."""

    name: str
    #: The chart's edge or return, in a few words.
    figure: str
    #: The lines of its HTML, each in pieces.
    html: list[list[str]]
    data: Data


def shown_chart(chart: Chart, name: str) -> Shown:
    """`name` serves where the game has no shorthand."""
    data, hands = practice_data(chart, is_brief=True)
    name = shorthand_of(chart.game, chart.shoe) or name
    if chart.game.bet().pays_for_one:
        figure = f"return {numbers.percent(1 + chart.ev)}"
    else:
        figure = "" if chart.bets else f"house edge {numbers.percent(-chart.ev)}"
    parts = [*chart_parts(chart, hands), sentences(f"Table: {name}.", rules_line(chart.game))]
    return _shown(name, figure, Page(table_title(chart.game, chart.shoe), parts), data)


def shown_problem(title: str, name: str, problem: str) -> Shown:
    """For a table that has no chart, such as one whose rules do not go together."""
    return _shown(name, "no chart", Page(title, [problem]), {"hands": [], "digest": ""})


def _shown(name: str, figure: str, page: Page, data: Data) -> Shown:
    """The hands are stored field by field, since two tables that value them differently still have the same cards."""
    groups = data["hands"]
    fields = dict.fromkeys(field for group in groups for hand in group for field in hand)
    by_field = {field: [[hand.get(field) for hand in group] for group in groups] for field in fields}
    html = [_JOINTS.split(line) for line in to_sheet(page).splitlines(keepends=True)]
    return Shown(name, figure, html, data | {"hands": by_field})


def picker_page(title: str, axes: dict[str, str], tables: Iterable[tuple[Sequence[Option], Shown]], usual: int) -> str:
    """`axes` are the picker's choices: each one's label, by its name in the address. A table has an option of each.

    The page opens at the table whose number is `usual`. An axis named "game" parts charts that are not compared.
    """
    pieces, rows, sheet = Pieces(), [], ""
    options: list[dict[Option, int]] = [{} for _ in axes]
    for number, (chosen, shown) in enumerate(tables):
        choices = [known.setdefault(option, len(known)) for known, option in zip(options, chosen, strict=True)]
        rows.append([choices, shown.name, shown.figure, pieces.number(shown.html), pieces.number(shown.data)])
        if number == usual:
            sheet = "".join(piece for line in shown.html for piece in line)
    listed = [
        {"name": name, "label": label, "options": [option._asdict() for option in known]}
        for (name, label), known in zip(axes.items(), options, strict=True)
    ]
    return to_picker_page(sheet, title, {"axes": listed, "usual": usual, "tables": rows, "pieces": pieces.stored})
