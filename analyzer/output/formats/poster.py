"""Fitting a chart on one sheet, as boxes and labels that any painter can draw. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, assert_never

from analyzer.output.formats.fonts import text_width
from analyzer.output.page import (
    Heading,
    Items,
    Legend,
    Page,
    PageTable,
    Panels,
    Picture,
    Stacked,
    Verbatim,
    parts_to_draw,
)
from analyzer.output.palette import FAINT_INK, HEADER, INK, RULE

WIDTH, HEIGHT, MARGIN, GUTTER = 595.0, 842.0, 30.0, 18.0
#: The usual size of letters.
_TEXT = 8.5
_TALLEST_ROW = 26.0
#: The rows that a block takes besides its own: title, header and the gap below.
_OVERHEAD = 2.6
#: A cell's small print is _SMALLER times the size of its first line, but at least _LEGIBLE where there is room.
_SMALLER, _LEGIBLE = 0.72, 7.0
#: The least and the most height of a line of an ordered list, and the rows that the list's title and gap take.
_LINE_HEIGHTS, _LIST_OVERHEAD = (11.0, 22.0), 1.9
#: The height that is kept for a grid beside ordered lists.
_ROOM_FOR_A_GRID = HEIGHT / 3


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str


class Label(NamedTuple):
    """Text whose middle is at height y, and whose left, centre or right (l, c, r) is at x."""

    x: float
    y: float
    text: str
    size: float
    bold: bool = False
    align: str = "l"
    colour: str = INK

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


@dataclass
class Poster:
    """Boxes and labels on a sheet. Each method adds a part below the last, and `height` is how far they reach."""

    title: str
    boxes: list[Rectangle] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    height: float = MARGIN
    width: float = WIDTH

    def paragraph(self, text: str, size: float = _TEXT, bold: bool = False, colour: str = INK) -> None:
        lines = [""]
        for word in text.split():
            if lines[-1] and text_width(f"{lines[-1]} {word}", size, bold) > self.width - 2 * MARGIN:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        for line in lines:
            fitted = min(size, size * (self.width - 2 * MARGIN) / max(1, text_width(line, size, bold)))
            self.labels.append(Label(MARGIN, self.height + 0.7 * size, line, fitted, bold=bold, colour=colour))
            self.height += 1.4 * size
        self.height += 6

    def legend(self, legend: Legend) -> None:
        x = MARGIN
        for written, meaning, fill in legend.entries:
            symbol = " ".join(_lines(written)).strip()
            key = max(20, text_width(symbol, _TEXT, bold=True) + 8)
            width = key + 4 + text_width(meaning, _TEXT)
            if x > MARGIN and x + width > WIDTH - MARGIN:
                x, self.height = MARGIN, self.height + 17
            self.boxes += [
                Rectangle(x, self.height, key, 14, RULE),
                Rectangle(x + 0.4, self.height + 0.4, key - 0.8, 13.2, fill),
            ]
            self.labels += [
                Label(x + key / 2, self.height + 7, symbol, _TEXT, bold=True, align="c"),
                Label(x + key + 4, self.height + 7, meaning, _TEXT),
            ]
            x += width + 14
        if legend.entries:
            self.height += 24

    def table(self, table: PageTable) -> None:
        self.paragraph(table.title, bold=True)
        self.height -= 5
        rows = [table.header, *table.rows]
        x = MARGIN
        for cells, align in zip(zip(*rows, strict=True), table.alignment, strict=True):
            width = max(text_width(cell, _TEXT) for cell in cells)
            anchor = x + width if align == "r" else x
            self.labels.append(Label(anchor, self.height + 6, cells[0], _TEXT, align=align, colour=FAINT_INK))
            for at, cell in enumerate(cells[1:], 1):
                self.labels.append(Label(anchor, self.height + 8 + 12 * at, cell, _TEXT, align=align))
            x += width + 16
        self.boxes.append(Rectangle(MARGIN, self.height + 12.5, x - 16 - MARGIN, 0.5, RULE))
        self.height += 12 * len(rows) + 10

    def ordered_list(self, table: PageTable, row: float, size: float) -> None:
        """Add a list across the sheet, with rows `row` high. Stripes lead the eye from each line to its example."""
        right, middle = WIDTH - MARGIN - 4, self.height + 0.55 * row
        self.labels.append(Label(MARGIN, middle, table.title, 1.1 * size, bold=True))
        self.labels.append(Label(right, middle, table.header[-1], 0.85 * size, align="r", colour=FAINT_INK))
        for at, (number, line, example) in enumerate(table.rows):
            top = self.height + (at + 1.2) * row
            if at % 2 == 0:
                self.boxes.append(Rectangle(MARGIN, top, WIDTH - 2 * MARGIN, row, HEADER))
            self.labels += [
                Label(MARGIN + 1.9 * size, top + row / 2, number, size, bold=True, align="r"),
                Label(MARGIN + 2.8 * size, top + row / 2, line, size),
                Label(right, top + row / 2, example, size, align="r", colour=FAINT_INK),
            ]
        self.height += (len(table.rows) + _LIST_OVERHEAD) * row

    def blocks(self, blocks: Sequence[PageTable], room: float) -> None:
        """Add a chart's blocks within a height of `room`, in whichever of 1 to 3 columns gives the largest letters."""
        layouts = [_Columns(blocks, count, room) for count in (1, 2, 3)]
        best = max(layouts, key=lambda layout: round(layout.size))
        for at, column in enumerate(best.columns):
            y = self.height
            for block in column:
                self._block(block, best, MARGIN + at * (best.width + GUTTER), y)
                y += (len(block.rows) + _OVERHEAD) * best.row
        self.height += best.rows * best.row

    def _block(self, block: PageTable, layout: "_Columns", x: float, y: float) -> None:
        size, row = layout.size, layout.row
        title = min(size, size * layout.width / max(1, text_width(block.title, size, bold=True)))
        self.labels.append(Label(x, y + row / 2, block.title, title, bold=True))
        labels, cell = layout.widths(block)
        groups = block.row_groups
        has_groups = len(set(groups)) < len(groups) - 1
        for at, (cells, fills) in enumerate(
            zip([block.header, *block.rows], [[HEADER] * len(block.header), *block.colours], strict=True)
        ):
            top = y + (at + 1) * row
            self.boxes.append(Rectangle(x, top, labels - 0.8, row - 0.8, HEADER))
            self.labels.append(Label(x + labels - 4, top + row / 2, cells[0], 0.92 * size, bold=True, align="r"))
            for column, (text, fill) in enumerate(zip(cells[1:], fills, strict=False)):
                self.boxes.append(Rectangle(x + labels + column * cell, top, cell - 0.8, row - 0.8, fill))
                middle = x + labels + (column + 0.5) * cell - 0.4
                self._cell(text, Label(middle, top + row / 2, text, size, bold=at == 0, align="c"), cell)
            # A rule between groups of rows guides the eye.
            starts_a_group = at > 1 and " " in cells[0] and groups[at - 1] != groups[at - 2]
            if has_groups and starts_a_group:
                self.boxes.append(Rectangle(x, top - 0.9, labels + cell * (len(cells) - 1) - 0.8, 1.0, FAINT_INK))

    def _cell(self, text: str, label: Label, width: float) -> None:
        """Add a cell's text. Whatever follows its first line, such as indices, goes in one smaller line below."""
        play, more = _lines(text)
        if not more:
            self.labels.append(label)
            return
        small = min(max(_SMALLER * label.size, _LEGIBLE), 0.83 * label.size, (width - 2) / text_width(more, 1))
        self.labels.append(label._replace(y=label.y - 0.42 * label.size, text=play))
        self.labels.append(label._replace(y=label.y + 0.5 * label.size, text=more, size=small))


