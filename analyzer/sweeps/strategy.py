"""How a sweep's hands are played. A strategy is read here, since a worker may not have its file."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from analyzer.charts.chart import Chart, read_chart
from analyzer.engines.shoe.model import model_of
from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.rules.game import Game
from analyzer.solving.solution import Solution
from analyzer.strategies.reading import GivenStrategy, file_names
from analyzer.support.errors import AnalyzerError, StudyError
from analyzer.sweeps.grid import RuleGrid
from analyzer.sweeps.journal import SPLITS
from analyzer.sweeps.many import fix_strategy
from analyzer.sweeps.work import BetPlay, SweepPlan


class SweptStrategy:
    """With no `strategy`, each shoe gets its own best play."""

    def __init__(self, plan: SweepPlan, strategy: GivenStrategy | Solution | None, base_chart: Chart | None) -> None:
        """`base_chart` is the strategy as it was read for the base table."""
        self._plan, self._strategy, self._base_chart = plan, strategy, base_chart
        self._plays = lru_cache(maxsize=1)(self._read)

    def at(self, point: Mapping[str, Any]) -> Mapping[str, BetPlay] | str:
        """By bet. A chart is read anew for each table, which may allow moves that the base does not."""
        if self._strategy is None:
            return {}
        try:
            return self._plays(self._plan.table(point))
        except AnalyzerError as error:
            return str(error)

    def _read(self, game: Game) -> dict[str, BetPlay]:
        plan, solution, plays = self._plan, self._strategy, {}
        if self._base_chart and game.rules == plan.game.rules:
            solution = self._base_chart.solution
        elif not isinstance(solution, Solution):
            assert solution is not None
            if pipes := [name for name in file_names(solution) if not Path(name).is_file()]:
                raise StudyError(f"{pipes[0]} can be read only once, and other rules need it again. Save it as a file.")
            solution = read_chart(game.as_stated(), solution, plan.shoe, exact=False).solution
        for bet in plan.bets:
            model, choices = fix_strategy(game, bet, solution, plan.splits)
            plays[bet] = BetPlay(model.graph.split_method.value, choices)
        return plays

    def _may_split(self, point: Mapping[str, Any]) -> bool:
        return bool(model_of(self._plan.table(point), splits=self._plan.splits).graph.hand_edges)

    def about(self, grid: RuleGrid) -> dict[str, str]:
        """For the journal. One that names no method was made by CDZ-, or has no split in any table."""
        if self._strategy is None:
            splits, options = self._plan.splits, self._plan.game.options()
            listed = {name: values for name, values in grid.axes.items() if name in options and options[name].values()}
            points = ({name: value} for name, values in listed.items() for value in values)
            is_idle = splits == DEFAULT_SPLITS and not any(
                map(self._may_split, [{}, grid.point(grid.size - 1), *points])
            )
            return {} if splits == SplitMethod.CDZ or is_idle else {SPLITS: splits}
        digest = hashlib.sha256()
        for path in filter(Path.is_file, map(Path, file_names(self._strategy))):  # A named pipe would wait for ever.
            digest.update(path.read_bytes())
        for play in self._plays(self._plan.table({})).values():
            digest.update(b"" if play.choices is None else play.choices.tobytes())
        return {"strategies": digest.hexdigest()}

    def notes(self) -> Iterator[str]:
        if self._strategy is not None:
            yield "Every shoe is played by the strategy that was given."
            yield from self._base_chart.readings if self._base_chart else ()
        elif self._plan.splits != DEFAULT_SPLITS and self._may_split({}):
            yield SplitMethod(self._plan.splits).in_words
