"""The output of `solve`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.output import numbers
from analyzer.output.about import (
    FLOATS,
    floats_note,
    preamble,
    preamble_without_game,
    rules_line,
    table_title,
)
from analyzer.output.page import Heading, Page, PageTable, Part, View
from analyzer.rounds.view import round_data, round_parts, round_rows, round_title
from analyzer.simulation.long_run_view import long_run_data, long_run_parts, long_run_rows
from analyzer.solving.question import Question
from analyzer.solving.solution import Solution, Solutions, on_several_cores
from analyzer.support.errors import argument
from analyzer.support.numbers import Number, largest_bound

if TYPE_CHECKING:
    from analyzer.rounds.round import Round
    from analyzer.simulation.long_run import LongRun

_CSV_HEADER = ("bet", "figure", "value", "fraction", "note")
__all__ = ["FLOATS", "floats_note"]


def splits_note(solution: Solution) -> str:
    """For output that does not list the solution's assumptions."""
    if solution.split_method in (None, DEFAULT_SPLITS):
        return ""
    method = SplitMethod.read(solution.split_method)
    return f"In perfect play a split hand is played {method.played} ({method.label})."


@dataclass(frozen=True)
class BetFigures:
    """A bet's figures. After splits the exact spread takes seconds, so it is given only when asked for."""

    solution: Solution
    in_full: bool

    @cached_property
    def spread(self) -> Solution:
        is_as_asked = self.in_full or not self.solution.splits
        return on_several_cores(self.solution if is_as_asked else self.solution.in_floats())

    @property
    def has_distribution(self) -> bool:
        return self.in_full or not self.solution.resplits

    def named(self) -> dict[str, Number | None]:
        solution, spread = self.solution, self.spread
        figures: dict[str, Number | None] = {
            "ev": solution.ev,
            "house_edge": solution.house_edge,
            "average_stake": solution.average_stake,
            "rtp": solution.rtp,
            "variance": spread.variance,
            "standard_deviation": spread.standard_deviation,
        }
        return figures | {
            name: getattr(spread, name) if self.has_distribution else None for name in ("win", "push", "lose")
        }

    def errors(self) -> Mapping[Fraction, float]:
        simulation = self.spread.simulation
        return simulation.standard_errors if simulation else {}

    def notes(self) -> list[str]:
        ask = argument("Read the solution's attributes", "Add --distribution")
        if not self.has_distribution:
            chances = "the chances to win, push and lose"
            if self.solution.exact:
                return [f"The variance is floating-point. {ask} for the exact variance and {chances}."]
            return [f"{ask} for {chances}."]
        if simulation := self.spread.simulation:
            return [
                f"The chances are not exact: rounds that can be resplit are simulated ({simulation.rounds:,} "
                f"deals, seed {simulation.seed}), and the standard errors are upper bounds."
            ]
        if self.solution.exact and not self.spread.exact:
            return [f"The variance and the chances are floating-point. {ask} to have them exact."]
        return []


@dataclass(frozen=True)
class SolveOutput:
    bets: Mapping[str, Solution]
    left_out: Mapping[str, str] = field(default_factory=dict)
    round: "Round | None" = None
    distribution: bool = False
    fractions: bool = False
    notes: tuple[str, ...] = ()
    long_run: "LongRun | None" = None

    def view(self) -> View:
        return View(self._page, self._data, self._rows)

    @cached_property
    def _figures(self) -> list[BetFigures]:
        return [BetFigures(solution, in_full=self.distribution) for solution in self.bets.values()]

    @property
    def _first(self) -> Solution:
        return self._figures[0].solution

    def _assumptions(self) -> list[str]:
        assumed = [note for solution in self.bets.values() for note in solution.assumptions]
        notes = [*self.notes, *dict.fromkeys(assumed)]
        bound = largest_bound(solution.run_out_bound for solution in self.bets.values())
        return [*notes, note] if (note := floats_note(self._first.exact, bound)) else notes

    def _page(self) -> Page:
        game = self._first.game
        parts: list[Part] = [rules_line(game)]
        for figures in self._figures:
            parts += self._bet_parts(figures)
        if self.round:
            parts += [Heading(round_title(self.round)), *round_parts(self.round, fractions=self.fractions)]
        if self.long_run:
            parts += long_run_parts(self.long_run)
        return Page(table_title(game, self._first.shoe), [*parts, *self.left_out.values(), *self._assumptions()])

    def _row(self, label: str, shown: str, exact: Number) -> list[str]:
        return [label, shown, numbers.fraction(exact, however_long=self.fractions)]

    def _bet_parts(self, figures: BetFigures) -> Iterator[Part]:
        solution, spread = figures.solution, figures.spread
        rows = [
            self._row("House edge, per initial bet", numbers.percent(solution.house_edge), solution.house_edge),
            self._row("Return, on all money staked", numbers.percent(solution.rtp, 2), solution.rtp),
            self._row("Expected value, in initial bets", numbers.decimal(solution.ev, signed=True), solution.ev),
            self._row("Average stake", numbers.decimal(solution.average_stake), solution.average_stake),
            self._row("Variance", numbers.decimal(spread.variance), spread.variance),
            ["Standard deviation", numbers.decimal(spread.standard_deviation), ""],
        ]
        if figures.has_distribution:
            chances = {"win": spread.win, "push": spread.push, "lose": spread.lose}
            rows += [self._row(f"Chance to {name}", numbers.percent(p), p) for name, p in chances.items()]
        yield Heading(f"{solution.title} ({solution.bet})")
        yield PageTable(["Figure", "Value", "Exactly"], rows, "lrl").without_empty_columns()
        if figures.has_distribution:
            errors = figures.errors()
            rows = [
                [
                    *self._row(numbers.amount(net, signed=True), numbers.decimal(p, 8), p),
                    numbers.decimal(errors[net], 8) if net in errors else "",
                ]
                for net, p in spread.distribution.items()
            ]
            yield PageTable(["Net", "Probability", "Exactly", "Standard error"], rows, "rrlr").without_empty_columns()
        yield from figures.notes()

    def _data(self) -> dict[str, Any]:
        data = preamble(self._first.game, self._first.shoe)
        data["bets"] = {figures.solution.bet: bet_data(figures) for figures in self._figures}
        if self.round:
            data["round"] = round_data(self.round)
        if self.long_run:
            data["long_run"] = long_run_data(self.long_run)
        return data | {
            "splits": self._first.split_method,
            "left_out": dict(self.left_out),
            "notes": self._assumptions(),
        }

    def _rows(self) -> list[Sequence[object]]:
        rows: list[Sequence[object]] = [_CSV_HEADER]
        for figures in self._figures:
            rows += _bet_rows(figures)
        if self.round:
            rows += round_rows(self.round)
        if self.long_run:
            rows += long_run_rows(self.long_run)
        return rows + [[bet, "", "", "", reason] for bet, reason in self.left_out.items()]


