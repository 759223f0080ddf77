"""Finding the graph's nodes: the multisets of cards that can have been removed at each state.

A multiset is handled as one integer, so that adding a card is an addition, and equal multisets are found by sorting.
"""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from math import prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.building.links import Links, LinkTable
from analyzer.engines.shoe.states.table import ChooseState, DealState, StateTable
from analyzer.engines.shoe.states.too_large import too_large
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Counts, Integers, ranges, ranked, sorted_with_order
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_EDGES, MOST_NODES, MOST_PATHS

#: Of 64-bit integers where those are wide enough, and otherwise of Python's own.
Keys = NDArray[Any]
#: Below this, the sum of two keys still fits in 64 bits.
_MOST_SHORT_KEY = 2**62
#: A *packed* multiset is a Python integer with a byte for each kind. It serves where the most copies are not yet known.
_PACKED_BITS = 8


def packed_card(kind: int) -> int:
    """The packed multiset of one card."""
    return 1 << _PACKED_BITS * kind


def unpacked_counts(multisets: Iterable[int], kinds: int) -> Counts:
    """A row of counts by kind for each packed multiset."""
    return np.frombuffer(b"".join(each.to_bytes(kinds, "little") for each in multisets), np.uint8).reshape(-1, kinds)


class Digits:
    """Writes a multiset as one integer, its key, with a digit for each kind of card. Keys add as multisets do."""

    def __init__(self, most_copies: Integers) -> None:
        """`most_copies` is by kind: the most that any multiset holds."""
        self.radices: list[int] = (most_copies + 1).tolist()
        #: How many keys there can be.
        self.count = prod(self.radices)
        self.key_type = np.int64 if self.count < _MOST_SHORT_KEY else object
        #: By kind: the key of one such card.
        self.places = list(accumulate(self.radices[:-1], mul, initial=1))

    def keys(self, cards: Counts) -> Keys:
        """The key of each row of counts by kind."""
        return np.asarray(cards.astype(self.key_type) @ np.array(self.places, self.key_type))

    def copies(self, keys: Keys, kind: int) -> Keys:
        """How many cards of one kind each multiset holds."""
        return np.asarray(keys // self.places[kind] % self.radices[kind])

    def cards(self, keys: Keys) -> Counts:
        """The multisets as counts, with a row for each kind and a column for each key."""
        return np.array([self.copies(keys, kind) for kind in range(len(self.places))], np.uint8)

    def halved(self, keys: Keys) -> tuple[Keys, Integers]:
        """The different halves of these multisets; and two rows that give the index of each one's low and high half.

        Hands hold more low cards than high ones, so the low half has only a third of the kinds.
        """
        low = keys % self.places[len(self.places) // 3]
        halves, half = ranked(np.concatenate([low, keys - low]))
        return halves, half.reshape(2, -1)


class FoundNodes(NamedTuple):
    """A graph's nodes, numbered as they were found. Those of one state are together, in the order of their keys."""

    digits: Digits
    #: By node: its multiset's key.
    keys: Keys
    #: By state: its first node, and how many it has.
    first: Integers
    size: Integers
    links: LinkTable
    #: For each link in turn, and each node of its parent: the node that it leads to.
    targets: Integers


def find_nodes(links: Links) -> FoundNodes:
    """Every node that the root leads to, and every edge.

    No link joins two states of one level, so all of a level's nodes are found at once, and there are few levels.
    """
    table, level_of = links.as_table(), links.levels()
    levels, order = sorted_with_order(level_of[table.child])
    table = table.where(order)
    by_level = [table.where(slice(*bounds)) for bounds in pairwise(np.cumsum(np.bincount(levels)).tolist())]
    _check_paths(links.table, by_level)
    digits = Digits(_most_copies(links.table, by_level))
    # A node's *code* is its state times `digits.count`, plus its key.
    code_type = np.int64 if digits.count * len(level_of) < _MOST_SHORT_KEY else object
    places, widths = np.array(digits.places, code_type), np.bincount(table.parent, minlength=len(level_of))
    first, size = np.zeros_like(level_of), np.zeros_like(level_of)
    keys, targets = np.zeros(1, code_type), [np.zeros(0, np.int64)]
    count = size[links.table.root] = 1
    for into in by_level:
        sizes, lowest = size[into.parent], into.child.astype(code_type) * digits.count
        added = lowest + into.copies * places[into.kind]
        codes, target = ranked(keys[ranges(sizes, first[into.parent])] + added.repeat(sizes))
        targets.append(count + target)
        starts, ends = codes.searchsorted(lowest), codes.searchsorted(lowest + digits.count)
        first[into.child], size[into.child] = count + starts, ends - starts
        if len(keys) < count + len(codes):
            keys = np.resize(keys, 2 * (count + len(codes)))
        keys[count : count + len(codes)] = codes % digits.count
        count += len(codes)
        _check_size(count, int(size @ widths), links.table, int(into.child[size[into.child].argmax()]))
    found = FoundNodes(digits, keys[:count].astype(digits.key_type), first, size, table, np.concatenate(targets))
    _check_splits(links, found)
    return found


def _most_copies(table: StateTable, by_level: list[LinkTable]) -> Integers:
    """By pool: the most cards that any line deals. `by_level` has the links into each level."""
    most = np.zeros((len(table.states), len(table.pools.members)), np.int64)
    for into in by_level:
        dealt = most[into.parent]
        dealt[np.arange(len(dealt)), into.kind] += into.copies
        states, starts = np.unique(into.child, return_index=True)
        most[states] = np.maximum.reduceat(dealt, starts)
    return np.asarray(most.max(axis=0))


def _check_paths(table: StateTable, by_level: list[LinkTable]) -> None:
    """The solver counts the paths to each node in floats, which must stay exact."""
    paths = np.zeros(len(table.states))
    paths[table.root] = 1
    for into in by_level:
        np.add.at(paths, into.child, paths[into.parent])
    if paths.max() > MOST_PATHS:
        raise too_large(table.kinds, "it has too many lines of play to count", "make its longest hands shorter")


def _check_splits(links: Links, found: FoundNodes) -> None:
    for kind in set(links.split_kinds.tolist()) - {-1}:
        states = np.flatnonzero(links.split_kinds == kind)
        if (found.digits.copies(found.keys[ranges(found.size[states], found.first[states])], kind) < 2).any():
            raise GameError("A Split comes before two of its card have been dealt face up.")


def _check_size(nodes: int, edges: int, table: StateTable, widest: int) -> None:
    """`widest` is the state with the most nodes in the latest level, which the refusal blames."""
    if nodes <= MOST_NODES and edges <= MOST_EDGES:
        return
    size, state = f"{MOST_NODES:,} nodes" if nodes > MOST_NODES else f"{MOST_EDGES:,} edges", table.states[widest]
    cause, way_out = f"the sets of cards that can be dealt make a graph of more than {size}", ""
    if isinstance(state, DealState):
        cause += f", at a card to {state.seat}"
        has_choice_ahead = any(isinstance(table.states[each], ChooseState) for each in table.below(widest))
        if state.seat != PLAYER and not has_choice_ahead:
            way_out = "deal those last cards in a Showdown"
    raise too_large(table.kinds, cause, way_out)
