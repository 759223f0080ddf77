"""Refusing a bet that is too large, soon and with its cause."""

from analyzer.cards.kinds import Kinds, Partition
from analyzer.support.errors import GameError

#: Work is not foreseen until this much of it has been done, which takes a second or two.
_FORESEEN_FROM = 250_000
#: Later cards often lead to states that earlier ones did, so a forecast must pass the limit by this factor.
_MARGIN = 3
#: While a draw is still at its first card, all its others are taken to add this many times that card's work.
_OTHER_CARDS = 5


class TooLargeError(GameError):
    """The rules go past a limit on size."""


def too_large(kinds: Partition, cause: str, way_out: str = "") -> GameError:
    fewer = "Tell fewer kinds of card apart" if len(kinds) > Kinds.VALUES.value else "Deal fewer cards"
    if kinds.needs is Kinds.CARDS:
        fewer += " (Kinds.RANKS, or with_suits for just the cards that need it)"
    poker = " Games in which both sides make poker hands are beyond this solver." if len(kinds) > 40 else ""
    way_out = f", or {way_out}" if way_out else ""
    return TooLargeError(f"The bet is too large: with {len(kinds)} kinds of card, {cause}. {fewer}{way_out}.{poker}")


def too_many_ways(kinds: Partition) -> GameError:
    cause = "too many different hands each tell the house's outcomes apart in their own way"
    return too_large(kinds, cause, "give the house fewer outcomes")


class Work:
    """A count of some work in unfolding the rules, which can tell early that it is bound to pass its limit."""

    def __init__(self, most: int) -> None:
        self.most, self.done = most, 0

    def is_hopeless(self, before_cards: list[int], cards_left: int, *, is_in_first_card: bool = False) -> bool:
        """`before_cards` has what was `done` before each card so far of one draw."""
        if self.done < _FORESEEN_FROM or len(before_cards) < 2:
            return False
        each = min(self.done - before_cards[-1], before_cards[-1] - before_cards[-2])
        forecast = (self.done + each * cards_left) * (1 + _OTHER_CARDS if is_in_first_card else 1)
        return forecast > _MARGIN * self.most
