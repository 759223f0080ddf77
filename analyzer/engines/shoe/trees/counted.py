"""The working behind a value that is given a count."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from analyzer.engines.shoe.counts.given import GivenCount
from analyzer.engines.shoe.dealer_outcomes import DealerOutcome
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.polynomial import Terms
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.shortage import check_any_remainder_lasts
from analyzer.engines.shoe.states.states import VOID
from analyzer.engines.shoe.trees.builder import Place, TreeBuilder
from analyzer.engines.trees import Branch, Chance, WinsAndLosses
from analyzer.rules.game import Game
from analyzer.support.arrays import Integers
from analyzer.support.errors import RunOutError
from analyzer.support.limits import MOST_BRANCHES_BY_COUNT
from analyzer.support.numbers import Number


class CountedTreeBuilder(TreeBuilder):
    """Each chance is the starting shoe's, times what the count makes of it."""

    def __init__(self, game: Game, evaluation: Evaluation, given: GivenCount) -> None:
        super().__init__(game, evaluation)
        self._given, self._without_count = given, TreeBuilder(game, evaluation, MOST_BRANCHES_BY_COUNT)

    def sketch(self, start: Branch, place: Place, depth: int) -> Branch:
        return self._without_count.sketch(start, self._played(place), depth)

    def arrive(self, place: Place) -> Place:
        return super().arrive(self._played(place))

    def value(self, place: Place) -> Number:
        return self._given.number(super().value(place))

    def wins_and_losses(self, place: Place) -> WinsAndLosses:
        evaluation = self._given.played(place.evaluation)
        only_wins = evaluation.paying([max(net, Fraction(0)) for net in evaluation.model.nets])
        won = self._node_value(place._replace(evaluation=only_wins))
        return WinsAndLosses(self._given.number(won), self._given.number(won - self._node_value(place)))

    def _played(self, place: Place) -> Place:
        return place._replace(evaluation=self._given.played(place.evaluation))

    def _further(self, place: Place) -> Integers:
        """By pool: the cards dealt since the count was taken."""
        return np.asarray(self._given.hidden - place.left.counts)

    def _reach_probability(self, place: Place) -> Fraction:
        return self._given.reach_probability(self._further(place), place.cursor.ruled_out)

    def _node_value(self, place: Place) -> Fraction:
        shown = place.evaluation.graph.pooled(place.trail.removed) - self._further(place)
        return self._given.value_after(place.evaluation, place.node, shown, self._reach_probability(place))

    def _adjusted(self, chance: Chance, before: Place, after: Place) -> Chance:
        by_count, by_shoe = (
            self._reach_probability(after) / self._reach_probability(before),
            after.reach_probability / before.reach_probability,
        )
        return chance._replace(by_count=by_count / by_shoe)

    def _lasts(self, place: Place, cursor: Cursor) -> bool:
        left = self._given.at.left - int(self._further(place).sum())
        try:
            check_any_remainder_lasts(cursor, self._model.needs, place.left.by_kind.tolist(), left)
        except RunOutError:
            return False
        return True

    def _final_chances(self, place: Place, finals: Mapping[int, DealerOutcome]) -> dict[DealerOutcome, Number]:
        terms, classes = self._finals.terms(place.state, finals)
        further = self._further(place)
        cards = terms.cards + further.astype(np.uint8)
        weights = [
            self._given.mean(Terms(cards[terms.class_of == at], terms.orders[terms.class_of == at]))
            for at in range(1, len(classes))
        ]
        weights.insert(0, self._given.reach_probability(further, frozenset()) - sum(weights))
        possible = {final: weight for final, weight in zip(classes, weights, strict=True) if final.pay != VOID}
        total = sum(possible.values())
        return {final: self._given.number(weight / total) for final, weight in possible.items() if weight}
