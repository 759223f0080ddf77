"""Finding the lists: tables that have a line for each cell of the chart.

A sheet is cut into runs of lines. In each run, every way to take its columns for a hand, an up card and an action is
ranked, and the best is kept. A line's key is its cells that say which cell of the chart it is for.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, groupby
from typing import NamedTuple

from analyzer.games.twenty_one.charts.hands import KINDS_BY_INITIAL, card_value, holdings
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT
from analyzer.strategies.chart_layout import ONLY, PLACEHOLDER, TableLayout, write_ranges
from analyzer.strategies.reading.entries import cells_of, line_numbers, parts_of
from analyzer.strategies.reading.inference.agreement import customary_reading, usual_entries
from analyzer.strategies.reading.inference.answers import (
    CODES,
    INDEX,
    NAMED_VALUES,
    ActionColumns,
    action_columns,
    holds_numbers,
    index_fields,
    with_flags,
)
from analyzer.strategies.reading.inference.columns import (
    Fields,
    ListColumn,
    count_keys,
    dividing_columns,
    hand_readings,
    positions_of,
)
from analyzer.strategies.reading.inference.patterns import patterns
from analyzer.strategies.reading.lines import NO_LINE, Line, Sheet, is_figure
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import (
    FEW,
    FULL_WIDTH,
    LINES_STUDIED,
    MOST_ACTIONS,
    NEARLY_ALL,
    SEVERAL,
    WIDEST_RECORD,
)
from analyzer.support.files.layouts import OPEN
from analyzer.support.limits import MOST_CHART_COLUMNS
from analyzer.support.numbers import most

#: The parts of a compound key are treated as columns, with positions past any real column's.
_FIRST_PART = MOST_CHART_COLUMNS + 1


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
    #: Numbers are likelier to be actions than unknown words are.
    is_known: bool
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
        for run in split(lines):
            if len(run) >= FEW and (run[0].number, len(run)) not in tried:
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
    first_keys = Counter(line.at(1) for line in lines)

    def is_part_of_a_cell(word: str) -> bool:
        is_flag = word in ("true", "false", "yes", "no")
        return bool(is_flag or chart.labels.is_row(word) or chart.labels.block_named(word) or chart.moves_in(word))

    def width_and_title(at: int) -> tuple[int, str]:
        word = lines[at].at(1) or lines[min(at + 1, len(lines) - 1)].at(1)  # A header goes with its records.
        is_title = re.fullmatch(r"[a-z_ ]{2,}\d?", word) and first_keys[word] > len(chart.labels.columns)
        return len(lines[at].cells), word if is_title and not is_part_of_a_cell(word) else ""

    return ([lines[at] for at in run] for _, run in groupby(range(len(lines)), width_and_title))


def _tables_in(
    chart: PartialChart, sheet: Sheet, run: list[Line], dense: bool, earlier: Sequence[TableLayout]
) -> list[TableLayout]:
    """The list that one run of lines makes, cut at its titles. Empty if it is a grid, or no list."""
    start = _first_data_line(run)
    header = max(
        reversed(run[:start]), key=lambda line: sum(cell[:1].isalpha() for cell in line.cells), default=NO_LINE
    )
    if any(map(INDEX.search, header.cells)):  # A first play such as insurance is unlike the others, but is no title.
        start = run.index(header) + 1
    below = [line for line in run[start:] if line.cells != header.cells]
    data = below[:LINES_STUDIED]
    if len(data) < FEW:
        return []
    width = min(WIDEST_RECORD, max(len(line.cells) for line in data))
    plain = [ListColumn(at, header.at(at), [line.at(at) for line in data]) for at in range(1, width + 1)]
    of_actions = sum(column.share(chart.is_action) >= NEARLY_ALL for column in plain)
    if of_actions >= FULL_WIDTH and not any(column.hint == "action" for column in plain):
        return []
    indices = index_fields(chart, plain)
    if dense:  # There, a column of counts parts several charts, unless a play is given for each side of it.
        if "otherwise" in indices:
            return []
        indices = {}
    for key, pattern, columns in _column_sets(
        chart, [each for each in plain if each.at not in positions_of(indices)], data
    ):
        candidates = [each for each in _candidates(chart, columns, pattern, sheet.nested) if each.dense or not dense]
        if not candidates:
            continue
        base = TableLayout(
            (), {}, file=sheet.file, sheet=sheet.title, header_line=header.number, key=key, pattern=pattern
        )
        if indices:  # Every line with an index is a play, so that none is lost unsaid.
            lines = [line for line in below if any(map(str.isdecimal, line.at(indices["index"][0])))]
            plays = _as_layout(chart, base, max(candidates, key=lambda each: each.rank), columns)
            return [plays.but(fields={**plays.fields, **indices}, lines=tuple(line.number for line in lines), only={})]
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

    distinct = {tuple(line.cells): line for line in reversed(run[:LINES_STUDIED])}.values()
    below = Counter(shape for line in distinct for shape in shapes(line))
    for line in sorted(distinct):
        below.subtract(own := shapes(line))
        if not most(not below[shape] for shape in own) and len(own) >= min(2, len(shapes(run[-1]))):
            return run.index(line)
    return 0


def _column_sets(
    chart: PartialChart, columns: list[ListColumn], data: list[Line]
) -> Iterator[tuple[int, str, list[ListColumn]]]:
    """The columns as they are, and then with each that could be a compound key taken apart.

    Each set comes after the key's position, which is 0 for the whole line, and its pattern.
    """
    yield 0, "", columns
    keys = [each for each in columns if len(each.words) > min(MOST_ACTIONS, len(data) / 2) and not holds_numbers(each)]
    for key in [*keys, ListColumn(0, "", [line.text for line in data])]:
        for pattern in patterns(chart, key.cells):
            names = PLACEHOLDER.split(pattern)[:-1:2]
            rows = [parts_of(pattern, cell) or [""] * len(names) for cell in key.cells]
            parts = [
                ListColumn(_FIRST_PART + at, name if re.search("[a-z]{4}|ace", name) else "", list(cells))
                for at, (name, cells) in enumerate(zip(names, zip(*rows, strict=True), strict=True))
            ]
            yield (
                key.at,
                pattern,
                [part for each in columns for part in (parts if each is key else [each])] if key.at else parts,
            )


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
    if fixed_row and len(placeholders) == 2:  # The key is a hand and an up card.
        ups = [column for column in ups if column.at >= _FIRST_PART]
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
    if answer.sureness < NAMED_VALUES and not is_hinted and "value" not in fields:
        # Where nothing names the action, most lines must be for a cell of their own, as a log's are not.
        key = positions_of({**hand, "column": (up.at,)})
        if 2 * count_keys(columns, [*key, *dividing_columns(columns, key, fields.get("action", ()))]) <= len(up.cells):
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
        is_known="value" in fields and first.mostly(chart.is_action),
        lateness=0 if first.name or answer.actions or answer.sureness > CODES else columns.index(first),
        has_row="row" in hand,
    )
    dense = _is_dense(chart, up, hands=count_keys(columns, positions_of(hand)), cells=cells)
    return _Candidate(rank=rank, fields=fields, answer=answer, dense=dense)


def _values_by_line(columns: list[ListColumn], key: list[int], answer: ActionColumns) -> tuple[ListColumn, int] | None:
    """Where there is a line for each action's value: the column of values, and how many lines are told apart."""
    spare = [each for each in columns if each.at not in key and each not in answer.columns]
    values = [each for each in spare if holds_numbers(each) and each.share(is_figure) and not each.is_counter]
    # A few whole numbers, such as true counts, part several charts.
    values = [each for each in values if len(each.words) > MOST_ACTIONS or any("." in word for word in each.words)]
    if not values:
        return None
    key_and_action, value = [*key, answer.columns[0].at], max(values, key=lambda each: each.share(lambda x: "." in x))
    if 2 * count_keys(columns, key_and_action) < 3 * count_keys(columns, key):  # Most cells have several actions.
        return None
    told_apart = count_keys(columns, [*key_and_action, *dividing_columns(columns, key_and_action, [value.at])])
    return (value, told_apart) if told_apart >= NEARLY_ALL * len(value.cells) else None


