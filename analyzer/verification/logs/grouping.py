"""Which of a log's rows start a round, a seat or a shoe."""

import re
from collections.abc import Callable

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.support.files.batches import Column
from analyzer.verification.logs.cells import Cells, ListStore
from analyzer.verification.logs.layout import HAND, ROUND, STEP, LogLayout

#: Names of seats are forgotten beyond so many, in case a column has a new one in every row.
_MOST_NAMES = 1000


def changes(values: np.ndarray) -> np.ndarray:
    """By value: whether it differs from the one before. The first does."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def filled_down(column: Column, rows: np.ndarray) -> np.ndarray:
    """A number for the cell of each of these rows, the same for the same text. An empty cell repeats the one above."""
    codes = column.codes[rows]
    if "" not in column.texts:
        return np.asarray(codes)
    filled = np.where(codes != column.texts.index(""), np.arange(len(codes)), 0)
    return np.asarray(codes[np.maximum.accumulate(filled)])


class Grouper:
    """Tells the rounds and the seats apart, in one batch after another."""

    def __init__(self, rules: BetRules, layout: LogLayout) -> None:
        self._rules, self._layout = rules, layout
        self._names: dict[str, int] = {}

    def seat_numbers(self, column: Column, rows: np.ndarray) -> np.ndarray:
        """By row: the number in its seat's name, or else that name's place among the names met."""

        def number(name: str) -> int:
            if found := re.fullmatch(r"\D*(\d{1,15})(\.0)?\D*", name):
                return int(found[1])
            if len(self._names) > _MOST_NAMES:
                self._names.clear()
            return self._names.setdefault(name.strip(), len(self._names))

        return np.array(list(map(number, column.texts)), np.int64).take(filled_down(column, rows))

    def new_rounds(self, cells: Cells, store: ListStore, changed: Callable[[str], np.ndarray]) -> np.ndarray:
        """By row: whether it starts a round. `changed(field)` says by row whether that field has a new value."""
        layout, rules = self._layout, self._rules
        has_house_cards = rules.telling_seat in cells and len(rules.seats) > 1 and "holder" not in cells
        house = cells[rules.telling_seat] if has_house_cards else None
        if layout.has("last_step"):
            return np.append(True, cells["last_step"][:-1] != 0)
        if layout.lists and layout.row != ROUND:
            return changes(cells["line"])
        if layout.has("round") and not layout.lists and (rules.has_decisions or layout.row != ROUND):
            starts = changed("round")
        elif layout.row == ROUND:
            return np.ones(len(cells["line"]), bool)
        else:
            starts = self._starts_without_numbers(cells, store, house)
        if starts.all():
            return starts
        # Whatever else says so, a round does not go on into another shoe, or with another first card for the house.
        if layout.has("shoe"):
            starts |= changed("shoe")
        if house is not None and layout.row != STEP:
            firsts = store.firsts()[house]
            starts[1:] |= (firsts[1:] != firsts[:-1]) & (np.minimum(firsts[1:], firsts[:-1]) >= 0)
        return starts

    def _starts_without_numbers(self, cells: Cells, store: ListStore, house: np.ndarray | None) -> np.ndarray:
        """A round starts where the first holder or seat comes again, or else where the house's cards change."""
        if "holder" in cells:
            return np.asarray((cells["holder"] == cells["holder"][0]) & changes(cells["holder"]))
        every_row = np.ones(len(cells["line"]), bool)
        if "seat" not in cells:
            return every_row if house is None else _differ(house, store)
        step = np.diff(cells["seat"], prepend=cells["seat"][0] + 1)
        may_have_more_rows = self._layout.row in (HAND, STEP)
        starts_anew = _differ(house, store) if house is not None and may_have_more_rows else every_row
        return np.asarray((step < 0) | ((step == 0) & starts_anew))


def _differ(lists: np.ndarray, store: ListStore) -> np.ndarray:
    """By row: whether its list of cards differs from the row before's. A row with no cards does not."""
    return np.asarray(np.append(True, (changes(lists) & (store.sizes()[lists] > 0))[1:]))
