"""From entries to the cells of a partial chart. In a table of values, that means ranking each cell's actions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from analyzer.engines.plans import Plan
from analyzer.games.twenty_one.charts.hands import EXAMPLES
from analyzer.games.twenty_one.charts.plays import is_missed_if_ignored, is_seldom_asked
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.reading import learnt
from analyzer.strategies.reading.entries import (
    Entry,
    cells_of,
    is_empty,
    is_of_surrenders,
    rows_of,
    translated,
)
from analyzer.strategies.reading.labels import undo_date
from analyzer.strategies.reading.lines import EMPTY_CELLS, is_action_number, number_in
from analyzer.strategies.reading.moves import as_number
from analyzer.strategies.reading.partial_chart import PartialChart, cell_name, plan_in_words
from analyzer.support.files.parts import MOST_NAMED


class _Spelling(NamedTuple):
    """One of the ways in which a table of values names a cell. It may have both J and K for a 10, say."""

    row: str
    column: str
    is_fallback: bool


#: By cell, then by spelling, then by action: its value.
_Values = Mapping[Situation, Mapping[_Spelling, Mapping[Plan, float]]]


def fill(chart: PartialChart, layout: ChartLayout, entries: Sequence[Entry]) -> None:
    """State each entry's play in the chart. What is wrong with any is added to the chart's problems."""
    given: dict[Situation, dict[_Spelling, dict[Plan, float]]] = defaultdict(lambda: defaultdict(dict))
    places: dict[Situation, str] = {}
    fallbacks: list[tuple[Situation, Plan, str]] = []
    is_numbered = True
    for entry in entries:
        if not _is_understood(chart, entry) or entry.at_count is not None:
            continue
        specific = _is_specific(chart, entry)
        is_numbered &= is_action_number(as_number(entry.action))
        for cell in cells_of(chart, entry):
            symbol = _meaning(chart, layout, cell, entry.action)
            if entry.value is not None:
                places.setdefault(cell, entry.place)
                spelling = _Spelling(entry.row, entry.column or "", entry.is_fallback)
                _add_value(chart, cell, symbol, entry, given[cell][spelling])
            elif entry.is_fallback and (fallback := chart.read(cell, symbol)):
                fallbacks.append((cell, fallback, entry.place))
            elif is_of_surrenders(chart, entry):
                chart.surrender_at(cell, entry.action if entry.action in ("0", "1") else symbol, entry.place)
            else:
                chart.write(cell, "" if is_empty(chart, symbol) else symbol, entry.place, specific=specific)
    values = _without_chances(chart, given, places)
    tied = [cell for cell in values if chart.only_hits_and_stands and not any(map(_ranks, values[cell].values()))]
    learnt.stand_on_ties(chart, tied)
    for cell in (cell for cell in values if cell not in tied):
        fallbacks += [(cell, plan, places[cell]) for plan in _set_by_values(chart, cell, values[cell], places[cell])]
    for cell, plan, place in fallbacks:
        chart.fall_back(cell, plan, place)
    if chart.only_hits_and_stands and (values or (chart.action_numbers and is_numbered)):
        learnt.stand_where_never_visited(chart)


def _ranks(worth: Mapping[Plan, float]) -> bool:
    """Whether these values put one action first."""
    return len(worth) == 1 or len(set(worth.values())) > 1


def _without_chances(chart: PartialChart, values: _Values, places: Mapping[Situation, str]) -> _Values:
    """The values as they are, unless they are probabilities. Then each row has just its likeliest action."""
    rows = [row for spellings in values.values() for row in spellings.values() if any(row.values())]
    if (certainty := learnt.certainty_in(rows)) is None:
        return values
    return {
        cell: {
            each: {learnt.likeliest(chart, cell, row, certainty, places[cell]): 1.0} if any(row.values()) else {}
            for each, row in spellings.items()
        }
        for cell, spellings in values.items()
    }


def _set_by_values(
    chart: PartialChart, cell: Situation, spellings: Mapping[_Spelling, Mapping[Plan, float]], place: str
) -> list[Plan]:
    """State the cell's best plan by its values.

    Returns the plans for hands that may not double, which have to wait until every cell is stated.
    """
    ranked = {spelling: _best_first(chart, cell, worth) for spelling, worth in _merged(spellings).items()}
    plans = {spelling: plan for spelling, plan in ranked.items() if plan}
    _set_alike(chart, cell, {each: plan for each, plan in plans.items() if not each.is_fallback}, place)
    holding = chart.holding(cell)
    is_unvisited = not any(value for worth in spellings.values() for value in worth.values())
    if not (plans or (is_unvisited and holding and is_seldom_asked(holding))):
        chart.write(cell, "", place)
    return [_undoubled(chart, plan) for each, plan in plans.items() if each.is_fallback]


def _merged(spellings: Mapping[_Spelling, Mapping[Plan, float]]) -> dict[_Spelling, dict[Plan, float]]:
    """The values by spelling, with the spellings whose values do not contradict each other made one."""
    merged: dict[_Spelling, dict[Plan, float]] = {}
    for spelling, worth in spellings.items():
        alike = (
            other
            for other, known in merged.items()
            if other.is_fallback == spelling.is_fallback
            and all(known.get(plan, worth[plan]) == worth[plan] for plan in worth)
        )
        merged.setdefault(next(alike, spelling), {}).update(worth)
    return merged


def _undoubled(chart: PartialChart, plan: Plan) -> Plan:
    return tuple(move for move in plan if move != chart.names[ActionRole.DOUBLE])


def _set_alike(chart: PartialChart, cell: Situation, plans: Mapping[_Spelling, Plan], place: str) -> None:
    """State the plan of a cell that has several spellings, such as J, Q and K. They must all lead to the same play."""
    if not plans:
        return
    (first, plan), *others = plans.items()
    for other, rival in others:
        if rival != plan:
            table, label = ("rows", other.row) if other.row != first.row else ("columns", other.column)
            chart.complain(
                place,
                f"{first.row!r} against {first.column!r} plays {plan_in_words(plan)}, but {other.row!r} against "
                f"{other.column!r} plays {plan_in_words(rival)}, and both are {cell_name(cell)}. Keep one spelling: "
                f'delete the others, or pass them over in a layout, like `"{label}" = ""` under [{table}].',
            )
    if others:
        chart.note("Hands or up cards of the same value have values of their own, which all lead to the same play.")
    chart.set(cell, plan, place)


def _meaning(chart: PartialChart, layout: ChartLayout, cell: Situation, symbol: str) -> str:
    """A symbol as the layout translates it in this cell."""
    words = layout.pair_actions if chart.is_pair(cell) and symbol in layout.pair_actions else layout.actions
    return translated(words, symbol)


def _is_understood(chart: PartialChart, entry: Entry) -> bool:
    """Whether the entry's row and column are understood. If not, the problem is added to the chart's."""
    rows = rows_of(chart, entry)
    if entry.problem:
        chart.complain(entry.place, entry.problem)
    elif rows is None:
        chart.complain(entry.place, f"the row {entry.row!r} is not understood. Label it like {_example(chart)}.")
    elif entry.column is not None and not chart.labels.columns_of(entry.column):
        known = ", ".join(list(chart.labels.columns.values())[:MOST_NAMED])
        chart.complain(entry.place, f"the column {entry.column!r} is not understood. Label it as one of {known}.")
    else:
        if undo_date(entry.row) and not chart.labels.own_rows(entry.row, chart.labels.blocks_named(entry.block)):
            chart.note(f"{entry.place.capitalize()}: the date {entry.row!r} is taken for {undo_date(entry.row)}.")
        if not rows and any(map(is_missed_if_ignored, entry.holdings)):
            chart.note("Rows for hands that have no decision of their own under these rules are ignored.")
        return True
    return False


def _is_specific(chart: PartialChart, entry: Entry) -> bool:
    """Whether the entry is for one stage of a hand, in a game that charts a total at several, as Pontoon does."""
    rows = rows_of(chart, entry) or ()
    holdings = {chart.labels.holding.get(row) for row in rows}
    specific = bool(chart.labels.blocks_named(entry.block)) or len(holdings) == len(rows)
    if not specific and chart.is_by_totals:
        chart.note("A row that names no stage applies to its total at every stage.")
    return specific


def _example(chart: PartialChart) -> str:
    if chart.is_by_totals:
        return EXAMPLES
    return ", ".join(repr(row) for _, row in list(chart.labels.cells)[:2])


def _add_value(chart: PartialChart, cell: Situation, symbol: str, entry: Entry, worth: dict[Plan, float]) -> None:
    """Add an entry's value for the action `symbol` to `worth`, which holds those of its cell."""
    if entry.value is None or entry.value in EMPTY_CELLS:
        return
    plan, value = chart.moves_in(symbol), number_in(entry.value)
    if value is None:
        chart.complain(entry.place, f"{entry.value!r} is no value for {cell_name(cell)}. Give a number.")
    elif plan is None:
        chart.complain(entry.place, f"{symbol!r} is no action, so its value cannot be ranked.")
    elif worth.setdefault(plan, value) != value:
        chart.complain(entry.place, f"{cell_name(cell)} has two values for {plan_in_words(plan)}. Give it one.")


def _best_first(chart: PartialChart, cell: Situation, worth: Mapping[Plan, float]) -> Plan:
    """The cell's allowed moves, highest value first, until they cover it.

    They stop before a tie, which says nothing.
    """
    if len(worth) == 1 and any(worth.values()):  # As a plain action does, it takes its usual fallback.
        return next(iter(worth))
    allowed = sorted(
        (plan for plan in worth if set(plan) & set(chart.cells.moves(cell))), key=lambda plan: -worth[plan]
    )
    ranked: Plan = ()
    for _, equals in groupby(allowed, key=worth.__getitem__):
        plan, *tied = equals
        if tied:
            break
        if worth[plan] == 0 and min(worth.values()) < 0:
            chart.note("In some cells the highest value is exactly 0. It is played, though it may mean never tried.")
        ranked += plan
        if chart.covers(cell, ranked) and ranked[-1] not in chart.conventions.restricted_moves:
            break
    return tuple(dict.fromkeys(ranked))
