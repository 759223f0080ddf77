"""What every hold of a hand can draw to, and the best hold.

Let N(S) count the final hands that contain S. Those that contain the held cards K and none of the discards D number the
sum of (-1)^|T| N(K + T) over the subsets T of D. One pass for each card gives that for every hold at once. A hold has a
bit for each card that it keeps, lowest card first.
"""

import numpy as np

from analyzer.engines.poker.kernels.subsets import Subsets, number_subsets
from analyzer.jit.compiler import kernel
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Floats, Indices, Integers

HOLD_BITS, _HOLD_MASK, _LOWEST = 7, 2**7 - 1, -(2**63)


@kernel
def count_containing(
    subsets: Subsets, classes: Indices, hands: Integers, weights: Integers, patterns: Integers, totals: Integers
) -> None:
    """Add each final hand's weight to `totals`, by the class of each smaller set within it and by its pattern."""
    listed, numbers = np.empty(8, np.int64), np.empty(len(subsets.sizes), np.int64)
    for at in range(len(hands)):
        number_subsets(subsets, hands[at], listed, numbers)
        for subset in range(len(numbers)):
            totals[classes[numbers[subset]], patterns[at]] += weights[at]


@kernel
def count_draws(
    subsets: Subsets, classes: Indices, containing: Indices, hands: Integers, patterns: Integers, draws: Indices
) -> None:
    """Fill `draws`, which starts at 0, by hand, hold and pattern. `patterns` are those of the hands as they stand."""
    listed, numbers = np.empty(8, np.int64), np.empty(len(subsets.sizes), np.int64)
    _, holds, width = draws.shape
    for at in range(len(hands)):
        number_subsets(subsets, hands[at], listed, numbers)
        for hold in range(holds - 1):
            subset = unsigned(classes[numbers[hold]])
            for pattern in range(unsigned(width)):
                draws[at, hold, pattern] = containing[subset, pattern]
        draws[at, holds - 1, patterns[at]] = 1
        counts, run = draws[at].reshape(holds * width), width
        while run < len(counts):
            for start in range(0, len(counts), 2 * run):
                for place in range(unsigned(start), unsigned(start + run)):
                    counts[place] -= counts[place + unsigned(run)]
            run *= 2


@kernel
def best_holds(
    endings: Indices, values: Integers, counts: Indices, squares: Floats, holds: Indices, held: Indices
) -> None:
    """By hand: the place of the hold whose ending has the greatest value, and that ending.

    Of equal holds it is the first with the least mean square. `squares` are those of the nets, by pattern.
    """
    for hand in range(len(endings)):
        # With a hold's place in the low bits of its value, two maxima give the first and the last of the best.
        first = last = _LOWEST
        for hold in range(endings.shape[1]):
            value = values[np.uint32(endings[hand, hold])] << HOLD_BITS
            first, last = max(first, value | _HOLD_MASK - hold), max(last, value | hold)
        best, least = _HOLD_MASK - (first & _HOLD_MASK), np.inf
        if best != last & _HOLD_MASK:
            for hold in range(best, (last & _HOLD_MASK) + 1):
                if values[endings[hand, hold]] == first >> HOLD_BITS:
                    square = 0.0
                    for pattern in range(len(squares)):
                        square += counts[endings[hand, hold], pattern] * squares[pattern]
                    if square < least:
                        best, least = hold, square
        holds[hand], held[hand] = best, endings[hand, best]
