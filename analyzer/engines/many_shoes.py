"""One bet on many shoes at once."""

from abc import ABC


class ManyShoes(ABC):
    """One bet on many shoes at once."""
