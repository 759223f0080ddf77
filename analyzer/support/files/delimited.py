"""Lines of text to cells. clevercsv finds the separator, and pyarrow cuts at it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from analyzer.support.errors import FileError
from analyzer.support.files.batches import Batch, Column
from analyzer.support.files.records import Row
from analyzer.support.limits import MOST_COLUMNS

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
    closed = (line + '"' * (line.count('"') % 2) for line in filled[:_SNIFFED_LINES])
    sample = "\n".join(closed).replace("\0", "")
    dialects = {SimpleDialect(mark, '"', ""): mark for mark in MARKS if mark in sample}
    dialects[SimpleDialect(" ", '"', "")] = SPACES
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample or " ", list(dialects))
    return dialects[ConsistencyDetector.get_best_dialects(scores)[0]]


def split_lines(lines: Sequence[str], separator: str, name: str, first: int = 1) -> list[Row]:
    """The lines as rows of any widths, numbered from `first`. `name` is the file's, for messages."""
    if separator == NONE:
        return [Row(number, [line.strip().strip('"')]) for number, line in enumerate(lines, first)]
    if separator == SPACES:
        return [Row(number, re.findall(r'"[^"]*"|\S+', line)) for number, line in enumerate(lines, first)]
    # A table has one width. So the text is first cut into rows, and then those of each width into cells. With an empty
    # cell put before each line, no row fits a table of one column, and pyarrow hands back the text of every one.
    by_width, rows, line = defaultdict[int, dict[int, str]](dict), list[Row](), first
    for row in _read("".join(f"{separator}{line}\n" for line in lines), separator, 1)[1] if lines else ():
        text = row.text.replace(f"\n{separator}", "\n")
        if "\n" in text and _swallows_rows(text, separator):
            raise FileError(f"Line {line} of {name} opens a quote that it does not close. Take that quote out.")
        by_width[row.actual_columns][line] = text
        line += text.count("\n") + 1
    for width, texts in by_width.items():
        table, _ = _read("\n".join(texts.values()), separator, width)
        columns = ([cell.lstrip(" ") for cell in column.to_pylist()] for column in table.columns[1:])
        rows += (Row(line, cells) for line, *cells in zip(texts, *columns, strict=True))
    return sorted(rows)


def regular_batch(block: str, separator: str, first: int, width: int, positions: Collection[int]) -> Batch | None:
    """A block of lines by column, which is far quicker than by row. None unless each line is a row of `width` cells.

    `first` is the number of its first line. The batch has the columns at `positions`.
    """
    if separator not in MARKS:
        return None
    table, others = _read(block, separator, width, coded=positions)
    if others or table.num_rows != block.count("\n"):
        return None
    columns, widths = [column.chunk(0) for column in table.columns], np.full(table.num_rows, width, np.int32)
    return Batch(
        lines=np.arange(first, first + table.num_rows),
        widths=widths,
        filled=widths,
        columns={
            at: Column(columns[at].dictionary.to_pylist(), np.from_dlpack(columns[at].indices)) for at in positions
        },
        cells=lambda row: [column[row].as_py().lstrip(" ") for column in columns],
    )


def _swallows_rows(text: str, separator: str) -> bool:
    """Whether a row goes on over several lines because of a stray quote, and not because a whole cell is quoted."""
    mark = re.escape(separator)
    is_well_quoted = re.fullmatch(rf'(?:{mark}(?:"(?:[^"]|"")*+" *|(?!")[^{mark}\n]*+))*+', text)
    return not is_well_quoted and separator in text.partition("\n")[2]


def _read(text: str, separator: str, width: int, coded: Collection[int] = ()) -> tuple[Any, list[Any]]:
    """A table of the rows that have `width` cells, and the other rows. A `coded` column keeps a distinct cell once."""
    import pyarrow as pa
    from pyarrow import csv

    if '"' in text:  # People type spaces after a comma, where a quote must come at once.
        text = re.sub(f'{re.escape(separator)} +"', f'{separator}"', text)
    others, names, content = list[Any](), list(map(str, range(width))), text.encode()
    types = dict.fromkeys(names[: MOST_COLUMNS + 2], pa.string())  # Enough to show that a row is past the limit.
    types |= {names[at]: pa.dictionary(pa.int32(), pa.string()) for at in coded}

    def set_aside(row: Any) -> str:
        others.append(row)
        return "skip"

    table = csv.read_csv(
        pa.py_buffer(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        csv.ConvertOptions(column_types=types, include_columns=list(types), check_utf8=False),
        memory_pool=pa.system_memory_pool(),
    )
    return table, others
