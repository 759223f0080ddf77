"""What every kind of file is first made into: sheets of numbered lines of cells, in plain lower-case text."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from analyzer.strategies.names import BORDER, plain
from analyzer.strategies.reading.thresholds import LONGEST_CELL
from analyzer.support.errors import ChartError
from analyzer.support.limits import MOST_CHART_COLUMNS, MOST_CHART_LINES

#: In our own files, what follows these titles is not the chart.
ABOUT, DEPARTURES, COMBINATIONS = "About this chart", "Where perfect play differs", "Every combination"
INDICES = "Indices, best first"
#: In our own files of ordered lists: how each paragraph starts, how a grid's title ends, and the lists' headings.
RETURN, EDGE, PAYS, KEY = "Return with this list", "House edge with this list", "Pays for 1", "Key"
AS_A_GRID = "as a grid"
LIST_HEADINGS = ("No.", "Play the first line that fits", "Example")
_APPENDICES = tuple(title.lower() for title in (ABOUT, DEPARTURES, COMBINATIONS, INDICES))
_NUMPY_TYPE = re.compile(r"np\.(?:(True|False)_|\w+\(([^()]*)\))")
#: Text that `plain` would leave as it is. Most cells are such, and this test is much quicker.
_ALREADY_PLAIN = re.compile(r"-?[0-9]+\.[0-9]*[1-9]|(?:[a-z0-9](?:[a-z0-9_-]*[a-z0-9])?)?")
#: How programs write an empty cell.
EMPTY_CELLS = ("", "-", "na", "n/a", "nan", "none", "null")


class _CutShort(str):
    """A cell that is too long to be a label or an action. As a remark it is still read whole."""

    whole: str


class Line(NamedTuple):
    """One line of a file, row of a sheet, or value of nested data. `place` names it in messages."""

    number: int
    place: str
    cells: list[str]
    #: The cells were split at spaces, so none is empty, and a label may be several of them.
    spaced: bool = False

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells))

    @property
    def remark(self) -> str:
        """The line's text with no cell cut short, since a key or a count may be at the end of a long paragraph."""
        return " ".join(cell.whole if isinstance(cell, _CutShort) else cell for cell in self.cells if cell)

    @property
    def is_blank(self) -> bool:
        return not self.text.strip(BORDER)

    @property
    def starts_appendix(self) -> bool:
        return self.text.startswith(_APPENDICES)

    def at(self, position: int) -> str:
        """The cell at a position from 1, or the whole line for 0."""
        return "".join(self.cells[position - 1 : position]) if position else self.text


NO_LINE = Line(0, "", [])


class Sheet(NamedTuple):
    """A file's lines, or those of one sheet of a workbook."""

    name: str
    lines: list[Line]
    #: Which of the chart's files it is in, from 1.
    file: int = 1
    title: str = ""
    separator: str = ""
    #: The lines were made from nested data, so the user knows them by their keys.
    nested: bool = False
    #: The game that the file says it is a chart of.
    made_for: str = ""
    #: What our own JSON says of the table and the count that it is for, as the lines of our CSV would.
    about: Sequence[Line] = ()
    #: What the user should be told of the file.
    notes: Sequence[str] = ()

    @property
    def body(self) -> list[Line]:
        """The lines that say something, up to any appendix."""
        if self.title.lower().startswith(_APPENDICES):
            return []
        return [line for line in takewhile(lambda line: not line.starts_appendix, self.lines) if not line.is_blank]


def cell_text(value: object) -> str:
    """A value as the plain text of a cell, without numpy's wrapping."""
    text = "" if value is None else str(value)
    if len(text) > LONGEST_CELL:
        cell = _CutShort(cell_text(text[:LONGEST_CELL]))
        cell.whole = plain(text)
        return cell
    if _ALREADY_PLAIN.fullmatch(text):
        return text
    return plain(_NUMPY_TYPE.sub(r"\1\2", text) if "np." in text else text)


def cell_texts(values: Sequence[object], place: str, name: str) -> list[str]:
    if len(values) > MOST_CHART_COLUMNS and any(value not in (None, "") for value in values[MOST_CHART_COLUMNS:]):
        raise ChartError(f"In {name}, {place} has over {MOST_CHART_COLUMNS} columns, far more than a chart's.")
    return list(map(cell_text, values[:MOST_CHART_COLUMNS]))


def require_few(count: int, what: str, name: str) -> None:
    """Refuse a file that has far more lines than any chart."""
    if count > MOST_CHART_LINES:
        raise ChartError(f"{name} has over {MOST_CHART_LINES:,} {what}, far more than a chart. Check the name.")


def number_in(cell: str) -> float | None:
    """The number that a cell holds, with a decimal point or comma, or as a percentage. Otherwise None."""
    match = re.fullmatch(r"([-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]?inf(?:inity)?) ?(%?)", cell)
    if not match:
        return None
    number = float(match[1].replace(",", "."))
    return number / 100 if match[2] else number


def is_action_number(cell: str) -> bool:
    """Whether the cell is a number that could stand for an action: one digit, or -1."""
    return bool(re.fullmatch(r"\d|-1", cell))


def is_figure(cell: str) -> bool:
    """Whether the cell is a number that cannot stand for an action, such as a value or a count."""
    return not is_action_number(cell) and number_in(cell) is not None
