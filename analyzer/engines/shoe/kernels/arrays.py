"""The constants, and the records of flat arrays, that the kernels read. `__init__.py` defines the words.

"By x" means that an array is indexed by x. Outside `Nodes`, an array named `*start` has one entry more than there are
items, and item i owns the range from start[i] to start[i + 1] of another array.
"""

from typing import NamedTuple

import numpy as np

from analyzer.support.arrays import Choices, Counts, Flags, Floats, Indices, Integers

#: Moduli stay below 2**38, so that orders summing to 2**15 can multiply residues within a double's 53 bits.
MODULUS_BITS = 38
MOST_ORDERS_IN_A_RUN = 2**15

#: A node's operation: it is terminal, adds up its children, takes one of them, or is a split.
END, SUM, CHOOSE, SPLIT = range(4)
#: The node that stands for every terminal node that always pays the base settlement. Its value is 0.
NULL = 0
#: In an array of choices: take the best action.
FREE = -1
#: The value of a node that was skipped because another action is provably better. It loses every comparison.
UNVALUED = -np.inf
#: An exception (`exceptions.py`) is one number. From the high bits down it holds a layer, a node and an action.
ACTION_BITS, NODE_BITS = 8, 32
LAYER_SHIFT = ACTION_BITS + NODE_BITS

#: A split hand's turn.
FIRST, SECOND, LATER = range(3)
#: The nine kinds of split hand (`splits/coefficients.py`), by turn: with any second card; the part of that whose second
#: card is the pair card; and keeping the pair card. The last two hold the same cards, but need not be played alike.
ANY, PAIRED, KEPT = (0, 3, 6), (1, 4, 7), (2, 5, 8)
#: The number of kinds of hand. As an index it stands for the count of the hands that a split adds to the round.
NO_HAND = 9


class DealerPolynomials(NamedTuple):
    """A graph's dealer polynomials, each laid out once for every kind that a series may vary.

    `dealer.py` gives the formula, and says what terms, shapes and runs are. A field that names a row of the workspace
    holds that row's offset, which saves a multiplication in each step.
    """

    along: Indices  # by kind: what to add to a polynomial's number for its layout with that varied kind
    varied_kind: Indices  # by polynomial: its varied kind
    length: Indices  # by polynomial: the most cards in a term
    most_copies: Indices  # by polynomial: the most cards of the varied kind in a term
    classes: Indices  # by polynomial: how many classes it has
    product_start: Indices  # by polynomial
    products: Indices  # rows of (earlier product, kind, copy): that product times (cards left of the kind - copy)
    shape_start: Indices  # by polynomial
    shapes: Indices  # rows of (cards of the varied kind, all cards, cell)
    most_others: Indices  # by polynomial: the most cards of the other kinds in a term
    grid_width: int  # a shape's cell is (cards of the varied kind) * grid_width + (cards of the other kinds)
    run_start: Indices  # by polynomial * most_classes + class
    run_cell: Indices  # by run: the cell of its shape
    term_start: Indices  # by polynomial * most_classes + class
    terms: Indices  # rows of (product of the low kinds, product of the high kinds, whether it is the last of its run)
    orders: Floats  # by term: in how many orders the dealer can draw its cards
    most_classes: int
    most_rows: int  # more than any polynomial has products or runs


class Batches(NamedTuple):
    """Terminal nodes, gathered into series, with a series in each lane of a batch.

    "By member" is for all the lanes of a batch together: their first members, then their second, and so on. A *group*
    is the nodes at one such place that are of one state.
    """

    polynomial: Indices  # by batch
    removed: Counts  # kinds x (batches * LANES): the cards removed at the first member of each series
    batch_wants: Flags  # by batch and class: whether any of its nodes pays otherwise for that class than for class 0
    member_start: Indices  # by batch: its members
    member_wants: Flags  # as `batch_wants`, by member and class
    group_start: Indices  # by member
    state: Indices  # by group
    terminal_start: Indices  # by group: its part of `terminals`
    terminals: Indices  # the terminal nodes
    lane: Counts  # for each of `terminals`
    tallest: int  # the most members in a series


class Columns(NamedTuple):
    """Finished hands, one to a column. Each is a series, whose members count as often as `paths` says.

    `removed` and `paths` have LANES columns to spare, so that a whole vector can be loaded from any column. Only
    neighbours with the same polynomial and number of members share a batch, so those should lie together.
    """

    polynomial: Indices  # by column
    members: Indices  # by column: how many members its series has
    removed: Counts  # kinds x columns: the cards removed at the first member
    paths: Floats  # members x columns


