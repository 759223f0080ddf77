"""The lines of multi-play, added up.

Once the deal and the hold are known, the lines are independent. So the generating function of their total is the mean,
over the kinds of deal, of the product of each line's own. A few lines are multiplied out in whole numbers, and many by
a Fourier transform.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.rounds import JointNets, Lines
from analyzer.support.arrays import Floats, Integers
from analyzer.support.numbers import DUST, Number, unit_of

#: The most products for fractions, and the most terms of a transform, which take about a second and about ten.
_MOST_PRODUCTS, _MOST_TERMS = 10_000_000, 1_000_000_000
#: The most totals that a transform may have, and how many of its frequencies are worked on at once.
_MOST_TOTALS, _FREQUENCIES_AT_ONCE = 2**22, 2**7


def two_lines(lines: Lines, *, exact: bool) -> JointNets:
    """The joint distribution of two lines' nets."""
    ways = lines.ways.astype(object)
    counts = (ways.T * lines.deals.astype(object)) @ ways
    pairs = {(lines.nets[first], lines.nets[second]): count for (first, second), count in np.ndenumerate(counts)}
    return JointNets(_chances(pairs, exact), {})


def total_of_lines(lines: Lines, stakes: Sequence[Fraction], *, exact: bool) -> dict[Fraction, Number] | None:
    """The chance of each total, with a line for each stake. It is None if that is too costly even in floats."""
    # Stakes, and nets above the lowest, are whole numbers of the largest units that divide them.
    lowest = min(lines.nets)
    stake_unit, net_unit = unit_of(stakes), unit_of([net - lowest for net in lines.nets])
    multiples = [int(stake / stake_unit) for stake in stakes]
    steps = [int((net - lowest) / net_unit) for net in lines.nets]
    if counts := _multiplied_out(lines, steps, multiples):
        chances = _chances(counts, exact)
    elif not (chances := _transformed(lines, steps, multiples)):
        return None
    least, unit = lowest * sum(stakes), stake_unit * net_unit
    return {least + total * unit: chance for total, chance in chances.items()}


def _chances(counts: dict[Any, int], exact: bool) -> dict[Any, Number]:
    total = sum(counts.values())
    return {key: Fraction(count, total) if exact else count / total for key, count in counts.items() if count}


def _multiplied_out(lines: Lines, steps: Sequence[int], multiples: Sequence[int]) -> dict[int, int] | None:
    """By total: its number of ways, or None if there are too many products to work out."""
    totals, products = {0}, 0
    for multiple in multiples:
        if (products := products + len(totals) * lines.ways.size) > _MOST_PRODUCTS:
            return None
        totals = {total + multiple * step for total in totals for step in steps}
    # By total so far: its ways for each kind of deal.
    ways, so_far = lines.ways.astype(object).T, {0: lines.deals.astype(object)}
    for multiple in multiples:
        following = defaultdict[int, Any](int)
        for total, by_deal in so_far.items():
            for step, of_step in zip(steps, ways, strict=True):
                following[total + multiple * step] += by_deal * of_step
        so_far = following
    return {total: by_deal.sum() for total, by_deal in so_far.items()}


def _transformed(lines: Lines, steps: Sequence[int], multiples: Sequence[int]) -> dict[int, Number]:
    """By total: its chance, down to the transform's rounding. It is empty if that is too much work."""
    if (size := max(steps) * sum(multiples) + 1) > _MOST_TOTALS:
        return {}
    # A hold that cannot draw to the jackpot needs a much shorter transform.
    longest, copies = (np.array(steps) * (lines.ways > 0)).max(axis=1), Counter(multiples)
    if longest.sum() * sum(multiples) * len(copies) // 2 > _MOST_TERMS:
        return {}
    chances, weights = np.zeros(size), lines.deals / lines.deals.sum()
    by_step = lines.ways / lines.ways.sum(axis=1, keepdims=True)
    for step in np.unique(longest).tolist():
        kinds, reach = longest == step, step * sum(multiples) + 1
        chances[:reach] += _mixture(weights[kinds], by_step[kinds], np.array(steps), copies, reach)
    met = np.flatnonzero(chances > DUST)
    return dict(zip(met.tolist(), chances[met].tolist(), strict=True))


def _mixture(weights: Floats, by_step: Floats, steps: Integers, copies: Counter[int], size: int) -> Floats:
    """The chances of the totals below `size`, over some kinds of deal. `copies` counts the lines of each stake."""
    spectrum = []
    for frequencies in np.split(np.arange(size // 2 + 1), range(0, size // 2 + 1, _FREQUENCIES_AT_ONCE)[1:]):
        product: NDArray[Any] = np.ones((len(weights), len(frequencies)), complex)
        for multiple, count in copies.items():
            roots = np.exp(np.outer(steps * multiple, frequencies) % size * (-2j * math.pi / size))
            power = (by_step @ roots.view(float)).view(complex)
            for bit in range(count.bit_length()):  # Squaring is many times quicker than numpy's complex power.
                if bit:
                    power *= power
                if count >> bit & 1:
                    product *= power
        spectrum.append((weights @ product.view(float)).view(complex))
    return np.fft.irfft(np.concatenate(spectrum), size)
