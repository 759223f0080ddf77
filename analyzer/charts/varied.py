"""The charts of several tables, which differ in a few choices such as the decks or a rule."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from analyzer.cards.shoe import Shoe
from analyzer.rules.game import Game
from analyzer.solving.grid import read_grid, rules_at, shoe_at, vary_example
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_VARIED_CHARTS
from analyzer.support.progress import Progress, advance, listening

if TYPE_CHECKING:
    from analyzer.charts.chart import Chart


class Charts:
    """Made by `chart` with `vary`. A chart takes much memory, so each is worked out when it is asked for."""

    def __init__(
        self,
        game: Game,
        shoe: Shoe,
        vary: object,
        chart_at: "Callable[[Game, Shoe], Chart]",
        progress: Progress | None = None,
    ) -> None:
        grid = read_grid(game, shoe, vary)
        if not grid.axes:
            raise StudyError(f"Nothing is varied. Give {vary_example()}, or leave {argument('vary')} out.")
        if grid.size > MOST_VARIED_CHARTS:
            raise StudyError(
                f"That makes {grid.size:,} charts, and the most is {MOST_VARIED_CHARTS:,}. Give {argument('vary')} "
                "fewer values."
            )
        self.game, self.shoe, self._chart_at, self._progress = game, shoe, chart_at, progress
        #: By rule, or "decks": the values that it takes.
        self.varied = grid.axes
        #: For each chart in turn: the values of what is varied.
        self.tables = tuple(map(grid.point, range(grid.size)))

    def __len__(self) -> int:
        return len(self.tables)

    def __getitem__(self, number: int) -> "Chart":
        point = self.tables[number]
        game = self.game.with_rules(**rules_at(point))
        with listening(None):  # Progress is counted in charts, and not within them.
            return self._chart_at(game, shoe_at(game, self.shoe, point))

    def __iter__(self) -> "Iterator[Chart]":
        return map(self.__getitem__, self.numbers())

    def numbers(self) -> Iterator[int]:
        """Each chart's number in turn, with the progress told as they are taken."""
        tell = self._progress or advance
        for number in range(len(self)):
            tell(number, len(self))
            yield number
        tell(len(self), len(self))

    def __repr__(self) -> str:
        return f"<Charts of {self.game.name}: {len(self):,} tables, by {', '.join(self.varied)}>"
