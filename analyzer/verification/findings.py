"""What `verify` concludes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.rules.game import Game
from analyzer.rules.steps import Situation
from analyzer.support.errors import argument, first_few
from analyzer.support.files.workbooks import Sheets
from analyzer.support.numbers import Number
from analyzer.support.results import Displayed
from analyzer.verification.logs.layout import LogLayout

CONSISTENT, FAIL, INCONCLUSIVE = "consistent", "fail", "inconclusive"
DEALING, PAYOUT, PLAY, STATISTICS = "dealing", "payout", "play", "statistics"
#: A reason names at most so many of the things that were not checked.
_MOST_NAMED = 30


class Fault(NamedTuple):
    """Something that the simulator got wrong, with how many rounds show it and the first of them."""

    #: DEALING, PAYOUT, PLAY or STATISTICS. A statistical fault has no line.
    kind: str
    count: int  # type: ignore[assignment]
    first_line: int | None
    message: str
    #: The faults of this kind by cause, earliest first.
    details: tuple["Fault", ...] = ()


def by_kind(causes: Sequence[Fault]) -> list[Fault]:
    """One fault of each kind, in the order that the kinds come. It has the earliest one's line and message."""
    faults = []
    for kind in dict.fromkeys(cause.kind for cause in causes):
        details = sorted((cause for cause in causes if cause.kind == kind), key=lambda cause: cause.first_line or 0)
        faults.append(details[0]._replace(count=sum(cause.count for cause in details), details=tuple(details)))
    return faults


def verdict_of(faults: Sequence[Fault], has_enough_evidence: bool) -> str:
    if faults:
        return FAIL
    return CONSISTENT if has_enough_evidence else INCONCLUSIVE


class PoorPlay(NamedTuple):
    """A move that the log made in one situation, `count` times, where another was best."""

    situation: Situation
    played: str
    best: str
    count: int  # type: ignore[assignment]
    #: Against perfect play: the value lost a round, over this log.
    cost: Number
    #: The line of its first case. In a game with no chart, `played` and `best` are that case's, with these cards.
    first_line: int | None = None
    cards: str = ""


class Check(NamedTuple):
    """One statistical test. It fails if `p_value` is below `level`, its share of the false-alarm rate."""

    name: str
    observed: float
    expected: float
    p_value: float
    level: float

    @property
    def failed(self) -> bool:
        return self.p_value < self.level


class Power(NamedTuple):
    """How small an error the test of the mean could see."""

    #: The smallest error in the mean, per initial bet, that these rounds would show four times in five.
    smallest_error: float
    tolerance: float
    #: The rounds that it takes to show an error of `tolerance`. None if the allowance for a cut card alone is larger.
    rounds_needed: int | None


@dataclass(frozen=True)
class Verification(Displayed):
    """The result of `verify` or `verify_totals`. Its `verdict` is "consistent", "fail" or "inconclusive"."""

    game: Game
    shoe: Shoe
    verdict: str
    #: A round counts once for each seat.
    rounds: int
    faults: tuple[Fault, ...]
    power: Power
    false_alarm_rate: float
    checks: tuple[Check, ...]
    #: How the log was understood, and what was assumed.
    reading: tuple[str, ...] = ()
    first_rows: tuple[tuple[int, str], ...] = ()
    mistakes: tuple[PoorPlay, ...] = ()
    #: The value of the strategy that the log shows, where it shows one.
    strategy_ev: Number | None = None
    #: The observed mean on each base that the log allows.
    means: Mapping[str, float] | None = None
    #: Other rules, each as NAME=VALUE, that would explain faults.
    fits: tuple[str, ...] = ()
    unreadable: int = 0
    unreadable_lines: tuple[tuple[int, str], ...] = ()
    replayed: bool = False
    #: Which of "cards", "actions", "hands", "winners" and "payouts" were held against the rules.
    checked: tuple[str, ...] = ()
    #: What else the log has that could be a result.
    unchecked: tuple[str, ...] = ()
    #: What keeps a log with no fault from passing.
    doubts: tuple[str, ...] = ()
    #: How the log was read. `verify` takes it back as its `layout`.
    layout: LogLayout | None = None

    def by_sheet(self, sheets: Sheets) -> "Verification":
        """A copy with lines as their own sheet numbers them, and that sheet named, where a workbook has several."""

        def placed(line: int, text: str) -> tuple[int, str]:
            title, row = sheets.locate(line)
            return row, f"Sheet {title!r}: {text}" if title else text

        def moved(fault: Fault) -> Fault:
            line, message = placed(fault.first_line, fault.message) if fault.first_line else (None, fault.message)
            return fault._replace(first_line=line, message=message, details=tuple(map(moved, fault.details)))

        return replace(
            self,
            faults=tuple(map(moved, self.faults)),
            mistakes=tuple(
                each._replace(first_line=each.first_line and sheets.locate(each.first_line)[1])
                for each in self.mistakes
            ),
            first_rows=tuple(placed(*row) for row in self.first_rows),
            unreadable_lines=tuple(placed(*row) for row in self.unreadable_lines),
        )

    @property
    def reason(self) -> str:
        """Why the verdict is what it is, in a sentence or a few."""
        if self.verdict == FAIL:
            where = [
                f"{fault.kind}{f' at line {fault.first_line:,}' if fault.first_line else ''}" for fault in self.faults
            ]
            return f"There are faults in {' and '.join(where)}."
        parts = [self._finding]
        if self.checked:
            parts.append(f"Checked: {', '.join(self.checked)}.")
        if self.unchecked:
            parts.append(f"Not checked: {first_few(self.unchecked, _MOST_NAMED)}.")
        return " ".join(parts)

    @property
    def _finding(self) -> str:
        unreadable = [f"{self.unreadable:,} of the rows could not be read"] if self.unreadable else []
        if unreadable or self.doubts:
            return f"No fault was found, but {'; and '.join([*unreadable, *self.doubts])}."
        if self.verdict == CONSISTENT:
            return (
                "Every round replays by the rules, and the statistics fit." if self.replayed else "The statistics fit."
            )
        needed, points = self.power.rounds_needed, f"{100 * self.power.tolerance:g}"
        if needed is None:
            fresh = argument("shuffle='fresh'", "--shuffle fresh")
            return f"A cut card could itself move the mean by {points} points. Log the cards, or use {fresh}."
        return f"With no cards to replay, it takes {needed:,} rounds to see a {points}-point error."
