"""Two hands against one house: every pair of their endings, merged by the cards that they use together."""

from typing import NamedTuple

import numpy as np

from analyzer.jit.compiler import helper, kernel, leaf
from analyzer.jit.lanes import LANES, unsigned
from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers

_EMPTY = -1


class Joint(NamedTuple):
    """A row for each multiset that two hands can use together, kept apart by the states that they end in."""

    endings: Indices  # two that make it
    slots: Indices  # earlier run * runs + later run
    sums: Floats


@helper
def _empty_table(entries: int) -> Integers:
    size = 2
    while size <= entries + entries // 4:
        size *= 2
    return np.full(size, _EMPTY)


@leaf
def _place(table: Integers, key: int) -> int:
    """Where the key is or belongs, in an open-addressed table whose length is a power of two."""
    mask = len(table) - 1
    place = (key * 0x1E3779B97F4A7C15 >> 32) & mask
    while table[place] != key and table[place] != _EMPTY:
        place = (place + 1) & mask
    return place


@helper
def _partners(paths: Floats, weights: Floats) -> Floats:
    """By ending f and kind of hand b: what one path of b is worth with f. Either hand may be the one that ends in f."""
    _, parts, terms = weights.shape
    partners = np.zeros((len(paths), parts, terms))
    for f in range(len(paths)):
        for a in range(parts):
            for b in range(parts):
                for term in range(terms):
                    partners[f, b, term] += paths[f, a] * (weights[a, b, term] + weights[b, a, term])
    return partners


@leaf
def _add_pair(sums: Floats, row: int, paths: Floats, partners: Floats, f: int, g: int) -> None:
    for b in range(unsigned(paths.shape[1])):
        orders = paths[unsigned(g), b] / 2 if f == g else paths[unsigned(g), b]
        if orders:
            for term in range(unsigned(sums.shape[1])):
                sums[unsigned(row), term] += orders * partners[unsigned(f), b, term]


@helper
def _pair_runs(
    keys: Integers, bounds: Integers, paths: Floats, partners: Floats, counts: Flags, slot: int, joint: Joint,
    count: int,
) -> int:  # fmt: skip
    """Add the rows of one slot after the first `count`, and return the new count."""
    earlier, later = divmod(slot, len(bounds) - 1)
    table = _empty_table((bounds[earlier + 1] - bounds[earlier]) * (bounds[later + 1] - bounds[later]))
    rows = np.empty(len(table), np.int32)
    for f in range(bounds[earlier], bounds[earlier + 1]):
        for g in range(max(f, bounds[later]), bounds[later + 1]):
            if not (counts[unsigned(f)] or counts[unsigned(g)]):
                continue
            key = keys[unsigned(f)] + keys[unsigned(g)]
            place = unsigned(_place(table, key))
            if table[place] == _EMPTY:
                table[place], rows[place] = key, count
                joint.endings[count, 0], joint.endings[count, 1], joint.slots[count] = f, g, slot
                for term in range(joint.sums.shape[1]):
                    joint.sums[count, term] = 0.0
                count += 1
            _add_pair(joint.sums, rows[place], paths, partners, f, g)
    return count


@helper
def _with_room(joint: Joint, count: int, room: int) -> Joint:
    terms = joint.sums.shape[1]
    larger = Joint(np.empty((room, 2), np.int32), np.empty(room, np.int32), np.empty((room, terms)))
    for row in range(count):
        larger.endings[row, 0], larger.endings[row, 1] = joint.endings[row, 0], joint.endings[row, 1]
        larger.slots[row] = joint.slots[row]
        for term in range(terms):
            larger.sums[row, term] = joint.sums[row, term]
    return larger


@kernel
def pair_up(keys: Integers, bounds: Integers, paths: Floats, weights: Floats, counts: Flags) -> Joint:
    """The sum of paths[f, a] * paths[g, b] * weights[a, b] over endings f and g and kinds of hand a and b.

    `keys` are the endings' multisets, which add; `bounds` divide them into runs of one state. A pair is
    known to add nothing unless `counts` is true of one of its endings.
    """
    runs, partners, count = len(bounds) - 1, _partners(paths, weights), 0
    joint = Joint(np.empty((0, 2), np.int32), np.empty(0, np.int32), np.empty((0, weights.shape[2])))
    for earlier in range(runs):
        for later in range(earlier, runs):
            most = count + (bounds[earlier + 1] - bounds[earlier]) * (bounds[later + 1] - bounds[later])
            if most > len(joint.slots):
                joint = _with_room(joint, count, 4 * most)
            count = _pair_runs(keys, bounds, paths, partners, counts, earlier * runs + later, joint, count)
    return Joint(joint.endings[:count], joint.slots[:count], joint.sums[:count])


@kernel
def joint_cards(joint: Joint, own: Counts, shared: Integers) -> Counts:
    """By kind and row: the cards that the two hands use together, with LANES columns to spare."""
    removed = np.zeros((len(own), len(joint.slots) + LANES), np.uint8)
    for kind in range(unsigned(len(own))):
        for row in range(unsigned(len(joint.slots))):
            f, g = unsigned(joint.endings[row, 0]), unsigned(joint.endings[row, 1])
            removed[kind, row] = shared[kind] + own[kind, f] + own[kind, g]
    return removed


@kernel
def number_keys(keys: Integers) -> tuple[Integers, Indices]:
    """The distinct keys in the order of their first appearance, and each key's place among them."""
    table = _empty_table(len(keys))
    numbers = np.empty(len(table), np.int32)
    distinct, places, count = np.empty(len(keys), np.int64), np.empty(len(keys), np.int32), 0
    for index, key in enumerate(keys):
        place = _place(table, key)
        if table[place] == _EMPTY:
            table[place] = distinct[count] = key
            numbers[place] = count
            count += 1
        places[index] = numbers[place]
    return distinct[:count], places
