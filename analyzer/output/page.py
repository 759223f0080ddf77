"""A result as a document that every format can draw: a title, and parts such as paragraphs, tables and pictures.

A `View` holds a result's page together with its JSON and its CSV. `sections.py` helps to make all three at once.
"""

import math
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

#: Paragraphs of plain text are wrapped to this many characters.
LINE_WIDTH = 100
#: In plain text: the spaces between a table's columns, and those that a heading has to spare.
_GAP = 2
#: The format of a picture that is laid out for a narrow screen. It is SVG.
PHONE = "phone"
#: What the letters of `PageTable.align` stand for.
ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}
#: A long block is cut between groups of rows, if that leaves its pieces about equal.
_MOST_ROWS_TO_MOVE_A_CUT = 3


class Stacked(str):
    """A cell's text, which a page or a picture sets as a first line and some smaller ones."""

    lines: tuple[str, ...]

    @classmethod
    def of(cls, text: str, lines: Iterable[str]) -> "Stacked":
        stacked = cls(text)
        stacked.lines = tuple(lines)
        return stacked


class PageTable(NamedTuple):
    """A table of text. One that has `colours` is a block of a chart, such as the hard totals."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    #: A letter for each column: l, r or c. The last letter stands for any further columns.
    align: str = "l"
    title: str = ""
    #: By row: the colour of each cell after the row's label.
    colours: Sequence[Sequence[str]] = ()
    #: On an interactive chart, by row and cell as `colours` is: the numbers of the groups of hands that it leads to.
    hands: Sequence[Sequence[Sequence[int]]] = ()
    #: It is one of a chart's ordered lists. Each row is a number, a line and an example.
    is_list: bool = False

    def without_empty_columns(self) -> "PageTable":
        return self._columns([at for at in range(len(self.header)) if any(row[at] for row in self.rows)])

    def _columns(self, kept: Sequence[int]) -> "PageTable":
        return PageTable(
            header=[self.header[at] for at in kept],
            rows=[[row[at] for at in kept] for row in self.rows],
            align="".join(self.alignment[at] for at in kept),
            title=self.title,
        )

    def in_narrow_pieces(self, most: int) -> list["PageTable"]:
        """This block, cut into several of at most `most` columns. Each repeats the rows' labels."""
        columns = len(self.header) - 1
        size = math.ceil(columns / math.ceil(columns / most))
        return [
            self._replace(
                header=[self.header[0], *self.header[1:][piece]],
                rows=[[row[0], *row[1:][piece]] for row in self.rows],
                colours=[row[piece] for row in self.colours],
                hands=[row[piece] for row in self.hands],
            )
            for piece in (slice(start, start + size) for start in range(0, columns, size))
        ]

    def in_lines_that_fit(self) -> list["PageTable"]:
        """This table, cut between columns into some that fit LINE_WIDTH as text. Each repeats the rows' labels."""
        widths = [
            max(len(heading) + _GAP, *map(len, cells)) for heading, *cells in zip(self.header, *self.rows, strict=True)
        ]
        pieces = [[0]]
        for at in range(1, len(widths)):
            if len(pieces[-1]) > 1 and sum(widths[each] + _GAP for each in pieces[-1]) + widths[at] > LINE_WIDTH:
                pieces.append([0])
            pieces[-1].append(at)
        first, *others = map(self._columns, pieces)
        return [first, *(each._replace(title=self.title and "Continued") for each in others)]

    @property
    def row_groups(self) -> list[str]:
        """The first word of each row's label. Rows that share it are kept together."""
        return [row[0].partition(" ")[0] for row in self.rows]

    @property
    def alignment(self) -> str:
        return self.align.ljust(len(self.header), self.align[-1])


class Items(NamedTuple):
    """A list, with bullets or numbers."""

    lines: Sequence[str]
    numbered: bool = False

    def __bool__(self) -> bool:
        return bool(self.lines)


class Heading(NamedTuple):
    text: str
    #: What follows, up to the next heading, is a chart to be fitted on one sheet where the format has sheets.
    one_sheet: bool = False


