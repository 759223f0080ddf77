"""A batch of a log's rows as arrays of numbers, by a layout. Each distinct cell is read only once."""

import re
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial, reduce
from itertools import chain
from typing import Any

import numpy as np

from analyzer.engines.bet_rules import HELD, BetRules
from analyzer.engines.kernels.logged import MOST_HANDS, NEXT_HAND, PLAYER_SEAT, UNKNOWN, PackedLists
from analyzer.rules.conventions import HOUSE_SIDE
from analyzer.rules.roles import SeatRole
from analyzer.support.files.batches import Batch, Column
from analyzer.verification.logs.actions import ActionReader
from analyzer.verification.logs.cards import CardReader
from analyzer.verification.logs.holds import HandNameReader, HoldReader
from analyzer.verification.logs.layout import LARGEST_AMOUNT, MONEY, ROLE_OF_FIELD, SMALLEST_STAKE, LogLayout
from analyzer.verification.logs.results import BetReader, ResultReader, usual_side
from analyzer.verification.logs.table import LogTable
from analyzer.verification.logs.values import (
    UNSET,
    UnreadableError,
    added_up,
    read_amount,
    read_amounts,
    read_total,
    read_yes_or_no,
    tidy,
)

#: By field: an array by row. Cards and actions are numbers in a `ListStore`. Amounts and results have a column for
#: each hand, with NaN or 0 where there is none.
Cells = dict[str, np.ndarray]
#: The fields whose cells are amounts of money.
AMOUNTS = (*MONEY, "loss", "stake", "raises", "other_wager")
#: A column of balances has few cells alike, so a memo is emptied when it has so many.
_MOST_REMEMBERED = 100_000
#: A float holds every whole number up to about this.
_LARGEST_COUNT = 1e15


class ListStore:
    """The lists of cards and of actions of one batch, each known by its number. List 0 is empty."""

    def __init__(self) -> None:
        self.lists: list[tuple[int, ...]] = [()]
        self._sizes = np.zeros(0, np.int64)

    def add(self, lists: Iterable[tuple[int, ...]]) -> np.ndarray:
        """Keep these lists, and return their numbers."""
        first = len(self.lists)
        self.lists += lists
        return np.arange(first, len(self.lists), dtype=np.int32)

    def sizes(self) -> np.ndarray:
        self._sizes = np.append(self._sizes, np.fromiter(map(len, self.lists[len(self._sizes) :]), np.int64))
        return self._sizes

    def firsts(self) -> np.ndarray:
        """By list: its first item, or UNKNOWN if it is empty."""
        return np.array([items[0] if items else UNKNOWN for items in self.lists])

    def arrays(self) -> PackedLists:
        return PackedLists(np.fromiter(chain.from_iterable(self.lists), np.int32), np.append(0, self.sizes().cumsum()))


class Memo(dict[str, Any]):
    """By the text of a cell: what it is read as, or else the UnreadableError. A text is read when it is first met."""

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

    def listed(self, text: str) -> tuple[Any, ...]:
        """For a field whose cells are lists, such as cards or amounts: the text's, or none if it cannot be read."""
        value = self[text]
        return value if isinstance(value, tuple) else ()


class Memos:
    """The memos of one log. Layouts that write a field alike share its memo, which makes trying many of them cheap."""

    def __init__(self, rules: BetRules) -> None:
        self._rules = rules
        self._memos: dict[Hashable, Memo] = {}

    def of(self, field: str, layout: LogLayout) -> Memo:
        """The memo that reads cells of this field as the layout writes them."""
        rules = self._rules
        if field in rules.seats:
            swap = layout.up_card == 2 and field == rules.house_seat
            key: Hashable = ("cards", layout.card_ids, layout.run_together, *layout.cards.items(), swap)
            reader = partial(CardReader, rules.kinds, layout)
            if field == HELD and rules.has_draw:
                key = (key, layout.held_as, layout.held_is_discards)
                return self._kept(key, lambda: HoldReader(rules, layout, reader()))
            if rules.has_fixed_deal:
                is_house = field == rules.roles.seat(SeatRole.HOUSE)
                most = rules.most_cards(field) if is_house else 0
                return self._kept((key, most), lambda: partial(_one_hand, reader(), most))
            return self._kept(key, lambda: partial(self._cards, reader(), swap))
        if field == "hand":
            return self._kept((field, *layout.hands.items()), lambda: HandNameReader(rules, layout.hands))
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
            "last_step": lambda text: tidy(text) not in UNSET,
            **dict.fromkeys(ROLE_OF_FIELD, read_yes_or_no),
        }
        return self._kept(field, lambda: plain.get(field, _read_total))

    def _kept(self, key: Hashable, make: Callable[[], Callable[[str], Any]]) -> Memo:
        if key not in self._memos:
            self._memos[key] = Memo(make())
        return self._memos[key]

    def _cards(self, read: CardReader, swap: bool, text: str) -> tuple[int, ...]:
        """A seat's cards. With `swap`, the first two change places, which puts the up card first."""
        cards = read(text)
        if NEXT_HAND in cards and not self._rules.sees_whole_round:  # A side bet is on the pair that was split.
            if cards.count(NEXT_HAND) > 1:
                raise UnreadableError("the hands of a resplit do not show which two cards came first")
            cards = (cards[0], cards[cards.index(NEXT_HAND) + 1])
        return (*cards[1::-1], *cards[2:]) if swap else cards

    def _holder(self, text: str) -> int:
        """The number of the seat that a cell names. Any name that is not a shared seat's is a player's."""
        seats = self._rules.seats
        if tidy(text) in seats:
            return seats.index(tidy(text))
        is_house = usual_side(self._rules, tidy(text)) == HOUSE_SIDE and not re.search(r"\d", text)
        return self._rules.house_place if is_house else PLAYER_SEAT


