"""From the nets of outcomes to the values of endings, and from the deals of endings to those of outcomes.

Ending e has `counts[e, j]` of the outcome `first_outcomes[e] + j`.
"""

from analyzer.jit.compiler import kernel
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Indices, Integers


@kernel
def value_endings(first_outcomes: Integers, counts: Indices, nets: Integers, values: Integers) -> None:
    for ending in range(len(counts)):
        value, first = 0, unsigned(first_outcomes[ending])
        for outcome in range(unsigned(counts.shape[1])):
            value += counts[ending, outcome] * nets[first + outcome]
        values[ending] = value


@kernel
def tally_outcomes(first_outcomes: Integers, counts: Indices, deals: Integers, totals: Integers) -> None:
    for ending in range(len(counts)):
        if deals[ending]:
            for outcome in range(counts.shape[1]):
                totals[first_outcomes[ending] + outcome] += deals[ending] * counts[ending, outcome]
