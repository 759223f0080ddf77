"""Finding the counts at which a chart's plays change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.cells import Advantages, Cells
from analyzer.engines.interface import Decision
from analyzer.engines.plans import Plan
from analyzer.engines.shoe.counts.cell_values import CellValues
from analyzer.engines.shoe.counts.remainders import Depth, usual_depth
from analyzer.engines.shoe.exhaustion import Playing
from analyzer.engines.shoe.kernels.arrays import CHOOSE
from analyzer.engines.shoe.model import model_of
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.steps import Situation
from analyzer.strategies.basic import best_of, plainest_first
from analyzer.strategies.deviations import CountedPlay, Deviation, Index, plan_at
from analyzer.strategies.ramp import Ramp
from analyzer.support.arrays import Floats
from analyzer.support.errors import RunOutError, StudyError
from analyzer.support.progress import in_threads

#: An index is given if the count reaches it with at least this chance.
LEAST_CHANCE = 1e-4
#: As a share of a hand's chance: a lead that may be nothing but rounding.
_TIE = 1e-11


class _Step(NamedTuple):
    """From one plan to the next, on the way out from the cell's own."""

    inner: Plan
    outer: Plan
    #: The place of the lowest running count at which the plan for high counts is the better.
    place: int
    #: The index: the lowest rounded count at which that plan is the better, over all running counts that round to it.
    at: int


class IndexFinder:
    def __init__(
        self,
        values: CellValues,
        plans: Mapping[Situation, Plan],
        restricted: Sequence[str],
        ramp: Ramp | None,
        depth: Depth,
    ) -> None:
        self._depth = depth
        self.values, self._plans, self._restricted, self._ramp = values, plans, restricted, ramp
        self._advantages = Advantages(values.cells, values.solved)
        self._bets = (ramp or Ramp()).bets_at(values.rounded)
        reached, chances = np.cumsum(values.chances), values.chances
        self._usual = np.flatnonzero((reached >= LEAST_CHANCE) & (1 - reached + chances >= LEAST_CHANCE))

    def counted_play(self, top: int | None, jobs: int) -> CountedPlay:
        """With the `top` indices, or all of them."""
        found = [index for indices in in_threads(self.indices_of, list(self._plans), jobs) for index in indices]
        ranked = sorted(found, key=lambda index: (-float(f"{index.gain:.9e}"), index.situation))[:top]
        deviations, gain = defaultdict(list), sum(index.gain for index in found)
        for index in sorted(ranked, key=lambda index: index.deviation.at):
            deviations[index.situation].append(index.deviation)
        values = self.values
        by_direction = (
            [(index.situation, index.deviation.plan) for index in found if index.deviation.is_upward == is_upward]
            for is_upward in (True, False)
        )
        plays = (_playing(values.played.graph.table.root, values.cells, self._plans, others) for others in by_direction)
        bound = self._depth.accepted_mean_bound(plays, values.counting.tags)
        return CountedPlay(
            values.counting, dict(deviations), values.left, self._ramp, tuple(ranked), gain, run_out_bound=bound
        )

    def indices_of(self, cell: Situation) -> list[Index]:
        plans = self._distinct_plans(cell)
        if len(plans) < 2:
            return []
        worth = np.array([self.values.of(cell, plan)[self._usual] for plan in plans])
        enough = worth.max(axis=0) - _TIE * self.values.frequency(cell) * self.values.chances[self._usual]
        best = (worth >= enough).argmax(axis=0)
        own = np.flatnonzero(best == 0)
        if not len(own):
            return []
        middle = own[self.values.chances[self._usual][own].argmax()]
        indices = []
        for is_upward, outward in ((False, best[middle::-1]), (True, best[middle:])):
            in_turn = [plans[each] for each in dict.fromkeys(outward.tolist())]
            steps = self._steps(cell, in_turn, int(self._usual[middle]), is_upward)
            indices += [self._index(cell, step, is_upward) for step in steps]
        return indices

    def gain_of(self, cell: Situation, usual: Plan, deviations: Sequence[Deviation]) -> float:
        """What a cell that is played so adds to a round, against our own play with no count."""
        plans = [plan_at(count, usual, deviations) for count in self.values.rounded.tolist()]
        gains = {plan: self._lead(cell, plan, self._plans[cell]) * self._bets for plan in set(plans)}
        return float(sum(gains[plan][place] for place, plan in enumerate(plans)))

    def _distinct_plans(self, cell: Situation) -> list[Plan]:
        """One for each way to play the cell's hands, its own first."""
        alike = defaultdict(list)
        for plan in plainest_first(self.values.cells, cell):
            alike[self.values.routes(cell, plan)].append(plan)
        alike.pop(self.values.routes(cell, self._plans[cell]), None)
        others = (best_of(self.values.cells, self._advantages, cell, each, self._restricted) for each in alike.values())
        return [self._plans[cell], *others]

    def _lead(self, cell: Situation, plan: Plan, other: Plan) -> Floats:
        return self.values.of(cell, plan) - self.values.of(cell, other)

    def _steps(self, cell: Situation, plans: list[Plan], middle: int, is_upward: bool) -> list[_Step]:
        steps = [self._step(cell, inner, outer, middle, is_upward) for inner, outer in pairwise(plans)]
        for place, (inner, outer) in enumerate(pairwise(steps), 1):
            if (outer.at - inner.at) * (1 if is_upward else -1) <= 0:  # No whole count is left for that plan.
                return self._steps(cell, plans[:place] + plans[place + 1 :], middle, is_upward)
        return steps

    def _step(self, cell: Situation, inner: Plan, outer: Plan, middle: int, is_upward: bool) -> _Step:
        """It is where the outer plan first leads, unless it falls behind again and gains more from further out."""
        lead, way = self._lead(cell, outer, inner), 1 if is_upward else -1
        outward = np.arange(middle + way, self._usual[-1] + 1 if is_upward else self._usual[0] - 1, way)
        last_lead = np.flatnonzero(lead[outward] > 0).max(initial=0)
        gains_from = np.cumsum(lead[outward[last_lead::-1]])[::-1]
        place = int(outward[gains_from.argmax()]) + (0 if is_upward else 1)
        at = int(self.values.rounded[place])
        is_at, lead_of_high = self.values.rounded == at, way * lead
        # Running counts on both sides of `place` may round to it, and then the greater part decides.
        is_too_soon = is_at[place - 1] and lead_of_high[is_at].sum() <= 0
        return _Step(inner, outer, place, at + 1 if is_too_soon else at)

    def _index(self, cell: Situation, step: _Step, is_upward: bool) -> Index:
        values, deviation = self.values, Deviation(step.outer, step.at, is_upward)
        low, high = (step.inner, step.outer) if is_upward else (step.outer, step.inner)
        decision, action, instead_of = next(self._differences(cell, high, low))
        gains = self._lead(cell, step.outer, step.inner) * self._bets
        return Index(
            situation=cell,
            action=decision.actions[action],
            instead_of=decision.actions[instead_of],
            index=values.counting.unrounded(values.running_counts[step.place], values.left),
            gain=float(gains[(values.rounded >= step.at) == is_upward].sum()),
            deviation=deviation,
            moves=(decision.moves[action], decision.moves[instead_of]),
        )

    def _differences(self, cell: Situation, plan: Plan, other: Plan) -> Iterator[tuple[Decision, int, int]]:
        """Where the two part, with the action of each."""
        for ours, theirs in zip(self.values.routes(cell, plan), self.values.routes(cell, other), strict=True):
            for (state, action), (_, rival) in zip(ours, theirs, strict=False):
                if action != rival:
                    yield self.values.cells.decisions[state], action, rival
                    break


