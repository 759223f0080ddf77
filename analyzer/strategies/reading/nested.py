"""From JSON, or data in memory, to lines: each value comes after the keys that lead to it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import parse_cards
from analyzer.strategies.names import VERSION_KEY
from analyzer.strategies.reading.lines import Line, Sheet, cell_text, cell_texts, require_few
from analyzer.strategies.reading.thresholds import SEVERAL, WIDEST_RECORD
from analyzer.support.errors import AnalyzerError, ChartError
from analyzer.support.files.records import KeyPath, TooDeepError, flatten, is_list, records_from_columns
from analyzer.support.limits import MOST_CHART_COLUMNS, MOST_CHART_LINES, MOST_NESTING

#: Of our own charts. Layouts have versions of their own.
_NEWEST_VERSION = 1
_NAMES_AN_ACTION = re.compile(r"action|move|decision|best|policy")

#: A line's place and its values.
Placed = tuple[str, list[object]]


def check_version(version: object, name: str) -> None:
    if str(version).isdecimal() and float(str(version)) > _NEWEST_VERSION:
        raise ChartError(f"{name} has format version {version}, from a later analyzer. Upgrade to read it.")


def data_sheet(data: Any, name: str) -> Sheet:
    """Nested data as a sheet.

    Our own JSON gives its blocks as grids, or its lines; any other gives a line for each value or record.
    """
    is_ours = isinstance(data, Mapping) and VERSION_KEY in data and data.keys() & {"blocks", "game"}
    if is_ours:
        check_version(data[VERSION_KEY], name)
    lines, header = list[Line](), None
    for place, values in _own_chart(data, name) if is_ours else _any_data(data, name):
        if not place:  # Records that follow one another share a header.
            if values == header:
                continue
            place, header = "the keys", values
        lines.append(Line(len(lines) + 1, place, cell_texts(values, place, name)))
        require_few(len(lines), "entries", name)
    if not is_ours:
        return Sheet(name, lines, nested=True)
    about = [Line(0, "", cell_texts(item, "the head", name)) for item in _about(data)]
    return Sheet(name, lines, nested=True, made_for=cell_text(data.get("game")), about=about)


def table_sheet(records: Iterable[Mapping[Any, Any]], name: str) -> Sheet:
    """The rows of a data frame or of Parquet, as the sheet that they would be in CSV."""
    rows = list(islice(records, MOST_CHART_LINES + 1))
    require_few(len(rows), "rows", name)
    cells = enumerate([list(row) for row in rows[:1]] + [list(row.values()) for row in rows])
    return Sheet(name, [Line(at + 1, f"row {at}", cell_texts(row, f"row {at}", name)) for at, row in cells])


def _about(data: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    """What our own JSON says of its table and its count, as the (name, value) lines that our CSV has for the same."""
    yield "game", data.get("game")
    if isinstance(rules := data.get("rules"), Mapping):
        yield from (("rule", f"{name}={value}") for name, value in rules.items())
    if isinstance(shoe := data.get("shoe"), Mapping):
        yield "shoe", _shoe_in_words(shoe)
    if isinstance(tags := data.get("tags"), Mapping):
        yield "tags", f"[{' '.join(map(str, tags.values()))}]"
        yield from ((name, data.get(name, usual)) for name, usual in (("rounding", "floor"), ("start", 0)))


def _shoe_in_words(shoe: Mapping[str, Any]) -> str:
    """The shoe of our own JSON, as `str` gives a shoe."""
    decks, seen, counts = shoe.get("decks"), shoe.get("seen"), shoe.get("counts")
    less = f" less {' '.join(map(str, seen))}" if seen and isinstance(seen, list) else ""
    if decks is None and isinstance(counts, list):
        with suppress(AnalyzerError, ValueError, TypeError, IndexError):  # The counts are without the seen cards.
            layout = next(kinds for kinds in reversed(Kinds) if kinds.value <= max(len(counts), Kinds.VALUES.value))
            before = list(counts)
            for card in parse_cards(seen or ()):
                before[layout.index(card)] += 1
            return f"{sum(before)} cards ({','.join(map(str, before))}){less}"
    return f"{'infinite' if decks == 'inf' else decks} decks{less}"


def _own_chart(data: Mapping[str, Any], name: str) -> list[Placed]:
    if not isinstance(lines := data.get("lines"), list):
        return _own_blocks(data.get("blocks"), name)
    return [
        (
            f"entry {number} of `lines`",
            [each.get("list"), each.get("number"), each.get("words", each)] if isinstance(each, dict) else [each],
        )
        for number, each in enumerate(lines, 1)
    ]


def _own_blocks(blocks: Any, name: str) -> list[Placed]:
    """The header and the rows of each block of our own JSON."""
    try:
        return [
            (f"{block['title']} {label}", [label, *cells])
            for block in blocks
            for label, cells in [(block["title"], block["columns"]), *block["rows"].items()]
        ]
    except (TypeError, KeyError, AttributeError):
        raise ChartError(f"{name} has no whole `blocks`. Use a file that `analyzer chart` wrote.") from None


def _any_data(data: Any, name: str) -> Iterator[Placed]:
    try:
        yield from _walk(data, ())
    except TooDeepError:
        raise ChartError(f"{name} nests more than {MOST_NESTING} deep. Give a flatter table.") from None


def _walk(value: Any, path: KeyPath) -> Iterator[Placed]:
    """The lines of a value that lies under the keys `path`. Each starts with those keys."""
    if len(path) > MOST_NESTING:
        raise TooDeepError
    if type(value) in (str, int, float):
        yield _place(path), [*path, value]
        return
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        yield from _walk_mapping(value, path)
    elif is_list(value):
        yield from _walk_list(value, path)
    else:
        yield _place(path), [*path, value]


def _walk_mapping(value: Mapping[Any, Any], path: KeyPath) -> Iterator[Placed]:
    if path and _describes_one_cell(value):
        yield from _records([value], path)
    elif _is_table_by_columns(value):
        yield from _records(records_from_columns(value), path)
    else:
        for key, inner in value.items():
            yield from _walk(inner, (*path, key))


def _walk_list(value: Sequence[Any], path: KeyPath) -> Iterator[Placed]:
    if _is_by_usable_ace(value, path):
        yield from ((_place((*path, at)), [*path, bool(at), action]) for at, action in enumerate(value))
    elif not any(map(_is_nested, value)):
        yield _place(path), [*path, *_as_cells(value)]
    elif all(isinstance(item, Mapping) and len(_flat(item)) <= WIDEST_RECORD for item in value):
        yield from _records(value, path)
    else:
        # The rows of a grid need no numbers, but in a deeper array they are totals and up cards.
        is_grid = all(is_list(row) and not any(map(_is_nested, row)) for row in value)
        for at, item in enumerate(value):
            if is_grid and not (path and type(path[-1]) is _Index):
                yield _place(path, at + 1), [*path, *item]
            else:
                yield from _walk(item, (*path, _Index(at)))


class _Index(int):
    """A place in a list, where other keys are those of a mapping."""


def _is_by_usable_ace(value: Sequence[object], path: KeyPath) -> bool:
    """Whether a list holds the two actions, without and with a usable ace, of an array's total and up card."""
    in_array = [type(key) is _Index for key in path[-3:]].count(True) == 2
    return in_array and len(value) == 2 and all(isinstance(item, int | str) for item in value)


