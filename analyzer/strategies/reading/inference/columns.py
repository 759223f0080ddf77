"""Which of a table's columns give the hand, told from what they hold. Headers only break ties."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

from analyzer.games.twenty_one.charts.hands import KINDS_BY_INITIAL, LOWEST_SOFT, card_value
from analyzer.rules.chart_vocabulary import HARD, PAIR, SOFT
from analyzer.strategies.reading.entries import FALSE, TRUE
from analyzer.strategies.reading.lines import EMPTY_CELLS
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import NEARLY_ALL, SEVERAL, sample

#: By field of a layout: its positions in a line, from 1.
Fields = dict[str, tuple[int, ...]]
#: By field: what its header may say. The first that matches wins, so "dealer_total" is the up card and
#: "usable_ace_player" is whether the hand is soft.
_HINTS = {
    "action": r"^(?!.*(value|prob|count))(.*(action|policy|move|decision)|play$|best)",
    PAIR: r"pair|split",
    "other": r"double|surrender|first|count|visit|deck",
    HARD: r"hard|unusable|(\b|_)(no|not|non|without)(\b|_)",
    SOFT: r"ace|soft|usable",
    "column": r"dealer|up(?![a-z])|upcard|show|house|bank",
    "row": r"total|sum|player|hand|score",
}


@dataclass(frozen=True, eq=False)
class ListColumn:
    """One column of a table: its position from 1, its header, and its cells."""

    at: int
    name: str
    cells: list[str]

    @cached_property
    def hint(self) -> str:
        """The field that its header suggests, or ""."""
        return next((field for field, pattern in _HINTS.items() if re.search(pattern, self.name)), "")

    @cached_property
    def words(self) -> set[str]:
        """Its distinct cells, without the empty ones."""
        return set(self.cells).difference(EMPTY_CELLS)

    @cached_property
    def _counts(self) -> Counter[str]:
        """How often each distinct cell comes. Where there are very many, it has an even sample of them."""
        counts = Counter(cell for cell in self.cells if cell not in EMPTY_CELLS)
        return Counter(dict(sample(list(counts.items()))))

    def share(self, test: Callable[[str], object]) -> float:
        """The share of its filled cells that pass the test."""
        return sum(count for cell, count in self._counts.items() if test(cell)) / max(1, self._counts.total())

    def mostly(self, test: Callable[[str], object]) -> bool:
        return self.share(test) > 1 / 2

    @cached_property
    def is_flag(self) -> bool:
        """Whether it holds true and false."""
        return self.share(lambda cell: cell in TRUE or cell in FALSE) >= NEARLY_ALL

    @cached_property
    def is_counter(self) -> bool:
        """Whether it only numbers the lines."""
        return any(self.cells == list(map(str, range(start, start + len(self.cells)))) for start in (0, 1))


def count_keys(columns: Sequence[ListColumn], positions: Sequence[int]) -> int:
    """How many different lines there are, going by these positions alone."""
    return len(set(zip(*(column.cells for column in columns if column.at in positions), strict=True)))


def dividing_columns(columns: Sequence[ListColumn], key: Sequence[int], answer: Sequence[int]) -> list[int]:
    """Where a key is given twice and differently: the positions of the columns that tell those lines apart.

    Such a column divides a table into blocks or charts, so it has fewer words than each of them has lines.
    """
    keys = count_keys(columns, key)
    if not answer or count_keys(columns, [*key, *answer]) == keys:
        return []
    spare = (each.at for each in columns if each.at not in (*key, *answer) and len(each.words) ** 2 < len(each.cells))
    more, best = max(((count_keys(columns, [*key, at]), -at) for at in spare), default=(0, 0))
    return [-best, *dividing_columns(columns, [*key, -best], answer)] if keys < NEARLY_ALL * more else []


def positions_of(fields: Fields) -> list[int]:
    return [at for positions in fields.values() for at in positions]


def hand_readings(chart: PartialChart, columns: Sequence[ListColumn]) -> Iterator[Fields]:
    """Every way in which these columns could give a hand."""
    rows = [
        column
        for column in columns
        if not column.is_flag and column.share(lambda cell: cell == "0" or chart.labels.is_row(cell)) >= NEARLY_ALL
    ]
    rows = [column for column in rows if not column.is_counter] or rows
    cards = [column for column in rows if column.share(lambda cell: cell == "0" or card_value(cell)) >= NEARLY_ALL]
    others = [column for column in columns if column not in rows]
    blocks = [column for column in others if _names_blocks(chart, column)]
    block = {"block": (blocks[0].at,)} if blocks else {}
    for row in rows:
        for flags in _flag_readings(row, others, has_block=bool(blocks)):
            if _share_given(row) >= NEARLY_ALL:
                yield {**block, "row": (row.at,), **flags}
    for sparse, row in permutations(rows, 2):  # Pairs, or each block, may have a column of their own.
        if _share_given(sparse) < NEARLY_ALL and (sparse in cards or _share_given(row) < NEARLY_ALL):
            pair = {PAIR: (sparse.at,)} if sparse in cards and not blocks else {}
            for flags in _flag_readings(row, others, has_block=bool(blocks)):
                yield {**block, "row": (sparse.at, row.at), **pair, **flags}
    for first, second in pairwise(cards):
        if min(map(_share_given, (first, second))) >= NEARLY_ALL:
            yield {"cards": (first.at, second.at)}


def _share_given(column: ListColumn) -> float:
    """The share of a column's cells that are neither empty nor 0."""
    return 1 - sum(map(column.cells.count, (*EMPTY_CELLS, "0"))) / len(column.cells)


