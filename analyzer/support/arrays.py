"""Names for numpy arrays, by the type of their elements, and a few operations that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]
#: Whole numbers of any width.
Whole = NDArray[np.integer[Any]]
Counts = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Choices = NDArray[np.int8]


def sums_by(places: Whole, amounts: Floats, size: int = 0) -> Floats:
    """By place, up to at least `size`: the sum of the amounts that have it."""
    return np.asarray(np.bincount(places, amounts, size), np.float64)


def narrowed(numbers: Whole) -> Whole:
    """The same numbers, in the narrowest signed type that holds them."""
    return numbers.astype(np.min_scalar_type(min(int(numbers.min(initial=0)), -1 - int(numbers.max(initial=0)))))


def starts_of_runs(sizes: Whole) -> Integers:
    """Where each of some runs starts, if runs of these sizes are laid end to end."""
    return np.cumsum(sizes, dtype=np.int64) - sizes


def ranges(sizes: Whole, starts: Whole | int = 0) -> Integers:
    """`range(start, start + size)` for each size and its start, end to end."""
    numbers = np.repeat(starts - starts_of_runs(sizes), sizes)
    numbers += np.arange(len(numbers))
    return numbers


def sorted_with_order(keys: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """These whole numbers, none negative, in order; and the index that each had. Equal ones keep their order."""
    bits = len(keys).bit_length()
    if keys.dtype != np.int64 or int(keys.max(initial=0)) >> 63 - bits:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # Sorting numbers is several times as fast as sorting indices by them, so each carries its index in its low bits.
    packed = keys << bits
    packed += np.arange(len(keys))
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1


def ranked(keys: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """As `numpy.unique` with `return_inverse`, in a third of its time. The keys are whole numbers, none negative."""
    in_order, order = sorted_with_order(keys)
    is_first = np.ones(len(keys), bool)
    np.not_equal(in_order[1:], in_order[:-1], out=is_first[1:])
    firsts = np.flatnonzero(is_first)
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = np.cumsum(is_first, dtype=np.int64) - 1
    return in_order[firsts], ranks
