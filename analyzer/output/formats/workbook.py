"""A page as an xlsx workbook, with a sheet for each heading. Text is always written as text, and never as a formula."""

import io
import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, assert_never

import xlsxwriter
from xlsxwriter.utility import xl_range

from analyzer.output.live import InputCell, Live, Source
from analyzer.output.numbers import Numeral
from analyzer.output.page import ALIGNMENTS, Heading, Items, Legend, Page, PageTable, Part, Picture, Verbatim
from analyzer.output.palette import HEADER, PAPER
from analyzer.output.spelling import printable

_CHARACTERS_IN_A_LINE = 95
#: Pictures stand clear of a paragraph, and of any wider table.
_FIRST_PICTURE_COLUMN = 12
_ROWS_TO_AN_INCH = 4.8
_ENTRY_COLOUR = "#fff2b3"
_COUNT, _LONG_COUNT = re.compile(r"\d{1,3}(,\d{3})*"), re.compile(r"\d{1,3}(,\d{3}){5,100}")
_FRACTION = re.compile(r"[-+]?\d{1,100}/[1-9]\d{0,99}")
#: A sheet can hold 1,048,576.
_ROWS_ON_A_SHEET = 1_000_000
#: A fixed date, so that the same result is the same file.
_MADE = datetime(2000, 1, 1)


def to_workbook(page: Page) -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"title": printable(page.title[:255]), "created": _MADE})
        formulas = _Formulas()
        widest = max((len(part.header) for part in page.parts if isinstance(part, PageTable)), default=0)
        new_sheet = partial(_Sheet, book, formulas=formulas, picture_column=max(_FIRST_PICTURE_COLUMN, widest + 1))
        sheet = new_sheet("Summary", page.title)
        for part in filter(None, page.parts):
            if isinstance(part, Heading):
                sheet = new_sheet(part.text, part.text)
            else:
                sheet.add(part)
        formulas.write()
    return out.getvalue()


def long_workbook(rows: Iterator[Sequence[object]], about: Sequence[str]) -> Iterator[bytes]:
    """A workbook of a header and any number of rows, on as many sheets as they need. `about` gets a last sheet."""
    header = next(rows)
    with TemporaryDirectory() as folder, Path(folder, "rows.xlsx").open("w+b") as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            book.set_properties({"title": printable(about[0][:255]), "created": _MADE})
            heading = book.add_format({"bold": True, "bg_color": HEADER})
            for number, row in enumerate(rows):
                sheets, at = divmod(number, _ROWS_ON_A_SHEET)
                if not at:
                    sheet = book.add_worksheet(f"Rows {sheets + 1}" if sheets else "Rows")
                    sheet.freeze_panes(1, 0)
                    for column, (name, cell) in enumerate(zip(header, row, strict=True)):
                        _write_text(sheet, 0, column, str(name), heading)
                        sheet.set_column(column, column, 3 + max(len(str(name)), min(len(str(cell)), 32)))
                for column, cell in enumerate(row):
                    if not isinstance(cell, str):
                        sheet.write_number(at + 1, column, cell)
                    elif cell:
                        _write_text(sheet, at + 1, column, cell)
            sheet = book.add_worksheet("About")
            for at, line in enumerate(about):
                _write_text(sheet, at, 0, line)
        file.seek(0)
        yield from iter(partial(file.read, 1 << 20), b"")


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    # xlsxwriter would copy "<r>...</r>" into the file as markup.
    sheet.write_string(row, column, printable(text) + " " * text.endswith("</r>"), style)


class _Place(NamedTuple):
    sheet: Any
    row: int
    column: int


class _Formulas:
    """Writes numbers to their cells. Formulas wait until all are placed, since one may refer to a later sheet."""

    def __init__(self) -> None:
        #: By identity, since numerals that read alike are equal. Each is kept, so that no other can take its id.
        self._places: dict[int, tuple[Numeral, _Place]] = {}
        self._waiting: list[tuple[Live, _Place, Any]] = []

    def put(self, numeral: Numeral, place: _Place, style: Any) -> None:
        self._places.setdefault(id(numeral), (numeral, place))
        if isinstance(numeral, Live):
            self._waiting.append((numeral, place, style))
        else:
            place.sheet.write_number(place.row, place.column, numeral.value, style)

    def write(self) -> None:
        """Write the formulas, each with its value, for programs that do not calculate."""
        for numeral, (sheet, row, column), style in self._waiting:
            formula = numeral.formula.format(*(self._reference(source, sheet) for source in numeral.sources))
            sheet.write_formula(row, column, f"={formula}", style, numeral.value)

    def _reference(self, source: Source, from_sheet: Any) -> str:
        numerals = [source] if isinstance(source, Numeral) else source
        (_, first), (_, last) = (self._places[id(numerals[end])] for end in (0, -1))
        cells: str = xl_range(first.row, first.column, last.row, last.column)
        return cells if first.sheet is from_sheet else f"'{first.sheet.name}'!{cells}"


