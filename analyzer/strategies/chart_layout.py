"""A chart's layout: where in its files the tables are, and what their words mean.

The reader infers one, or the user gives it as TOML. `_COMMENTS` says what each key means, in the user's file too.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple, Self

from analyzer.support.errors import ChartError, argument
from analyzer.support.files.delimited import NONE, SPACES
from analyzer.support.files.layouts import NEWEST_FORMAT, OPEN, SEPARATORS, Keys, one_or_several, to_toml
from analyzer.support.limits import MOST_CHART_COLUMNS, MOST_CHART_LINES

#: A column may say true or false to one of these moves, which then goes before the line's action.
MOVE_FLAGS = ("surrender", "split", "double")
#: What a cell of a line can give.
_OF_A_CELL = ("block", "row", "cards", "soft", "hard", "pair", "column", "can_double")
FIELDS = (*_OF_A_CELL, "action", "value", *MOVE_FLAGS, "index", "otherwise")
#: The name of the part of a compound key that `TableLayout.only` chooses lines by.
ONLY = "only"
#: What the number in the label of a soft hand or a pair can be. A kicker is the card beside the ace.
TOTAL, KICKER, LOW_TOTAL, CARD = "total", "kicker", "low total", "card"
#: The block of lines like "Insurance: never".
OFFERS = "offers"
#: The block that says only whether to surrender.
SURRENDER = "surrender"
#: One field of a compound key's pattern, like {row} in "{row}_vs_{column}".
PLACEHOLDER = re.compile(r"\{(\w*)\}")
MOST_PLACEHOLDERS = 12
_WORD_TABLES = ("actions", "pair_actions", "blocks", "rows", "columns")

_COMMENTS = {
    "files.separator": f'a mark, "{SPACES}" or "{NONE}"; "" for JSON and workbooks',
    "tables.file": "which of the files above",
    "tables.lines": 'the lines that hold actions, like "2-19, 21"',
    "tables.block": '"hard", "soft", "pair", "surrender", or a title of our own chart',
    "tables.across": 'what a grid\'s headers name: "column" (the up card), "row" (the hand) or "action"',
    "tables.headers": 'one for each cell, like ["2", "3", ... "10", "A"]; "" passes one over',
    "tables.first_cell": "the position of the cells under the first header",
    "tables.labels": 'one for each line, where the lines have none, like ["8", "9", ... "A7", "8,8"]',
    "tables.key": "the position of a compound key, or 0 for the whole line",
    "tables.pattern": 'its parts, like "{row}_vs_{column}"',
    "tables.soft_by": f'soft 18 is written 18 ("{TOTAL}"), 7 ("{KICKER}") or 8 ("{LOW_TOTAL}")',
    "tables.pairs_by": f'a pair of eights is written 8 ("{CARD}") or 16 ("{TOTAL}")',
    "tables.fields": "positions in a line, from 1",
    "tables.only": "by position: what a line must hold there to be read",
    "fields.row": "the hand",
    "fields.column": "the up card",
    "actions": 'words for actions, like "x" = "Rh" or "2" = "double"',
    "pair_actions": 'where they differ for pairs, like "s" = "split" or "0" = "no"',
    "blocks": 'words for blocks, like "ace" = "soft"; "" passes over',
    "rows": 'words for hands, like "big slick" = "soft 21"; "" passes over',
    "columns": 'words for up cards, like "0" = "A"; "" passes over',
}


class ChartFile(NamedTuple):
    """One of a chart's files. A table in memory has no name."""

    name: str
    separator: str = ""


@dataclass(frozen=True)
class TableLayout:
    """One table of a file: a grid, which has headers, or a list, which has a line for each cell of the chart."""

    lines: tuple[int, ...]
    #: By field: its positions in a line, from 1. A field with no position is left for the user to fill in.
    fields: Mapping[str, tuple[int, ...]]
    file: int = 1
    sheet: str = ""
    block: str = ""
    across: str = ""
    header_line: int = 0
    headers: tuple[str, ...] = ()
    first_cell: int = 0
    labels: tuple[str, ...] = ()
    key: int = 0
    pattern: str = ""
    soft_by: str = TOTAL
    pairs_by: str = CARD
    #: For a grid of values: the one action that they are the values of.
    values_of: str = ""
    only: Mapping[int, str] = field(default_factory=dict)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def has(self, name: str) -> bool:
        """Whether the table gives this field: in a column, in its headers, or as part of a compound key."""
        return name in self.fields or name == self.across or name in PLACEHOLDER.findall(self.pattern)

    @property
    def is_open(self) -> bool:
        """Whether anything is left for the user to fill in."""
        texts = (self.block, self.soft_by, self.pattern, *self.headers, *self.labels, *self.only.values())
        return OPEN in texts or not all(self.fields.values())

    def as_data(self) -> dict[str, Any]:
        """The table as it goes into TOML, without the keys that have their defaults."""
        usual = vars(TableLayout((), {}))
        data = {"file": self.file, "lines": write_ranges(self.lines), "block": self.block}
        data |= {
            key: list(value) if type(value) is tuple else value
            for key, value in vars(self).items()
            if key not in ("lines", "fields", "only") and (value != usual[key] or (key == "key" and self.pattern))
        }
        data["fields"] = {name: one_or_several(positions, OPEN) for name, positions in self.fields.items()}
        if self.only:
            data["only"] = {str(at): word for at, word in self.only.items()}
        return data


