"""Data in memory whose values have names: data frames, structured arrays, Series, named tuples and mappings.

They are told by what they can do, so that pandas and polars need not be installed.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from analyzer.support.files.records import records_from_columns


def names_of(data: Any) -> list[str]:
    """The names of a table's columns, or of a row's values. Empty if there are none, or only an index from 0 to n."""
    if isinstance(data, Mapping):
        return list(map(str, data))
    if fields := getattr(getattr(data, "dtype", None), "names", None):
        return list(fields)
    # pyarrow's tables and rows of a named tuple; pandas' and polars' frames; a Series.
    found = (getattr(data, each, None) for each in ("column_names", "_fields", "columns", "index"))
    names = list(next((each for each in found if isinstance(each, Iterable)), ()))
    return [] if names == list(range(len(names))) else list(map(str, names))


def values_of(row: Any) -> list[Any]:
    """The values of one row, in the order of `names_of(row)`."""
    if isinstance(row, Mapping):
        return list(row.values())
    return list(row.tolist() if hasattr(row, "tolist") else row)


def is_table(data: Any) -> bool:
    """Whether it is a data frame (of pandas, polars or pyarrow) or a structured array."""
    is_structured = getattr(getattr(data, "dtype", None), "names", None) and getattr(data, "ndim", 0) == 1
    return bool(is_structured) or hasattr(data, "columns")


def columns_of(table: Any) -> list[Any]:
    """A table's columns, in the order of `names_of(table)`."""
    if hasattr(table, "to_numpy"):
        return list(table.to_numpy().T)
    return [table[name] for name in names_of(table)]


def records_of(table: Any) -> Iterable[Mapping[Any, Any]]:
    """A table's rows, each by the names of the columns. Unlike `columns_of`, it leaves each column its own type."""
    if hasattr(table, "to_dict") and hasattr(table, "index"):  # In pandas, names may repeat or be numbers.
        return list(table.to_dict("records"))
    import numpy as np

    columns = {name: np.asarray(table[name]).tolist() for name in names_of(table)}
    return records_from_columns(columns)
