"""The plain formats: text, Markdown, CSV and JSON."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, assert_never

from tabulate import tabulate

from analyzer.output.page import (
    ALIGNMENTS,
    LINE_WIDTH,
    Heading,
    Items,
    Legend,
    Page,
    PageTable,
    Part,
    Picture,
    Verbatim,
    wrapped,
)
from analyzer.output.spelling import printable, printable_lines

#: What Markdown would take for markup. An underscore within a word is safe.
_MARKDOWN_SYNTAX = re.compile(r"([\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_]))")
_LONGEST_JSON_LINE = 130
_ROWS_IN_A_PIECE = 1000
#: At the start of a paragraph these would make a list or a rule.
_MARKDOWN_MARKER = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[-+](?: |$)|--))")
#: A spreadsheet takes text that starts like this for a formula. Some do so for the full-width signs too.
_FORMULA = re.compile(r"\s*[-+=@\uff0d\uff0b\uff1d\uff20]")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?%?|[0-9]+/[0-9]+)|-")


def to_text(page: Page, colour: bool = False) -> str:
    return _joined([printable(page.title), *(_as_text(part, colour) for part in page.parts if part)])


def _joined(pieces: Sequence[str]) -> str:
    return "\n\n".join(filter(None, pieces)) + "\n"


def _as_text(part: Part, colour: bool) -> str:
    match part:
        case str():
            return wrapped(printable(part))
        case Heading():
            return printable(part.text)
        case Verbatim():
            return printable_lines(part.text)
        case PageTable():
            part = _with_cells(part, printable)
            drawn = _painted(part) if colour and part.colours else _tabulate(part, "simple")
            if part.is_list and max(map(len, drawn.splitlines())) > LINE_WIDTH:
                drawn = _with_examples_below(part)
            return f"{part.title}\n".lstrip() + drawn
        case Legend():
            return _legend_as_text(part, colour)
        case Items():
            return "\n".join(wrapped(printable(line), marker) for marker, line in _marked(part))
        case Picture():
            return printable_lines(part.sketch)
        case _:
            assert_never(part)


def _with_examples_below(table: PageTable) -> str:
    """A list that is too wide for its columns. An example that does not fit beside its line goes below it."""
    rows = []
    for number, line, example in table.rows:
        start = f"{number:>3}  {line}"
        room = LINE_WIDTH - len(start)
        rows.append(start + example.rjust(room) if len(example) + 2 <= room else f"{start}\n{example:>{LINE_WIDTH}}")
    return "\n".join(map(str.rstrip, rows))


def _with_cells(table: PageTable, clean: Callable[[str], str]) -> PageTable:
    rows = [list(map(clean, row)) for row in table.rows]
    return table._replace(title=clean(table.title), header=list(map(clean, table.header)), rows=rows)


def _legend_as_text(legend: Legend, colour: bool) -> str:
    width = max((len(symbol) for symbol, _, _ in legend.entries), default=0)
    lines = []
    for *texts, fill in legend.entries:
        symbol, meaning = map(printable, texts)
        key = _paint(f" {symbol:{width}} ", fill) if colour else f"{symbol:{width}} "
        lines.append(f"{key} {meaning}")
    return "\n".join(lines)


def to_markdown(page: Page) -> str:
    pieces, table_level = [f"# {_escape(page.title)}"], "##"
    for part in filter(None, page.parts):
        pieces.append(_as_markdown(part, table_level))
        if isinstance(part, Heading):
            table_level = "###"
    return _joined(pieces)


def _as_markdown(part: Part, table_level: str) -> str:
    match part:
        case str() | Legend():
            return _paragraph(str(part))
        case Heading():
            return f"## {_escape(part.text)}"
        case PageTable():
            part = _with_cells(part, _escape)
            drawn = _tabulate(part, "pipe")
            return f"{table_level} {part.title}\n\n{drawn}" if part.title else drawn
        case Items():
            return "\n".join(marker + _paragraph(line) for marker, line in _marked(part))
        case Picture():
            return textwrap.indent(printable_lines(part.sketch), "    ")
        case Verbatim():
            return textwrap.indent(printable_lines(part.text), "    ")
        case _:
            assert_never(part)


def to_csv(rows: Sequence[Sequence[object]]) -> str:
    width = max(map(len, rows))
    return "".join(csv_pieces([*row, *[""] * (width - len(row))] for row in rows))


def csv_pieces(rows: Iterator[Sequence[object]]) -> Iterator[str]:
    """Rows as CSV, some at a time. Every CSV comes through here, so that no text in one can pass for a formula."""
    while some := list(islice(rows, _ROWS_IN_A_PIECE)):
        out = io.StringIO()
        # A long table repeats a few texts many times, so each is checked only once.
        texts = {cell for cell in set(chain.from_iterable(some)) if isinstance(cell, str)}
        changed: dict[object, str] = {text: inert for text in texts if (inert := _inert(text)) != text}
        csv.writer(out, lineterminator="\n").writerows(
            (map(changed.get, row, row) for row in some) if changed else some
        )
        yield out.getvalue()


def csv_cell(text: str) -> str:
    """One cell as it stands among others."""
    return to_csv([[text, ""]]).removesuffix(",\n")


def with_long_table(
    page: Page, table: PageTable, rows: Callable[[], Iterator[list[str]]], notes: Sequence[str], format_: str
) -> Iterator[str]:
    """A page as text or Markdown, followed by `table` with these `rows`, and then the notes. Empty columns are dropped.

    The rows may be more than memory holds, and tabulate needs them all at once. So they are padded here, in two passes:
    one to measure the columns, and one to write them.
    """
    markdown = format_ == "markdown"
    clean = _escape if markdown else printable
    widths = [0] * len(table.header)
    for row in rows():
        widths = list(map(max, widths, map(len, row)))
    if table.alignment[-1] == "l":  # Nothing has to line up after it.
        widths[-1] = min(widths[-1], 1)
    columns = [(at, max(width, len(table.header[at])), table.alignment[at]) for at, width in enumerate(widths) if width]

    def line(row: Sequence[str], clean: Callable[[str], str] = clean) -> str:
        cells = [(str.rjust if align == "r" else str.ljust)(clean(row[at]), width) for at, width, align in columns]
        return (f"| {' | '.join(cells)} |" if markdown else "  ".join(cells).rstrip()) + "\n"

    rule = {at: "-" * width for at, width, _ in columns}
    if markdown:
        rule |= {at: ":".rjust(width, "-") for at, width, align in columns if align == "r"}
    yield to_markdown(page) if markdown else to_text(page)
    yield "\n" + line(table.header)
    yield line([rule.get(at, "") for at in range(len(widths))], str)
    yield from map(line, rows())
    yield from (f"\n{_paragraph(note) if markdown else wrapped(printable(note))}\n" for note in notes if note)


def to_json(data: dict[str, Any]) -> str:
    return _json(data, "") + "\n"


def _json(value: Any, indent: str) -> str:
    """Indented, except that whatever is short or flat stays on one line."""
    line = json.dumps(value, allow_nan=False)
    if len(line) <= _LONGEST_JSON_LINE or not isinstance(value, dict | list):
        return line
    if isinstance(value, list) and all(isinstance(item, int) for item in value):
        return line
    inner = indent + "  "
    if isinstance(value, dict):
        lines = (f"{inner}{json.dumps(key)}: {_json(item, inner)}" for key, item in value.items())
    else:
        lines = (inner + _json(item, inner) for item in value)
    return f"{line[0]}\n" + ",\n".join(lines) + f"\n{indent}{line[-1]}"


def _tabulate(table: PageTable, style: str) -> str:
    align = [ALIGNMENTS[letter] for letter in table.alignment]
    text = tabulate(table.rows, table.header, style, disable_numparse=True, colalign=align if table.rows else None)
    return "\n".join(line.rstrip() for line in text.splitlines())


def _painted(table: PageTable) -> str:
    """A chart's block for a terminal. Its cells touch, and each is coloured across its whole width."""
    labels = max(len(row[0]) for row in (table.header, *table.rows))
    width = 2 + max(len(cell) for row in (table.header, *table.rows) for cell in row[1:])
    lines = [f"{table.header[0]:{labels}} " + "".join(f"{cell:^{width}}" for cell in table.header[1:])]
    for (label, *cells), fills in zip(table.rows, table.colours, strict=True):
        painted = (_paint(f"{cell:^{width}}", fill) for cell, fill in zip(cells, fills, strict=True))
        lines.append(f"{label:{labels}} {''.join(painted)}")
    return "\n".join(lines)


def _paint(text: str, fill: str) -> str:
    """The text in black, on the nearest to `fill` of the 256 colours that nearly every terminal has."""
    levels = (0, 95, 135, 175, 215, 255)
    red, green, blue = (min(range(6), key=lambda at: abs(levels[at] - part)) for part in bytes.fromhex(fill[1:]))
    return f"\x1b[38;5;16;48;5;{16 + 36 * red + 6 * green + blue}m{text}\x1b[0m"


def _marked(items: Items) -> list[tuple[str, str]]:
    """Each line of a list, with its bullet or number."""
    return [(f"{number}. " if items.numbered else "- ", line) for number, line in enumerate(items.lines, 1)]


def _escape(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(printable(text).split()))


def _paragraph(text: str) -> str:
    return _MARKDOWN_MARKER.sub(r"\g<0>\\", _escape(text))


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
