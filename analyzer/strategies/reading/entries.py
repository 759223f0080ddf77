"""Following a layout: from the lines of its tables to an `Entry` for each cell that they give. Nothing here guesses."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from analyzer.cards.card import ACE
from analyzer.games.twenty_one.charts.hands import (
    hand_of,
    holdings,
    kind_named,
    pair_by_total,
    pairs_making,
    soft_by_kicker,
    soft_by_low_total,
    unused_places,
)
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT, Holding
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.strategies.chart_layout import (
    KICKER,
    MOVE_FLAGS,
    OFFERS,
    ONLY,
    PLACEHOLDER,
    SURRENDER,
    TOTAL,
    ChartLayout,
    TableLayout,
)
from analyzer.strategies.deviations import without_indices
from analyzer.strategies.names import plain
from analyzer.strategies.reading.labels import undo_date
from analyzer.strategies.reading.lines import EMPTY_CELLS, NO_LINE, Line, Sheet
from analyzer.strategies.reading.moves import NO_WORDS, YES_WORDS
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.symbols import CANNOT_ARISE
from analyzer.support.files.layouts import OPEN
from analyzer.support.files.workbooks import HOW_TO_CALCULATE, UNCALCULATED

TRUE, FALSE = ("true", "yes", "1", "t", "y"), ("false", "no", "0", "f", "n")
#: One part of a compound key: a word or a number.
_WORD = r"(-?[^\W_]+?(?:\.\d*)?(?:e-\d+)?)"
#: What a part of a compound key can be, for the fields that are not just one word.
_FIELD_PATTERNS = {
    "row": "(.+?)",
    "column": r"([^\W_]+?(?:\.0)?(?:-[^\W_]+?)??)",
    "action": r"(-?[^\W_]+?(?:/[^\W_]+)*)",
}
#: By field: the texts that a line has for it.
_Fields = dict[str, list[str]]


class Entry(NamedTuple):
    """One cell of a file, in the file's own words but for those that the layout has replaced."""

    place: str
    block: str
    row: str
    #: None where it is for all the row's columns.
    column: str | None
    action: str
    #: In a table of values: what the action is worth.
    value: str | None = None
    #: Why the line cannot be read, if it cannot.
    problem: str = ""
    #: Where a column of its own says so: whether a pair is split.
    splits: bool | None = None
    #: It is for hands that may not double, and another entry is for those that may.
    is_fallback: bool = False
    #: In a list of index plays: the count from which the action is played, and any play for the other counts.
    at_count: str | None = None
    otherwise: str = ""

    @property
    def kind(self) -> str | None:
        """The kind of hand that its block names."""
        return kind_named(self.block)

    @property
    def holdings(self) -> list[Holding]:
        """The hands that it is for, whether or not these rules have them."""
        return holdings(self.row, self.kind)

    @classmethod
    def unreadable(cls, place: str, problem: str) -> "Entry":
        """An entry that only carries a problem."""
        return cls(place, block="", row="", column="", action="", problem=problem)


def rows_of(chart: PartialChart, entry: Entry) -> list[tuple[str, str]] | None:
    """The game's rows that an entry is for. None if its label is not understood."""
    own = chart.labels.own_rows(entry.row, chart.labels.blocks_named(entry.block))
    return own or (chart.labels.rows(undo_date(entry.row) or entry.row, entry.block) if entry.row else None)


def is_of_surrenders(chart: PartialChart, entry: Entry) -> bool:
    """Whether the entry's block says only whether to surrender. A game's own block of that name is like any other."""
    return SURRENDER in entry.block and not chart.labels.blocks_named(entry.block)


def cells_of(chart: PartialChart, entry: Entry) -> list[Situation]:
    """The game's cells that an entry is for."""
    rows = [chart.labels.cells[row] for row in rows_of(chart, entry) or ()]
    columns = chart.labels.columns.values() if entry.column is None else chart.labels.columns_of(entry.column)
    return [row[column] for row in rows for column in columns if column in row]


def lines_of(table: TableLayout, sheets: Sequence[Sheet]) -> list[Line]:
    """A table's lines, without the blank ones."""
    wanted = set(table.lines)
    lines = sheet_of(table, sheets).lines
    return [line for line in lines if (line.number in wanted or not wanted) and not line.is_blank]


def sheet_of(table: TableLayout, sheets: Sequence[Sheet]) -> Sheet:
    found = (sheet for sheet in sheets if sheet.file == table.file and table.sheet in ("", sheet.title))
    return next(found, Sheet("", []))


