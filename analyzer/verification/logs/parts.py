"""A log in several parts: files that were joined, or the sheets of a workbook. Each goes by its own header."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.support.files.batches import Batch
from analyzer.support.files.records import Row
from analyzer.support.numbers import most
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import field_names
from analyzer.verification.logs.values import SUMMARY


def _name(cell: str) -> str:
    """A header's cell as it is compared."""
    return cell.strip().lstrip("\ufeff").casefold()


def names_in(cells: Sequence[str]) -> list[str]:
    """A row's names, sorted, so that a header has the same ones in any order."""
    return sorted(filter(None, map(_name, cells)))


class Aligner:
    """Where the header comes again with its columns in another order, puts the later rows back in the first order."""

    def __init__(self, header: Sequence[str]) -> None:
        self._header, self._names = header, list(map(_name, header))
        self._sorted = names_in(header)
        #: A header of numbers alone could not be told from a round.
        self._can_be_told = any(re.search(r"[^\W\d]", name) for name in self._names)
        #: By column of the header: where the present part has it. Empty if the part has the header's order.
        self._order: list[int] = []
        #: The lines on which the header has come, in any order.
        self.lines: list[int] = []

    def rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows in the header's order. They must all be given, since each goes by the last header above it."""
        for line, cells in rows:
            if (order := self._order_in(cells)) is not None:
                self._order = order
                self.lines.append(line)
                yield Row(line, list(self._header))
            elif self._order and len(cells) > 1 and not SUMMARY.match(cells[0]):  # A summary is told by its first cell.
                filled = cells + [""] * (len(self._order) - len(cells))
                yield Row(line, [*(filled[at] for at in self._order), *filled[len(self._order) :]])
            else:
                yield Row(line, cells)

    def batch(self, batch: Batch) -> Batch:
        """As `rows`, for a batch. Most need no change, which a look at their distinct cells shows quickly."""
        rows, names = np.arange(len(batch.lines)), {*self._names, ""}
        for texts, codes in sorted(batch.columns.values(), key=lambda column: len(column.texts)):
            if len(rows):
                rows = rows[np.array([_name(text) in names for text in texts])[codes[rows]]]
        orders = {int(batch.lines[row]): self._order_in(batch.cells(row)) for row in rows.tolist()}
        if self._order or any(orders.values()):
            every_row = (Row(line, batch.cells(row)) for row, line in enumerate(batch.lines.tolist()))
            return Batch.of(list(self.rows(every_row)), batch.columns)
        self.lines += [line for line, order in orders.items() if order is not None]
        return batch

    def next_header(self, line: int) -> float:
        """The first line from this one on that has the header, or infinity."""
        at = bisect_left(self.lines, line)
        return self.lines[at] if at < len(self.lines) else math.inf

    def _order_in(self, cells: Sequence[str]) -> list[int] | None:
        """If the row is the header: where it has each column, or [] for the same order. Otherwise None."""
        if not (self._can_be_told and cells and _name(cells[0]) in (*self._names, "")):
            return None
        names = [*map(_name, cells), *[""] * len(self._names)][: len(self._names)]
        if not names_in(cells) == names_in(names) == self._sorted:
            return None
        places = list(range(len(names)))
        theirs, ours = (sorted(places, key=each.__getitem__) for each in (names, self._names))
        order = [place for _, place in sorted(zip(ours, theirs, strict=True))]
        return [] if order == places else order


def is_a_header(cells: Sequence[str], header: Sequence[str], rules: BetRules) -> bool:
    """Whether a row that is no round names columns: most of its cells are names of `header`, or of fields."""
    names, known = set(names_in(cells)), set(map(_name, header))
    if len(names) < 2 or not all(re.match(r"[^\W\d]", name) for name in names):
        return False
    fields = field_names(rules)
    return most(name in known or any(hints.strength(field, name, rules) for field in fields) for name in names)
