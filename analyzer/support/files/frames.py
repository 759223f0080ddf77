"""Data in memory whose values have names."""

from collections.abc import Iterable, Mapping
from typing import Any


def names_of(data: Any) -> list[str]:
    """The names that its values come with, or none. A default index, 0 to n, only gives their places."""
    if isinstance(data, Mapping):
        return list(map(str, data))
    if fields := getattr(getattr(data, "dtype", None), "names", None):
        return list(fields)
    # pyarrow's tables and rows of a named tuple; pandas' and polars' frames; a Series.
    found = (getattr(data, each, None) for each in ("column_names", "_fields", "columns", "index"))
    names = list(next((each for each in found if isinstance(each, Iterable)), ()))
    return [] if names == list(range(len(names))) else list(map(str, names))


def values_of(row: Any) -> list[Any]:
    """Of one shoe, in the order of its names."""
    if isinstance(row, Mapping):
        return list(row.values())
    return list(row.tolist() if hasattr(row, "tolist") else row)


def is_table(data: Any) -> bool:
    """Whether it is a frame or a structured array."""
    is_structured = getattr(getattr(data, "dtype", None), "names", None) and getattr(data, "ndim", 0) == 1
    return bool(is_structured) or hasattr(data, "columns")


def columns_of(table: Any) -> list[Any]:
    """Those of a table, in their order."""
    if hasattr(table, "to_numpy"):
        return list(table.to_numpy().T)
    return [table[name] for name in names_of(table)]
