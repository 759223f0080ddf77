"""Which of the tables that were found are the chart.

A file may also hold tables of values or counts, the calculations behind a spreadsheet's chart, or several whole charts,
such as one for each count. Of several charts the user has to choose one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from analyzer.engines.plans import Plan
from analyzer.games.twenty_one.charts.hands import card_value, holdings, kind_named
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import OFFERS, ONLY, SURRENDER, ChartLayout, TableLayout
from analyzer.strategies.reading.entries import (
    Entry,
    all_entries,
    chosen_by,
    lines_of,
    rows_of,
    sheet_of,
    split_grid_line,
)
from analyzer.strategies.reading.inference.agreement import cell_symbols, usual_entries
from analyzer.strategies.reading.inference.columns import positions_of
from analyzer.strategies.reading.lines import EMPTY_CELLS, Sheet, is_action_number
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.support.errors import first_few
from analyzer.support.files.layouts import OPEN
from analyzer.support.files.workbooks import UNCALCULATED

#: What an action's symbol never has: a number of two digits, a percentage, a decimal or a fraction.
_FIGURES = re.compile(r"\d[\d%]|\d[.,/]\d")
#: A table with this many cells is a whole chart. The largest block, of hard totals, has 18 by 10.
MORE_THAN_A_BLOCK = 250
#: How many of several charts a message names.
_MOST_LISTED = 6
#: With more first keys than this, they are the keys of cells and not of charts.
_MOST_CHARTS = 100
#: Other tables replace the tables of values, unless the smallest of those has this many times their lines.
_MOST_TIMES_AS_LONG = 10


def without_tables_of_numbers(
    chart: PartialChart, tables: list[TableLayout], sheets: Sequence[Sheet]
) -> list[TableLayout]:
    """The tables, without those of values or of other numbers that stand beside a table of actions."""
    valued, numbered, worded = [], [], []
    for table in tables:
        entries = [] if table.is_open else usual_entries(chart, table, sheets)
        actions = [entry.action for entry in entries if entry.action not in EMPTY_CELLS]
        if any(entry.value is not None for entry in entries):
            valued.append(table)
        elif actions and all(map(is_action_number, actions)):
            if not set(actions) <= {"0", "1"}:
                numbered.append(table)
        elif any(map(chart.moves_in, actions)) and 2 * sum(map(is_action_number, actions)) < len(actions):
            worded.append(table)
    others = [table for table in tables if table not in valued and table.block != OFFERS]
    fewest_of_values = min((len(table.lines) for table in valued), default=0)
    dropped = numbered if worded else []
    if others and sum(len(table.lines) for table in others) >= fewest_of_values / _MOST_TIMES_AS_LONG:
        dropped += valued
    return [table for table in tables if table not in dropped]


def find_calculations(chart: PartialChart, tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> list[TableLayout]:
    """The tables that hold only figures, or formulas with no stored value, if there are other tables."""
    found = [table for table in tables if _is_calculation(chart, table, sheets)]
    return found if any(table not in found and table.block != OFFERS for table in tables) else []


def _is_calculation(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> bool:
    if table.is_open:
        return False
    cells = [cell for cell in _cells(chart, table, sheets) if cell not in EMPTY_CELLS]
    is_of_actions = table.across in ("row", "column") and not table.values_of
    unread = [cell for cell in cells if cell == UNCALCULATED or (is_of_actions and _FIGURES.search(cell))]
    return 2 * len(unread) > len(cells) and not any(map(chart.moves_in, cells))


def _cells(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> Iterator[str]:
    """The texts of a table where its actions or values should be."""
    for line in lines_of(table, sheets):
        yield from split_grid_line(chart, table, line)[1][: len(table.headers)]
        yield from map(line.at, table.fields.get("value") or table.fields.get("action", ()))


def with_needed_calculations(
    chart: PartialChart, layout: ChartLayout, calculations: Sequence[TableLayout], sheets: Sequence[Sheet]
) -> ChartLayout:
    """The layout with each table of calculations put back that could be a block which the chart lacks.

    Its cells will then be complained of, which names the true cause.
    """
    if not calculations:
        return layout
    stated = {part for entry in all_entries(chart, layout, sheets) for part in _parts_stated(chart, entry)}
    lacking = {SURRENDER, *(holding.kind for holding in chart.labels.holding.values())} - stated
    needed = [table for table in calculations if lacking & _parts_possible(chart, table, sheets)]
    if any(UNCALCULATED in _cells(chart, table, sheets) for table in calculations):
        chart.note("Tables of formulas with no stored value are taken for workings, since the chart is whole.")
    return layout.but(tables=(*layout.tables, *needed))


def _parts_stated(chart: PartialChart, entry: Entry) -> Iterator[str]:
    """The parts of a chart that an entry fills: kinds of hand, and SURRENDER."""
    yield from (chart.labels.holding[row].kind for row in rows_of(chart, entry) or () if row in chart.labels.holding)
    if SURRENDER in entry.block or chart.names[ActionRole.SURRENDER] in (chart.moves_in(entry.action) or ()):
        yield SURRENDER


def _parts_possible(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> set[str]:
    """The parts of a chart that a table could be, going by its title and labels."""
    if SURRENDER in table.block:
        return {SURRENDER}
    if table.across == "row":
        labels = set(table.headers)
    elif table.across == "column" and list(table.fields) == ["row"]:
        labels = {
            split_grid_line(chart, table, line)[0].at(at)
            for line in lines_of(table, sheets)
            for at in table.fields["row"]
        }
    else:
        return {HARD, SOFT, PAIR}
    heading = kind_named(table.block)
    kinds = {holding.kind for label in labels for holding in holdings(label, heading)}
    if not table.block and kinds == {HARD}:  # Bare numbers with no title.
        kinds |= {SOFT, PAIR} if all(map(card_value, labels)) else {SOFT}
    return kinds


def ask_which_chart(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> ChartLayout:
    """Complain if the tables hold several charts, and leave `only` open for the user to choose one."""
    keyed = [table for table in layout.tables if _is_under_keys(table, sheets)]
    if _are_rivals(chart, keyed, sheets):
        layout = layout.but(tables=tuple(each.but(only={1: OPEN}) if each in keyed else each for each in layout.tables))
    if tables := [table for table in layout.tables if OPEN in table.only.values()]:
        chart.complain("", _several_charts_problem(tables, sheets))
    return layout


def _is_under_keys(table: TableLayout, sheets: Sequence[Sheet]) -> bool:
    """Whether the table is in nested data, and makes no use of the first key of its lines."""
    used = (table.key, table.first_cell, *positions_of(dict(table.fields)))
    return sheet_of(table, sheets).nested and not table.is_open and 1 not in used


def _are_rivals(chart: PartialChart, tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> bool:
    """Whether two of the first keys each have a whole chart under them, and those charts differ."""
    parts = [(table, word) for table in tables for word in {line.at(1) for line in lines_of(table, sheets)}]
    if not 1 < len({word for _, word in parts}) <= _MOST_CHARTS:
        return False
    charts = defaultdict[str, set[tuple[Situation, Plan]]](set)
    for table, word in (part for part in parts if not chart.labels.block_named(part[1])):
        picks = cell_symbols(chart, usual_entries(chart, table.but(only={1: word}), sheets))
        charts[word] |= {(cell, plan) for cell, symbol in picks if (plan := chart.moves_in(symbol))}
    whole = [cells for cells in charts.values() if len(cells) >= MORE_THAN_A_BLOCK]
    return any(dict(whole[0] - other).keys() & dict(other - whole[0]).keys() for other in whole[1:])


def _several_charts_problem(tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> str:
    first, position = tables[0], min(tables[0].only)
    words = sorted({chosen_by(table, line, min(table.only)) for table in tables for line in lines_of(table, sheets)})
    listed = first_few(list(map(repr, words)), _MOST_LISTED, " and so on")
    where = f"{{{ONLY}}} in keys like {first.pattern!r}" if first.has(ONLY) else f"position {position}"
    return (
        f"it holds {len(words)} charts, one for each of {listed}, at {where}. Only one can be read at a time, "
        f'which a layout chooses with a line like `{position} = "{words[0]}"` under [tables.only]. '
        "You can delete the others from the file."
    )
