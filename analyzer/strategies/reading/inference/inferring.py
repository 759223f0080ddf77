"""The steps from lines to a layout. What cannot be told is left open in the layout, and complained of."""

import re
from collections.abc import Iterator, Sequence

from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import OFFERS, SURRENDER, ChartFile, ChartLayout, TableLayout
from analyzer.strategies.reading.entries import all_entries, line_numbers, unused_lines
from analyzer.strategies.reading.inference.agreement import cell_symbols, usual_entries
from analyzer.strategies.reading.inference.blocks import name_blocks
from analyzer.strategies.reading.inference.choosing import (
    ask_which_chart,
    find_calculations,
    with_needed_calculations,
    without_tables_of_numbers,
)
from analyzer.strategies.reading.inference.grids import find_grids
from analyzer.strategies.reading.inference.lists import find_lists
from analyzer.strategies.reading.inference.orders import name_up_cards
from analyzer.strategies.reading.inference.words import name_actions, name_labels
from analyzer.strategies.reading.inference.written import added_keys, find_written_grids
from analyzer.strategies.reading.lines import Line, Sheet
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.support.files.layouts import OPEN

#: A long file with no table in this many lines at either end is something else, and is not studied further.
_END_LINES = 2000
#: In a long file, a grid with fewer rows or columns may be there by chance, and is no sign of a chart.
_SMALLEST_GRID = 8
#: A list with this many different answers for each cell, on average, is a log of rounds and no chart.
_ANSWERS_PER_CELL_IN_A_LOG = 1.2


