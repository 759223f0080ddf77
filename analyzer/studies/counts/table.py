"""Each running count at one depth: its chance, and what each bet is worth given it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.display import Displayed
from analyzer.progress import in_threads
from analyzer.rules.game import Game
from analyzer.solver.solution import Solution, evaluation_of
from analyzer.solver.weighing import Number
from analyzer.solving.question import Question
from analyzer.strategy.counting.depths import (
    check_can_occur,
    check_depth,
    true_count,
    usual_depth,
)
from analyzer.strategy.counting.system import Counting
from analyzer.strategy.counting.tags import Tags, copies_by_tag
from analyzer.studies.counts.burning import Burning
from analyzer.studies.counts.unseen import Unseen


class CountRow(NamedTuple):
    running_count: Fraction
    true_count: Fraction
    probability: Number
    #: By bet. None where the bet is made once some cards show, and the count cannot occur with them.
    ev: Mapping[str, Number | None]

    def in_floats(self) -> "CountRow":
        values = {name: None if value is None else float(value) for name, value in self.ev.items()}
        return self._replace(probability=float(self.probability), ev=values)


class CountedBet(NamedTuple):
    #: For the starting shoe. Its play is kept at every count.
    solution: Solution
    #: The chance of a count at which the bet has an edge.
    ahead: Number
    #: What betting one unit at those counts, and nothing at the others, wins for each time the bet is on offer.
    gain: Number

    def in_floats(self) -> "CountedBet":
        return CountedBet(self.solution.in_floats(), float(self.ahead), float(self.gain))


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

    def in_floats(self) -> "CountTable":
        bets = {name: bet.in_floats() for name, bet in self.bets.items()}
        return replace(self, rows=tuple(row.in_floats() for row in self.rows), bets=bets)


def count_table(question: Question, counting: Counting) -> CountTable:
    """The question must be exact."""
    solutions, shoe, tags = question.solutions(), question.shoe, counting.tags
    unseen = question.left or usual_depth(evaluation_of(question.solution()).model, shoe)
    burning, kept = Burning(copies_by_tag(shoe, tags), int(shoe.size) - unseen), question.running_count
    if kept is not None:
        check_can_occur(kept, [counting.start + each for each in burning.ways], unseen)
    for solution in solutions.bets.values():
        check_depth(evaluation_of(solution).model, shoe, unseen)

    found = in_threads(lambda each: _by_count(each, counting, unseen), list(solutions.bets.values()), question.jobs)
    bets, values = (dict(zip(solutions.bets, parts, strict=True)) for parts in zip(*found, strict=True))
    rows = []
    for total, chance in burning.chances().items():
        if kept in (None, count := counting.start + total):
            by_bet = {name: values[name].get(count) for name in bets}
            rows.append(CountRow(count, true_count(count, unseen, shoe), chance, by_bet))
    is_charted = any(map(question.chart_for, bets))
    return CountTable(
        question.game, shoe, tags, counting.start, unseen, tuple(rows), bets, solutions.left_out, is_charted
    )


def _by_count(solution: Solution, counting: Counting, left: int) -> tuple[CountedBet, dict[Fraction, Fraction]]:
    evaluation = evaluation_of(solution)
    model, rest = evaluation.model, evaluation.model.bet.dealt_from(solution.shoe)
    if left > rest.size:  # The cards that must show for this bet have not been dealt yet.
        return CountedBet(solution, Fraction(0), Fraction(0)), {}
    unseen = Unseen(model, counting.tags, solution.shoe, rest, left, counting.start)
    gains = unseen.gains(evaluation, model.graph.root, np.zeros(len(model.graph.table.pools.members), np.int64))
    values = {count: model.base_net + gain for count, gain in gains.items()}
    ahead = {count: chance for count, chance in unseen.chances().items() if values[count] > 0}
    gain = sum((chance * values[count] for count, chance in ahead.items()), Fraction(0))
    return CountedBet(solution, sum(ahead.values(), Fraction(0)), gain), values
