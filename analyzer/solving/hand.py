"""What each action is worth in one situation, given a count or a strategy for the play that follows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.advice import Advice, Evaluated, advise, evaluate_position, position_of
from analyzer.engines.shoe.counts.given import AskedCount, GivenCount
from analyzer.engines.shoe.model import Model, model_of
from analyzer.engines.shoe.states.position import read_seats
from analyzer.engines.shoe.states.runout import surely_enough
from analyzer.engines.shoe.suits import over_suits
from analyzer.engines.splits import DEFAULT_SPLITS, PERFECT
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import Question, ask
from analyzer.support.errors import plain_name

if TYPE_CHECKING:
    from analyzer.strategies.reading import Strategy


@public
def hand(
    game: Game,
    shoe: Shoe | None = None,
    *,
    after: str | Iterable[str] = (),
    exact: bool = True,
    splits: str = "best",
    tags: object = None,
    left: int | str | None = None,
    running_count: object = None,
    start: object = None,
    strategy: "Strategy | None" = None,
    **cards: Cards,
) -> Advice:
    """Each action's value, given the cards at each seat (`player`, `dealer`, `community`) and the actions so far.

    With `tags`, the values are given the `running_count` of all but `left` cards, those that show included. Each
    action is followed by what is best, or by `strategy`.
    """
    is_perfect = plain_name(str(splits)) == PERFECT and tags is None and strategy is None
    question = ask(
        game, shoe, strategy=strategy, tags=tags, start=start, left=left, running_count=running_count,
        exact=exact, splits=DEFAULT_SPLITS if is_perfect else splits,
    )  # fmt: skip
    game, shoe, after = question.game, question.shoe, after if isinstance(after, str) else list(after)
    model = model_of(game, splits=question.splits)
    table, evaluate = model.graph.table, cache(partial(evaluate_situation, question, cards, after))
    at = position_of(game, shoe, table, cards, after)

    def advise_on(seats: Mapping[str, Cards]) -> Advice:
        if is_perfect:
            from analyzer.engines.shoe.perfect.advice import perfect_hand

            return perfect_hand(game, shoe, after=after, exact=question.exact, **seats)
        if at.suits_matter and not (question.counting or at.split_off or _may_run_out(model, shoe)):
            # The shoe's values serve for any suits.
            return advise(game, shoe, evaluate()[0]._replace(at=position_of(game, shoe, table, seats, after)))
        return advise_given(game, shoe, *evaluate_situation(question, seats, after))

    return over_suits(table.kinds, shoe, read_seats(table, cards), advise_on) if at.suits_matter else advise_on(cards)


def _may_run_out(model: Model, shoe: Shoe) -> bool:
    return not (shoe.infinite or surely_enough(model.graph.table, model.needs, model.counts(shoe)))


def evaluate_situation(
    question: Question, cards: Mapping[str, Cards], after: str | Iterable[str]
) -> tuple[Evaluated, GivenCount | None]:
    asked = AskedCount.of(question)
    evaluated = evaluate_position(
        question.game,
        question.shoe,
        cards,
        after=after,
        exact=question.exact or asked is not None,
        splits=question.splits,
        strategy=None if question.chart is None else question.chart.choices,
    )
    return evaluated, asked and GivenCount.of_situation(evaluated, question.shoe, asked, exact=question.exact)


def advise_given(game: Game, shoe: Shoe, evaluated: Evaluated, given: GivenCount | None) -> Advice:
    if given is None:
        return advise(game, shoe, evaluated)
    advice = advise(game, shoe, evaluated, given.value)
    return replace(advice, exact=given.exact, count=given.at, run_out_bound=given.run_out_bound)
