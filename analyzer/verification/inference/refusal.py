"""Asking the user: the cause, the log's first rows as they were understood, and the one thing to do."""

import re
from collections.abc import Iterable

from analyzer.engines.bet_rules import BetRules
from analyzer.output.spelling import printable
from analyzer.support.errors import LogError, argument, counted, first_few
from analyzer.support.files.layouts import OPEN, open_keys, save_layout_text
from analyzer.support.files.writing import FilePath
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.logs.table import LogTable
from analyzer.verification.thresholds import FEW

#: The rows that a refusal shows, and the most characters in a line of them and in a cell.
_ROWS_SHOWN, _LINE_WIDTH, _CELL_WIDTH = 3, 78, 22


class AmbiguityError(Exception):
    """The user has to choose. `layout` is the nearest guess, and `columns` are those that the question is about.

    The `way_out` is a sentence. Without one, the user is to fill in the layout's `keys`, or else what it leaves open.
    """

    def __init__(
        self, cause: str, layout: LogLayout, way_out: str = "", *, keys: Iterable[str] = (), columns: Iterable[int] = ()
    ) -> None:
        super().__init__(cause)
        self.layout, self.way_out, self.keys, self.columns = layout, way_out, list(keys), list(columns)


def header_to_print(rules: BetRules) -> str:
    """The advice to a simulator's author: the columns with which all of this game's log is checked."""
    actions = ["actions"] * (rules.has_decisions and not rules.has_draw)
    result = ["hand"] if rules.hand_names else ["winner"] * (not rules.has_decisions and not rules.is_side_bet)
    header = ",".join([*(rules.seats if rules.has_draw else rules.dealt_seats), *actions, *result, "stake", "net"])
    return f"Have the program print a row for each round under the header {header}."


def refusal(question: AmbiguityError, table: LogTable, path: FilePath | None) -> LogError:
    """The error that asks this question. The nearest layout is written only if the user gave a `path` for it."""
    way_out, text = question.way_out, str(question.layout)
    if path is not None:
        save_layout_text(text, path)
    if not way_out:
        wanted, written = {*open_keys(text).values(), *question.keys}, re.findall(r"(?m)^(.+?) = ", text)
        keys = first_few([key for key in written if key in wanted], FEW)
        saving = f"Write the layout with {argument('save_layout=PATH', '--save-layout FILE')}"
        where = f"{saving}, fill in {keys}" if path is None else f"Fill in {keys} in {path}"
        way_out = f"{where}, and give it with {argument('layout')}."
    return LogError(f"{question}\n\n{_first_rows(table, question)}\n\n{way_out}")


def _first_rows(table: LogTable, question: AmbiguityError) -> str:
    """The header, each column's field and the first rows. Where not all columns fit, those that matter come first."""
    from tabulate import tabulate

    fields = {
        table.position(place): name
        for name, places in question.layout.fields.items()
        for place in places
        if place != OPEN
    } | dict.fromkeys(question.columns, "?")
    rows = table.likely_rounds[:_ROWS_SHOWN]
    labels, room, shown = ["column", "read as", *(f"line {row.line}" for row in rows)], _LINE_WIDTH, {}
    room -= max(map(len, labels)) + 2
    for at in sorted(range(table.width), key=lambda at: (at not in question.columns, at not in fields)):
        cells = [table.name_at(at) or str(at + 1), fields.get(at, "-"), *table.cells_at(at)[:_ROWS_SHOWN]]
        most = room - 2 if table.width == 1 else _CELL_WIDTH
        cells = [re.sub(rf"^(.{{{most - 3}}}).{{4,}}", r"\1...", printable(cell).strip()) for cell in cells]
        if (room := room - max(map(len, cells)) - 2) < 0:
            break
        shown[at] = cells
    grid = tabulate(
        zip(labels, *map(shown.__getitem__, sorted(shown)), strict=True), (), "plain", disable_numparse=True
    )
    more = [f"(and {counted(table.width - len(shown), 'more column')})"] * (len(shown) < table.width)
    return "\n".join(f"  {line}" for line in [*grid.splitlines(), *more])