def infer_layout(chart: PartialChart, files: Sequence[ChartFile], sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout of these sheets. It is returned as far as it got, once a step leaves a table or a block open."""
    if chart.conventions.has_own_names and (tables := find_written_grids(chart, sheets)):
        layout = ChartLayout(tuple(files), tuple(tables))
        return name_actions(chart, layout, all_entries(chart, layout, sheets), added_keys(chart, tables, sheets))
    tables = _find_tables(chart, sheets)
    calculations = find_calculations(chart, tables, sheets)
    played = [table for table in tables if table not in calculations]
    layout = ChartLayout(tuple(files), (*played, *_for_files_with_no_chart(chart, files, tables, sheets)))
    layout = ask_which_chart(chart, name_up_cards(chart, layout, sheets), sheets)
    if any(table.is_open for table in layout.tables):
        return layout
    layout = name_blocks(chart, layout, sheets)
    if any(table.is_open for table in layout.tables) or OPEN in layout.blocks.values():
        return layout
    layout = with_needed_calculations(chart, layout, calculations, sheets)
    layout = name_labels(chart, layout, all_entries(chart, layout, sheets))
    return name_actions(chart, layout, all_entries(chart, layout, sheets), sheets)


def _for_files_with_no_chart(
    chart: PartialChart, files: Sequence[ChartFile], tables: Sequence[TableLayout], sheets: Sequence[Sheet]
) -> Iterator[TableLayout]:
    """Complain of each file in which no table was found, and give a blank one for the user to fill in."""
    for number, file in enumerate(files, 1):
        own = [sheet for sheet in sheets if sheet.file == number]
        is_only_a_key = len(files) > 1 and all("=" in line.text for sheet in own for line in sheet.body) and own[0].body
        if not (is_only_a_key or any(table.file == number and table.block != OFFERS for table in tables)):
            problem = chart.no_chart(file.name if len(files) > 1 else "it")
            chart.problems.append(problem + _hint_of_unrecorded_up_card(chart, own[0]))
            yield _blank_table(own[0], own[0].body)


def _hint_of_unrecorded_up_card(chart: PartialChart, sheet: Sheet) -> str:
    """A sentence to add if one part of every key is the same, as from a learner that never saw the up card."""
    keys = [line.at(1) for line in sheet.lines[:_END_LINES] if not line.is_blank]
    rows = [re.findall(r"-?\w+", key) for key in keys if re.fullmatch(r"[(\[].*,.*[)\]]", key)]
    parts = list(map(set, zip(*rows, strict=False))) if len(rows) >= max(_SMALLEST_GRID, len(keys) - 1) else []
    same = [at for at, part in enumerate(parts) if len(part) == 1]
    if not same or sum(len(part) >= len(chart.labels.columns) for part in parts) > 1:
        return ""
    return (
        f" Part {same[0] + 1} of every key is {min(parts[same[0]])}: if that is the up card, it was never recorded, "
        "and the table must be made again."
    )


def _find_tables(chart: PartialChart, sheets: Sequence[Sheet]) -> list[TableLayout]:
    """Every table that may be part of the chart: in each sheet the dense lists, the grids, and the sparse lists."""
    tables, sparse = list[TableLayout](), list[TableLayout]()
    studied = []
    for sheet in sheets:
        ends = (sheet._replace(lines=lines) for lines in (sheet.lines[:_END_LINES], sheet.lines[-_END_LINES:]))
        if len(sheet.lines) > 2 * _END_LINES and not any(_holds_a_chart(chart, end) for end in ends):
            continue
        studied.append(sheet)
        lists = find_lists(chart, sheet, sheet.body, dense=True, earlier=tables)
        found = lists + find_grids(chart, sheet, line_numbers(lists))
        sparse += find_lists(chart, sheet, unused_lines(found, sheet), dense=False)
        tables += sorted(found, key=lambda table: table.lines[0])
    # A few cells beside a whole chart are its deviations, unless they say when to surrender.
    is_whole = any(table.block != OFFERS for table in tables)
    tables += [table for table in sparse if not is_whole or _is_of_surrenders(chart, table, sheets)]
    tables = _turned_alike(chart, without_tables_of_numbers(chart, tables, sheets), sheets)
    for sheet in (sheet for sheet in studied if sheet.nested):
        if stray := [line for line in unused_lines(tables, sheet) if _is_row_of_a_block(chart, line)]:
            chart.complain(stray[0].place, 'its rows do not name their up cards. Write them like {"2": "H"}.')
            tables.append(_blank_table(sheet, stray))
    return tables


def _holds_a_chart(chart: PartialChart, sheet: Sheet) -> bool:
    """A quick look at one end of a long sheet, which notes and complains of nothing."""
    with chart.trial():
        lists, grids = find_lists(chart, sheet, sheet.body, dense=True), find_grids(chart, sheet, ())
    for table in lists:
        picks = set(cell_symbols(chart, usual_entries(chart, table.but(only={}), [sheet])))
        if table.only or len(picks) < _ANSWERS_PER_CELL_IN_A_LOG * len(dict(picks)):
            return True
    return any(min(len(grid.lines), len(grid.headers)) >= _SMALLEST_GRID for grid in grids)


def _is_of_surrenders(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> bool:
    entries = usual_entries(chart, table, sheets)
    return all(entry.block == SURRENDER or chart.starts_with(entry.action, ActionRole.SURRENDER) for entry in entries)


def _turned_alike(chart: PartialChart, tables: list[TableLayout], sheets: Sequence[Sheet]) -> list[TableLayout]:
    """The tables, with each grid of cards against cards turned the way of the other grids.

    Pairs by their cards look the same whether the hands are down the side or across the top.
    """

    def is_square(table: TableLayout) -> bool:
        return (
            table.across == "column"
            and list(table.fields) == ["row"]
            and len(table.lines) >= len(chart.labels.columns)
            and all(chart.labels.column(entry.row) for entry in usual_entries(chart, table, sheets))
        )

    if not any(table.across == "row" for table in tables):
        return tables
    return [
        table.but(across="row", fields={"column": table.fields["row"]}) if is_square(table) else table
        for table in tables
    ]


def _is_row_of_a_block(chart: PartialChart, line: Line) -> bool:
    """Whether a line of nested data is a block, a hand and its actions, like "hard": {"16": ["S", "H"]}."""
    if len(line.cells) < 3 or not chart.labels.block_named(line.at(1)):
        return False
    return chart.labels.is_row(line.at(2)) and "." not in line.cells[-1]


def _blank_table(sheet: Sheet, lines: Sequence[Line]) -> TableLayout:
    """A table of these lines for the user to fill in. A first line with no digit is taken for its header."""
    numbers = [line.number for at, line in enumerate(lines) if at or any(map(str.isdecimal, line.text))]
    return TableLayout(tuple(numbers), {"row": (), "column": (), "action": ()}, file=sheet.file, sheet=sheet.title)