def index_finder(
    game: Game,
    shoe: Shoe,
    plans: Mapping[Situation, Plan],
    counting: Counting,
    left: int | None,
    ramp: Ramp | None = None,
) -> IndexFinder:
    model = model_of(game)
    cells = Cells(engine := engine_for(game))
    if not cells.keys:
        raise StudyError(f"{game.name} has no decisions, so it has no indices. Use count to see when each bet gains.")
    played = engine.solve(shoe, exact=False, policy=cells.policy(plans))
    usual, nodes = _playing(model.graph.table.root, cells, plans), model.graph.nodes
    left = left or usual_depth(model, shoe, lambda: usual)
    # The count is taken at a decision, so the round began with the cards that show as well.
    showing = int(nodes.multisets.sum(axis=0)[nodes.multiset[nodes.operation[nodes.state] == CHOOSE]].min())
    depth = Depth(model, shoe, left + showing)
    try:
        depth.accepted_mean_bound([usual], counting.tags)
    except RunOutError as error:
        raise RunOutError(f"The round began with the {showing} cards that show as well. {error}") from None
    return IndexFinder(
        CellValues(cells, played, shoe, counting, left), plans, conventions_of(game).restricted_moves, ramp, depth
    )


def _playing(
    root: int, cells: Cells, plans: Mapping[Situation, Plan], others: Sequence[tuple[Situation, Plan]] = ()
) -> Playing:
    """A round in which a cell may be played by its own plan, or by any of the others that it has."""
    moves = {state: {action} for state, action in cells.policy(plans).items()}
    for cell, plan in others:
        for state, action in cells.picks(cell, plan).items():
            if action is not None and state in moves:
                moves[state].add(action)
    return Playing(root, moves)
