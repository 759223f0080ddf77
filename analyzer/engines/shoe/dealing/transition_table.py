"""Building the arrays of `kernels/arrays.py`: a bet's `TransitionTable`, and the `Tracker` of its graph."""

from collections import Counter
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.engines.shoe.dealing.kernels import arrays
from analyzer.engines.shoe.dealing.kernels.arrays import NO_ACTION, NO_CARD, NO_EDGE, Tracker, TransitionTable
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import NO_HAND
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER
from analyzer.engines.shoe.states.known_results import KnownResults
from analyzer.engines.shoe.states.table import (
    LATER_HANDS,
    VOID,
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
from analyzer.engines.shoe.states.too_large import check_passes_over_house
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.support.arrays import Flags, Indices
from analyzer.support.limits import MOST_SPLIT_HANDS


def tracker_of(graph: Graph) -> Tracker:
    nodes, layers = graph.nodes, np.full((len(graph.table.states), MOST_SPLIT_HANDS + 1, NO_HAND), NO_LAYER, np.int32)
    for state in graph.hand_edges if graph.has_layers else ():
        layers[state] = graph.layers_of_hands(state)
    return Tracker(
        root=graph.root,
        first=nodes.first,
        width=nodes.width,
        edge_start=nodes.edge_start,
        edges=nodes.edges,
        edge_of_card=edge_of_card(graph),
        layers=layers.reshape(len(layers), -1),
    )


def edge_of_card(graph: Graph) -> Indices:
    """By state and edge of the state: the graph's edge, or NO_EDGE. A state that neither deals nor splits has NO_CARD.

    The two differ because the graph merges edges that lead to the same thing, and drops those that add nothing.
    """
    table = graph.table
    width = max(len(table.kinds), *(len(state.next) for state in table.states))
    edges = np.full((len(table.states), width), NO_CARD, np.int32)
    for number in graph.nodes.order.tolist():
        if isinstance(table.states[number], DealState):
            merged = graph.edge_kinds(number)
        elif number in graph.hand_edges:
            merged = [edge.starts for edge in graph.hand_edges[number]]
        else:
            continue
        edge_of = {place: edge for edge, places in enumerate(merged) for place in places}
        edges[number] = [edge_of.get(place, NO_EDGE) for place in range(width)]
    return edges


def transitions_of(rules: BetRules, table: StateTable, known: Indices) -> TransitionTable:
    """A bet's table of states as arrays. `known` is its `known_settlements`."""
    states, seats, numbers = table.states, rules.seats, rules.action_numbers
    shape = (len(states), max(1, *(len(state.next) for state in states)))
    following, action = np.zeros(shape, np.int32), np.full(shape, UNKNOWN, np.int32)
    instructions, earlier = list[_Instruction](), Counter[type]()
    for number, state in enumerate(states):
        instructions.append(_instruction(state, row=earlier[type(state)]))
        earlier[type(state)] += 1
        following[number, : len(state.next)] = state.next
        if isinstance(state, ChooseState):
            action[number, : len(state.actions)] = [numbers[name] for name in state.actions]
        if isinstance(state, TerminalState):
            following[number, 0] = state.house

    def number_of(role: ActionRole) -> int:
        name = rules.action(role)
        return numbers[name] if name in rules.actions else NO_ACTION

    peeks = table.states_of(PeekState)
    return TransitionTable(
        root=table.root,
        seats=len(seats),
        kinds=len(table.kinds),
        operation=np.array([each.operation for each in instructions], np.int32),
        seat=np.array([seats.index(each.seat) for each in instructions], np.int32),
        following=following,
        width=np.array([len(state.next) for state in states], np.int32),
        action=action,
        detail=np.array([each.detail for each in instructions], np.int64),
        most=np.array([each.most for each in instructions], np.int32),
        looks_at=np.array([peek.cards for peek in peeks], np.int32),
        finds=_finds(peeks, len(table.kinds)),
        again=_resplit_edges(table.states_of(SplitState), len(table.kinds)),
        known=known,
        nets=np.array(rules.nets, np.float64),
        winners=np.array(rules.winners, np.int32),
        stand=number_of(ActionRole.STAND),
        split=number_of(ActionRole.SPLIT),
        precludes_split=_precludes_split(table, rules.actions),
        sees_all=rules.sees_whole_round,
        in_order_shown=False,
    )


def known_settlements(table: StateTable) -> Indices:
    """By terminal state, in order, and state of the house: the hand's settlement, or UNKNOWN while cards matter.

    In a round with nothing to decide, the house plays to its end even when the bet's result is plain before.
    """
    terminals, stops_early = table.states_of(TerminalState), table.has_decisions
    check_passes_over_house(table, (terminal.house for terminal in terminals))
    rows = np.full((len(terminals), len(table.states)), UNKNOWN, np.int32)
    for row, terminal in zip(rows, terminals, strict=True):
        known = KnownResults(table, dict(terminal.pays), impossible=VOID)
        if stops_early:
            known.at(terminal.house)
        settled = {state: settlement for state, settlement in known.by_state.items() if settlement is not None}
        row[list(settled)] = list(settled.values())
    return rows


class _Instruction(NamedTuple):
    """One state's entries in the `TransitionTable`."""

    operation: int
    seat: str = PLAYER
    detail: int = 0
    most: int = 0


def _instruction(state: State, row: int) -> _Instruction:
    """`row` is how many states of the same class come before this one."""
    match state:
        case DealState():
            return _Instruction(arrays.TURN if state.turned else arrays.DEAL, state.seat)
        case DealDownState():
            return _Instruction(arrays.DEAL_DOWN, state.seat)
        case PeekState():
            return _Instruction(arrays.PEEK, state.seat, detail=row)
        case ChooseState():
            return _Instruction(arrays.OFFER if state.offer else arrays.DECIDE)
        case HandsState():
            return _Instruction(arrays.HANDS)
        case SplitState():
            return _Instruction(arrays.SPLIT, detail=row, most=state.most)
        case TerminalState():
            return _Instruction(arrays.END, detail=row)
        case OutcomeState():
            return _Instruction(arrays.OUTCOME)
        case _:
            assert_never(state)


def _finds(peeks: list[PeekState], kinds: int) -> Flags:
    finds = np.zeros((len(peeks), kinds, kinds), np.bool_)
    for row, peek in zip(finds, peeks, strict=True):
        for holding in peek.finds:
            row[holding[0], holding[-1]] = True
    return finds


def _resplit_edges(splits: list[SplitState], kinds: int) -> Indices:
    edges = np.full((len(splits), kinds), UNKNOWN, np.int32)
    for row, split in zip(edges, splits, strict=True):
        row[list(split.kinds)] = range(LATER_HANDS, len(split.next))
    return edges


def _precludes_split(table: StateTable, actions: tuple[str, ...]) -> Flags:
    """By action: whether no split can come after it, wherever it is taken."""
    leads_to_split: list[bool] = []
    precludes = dict.fromkeys(actions, True)
    for state in table.states:
        leads_to_split.append(isinstance(state, SplitState) or any(leads_to_split[each] for each in state.next))
        if isinstance(state, ChooseState):
            for name, following in zip(state.actions, state.next, strict=True):
                precludes[name] &= not leads_to_split[following]
    return np.array(list(precludes.values()), np.bool_)
