"""A Python function as a strategy."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.plans import Plan
from analyzer.rules.chart_vocabulary import PAIR, SOFT
from analyzer.rules.roles import DECLINE
from analyzer.rules.steps import Situation
from analyzer.strategies.names import plain
from analyzer.strategies.reading.moves import as_number
from analyzer.strategies.reading.partial_chart import PartialChart, cell_name
from analyzer.support.errors import ChartError

#: A total, an up card from 1 (ace) to 10, and whether an ace is usable.
_State = tuple[int, int, int]


class Spot(NamedTuple):
    """What a strategy function is asked about. It returns one of `actions`, or a chart's symbol."""

    block: str
    row: str
    column: str
    actions: tuple[str, ...]
    #: Where the row is a total or a pair: the total, and the pair's card (1 is an ace). Otherwise None.
    total: int | None
    soft: bool
    pair: int | None
    #: The column's card, from 1 (ace) to 10, if it is one.
    up_card: int | None


class Observation(tuple[int, int, int]):
    """Gymnasium's (total, up card, usable ace), which has the fields of its `Spot` too."""


def read_function(chart: PartialChart, function: Callable[..., Any]) -> None:
    """Fill the chart by asking a function of one `Spot` about every cell that can arise."""
    if not takes(function, 1):
        raise ChartError("A strategy function takes one argument, a Spot, or three: total, up card and usable ace.")
    for cell in chart.cells.keys:
        if chart.can_arise(cell):
            chart.set(cell, _ask(chart, function, cell), "")


def takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True


def _answer(chart: PartialChart, function: Callable[..., Any], spot: Spot) -> object:
    """What the function returns. One that fails on an offer's total of None is taken to decline the offer."""
    try:
        return _steady(function, spot)
    except TypeError:
        if spot.total is not None or DECLINE not in spot.actions:
            raise
        chart.note(f"{spot.row} has no total for the function to go by, and is declined.")
        return DECLINE


def policy_table(chart: PartialChart, policy: Callable[..., Any]) -> dict[_State, object] | None:
    """What a function returns for each observation, or None if it is to be asked about each `Spot` instead."""
    if takes(policy, 1) and chart.action_numbers and chart.only_hits_and_stands and _has_up_cards(chart):
        cells = (chart.labels.meaning(cell) for cell in chart.cells.keys if chart.can_arise(cell))
        return {_key(each): _steady(policy, each) for each in (_observation(chart, cell) for cell in cells)}
    if takes(policy, 1) or not takes(policy, 3):
        return None
    if not chart.is_by_totals:
        raise ChartError(f"{chart.game.name} is not charted by totals. Give a function of one argument, a Spot.")
    if not _has_up_cards(chart):
        raise ChartError(f"{chart.game.name} is not charted by one up card. Give a function of one argument, a Spot.")
    return {_key(state): _steady(policy, *state) for state in observations(chart)}


def _has_up_cards(chart: PartialChart) -> bool:
    return any(chart.labels.meaning(cell).up_card is not None for cell in chart.cells.keys)


def _spot(cell: Situation, moves: tuple[str, ...]) -> Spot:
    return Spot(*cell.labels, actions=moves, total=cell.total, soft=cell.soft, pair=cell.pair, up_card=cell.up_card)


def _observation(chart: PartialChart, cell: Situation) -> Observation:
    observation = Observation((cell.total or 0, cell.up_card or 0, int(cell.soft)))
    vars(observation).update(_spot(cell, tuple(chart.cells.moves(cell)))._asdict())
    return observation


def _steady(function: Callable[..., Any], *arguments: object) -> object:
    """What the function returns. It is asked twice, since one draw of a random function would pass for its policy."""
    first, second = (_as_data(function(*arguments)) for _ in range(2))
    if first != second and repr(first) != repr(second):  # A nan is unequal to itself.
        raise ChartError(
            f"For {', '.join(map(str, arguments))} the function returns {first!r:.40} and then {second!r:.40}. Have it "
            "return the same each time: an action, or in a game of just hit and stand their probabilities, like "
            "[0.5, 0.5]."
        )
    return first