class CellReader:
    """Reads the columns that one layout names."""

    def __init__(self, rules: BetRules, table: LogTable, layout: LogLayout, memos: Memos) -> None:
        self._rules, self._layout, self._memos = rules, layout, memos
        self.positions = {name: list(map(table.position, at)) for name, at in layout.fields.items() if at}
        unused = layout.idle_fields(rules)
        self.fields = [name for name in self.positions if name not in (*unused, "split_hands", "round", "seat", "shoe")]
        for name in self.fields:
            memos.of(name, layout)  # A mistake in the layout's words shows now.

    def column(self, batch: Batch, name: str) -> Column:
        """A field's column of text. If it has several, each row's cells are joined."""
        joiner = "|" if name in AMOUNTS else " "
        column = reduce(partial(Column.beside, joiner=joiner), (batch.columns[at] for at in self.positions[name]))
        for at in self.positions.get("split_hands", ()) if name == self._rules.seats[0] else ():
            column = column.beside(batch.columns[at], " | ")
        return column

    def read(self, batch: Batch, store: ListStore) -> tuple[Cells, np.ndarray]:
        """The cells, and by row whether all of them could be read."""
        cells, readable = {}, np.ones(len(batch.lines), bool)
        for name in self.fields:
            texts, codes = self.column(batch, name)
            values, good = self._values(name, texts, store)
            cells[name] = values[codes]
            if not good.all():
                readable &= good[codes]
        if "loss" in cells:
            cells["net"] = _less_losses(cells.get("net"), cells.pop("loss"))
        return cells, readable

    def complaint(self, batch: Batch, row: int) -> str:
        """What is wrong with one of a row's cells, or nothing."""
        for name in self.fields:
            text = " ".join(batch.columns[at].cell(row) for at in self.positions[name])
            if isinstance(problem := self._memos.of(name, self._layout)[text], UnreadableError):
                return f"in the {name}, {problem}"
            if name == "stake" and any(amount < 0 for amount in problem):
                return "its stake is negative"
        return ""

    def _values(self, name: str, texts: list[str], store: ListStore) -> tuple[np.ndarray, np.ndarray]:
        """What each of a field's distinct texts is read as, and whether it could be read."""
        values = self._plain_amounts(texts) if name in AMOUNTS else None
        good = np.ones(len(texts), bool)
        if values is None:
            read = list(map(self._memos.of(name, self._layout).__getitem__, texts))
            good = np.array([type(value) is not UnreadableError for value in read], bool)
            values = self._array(name, read, good, store)
        if name == "stake":
            good &= ~((values != 0) & (values < SMALLEST_STAKE)).any(axis=1)
        return values, good

    def _plain_amounts(self, texts: list[str]) -> np.ndarray | None:
        """The texts as amounts, if all are plain numbers. That is far quicker for a column with few cells alike."""
        with suppress(ValueError):
            values = np.array(texts, float)
            if self._layout.decimal_mark == "." and (np.abs(values) <= LARGEST_AMOUNT).all():
                return values[:, None]
        return None

    def _array(self, name: str, read: list[Any], good: np.ndarray, store: ListStore) -> np.ndarray:
        """What was read of a field, as an array of `Cells`. A text that could not be read counts as empty."""
        is_list = name in (*self._rules.seats, "actions", "winner", *AMOUNTS)
        for at in np.flatnonzero(~good).tolist():
            read[at] = () if is_list else 0
        if name in AMOUNTS:
            return _by_hand([each if len(each) <= MOST_HANDS else (sum(each),) for each in read], np.nan)
        if name == "winner":
            return _by_hand([each[-MOST_HANDS:] for each in read], 0)
        if name == "actions":
            return np.where([max(each, default=NEXT_HAND) != NEXT_HAND for each in read], store.add(read), UNKNOWN)
        return store.add(read) if is_list else np.array(read, np.int64)


def _one_hand(read: CardReader, most: int, text: str) -> tuple[int, ...]:
    """A seat's cards in a game with no splits. A house with `most` cards may have its up card first, and again."""
    cards = read(text)
    if NEXT_HAND in cards:  # As in a board with bars between its streets.
        cards = tuple(card for card in cards if card != NEXT_HAND)
    if most and len(cards) == most + 1 and cards[0] in cards[1:]:
        again = cards.index(cards[0], 1)
        return cards[:again] + cards[again + 1 :]
    return cards


def _less_losses(won: np.ndarray | None, lost: np.ndarray) -> np.ndarray:
    """The net from columns of wins and of losses. Beside the wins, a loss may be written with or without its sign."""
    return -lost if won is None else added_up(np.hstack([won, -np.abs(lost)]))[:, None]


def _by_hand(values: list[tuple[Any, ...]], missing: float) -> np.ndarray:
    """An array with a column for each hand, padded with `missing`."""
    width = max([1, *map(len, values)])
    return np.array([(*each, *[missing] * (width - len(each))) for each in values], type(missing)).reshape(-1, width)


def _read_count(text: str) -> int:
    count = read_amount(re.sub(r"[.,](?=\d{3}\b)", "", text))
    if count != int(count) or not 0 <= count <= _LARGEST_COUNT:
        raise UnreadableError(f"{text!r} is not a count")
    return int(count)


def _read_total(text: str) -> int:
    """A hand's total, or UNKNOWN. Some logs write a bust as -1, which is read as 0."""
    total = read_total(text)
    return UNKNOWN if total is None else max(total, 0)
