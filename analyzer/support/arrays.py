"""Names for numpy arrays, by the type of their elements."""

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
