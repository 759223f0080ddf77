"""Finding a game's rows and columns by the labels that people give them."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from analyzer.cards.card import ACE, TEN
from analyzer.cards.notation import RANK_PATTERN, parse_cards
from analyzer.games.twenty_one.charts.hands import card_value, holding_of_row, holdings, is_soft, kind_named, total_of
from analyzer.rules.chart_vocabulary import PAIR, Holding
from analyzer.rules.steps import Situation
from analyzer.strategies.blocks import SHARED_TITLE
from analyzer.strategies.chart_layout import SURRENDER
from analyzer.strategies.names import WrittenLabels, plain, spellings
from analyzer.strategies.reading.thresholds import WORDS_OF_A_SENTENCE
from analyzer.support.errors import CardError

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


@lru_cache(4096)
def undo_date(label: str) -> str | None:
    """The range, like "4-8", that a spreadsheet has turned into this date. None if the label is no date."""
    if match := re.fullmatch(r"\d{4}-(\d\d)-(\d\d)( 00:00:00)?|(\d\d?)[/.](\d\d?)[/.](\d\d|\d{4})", label):
        numbers = [int(number) for number in (match.group(1, 2) if match[1] else match.group(4, 5))]
    elif match := re.fullmatch(r"(\d\d?)\W+([a-z]{3})|([a-z]{3})\W+(\d\d?)", label):
        day, month = match[1] or match[4], match[2] or match[3]
        if month not in _MONTHS:
            return None
        numbers = [int(day), _MONTHS.index(month) + 1]
    else:
        return None
    return f"{min(numbers)}-{max(numbers)}"


def _with_meaning(cell: Situation) -> Situation:
    """The cell with its total, pair and up card, read from its labels if the game's rules gave only those."""
    if cell.up_card is not None or Holding.at(cell) is not None:
        return cell
    total, soft, pair = cell.total, cell.soft, cell.pair
    if holding := holding_of_row(plain(cell.block), plain(cell.row)):
        total, soft = total_of(holding), is_soft(holding)
        pair = holding.number if holding.kind == PAIR else None
    return replace(cell, total=total, soft=soft, pair=pair, up_card=card_value(plain(cell.column)))


