"""Each running count at one depth: its chance, and what each bet is worth given it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.display import Displayed
from analyzer.progress import Progress, in_threads
from analyzer.rules.game import Game
from analyzer.solver.solution import Solution, Solutions, evaluation_of
from analyzer.solver.weighing import Number
from analyzer.strategy.counting.depths import (
    cards_left,
    check_can_occur,
    check_depth,
    read_running_count,
    true_count,
    usual_depth,
)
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


def count_table(
    solutions: Solutions,
    tags: Tags,
    left: object,
    running_count: object,
    *,
    is_charted: bool,
    jobs: int,
    progress: Progress | None,
) -> CountTable:
    first = next(iter(solutions.bets.values()))
    game, shoe = first.game, first.shoe
    unseen = usual_depth(evaluation_of(first).model, shoe) if left is None else cards_left(left, shoe)
    burning = Burning(copies_by_tag(shoe, tags), int(shoe.size) - unseen)
    kept = None if running_count is None else read_running_count(running_count)
    if kept is not None:
        check_can_occur(kept, burning.ways, unseen)
    for solution in solutions.bets.values():
        check_depth(evaluation_of(solution).model, shoe, unseen)

    found = in_threads(lambda each: _by_count(each, tags, unseen), list(solutions.bets.values()), jobs, progress)
    bets, values = (dict(zip(solutions.bets, parts, strict=True)) for parts in zip(*found, strict=True))
    rows = tuple(
        CountRow(each, true_count(each, unseen, shoe), chance, {name: values[name].get(each) for name in bets})
        for each, chance in burning.chances().items()
        if kept in (None, each)
    )
    return CountTable(
        game, shoe, tags, unseen, rows=rows, bets=bets, left_out=solutions.left_out, is_charted=is_charted
    )


def _by_count(solution: Solution, tags: Tags, left: int) -> tuple[CountedBet, dict[Fraction, Fraction]]:
    evaluation = evaluation_of(solution)
    model, rest = evaluation.model, evaluation.model.bet.dealt_from(solution.shoe)
    if left > rest.size:  # The cards that must show for this bet have not been dealt yet.
        return CountedBet(solution, Fraction(0), Fraction(0)), {}
    unseen = Unseen(model, tags, solution.shoe, rest, left)
    gains = unseen.gains(evaluation, model.graph.root, np.zeros(len(model.graph.table.pools.members), np.int64))
    values = {count: model.base_net + gain for count, gain in gains.items()}
    ahead = {count: chance for count, chance in unseen.chances().items() if values[count] > 0}
    gain = sum((chance * values[count] for count, chance in ahead.items()), Fraction(0))
    return CountedBet(solution, sum(ahead.values(), Fraction(0)), gain), values
