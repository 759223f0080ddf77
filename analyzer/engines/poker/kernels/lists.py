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


class Sample(NamedTuple):
    """The options of some groups of hands. Within a group, the first option that fits a line is the one taken."""

    #: By option: its group, what taking it gives up, and each feature's *term*, which numbers the feature and its value.  # noqa: E501
    groups: Indices
    costs: Floats
    terms: NDArray[np.int16]
    #: The terms of feature f start at `first_terms[f]`.
    first_terms: Integers
    #: By comparison and term: what it costs to say that condition. It is infinite if there are no words for it.
    wording: Floats
    #: The shares of a line's losses that count against it, each of which gives its own best condition.
    cautions: Floats


@inlined
def _add_up(sample: Sample, options: Indices, lines_now: Indices, costs_now: Floats, sums: Floats) -> None:
    """By comparison, term, present line, and gain or loss: what taking these options would change.

    Every option is added under ANY. One that an earlier option of its group would hide is taken off again under
    each comparison, at the term up to which both fit.
    """
    first = 0
    for at in range(len(options)):
        option = options[at]
        group = sample.groups[option]
        first = first if sample.groups[options[first]] == group else at
        change, line = costs_now[group] - sample.costs[option], lines_now[group]
        side, size = (_GAINED, change) if change > 0 else (_LOST, -change)
        for feature in range(sample.terms.shape[1] if size > 0 else 0):
            term = sample.terms[option, feature]
            sums[ANY, term, line, side] += size
            if at > first:
                lowest, highest, is_met = 2**15, -1, False
                for earlier in range(first, at):
                    other = sample.terms[options[earlier], feature]
                    lowest, highest, is_met = min(lowest, other), max(highest, other), is_met or other == term
                sums[AT_LEAST, min(term, highest), line, side] -= size
                sums[AT_MOST, max(term, lowest), line, side] -= size
                sums[EXACTLY, term, line, side] -= size * is_met


@inlined
def _note_best(sample: Sample, running: Floats, comparison: int, term: int, wording: float, best: Floats) -> None:
    """Try the line in each place. There it takes the hands of that line and of all below it."""
    gained = lost = 0.0
    for place in range(len(running) - 1, -1, -1):
        gained, lost = gained + running[place, _GAINED], lost + running[place, _LOST]
        for row in range(len(sample.cautions) if gained > 0 else 0):
            gain = gained - sample.cautions[row] * lost - wording
            if gain > best[row, 0]:
                best[row, 0], best[row, 1], best[row, 2], best[row, 3] = gain, comparison, term, place


@kernel
def best_condition(
    sample: Sample, options: Indices, lines_now: Indices, costs_now: Floats, lines: int, best: Floats
) -> None:
    """For a new line that fits these options: fill each caution's row with the gain, comparison, term and place.

    By group, `lines_now` and `costs_now` give the line that applies without it, and what that gives up.
    """
    sums, running = np.zeros((4, sample.first_terms[-1], lines, 2)), np.empty((lines, 2))
    _add_up(sample, options, lines_now, costs_now, sums)
    for feature in range(len(sample.first_terms) - 1):
        low, end = sample.first_terms[feature], sample.first_terms[feature + 1]
        for comparison in range(ANY):
            running.fill(0.0)
            for step in range(end - low):
                term = end - 1 - step if comparison == AT_LEAST else low + step
                kept = 0.0 if comparison == EXACTLY else 1.0
                for place in range(lines):
                    for side in range(2):
                        added = sums[ANY, term, place, side] + sums[comparison, term, place, side]
                        running[place, side] = kept * running[place, side] + added
                if sample.wording[comparison, term] < np.inf:
                    _note_best(sample, running, comparison, term, sample.wording[comparison, term], best)
            if comparison == AT_LEAST and feature == 0:  # Every option has at least the lowest value.
                _note_best(sample, running, ANY, 0, 0.0, best)


@kernel
def count_outs(tables: HandTables, deck: int, owns: Integers, boards: Integers, outs: Integers) -> None:
    """By position: how many unseen cards would each, alone with the board, beat the player. Like boards come together."""  # noqa: E501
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
