"""Checking the customary reading of a table against the others that its shape allows.

Nearness to the best play can only refuse the customary reading. It never chooses another, which would flatter.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import ChartLayout, TableLayout
from analyzer.strategies.reading.draft import Draft
from analyzer.strategies.reading.entries import Entry, cells_of, read_entries
from analyzer.strategies.reading.lines import Sheet, number_in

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
    tallies, best = defaultdict[str, Counter[str]](Counter), draft.best
    for cell, symbol in picks:
        if plan := best.get(cell):
            tallies[symbol][plan[0]] += 1
    return tallies


def agreeing(draft: Draft, picks: Picks) -> Picks:
    """Those that start with the best move. A symbol with no usual meaning is given the one that suits it best."""
    first_moves, best = {}, draft.best
    for symbol, tally in best_moves(draft, picks).items():
        plan = draft.moves_in(symbol) or (tally.most_common(1)[0][0],)
        first_moves[symbol] = next((move for move in plan if move in draft.moves), "")
    return [(cell, symbol) for cell, symbol in picks if best.get(cell) and best[cell][0] == first_moves[symbol]]


def _share_wrong(draft: Draft, picks: Picks) -> float:
    total = sum(tally.total() for tally in best_moves(draft, picks).values())
    return 1 - len(agreeing(draft, picks)) / total if total else 1


def customary(draft: Draft, tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> TableLayout | None:
    """The first of a table's readings, if each of the others gives the same cells or plays far worse."""
    first, *others = (frozenset(picks_of(draft, usual_entries(draft, table, sheets))) for table in tables)
    for other in set(others) - {first}:
        wrong = _share_wrong(draft, list(first))
        if _share_wrong(draft, list(other)) - wrong <= max(_CLEAR_MARGIN, wrong / 2):
            return None
    return tables[0]
