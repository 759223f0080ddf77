"""The output of `sweep`. It is written a row at a time, since it need not fit in memory."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from analyzer.output import numbers
from analyzer.output.about import (
    floats_note,
    preamble,
    rules_data,
    rules_line,
    shoe_data,
    table_title,
)
from analyzer.output.formats import plain
from analyzer.output.page import Content, Page, PageTable, View
from analyzer.rules.options import format_rule
from analyzer.support.errors import counted
from analyzer.support.numbers import Number
from analyzer.sweeps.grid import DECKS
from analyzer.sweeps.sweep import Sweep, SweepRow

ROWS_ON_A_PAGE = 500
_PROBLEMS_NAMED = 5


def sweep_view(sweep: Sweep) -> View:
    title, (header, align) = table_title(sweep.game, sweep.shoe), _heading(sweep)
    before = [_base_line(sweep), rules_line(sweep.game)]
    after = [*sweep.notes, _failures(sweep), floats_note(sweep.exact, sweep.run_out_bound)]

    def cells() -> Iterator[list[str]]:
        return (_cells(sweep, row) for row in sweep)

    def page() -> Page:
        table = PageTable(header, list(islice(cells(), ROWS_ON_A_PAGE)), align)
        cut = f"These are the first {ROWS_ON_A_PAGE} of {len(sweep):,} rows." if len(sweep) > ROWS_ON_A_PAGE else ""
        return Page(title, [*before, table, cut, *after])

    def long(format_: str) -> Iterator[str]:
        return plain.with_long_table(Page(title, before), PageTable(header, (), align), cells, after, format_)

    def workbook() -> Iterator[bytes]:
        from analyzer.output.formats.workbook import long_workbook

        return long_workbook(_flat_rows(sweep), [title, *filter(None, [*before, *after])])

    special: dict[str, Callable[[], Content]] = {
        "text": lambda: long("text"),
        "markdown": lambda: long("markdown"),
        "csv": lambda: plain.csv_pieces(_flat_rows(sweep)),
        "json": lambda: _json_pieces(sweep),
        "xlsx": workbook,
    }
    return View(page, dict, list, special=special, offered=tuple(special))


def problems(sweep: Sweep) -> list[str]:
    """The first bad rows, for standard error."""
    if not sweep.failed:
        return []
    bad = ((number, row) for number, row in enumerate(sweep, 1) if row.error)
    named = [
        f"Row {number}{_place(row)}: {row.error}" for number, row in islice(bad, min(_PROBLEMS_NAMED, sweep.failed))
    ]
    return [*named, _failures(sweep)]


def _place(row: SweepRow) -> str:
    return f" (line {row.line}{row.label and f', {row.label}'})" if row.line else ""


def _failures(sweep: Sweep) -> str:
    return f"{sweep.failed:,} of {counted(len(sweep), 'row')} could not be solved." if sweep.failed else ""


def _base_line(sweep: Sweep) -> str:
    values = ", ".join(f"{bet} {_points(ev)}" for bet, ev in sweep.base.items())
    return (
        "Each bet's expected value is in points (hundredths of an initial bet), followed by its change from the base: "
        f"{sweep.shoe}, under the rules below, where it is {values}."
    )


def _points(value: Number | None) -> str:
    return "" if value is None else numbers.decimal(100 * value, 4, signed=True)


def _heading(sweep: Sweep) -> tuple[list[str], str]:
    names = [*sweep.varied, *map(str.title, _shoe_columns(sweep))]
    figures = [name for bet in sweep.bets for name in (bet, "Change")]
    return [*names, *figures, "Problem"], "l" * len(names) + "r" * len(figures) + "l"


def _shoe_columns(sweep: Sweep) -> list[str]:
    """A number of decks alone would hide the cards that have been seen."""
    if sweep.shoes:
        return ["line", "label", "shoe"]
    return ["shoe"] if sweep.shoe.seen and DECKS in sweep.varied else []


def _shoe_cells(sweep: Sweep, row: SweepRow) -> list[object]:
    return [_counts(row) if name == "shoe" else getattr(row, name) for name in _shoe_columns(sweep)]


def _counts(row: SweepRow) -> str:
    """Those of the shoe that was valued, without the cards seen."""
    if row.shoe is None:
        return ""
    return "inf" if row.shoe.infinite else " ".join(map(str, row.shoe.counts(row.shoe.kinds)))


def _problem(row: SweepRow) -> str:
    return row.error or " ".join(row.left_out.values())


def _cells(sweep: Sweep, row: SweepRow) -> list[str]:
    place = map(str, _shoe_cells(sweep, row))
    figures = [_points(values.get(bet)) for bet in sweep.bets for values in (row.bets, row.differences)]
    left_out = f"{', '.join(row.left_out)} left out" if row.left_out else ""
    within = f"may run out: within {numbers.at_most(row.run_out_bound)}" if row.run_out_bound else ""
    return [*map(format_rule, row.varied.values()), *place, *figures, row.error or left_out or within]


def _flat_rows(sweep: Sweep) -> Iterator[Sequence[object]]:
    """A payout is a decimal where it has one, since a spreadsheet would take 3/2 for a date."""
    figures = ["ev", "difference", "fraction"] if sweep.exact else ["ev", "difference"]
    place = _shoe_columns(sweep)
    yield [*sweep.varied, *place, *(f"{bet}_{figure}" for bet in sweep.bets for figure in figures), "error"]
    for row in sweep:
        cells = [*map(numbers.rule_cell, row.varied.values()), *_shoe_cells(sweep, row)]
        for bet in sweep.bets:
            cells += [float(values[bet]) if bet in values else "" for values in (row.bets, row.differences)]
            if sweep.exact:
                cells.append(numbers.fraction(row.bets[bet], however_long=True) if bet in row.bets else "")
        yield [*cells, _problem(row)]


def _row_data(row: SweepRow) -> dict[str, Any]:
    bets = {
        bet: {
            "ev": numbers.as_json(ev),
            "difference": numbers.json_or_null(row.differences.get(bet)),
        }
        for bet, ev in row.bets.items()
    }
    data: dict[str, Any] = {"rules": rules_data(row.rules), "shoe": row.shoe and shoe_data(row.shoe), "bets": bets}
    data["run_out_bound"] = row.run_out_bound
    more = {"line": row.line, "label": row.label, "left_out": row.left_out, "error": row.error}
    return data | {key: value for key, value in more.items() if value}


def _json_pieces(sweep: Sweep) -> Iterator[str]:
    head = preamble(sweep.game, sweep.shoe) | {
        "base": {bet: {"ev": numbers.as_json(ev)} for bet, ev in sweep.base.items()},
        "run_out_bound": sweep.run_out_bound,
        "varied": list(sweep.varied),
        "splits": sweep.splits,
        "failed": sweep.failed,
        "notes": list(sweep.notes),
    }
    start = "{\n" + "".join(f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in head.items())
    rows = (f"{',' if at else ''}\n    {json.dumps(_row_data(row))}" for at, row in enumerate(sweep))
    return chain([f'{start}  "rows": ['], rows, ["\n  ]\n}\n"])
