"""Which of the tables that were found are the chart.

A file may also hold tables of values or counts, the calculations behind a spreadsheet's chart, or several whole charts,
such as one for each count. Of several charts the user has to pick one by its name.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import OFFERS, SURRENDER, ChartLayout, TableLayout
from analyzer.strategies.reading.entries import (
    all_entries,
    cells_of,
    chosen_by,
    is_of_surrenders,
    lines_of,
    sheet_of,
    split_grid_line,
    unused_lines,
)
from analyzer.strategies.reading.inference.agreement import usual_entries
from analyzer.strategies.reading.inference.blocks import is_undecided
from analyzer.strategies.reading.lines import EMPTY_CELLS, Sheet, is_action_number, number_in
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import WORDS_OF_A_SENTENCE
from analyzer.support.files.parts import how_to_pick, listed
from analyzer.support.files.workbooks import UNCALCULATED
from analyzer.support.numbers import most

#: What an action's symbol never has: a number of two digits, a percentage, a decimal or a fraction.
_FIGURES = re.compile(r"\d[\d%]|\d[.,/]\d")


def without_tables_of_numbers(
    chart: PartialChart, tables: list[TableLayout], sheets: Sequence[Sheet]
) -> list[TableLayout]:
    """The tables, without those of values or of other numbers that stand beside a table of actions."""
    valued, numbered, worded = [], [], []
    for table in tables:
        entries = [] if table.is_open or table.has("index") else usual_entries(chart, table, sheets)
        actions = [entry.action for entry in entries if entry.action not in EMPTY_CELLS]
        if any(entry.value is not None for entry in entries):
            valued.append(table)
        elif actions and all(map(is_action_number, actions)):
            if not set(actions) <= {"0", "1"}:
                numbered.append(table)
        elif any(map(chart.moves_in, actions)) and not most(map(is_action_number, actions)):
            worded.append(table)
    others = [table for table in tables if table not in valued and table.block != OFFERS and not table.has("index")]
    fewest_of_values = min((len(table.lines) for table in valued), default=0)
    dropped = numbered if worded else []
    # A grid has a line for each row of cells that a list has.
    if others and sum(len(table.lines) for table in others) >= fewest_of_values / len(chart.labels.columns):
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
    unread = (cell == UNCALCULATED or (is_of_actions and _FIGURES.search(cell)) for cell in cells)
    return most(unread) and not any(map(chart.moves_in, cells))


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
    entries = all_entries(chart, layout, sheets) if calculations else []
    stated = {holding.kind for entry in entries for holding in entry.holdings}
    lacking = {holding.kind for holding in chart.labels.holding.values()} - stated
    if not any(SURRENDER in each.block or chart.starts_with(each.action, ActionRole.SURRENDER) for each in entries):
        lacking.add(SURRENDER)
    formulas = [table for table in calculations if UNCALCULATED in _cells(chart, table, sheets)]
    untitled = [table for table in formulas if not table.block and lacking - {SURRENDER}]
    titled = [table for table in calculations if any(part in table.block for part in lacking)]
    if formulas:
        chart.note("Tables of formulas with no stored value are taken for workings, since the chart is whole.")
    return layout.but(tables=(*layout.tables, *titled, *untitled))


def pick_within_tables(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout of the chart that the user has named, where a column or a key parts the tables into several."""
    divided = [table for table in layout.tables if table.only]
    names = {
        tuple(chosen_by(each, line, at) for at in each.only) for each in divided for line in lines_of(each, sheets)
    }
    charts = {
        " ".join(words): [table.but(only=dict(zip(table.only, words, strict=False))) for table in layout.tables]
        for words in sorted(names, key=lambda words: [(number_in(word) or 0, word) for word in words])
    }
    return _pick(chart, layout, charts)


def pick_among_tables(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> ChartLayout:
    """The layout of the chart that the user has named, where the same run of tables comes again with other plays."""
    tables = [table for table in layout.tables if table.block != OFFERS]
    if len(tables) < 2:
        return layout
    plays = [_plays(chart, table, sheets) for table in tables]
    starts = [at for at, each in enumerate(plays) if most(key in each and key in plays[0] for key in each | plays[0])]
    runs = [tables[start:end] for start, end in pairwise([*starts, len(tables)])]
    given = {item for each in plays for item in each.items()}
    if len(runs) < 2 or len(set(map(len, runs))) > 1 or len(given) == len(dict(given)):
        return layout
    ways = zip(*(_names(chart, run[0], tables, sheets) for run in runs), strict=True)
    names = next((way for way in ways if len(set(way) - {""}) == len(runs)), map(str, range(1, len(runs) + 1)))
    offers = [table for table in layout.tables if table.block == OFFERS]
    return _pick(chart, layout, {name: run + offers for name, run in zip(names, runs, strict=True)})


def _plays(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> dict[object, object]:
    """What a table says of each cell. Its surrenders, and each action's value, are apart from any other play."""
    return {
        (cell, is_of_surrenders(chart, each), each.value and each.action): each.value or chart.moves_in(each.action)
        for each in ([] if is_undecided(chart, table, sheets) else usual_entries(chart, table, sheets))
        for cell in cells_of(chart, each)
    }


def _names(chart: PartialChart, first: TableLayout, tables: list[TableLayout], sheets: Sequence[Sheet]) -> list[str]:
    """What the chart that starts with this table could be called by: its sheet, its key or title, and its place."""
    sheet, start = sheet_of(first, sheets), lines_of(first, sheets)[0]
    above = (line.text for line in reversed(unused_lines(tables, sheet)) if line.number < start.number)
    title = next((text for text in above if not chart.labels.block_named(text)), "")
    return [sheet.title, start.at(1) if sheet.nested else " ".join(title.split()[:WORDS_OF_A_SENTENCE]), start.place]


def _pick(chart: PartialChart, layout: ChartLayout, charts: dict[str, list[TableLayout]]) -> ChartLayout:
    """The layout with the tables of the one chart that is named. If none is, that is complained of."""
    if len(picked := chart.only.named(charts)) == 1:
        return layout.but(tables=tuple(charts[picked[0]]))
    if charts:
        chart.complain("", f"it holds {len(charts)} charts: {listed(charts)}. {how_to_pick(charts)}")
    return layout
