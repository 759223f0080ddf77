"""Records in JSON, or as Python prints them: parsing them, flattening their nesting, and laying them out in rows."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from analyzer.support.errors import FileError
from analyzer.support.limits import MOST_COLUMNS, MOST_LINE_LENGTH, MOST_NESTING, MOST_SEATS

#: How numpy wraps a value when it prints one: np.True_, np.int64(5), array([1, 2]).
_NUMPY_TYPE = re.compile(r"np\.(?:(True|False)_|\w+(?=\())|\barray(?=\()")
#: Skips to the next bracket that is outside quotes. It never backtracks, so the time is linear in the text.
_NEXT_BRACKET = re.compile(r"""(?:[^][{}"']++|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\n]*+')?)*+([][{}]?)""")
_SPACE = re.compile(r"\s*")
#: Most values are of these types, which are quick to test for.
_SCALARS = frozenset([str, int, float, bool])


class Row(NamedTuple):
    """A row of a file: the number of its line, from 1, and its cells."""

    line: int
    cells: list[str]


#: The keys that lead to a value in nested data, outermost first.
KeyPath = tuple[object, ...]
#: Takes a list within a record, and the path to it. Gives the columns that it becomes, by their paths.
ListFlattener = Callable[[KeyPath, Sequence[Any]], dict[KeyPath, Any]]


class TooDeepError(Exception):
    """Data nests more than `MOST_NESTING` deep. Each reader turns this into its own error, with the data's name."""


def nests_too_deep(text: str) -> bool:
    """Whether brackets nest past the limit. Parsers recurse, so this is asked first."""
    depth = 0
    for found in _NEXT_BRACKET.finditer(text):
        depth = depth + 1 if found[1] in ("[", "{") else max(depth - 1, 0)
        if depth > MOST_NESTING:
            return True
    return False


def require_shallow(text: str, name: str) -> None:
    if text.count("[") + text.count("{") > MOST_NESTING and nests_too_deep(text):
        raise FileError(f"{name} nests brackets more than {MOST_NESTING} deep. Check that it is the right file.")


def parse_values(text: str, name: str, decoder: json.JSONDecoder = json.JSONDecoder()) -> list[Any]:  # noqa: B008
    """The JSON values in a text, one after another, or else the one value that it holds as Python prints it.

    Raises JSON's ValueError if it is neither. `name` is the file's, for messages.
    """
    require_shallow(text, name)
    values, place = [], 0
    try:
        while place < len(text) and (space := _SPACE.match(text, place)) and space.end() < len(text):
            value, place = decoder.raw_decode(text, space.end())
            values.append(value)
    except ValueError:
        if len(text) <= MOST_LINE_LENGTH:  # Python's parser takes a hundred times the text's memory.
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return [ast.literal_eval(_NUMPY_TYPE.sub(r"\1", text).strip())]
        raise
    return values


def parse_record(line: str, name: str) -> Any:
    """The mapping that a line of JSON Lines holds. A line that holds none comes back as its text."""
    try:
        (record,) = parse_values(line.strip().removesuffix(","), name)
    except ValueError:
        record = None
    return record if isinstance(record, dict) else line.strip()


def records_within(values: list[Any]) -> list[Any]:
    """The records of a JSON document, from the values that `parse_values` found in it.

    They may be a list, a table by columns, the values of a mapping, or a list under one key beside some settings.
    A list that could be one round's seats is not taken for them.
    """
    if len(values) != 1 or not isinstance(values[0], list | tuple | dict):
        return values
    document = values[0]
    if not isinstance(document, dict):
        return list(document)
    inner = list(document.values())
    if len(inner) > 1 and all(isinstance(each, dict) for each in inner):
        is_by_row_number = all(str(key).isdecimal() for key in inner[0])
        if is_by_row_number:
            return records_from_columns(document)
        if all(each.keys() & inner[0].keys() for each in inner):
            return inner
    longest: list[Any] = max((each for each in inner if _is_list_of_records(each)), key=len, default=[])
    if longest and (len(longest) > MOST_SEATS or len(longest[0]) >= len(document)):
        return list(longest)
    are_columns = all(isinstance(each, list) and len(each) == len(inner[0]) > MOST_SEATS for each in inner)
    return records_from_columns(document) if len(inner) > 1 and are_columns else values


def records_from_columns(table: Mapping[Any, Any]) -> list[dict[Any, Any]]:
    """The rows of a table by columns. A column is a list, or a mapping from row numbers as pandas writes one."""
    columns = {
        name: {str(row): cell for row, cell in (column.items() if is_record(column) else enumerate(column))}
        for name, column in table.items()
    }
    rows = next(iter(columns.values()), {})
    return [{name: column.get(row) for name, column in columns.items()} for row in rows]


def record_rows(records: Iterator[tuple[int, Any]], name: str, first: int) -> Iterator[Row]:
    """The keys of the `first` so many records, as line 0, then each record's values. Dots join nested keys."""
    flat = ((line, _flat_for_rows(record, name) if is_record(record) else record) for line, record in records)
    head = list(islice(flat, first))
    paths = list(dict.fromkeys(path for _, record in head if isinstance(record, dict) for path in record))
    if paths:
        yield Row(0, [".".join(map(str, path)) for path in paths[: MOST_COLUMNS + 1]])
    for line, record in chain(head, flat):
        if isinstance(record, dict):
            values = map(record.get, paths)
            yield Row(line, [str(value) if type(value) in _SCALARS else as_text(value) for value in values])
        elif is_list(record):
            yield Row(line, list(map(as_text, record)))
        else:
            yield Row(line, [as_text(record)])


def as_mapping(record: Any) -> Any:
    """A dataclass as a dict of its fields. Anything else stays as it is."""
    return asdict(record) if is_dataclass(record) and not isinstance(record, type) else record


def as_text(value: Any, depth: int = 0) -> str:
    """A value as the text of one cell. A list keeps its brackets, and None is empty."""
    if isinstance(value, list | tuple):
        if depth > MOST_NESTING:
            raise FileError(f"A record nests lists more than {MOST_NESTING} deep. Give flatter ones.")
        items = (f'"{item}"' if isinstance(item, str) and " " in item else as_text(item, depth + 1) for item in value)
        return f"[{', '.join(items)}]"
    if value is None:
        return ""
    return as_text(value.tolist()) if hasattr(value, "tolist") else str(value)


def is_record(value: object) -> bool:
    return isinstance(value, dict | Mapping)


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _is_list_of_records(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and is_record(value[0]) and all(map(is_record, value))


def flatten(record: Mapping[Any, Any], flatten_list: ListFlattener, path: KeyPath = ()) -> dict[KeyPath, Any]:
    """Every value in a nested record, by the keys that lead to it. `flatten_list` says what becomes of a list."""
    if len(path) > MOST_NESTING:
        raise TooDeepError
    flat: dict[KeyPath, Any] = {}
    for key, value in record.items():
        if type(value) in _SCALARS or not (is_list(value) or is_record(value)):
            flat[*path, key] = value
        elif is_list(value):
            flat |= flatten_list((*path, key), value)
        else:
            flat |= flatten(value, flatten_list, (*path, key))
    return flat


def _flat_for_rows(record: Mapping[Any, Any], name: str) -> dict[KeyPath, Any]:
    try:
        return flatten(record, _a_list_for_each_key)
    except TooDeepError:
        raise FileError(f"{name} nests records more than {MOST_NESTING} deep. Give flatter ones.") from None


def _a_list_for_each_key(path: KeyPath, items: Sequence[Any]) -> dict[KeyPath, Any]:
    """A list of records, such as a round's hands, becomes a list for each of their keys. Any other is one cell."""
    if not _is_list_of_records(items):
        return {path: items}
    records = [flatten(item, _a_list_for_each_key, path) for item in items]
    paths = dict.fromkeys(inner for record in records for inner in record)
    return {inner: [record.get(inner) for record in records] for inner in paths}