def _is_dense(chart: PartialChart, up: ListColumn, *, hands: int, cells: int) -> bool:
    """Whether a list of so many distinct hands and cells is a chart, and not a few exceptions to one."""
    covered = len({column for word in up.words for column in chart.labels.columns_of(word)})
    return hands >= FEW and covered >= min(SEVERAL, len(chart.labels.columns)) and 2 * cells > hands * covered


def _as_layout(chart: PartialChart, base: TableLayout, candidate: _Candidate, columns: list[ListColumn]) -> TableLayout:
    """A candidate as a table's layout, with its flags. `base` has the sheet, the header and any compound key.

    A further column that tells lines apart is taken for their blocks, or else for a choice between several charts.
    """
    fields, answer, only = with_flags(chart, dict(candidate.fields), candidate.answer, columns), candidate.answer, {}
    answered = fields.get("value") or [column.at for column in answer.columns]
    key = [at for at in positions_of(fields) if at not in answered]
    dividers = dividing_columns(columns, key, answered)
    for spare in (each for each in columns if each.at in dividers):
        has_blocks = {"block", "value", SOFT, HARD} & fields.keys() or _mixes_kinds(spare, fields, columns)
        if len(spare.words) <= len(KINDS_BY_INITIAL) and spare.hint != "other" and not has_blocks:
            fields["block"] = (spare.at,)
        elif spare.at < _FIRST_PART:
            only[spare.at] = OPEN
        elif ONLY not in fields:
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


def _mixes_kinds(divider: ListColumn, fields: Fields, columns: list[ListColumn]) -> bool:
    """Whether one of a column's words is over hands of several kinds, so that it cannot be the name of a block."""
    labels = next((column.cells for column in columns if column.at in fields.get("row", ())), ())
    kinds = {(word, held.kind) for word, label in zip(divider.cells, labels) for held in holdings(label, None)}  # noqa: B905
    return not labels or len(kinds) > len(divider.words)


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