def _records(records: Sequence[Mapping[Any, Any]], path: KeyPath) -> Iterator[Placed]:
    """A header of the records' keys, which has no place, and then a line for each record."""
    flat = list(map(_flat, records))
    keys = list(dict.fromkeys(key for record in flat for key in record))[: MOST_CHART_COLUMNS + 1]  # Enough to refuse.
    yield "", [*[""] * len(path), *(key[-1] for key in keys)]
    for at, record in enumerate(flat, 1):
        yield _place(path, at if len(flat) > 1 else 0), [*path, *map(record.get, keys)]


def _flat(record: Mapping[Any, Any]) -> dict[KeyPath, object]:
    return flatten(record, _a_column_for_each_item)


def _a_column_for_each_item(path: KeyPath, items: Sequence[Any]) -> dict[KeyPath, object]:
    """A list in a record, such as the actions' values under "q", becomes the columns "q 0", "q 1" and so on."""
    cells = _as_cells(items)
    if len(cells) == 1:
        return {path: cells[0]}
    return flatten({f"{path[-1]} {at}": cell for at, cell in enumerate(cells)}, _a_column_for_each_item, path[:-1])


def _describes_one_cell(value: Mapping[Any, Any]) -> bool:
    """Whether a mapping is one record that names an action, as {"action": "hit", "ev": -0.5} is."""
    has_action = any(
        _NAMES_AN_ACTION.search(str(key).lower()) and not _is_nested(inner) for key, inner in value.items()
    )
    return has_action and len(_flat(value)) <= WIDEST_RECORD


def _is_table_by_columns(value: Mapping[Any, Any]) -> bool:
    """Whether each key heads a column, as pandas writes them: a list longer than a grid's row, or by row number."""
    columns = list(value.values())
    if not 1 < len(columns) <= WIDEST_RECORD:
        return False
    if not all(_is_nested(column) and len(column) == len(columns[0]) > Kinds.RANKS.value for column in columns):
        return False
    row_numbers = list(map(str, range(len(columns[0]))))
    if not all(is_list(column) or list(map(str, column)) == row_numbers for column in columns):
        return False
    return not any(_is_nested(cell) for record in records_from_columns(value) for cell in record.values())


def _as_cells(items: Sequence[object]) -> list[object]:
    """A list's items as cells. A few words are one cell, "double / hit", since they are a move and its fallbacks."""
    is_plan = len(items) < SEVERAL and all(isinstance(item, str) for item in items)
    return [" / ".join(map(str, items))] if is_plan else list(items)


def _is_nested(value: object) -> bool:
    return isinstance(value, list | tuple | Mapping)


def _place(path: KeyPath, entry: int = 0) -> str:
    """Where a value is, for a message: "entry 3 of the key 'hard' > '16'"."""
    keys = f"the key {' > '.join(repr(key)[:60] for key in path)}" if path else ""
    return " of ".join(filter(None, [f"entry {entry}" if entry else "", keys])) or "the value"
