"""A batch of a log's rows as arrays of numbers, by a layout. Each distinct cell is read only once."""

import re
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import MOST_HANDS, NEXT_HAND, PLAYER_SEAT, UNKNOWN, PackedLists
from analyzer.rules.conventions import HOUSE_SIDE
from analyzer.support.files.batches import Batch, Column
from analyzer.verification.logs.actions import ActionReader
from analyzer.verification.logs.cards import CardReader
from analyzer.verification.logs.layout import LARGEST_AMOUNT, MONEY, ROLE_OF_FIELD, SMALLEST_STAKE, LogLayout
from analyzer.verification.logs.results import BetReader, ResultReader, usual_side
from analyzer.verification.logs.table import LogTable
from analyzer.verification.logs.values import (
    NO_WORDS,
    NOTHING,
    UnreadableError,
    added_up,
    read_amount,
    read_amounts,
    read_total,
    read_yes_or_no,
    tidy,
)

#: By field: an array by row. Cards and actions are numbers in a `Pool`. Amounts and results have a column for
#: each hand, with NaN or 0 where there is none.
Cells = dict[str, np.ndarray]
AMOUNTS = (*MONEY, "loss", "stake", "other_wager")
_MOST_REMEMBERED = 100_000


class Pool:
    """The lists of cards and actions of one batch. The first is empty."""

    def __init__(self) -> None:
        self.lists: list[tuple[int, ...]] = [()]

    def add(self, lists: Iterable[tuple[int, ...]]) -> np.ndarray:
        first = len(self.lists)
        self.lists += lists
        return np.arange(first, len(self.lists), dtype=np.int32)

    def sizes(self) -> np.ndarray:
        return np.fromiter(map(len, self.lists), np.int64, len(self.lists))

    def firsts(self) -> np.ndarray:
        return np.array([items[0] if items else UNKNOWN for items in self.lists])

    def arrays(self) -> PackedLists:
        return PackedLists(np.fromiter(chain.from_iterable(self.lists), np.int32), np.append(0, self.sizes().cumsum()))


class Memo(dict[str, Any]):
    """By text: what it is read as, or else the UnreadableError."""

    def __init__(self, read: Callable[[str], Any]) -> None:
        self.read = read

    def __missing__(self, text: str) -> Any:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        try:
            value = self[text] = self.read(text)
        except UnreadableError as error:
            value = self[text] = error.with_traceback(None)
        return value


class Memos:
    """Layouts that write a field alike share its memo."""

    def __init__(self, rules: BetRules) -> None:
        self._rules = rules
        self._memos: dict[Hashable, Memo] = {}

    def of(self, field: str, layout: LogLayout) -> Memo:
        rules = self._rules
        if field in rules.seats:
            swap = layout.up_card == 2 and field == rules.house_seat
            key: Hashable = ("cards", layout.card_ids, *layout.cards.items(), swap)
            return self._kept(key, lambda: partial(self._cards, self._card_reader(layout), swap))
        if field in AMOUNTS:
            read = partial(read_amounts, decimal_mark=layout.decimal_mark, units=layout.units)
            return self._kept(("amounts", layout.decimal_mark, layout.units), lambda: read)
        if field == "actions":
            return self._kept((field, *layout.actions.items()), lambda: ActionReader(rules, layout.actions))
        if field == "winner":
            return self._kept((field, *layout.results.items()), lambda: ResultReader(rules, layout.results))
        if field == "bet":
            return self._kept((field, *layout.bets.items()), lambda: BetReader(rules, layout.bets))
        plain: dict[str, Callable[[str], Any]] = {
            "count": _read_count,
            "holder": self._holder,
            "last_step": lambda text: tidy(text) not in (*NOTHING, *NO_WORDS, "0"),
            **dict.fromkeys(ROLE_OF_FIELD, read_yes_or_no),
        }
        return self._kept(field, lambda: plain.get(field, _read_total))

    def _kept(self, key: Hashable, make: Callable[[], Callable[[str], Any]]) -> Memo:
        if key not in self._memos:
            self._memos[key] = Memo(make())
        return self._memos[key]

    def _card_reader(self, layout: LogLayout) -> CardReader:
        return CardReader(self._rules.kinds, layout.card_ids, layout.cards)

    def _cards(self, read: CardReader, swap: bool, text: str) -> tuple[int, ...]:
        cards = read(text)
        if NEXT_HAND in cards and not self._rules.sees_whole_round:
            if cards.count(NEXT_HAND) > 1:
                raise UnreadableError("the hands of a resplit do not show which two cards came first")
            cards = (cards[0], cards[cards.index(NEXT_HAND) + 1])
        return (*cards[1::-1], *cards[2:]) if swap else cards

    def _holder(self, text: str) -> int:
        """A place in the book's seats. Any other name is a player's."""
        seats = self._rules.seats
        if tidy(text) in seats:
            return seats.index(tidy(text))
        is_house = usual_side(self._rules, tidy(text)) == HOUSE_SIDE and not re.search(r"\d", text)
        return self._rules.house_place if is_house else PLAYER_SEAT


