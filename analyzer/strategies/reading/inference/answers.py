"""Which of a list's columns say what to do: an action, a value for each action, or a flag such as should_split."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analyzer.rules.chart_vocabulary import PAIR, SOFT
from analyzer.rules.roles import ActionRole
from analyzer.strategies.chart_layout import MOVE_FLAGS
from analyzer.strategies.deviations import SIDES, index_in
from analyzer.strategies.reading.inference.columns import Fields, ListColumn, count_keys, positions_of
from analyzer.strategies.reading.lines import is_action_number, is_figure, number_in
from analyzer.strategies.reading.partial_chart import PartialChart
from analyzer.strategies.reading.thresholds import MOST_ACTIONS, NEARLY_ALL
from analyzer.support.files.workbooks import UNCALCULATED
from analyzer.support.numbers import most

#: How surely some columns say what to do, least first: a last column that never varies; numbers with no telling
#: headers; a few unknown words or numbers; a list of numbers in nested data; numbers under moves' names; and moves.
UNVARYING, UNNAMED_VALUES, CODES, LISTED_VALUES, NAMED_VALUES, WORDS = range(6)
_WHAT_IS_ALLOWED = re.compile(r"^(can|may)[ _]?(double|split|surrender)|allowed")
#: The letters of "up" could be read as two moves.
_NOT_A_VALUE = re.compile(r"count|visit|allowed|legal|^(n|can|is|may)[ _]|^up")
#: The header of a flag that describes the hand, like can_split, and does not say what to do.
_OF_THE_STATE = re.compile(r"^(can|may|has|was)|allow|legal|able|possible|avail|after|das|first")
_MAY_DOUBLE = re.compile(r"(can|may|allow).?(double|dbl)|double?.?(down)?.?(allow|able|ok|possible|avail|legal)")
#: In a list of index plays, the headers of: the index, which side of it is meant, and the play on the other side.
INDEX = re.compile(r"index|indices|thresh|true.?count|running|^count$|\b[tr]c\b")
_SIDE = re.compile(r"direction|operat|compar|condition|^(op|sign|when)$")
_OTHERWISE = re.compile(r"^(?!.*(above|deviat)).*(below|under|else|otherwise|basic|normal|default|usual|^bs$)")


class ActionColumns(NamedTuple):
    """Columns that may say what to do: an action and its fallbacks, or a value for each action."""

    sureness: int
    columns: list[ListColumn]
    #: Where the columns hold values: the action of each.
    actions: Sequence[str] = ()


def index_fields(chart: PartialChart, columns: Sequence[ListColumn]) -> Fields:
    """The fields that make a list one of index plays. Empty unless a column is headed as an index and holds them."""
    indices = [each for each in columns if INDEX.search(each.name) and most(map(index_in, each.cells))]
    if not (indices := [each for each in indices if not each.is_counter]):
        return {}
    sides = [each.at for each in columns if each not in indices and (_SIDE.search(each.name) or each.mostly(SIDES.get))]
    others = [each.at for each in columns if _OTHERWISE.search(each.name) and each.mostly(chart.moves_in)]
    return {"index": (indices[0].at, *sides[:1])} | ({"otherwise": (others[0],)} if others else {})


def action_columns(chart: PartialChart, columns: Sequence[ListColumn], nested: bool) -> Iterator[ActionColumns]:
    """Every set of columns that could say what to do."""
    yield from _columns_of_actions(chart, columns)
    yield from _columns_of_values(chart, columns, nested)


def _columns_of_actions(chart: PartialChart, columns: Sequence[ListColumn]) -> Iterator[ActionColumns]:
    for column in columns:
        if column.mostly(chart.moves_in):
            fallbacks = [other for other in columns if re.search("fall_? ?back|otherwise|^else", other.name)]
            yield ActionColumns(WORDS, [column, *(other for other in fallbacks if other.at > column.at)])
        elif column.is_flag and (column.hint == SOFT or _WHAT_IS_ALLOWED.search(column.name)):
            continue
        elif len(column.words) <= MOST_ACTIONS and column.share(_could_be_an_action) >= NEARLY_ALL:
            if len(column.words) > 1:
                yield ActionColumns(CODES, [column])
            elif column is columns[-1]:
                yield ActionColumns(UNVARYING, [column])


def _columns_of_values(chart: PartialChart, columns: Sequence[ListColumn], nested: bool) -> Iterator[ActionColumns]:
    """The columns of numbers that are headed by moves, or failing those, each run of numbers at the end of the line."""
    numbers = [column for column in columns if holds_numbers(column) or (column.name and not column.words)]
    named = [(column, move) for column in numbers if (move := move_named(chart, column.name))]
    if len(spelled_out := [(column, move) for column, move in named if len(column.name) > 2]) > 1:
        named = spelled_out
    if len(named) > 1:
        yield ActionColumns(NAMED_VALUES, [column for column, _ in named], [move for _, move in named])
        return
    filled = [column for column in columns if column.words]
    for size in range(2, min(MOST_ACTIONS, len(filled))):
        last = filled[-size:]
        if all(map(holds_numbers, last)) and _are_alike(last):
            yield _numbered_values(last, nested)


def _numbered_values(columns: list[ListColumn], nested: bool) -> ActionColumns:
    """Columns of values for numbered actions. Headers like q0 and q1 give the numbers; else they count from 0."""
    names, numbers = [column.name for column in columns], list(map(str, range(len(columns))))
    if len({re.sub(r"\d+", "", name) for name in names}) > 1:
        return ActionColumns(
            UNNAMED_VALUES, columns, [name or number for name, number in zip(names, numbers, strict=True)]
        )
    if sorted(stated := [re.sub(r"\D", "", name) for name in names]) == numbers:
        return ActionColumns(NAMED_VALUES, columns, stated)
    is_list = nested and all(re.fullmatch(r"(.* \d)?", name) for name in names)
    return ActionColumns(LISTED_VALUES if is_list else UNNAMED_VALUES, columns, numbers)


def holds_numbers(column: ListColumn) -> bool:
    return column.share(lambda cell: number_in(cell) is not None or cell == UNCALCULATED) >= NEARLY_ALL


def move_named(chart: PartialChart, header: str) -> str:
    """The move whose values are under a header such as q_hit, or ""."""
    if _NOT_A_VALUE.search(header) or _WHAT_IS_ALLOWED.search(header):
        return ""
    if chart.moves_in(header):
        return header
    named = [word for word in re.findall(r"[a-z]+", header) if len(chart.moves_in(word) or ()) == 1]
    named = [word for word in named if len(word) > 2] or named
    return named[0] if len(named) == 1 else ""


def _could_be_an_action(cell: str) -> bool:
    return is_action_number(cell) or not any(map(str.isdecimal, cell))


def _are_alike(columns: Sequence[ListColumn]) -> bool:
    """Whether all these columns hold figures, or none does.

    An action's number beside its value is no list of values.
    """
    return len({bool(column.share(is_figure)) for column in columns if len(column.words) > 1}) <= 1


def with_flags(chart: PartialChart, fields: Fields, answer: ActionColumns, columns: Sequence[ListColumn]) -> Fields:
    """The fields, with any columns of true and false that bear on the action: can_double, or whether to make a move.

    A flag says to make a move if its header has "should", or if it neither describes the hand nor tells lines apart.
    The column of actions must never name that move itself.
    """
    words = answer.actions or answer.columns[0].words
    plans = [chart.moves_in(word) for word in words]
    named = {move for plan in plans for move in plan or ()}
    could_name_any = len(words) > 2 and not all(plans)
    for flag in (column for column in columns if column.is_flag and column not in answer.columns):
        others = {name: at for name, at in fields.items() if flag.at not in at}
        if flag.at in positions_of(fields) and fields.get(PAIR) != (flag.at,):
            continue
        key = positions_of({name: at for name, at in others.items() if name not in ("action", "value")})
        tells_apart = count_keys(columns, [*key, flag.at]) > count_keys(columns, key)
        if tells_apart and _MAY_DOUBLE.search(flag.name):
            fields = others | {"can_double": (flag.at,)}
        elif "should" in flag.name or not (tells_apart or could_name_any or _OF_THE_STATE.search(flag.name)):
            is_of_pairs = others != fields and PAIR not in flag.name
            move = "split" if is_of_pairs else next((move for move in MOVE_FLAGS if move in flag.name), "")
            if move and chart.names[ActionRole(move)] not in named and move not in fields:
                fields = others | {move: (flag.at,)}
    return fields
