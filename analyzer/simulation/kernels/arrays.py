"""The state table as arrays."""

from typing import NamedTuple

import numpy as np

from analyzer.solver.kernels.arrays import NULL, Floats, Indices, Integers
from analyzer.solver.kernels.compiler import inlined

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


class Machine(NamedTuple):
    root: int
    seats: int
    operation: Indices
    seat: Indices
    following: Indices  # by state, then kind of card or edge
    width: Indices
    action: Indices  # by state and edge: the action's number
    #: By state: a peek's kinds as bits, a split's pair card, or an ending's row of `known`.
    detail: Integers
    most: Indices  # by state: the most hands of a split
    known: Indices  # by ending, then state of the house: the settlement, or UNKNOWN while cards still matter
    nets: Floats  # by settlement
    winners: Indices  # by settlement
    stand: int
    split: int
    precludes_split: np.ndarray  # by action: whether no split can come after it
    sees_all: bool  # whether a card that the rules do not use is a fault


class Tracker(NamedTuple):
    """What it takes to follow the graph beside the table. From a NULL root nothing is followed."""

    root: int
    # As in the graph's `Nodes`.
    first: Indices
    width: Indices
    edge_start: Indices
    edges: Indices
    edge_of_card: Indices  # by state and kind


@inlined
def child(tracker: Tracker, state: int, node: int, edge: int) -> int:
    if node == NULL or edge < 0:
        return NULL
    return int(tracker.edges[tracker.edge_start[state] + (node - tracker.first[state]) * tracker.width[state] + edge])


@inlined
def split_edge(machine: Machine, split: int, is_first_hand: bool) -> int:
    """The graph's edge from a split to one of its hands. Hands that are played alike share the first's."""
    return 0 if is_first_hand or machine.following[split, 0] == machine.following[split, 1] else 2
