"""Reading ordered lists, in our own words only. Their order in the file counts, and numbers and examples do not.

Every row must be a list's title, one of its lines, or something else that we print. Any other is refused.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise

from analyzer.engines import engine_for
from analyzer.engines.lists import ListLine, Lists
from analyzer.rules.game import Game, own_words
from analyzer.strategies.names import VERSION_KEY, plain
from analyzer.strategies.reading.lines import (
    ABOUT,
    AS_A_GRID,
    DEPARTURES,
    EDGE,
    KEY,
    LIST_HEADINGS,
    NO_LINE,
    PAYS,
    RETURN,
    Line,
    Sheet,
    cell_texts,
    number_in,
    require_few,
)
from analyzer.strategies.reading.recorded import is_title
from analyzer.strategies.reading.sources import read_sheets
from analyzer.strategies.reading.thresholds import SHORTEST_WRAPPED_LINE
from analyzer.support.errors import ChartError
from analyzer.support.files.delimited import split_lines
from analyzer.support.files.parts import Only

#: A list's headings, a spreadsheet's note of its separator, and a fence of Markdown.
_HEADINGS = (plain(" ".join(LIST_HEADINGS)), "sep=", "csv", "text")
#: The columns of our CSV that are read, and the one that follows them.
_COLUMNS = ("list", "number", "words", "example")
#: A row of a grid, or an exception in CSV, has more cells than this.
_WIDEST_LINE = 7
#: How our paragraphs start, an exception among them.
_PARAGRAPH = re.compile(rf"(?i)(?:{RETURN}|{EDGE}) of \d|(?:{PAYS}|{KEY}|table|rules): |(?:- )?line \d+(?: \(.*\))?: ")
#: The rows in which a stored chart records its table.
_ABOUT = re.compile(
    rf"(?i){ABOUT}|{DEPARTURES}|item value|(?:{VERSION_KEY}|game|ev|optimal_ev) \S+|shoe \d.*|table .+|rule .+=.+"
)
_EXAMPLE = re.compile(r"(?:[(/ ]*(?:(?:10|[2-9tjqka])[cdhs]|joker|jk)\b\)?)+")
#: A number or a bullet in the line's own cell. A bare number is not one, since "4 to a flush" starts so.
_MARKER = re.compile(r"(?:(\d{1,6})[.)]|[-\N{BULLET}] ) *")
#: Delimited text has our header, or starts with a row that has a quote or a number and then its separator.
_HEADER = re.compile(r'(?i)(?:.*[,;] ?)?"?words"?([,;])|.*([,;]) ?"?words"?\s*$')
_DELIMITED_ROW = re.compile(r'"[^"]*"([,;])|(?:[^,;]*[,;])?\d+([,;])|"')


def sheets_of_file(name: str, only: Only) -> list[Sheet]:
    return read_sheets(name, only, cut=_text_sheet)


def sheet_of_lines(lines: object, name: str) -> Sheet:
    """Lines in memory: texts with any titles among them, pairs of a title and a text, or texts by title."""
    if isinstance(lines, Mapping) and all(isinstance(each, list | tuple) for each in lines.values()):
        lines = [(title, words) for title, each in lines.items() for words in each]
    if not isinstance(lines, list | tuple):
        shown = " ".join(repr(lines).split())[:60]
        raise ChartError(f"{shown} is not a strategy. Give a file's path, a chart, a list of lines or a function.")
    require_few(len(lines), "lines", name)
    rows = [each if isinstance(each, list | tuple) else [each] for each in lines]
    return Sheet(name, [_line(number, cells, name) for number, cells in enumerate(rows, 1)], nested=True)


def read_lines(game: Game, sheets: Sequence[Sheet]) -> tuple[list[ListLine], list[str]]:
    """The lines, list by list, and what had to be assumed."""
    lists = engine_for(game).lists
    titles = {plain(title): title for title in lists.titles}
    title, found = lists.titles[0] if len(titles) == 1 else None, list[tuple[ListLine, int | None]]()
    for sheet in sheets:
        for row in _rows_of_lists(game, sheet):
            cells = list(filter(None, row.cells))
            if cells[0] in titles:
                title = titles[cells.pop(0)]
            if all(map(_is_beside_a_line, cells)):
                continue
            try:
                if title is None:
                    raise ChartError(
                        f"It is under no list's title. Those of {game.name} are: {'; '.join(lists.titles)}."
                    )
                found.append(_numbered_line(lists, title, cells))
            except ChartError as error:
                if _is_above_the_lists(sheet, row):
                    continue
                raise ChartError(f"{sheet.name}, {row.place}: {row.text[:80]!r} cannot be read. {error}") from None
    if titles and not found:
        raise ChartError(f"{sheets[0].name} has no lines of a list. Start from one that `analyzer chart` wrote.")
    found.sort(key=lambda each: lists.titles.index(each[0].title))
    return [line for line, _ in found], list(_readings(game, sheets, found))


def _readings(game: Game, sheets: Sequence[Sheet], found: Sequence[tuple[ListLine, int | None]]) -> Iterator[str]:
    yield from dict.fromkeys(note for sheet in sheets for note in sheet.notes)
    numbered = [(line.title, number) for line, number in found if number is not None]
    if any(first[0] == second[0] and first[1] > second[1] for first, second in pairwise(numbered)):
        yield "The lines' numbers are out of order. Their order in the file was used."
    if any(row.text.endswith(AS_A_GRID) for sheet in sheets for row in sheet.lines):
        yield "The lines were read, and not the grid that was drawn from them."
    for other in sorted({sheet.made_for for sheet in sheets} - {"", plain(game.name)}):
        yield f"The list was made for {other}."


def _numbered_line(lists: Lists, title: str, cells: list[str]) -> tuple[ListLine, int | None]:
    """A row's line, and its number if it has one. Typed commas or spaces may have cut the line into several cells."""
    number = None
    if cells[0].isdecimal() and len(cells) > 1:
        number, cells = int(cells[0]), cells[1:]
    elif marker := _MARKER.match(cells[0]):
        number, cells = (
            int(marker[1]) if marker[1] else None,
            list(filter(None, [cells[0][marker.end() :], *cells[1:]])),
        )
    # The longest reading comes first, since the "8s" of "Pair, 8s" looks like an example.
    end = len(cells)
    while True:
        with suppress(ChartError):
            return lists.read(title, ", ".join(cells[:end])), number
        if end == 1 or not _is_beside_a_line(cells[end - 1]):
            return lists.read(title, " ".join(cells[:end])), number
        end -= 1


