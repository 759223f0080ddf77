"""The steps from lines to a layout. What cannot be told is left open in the layout, and complained of."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import OFFERS, SURRENDER, ChartFile, ChartLayout, TableLayout
from analyzer.strategies.reading.entries import all_entries, line_numbers, unused_lines
from analyzer.strategies.reading.inference.agreement import usual_entries
from analyzer.strategies.reading.inference.blocks import name_other_blocks, name_plain_blocks
from analyzer.strategies.reading.inference.choosing import (
    find_calculations,
    pick_among_tables,
    pick_within_tables,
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
from analyzer.strategies.reading.thresholds import FULL_WIDTH, LINES_STUDIED, SEVERAL
from analyzer.support.errors import argument
from analyzer.support.numbers import most


def infer_layout(chart: PartialChart, files: Sequence[ChartFile], sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout of these sheets. It is returned as far as it got, once a step has complained."""
    if chart.conventions.has_own_names and (tables := find_written_grids(chart, sheets)):
        layout = ChartLayout(tuple(files), tuple(tables))
        return name_actions(chart, layout, all_entries(chart, layout, sheets), added_keys(chart, tables, sheets))
    tables = _find_tables(chart, sheets)
    indices = [table for table in tables if table.has("index")]
    calculations = find_calculations(chart, [table for table in tables if table not in indices], sheets)
    played = [table for table in tables if table not in calculations + indices]
    layout = ChartLayout(tuple(files), (*played, *_for_files_with_no_chart(chart, files, tables, sheets)))
    for step in (pick_within_tables, name_up_cards, name_plain_blocks, pick_among_tables, name_other_blocks):
        layout = layout if chart.problems else step(chart, layout, sheets)
    if chart.problems:
        return layout
    layout = with_needed_calculations(chart, layout, calculations, sheets)
    layout = name_labels(chart, layout, all_entries(chart, layout, sheets))
    layout = name_actions(chart, layout, all_entries(chart, layout, sheets), sheets)
    # A list of index plays in the chart's own file needs no count until one is asked for.
    wanted = [table for table in indices if chart.has_tags or not any(table.file == each.file for each in played)]
    if wanted != indices:
        chart.note(f"The list of index plays is passed over, since no count is given with {argument('tags')}.")
    return layout.but(tables=(*layout.tables, *wanted))


def _for_files_with_no_chart(
    chart: PartialChart, files: Sequence[ChartFile], tables: Sequence[TableLayout], sheets: Sequence[Sheet]
) -> Iterator[TableLayout]:
    """Complain of each file in which no table was found, and give a blank one for the user to fill in."""
    for number, file in enumerate(files, 1):
        own = [sheet for sheet in sheets if sheet.file == number]
        is_only_a_key = len(files) > 1 and all("=" in line.text for sheet in own for line in sheet.body) and own[0].body
        if not (is_only_a_key or any(table.file == number and table.block != OFFERS for table in tables)):
            chart.complain("", chart.no_chart(file.name if len(files) > 1 else "it", _lack(chart, own[0])))
            yield _blank_table(own[0], own[0].body)


def _lack(chart: PartialChart, sheet: Sheet) -> str:
    """Why a sheet is no chart, if that is plain: no line names several up cards, nor any place in the lines."""
    lines = [re.findall(r"-?[\w.]+", line.text) for line in sheet.lines[:LINES_STUDIED] if not line.is_blank]
    for words in [*lines, *zip_longest(*lines, fillvalue="")]:
        cards = [chart.labels.column(word) for word in words if word]
        if most(cards) and len(set(cards) - {None}) >= min(SEVERAL, len(chart.labels.columns)):
            return ""
    return ": no row or column has the up cards" if lines and chart.is_by_totals else ""


def _find_tables(chart: PartialChart, sheets: Sequence[Sheet]) -> list[TableLayout]:
    """Every table that may be part of the chart: in each sheet the dense lists, the grids, and the sparse lists."""
    tables, sparse = list[TableLayout](), list[TableLayout]()
    studied = []
    for sheet in sheets:
        if len(sheet.lines) > LINES_STUDIED and not _holds_a_chart(chart, sheet):
            continue
        studied.append(sheet)
        lists = find_lists(chart, sheet, sheet.body, dense=True, earlier=tables)
        found = lists + find_grids(chart, sheet, line_numbers(lists))
        sparse += find_lists(chart, sheet, unused_lines(found, sheet), dense=False)
        tables += sorted(found, key=lambda table: table.lines[0])
    # A few cells beside a whole chart are remarks, unless they are index plays or say when to surrender.
    is_whole = any(table.block != OFFERS for table in tables)
    tables += [
        table for table in sparse if not is_whole or table.has("index") or _is_of_surrenders(chart, table, sheets)
    ]
    tables = _turned_alike(chart, without_tables_of_numbers(chart, tables, sheets), sheets)
    for sheet in (sheet for sheet in studied if sheet.nested):
        if stray := [line for line in unused_lines(tables, sheet) if _is_row_of_a_block(chart, line)]:
            chart.complain(stray[0].place, 'its rows do not name their up cards. Write them like {"2": "H"}.')
            tables.append(_blank_table(sheet, stray))
    return tables


def _holds_a_chart(chart: PartialChart, sheet: Sheet) -> bool:
    """A quick look at both ends of a long sheet, which notes and complains of nothing. Small grids come by chance."""
    ends = sheet._replace(lines=sheet.lines[: LINES_STUDIED // 2] + sheet.lines[-LINES_STUDIED // 2 :])
    with chart.trial():
        lists, grids = find_lists(chart, ends, ends.body, dense=True), find_grids(chart, ends, ())
    return bool(lists) or any(min(len(grid.lines), len(grid.headers)) >= FULL_WIDTH for grid in grids)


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
