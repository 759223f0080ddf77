"""Which of a log's rows start a round, a seat or a shoe."""

import re
from collections.abc import Callable

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.support.files.batches import Column
from analyzer.verification.logs.cells import Cells, Pool
from analyzer.verification.logs.layout import HAND, ROUND, STEP, LogLayout

_MOST_NAMES = 1000


def changes(values: np.ndarray) -> np.ndarray:
    """Whether each differs from the one before. The first does."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def filled_down(column: Column, rows: np.ndarray) -> np.ndarray:
    """The rows' codes. An empty cell stands for the one above it."""
    codes = column.codes[rows]
    if "" not in column.texts:
        return np.asarray(codes)
    filled = np.where(codes != column.texts.index(""), np.arange(len(codes)), 0)
    return np.asarray(codes[np.maximum.accumulate(filled)])


class Grouper:
    def __init__(self, rules: BetRules, layout: LogLayout) -> None:
        self._rules, self._layout = rules, layout
        self._names: dict[str, int] = {}

    def seat_numbers(self, column: Column, rows: np.ndarray) -> np.ndarray:
        """The number in each seat's name, or else its place among the names met."""

        def number(name: str) -> int:
            if found := re.fullmatch(r"\D*(\d{1,15})(\.0)?\D*", name):
                return int(found[1])
            if len(self._names) > _MOST_NAMES:
                self._names.clear()
            return self._names.setdefault(name.strip(), len(self._names))

        return np.array(list(map(number, column.texts)), np.int64).take(filled_down(column, rows))

    def new_rounds(self, cells: Cells, pool: Pool, changed: Callable[[str], np.ndarray]) -> np.ndarray:
        layout, rules = self._layout, self._rules
        house = (
            rules.telling_seat
            if rules.telling_seat in cells and len(rules.seats) > 1 and "holder" not in cells
            else None
        )
        if layout.has("last_step"):
            return np.append(True, cells["last_step"][:-1] != 0)
        if layout.lists and layout.row != ROUND:
            return changes(cells["line"])
        if layout.has("round") and not layout.lists and (rules.has_decisions or layout.row != ROUND):
            starts = changed("round")
        elif layout.row == ROUND:
            return np.ones(len(cells["line"]), bool)
        elif "holder" in cells:
            is_first = cells["holder"] == cells["holder"][0]
            starts = is_first & changes(cells["holder"])
        elif "seat" in cells:
            step = np.diff(cells["seat"], prepend=cells["seat"][0] + 1)
            same_seat_goes_on = layout.row in (HAND, STEP) and house is not None
            starts = (step < 0) | ((step == 0) & (_differ(cells[house], pool) if house and same_seat_goes_on else True))
        else:
            starts = _differ(cells[house], pool) if house else np.ones(len(cells["line"]), bool)
        if not starts.all():
            if layout.has("shoe"):
                starts |= changed("shoe")
            if house and layout.row != STEP:
                firsts = pool.firsts()[cells[house]]
                starts[1:] |= (firsts[1:] != firsts[:-1]) & (np.minimum(firsts[1:], firsts[:-1]) >= 0)
        return starts


def _differ(lists: np.ndarray, pool: Pool) -> np.ndarray:
    """Whether a row's cards are others than the row's before. A row with none has the same."""
    return np.asarray(np.append(True, (changes(lists) & (pool.sizes()[lists] > 0))[1:]))
