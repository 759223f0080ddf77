"""For strategy lists: the best further condition for a line, and the dealer's outs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.poker.kernels.hands import HandTables, score_of
from analyzer.jit.bits import lowest_bit
from analyzer.jit.compiler import inlined, kernel
from analyzer.support.arrays import Floats, Indices, Integers

#: How a condition compares a feature with a value. ANY stands for no further condition.
AT_LEAST, AT_MOST, EXACTLY, ANY = range(4)
_GAINED, _LOST = range(2)
#: Gains that differ by less than this are equal.
_ROUNDING = 1e-14
#: The rows of `best_condition`'s answer. A *lead* is a condition that may pay once others are added to it.
GAIN, LEAD = range(2)


class Sample(NamedTuple):
    """The options of some groups of hands. Within a group, the first option that fits a line is the one taken."""

    #: By option: its group, and what taking it gives up.
    groups: Indices
    costs: Floats
    #: By feature and option. Where a group's options differ in a feature, its values are below 64.
    values: NDArray[np.int16]
    #: A *term* numbers a feature and its value. Those of feature f start at `first_terms[f]`.
    first_terms: Integers


class Standing(NamedTuple):
    """By group of hands: the place of the line that applies, and what it gives up."""

    lines: Indices
    costs: Floats


@inlined
def _changes(sample: Sample, options: Indices, now: Standing, kept: Indices, slots: Indices, sizes: Floats) -> int:
    """List the options that would change something, or hide one that would, and return how many there are.

    `slots` numbers the present line and whether it is a gain or a loss, and is inverted after a group's first option.
    """
    count = needed = 0
    last_group = -1
    for option in options:
        group = sample.groups[option]
        count = count if group == last_group else needed
        change = now.costs[group] - sample.costs[option]
        slot = 2 * now.lines[group] + (_GAINED if change > 0 else _LOST)
        kept[count], slots[count], sizes[count] = option, ~slot if group == last_group else slot, abs(change)
        count, last_group = count + 1, group
        needed = count if change != 0 else needed
    return needed


@inlined
def _add_up(values: NDArray[np.int16], options: Indices, slots: Indices, sizes: Floats, sums: Floats) -> None:
    """By comparison, value of one feature, and slot: what taking these options would change.

    Every option is added under ANY. One that an earlier option of its group would hide is taken off again under
    each comparison, at the value up to which both fit.
    """
    lowest = highest = met = 0
    for at in range(len(options)):
        value, slot, size = int(values[options[at]]), slots[at], sizes[at]
        if slot >= 0:
            sums[ANY, value, slot] += size
            lowest, highest, met = value, value, 1 << (value & 63)
        else:
            sums[ANY, value, ~slot] += size
            sums[AT_LEAST, min(value, highest), ~slot] -= size
            sums[AT_MOST, max(value, lowest), ~slot] -= size
            sums[EXACTLY, value, ~slot] -= size * (met >> (value & 63) & 1)
            lowest, highest, met = min(lowest, value), max(highest, value), met | 1 << (value & 63)


@inlined
def _note_best(running: Floats, feature: int, comparison: int, value: int, wording: float, best: Floats) -> None:
    """Try the line in each place. There it takes the hands of that line and of all below it."""
    gained = lost = 0.0
    for place in range(len(running) // 2 - 1, -1, -1):
        gained, lost = gained + running[2 * place + _GAINED], lost + running[2 * place + _LOST]
        for row in range(2 if gained > wording + min(best[GAIN, 0], best[LEAD, 0]) else 0):
            # A lead keeps most of what could be gained, and sheds most of what would be lost, however large that is.
            gain = gained - lost if row == GAIN else gained * np.sqrt(np.sqrt(gained / (gained + abs(lost))))
            if gain - wording > best[row, 0] + _ROUNDING and (row == GAIN or comparison != ANY):
                best[row, 0], best[row, 1] = gain - wording, place
                best[row, 2], best[row, 3], best[row, 4] = feature, comparison, value


@kernel
def best_condition(sample: Sample, options: Indices, now: Standing, lines: int, wording: Floats, best: Floats) -> None:
    """For a new line among so many: fill the rows GAIN and LEAD with the gain, place, feature, comparison and value.

    `options` are those that fit the line so far. By comparison and term, `wording` is what it costs to say a
    condition, and is infinite if there are no words for it. Under ANY it is 0 for each feature that may be used.
    """
    running, sizes = np.empty(2 * lines), np.empty(len(options))
    kept, slots = np.empty(len(options), np.int32), np.empty(len(options), np.int32)
    changing = _changes(sample, options, now, kept, slots, sizes)
    for feature in range(len(sample.first_terms) - 1):
        low, count = sample.first_terms[feature], sample.first_terms[feature + 1] - sample.first_terms[feature]
        if wording[ANY, low] > 0:
            continue
        sums = np.zeros((4, count, 2 * lines))
        _add_up(sample.values[feature], kept[:changing], slots, sizes, sums)
        for comparison in range(ANY):
            running.fill(0.0)
            for step in range(count):
                value = count - 1 - step if comparison == AT_LEAST else step
                carried = 0.0 if comparison == EXACTLY else 1.0
                for slot in range(2 * lines):
                    running[slot] = carried * running[slot] + sums[ANY, value, slot] + sums[comparison, value, slot]
                if wording[comparison, low + value] < np.inf:
                    _note_best(running, feature, comparison, value, wording[comparison, low + value], best)
            if comparison == AT_LEAST:  # Every option has at least the lowest value.
                _note_best(running, feature, ANY, 0, 0.0, best)


@kernel
def count_outs(tables: HandTables, deck: int, owns: Integers, boards: Integers, outs: Integers) -> None:
    """By position: how many unseen cards would each, alone with the board, beat the player.

    Positions with one board must come together.
    """
    with_card = np.zeros(64, np.int32)
    for at in range(len(boards)):
        if at == 0 or boards[at] != boards[at - 1]:
            for card in range(64):
                with_card[card] = score_of(tables, boards[at] | 1 << card) if (deck & ~boards[at]) >> card & 1 else 0
        score, count, own = score_of(tables, boards[at] | owns[at]), 0, owns[at]
        for card in range(64):
            count += with_card[card] > score
        while own:
            count -= with_card[lowest_bit(own)] > score
            own &= own - 1
        outs[at] = count
