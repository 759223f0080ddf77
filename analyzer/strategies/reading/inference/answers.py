"""Which of a list's columns say what to do: an action, or a value for each action."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analyzer.strategies.reading.draft import Draft
from analyzer.strategies.reading.inference.columns import MOST, ListColumn
from analyzer.strategies.reading.lines import is_code, is_figure, number_in
from analyzer.support.files.workbooks import UNCALCULATED

#: How surely a column is the answer, by what it holds.
UNVARYING, UNNAMED_VALUES, CODES, LISTED_VALUES, NAMED_VALUES, WORDS = range(6)
_MOST_ACTIONS = 8
_WHAT_IS_ALLOWED = re.compile(r"^(can|may)[ _]?(double|split|surrender)|allowed")
_NOT_A_VALUE = re.compile(r"count|visit|allowed|legal|^(n|can|is|may)[ _]")


class Answer(NamedTuple):
    sureness: int
    columns: list[ListColumn]
    #: Where the columns hold values: the action of each.
    actions: Sequence[str] = ()


def answers(draft: Draft, columns: Sequence[ListColumn], nested: bool) -> Iterator[Answer]:
    yield from _columns_of_actions(draft, columns)
    yield from _columns_of_values(draft, columns, nested)


def _columns_of_actions(draft: Draft, columns: Sequence[ListColumn]) -> Iterator[Answer]:
    for column in columns:
        if column.share(draft.moves_in) >= 0.25:
            fallbacks = [other for other in columns if re.search("fall_? ?back|otherwise|^else", other.name)]
            yield Answer(WORDS, [column, *(other for other in fallbacks if other.at > column.at)])
        elif column.is_flag and _WHAT_IS_ALLOWED.search(column.name):
            continue
        elif len(column.words) <= _MOST_ACTIONS and column.share(_could_be_an_action) >= MOST:
            if len(column.words) > 1:
                yield Answer(CODES, [column])
            elif column is columns[-1]:
                yield Answer(UNVARYING, [column])


def _columns_of_values(draft: Draft, columns: Sequence[ListColumn], nested: bool) -> Iterator[Answer]:
    numbers = [column for column in columns if holds_numbers(column) or (column.name and not column.words)]
    named = [(column, move) for column in numbers if (move := move_named(draft, column.name))]
    if len(spelled_out := [(column, move) for column, move in named if len(column.name) > 2]) > 1:
        named = spelled_out
    if len(named) > 1:
        yield Answer(NAMED_VALUES, [column for column, _ in named], [move for _, move in named])
        return
    filled = [column for column in columns if column.words]
    for size in range(2, min(_MOST_ACTIONS, len(filled))):
        last = filled[-size:]
        if all(map(holds_numbers, last)) and _are_alike(last):
            yield _numbered_values(last, nested)


def _numbered_values(columns: list[ListColumn], nested: bool) -> Answer:
    """Headers like q0 and q1 give their actions' numbers. Columns that have no names of their own count from 0."""
    names, numbers = [column.name for column in columns], list(map(str, range(len(columns))))
    if len({re.sub(r"\d+", "", name) for name in names}) > 1:
        return Answer(UNNAMED_VALUES, columns, [name or number for name, number in zip(names, numbers, strict=True)])
    if sorted(stated := [re.sub(r"\D", "", name) for name in names]) == numbers:
        return Answer(NAMED_VALUES, columns, stated)
    is_list = nested and all(re.fullmatch(r"(.* \d)?", name) for name in names)
    return Answer(LISTED_VALUES if is_list else UNNAMED_VALUES, columns, numbers)


def holds_numbers(column: ListColumn) -> bool:
    return column.share(lambda cell: number_in(cell) is not None or cell == UNCALCULATED) >= MOST


def move_named(draft: Draft, header: str) -> str:
    """The move whose values are under a header such as q_hit."""
    if _NOT_A_VALUE.search(header) or _WHAT_IS_ALLOWED.search(header):
        return ""
    if draft.moves_in(header):
        return header
    named = [word for word in re.findall(r"[a-z]+", header) if len(draft.moves_in(word) or ()) == 1]
    named = [word for word in named if len(word) > 2] or named
    return named[0] if len(named) == 1 else ""


def _could_be_an_action(cell: str) -> bool:
    return is_code(cell) or not any(map(str.isdecimal, cell))


def _are_alike(columns: Sequence[ListColumn]) -> bool:
    """An action's number beside its value is no list of values."""
    return len({bool(column.share(is_figure)) for column in columns if len(column.words) > 1}) <= 1
