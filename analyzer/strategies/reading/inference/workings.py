"""Telling a chart from tables of the same shape that hold its workings: figures, or formulas with no stored value."""

import re
from collections.abc import Iterator, Sequence

from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import OFFERS, SURRENDER, ChartLayout, TableLayout
from analyzer.strategies.reading.draft import Draft
from analyzer.strategies.reading.entries import Entry, all_entries, cut, lines_of, rows_of
from analyzer.strategies.reading.lines import NOTHING, Sheet
from analyzer.support.files.workbooks import UNCALCULATED

_FIGURES = re.compile(r"\d[\d%]|\d[.,/]\d")


def find_workings(draft: Draft, tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> list[TableLayout]:
    """The tables that show no action, if there are others."""
    found = [table for table in tables if _is_working(draft, table, sheets)]
    return found if any(table not in found and table.block != OFFERS for table in tables) else []


def _is_working(draft: Draft, table: TableLayout, sheets: Sequence[Sheet]) -> bool:
    if table.is_open:
        return False
    cells = [cell for cell in _cells(draft, table, sheets) if cell not in NOTHING]
    is_of_actions = table.across in ("row", "column") and not table.values_of
    unread = [cell for cell in cells if cell == UNCALCULATED or (is_of_actions and _FIGURES.search(cell))]
    return 2 * len(unread) > len(cells) and not any(map(draft.moves_in, cells))


def _cells(draft: Draft, table: TableLayout, sheets: Sequence[Sheet]) -> Iterator[str]:
    for line in lines_of(table, sheets):
        yield from cut(draft, table, line)[1][: len(table.headers)]
        yield from map(line.at, table.fields.get("value") or table.fields.get("action", ()))


def with_needed(
    draft: Draft, layout: ChartLayout, workings: Sequence[TableLayout], sheets: Sequence[Sheet]
) -> ChartLayout:
    """One that could be a block which the chart lacks is part of it after all, so its cells will be complained of."""
    if not workings:
        return layout
    stated = {part for entry in all_entries(draft, layout, sheets) for part in _parts_stated(draft, entry)}
    lacking = {SURRENDER, *(holding.kind for holding in draft.labels.holding.values())} - stated
    needed = [table for table in workings if lacking & _parts_possible(draft, table, sheets)]
    if any(UNCALCULATED in _cells(draft, table, sheets) for table in workings):
        draft.note("Tables of formulas with no stored value are taken for workings, since the chart is whole.")
    return layout.but(tables=(*layout.tables, *needed))


def _parts_stated(draft: Draft, entry: Entry) -> Iterator[str]:
    yield from (draft.labels.holding[row].kind for row in rows_of(draft, entry) or () if row in draft.labels.holding)
    if SURRENDER in entry.block or draft.names[ActionRole.SURRENDER] in (draft.moves_in(entry.action) or ()):
        yield SURRENDER


def _parts_possible(draft: Draft, table: TableLayout, sheets: Sequence[Sheet]) -> set[str]:
    if SURRENDER in table.block:
        return {SURRENDER}
    if table.across == "row":
        labels = set(table.headers)
    elif table.across == "column" and list(table.fields) == ["row"]:
        labels = {cut(draft, table, line)[0].at(at) for line in lines_of(table, sheets) for at in table.fields["row"]}
    else:
        return {HARD, SOFT, PAIR}
    heading = draft.hands.kind_named(table.block)
    kinds = {holding.kind for label in labels for holding in draft.hands.holdings(label, heading)}
    if not table.block and kinds == {HARD}:  # Bare numbers with no title.
        kinds |= {SOFT, PAIR} if all(map(draft.hands.card_value, labels)) else {SOFT}
    return kinds
