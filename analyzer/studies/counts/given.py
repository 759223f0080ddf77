"""Chances and values within one round, given the running count when its cards so far had shown."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.shoe import Shoe
from analyzer.errors import HandError, StudyError, argument
from analyzer.solver.advice import AtCount
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.kernels.arrays import CHOOSE, Integers
from analyzer.solver.model import Model
from analyzer.solver.polynomial import Terms
from analyzer.solver.weighing import Number
from analyzer.solving.question import Question
from analyzer.strategy.counting.depths import cards_left, check_can_occur, true_count
from analyzer.strategy.counting.system import Counting
from analyzer.studies.counts.unseen import Unseen
from analyzer.table.cursor import Cursor, Trail
from analyzer.table.position import Position
from analyzer.table.shortage import Seats, check_any_remainder_lasts
from analyzer.table.states import Holdings


class AskedCount(NamedTuple):
    counting: Counting
    left: int
    #: As the player keeps it, from the count's start.
    running_count: Fraction

    @classmethod
    def of(cls, question: Question) -> "AskedCount | None":
        if question.counting is None:
            return None
        if question.left is None or question.running_count is None:
            missing = [argument(name) for name in ("left", "running_count") if getattr(question, name) is None]
            raise StudyError(
                f"A count needs {argument('tags')}, {argument('left')} and {argument('running_count')}. "
                f"Give {' and '.join(missing)} too."
            )
        return cls(question.counting, question.left, question.running_count)


class GivenCount:
    """The arithmetic is exact, and `exact` only says how results are given."""

    def __init__(self, model: Model, shoe: Shoe, showing: Sequence[Card], asked: AskedCount, *, exact: bool) -> None:
        rest = model.bet.dealt_from(shoe.without(showing))
        counting, left, running_count = asked.counting, cards_left(asked.left, rest), asked.running_count
        self._model, self.exact = model, bool(exact)
        self._unseen, self._by_kind = (
            Unseen(model, counting.tags, shoe, rest, left, counting.start),
            rest.counts(model.bet.partition),
        )
        check_can_occur(running_count, self._unseen.chances(), left)
        self.at = AtCount(left, running_count, true_count(running_count, left, shoe), counting.tags, counting.start)
        #: By pool: the cards that do not show.
        self.hidden = model.graph.pooled(self._by_kind)
        self._masses: dict[tuple[bytes, Holdings], Fraction] = {}
        self._best: dict[Evaluation, Evaluation] = {}

    @classmethod
    def of_position(cls, model: Model, shoe: Shoe, at: Position, asked: AskedCount, *, exact: bool) -> "GivenCount":
        given = cls(model, shoe, at.showing, asked, exact=exact)
        if (peeked := at.trail.cursor.peeked) and not given.mass(0 * given.hidden, at.trail.cursor.ruled_out):
            raise HandError(
                f"The {peeked.seat} cannot be without {peeked.sought}: at this count every card left would give it "
                "to him, so the round ends at the peek. Check the count."
            )
        given.check_lasts(at.starts, at.trail.cards)
        return given

    def check_lasts(self, starts: Sequence[Cursor], showing: Seats | None = None) -> None:
        for start in starts:
            check_any_remainder_lasts(start, self._model.needs, self._by_kind, self.at.left, showing)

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

    def mass(self, further: Integers, ruled_out: Holdings) -> Fraction:
        """The chance that these cards come next in one order, and the peeked cards are none of those ruled out."""
        key = (further.tobytes(), ruled_out)
        if key not in self._masses:
            cards = [further, *(further + np.bincount(holding, minlength=len(further)) for holding in ruled_out)]
            self._masses[key] = self.mean(Terms(np.array(cards, np.uint8), np.array([1] + [-1] * len(ruled_out))))
        return self._masses[key]

    def value_after(self, evaluation: Evaluation, node: int, shown: Integers, mass: Fraction) -> Fraction:
        """Of a node whose multiset holds the cards `shown`, and further cards that have this `mass`."""
        gain = self._unseen.gains(self.played(evaluation), node, shown)[self.at.running_count]
        return evaluation.model.base_net + gain / mass

    def value(self, evaluation: Evaluation, node: int, trail: Trail, ruled_out: Holdings) -> Number:
        """Of a node that has no cards but those that show."""
        shown = evaluation.graph.pooled(trail.gone)
        return self.number(self.value_after(evaluation, node, shown, self.mass(0 * shown, ruled_out)))
