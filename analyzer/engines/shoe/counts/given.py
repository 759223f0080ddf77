"""Chances and values within one round, given the running count when its cards so far had shown."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.depths import cards_left, check_can_occur, true_count
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import AskedCount, AtCount
from analyzer.engines.shoe.advice import Evaluated
from analyzer.engines.shoe.counts.remainders import Depth
from analyzer.engines.shoe.counts.unseen import Unseen
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.exhaustion import Playing
from analyzer.engines.shoe.kernels.arrays import CHOOSE
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import Terms
from analyzer.engines.shoe.running_out import accepted, after_each_action, whole_round
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.states import Holdings
from analyzer.support.arrays import Integers
from analyzer.support.errors import HandError
from analyzer.support.numbers import Number


class GivenCount:
    """The arithmetic is exact, and `exact` only says how results are given."""

    def __init__(self, model: Model, shoe: Shoe, showing: Sequence[Card], asked: AskedCount, *, exact: bool) -> None:
        rest = model.bet.dealt_from(shoe.without(showing))
        counting, left, running_count = asked.counting, cards_left(asked.left, rest), asked.running_count
        self._rest, self.exact = rest, bool(exact)
        self.run_out_bound: float | None = None
        self._unseen = Unseen(model, counting.tags, shoe, rest, left, counting.start)
        check_can_occur(running_count, self._unseen.chances(), left)
        self.at = AtCount(left, running_count, true_count(running_count, left, shoe), counting.tags, counting.start)
        #: By pool: the cards that do not show.
        self.hidden = model.graph.pooled(rest.counts(model.bet.partition))
        self._masses: dict[tuple[bytes, Holdings], Fraction] = {}
        self._best: dict[Evaluation, Evaluation] = {}

    @classmethod
    def of_situation(cls, evaluated: Evaluated, shoe: Shoe, asked: AskedCount, *, exact: bool) -> "GivenCount":
        at, evaluation, of_resplit, _ = evaluated
        given = cls(evaluation.model, shoe, at.showing, asked, exact=exact)
        passes_peek = given.reach_probability(0 * given.hidden, at.trail.cursor.ruled_out)
        if (peeked := at.trail.cursor.peeked) and not passes_peek:
            raise HandError(
                f"The {peeked.seat} cannot be without {peeked.sought}: at this count every card left would give it "
                "to him, so the round ends at the peek. Check the count."
            )
        depth = Depth(evaluation.model, given._rest, given.at.left, at.starts, at.trail.cards)
        if not depth.surely_lasts:
            plays = after_each_action(at, given.played(evaluation), of_resplit and given.played(of_resplit))
            given._allow_for_running_out(depth, plays, passes_peek)
        return given

    @classmethod
    def before_the_deal(cls, evaluation: Evaluation, shoe: Shoe, asked: AskedCount, *, exact: bool) -> "GivenCount":
        given = cls(evaluation.model, shoe, (), asked, exact=exact)
        if not (depth := Depth(evaluation.model, given._rest, given.at.left)).surely_lasts:
            given._allow_for_running_out(depth, [whole_round(given.played(evaluation))], Fraction(1))
        return given

    def _allow_for_running_out(self, depth: Depth, plays: Iterable[Playing], passes_peek: Fraction) -> None:
        bound = self._unseen.bounds(depth, plays)[self.at.running_count] / passes_peek
        self.run_out_bound = accepted(bound, depth.check_every_line)
        self.exact &= self.run_out_bound is None

    def played(self, evaluation: Evaluation) -> Evaluation:
        """Optimal play becomes what is best at this count. Any other stays as it is."""
        if not evaluation.optimal or not (evaluation.graph.nodes.operation == CHOOSE).any():
            return evaluation
        if evaluation not in self._best:
            self._best[evaluation] = self._unseen.best_given(evaluation, self.at.running_count)
        return self._best[evaluation]

    def number(self, value: Number) -> Number:
        return value if self.exact else float(value)

    def mean(self, terms: Terms) -> Fraction:
        """Of terms in the cards that are still to be dealt."""
        return self._unseen.means(terms)[self.at.running_count]

    def reach_probability(self, further: Integers, ruled_out: Holdings) -> Fraction:
        """The chance that these cards come next in one order, and the peeked cards are none of those ruled out."""
        key = (further.tobytes(), ruled_out)
        if key not in self._masses:
            cards = [further, *(further + np.bincount(holding, minlength=len(further)) for holding in ruled_out)]
            self._masses[key] = self.mean(Terms(np.array(cards, np.uint8), np.array([1] + [-1] * len(ruled_out))))
        return self._masses[key]

    def value_after(self, evaluation: Evaluation, node: int, shown: Integers, reach_probability: Fraction) -> Fraction:
        """Of a node whose multiset holds the cards `shown`, and further cards that have this `reach_probability`."""
        gain = self._unseen.gains(self.played(evaluation), node, shown)[self.at.running_count]
        return evaluation.model.base_net + gain / reach_probability

    def value(self, evaluation: Evaluation, node: int, trail: Trail, ruled_out: Holdings) -> Number:
        """Of a node that has no cards but those that show."""
        shown = evaluation.graph.pooled(trail.removed)
        return self.number(self.value_after(evaluation, node, shown, self.reach_probability(0 * shown, ruled_out)))