def header_of(table: TableLayout, sheets: Sequence[Sheet]) -> Line:
    return next((line for line in sheet_of(table, sheets).lines if line.number == table.header_line), NO_LINE)


def line_numbers(tables: Iterable[TableLayout]) -> set[int]:
    """The numbers of the lines that these tables name, with their headers."""
    return {number for table in tables for number in (table.header_line, *table.lines)}


def unused_lines(tables: Iterable[TableLayout], sheet: Sheet) -> list[Line]:
    """The lines of a sheet that say something, and are in none of these tables."""
    own = [table for table in tables if table.file == sheet.file and table.sheet in ("", sheet.title)]
    used = {table.header_line for table in own} | {line.number for table in own for line in lines_of(table, [sheet])}
    return [line for line in sheet.body if line.number not in used]


def all_entries(chart: PartialChart, layout: ChartLayout, sheets: Sequence[Sheet]) -> list[Entry]:
    return [entry for table in layout.tables for entry in read_entries(chart, layout, table, sheets)]


def read_entries(chart: PartialChart, layout: ChartLayout, table: TableLayout, sheets: Sequence[Sheet]) -> list[Entry]:
    """The entries of one table. A line that cannot be read gives one entry, with the problem."""
    lines = lines_of(table, sheets)
    if table.block == OFFERS:
        return [
            offer_in(chart, line) or Entry.unreadable(line.place, "write an offer like 'Insurance: never'.")
            for line in lines
        ]
    labels, block, entries = dict(zip(table.lines, table.labels, strict=False)), table.block, []
    for line in picked_lines(table, lines):
        line, cells = split_grid_line(chart, table, line)
        fields = _fields(table, line)
        if fields is None:
            entries.append(Entry.unreadable(line.place, f"{line.at(table.key)!r} is not like {table.pattern!r}."))
            continue
        side = "column" if table.across == "row" else "row"
        if labels:
            fields[side] = [labels[line.number]]
        if UNCALCULATED in (*cells[: len(table.headers)], *(text for texts in fields.values() for text in texts)):
            entries.append(Entry.unreadable(line.place, f"a cell is {UNCALCULATED}. {HOW_TO_CALCULATE}"))
        elif table.across in ("row", "column") and _is_ragged(chart, layout, table, line, cells):
            label, count = _first(fields, side), sum(map(bool, cells))
            wrong = f"the row {label!r} has {count} actions for {len(table.headers)} columns. Give one for each."
            entries.append(Entry.unreadable(line.place, wrong))
        else:
            block = _first(fields, "block") or block  # A merged cell names its block once, for the lines below too.
            if layout.blocks.get(block) != "":
                heading = layout.blocks.get(block, block).lower()
                by_cell = _fields_by_cell(table, fields, cells)
                entries += _line_entries(chart, layout, table, by_cell, place=line.place, block=heading)
    if table.has("split"):
        entries = list(_with_splits(entries))
    return _without_unused_places(chart, entries)


def _without_unused_places(chart: PartialChart, entries: list[Entry]) -> list[Entry]:
    """The entries, without those for rows that only pad an array, such as a total of 0."""
    if not chart.is_by_totals:
        return entries
    places, blocks = unused_places({entry.row for entry in entries}), chart.labels.blocks.values()
    unused = {row for row in places if not chart.labels.own_rows(row, blocks)}
    return [entry for entry in entries if entry.row not in unused or entry.kind == PAIR]


def picked_lines(table: TableLayout, lines: Iterable[Line]) -> Iterator[Line]:
    """Where a table's lines hold several charts: those of the one that it names."""
    return (line for line in lines if all(chosen_by(table, line, at) == plain(word) for at, word in table.only.items()))


def chosen_by(table: TableLayout, line: Line, position: int) -> str:
    """The text that `table.only` compares at a position: the cell, or the marked part of a compound key."""
    if position == table.key and table.has(ONLY):
        return _first(_fields(table, line) or {}, ONLY)
    return line.at(position)


