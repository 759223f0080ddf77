"""Each running count at one depth: its chance, and what each bet is worth given it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.depths import check_can_occur, true_count
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, copies_by_tag
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction
from analyzer.engines.shoe.counts.remainders import Depth, usual_depth
from analyzer.engines.shoe.counts.unseen import Unseen
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.running_out import accepted, whole_round
from analyzer.rules.game import Game
from analyzer.solving.question import Question
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.support.errors import RunOutError
from analyzer.support.limits import RUN_OUT_TOLERANCE_IN_A_ROW
from analyzer.support.numbers import Number, largest_bound
from analyzer.support.progress import in_threads
from analyzer.support.results import Displayed


class CountRow(NamedTuple):
    running_count: Fraction
    true_count: Fraction
    probability: Number
    #: By bet. None where the bet is made once some cards show, and the count cannot occur with them.
    ev: Mapping[str, Number | None]
    #: The most that running out of cards could move one of them. None if it cannot happen.
    run_out_bound: float | None = None
    #: The bets that have no value here, since running out could move it too far.
    refused: tuple[str, ...] = ()

    def in_floats(self) -> "CountRow":
        values = {name: None if value is None else float(value) for name, value in self.ev.items()}
        return self._replace(probability=float(self.probability), ev=values)


class CountedBet(NamedTuple):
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


class _ByCount(NamedTuple):
    bet: CountedBet
    values: Mapping[Fraction, Number]
    #: For the counts at which a round may run out. Those that have no value are refused.
    bounds: Mapping[Fraction, float]


def count_table(question: Question, counting: Counting) -> CountTable:
    """The question must be exact."""
    solutions, shoe, tags = question.solutions(), question.shoe, counting.tags
    first = evaluation_of(question.solution())
    unseen = question.left or usual_depth(first.model, shoe, partial(whole_round, first))
    burning, kept = GeneratingFunction(copies_by_tag(shoe, tags), int(shoe.size) - unseen), question.running_count
    if kept is not None:
        check_can_occur(kept, [counting.start + each for each in burning.ways], unseen)

    found = in_threads(
        lambda each: _by_count(each, counting, unseen, kept), list(solutions.bets.values()), question.jobs
    )
    by_name = dict(zip(solutions.bets, found, strict=True))
    bets = {name: each.bet for name, each in by_name.items()}
    rows = []
    for total, chance in burning.chances().items():
        if kept in (None, count := counting.start + total):
            by_bet = {name: each.values.get(count) for name, each in by_name.items()}
            bound = largest_bound(each.bounds.get(count) for each in found if count in each.values)
            refused = tuple(name for name, each in by_name.items() if count in each.bounds and count not in each.values)
            rows.append(CountRow(count, true_count(count, unseen, shoe), chance, by_bet, bound, refused))
    is_charted = any(map(question.strategy_for, bets))
    return CountTable(
        question.game, shoe, tags, counting.start, unseen, tuple(rows), bets, solutions.left_out, is_charted
    )


def _by_count(solution: Solution, counting: Counting, left: int, kept: Fraction | None) -> _ByCount:
    evaluation = evaluation_of(solution)
    model, rest = evaluation.model, evaluation.model.bet.dealt_from(solution.shoe)
    if left > rest.size:  # The cards that must show for this bet have not been dealt yet.
        return _ByCount(CountedBet(solution, Fraction(0), Fraction(0)), {}, {})
    unseen = Unseen(model, counting.tags, solution.shoe, rest, left, counting.start)
    bounds = _bounds(evaluation, unseen, Depth(model, rest, left), kept)
    gains = unseen.gains(evaluation, model.graph.root, np.zeros(len(model.graph.table.pools.members), np.int64))
    values: dict[Fraction, Number] = {
        count: float(model.base_net + gain) if count in bounds else model.base_net + gain
        for count, gain in gains.items()
        if bounds.get(count, 0) <= RUN_OUT_TOLERANCE_IN_A_ROW
    }
    zero: Number = 0.0 if bounds else Fraction(0)
    ahead = {count: chance for count, chance in unseen.chances().items() if values.get(count, 0) > 0}
    gain = sum((chance * values[count] for count, chance in ahead.items()), zero)
    of_gain = sum(float(chance) * bounds.get(count, 0) for count, chance in ahead.items())
    bet = CountedBet(solution, sum(ahead.values(), zero), gain, of_gain or None)
    return _ByCount(bet, values, bounds)


def _bounds(evaluation: Evaluation, unseen: Unseen, depth: Depth, kept: Fraction | None) -> dict[Fraction, float]:
    """Those that are not 0. The depth is refused if the count that is `kept` is, or else if every count is."""
    if depth.surely_lasts:
        return {}
    by_count = unseen.bounds(depth, [whole_round(evaluation)])
    needed = min(by_count.values()) if kept is None else by_count.get(kept, 0)
    if needed > RUN_OUT_TOLERANCE_IN_A_ROW:
        accepted(needed, depth.check_every_line)
        return {}
    if bounds := {count: bound for count, bound in by_count.items() if bound}:
        with suppress(RunOutError):
            depth.check_every_line()
            return {}
    return bounds
