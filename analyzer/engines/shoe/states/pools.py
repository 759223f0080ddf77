"""Finding where a bet stops telling cards of one value apart.

Spanish 21 follows the suits of 6, 7 and 8, but only while a hand can still make a suited 21, and the dealer never does.
So those kinds form three pools. The few states that can still tell the cards of a pool apart are *fine*. At all the
others the solver counts pools, as if the bet had ten kinds.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import assert_never

from analyzer.engines.shoe.states.states import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    Pools,
    SplitState,
    StateTable,
    TerminalState,
)
from analyzer.support.errors import GameError


def find_pools(table: StateTable) -> Pools:
    splits = {state.kinds for state in table.states if isinstance(state, SplitState)}
    by_value = {kind for kinds in splits if len(kinds) > 1 for kind in kinds}
    if not by_value and (table.kinds.is_usual or not _gains_by_pooling(table)):
        return Pools.apart(len(table.kinds))
    alike = defaultdict(list)
    for kind, seen in enumerate(_as_the_house_sees(table)):
        may_pool = kind in by_value or not table.kinds.is_usual
        in_splits = tuple(kind in kinds for kinds in splits)
        alike[(table.kinds.cards[kind].value, seen, in_splits) if may_pool else kind].append(kind)
    members = tuple(map(tuple, alike.values()))
    if not splits <= set(members):
        raise GameError(
            "A Split is by value, so the house and its peeks must play alike with every card of that value."
        )
    of_kind = {kind: pool for pool, kinds in enumerate(members) for kind in kinds}
    pools = Pools(tuple(of_kind[kind] for kind in range(len(table.kinds))), members)
    return pools._replace(suited=_suited_states(table, pools))


def card_edges(table: StateTable, number: int) -> list[tuple[int, ...]]:
    """The kinds that go each way at a draw: a whole pool where it makes no difference, else one at a time."""
    following, pools = table.states[number].next, table.pools
    edges: list[tuple[int, ...]] = []
    for kinds in pools.members:
        is_alike = len({following[kind] for kind in kinds}) == 1 and following[kinds[0]] not in pools.suited
        edges += [kinds] if is_alike else [(kind,) for kind in kinds]
    return edges


def _gains_by_pooling(table: StateTable) -> bool:
    """It saves on the house's play against many hands. Hands that start at a fork are not followed through it."""
    states = [table.states[number] for number in table.below(table.root)]
    has_house = any(isinstance(state, TerminalState) and len(state.settlements) > 1 for state in states)
    has_choices = any(isinstance(state, ChooseState) for state in states)
    return has_house and has_choices and not any(isinstance(state, HandsState) for state in states)


def _as_the_house_sees(table: StateTable) -> list[Hashable]:
    """By kind: what it does in the house's play and in peeks."""
    house = table.below(*(state.house for state in table.states if isinstance(state, TerminalState)))
    draws = [state.next for number in house if isinstance(state := table.states[number], DealState)]
    peeks = {state.finds for state in table.states if isinstance(state, PeekState)}
    return [
        (
            tuple(following[kind] for following in draws),
            tuple(frozenset(holding[1:] for holding in finds if holding[0] == kind) for finds in peeks),
        )
        for kind in range(len(table.kinds))
    ]


def _suited_states(table: StateTable, pools: Pools) -> frozenset[int]:
    suited: set[int] = set()
    shared = [kinds for kinds in pools.members if len(kinds) > 1]
    for number, state in enumerate(table.states):
        match state:
            case DealState():
                tells = any(len({state.next[kind] for kind in kinds}) > 1 for kinds in shared)
            case SplitState():
                tells = len(set(map(state.start_of, state.kinds))) > 1
            case ChooseState():
                tells = state.like in suited
            case DealDownState() | PeekState() | HandsState() | TerminalState() | OutcomeState():
                tells = False
            case _:
                assert_never(state)
        if tells or not suited.isdisjoint(state.next):
            suited.add(number)
    return frozenset(suited)
