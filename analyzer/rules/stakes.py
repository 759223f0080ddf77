"""What is bet in a round: which bets, for how much, and at how many boxes."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

#: By the bet's name: its stake.
Box = Mapping[str, Fraction]


class Staked(NamedTuple):
    """The boxes of a round, with their stakes. Every box has the same bets, in the same order."""

    boxes: tuple[Box, ...]
    #: The `stakes` argument as it was given, one for each box. It is empty if only a wager was given.
    stakes: tuple[Fraction, ...] = ()
    #: Whether a wager named the bets. If not, there is just one bet.
    is_wager: bool = False

    @property
    def bets(self) -> list[str]:
        return list(self.boxes[0])

    @property
    def amounts(self) -> list[list[Fraction]]:
        """By box and bet: its stake."""
        return [list(box.values()) for box in self.boxes]

    @property
    def totals(self) -> list[Fraction]:
        """By bet: its stakes at all the boxes."""
        return [sum((box[name] for box in self.boxes), Fraction(0)) for name in self.bets]

    def with_first(self, bet: str) -> "Staked":
        """The same stakes with this bet before the others, if it is made."""
        names = sorted(self.bets, key=lambda name: name != bet)
        return self._replace(boxes=tuple({name: box[name] for name in names} for box in self.boxes))
