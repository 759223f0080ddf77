"""Finding the lists: tables that have a line for each cell of the chart.

A sheet is cut into runs of lines. In each run, every way to take its columns for a hand, an up card and an action is
ranked, and the best is kept. A line's key is its cells that say which cell of the chart it is for.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, groupby, islice
from typing import NamedTuple

from analyzer.games.twenty_one.charts.hands import card_value
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT
from analyzer.strategies.chart_layout import ONLY, PLACEHOLDER, TableLayout, write_ranges
from analyzer.strategies.reading.entries import cells_of, line_numbers, parts_of
from analyzer.strategies.reading.inference.agreement import customary_reading, usual_entries
from analyzer.strategies.reading.inference.answers import (
    CODES,
    NAMED_VALUES,
    ActionColumns,
    action_columns,
    holds_numbers,
    with_flags,
)
from analyzer.strategies.reading.inference.choosing import MORE_THAN_A_BLOCK
from analyzer.strategies.reading.inference.columns import (
    NEARLY_ALL,
    Fields,
    ListColumn,
    count_keys,
    hand_readings,
    positions_of,
)
from analyzer.strategies.reading.inference.patterns import patterns
from analyzer.strategies.reading.lines import NO_LINE, Line, Sheet, is_figure
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.support.files.layouts import OPEN

#: The parts of a compound key are treated as columns, with positions from here up, past any real column's.
_FIRST_PART = 1000
#: With this many columns of actions, it is a grid.
_NARROWEST_GRID = 8
#: A column with more distinct cells than this does not divide a list into blocks or charts.
_MOST_SETS = 30
#: There are three blocks: hard, soft and pairs.
_MOST_BLOCKS = 3
#: A list has at least this many lines, and this many hands.
_FEWEST_LINES = 3
#: These only keep the search short: the lines and columns that a run is judged by, and the runs of a sheet.
_MOST_LINES_STUDIED, _MOST_COLUMNS, _MOST_RUNS = 5000, 40, 200
#: Titles and headers are looked for among this many first lines of a run.
_MOST_HEADER_LINES = 12
#: They are told by being unlike the lines below them, down to this one.
_LINES_COMPARED = 400
#: A first key of nested data is a table's title if more than this many nearby lines share it: more than a row's worth.
_LINES_OF_A_ROW = 10
#: A column with no more distinct cells than this holds blocks or actions, and not compound keys.
_MOST_WORDS_OF_A_PLAIN_COLUMN = 8
#: How many columns are tried as compound keys.
_MOST_KEYS_TRIED = 3
#: Where nothing names the action's column, the keys must tell apart this share of the lines. A log's tell few apart.
_LEAST_SHARE_TOLD_APART = 0.3
#: A list with a line for each action's value has two or more lines for most cells, so at least this many on average.
_LINES_PER_CELL_OF_VALUES = 1.5
#: In such a list, the cell and the action tell apart all but a few stray lines.
_SHARE_OF_DISTINCT_LINES = 0.95
#: A dense list names at least this many up cards. A list of surrenders names only the three or four highest.
_FEWEST_UP_CARDS = 5
#: On average it gives each hand at least two up cards, and this share of those that it names. Deviations give fewer.
_FEWEST_CELLS_PER_HAND, _LEAST_SHARE_FILLED = 2, 0.4
#: The values that an up card can have. J, Q and K add none.
_UP_CARD_VALUES = 10
#: A column divides a list if it makes this many times as many distinct keys. Fewer would be a few slips.
_LEAST_GAIN_IN_KEYS = 1.2


class _Rank(NamedTuple):
    """How likely a candidate is to be the right one. Ranks compare as tuples do, and the higher wins."""

    lines_told_apart: int
    #: It has a column of actions, and not a line for each action's value.
    names_actions: bool
    action_is_hinted: bool
    sureness: int
    headers_that_agree: int
    #: Minus the position of a column that is headed like an action, so that the first of several wins.
    earliness: int
    answer_columns: int
    #: The index of an action's column that has no header, since the action then comes last.
    lateness: int
    has_row: bool


class _Candidate(NamedTuple):
    """One way to take a run's columns for a list."""

    rank: _Rank
    fields: Fields
    answer: ActionColumns
    #: It has most of the cells that its hands and up cards make.
    dense: bool


