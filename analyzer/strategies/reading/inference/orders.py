"""Telling the order of the up cards in rows that have no header."""

from collections.abc import Sequence
from statistics import mode

from analyzer.strategies.chart_layout import ChartLayout, TableLayout
from analyzer.strategies.reading.entries import all_entries, lines_of
from analyzer.strategies.reading.inference.agreement import bears_out, cell_symbols
from analyzer.strategies.reading.inference.blocks import name_other_blocks, name_plain_blocks
from analyzer.strategies.reading.lines import Sheet
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.support.files.layouts import OPEN

_NUMBERS = tuple(map(str, range(2, 11)))
_RISING = [order for cards in (_NUMBERS, (*_NUMBERS, "j", "q", "k")) for order in ((*cards, "a"), ("a", *cards))]
#: The orders that up cards may be in, the customary one first.
_ORDERS = [*_RISING, *(order[::-1] for order in _RISING)]


def name_up_cards(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout with headers for the grids that have none, or with those left open and complained of."""
    headless = _headless(layout)
    if not headless:
        return layout
    widths = {_width(table, sheets) for table in headless}
    orders = [order for order in _ORDERS if {len(order)} == widths and all(map(chart.labels.column, order))]
    tables = [table.but(headers=orders[0]) for table in headless] if orders else headless
    order = () if any(table.is_open for table in tables) else _customary_order(chart, layout, orders, sheets)
    if not order:
        place = lines_of(headless[0], sheets)[0].place
        problem, way_out = "these rows do not name their up cards", "Put a header of up cards over them"
        if headless[0].labels:
            problem, way_out = f"{problem} or their hands", f"{way_out}, and a label like 12 or A7 before each"
        elif orders:
            problem += ", and their actions do not fit the order 2 to A"
        chart.complain(place, f"{problem}. {way_out}.")
        return layout
    chart.note(f"Rows with no header are taken to be against {', '.join(order).upper()}.")
    return layout.but(tables=tuple(table.but(headers=order) if table in headless else table for table in layout.tables))


def _headless(layout: ChartLayout) -> list[TableLayout]:
    return [table for table in layout.tables if table.headers == (OPEN,)]


def _width(table: TableLayout, sheets: Sequence[Sheet]) -> int:
    """How many cells most of a table's rows have."""
    ends = (max(at for at, cell in enumerate(line.cells, 1) if cell) for line in lines_of(table, sheets))
    return mode(ends) - table.first_cell + 1


def _customary_order(
    chart: PartialChart, layout: ChartLayout, orders: Sequence[tuple[str, ...]], sheets: Sequence[Sheet]
) -> tuple[str, ...]:
    """The first order under which 10, J, Q and K agree with each other. Empty if the cells leave room for another."""
    readings = {}
    for order in orders:
        headed = layout.but(tables=tuple(table.but(headers=order) for table in _headless(layout)))
        with chart.trial():
            headed = name_other_blocks(chart, name_plain_blocks(chart, headed, sheets), sheets)
            readings[order] = cell_symbols(chart, all_entries(chart, headed, sheets))
    possible = [order for order, picks in readings.items() if len(set(picks)) == len(dict(picks))] or list(orders)
    return possible[0] if bears_out(chart, *map(readings.__getitem__, possible)) else ()