def question_view(question: Question, *, distribution: bool, fractions: bool) -> View:
    """Each bet; with stakes the whole round too, and with a penetration the long run."""
    (bets, left_out), round_, long_run = question.solutions(), None, None
    if question.penetration is not None:
        from analyzer.simulation.long_run import long_run_for

        long_run = long_run_for(question)
    if question.staked:
        from analyzer.rounds.round import round_of

        for solution in bets.values():
            on_several_cores(solution)
        round_ = round_of(question)
    notes: tuple[str, ...] = ()
    if chart := question.strategy_for(default := question.game.bet().name):
        notes = (
            (f"{bets[default].title} is played by the chart that was given.", *chart.readings)
            if default in bets
            else ()
        )
    return SolveOutput(bets, left_out, round_, distribution, fractions, notes, long_run).view()


def solution_view(solution: Solution) -> View:
    return SolveOutput({solution.bet: solution}).view()


def solutions_view(solutions: Solutions) -> View:
    return SolveOutput(*solutions).view()


def long_run_view(long_run: "LongRun") -> View:
    return SolveOutput({long_run.solution.bet: long_run.solution}, long_run=long_run).view()


def round_view(round_: "Round") -> View:
    """A round on its own does not know its game."""
    note = floats_note(isinstance(round_.ev, Fraction) or round_.run_out_bound is not None)
    return View(
        page=lambda: Page(round_title(round_), [*round_parts(round_, fractions=False), note]),
        data=lambda: preamble_without_game() | {"round": round_data(round_)},
        rows=lambda: [_CSV_HEADER, *round_rows(round_)],
    )


def values_view(array: Iterable[float]) -> View:
    """What `solve_many` gives. Its shoes are numbered from 0, as its messages number them."""
    values = list(map(float, array))

    def page() -> Page:
        rows = [[str(row), numbers.decimal(ev, signed=True)] for row, ev in enumerate(values)]
        return Page("Expected values, in initial bets", [PageTable(["Row", "Expected value"], rows, "r"), FLOATS])

    return View(
        page=page,
        data=lambda: preamble_without_game() | {"ev": list(map(numbers.as_json, values))},
        rows=lambda: [["row", "ev"], *enumerate(values)],
    )


def _csv_row(bet: str, figure: str, number: Number, note: str = "") -> list[object]:
    return [bet, figure, *numbers.value_cells(number), note]


def _bet_rows(figures: BetFigures) -> Iterator[list[object]]:
    bet = figures.solution.bet
    yield from (_csv_row(bet, name, value) for name, value in figures.named().items() if value is not None)
    if figures.has_distribution:
        for net, chance in figures.spread.distribution.items():
            error = figures.errors().get(net)
            yield _csv_row(bet, f"P(net={net})", chance, numbers.error_note(error) if error else "")


def bet_data(figures: BetFigures) -> dict[str, Any]:
    data: dict[str, Any] = {name: numbers.json_or_null(value) for name, value in figures.named().items()}
    data["distribution"] = data["simulation"] = None
    if figures.has_distribution:
        errors = figures.errors()
        data["distribution"] = [
            {"net": numbers.as_json(net), "probability": numbers.as_json(p)}
            | ({"standard_error": errors.get(net, 0.0)} if errors else {})
            for net, p in figures.spread.distribution.items()
        ]
        if simulation := figures.spread.simulation:
            data["simulation"] = {"rounds": simulation.rounds, "seed": simulation.seed}
    return data | {"run_out_bound": figures.solution.run_out_bound, "notes": figures.notes()}
