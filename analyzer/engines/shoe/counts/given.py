"""Chances and values within one round, given the running count at the moment when its cards so far had shown."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.counting import cards_left, check_can_occur, true_count
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import AskedCount, AtCount
from analyzer.engines.shoe.counts.exhaustion import CountedCardsLeft
from analyzer.engines.shoe.counts.one_depth import ExactCounts
from analyzer.engines.shoe.exhaustion.chance import PlayByState
from analyzer.engines.shoe.exhaustion.plays import after_each_action, whole_round
from analyzer.engines.shoe.hands.values import Evaluated
from analyzer.engines.shoe.kernels.arrays import CHOOSE
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import Terms
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.table import Holdings
from analyzer.support.arrays import Integers
from analyzer.support.errors import HandError
from analyzer.support.numbers import Number


class GivenCount:
    """One running count at one depth, with some cards `showing`. Make one with `of_situation` or `before_the_deal`.

    The arithmetic is always exact. `exact` only says whether `number` and `value` give fractions or floats.
    """

    def __init__(self, model: Model, shoe: Shoe, showing: Sequence[Card], asked: AskedCount, *, exact: bool) -> None:
        rest = model.bet.dealt_from(shoe.without(showing))
        counting, left, running_count = asked.counting, cards_left(asked.left, rest), asked.running_count
        self._rest, self.exact = rest, bool(exact)
        self.run_out_bound: float | None = None
        self._counts = ExactCounts(model, counting, shoe, rest, left)
        check_can_occur(running_count, self._counts.chances(), left)
        self.at = AtCount(left, running_count, true_count(running_count, left, shoe), counting.tags, counting.start)
        #: By pool: the cards that do not show, which are the discards and the cards left.
        self.hidden = model.graph.pooled(rest.counts(model.bet.partition))
        self._reach_probabilities: dict[tuple[bytes, Holdings], Fraction] = {}
        self._best_plays: dict[Evaluation, Evaluation] = {}

    @classmethod
    def of_situation(cls, evaluated: Evaluated, shoe: Shoe, asked: AskedCount, *, exact: bool) -> "GivenCount":
        """For the values of one hand's actions."""
        at, evaluation, of_resplit, _ = evaluated
        given = cls(evaluation.model, shoe, at.showing, asked, exact=exact)
        passes_peek = given.reach_probability(0 * given.hidden, at.trail.cursor.ruled_out)
        if (peeked := at.trail.cursor.peeked) and not passes_peek:
            raise HandError(
                f"The {peeked.seat} cannot be without {peeked.sought}: at this count every card left would give it "
                "to him, so the round ends at the peek. Check the count."
            )
        cards = CountedCardsLeft(evaluation.model, given._rest, given.at.tags, given.at.left, at.starts, at.trail.cards)
        if not cards.surely_last:
            plays = after_each_action(at, given.played(evaluation), of_resplit and given.played(of_resplit))
            given._allow_for_running_out(cards, plays, passes_peek)
        return given

    @classmethod
    def before_the_deal(cls, evaluation: Evaluation, shoe: Shoe, asked: AskedCount, *, exact: bool) -> "GivenCount":
        """For the value of a whole round."""
        given = cls(evaluation.model, shoe, (), asked, exact=exact)
        cards = CountedCardsLeft(evaluation.model, given._rest, given.at.tags, given.at.left)
        if not cards.surely_last:
            given._allow_for_running_out(cards, [whole_round(given.played(evaluation))], Fraction(1))
        return given

    def _allow_for_running_out(
        self, cards: CountedCardsLeft, plays: Iterable[PlayByState], passes_peek: Fraction
    ) -> None:
        """Values that running out could move are given as floats, with their bound. Too large a bound is refused."""
        bound = self._counts.run_out_bounds(cards, plays)[self.at.running_count] / passes_peek
        self.run_out_bound = cards.accepted(bound)
        self.exact &= self.run_out_bound is None

    def played(self, evaluation: Evaluation) -> Evaluation:
        """An evaluation of perfect play becomes one of the best play at this count. Any other stays as it is."""
        if not evaluation.optimal or not (evaluation.graph.nodes.operation == CHOOSE).any():
            return evaluation
        if evaluation not in self._best_plays:
            self._best_plays[evaluation] = self._counts.best_play(evaluation, self.at.running_count)
        return self._best_plays[evaluation]

    def number(self, value: Number) -> Number:
        """The value as it is to be shown: a float, unless it is exact."""
        return value if self.exact else float(value)

    def mean(self, terms: Terms) -> Fraction:
        """The sum of coefficient * the chance, at this count, that the term's cards come next in one given order."""
        return self._counts.means(terms)[self.at.running_count]

    def reach_probability(self, further: Integers, ruled_out: Holdings) -> Fraction:
        """The chance that the `further` cards come next in one order, and the peeked cards are none of `ruled_out`."""
        key = (further.tobytes(), ruled_out)
        if key not in self._reach_probabilities:
            cards = [further, *(further + np.bincount(holding, minlength=len(further)) for holding in ruled_out)]
            signs = [1] + [-1] * len(ruled_out)
            self._reach_probabilities[key] = self.mean(Terms(np.array(cards, np.uint8), np.array(signs)))
        return self._reach_probabilities[key]

    def value_after(self, evaluation: Evaluation, node: int, shown: Integers, reach_probability: Fraction) -> Fraction:
        """The round's value at a node. Its cards are those `shown`, and further ones with this `reach_probability`."""
        gain = self._counts.gains(self.played(evaluation), node, shown)[self.at.running_count]
        return evaluation.model.base_net + gain / reach_probability

    def value(self, evaluation: Evaluation, node: int, trail: Trail, ruled_out: Holdings) -> Number:
        """The round's value at a node whose cards all showed when the count was taken."""
        shown = evaluation.graph.pooled(trail.removed)
        return self.number(self.value_after(evaluation, node, shown, self.reach_probability(0 * shown, ruled_out)))