class CellReader:
    def __init__(self, rules: BetRules, table: LogTable, layout: LogLayout, memos: Memos) -> None:
        self._rules, self._layout, self._memos = rules, layout, memos
        self.positions = {name: list(map(table.position, at)) for name, at in layout.fields.items() if at}
        unused = layout.idle_fields(rules)
        self.fields = [name for name in self.positions if name not in (*unused, "split_hands", "round", "seat", "shoe")]
        for name in self.fields:
            memos.of(name, layout)  # A mistake in the layout's words shows now.

    def column(self, batch: Batch, name: str) -> Column:
        joiner = "|" if name in AMOUNTS else " "
        column = reduce(partial(Column.beside, joiner=joiner), (batch.columns[at] for at in self.positions[name]))
        for at in self.positions.get("split_hands", ()) if name == self._rules.seats[0] else ():
            column = column.beside(batch.columns[at], " | ")
        return column

    def read(self, batch: Batch, pool: Pool) -> tuple[Cells, np.ndarray]:
        """The cells, and by row whether all of them could be read."""
        cells, readable = {}, np.ones(len(batch.lines), bool)
        for name in self.fields:
            texts, codes = self.column(batch, name)
            values, good = self._values(name, texts, pool)
            cells[name] = values[codes]
            if not good.all():
                readable &= good[codes]
        if "loss" in cells:
            cells["net"] = _less(cells.get("net"), cells.pop("loss"))
        return cells, readable

    def complaint(self, batch: Batch, row: int) -> str:
        """What is wrong with one of a row's cells, or nothing."""
        for name in self.fields:
            text = " ".join(batch.columns[at].cell(row) for at in self.positions[name])
            if isinstance(problem := self._memos.of(name, self._layout)[text], UnreadableError):
                return f"in the {name}, {problem}"
        return ""

    def _values(self, name: str, texts: list[str], pool: Pool) -> tuple[np.ndarray, np.ndarray]:
        values = self._plain_amounts(texts) if name in AMOUNTS else None
        good = np.ones(len(texts), bool)
        if values is None:
            read = list(map(self._memos.of(name, self._layout).__getitem__, texts))
            good = np.array([type(value) is not UnreadableError for value in read], bool)
            values = self._array(name, read, good, pool)
        if name == "stake":
            good &= ~((values != 0) & (values < SMALLEST_STAKE)).any(axis=1)
        return values, good

    def _plain_amounts(self, texts: list[str]) -> np.ndarray | None:
        """A column of balances has few cells alike, so it is read whole where it can be."""
        with suppress(ValueError):
            values = np.array(texts, float)
            if self._layout.decimal_mark == "." and (np.abs(values) <= LARGEST_AMOUNT).all():
                return values[:, None]
        return None

    def _array(self, name: str, read: list[Any], good: np.ndarray, pool: Pool) -> np.ndarray:
        is_list = name in (*self._rules.seats, "actions", "winner", *AMOUNTS)
        for at in np.flatnonzero(~good).tolist():
            read[at] = () if is_list else 0
        if name in AMOUNTS:
            return _by_hand([each if len(each) <= MOST_HANDS else (sum(each),) for each in read], np.nan)
        if name == "winner":
            return _by_hand([each[-MOST_HANDS:] for each in read], 0)
        if name == "actions":
            return np.where([max(each, default=NEXT_HAND) != NEXT_HAND for each in read], pool.add(read), UNKNOWN)
        return pool.add(read) if is_list else np.array(read, np.int64)


def _less(won: np.ndarray | None, lost: np.ndarray) -> np.ndarray:
    """Beside a column of wins, a loss may be written with or without its sign."""
    return -lost if won is None else added_up(np.hstack([won, -np.abs(lost)]))[:, None]


def _by_hand(values: list[tuple[Any, ...]], missing: float) -> np.ndarray:
    width = max([1, *map(len, values)])
    return np.array([(*each, *[missing] * (width - len(each))) for each in values], type(missing)).reshape(-1, width)


def _read_count(text: str) -> int:
    count = read_amount(re.sub(r"[.,](?=\d{3}\b)", "", text))
    if count != int(count) or not 0 <= count <= 1e15:
        raise UnreadableError(f"{text!r} is not a count")
    return int(count)


def _read_total(text: str) -> int:
    """Some logs write a bust as -1."""
    total = read_total(text)
    return UNKNOWN if total is None else max(total, 0)