def find_lists(
    chart: PartialChart, sheet: Sheet, lines: Sequence[Line], dense: bool, earlier: Sequence[TableLayout] = ()
) -> list[TableLayout]:
    """The lists among these lines of a sheet. If `dense`, only those that give most up cards for each hand.

    `earlier` are the tables of other sheets, whose layout a list is taken to share where it is in doubt.
    """
    tables, tried = list[TableLayout](), set[tuple[int, int]]()
    lines = [line for line in lines if not _spells_out_a_symbol(chart, line)]
    for split in (partial(_by_key, chart), _by_width) if sheet.nested else (_as_one, _by_width, _by_paragraph):
        for run in islice(split(lines), _MOST_RUNS):
            if len(run) >= _FEWEST_LINES and (run[0].number, len(run)) not in tried:
                tried.add((run[0].number, len(run)))
                tables += _tables_in(chart, sheet, run, dense, [*earlier, *tables])
        taken = line_numbers(tables)
        lines = [line for line in lines if line.number not in taken]
    return tables


def _spells_out_a_symbol(chart: PartialChart, line: Line) -> bool:
    """Whether it is a line of a legend, like "S4  stand below 4 cards, else hit". A few would pass for a list."""
    plan = line.spaced and len(line.cells) > 2 and chart.moves_in(line.at(1))
    return bool(plan) and chart.moves_in(" ".join(line.cells[1:])) == plan


def _as_one(lines: Sequence[Line]) -> Iterator[list[Line]]:
    yield list(lines)


