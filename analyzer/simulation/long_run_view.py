"""What `solve --penetration` adds."""

from typing import TYPE_CHECKING, Any

from analyzer.output import numbers
from analyzer.output.page import Heading, PageTable, Part

if TYPE_CHECKING:
    from analyzer.simulation.long_run import LongRun


def long_run_parts(long_run: "LongRun") -> list[Part]:
    error, added = long_run.standard_error, float(long_run.solution.ev) - long_run.ev
    rows = [
        ["House edge, per initial bet", numbers.percent(-long_run.ev), numbers.percent(error)],
        ["Added by the cut card", numbers.percent(added), numbers.percent(error)],
        ["Rounds in a shoe", numbers.decimal(long_run.rounds_in_a_shoe, 1), ""],
    ]
    dealt = numbers.share(long_run.penetration)
    return [
        Heading(f"{long_run.solution.title} in the long run, with {dealt} of each shoe dealt"),
        PageTable(["Figure", "Estimate", "Standard error"], rows, "lr"),
        f"These are not exact: they come from {long_run.shoes:,} simulated shoes, with one seat and a flat bet.",
    ]


def long_run_data(long_run: "LongRun") -> dict[str, Any]:
    return {
        "bet": long_run.solution.bet,
        "penetration": float(long_run.penetration),
        "ev": numbers.estimated(long_run.ev, long_run.standard_error),
        "rounds_in_a_shoe": numbers.as_json(long_run.rounds_in_a_shoe),
        "shoes": long_run.shoes,
    }


def long_run_rows(long_run: "LongRun") -> list[list[object]]:
    note = numbers.error_note(long_run.standard_error)
    return [[long_run.solution.bet, "long_run_ev", long_run.ev, "", note]]
