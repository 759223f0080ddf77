"""Dealing rounds of a bet: at random, or stacked to test every rule."""

from abc import ABC


class Dealing(ABC):
    """Dealing rounds of a bet: at random, or stacked to test every rule."""
