"""Finding the graph's nodes: the multisets of cards that can have been removed at each state.

A multiset is handled as one integer, so that adding a card is an addition, and equal multisets are found by sorting.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.building.links import Links, LinkTable
from analyzer.engines.shoe.states.table import ChooseState, DealState, StateTable
from analyzer.engines.shoe.states.too_large import too_large
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Counts, Integers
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
    """A graph's nodes, each as its *code*: its state times `digits.count`, plus its multiset's key."""

    digits: Digits
    #: Sorted.
    codes: Keys

    def states_and_keys(self, codes: Keys) -> tuple[Integers, Keys]:
        states = codes // self.digits.count
        return states.astype(np.int64), codes - states * self.digits.count

    def children(self, links: LinkTable, codes: Keys) -> tuple[Keys, Integers]:
        """The code that each link leads to, for each of these nodes in turn; and the index of each of those links."""
        states, keys = self.states_and_keys(codes)
        code_type = codes.dtype
        places = np.array(self.digits.places, code_type)
        added = links.child.astype(code_type) * self.digits.count + links.copies * places[links.kind]
        link = links.of(states)
        return np.repeat(keys, links.width[states]) + added[link], link


def find_nodes(links: Links) -> FoundNodes:
    """Every node that the root leads to.

    No link joins two states of one level, so all of a level's nodes are expanded at once, and there are few levels.
    """
    needs, level_of = LinkTable.of_states(links.needs, len(links.table.states)), links.levels()
    linked = [np.flatnonzero((level_of == level) & (needs.width > 0)) for level in range(level_of.max() + 1)]
    _check_paths(links, needs, linked)
    digits = Digits(_most_copies(links, needs, linked))
    code_type = np.int64 if digits.count * len(level_of) < _MOST_SHORT_KEY else object
    found = FoundNodes(digits, np.array([links.table.root * digits.count], code_type))
    arriving, by_level = defaultdict(list, {0: [found.codes]}), []
    size = edges = 0
    while arriving:
        nodes = _distinct(np.concatenate(arriving.pop(min(arriving))))
        by_level.append(nodes)
        states = found.states_and_keys(nodes)[0]
        size, edges = size + len(nodes), edges + int(needs.width[states].sum())
        _check_size(size, edges, links.table, int(np.bincount(states).argmax()))
        _check_splits(links, found, nodes, states)
        children, link = found.children(needs, nodes)
        levels = level_of[needs.child][link]
        for level in np.flatnonzero(np.bincount(levels)).tolist():
            arriving[level].append(children[levels == level])
    return found._replace(codes=np.sort(np.concatenate(by_level)))


def ranked(keys: Keys) -> tuple[Keys, Integers]:
    """The different keys, sorted, and each key's place among them. With many repeats it beats `numpy.unique`."""
    distinct = _distinct(keys.copy())
    return distinct, distinct.searchsorted(keys)


def _distinct(keys: Keys) -> Keys:
    """The different keys, sorted. It sorts its argument in place."""
    keys.sort()
    is_new = np.ones(len(keys), bool)
    is_new[1:] = keys[1:] != keys[:-1]
    return keys[is_new]


def _most_copies(links: Links, needs: LinkTable, levels: list[Integers]) -> Integers:
    """By pool: the most cards that any line deals. `levels` has the states of each level that have links."""
    most = np.zeros((len(links.table.states), len(links.table.pools.members)), np.int64)
    for states in filter(len, reversed(levels)):
        link, starts = needs.of(states), np.cumsum(needs.width[states]) - needs.width[states]
        dealt = most[needs.child[link]]
        dealt[np.arange(len(link)), needs.kind[link]] += needs.copies[link]
        most[states] = np.maximum.reduceat(dealt, starts).clip(0)
    return np.asarray(most[links.table.root])


def _check_paths(links: Links, needs: LinkTable, levels: list[Integers]) -> None:
    """The solver counts the paths to each node in floats, which must stay exact."""
    paths = np.zeros(len(links.table.states))
    paths[links.table.root] = 1
    for states in levels:
        np.add.at(paths, needs.child[needs.of(states)], np.repeat(paths[states], needs.width[states]))
    if paths.max() > MOST_PATHS:
        raise too_large(links.table.kinds, "it has too many lines of play to count", "make its longest hands shorter")


def _check_splits(links: Links, found: FoundNodes, nodes: Keys, states: Integers) -> None:
    kinds = links.split_kinds[states]
    for kind in set(kinds[kinds >= 0].tolist()):
        if (found.digits.copies(nodes[kinds == kind], kind) < 2).any():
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