@dataclass(frozen=True)
class ChartLayout:
    """How a chart's files are read. `str` gives it as TOML, and docs/layouts.md explains each key."""

    files: tuple[ChartFile, ...]
    tables: tuple[TableLayout, ...]
    #: The chart's own words. Those that are not here have their usual meaning.
    actions: Mapping[str, str] = field(default_factory=dict)
    pair_actions: Mapping[str, str] = field(default_factory=dict)
    blocks: Mapping[str, str] = field(default_factory=dict)
    rows: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def with_table(self, at: int, table: TableLayout) -> Self:
        return replace(self, tables=(*self.tables[:at], table, *self.tables[at + 1 :]))

    def as_data(self) -> dict[str, Any]:
        return {
            "format_version": NEWEST_FORMAT,
            "layout_of": "chart",
            "files": [file._asdict() for file in self.files],
            "tables": [table.as_data() for table in self.tables],
            **{name: dict(getattr(self, name)) for name in _WORD_TABLES},
        }

    def __str__(self) -> str:
        return to_toml(self.as_data(), _COMMENTS)


def write_ranges(numbers: Iterable[int]) -> str:
    """Rising numbers as text like "2-19, 21"."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def read_layout(path: object) -> ChartLayout:
    keys = Keys.read(path, "chart", ChartError)
    files = tuple(map(_read_file, keys.tables("files"))) or (ChartFile(""),)
    tables = tuple(_read_table(table, len(files)) for table in keys.tables("tables"))
    layout = ChartLayout(files, tables, **{name: keys.words(name) for name in _WORD_TABLES})
    keys.finish()
    if not tables:
        raise ChartError(f"{path} has no [[tables]]. Start from one that {argument('save_layout')} wrote.")
    return layout


def _read_file(keys: Keys) -> ChartFile:
    file = ChartFile(keys.value("name", str, ""), keys.choice("separator", SEPARATORS))
    keys.finish()
    return file


def _read_table(keys: Keys, files: int) -> TableLayout:
    fields = keys.table("fields")
    table = TableLayout(
        lines=_read_ranges(keys),
        fields={name: at for name in FIELDS if (at := fields.several(name))},
        file=keys.choice("file", range(1, files + 1)),
        sheet=keys.value("sheet", str, ""),
        block=keys.value("block", str, "").strip().lower(),
        across=keys.choice("across", ["", "column", "row", "action"]),
        header_line=keys.value("header_line", int, 0),
        headers=tuple(str(header).lower() for header in keys.several("headers")),
        first_cell=keys.value("first_cell", int, 0),
        labels=tuple(str(label).lower() for label in keys.several("labels")),
        key=keys.value("key", int, 0),
        pattern=keys.value("pattern", str, "").lower(),
        soft_by=keys.choice("soft_by", [TOTAL, KICKER, LOW_TOTAL]),
        pairs_by=keys.choice("pairs_by", [CARD, TOTAL]),
        values_of=keys.value("values_of", str, "").lower(),
        only={_position(at): word.lower() for at, word in keys.words("only").items()},
    )
    for name, positions in table.fields.items():
        if not all(type(at) is int and 1 <= at <= MOST_CHART_COLUMNS for at in positions):
            fields.refuse(name, "Give a position from 1, or a list of them.")
    if not 0 <= table.key <= MOST_CHART_COLUMNS:
        keys.refuse("key", "Give a position from 1, or 0 for the whole line.")
    placeholders = PLACEHOLDER.findall(table.pattern)
    if (
        not set(placeholders) <= {"", ONLY, *FIELDS}
        or len(placeholders) > MOST_PLACEHOLDERS
        or placeholders.count("row") > 1
    ):
        keys.refuse("pattern", f"Put up to {MOST_PLACEHOLDERS} fields in braces, with row once: {', '.join(FIELDS)}.")
    if table.across and not (table.headers and 1 <= table.first_cell <= MOST_CHART_COLUMNS):
        keys.refuse("across", "A grid also needs its headers, and first_cell from 1.")
    if table.headers and not table.across:
        keys.refuse("headers", 'Say what they name too, like across = "column".')
    if table.labels and len(table.labels) != len(table.lines):
        keys.refuse("labels", f"Give one for each of the {len(table.lines)} lines.")
    keys.finish()
    fields.finish()
    return table


def _position(text: str) -> int:
    if not re.fullmatch(r"0|[1-9][0-9]{0,2}", text):
        raise ChartError(f'In the layout, {text!r} under `only` is no position. Write it like 3 = "true".')
    return int(text)


def _read_ranges(keys: Keys) -> tuple[int, ...]:
    """The line numbers under the key `lines`. They are empty if it is absent, which stands for every line."""
    text, numbers = keys.value("lines", str, ""), set[int]()
    for part in text.split(",") if text else ():
        match = re.fullmatch(r" *([0-9]{1,6}) *(?:- *([0-9]{1,6}) *)?", part)
        if not match or not int(match[1]) <= int(match[2] or match[1]) <= MOST_CHART_LINES:
            keys.refuse("lines", 'Give line numbers, like "2-19, 21".')
        numbers.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(numbers))
