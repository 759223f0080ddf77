"""What each action is worth in one situation, given a count or a strategy for the play that follows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.errors import HandError, StudyError, argument
from analyzer.rules.game import Game, shoe_for
from analyzer.solver.advice import Advice, AtCount, Evaluated, advise, evaluate_position
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.kernels.arrays import Choices
from analyzer.solver.model import model_of
from analyzer.solver.solution import evaluation_of
from analyzer.solver.weighing import Number
from analyzer.studies.counts.depths import cards_left, check_can_occur, read_running_count, tags_for, true_count
from analyzer.studies.counts.unseen import Unseen
from analyzer.table.cursor import Trail
from analyzer.table.shortage import check_any_remainder_lasts
from analyzer.table.states import Draw, Hide, Holdings

if TYPE_CHECKING:
    from analyzer.strategy.reading import Strategy


def hand(
    game: Game,
    shoe: Shoe | None = None,
    *,
    after: str | Iterable[str] = (),
    exact: bool = True,
    splits: str = "cdz",
    tags: object = None,
    left: Any = None,
    running_count: Any = None,
    strategy: "Strategy | None" = None,
    **cards: Cards,
) -> Advice:
    """Each action's value, given the cards at each seat (`player`, `dealer`, `community`) and the actions so far.

    With `tags`, the values are given the `running_count` of all but `left` cards, those that show included. Each
    action is followed by what is best for the starting shoe, or by `strategy`.
    """
    shoe = shoe_for(game, shoe)
    if tags is None and left is not None and _has_seat(game, "left"):
        cards, left = {**cards, "left": left}, None
    _check_count_is_whole(tags, {"left": left, "running_count": running_count})
    # A count's values are exact whatever is asked, and ties in the play that follows are settled exactly too.
    evaluated = evaluate_position(
        game,
        shoe,
        cards,
        after=after,
        exact=exact or tags is not None,
        splits=splits,
        strategy=_choices(game, shoe, strategy),
    )
    if tags is None:
        return advise(game, shoe, evaluated)
    return _advise_by_count(game, shoe, evaluated, _Counted(shoe, evaluated, tags, left, running_count), bool(exact))


def _has_seat(game: Game, seat: str) -> bool:
    return any(
        isinstance(state, Draw | Hide) and state.seat.lower() == seat for state in model_of(game).graph.table.states
    )


def _check_count_is_whole(tags: object, parts: Mapping[str, object]) -> None:
    missing = [name for name, part in {"tags": tags, **parts}.items() if part is None]
    if 0 < len(missing) <= len(parts):
        raise StudyError(
            f"A count needs {argument('tags')}, {argument('left')} and {argument('running_count')}. "
            f"Give {' and '.join(map(argument, missing))} too."
        )


def _choices(game: Game, shoe: Shoe, strategy: "Strategy | None") -> Choices | None:
    if strategy is None:
        return None
    from analyzer.strategy.grade import solve

    return evaluation_of(solve(game, shoe, exact=False, strategy=strategy)).strategy


class _Counted:
    """A situation's values at one running count."""

    def __init__(self, shoe: Shoe, evaluated: Evaluated, tags: object, left: object, running_count: object) -> None:
        at, model = evaluated.at, evaluated.evaluation.model
        system, rest = tags_for(shoe, tags), shoe.without(at.showing)
        unseen, self._count = cards_left(left, rest), read_running_count(running_count)
        self._unseen = Unseen(model, system, shoe, rest, unseen)
        chances = self._unseen.chances()
        check_can_occur(self._count, chances, unseen)
        for start in at.starts:
            check_any_remainder_lasts(start, model.needs, model.counts(rest).tolist(), unseen, at.trail.cards)
        self.at = AtCount(unseen, self._count, true_count(self._count, unseen, shoe))
        self._chance_of_none = cache(self._find_chance_of_none)
        if (peeked := at.trail.cursor.peeked) and not self._chance_of_none(at.trail.cursor.ruled_out):
            raise HandError(
                f"The {peeked.seat} cannot be without {peeked.sought}: at this count every card left would give it "
                "to him, so the round ends at the peek. Check the count."
            )

    def value(self, evaluation: Evaluation, node: int, trail: Trail, ruled_out: Holdings) -> Fraction:
        gain = self._unseen.gains(evaluation, node, evaluation.graph.pooled(trail.gone))[self._count]
        return evaluation.model.base_net + gain / self._chance_of_none(ruled_out)

    def _find_chance_of_none(self, holdings: Holdings) -> Fraction:
        return self._unseen.chances_of_none(holdings)[self._count]


def _advise_by_count(game: Game, shoe: Shoe, evaluated: Evaluated, counted: _Counted, exact: bool) -> Advice:
    def value(evaluation: Evaluation, node: int, trail: Trail, ruled_out: Holdings) -> Number:
        exactly = counted.value(evaluation, node, trail, ruled_out)
        return exactly if exact else float(exactly)

    return replace(advise(game, shoe, evaluated, value), exact=exact, count=counted.at)
