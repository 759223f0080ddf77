"""Many short texts at once, each made of a few known words, as the cells of a log's column are."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analyzer.support.arrays import Indices

#: In place of a word's number, where a row has fewer words than others.
NO_WORD = -1


class Phrases(NamedTuple):
    """A text for each row, which is some of the `words` with spaces between them."""

    words: Sequence[str]
    #: The rows' words end to end, as places in `words`.
    numbers: NDArray[np.integer[Any]]
    #: By row: where its numbers start. One more entry says where the last row's end.
    starts: Indices

    @classmethod
    def of_rows(cls, words: Sequence[str], rows: NDArray[np.integer[Any]]) -> Self:
        """From a row of numbers for each text, of which any may be NO_WORD."""
        is_word, starts = rows != NO_WORD, np.zeros(len(rows) + 1, np.int32)
        starts[1:] = is_word.sum(axis=1).cumsum()
        return cls(words, rows[is_word], starts)
