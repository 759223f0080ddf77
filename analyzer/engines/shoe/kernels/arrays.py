"""The flat arrays that the kernels read."""

from typing import NamedTuple

import numpy as np

from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers

#: Moduli stay below 2**38, so that orders summing to 2**15 can multiply residues within a double's 53 bits.
MODULUS_BITS = 38
MOST_ORDERS_IN_A_RUN = 2**15

#: What a node does with its children.
END, SUM, CHOOSE, SPLIT = range(4)
#: The node that stands for every ending that pays the graph's base settlement. Its value is always 0.
NULL = 0
#: In an array of choices: take the best action.
FREE = -1
#: The value of a node that was left out, being no better than another. So it is never chosen.
UNVALUED = -np.inf
#: An exception (`layers.py`) is one number: its layer, then its node, then its action.
ACTION_BITS, NODE_BITS = 8, 32
LAYER_SHIFT = ACTION_BITS + NODE_BITS


class DealerPolynomials(NamedTuple):
    """Programs that give the chance of each class of the house's outcomes, as `kernels/house.py` explains.

    A field that names a row of the workspace holds that row's offset, which saves a multiplication in each step.
    """

    along: Indices  # by kind: what to add to a program's number for its version with ladders of that kind
    batch_kind: Indices  # by program
    length: Indices  # by program: the most cards in a term
    most_copies: Indices  # by program: the most cards of the ladder kind in a term
    classes: Indices  # by program: how many it has
    product_start: Indices  # by program, and one past the last
    products: Indices  # rows of (earlier product, kind, copy)
    shape_start: Indices  # by program, and one past the last
    shapes: Indices  # rows of (cards of the ladder kind, all cards, its cell)
    most_others: Indices  # by program: the most cards of other kinds in a term
    grid_width: (
        int  # A shape's cell is in a grid, with a row for each count of the ladder kind and a column for the rest
    )
    run_start: Indices  # by program * most_classes + class, and one past the last
    run_cell: Indices  # by run: that of its shape
    term_start: Indices  # as `run_start`
    terms: Indices  # rows of (product of the low kinds, product of the high kinds, whether its run ends)
    orders: Floats  # by term
    most_classes: int
    most_rows: int  # more than any program has products or runs


class Batches(NamedTuple):
    """Endings in batches of ladders, a ladder to a lane. Each rung holds one more card of the ladder kind."""

    polynomial: Indices  # by batch
    removed: Counts  # kinds x (batches * LANES): the cards gone on each ladder's lowest rung
    batch_wants: Flags  # by batch and class: whether any of its endings tells that class from class 0
    rung_start: Indices  # by batch, and one past the last
    rung_wants: Flags  # likewise by rung
    group_start: Indices  # by rung, and one past the last. A group is a rung's endings of one state
    state: Indices  # by group
    ending_start: Indices  # by group, and one past the last
    endings: Indices  # their nodes
    lane: Counts  # by ending
    tallest: int


class Columns(NamedTuple):
    """Hands to weigh, each in some shoes that lack 0, 1, 2... more cards of its program's ladder kind.

    `removed` and `paths` have LANES columns to spare. Columns that are alike in program and rungs should lie together.
    """

    polynomial: Indices
    rungs: Indices  # how many of the shoes count
    removed: Counts  # kinds x columns
    paths: Floats  # rungs x columns: how many times the hand counts in each shoe


class Polynomial(NamedTuple):
    """The sum of coefficient * prod(falling(n[r], d[r])) / falling(N, |d|) over multisets d.

    Each d is a product of its low kinds and one of its high kinds. A run is the terms of one high product and one |d|.
    """

    products: Indices  # rows of (earlier product, kind, copy), as in `DealerPolynomials`
    runs: Indices  # rows of (high product, cards, end of its terms)
    low_product: Indices  # by term
    coefficients: Floats  # by term
    length: int  # the most cards in a term


class HouseDraws(NamedTuple):
    """The house's play, card by card. A state that only deals a card face down is passed over."""

    house: Indices  # by state: where the house starts after an ending, and otherwise a state that draws nothing
    states: Indices  # those of the house that draw, each after all that it leads to
    following: Indices  # for each of those, by kind: the next state
    longest: int  # the most cards that it draws before a result is known


class Lanes(NamedTuple):
    """The layers (`layers.py`) of a split, one in each lane. There is a row for each sort of split."""

    layer: Integers  # by row and lane: its number
    most: Integers  # by row and lane: how many hands it is for, or 0 if the lane is spare
    weights: Floats  # by row, more pair cards gone, and lane
    signs: Floats  # by row, number of hands, kind of hand and lane: what the lane counts for in the split
    extra_hands: Floats  # by number of hands, and more pair cards gone: the weight of the hands past the first


class SplitGroups(NamedTuple):
    """The splits, in groups that have the same layers and whose hands share most of their nodes."""

    splits: Indices
    start: Integers  # by group, and one past the last: where its splits begin
    most: Integers  # by group: how many hands the rules allow
    row: Integers  # by group: that of `Lanes`
    hands: Floats  # as `Nodes.split_weights`, by kind of hand: 1 where the child stands for it
    feet: Indices  # by kind and multiset: a number that is the same for those that differ only in that kind


class Nodes(NamedTuple):
    """The graph. The nodes of a state lie together, endings first, and after all the nodes they lead to."""

    order: Indices  # the states that have nodes and are not endings, in the order of their nodes
    operation: Indices  # by state: END, SUM, CHOOSE or SPLIT
    first: Indices  # by state: its first node
    size: Indices  # by state: its number of nodes
    width: Indices  # by state: children of each node
    edge_start: Indices  # by state: where its nodes' children begin in `edges`
    judge_start: Indices  # by state: likewise for the nodes that rank a choice's actions
    polynomial: Indices  # by state: an ending's house program
    leads_to_split: Flags  # by state: whether a child or a judge of its nodes is a split
    split_kind: Indices  # by state: the pair card
    split_start: Indices  # by state: its first row of `split_weights`
    split_weights: Floats  # for each child of a split: its weight with 0, 1, 2... more pair cards gone
    edges: Indices
    state: Indices  # by node
    multiset: Indices  # by node: a column of `multisets`
    multisets: Counts  # kinds x multisets: the cards gone
    halves: Counts  # likewise: the different sets of low cards, and of high cards, in those
    parts: Indices  # by multiset: its two columns of `halves`, and how many cards it has
    endings: int  # the nodes that are NULL or endings
    depth: int  # no line uses more cards than this
