"""A layout in words, so that the user can check how his files were understood."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from analyzer.output.spelling import capitalised
from analyzer.strategies.chart_layout import (
    KICKER,
    LOW_TOTAL,
    OFFERS,
    ONLY,
    TOTAL,
    ChartLayout,
    TableLayout,
    write_ranges,
)
from analyzer.strategies.reading.entries import header_of, lines_of, sheet_of, unused_lines
from analyzer.strategies.reading.labels import Labels
from analyzer.strategies.reading.lines import Line, Sheet
from analyzer.support.errors import first_few
from analyzer.support.files.parts import MOST_NAMED

_FIELDS = {
    "block": "the block",
    "row": "the hand",
    "cards": "the hand's cards",
    "soft": "whether it is soft",
    "hard": "whether it is hard",
    "pair": "whether it is a pair",
    "column": "the up card",
    "action": "the action",
    "value": "its value",
    "index": "the index",
    "otherwise": "the play at other counts",
    "can_double": "whether it may double",
    "surrender": "whether to surrender",
    "split": "whether to split",
    "double": "whether to double",
}
_ACROSS = {"column": "a grid with a row for each hand", "row": "a grid with a column for each hand"}
_SOFT_BY = {KICKER: "soft hands go by the card beside the ace", LOW_TOTAL: "soft totals count the ace as 1"}


def describe_tables(layout: ChartLayout, sheets: Sequence[Sheet]) -> Iterator[str]:
    """A sentence for each table: where it is, its shape, and where its fields are."""
    for table in layout.tables:
        sheet, lines = sheet_of(table, sheets), lines_of(table, sheets)
        if lines:
            where = f"{_span(sheet, lines)}{_sheet_and_file(layout, sheet, sheets)}"
            yield f"{capitalised(where)}: {'; '.join(_facts(table, sheet))}."


def describe_words(layout: ChartLayout) -> Iterator[str]:
    """A sentence for each of the layout's tables of words."""
    named = {"Actions": layout.actions, "Actions of pairs": layout.pair_actions, "Blocks": layout.blocks}
    for name, words in (named | {"Rows": layout.rows, "Columns": layout.columns}).items():
        if words:
            told = ", ".join(f"{word!r} is {meaning or 'passed over'}" for word, meaning in words.items())
            yield f"{name}, by the layout: {told}."


def describe_unused(labels: Labels, layout: ChartLayout, sheets: Sequence[Sheet]) -> Iterator[str]:
    """A sentence for each sheet on the lines that were not used, other than blocks' titles and the key."""

    def is_title(sheet: Sheet, line: Line) -> bool:
        blocks = (table.block for table in layout.tables if table.block)
        return not sheet.nested and labels.block_named(line.text) in blocks

    def is_key(line: Line) -> bool:
        return any(f"{word} =" in line.remark for word in layout.actions)

    for sheet in sheets:
        lines = unused_lines(layout.tables, sheet)
        if not (lines := [line for line in lines if not (is_title(sheet, line) or is_key(line))]):
            continue
        listed = f"{first_few(_places(sheet, lines), MOST_NAMED)}{_sheet_and_file(layout, sheet, sheets)}"
        yield f"Taken for titles, remarks or other tables, and not used: {listed}."


def _places(sheet: Sheet, lines: Sequence[Line]) -> list[str]:
    """Where these lines are: as ranges of numbers, or in nested data by their first keys."""
    if sheet.nested:
        return list(dict.fromkeys(line.place.partition(" > ")[0] for line in lines))
    blank = {line.number for line in sheet.lines if line.is_blank}
    numbers = {line.number for line in lines}
    # A blank line does not end a range.
    numbers |= {number + 1 for number in numbers if number + 1 in blank and number + 2 in numbers}
    return [f"{_unit(sheet)}{'s' if '-' in part else ''} {part}" for part in write_ranges(sorted(numbers)).split(", ")]


def _unit(sheet: Sheet) -> str:
    if sheet.nested:
        return "entry"
    return "row" if sheet.title else "line"


def _span(sheet: Sheet, lines: Sequence[Line]) -> str:
    if len(lines) == 1:
        return lines[0].place if sheet.nested else f"{_unit(sheet)} {lines[0].number}"
    return f"{'entries' if sheet.nested else _unit(sheet) + 's'} {lines[0].number}-{lines[-1].number}"


def _sheet_and_file(layout: ChartLayout, sheet: Sheet, sheets: Sequence[Sheet]) -> str:
    """Words like " of sheet 'Hard' of chart.xlsx", as far as they are needed to tell the sheet from others."""
    title = f" of sheet {sheet.title!r}" if sum(other.file == sheet.file for other in sheets) > 1 else ""
    return title + (f" of {Path(sheet.name).name}" if len(layout.files) > 1 else "")


def _facts(table: TableLayout, sheet: Sheet) -> Iterator[str]:
    if table.block == OFFERS:
        yield "whether an offer is taken"
        return
    shape = _ACROSS.get(table.across, "a list of index plays" if table.has("index") else "a list of cells")
    yield f"{shape}, for the block {table.block!r}" if table.block else shape
    header = header_of(table, [sheet])
    if table.across not in _ACROSS or len(table.fields) > 1:
        for name, positions in table.fields.items():
            names = [repr(header.at(at)) if header.at(at) else f"position {at}" for at in positions]
            yield f"{_FIELDS[name]} {'are' if name == 'cards' else 'is'} at {' and '.join(names)}"
    if table.pattern:
        yield f"keys are like {table.pattern!r}"
    yield from _facts_of_values(table)
    yield from _facts_of_rows(table)


def _facts_of_values(table: TableLayout) -> Iterator[str]:
    if table.across == "action":
        yield f"the values are of {', '.join(filter(None, table.headers))}"
    if table.values_of:
        yield f"the values are of {table.values_of}"
    if table.across == "action" or table.values_of or table.has("value"):
        yield "the allowed action with the highest value is played"


def _facts_of_rows(table: TableLayout) -> Iterator[str]:
    if table.soft_by in _SOFT_BY:
        yield _SOFT_BY[table.soft_by]
    if table.pairs_by == TOTAL:
        yield "pairs go by their totals"
    for at, word in table.only.items():
        where = f"for {{{ONLY}}}" if at == table.key and table.has(ONLY) else f"at position {at}"
        yield f"only lines with {word!r} {where} are read"
