"""What each action is worth in one hand."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

from analyzer.cards.notation import Cards, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice
from analyzer.engines.splits import DEFAULT_SPLITS, PERFECT
from analyzer.rules.conventions import Conventions
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.public import public
from analyzer.rules.roles import PLAYER
from analyzer.solving.question import ask
from analyzer.solving.totals import advise_on_total
from analyzer.support.errors import HandError, plain_name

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
    only: object = None,
    **cards: Cards,
) -> Advice:
    """Each action's value, given the cards at each seat (`player`, `dealer`, `community`) and the actions so far.

    The player's hand may be a total, like 16 or "soft 18", or his first card alone, which has only an `ev`.
    With `tags`, the values are given the `running_count` of all but `left` cards, those that show included. Each
    action is followed by what is best, or by `strategy`.
    """
    is_perfect = plain_name(str(splits)) == PERFECT and tags is None and strategy is None
    question = ask(
        game, shoe, strategy=strategy, only=only, tags=tags, start=start, left=left, running_count=running_count,
        exact=exact, splits=DEFAULT_SPLITS if is_perfect else splits,
    )  # fmt: skip
    held, others = _players_and_others(cards)
    # Against a dealer's card, one asks what to do with 9 or 10. With none, what that first card is worth.
    conventions, text = conventions_of(question.game), str(held) if isinstance(held, str | Integral) else ""
    if total := conventions.read_total(text, may_be_a_card=not others):
        if after or question.counting or is_perfect:
            raise HandError(
                f"The player's {text} is a total, which is valued with no earlier action, count or perfect splits. "
                f'Give its cards, like "{format_cards(total.examples[0])}".'
            )
        advice = advise_on_total(question, total, others)
    else:
        asked = question.hand(cards, after)._replace(remembers_cards=is_perfect, may_be_first_card=True)
        advice = question.engine().advise(question.shoe, asked)
    return replace(advice, assumptions=(*_other_reading(conventions, text.strip(), advice), *advice.assumptions))


def _players_and_others(cards: Mapping[str, Cards | None]) -> tuple[Cards | None, dict[str, Cards]]:
    others = {seat: held for seat, held in cards.items() if held is not None}
    return next((others.pop(seat) for seat in list(others) if plain_name(seat) == PLAYER), None), others


def _other_reading(conventions: Conventions[Any], text: str, advice: Advice) -> Iterator[str]:
    """How a number was read, where it could mean something else."""
    is_card = conventions.read_total(text, may_be_a_card=True) is None
    if not (text.isdecimal() and is_card and (advice.total or conventions.read_total(text, may_be_a_card=False))):
        return
    if advice.opening is None:
        yield f"{text} is read as a total. For that first card alone, give it a suit: {text}s."
    else:
        yield f'{text} is read as a first card. For the total, write "hard {text}".'
