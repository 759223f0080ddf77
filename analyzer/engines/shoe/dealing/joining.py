"""The arrays that the dealing kernels read, for one bet or for several on the same cards.

Several bets' tables are joined into one, over the kinds of card and the seats that they have in common. Each bet keeps
its own states, nodes and settlements, which are numbered after those of the bets before it.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.kinds import Partition
from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.engines.shoe.dealing.kernels.arrays import DEAL, END, PEEK, SPLIT, TURN, Tracker, TransitionTable
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.dealing.transition_table import tracker_of
from analyzer.engines.shoe.kernels.arrays import NULL
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.rounds.cards import own_kinds
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.table import DealState, PeekState, onward
from analyzer.support.arrays import Integers
from analyzer.support.errors import GameError


class BetArrays(NamedTuple):
    """The rules and the strategy of some bets, as `deal_rounds` takes them."""

    table: TransitionTable
    tracker: Tracker
    play: Play
    #: By bet: its first state and its first node.
    starts: Integers


def bet_alone(rulebook: Rulebook, evaluation: Evaluation) -> BetArrays:
    """One bet, which gets its cards in the order that its rules deal them."""
    table, tracker = rulebook.transitions, tracker_of(evaluation.graph)
    return BetArrays(table, tracker, evaluation.play, np.array([[table.root, tracker.root]], np.int64))


def bets_together(rulebooks: Sequence[Rulebook], evaluations: Sequence[Evaluation], kinds: Partition) -> BetArrays:
    """Bets that share each seat's cards in the order shown. `kinds` are those that any of them tells apart."""
    for rulebook in rulebooks:
        _check_peeks(rulebook)
    widened = [_in_common_kinds(*bet, kinds) for bet in zip(rulebooks, evaluations, strict=True)]
    tables, trackers = zip(*widened, strict=True)
    state_offsets = _offsets([len(table.operation) for table in tables])
    node_offsets = _offsets([len(evaluation.choices) for evaluation in evaluations])
    first_states = [table.root + offset for table, offset in zip(tables, state_offsets, strict=True)]
    first_nodes = [_renumbered(tracker.root, offset) for tracker, offset in zip(trackers, node_offsets, strict=True)]
    return BetArrays(
        table=_joined_table(rulebooks, tables, state_offsets)._replace(kinds=len(kinds)),
        tracker=_joined_tracker(trackers, node_offsets),
        play=Play.joined([evaluation.play for evaluation in evaluations]),
        starts=np.column_stack([first_states, first_nodes]).astype(np.int64),
    )


def _offsets(sizes: Sequence[int]) -> list[int]:
    """Where each part starts, when parts of these sizes are put end to end."""
    return list(accumulate(sizes[:-1], initial=0))


def _in_common_kinds(rulebook: Rulebook, evaluation: Evaluation, kinds: Partition) -> tuple[TransitionTable, Tracker]:
    """A bet's table and tracker, with an edge for each of `kinds` wherever they had one for each of the bet's own."""
    table, tracker, own = rulebook.transitions, tracker_of(evaluation.graph), own_kinds(kinds, rulebook.bet)
    shows_card = np.isin(table.operation, (DEAL, TURN))

    def by_kind(edges: NDArray[Any]) -> NDArray[Any]:
        wide = np.pad(edges, ((0, 0), (0, len(own))))[:, : max(edges.shape[1], len(own))]
        wide[shows_card, : len(own)] = wide[shows_card][:, own]
        return wide

    finds, again = table.finds[:, own][:, :, own], table.again[:, own]
    return (
        table._replace(following=by_kind(table.following), finds=finds, again=again),
        tracker._replace(edge_of_card=by_kind(tracker.edge_of_card)),
    )


def _joined_table(
    rulebooks: Sequence[Rulebook], tables: Sequence[TransitionTable], state_offsets: Sequence[int]
) -> TransitionTable:
    """One table of all the bets' states. The fields that only replaying a log needs are left as the first bet's."""
    seats = list(dict.fromkeys(seat for rulebook in rulebooks for seat in rulebook.seats))
    settlement_offsets = _offsets([len(table.nets) for table in tables])
    row_offsets = {
        PEEK: _offsets([len(table.finds) for table in tables]),
        SPLIT: _offsets([len(table.again) for table in tables]),
        END: _offsets([len(table.known) for table in tables]),
    }
    parts = []
    for bet, (rulebook, table) in enumerate(zip(rulebooks, tables, strict=True)):
        known = np.where(table.known == UNKNOWN, UNKNOWN, table.known + settlement_offsets[bet])
        first_rows = sum(offsets[bet] * (table.operation == operation) for operation, offsets in row_offsets.items())
        renumbered = table._replace(
            seat=np.array([seats.index(seat) for seat in rulebook.seats], np.int32)[table.seat],
            following=table.following + state_offsets[bet],
            detail=table.detail + first_rows,
            known=np.pad(known, ((0, 0), (state_offsets[bet], 0))),
        )
        parts.append(renumbered)
    fields = ("operation", "seat", "following", "detail", "most", "looks_at", "finds", "again", "known", "nets")
    arrays: dict[str, Any] = {name: _stacked([getattr(part, name) for part in parts]) for name in fields}
    return tables[0]._replace(seats=len(seats), in_order_shown=True, **arrays)


def _joined_tracker(trackers: Sequence[Tracker], node_offsets: Sequence[int]) -> Tracker:
    edge_offsets = _offsets([len(each.edges) for each in trackers])
    return Tracker(
        root=NULL,
        first=_stacked([each.first + offset for each, offset in zip(trackers, node_offsets, strict=True)]),
        width=_stacked([each.width for each in trackers]),
        edge_start=_stacked([each.edge_start + offset for each, offset in zip(trackers, edge_offsets, strict=True)]),
        edges=_stacked([_renumbered(each.edges, offset) for each, offset in zip(trackers, node_offsets, strict=True)]),
        edge_of_card=_stacked([each.edge_of_card for each in trackers]),
        layers=_stacked([each.layers for each in trackers]),
    )


def _renumbered(nodes: NDArray[Any] | int, offset: int) -> NDArray[Any]:
    """One graph's nodes, numbered from `offset`. NULL is the same node in every graph."""
    return np.where(nodes == NULL, NULL, nodes + offset)


def _stacked(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The arrays end to end. Those of two dimensions are padded to the widest."""
    if arrays[0].ndim == 2:
        width = max(each.shape[1] for each in arrays)
        arrays = [np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in arrays]
    return np.ascontiguousarray(np.concatenate(arrays))


def _check_peeks(rulebook: Rulebook) -> None:
    """Bets match a seat's cards in the order shown, so a card that is peeked at must be the next to show there."""
    table = rulebook.table

    @cache
    def is_overtaken(number: int, seat: str, cards: int) -> bool:
        """Whether the seat can be dealt a card face up, from this state on, before it has turned so many cards."""
        state = table.states[number]
        if isinstance(state, DealState) and state.seat == seat:
            if not state.turned or cards == 1:
                return not state.turned
            cards -= 1
        return any(is_overtaken(each, seat, cards) for each in onward(state))

    for number, state in enumerate(table.states):
        if isinstance(state, PeekState) and is_overtaken(number, state.seat, state.cards):
            raise GameError(
                f"The bet {rulebook.bet.name!r} deals a card face up to {state.seat} between a peek there and the turn "
                "of that card, so other bets and boxes cannot be dealt with it. Deal that card before the Peek."
            )
