"""From a file to lines of cells: a workbook, JSON, delimited text, or a table of text or Markdown among prose."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import dropwhile
from pathlib import Path
from typing import Any

from analyzer.strategies.names import VERSION_KEY
from analyzer.strategies.reading.lines import Line, Sheet, cell_texts, require_few
from analyzer.strategies.reading.nested import check_version, data_sheet, table_sheet
from analyzer.strategies.reading.thresholds import LONGEST_SYMBOL, SHORTEST_WRAPPED_LINE, WORDS_OF_A_SENTENCE
from analyzer.support.errors import ChartError
from analyzer.support.files.delimited import SPACES, sniff_separator, split_lines
from analyzer.support.files.frames import parquet_records
from analyzer.support.files.parts import Only
from analyzer.support.files.records import parse_values
from analyzer.support.files.streams import PARQUET, WORKBOOK, Stream
from analyzer.support.files.workbooks import Workbook
from analyzer.support.limits import MOST_CHART_BYTES, MOST_CHART_COLUMNS, MOST_CHART_LINE_LENGTH, MOST_CHART_LINES

#: Q-values, as Python prints them into one cell.
_LIST_OF_VALUES = re.compile(r"(?:array\()?\[(?=.*\.)(?=.*[\d.][\s,]+[-+\d.])([-+\d\s.,e]+)\]\)?")
#: A comment above pasted JSON, or the fence of Markdown around it.
_AROUND_DATA = re.compile(r"\A(?:#|//|```).*|^```\s*\Z", re.MULTILINE)
#: What a table has between its cells, and prose has not.
_BETWEEN_CELLS = re.compile(r"[\t|]|  |[,;][^\s\d]")
#: A line like "Insurance: never." stands by itself.
_STARTS_WITH_A_LABEL = re.compile(r"[A-Z]\w*: ")
#: Dashes under each column. They settle the separator, however many commas the pairs and the key have.
_UNDER_SPACED_HEADERS = re.compile(r" *-+(?: +--+)+\s*")
_UNDER_MARKDOWN_HEADERS = re.compile(r"\|(?: ?:?-+:? ?\|){2,}\s*")
#: Our own CSV has this line, which shows its separator.
_VERSION_LINE = re.compile(rf"^{VERSION_KEY}([,;\t])", re.MULTILINE)
_STARTS_LIKE_DATA = re.compile(r"""\s*(\{\s*["'(\d]|\[\s*[\[{(])""")


def read_sheets(
    name: str, only: Only, separator: str = "", cut: Callable[[list[str], str], Sheet] | None = None
) -> list[Sheet]:
    """A file's sheets. Only a workbook has more than one.

    Text is cut at `separator`, if one is given, or else by `cut`, which takes its lines and its name.
    """
    with ExitStack() as closing:
        stream = Stream(Path(name), closing, only)
        stream.limit_to(MOST_CHART_BYTES)
    if stream.form == WORKBOOK:
        return list(map(_with_stated_game, _workbook_sheets(Workbook(stream.content.read(), name, only), name)))
    if stream.form == PARQUET:
        return [table_sheet(parquet_records(stream), name)]
    text = stream.text().read()
    data = _AROUND_DATA.sub("", text)
    if _STARTS_LIKE_DATA.match(data) and not (separator or _VERSION_LINE.search(text)):
        return [data_sheet(_parse(data, name), name)]
    raw = _raw_lines(text, name)
    return [_with_stated_game(cut(raw, name) if cut else _text_sheet(raw, name, separator))]


def _with_stated_game(sheet: Sheet) -> Sheet:
    """For a file of our own: check its version, and note which game it says it is for."""
    for line in dropwhile(lambda line: line.at(1) != VERSION_KEY, sheet.lines):
        if line.at(1) == VERSION_KEY:
            check_version(line.at(2), sheet.name)
        elif line.at(1) == "game" and len(line.text.split()) == 2:
            sheet = sheet._replace(made_for=line.at(2))
    return sheet


def _workbook_sheets(workbook: Workbook, name: str) -> list[Sheet]:
    sheets, count = list[Sheet](), 0
    for title in workbook.titles:
        lines = []
        for number, values in enumerate(workbook.rows(title), 1):
            count += 1
            require_few(count, "rows", name)
            place = f"row {number} of sheet {title!r}" if sheets else f"row {number}"
            lines.append(Line(number, place, cell_texts(values, place, name)))
        _repeat_merged_cells(lines, workbook.merged(title))
        sheets += [Sheet(name, lines, title=title, notes=workbook.notes)] if lines else []
    return sheets or [Sheet(name, [])]


def _repeat_merged_cells(lines: Sequence[Line], merged: Sequence[tuple[int, int, int, int]]) -> None:
    """Write a merged cell's text in every cell that it covers. One that is alone in its row is left, as a title."""
    for left, top, right, bottom in merged:
        text = lines[top - 1].at(left) if top <= len(lines) else ""
        if text and text != lines[top - 1].text:
            for line in lines[top - 1 : bottom]:
                line.cells.extend([""] * (min(right, MOST_CHART_COLUMNS) - len(line.cells)))
                line.cells[left - 1 : right] = [text] * len(line.cells[left - 1 : right])


def _raw_lines(text: str, name: str) -> list[str]:
    raw = text.replace("\0", "").split("\n", MOST_CHART_LINES)
    require_few(len(raw), "lines", name)
    if long := next((number for number, line in enumerate(raw, 1) if len(line) > MOST_CHART_LINE_LENGTH), None):
        raise ChartError(
            f"Line {long} of {name} has over {MOST_CHART_LINE_LENGTH:,} characters, far more than a chart's."
        )
    return raw


def _text_sheet(raw: list[str], name: str, separator: str) -> Sheet:
    """Text as lines of cells. A sentence that runs over several lines is joined into one."""
    sentences = list(_sentences(raw))
    separator = separator or _find_separator(raw, sentences)
    running_on = {number for sentence in sentences for number in sentence[1:]}
    spaced, lines = separator == SPACES, list[Line]()
    ruled = _markdown_cells(raw) if separator == "|" else {}
    if spaced:
        ruled = _ruled_cells(raw)
    unruled = ["" if number in ruled else line for number, line in enumerate(raw, 1)]
    for number, cells in split_lines(unruled, separator, name):
        place = f"line {number}"
        if number in ruled:
            lines.append(Line(number, place, cell_texts(ruled[number], place, name)))
            continue
        if spaced:  # A line of prose may have any number of words.
            cells = [cell for cell in cells[:MOST_CHART_COLUMNS] if cell != "|"]
        elif cells and (values := _LIST_OF_VALUES.fullmatch(cells[-1])):
            cells = [*cells[:-1], *re.findall(r"[^\s,]+", values[1])]
        # Left alone, last words such as "aces may draw" can look like a row.
        if number in running_on and number - 1 not in ruled:
            lines[-1].cells.extend(cell_texts(cells, place, name))
        else:
            lines.append(Line(number, place, cell_texts(cells, place, name), spaced=spaced))
    return Sheet(name, lines, separator=separator)


def _ruled_cells(lines: Sequence[str]) -> dict[int, list[str]]:
    """By line number: the cells of tables that have dashes under each header. Two spaces or more part them."""
    cells = dict[int, list[str]]()
    for at, rule in enumerate(lines):
        if at and _UNDER_SPACED_HEADERS.fullmatch(rule):
            end = next((end for end in range(at, len(lines)) if not lines[end].strip()), len(lines))
            table = {n + 1: re.split(r"  +", lines[n].strip()) for n in range(at - 1, end)}
            if len(table[at]) < len(rule.split()):  # The header has a blank corner.
                table[at].insert(0, "")
            if all(len(row) == len(rule.split()) for row in table.values()):
                has_title = at > 1 and (at == 2 or not lines[at - 3].strip())
                cells |= table | ({at - 1: [lines[at - 2]]} if has_title else {})
    return cells


def _markdown_cells(lines: Sequence[str]) -> dict[int, list[str]]:
    """By line number: the cells of Markdown's headings and tables, where a backslash makes a mark plain text."""
    if not any(map(_UNDER_MARKDOWN_HEADERS.fullmatch, lines)):
        return {}
    return {
        number: [re.sub(r"\\(\W|_)", r"\1", cell) for cell in re.split(r"(?<!\\)\|", re.sub(r"^#+ ", "", line))]
        for number, line in enumerate(lines, 1)
        if line.startswith(("|", "#"))
    }


def _sentences(lines: Sequence[str]) -> Iterator[range]:
    """The line numbers of each stretch of prose, from a blank line or a full stop to a line that ends in one."""
    start: int | None = 1
    for number, line in enumerate(map(str.strip, lines), 1):
        if _BETWEEN_CELLS.search(line) or (number != start and _STARTS_WITH_A_LABEL.match(line)):
            start = None
        if start and line.endswith(".") and _is_wordy(lines[start - 1]):
            yield range(start, number + 1)
        if not line or line.endswith("."):
            start = number + 1
        elif len(line) < SHORTEST_WRAPPED_LINE:
            start = None


def _find_separator(lines: Sequence[str], sentences: Sequence[range]) -> str:
    """The separator of a chart's rows. Prose is left out of the count, since it can outnumber them."""
    if any(map(_UNDER_SPACED_HEADERS.fullmatch, lines)):
        return SPACES
    if any(map(_UNDER_MARKDOWN_HEADERS.fullmatch, lines)):
        return "|"
    if ours := next(filter(None, map(_VERSION_LINE.match, lines)), None):
        return ours[1]
    prose = {number for sentence in sentences for number in sentence}
    prose |= {number for number, line in enumerate(lines, 1) if _is_wordy(line) and not re.search(r"[\t;|]", line)}
    rows = [line for number, line in enumerate(lines, 1) if line.strip() and number not in prose]
    return sniff_separator(rows or lines)


def _is_wordy(line: str) -> bool:
    return sum(len(word) > LONGEST_SYMBOL and word.isalpha() for word in line.split()) >= WORDS_OF_A_SENTENCE


def _parse(text: str, name: str) -> Any:
    """The data in a text of JSON. A key that is given twice, with different values, is refused."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for key, value in pairs:
            if data.setdefault(key, value) is not value and data[key] != value:
                raise ChartError(f"{name} gives the key {key!r} two values. Give it one.")
        return data

    try:
        values = parse_values(text, name, json.JSONDecoder(object_pairs_hook=without_repeats))
    except ValueError as error:
        raise ChartError(f"{name} starts like JSON but is not: {error}. Fix it there.") from None
    return values[0] if len(values) == 1 else values
