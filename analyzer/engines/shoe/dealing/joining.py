"""Several bets' machines made into one, over the kinds of card and the seats that they have in common.

Each bet keeps its own states, nodes and settlements, which are numbered after those of the bets before it.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.kinds import Partition
from analyzer.engines.shoe.dealing.kernels.arrays import DRAW, END, LOOK, SPLIT, TURN, UNKNOWN, Tracker, TransitionTable
from analyzer.engines.shoe.dealing.transition_table import Rulebook, tracker
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import NULL
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.rounds.cards import own_kinds
from analyzer.engines.shoe.states.states import DealState, PeekState, TerminalState
from analyzer.support.arrays import Integers
from analyzer.support.errors import GameError


class Joined(NamedTuple):
    machine: TransitionTable
    tracker: Tracker
    play: Play
    #: By bet: its first state and its first node.
    starts: Integers


def joined(books: Sequence[Rulebook], evaluations: Sequence[Evaluation], kinds: Partition) -> Joined:
    for book in books:
        _check_peeks(book)
    machines, trackers = zip(*(_in_kinds(*each, kinds) for each in zip(books, evaluations, strict=True)), strict=True)
    states = _firsts([len(each.operation) for each in machines])
    nodes = _firsts([len(each.choices) for each in evaluations])
    first_states = [each.root + state for each, state in zip(machines, states, strict=True)]
    first_nodes = [_moved(each.root, node) for each, node in zip(trackers, nodes, strict=True)]
    return Joined(
        machine=_machine(books, machines, states)._replace(kinds=len(kinds)),
        tracker=_tracker(trackers, nodes),
        play=Play.joined([each.play for each in evaluations]),
        starts=np.column_stack([first_states, first_nodes]).astype(np.int64),
    )


def _firsts(sizes: Sequence[int]) -> list[int]:
    """Where each part starts, when they are put end to end."""
    return [sum(sizes[:part]) for part in range(len(sizes))]


def all_seats(books: Sequence[Rulebook]) -> list[str]:
    """The player's is first."""
    return list(dict.fromkeys(seat for book in books for seat in book.seats))


def _in_kinds(book: Rulebook, evaluation: Evaluation, kinds: Partition) -> tuple[TransitionTable, Tracker]:
    machine, follow, own = book.machine, tracker(evaluation.graph), own_kinds(kinds, book.bet)
    is_draw = np.isin(machine.operation, (DRAW, TURN))

    def by_kind(edges: NDArray[Any]) -> NDArray[Any]:
        wide = np.pad(edges, ((0, 0), (0, len(own))))[:, : max(edges.shape[1], len(own))]
        wide[is_draw, : len(own)] = wide[is_draw][:, own]
        return wide

    finds, again = machine.finds[:, own][:, :, own], machine.again[:, own]
    return (
        machine._replace(following=by_kind(machine.following), finds=finds, again=again),
        follow._replace(edge_of_card=by_kind(follow.edge_of_card)),
    )


def _machine(books: Sequence[Rulebook], machines: Sequence[TransitionTable], states: Sequence[int]) -> TransitionTable:
    """It has what dealing needs, and not what only replaying a log does."""
    seats, pays = all_seats(books), _firsts([len(each.nets) for each in machines])
    rows = {
        LOOK: _firsts([len(each.finds) for each in machines]),
        SPLIT: _firsts([len(each.again) for each in machines]),
        END: _firsts([len(each.known) for each in machines]),
    }
    parts = []
    for at, (book, each) in enumerate(zip(books, machines, strict=True)):
        known = np.where(each.known == UNKNOWN, UNKNOWN, each.known + pays[at])
        moved = each._replace(
            seat=np.array([seats.index(seat) for seat in book.seats], np.int32)[each.seat],
            following=each.following + states[at],
            detail=each.detail + sum(first[at] * (each.operation == operation) for operation, first in rows.items()),
            known=np.pad(known, ((0, 0), (states[at], 0))),
        )
        parts.append(moved)
    fields = ("operation", "seat", "following", "detail", "most", "looks_at", "finds", "again", "known", "nets")
    arrays: dict[str, Any] = {name: _stacked([getattr(part, name) for part in parts]) for name in fields}
    return machines[0]._replace(seats=len(seats), in_order_shown=True, **arrays)


def _tracker(trackers: Sequence[Tracker], nodes: Sequence[int]) -> Tracker:
    edges = _firsts([len(each.edges) for each in trackers])
    return Tracker(
        root=NULL,
        first=_stacked([each.first + node for each, node in zip(trackers, nodes, strict=True)]),
        width=_stacked([each.width for each in trackers]),
        edge_start=_stacked([each.edge_start + edge for each, edge in zip(trackers, edges, strict=True)]),
        edges=_stacked([_moved(each.edges, node) for each, node in zip(trackers, nodes, strict=True)]),
        edge_of_card=_stacked([each.edge_of_card for each in trackers]),
        layers=_stacked([each.layers for each in trackers]),
    )


def _moved(nodes: NDArray[Any] | int, first: int) -> NDArray[Any]:
    return np.where(nodes == NULL, NULL, nodes + first)


def _stacked(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Narrower tables are padded."""
    if arrays[0].ndim == 2:
        width = max(each.shape[1] for each in arrays)
        arrays = [np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in arrays]
    return np.ascontiguousarray(np.concatenate(arrays))


def _check_peeks(book: Rulebook) -> None:
    """Bets match a seat's cards in the order shown, so a card that is peeked at must be the next to show there."""
    table = book.table

    @cache
    def is_overtaken(number: int, seat: str, cards: int) -> bool:
        state = table.states[number]
        if isinstance(state, DealState) and state.seat == seat:
            if not state.turned or cards == 1:
                return not state.turned
            cards -= 1
        following = {state.house} if isinstance(state, TerminalState) else set(state.next)
        return any(is_overtaken(each, seat, cards) for each in following)

    for number, state in enumerate(table.states):
        if isinstance(state, PeekState) and is_overtaken(number, state.seat, state.cards):
            raise GameError(
                f"The bet {book.bet.name!r} deals a card face up to {state.seat} between a peek there and the turn of "
                "that card, so other bets and boxes cannot be dealt with it. Deal that card before the Peek."
            )
