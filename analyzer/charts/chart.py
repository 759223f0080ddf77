"""A strategy chart: one plan for each cell, or ordered lines, and what that is worth."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, overload

from analyzer.cards.shoe import Shoe
from analyzer.charts.varied import Charts
from analyzer.engines import engine_for
from analyzer.engines.interface import Combination, Departure, Solved
from analyzer.engines.lists import Grid, ListException, PricedLine
from analyzer.engines.plans import Plan
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.public import public, public_result
from analyzer.rules.steps import Situation
from analyzer.solving.question import Question, ask, check_has_count
from analyzer.solving.solution import Solution, solve_bet
from analyzer.strategies.basic import basic_strategy
from analyzer.strategies.blocks import Block, lay_out_blocks, natural_order
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.deviations import Index, with_indices
from analyzer.strategies.strategy import Strategy, lists_of
from analyzer.strategies.symbols import CANNOT_ARISE, Symbols
from analyzer.support.files.parts import Only
from analyzer.support.files.writing import FilePath
from analyzer.support.limits import MOST_CHART_LINES
from analyzer.support.numbers import Number, largest_bound, whole_argument
from analyzer.support.progress import Progress

if TYPE_CHECKING:
    from analyzer.strategies.reading import GivenStrategy


@public_result
class Chart(Strategy):
    """A strategy with its symbols, its rows and columns, and what it is worth. `chart` and `read_chart` make one."""

    @cached_property
    def _symbols(self) -> Symbols:
        return Symbols(self.game, self._cells)

    @cached_property
    def solution(self) -> Solution:
        """The default bet, played by this chart."""
        return Solution(self.solved)

    @cached_property
    def optimal(self) -> Solution:
        """The same bet, played perfectly."""
        return Solution(self._optimal)

    @property
    def ev(self) -> Number:
        return self.solution.ev

    @property
    def optimal_ev(self) -> Number:
        return self.optimal.ev

    @property
    def run_out_bound(self) -> float | None:
        """The most that running out of cards could move `ev` or `optimal_ev`. Indices have their own, in `counted`."""
        return largest_bound([self.solution.run_out_bound, self.optimal.run_out_bound])

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The cells in rows and columns, a row for each total."""
        symbols = {cell: self.symbol_with_indices(cell) for cell in self.cells}
        order = conventions_of(self.game).block_order
        return lay_out_blocks(self._cells.keys, self.cells, symbols, order) if self.cells else ()

    @cached_property
    def priced_lines(self) -> tuple[PricedLine, ...]:
        """For each of `lines`: how often it applies, what it gives up, and an example."""
        return tuple(self.solved.engine.lists.prices(self.solved)) if self.lines else ()

    @cached_property
    def exceptions(self) -> tuple[ListException, ...]:
        """The hands in which the line that applies is not the best play, costliest first."""
        return tuple(self.solved.engine.lists.exceptions(self.solved)) if self.lines else ()

    @cached_property
    def grids(self) -> tuple[Grid, ...]:
        """Each list that goes by just two cards, laid out by those cards."""
        return tuple(self.solved.engine.lists.grids(self.solved)) if self.lines else ()

    def symbol(self, cell: Situation, count: int | None = None) -> str:
        """The cell's symbol, such as `Dh`. With a rounded `count` it is the symbol of the play at that count."""
        if cell in self.mixes:
            shares = ((self._symbols.write(cell, (move,)), 100 * chance) for move, chance in self.mixes[cell].items())
            return " ".join(f"{symbol} {float(percent):.3g}%" for symbol, percent in shares)
        return self._symbols.write(cell, self.cells[cell] if count is None else self.plan_at(cell, count))

    @property
    def indices(self) -> tuple[Index, ...]:
        """The indices that `chart` found, the most valuable first."""
        return self.counted.indices if self.counted else ()

    def symbol_with_indices(self, cell: Situation) -> str:
        """The cell as it is printed, such as `H(S>=4)`."""
        others = [(self._symbols.write(cell, each.plan), each) for each in self.deviations.get(cell, ())]
        return with_indices(self.symbol(cell), others)

    @cached_property
    def legend(self) -> Mapping[str, str]:
        """What each symbol means."""
        if not self.cells and self._cells.keys:
            return MappingProxyType({})
        others = [(cell, each.plan) for cell, deviations in self.deviations.items() for each in deviations]
        legend = self._symbols.legend(self.cells, others)
        if any(CANNOT_ARISE in row.symbols for block in self.blocks for row in block.rows):
            legend.setdefault(CANNOT_ARISE, "cannot arise")
        return MappingProxyType(legend)

    @cached_property
    def departures(self) -> tuple[Departure, ...]:
        """The card combinations for which perfect play differs, costliest first."""
        return tuple(sorted(self.solved.departures(self._optimal), key=_costliest_first)) if self.cells else ()

    @cached_property
    def combinations(self) -> tuple[Combination, ...]:
        """Every unsplit combination of cards that has a decision, with each action's value."""
        titles = [block.title for block in self.blocks]
        return tuple(sorted(self._optimal.combinations(), key=partial(_place_in_chart, titles))) if titles else ()

    @cached_property
    def bets(self) -> tuple[Solution, ...]:
        """Where the only decision is which bet to make: the bets, best first."""
        if self._cells.keys:
            return ()
        settled = (bet for bet in self.game.chosen_bets() if not self.shoe.why_unknown(bet.partition))
        solutions = (solve_bet(self.game, self.shoe, bet=bet.name, exact=self.exact) for bet in settled)
        return tuple(sorted(solutions, key=lambda solution: -solution.ev))

    def cost_of(self, cell: Situation, plan: Plan) -> Number:
        """The value lost a round by changing only this cell."""
        ours = self._cells.picks(cell, self.cells[cell])
        picks = self._cells.picks(cell, plan).items()
        changes = {key: pick for key, pick in picks if pick is not None and pick != ours.get(key)}
        if not changes:
            return Fraction(0) if self.solved.exact else 0.0
        return -self.solved.gain_from(changes)

    @cached_property
    def _optimal(self) -> Solved:
        return engine_for(self.game, splits=self.splits).solve(self.shoe, exact=self.exact, policy={})

    def __repr__(self) -> str:
        size = (
            f"{len(self.lines)} lines" if self.lines else "a function" if self.function else f"{len(self.cells)} cells"
        )
        return f"<Chart of {self.game.name}, {self.shoe}: {size}, ev {float(self.ev):+.6f}>"