class Polynomial(NamedTuple):
    """A fixed strategy's value in any shoe, whose counts are n and whose size is N.

        sum over multisets d of coefficient(d) * prod(falling(n[r], d[r])) / falling(N, |d|)

    The product over the kinds r is kept in two factors, for the low kinds and the high kinds. A *run* is the terms that
    have the same high factor and the same number of cards |d|.
    """

    products: Indices  # rows of (earlier product, kind, copy), as in `DealerPolynomials`
    runs: Indices  # rows of (high product, cards, end of its terms)
    low_product: Indices  # by term
    coefficients: Floats  # by term
    length: int  # the most cards in a term


class DealerDraws(NamedTuple):
    """The dealer's play, card by card, for `drift.py`. A state that only deals a card face down is passed over."""

    house: Indices  # by state: where the dealer starts if it is terminal, and otherwise a state that draws nothing
    states: Indices  # the states at which the dealer draws, each after all that it leads to
    following: Indices  # for each of `states`, by kind of card: the next state
    longest: int  # the most cards that the dealer draws before the result is known


class LayerLanes(NamedTuple):
    """The layers of a split, one in each lane. Splits of the same pool that start alike share a row."""

    layer: Integers  # by row and lane: the layer's number
    most: Integers  # by row and lane: the number of hands that the layer splits to, or 0 if the lane is spare
    coefficients: Floats  # by row, more pair cards removed, and lane: the coefficients of the layer's polynomial
    signs: Floats  # by row, number of hands, kind of hand and lane: 1, -1 or 0, as the lane counts in the split's value
    extra_hands: Floats  # by number of hands, and more pair cards removed: the polynomial of the hands past the first
    terms: Integers  # by number of hands: how many coefficients its polynomials have


class SplitGroups(NamedTuple):
    """The split nodes, in groups that have the same layers and whose hands share most of their nodes."""

    splits: Indices
    start: Integers  # by group: its part of `splits`
    most: Integers  # by group: how many hands the rules allow
    row: Integers  # by group: its row of `LayerLanes`
    hands: Floats  # by row of `Nodes.split_coefficients`, and kind of hand: 1 where that child stands for that hand
    series_of: Indices  # by kind and multiset: a number for its series, when that kind is varied


class Nodes(NamedTuple):
    """The graph. A state's nodes are numbered together, after all the nodes that they lead to.

    NULL is first, then the terminal nodes, and the suited nodes (`solver/suited.py`) are last. A pass visits the
    states in `order`, so a copy with a shorter `order` is a part of the graph.
    """

    order: Indices  # the states that have nodes and are not terminal, in the order of their nodes
    operation: Indices  # by state: END, SUM, CHOOSE or SPLIT
    first: Indices  # by state: its first node
    size: Indices  # by state: its number of nodes
    width: Indices  # by state: how many children each of its nodes has
    edge_start: Indices  # by state: where its nodes' children begin in `edges`
    #: By state: where its nodes' *judges* begin in `edges`. A judge is the node whose value ranks an action. It is the
    #: action's child, unless the choice is played like another: a split hand, say, like the same cards unsplit.
    judge_start: Indices
    polynomial: Indices  # by terminal state: its dealer polynomial
    leads_to_split: Flags  # by state: whether a child or a judge of its nodes is a split
    split_kind: Indices  # by state that splits: the kind of the pair card
    split_start: Indices  # by state that splits: its first row of `split_coefficients`
    split_coefficients: Floats  # for each child of a split: its coefficient with 0, 1, 2... more pair cards removed
    edges: Indices  # the nodes that they lead to
    state: Indices  # by node
    multiset: Indices  # by node: a column of `multisets`
    multisets: Counts  # kinds x multisets: the cards removed
    halves: Counts  # kinds x halves: the distinct sets of low cards, and of high cards, that the multisets are made of
    parts: Indices  # by multiset: its low half, its high half, and how many cards it has
    terminals: int  # how many nodes are NULL or terminal
    depth: int  # no line of play uses more cards than this


class Valued(NamedTuple):
    """A backward pass that is under way, in one shoe. The kernels fill in `choices` and `values`."""

    gains: Floats  # by terminal state and class of the dealer's outcomes
    #: The largest absolute gain, which bounds what an unlikely line can add. Infinite if no split may be skipped.
    largest_gain: float
    tie: float  # two actions are equal if their values differ by less than this share of their node's weight
    weights: Floats  # by multiset
    shares: Floats  # by edge of the suited nodes: the chance of the suits seen along it, given those at its node
    choices: Choices  # by node
    values: Floats  # by node. Those not yet found are UNVALUED
