"""Each running count at one depth: its chance, and what each bet is worth given it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from analyzer.cards.counting import Counting, check_can_occur, true_count
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags
from analyzer.rules.game import Game
from analyzer.solving.question import Question
from analyzer.solving.solution import Solution, solved_of
from analyzer.support.limits import RUN_OUT_TOLERANCE_IN_A_ROW
from analyzer.support.numbers import Number, largest_bound
from analyzer.support.results import Displayed
from analyzer.support.threads import in_threads


class CountRow(NamedTuple):
    """One running count, as the player keeps it."""

    running_count: Fraction
    true_count: Fraction
    probability: Number
    #: By bet. None where the bet is made once some cards show, and the count cannot occur with them.
    ev: Mapping[str, Number | None]
    #: The most that running out of cards could move one of those values. None if it cannot happen.
    run_out_bound: float | None = None
    #: The bets that have no value here, since running out could move it too far.
    refused: tuple[str, ...] = ()

    def in_floats(self) -> "CountRow":
        values = {name: None if value is None else float(value) for name, value in self.ev.items()}
        return self._replace(probability=float(self.probability), ev=values)


class CountedBet(NamedTuple):
    """What a count makes of one bet, over all the running counts of a depth."""

    #: For the starting shoe. Its play is kept at every count.
    solution: Solution
    #: The chance of a count at which the bet has an edge. This and the gain leave out the counts that are refused.
    ahead: Number
    #: What betting one unit at those counts, and nothing at the others, wins for each time the bet is on offer.
    gain: Number
    #: The most that running out of cards could move that gain.
    run_out_bound: float | None = None

    def in_floats(self) -> "CountedBet":
        return CountedBet(self.solution.in_floats(), float(self.ahead), float(self.gain), self.run_out_bound)


@dataclass(frozen=True)
class CountTable(Displayed):
    """Made by `count`: what each bet is worth at each running count, with `left` cards unseen."""

    game: Game
    shoe: Shoe
    tags: Tags
    #: The running count of the starting shoe.
    start: Fraction
    left: int
    #: Lowest count first.
    rows: tuple[CountRow, ...]
    bets: Mapping[str, CountedBet]
    left_out: Mapping[str, str]
    #: Whether play follows a given strategy, instead of what is best for the starting shoe.
    is_charted: bool

    @property
    def run_out_bound(self) -> float | None:
        of_bets = (bound for bet in self.bets.values() for bound in (bet.run_out_bound, bet.solution.run_out_bound))
        return largest_bound([*of_bets, *(row.run_out_bound for row in self.rows)])

    def in_floats(self) -> "CountTable":
        bets = {name: bet.in_floats() for name, bet in self.bets.items()}
        return replace(self, rows=tuple(row.in_floats() for row in self.rows), bets=bets)


class _Column(NamedTuple):
    """One bet's part of the table. The mappings are by running count."""

    bet: CountedBet
    values: Mapping[Fraction, Number]
    #: For the counts at which a round may run out. Where the bound is too large, the count has no value.
    bounds: Mapping[Fraction, float]

    def is_refused_at(self, count: Fraction) -> bool:
        return count in self.bounds and count not in self.values


def count_table(question: Question, counting: Counting) -> CountTable:
    """The table for an exact question: a row for the running count that it names, or else for each that can occur."""
    solutions, shoe, asked = question.solutions(), question.shoe, question.running_count
    first = solved_of(question.solution())
    left = question.left or first.engine.count_values.usual_depth(first)
    chances = first.engine.count_values.chances(shoe, counting, left)
    if asked is not None:
        check_can_occur(asked, chances, left)
        chances = {asked: chances[asked]}

    found = in_threads(partial(_column, counting, left, asked), list(solutions.bets.values()), question.jobs)
    columns = dict(zip(solutions.bets, found, strict=True))
    rows = tuple(
        CountRow(
            count,
            true_count(count, left, shoe),
            chance,
            ev={name: column.values.get(count) for name, column in columns.items()},
            run_out_bound=largest_bound(column.bounds.get(count) for column in found if count in column.values),
            refused=tuple(name for name, column in columns.items() if column.is_refused_at(count)),
        )
        for count, chance in chances.items()
    )
    bets = {name: column.bet for name, column in columns.items()}
    is_charted = any(map(question.strategy_for, bets))
    return CountTable(
        question.game, shoe, counting.tags, counting.start, left, rows, bets, solutions.left_out, is_charted
    )


def _column(counting: Counting, left: int, asked: Fraction | None, solution: Solution) -> _Column:
    solved = solved_of(solution)
    if left > solved.engine.bet.dealt_from(solution.shoe).size:  # The cards that this bet waits for cannot have shown.
        return _Column(CountedBet(solution, Fraction(0), Fraction(0)), {}, {})
    chances, exact_values, bounds = solved.engine.count_values.at_depth(
        solved, counting, left, asked, RUN_OUT_TOLERANCE_IN_A_ROW
    )
    values: dict[Fraction, Number] = {
        count: float(value) if count in bounds else value
        for count, value in exact_values.items()
        if bounds.get(count, 0) <= RUN_OUT_TOLERANCE_IN_A_ROW
    }
    zero: Number = 0.0 if bounds else Fraction(0)
    with_edge = {count: chance for count, chance in chances.items() if values.get(count, 0) > 0}
    gain = sum((chance * values[count] for count, chance in with_edge.items()), zero)
    bound_of_gain = sum(float(chance) * bounds.get(count, 0) for count, chance in with_edge.items())
    return _Column(CountedBet(solution, sum(with_edge.values(), zero), gain, bound_of_gain or None), values, bounds)
