"""A strategy chart: one plan for each cell, and what that is worth."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.charts.derive import derive_plans
from analyzer.engines.cells import Cells
from analyzer.engines.plans import Plan
from analyzer.engines.shoe import combinations
from analyzer.engines.shoe.combinations import Combination, Departure
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.model import model_of
from analyzer.engines.shoe.running_out import check_every_action
from analyzer.engines.splits import SplitMethod
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.public import public_result
from analyzer.rules.steps import Situation
from analyzer.solving.solution import Solution, evaluate_bet, solve
from analyzer.strategies.blocks import Block, lay_out_blocks
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.deviations import CountedPlay, Deviation, Index, plan_at, with_indices
from analyzer.strategies.symbols import CANNOT_ARISE, Symbols
from analyzer.support.arrays import Choices
from analyzer.support.numbers import Number, largest_bound
from analyzer.support.results import LazyResult


class Recorded(NamedTuple):
    """The table that a chart's file says it was made for, as it is written there."""

    source: str
    #: The name of the game that it was read for.
    game: str
    rules: Mapping[str, object]
    shoe: str


@public_result
class Chart(LazyResult):
    """Made by `chart` or `read_chart`."""

    def __init__(
        self,
        game: Game,
        shoe: Shoe,
        plans: Mapping[Situation, Plan],
        exact: bool,
        readings: Sequence[str] = (),
        layout: ChartLayout | None = None,
        splits: str = "best",
        *,
        counted: CountedPlay | None = None,
        recorded: Recorded | None = None,
    ) -> None:
        self.game, self.shoe, self.exact = game, shoe, exact
        #: How perfect play, which the chart is measured against, plays split hands.
        self.splits: str = SplitMethod.read(splits).value
        #: The moves of each cell that can arise, in order of preference. An offer that is declined has none.
        self.cells: Mapping[Situation, Plan] = MappingProxyType(dict(plans))
        #: For a chart that was read: what had to be assumed.
        self.readings = tuple(readings)
        #: For a chart that was read from files or a table: how they were understood.
        self.layout = layout
        #: For a chart with indices. Its `cells` and its values are those of its play with no count.
        self.counted = counted
        #: For a chart that was read from one of our own files. As a strategy it then stands for that file.
        self.recorded = recorded

    @cached_property
    def _cells(self) -> Cells:
        return Cells(model_of(self.game, splits=self.splits).graph)

    @cached_property
    def _symbols(self) -> Symbols:
        return Symbols(self.game, self._cells)

    @property
    def choices(self) -> Choices:
        """For the package's own use: its action in each of the rules' states."""
        return self._cells.strategy(self.cells)

    @cached_property
    def solution(self) -> Solution:
        """The default bet, played by this chart."""
        return Solution(self.game, self.shoe, self._played)

    @cached_property
    def optimal(self) -> Solution:
        """The same bet, played perfectly."""
        return Solution(self.game, self.shoe, self._optimal)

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
        return lay_out_blocks(self._cells.states, self.cells, symbols, conventions_of(self.game).block_order)

    def symbol(self, cell: Situation, count: int | None = None) -> str:
        """With a rounded `count`, that of the play at this count."""
        return self._symbols.write(cell, self.cells[cell] if count is None else self.plan_at(cell, count))

    def plan_at(self, cell: Situation, count: int) -> Plan:
        return plan_at(count, self.cells[cell], self.deviations.get(cell, ()))

    @property
    def deviations(self) -> Mapping[Situation, Sequence[Deviation]]:
        return self.counted.deviations if self.counted else {}

    @property
    def indices(self) -> tuple[Index, ...]:
        """Those that `chart` found, the most valuable first."""
        return self.counted.indices if self.counted else ()

    def with_indices(self, counted: CountedPlay) -> "Chart":
        return Chart(
            self.game,
            self.shoe,
            self.cells,
            self.exact,
            self.readings,
            self.layout,
            self.splits,
            counted=counted,
            recorded=self.recorded,
        )

    def symbol_with_indices(self, cell: Situation) -> str:
        others = [(self._symbols.write(cell, each.plan), each) for each in self.deviations.get(cell, ())]
        return with_indices(self.symbol(cell), others)

    @cached_property
    def legend(self) -> Mapping[str, str]:
        """What each symbol means."""
        others = [(cell, each.plan) for cell, deviations in self.deviations.items() for each in deviations]
        legend = self._symbols.legend(self.cells, others)
        if any(CANNOT_ARISE in row.symbols for block in self.blocks for row in block.rows):
            legend.setdefault(CANNOT_ARISE, "cannot arise")
        return MappingProxyType(legend)

    @cached_property
    def departures(self) -> tuple[Departure, ...]:
        """The card combinations for which perfect play differs, costliest first."""
        return tuple(combinations.departures(self._played, self._optimal))

    @cached_property
    def combinations(self) -> tuple[Combination, ...]:
        """Every unsplit combination of cards that has a decision, with each action's value."""
        check_every_action(self._optimal)
        titles = [block.title for block in self.blocks]
        return tuple(combinations.in_chart_order(combinations.combinations(self._optimal), titles))

    @cached_property
    def bets(self) -> tuple[Solution, ...]:
        """Where the only decision is which bet to make: the bets, best first."""
        if self._cells.states:
            return ()
        settled = (bet for bet in self.game.chosen_bets() if not self.shoe.why_unknown(bet.partition))
        solutions = (solve(self.game, self.shoe, bet=bet.name, exact=self.exact) for bet in settled)
        return tuple(sorted(solutions, key=lambda solution: -solution.ev))

    def cost_of(self, cell: Situation, plan: Plan) -> Number:
        """The value lost a round by changing only this cell."""
        ours = self._cells.picks(cell, self.cells[cell])
        picks = self._cells.picks(cell, plan).items()
        changes = {state: pick for state, pick in picks if pick is not None and pick != ours.get(state)}
        return -self._played.gain_from(changes) if changes else self._played.arithmetic.number(0)

    @cached_property
    def _played(self) -> Evaluation:
        return self._evaluate(self.cells)

    @cached_property
    def _optimal(self) -> Evaluation:
        return self._evaluate({})

    def _evaluate(self, plans: Mapping[Situation, Plan]) -> Evaluation:
        strategy = self._cells.strategy(plans)
        return evaluate_bet(self.game, self.shoe, exact=self.exact, strategy=strategy, splits=self.splits)

    def __repr__(self) -> str:
        return f"<Chart of {self.game.name}, {self.shoe}: {len(self.cells)} cells, ev {float(self.ev):+.6f}>"


def evaluations_of(chart: Chart) -> tuple[Evaluation, Evaluation]:
    """For the package's own use: those of the chart's play, and of perfect play."""
    return chart._played, chart._optimal


def basic_strategy(game: Game, shoe: Shoe, *, exact: bool = True, splits: str = "best") -> Chart:
    """The chart with one plan in each cell, which no change of a single cell improves."""
    cells = Cells(model_of(game).graph)
    optimal = evaluate_bet(game, shoe, exact=False, strategy=cells.strategy({}))
    plans = derive_plans(cells, optimal, conventions_of(game).restricted_moves)
    return Chart(game, shoe, plans, exact=exact, splits=splits)
