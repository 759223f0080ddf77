"""The rows of an xlsx workbook, and which sheet each is on."""

import io
import re
import warnings
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZipFile

from analyzer.support.errors import FileError, counted
from analyzer.support.files.records import Row, as_text

#: An xlsx file is a zip archive.
_ZIP_MARK = b"PK\x03\x04"
#: Stands for the value of a formula that was never calculated, so that whoever needs the value can say so.
UNCALCULATED = "a formula with no stored value"
HOW_TO_CALCULATE = "Open the workbook in a spreadsheet program, recalculate it, and save it."
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')

#: A sheet's title, a row's number there, and the row's values.
SheetRow = tuple[str, int, tuple[Any, ...]]


def is_workbook(first_bytes: bytes) -> bool:
    return first_bytes.startswith(_ZIP_MARK)


def workbook_rows(content: bytes, name: str) -> Iterator[SheetRow]:
    """Every row of every sheet. `name` is the file's, for messages."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            parts = (archive.read(part) for part in archive.namelist() if "worksheets/" in part)
            has_formulas = any(re.search(rb"<(\w+:)?f[ >]", part) for part in parts)
            settings = b"".join(archive.read(part) for part in archive.namelist() if part.endswith("workbook.xml"))
        if has_formulas:
            yield from _with_formulas_named(content, to_be_calculated=bool(_RECALCULATE.search(settings)))
        else:
            yield from ((sheet, number, _values(row)) for sheet, number, row in _rows(content, data_only=True))
    except Exception as error:  # A damaged archive can raise anything.
        raise FileError(f"{name} is not a whole xlsx workbook ({error}). Save it again, as xlsx or CSV.") from None


def _with_formulas_named(content: bytes, to_be_calculated: bool) -> Iterator[SheetRow]:
    """The rows of a workbook with formulas, with `UNCALCULATED` for each whose value is not stored.

    Programs that write formulas store nothing for them, or store 0 and mark the workbook `to_be_calculated`. They may
    be given some values, so in a marked workbook a column's values count if any of them is not 0.
    """

    def paired() -> Iterator[tuple[str, int, list[tuple[Any, bool]]]]:
        both = zip(_rows(content, data_only=True), _rows(content, data_only=False), strict=True)
        for (sheet, number, stored), (_, _, written) in both:
            yield sheet, number, [(cell, other.data_type == "f") for cell, other in zip(stored, written, strict=True)]

    has_values = {
        (sheet, cell.column)
        for sheet, _, row in (paired() if to_be_calculated else ())
        for cell, is_formula in row
        if is_formula and cell.value not in (None, 0)
    }

    def value(sheet: str, cell: Any, is_formula: bool) -> Any:
        empty = cell.value is None and cell.data_type != "str"  # A formula may give empty text.
        is_unknown = is_formula and (empty or (to_be_calculated and (sheet, cell.column) not in has_values))
        return UNCALCULATED if is_unknown else cell.value

    return ((sheet, number, tuple(value(sheet, *each) for each in row)) for sheet, number, row in paired())


def _values(row: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(cell.value for cell in row)


def _rows(content: bytes, data_only: bool) -> Iterator[SheetRow]:
    import openpyxl

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It warns of styles and extensions that it drops.
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # Some programs write them wrong.
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield sheet.title, number, row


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

    def numbered(self, rows: Iterable[SheetRow]) -> Iterator[Row]:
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
