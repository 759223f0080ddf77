"""Finding the grids: headers of up cards over labelled rows, or of hands over up cards, wherever they are."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise, zip_longest
from statistics import mode

from analyzer.games.twenty_one.charts.hands import kind_named
from analyzer.strategies.chart_layout import OFFERS, TableLayout
from analyzer.strategies.reading.entries import offer_in, split_grid_line
from analyzer.strategies.reading.inference.answers import move_named
from analyzer.strategies.reading.inference.columns import (
    Fields,
    ListColumn,
    count_keys,
    dividing_columns,
    hand_readings,
    positions_of,
)
from analyzer.strategies.reading.lines import EMPTY_CELLS, NO_LINE, Line, Sheet, is_action_number, is_figure, number_in
from analyzer.strategies.reading.moves import FULL_NAME
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import (
    FEW,
    FULL_WIDTH,
    LONGEST_SYMBOL,
    NEARLY_ALL,
    SEVERAL,
    WORDS_OF_A_SENTENCE,
)
from analyzer.support.files.layouts import OPEN
from analyzer.support.numbers import most

#: The title of a table of exceptions for card counters.
_NOT_THE_CHART = re.compile(r"^(?!.*\b(no|without)\b).*(deviation|\bindex|indices|illustrious|fab 4)")


@dataclass
class _HeadedRows:
    """A header, and the lines that have been found under it."""

    table: TableLayout
    #: The positions in a line where its labels can be.
    positions: range
    title: str = ""
    rows: list[Line] = field(default_factory=list)
    rows_of_figures: list[Line] = field(default_factory=list)
    #: Some row's actions are mostly letters, so that rows of numbers are something else.
    has_letters: bool = False
    #: Its title says that it holds exceptions for card counters. It is the chart after all if most cells are actions.
    is_aside: bool = False
    are_actions: list[bool] = field(default_factory=list)
    #: Another table's header has come since, so only what is plainly a row is one.
    interrupted: bool = False


def find_grids(chart: PartialChart, sheet: Sheet, taken: Collection[int]) -> list[TableLayout]:
    """The grids on a sheet's lines other than `taken`, with any grids of values and any lines of offers.

    A grid whose header is not understood is left open.
    """
    finder = _GridFinder(chart, sheet)
    for line, below in pairwise([*_without_padding([line for line in sheet.lines if not line.is_blank]), NO_LINE]):
        if line.starts_appendix or line.number in taken:
            finder.close()
        else:
            finder.read(line, below)
    return [table.but(file=sheet.file, sheet=sheet.title) for table in finder.tables()]


def _without_padding(lines: list[Line]) -> list[Line]:
    """The lines, without the numbers that head empty columns, as where a square array is wider than its chart.

    Those from 2 to 10 stay: they are up cards that the shoe lacks.
    """
    columns = enumerate(zip_longest(*(line.cells for line in lines if not line.spaced), fillvalue=""))
    words = {at: set(cells) - {""} for at, cells in columns if not most(cells)}
    empty = {at for at, each in words.items() if len(each) == 1 and re.fullmatch(r"[01]|(?!10)\d\d", min(each))}
    blanked = (["" if at in empty and not line.spaced else x for at, x in enumerate(line.cells)] for line in lines)
    return [line._replace(cells=cells) for line, cells in zip(lines, blanked, strict=True)]


class _GridFinder:
    """Goes down a sheet, giving each line to the headers above it."""

    def __init__(self, chart: PartialChart, sheet: Sheet) -> None:
        self._chart, self._nested = chart, sheet.nested
        self._body = {line.number for line in sheet.body}
        self._grids: list[_HeadedRows] = []
        #: The grids that the next line could be a row of.
        self._current: list[_HeadedRows] = []
        self._offers: list[int] = []
        #: Rows under no header, each with the block named above it.
        self._headless: list[tuple[Line, str]] = []
        self._title = sheet.title.lower()
        self._block = chart.labels.block_named(self._title)
        self._above = NO_LINE

    def close(self) -> None:
        """End the current grids: no later line is a row of theirs."""
        self._current, self._block = [], ""

    def read(self, line: Line, below: Line) -> None:
        """Take the next line as a header, an offer, a row, or something else."""
        chart, block = self._chart, self._block
        found = _header_of_hands(chart, line, self._above, block) or _headers_of_up_cards(chart, line, below, block)
        if found and (line.number in self._body or found[0].table.block):  # An appendix lists cards too.
            for grid in found:
                grid.title, grid.is_aside = f"{self._title} {grid.title}", bool(_NOT_THE_CHART.search(self._title))
            self._open(found)
            self._title, self._block = "", ""
        elif offer_in(chart, line):
            self._offers.append(line.number)
        elif not (_is_of_the_key(chart, line) or self._take_row(line)):
            self._read_other(line)
        self._above = line

    def tables(self) -> list[TableLayout]:
        tables = [table for grid in self._grids if (table := _finished(self._chart, grid))]
        if self._offers:
            tables.append(TableLayout(tuple(self._offers), {}, block=OFFERS))
        return [*tables, *_headless(self._chart, self._headless)]

    def _open(self, grids: list[_HeadedRows]) -> None:
        self._current = grids
        self._grids += grids

    def _take_row(self, line: Line) -> bool:
        if self._nested and len(self._current) == 1 and (moved := _under_more_keys(self._current[0], line)):
            self._open([moved])
        taken = [_add_row(self._chart, grid, line) for grid in self._current]  # Grids side by side share their lines.
        return any(taken)

    def _read_other(self, line: Line) -> None:
        """Take a line that is under no header or is no row: a headless row, a block's title, or a remark."""
        chart, self._title = self._chart, line.text
        if _is_bare_row(chart, line) or (not self._current and _is_like_a_row(chart, line)):
            self._headless.append((line, self._block))
        elif not self._nested and (named := chart.labels.block_named(line.text)):
            self._block = named
            self._open([_HeadedRows(grid.table.but(block=named), grid.positions) for grid in self._current])
        elif self._nested or (sum(map(bool, line.cells)) > 1 and not line.spaced):
            for grid in self._current:
                grid.interrupted = True


