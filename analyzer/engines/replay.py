"""Putting logged rounds through the rules."""

from abc import ABC


class Replay(ABC):
    """Putting logged rounds through the rules."""
