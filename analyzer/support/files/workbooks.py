"""The rows of an xlsx workbook, and which sheet each is on."""

import io
import re
import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from analyzer.support.errors import counted
from analyzer.support.files.parts import Only, listed
from analyzer.support.files.records import Row, as_text
from analyzer.support.files.streams import refusing_damage

#: Stands for the value of a formula that was never calculated, so that whoever needs the value can say so.
UNCALCULATED = "a formula with no stored value"
HOW_TO_CALCULATE = "Open the workbook in a spreadsheet program, recalculate it, and save it."
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')

_ROWS_AT_ONCE = 100
T = TypeVar("T")


class Workbook:
    """The sheets that `only` names, or else all that show. `name` is the file's, for messages."""

    def __init__(self, content: bytes, name: str, only: Only) -> None:
        self._content, self._name = content, name
        with refusing_damage(name):
            self._reader = self._open(data_only=True)
            self._parts = {sheet.name: link.target for sheet, link in self._reader.parser.find_sheets()}
        sheets = self._reader.wb.worksheets
        named = only.named(sheet.title for sheet in sheets)
        self.titles = named or [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
        hidden = [sheet.title for sheet in sheets if not named and sheet.title not in self.titles]
        #: For the user.
        self.notes = [f"Hidden in {name}, and not read: {listed(hidden)}."] if hidden else []

    def rows(self, title: str) -> Iterator[Sequence[Any]]:
        """A sheet's values, from its first row, with `UNCALCULATED` for each formula whose value is not stored.

        Programs that write formulas store nothing for them, or store 0 and mark the workbook to be calculated. They may
        be given some values, so in a marked workbook a column's values count if any of them is not 0.
        """
        with refusing_damage(self._name):
            if not re.search(rb"<(\w+:)?f[ >]", self._reader.archive.read(self._parts[title])):
                yield from ([cell.value for cell in row] for row in _cells(self._reader, title))
                return
            is_marked = _RECALCULATE.search(self._reader.archive.read(self._reader.parser.workbook_part_name))
            formulas = (cell for row in self._with_formulas(title) for cell, is_formula in row if is_formula)
            has_values = {cell.column for cell in formulas if cell.value not in (None, 0)} if is_marked else set()

            def is_unknown(cell: Any) -> bool:
                is_empty = cell.value is None and cell.data_type != "str"  # A formula may give empty text.
                return is_empty or bool(is_marked and cell.column not in has_values)

            for row in self._with_formulas(title):
                yield [UNCALCULATED if is_formula and is_unknown(cell) else cell.value for cell, is_formula in row]

    def merged(self, title: str) -> list[tuple[int, int, int, int]]:
        """A sheet's merged cells, by their left, top, right and bottom, from 1. The read-only mode leaves them out."""
        from openpyxl.utils import range_boundaries

        with refusing_damage(self._name):
            found = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', self._reader.archive.read(self._parts[title]))
            return [range_boundaries(each.decode()) for each in found]

    def _with_formulas(self, title: str) -> Iterator[list[tuple[Any, bool]]]:
        """Each stored cell of a row, and whether it is a formula's."""
        for stored, written in zip(_cells(self._reader, title), _cells(self._as_written, title), strict=True):
            yield [(cell, other.data_type == "f") for cell, other in zip(stored, written, strict=True)]

    @cached_property
    def _as_written(self) -> Any:
        return self._open(data_only=False)

    def _open(self, data_only: bool) -> Any:
        from openpyxl.reader.excel import ExcelReader

        reader = ExcelReader(io.BytesIO(self._content), read_only=True, data_only=data_only)
        _quietly(reader.read)
        return reader


def _quietly(read: Callable[[], T]) -> T:
    """As openpyxl reads, it warns of the styles that it drops. The caller's own use of it must still be warned."""
    with warnings.catch_warnings(action="ignore"):
        return read()


def _cells(reader: Any, title: str) -> Iterator[tuple[Any, ...]]:
    sheet = reader.wb[title]
    sheet.reset_dimensions()  # Some programs write them wrong.
    rows = sheet.iter_rows()
    while some := _quietly(lambda: list(islice(rows, _ROWS_AT_ONCE))):
        yield from some


class Sheets:
    """Numbers a workbook's rows on from one sheet to the next, and turns such a number back into sheet and row.

    It knows the sheets that have been read so far. A file that is no workbook has none.
    """

    def __init__(self) -> None:
        #: By sheet: the number of its first row.
        self.starts: list[int] = []
        self._titles: list[str] = []
        #: By sheet and column: its first formula with no stored value, and how many it has.
        self._first_formulas: dict[tuple[str, int], int] = {}
        self._formulas = Counter[tuple[str, int]]()

    def numbered(self, workbook: Workbook) -> Iterator[Row]:
        rows = ((title, *row) for title in workbook.titles for row in enumerate(workbook.rows(title), 1))
        for line, (title, row, values) in enumerate(rows, 1):
            if row == 1:
                self.starts.append(line)
                self._titles.append(title)
            for column in (at for at, value in enumerate(values, 1) if value is UNCALCULATED):
                self._first_formulas.setdefault((title, column), row)
                self._formulas[title, column] += 1
            yield Row(line, list(map(as_text, values)))

    def locate(self, line: int) -> tuple[str, int]:
        """The title of the sheet that a line is on, or "" if there is just one, and its row number there."""
        if len(self.starts) < 2:
            return "", line
        sheet = bisect_right(self.starts, line) - 1
        return self._titles[sheet], line - self.starts[sheet] + 1

    def place(self, line: int) -> str:
        title, row = self.locate(line)
        return f"line {row:,} of sheet {title!r}" if title else f"line {row:,}"

    def uncalculated(self) -> Iterator[str]:
        """Where the formulas with no stored value are, a column at a time."""
        for (title, column), row in self._first_formulas.items():
            from openpyxl.utils import get_column_letter

            cells = counted(self._formulas[title, column], "cell")
            yield f"{cells} from {get_column_letter(column)}{row} of sheet {title!r}"
