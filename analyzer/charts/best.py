"""How to play: the best chart, perhaps with indices for a count."""

from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart, basic_chart
from analyzer.charts.indices import index_finder
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import Question, ask, check_has_count
from analyzer.support.errors import argument
from analyzer.support.limits import MOST_CHART_LINES
from analyzer.support.numbers import whole_number
from analyzer.support.progress import Progress


@public
def chart(
    game: Game,
    shoe: Shoe | None = None,
    *,
    exact: bool = True,
    splits: str = "best",
    tags: object = None,
    left: int | str | None = None,
    rounding: str | None = None,
    start: object = None,
    top: int | str | None = None,
    ramp: object = None,
    flat: object = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Chart:
    """A chart with one plan in each cell, which no change of a single cell improves.

    With `tags` it has indices, found with `left` cards unseen: all of them, or the `top` so many. They are ranked by
    what they add to a flat bet, or to those of a `ramp`.
    """
    question = ask(
        game, shoe, tags=tags, rounding=rounding, start=start, left=left, ramp=ramp, flat=flat,
        exact=exact, splits=splits, jobs=jobs,
    )  # fmt: skip
    check_has_count(question.counting, top=top)
    most = None if top is None else whole_number(f"value of {argument('top')}", top, 1, MOST_CHART_LINES)
    return _best_chart(question, most)


def _best_chart(question: Question, top: int | None) -> Chart:
    basic = basic_chart(question.game, question.shoe, exact=question.exact, splits=question.splits)
    if question.counting is None:
        return basic
    finder = index_finder(basic.game, basic.shoe, basic.cells, question.counting, question.left, question.ramp)
    return basic.with_indices(finder.counted_play(top, question.jobs))