def _has_small_print(blocks: Sequence[PageTable]) -> bool:
    return any(_lines(cell)[1] for block in blocks for row in block.rows for cell in row)


def _lines(text: str) -> tuple[str, str]:
    """A cell's first line, and the rest as one line."""
    play, *more = text.lines if isinstance(text, Stacked) else (text,)
    return play, " ".join(more)


class _Columns:
    """Blocks shared out in order among `count` columns, so that the tallest column is as short as it can be.

    That column is `rows` rows tall. A row's height is `row`, the letters' size is `size`, and a column is `width` wide.
    """

    def __init__(self, blocks: Sequence[PageTable], count: int, room: float) -> None:
        self.blocks = blocks
        self.width = (WIDTH - 2 * MARGIN - (count - 1) * GUTTER) / count
        heights = [len(block.rows) + _OVERHEAD for block in blocks]
        limits = sorted(sum(heights[start:end]) for end in range(len(blocks) + 1) for start in range(end))
        self.rows = next(
            limit for limit in limits if limit >= max(heights) and len(self._fill(heights, limit)) <= count
        )
        self.columns = self._fill(heights, self.rows)
        self.row = min(_TALLEST_ROW, room / self.rows)
        needs = (_label_width(block) + (len(block.header) - 1) * _cell_width(block) for block in blocks)
        self.size = min((0.5 if _has_small_print(blocks) else 0.6) * self.row, 11.0, self.width / max(needs))
        self.row = min(self.row, 2.8 * self.size)

    def _fill(self, heights: Sequence[float], limit: float) -> list[list[PageTable]]:
        """The blocks, in as many columns of at most `limit` rows as they need."""
        columns, used = [list[PageTable]()], 0.0
        for block, height in zip(self.blocks, heights, strict=True):
            if used + height > limit + 1e-9:
                columns, used = [*columns, []], 0.0
            columns[-1].append(block)
            used += height
        return columns

    def widths(self, block: PageTable) -> tuple[float, float]:
        """The width of a block's row labels, and that of one cell. Blocks with the same columns line up."""
        cells = len(block.header) - 1
        labels = self.size * max(_label_width(other) for other in self.blocks if other.header == block.header)
        cell = (self.width - labels) / cells
        return labels, cell if cells > 4 else min(cell, self.size * (_cell_width(block) + 2))


