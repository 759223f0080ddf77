"""A Python function as a strategy."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping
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


def is_policy(function: Callable[..., Any]) -> bool:
    """Whether it is a function of total, up card and usable ace."""
    return takes(function, 3) and not takes(function, 1)


def read_function(chart: PartialChart, function: Callable[..., Any]) -> None:
    """Fill the chart by asking a function of one `Spot` about every cell that can arise."""
    if not takes(function, 1):
        raise ChartError("A strategy function takes one argument, a Spot, or three: total, up card and usable ace.")
    for cell, decisions in chart.cells.keys.items():
        if chart.possible.intersection(decisions):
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
        return function(spot)
    except TypeError:
        if spot.total is not None or DECLINE not in spot.actions:
            raise
        chart.note(f"{spot.row} has no total for the function to go by, and is declined.")
        return DECLINE


def policy_table(chart: PartialChart, policy: Callable[..., Any]) -> dict[tuple[int, int, bool], object]:
    """What a function of total, up card and usable ace returns for each of them."""
    if not chart.is_by_totals:
        raise ChartError(f"{chart.game.name} is not charted by totals. Give a function of one argument, a Spot.")
    if all(chart.labels.meaning(cell).up_card is None for cell in chart.cells.keys):
        raise ChartError(f"{chart.game.name} is not charted by one up card. Give a function of one argument, a Spot.")
    return {state: policy(*state) for state in _states(chart)}


def _states(chart: PartialChart) -> list[tuple[int, int, bool]]:
    """Each (total, up card, usable ace) of the game."""
    holdings = sorted({holding for holding in chart.labels.holding.values() if holding.kind != PAIR})
    return [(holding.number, up, holding.kind == SOFT) for holding in holdings for up in range(1, 11)]


def refuse_fractions(chart: PartialChart, table: Mapping[Any, Any]) -> None:
    """Refuse a table with one number like 0.9 for a state. It may be the chance of a hit or of a stand, or a value."""
    for state in _states(chart):
        if isinstance(number := table.get(state), float | np.floating) and 0 < abs(float(number)) < 1:
            raise ChartError(
                f"{chart.source} has {number:g} for {state}, which is no action. Probabilities cannot be played, "
                "since a chart has one play in each cell. Give an action, or a value for each action."
            )


def with_default(chart: PartialChart, table: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The table with every state filled in, if it is a `defaultdict` of actions by state."""
    if not (isinstance(table, defaultdict) and table.default_factory):
        return table
    default, states = table.default_factory(), _states(chart)
    is_by_state = np.isscalar(default) and any(state in table for state in states)
    return {**table, **{state: table.get(state, default) for state in states}} if is_by_state else table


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
        spot = Spot(*cell.labels, actions=moves, total=cell.total, soft=cell.soft, pair=cell.pair, up_card=cell.up_card)
        answer = moves[0] if len(moves) == 1 else _answer(chart, function, spot)
        named = (answer,) if isinstance(answer, str) and answer in moves else _moves_named(chart, cell, answer)
        if named is None:
            chart.complain("", f"for {cell_name(cell)} the function returns {answer!r}, not one of {', '.join(moves)}.")
            return plan
        # An offer is declined by any answer but its own name, so a function need not know of insurance.
        plan += tuple(
            move for move in named if move not in (*plan, DECLINE) and (DECLINE not in moves or move in moves)
        )