class Labels:
    """A game's own blocks, rows and columns, to be found by any of their spellings.

    A row is a (block, row) pair. "Own" labels are those of our chart of the game. Others are read as twenty-one's.
    """

    def __init__(self, cells: Collection[Situation], special_blocks: Collection[str]) -> None:
        self._special_blocks = special_blocks
        #: By block and row, then by column. These have their totals and up cards, whatever the rules gave.
        self.cells: dict[tuple[str, str], dict[str, Situation]] = {}
        #: By block and row: the total or pair that it is for, in games that chart by totals.
        self.holding: dict[tuple[str, str], Holding] = {}
        for cell in map(_with_meaning, cells):
            self.cells.setdefault((cell.block, cell.row), {})[cell.column] = cell
            if holding := Holding.at(cell):
                self.holding[cell.block, cell.row] = holding
        self.written = written = WrittenLabels(cells)
        #: By its title in plain text: each block.
        self.blocks = {plain(written.blocks[block]): block for block, _ in self.cells}
        up_cards = {column: cell.up_card for row in self.cells.values() for column, cell in row.items()}
        #: By its label in plain text: each column.
        self.columns = {plain(written.columns[column]): column for column in up_cards}
        self._own_columns = {each: column for column, label in written.columns.items() for each in spellings(label)}
        by_value = {up_cards[column]: column for column in self.columns.values()}
        #: By the value of its up card: each column. It is empty unless every column has a value of its own.
        self._by_value = by_value if len(by_value) == len(self.columns) else {}
        self._rows: dict[object, list[tuple[str, str]]] = defaultdict(list)
        self._own_rows: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for block, row in self.cells:
            self._rows[self.holding.get((block, row)) or _label_key(plain(row))].append((block, row))
            for spelling in spellings(written.rows[block][row]):
                self._own_rows[spelling].append((block, row))
        self._is_row = dict.fromkeys(self._own_rows, True)

    def meaning(self, cell: Situation) -> Situation:
        """The same cell, with its total and up card."""
        return self.cells[cell.block, cell.row][cell.column]

    def column(self, label: str) -> str | None:
        """The game's column that a label stands for, if any."""
        if label in self._own_columns:
            return self._own_columns[label]
        if not self._by_value:  # Columns such as "3 cards" may go by their numbers alone.
            alike = [column for name, column in self.columns.items() if name.partition(" ")[0] == label]
            return alike[0] if len(alike) == 1 else None
        value = card_value(label)
        return self._by_value.get(value) if value else None

    def columns_of(self, label: str) -> list[str]:
        """The game's columns that a label stands for: one, or those of a range such as 2-6 or 7-A."""
        if (column := self.column(label)) is not None:
            return [column]
        ends = re.fullmatch(r"(\w+) ?(?:-|to) ?(\w+)", label)
        if not ends:
            return []
        low, high = (card_value(end) or 0 for end in ends.groups())
        values = [*range(low, TEN + 1), ACE] if high == ACE else range(low, high + 1)
        return [self._by_value[value] for value in values if value in self._by_value] if low > ACE else []

    def are_own_columns(self, labels: Sequence[str], block: str) -> bool:
        """Whether these are the block's columns, each once, in the game's own words."""
        columns = {column for (other, _), row in self.cells.items() if other == block for column in row}
        return len(labels) == len(columns) and set(map(self._own_columns.get, labels)) == columns

    def blocks_named(self, heading: str) -> list[str]:
        """The game's blocks that have this very title. Equal blocks may be printed as one, under all their titles."""
        if heading in self.blocks:
            return [self.blocks[heading]]
        return [self.blocks[name] for name in heading.split(SHARED_TITLE) if name in self.blocks]

    def block_named(self, heading: str) -> str:
        """What a heading is the title of, or "": a block of the game's own, a kind of hand, or surrenders."""
        if self.blocks_named(heading):
            return heading
        short = heading.partition("(")[0]
        if len(short.split()) >= WORDS_OF_A_SENTENCE:
            return ""
        return " ".join(filter(None, [kind_named(heading), SURRENDER if SURRENDER in short else ""]))

    def is_row(self, label: str) -> bool:
        """Whether the text could label a row, under some heading."""
        if label not in self._is_row:
            self._is_row[label] = not re.fullmatch(r"-?\d\.\d+|\d{5,}|", label) and any(
                self.rows(undo_date(label) or label, kind) is not None for kind in ("", PAIR)
            )
        return self._is_row[label]

    def rows(self, label: str, heading: str) -> list[tuple[str, str]] | None:
        """The game's rows that a label stands for under a heading. None if it is not understood."""
        blocks, kind = self.blocks_named(heading), kind_named(heading)
        # A game's own labels stand, whatever they would mean in twenty-one.
        if own := self.own_rows(label, blocks):
            return own
        named = self._rows_named(label, kind)
        # A heading picks among a total's stages, but does not stop "A,7" from being soft under "Hard".
        if named and blocks and not kind:
            named = [row for row in named if row[0] in blocks]
        return named and [row for row in named if row[0] in blocks or row[0] not in self._special_blocks]

    def own_rows(self, label: str, blocks: Collection[str]) -> list[tuple[str, str]]:
        """The rows of these blocks that have this very label, or that a printed chart merges under it."""
        if not blocks:
            return []
        rows = [row for row in self._own_rows.get(label, ()) if row[0] in blocks]
        return rows or [row for row in self._range_of_own_rows(label) or () if row[0] in blocks]

    def rows_of(self, holding: Holding) -> list[tuple[str, str]]:
        """The rows for this hand, outside the special blocks."""
        return [row for row in self._rows.get(holding, ()) if row[0] not in self._special_blocks]

    def _rows_named(self, label: str, kind: str | None) -> list[tuple[str, str]] | None:
        """The rows, in any block, that a label stands for under a heading of this kind.

        None if it is not understood.
        """
        is_open_range = not self.holding and label.endswith("+") and label not in self._own_rows
        if not is_open_range and (named := self._rows.get(_label_key(label))) is not None:
            return named
        if not self.holding:
            return self._range_of_own_rows(label)
        found = holdings(label, kind)
        return [row for holding in found for row in self._rows.get(holding, ())] if found else None

    def _range_of_own_rows(self, label: str) -> list[tuple[str, str]] | None:
        """The numbered rows that a printed chart merges under a label like 2-7 or 8+."""
        if not (ends := re.fullmatch(r"(\D*)(\d+)(?:-(\d+)|\+)", label)) or ends[2] == ends[3]:
            return None
        low, high = float(ends[2]), float(ends[3] or "inf")
        numbers = {name: name.removeprefix(ends[1]) for name in self._own_rows if name.startswith(ends[1])}
        names = (name for name, number in numbers.items() if number.isdecimal() and low <= int(number) <= high)
        return list(dict.fromkeys(row for name in names for row in self._own_rows[name])) or None


@lru_cache(4096)
def _label_key(label: str) -> object:
    """What a label is compared by: its cards, in any order or spelling, or else its words."""
    for text in (label.replace("-", " "), " ".join(re.findall(rf"{RANK_PATTERN}|.", label))):
        with suppress(CardError):
            return tuple(sorted(parse_cards(text)))
    return " ".join("10" if word == "t" else word for word in re.findall(r"\w+", label))
