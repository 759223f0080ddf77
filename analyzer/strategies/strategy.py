"""A strategy as data: plans for a chart's cells and perhaps indices, or ordered lines. `Chart` adds their worth."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.cells import Cells, Mixes
from analyzer.engines.interface import Policy, Solved
from analyzer.engines.lists import ListLine, Lists
from analyzer.engines.plans import Plan
from analyzer.engines.splits import SplitMethod
from analyzer.rules.game import Game
from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import ChartLayout
from analyzer.strategies.deviations import CountedPlay, Deviation, plan_at
from analyzer.support.results import LazyResult


class Recorded(NamedTuple):
    """The table that a chart's file says it was made for, as it is written there."""

    source: str
    #: The name of the game that it was read for.
    game: str
    rules: Mapping[str, object]
    shoe: str


def lists_of(game: Game) -> Lists | None:
    """The engine's lists, if the default bet's strategy is ordered lines. None if it is a chart's cells."""
    engine = engine_for(game)
    return engine.lists if engine.has("lists") else None


class Strategy(LazyResult):
    """How the game's default bet is played at one table."""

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
        lines: Sequence[ListLine] = (),
        function: Callable[..., Any] | None = None,
        mixes: Mixes | None = None,
    ) -> None:
        self.game, self.shoe, self.exact = game, shoe, exact
        #: How perfect play, which the chart is measured against, plays split hands.
        self.splits: str = SplitMethod.read(splits).value
        #: The moves of each cell that can arise, in order of preference. An offer that is declined has none.
        self.cells: Mapping[Situation, Plan] = MappingProxyType(dict(plans))
        #: For the cells whose play is picked by chance: each move's chance. `cells` then has the likeliest.
        self.mixes: Mixes = dict(mixes or {})
        #: Where hands are too many for cells: the lines of its lists in order, or else the function that plays them.
        self.lines, self.function = tuple(lines), function
        #: For a chart that was read: what had to be assumed.
        self.readings = tuple(readings)
        #: For a chart that was read from files or a table: how they were understood.
        self.layout = layout
        #: For a chart with indices. Its `cells` and its values are those of its play with no count.
        self.counted = counted
        #: For a chart that was read from one of our own files. As a strategy it then stands for that file.
        self.recorded = recorded

    @property
    def deviations(self) -> Mapping[Situation, Sequence[Deviation]]:
        return self.counted.deviations if self.counted else {}

    def plan_at(self, cell: Situation, count: int) -> Plan:
        """The cell's plan at a rounded count: that of an index which applies there, or else its usual one."""
        return plan_at(count, self.cells[cell], self.deviations.get(cell, ()))

    def with_indices(self, counted: CountedPlay) -> Self:
        return self.of(self, counted)

    @classmethod
    def of(cls, other: "Strategy", counted: CountedPlay | None = None) -> Self:
        """A copy of a strategy as this class, such as a `Chart`. It has other indices if they are given."""
        return cls(
            other.game,
            other.shoe,
            other.cells,
            other.exact,
            other.readings,
            other.layout,
            other.splits,
            counted=counted or other.counted,
            recorded=other.recorded,
            lines=other.lines,
            function=other.function,
            mixes=other.mixes,
        )

    @property
    def policy(self) -> Policy:
        """For the package's own use: its action at each of the engine's decisions, with no count."""
        return self._policy

    @property
    def solved(self) -> Solved:
        """For the package's own use: the default bet, played so."""
        return self._solved

    @cached_property
    def _policy(self) -> Policy:
        if (lists := lists_of(self.game)) is None:
            return {**self._cells.policy(self.cells), **self._cells.mixed_policy(self.mixes)}
        return lists.policy_of_function(self.function) if self.function else lists.policy(self.lines)

    @cached_property
    def _solved(self) -> Solved:
        return engine_for(self.game, splits=self.splits).solve(self.shoe, exact=self.exact, policy=self.policy)

    @cached_property
    def _cells(self) -> Cells:
        return Cells(engine_for(self.game, splits=self.splits))
