"""Many rows at a time, by column. A column keeps each distinct cell once, so that it need be read only once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from analyzer.support.files.records import Row


class Column(NamedTuple):
    """A column of cells, as its distinct texts and a code for each row."""

    texts: list[str]
    #: By row: the place of its cell in `texts`.
    codes: np.ndarray

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        places = defaultdict[str, int](count().__next__)
        codes = np.fromiter(map(places.__getitem__, cells), np.int32)
        return cls(list(places), codes)

    def cell(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def after(self, cells: Iterable[str]) -> "Column":
        """This column with these cells put before its own."""
        first, texts = Column.of(cells), list(self.texts)
        texts += [text for text in first.texts if text not in self.texts]
        places = np.array([texts.index(text) for text in first.texts], np.int32)
        return Column(texts, np.concatenate([places[first.codes], self.codes]))

    def beside(self, other: "Column", joiner: str) -> "Column":
        """One column of this one's cells and the other's, joined row by row."""
        pairs, codes = np.unique(self.codes.astype(np.int64) * len(other.texts) + other.codes, return_inverse=True)
        places = (divmod(pair, len(other.texts)) for pair in pairs.tolist())
        return Column([f"{self.texts[left]}{joiner}{other.texts[right]}" for left, right in places], codes)


class Batch(NamedTuple):
    """Consecutive rows of a file. `lines` holds the line number of each."""

    lines: np.ndarray
    #: By row: how many cells it has.
    widths: np.ndarray
    #: By row: its width without the empty cells at its end. Where every row is as wide as expected, it is `widths`.
    filled: np.ndarray
    #: By position: the columns that were asked for. A short row has empty cells in them.
    columns: dict[int, Column]
    #: All the cells of one row.
    cells: Callable[[int], list[str]]

    @classmethod
    def of(cls, rows: Sequence[Row], positions: Iterable[int]) -> "Batch":
        return cls(
            lines=np.array([row.line for row in rows], np.int64),
            widths=np.array([len(row.cells) for row in rows], np.int32),
            filled=np.array([filled_width(row.cells) for row in rows], np.int32),
            columns={at: Column.of(_cells_at(rows, at)) for at in positions},
            cells=lambda row: rows[row].cells,
        )

    def after(self, rows: Sequence[Row]) -> "Batch":
        """This batch with these rows put before its own."""
        first = Batch.of(rows, ())
        return Batch(
            lines=np.concatenate([first.lines, self.lines]),
            widths=np.concatenate([first.widths, self.widths]),
            filled=np.concatenate([first.filled, self.filled]),
            columns={at: column.after(_cells_at(rows, at)) for at, column in self.columns.items()},
            cells=lambda row: rows[row].cells if row < len(rows) else self.cells(row - len(rows)),
        )


def filled_width(cells: Sequence[str]) -> int:
    """How many cells a row has, not counting the empty ones at its end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def _cells_at(rows: Sequence[Row], at: int) -> list[str]:
    return [cells[at] if at < len(cells) else "" for _, cells in rows]
