"""`count`: reading its arguments, and choosing between one depth and whole shoes."""

from functools import partial

from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, check_is_finite
from analyzer.counting import rating
from analyzer.counting.table import CountTable, count_table
from analyzer.counting.whole_shoe import WholeShoe, made_before_the_deal, whole_shoe
from analyzer.engines import engine_for
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import Question, ask
from analyzer.strategies.ramp import read_spread
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_LEVEL
from analyzer.support.numbers import parse_chance, whole_argument
from analyzer.support.progress import Progress

_USUAL_RUIN, _LEAST_RUIN = 0.05, 1e-12


@public
def count(
    game: Game,
    shoe: Shoe | None = None,
    *,
    tags: object = None,
    left: int | str | None = None,
    running_count: object = None,
    bet: str | None = None,
    strategy: GivenStrategy | None = None,
    only: object = None,
    penetration: object = None,
    rounding: str | None = None,
    start: object = None,
    spread: object = None,
    ramp: object = None,
    flat: object = None,
    ruin: object = None,
    seats: int | str | None = None,
    level: int | str | None = None,
    exact: bool = True,
    splits: str = "best",
    jobs: int = 1,
    progress: Progress | None = None,
) -> CountTable | WholeShoe:
    """The bets (as for `solve_all`) by running count with `left` cards unseen, by default half the shoe.

    With `penetration`, or any argument from there to `level`, it is estimates by true count over whole shoes instead.
    The initial bet follows the `ramp`, or the best one within a `spread`. `level` suggests tags for each bet.
    The figures are for the first of so many `seats`.
    """
    _ = engine_for(game, game.chosen_bets(bet)[0].name, splits).count_values  # Refuse first if there are none.
    for_whole_shoes = {"penetration": penetration, "rounding": rounding, "spread": spread, "ramp": ramp, "flat": flat}
    for_whole_shoes |= {"ruin": ruin, "seats": seats, "level": level}
    given_for_shoes = [name for name, value in for_whole_shoes.items() if value is not None]
    if given_for_shoes and (left is not None or running_count is not None):
        of_depth = argument("running_count" if left is None else "left")
        raise StudyError(f"{of_depth} is for one depth, and {argument(given_for_shoes[0])} for whole shoes. Give one.")
    if spread is not None and (ramp is not None or flat is not None):
        raise StudyError(
            f"{argument('spread')} finds the bets that {argument('ramp')} and {argument('flat')} give. Give one."
        )
    ask_about = partial(ask, bet=bet, splits=splits, jobs=jobs, lists_bets=True, plays_indices=bool(given_for_shoes))
    most = None if level is None else whole_argument("level", level, 1, MOST_LEVEL)
    if tags is None:  # The count is then the chart's, or else one that is suggested.
        first = ask_about(game, shoe, strategy=strategy, only=only)
        game, shoe, strategy, only = first.game, first.shoe, first.strategy, None
        tags = None if first.counting else _suggested_tags(first, most)
    question = ask_about(
        game, shoe, strategy=strategy, only=only, tags=tags, rounding=rounding, start=start, left=left,
        running_count=running_count, penetration=penetration, ramp=ramp, flat=flat, seats=seats,
    )  # fmt: skip
    assert question.counting
    if given_for_shoes:
        bets = None if spread is None else read_spread(spread)
        return whole_shoe(question, question.counting, bets, _read_ruin(ruin), most)
    table = count_table(question, question.counting)
    return table if exact else table.in_floats()  # Finding the table in floats would be no quicker.


def _suggested_tags(question: Question, level: int | None) -> Tags:
    """The best balanced tags of that level for the first bet that is made before the deal."""
    check_is_finite(question.shoe)
    if level is None:
        hi_lo = argument('tags="hi-lo"', "--tags hi-lo")
        raise StudyError(f"Give the count's tags, like {hi_lo}; or {argument('level')}, to have some suggested.")
    bet = question.game.bet(next(iter(made_before_the_deal(question.solutions()).bets)))
    effects = rating.effects_of_removal(question.game, question.shoe, bet.name, question.splits)
    if (suggested := rating.suggest_tags(effects, bet.partition, question.shoe, level)) is None:
        raise StudyError(f"No balanced tags of level {level} follow {bet.title}. Give {argument('tags')}.")
    return suggested.tags


def _read_ruin(ruin: object) -> float:
    risk = _USUAL_RUIN if ruin is None else parse_chance(ruin)
    if risk is None or not _LEAST_RUIN <= risk < 1:
        raise StudyError(f"The risk of ruin cannot be '{ruin}'. Give a share between 0 and 1, like 0.05 or 5%.")
    return float(risk)
