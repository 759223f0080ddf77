"""Valuing someone's strategy, and ranking its wrong cells."""

from dataclasses import dataclass
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.display import Displayed
from analyzer.files.layouts import FilePath
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.steps import Situation
from analyzer.solver import solution
from analyzer.solver.solution import Solution
from analyzer.solver.weighing import Number
from analyzer.strategy.chart import Chart, chart
from analyzer.strategy.chart_layout import ChartLayout
from analyzer.strategy.reading import Strategy, read_chart


class Mistake(NamedTuple):
    situation: Situation
    played: str
    best: str
    #: The value lost a round by changing only this cell of our own chart.
    cost: Number


@dataclass(frozen=True)
class Grade(Displayed):
    graded: Chart
    ours: Chart
    #: Dearest first.
    mistakes: tuple[Mistake, ...]

    @property
    def ev(self) -> Number:
        return self.graded.ev

    @property
    def optimal_ev(self) -> Number:
        return self.ours.optimal_ev

    @property
    def layout(self) -> ChartLayout | None:
        return self.graded.layout


def grade(
    game: Game,
    strategy: Strategy,
    shoe: Shoe | None = None,
    *,
    exact: bool = True,
    layout: ChartLayout | FilePath | None = None,
    save_layout: FilePath | None = None,
    splits: str = "cdz",
) -> Grade:
    """What a strategy costs, cell by cell. It is given as for `read_chart`."""
    graded = read_chart(game, strategy, shoe, exact=exact, layout=layout, save_layout=save_layout, splits=splits)
    ours = chart(game, shoe, exact=exact, splits=splits)
    mistakes = [
        Mistake(cell, graded.symbol(cell), ours.symbol(cell), cost)
        for cell, plan in graded.cells.items()
        if cell in ours.cells and (cost := ours.cost_of(cell, plan)) > (0 if exact else 1e-15)
    ]
    return Grade(graded, ours, tuple(sorted(mistakes, key=lambda mistake: (-mistake.cost, mistake.situation))))


def solve(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    exact: bool = True,
    strategy: Strategy | None = None,
    splits: str = "cdz",
) -> Solution:
    """A bet's value: the default bet on the game's own shoe, played perfectly, unless told otherwise.

    `strategy` is given as for `read_chart`, and applies to the default bet.
    """
    shoe = shoe_for(game, shoe)
    if strategy is not None and game.bet(bet) is game.bet():
        return read_chart(game, strategy, shoe, exact=exact, splits=splits).solution
    return solution.solve(game, shoe, bet=bet, exact=exact, splits=splits)