def _label_width(block: PageTable) -> float:
    """The width that the row labels need at a font size of 1."""
    return 1 + max(text_width(row[0], 0.92, bold=True) for row in (block.header, *block.rows))


def _cell_width(block: PageTable) -> float:
    """The width that a cell needs at a font size of 1."""
    cells = [_lines(cell) for row in (block.header, *block.rows) for cell in row[1:]]
    # The few cells that have several indices may shrink them to fit.
    widths = (max(text_width(play, 1, bold=True), text_width(more.partition(" ")[0], _SMALLER)) for play, more in cells)
    return 0.6 + max(widths)


def lay_out(page: Page) -> Poster:
    """A chart's page as a poster. The blocks get whatever height of the sheet the text leaves."""
    text_only = _lay_out(page, None)
    if lists := [part for part in page.parts if isinstance(part, PageTable) and part.is_list]:
        return _lay_out_lists(page, lists, HEIGHT - text_only.height)
    # Where the text is long, as with a list of indices, the sheet grows so that the blocks stay legible.
    has_small_print = any(_has_small_print(part.tables) for part in parts_to_draw(page) if isinstance(part, Panels))
    return _lay_out(page, max(HEIGHT - text_only.height, HEIGHT * (2 / 3 if has_small_print else 1 / 3)))


def _lay_out_lists(page: Page, lists: Sequence[PageTable], room: float) -> Poster:
    """The lists share a height of `room` with any grid, in letters as large as their longest line allows."""
    for_grids = _ROOM_FOR_A_GRID * any(isinstance(part, Panels) for part in parts_to_draw(page))
    least, most = _LINE_HEIGHTS
    row = min(max((room - for_grids) / sum(len(each.rows) + _LIST_OVERHEAD for each in lists), least), most)
    widest = max(text_width(line + example, 1) for each in lists for _, line, example in each.rows)
    size = min(0.68 * row, 11.0, (WIDTH - 2 * MARGIN) / (widest + 5))
    return _lay_out(page, for_grids, (min(row, 2 * size), size))


def _lay_out(page: Page, room: float | None, row_and_size: tuple[float, float] | None = None) -> Poster:
    """`room` is the height that the blocks may take, and `row_and_size` is for ordered lists.

    Those for which it is None are left out, to measure the rest.
    """
    poster, below_blocks = Poster(page.title), False
    poster.paragraph(page.title, 17, bold=True)
    for part in parts_to_draw(page):
        match part:
            case Panels():
                below_blocks = True
                if room:
                    poster.blocks(part.tables, room)
            case PageTable(is_list=True):
                below_blocks = True
                if row_and_size:
                    poster.ordered_list(part, *row_and_size)
            case PageTable():
                poster.table(part)
            case Legend():
                poster.legend(part)
            case str():
                poster.paragraph(part, 7.5 if below_blocks else 9.5, colour=FAINT_INK if below_blocks else INK)
            case Heading() | Items() | Picture() | Verbatim():
                raise AssertionError("A chart's page has no such part.")
            case _:
                assert_never(part)
    poster.height += MARGIN - 8
    return poster
