"""Finding a chart's indices: the counts at which a cell's play changes.

The engine says what each plan of a cell is worth at each running count of one depth. From the likeliest count at which
the cell's own plan is the best, we go outward in both directions. Each change of the best plan is an index.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.cells import Advantages, Cells
from analyzer.engines.counts import PossibleActions, Route
from analyzer.engines.interface import Decision, DecisionKey
from analyzer.engines.plans import Plan
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.steps import Situation
from analyzer.strategies.basic import best_of
from analyzer.strategies.deviations import CountedPlay, Deviation, Index, plan_at
from analyzer.strategies.ramp import Ramp
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError
from analyzer.support.threads import in_threads

#: An index is given if the count reaches it with at least this chance.
LEAST_CHANCE = 1e-4
#: A lead that is no more than this share of the hands' chance may be nothing but rounding.
_TIE = 1e-11


class _Change(NamedTuple):
    """From one plan to the next, on the way out from the cell's own."""

    inner: Plan
    outer: Plan
    #: The place of the lowest running count at which the plan for high counts is the better.
    place: int
    #: The index: the lowest rounded count at which that plan is the better, over all running counts that round to it.
    at: int


class IndexFinder:
    """Finds and values indices for the chart that has these `plans`, with `left` cards unseen or at the usual depth.

    Gains are those of a flat bet, or of the bets of a `ramp`. A *place* is one among `values.running_counts`.
    """

    def __init__(
        self,
        game: Game,
        shoe: Shoe,
        plans: Mapping[Situation, Plan],
        counting: Counting,
        left: int | None,
        ramp: Ramp | None = None,
    ) -> None:
        self._cells = cells = Cells(engine := engine_for(game))
        if not cells.keys:
            raise StudyError(
                f"{game.name} has no decisions, so it has no indices. Use count to see when each bet gains."
            )
        self._plans, self._counting, self._ramp = plans, counting, ramp
        self._restricted_moves = conventions_of(game).restricted_moves
        played = engine.solve(shoe, exact=False, policy=cells.policy(plans))
        self.values = values = engine.count_values.by_cell(played, counting, left)
        self._advantages, self._probability = Advantages(cells, played), cache(values.probability)
        in_steps = np.array([int(each * counting.scale) for each in values.running_counts])
        #: By place: the count as it is played by, and the bet at that count.
        self._rounded = counting.rounded(in_steps, values.left)
        self._bets = (ramp or Ramp()).bets_at(self._rounded)
        at_most = np.cumsum(values.chances)
        #: The places of the counts that are reached often enough to have an index.
        self._common = np.flatnonzero((at_most >= LEAST_CHANCE) & (1 - at_most + values.chances >= LEAST_CHANCE))

    def counted_play(self, top: int | None, jobs: int) -> CountedPlay:
        """The `top` most valuable indices, or with None all of them."""
        found = [index for indices in in_threads(self._indices_of, list(self._plans), jobs) for index in indices]
        # The gains are rounded, so that equal ones come in the same order on every processor.
        ranked = sorted(found, key=lambda index: (-float(f"{index.gain:.9e}"), index.situation))[:top]
        deviations, gain = defaultdict(list), sum(index.gain for index in found)
        for index in sorted(ranked, key=lambda index: index.deviation.at):
            deviations[index.situation].append(index.deviation)
        by_direction = ([each for each in found if each.deviation.is_upward == way] for way in (True, False))
        bound = self.values.run_out_bound(map(self._possible_actions, by_direction))
        return CountedPlay(
            self._counting, dict(deviations), self.values.left, self._ramp, tuple(ranked), gain, run_out_bound=bound
        )

    def gain_of(self, cell: Situation, usual: Plan, deviations: Sequence[Deviation]) -> float:
        """What a round gains if a cell is played by `usual` and its `deviations`, and not by the chart's own plan."""
        plans = [plan_at(count, usual, deviations) for count in self._rounded.tolist()]
        gains = {plan: self.lead(cell, plan, self._plans[cell]) * self._bets for plan in set(plans)}
        return float(sum(gains[plan][place] for place, plan in enumerate(plans)))

    def lead(self, cell: Situation, plan: Plan, other: Plan) -> Floats:
        """By place: what a round gains from `plan` over `other`, times the chance of the count."""
        return self._worth(cell, plan) - self._worth(cell, other)

    def _worth(self, cell: Situation, plan: Plan) -> Floats:
        """By place: what the plan adds to a round. Only differences between plans mean anything."""
        return sum(map(self.values.gains, self._routes(cell, plan)), np.zeros(len(self._rounded)))

    def _routes(self, cell: Situation, plan: Plan) -> tuple[Route, ...]:
        """The plan's route from each decision by which hands enter the cell. Plans with the same routes play alike."""
        picks = self._cells.picks(cell, plan)

        def route_from(key: DecisionKey | None) -> Route:
            if key is None or (action := picks.get(key)) is None:
                return ()
            return (key, action), *route_from(self._cells.decisions[key].sequels.get(action))

        return tuple(route_from(key) for key in self._cells.keys[cell] if self._probability(key))

    def _indices_of(self, cell: Situation) -> list[Index]:
        plans, chances = self._distinct_plans(cell), self.values.chances[self._common]
        if len(plans) < 2:
            return []
        worth = np.array([self._worth(cell, plan)[self._common] for plan in plans])
        rounding = _TIE * sum(map(self._probability, self._cells.keys[cell])) * chances
        best = (worth >= worth.max(axis=0) - rounding).argmax(axis=0)  # A tie goes to the earlier plan.
        own_is_best = np.flatnonzero(best == 0)
        if not len(own_is_best):
            return []
        middle, indices = own_is_best[chances[own_is_best].argmax()], []
        for is_upward, outward in ((False, best[middle::-1]), (True, best[middle:])):
            in_turn = [plans[each] for each in dict.fromkeys(outward.tolist())]
            changes = self._changes(cell, in_turn, int(self._common[middle]), is_upward)
            indices += [self._index(cell, change, is_upward) for change in changes]
        return indices

    def _distinct_plans(self, cell: Situation) -> list[Plan]:
        """One plan for each way to play the cell's hands, with the cell's own first."""
        alike = defaultdict(list)
        for plan in self._cells.plans(cell):
            alike[self._routes(cell, plan)].append(plan)
        alike.pop(self._routes(cell, self._plans[cell]), None)
        others = (best_of(self._cells, self._advantages, cell, each, self._restricted_moves) for each in alike.values())
        return [self._plans[cell], *others]

    def _changes(self, cell: Situation, plans: list[Plan], middle: int, is_upward: bool) -> list[_Change]:
        """The changes between plans that are the best in turn, outward from the place `middle`."""
        changes = [self._change(cell, inner, outer, middle, is_upward) for inner, outer in pairwise(plans)]
        for place, (inner, outer) in enumerate(pairwise(changes), 1):
            if (outer.at - inner.at) * (1 if is_upward else -1) <= 0:  # No whole count is left for the plan between.
                return self._changes(cell, plans[:place] + plans[place + 1 :], middle, is_upward)
        return changes

    def _change(self, cell: Situation, inner: Plan, outer: Plan, middle: int, is_upward: bool) -> _Change:
        """The change is where the outer plan first leads, unless it falls behind again and gains more further out."""
        lead, way = self.lead(cell, outer, inner), 1 if is_upward else -1
        outward = np.arange(middle + way, self._common[-1] + 1 if is_upward else self._common[0] - 1, way)
        last_lead = np.flatnonzero(lead[outward] > 0).max(initial=0)
        gains_from = np.cumsum(lead[outward[last_lead::-1]])[::-1]
        place = int(outward[gains_from.argmax()]) + (0 if is_upward else 1)
        at = int(self._rounded[place])
        rounds_to_it, lead_of_high = self._rounded == at, way * lead
        # Running counts on both sides of `place` may round to `at`, and then the greater part decides.
        is_too_soon = rounds_to_it[place - 1] and lead_of_high[rounds_to_it].sum() <= 0
        return _Change(inner, outer, place, at + 1 if is_too_soon else at)

    def _index(self, cell: Situation, change: _Change, is_upward: bool) -> Index:
        low, high = (change.inner, change.outer) if is_upward else (change.outer, change.inner)
        decision, action, instead_of = next(self._differences(cell, high, low))
        gains = self.lead(cell, change.outer, change.inner) * self._bets
        return Index(
            situation=cell,
            action=decision.actions[action],
            instead_of=decision.actions[instead_of],
            index=self._counting.unrounded(self.values.running_counts[change.place], self.values.left),
            gain=float(gains[(self._rounded >= change.at) == is_upward].sum()),
            deviation=Deviation(change.outer, change.at, is_upward),
            moves=(decision.moves[action], decision.moves[instead_of]),
        )

    def _differences(self, cell: Situation, plan: Plan, other: Plan) -> Iterator[tuple[Decision, int, int]]:
        """Each decision at which the two plans' routes part, with the action of each plan."""
        for ours, theirs in zip(self._routes(cell, plan), self._routes(cell, other), strict=True):
            for (key, action), (_, rival) in zip(ours, theirs, strict=False):
                if action != rival:
                    yield self._cells.decisions[key], action, rival
                    break

    def _possible_actions(self, indices: Iterable[Index]) -> PossibleActions:
        """What may be done in a round in which each cell is played by its own plan, or by that of any of these."""
        actions = {key: {action} for key, action in self._cells.policy(self._plans).items()}
        for index in indices:
            for key, action in self._cells.policy({index.situation: index.deviation.plan}).items():
                if key in actions:
                    actions[key].add(action)
        return actions