def _as_data(answer: Any) -> object:
    """An array or a tensor as plain numbers. A batch of one is that one."""
    if not hasattr(answer, "tolist"):
        return answer
    return np.squeeze(answer.tolist()).tolist()


def observations(chart: PartialChart) -> list[_State]:
    """Each (total, up card, usable ace) of the game, as Gymnasium gives it: three ints, which can index an array."""
    holdings = sorted({holding for holding in chart.labels.holding.values() if holding.kind != PAIR})
    return [(holding.number, up, int(holding.kind == SOFT)) for holding in holdings for up in range(1, 11)]


def _key(state: _State) -> _State:
    """An observation as a table's key, in which the ace is plainly a flag."""
    return state[0], state[1], bool(state[2])


def refuse_fractions(chart: PartialChart, table: Mapping[Any, Any]) -> None:
    """Refuse a table with one number like 0.9 for a state. It may be the chance of a hit or of a stand, or a value."""
    for state in observations(chart):
        if isinstance(number := table.get(state), float | np.floating) and 0 < abs(float(number)) < 1:
            raise ChartError(
                f"{chart.source} has {number:g} for {state}, which is no action. Give an action, or the values or "
                "the probabilities of all the actions."
            )


def with_default(chart: PartialChart, table: defaultdict[Any, Any]) -> dict[Any, Any]:
    """What a `defaultdict` gives for every observation. It is empty if that is not what the keys are.

    They may also be pairs of an observation and a numbered action. The table itself is not changed.
    """
    table, states, actions = copy(table), observations(chart), range(len(chart.moves))
    if table.default_factory is None:
        return {}
    if not table or any(state in table for state in states):
        filled = {**{_key(state): table[state] for state in states}, **table}
        return {state: _with_untried(row, actions) for state, row in filled.items()}
    if any((state, action) in table for state in states for action in actions):
        return {_key(state): [table[state, action] for action in actions] for state in states}
    return {}


def _with_untried(row: object, actions: range) -> object:
    """If the row is itself a `defaultdict` by numbered action, its value for each."""
    if isinstance(row, defaultdict) and row.default_factory and row.keys() <= set(actions):
        return [row.get(action, row.default_factory()) for action in actions]
    return row


def _moves_named(chart: PartialChart, cell: Situation, answer: object) -> Plan | None:
    symbol = plain(str(answer))
    role = chart.action_numbers.get(as_number(symbol))
    return (chart.names[role],) if role else chart.read(cell, symbol)


def _ask(chart: PartialChart, function: Callable[..., Any], cell: Situation) -> Plan:
    """The function's plan for a cell. It is asked the widest choice, and then each that its answers leave open."""
    cell, plan, asked = chart.labels.meaning(cell), tuple[str, ...](), set[tuple[str, ...]]()
    while True:
        picks = [(chart.cells.decisions[key].moves, pick) for key, pick in chart.cells.picks(cell, plan).items()]
        menus = [moves for moves, pick in picks if moves not in asked and (pick is None or moves[pick] == DECLINE)]
        if not menus:
            return plan
        moves = max(menus, key=lambda menu: (DECLINE in menu, len(menu)))
        asked.add(moves)
        answer = moves[0] if len(moves) == 1 else _answer(chart, function, _spot(cell, moves))
        named = (answer,) if isinstance(answer, str) and answer in moves else _moves_named(chart, cell, answer)
        if named is None:
            chart.complain("", f"for {cell_name(cell)} the function returns {answer!r}, not one of {', '.join(moves)}.")
            return plan
        # An offer is declined by any answer but its own name, so a function need not know of insurance.
        plan += tuple(
            move for move in named if move not in (*plan, DECLINE) and (DECLINE not in moves or move in moves)
        )
