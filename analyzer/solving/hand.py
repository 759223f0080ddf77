"""What each action is worth in one hand."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice
from analyzer.engines.splits import DEFAULT_SPLITS, PERFECT
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import ask
from analyzer.support.errors import plain_name

if TYPE_CHECKING:
    from analyzer.strategies.reading import GivenStrategy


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
    strategy: "GivenStrategy | None" = None,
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
    asked = question.hand(cards, after)._replace(remembers_cards=is_perfect)
    return question.engine().advise(question.shoe, asked)
