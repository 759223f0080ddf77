"""The state table as arrays."""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import FREE, NULL
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.splits import ANY, KEPT, NO_HAND
from analyzer.jit.compiler import inlined
from analyzer.support.arrays import Flags, Floats, Indices, Integers

DRAW, TURN, HIDE, LOOK, DECIDE, OFFER, FORK, SPLIT, END, OUTCOME = range(10)
#: The player is always seat 0. The other seats' cards are shared by everyone at the table.
PLAYER_SEAT = 0
#: Between the hands of a split, in a list of cards or actions.
NEXT_HAND = -1
MOST_CARDS = 128
MOST_HANDS = 4
UNKNOWN = -1
#: The number of an action that the rules do not have. No list holds it.
NO_ACTION = -2


class TransitionTable(NamedTuple):
    root: int
    seats: int
    kinds: int
    operation: Indices
    seat: Indices
    following: Indices  # by state, then kind of card or edge
    width: Indices
    action: Indices  # by state and edge: the action's number
    #: By state: a peek's row of `finds`, a split's row of `again`, or an ending's row of `known`.
    detail: Integers
    most: Indices  # by state: the most hands of a split
    peeked: int  # the most cards that a peek looks at
    looks_at: Indices  # by row of `finds`: how many cards
    finds: Flags  # by row, then the kinds of the first card and the last: whether the peek finds what it seeks
    again: Indices  # by row and kind: the edge to the hand that the card starts if it is split again, or UNKNOWN
    known: Indices  # by ending, then state of the house: the settlement, or UNKNOWN while cards still matter
    nets: Floats  # by settlement
    winners: Indices  # by settlement
    stand: int
    split: int
    precludes_split: np.ndarray  # by action: whether no split can come after it
    sees_all: bool  # whether a card that the rules do not use is a fault
    in_order_shown: bool  # whether a seat's cards are numbered as they show, so that several bets can share them


class Tracker(NamedTuple):
    """What it takes to follow the graph beside the table. From a NULL root nothing is followed."""

    root: int
    # As in the graph's `Nodes`.
    first: Indices
    width: Indices
    edge_start: Indices
    edges: Indices
    edge_of_card: Indices  # by state and the machine's edge
    #: By state that splits, then by the number of hands and the kind of hand together: that hand's layer.
    layers: Indices


@inlined
def layers_of_hand(tracker: Tracker, split: int, most: int, turn: int) -> tuple[int, int]:
    """That of a split's first, second or later hand; and that which it is in if it keeps another pair card."""
    first = most * NO_HAND
    return int(tracker.layers[split, first + ANY[turn]]), int(tracker.layers[split, first + KEPT[turn]])


@inlined
def hands_wanted(machine: TransitionTable, play: Play, split: int, node: int) -> int:
    """How many the play splits to, given the split's state and its node."""
    return int(machine.most[split] if node == NULL or play.choices[node] == FREE else play.choices[node])


@inlined
def child(tracker: Tracker, state: int, node: int, edge: int) -> int:
    if node == NULL or edge < 0:
        return NULL
    return int(tracker.edges[tracker.edge_start[state] + (node - tracker.first[state]) * tracker.width[state] + edge])
