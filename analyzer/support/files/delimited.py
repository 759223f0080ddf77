"""Lines of text to cells."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from analyzer.support.files.batches import Batch, Column
from analyzer.support.files.records import Row

#: Separators that are no single mark: any run of spaces, and none at all, which makes each line one cell.
SPACES, NONE = "spaces", "none"
MARKS = (",", "\t", ";", "|")
#: How much of the text the separator is told from. The library's scoring is slow.
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 200, 400


def sniff_separator(lines: Sequence[str]) -> str:
    """The separator that cuts these lines most consistently: one of `MARKS`, or `SPACES`."""
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    filled = [re.sub(" +", " ", line[:_SNIFFED_CHARACTERS]).strip(" ") for line in lines if line.strip()]
    sample = "\n".join(map(_with_quote_closed, filled[:_SNIFFED_LINES])).replace("\0", "")
    dialects = {SimpleDialect(mark, '"', ""): mark for mark in MARKS if mark in sample}
    dialects[SimpleDialect(" ", '"', "")] = SPACES
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample or " ", list(dialects))
    return dialects[max(dialects, key=lambda dialect: scores[dialect].Q or 0)]


def _with_quote_closed(line: str) -> str:
    return f'{line}"' if line.count('"') % 2 else line


def split_lines(lines: Sequence[str], separator: str, first: int = 1) -> list[Row]:
    """The lines as rows of cells, numbered from `first`. After a stray quote, each line is cut by itself."""
    if separator == NONE:
        return [Row(number, [line.strip().strip('"')]) for number, line in enumerate(lines, first)]
    if separator == SPACES:
        return [Row(number, re.findall(r'"[^"]*"|\S+', line)) for number, line in enumerate(lines, first)]
    with suppress(csv.Error):
        return list(_quoted_rows(lines, separator, first))
    return [Row(number, _split_alone(line, separator)) for number, line in enumerate(lines, first)]


def _quoted_rows(lines: Sequence[str], separator: str, first: int) -> Iterator[Row]:
    """A quoted cell may go on over several lines, but a stray quote must not swallow the rows after it."""
    ended = (f"{line}\n" for line in lines)
    reader, start = csv.reader(ended, delimiter=separator, skipinitialspace=separator != "\t", strict=True), 0
    for cells in reader:
        if reader.line_num > start + 1 and any(separator in line for line in lines[start + 1 : reader.line_num - 1]):
            raise csv.Error("a stray quote")
        yield Row(first + start, cells)
        start = reader.line_num


def _split_alone(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"), [])
    return [line]


def regular_batch(block: str, separator: str, first: int, width: int, positions: Collection[int]) -> Batch | None:
    """A block of lines read quickly by pyarrow, or None unless every line is a row of `width` cells.

    `first` is the number of its first line. Only the columns at `positions` are converted.
    """
    import pyarrow as pa
    from pyarrow import csv as arrow

    if separator not in MARKS or ('"' in block and f'{separator} "' in block):
        return None
    names = list(map(str, range(width)))
    try:
        table = arrow.read_csv(
            pa.py_buffer(content := block.encode()),
            read_options=arrow.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            parse_options=arrow.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            convert_options=arrow.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())),
                include_columns=[names[at] for at in positions],
                check_utf8=False,
            ),
            memory_pool=pa.system_memory_pool(),
        )
    except pa.ArrowInvalid:
        return None
    if '"' in block and table.num_rows != block.count("\n"):
        return None
    columns = {}
    for at, (cells,) in zip(positions, (column.chunks for column in table.columns), strict=True):
        columns[at] = Column(cells.dictionary.to_pylist(), np.from_dlpack(cells.indices))
    lines = cache(lambda: block.split("\n"))
    widths = np.full(table.num_rows, width, np.int32)
    return Batch(
        lines=np.arange(first, first + table.num_rows),
        widths=widths,
        filled=widths,
        columns=columns,
        cells=lambda row: _split_alone(lines()[row], separator),
    )