def _costliest_first(departure: Departure) -> tuple[Any, ...]:
    """A key to sort by. The cost is rounded, so that equal costs come in the same order on every processor."""
    return -float(f"{departure.cost:.6e}"), departure.situation, [*departure.cards.values()]


def _place_in_chart(titles: list[str], combination: Combination) -> tuple[Any, ...]:
    block, row, column = combination.situation.labels
    cards = [(len(held), held) for held in combination.cards.values()]
    return titles.index(block), natural_order(row), natural_order(column), cards, combination.after


@overload
def chart(game: Game, shoe: Shoe | None = None, *, vary: None = None, **options: Any) -> Chart: ...
@overload
def chart(game: Game, shoe: Shoe | None = None, *, vary: Mapping[str, Any], **options: Any) -> Charts: ...
@public  # type: ignore[misc]  # The overloads say only what it returns, and leave its options to this signature.
def chart(
    game: Game,
    shoe: Shoe | None = None,
    *,
    vary: Mapping[str, Any] | None = None,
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
) -> Chart | Charts:
    """A chart with one plan in each cell, which no change of a single cell improves.

    With `tags` it has indices, found with `left` cards unseen: all of them, or the `top` so many. They are ranked by
    what they add to a flat bet, or to those of a `ramp`. For a game of poker hands it is ordered `lines` instead: at
    most `top`, or as many as are worth learning. With `vary`, as for `sweep`, it gives the `Charts` of every table.
    """
    ask_at = partial(
        ask, tags=tags, rounding=rounding, start=start, left=left, ramp=ramp, flat=flat,
        exact=exact, splits=splits, jobs=jobs,
    )  # fmt: skip
    question = ask_at(game, shoe)
    if lists_of(question.game) is None:
        check_has_count(question.counting, top=top)
    elif question.counting and not question.engine().has("count_values"):
        raise question.engine().cannot("go by a count")
    most = None if top is None else whole_argument("top", top, 1, MOST_CHART_LINES)
    if vary is None:
        return _chart_for(question, most)
    return Charts(question.game, question.shoe, vary, partial(_chart_at, ask_at, most), progress)


def _chart_at(ask_at: Callable[[Game, Shoe], Question], most: int | None, game: Game, shoe: Shoe) -> Chart:
    return _chart_for(ask_at(game, shoe), most)


def _chart_for(question: Question, most: int | None) -> Chart:
    """`most` is the number of lines, or of indices."""
    basic = basic_chart(question.game, question.shoe, exact=question.exact, splits=question.splits, most_lines=most)
    if question.counting is None:
        return basic
    from analyzer.charts.indices import IndexFinder  # It is slow to import, and most charts have no indices.

    finder = IndexFinder(basic.game, basic.shoe, basic.cells, question.counting, question.left, question.ramp)
    return basic.with_indices(finder.counted_play(most, question.jobs))


def basic_chart(
    game: Game, shoe: Shoe, *, exact: bool = True, splits: str = "best", most_lines: int | None = None
) -> Chart:
    """The chart with one plan in each cell, which no change of a single cell improves; or the best lines found."""
    if lists := lists_of(game):
        lines = lists.find(shoe, most_lines) if lists.titles else []
        return Chart(game, shoe, {}, exact=exact, splits=splits, lines=lines)
    return Chart(game, shoe, basic_strategy(game, shoe), exact=exact, splits=splits)


@public
def read_chart(
    game: Game,
    strategy: "GivenStrategy",
    shoe: Shoe | None = None,
    *,
    exact: bool = True,
    only: object = None,
    layout: ChartLayout | FilePath | None = None,
    save_layout: FilePath | None = None,
    splits: str = "best",
) -> Chart:
    """A strategy as a chart for this game and shoe.

    It may be a file's path, a list of them, the path of a saved layout, a `Chart`, a mapping or array from (total, up
    card, usable ace) or from `Situation` to an action, or a function of a `Spot` or of (total, up card, usable ace).
    For a game of poker hands it is a file, a `Chart`, a list of lines, or a function of a `PokerSpot`.
    `only` names the sheet or the chart to read, where a file has several.
    With a `layout`, or the path of one, nothing is guessed. `save_layout` is where to write the one that was used.
    A file that we wrote records its shoe and rules. They hold, but for a `shoe` or rules that are given here.
    """
    from analyzer.strategies.reading import read_strategy  # It is slow to import, and most charts are not read.

    picks = Only(only)
    read = read_strategy(
        game, strategy, shoe, only=picks, exact=exact, layout=layout, save_layout=save_layout, splits=splits
    )
    picks.refuse_unknown()
    return Chart.of(read)
