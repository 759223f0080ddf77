"""The refusal of a chart, on one screen: the cause, the one thing to do, and what was understood."""

from collections.abc import Sequence

from analyzer.output.spelling import printable
from analyzer.rules.steps import Situation
from analyzer.strategies.blocks import lay_out_blocks
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.reading.describing import describe_unused
from analyzer.strategies.reading.entries import all_entries, lines_of
from analyzer.strategies.reading.inference.words import key_line
from analyzer.strategies.reading.lines import Sheet
from analyzer.strategies.reading.partial_chart import CONFLICT, PartialChart, Problem
from analyzer.strategies.reading.thresholds import FEW
from analyzer.support.errors import ChartError
from analyzer.support.files.layouts import OPEN
from analyzer.support.files.parts import MOST_NAMED, how_to_pick, listed

#: The characters in a line, and in a cell of a grid of ten up cards that is to fit it.
_SCREEN_WIDTH, _CELL_WIDTH = 80, 5


def refusal(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet], message: str, saved: str) -> ChartError:
    """The error for a chart whose first problem has this message. `saved` tells of any layout that was written."""
    place, _, cell = next(iter(chart.problems), Problem("", "", None))
    titles = list(dict.fromkeys(table.sheet for table in layout.tables))
    if len(titles) > 1 and "" not in titles:
        message = message.replace(CONFLICT, f"It has the sheets {listed(titles)}. {how_to_pick(titles)}")
    if OPEN in layout.actions.values() and layout.files[0].name and not any(sheet.nested for sheet in sheets):
        key = key_line(chart, layout, all_entries(chart, layout, sheets))
        message += f" Add a key line to the file, such as `{key}`, if that is what they mean."
    shown = _grid(chart, cell) if cell else _lines(layout, sheets, place)
    unused = list(describe_unused(chart.labels, layout, sheets))[:1] if cell and not place else []
    return ChartError(
        "\n".join([message + saved, *(printable(line)[:_SCREEN_WIDTH].rstrip() for line in shown), *unused])
    )


def _grid(chart: PartialChart, fault: Situation) -> list[str]:
    """The rows around a cell, as they were read, with equal ones merged. If its block has none, the first block."""
    from tabulate import tabulate

    fault = fault if any(cell.block == fault.block for cell in chart.written) else next(iter(chart.written), fault)
    cells = [cell for cell in chart.cells.keys if cell.block == fault.block]
    symbols = {cell: chart.written.get(cell, ".").capitalize()[:_CELL_WIDTH] for cell in cells}
    block = lay_out_blocks(cells, {}, symbols, ())[0].merged()
    at = next(at for at, row in enumerate(block.rows) if fault.row in (row.label, *row.covers))
    rows = [[row.label, *row.symbols] for row in block.rows[max(0, at + FEW - MOST_NAMED) :][:MOST_NAMED]]
    grid = tabulate([[block.title, *block.columns], *rows], tablefmt="plain", disable_numparse=True)
    return ["", "It was read like this, with a dot for no action:", *(f"  {line}" for line in grid.splitlines())]


def _lines(layout: ChartLayout, sheets: Sequence[Sheet], place: str) -> list[str]:
    """A few lines, as they were cut into cells: those around a place, or else the first that were not understood."""
    first = next((lines[0].place for each in layout.tables if each.is_open and (lines := lines_of(each, sheets))), "")
    lines = [line for sheet in sheets for line in sheet.body]
    at = next((at for at, line in enumerate(lines) if line.place == (place or first)), 0)
    shown = [f"  {line.place}: {' | '.join(line.cells)}" for line in lines[max(0, at - 1) :][:FEW]]
    return ["", "It was cut into cells like this:", *shown] if shown else []
