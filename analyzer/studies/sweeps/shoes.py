"""A file of shoes, one to a row, as people save it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple

from analyzer.cards.card import JOKER, TEN, Card
from analyzer.cards.deck import Deck
from analyzer.cards.kinds import Kinds
from analyzer.cards.notation import format_cards, parse_cards
from analyzer.cards.shoe import LAYOUTS, Shoe
from analyzer.errors import CardError, ShoeError, argument, counted
from analyzer.files.rows import Source
from analyzer.rules.game import Game, deck_of

_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
_LIST = re.compile(r"[\[(]?\s*[^\s,;]+(?:[\s,;]+[-+]?\d[^\s,;]*){8,}\s*[\])]?")
_COUNT_WORDS = re.compile(
    r"^(?:count|cards?|rank|number|num|n)(?:[ _-]?of)?[ _-]*(?=.$|10$)|^(?:count|cards?|rank|num|n)[ _-]+"
)
_TEN_VALUED = re.compile(r"0|(?:t|10|ten)[ _-]*(?:value[sd]?|[/,& -]*j.*|(?:to)?[ -]*k)")
_WHOLE_DECKS = re.compile(r"(?P<decks>\w+) decks of \((?P<deck>.*)\) less \((?P<seen>.*)\)")
_MOST_HEADINGS = 100
_SIZES = [kinds.value for kinds in Kinds]


class ListedShoe(NamedTuple):
    """A shoe as it is written. It is read only when it is solved, so that a bad one spoils only its own row."""

    #: From 1: the line of the file, or the place in the list.
    line: int
    label: str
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
    """Counts, unless they would lose which deck it is of, or the suits of cards that have not been seen."""
    seen = format_cards(shoe.seen)
    rules_change_deck = isinstance(type(game).deck, property | cached_property)
    is_standard = deck_of(game) == Deck.STANDARD and not rules_change_deck
    decks = "inf" if shoe.infinite else shoe.deck_count
    if shoe.takes_any_deck and not is_standard:
        return f"{decks} decks of () less ({seen})"
    has_suits = len(shoe.before_seen) >= Kinds.CARDS.value
    if (shoe.infinite or (decks and seen and has_suits)) and not (is_standard and shoe.deck == Deck.STANDARD):
        return f"{decks} decks of ({format_cards(shoe.deck.cards)}) less ({seen})"
    return "inf" if shoe.infinite else ";".join(map(str, shoe.counts(shoe.kinds)))


def read_shoes(shoes: Any, game: Game, notes: list[str]) -> Iterator[ListedShoe]:
    """`shoes` is a path, "-" for standard input, or shoes and rows of counts. What is passed over goes in `notes`."""
    if isinstance(shoes, str | os.PathLike):
        with ExitStack() as closing:
            source = Source(shoes, closing)
            yield from _Reader(source.name, deck_of(game), notes).entries(source.rows())
        return
    if isinstance(shoes, Shoe | Mapping) or not isinstance(shoes, Iterable):
        raise ShoeError("The shoes of a sweep are a file's path, or a list of shoes or of rows of counts.")
    reader = _Reader("the data frame", deck_of(game), notes)
    has_header = reader.read_names([str(name) for name in getattr(shoes, "columns", ())])
    for number, shoe in enumerate(shoes.to_numpy() if hasattr(shoes, "to_numpy") else shoes, 1):
        if isinstance(shoe, Shoe):
            yield ListedShoe(number, "", _written(shoe, game))
            continue
        if isinstance(shoe, Mapping | Set):  # Its keys would pass for counts.
            raise ShoeError(f"Shoe {number} of the sweep is a {type(shoe).__name__}. Give a list of {LAYOUTS}.")
        cells = list(map(str, shoe)) if isinstance(shoe, Iterable) and not isinstance(shoe, str) else _cut(str(shoe))
        yield reader.entry(number, cells) if has_header else ListedShoe(number, "", ";".join(cells))


def _cut(text: str) -> list[str]:
    return re.split(r"\s*[,;]\s*|\s+", text.strip("[]() \t,;"))


def _card_named(cell: str) -> Card | None:
    word = _COUNT_WORDS.sub("", cell.lower().removesuffix(".0"))
    if _TEN_VALUED.fullmatch(word):
        return Card(TEN)
    # "2s" may be a plural or a spade. The rest of the header tells.
    for spelling in (word, word.removesuffix("s").removesuffix("'"), word.removesuffix("es")):
        with suppress(CardError, ValueError):
            (card,) = parse_cards(spelling)
            return card
    return None


class _Reader:
    def __init__(self, name: str, deck: Deck, notes: list[str]) -> None:
        self.name, self.deck, self.notes = name, deck, notes
        self.header: list[str] = []
        #: Where a header names the cards: the column of each, in a shoe's order.
        self.columns: list[int | None] = []
        self.margin = 0
        self.sizes = [*_SIZES, *(size + 1 for size in _SIZES if deck.has_jokers)]

    def entries(self, rows: Iterator[tuple[int, list[str]]]) -> Iterator[ListedShoe]:
        filled = self._filled(rows)
        headings = list[int]()
        line, cells = self._first_shoe(filled, headings)
        if not self.columns:
            self.margin = next(at for at, cell in enumerate(cells) if cell)
        elif self.header[0] == "#" and len(cells) == len(self.header) - 1:
            # The hash marks the header as a comment, and heads no column of row numbers.
            self.header, self.columns = self.header[1:], [None if at is None else at - 1 for at in self.columns]
        yield self.entry(line, cells)
        yield from starmap(self.entry, filled)
        if headings:
            note = f"{self.name}: {counted(len(headings), 'line')} from line {headings[0]} taken for a heading."
            if not self.columns:
                note += f" The counts are read in the order of {argument('Shoe.from_counts', '--shoe')}."
            self.notes.append(note)

    def _filled(self, rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
        """Without blank rows, comments and repeats of the header."""
        for line, row in rows:
            cells = [cell.strip().strip("\ufeff\x1a") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells != self.header and re.search(r"\w", "".join(cells)) and not self._is_comment(cells):
                yield line, cells

    def _first_shoe(self, rows: Iterator[tuple[int, list[str]]], headings: list[int]) -> tuple[int, list[str]]:
        """Read the header on the way, and add the lines that are passed over to `headings`."""
        for line, cells in rows:
            if self.columns:
                return line, cells
            if self._read_header(line, cells):
                continue
            if not self._is_heading(cells):
                return line, cells
            headings.append(line)
            if len(headings) > _MOST_HEADINGS:
                break
        raise ShoeError(f"{self.name} holds no shoes. Write one to a line, as {LAYOUTS}.")

    def _is_comment(self, cells: list[str]) -> bool:
        """A hash may also start a header, as numpy writes one."""
        return bool(re.match(r"#(?!\w+[/!?]|\d+$)", cells[0])) and (bool(self.columns) or not self._named_cards(cells))

    @staticmethod
    def _is_heading(cells: list[str]) -> bool:
        filled = list(filter(None, cells))
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in filled)
        return 2 * numbers <= len(filled) and not any(map(_LIST.fullmatch, filled))

    def _named_cards(self, cells: list[str]) -> list[tuple[Card, int]]:
        """The cards that a row names, with their columns, if it looks like a header at all."""
        named = [(card, at) for at, cell in enumerate(cells) if (card := _card_named(cell.lstrip("# ")))]
        if len({card.suit for card, _ in named} - {""}) < 2:
            named = [(Card(card.rank), at) for card, at in named]
        lettered = any(not _NUMBER.fullmatch(cells[at]) for _, at in named)
        return named if lettered and len(dict(named)) >= max(2, len(Kinds.VALUES.of(self.deck)) - 2) else []

    def _read_header(self, line: int, cells: list[str]) -> bool:
        numbers = [cell for cell in cells if cell.isdecimal()]
        if len(numbers) in _SIZES and numbers in (
            [str(first + at) for at in range(len(numbers))] for first in (0, 1, 2)
        ):
            raise ShoeError(
                f"Line {line} of {self.name} could be a header or a shoe. Name the columns by their cards, with A "
                "for the ace and T for the ten, or put such a header above it."
            )
        return self.read_names(cells, line)

    def read_names(self, cells: list[str], line: int = 1) -> bool:
        """Take a row for the header, if it names the cards."""
        named = self._named_cards(cells)
        if not named:
            return False
        columns = dict(named)
        kinds = next((kinds for kinds in Kinds if columns.keys() <= {*kinds.cards, JOKER}), Kinds.CARDS)
        cards = [*kinds.cards, JOKER] if self.deck.has_jokers or JOKER in columns else kinds.cards
        # A card that the deck lacks needs no column.
        in_deck = zip(cards, kinds.of(self.deck).places_in(kinds), strict=False)
        missing = [str(card) for card, kind in in_deck if kind is not None and card not in columns]
        if missing or len(columns) < len(named):
            problem = f"has no column for {', '.join(missing)}" if missing else "names a card twice"
            raise ShoeError(f"The header on line {line} of {self.name} {problem}. Give each card one column.")
        self.header, self.columns = cells, list(map(columns.get, cards))
        return True

    def entry(self, line: int, cells: list[str]) -> ListedShoe:
        if self.columns:
            cells += [""] * (len(self.header) - len(cells))
            # Cells past the header are counted too, so that a row that has slipped is refused.
            counts = ["0" if at is None else cells[at] for at in self.columns] + cells[len(self.header) :]
            if len(counts) > len(self.columns) and len(counts) in self.sizes:
                counts.append("")
            labels = [cell for at, cell in enumerate(cells[: len(self.header)]) if at not in self.columns]
        elif listed := next(filter(_LIST.fullmatch, cells), None):
            counts, labels = _cut(listed), cells[: cells.index(listed)]
        else:
            cells = cells[self.margin :] if not any(cells[: self.margin]) else cells
            labelled = len(cells) - 1 in self.sizes and bool(cells[0]) and not _NUMBER.fullmatch(cells[0])
            counts, labels = (cells[1:], cells[:1]) if labelled else (cells, [])
        return ListedShoe(line, " ".join(" ".join(labels).split())[:200], ";".join(cell[:40] for cell in counts[:999]))
