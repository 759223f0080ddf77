"""Telling what kind of strategy a user has given, and reading it for one table."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.lists import ListLine
from analyzer.engines.plans import Plan, has_limit
from analyzer.rules.chart_vocabulary import OBSERVATIONS
from analyzer.rules.choosing_shoe import game_for, shoe_for
from analyzer.rules.game import Game
from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import ChartFile, ChartLayout, read_layout
from analyzer.strategies.reading.entries import Entry, cells_of
from analyzer.strategies.reading.filling import fill
from analyzer.strategies.reading.functions import (
    observations,
    policy_table,
    read_function,
    refuse_fractions,
    takes,
    with_default,
)
from analyzer.strategies.reading.indices import carried_over, counted_play
from analyzer.strategies.reading.inference.words import name_actions
from analyzer.strategies.reading.lines import cell_text
from analyzer.strategies.reading.lists import read_lines, sheet_of_lines, sheets_of_file
from analyzer.strategies.reading.nested import data_sheet, table_sheet
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.recorded import at_recorded_table, recorded_table
from analyzer.strategies.reading.tables import read_files, read_tables
from analyzer.strategies.strategy import Recorded, Strategy, lists_of
from analyzer.support.errors import ChartError
from analyzer.support.files.frames import is_table, records_of
from analyzer.support.files.parts import Only
from analyzer.support.files.writing import FilePath

GivenStrategy = (
    FilePath | Sequence[FilePath | ListLine] | Strategy | Mapping[Any, Any] | Callable[..., Any] | np.ndarray
)


def read_strategy(
    game: Game,
    strategy: GivenStrategy,
    shoe: Shoe | None = None,
    *,
    only: Only | None = None,
    exact: bool = True,
    layout: ChartLayout | FilePath | None = None,
    save_layout: FilePath | None = None,
    splits: str = "best",
    may_mix: bool = False,
    has_tags: bool = False,
) -> Strategy:
    """Any strategy that a user may give, as a plan for each cell or as lines. The arguments are as for `read_chart`.

    Unless it `may_mix`, one that picks its actions by chance is refused. `has_tags` says that a count was given.
    """
    names, only = file_names(strategy), only or Only()
    shoe_for(game, None)
    if lists_of(game):
        if layout is not None or save_layout is not None:
            raise ChartError(f"A layout is for a chart's cells, and {game.name} is played by a list. Leave it out.")
        return _read_list(game, strategy, shoe, only, exact=bool(exact), splits=splits)
    if layout is not None and not isinstance(layout, ChartLayout):
        layout = read_layout(layout)
    if layout is None and len(names) == 1 and names[0].lower().endswith(".toml"):
        layout = read_layout(names[0])
        names = [str(Path(names[0]).parent / file.name) for file in layout.files]
    files, sheets = read_files(names, layout, only) if names else ([], [])
    recorded = strategy.recorded if isinstance(strategy, Strategy) else recorded_table(game, sheets)
    game, shoe = _table(game, recorded, shoe)
    chart = PartialChart(game, shoe, ", ".join(names) or "The strategy", only, has_tags=has_tags, may_mix=may_mix)
    if is_table(strategy):
        files, sheets = [ChartFile("")], [table_sheet(records_of(strategy, with_index=True), chart.source)]
    elif not names and (table := _as_table(chart, strategy)) is not None:
        refuse_fractions(chart, table)
        files, sheets = [ChartFile("")], [data_sheet(table, chart.source)]
    if sheets:
        plans, counted, layout = read_tables(chart, files, sheets, given=layout, save_to=save_layout)
    elif layout is not None or save_layout is not None:
        raise ChartError("A layout is for files and tables, and this strategy names its own cells. Leave it out.")
    else:
        _read_by_cell(chart, strategy)
        plans = chart.finish()
        counted = (
            carried_over(chart, plans, strategy.counted)
            if isinstance(strategy, Strategy)
            else counted_play(chart, plans)
        )
    return Strategy(
        game,
        shoe,
        plans,
        exact=bool(exact),
        readings=chart.readings,
        layout=layout,
        splits=splits,
        counted=counted,
        recorded=recorded,
        mixes=chart.mixes,
    )


def _table(game: Game, recorded: Recorded | None, shoe: Shoe | None) -> tuple[Game, Shoe]:
    game = at_recorded_table(game, recorded, shoe)
    shoe = shoe_for(game, shoe)
    return game_for(game, shoe), shoe


def _read_list(game: Game, strategy: object, shoe: Shoe | None, only: Only, *, exact: bool, splits: str) -> Strategy:
    """For a game whose hands are too many for cells: files, lines, a chart, or a function that goes by the cards."""
    function = strategy.function if isinstance(strategy, Strategy) else strategy if callable(strategy) else None
    if function and not takes(function, 1):
        raise ChartError(f"A strategy function for {game.name} takes one argument, a PokerSpot.")
    sheets = [sheet for name in file_names(strategy) for sheet in sheets_of_file(name, only)]
    if not (sheets or function):
        sheets = [sheet_of_lines(strategy.lines if isinstance(strategy, Strategy) else strategy, "The strategy")]
    recorded = strategy.recorded if isinstance(strategy, Strategy) else recorded_table(game, sheets)
    game, shoe = _table(game, recorded, shoe)
    lines, readings = ([], []) if function else read_lines(game, sheets)
    return Strategy(game, shoe, {}, exact, readings, splits=splits, recorded=recorded, lines=lines, function=function)


def file_names(strategy: object) -> list[str]:
    """The paths that a strategy is given as. Empty if it is anything but a path or a list of paths."""
    paths = strategy if isinstance(strategy, list | tuple) else [strategy]
    names = [os.fspath(path) for path in paths if isinstance(path, str | os.PathLike)]
    return names if len(names) == len(paths) and not (paths is strategy and _are_lines(names)) else []


def _are_lines(texts: Sequence[str]) -> bool:
    """Whether they are the lines of a list, and not the names of files that are missing."""
    if any(os.path.exists(text) or re.search(r"\.\w+$", text) for text in texts):  # noqa: PTH110
        return False
    return any((" " if len(texts) > 1 else ": ") in text for text in texts)


def _as_table(chart: PartialChart, strategy: object) -> Mapping[Any, Any] | None:
    """The strategy as nested data whose layout must be found, or None if it names its own cells."""
    if isinstance(strategy, Mapping):
        if isinstance(strategy, defaultdict) and (filled := with_default(chart, strategy)):
            return filled
        return None if all(isinstance(key, Situation) for key in strategy) else strategy
    if isinstance(strategy, np.ndarray) and strategy.ndim in (3, 4) and strategy.shape[2] == 2:
        # By total, up card and usable ace: an action, or a value for each action.
        is_gymnasiums = strategy.shape[:3] == OBSERVATIONS and chart.is_by_totals
        states = observations(chart) if is_gymnasiums else np.ndindex(strategy.shape[:3])
        return {(*state[:2], bool(state[2])): strategy[state] for state in states}
    return policy_table(chart, strategy) if callable(strategy) else None


def _read_by_cell(chart: PartialChart, strategy: object) -> None:
    if isinstance(strategy, Strategy) and strategy.mixes:
        raise ChartError("The strategy picks its actions by chance. Give the probabilities that it was read from.")
    if isinstance(strategy, Strategy | Mapping):
        _read_plans(chart, strategy.cells if isinstance(strategy, Strategy) else strategy)
    elif callable(strategy):
        read_function(chart, strategy)
    else:
        raise ChartError(
            f"{' '.join(repr(strategy).split())[:60]} is not a strategy. "
            "Give a file's path, a chart, a mapping or a function."
        )


def _read_plans(chart: PartialChart, plans: Mapping[Situation, Any]) -> None:
    """Fill the chart from a plan or a symbol for each cell. Cells that this game does not have are passed over."""
    symbols = []
    for given, plan in plans.items():
        block, row, column = (chart.labels.written.of(given) if given in chart.cells.keys else given).labels
        entry = Entry("", block=cell_text(block), row=cell_text(row), column=cell_text(column), action=cell_text(plan))
        if isinstance(plan, tuple | list):
            for cell in cells_of(chart, entry):
                chart.set(cell, tuple(move for step in plan for move in _moves_of_step(chart, cell, step)), "")
        elif cells_of(chart, entry):
            symbols.append(entry)
    fill(chart, name_actions(chart, ChartLayout((), ()), symbols, []), symbols)


def _moves_of_step(chart: PartialChart, cell: Situation, step: object) -> Plan:
    """The moves that one word of a plan names. A word that is not understood stays: other rules may have that move."""
    word = str(step)
    if word in chart.moves or has_limit((word,)):
        return (word,)
    moves = chart.read(cell, cell_text(word))
    return (word,) if moves is None else moves
