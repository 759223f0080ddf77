"""Valuing someone's strategy, and ranking its wrong cells."""

from dataclasses import dataclass
from typing import NamedTuple

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart, basic_chart
from analyzer.charts.indices import IndexFinder
from analyzer.engines.lists import ListException, ListLine
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.rules.steps import Situation
from analyzer.solving.question import ask
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import ChartError
from analyzer.support.files.writing import FilePath
from analyzer.support.numbers import Number, largest_bound
from analyzer.support.progress import Progress
from analyzer.support.results import Displayed

#: A cost in floats that is no larger than this may be nothing but rounding: for a cell, and for an index.
_LEAST_COST, _LEAST_INDEX_COST = 1e-15, 1e-12


class Mistake(NamedTuple):
    """A cell whose play differs from ours, with the symbol of each."""

    situation: Situation
    played: str
    best: str
    #: The value lost a round by changing only this cell of our own chart.
    cost: Number


class LineGrade(NamedTuple):
    """One line of someone's list: how often it applies, and what it gives up a round against perfect play."""

    line: ListLine
    frequency: Number
    cost: Number
    #: The costliest of its exceptions. None if it has none.
    exception: ListException | None


class IndexGrade(NamedTuple):
    """What a chart's indices are worth at one depth, in floats, if its other cells are played as ours are."""

    counting: Counting
    left: int
    #: What the chart's indices add to a round, and what all of ours add.
    gain: float
    best_gain: float
    #: The cells whose indices cost something, costliest first.
    mistakes: tuple[Mistake, ...]
    run_out_bound: float | None = None


@dataclass(frozen=True)
class Grade(Displayed):
    """Someone's chart beside ours, with the cells or the lines in which it loses."""

    graded: Chart
    ours: Chart
    #: Costliest first.
    mistakes: tuple[Mistake, ...]
    #: None unless the graded chart has indices.
    indices: IndexGrade | None = None
    #: One for each of the graded chart's `lines`, in their order.
    lines: tuple[LineGrade, ...] = ()

    @property
    def ev(self) -> Number:
        return self.graded.ev

    @property
    def optimal_ev(self) -> Number:
        return self.ours.optimal_ev

    @property
    def run_out_bound(self) -> float | None:
        return largest_bound([self.graded.run_out_bound, self.ours.run_out_bound])

    @property
    def layout(self) -> ChartLayout | None:
        return self.graded.layout


@public
def grade(
    game: Game,
    strategy: GivenStrategy,
    shoe: Shoe | None = None,
    *,
    exact: bool = True,
    only: object = None,
    layout: ChartLayout | FilePath | None = None,
    save_layout: FilePath | None = None,
    splits: str = "best",
    tags: object = None,
    left: int | str | None = None,
    rounding: str | None = None,
    start: object = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Grade:
    """What a strategy costs, cell by cell or line by line. It is given as for `read_chart`.

    Its indices are judged with `left` cards unseen, for the count that it names or for `tags`.
    """
    question = ask(
        game, shoe, strategy=strategy, only=only, layout=layout, save_layout=save_layout, tags=tags, rounding=rounding,
        start=start, left=left, exact=exact, splits=splits, jobs=jobs, plays_indices=True, plays_mixes=True,
    )  # fmt: skip
    if question.strategy is None:
        raise ChartError("There is no strategy to grade. Give a file's path, a chart, a mapping or a function.")
    graded = Chart.of(question.strategy)
    ours = basic_chart(question.game, question.shoe, exact=question.exact, splits=question.splits)
    counting = question.counting
    indices = _grade_indices(graded, ours, counting, question.left, question.jobs) if counting else None
    is_exact = question.exact and graded.solution.exact and ours.solution.exact
    mistakes = [
        Mistake(cell, graded.symbol(cell), ours.symbol(cell), cost if is_exact else float(cost))
        for cell in graded.cells
        if cell in ours.cells and (cost := _cost(cell, graded, ours)) > (0 if is_exact else _LEAST_COST)
    ]
    return Grade(graded, ours, _costliest_first(mistakes), indices, _grade_lines(graded))


def _cost(cell: Situation, graded: Chart, ours: Chart) -> Number:
    """What our chart loses by the graded one's play in a cell. A hand meets it once, so a mix costs the average."""
    if cell in graded.mixes:
        return sum(chance * ours.cost_of(cell, (move,)) for move, chance in graded.mixes[cell].items())
    return ours.cost_of(cell, graded.cells[cell])


def _grade_lines(graded: Chart) -> tuple[LineGrade, ...]:
    costliest = {each.line: each for each in reversed(graded.exceptions)}
    return tuple(
        LineGrade(each.line, each.frequency, each.cost, costliest.get(place))
        for place, each in enumerate(graded.priced_lines)
    )


def _costliest_first(mistakes: list[Mistake]) -> tuple[Mistake, ...]:
    return tuple(sorted(mistakes, key=lambda mistake: (-mistake.cost, mistake.situation)))


def _grade_indices(graded: Chart, ours: Chart, counting: Counting, left: int | None, jobs: int) -> IndexGrade:
    """Compare what each of the graded chart's indices gains with what our indices gain in the same cell."""
    finder = IndexFinder(ours.game, ours.shoe, ours.cells, counting, left)
    best = ours.with_indices(counted := finder.counted_play(None, jobs))
    gain, mistakes = 0.0, []
    for cell in sorted(graded.deviations.keys() & ours.cells.keys()):
        theirs = finder.gain_of(cell, graded.cells[cell], graded.deviations[cell])
        gain += theirs - finder.gain_of(cell, graded.cells[cell], ())
        cost = finder.gain_of(cell, ours.cells[cell], best.deviations.get(cell, ())) - theirs
        if cost > _LEAST_INDEX_COST:
            mistakes.append(Mistake(cell, graded.symbol_with_indices(cell), best.symbol_with_indices(cell), cost))
    best_gain = sum(index.gain for index in best.indices)
    return IndexGrade(counting, finder.values.left, gain, best_gain, _costliest_first(mistakes), counted.run_out_bound)
