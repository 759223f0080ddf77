"""The output of `count`."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from analyzer.counting.table import CountRow, CountTable
from analyzer.output import numbers
from analyzer.output.about import (
    floats_note,
    preamble,
    rules_line,
    table_title,
    tags_data,
    tags_note,
)
from analyzer.output.formats.plots import plot
from analyzer.output.page import Page, PageTable, Part, Picture, View, as_pictures, sentences
from analyzer.output.palette import GAIN, INK, LOSS
from analyzer.output.spelling import printable
from analyzer.solving.view import splits_note
from analyzer.support.errors import argument, counted
from analyzer.support.limits import RUN_OUT_TOLERANCE
from analyzer.support.numbers import Number

_BETS_IN_A_TABLE = 4
_RUNS_OUT = "may run out"
#: Rarer counts are left to JSON and CSV.
_LEAST_CHANCE_SHOWN = Fraction(1, 10_000)


def count_view(count: CountTable, fractions: bool = False) -> View:
    title = f"{table_title(count.game, count.shoe)}, {counted(count.left, 'card')} left"
    panels = [*(partial(_draw_values, count, name) for name in count.bets), partial(_draw_chances, count)]
    draw = partial(plot, title, panels, columns=2 if len(panels) > 3 else 1)
    return View(
        page=lambda: Page(title, list(_parts(count, draw, fractions))),
        data=lambda: _data(count),
        rows=lambda: _rows(count),
        special=as_pictures(draw),
    )


def _shown(count: CountTable) -> Sequence[CountRow]:
    return [row for row in count.rows if row.probability >= _LEAST_CHANCE_SHOWN] or count.rows


def _percent(value: Number | None, run_out_bound: float | None = None) -> str:
    """With only the digits that running out could not move by half a unit."""
    places = next((places for places in (4, 3, 2) if 100 * (run_out_bound or 0) <= 0.5 / 10**places), 1)
    return "-" if value is None else numbers.decimal(100 * value, places, signed=True)


def _parts(count: CountTable, draw: Callable[[str], bytes], fractions: bool) -> Iterator[Part]:
    names, is_exact = list(count.bets), all(bet.solution.exact for bet in count.bets.values())
    yield "Each bet's value given the running count, in percent of its first stake."
    for start in range(0, len(names), _BETS_IN_A_TABLE):
        yield _table(count, names[start : start + _BETS_IN_A_TABLE])
    if fractions and is_exact:
        yield _exact_table(count)
    summary = [
        [
            bet.solution.title,
            _percent(bet.solution.ev),
            numbers.percent(bet.ahead),
            _percent(bet.gain, bet.run_out_bound),
        ]
        for bet in count.bets.values()
    ]
    header = ["Bet", "Over all counts", "Chance of an edge", "Win per 100 hands"]
    yield PageTable(header, summary, "lr", "Betting one unit only at the counts that give an edge")
    if len(count.rows) > 1:
        yield Picture("Each bet's value, and the chance of each count", draw)
    yield sentences(*_notes(count))
    yield from (*count.left_out.values(), rules_line(count.game))


def _table(count: CountTable, names: Sequence[str]) -> PageTable:
    rows = [
        [
            numbers.amount(row.running_count, signed=True),
            numbers.decimal(row.true_count, 2, signed=True),
            numbers.percent(row.probability),
            *(_RUNS_OUT if name in row.refused else _percent(row.ev[name], row.run_out_bound) for name in names),
        ]
        for row in _shown(count)
    ]
    titles = [count.bets[name].solution.title for name in names]
    return PageTable(["Running count", "True count", "Chance", *titles], rows, "r")


def _exact_table(count: CountTable) -> PageTable:
    rows = [
        [numbers.amount(row.running_count, signed=True), name, numbers.fraction(value, however_long=True)]
        for row in _shown(count)
        for name, value in [("chance", row.probability), *row.ev.items()]
        if isinstance(value, Fraction)
    ]
    return PageTable(["Running count", "Figure", "Exactly"], rows, "rll")


def _notes(count: CountTable) -> Iterator[str]:
    solutions = [bet.solution for bet in count.bets.values()]
    yield tags_note(count.tags, count.start)
    yield f"The true count is the running count for each {len(count.shoe.deck)} cards left, unrounded."
    if hidden := len(count.rows) - len(_shown(count)):
        least, flag = numbers.percent(_LEAST_CHANCE_SHOWN, 2), argument("running_count")
        yield f"Not shown: {counted(hidden, 'count')} with a chance below {least}. CSV, JSON and {flag} give them."
    play = "the given strategy" if count.is_charted else "what is best for the starting shoe"
    yield f"Where there is a choice, play is {play}, whatever the count."
    yield splits_note(solutions[0])
    yield floats_note(solutions[0].exact, count.run_out_bound)
    if (count.run_out_bound or 0) > RUN_OUT_TOLERANCE:
        yield "Each count shows only the digits that are sure."
    if any(row.refused for row in count.rows):
        yield "Where not even the first decimal is sure there is no value, and the totals take it that no bet is made."
    for solution in solutions:
        if count.game.bet(solution.bet).given:
            yield f"For {solution.title}, the count and the cards left are those once its cards show."
    if any(ev is None and name not in row.refused for row in _shown(count) for name, ev in row.ev.items()):
        yield "A dash means that the count cannot occur then."


def _data(count: CountTable) -> dict[str, Any]:
    rows = [
        {
            "running_count": numbers.plain(row.running_count),
            "true_count": numbers.plain(row.true_count),
            "probability": numbers.as_json(row.probability),
            "bets": {name: {"ev": numbers.json_or_null(value)} for name, value in row.ev.items()},
            "run_out_bound": row.run_out_bound,
            "refused": list(row.refused),
        }
        for row in count.rows
    ]
    bets = {
        name: {
            "ev": numbers.as_json(bet.solution.ev),
            "ahead": numbers.as_json(bet.ahead),
            "gain": numbers.as_json(bet.gain),
        }
        for name, bet in count.bets.items()
    }
    return preamble(count.game, count.shoe) | {
        "tags": tags_data(count.tags),
        "start": numbers.plain(count.start),
        "left": count.left,
        "run_out_bound": count.run_out_bound,
        "rows": rows,
        "bets": bets,
        "splits": next(iter(count.bets.values())).solution.split_method,
        "left_out": dict(count.left_out),
    }


def _rows(count: CountTable) -> list[list[object]]:
    rows: list[list[object]] = [["running_count", "true_count", "probability", "bet", "ev", "fraction"]]
    is_bounded = count.run_out_bound is not None
    rows[0] = [*rows[0], *["run_out_bound"] * is_bounded]
    for row in count.rows:
        counts = [numbers.plain(row.running_count), numbers.plain(row.true_count), float(row.probability)]
        for name, value in row.ev.items():
            rows.append([*counts, name, *numbers.value_cells(value), *[row.run_out_bound or ""] * is_bounded])
    return rows


def _draw_values(count: CountTable, name: str, axes: Any) -> None:
    points = [(float(row.true_count), 100 * float(ev)) for row in _shown(count) if (ev := row.ev[name]) is not None]
    true_counts, values = [at for at, _ in points], [value for _, value in points]
    axes.scatter(true_counts, values, s=12, color=[GAIN if value > 0 else LOSS for value in values])
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xlabel="True count", ylabel="Value, in %", title=printable(count.bets[name].solution.title)[:40])


def _draw_chances(count: CountTable, axes: Any) -> None:
    rows = _shown(count)
    axes.vlines([float(row.true_count) for row in rows], 0, [100 * float(row.probability) for row in rows], color=INK)
    axes.set(xlabel="True count", ylabel="Chance, in %", title="How often each count occurs", ylim=(0, None))
