"""The multisets of cards that can be gone at each state."""

from collections import defaultdict
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.building.links import Links, LinkTable
from analyzer.engines.shoe.states.states import ChooseState, DealState, StateTable
from analyzer.engines.shoe.states.too_large import too_large
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Counts, Integers
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_EDGES, MOST_NODES, MOST_PATHS

Keys = NDArray[Any]


class Digits:
    """Writes a multiset as one integer, its key, with a digit for each kind of card. Keys add as multisets do."""

    def __init__(self, most_copies: Integers) -> None:
        self.radices: list[int] = (most_copies + 1).tolist()
        self.count = prod(self.radices)
        self.key_type = np.int64 if self.count < 2**62 else object
        self.places = list(accumulate(self.radices[:-1], mul, initial=1))

    def keys(self, cards: Counts) -> Keys:
        """Of rows of counts."""
        return np.asarray(cards.astype(self.key_type) @ np.array(self.places, self.key_type))

    def copies(self, keys: Keys, kind: int) -> Keys:
        return np.asarray(keys // self.places[kind] % self.radices[kind])

    def cards(self, keys: Keys) -> Counts:
        """By kind and key."""
        return np.array([self.copies(keys, kind) for kind in range(len(self.places))], np.uint8)

    def halved(self, keys: Keys) -> tuple[Keys, Integers]:
        """The different low and high halves of these multisets; and each one's low half, then its high half."""
        low = keys % self.places[len(self.places) // 3]
        halves, half = np.unique(np.concatenate([low, keys - low]), return_inverse=True)
        return halves, half.reshape(2, -1)


class Found(NamedTuple):
    """The nodes, each as one number: its state times `digits.count`, plus its multiset's key."""

    digits: Digits
    #: In order.
    nodes: Keys

    def states_and_keys(self, nodes: Keys) -> tuple[Integers, Keys]:
        states = nodes // self.digits.count
        return states.astype(np.int64), nodes - states * self.digits.count

    def children(self, links: LinkTable, nodes: Keys) -> Keys:
        """Where each of these nodes' links lead, node after node."""
        states, keys = self.states_and_keys(nodes)
        number_type = nodes.dtype
        places = np.array(self.digits.places, number_type)
        added = links.child.astype(number_type) * self.digits.count + links.copies * places[links.kind]
        return np.asarray(np.repeat(keys, links.width[states]) + added[links.of(states)])


def spread_multisets(links: Links) -> Found:
    """A level at a time, since a level's states can be taken together and there are few levels."""
    needs, level_of = LinkTable.of_states(links.needs, len(links.table.states)), links.levels()
    digits = Digits(_most_copies(links, needs, level_of))
    number_type = np.int64 if digits.count * len(level_of) < 2**62 else object
    found = Found(digits, np.array([links.table.root * digits.count], number_type))
    arriving, by_level = defaultdict(list, {0: [found.nodes]}), []
    size = edges = 0
    while arriving:
        nodes = _distinct(np.concatenate(arriving.pop(min(arriving))))
        by_level.append(nodes)
        states = found.states_and_keys(nodes)[0]
        size, edges = size + len(nodes), edges + int(needs.width[states].sum())
        _check_size(size, edges, links.table, int(np.bincount(states).argmax()))
        _check_splits(links, found, nodes, states)
        children, levels = found.children(needs, nodes), level_of[needs.child][needs.of(states)]
        for level in np.flatnonzero(np.bincount(levels)).tolist():
            arriving[level].append(children[levels == level])
    return found._replace(nodes=np.sort(np.concatenate(by_level)))


def _distinct(keys: Keys) -> Keys:
    keys.sort()
    is_new = np.ones(len(keys), bool)
    is_new[1:] = keys[1:] != keys[:-1]
    return keys[is_new]


def _most_copies(links: Links, needs: LinkTable, level_of: Integers) -> Integers:
    """By kind: the most that any line deals."""
    kinds = len(links.table.pools.members)
    most, paths = np.zeros((len(level_of), kinds), np.int64), np.ones(len(level_of))
    levels = [np.flatnonzero((level_of == level) & (needs.width > 0)) for level in range(level_of.max() + 1)]
    for states in filter(len, reversed(levels)):
        link, starts = needs.of(states), np.cumsum(needs.width[states]) - needs.width[states]
        dealt = most[needs.child[link]]
        dealt[np.arange(len(link)), needs.kind[link]] += needs.copies[link]
        most[states] = np.maximum.reduceat(dealt, starts).clip(0)
    paths[level_of > 0] = 0
    for states in levels:
        np.add.at(paths, needs.child[needs.of(states)], np.repeat(paths[states], needs.width[states]))
    if paths.max() > MOST_PATHS:
        raise too_large(links.table.kinds, "it has too many lines of play to count", "make its longest hands shorter")
    return np.asarray(most[links.table.root])


def _check_splits(links: Links, found: Found, nodes: Keys, states: Integers) -> None:
    kinds = links.split_kinds[states]
    for kind in set(kinds[kinds >= 0].tolist()):
        if (found.digits.copies(nodes[kinds == kind], kind) < 2).any():
            raise GameError("A Split comes before two of its card have been dealt face up.")


def _check_size(nodes: int, edges: int, table: StateTable, widest: int) -> None:
    if nodes <= MOST_NODES and edges <= MOST_EDGES:
        return
    size, state = f"{MOST_NODES:,} nodes" if nodes > MOST_NODES else f"{MOST_EDGES:,} edges", table.states[widest]
    cause, way_out = f"the sets of cards that can be dealt make a graph of more than {size}", ""
    if isinstance(state, DealState):
        cause += f", at a card to {state.seat}"
        if state.seat != PLAYER and not any(
            isinstance(table.states[each], ChooseState) for each in table.below(widest)
        ):
            way_out = "deal those last cards in a Showdown"
    raise too_large(table.kinds, cause, way_out)
