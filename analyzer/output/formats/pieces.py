"""JSON that repeats itself, with each piece of it stored once. The function `whole` of picker.js reads it."""

import json
from typing import Any

#: A piece that is a list starts with one of these. It is followed by a plain value; by the numbers of a list's items;
#: or by the numbers of the shorter lists that make up a long one.
_PLAIN, _ITEMS, _RUNS = range(3)
#: A long list is cut into runs of so many items, which is a row of most charts, so that two lists can share some.
_RUN = 10


class Pieces:
    """Numbers values, so that equal ones get the same number, and so do their equal parts."""

    def __init__(self) -> None:
        self.stored: list[Any] = []
        self._numbers: dict[str, int] = {}

    def number(self, value: Any) -> int:
        """The value's place in `stored`."""
        text = json.dumps(value)
        if text not in self._numbers:
            self.stored.append(self._piece(value))
            self._numbers[text] = len(self.stored) - 1
        return self._numbers[text]

    def _piece(self, value: Any) -> Any:
        if isinstance(value, str):
            return value
        if isinstance(value, dict):
            return {key: self.number(each) for key, each in value.items()}
        if not isinstance(value, list | tuple) or all(isinstance(each, float | int | None) for each in value):
            return [_PLAIN, value]
        if len(value) <= _RUN:
            return [_ITEMS, *map(self.number, value)]
        return [_RUNS, *(self.number(value[start : start + _RUN]) for start in range(0, len(value), _RUN))]


def whole(stored: list[Any], number: int) -> Any:
    """The value that `Pieces` gave this number."""
    match stored[number]:
        case str(text):
            return text
        case dict(parts):
            return {key: whole(stored, each) for key, each in parts.items()}
        case [sort, value] if sort == _PLAIN:
            return value
        case piece:
            items = [whole(stored, each) for each in piece[1:]]
            return items if piece[0] == _ITEMS else [item for run in items for item in run]
