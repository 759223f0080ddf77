"""Building a probability tree whose chances and values are given a running count."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from analyzer.engines.shoe.counts.given import GivenCount
from analyzer.engines.shoe.exhaustion.cards_left import CardsLeft
from analyzer.engines.shoe.polynomial import Terms
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.table import VOID
from analyzer.engines.shoe.trees.builder import TreeBuilder, TreePosition
from analyzer.engines.shoe.trees.dealer_outcomes import DealerOutcome
from analyzer.engines.trees import Branch, Chance, WinsAndLosses
from analyzer.rules.game import Game
from analyzer.support.arrays import Integers
from analyzer.support.errors import RunOutError
from analyzer.support.limits import MOST_BRANCHES_BY_COUNT
from analyzer.support.numbers import Number


class CountedTreeBuilder(TreeBuilder):
    """Each chance is that in the starting shoe, times a factor for the count. Play is what is best at the count."""

    def __init__(self, game: Game, evaluation: Evaluation, given: GivenCount) -> None:
        super().__init__(game, evaluation)
        self._given, self._without_count = given, TreeBuilder(game, evaluation, MOST_BRANCHES_BY_COUNT)

    def sketch(self, start: Branch, place: TreePosition, depth: int) -> Branch:
        """The tree without the count's factors, which is about as large and far quicker to build."""
        return self._without_count.sketch(start, self._at_count(place), depth)

    def arrive(self, place: TreePosition) -> TreePosition:
        return super().arrive(self._at_count(place))

    def value(self, place: TreePosition) -> Number:
        return self._given.number(super().value(place))

    def wins_and_losses(self, place: TreePosition) -> WinsAndLosses:
        evaluation = self._given.played(place.evaluation)
        only_wins = evaluation.paying([max(net, Fraction(0)) for net in evaluation.model.nets])
        won = self._node_value(place._replace(evaluation=only_wins))
        return WinsAndLosses(self._given.number(won), self._given.number(won - self._node_value(place)))

    def _at_count(self, place: TreePosition) -> TreePosition:
        """The same place, under the play that is best at the count."""
        return place._replace(evaluation=self._given.played(place.evaluation))

    def _dealt_since_count(self, place: TreePosition) -> Integers:
        """By pool: the cards dealt since the count was taken."""
        return np.asarray(self._given.hidden - place.left.counts)

    def _reach_probability(self, place: TreePosition) -> Fraction:
        """The chance, given the count, of the cards dealt since it was taken and of what any peek has shown."""
        return self._given.reach_probability(self._dealt_since_count(place), place.cursor.ruled_out)

    def _node_value(self, place: TreePosition) -> Fraction:
        shown = place.evaluation.graph.pooled(place.trail.removed) - self._dealt_since_count(place)
        return self._given.value_after(place.evaluation, place.node, shown, self._reach_probability(place))

    def _adjusted(self, chance: Chance, before: TreePosition, after: TreePosition) -> Chance:
        by_count = self._reach_probability(after) / self._reach_probability(before)
        by_shoe = after.reach_probability / before.reach_probability
        return chance._replace(by_count=by_count / by_shoe)

    def _lasts(self, place: TreePosition, cursor: Cursor) -> bool:
        """Whether the unseen cards are enough for every line from the cursor, whichever cards they are."""
        left = self._given.at.left - int(self._dealt_since_count(place).sum())
        try:
            CardsLeft(self._model, place.left.by_kind.tolist(), size=left, starts=[cursor]).check_every_line()
        except RunOutError:
            return False
        return True

    def _outcome_chances(
        self, place: TreePosition, outcomes: Mapping[int, DealerOutcome]
    ) -> dict[DealerOutcome, Number]:
        terms, classes = self._dealer_outcomes.terms(place.state, outcomes)
        dealt = self._dealt_since_count(place)
        cards = terms.cards + dealt.astype(np.uint8)
        chances = [
            self._given.mean(Terms(cards[terms.class_of == at], terms.orders[terms.class_of == at]))
            for at in range(1, len(classes))
        ]
        # The dealer polynomial has no terms for its first class, whose chance is what the others leave.
        chances.insert(0, self._given.reach_probability(dealt, frozenset()) - sum(chances))
        possible = {outcome: chance for outcome, chance in zip(classes, chances, strict=True) if outcome.pay != VOID}
        total = sum(possible.values())
        return {outcome: self._given.number(chance / total) for outcome, chance in possible.items() if chance}
