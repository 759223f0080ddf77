"""One page with the charts of many tables, and a picker to choose among them.

Each chart is laid out and given its practice as on a page of its own. The charts are so alike that, with every piece
stored once, hundreds take a few megabytes. The page's scripts find what differs between two of them.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from analyzer.charts.chart import Chart
from analyzer.charts.practice.page import practice_data
from analyzer.charts.view import chart_parts
from analyzer.output import numbers
from analyzer.output.about import rules_line, table_title
from analyzer.output.formats.html import to_picker_page, to_sheet
from analyzer.output.formats.pieces import Pieces, whole
from analyzer.output.page import Page
from analyzer.output.sections import Data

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
    """`name` is the table's, in a few words."""
    data, hands = practice_data(chart, is_brief=True)
    if chart.game.bet().pays_for_one:
        figure = f"return {numbers.percent(1 + chart.ev)}"
    else:
        figure = "" if chart.bets else f"house edge {numbers.percent(-chart.ev)}"
    # The picker gives the figure, so what the first part says of it can wait until after the chart.
    first, *rest = chart_parts(chart, hands)
    parts = [*([first, *rest] if chart.bets else [*rest, first]), rules_line(chart.game)]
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


class Picker(NamedTuple):
    """What a page offers."""

    title: str
    #: The choices to make: each one's label, by its name in the address. Charts that differ in "game" are not compared.
    axes: Mapping[str, str]
    #: By table: its option of each choice.
    tables: Sequence[Sequence[Option]]
    #: The number of the table at which the page opens.
    usual: int
    #: Works out the table that has a number.
    shown_at: Callable[[int], Shown]

    def choices(self) -> Data:
        """The part of the page's data that needs no chart. A table's `choices` are places among the `options`."""
        by_axis = [list(dict.fromkeys(options)) for options in zip(*self.tables, strict=True)]
        axes = [
            {"name": name, "label": label, "options": [option._asdict() for option in options]}
            for (name, label), options in zip(self.axes.items(), by_axis, strict=True)
        ]
        choices = [list(map(list.index, by_axis, table)) for table in self.tables]
        return {"axes": axes, "usual": self.usual, "choices": choices}

    def charts(self, numbers: Iterable[int]) -> Data:
        """The rest of the data, for the tables that have these numbers."""
        pieces = Pieces()
        tables = [
            [each.name, each.figure, pieces.number(each.html), pieces.number(each.data)]
            for each in map(self.shown_at, numbers)
        ]
        return {"tables": tables, "pieces": pieces.stored}

    def page(self, charts: Data) -> str:
        """The HTML, given the `charts` of every table."""
        sheet = "".join(map("".join, stored_table(charts, self.usual).html))
        return to_picker_page(sheet, self.title, self.choices() | charts)


def stored_table(charts: Data, number: int) -> Shown:
    """One table, from what `Picker.charts` gave."""
    name, figure, html, data = charts["tables"][number]
    return Shown(name, figure, whole(charts["pieces"], html), whole(charts["pieces"], data))
