"""A shoe, prepared for arithmetic in floats or modulo one number.

The weight of a multiset d is the probability of drawing it in one given order from counts n, which add up to N:

    prod(falling(n[r], d[r])) * tail[|d|],    where falling(n, k) = n * (n - 1) * ... * (n - k + 1)

In floats, tail[k] is 1 / falling(N, k). For exact sums every weight is put over the denominator falling(N, depth). Then
tail[k] is falling(N - k, depth - k), and no division is left. Residues are held in doubles, to fit in lanes.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from analyzer.jit.compiler import helper
from analyzer.jit.lanes import add, multiply, multiply_add, multiply_subtract, nearest, subtract
from analyzer.support.arrays import Floats, Integers


class Ring(NamedTuple):
    """A shoe and the arithmetic to use on it. `prepare` makes one."""

    #: By kind: the cards in the shoe, times `unit`.
    counts: Floats
    #: One card, in the unit of `counts`. Floats count in a power of two near 1 / N, so as not to overflow.
    unit: float
    #: What drawing a card takes from the counts: `unit`, or 0 from an infinite shoe.
    step: float
    #: 0 for floats.
    modulus: float
    #: By kind r and number of cards k: falling(n[r], k).
    falling: Floats
    #: By number of cards.
    tail: Floats


@helper
def times_modulo(a: Any, b: Any, modulus: float) -> Any:
    """a * b, exactly, as a residue no larger than the modulus, while |a * b| <= modulus * 2**50."""
    rounded = multiply(a, b)
    quotient = nearest(multiply(rounded, 1.0 / modulus))
    return subtract(multiply_subtract(a, b, rounded), multiply_subtract(quotient, modulus, rounded))


@helper
def reduce_modulo(a: Any, modulus: float) -> Any:
    """A residue of a that is no larger than the modulus, for |a| <= 2**53."""
    return multiply_subtract(nearest(multiply(a, -1.0 / modulus)), modulus, multiply(a, -1.0))


@helper
def times(a: Any, b: Any, modulus: float) -> Any:
    """a * b: in floats if the modulus is 0, and otherwise as a residue."""
    return times_modulo(a, b, modulus) if modulus else multiply(a, b)


@helper
def times_plus(a: Any, b: Any, c: Any, modulus: float) -> Any:
    """a * b + c. The sum is not reduced."""
    return add(times_modulo(a, b, modulus), c) if modulus else multiply_add(a, b, c)


@helper
def reduced(a: Any, modulus: float) -> Any:
    """A residue of a, or a itself if the modulus is 0."""
    return reduce_modulo(a, modulus) if modulus else a


@helper
def prepare(counts: Integers, infinite: bool, modulus: float, depth: int) -> Ring:
    """The tables for the weights of up to `depth` cards. A modulus of 0 asks for floats."""
    size = 0
    for count in counts:
        size += count
    unit = 1.0 if modulus else math.ldexp(1.0, -math.frexp(float(size))[1])
    step = 0.0 if infinite else unit
    scaled = np.empty(len(counts))
    falling = np.empty((len(counts), depth + 1))
    for kind in range(len(counts)):
        scaled[kind] = counts[kind] * unit
        falling[kind, 0] = 1.0
        for removed in range(depth):
            falling[kind, removed + 1] = times(falling[kind, removed], scaled[kind] - removed * step, modulus)
    # Past the end of a short shoe every numerator is 0, so any factor will do: take one card.
    tail = np.empty(depth + 1)
    if modulus:
        tail[depth] = 1.0
        for removed in range(depth - 1, -1, -1):
            tail[removed] = times(tail[removed + 1], max(size - removed * step, unit), modulus)
    else:
        tail[0] = 1.0
        for removed in range(depth):
            tail[removed + 1] = tail[removed] / max(size * unit - removed * step, unit)
    return Ring(scaled, unit, step, modulus, falling, tail)