def _with_splits(entries: Sequence[Entry]) -> Iterator[Entry]:
    """The entries of a table with a column for whether to split, with that made into the pairs' actions.

    Where pairs have no lines of their own, the line of a total also says whether its pair is split.
    """
    hands = [entry.holdings for entry in entries]
    has_pairs = any(holding.kind == PAIR for held in hands for holding in held)
    for entry, held in zip(entries, hands, strict=True):
        split = entry._replace(action=ActionRole.SPLIT.value if entry.splits else "no", value=None)
        if any(holding.kind == PAIR for holding in held):
            yield split if entry.splits else entry
            continue
        yield entry
        cards = [card for holding in held for card in pairs_making(holding)]
        if entry.splits and (HARD, 2 * ACE) in held:  # Aces, counted low.
            cards.append(ACE)
        if entry.splits and (has_pairs or not cards):
            yield entry._replace(problem=f"it says to split {entry.row!r}, which is no pair. Fix it there.")
        elif not has_pairs:
            yield from (split._replace(block=PAIR, row=f"pair {card}") for card in cards)


def offer_in(chart: PartialChart, line: Line) -> Entry | None:
    """The entry of a line such as "Insurance: never", or None for any other line."""
    text = line.text.replace(":", " ").rstrip(".!")
    label, _, answer = re.sub(r"\balways take\b", "always", text).rpartition(" ")
    if without_indices(answer) not in (*YES_WORDS, *NO_WORDS):
        return None
    return Entry(line.place, "", label.strip(), None, answer) if _is_offer(chart, label.strip()) else None


def _is_offer(chart: PartialChart, label: str) -> bool:
    cells = cells_of(chart, Entry("", block="", row=label, column=None, action=""))
    return bool(cells) and all(map(chart.symbols.is_yes_or_no, cells))


def split_grid_line(chart: PartialChart, table: TableLayout, line: Line) -> tuple[Line, list[str]]:
    """A grid's line with its label put into one cell, and its cells from under the first header on."""
    cells, first, width = line.cells, table.first_cell - 1, len(table.headers)
    if not table.across:
        return line, []
    if table.across == "action" or not first:
        return line, cells[first:]
    if line.spaced:
        # The label is what comes before the last `width` cells, and any totals after that, as in "13 14 15 16".
        end = max(1, len(cells) - width)
        while end + 1 < len(cells) and cells[end].isdecimal() and len(cells[end]) > 1:
            end += 1
        return line._replace(cells=[" ".join(cells[:end])]), cells[end:]
    if len(cells) == first + width + 1 and all(cells[first - 1 :]) and not chart.is_symbol(cells[first]):
        # An unquoted comma in the label, as in A,7.
        return line._replace(cells=[*cells[: first - 1], " ".join(cells[first - 1 : first + 1])]), cells[first + 1 :]
    return line, cells[first:]


def _is_ragged(chart: PartialChart, layout: ChartLayout, table: TableLayout, line: Line, cells: list[str]) -> bool:
    """Whether a grid's line has a cell too many or too few, which has shifted the others."""
    width = len(table.headers)
    if line.spaced and len(cells) < width:
        return True
    after = cells[width] if len(cells) > width else ""
    taken = (at for other in layout.tables if line.number in other.lines for at in _positions(other))
    return (chart.is_symbol(after) or after in layout.actions) and table.first_cell + width not in taken


def _positions(table: TableLayout) -> list[int]:
    return [table.first_cell, *(at for positions in table.fields.values() for at in positions)]


@lru_cache(256)
def _compiled(pattern: str) -> re.Pattern[str]:
    parts = PLACEHOLDER.split(pattern)
    placeholders = [_FIELD_PATTERNS.get(name, _WORD) for name in parts[1::2]]
    return re.compile(
        "".join(re.escape(text) + hole for text, hole in zip_longest(parts[::2], placeholders, fillvalue=""))
    )


def parts_of(pattern: str, key: str) -> list[str] | None:
    """What a compound key has in each of the pattern's braces."""
    match = _compiled(pattern).fullmatch(key)
    return [plain(part) for part in match.groups()] if match else None


def _fields(table: TableLayout, line: Line) -> _Fields | None:
    """What a line has for each of the table's fields. None if its compound key does not fit the pattern."""
    fields = {name: [line.at(position) for position in positions] for name, positions in table.fields.items()}
    if table.pattern:
        parts = parts_of(table.pattern, line.at(table.key))
        if parts is None:  # Among index plays, insurance has no up card.
            return fields | {"row": [line.at(table.key)], "column": [""]} if "index" in fields else None
        for name, part in zip(PLACEHOLDER.findall(table.pattern), parts, strict=True):
            fields.setdefault(name, []).append(part)
    return fields


