"""Files that hold several charts, such as one for each count or set of rules. The user has to choose one."""

from collections import defaultdict
from collections.abc import Sequence

from analyzer.engines.plans import Plan
from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import ONLY, ChartLayout, TableLayout
from analyzer.strategies.reading.draft import Draft
from analyzer.strategies.reading.entries import chosen_by, lines_of, sheet_of
from analyzer.strategies.reading.inference.agreement import picks_of, usual_entries
from analyzer.strategies.reading.inference.columns import positions_of
from analyzer.strategies.reading.lines import Sheet
from analyzer.support.files.layouts import OPEN

#: With this many cells, a table is more than one block.
MORE_THAN_A_BLOCK = 250
_MOST_LISTED, _MOST_CHARTS = 6, 100


def ask_which(draft: Draft, layout: ChartLayout, sheets: Sequence[Sheet]) -> ChartLayout:
    keyed = [table for table in layout.tables if _is_under_keys(table, sheets)]
    if _are_rivals(draft, keyed, sheets):
        layout = layout.but(tables=tuple(each.but(only={1: OPEN}) if each in keyed else each for each in layout.tables))
    if tables := [table for table in layout.tables if OPEN in table.only.values()]:
        draft.complain("", _described(tables, sheets))
    return layout


def _is_under_keys(table: TableLayout, sheets: Sequence[Sheet]) -> bool:
    """Whether it is in nested data, whose first key it makes no use of."""
    used = (table.key, table.first_cell, *positions_of(dict(table.fields)))
    return sheet_of(table, sheets).nested and not table.is_open and 1 not in used


def _are_rivals(draft: Draft, tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> bool:
    """Whether two keys each have a whole chart, and they differ."""
    parts = [(table, word) for table in tables for word in {line.at(1) for line in lines_of(table, sheets)}]
    if not 1 < len({word for _, word in parts}) <= _MOST_CHARTS:
        return False
    charts = defaultdict[str, set[tuple[Situation, Plan]]](set)
    for table, word in (part for part in parts if not draft.labels.block_named(part[1])):
        picks = picks_of(draft, usual_entries(draft, table.but(only={1: word}), sheets))
        charts[word] |= {(cell, plan) for cell, symbol in picks if (plan := draft.moves_in(symbol))}
    whole = [chart for chart in charts.values() if len(chart) >= MORE_THAN_A_BLOCK]
    return any(dict(whole[0] - other).keys() & dict(other - whole[0]).keys() for other in whole[1:])


def _described(tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> str:
    first, position = tables[0], min(tables[0].only)
    words = sorted({chosen_by(table, line, min(table.only)) for table in tables for line in lines_of(table, sheets)})
    listed = ", ".join(map(repr, words[:_MOST_LISTED])) + (" and so on" if len(words) > _MOST_LISTED else "")
    where = f"{{{ONLY}}} in keys like {first.pattern!r}" if first.has(ONLY) else f"position {position}"
    return (
        f"it holds {len(words)} charts, one for each of {listed}, at {where}. Only one can be read at a time, "
        f'which a layout chooses with a line like `{position} = "{words[0]}"` under [tables.only]. '
        "You can delete the others from the file."
    )