class Legend(NamedTuple):
    #: Each symbol, its meaning and its colour.
    entries: Sequence[tuple[str, str, str]]

    def __str__(self) -> str:
        return "; ".join(f"{symbol}: {meaning}" for symbol, meaning, _ in self.entries)


class Verbatim(NamedTuple):
    """Text to copy as it stands, such as a formula. With `latex`, the formats that can will typeset that instead."""

    text: str
    latex: str = ""


class Outline(NamedTuple):
    """A tree of boxes, which HTML shows as nested text in place of a picture. `fill` is the box's colour."""

    title: str
    text: str
    fill: str
    branches: Sequence["Outline"]


class Picture(NamedTuple):
    description: str
    #: Takes "svg", "png" or PHONE, and returns the file's content.
    draw: Callable[[str], bytes]
    #: Text that stands in for the picture, in the formats that have none.
    sketch: str = ""
    outline: Outline | None = None


Part = str | PageTable | Items | Heading | Legend | Verbatim | Picture


class Panels(NamedTuple):
    """The blocks of a chart that follow one another, in pieces that can stand side by side."""

    tables: Sequence[PageTable]


#: A file, whole or in pieces.
Content = str | bytes | Iterator[str] | Iterator[bytes]


class Page(NamedTuple):
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class View:
    """One result, in the three shapes that formats are made from. Each is worked out only if it is wanted."""

    page: Callable[[], Page]
    data: Callable[[], dict[str, Any]]
    rows: Callable[[], Sequence[Sequence[object]]]
    #: The page is a chart, to be fitted on one sheet where the format has sheets.
    one_sheet: bool = False
    #: What a workbook holds, where that is not the page.
    workbook: Callable[[], Page] | None = None
    #: By format: a function that writes it, in place of the usual rendering of the page, the data or the rows.
    special: Mapping[str, Callable[[], Content]] = field(default_factory=dict)
    #: The only formats that it has. If empty, it has all those of a document, and those in `special`.
    offered: Sequence[str] = ()


def as_pictures(draw: Callable[[str], bytes]) -> dict[str, Callable[[], Content]]:
    """The `special` formats of a view whose SVG and PNG are this one picture."""
    return {format_: partial(draw, format_) for format_ in ("svg", "png")}


def wrapped(text: str, first_indent: str = "") -> str:
    indent = " " * len(first_indent)
    return textwrap.fill(
        text, LINE_WIDTH, initial_indent=first_indent, subsequent_indent=indent,
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def sentences(*texts: str) -> str:
    """The texts that are not empty, as one paragraph."""
    return " ".join(filter(None, texts))


def parts_to_draw(page: Page) -> Iterator[Part | Panels]:
    """The page's parts that are not empty, with each run of a chart's blocks gathered into one `Panels`."""
    for are_blocks, parts in groupby(filter(None, page.parts), key=_is_block):
        if are_blocks:
            yield Panels([panel for part in parts if isinstance(part, PageTable) for panel in panels(part)])
        else:
            yield from parts


def _is_block(part: Part) -> bool:
    return isinstance(part, PageTable) and bool(part.colours)


def panels(block: PageTable, most_rows: int = 32) -> list[PageTable]:
    """A long block in pieces that can stand side by side, cut between groups of rows if it can be."""
    size, groups = len(block.rows), block.row_groups
    count = math.ceil(size / most_rows)
    group_starts = [at for at in range(1, size) if groups[at] != groups[at - 1]]

    def cut_near(ideal: int) -> int:
        near = (at for at in group_starts if abs(at - ideal) <= _MOST_ROWS_TO_MOVE_A_CUT)
        return min(near, key=lambda at: abs(at - ideal), default=ideal)

    cuts = [0, *(cut_near(size * piece // count) for piece in range(1, count)), size]
    return [
        block._replace(rows=block.rows[start:end], colours=block.colours[start:end], hands=block.hands[start:end])
        for start, end in pairwise(cuts)
    ]
