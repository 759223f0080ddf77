"""A bet's states as arrays, for the kernels that deal rounds and those that replay a log.

The `TransitionTable` has the rules. The strategy is kept by node of the solver's graph, since it may depend on the very
cards that were drawn. So a kernel follows the graph beside the table, with a `Tracker`, to look up each choice.
"""

from typing import NamedTuple

from analyzer.engines.shoe.kernels.arrays import ANY, FREE, KEPT, NO_HAND, NULL, Nodes
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.jit.compiler import inlined
from analyzer.support.arrays import Flags, Floats, Indices, Integers

#: What a state does, in order: deal a card face up, turn one over, deal one face down, peek, ask for an action, make an
#: offer, start the boxes' hands, split a pair, end a hand, and end the house's play.
DEAL, TURN, DEAL_DOWN, PEEK, DECIDE, OFFER, HANDS, SPLIT, END, OUTCOME = range(10)
#: In `Tracker.edge_of_card`: the state deals no card, or the graph has no edge for this card.
NO_CARD, NO_EDGE = -2, -1
#: The number of an action that the rules do not have. No list holds it.
NO_ACTION = -2


class TransitionTable(NamedTuple):
    """What each state of a bet does, and where each card or action leads from it."""

    root: int  # the first state
    seats: int  # how many there are
    kinds: int  # how many kinds of card the rules tell apart
    operation: Indices  # by state: DEAL, TURN and so on
    seat: Indices  # by state: the seat whose card it deals, turns or peeks at
    following: Indices  # by state and edge: the next state. A card's edge is its kind, and END leads to the house
    width: Indices  # by state: how many edges it has
    action: Indices  # by state and edge: the action's number
    detail: Integers  # by state: a peek's row of `finds`, a split's row of `again`, or an END's row of `known`
    most: Indices  # by state: the most hands of a split
    looks_at: Indices  # by row of `finds`: how many cards the peek looks at
    finds: Flags  # by row, then the kinds of the first card and the last: whether the peek finds what it seeks
    again: Indices  # by row and kind: the split's edge to the hand that this card starts by resplitting, or UNKNOWN
    known: Indices  # by row and state of the house: the hand's settlement, or UNKNOWN while cards still matter
    nets: Floats  # by settlement
    winners: Indices  # by settlement: a place in the game's `sides`
    stand: int  # the number of that action, or NO_ACTION
    split: int  # the number of that action, or NO_ACTION
    precludes_split: Flags  # by action: whether no split can come after it
    sees_all: bool  # whether a logged card that the rules do not use is a fault
    in_order_shown: bool  # whether a seat's cards are numbered as they show, so that several bets can share them


class Tracker(NamedTuple):
    """What it takes to follow the graph beside the table. From a NULL root nothing is followed."""

    root: int
    # These four are the graph's own: see `Nodes`.
    first: Indices
    width: Indices
    edge_start: Indices
    edges: Indices
    edge_of_card: Indices  # by state and the table's edge: the graph's edge
    #: By state that splits, then by (hands split to) * NO_HAND + (kind of split hand): that hand's layer.
    layers: Indices


@inlined
def layers_of_hand(tracker: Tracker, split: int, most: int, turn: int) -> tuple[int, int]:
    """The layer of a split's first, second or later hand, and its layer if it keeps a pair card that it draws."""
    first = most * NO_HAND
    return int(tracker.layers[split, first + ANY[turn]]), int(tracker.layers[split, first + KEPT[turn]])


@inlined
def hands_wanted(table: TransitionTable, play: Play, split: int, node: int) -> int:
    """The most hands that the strategy splits to, given the split's state and its node."""
    return int(table.most[split] if node == NULL or play.choices[node] == FREE else play.choices[node])


@inlined
def child(graph: Tracker | Nodes, state: int, node: int, edge: int) -> int:
    """The node that an edge of the graph leads to. It is NULL from NULL, and for an edge that is missing."""
    if node == NULL or edge < 0:
        return NULL
    return int(graph.edges[graph.edge_start[state] + (node - graph.first[state]) * graph.width[state] + edge])


@inlined
def kind_at(counts: Integers, kinds: int, place: int) -> int:
    """The kind of the card at this place, with the cards of the first `kinds` counts laid out in order of kind."""
    kind = 0
    # Stopping at the right kind would be a branch that the processor cannot predict, which costs more than going on.
    for earlier in range(kinds - 1):
        place -= counts[earlier]
        kind += place >= 0
    return kind