def _is_of_the_key(chart: PartialChart, line: Line) -> bool:
    """Whether the line is a symbol and then its meaning in words, again and again, as merged cells give it."""
    symbol, *others = [*filter(None, line.cells)] or [""]
    is_said_again = len(set(others)) == 1 < len(others) and bool(FULL_NAME.match(others[0]))
    return is_said_again and chart.is_symbol(symbol) and not (chart.labels.is_row(symbol) or FULL_NAME.match(symbol))


def _headers_of_up_cards(chart: PartialChart, line: Line, below: Line, title: str) -> list[_HeadedRows]:
    """A grid for each run of up cards in a line, with the block that is named at its corner or else by `title`."""
    grids, start, cells = [], 0, _as_headers(chart, line)
    for first, end in _runs_of_up_cards(chart, cells, below):
        headers = cells[first:end]
        corner, rest = (" ".join(filter(None, part)) for part in (cells[start:first], cells[end:]))
        labels_last = not first and not line.spaced and len(cells) == end + 1 and len(headers) >= SEVERAL
        corner = rest if labels_last else corner
        block = chart.labels.block_named(corner) or title
        is_header = _is_wide_header(chart, headers) or (not rest and _is_narrow_header(chart, headers, corner, block))
        if is_header and headers != list("123456789"):  # Those follow a 0, and number the columns.
            first_cell = 1 if labels_last else _first_cell(line, first)
            table = TableLayout(
                (),
                {},
                block=block,
                across="column",
                header_line=line.number,
                headers=(*headers,),
                first_cell=first_cell,
            )
            positions = range(end + 1, end + 2) if labels_last else range(start + 1, first_cell)
            grids.append(_HeadedRows(table, positions, corner))
            start = end
    return grids


