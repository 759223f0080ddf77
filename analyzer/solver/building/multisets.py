"""The multisets of cards that can be gone at each state."""

from collections import Counter, defaultdict
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.errors import GameError
from analyzer.limits import MOST_EDGES, MOST_NODES, MOST_PATHS
from analyzer.solver.building.links import Link, Links
from analyzer.solver.kernels.arrays import Counts, Integers
from analyzer.table.states import Draw, Splitting, State

Keys = NDArray[Any]


class Digits:
    """Writes a multiset as one integer, its key, with a digit for each kind of card. Keys add as multisets do."""

    def __init__(self, most_copies: Integers) -> None:
        self.radices: list[int] = (most_copies + 1).tolist()
        self.key_type = np.int64 if prod(self.radices) < 2**62 else object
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

    def after(self, keys: Keys, link: Link) -> Keys:
        return keys + link.copies * self.places[link.kind] if link.copies else keys


def spread_multisets(links: Links) -> tuple[Digits, dict[int, Keys]]:
    """By state: the keys of its nodes, in order."""
    digits, found = Digits(_most_copies(links)), {}
    arriving = defaultdict(list, {links.table.root: [np.zeros(1, digits.key_type)]})
    nodes = edges = 0
    for number, needs in links.needs.items():
        state, keys = links.table.states[number], _distinct(arriving.pop(number))
        found[number] = keys
        nodes, edges = nodes + len(keys), edges + len(keys) * len(needs)
        _check_size(nodes, edges, state)
        if isinstance(state, Splitting) and (digits.copies(keys, state.kind) < 2).any():
            raise GameError("A Split comes before two of its card have been dealt face up.")
        for link in needs:
            arriving[link.state].append(digits.after(keys, link))
    return digits, found


def _distinct(arrivals: list[Keys]) -> Keys:
    """Each arrival is already in order."""
    if len(arrivals) == 1:
        return arrivals[0]
    keys = np.concatenate(arrivals)
    keys.sort()
    is_new = np.ones(len(keys), bool)
    is_new[1:] = keys[1:] != keys[:-1]
    return keys[is_new]


def _most_copies(links: Links) -> Integers:
    """By kind: the most that any line deals."""
    root = links.table.root
    most, paths = {root: [0] * links.table.kinds.value}, Counter([root])
    for number, needs in links.needs.items():
        for child, kind, copies in needs:
            reached = most[number].copy()
            reached[kind] += copies
            most[child] = list(map(max, most[child], reached)) if child in most else reached
            paths[child] += paths[number]
    if max(paths.values()) > MOST_PATHS:
        raise GameError("The bet has too many lines of play to count. Make its longest hands shorter.")
    return np.asarray(np.max(list(most.values()), axis=0))


def _check_size(nodes: int, edges: int, state: State) -> None:
    if nodes > MOST_NODES or edges > MOST_EDGES:
        size = f"{MOST_NODES:,} nodes" if nodes > MOST_NODES else f"{MOST_EDGES:,} edges"
        place = f", at a card to {state.seat}" if isinstance(state, Draw) else ""
        raise GameError(f"The bet unfolds past {size}{place}. Let it tell fewer cards apart, or use a Showdown.")