def _with_numeric_columns(table: PageTable) -> PageTable:
    """The table, with any column that has some numbers made all numbers, since a spreadsheet's sum skips text.

    A cell holds 15 digits. Where a whole number has more, its column is repeated in full at the end, as text.
    """
    if table.colours or not table.rows:
        return table
    header, columns = list(table.header), [list(column) for column in zip(*table.rows, strict=True)]
    for name, column in zip(table.header, list(columns), strict=True):
        is_long = any(not isinstance(cell, Numeral) and _LONG_COUNT.fullmatch(cell) for cell in column)
        if is_long:
            header.append(f"{name}, in full")
            columns.append(list(map(str, column)))
        if is_long or any(isinstance(cell, Numeral) for cell in column):
            column[:] = [_as_number(cell, is_long) for cell in column]
    return table._replace(
        header=header, rows=list(zip(*columns, strict=True)), align=table.alignment.ljust(len(header), "r")
    )


def _as_number(cell: str, is_long: bool) -> str:
    """A fraction as a number; and in a column that `is_long`, a whole number with an exponent."""
    if is_long and _COUNT.fullmatch(cell):
        count = int(cell.replace(",", ""))
        return Numeral.of(f"{count:.6e}", count, "0.000000E+00")
    if not isinstance(cell, Numeral) and _FRACTION.fullmatch(cell):
        return Numeral.of(cell, Fraction(cell), "General")
    return cell


class _Sheet:
    def __init__(self, book: Any, name: str, title: str, formulas: _Formulas, picture_column: int) -> None:
        name = " ".join(re.sub(r"[\[\]:*?/\\']", " ", printable(name)).split())[:27] or "Sheet"
        taken = {sheet.name.lower() for sheet in book.worksheets()}
        self.sheet = book.add_worksheet(f"{name} {len(taken)}" if name.lower() in taken else name)
        self.sheet.hide_gridlines(2)
        self.sheet.fit_to_pages(1, 0)
        self.style = cache(lambda **settings: book.add_format(settings))
        self.widths: dict[int, int] = {}
        _write_text(self.sheet, 0, 0, title, self.style(bold=True, font_size=14))
        self.formulas = formulas
        self.row, self.picture_row, self.picture_column = 2, 1, picture_column

    def add(self, part: Part) -> None:
        match part:
            case str():
                self.paragraph(part)
            case PageTable():
                self.table(_with_numeric_columns(part))
            case Legend():
                for symbol, meaning, _ in part.entries:
                    self.line(f"{symbol}: {meaning}")
            case Items():
                for number, line in enumerate(part.lines, 1):
                    self.paragraph(f"{number}. {line}" if part.numbered else line)
            case Picture():
                self.picture(part)
            case Verbatim() | Heading():
                self.line(part.text)
            case _:
                assert_never(part)
        self.row += 1

    def paragraph(self, text: str) -> None:
        for line in textwrap.wrap(text, _CHARACTERS_IN_A_LINE, break_long_words=False, break_on_hyphens=False):
            self.line(line)

    def picture(self, picture: Picture) -> None:
        """Add a picture to the right of the tables, below any earlier one."""
        from PIL import Image

        png = picture.draw("png")
        settings = {"image_data": io.BytesIO(png), "description": printable(picture.description)}
        self.sheet.insert_image(self.picture_row, self.picture_column, "picture.png", settings)
        with Image.open(io.BytesIO(png)) as image:
            self.picture_row += 1 + math.ceil(_ROWS_TO_AN_INCH * image.height / image.info["dpi"][1])

    def line(self, text: str, **style: object) -> None:
        _write_text(self.sheet, self.row, 0, text, self.style(**style))
        self.row += 1

    def table(self, table: PageTable) -> None:
        if table.title:
            self.line(table.title, bold=True)
        alignment = "l".ljust(len(table.header), "c") if table.colours else table.alignment
        for at, row in enumerate([table.header, *table.rows]):
            for column, (cell, align) in enumerate(zip(row, alignment, strict=True)):
                style: dict[str, object] = {"align": ALIGNMENTS[align]}
                if at == 0 or (table.colours and column == 0):
                    style |= {"bold": True, "bg_color": HEADER}
                elif table.colours:
                    style |= {"bg_color": table.colours[at - 1][column - 1], "border": 1, "border_color": PAPER}
                if isinstance(cell, InputCell):
                    style |= {"bg_color": _ENTRY_COLOUR}
                if isinstance(cell, Numeral):
                    place = _Place(self.sheet, self.row, column)
                    self.formulas.put(cell, place, self.style(num_format=cell.cell_format, **style))
                elif cell or table.colours or at == 0:
                    _write_text(self.sheet, self.row, column, cell, self.style(num_format="@", **style))
                self.widths[column] = max(self.widths.get(column, 4), min(len(cell), 70))
            self.row += 1
        for column, width in self.widths.items():
            self.sheet.set_column(column, column, 1.1 * width + 2)
