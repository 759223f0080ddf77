"""A log's rows under their header, with one seat or round to a row."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from analyzer.support.errors import LogError, suggestion
from analyzer.support.files.batches import Batch, filled_width
from analyzer.support.files.delimited import NONE, SPACES
from analyzer.support.files.records import Row
from analyzer.support.files.rows import HEAD, Source, batched
from analyzer.verification.logs.cutting import Cutter
from analyzer.verification.logs.layout import LogLayout, Place
from analyzer.verification.logs.parts import Aligner
from analyzer.verification.logs.values import is_title, list_items
from analyzer.verification.thresholds import MOSTLY, SELDOM


class LogTable:
    """A log's header and rows. Of the layout it uses only the separator, the header's line, `skip`, `cut` and `lists`.

    A *position* counts the columns from 0. A `Place` is how a layout or the user names one.
    """

    def __init__(self, source: Source, layout: LogLayout) -> None:
        if source.separator and layout.separator:
            source.separator = layout.separator
        self.source, self.name = source, source.name
        head = source.head
        header = next((row.cells for row in head if row.line == layout.header_line), None)
        if header is None and layout.header_line:
            raise LogError(f"{self.name} starts with no line {layout.header_line}. Fix the layout's header_line.")
        self.header = header and [cell.strip() for cell in header]
        joiner = " " if source.separator in (SPACES, NONE) else source.separator or ","
        body = list(Cutter(layout.skip, {}, joiner).kept(row for row in head if row.line > layout.header_line))
        self.width = max(len(header or ()), usual_width(body), bool(layout.cut))
        if self.header:
            self.header += [""] * (self.width - len(self.header))
        self._own_header, self._is_cut = self.header or [], bool(layout.skip or layout.cut)
        self._cutter = Cutter(layout.skip, {self.position(at): each for at, each in layout.cut.items()}, joiner)
        if layout.cut:
            self.header = self._cutter.header(self.header or [""] * self.width)
            self.width = len(self.header)
        #: The columns whose cells list several seats or rounds; and whether some lines are runs of letters.
        self._lists = list(map(self.position, layout.lists))
        self._runs = self.width == 1 and any(is_run(row.cells) for row in body)
        #: The first rows below the header, and whether they are all that the log has.
        self.sample = list(self._one_to_a_row(self._cutter.cut(self._from_the_start().rows(body))))
        self.is_whole = max(len(head), len(self.sample)) < HEAD

    def position(self, place: Place) -> int:
        """The position of a column that is named by its header, in any case, or by its number from 1."""
        header = self.header or []
        if isinstance(place, str):
            for names, name in ((header, place), ([cell.lower() for cell in header], place.strip().lower())):
                if names.count(name) == 1:
                    return names.index(name)
        if str(place).strip().isdecimal() and 1 <= int(str(place)[:9]) <= self.width:
            return int(place) - 1
        known = f"{suggestion(str(place), filter(None, header))} " if header else ""
        raise LogError(f"{self.name} has no one column {place!r}. {known}A position from 1 to {self.width} will do.")

    def positions(self, named: object) -> list[int]:
        """The positions of the columns that the user names: in a list, by one header, or by several with commas."""
        if not isinstance(named, list | tuple):
            named = [named] if named in (self.header or ()) else str(named).split(",")
        return [self.position(place) for place in (str(each).strip() for each in named) if place]

    def place(self, position: int) -> Place:
        """How a layout names a column: by its header where that will do, so that the columns may come in any order."""
        name = self.header[position] if self.header else ""
        return name if self.header and name.strip("?") and self.header.count(name) == 1 else position + 1

    def require_rows(self) -> None:
        if not self.likely_rounds:
            raise LogError(f"{self.name} is empty of rounds. Give a log with a row for each round.")

    def name_at(self, position: int) -> str:
        """The column's header, or ""."""
        return self.header[position] if self.header else ""

    def cells_at(self, position: int) -> list[str]:
        """The column's cells in `likely_rounds`."""
        return [cells[position] if position < len(cells) else "" for _, cells in self.likely_rounds]

    @cached_property
    def likely_rounds(self) -> list[Row]:
        """The first rows, without blank ones, titles and summaries."""
        rows = [row for row in self.sample[:HEAD] if filled_width(row.cells) and len(row.cells) >= self.width / 2]
        rounds = [row for row in rows if not is_title(row.cells, self.width) and row.cells != self.header]
        return rounds if len(rounds) > SELDOM * len(rows) else rows

    def is_title(self, cells: list[str]) -> bool:
        """Whether a row is the header again, a title or a summary. Not if it starts as the rounds do, as with #12."""
        filled = [cell.strip() for cell in cells if cell.strip()]
        if " ".join(filled) == " ".join(filter(None, self.header or ())):
            return True
        starts_as_a_round = len(filled) > 1 and _start(cells) == self._usual_start
        return is_title(cells, self.width) and not starts_as_a_round and not self._cutter.claims(" ".join(filled))

    @cached_property
    def _usual_start(self) -> str | None:
        """What most rounds have in their first cell, but for its numbers. None if they have no such thing."""
        starts = Counter(_start(cells) for _, cells in self.likely_rounds)
        return next((start for start, count in starts.items() if start and count > MOSTLY * starts.total()), None)

    def title(self, position: int) -> str:
        """How a message names a column."""
        return repr(self.header[position]) if self.header and self.header[position] else f"column {position + 1}"

    def titles(self, places: Iterable[Place]) -> str:
        """How a message names the columns of a field."""
        return ", ".join(self.title(self.position(place)) for place in places)

    def rows(self) -> Iterator[Row]:
        """Every row from the start of the file, with each part's cells in the order of the first header."""
        rows = self._from_the_start().rows(self.source.rows())
        return iter(self._cutter.cut(self._cutter.kept(rows))) if self._is_cut else rows

    def batches(self, positions: Collection[int]) -> Iterator[Batch]:
        """Every row in batches, by column, with each item of a list as a row of its own."""
        if self._lists or self._runs or self._is_cut:
            return batched(self._one_to_a_row(self.rows()), positions)
        return map(self._from_the_start().batch, self.source.batches(self.width, positions))

    def _from_the_start(self) -> Aligner:
        """A new `aligner`, for a pass over the rows."""
        self.aligner = Aligner(self._own_header)
        return self.aligner

    def _one_to_a_row(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows, with one for each item where a line lists several seats or rounds."""
        for row in rows:
            if self._runs and is_run(row.cells):
                yield from (Row(row.line, [letter]) for letter in row.cells[0].strip())
                continue
            lists = {at: list_items(row.cells[at]) for at in self._lists if at < len(row.cells)}
            for item in range(max(map(len, lists.values()), default=1)):
                own = {at: items[item] if item < len(items) else "" for at, items in lists.items()}
                yield Row(row.line, [own.get(at, cell) for at, cell in enumerate(row.cells)]) if own else row


def _start(cells: list[str]) -> str:
    """A row's first cell, without its numbers."""
    return re.sub(r"\d", "", cells[0]).strip()


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of cells in the rows that are not blank or titles."""
    widths = Counter(len(cells) for _, cells in rows if filled_width(cells) and not is_title(cells, 1))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def is_run(cells: list[str]) -> bool:
    """Whether a row is one cell such as BPPBT, with a letter for each round."""
    return len(cells) == 1 and bool(re.fullmatch(r"[BPT]{2,}|[WLPT]{2,}", cells[0].strip().upper()))