def _is_wide_header(chart: PartialChart, headers: list[str]) -> bool:
    """Whether the labels name enough up cards, with few repeats. With ranges like 2-6 they must name nearly all."""
    columns = [column for header in headers for column in chart.labels.columns_of(header)]
    fewest = SEVERAL if len(columns) == len(headers) else FULL_WIDTH
    return len(set(columns)) >= max(fewest, len(columns) / 2)


def _is_narrow_header(chart: PartialChart, headers: list[str], corner: str, block: str) -> bool:
    """Whether the labels head a block with only the columns that it needs, as one for surrender or insurance has."""
    columns = [column for header in headers for column in chart.labels.columns_of(header)]
    names_each_once = len(set(columns)) == len(headers) == len(columns)
    if not names_each_once or chart.labels.rows(corner, ""):
        return False
    is_corner_a_title = bool(chart.labels.block_named(corner)) or len(corner.split()) < 2
    return is_corner_a_title and (len(columns) > 1 or bool(block))


def _first_cell(header: Line, cells_before: int) -> int:
    """The position under the first header. Rows have a label before it, even where the header has no corner."""
    return 2 if header.spaced else max(2, cells_before + 1)


def _as_headers(chart: PartialChart, line: Line) -> list[str]:
    """A line's cells as they would be read as headers: without a common prefix, unless the game's own labels have it.

    A label of the game's own that was cut at its space is put together again.
    """
    own, cells = chart.labels.columns, list[str]()
    for cell in line.cells:
        if line.spaced and cells and f"{cells[-1]} {cell}" in own:
            cells[-1] += f" {cell}"
        else:
            cells.append(cell)
    plainer = _without_prefix(cells)
    return cells if any(cell in own and cell != other for cell, other in zip(cells, plainer, strict=True)) else plainer


def _without_prefix(cells: list[str]) -> list[str]:
    """The cells, with headers such as d2 ... dA cut down to their cards. col1 ... col10 stay: they name no cards."""
    matches = [re.fullmatch(r"([a-z][a-z _.:=-]*?)(\d\d?|ace|a|t)", cell) for cell in cells]
    prefix, times = next(iter(Counter(match[1] for match in matches if match).most_common(1)), ("", 0))
    cards = [match[2] if match and match[1] == prefix else cell for match, cell in zip(matches, cells, strict=True)]
    return cards if times >= FULL_WIDTH and ("1" not in cards or prefix[0] in "du") else cells


def _runs_of_up_cards(chart: PartialChart, cells: list[str], below: Line) -> Iterator[tuple[int, int]]:
    """The slice of each run of cells that are labels of columns. One over the rows' labels, like X, is the corner."""
    for is_column, run in groupby(range(len(cells)), lambda at: bool(chart.labels.columns_of(cells[at]))):
        first, *others = run
        end = first + 1 + len(others)
        has_corner = others and not any(below.cells[:first] + below.cells[end:]) and below.at(end)
        if is_column:
            yield first + bool(has_corner and chart.labels.is_row(below.at(first + 1))), end


def _header_of_hands(chart: PartialChart, line: Line, above: Line, title: str) -> list[_HeadedRows]:
    """The grid that this line heads, if it lists hands, in a chart with the up cards down the side.

    The line `above` may say over which of them the hard totals, the soft ones and the pairs begin.
    """
    if len(line.cells) < SEVERAL:
        return []
    hands = [at for at, cell in enumerate(line.cells) if chart.labels.is_row(cell)]
    only_hands = {cell for at in hands if not (chart.labels.column(cell := line.cells[at]) or chart.is_symbol(cell))}
    if len(only_hands) < FEW or len(hands) < NEARLY_ALL * sum(map(bool, line.cells[hands[0] :])):
        return []
    headers, kind = [], ""
    has_kinds = len({kind_named(cell) for cell in above.cells} - {None}) > 1 and not line.spaced
    for at in range(hands[0], max(at for at, cell in enumerate(line.cells) if cell) + 1):
        kind = (kind_named(above.at(at + 1)) or kind) if has_kinds else ""
        headers.append(f"{kind} {line.cells[at]}".strip() if line.cells[at] else "")
    first_cell = _first_cell(line, hands[0])
    block = chart.labels.block_named(" ".join(line.cells[: hands[0]]).strip()) or title
    table = TableLayout(
        (), {}, block=block, across="row", header_line=line.number, headers=(*headers,), first_cell=first_cell
    )
    return [_HeadedRows(table, range(1, first_cell))]


