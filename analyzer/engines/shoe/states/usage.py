"""A table in which states that use cards alike are one, whatever they pay. A search of it has less to try."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from typing import Any, assert_never

from analyzer.engines.shoe.states.cursor import NO_STATE, Cursor
from analyzer.engines.shoe.states.states import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    State,
    StateTable,
    TerminalState,
)


def by_cards_used(cursor: Cursor) -> Cursor:
    table, first_alike = _merged(cursor.table)
    return cursor._replace(
        table=table,
        state=first_alike[cursor.state],
        group=NO_STATE if cursor.group == NO_STATE else first_alike[cursor.group],
        waiting=tuple(first_alike[state] for state in cursor.waiting),
    )


@lru_cache(maxsize=2)
def _merged(table: StateTable) -> tuple[StateTable, list[int]]:
    """States keep their numbers, and each leads only to the first of those that are alike."""
    states: list[State] = []
    first_alike: list[int] = []
    firsts: dict[object, int] = {}
    for number, state in enumerate(table.states):
        following: Any = tuple(first_alike[each] for each in state.next)
        states.append(state._replace(next=following))
        first_alike.append(firsts.setdefault((type(state), _use_of_cards(states[-1])), number))
    return replace(table, states=states), first_alike


def _use_of_cards(state: State) -> Hashable:
    match state:
        case ChooseState():
            return state.actions, state.next
        case SplitState():
            return state.kinds, state.most, state.next
        case TerminalState():
            paid = [pay for _, pay in state.pays]
            return state.house, tuple(map(paid.index, paid))
        case DealState() | DealDownState() | PeekState() | HandsState() | OutcomeState():
            return state
        case _:
            assert_never(state)
