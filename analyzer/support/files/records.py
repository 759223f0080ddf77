"""Records, as JSON or as Python prints them, laid flat in rows."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from analyzer.support.errors import FileError
from analyzer.support.limits import MOST_COLUMNS, MOST_LINE_LENGTH, MOST_NESTING

#: The keys of this many records make the header.
_RECORDS_FOR_HEADER = 2000
#: A shorter list may be a part of one record, such as its cards or its seats.
_FEWEST_RECORDS = 8
_NUMPY_TYPE = re.compile(r"np\.(?:(True|False)_|\w+(?=\())|\barray(?=\()")
#: Outside quotes. Nothing is tried twice, so the time goes as the text's length.
_NEXT_BRACKET = re.compile(r"""(?:[^][{}"']++|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\n]*+')?)*+([][{}]?)""")
_SPACE = re.compile(r"\s*")


class Row(NamedTuple):
    line: int
    cells: list[str]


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
    """JSON values, one after another, or one value as Python prints it. Otherwise JSON's ValueError."""
    require_shallow(text, name)
    values, place = [], 0
    try:
        while (space := _SPACE.match(text, place)) and space.end() < len(text):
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
    """A line's mapping, or else its text."""
    with suppress(ValueError):
        (record,) = parse_values(line.strip().removesuffix(","), name)
        if isinstance(record, dict):
            return record
    return line.strip()


def records_within(values: list[Any]) -> list[Any]:
    """The records of a document, which may hold them under a key, beside its settings."""
    if len(values) != 1 or not isinstance(values[0], list | tuple | dict):
        return values
    document = values[0]
    if not isinstance(document, dict):
        return list(document)
    inner = list(document.values())
    if len(inner) > 1 and all(isinstance(each, dict) for each in inner):
        if all(str(key).isdecimal() for key in inner[0]):  # A table by columns, as pandas writes one.
            return [{name: column.get(row) for name, column in document.items()} for row in inner[0]]
        if all(each.keys() & inner[0].keys() for each in inner):
            return inner
    longest: list[Any] = max((each for each in inner if _is_list_of_records(each)), key=len, default=[])
    if longest and (len(longest) >= _FEWEST_RECORDS or len(longest[0]) >= len(document)):
        return list(longest)
    if len(inner) > 1 and all(
        isinstance(each, list) and len(each) == len(inner[0]) >= _FEWEST_RECORDS for each in inner
    ):
        return [dict(zip(document, row, strict=True)) for row in zip(*inner, strict=True)]
    return values


def record_rows(records: Iterator[tuple[int, Any]], name: str) -> Iterator[Row]:
    """A header of the keys, as line 0, and then each record's values. A nested key is a path with dots."""
    flat = ((line, _flat(record, name) if _is_record(record) else record) for line, record in records)
    head = list(islice(flat, _RECORDS_FOR_HEADER))
    keys = list(dict.fromkeys(key for _, record in head if isinstance(record, dict) for key in record))
    if keys:
        yield Row(0, keys[: MOST_COLUMNS + 1])
    for line, record in chain(head, flat):
        if isinstance(record, dict):
            yield Row(line, [as_text(record.get(key)) for key in keys])
        elif isinstance(record, list | tuple):
            yield Row(line, list(map(as_text, record)))
        else:
            yield Row(line, [as_text(record)])


def as_mapping(record: Any) -> Any:
    """A dataclass by its fields. Anything else stays as it is."""
    return asdict(record) if is_dataclass(record) and not isinstance(record, type) else record


def as_text(value: Any, depth: int = 0) -> str:
    if isinstance(value, list | tuple):
        if depth > MOST_NESTING:
            raise FileError(f"A record nests lists more than {MOST_NESTING} deep. Give flatter ones.")
        items = (f'"{item}"' if isinstance(item, str) and " " in item else as_text(item, depth + 1) for item in value)
        return f"[{', '.join(items)}]"
    if value is None:
        return ""
    return as_text(value.tolist()) if hasattr(value, "tolist") else str(value)


def _is_record(value: object) -> bool:
    return isinstance(value, dict | Mapping)


def _is_list_of_records(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and _is_record(value[0]) and all(map(_is_record, value))


def _flat(record: Mapping[Any, Any], name: str, depth: int = 0) -> dict[str, Any]:
    """A list of records becomes a list for each of their keys."""
    if depth > MOST_NESTING:
        raise FileError(f"{name} nests records more than {MOST_NESTING} deep. Give flatter ones.")
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, str | int | float):
            flat[str(key)] = value
        elif _is_record(value):
            flat |= {f"{key}.{path}": inner for path, inner in _flat(value, name, depth + 1).items()}
        elif _is_list_of_records(value):
            items = [_flat(item, name, depth + 1) for item in value]
            paths = dict.fromkeys(path for item in items for path in item)
            flat |= {f"{key}.{path}": [item.get(path) for item in items] for path in paths}
        else:
            flat[str(key)] = value
    return flat
