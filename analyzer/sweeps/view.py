"""The output of `sweep`. It is written a row at a time, since it need not fit in memory."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, islice

from analyzer.output import numbers
from analyzer.output.about import floats_note, preamble, rules_data, rules_line, shoe_data, table_title
from analyzer.output.formats import plain
from analyzer.output.page import Content, Page, View
from analyzer.output.sections import Column, Data, Listing, Row, figure_column, fraction_column
from analyzer.rules.options import format_rule
from analyzer.solving.grid import DECKS
from analyzer.support.errors import counted
from analyzer.support.numbers import Number
from analyzer.sweeps.sweep import Sweep, SweepRow

#: A notebook shows only so many. A file has them all.
ROWS_ON_A_PAGE = 500
_PROBLEMS_NAMED = 5


def sweep_view(sweep: Sweep) -> View:
    title, listing = table_title(sweep.game, sweep.shoe), _listing(sweep)
    before = [_base_line(sweep), rules_line(sweep.game)]
    after = [*sweep.notes, _failures(sweep), floats_note(sweep.exact, sweep.run_out_bound)]

    def cells() -> Iterator[list[str]]:
        return map(listing.cells, sweep)

    def flat_rows() -> Iterator[Row]:
        return chain([listing.header()], map(listing.row, sweep))

    def page() -> Page:
        table = listing.table(islice(sweep, ROWS_ON_A_PAGE))
        cut = f"These are the first {ROWS_ON_A_PAGE} of {len(sweep):,} rows." if len(sweep) > ROWS_ON_A_PAGE else ""
        return Page(title, [*before, table, cut, *after])

    def long(format_: str) -> Iterator[str]:
        return plain.with_long_table(Page(title, before), listing.table([]), cells, after, format_)

    def workbook() -> Iterator[bytes]:
        from analyzer.output.formats.workbook import long_workbook

        return long_workbook(flat_rows(), [title, *filter(None, [*before, *after])])

    special: dict[str, Callable[[], Content]] = {
        "text": lambda: long("text"),
        "markdown": lambda: long("markdown"),
        "csv": lambda: plain.csv_pieces(flat_rows()),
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
    return "" if value is None else numbers.points(value, 4, signed=True)


def _listing(sweep: Sweep) -> Listing[SweepRow]:
    """The columns of a page, CSV or a workbook. JSON nests a row's rules and bets, and is left to `_row_data`."""

    def rule(name: str) -> Column[SweepRow]:
        # A payout is a decimal where it has one, since a spreadsheet would take 3/2 for a date.
        return Column(name, name, lambda row: row.varied[name], format_rule, csv=numbers.rule_cell)

    def figures(bet: str) -> Iterator[Column[SweepRow]]:
        yield figure_column(f"{bet}_ev", bet, lambda row: row.bets.get(bet), _points)
        yield figure_column(f"{bet}_difference", "Change", lambda row: row.differences.get(bet), _points)
        if sweep.exact:
            yield fraction_column(lambda row: row.bets.get(bet), key=f"{bet}_fraction")

    return Listing[SweepRow](
        *map(rule, sweep.varied),
        *_shoe_columns(sweep),
        *chain.from_iterable(map(figures, sweep.bets)),
        Column("error", "Problem", lambda row: row, _problem_in_brief, csv=_problem),
    )


def _shoe_columns(sweep: Sweep) -> Iterator[Column[SweepRow]]:
    if sweep.shoes:
        yield Column("line", "Line", lambda row: row.line)
        yield Column("label", "Label", lambda row: row.label)
    # A number of decks alone would hide the cards that have been seen.
    if sweep.shoes or (sweep.shoe.seen and DECKS in sweep.varied):
        yield Column("shoe", "Shoe", _card_counts)


def _card_counts(row: SweepRow) -> str:
    """How many cards of each kind the row's shoe holds, without the cards seen."""
    if row.shoe is None:
        return ""
    return "inf" if row.shoe.infinite else " ".join(map(str, row.shoe.counts(row.shoe.kinds)))


def _problem(row: SweepRow) -> str:
    return row.error or " ".join(row.left_out.values())


def _problem_in_brief(row: SweepRow) -> str:
    left_out = f"{', '.join(row.left_out)} left out" if row.left_out else ""
    within = f"may run out: within {numbers.at_most(row.run_out_bound)}" if row.run_out_bound else ""
    return row.error or left_out or within


def _row_data(row: SweepRow) -> Data:
    bets = {
        bet: {
            "ev": numbers.as_json(ev),
            "difference": numbers.json_or_null(row.differences.get(bet)),
        }
        for bet, ev in row.bets.items()
    }
    data: Data = {"rules": rules_data(row.rules), "shoe": row.shoe and shoe_data(row.shoe), "bets": bets}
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
