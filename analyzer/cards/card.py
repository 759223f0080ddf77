"""A card."""

from typing import NamedTuple

ACE = 1
TEN = 10
RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "cdhs"


class Card(NamedTuple):
    """A rank from 1 (ace) to 13 (king), with a suit (c, d, h or s) where it is known. A joker's rank is 0."""

    rank: int
    suit: str = ""

    @property
    def value(self) -> int:
        """1 for an ace, 10 for a ten or a picture, else the face."""
        return min(self.rank, TEN)

    @property
    def high_rank(self) -> int:
        """The rank with aces high: 2 to 14."""
        return 14 if self.rank == ACE else self.rank

    @property
    def is_joker(self) -> bool:
        return self.rank == 0

    def __str__(self) -> str:
        return "Joker" if self.is_joker else RANK_LETTERS[self.rank - 1] + self.suit


JOKER = Card(0)
