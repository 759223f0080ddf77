"""What each action is worth in one situation, given a count or a strategy for the play that follows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.public import public
from analyzer.solver.advice import Advice, Evaluated, advise, evaluate_position
from analyzer.solver.kernels.arrays import Choices
from analyzer.solver.model import model_of
from analyzer.solver.solution import evaluation_of
from analyzer.studies.counts.given import AskedCount, GivenCount
from analyzer.table.states import Draw, Hide

if TYPE_CHECKING:
    from analyzer.strategy.reading import Strategy


@public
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
    asked, seats = count_and_seats(game, AskedCount(tags, left, running_count), cards)
    evaluated = evaluate_position(
        game,
        shoe,
        seats,
        after=after,
        exact=exact or asked is not None,
        splits=splits,
        strategy=choices_of(game, shoe, strategy),
    )
    given = asked and GivenCount.of_position(evaluated.evaluation.model, shoe, evaluated.at, asked, exact=exact)
    return advise_given(game, shoe, evaluated, given)


def advise_given(game: Game, shoe: Shoe, evaluated: Evaluated, given: GivenCount | None) -> Advice:
    if given is None:
        return advise(game, shoe, evaluated)
    return replace(advise(game, shoe, evaluated, given.value), exact=given.exact, count=given.at)


def count_and_seats(
    game: Game, asked: AskedCount, cards: Mapping[str, Cards]
) -> tuple[AskedCount | None, Mapping[str, Cards]]:
    """A game may have a seat called left. Without tags, that keyword gives its cards."""
    left: Any = asked.left
    if asked.tags is None and left is not None:
        states = model_of(game).graph.table.states
        if any(isinstance(state, Draw | Hide) and state.seat.lower() == "left" for state in states):
            asked, cards = asked._replace(left=None), {**cards, "left": left}
    return asked if asked.is_given() else None, cards


def choices_of(game: Game, shoe: Shoe, strategy: "Strategy | None") -> Choices | None:
    if strategy is None:
        return None
    from analyzer.strategy.grade import solve  # The chart reader is slow to import, and most hands need none.

    return evaluation_of(solve(game, shoe, exact=False, strategy=strategy)).strategy
