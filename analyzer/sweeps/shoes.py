"""Reading a sweep's list of shoes: a file with one to a row, as people save it, or a data frame or a list."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import ExitStack
from functools import cached_property
from typing import Any, NamedTuple

from analyzer.cards.columns import card_places, cards_named
from analyzer.cards.deck import Deck
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import format_cards
from analyzer.cards.shoe import WAYS_TO_LIST_COUNTS, Shoe
from analyzer.rules.game import Game, deck_of
from analyzer.support.errors import ShoeError, argument, counted
from analyzer.support.files.frames import columns_of, is_table, names_of, values_of
from analyzer.support.files.parts import Only
from analyzer.support.files.rows import Source
from analyzer.support.files.workbooks import Sheets

_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
#: One cell that holds a whole shoe: nine or more items, perhaps in brackets.
_LIST = re.compile(r"[\[(]?\s*[^\s,;]+(?:[\s,;]+[-+]?\d[^\s,;]*){8,}\s*[\])]?")
#: A number that names no card, since the highest is an ace as 14.
_ABOVE_14 = re.compile(r"1[5-9]|[2-9]\d|\d{3,}")
_TWO_TO_NINE = re.compile(r"(?<![\d.])(2 3 4 5 6 7 8 9|9 8 7 6 5 4 3 2)(?!\d)")
#: How `_written` gives a shoe of whole decks. An empty deck stands for the game's own.
_WHOLE_DECKS = re.compile(r"(?P<decks>\w+) decks of \((?P<deck>.*)\) less \((?P<seen>.*)\)")
#: A file that has no shoe after so many headings is no list of shoes.
_MOST_HEADINGS = 100
#: A damaged row is cut short at these, since it is kept in the journal and shown in its error.
_LONGEST_LABEL, _LONGEST_COUNT, _MOST_COUNTS = 200, 40, 999
_SIZES = [kinds.value for kinds in Kinds]


class ListedShoe(NamedTuple):
    """A shoe as it is written. It is read only when it is solved, so that a bad one spoils only its own row."""

    #: From 1: the line of the file, or the place in the list.
    line: int
    label: str
    #: Its counts with semicolons between them, or "inf", or text that `_WHOLE_DECKS` matches.
    counts: str

    def shoe(self, deck: Deck) -> Shoe:
        if self.counts == "inf":
            return Shoe.decks("inf", deck)
        if whole := _WHOLE_DECKS.fullmatch(self.counts):
            shoe = Shoe.decks(whole["decks"], Deck(whole["deck"]) if whole["deck"] else deck)
            return shoe.for_deck(deck).without(whole["seen"] or ())
        cells: Any = self.counts.split(";")
        return Shoe.from_counts(cells, deck)


def _written(shoe: Shoe, game: Game) -> str:
    """A shoe as `ListedShoe.counts`. Plain counts serve, unless they would lose its deck or which cards were seen.

    So it is "24;24;...;96" or "inf"; or "6 decks of () less (K 5)", with its cards in the first brackets if the shoe
    has a deck of its own, and does not take the game's.
    """
    seen = format_cards(shoe.seen)
    rules_change_deck = isinstance(type(game).deck, property | cached_property)
    is_standard = deck_of(game) == Deck.STANDARD and not rules_change_deck
    decks = "inf" if shoe.infinite else shoe.deck_count
    if shoe.takes_any_deck and not is_standard:
        return f"{decks} decks of () less ({seen})"
    has_suits = len(shoe.before_seen) >= Kinds.CARDS.value
    is_whole_decks = shoe.infinite or (decks and seen and has_suits)
    if is_whole_decks and not (is_standard and shoe.deck == Deck.STANDARD):
        return f"{decks} decks of ({format_cards(shoe.deck.cards)}) less ({seen})"
    return "inf" if shoe.infinite else ";".join(map(str, shoe.counts(shoe.kinds)))


def read_shoes(shoes: Any, game: Game, only: Only, notes: list[str]) -> Iterator[ListedShoe]:
    """`shoes` is a path, "-" for standard input, or shoes and rows of counts. What is passed over goes in `notes`."""
    if isinstance(shoes, str | os.PathLike):
        with ExitStack() as closing:
            source = Source(shoes, closing, only)
            notes += source.notes
            yield from _Reader(source.name, deck_of(game), source.sheets).entries(source.rows(), notes)
        return
    reader = _Reader("the table", deck_of(game), Sheets())
    if is_table(shoes):
        table = columns_of(shoes)
        reader.read_names(names_of(table), "The table")
        for number, row in enumerate(zip(*table.values(), strict=True), 1):
            yield reader.entry(number, list(map(str, row)))
        return
    if isinstance(shoes, Shoe | Mapping) or not isinstance(shoes, Iterable):
        raise ShoeError(
            "The shoes of a sweep are a file's path, a data frame, or a list of shoes or of rows of counts."
        )
    for number, shoe in enumerate(shoes, 1):
        if isinstance(shoe, Shoe):
            yield ListedShoe(number, "", _written(shoe, game))
        elif reader.read_names(names_of(shoe), f"Shoe {number} of the sweep"):
            yield reader.entry(number, list(map(str, values_of(shoe))))
        elif isinstance(shoe, Mapping | Set):  # Its keys would pass for counts.
            raise ShoeError(
                f"Shoe {number} of the sweep is a {type(shoe).__name__}. Give a list of {WAYS_TO_LIST_COUNTS}."
            )
        else:
            cells = map(str, shoe) if isinstance(shoe, Iterable) and not isinstance(shoe, str) else _cut(str(shoe))
            yield ListedShoe(number, "", ";".join(cells))


def _cut(text: str) -> list[str]:
    """The counts in one piece of text, like `[4, 4, 4]`."""
    return re.split(r"\s*[,;]\s*|\s+", text.strip("[]() \t,;"))


class _Reader:
    """Finds the shoes among a file's rows, and the counts within each.

    A *header* names the columns by their cards. A *heading* is any other row of words above some shoes, and is passed
    over. A *part* goes from either of those, or from the top of a sheet, to the next, and is read by its own header.
    Without one, the counts are taken in the usual order.
    """

    def __init__(self, name: str, deck: Deck, sheets: Sheets) -> None:
        self.name, self.deck, self.sheets = name, deck, sheets
        self.header: list[str] = []
        #: Where a header names the cards: the column of each, in a shoe's order.
        self.columns: list[int | None] = []
        #: Where no header does: how many empty columns come before the counts.
        self.margin = 0
        #: How many counts a shoe may have.
        self.sizes = [*_SIZES, *(size + 1 for size in _SIZES if deck.has_jokers)]
        #: A header may lack a card or two, and is then refused for that instead of being taken for a heading.
        self.fewest_names = max(2, len(Kinds.VALUES.of(deck)) - 2)

    def entries(self, rows: Iterator[tuple[int, list[str]]], notes: list[str]) -> Iterator[ListedShoe]:
        """The shoes of a file's rows, each of which comes with its line. `notes` is told of any headings."""
        headings = list[int]()
        #: For the shoes so far: whether each was under a header that names the cards.
        named = set[bool]()
        for line, cells in self._shoes(rows, headings):
            if True in named and not self.columns:
                raise ShoeError(
                    f"The shoe on {self._place(line)} is under no header that names the cards, though those before it "
                    "are. Give each part such a header."
                )
            named.add(bool(self.columns))
            yield self.entry(line, cells)
        if not named:
            raise ShoeError(f"{self.name} holds no shoes. Write one to a line, as {WAYS_TO_LIST_COUNTS}.")
        if headings:
            first = self.sheets.place(headings[0])
            notes.append(f"{self.name}: {counted(len(headings), 'line')} from {first} taken for a heading.")
            if False in named:
                notes[-1] += f" The counts are read in the order of {argument('Shoe.from_counts', '--shoe')}."

    def _shoes(self, rows: Iterator[tuple[int, list[str]]], headings: list[int]) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold shoes. It reads the headers on the way, and adds the lines of headings to `headings`."""
        last_line, has_shoes, part_has_shoes = 1, False, False
        for line, cells in self._filled(rows):
            if any(last_line < start <= line for start in self.sheets.starts):
                self.header, self.columns, part_has_shoes = [], [], False
            last_line = line
            if cells == self.header or self._names_cards(cells):
                self.read_names(cells, f"The header on {self._place(line)}")
                part_has_shoes = False
                continue
            if part_has_shoes or not self.columns:
                self._refuse_bare_numbers(line, cells)
            may_be_heading = not (part_has_shoes or self.columns)
            if self._is_other_header(cells) or (may_be_heading and self._is_heading(cells)):
                self.header, self.columns, part_has_shoes = [], [], False
                headings.append(line)
                if len(headings) > _MOST_HEADINGS and not has_shoes:
                    return
                continue
            if not part_has_shoes:
                self._start_part(cells)
            has_shoes = part_has_shoes = True
            yield line, cells

    def _start_part(self, cells: list[str]) -> None:
        """Learn from a part's first shoe where its columns are."""
        if not self.columns:
            self.margin = next(at for at, cell in enumerate(cells) if cell)
        elif self.header[0] == "#" and len(cells) == len(self.header) - 1:
            # The hash marks the header as a comment, and heads no column of row numbers.
            self.header, self.columns = self.header[1:], [None if at is None else at - 1 for at in self.columns]

    def _place(self, line: int) -> str:
        return f"{self.sheets.place(line)} of {self.name}"

    def _filled(self, rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
        """The rows that are neither blank nor comments, without the empty cells at their ends."""
        for line, row in rows:
            cells = [cell.strip().strip("\ufeff\x1a") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if re.search(r"\w", "".join(cells)) and not self._is_comment(cells):
                yield line, cells

    def _is_comment(self, cells: list[str]) -> bool:
        """It starts with a hash. But so do a spreadsheet's #N/A, a label like #3, and a header as numpy writes one."""
        return bool(re.match(r"#(?!\w+[/!?]|\d+$)", cells[0])) and not self._names_cards(cells)

    @staticmethod
    def _is_heading(cells: list[str]) -> bool:
        """Whether at least half of a row is words, and no cell is a list of counts."""
        filled = list(filter(None, cells))
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in filled)
        return 2 * numbers <= len(filled) and not any(map(_LIST.fullmatch, filled))

    def _is_other_header(self, cells: list[str]) -> bool:
        """Whether a row has different words, and no numbers, in the columns where the header above it has its cards."""
        words = {cells[at] for at in self.columns if at is not None and at < len(cells)}
        return len(words) >= self.fewest_names and not any(map(_NUMBER.fullmatch, words))

    def _names_cards(self, cells: list[str]) -> bool:
        """Whether a row is a header, and not counts that happen to differ."""
        if sum(not _ABOVE_14.fullmatch(cell) for cell in set(cells)) < self.fewest_names:
            return False
        named = {card: cell for cell, card in zip(cells, cards_named(cells), strict=True) if card}
        return len(named) >= self.fewest_names and not all(map(_NUMBER.fullmatch, named.values()))

    def _refuse_bare_numbers(self, line: int, cells: list[str]) -> None:
        """A row that runs 2 to 9 may name the cards by number, or be a shoe. Nothing is guessed."""
        if _TWO_TO_NINE.search(" ".join(cells)):
            raise ShoeError(
                f"The row on {self._place(line)} could be a header or a shoe. Name the columns by their cards, with A "
                "for the ace and T for the ten, or put such a header just above it."
            )

    def read_names(self, names: list[str], whose: str) -> bool:
        """Take these names for the header, and say whether they name the cards. `whose` words a refusal."""
        if names != self.header:
            self.header, self.columns = names, card_places(names, self.deck, whose)
        return bool(self.columns)

    def entry(self, line: int, cells: list[str]) -> ListedShoe:
        """One row's counts and label: by the header, or from a cell that lists them all, or from the cells in order."""
        if self.columns:
            cells += [""] * (len(self.header) - len(cells))
            # Cells past the header are counted too, so that a row that has slipped is refused.
            counts = ["0" if at is None else cells[at] for at in self.columns] + cells[len(self.header) :]
            if len(counts) > len(self.columns) and len(counts) in self.sizes:
                counts.append("")  # It would otherwise pass for a shoe of another layout.
            labels = [cell for at, cell in enumerate(cells[: len(self.header)]) if at not in self.columns]
        elif listed := next(filter(_LIST.fullmatch, cells), None):
            counts, labels = _cut(listed), cells[: cells.index(listed)]
        else:
            cells = cells[self.margin :] if not any(cells[: self.margin]) else cells
            labelled = len(cells) - 1 in self.sizes and bool(cells[0]) and not _NUMBER.fullmatch(cells[0])
            counts, labels = (cells[1:], cells[:1]) if labelled else (cells, [])
        sheet, row = self.sheets.locate(line)
        label = " ".join(" ".join([sheet and f"sheet {sheet!r}", *labels]).split())
        return ListedShoe(
            row, label[:_LONGEST_LABEL], ";".join(cell[:_LONGEST_COUNT] for cell in counts[:_MOST_COUNTS])
        )
