"""Reading files and tables from start to end."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from analyzer.engines.plans import Plan
from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import OFFERS, ChartFile, ChartLayout, TableLayout
from analyzer.strategies.deviations import CountedPlay
from analyzer.strategies.reading.describing import describe_tables, describe_unused, describe_words
from analyzer.strategies.reading.entries import all_entries, header_of, lines_of
from analyzer.strategies.reading.filling import fill
from analyzer.strategies.reading.indices import counted_play
from analyzer.strategies.reading.inference.inferring import infer_layout
from analyzer.strategies.reading.lines import Sheet
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.refusal import refusal
from analyzer.strategies.reading.sources import read_sheets
from analyzer.support.errors import ChartError, argument, first_few
from analyzer.support.files.layouts import open_keys, save_layout_text
from analyzer.support.files.parts import MOST_NAMED, Only
from analyzer.support.files.writing import FilePath

#: The plan of each cell, any indices, and the layout that was followed.
Read = tuple[dict[Situation, Plan], CountedPlay | None, ChartLayout]


def read_files(names: Sequence[str], layout: ChartLayout | None, only: Only) -> tuple[list[ChartFile], list[Sheet]]:
    """Each file with the separator that it was read by, and all their sheets."""
    files = _files_of(layout, names) if layout else [ChartFile(name) for name in names]
    sheets = []
    for number, file in enumerate(files, 1):
        for sheet in read_sheets(file.name, only, file.separator):
            lines, name = sheet.lines, Path(file.name).name
            if len(files) > 1:
                lines = [line._replace(place=f"{line.place} of {name}") for line in lines]
            sheets.append(sheet._replace(file=number, lines=lines))
        files[number - 1] = file._replace(separator=sheets[-1].separator)
    return files, sheets


def _files_of(layout: ChartLayout, names: Sequence[str]) -> list[ChartFile]:
    """The files in the layout's order: by their names if it has the same ones, and otherwise as they were given."""
    if len(names) != len(layout.files):
        raise ChartError(
            f"The layout is of {len(layout.files)} file(s), not {len(names)}. Give the files that it names."
        )
    by_name, known = {Path(name).name: name for name in names}, [Path(file.name).name for file in layout.files]
    ordered = [by_name[name] for name in known] if sorted(by_name) == sorted(known) else names
    return [file._replace(name=name) for file, name in zip(layout.files, ordered, strict=True)]


def read_tables(
    chart: PartialChart,
    files: Sequence[ChartFile],
    sheets: Sequence[Sheet],
    *,
    given: ChartLayout | None,
    save_to: FilePath | None,
) -> Read:
    """Fill the chart from these sheets, by the layout that is `given` or else by one that is inferred.

    The chart's `readings` then say how the sheets were understood. The layout is saved to `save_to`, even on a refusal.
    """
    layout = given.but(files=tuple(files)) if given else infer_layout(chart, files, sheets)
    if given:
        for number, table in enumerate(layout.tables, 1):
            _check_table(chart, table, sheets, f"Table {number} of the layout")
    made_for = next((sheet.made_for for sheet in sheets if sheet.made_for not in ("", chart.game.name)), "")
    reasons, chart.readings = chart.readings, []
    saved = "" if save_to is None else _save(layout, save_to)
    try:
        chart.raise_problems()
        fill(chart, layout, entries := all_entries(chart, layout, sheets))
        if entries and all(entry.at_count is not None for entry in entries):
            chart.take_ours()
        plans = chart.finish()
        counted = counted_play(chart, plans, sheets, entries)
    except ChartError as error:
        if made_for:
            raise ChartError(
                f"{chart.source} is a chart for {made_for}. Name that game, or give another chart."
            ) from None
        raise refusal(chart, layout, sheets, str(error), saved) from None
    about_the_layout = [
        *dict.fromkeys(note for sheet in sheets for note in sheet.notes),
        *describe_tables(layout, sheets),
        *(describe_words(layout) if given else reasons),
        *describe_unused(chart.labels, layout, sheets),
    ]
    if made_for:
        about_the_layout.append(f"The file was made for {made_for}.")
    chart.readings = about_the_layout + chart.readings
    return plans, counted, layout


def _check_table(chart: PartialChart, table: TableLayout, sheets: Sequence[Sheet], name: str) -> None:
    """Refuse a table of a given layout that cannot be followed, or that was made for a file that has changed since."""
    if not lines_of(table, sheets):
        raise ChartError(f"{name} has no lines in {chart.source}. Fix its file, sheet or lines.")
    has_hand = table.has("row") or table.has("cards") or table.labels
    has_action = table.has("action") or table.across
    if table.is_open or not (table.block == OFFERS or (has_hand and has_action)):
        raise ChartError(f"{name} does not say where the hand and the action are. Give its fields row and action.")
    if table.block not in ("", OFFERS) and not chart.labels.block_named(table.block):
        blocks = ", ".join(map(repr, dict.fromkeys([*chart.labels.blocks, "hard", "soft", "pair", "surrender"])))
        raise ChartError(f"{name} has the block {table.block!r}. Choose from: {blocks}.")
    found = header_of(table, sheets).cells[table.first_cell - 1 :][: len(table.headers)]
    if table.headers and sorted(found) == sorted(table.headers) and found != list(table.headers):
        raise ChartError(f"{name} has its headers in another order than the file. Fix them, or take out header_line.")


def _save(layout: ChartLayout, path: FilePath) -> str:
    """Write the layout, naming its files from there so that it can stand for them. Gives the advice for a refusal."""
    files = list(layout.files)
    for at, file in enumerate(files):
        with suppress(ValueError):  # There is no relative path to another drive.
            if file.name:
                files[at] = file._replace(name=Path(os.path.relpath(file.name, Path(path).parent)).as_posix())
    save_layout_text(text := str(layout.but(files=tuple(files))), path)
    left = [f"{line} ({key})" for line, key in open_keys(text).items()]
    what = f"fill in line {first_few(left, MOST_NAMED)} of" if left else "correct"
    return f" Or {what} {path}, and give it with {argument('layout')}."
