"""Telling which action each of a chart's numbers stands for: by a header, by the game, or else by custom."""

from collections import Counter
from collections.abc import Collection, Sequence

from analyzer.games.twenty_one.charts.plays import HIGH_TOTALS, LOW_TOTALS, is_often_surrendered
from analyzer.rules.chart_vocabulary import HARD, NUMBERED_ACTIONS
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.reading.entries import header_of
from analyzer.strategies.reading.inference.agreement import CellSymbols, best_moves
from analyzer.strategies.reading.inference.answers import move_named
from analyzer.strategies.reading.lines import Sheet
from analyzer.strategies.reading.moves import as_number
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import FEW
from analyzer.support.files.layouts import OPEN

_CUSTOMARY = {str(number): role for number, role in enumerate(NUMBERED_ACTIONS)}
#: A number's customary move must be the best one in this share of its cells. A split is best in just over half of
#: the cells where a pair hits.
_LEAST_SHARE = 0.6
#: A hit's number must fill this much more of the low hard totals than of the high ones, and a stand's the reverse.
_LEAST_LEAN = 0.2


def are_binary(symbols: Collection[str]) -> bool:
    return set(map(as_number, symbols)) <= {"0", "1"}


def name_numbers(
    chart: PartialChart, layout: ChartLayout, picks: CellSymbols, symbols: Collection[str], sheets: Sequence[Sheet]
) -> dict[str, str]:
    """By symbol: its move, or OPEN. The cells that a number fills can refuse a meaning, but never choose one."""
    known, source = _by_header(chart, layout, sheets) if are_binary(symbols) else {}, "By the header"
    if not known:
        known, source = dict(chart.action_numbers), f"In {chart.game.name}"
    meanings = {symbol: (_CUSTOMARY | known).get(as_number(symbol)) for symbol in symbols}
    keyed = {chart.moves_in(word) for symbol, word in layout.actions.items() if as_number(symbol).isdecimal()}
    words = {
        symbol: role.value
        if role and (chart.names[role],) not in keyed and (as_number(symbol) in known or _fits(chart, picks, symbol))
        else OPEN
        for symbol, role in meanings.items()
    }
    if unclear := [symbol for symbol in words if words[symbol] == OPEN]:
        custom = ", ".join(f"{number} {role.value}" for number, role in _CUSTOMARY.items())
        chart.complain(
            "",
            f"nothing says which action {' or '.join(unclear)} is, and its cells do not bear out the usual numbers "
            f"({custom}). Write the actions as words, like hit or stand.",
        )
    else:
        source = source if all(as_number(symbol) in known for symbol in symbols) else "By the usual numbers"
        chart.note(f"{source}, {', '.join(f'{symbol} is {word}' for symbol, word in words.items())}.")
    return words


def _by_header(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> dict[str, ActionRole]:
    """What 0 and 1 mean under a header such as "stand" or should_hit: 1 is that move, and 0 the other."""
    headers = {header_of(table, sheets).at(at) for table in layout.tables for at in table.fields.get("action", ())}
    named = {chart.moves_in(move_named(chart, header)) for header in headers if len(header) > 2}
    for one, zero in ((ActionRole.HIT, ActionRole.STAND), (ActionRole.STAND, ActionRole.HIT)):
        if named == {(chart.names[one],)}:
            return {"0": zero, "1": one}
    return {}


def _fits(chart: PartialChart, picks: CellSymbols, symbol: str) -> bool:
    """Whether a number fills the cells that its customary move would."""
    role = _CUSTOMARY[as_number(symbol)]
    if role in (ActionRole.STAND, ActionRole.HIT):
        higher = range(LOW_TOTALS.stop, HIGH_TOTALS.stop)
        low, high = (_share(chart, picks, symbol, totals) for totals in (LOW_TOTALS, higher))
        return (low - high if role is ActionRole.HIT else high - low) >= _LEAST_LEAN
    if role is ActionRole.SURRENDER and looks_like_surrender(picks, symbol):
        return True
    return is_mostly_best(chart, picks, symbol, role)


def _share(chart: PartialChart, picks: CellSymbols, symbol: str, totals: range) -> float:
    """The share of the cells of these hard totals that have this symbol."""
    said = [
        each for cell, each in picks if (held := chart.holding(cell)) and held.kind == HARD and held.number in totals
    ]
    return said.count(symbol) / max(1, len(said))


def is_mostly_best(chart: PartialChart, picks: CellSymbols, symbol: str, role: ActionRole) -> bool:
    """Whether the move with this role is the best one in most of the cells that have this symbol."""
    tally = best_moves(chart, picks)[symbol]
    return tally[chart.names[role]] >= _LEAST_SHARE * tally.total()


def usual_plan(chart: PartialChart, picks: CellSymbols, symbol: str) -> tuple[str, ...]:
    """The plan that our own chart most often has in the cells of this symbol."""
    plans = Counter(chart.best[cell] for cell, said in picks if said == symbol and cell in chart.best)
    return next(iter(plans.most_common(1)), ((), 0))[0]


def looks_like_surrender(picks: CellSymbols, symbol: str) -> bool:
    """Whether the symbol is only where charts surrender. Our own chart cannot show that under rules without it."""
    cells = [cell for cell, said in picks if said == symbol]
    return len(cells) >= FEW and all(map(is_often_surrendered, cells))
