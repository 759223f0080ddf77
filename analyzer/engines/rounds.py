"""Several bets and boxes that are settled on the same cards."""

from abc import ABC


class JointRounds(ABC):
    """Several bets and boxes that are settled on the same cards."""
