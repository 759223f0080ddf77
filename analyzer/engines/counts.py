"""Values given a running count."""

from abc import ABC


class CountValues(ABC):
    """Values given a running count."""
