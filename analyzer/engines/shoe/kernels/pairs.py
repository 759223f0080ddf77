"""Two hands against one dealer: every pair of their terminal nodes, merged by the cards that they use together.

A *block* is the terminal nodes of one state. A *start* is a node from which a hand is played.
"""

from typing import NamedTuple

import numpy as np

from analyzer.jit.compiler import helper, kernel, leaf
from analyzer.jit.lanes import LANES, unsigned
from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers

_EMPTY = -1


class Joint(NamedTuple):
    """A row for each multiset that two hands can use together, and each two states that they can end in."""

    terminals: Indices  # two terminal nodes that make the row, as places among those that were paired
    slots: Indices  # the two states: earlier block * blocks + later block
    sums: Floats  # by row and more pair cards removed: how many times the row counts


@helper
def _empty_table(entries: int) -> Integers:
    """A hash table for so many keys, which leave at least a fifth of it empty."""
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
def _partners(paths: Floats, coefficients: Floats) -> Floats:
    """partners[f, b] = the sum over starts a of paths[f, a] * (coefficients[a, b] + coefficients[b, a]).

    That is what one path from start b counts for together with terminal node f, whichever of the two hands ends in f.
    """
    _, starts, terms = coefficients.shape
    partners = np.zeros((len(paths), starts, terms))
    for f in range(len(paths)):
        for a in range(starts):
            for b in range(starts):
                for term in range(terms):
                    partners[f, b, term] += paths[f, a] * (coefficients[a, b, term] + coefficients[b, a, term])
    return partners


@leaf
def _add_pair(sums: Floats, row: int, paths: Floats, partners: Floats, f: int, g: int) -> None:
    """sums[row] += the sum over starts b of paths[g, b] * partners[f, b].

    A node that is paired with itself counts half, since `partners` has both orders of the hands.
    """
    for b in range(unsigned(paths.shape[1])):
        orders = paths[unsigned(g), b] / 2 if f == g else paths[unsigned(g), b]
        if orders:
            for term in range(unsigned(sums.shape[1])):
                sums[unsigned(row), term] += orders * partners[unsigned(f), b, term]


@helper
def _pair_blocks(
    keys: Integers, bounds: Integers, paths: Floats, partners: Floats, is_needed: Flags, slot: int, joint: Joint,
    count: int,
) -> int:  # fmt: skip
    """Pair the nodes of one slot's two blocks, in new rows of `joint` after the first `count`. Returns the count."""
    earlier, later = divmod(slot, len(bounds) - 1)
    table = _empty_table((bounds[earlier + 1] - bounds[earlier]) * (bounds[later + 1] - bounds[later]))
    rows = np.empty(len(table), np.int32)
    for f in range(bounds[earlier], bounds[earlier + 1]):
        for g in range(max(f, bounds[later]), bounds[later + 1]):
            if not (is_needed[unsigned(f)] or is_needed[unsigned(g)]):
                continue
            key = keys[unsigned(f)] + keys[unsigned(g)]
            place = unsigned(_place(table, key))
            if table[place] == _EMPTY:
                table[place], rows[place] = key, count
                joint.terminals[count, 0], joint.terminals[count, 1], joint.slots[count] = f, g, slot
                for term in range(joint.sums.shape[1]):
                    joint.sums[count, term] = 0.0
                count += 1
            _add_pair(joint.sums, rows[place], paths, partners, f, g)
    return count


@helper
def _with_room(joint: Joint, count: int, room: int) -> Joint:
    """A copy of the first `count` rows, with room for `room`."""
    terms = joint.sums.shape[1]
    larger = Joint(np.empty((room, 2), np.int32), np.empty(room, np.int32), np.empty((room, terms)))
    for row in range(count):
        larger.terminals[row, 0], larger.terminals[row, 1] = joint.terminals[row, 0], joint.terminals[row, 1]
        larger.slots[row] = joint.slots[row]
        for term in range(terms):
            larger.sums[row, term] = joint.sums[row, term]
    return larger


@kernel
def pair_up(keys: Integers, bounds: Integers, paths: Floats, coefficients: Floats, is_needed: Flags) -> Joint:
    """Sum paths[f, a] * paths[g, b] * coefficients[a, b] over starts a and b, and terminal nodes f and g of a row.

    `keys` are the nodes' multisets, as numbers that add as the multisets do. `bounds` divides the nodes into blocks. A
    pair is skipped, as it adds nothing, unless one of its nodes `is_needed`.
    """
    blocks, partners, count = len(bounds) - 1, _partners(paths, coefficients), 0
    joint = Joint(np.empty((0, 2), np.int32), np.empty(0, np.int32), np.empty((0, coefficients.shape[2])))
    for earlier in range(blocks):
        for later in range(earlier, blocks):
            most = count + (bounds[earlier + 1] - bounds[earlier]) * (bounds[later + 1] - bounds[later])
            if most > len(joint.slots):
                joint = _with_room(joint, count, 4 * most)
            count = _pair_blocks(keys, bounds, paths, partners, is_needed, earlier * blocks + later, joint, count)
    return Joint(joint.terminals[:count], joint.slots[:count], joint.sums[:count])


@kernel
def joint_cards(joint: Joint, own: Counts, shared: Integers) -> Counts:
    """By kind and row of `joint`: the `shared` cards plus both hands' `own`, with LANES columns to spare."""
    removed = np.zeros((len(own), len(joint.slots) + LANES), np.uint8)
    for kind in range(unsigned(len(own))):
        for row in range(unsigned(len(joint.slots))):
            f, g = unsigned(joint.terminals[row, 0]), unsigned(joint.terminals[row, 1])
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
