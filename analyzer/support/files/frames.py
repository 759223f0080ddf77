"""Data whose values have names: data frames, Parquet, structured arrays, Series, named tuples and mappings."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from analyzer.support.errors import FileError
from analyzer.support.files.streams import Stream, refusing_damage


def is_table(data: Any) -> bool:
    """Whether it is a data frame (of pandas, polars, pyarrow and others) or a structured array."""
    return (bool(_fields(data)) and data.ndim == 1) or hasattr(type(data), "columns")


def columns_of(table: Any) -> dict[Any, list[Any]]:
    """A table's columns by name, with None for a missing value. Unlike pyarrow, narwhals takes cells of mixed types."""
    import narwhals

    if _fields(table):
        return {name: table[name].tolist() for name in _fields(table)}
    try:
        columns = list(narwhals.from_native(table).lazy().collect().iter_columns())
    except (TypeError, ValueError) as error:
        raise FileError(f"The data frame cannot be read: {' '.join(str(error).split())[:200]}") from None
    return {each.name: _with_none(each) if each.null_count() else each.to_list() for each in columns}


def records_of(table: Any, *, with_index: bool = False) -> Iterator[dict[Any, Any]]:
    """A table's rows, each by the names of the columns. `with_index` puts pandas' labels of the rows first, as ""."""
    columns = ({"": list(table.index)} if with_index and hasattr(table, "index") else {}) | columns_of(table)
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def parquet_records(stream: Stream) -> Iterator[dict[str, Any]]:
    from pyarrow import BufferReader, parquet

    with refusing_damage(stream.name):
        for batch in parquet.ParquetFile(BufferReader(stream.content.read())).iter_batches(use_threads=False):
            yield from batch.to_pylist()


def names_of(row: Any) -> list[str]:
    """The names of a row's values, or of `columns_of` a table. Empty if there are none, or just an index from 0."""
    of_tuple_or_series = (getattr(row, each, None) for each in ("_fields", "index"))
    found = next((list(each) for each in of_tuple_or_series if isinstance(each, Iterable)), [])
    names = list(row if isinstance(row, Mapping) else _fields(row) or found)
    return [] if names == list(range(len(names))) else list(map(str, names))


def values_of(row: Any) -> list[Any]:
    """The values of one row, in the order of `names_of(row)`."""
    if isinstance(row, Mapping):
        return list(row.values())
    return list(row.tolist() if hasattr(row, "tolist") else row)


def _fields(data: Any) -> tuple[str, ...]:
    """The names in a structured array, or in one of its rows."""
    return getattr(getattr(data, "dtype", None), "names", None) or ()


def _with_none(column: Any) -> list[Any]:
    return [None if is_null else cell for cell, is_null in zip(column.to_list(), column.is_null(), strict=True)]
