"""Choosing between readings of a table by how near each comes to the best play.

This settles conventions only, which change a whole table. It never decides a single cell.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from analyzer.rules.steps import Situation
from analyzer.strategy.chart_layout import ChartLayout, TableLayout
from analyzer.strategy.reading.draft import Draft
from analyzer.strategy.reading.entries import Entry, cells_of, read_entries
from analyzer.strategy.reading.lines import Sheet, number_in

Picks = list[tuple[Situation, str]]
#: Blocks read in the wrong sense differ from the best play in more cells than this share.
_CLEAR_MARGIN = 0.04


def usual_entries(draft: Draft, table: TableLayout, sheets: Sequence[Sheet]) -> list[Entry]:
    """A table's entries, with every word in its usual meaning."""
    return read_entries(draft, ChartLayout((), ()), table, sheets)


def picks_of(draft: Draft, entries: Iterable[Entry]) -> Picks:
    """Each cell with its symbol, which in a table of values is that of the one highest value."""
    picks, values = [], defaultdict[Situation, dict[str, float]](dict)
    for entry in entries:
        for cell in cells_of(draft, entry):
            if entry.value is None:
                picks.append((cell, entry.action))
            elif (value := number_in(entry.value)) is not None:
                values[cell][entry.action] = value
    for cell, worth in values.items():
        highest = [symbol for symbol, value in worth.items() if value == max(worth.values())]
        picks.append((cell, "" if len(highest) > 1 else highest[0]))
    return [(cell, symbol) for cell, symbol in picks if symbol]


def best_moves(draft: Draft, picks: Picks) -> dict[str, Counter[str]]:
    """By symbol: how often each move is the best one in its cells."""
    tallies, best = defaultdict[str, Counter[str]](Counter), draft.best.cells
    for cell, symbol in picks:
        if plan := best.get(cell):
            tallies[symbol][plan[0]] += 1
    return tallies


def agreeing(draft: Draft, picks: Picks) -> Picks:
    """Those that start with the best move. A symbol with no usual meaning is given the one that suits it best."""
    first_moves, best = {}, draft.best.cells
    for symbol, tally in best_moves(draft, picks).items():
        plan = draft.moves_in(symbol) or (tally.most_common(1)[0][0],)
        first_moves[symbol] = next((move for move in plan if move in draft.moves), "")
    return [(cell, symbol) for cell, symbol in picks if best.get(cell) and best[cell][0] == first_moves[symbol]]


def _share_wrong(draft: Draft, picks: Picks) -> float:
    total = sum(tally.total() for tally in best_moves(draft, picks).values())
    return 1 - len(agreeing(draft, picks)) / total if total else 1


def clearly_best(draft: Draft, tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> TableLayout | None:
    """The reading that is far nearer to the best play than the others, or the first if all give the same cells."""
    readings: dict[frozenset[tuple[Situation, str]], TableLayout] = {}
    for table in tables:
        readings.setdefault(frozenset(picks_of(draft, usual_entries(draft, table, sheets))), table)
    if len(readings) == 1:
        return tables[0]
    wrong = sorted(((_share_wrong(draft, list(picks)), table) for picks, table in readings.items()), key=lambda e: e[0])
    (least, table), (second, _) = wrong[:2]
    return table if second - least > max(_CLEAR_MARGIN, least / 2) else None
