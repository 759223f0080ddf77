"""The output of `verify`."""

import re
from collections.abc import Iterator
from typing import Any

from analyzer.charts.cells_view import mistake_cells
from analyzer.output import numbers
from analyzer.output.about import (
    preamble,
    rules_line,
    situation_data,
    table_title,
)
from analyzer.output.page import Heading, Items, Page, PageTable, Part, View
from analyzer.output.spelling import with_tens
from analyzer.support.errors import counted
from analyzer.verification.findings import Fault, Verification

_SHOWN, _CAUSES_SHOWN = 10, 50


def verification_view(result: Verification) -> View:
    def rows() -> list[list[object]]:
        faults = [[result.verdict, *_cause_data(each).values()] for fault in result.faults for each in fault.details]
        return [
            ["verdict", "kind", "count", "first_line", "message"],
            *(faults or [[result.verdict, "", "", "", result.reason]]),
        ]

    return View(lambda: Page(table_title(result.game, result.shoe), list(_parts(result))), lambda: _data(result), rows)


def _parts(result: Verification) -> Iterator[Part]:
    yield rules_line(result.game)
    yield Heading("How it was read")
    yield Items([*(f"Line {line}: {with_tens(text)}." for line, text in result.first_rows), *result.reading])
    if result.unreadable:
        yield Heading(f"Unreadable rows: {result.unreadable:,}")
        yield Items([f"Line {line:,}: {reason}." for line, reason in result.unreadable_lines[:_SHOWN]])
    for fault in result.faults:
        yield Heading(f"Faults in {fault.kind}: {fault.count:,}")
        yield Items([_fault_line(each) for each in fault.details[: _CAUSES_SHOWN if fault.first_line else _SHOWN]])
    if result.fits:
        yield Items([f"The log fits with {fit}." for fit in result.fits])
    yield from _play(result)
    yield from _statistics(result)
    yield f"Verdict: {result.verdict}, over {counted(result.rounds, 'round')}. {result.reason}"


def _fault_line(fault: Fault) -> str:
    message = with_tens(fault.message)
    return f"{fault.count:,} like line {fault.first_line:,}: {message}" if fault.first_line else message


def _play(result: Verification) -> Iterator[Part]:
    if not result.mistakes:
        return
    cost = sum(mistake.cost for mistake in result.mistakes)
    yield Heading("Poor play, which is no fault")
    worth = (
        ""
        if result.strategy_ev is None
        else f" The strategy shown is worth {numbers.decimal(result.strategy_ev, 7)} a round."
    )
    yield f"Against perfect play it cost {numbers.decimal(100 * cost, 4)} points a round over this log.{worth}"
    rows = [
        [*mistake_cells(result.game, each), numbers.whole(each.count), numbers.decimal(100 * each.cost)]
        for each in result.mistakes[:_SHOWN]
    ]
    title = (
        f"The {len(rows)} costliest of {len(result.mistakes)} situations" if len(rows) < len(result.mistakes) else ""
    )
    yield PageTable(["Block", "Row", "Column", "Played", "Best", "Times", "Cost in points"], rows, "lllllr", title)


def _statistics(result: Verification) -> Iterator[Part]:
    yield Heading("Statistics")
    lines = [f"The mean is {numbers.percent(mean)} {base}." for base, mean in (result.means or {}).items()]
    stakes_vary = len(set(map(numbers.percent, list((result.means or {}).values())[:2]))) > 1
    if not stakes_vary:
        lines = lines[:1]
    if result.checks:
        given = ", given the poor plays made" if result.mistakes else ""
        mean = [check for check in result.checks if check.name == "the mean"]
        lines += [
            f"The mean to expect is {numbers.percent(check.expected)}{given}; it is {numbers.percent(check.observed)}."
            for check in mean
        ]
        lines += [
            f"For {bet[1]}, expect {numbers.percent(check.expected)}; it is {numbers.percent(check.observed)}."
            for check in result.checks
            if (bet := re.fullmatch(r"the mean \((.+)\)", check.name))
        ]
        failed = sum(check.failed for check in result.checks)
        lines.append(
            f"Tests failed: {failed} of {len(result.checks)}, at a false-alarm rate of {result.false_alarm_rate:g}."
        )
    else:
        lines.append("No tests are made on a log that breaks the rules.")
    error = numbers.decimal(100 * result.power.smallest_error, 3)
    yield Items(
        [*lines, f"The smallest error in the mean that these rounds would show, four times in five, is {error} points."]
    )


def _cause_data(fault: Fault) -> dict[str, Any]:
    return {"kind": fault.kind, "count": fault.count, "first_line": fault.first_line, "message": fault.message}


def _fault_data(fault: Fault) -> dict[str, Any]:
    return _cause_data(fault) | {"details": list(map(_cause_data, fault.details))}


def _data(result: Verification) -> dict[str, Any]:
    return preamble(result.game, result.shoe) | {
        "verdict": result.verdict,
        "reason": result.reason,
        "rounds": result.rounds,
        "checked": list(result.checked),
        "unchecked": list(result.unchecked),
        "layout": result.layout.as_data() if result.layout else None,
        "reading": [*(f"Line {line}: {text}." for line, text in result.first_rows), *result.reading],
        "faults": list(map(_fault_data, result.faults)),
        "diagnosis": [f"fits with {fit}" for fit in result.fits],
        "mistakes": [
            each._asdict() | {"situation": situation_data(each.situation), "cost": numbers.as_json(each.cost)}
            for each in result.mistakes
        ],
        "strategy_ev": numbers.json_or_null(result.strategy_ev),
        "unreadable": {
            "count": result.unreadable,
            "lines": [{"line": line, "reason": why} for line, why in result.unreadable_lines],
        },
        "means": dict(result.means or {}),
        "false_alarm_rate": result.false_alarm_rate,
        **result.power._asdict(),
        "tests": [check._asdict() for check in result.checks],
    }
