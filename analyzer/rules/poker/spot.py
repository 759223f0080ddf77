"""What a strategy function is shown in a game of poker hands."""

from collections.abc import Mapping
from fractions import Fraction

from analyzer.cards.card import Card


class PokerSpot(tuple[Card, ...]):
    """The player's own cards, with all else that he knows. Each seat's cards are highest first."""

    community: tuple[Card, ...]
    #: Those that are face up.
    dealer: tuple[Card, ...]
    #: Those that are allowed. There are none at a draw, where the function returns the cards to hold.
    actions: tuple[str, ...]
    #: By wager: what is on it so far, in initial bets.
    stakes: Mapping[str, Fraction | int]

    @property
    def player(self) -> tuple[Card, ...]:
        return tuple(self)
