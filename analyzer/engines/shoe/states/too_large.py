"""Refusing a bet that is too large to solve, early and with its cause."""

from collections import Counter
from collections.abc import Iterable

from analyzer.cards.kinds import Kinds, Partition
from analyzer.engines.shoe.states.table import StateTable
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_LINES_OF_ALL_HOUSES

#: No forecast is made until this much work has been done, which takes a second or two.
FORECAST_FROM = 250_000
#: Later cards often lead to states that earlier ones did, so a forecast must pass the limit by this factor.
_MARGIN = 3
#: While a deal is still at its first card, all its other cards are taken to add this many times that card's work.
_OTHER_CARDS = 5
#: A bet with more kinds than this follows the suit of nearly every card, as the rules of poker hands do.
_MOST_KINDS_BESIDES_POKER = 40


class TooLargeError(GameError):
    """The rules go past a limit on size."""


def too_large(kinds: Partition, cause: str, way_out: str = "") -> GameError:
    """The refusal. It always advises fewer cards or fewer kinds, and `way_out` is any further advice."""
    fewer = "Tell fewer kinds of card apart" if len(kinds) > Kinds.VALUES.value else "Deal fewer cards"
    if kinds.needs is Kinds.CARDS:
        fewer += " (Kinds.RANKS, or with_suits for just the cards that need it)"
    may_be_poker = len(kinds) > _MOST_KINDS_BESIDES_POKER
    poker = " Write a game of poker hands with the poker kit, as a PokerSheet." if may_be_poker else ""
    way_out = f", or {way_out}" if way_out else ""
    return TooLargeError(f"The bet is too large: with {len(kinds)} kinds of card, {cause}. {fewer}{way_out}.{poker}")


def too_many_ways(kinds: Partition) -> GameError:
    """The refusal for a bet in which the house's play would have to be worked out anew for too many hands."""
    cause = "too many different hands each tell the house's outcomes apart in their own way"
    return too_large(kinds, cause, "give the house fewer outcomes")


def check_passes_over_house(table: StateTable, houses: Iterable[int]) -> None:
    """Refuse a bet if it would take too long to go through the house's play once from each of these states."""
    states = sum(passes * len(table.below(house)) for house, passes in Counter(houses).items())
    if states * len(table.kinds) > MOST_LINES_OF_ALL_HOUSES:
        raise too_many_ways(table.kinds)


class Work:
    """A count of one sort of work in unfolding the rules, which can tell early that it is bound to pass its limit."""

    def __init__(self, most: int) -> None:
        self.most, self.done = most, 0

    def is_hopeless(self, to_come: int, *, is_in_first_card: bool = False) -> bool:
        """Whether the work `to_come` from the rest of one deal's cards would take the count far past its limit.

        `is_in_first_card` says that an earlier deal has yet to finish its first card.
        """
        forecast = (self.done + to_come) * (1 + _OTHER_CARDS if is_in_first_card else 1)
        return self.done >= FORECAST_FROM and forecast > _MARGIN * self.most
