"""The output of `verify`."""

import re
from collections.abc import Iterator, Mapping

from analyzer.charts.cells_view import mistakes_listing
from analyzer.output import numbers
from analyzer.output.about import preamble, rules_line, table_title
from analyzer.output.page import Heading, Items, Part, View, sentences
from analyzer.output.sections import Column, Listing, Section, csv_rows, joined
from analyzer.output.spelling import with_tens
from analyzer.support.errors import counted
from analyzer.verification.findings import PLAY, Fault, PoorPlay, Verification

#: The most entries in a list on the page. Faults that name a line of the log may run to more.
_SHOWN, _FAULTS_WITH_LINES_SHOWN = 10, 50
_FAULTS = Listing[Fault](
    Column("kind", None, lambda fault: fault.kind),
    Column("count", None, lambda fault: fault.count),
    Column("first_line", None, lambda fault: fault.first_line),
    Column("message", None, lambda fault: fault.message),
)


def verification_view(result: Verification) -> View:
    return joined(
        preamble(result.game, result.shoe),
        {"verdict": result.verdict, "reason": result.reason, "rounds": result.rounds},
        {"checked": list(result.checked), "unchecked": list(result.unchecked)},
        rules_line(result.game),
        _reading_section(result),
        _faults_section(result),
        _poor_play_section(result),
        _statistics_section(result),
        f"Verdict: {result.verdict}, over {counted(result.rounds, 'round')}. {result.reason}",
    ).view(table_title(result.game, result.shoe))


def _reading_section(result: Verification) -> Section:
    first_rows = [f"Line {line}: {text}." for line, text in result.first_rows]
    unreadable = joined(
        Heading(f"Unreadable rows: {result.unreadable:,}"),
        Items([f"Line {line:,}: {reason}." for line, reason in result.unreadable_lines[:_SHOWN]]),
    )
    lines = [{"line": line, "reason": reason} for line, reason in result.unreadable_lines]
    return joined(
        Heading("How it was read"),
        Items([*map(with_tens, first_rows), *result.reading]),
        {"layout": result.layout.as_data() if result.layout else None, "reading": [*first_rows, *result.reading]},
        unreadable if result.unreadable else None,
        {"unreadable": {"count": result.unreadable, "lines": lines}},
    )


def _faults_section(result: Verification) -> Section:
    """The faults by kind, each with its causes. CSV has a row for each cause, or else one row with the reason."""
    parts: list[Part] = []
    for fault in result.faults:
        shown = fault.details[: _FAULTS_WITH_LINES_SHOWN if fault.first_line else _SHOWN]
        parts += [Heading(f"Faults in {fault.kind}: {fault.count:,}"), Items(list(map(_fault_line, shown)))]
    causes = [_FAULTS.row(cause) for fault in result.faults for cause in fault.details]
    return joined(
        *parts,
        {"faults": [_FAULTS.entry(fault) | {"details": _FAULTS.data(fault.details)} for fault in result.faults]},
        csv_rows(["verdict", *_FAULTS.header()]),
        csv_rows(*(causes or [["", "", "", result.reason]])).labelled(result.verdict),
        Items([f"The log fits with {fit}." for fit in result.fits]),
        {"diagnosis": [f"fits with {fit}" for fit in result.fits]},
    )


def _fault_line(fault: Fault) -> str:
    message = with_tens(fault.message)
    return f"{fault.count:,} like line {fault.first_line:,}: {message}" if fault.first_line else message


def _poor_play_section(result: Verification) -> Section:
    mistakes, shown, ev = result.mistakes, result.mistakes[:_SHOWN], result.strategy_ev
    times = Column[PoorPlay]("count", "Times", lambda mistake: mistake.count, numbers.whole, align="r")
    line = Column[PoorPlay]("first_line", "First line", lambda mistake: mistake.first_line, numbers.whole, align="r")
    heading = "Its cards" if any(mistake.cards for mistake in mistakes) else None
    cards = Column[PoorPlay]("cards", heading, lambda mistake: mistake.cards or None, with_tens)
    listing = mistakes_listing(PoorPlay, result.game, "Played", times, line, cards)
    data = {"mistakes": listing.data(mistakes), "strategy_ev": numbers.json_or_null(ev)}
    if not mistakes:
        return joined(data)
    cost = numbers.points(sum(mistake.cost for mistake in mistakes), 4)
    worth = "" if ev is None else f"The strategy shown is worth {numbers.decimal(ev, 7)} a round."
    title = f"The {len(shown)} costliest of {len(mistakes)} situations" if len(shown) < len(mistakes) else ""
    return joined(
        Heading("Poor play" if any(fault.kind == PLAY for fault in result.faults) else "Poor play, which is no fault"),
        sentences(f"Against perfect play it cost {cost} points a round over this log.", worth),
        listing.table(shown, title),
        data,
    )


def _statistics_section(result: Verification) -> Section:
    error = numbers.points(result.power.smallest_error, 3)
    power = f"The smallest error in the mean that these rounds would show, four times in five, is {error} points."
    return joined(
        Heading("Statistics"),
        Items([*_mean_lines(result.means or {}), *_test_lines(result), power]),
        {"means": dict(result.means or {}), "false_alarm_rate": result.false_alarm_rate},
        result.power._asdict(),
        {"tests": [check._asdict() for check in result.checks]},
    )


def _mean_lines(means: Mapping[str, float]) -> list[str]:
    """`means` are by what each is a mean of. The first two differ only where the stakes vary, and else one will do."""
    shown = list(map(numbers.percent, means.values()))
    lines = [f"The mean is {mean} {base}." for base, mean in zip(means, shown, strict=True)]
    stakes_vary = len(set(shown[:2])) > 1
    return lines if stakes_vary else lines[:1]


def _test_lines(result: Verification) -> Iterator[str]:
    if not result.checks:
        yield "No tests are made on a log that breaks the rules."
        return
    given = ", given the poor plays made" if result.mistakes else ""
    of_means = [check for check in result.checks if check.name.startswith("the mean")]
    shown = {check.name: (numbers.percent(check.expected), numbers.percent(check.observed)) for check in of_means}
    if "the mean" in shown:
        expected, observed = shown["the mean"]
        yield f"The mean to expect is {expected}{given}; it is {observed}."
    for name, (expected, observed) in shown.items():
        if of_one_bet := re.fullmatch(r"the mean \((.+)\)", name):
            yield f"For {of_one_bet[1]}, expect {expected}; it is {observed}."
    failed = sum(check.failed for check in result.checks)
    yield f"Tests failed: {failed} of {len(result.checks)}, at a false-alarm rate of {result.false_alarm_rate:g}."
