"""`sweep`: solving many tables, or many shoes, and comparing each with one base."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.rules.wording import source_digest
from analyzer.solving.grid import DECKS, RuleGrid, read_grid, rules_at, varied_decks_argument, vary_example
from analyzer.solving.question import ask
from analyzer.solving.solution import Solution
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import AnalyzerError, ShoeError, StudyError, argument, is_on_the_command_line
from analyzer.support.files.parts import Only
from analyzer.support.numbers import Number
from analyzer.support.progress import Progress, advance, notices
from analyzer.support.results import Displayed
from analyzer.sweeps.journal import ARITHMETIC, BASE_RESULTS, RULES, VARIED, Journal, JournalRow, rules_text
from analyzer.sweeps.shoes import ListedShoe, read_shoes
from analyzer.sweeps.strategy import SweptStrategy
from analyzer.sweeps.work import Chunk, Result, SweepPlan, solve_chunks, solver_version
from analyzer.sweeps.workers import workers

#: A task is long enough to hide the cost of sending it, and short enough that a kill loses little.
_SECONDS_IN_A_TASK, _MOST_ROWS_IN_A_TASK = 0.25, 500
#: New rules must be prepared anew, which takes far longer than the base row's time would suggest.
_MOST_TABLES_IN_A_TASK = 8
#: With so many tasks each, the cores finish at about the same time.
_LEAST_TASKS_FOR_A_CORE = 16


class SweepRow(NamedTuple):
    """One table of a sweep, on one shoe."""

    #: The values of what is varied, and of every rule.
    varied: Mapping[str, Any]
    rules: Mapping[str, Any]
    #: None if the row's shoe could not be read.
    shoe: Shoe | None
    #: For a listed shoe: its line from 1, and whatever its row held besides counts.
    line: int | None
    label: str
    #: By bet: its expected value, and that value less the base's.
    bets: Mapping[str, Number]
    differences: Mapping[str, Number]
    #: By bet that has no value here: why. With an `error`, no bet has one.
    left_out: Mapping[str, str]
    error: str | None
    #: The most that running out of cards could move one of its values. None if it cannot happen.
    run_out_bound: float | None = None


class _Rows:
    """A sweep's rows as its journal numbers them: table by table, and within each table shoe by shoe."""

    def __init__(self, plan: SweepPlan, grid: RuleGrid, shoes: int, journal: Journal) -> None:
        self.plan, self.grid, self.shoes, self.journal = plan, grid, shoes, journal

    def __len__(self) -> int:
        return self.grid.size * (self.shoes or 1)

    def __iter__(self) -> Iterator[JournalRow]:
        return self.journal.rows(len(self), self.shoes)

    def by_point(self, rows: Iterable[JournalRow]) -> Iterator[tuple[dict[str, Any], Iterator[JournalRow]]]:
        """The rows of each table in turn, with that table's point of the grid."""
        for table, some in groupby(rows, lambda row: row.number // (self.shoes or 1)):
            yield self.grid.point(table), some

    def tasks(self, size: int, strategy: SweptStrategy) -> Iterator[list[Chunk]]:
        """The rows that are still to be solved, `size` to a task."""
        waiting = (row for row in self if row.result is None)
        while rows := list(islice(waiting, size)):
            yield [
                Chunk(self.plan, point, [(row.number, row.entry) for row in some], strategy.at(point))
                for point, some in self.by_point(rows)
            ]


class Sweep(Displayed):
    """Made by `sweep`. Iterate over it for the rows, which stay on disk until then."""

    def __init__(self, rows: _Rows, base: Result, notes: list[str]) -> None:
        plan = rows.plan
        self.game, self.shoe, self.exact, self.bets = plan.game, plan.shoe, plan.exact, plan.bets
        #: By rule, or "decks": the values that it takes.
        self.varied = rows.grid.axes
        #: How many shoes were listed, or 0.
        self.shoes = rows.shoes
        #: By bet: its expected value under the base rules, from the base shoe.
        self.base: Mapping[str, Number] = _values(base)
        #: The most that running out of cards could move one of the base's values.
        self.run_out_bound: float | None = base.get("run_out_bound")
        self.notes = tuple(notes)
        #: How split hands are played in perfect play.
        self.splits = plan.splits
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def failed(self) -> int:
        """How many rows have an error."""
        return self._rows.journal.failed

    def __iter__(self) -> Iterator[SweepRow]:
        for point, rows in self._rows.by_point(self._rows):
            rules = {**self.game.rules, **rules_at(point)}
            yield from (self._row(point, rules, row.entry, row.result or {}) for row in rows)

    def discard(self) -> None:
        """Delete the journal, and with it the rows, once they have been saved."""
        self._rows.journal.remove()

    def _row(self, point: dict[str, Any], rules: dict[str, Any], entry: ListedShoe | None, result: Result) -> SweepRow:
        try:
            shoe = self._rows.plan.shoe_at(point, entry)
        except AnalyzerError:
            shoe = None
        values = _values(result)
        return SweepRow(
            varied=point,
            rules=rules,
            shoe=shoe,
            line=entry.line if entry else None,
            label=entry.label if entry else "",
            bets=values,
            differences={bet: value - self.base[bet] for bet, value in values.items() if bet in self.base},
            left_out=result.get("left_out", {}),
            run_out_bound=result.get("run_out_bound"),
            error=result.get("error"),
        )

    def __repr__(self) -> str:
        return f"<Sweep of {self.game.name}: {len(self):,} rows>"


def _values(result: Result) -> dict[str, Number]:
    """By bet: the value that the journal keeps as a float or as a fraction's text."""
    return {bet: Fraction(value) if isinstance(value, str) else value for bet, value in result.get("bets", {}).items()}


@public
def sweep(
    game: Game,
    shoe: Shoe | None = None,
    *,
    vary: Mapping[str, Any] | None = None,
    shoes: Any = None,
    bet: str | None = None,
    exact: bool = True,
    jobs: int = 1,
    cluster: str | None = None,
    journal: str | os.PathLike[str] | None = None,
    restart: bool = False,
    strategy: GivenStrategy | Solution | None = None,
    only: object = None,
    splits: str = "best",
    progress: Progress | None = None,
) -> Sweep:
    """Solve every combination of the values in `vary` (by rule, or "decks"), on each of `shoes` if they are given.

    `shoes` is a file, or shoes or rows of counts. `game` and `shoe` are the base. Finished rows are kept in the file
    `journal`, and the same call with the same journal goes on from them. Each shoe is played perfectly, or by
    `strategy`, which is as for `solve_many`.
    """
    chart, picks = None if isinstance(strategy, Solution) else strategy, Only(only)
    base_table = ask(
        game, shoe, bet=bet, strategy=chart, only=picks, exact=exact, splits=splits, jobs=jobs, lists_bets=True
    )
    game, shoe, jobs = base_table.game, base_table.shoe, base_table.jobs
    if cluster is not None and jobs != 1:
        raise StudyError(f"A cluster has its own cores. Leave out {argument('jobs')} or {argument('cluster')}.")
    grid = read_grid(game, shoe, vary or {})
    if not grid.axes and shoes is None:
        raise StudyError(
            f"A sweep needs something to vary. Give {vary_example()}, a rule's values, or "
            f"{argument('shoes=', '--shoes FILE')}."
        )
    if DECKS in grid.axes and shoes is not None:
        raise ShoeError(
            f"{varied_decks_argument()} and {argument('shoes')} both say what the shoes are. Give one of them."
        )
    plan = SweepPlan(
        run=os.urandom(8).hex(),
        version=solver_version(),
        game=game,
        shoe=shoe,
        bets=(),
        exact=base_table.exact,
        splits=base_table.splits,
        from_command_line=is_on_the_command_line(),
    )
    plan = replace(plan, bets=_bets(plan, grid, bet))
    played = SweptStrategy(plan, strategy, Chart.of(base_table.strategy) if base_table.strategy else None)
    base, seconds = _solve_base(plan, played)

    opened, notes = Journal(None if journal is None else Path(journal)), list[str]()
    try:
        count, digest = (0, "") if shoes is None else opened.keep_shoes(read_shoes(shoes, game, picks, notes))
        picks.refuse_unknown()
        if shoes is not None and not count:
            raise ShoeError("The list of shoes is empty. Give at least one.")
        defaults = {name: str(option.default) for name, option in game.options().items()}
        opened.begin(played.for_journal(grid) | _about(plan, grid, digest, base), defaults, restart)
        rows = _Rows(plan, grid, count, opened)
        _finish(rows, played, seconds, jobs=jobs, cluster=cluster)
    except BaseException:
        _close(opened)
        raise
    return Sweep(rows, base, [*notes, *played.notes()])


def _close(journal: Journal) -> None:
    """After a failure: keep the journal only if it has rows to resume from."""
    try:
        empty = not journal.done
    except StudyError:
        empty = False
    if empty:
        journal.remove()
    journal.close()


def _bets(plan: SweepPlan, grid: RuleGrid, bet: str | None) -> tuple[str, ...]:
    """The bets chosen at the base, first and last tables, since varying a side bet's payout asks for that bet."""
    games = (plan.game, plan.table(grid.point(0)), plan.table(grid.point(grid.size - 1)))
    return tuple(dict.fromkeys(each.name for game in games for each in game.chosen_bets(bet)))


def _solve_base(plan: SweepPlan, strategy: SweptStrategy) -> tuple[Result, float]:
    """The base table's result, and the seconds that a row takes.

    The first of two solves compiles the kernels, once for all the workers. The second is timed.
    """
    for _ in range(2):
        start = time.perf_counter()
        ((_, base),) = solve_chunks([Chunk(plan, {}, [(0, None)], strategy.at({}))])
    if "error" in base:
        raise AnalyzerError(f"The sweep's base table cannot be solved. {base['error']}")
    return base, time.perf_counter() - start


def _about(plan: SweepPlan, grid: RuleGrid, shoes: str, base: Result) -> dict[str, str]:
    """What the journal records of the question, so that only the same one resumes it. `shoes` is their digest."""
    game = plan.game
    rules = {name: str(value) for name, value in game.rules.items()}
    return {
        RULES: rules_text(f"{type(game).__name__} {source_digest(game)}", rules),
        VARIED: str({name: list(map(str, values)) for name, values in grid.axes.items()}),
        "shoes": f"{plan.shoe} {shoes}",
        "bets": str(plan.bets),
        ARITHMETIC: str(plan.exact),
        BASE_RESULTS: str([f"{float(value):.10f}" for value in _values(base).values()]),
    }


def _finish(rows: _Rows, strategy: SweptStrategy, seconds: float, *, jobs: int, cluster: str | None) -> None:
    """Solve the rows that the journal lacks. One takes about `seconds`."""
    journal, done, total = rows.journal, rows.journal.done, len(rows)
    if done:
        notices.warning(f"Resuming: {done:,} of {total:,} rows are already in {journal.path}.")
    if done == total:
        return
    advance(done, total)
    most = _MOST_ROWS_IN_A_TASK if rows.shoes else _MOST_TABLES_IN_A_TASK
    with workers(jobs, cluster) as pool:
        for_even_load = (total - done) // (_LEAST_TASKS_FOR_A_CORE * pool.cores)
        size = max(1, min(most, int(_SECONDS_IN_A_TASK / seconds), for_even_load))
        for solved in pool.each(solve_chunks, rows.tasks(size, strategy)):
            journal.record(solved)
            done += len(solved)
            advance(done, total)
