"""Checking the customary reading of a table against the others that its shape allows.

Nearness to the best play can only refuse the customary reading. It never chooses another, which would flatter.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import ChartLayout, TableLayout
from analyzer.strategies.reading.entries import Entry, cells_of, read_entries
from analyzer.strategies.reading.lines import Sheet, number_in
from analyzer.strategies.reading.partial_chart import PartialChart

#: Cells, each with the symbol that a table has for it. A cell may come more than once.
CellSymbols = list[tuple[Situation, str]]
#: Another reading is ruled out only if this much more of its cells are off the best play.
_CLEAR_MARGIN = 0.04


def usual_entries(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet]) -> list[Entry]:
    """A table's entries, with every word in its usual meaning."""
    return read_entries(chart, ChartLayout((), ()), table, sheets)


def cell_symbols(chart: PartialChart, entries: Iterable[Entry]) -> CellSymbols:
    """Each cell with its symbol, which in a table of values is that of the one highest value."""
    picks, values = [], defaultdict[Situation, dict[str, float]](dict)
    for entry in entries:
        for cell in cells_of(chart, entry):
            if entry.value is None:
                picks.append((cell, entry.action))
            elif (value := number_in(entry.value)) is not None:
                values[cell][entry.action] = value
    for cell, worth in values.items():
        highest = [symbol for symbol, value in worth.items() if value == max(worth.values())]
        picks.append((cell, "" if len(highest) > 1 else highest[0]))
    return [(cell, symbol) for cell, symbol in picks if symbol]


def best_moves(chart: PartialChart, picks: CellSymbols) -> dict[str, Counter[str]]:
    """By symbol: how often each move is the best one in its cells."""
    tallies, best = defaultdict[str, Counter[str]](Counter), chart.best
    for cell, symbol in picks:
        if plan := best.get(cell):
            tallies[symbol][plan[0]] += 1
    return tallies


def _agreeing(chart: PartialChart, picks: CellSymbols) -> CellSymbols:
    """The cells whose symbols start with the best move. An unknown symbol is given the move that suits it best."""
    first_moves, best = {}, chart.best
    for symbol, tally in best_moves(chart, picks).items():
        plan = chart.moves_in(symbol) or (tally.most_common(1)[0][0],)
        first_moves[symbol] = next((move for move in plan if move in chart.moves), "")
    return [(cell, symbol) for cell, symbol in picks if best.get(cell) and best[cell][0] == first_moves[symbol]]


def _share_wrong(chart: PartialChart, picks: CellSymbols) -> float:
    """The share of these cells whose symbols do not start with the best move."""
    total = sum(tally.total() for tally in best_moves(chart, picks).values())
    return 1 - len(_agreeing(chart, picks)) / total if total else 1


def bears_out(chart: PartialChart, first: CellSymbols, *others: CellSymbols) -> bool:
    """Whether the first of several ways to read one table, which is the customary one, is beyond doubt.

    Each other way must give the same cells, or play far worse: by `_CLEAR_MARGIN`, and half as many mistakes again.
    """
    rivals = [list(set(other)) for other in others if set(other) != set(first)]
    wrong = _share_wrong(chart, list(set(first))) if rivals else 0
    return all(_share_wrong(chart, rival) - wrong > max(_CLEAR_MARGIN, wrong / 2) for rival in rivals)


def customary_reading(
    chart: PartialChart, tables: Sequence[TableLayout], sheets: Sequence[Sheet]
) -> TableLayout | None:
    """The first of several layouts of one table, if its cells bear it out."""
    readings = (cell_symbols(chart, usual_entries(chart, table, sheets)) for table in tables)
    return tables[0] if bears_out(chart, *readings) else None
