"""Finding the pools: the kinds of card that a bet tells apart only for a while.

Spanish 21 follows the suits of 6, 7 and 8, but only while a hand can still make a suited 21, and the dealer never does.
So its four sixes form one pool, and so do its sevens and its eights. The few states that can still tell the cards of a
pool apart are *suited*, or suit-dependent. At all the others the solver counts pools, as if the bet had ten kinds.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import assert_never

from analyzer.engines.shoe.states.table import (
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
    after_turning,
)
from analyzer.support.errors import GameError


def find_pools(table: StateTable) -> Pools:
    """Kinds share a pool if they have one value, the house plays them alike, and the same splits resplit them.

    Kinds that are resplit together must be pooled. Any others are pooled only to save work, and only where the bet
    has kinds of its own, such as those of `with_suits`.
    """
    splits = {state.kinds for state in table.states_of(SplitState)}
    resplit_together = {kind for kinds in splits if len(kinds) > 1 for kind in kinds}
    if not resplit_together and (table.kinds.is_usual or not _gains_by_pooling(table)):
        return Pools.apart(len(table.kinds))
    alike = defaultdict(list)
    for kind, to_the_house in enumerate(_as_the_house_sees(table)):
        may_pool = kind in resplit_together or not table.kinds.is_usual
        in_splits = tuple(kind in kinds for kinds in splits)
        alike[(table.kinds.cards[kind].value, to_the_house, in_splits) if may_pool else kind].append(kind)
    members = tuple(map(tuple, alike.values()))
    if not splits <= set(members):
        raise GameError(
            "A Split is by value, so the house and its peeks must play alike with every card of that value."
        )
    of_kind = {kind: pool for pool, kinds in enumerate(members) for kind in kinds}
    pools = Pools(tuple(of_kind[kind] for kind in range(len(table.kinds))), members)
    return pools._replace(suited=_suited_states(table, pools))


def card_edges(table: StateTable, number: int) -> list[tuple[int, ...]]:
    """The kinds along each edge out of a deal: a whole pool where they play alike from there on, or else just one."""
    following, pools = table.states[number].next, table.pools
    if len(pools.members) == len(following):
        return list(pools.members)
    edges: list[tuple[int, ...]] = []
    for kinds in pools.members:
        is_alike = len({following[kind] for kind in kinds}) == 1 and following[kinds[0]] not in pools.suited
        edges += [kinds] if is_alike else [(kind,) for kind in kinds]
    return edges


def _gains_by_pooling(table: StateTable) -> bool:
    """Pooling saves on the house's play against many hands, so it takes a house that plays and a player who chooses.

    Rules that start several hands at once (a `HandsState`) are not pooled, since the solver could not keep track of
    the suits seen from one such hand to the next.
    """
    states = [table.states[number] for number in table.below(table.root)]
    has_house = any(isinstance(state, TerminalState) and len(state.settlements) > 1 for state in states)
    has_choices = any(isinstance(state, ChooseState) for state in states)
    return has_house and has_choices and not any(isinstance(state, HandsState) for state in states)


def _as_the_house_sees(table: StateTable) -> list[Hashable]:
    """By kind: where it leads at each deal of the house's play, and what each peek finds with it."""
    deals = [state.next for number in table.house_states() if isinstance(state := table.states[number], DealState)]
    peeks = {state.finds for state in table.states_of(PeekState)}
    return [
        (
            tuple(following[kind] for following in deals),
            tuple(after_turning(finds, kind) for finds in peeks),
        )
        for kind in range(len(table.kinds))
    ]


def _suited_states(table: StateTable, pools: Pools) -> frozenset[int]:
    """The states that tell apart two cards of a pool, and all that lead to one."""
    suited: set[int] = set()
    shared = [kinds for kinds in pools.members if len(kinds) > 1]
    for number, state in enumerate(table.states):
        match state:
            case DealState():
                tells_apart = any(len({state.next[kind] for kind in kinds}) > 1 for kinds in shared)
            case SplitState():
                tells_apart = len(set(map(state.start_of, state.kinds))) > 1
            case ChooseState():
                # A pair is ranked by the decision that it is `like`: that of the same cards as an ordinary hand.
                tells_apart = state.like in suited
            case DealDownState() | PeekState() | HandsState() | TerminalState() | OutcomeState():
                tells_apart = False
            case _:
                assert_never(state)
        if tells_apart or not suited.isdisjoint(state.next):
            suited.add(number)
    return frozenset(suited)