def _by_width(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of lines that have the same number of cells."""
    return (list(run) for _, run in groupby(lines, lambda line: len(line.cells)))


def _by_paragraph(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of lines with no gap between them."""
    numbers = count()
    return (list(run) for _, run in groupby(lines, lambda line: line.number - next(numbers)))


def _by_key(chart: PartialChart, lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of nested data that are equally wide and under one title, which is a key such as "policy" or "visits"."""

    def is_part_of_a_cell(word: str) -> bool:
        is_flag = word in ("true", "false", "yes", "no")
        return bool(is_flag or chart.labels.is_row(word) or chart.labels.block_named(word) or chart.moves_in(word))

    def width_and_title(at: int) -> tuple[int, str]:
        word = lines[at].at(1) or lines[min(at + 1, len(lines) - 1)].at(1)  # A header goes with its records.
        if not re.fullmatch(r"[a-z_ ]{2,}\d?", word) or is_part_of_a_cell(word):
            return len(lines[at].cells), ""
        reach = _LINES_OF_A_ROW + 1
        nearby = lines[max(0, at - reach) : at + reach + 1]
        return len(lines[at].cells), word if sum(line.at(1) == word for line in nearby) > _LINES_OF_A_ROW else ""

    return ([lines[at] for at in run] for _, run in groupby(range(len(lines)), width_and_title))


def _tables_in(
    chart: PartialChart, sheet: Sheet, run: list[Line], dense: bool, earlier: Sequence[TableLayout]
) -> list[TableLayout]:
    """The list that one run of lines makes, cut at its titles. Empty if it is a grid, or no list."""
    start = _first_data_line(run)
    header = max(reversed(run[:start]), key=lambda line: sum(map(bool, line.cells)), default=NO_LINE)
    data = [line for line in run[start:] if line.cells != header.cells][:_MOST_LINES_STUDIED]
    if len(data) < _FEWEST_LINES:
        return []
    width = min(_MOST_COLUMNS, max(len(line.cells) for line in data))
    plain = [ListColumn(at, header.at(at), [line.at(at) for line in data]) for at in range(1, width + 1)]
    of_actions = sum(column.share(chart.is_action) >= NEARLY_ALL for column in plain)
    if of_actions >= _NARROWEST_GRID and not any(column.hint == "action" for column in plain):
        return []
    for key, pattern, columns in _column_sets(chart, plain, data):
        candidates = [each for each in _candidates(chart, columns, pattern, sheet.nested) if each.dense or not dense]
        if not candidates:
            continue
        base = TableLayout(
            (), {}, file=sheet.file, sheet=sheet.title, header_line=header.number, key=key, pattern=pattern
        )
        best = max(candidate.rank for candidate in candidates)
        rivals = [_as_layout(chart, base, each, columns) for each in candidates if each.rank == best]
        rivals = [each.but(lines=tuple(line.number for line in data)) for each in rivals]
        table = _customary_of(chart, rivals, sheet, earlier)
        if table is None:
            chart.complain(
                "",
                f"its lines {write_ranges(rivals[0].lines)} can be read in more than one way. "
                "Name their columns, like total, up card, soft and action.",
            )
            return [_left_open(rivals)]
        return _split_at_titles(chart, sheet, table, run=run, header=header)
    return []


def _customary_of(
    chart: PartialChart, rivals: list[TableLayout], sheet: Sheet, earlier: Sequence[TableLayout]
) -> TableLayout | None:
    """The customary one of some equally ranked layouts, or None if the cells leave room for another.

    By custom a list is laid out as the one before it, the hand comes before the up card, and true means soft.
    """

    def oddness(table: TableLayout) -> tuple[bool, bool, bool]:
        order = [*sorted(table.fields, key=table.fields.__getitem__), *PLACEHOLDER.findall(table.pattern)]
        is_like_earlier = any((other.fields, other.pattern) == (table.fields, table.pattern) for other in earlier)
        return not is_like_earlier, "row" in order[order.index("column") :], table.has(HARD)

    if len(rivals) == 1:
        return rivals[0]
    are_pairs = all(card_value(entry.row) for entry in usual_entries(chart, rivals[0], [sheet]))
    if are_pairs:
        rivals = [rival.but(block=PAIR) for rival in rivals]
    return customary_reading(chart, sorted(rivals, key=oddness), [sheet])


def _first_data_line(run: Sequence[Line]) -> int:
    """The index of the first line after a run's titles and headers.

    That is the first with at least half of its cells like some cell below, in the same position. All numbers are alike.
    """

    def shapes(line: Line) -> set[tuple[int, str]]:
        return {(at, re.sub(r"^[-+]?[\d.]+$|\d+", "9", cell)) for at, cell in enumerate(line.cells) if cell}

    for at, line in enumerate(run[:_MOST_HEADER_LINES]):
        below = {
            shape for other in run[at + 1 : _LINES_COMPARED] if other.cells != line.cells for shape in shapes(other)
        }
        if 2 * len(shapes(line) & below) >= len(shapes(line)) and len(shapes(line)) >= min(2, len(shapes(run[-1]))):
            return at
    return 0


def _column_sets(
    chart: PartialChart, columns: list[ListColumn], data: list[Line]
) -> Iterator[tuple[int, str, list[ListColumn]]]:
    """The columns as they are, and then with each that could be a compound key taken apart.

    Each set comes after the key's position, which is 0 for the whole line, and its pattern.
    """
    yield 0, "", columns
    keys = [
        column for column in columns if len(column.words) > _MOST_WORDS_OF_A_PLAIN_COLUMN and not holds_numbers(column)
    ]
    for key in [*keys[:_MOST_KEYS_TRIED], ListColumn(0, "", [line.text for line in data])]:
        for pattern in patterns(chart, key.cells):
            names = PLACEHOLDER.split(pattern)[:-1:2]
            rows = [parts_of(pattern, cell) or [""] * len(names) for cell in key.cells]
            parts = [
                ListColumn(_FIRST_PART + at, name if re.search("[a-z]{4}|ace", name) else "", list(cells))
                for at, (name, cells) in enumerate(zip(names, zip(*rows, strict=True), strict=True))
            ]
            yield key.at, pattern, [*columns[: key.at - 1], *parts, *columns[key.at :]] if key.at else parts


def _candidates(chart: PartialChart, columns: list[ListColumn], pattern: str, nested: bool) -> Iterator[_Candidate]:
    """Every choice among the columns of an action, an up card and a hand. A `pattern` with {row} fixes the hand."""
    ups = [
        column
        for column in columns
        if len(column.words) > 1
        and not column.is_flag
        and column.cells.count("") <= (1 - NEARLY_ALL) * len(column.cells)
        and column.share(lambda cell: cell == "0" or chart.labels.columns_of(cell)) >= NEARLY_ALL
    ]
    placeholders = PLACEHOLDER.findall(pattern)
    fixed_row = (_FIRST_PART + placeholders.index("row"),) if "row" in placeholders else None
    if not ups:
        return
    for answer in action_columns(chart, columns, nested):
        if answer.actions and answer.columns[0].at >= _FIRST_PART:
            continue
        for up in (column for column in ups if column not in answer.columns):
            rest = [column for column in columns if column is not up and column not in answer.columns]
            for hand in hand_readings(chart, rest):
                if fixed_row in (None, hand.get("row")) and (
                    candidate := _ranked(chart, columns, hand=hand, up=up, answer=answer)
                ):
                    yield candidate


def _ranked(
    chart: PartialChart, columns: list[ListColumn], *, hand: Fields, up: ListColumn, answer: ActionColumns
) -> _Candidate | None:
    """The candidate with these columns, or None if it is hardly a chart. The right one tells the most lines apart."""
    fields, first = {**hand, "column": (up.at,)}, answer.columns[0]
    cells = told_apart = count_keys(columns, positions_of(fields))
    if not answer.actions:
        values = _values_by_line(columns, positions_of(fields), answer)
        fields["action"] = tuple(column.at for column in answer.columns)
        if values:
            value, told_apart = values
            fields["value"] = (value.at,)
    is_hinted = first.hint == "action"
    if answer.sureness < NAMED_VALUES and not is_hinted and told_apart < _LEAST_SHARE_TOLD_APART * len(up.cells):
        return None
    by_position = {column.at: column for column in columns}
    rank = _Rank(
        lines_told_apart=told_apart,
        names_actions="value" not in fields,
        action_is_hinted=is_hinted,
        sureness=answer.sureness,
        headers_that_agree=sum(by_position[at[0]].hint == name for name, at in fields.items()),
        earliness=-first.at if is_hinted else 0,
        answer_columns=len(answer.columns),
        lateness=0 if first.name or answer.actions or answer.sureness > CODES else columns.index(first),
        has_row="row" in hand,
    )
    dense = _is_dense(chart, up, hands=count_keys(columns, positions_of(hand)), cells=cells)
    return _Candidate(rank=rank, fields=fields, answer=answer, dense=dense)


def _values_by_line(columns: list[ListColumn], key: list[int], answer: ActionColumns) -> tuple[ListColumn, int] | None:
    """Where there is a line for each action's value: the column of values, and how many lines are told apart."""
    spare = [each for each in columns if each.at not in key and each not in answer.columns]
    values = [each for each in spare if holds_numbers(each) and each.share(is_figure) and not each.is_counter]
    if not values:
        return None
    lines, cells = len(columns[0].cells), count_keys(columns, key)
    with_action = [*key, *(column.at for column in answer.columns)]
    told_apart = count_keys(columns, [*key, answer.columns[0].at])
    parts = [each.at for each in spare if each not in values and len(each.words) <= _MOST_SETS]
    needs_one_more = _LINES_PER_CELL_OF_VALUES * cells <= told_apart < _SHARE_OF_DISTINCT_LINES * lines
    # A further column, such as the count, may tell the remaining lines apart.
    if needs_one_more and any(count_keys(columns, [*with_action, at]) == lines for at in parts):
        told_apart = lines
    if told_apart < max(_LINES_PER_CELL_OF_VALUES * cells, _SHARE_OF_DISTINCT_LINES * lines):
        return None
    return max(values, key=lambda column: column.share(lambda cell: "." in cell)), told_apart


def _is_dense(chart: PartialChart, up: ListColumn, *, hands: int, cells: int) -> bool:
    """Whether a list of so many distinct hands and cells is a chart, and not a few exceptions to one."""
    covered = len({column for word in up.words for column in chart.labels.columns_of(word)})
    if hands < _FEWEST_LINES or covered < min(_FEWEST_UP_CARDS, len(chart.labels.columns)):
        return False
    up_cards = min(_UP_CARD_VALUES, len(up.words))
    return cells >= max(_FEWEST_CELLS_PER_HAND * hands, _LEAST_SHARE_FILLED * hands * up_cards)


def _as_layout(chart: PartialChart, base: TableLayout, candidate: _Candidate, columns: list[ListColumn]) -> TableLayout:
    """A candidate as a table's layout, with its flags. `base` has the sheet, the header and any compound key.

    A further column that tells lines apart is taken for their blocks, or else for a choice between several charts.
    """
    fields, answer, only = with_flags(chart, dict(candidate.fields), candidate.answer, columns), candidate.answer, {}
    answered = fields.get("value") or [column.at for column in answer.columns]
    key = [at for at in positions_of(fields) if at not in answered]
    if spare := _dividing_column(key, answered, columns):
        is_whole = count_keys(columns, [*key, spare.at]) >= MORE_THAN_A_BLOCK * len(spare.words)
        has_blocks = is_whole or {"block", "value", SOFT, HARD} & fields.keys()
        if len(spare.words) <= _MOST_BLOCKS and spare.hint != "other" and not has_blocks:
            fields["block"] = (spare.at,)
        elif spare.at < _FIRST_PART:
            only[spare.at] = OPEN
        else:
            fields[ONLY], only[base.key] = (spare.at,), OPEN
    roles, parts = {at: name for name, positions in fields.items() for at in positions}, count(_FIRST_PART)
    table = base.but(
        pattern=PLACEHOLDER.sub(lambda _: f"{{{roles.get(next(parts), '')}}}", base.pattern),
        fields={name: positions for name, positions in fields.items() if positions[0] < _FIRST_PART},
        only=only,
    )
    if not answer.actions:
        return table
    actions = {column.at: action for column, action in zip(answer.columns, answer.actions, strict=True)}
    headers = tuple(actions.get(at, "") for at in range(min(actions), max(actions) + 1))
    return table.but(across="action", headers=headers, first_cell=min(actions))


def _dividing_column(key: Sequence[int], answer: Sequence[int], columns: list[ListColumn]) -> ListColumn | None:
    """Where a cell is given twice and differently: the column that tells those lines apart."""
    keys = count_keys(columns, key)
    if count_keys(columns, [*key, *answer]) == keys:
        return None
    spare = [column for column in columns if column.at not in (*key, *answer) and len(column.words) <= _MOST_SETS]
    best = max(spare, key=lambda column: count_keys(columns, [*key, column.at]), default=None)
    return best if best and count_keys(columns, [*key, best.at]) > _LEAST_GAIN_IN_KEYS * keys else None


def _left_open(rivals: Sequence[TableLayout]) -> TableLayout:
    """One layout with what the rivals agree on, and the rest left for the user to fill in."""
    first = rivals[0]
    fields = {
        name: at if all(each.fields.get(name) == at for each in rivals) else () for name, at in first.fields.items()
    }
    pattern = first.pattern if all(each.pattern == first.pattern for each in rivals) else OPEN
    return first.but(fields=fields, pattern=pattern, block="" if pattern == OPEN or not all(fields.values()) else OPEN)


def _split_at_titles(
    chart: PartialChart, sheet: Sheet, table: TableLayout, *, run: list[Line], header: Line
) -> list[TableLayout]:
    """The run's lines that give cells, as one table for each block's title or repeated header among them."""
    parts: list[tuple[str, list[int]]] = [(_title(chart, sheet, table, run), [])]
    for line in run:
        if line.cells != header.cells and _gives_a_cell(chart, sheet, table, line):
            parts[-1][1].append(line.number)
        elif line.cells == header.cells:
            parts.append(("" if parts[-1][1] else parts[-1][0], []))
        elif block := not sheet.nested and chart.labels.block_named(line.text):
            parts.append((block, []))
    return [table.but(block=block, lines=tuple(lines)) for block, lines in parts if lines]


def _title(chart: PartialChart, sheet: Sheet, table: TableLayout, run: list[Line]) -> str:
    """The block that a list's pattern, the line above it or its sheet's title names. "" if a column gives it."""
    above = [line.text for line in sheet.lines if line.number < run[0].number and not line.is_blank][-1:]
    titles = [
        PLACEHOLDER.sub(" ", table.pattern).replace("_", " "),
        *(above if not sheet.nested else []),
        sheet.title.lower(),
    ]
    titles = [
        title
        for title in titles
        if not re.search(r"\d\d|usable.*[=:]|soft.*[=:]", title) or chart.labels.blocks_named(title)
    ]
    is_told = any(map(table.has, ("block", SOFT, HARD)))
    return "" if is_told else next(filter(None, map(chart.labels.block_named, titles)), "")


def _gives_a_cell(chart: PartialChart, sheet: Sheet, table: TableLayout, line: Line) -> bool:
    """Whether a line of the run is one of the list's, even an unreadable one, and not a title or a remark."""
    alone = table.but(lines=(), only={})
    entries = usual_entries(chart, alone, [sheet._replace(lines=[line])])
    if table.pattern and parts_of(table.pattern, line.at(table.key)) is None:
        return False
    return not entries or any(
        entry.problem
        or (cells_of(chart, entry) and sheet.nested)
        or (
            (chart.labels.is_row(entry.row) or chart.labels.columns_of(entry.column or ""))
            and not is_figure(entry.action)
        )
        for entry in entries
    )
