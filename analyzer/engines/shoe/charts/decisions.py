"""The table's decisions as the interface lists them. A decision's key is the number of its state."""

from collections.abc import Mapping

import numpy as np

from analyzer.engines.interface import Decision, DecisionKey, Policy
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.engines.shoe.states.table import ChooseState, DealDownState, PeekState, StateTable
from analyzer.support.arrays import Choices


def decisions_of(graph: Graph) -> Mapping[DecisionKey, Decision]:
    """Every state in which the player chooses, earliest first."""
    table, decisions = graph.table, {}
    # The states that a hand can come to otherwise than as the sequel of a decision in the same cell.
    entered = {table.root}
    for number in graph.nodes.order[::-1].tolist():
        state = table.states[number]
        if not isinstance(state, ChooseState):
            if number in entered:
                entered.update(state.next)
            continue
        sequels = _sequels(table, state)
        entered.update(child for action, child in enumerate(state.next) if action not in sequels)
        if state.like is not None:
            entered.add(state.like)
        decisions[number] = state, sequels
    return {
        number: _decision(table, state, sequels, is_only_a_sequel=number not in entered)
        for number, (state, sequels) in decisions.items()
    }


def choices_of(table: StateTable, policy: Policy) -> Choices:
    """By state: the policy's action, or FREE where it has none."""
    choices = np.full(len(table.states), FREE, np.int8)
    choices[list(policy)] = list(policy.values())
    return choices


def indexed_actions(table: StateTable, indices: Mapping[int, Policy]) -> tuple[Choices, int]:
    """`Conditions.indices` as actions by count and state, FREE where there is no index; and the lowest count."""
    lowest = min(indices)
    rows = np.empty((max(indices) + 1 - lowest, len(table.states)), np.int8)
    for count in sorted(indices):
        rows[count - lowest :] = choices_of(table, indices[count])
    return rows, lowest


def _sequels(table: StateTable, state: ChooseState) -> dict[int, DecisionKey]:
    """By action: the decision of the same cell that it leads straight to, as taking a card does in 21 Duel.

    A card that is dealt face down, or a peek that finds nothing, may come between the two.
    """
    sequels = {}
    for action, child in enumerate(state.next):
        while isinstance(table.states[child], PeekState | DealDownState):
            child = table.states[child].next[-1]
        following = table.states[child]
        if isinstance(following, ChooseState) and following.situation == state.situation:
            sequels[action] = child
    return sequels


def _decision(
    table: StateTable, state: ChooseState, sequels: Mapping[int, DecisionKey], *, is_only_a_sequel: bool
) -> Decision:
    side_stakes = None
    if state.wager is not None:
        side_stakes = frozenset(table.pays[pay].stake for pay in table.terminal_state(state.wager).settlements)
    return Decision(
        state.situation,
        state.actions,
        state.moves,
        is_offer=state.offer,
        cards=state.cards,
        side_stakes=side_stakes,
        like=state.like,
        sequels=sequels,
        is_only_a_sequel=is_only_a_sequel,
    )
