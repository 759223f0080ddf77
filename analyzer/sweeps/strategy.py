"""How a sweep's hands are played. A strategy is read in the sweep's own process, since a worker may lack its file."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from analyzer.charts.chart import Chart, read_chart
from analyzer.engines import engine_for
from analyzer.engines.many_shoes import FixedPlay
from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.rules.game import Game
from analyzer.solving.grid import Point, RuleGrid
from analyzer.solving.solution import Solution
from analyzer.strategies.reading import GivenStrategy, file_names
from analyzer.support.errors import AnalyzerError, StudyError
from analyzer.sweeps.journal import SPLITS
from analyzer.sweeps.many import fixed_play
from analyzer.sweeps.work import Plays, SweepPlan


class SweptStrategy:
    """The strategy that a sweep was given, at each of its tables. With none, each shoe gets its own best play."""

    def __init__(self, plan: SweepPlan, strategy: GivenStrategy | Solution | None, base_chart: Chart | None) -> None:
        """`base_chart` is the strategy as it was read for the base table."""
        self._plan, self._strategy, self._base_chart = plan, strategy, base_chart
        self._plays = lru_cache(maxsize=1)(self._read)

    def at(self, point: Point) -> Plays | str:
        """How the bets are played at one table, or the message that says why the strategy cannot be played there."""
        if self._strategy is None:
            return {}
        try:
            return self._plays(self._plan.table(point))
        except AnalyzerError as error:
            return str(error)

    def for_journal(self, grid: RuleGrid) -> dict[str, str]:
        """What a journal records of the play, so that a sweep is not resumed under another."""
        if self._strategy is None:
            # A journal that names no split method was made by CDZ-, or has no split at any table.
            splits = self._plan.splits
            goes_unsaid = splits == SplitMethod.CDZ or (splits == DEFAULT_SPLITS and not self._may_split_in(grid))
            return {} if goes_unsaid else {SPLITS: splits}
        digest = hashlib.sha256()
        for path in filter(Path.is_file, map(Path, file_names(self._strategy))):  # A named pipe would wait for ever.
            digest.update(path.read_bytes())
        for play in self._plays(self._plan.table({})).values():
            digest.update(play.actions if isinstance(play, FixedPlay) else self._in_words().encode())
        return {"strategies": digest.hexdigest()}

    def notes(self) -> Iterator[str]:
        """What the sweep's output says of the play."""
        if self._strategy is not None:
            yield "Every shoe is played by the strategy that was given."
            yield from self._base_chart.readings if self._base_chart else ()
        elif self._plan.splits != DEFAULT_SPLITS and self._may_split({}):
            yield SplitMethod(self._plan.splits).in_words

    def _in_words(self) -> str:
        """A list is known by its lines, and a function by its value at the base table."""
        played = self._base_chart.solution if self._base_chart else self._strategy
        assert isinstance(played, Solution)
        return f"{self._base_chart.lines if self._base_chart else ''} {float(played.ev):.12f}"

    def _read(self, game: Game) -> Plays:
        """A chart is read anew for each table, since other rules may allow moves that the base's do not."""
        plan, solution = self._plan, self._strategy
        if self._base_chart and game.rules == plan.game.rules:
            solution = self._base_chart.solution
        elif not isinstance(solution, Solution):
            assert solution is not None
            if pipes := [name for name in file_names(solution) if not Path(name).is_file()]:
                raise StudyError(f"{pipes[0]} can be read only once, and other rules need it again. Save it as a file.")
            solution = read_chart(game.as_stated(), solution, plan.shoe, exact=False).solution
        return {bet: play for bet in plan.bets if (play := fixed_play(game, bet, solution))}

    def _may_split_in(self, grid: RuleGrid) -> bool:
        """It tries the base table, the last one, and each value of a rule whose values are a short list."""
        options = self._plan.game.options()
        listed = {name: values for name, values in grid.axes.items() if name in options and options[name].values()}
        one_rule_changed = ({name: value} for name, values in listed.items() for value in values)
        return any(map(self._may_split, [{}, grid.point(grid.size - 1), *one_rule_changed]))

    def _may_split(self, point: Point) -> bool:
        return engine_for(self._plan.table(point), splits=self._plan.splits).may_split