def translated(words: Mapping[str, str], word: str) -> str:
    """A word as the layout's `words` replace it. One that they lack, or leave open, stays."""
    return word if words.get(word, OPEN) == OPEN else plain(words[word])


def _first(fields: Mapping[str, list[str]], name: str) -> str:
    """A field's first text that is not an empty cell."""
    return next((text for text in fields.get(name, ()) if text not in EMPTY_CELLS), "")


def is_empty(chart: PartialChart, cell: str) -> bool:
    """Whether a cell gives no action. "none" is not empty in a game that has a move of that name."""
    return cell in EMPTY_CELLS and (cell == CANNOT_ARISE or chart.moves_in(cell) is None)


def _own(fields: _Fields, name: str, is_own: Callable[[str], object]) -> str:
    """A field's first text that is one of the game's own labels, even one like "none" that looks empty."""
    return next((text for text in fields.get(name, ()) if text and is_own(text)), "")


def _fields_by_cell(table: TableLayout, fields: _Fields, cells: list[str]) -> list[_Fields]:
    """The fields of each cell that a line gives: one for a list's line, and one for each header of a grid."""
    if not table.across:
        return [fields]
    under = zip_longest(table.headers, cells[: len(table.headers)], fillvalue="")
    content = "value" if table.across == "action" or table.values_of else "action"
    return [fields | {table.across: [header], content: [cell]} for header, cell in under if header]


def _line_entries(
    chart: PartialChart, layout: ChartLayout, table: TableLayout, by_cell: list[_Fields], *, place: str, block: str
) -> Iterator[Entry]:
    """An entry for each of a line's cells, with the layout's words replaced. `block` is the heading over the line."""
    blocks = chart.labels.blocks_named(block)
    for fields in by_cell:
        row = _row_in(fields) or _own(fields, "row", lambda label: chart.labels.own_rows(label, blocks))
        column = None
        if table.has("column") or table.labels:
            column = _first(fields, "column") or _own(fields, "column", chart.labels.columns_of)
        if column in ("", "any") and (len(chart.labels.columns) == 1 or _is_offer(chart, row)):
            column = None
        if layout.rows.get(row) == "" or layout.columns.get(column or "") == "":
            continue
        row, column = translated(layout.rows, row), column and translated(layout.columns, column)
        flags = {name: _first(fields, name) for name in (SOFT, HARD, "can_double", *MOVE_FLAGS) if name in fields}
        if unclear := [flag for flag in flags.values() if flag not in (*TRUE, *FALSE, "")]:
            yield Entry.unreadable(place, f"{unclear[0]!r} is neither true nor false. Fix it there.")
            continue
        soft = flags.get(SOFT) in TRUE or flags.get(HARD) in FALSE
        heading = SOFT if soft else block
        if _first(fields, PAIR) not in ("", *FALSE):
            heading = PAIR
        action = table.values_of or " / ".join(text for text in fields.get("action", ()) if not is_empty(chart, text))
        first = [move for move in ("surrender", "double") if flags.get(move) in TRUE]
        yield Entry(
            place=place,
            block=heading,
            row=_usual_label(table, row, heading=heading, soft=soft),
            column=column,
            action=" / ".join([*first, action]),
            value=fields["value"][0] if "value" in fields else None,
            splits=flags["split"] in TRUE if "split" in flags else None,
            is_fallback=flags.get("can_double") in FALSE,
            at_count=" ".join(fields["index"]) if "index" in fields else None,
            otherwise=_first(fields, "otherwise"),
        )


def _row_in(fields: _Fields) -> str:
    """The label of the hand that some fields give, by its cards or in a cell."""
    if "cards" in fields:
        return hand_of(fields["cards"]) or " ".join(fields["cards"])
    row = _first(fields, "row")
    if row == "0":  # Of several cells for the hand, those that do not apply may hold 0.
        return next((text for text in fields["row"] if text not in (*EMPTY_CELLS, "0")), row)
    return row


def _usual_label(table: TableLayout, label: str, *, heading: str, soft: bool) -> str:
    """The label of a soft hand or a pair, from the way that the table numbers them to the usual way."""
    kind = kind_named(heading)
    if kind == SOFT and table.soft_by == KICKER:
        return soft_by_kicker(label)
    if kind == SOFT and table.soft_by != TOTAL:
        return soft_by_low_total(label)
    if kind == PAIR and table.pairs_by == TOTAL:
        return pair_by_total(label, soft)
    return label
