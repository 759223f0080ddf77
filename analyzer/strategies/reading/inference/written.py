"""Finding the grids of a chart that we wrote, by the game's own labels alone. Their shapes and words may be any."""

from collections.abc import Iterator, Sequence

from analyzer.strategies.chart_layout import TableLayout
from analyzer.strategies.names import plain
from analyzer.strategies.reading.entries import unused_lines
from analyzer.strategies.reading.labels import Labels
from analyzer.strategies.reading.lines import Line, Sheet
from analyzer.strategies.reading.partial_chart import PartialChart


def find_written_grids(chart: PartialChart, sheets: Sequence[Sheet]) -> list[TableLayout]:
    """A grid for each of the game's blocks, under its own title and with just its own labels. Otherwise empty."""
    tables = [table for sheet in sheets for table in _grids(chart.labels, sheet)]
    found = {block for table in tables for block in chart.labels.blocks_named(table.block)}
    if found != set(chart.labels.blocks.values()):
        return []
    # In a game of totals, someone may have added a block in the customary way, such as one for surrenders.
    others = [line for sheet in sheets for line in unused_lines(tables, sheet)] if chart.is_by_totals else []
    return [] if any(_starts_with_a_total(chart, line) for line in others) else tables


def _starts_with_a_total(chart: PartialChart, line: Line) -> bool:
    label, *actions = filter(None, line.cells)
    is_a_total = any(map(str.isdecimal, label)) and not chart.is_symbol(label)  # A symbol starts a line of the key.
    return is_a_total and chart.labels.is_row(label) and any(map(chart.is_symbol, actions))


def added_keys(chart: PartialChart, tables: Sequence[TableLayout], sheets: Sequence[Sheet]) -> list[Sheet]:
    """The sheets with only the lines that a user may have added as a key, like "X = fold".

    Our own legend says nothing new, and a game's names that hold "=" could make it seem to.
    """
    names = [plain(name) for name in (chart.game.title, *chart.moves, *chart.labels.blocks) if "=" in name]

    def is_key(line: Line) -> bool:
        return "=" in line.remark and not any(name in line.remark for name in names)

    return [sheet._replace(lines=list(filter(is_key, unused_lines(tables, sheet)))) for sheet in sheets]


def _grids(labels: Labels, sheet: Sheet) -> Iterator[TableLayout]:
    """The sheet's whole blocks. A block's title is at its corner, or else on the last line above that has any text."""
    above, end = "", 0
    for at, line in enumerate(sheet.lines):
        if at < end or not line.text:
            continue
        for title, first_cell in ((line.at(1), 2), (above, 2), (above, 3)):  # A line of Markdown starts with a bar.
            blocks, headers = labels.blocks_named(title), list(filter(None, line.cells[first_cell - 1 :]))
            if not (blocks and headers and line.at(first_cell) and labels.are_own_columns(headers, blocks[0])):
                continue
            if rows := _whole_block(labels, sheet.lines[at + 1 :], blocks[0], first_cell - 1):
                end = sheet.lines.index(rows[-1], at) + 1
                yield TableLayout(
                    tuple(row.number for row in rows),
                    {"row": (first_cell - 1,)},
                    file=sheet.file,
                    sheet=sheet.title,
                    block=title,
                    across="column",
                    header_line=line.number,
                    headers=tuple(headers),
                    first_cell=first_cell,
                )
                break
        above = line.text


def _whole_block(labels: Labels, lines: Sequence[Line], block: str, label_at: int) -> list[Line]:
    """The first of `lines`, if they have each of the block's rows once and no further row follows. Otherwise empty."""
    wanted, rows = {row for row in labels.cells if row[0] == block}, list[Line]()
    for line in lines:
        if not wanted:
            goes_on = labels.is_row(line.at(label_at)) and not labels.blocks_named(line.at(label_at))
            return [] if goes_on and line.number == rows[-1].number + 1 else rows
        if not rows and line.is_blank and line.text.count("--") > 1:  # The rule under the header.
            continue
        if not (own := set(labels.own_rows(line.at(label_at), [block]))) or not own <= wanted:
            return []
        wanted -= own
        rows.append(line)
    return [] if wanted else rows
