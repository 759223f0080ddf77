"""A long file's rows of cells, from delimited text, JSON, a workbook, Parquet or records in memory."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, Any

from analyzer.support.errors import FileError
from analyzer.support.files.batches import Batch
from analyzer.support.files.delimited import regular_batch, sniff_separator, split_lines
from analyzer.support.files.frames import is_table, parquet_records, records_of
from analyzer.support.files.parts import Only
from analyzer.support.files.reading import text_blocks
from analyzer.support.files.records import (
    Row,
    as_mapping,
    parse_record,
    parse_values,
    record_rows,
    records_within,
    require_shallow,
)
from analyzer.support.files.streams import PARQUET, WORKBOOK, Stream, is_file
from analyzer.support.files.workbooks import Sheets, Workbook
from analyzer.support.limits import MOST_COLUMNS
from analyzer.support.numbers import most

#: How many of the first rows are looked at, for the format and the header, before the rest is read.
HEAD = 2000
#: What is read at a time: rows, or characters of text. They bound the memory, and change no result.
BATCH, BLOCK = 4000, 2_000_000
#: A line that is one printed list or tuple: "[10, 6, -1],".
_BRACKETED = re.compile(r"(?m)^[ \t]*[\[(]([^\[(\n]*)[\])],?[ \t]*$")
#: A printed list or tuple within a line.
_LIST = re.compile(r"(?m)\[\[.*?(?:\]\]|$)|\[[^][\n]*\]|\([^(),\n]*,[^()\n]*\)")


class Source:
    """The rows of `log`: a path, "-" for standard input, an open file, a data frame, or records in memory.

    A record is a mapping, a dataclass, a list or a bare value. `head` may be looked at any number of times, and then
    the whole is read once, by `rows` or `batches`. `only` picks sheets of a workbook, or a file of an archive.
    """

    def __init__(self, log: Any, closing: ExitStack, only: Only | None = None) -> None:
        #: `form` names the format for messages. Only text has a separator, which may be changed before it is read.
        self.name, self.form, self.separator = "The log", "records", ""
        self.stream = Stream(log, closing, only) if is_file(log) else None
        self.first_lines: list[str] = []
        self.sheets = Sheets()
        #: What the user should be told of the file.
        self.notes: list[str] = []
        self._blocks: Iterator[tuple[int, str]] = iter(())
        self._rows: Iterator[Row] = iter(())
        if self.stream:
            self.name, self.form = self.stream.name, self.stream.form
            self._open(self.stream, only or Only())
        else:
            self._open_records(map(as_mapping, records_of(log) if is_table(log) else log))
        self._head: list[Row] = list(islice(self._rows, HEAD))

    @property
    def head(self) -> list[Row]:
        """The first `HEAD` rows."""
        return list(
            self._checked(split_lines(self.first_lines, self.separator, self.name) if self.separator else self._head)
        )

    def rows(self) -> Iterator[Row]:
        yield from self._checked(chain(self._head, self._rows))
        for first, block in self._blocks:
            yield from self._split(first, block)

    def batches(self, width: int, positions: Collection[int]) -> Iterator[Batch]:
        """All the rows, many at a time, with the columns at `positions`. Most should have `width` cells."""
        yield from batched(self._checked(chain(self._head, self._rows)), positions)
        for first, block in self._blocks:
            batch = regular_batch(block, self.separator, first, width, positions)
            yield from [batch] if batch else batched(self._split(first, block), positions)

    def with_rows(self, rows: Iterator[Row]) -> "Source":
        """A source of other rows, which messages take for this file's."""
        other = Source((), ExitStack())
        other.name, other.form, other.sheets, other.notes = self.name, self.form, self.sheets, self.notes
        other._head, other._rows = list(islice(rows, HEAD)), rows
        return other

    def _checked(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if len(row.cells) > MOST_COLUMNS and any(row.cells[MOST_COLUMNS:]):
                raise FileError(
                    f"At {self.sheets.place(row.line)}, {self.name} has over {MOST_COLUMNS:,} columns. "
                    "Write one record to a line."
                )
            yield row

    def _split(self, first: int, block: str) -> Iterator[Row]:
        return self._checked(split_lines(block.split("\n")[:-1], self.separator, self.name, first))

    def _open(self, stream: Stream, only: Only) -> None:
        if stream.form == WORKBOOK:
            workbook = Workbook(stream.content.read(), self.name, only)
            self._rows, self.notes = self.sheets.numbered(workbook), workbook.notes
        elif stream.form == PARQUET:
            self._open_records(parquet_records(stream))
        else:
            self._open_lines(stream.text())

    def _open_records(self, records: Iterable[Any]) -> None:
        self._rows = record_rows(enumerate(records, 1), self.name, HEAD)

    def _open_lines(self, text: IO[str]) -> None:
        """Tell the format from the start of the text: one JSON document, JSON Lines or delimited text."""
        start = text.read(BLOCK)
        filled = [line.strip() for line in start.split("\n", HEAD)[:HEAD] if line.strip()]
        if _is_one_document(filled):
            require_shallow(start, self.name)
            self._open_document(start + text.read())
            return
        blocks = text_blocks(start, text, BLOCK, self.name)
        blocks = chain(list(islice(blocks, 1)), blocks)  # It is checked before its lines are looked at.
        if most(line.startswith("{") for line in filled):
            lines = (line for _, block in blocks for line in block.split("\n")[:-1])
            self.form = "JSON Lines"
            self._open_records(parse_record(line, self.name) for line in lines)
        else:
            self._open_text(blocks, filled)

    def _open_document(self, text: str) -> None:
        try:
            values = parse_values(text, self.name)
        except ValueError as error:
            raise FileError(f"{self.name} starts like JSON but is not: {error}. Fix it, or use JSON Lines.") from None
        self.form = "JSON, numbered by entry"
        self._open_records(records_within(values))

    def _open_text(self, blocks: Iterator[tuple[int, str]], filled: list[str]) -> None:
        if most(bool(_BRACKETED.fullmatch(line)) for line in filled):
            blocks = ((first, _BRACKETED.sub(r"\1", block)) for first, block in blocks)
        elif any(map(_LIST.search, filled)) and not any('"' in line for line in filled):
            # Lists that were printed without quotes must not be cut at their commas.
            blocks = ((first, _LIST.sub(r'"\g<0>"', block)) for first, block in blocks)
        first = next(blocks, (1, ""))
        self.first_lines = first[1].split("\n", HEAD)[:-1]
        self.separator = sniff_separator(self.first_lines)
        self._blocks = chain([first], blocks)


def batched(rows: Iterator[Row], positions: Collection[int]) -> Iterator[Batch]:
    while some := list(islice(rows, BATCH)):
        yield Batch.of(some, positions)


def _is_one_document(lines: list[str]) -> bool:
    """Whether a text with these first lines is one JSON document, and not a record to a line."""
    if len(lines) == 1:
        return bool(re.match(r"\{|\[\s*[\[{]", lines[0]))
    if not lines or not re.match(r"\{|\[\s*(\{|$)", lines[0]):
        return False
    return lines[0].startswith("[") or not most(line.startswith("{") and "}" in line for line in lines)
