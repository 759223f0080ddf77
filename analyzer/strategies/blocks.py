"""Putting a chart's cells into blocks, rows and columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from analyzer.engines.plans import Plan
from analyzer.rules.steps import Situation
from analyzer.strategies.names import WrittenLabels, plain
from analyzer.strategies.symbols import CANNOT_ARISE

#: Joins the titles of equal blocks that are printed as one.
SHARED_TITLE = " / "
_HIGH_CARDS = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
#: The label of a row that can be merged: a number, perhaps after one word.
_NUMBERED = re.compile(r"((?:[^\W\d]{2,} )?)(\d+)")


class ChartRow(NamedTuple):
    """One row of a block: a symbol and a plan for each column."""

    label: str
    symbols: tuple[str, ...]
    plans: tuple[Plan, ...]
    #: Once merged: the labels of the rows that it stands for.
    covers: tuple[str, ...] = ()


class Block(NamedTuple):
    """One grid of a chart, such as the hard totals."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[ChartRow, ...]
    #: Once condensed: the titles of the blocks that it stands for.
    covers: tuple[str, ...] = ()

    def cells_at(self, row: ChartRow, column: str) -> list[Situation]:
        """The cells that one printed cell stands for. There are several if rows or blocks were merged."""
        titles, labels = self.covers or [self.title], row.covers or [row.label]
        return [Situation(title, label, column) for title in titles for label in labels]

    def merged(self) -> "Block":
        """With equal rows of consecutive numbers made one: 13-16, or 17+ at the top of the range."""
        rows, labels = [], {plain(row.label) for row in self.rows}
        # Above 10 come the picture cards, which 8+ would seem to include.
        by_cards = any(row.label in _HIGH_CARDS for row in self.rows)
        for prefix, family in groupby(self.rows, key=_prefix):
            if prefix is None:
                rows += list(family)
                continue
            runs = _equal_runs(family)
            highest = max(_number(row) for row in self.rows if _prefix(row) == prefix)
            for run in runs:
                row = _as_one_row(run, upwards=_number(run[-1]) == highest and len(runs) > 1 and not by_cards)
                rows += run if len(run) > 1 and plain(row.label) in labels else [row]
        return self._replace(rows=tuple(rows))


def _equal_runs(rows: Iterable[ChartRow]) -> list[list[ChartRow]]:
    """The rows in runs that have consecutive numbers and the same symbols."""
    runs: list[list[ChartRow]] = []
    for row in rows:
        if runs and runs[-1][-1].symbols == row.symbols and _number(runs[-1][-1]) + 1 == _number(row):
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs


def _as_one_row(run: Sequence[ChartRow], *, upwards: bool) -> ChartRow:
    label = run[0].label
    if len(run) > 1:
        label += "+" if upwards else f"-{_number(run[-1])}"
    return run[0]._replace(label=label, covers=tuple(row.label for row in run))


def as_written(blocks: Sequence[Block], labels: WrittenLabels) -> list[Block]:
    """The blocks with each title and label as a file has it."""
    return [
        Block(
            labels.blocks[block.title],
            tuple(labels.columns[column] for column in block.columns),
            tuple(row._replace(label=labels.rows[block.title][row.label]) for row in block.rows),
        )
        for block in blocks
    ]


def condensed(blocks: Sequence[Block]) -> list[Block]:
    """With equal rows merged, and equal blocks made one under all their titles, if those can be told apart again."""
    titles = defaultdict(list)
    for block in blocks:
        can_share = plain(block.title) == block.title.lower() and SHARED_TITLE.strip() not in block.title
        titles[block._replace(title="") if can_share else block].append(block.title)
    return [
        block._replace(title=SHARED_TITLE.join([first, *rest]), covers=(first, *rest)).merged()
        for block, (first, *rest) in titles.items()
    ]


def _prefix(row: ChartRow) -> str | None:
    """The word before the number in a row's label, or None if the label has no such form."""
    match = _NUMBERED.fullmatch(row.label)
    return match[1] if match else None


def _number(row: ChartRow) -> int:
    """The number in a row's label, which need not be a total."""
    return int(row.label.removeprefix(_prefix(row) or ""))


def natural_order(label: str) -> list[tuple[int, int, str]]:
    """A sort key for labels: numbers by size, and cards as a chart lists them, 2 to 10 and then the ace."""
    return [
        (0, _HIGH_CARDS.get(word) or int(word), "") if word.isdecimal() or word in _HIGH_CARDS else (1, 0, word)
        for word in re.findall(r"\w+", label)
    ]


def lay_out_blocks(
    cells: Iterable[Situation],
    plans: Mapping[Situation, Plan],
    symbols: Mapping[Situation, str],
    block_order: Sequence[str],
) -> tuple[Block, ...]:
    """The cells as grids. Blocks that `block_order` does not list come first."""
    by_block = defaultdict(list)
    for cell in cells:
        by_block[cell.block].append(cell)
    titles = sorted(by_block.keys() - block_order, key=lambda title: (natural_order(title), title))
    blocks = []
    for title in titles + [title for title in block_order if title in by_block]:
        _, rows, columns = (
            sorted(set(labels), key=lambda label: (natural_order(label), label))
            for labels in zip(*(cell.labels for cell in by_block[title]), strict=True)
        )
        filled = []
        for row in rows:
            places = [Situation(title, row, column) for column in columns]
            written = tuple(symbols.get(place, CANNOT_ARISE) for place in places)
            filled.append(ChartRow(row, written, tuple(plans.get(place, ()) for place in places)))
        blocks.append(Block(title, tuple(columns), tuple(filled)))
    return tuple(blocks)