def _under_more_keys(grid: _HeadedRows, line: Line) -> _HeadedRows | None:
    """A new grid with the same headers, if this line of nested data lies under another number of keys than its rows."""
    first = len(line.cells) - len(grid.table.headers) + 1
    if not line.place.startswith("the key") or first < 2 or first == grid.table.first_cell:
        return None
    return _HeadedRows(grid.table.but(first_cell=first), range(1, first))


def _add_row(chart: PartialChart, grid: _HeadedRows, line: Line) -> bool:
    """Add the line to the grid if it is one of its rows, and say whether it was.

    A line that has a known label, or is mostly actions, is a row even if it cannot be read, so that it is complained
    of. A line of figures is kept aside, in case the grid is one of values.
    """
    width = len(grid.table.headers)
    labelled, cells = split_grid_line(chart, grid.table, line)
    is_label = chart.labels.is_row if grid.table.across == "column" else chart.labels.columns_of
    known = any(is_label(labelled.at(at)) for at in grid.positions)
    filled = [cell for cell in cells[:width] if cell]
    letters = sum(chart.is_symbol(cell) and not is_action_number(cell) for cell in filled)
    codes = sum(cell in ("0", "1") if grid.has_letters else is_action_number(cell) for cell in filled)
    if any(map(is_figure, filled)) and most(number_in(cell) is not None for cell in filled):
        if known and len(filled) == width:
            grid.rows_of_figures.append(labelled)
        return False
    like_a_row = width > 1 and 2 * (letters + codes) >= width
    if line.spaced:
        like_a_row &= len(filled) > 1  # Under a narrow block, a line of the key is a label and one action.
        is_mostly_actions = 2 * (letters + codes) > width  # A line of the key may end in "else hit".
        like_a_row &= known or (is_mostly_actions and len(labelled.text.split()) < WORDS_OF_A_SENTENCE)
        may_be_actions = all(len(cell) <= LONGEST_SYMBOL or chart.is_symbol(cell) for cell in cells)
        known = known and len(cells) == width and (may_be_actions or len(set(cells)) <= width / 2)
    elif grid.interrupted:
        known = known and (len(filled) == width or 0 < letters == len(filled))
    if like_a_row or known:
        grid.rows.append(labelled)
        grid.has_letters |= letters > codes
        grid.are_actions += (at < letters + codes for at in range(width))
    return like_a_row or known


def _finished(chart: PartialChart, grid: _HeadedRows) -> TableLayout | None:
    """The layout of a grid whose lines have all been seen, or None if it is no part of the chart."""
    table, rows = grid.table, grid.rows
    if len(grid.rows_of_figures) > len(rows) or (grid.rows_of_figures and not grid.has_letters):
        rows = sorted(grid.rows_of_figures + ([] if grid.has_letters else rows))
        table = table.but(values_of=move_named(chart, grid.title.strip()))
        if not table.values_of:
            return None
    if not rows or (grid.is_aside and not table.block and not most(grid.are_actions)):
        return None
    return _with_labels(chart, table.but(lines=tuple(line.number for line in rows)), rows, grid.positions)


