"""What every hold of a hand can draw to, and the best hold.

Let N(S) count the final hands that contain S. Those that contain the held cards K and none of the discards D number the
sum of (-1)^|T| N(K + T) over the subsets T of D. One pass for each card gives that for every hold at once. A hold has a
bit for each card that it keeps, lowest card first.
"""

import numpy as np

from analyzer.engines.poker.kernels.subsets import Subsets, number_subsets
from analyzer.jit.compiler import kernel
from analyzer.support.arrays import Floats, Indices, Integers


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
        counts = draws[at].reshape(holds * width)
        for hold in range(holds - 1):
            for pattern in range(width):
                counts[hold * width + pattern] = containing[classes[numbers[hold]], pattern]
        counts[(holds - 1) * width + patterns[at]] = 1
        run = width
        while run < len(counts):
            for start in range(0, len(counts), 2 * run):
                for place in range(np.uint64(start), np.uint64(start + run)):
                    counts[place] -= counts[place + np.uint64(run)]
            run *= 2


@kernel
def best_holds(endings: Indices, values: Integers, squares: Floats, best: Indices) -> None:
    """By hand: the place of its hold whose ending has the greatest value, and of equal ones the least mean square."""
    for hand in range(len(endings)):
        chosen, top = 0, values[np.uint32(endings[hand, 0])]
        for hold in range(1, endings.shape[1]):
            ending = np.uint32(endings[hand, hold])
            if values[ending] >= top and (values[ending] > top or squares[ending] < squares[endings[hand, chosen]]):
                chosen, top = hold, values[ending]
        best[hand] = chosen
