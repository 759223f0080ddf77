"""Whether figures can be given for cards that may run out, and how far running out could move them.

A table could settle a round that runs out in any way that the rules allow, and the solver's sums settle it in one such
way. So a value is out by at most the chance of running out, times the range of a round's results. That is its *bound*,
in initial bets, which is None where the value is exact. The chance is that of the play which is valued: best play is
not taken to aim at running out.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.notation import Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.exhaustion.chance import PlayByState, Remainders, chances_of_running_out
from analyzer.engines.shoe.exhaustion.plays import after_each_action, every_action, whole_round
from analyzer.engines.shoe.exhaustion.refusals import line_in_words, shoe_refusal
from analyzer.engines.shoe.exhaustion.search import find_run_out, find_run_out_of_remainder
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.position import Position
from analyzer.support.arrays import Flags, Integers
from analyzer.support.errors import RunOutError, counted
from analyzer.support.limits import RUN_OUT_TOLERANCE


class CardsLeft:
    """The cards of a finite shoe from which the rest of a round must be dealt.

    `counts` are by kind, and include the face-down cards. With a `size`, any so many of those cards may be all that is
    left, as at a depth of the shoe. The round goes on from any of `starts`, or else from its beginning. The cards that
    are `showing` there serve only to word a refusal.
    """

    def __init__(
        self,
        model: Model,
        counts: Sequence[int],
        *,
        size: int | None = None,
        starts: Sequence[Cursor] = (),
        showing: Seats | None = None,
    ) -> None:
        self.model, self.counts, self._needs = model, counts, model.needs
        self.size = sum(counts) if size is None else min(size, sum(counts))
        self._is_whole_shoe = size is None
        self._starts, self._showing = starts or [Cursor.start(model.graph.table)], showing or {}

    @property
    def surely_last(self) -> bool:
        """The quick test: whether they hold more than any line can take. If they do not, they still may last."""
        return all(self._surely_last(start, self.size) for start in self._starts)

    @property
    def size_that_surely_lasts(self) -> int:
        """How many of the cards pass the quick test, whichever they are. One more than there are, if no number does."""
        return max(map(self._size_that_surely_lasts, self._starts))

    def can_run_out(self) -> bool:
        """Whether some legal line runs out of all these cards. It raises if they are too varied to search."""
        assert self._is_whole_shoe
        return any(find_run_out(start, self._needs, self.counts) for start in self._starts)

    def check_every_line(self) -> None:
        """Raise a RunOutError if any legal line runs out, however bad the play on it."""
        for start in self._starts:
            if not self._is_whole_shoe:
                self._check_every_remainder(start)
            elif run_out := find_run_out(start, self._needs, self.counts):
                raise shoe_refusal(start, run_out, self._needs, self.counts, self._showing)

    def bound(self, plays: Iterable[PlayByState]) -> float:
        """The most that the value of any of these plays can be out by. With a `size`, that is of its mean value."""
        table = self.model.graph.table
        by_pool = table.pools.add_up(self.counts)
        remainders = Remainders.whole(table, by_pool) if self._is_whole_shoe else Remainders.any(by_pool, self.size)
        (bound,) = self.bounds_by_sum(plays, remainders).values()
        return bound

    def bounds_by_sum(self, plays: Iterable[PlayByState], remainders: Remainders) -> dict[int, float]:
        """A `bound` for each sum that the cards left may have, such as that of their tags at each running count."""
        chances = [chances_of_running_out(self.model.graph, play, remainders) for play in plays]
        width = range_of_results(self.model)
        return {total: width * max(each[total] for each in chances) for total in remainders.ways}

    def accepted(self, bound: float) -> float | None:
        """The bound to show with a value, or None if the value is exact. It raises if the bound is too large.

        A bound is not tight, so the search of every legal line has the last word.
        """
        if not bound:
            return None
        try:
            self.check_every_line()
        except RunOutError as error:
            if bound <= RUN_OUT_TOLERANCE:
                return bound
            raise RunOutError(f"{error} As it is, running out could move the figures that are shown.") from None
        return None

    def _surely_last(self, start: Cursor, size: int) -> bool:
        least_held = self._needs.lowest(self.counts, size) @ self._needs.worth
        return bool((least_held > self._needs.most_held(start, self.counts)).any())

    def _size_that_surely_lasts(self, start: Cursor) -> int:
        return bisect_left(range(sum(self.counts) + 1), True, key=lambda size: self._surely_last(start, size))

    def _check_every_remainder(self, start: Cursor) -> None:
        if self._surely_last(start, self.size):
            return
        left, enough = counted(self.size, "card"), self._size_that_surely_lasts(start)
        way_out = f"Any {enough:,} would do." if enough <= sum(self.counts) else "Leave more."
        try:
            run_out = find_run_out_of_remainder(start, self._needs, self.counts, self.size)
        except RunOutError:
            raise RunOutError(
                f"With {left} left the round may run out, and the remainders are too many to search. {way_out}"
            ) from None
        if run_out:
            line = line_in_words(start, run_out, self._showing)
            raise RunOutError(f"With {left} left the round can run out. {line} {way_out}")


def surely_last_a_round(model: Model, shoes: Integers) -> Flags:
    """`CardsLeft.surely_last` for a whole round, of many shoes at once: a flag for each row of counts by kind."""
    needs = model.needs
    return np.asarray((shoes @ needs.worth > needs.before_last[model.graph.table.root]).any(axis=-1))


def range_of_results(model: Model) -> float:
    """The distance from the least that a round can pay to the most, in initial bets."""
    nets = [*model.nets, Fraction(0)]
    return (model.graph.table.most_hands or 1) * float(max(nets) - min(nets))


def bound_of_round(evaluation: Evaluation) -> float | None:
    """The bound on a whole round's value in the evaluation's own shoe. It raises if that is too large."""
    cards = _unless_they_surely_last(evaluation)
    return cards.accepted(cards.bound([whole_round(evaluation)])) if cards else None


def bound_of_situation(
    at: Position, evaluation: Evaluation, of_resplit: Evaluation | None, left: Sequence[int], passes_peek: Fraction
) -> float | None:
    """The bound on each action's value in one hand, with these cards `left` by kind. It raises if that is too large.

    The values are given that the peek found nothing, so the bound is divided by the chance of that, `passes_peek`.
    """
    cards = CardsLeft(evaluation.model, left, starts=at.starts, showing=at.trail.cards)
    if evaluation.arithmetic.infinite or cards.surely_last:
        return None
    return cards.accepted(cards.bound(after_each_action(at, evaluation, of_resplit)) / passes_peek)


def check_every_action(evaluation: Evaluation) -> None:
    """For a list of each action's value in every hand, however rare: refuse the shoe if any of them can run out."""
    cards = _unless_they_surely_last(evaluation)
    if cards and cards.bound([every_action(evaluation)]):
        cards.check_every_line()


def check_any_play(model: Model, shoe: Shoe) -> None:
    """For figures that must hold under any play at all: refuse a shoe that can run out on some legal line."""
    counts = model.counts_for_round(shoe)
    if not shoe.infinite:
        CardsLeft(model, counts.tolist()).check_every_line()


def _unless_they_surely_last(evaluation: Evaluation) -> CardsLeft | None:
    """The cards of the evaluation's shoe, or None if they plainly hold a whole round."""
    model, arithmetic = evaluation.model, evaluation.arithmetic
    if arithmetic.infinite or surely_last_a_round(model, arithmetic.by_kind):
        return None
    return CardsLeft(model, arithmetic.by_kind.tolist())