def _with_labels(chart: PartialChart, table: TableLayout, rows: list[Line], positions: range) -> TableLayout:
    """The grid with the fields that are at these positions. A further one may part it into several charts."""
    columns = [ListColumn(at, "", [line.at(at) for line in rows]) for at in positions]
    fields, whole = _label_fields(chart, table, columns), ListColumn(0, "", [line.text for line in rows])
    dividers = dividing_columns([*columns, whole], positions_of(fields), [whole.at])
    return table.but(fields=fields, only=dict.fromkeys(dividers, OPEN))


def _label_fields(chart: PartialChart, table: TableLayout, columns: list[ListColumn]) -> Fields:
    """What the columns before a grid's cells are. Besides the label, they may number the row or give its block."""
    columns = [column for column in columns if column.words] or columns[-1:]
    last_first = tuple(column.at for column in reversed(columns))
    if table.across == "row":
        blocks = [column.at for column in columns[:-1] if column.mostly(chart.labels.block_named)]
        return {"column": last_first[:1]} | ({"block": (blocks[0],)} if blocks else {})
    readings = list(hand_readings(chart, columns)) if len(columns) > 1 else []
    return max(
        reversed(readings), key=lambda fields: count_keys(columns, positions_of(fields)), default={"row": last_first}
    )


def _last_actions(chart: PartialChart, line: Line) -> list[int]:
    """The positions of the last run of actions in a line."""
    runs = groupby(enumerate(line.cells, 1), lambda each: each[1] not in EMPTY_CELLS and chart.is_action(each[1]))
    return next(reversed([[at for at, _ in run] for is_action, run in runs if is_action]), [])


def _is_bare_row(chart: PartialChart, line: Line) -> bool:
    """Whether the line has a full row of actions, whatever comes before it."""
    if len(line.cells) < FULL_WIDTH:
        return False
    cells = [line.at(at) for at in _last_actions(chart, line)]
    return len(cells) >= FULL_WIDTH and len(set(cells)) <= SEVERAL


def _is_like_a_row(chart: PartialChart, line: Line) -> bool:
    """Whether the line is a label and then a full row of a few words, which may be actions in unknown letters."""
    cells = list(filter(None, line.cells))
    labels, words = cells[:-FULL_WIDTH], cells[-FULL_WIDTH:]
    could_be_actions = len(set(words)) <= SEVERAL and not any(map(is_figure, words))
    return could_be_actions and any(map(chart.labels.is_row, labels))


def _headless(chart: PartialChart, lines: list[tuple[Line, str]]) -> Iterator[TableLayout]:
    """The grids, with their headers left open, that rows under no header make. Each line comes with its block."""

    def end(line: Line) -> int:
        if line.spaced:
            return 0
        return _last_actions(chart, line)[-1] if _is_bare_row(chart, line) else len(line.cells)

    usual = mode([end(line) for line, _ in lines] or [0])
    # A row with a cell too many or too few stays with the others, to be complained of.
    for _, run in groupby(lines, lambda each: usual if abs(end(each[0]) - usual) == 1 else end(each[0])):
        titled = list(run)
        starts = [_last_actions(chart, line)[0] for line, _ in titled if _is_bare_row(chart, line)]
        if len(starts) >= FEW:
            for block, part in groupby(titled, lambda each: each[1]):
                yield _headless_table(chart, [line for line, _ in part], max(starts)).but(block=block)


def _headless_table(chart: PartialChart, rows: list[Line], first: int) -> TableLayout:
    """A grid of these rows, whose actions start at position `first`. Labels that it lacks are left open too."""
    table = TableLayout((*(line.number for line in rows),), {}, across="column", headers=(OPEN,), first_cell=first)
    columns = [ListColumn(at, "", [line.at(at) for line in rows]) for at in range(1, first)]
    if rows[0].spaced and columns:
        return table.but(first_cell=2, fields={"row": (1,)})
    if any(column.mostly(chart.labels.is_row) for column in columns):
        return _with_labels(chart, table, rows, range(1, first))
    return table.but(labels=(OPEN,))