def _is_beside_a_line(cell: str) -> bool:
    """Whether it is an example or a figure."""
    return bool(_EXAMPLE.fullmatch(cell)) or number_in(cell) is not None


def _rows_of_lists(game: Game, sheet: Sheet) -> Iterator[Line]:
    """The sheet's rows, without all else that we print."""
    variant = tuple(plain(each)[:40] for each in own_words(game))
    rows, at, header = sheet.lines, 0, list[str]()
    first = next((row for row in rows if not row.is_blank), None)
    while at < len(rows):
        row, at = rows[at], at + 1
        if _PARAGRAPH.match(row.text) or row.text.startswith(variant):
            at = _end_of_paragraph(rows, at - 1)
        elif row.text.endswith(AS_A_GRID) or row.text.startswith("list number hands played"):
            while at < len(rows) and rows[at].is_blank:
                at += 1
            while at < len(rows) and (len(list(filter(None, rows[at].cells))) > _WIDEST_LINE or _is_rule(rows[at])):
                at += 1
        elif "words" in row.cells:
            header = row.cells
        elif not (
            row.is_blank or row.text in _HEADINGS or _ABOUT.fullmatch(row.text) or (row is first and is_title(row))
        ):
            yield _in_columns(row, header)


def _in_columns(row: Line, header: Sequence[str]) -> Line:
    """Just the row's title, number and words, unless it does not keep to the header, as after a typed comma."""
    by_name = dict(zip(header, row.cells, strict=False))
    title, number, words, example = (by_name.get(name, "") for name in _COLUMNS)
    is_in_place = words and " " in example and _EXAMPLE.fullmatch(example)
    return row._replace(cells=[title, number, words]) if is_in_place else row


def _is_rule(row: Line) -> bool:
    return row.is_blank and bool(row.text)


def _end_of_paragraph(rows: Sequence[Line], start: int) -> int:
    """The place after a paragraph's last full stop. It ends at a gap, or with a line too short to have been wrapped."""
    end = start + 1
    for at in range(start, len(rows)):
        text = rows[at].remark
        if text.endswith("."):
            end = at + 1
        if len(text) < SHORTEST_WRAPPED_LINE or rows[at].number != rows[start].number + at - start:
            break
    return end


def _text_sheet(raw: list[str], name: str) -> Sheet:
    """Delimited text, or else text whose cells are parted by bars, tabs or several spaces."""
    starts = chain(map(_HEADER.match, raw), map(_DELIMITED_ROW.match, islice(filter(str.strip, raw), 2)))
    if found := next(filter(None, starts), None):
        rows = split_lines(raw, found[1] or found[2] or ",", name)
        return _with_our_columns(Sheet(name, [_line(number, cells, name) for number, cells in rows]))
    cut = (re.split(r"\||\t|(?<![,:\s])  +", line.strip()) for line in raw)
    return Sheet(name, [_line(number, cells, name) for number, cells in enumerate(cut, 1)])


def _header_of(sheet: Sheet) -> Line:
    return next((row for row in sheet.lines if "words" in row.cells), NO_LINE)


def _is_above_the_lists(sheet: Sheet, row: Line) -> bool:
    """Whether a row is above the header, and has nothing in the column of words, as a title has not."""
    header = _header_of(sheet)
    return row.number < header.number and not row.at(header.cells.index("words") + 1)


def _with_our_columns(sheet: Sheet) -> Sheet:
    """Undo any moving or adding of columns in the rows that have no words, such as those about the table."""
    header = _header_of(sheet)
    if not set(_COLUMNS) <= set(header.cells):
        return sheet

    def restored(row: Line) -> Line:
        by_name = dict(zip(header.cells, row.cells, strict=False))
        is_other = row.number > header.number and len(row.cells) == len(header.cells) and not by_name["words"]
        return row._replace(cells=[by_name[name] for name in _COLUMNS]) if is_other else row

    return sheet._replace(lines=list(map(restored, sheet.lines)))


def _line(number: int, cells: Sequence[object], name: str) -> Line:
    return Line(number, f"line {number}", cell_texts(cells, f"line {number}", name))
