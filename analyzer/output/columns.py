"""Columns of text in pyarrow, for a table that is too long to write a cell at a time.

Arrays are made from their bytes, since `pyarrow.array` would first import pandas wherever that is installed.
"""

import string
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from analyzer.support.arrays import Indices
from analyzer.support.phrases import Phrases

#: A pyarrow array of strings.
Texts = Any
#: No format gives these a meaning of their own.
_PLAIN_CHARACTERS = f"{string.ascii_letters}{string.digits} _|".encode()


def _array(kind: Any, length: int, *buffers: Any) -> Any:
    return pa.Array.from_buffers(kind, length, [None, *map(pa.py_buffer, buffers)])


def _numbers(numbers: NDArray[Any]) -> Any:
    return _array(pa.from_numpy_dtype(numbers.dtype), len(numbers), np.ascontiguousarray(numbers))


def _texts(texts: Sequence[str]) -> Texts:
    encoded = list(map(str.encode, texts))
    return _array(pa.string(), len(texts), np.cumsum([0, *map(len, encoded)], dtype=np.int32), b"".join(encoded))


def _content(column: Texts) -> bytes:
    """All the cells, end to end."""
    _, starts, content = column.buffers()
    return bytes(content[: np.frombuffer(starts, np.int32)[len(column)]])


def of_whole_numbers(numbers: NDArray[Any]) -> Texts:
    return _numbers(numbers).cast(pa.string())


def of_phrases(phrases: Phrases) -> Texts:
    words = picked(phrases.words, phrases.numbers)
    return compute.binary_join(pa.ListArray.from_arrays(_numbers(phrases.starts), words), _texts([" "])[0])


def picked(texts: Sequence[str], places: NDArray[Any]) -> Texts:
    """The text at each of these places."""
    return _texts(texts).take(_numbers(places))


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The different rows of a matrix, and each row's place among them. Unlike `numpy.unique` it does not sort."""
    width = rows.shape[1]
    coded = _array(pa.binary(width * rows.itemsize), len(rows), np.ascontiguousarray(rows)).dictionary_encode()
    distinct = np.frombuffer(coded.dictionary.buffers()[1], rows.dtype, width * len(coded.dictionary))
    return distinct.reshape(-1, width), np.frombuffer(coded.indices.buffers()[1], np.int32, len(rows))


def mapped(function: Callable[[str], str], column: Texts) -> Texts:
    """`function` of each cell. It is called once for each different text."""
    coded = column.dictionary_encode()
    return _texts(list(map(function, coded.dictionary.to_pylist()))).take(coded.indices)


def escaped(escape: Callable[[str], str], column: Texts) -> Texts:
    """As `mapped`, for a function that leaves plain letters, digits and spaces as they are."""
    return mapped(escape, column) if _content(column).translate(None, _PLAIN_CHARACTERS) else column


def as_lines(columns: Sequence[Texts], around: Sequence[str]) -> bytes:
    """The rows end to end. `around` has what comes before each cell of a row, and then what ends the row."""
    first, *after = _texts(around)
    parts = [part for pair in zip(columns, after, strict=True) for part in pair]
    return _content(compute.binary_join_element_wise(first, *parts, _texts([""])[0]))
