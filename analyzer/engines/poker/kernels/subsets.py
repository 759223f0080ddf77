"""Numbering the subsets of a set of cards, and numbering the distinct rows of a table."""

from typing import NamedTuple

from analyzer.jit.bits import lowest_bit
from analyzer.jit.compiler import inlined, kernel
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Indices, Integers

_SCRAMBLE = 0x2545F4914F6CDD1D


class Subsets(NamedTuple):
    """Some subsets of a set of so many cards, the empty one first. Each is an earlier one with a higher card added.

    All the sets of a deck's cards are numbered by their size, and then as their bits compare.
    """

    #: By subset: the earlier one, the place of the added card among the set's, and the subset's size.
    earlier: Integers
    added: Integers
    sizes: Integers
    #: By card and size: what a set's number gains when that card is added to make it so large.
    steps: Integers


@inlined
def number_subsets(subsets: Subsets, cards: int, listed: Integers, numbers: Integers) -> None:
    """Fill `numbers` by subset. `listed` is room for the cards, one by one."""
    count = 0
    while cards:
        listed[count] = lowest_bit(cards)
        cards &= cards - 1
        count += 1
    numbers[0] = 0
    for at in range(1, len(subsets.sizes)):
        numbers[at] = numbers[subsets.earlier[at]] + subsets.steps[listed[subsets.added[at]], subsets.sizes[at]]


@kernel
def number_rows(rows: Indices, known: Indices, count: int, slots: Indices, numbers: Indices) -> int:
    """Give each row its place among the first `count` of `known`, adding those that are new. Returns the new count.

    `slots` is a hash table of those places, with -1 where it is empty. Its size is a power of 2.
    """
    width, last = unsigned(rows.shape[1]), len(slots) - 1
    for row in range(len(rows)):  # Hashing first lets the processor wait for several slots at once.
        scrambled = 0
        for column in range(width):
            scrambled = (scrambled + rows[row, column]) * _SCRAMBLE
        numbers[row] = scrambled >> 32 & last
    for row in range(len(rows)):
        slot = numbers[row]
        while slots[slot] >= 0:
            differs = 0
            for column in range(width):
                differs |= known[slots[slot], column] ^ rows[row, column]
            if not differs:
                break
            slot = slot + 1 & last
        if slots[slot] < 0:
            for column in range(width):
                known[count, column] = rows[row, column]
            slots[slot] = count
            count += 1
        numbers[row] = slots[slot]
    return count
