"""A page as an xlsx workbook, with a sheet for each heading. Text is always written as text."""

import io
import re
import textwrap
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, assert_never

import xlsxwriter

from analyzer.render.numbers import Figure
from analyzer.render.page import Heading, Items, Legend, Page, PageTable, Part, Picture, Verbatim
from analyzer.render.palette import HEADER, PAPER

_ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}
_CHARACTERS_IN_A_LINE = 95
_PICTURE_COLUMN = 12
_ROWS_ON_A_SHEET = 1_000_000
#: A fixed date, so that the same result is the same file.
_MADE = datetime(2000, 1, 1)


def to_workbook(page: Page) -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"title": page.title[:255], "created": _MADE})
        sheet = _Sheet(book, "Summary", page.title)
        for part in filter(None, page.parts):
            if isinstance(part, Heading):
                sheet = _Sheet(book, part.text, part.text)
            else:
                sheet.add(part)
    return out.getvalue()


def long_workbook(rows: Iterator[Sequence[object]], about: Sequence[str]) -> Iterator[bytes]:
    """A header and any number of rows, which go on to further sheets if need be."""
    header = next(rows)
    with TemporaryDirectory() as folder, Path(folder, "rows.xlsx").open("w+b") as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            book.set_properties({"title": about[0][:255], "created": _MADE})
            heading = book.add_format({"bold": True, "bg_color": HEADER})
            for number, row in enumerate(rows):
                sheets, at = divmod(number, _ROWS_ON_A_SHEET)
                if not at:
                    sheet = book.add_worksheet(f"Rows {sheets + 1}" if sheets else "Rows")
                    sheet.freeze_panes(1, 0)
                    for column, (name, cell) in enumerate(zip(header, row, strict=True)):
                        sheet.write_string(0, column, name, heading)
                        sheet.set_column(column, column, 3 + max(len(str(name)), min(len(str(cell)), 32)))
                for column, cell in enumerate(row):
                    if cell != "":
                        (sheet.write_string if isinstance(cell, str) else sheet.write_number)(at + 1, column, cell)
            sheet = book.add_worksheet("About")
            for at, line in enumerate(about):
                sheet.write_string(at, 0, line)
        file.seek(0)
        yield from iter(partial(file.read, 1 << 20), b"")


class _Sheet:
    def __init__(self, book: Any, name: str, title: str) -> None:
        name = " ".join(re.sub(r"[\[\]:*?/\\']", " ", name).split())[:27] or "Sheet"
        taken = {sheet.name.lower() for sheet in book.worksheets()}
        self.sheet = book.add_worksheet(f"{name} {len(taken)}" if name.lower() in taken else name)
        self.sheet.hide_gridlines(2)
        self.sheet.fit_to_pages(1, 0)
        self.style = cache(lambda **settings: book.add_format(settings))
        self.widths: dict[int, int] = {}
        self.sheet.write_string(0, 0, title, self.style(bold=True, font_size=14))
        self.row = 2

    def add(self, part: Part) -> None:
        match part:
            case str():
                self.paragraph(part)
            case PageTable():
                self.table(part)
            case Legend():
                for symbol, meaning, _ in part.entries:
                    self.line(f"{symbol}: {meaning}")
            case Items():
                for number, line in enumerate(part.lines, 1):
                    self.paragraph(f"{number}. {line}" if part.numbered else line)
            case Picture():
                picture = {"image_data": io.BytesIO(part.draw("png")), "description": part.description}
                self.sheet.insert_image(1, _PICTURE_COLUMN, "picture.png", picture)
            case Verbatim() | Heading():
                self.line(part.text)
            case _:
                assert_never(part)
        self.row += 1

    def paragraph(self, text: str) -> None:
        for line in textwrap.wrap(text, _CHARACTERS_IN_A_LINE, break_long_words=False, break_on_hyphens=False):
            self.line(line)

    def line(self, text: str, **style: object) -> None:
        self.sheet.write_string(self.row, 0, text, self.style(**style))
        self.row += 1

    def table(self, table: PageTable) -> None:
        if table.title:
            self.line(table.title, bold=True)
        alignment = "l".ljust(len(table.header), "c") if table.colours else table.alignment
        for at, row in enumerate([table.header, *table.rows]):
            for column, (cell, align) in enumerate(zip(row, alignment, strict=True)):
                style: dict[str, object] = {"align": _ALIGNMENTS[align]}
                if at == 0 or (table.colours and column == 0):
                    style |= {"bold": True, "bg_color": HEADER}
                elif table.colours:
                    style |= {"bg_color": table.colours[at - 1][column - 1], "border": 1, "border_color": PAPER}
                if isinstance(cell, Figure):
                    self.sheet.write_number(
                        self.row, column, cell.value, self.style(num_format=cell.cell_format, **style)
                    )
                else:
                    self.sheet.write_string(self.row, column, cell, self.style(num_format="@", **style))
                self.widths[column] = max(self.widths.get(column, 4), min(len(cell), 70))
            self.row += 1
        for column, width in self.widths.items():
            self.sheet.set_column(column, column, 1.1 * width + 2)