def _names_blocks(chart: PartialChart, column: ListColumn) -> bool:
    """Whether the column says hard, soft or pair, in words or by initials. "split" alone is an action."""
    kinds = {KINDS_BY_INITIAL.get(word) for word in column.words}
    is_initials = None not in kinds and {HARD, SOFT} <= kinds and column.hint != "action"
    return is_initials or column.mostly(lambda cell: not chart.moves_in(cell) and chart.labels.block_named(cell))


def _flag_readings(row: ListColumn, others: Sequence[ListColumn], has_block: bool) -> Iterator[Fields]:
    """Every way in which the columns of true and false could say whether the hand in `row` is soft or a pair."""
    fields: Fields = {}
    unknown = []
    flags = [column for column in others if column.is_flag and column.hint not in ("other", "action")]
    for flag in sorted(flags, key=lambda column: bool(re.search(r"should|^split", column.name))):  # After is_pair.
        kind = flag.hint if flag.hint in (SOFT, HARD, PAIR) else _told_by_totals(row, flag)
        if kind:
            fields.setdefault(kind, (flag.at,))
        elif len(flag.words) > 1:
            unknown.append(flag)
    if has_block or SOFT in fields or HARD in fields or not unknown:
        yield fields
        return
    for flag in unknown:
        yield {**fields, SOFT: (flag.at,)}
        if flag.name:  # With no header at all, it is Gymnasium's usable ace.
            yield {**fields, HARD: (flag.at,)}


def _told_by_totals(row: ListColumn, flag: ListColumn) -> str:
    """What a flag must mean by the totals that it is true for, or "": no soft hand is low, and no pair is odd."""
    lines = [
        (int(cell), mark) for cell, mark in zip(row.cells, flag.cells, strict=True) if re.fullmatch(r"\d\d?", cell)
    ]
    true, false = ({total for total, mark in lines if mark in marks} for marks in (TRUE, FALSE))
    if min(len(true), len(false)) < SEVERAL:
        return ""
    if not any(total % 2 for total in true):
        return PAIR
    lowest_soft = LOWEST_SOFT - 1  # An ace alone is a soft 11.
    if min(false) < lowest_soft <= min(true):
        return SOFT
    return HARD if min(true) < lowest_soft <= min(false) else ""
