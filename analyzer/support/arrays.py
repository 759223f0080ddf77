"""Names for numpy arrays, by the type of their elements."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]
Counts = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Choices = NDArray[np.int8]
