"""Poker hands: how they rank, and which of them a line of a paytable is for.

Ranks here are high ranks, from 2 to 14 for the ace.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.cards.notation import Cards, format_cards, parse_cards
from analyzer.support.errors import CardError, GameError, plain_name, suggestion

FIVE_OF_A_KIND, ROYAL_FLUSH, STRAIGHT_FLUSH, FOUR_OF_A_KIND, FULL_HOUSE, FLUSH = (
    "five of a kind", "royal flush", "straight flush", "four of a kind", "full house", "flush"
)  # fmt: skip
STRAIGHT, THREE_OF_A_KIND, TWO_PAIR, PAIR, HIGH_CARD = "straight", "three of a kind", "two pair", "pair", "high card"
LOWEST_RANK, ACE_HIGH = 2, 14
#: A hand's place in the ranking, and then its deciding ranks. The greater wins.
Strength = tuple[int, tuple[int, ...]]

#: By the number of cards in a hand: the usual order of hands, best first.
_USUAL_ORDERS = {
    5: (
        FIVE_OF_A_KIND, ROYAL_FLUSH, STRAIGHT_FLUSH, FOUR_OF_A_KIND, FULL_HOUSE, FLUSH, STRAIGHT, THREE_OF_A_KIND,
        TWO_PAIR, PAIR, HIGH_CARD,
    ),
    4: (FOUR_OF_A_KIND, ROYAL_FLUSH, STRAIGHT_FLUSH, THREE_OF_A_KIND, FLUSH, STRAIGHT, TWO_PAIR, PAIR, HIGH_CARD),
    3: (ROYAL_FLUSH, STRAIGHT_FLUSH, THREE_OF_A_KIND, STRAIGHT, FLUSH, PAIR, HIGH_CARD),
    2: (ROYAL_FLUSH, STRAIGHT_FLUSH, PAIR, STRAIGHT, FLUSH, HIGH_CARD),
}  # fmt: skip
#: By the sizes of a hand's groups of like ranks, largest first and without its single cards.
_OF_GROUPS = {
    (): HIGH_CARD, (2,): PAIR, (2, 2): TWO_PAIR, (3,): THREE_OF_A_KIND, (3, 2): FULL_HOUSE, (4,): FOUR_OF_A_KIND,
    (5,): FIVE_OF_A_KIND,
}  # fmt: skip
#: By hand: those that it always contains, and so must rank above.
_CONTAINS = {
    FIVE_OF_A_KIND: (FOUR_OF_A_KIND,), FOUR_OF_A_KIND: (THREE_OF_A_KIND,), FULL_HOUSE: (THREE_OF_A_KIND, TWO_PAIR),
    THREE_OF_A_KIND: (PAIR,), TWO_PAIR: (PAIR,), PAIR: (HIGH_CARD,), ROYAL_FLUSH: (STRAIGHT_FLUSH,),
    STRAIGHT_FLUSH: (STRAIGHT, FLUSH, HIGH_CARD), FLUSH: (HIGH_CARD,), STRAIGHT: (HIGH_CARD,),
}  # fmt: skip
_NEED_ONE_SUIT = (ROYAL_FLUSH, STRAIGHT_FLUSH, FLUSH)


class MadeHand(NamedTuple):
    """Some ranks, read as one poker hand. The same ranks may make several: a straight is a high card too."""

    #: Its name's place in the ranking, from 0 for the lowest.
    place: int
    #: The ranks that decide between like hands: the main ones, and then the kickers.
    deciding: tuple[int, ...]
    name: str
    ranks: tuple[int, ...]

    @property
    def strength(self) -> Strength:
        return self.place, self.deciding

    @property
    def needs_one_suit(self) -> bool:
        return self.name in _NEED_ONE_SUIT


@dataclass(frozen=True)
class Ranking:
    """How hands of so many `cards` rank. A side that has more cards plays its best."""

    cards: int = 5
    #: The hands' names, best first, if not the usual order. A straight or a flush that is left out does not count.
    order: Sequence[str] = ()
    #: The rank that an ace goes below to make the lowest straight. With None an ace is only high.
    ace_below: Cards | None = "2"

    def __post_init__(self) -> None:
        if self.cards not in list(_USUAL_ORDERS):
            raise GameError(f"A Ranking is of 2 to 5 cards, not {self.cards!r}. More cards are played as their best.")
        usual = _USUAL_ORDERS[self.cards]
        order = [hand_named(name, usual) for name in _listed(self.order)] or list(usual)
        if STRAIGHT_FLUSH in order and ROYAL_FLUSH not in order:
            order.insert(order.index(STRAIGHT_FLUSH), ROYAL_FLUSH)
        order = [*(name for name in usual[:1] if name == FIVE_OF_A_KIND and name not in order), *order]
        order += [] if HIGH_CARD in order else [HIGH_CARD]
        for name in usual:
            if order.count(name) > 1 or (name in _OF_GROUPS.values() and name not in order):
                raise GameError(f"The Ranking's order must name {name!r} once.")
        for at, name in enumerate(order):
            if above := [each for each in _CONTAINS.get(name, ()) if each in order[:at]]:
                raise GameError(
                    f"The Ranking puts {above[0]!r} above {name!r}, which contains it. List the best first."
                )
        lowest = None if self.ace_below is None else read_cards("ace_below", self.ace_below)
        if lowest is not None and (
            len(lowest) != 1 or not LOWEST_RANK <= lowest[0].high_rank < ACE_HIGH - self.cards + 1
        ):
            raise GameError(
                f"The Ranking's ace_below is {self.ace_below!r}. Give the lowest rank, such as '2', or None."
            )
        vars(self).update(order=tuple(order), ace_below=lowest and lowest[0])

    @cached_property
    def lowest_straight(self) -> tuple[int, ...]:
        """The ranks of the straight in which an ace is low, highest first. It is empty if there is none."""
        if not isinstance(self.ace_below, Card):
            return ()
        return ACE_HIGH, *reversed(range(self.ace_below.rank, self.ace_below.rank + self.cards - 1))

    def every_hand(self) -> Iterator[MadeHand]:
        """All that up to `cards` ranks can make. The short ones are for a side that has not had all its cards."""
        for size in range(self.cards + 1):
            for ranks in combinations_with_replacement(range(ACE_HIGH, LOWEST_RANK - 1, -1), size):
                yield from self.hands_of(ranks)

    def hands_of(self, ranks: tuple[int, ...]) -> Iterator[MadeHand]:
        """What these ranks, highest first, make with every card used. Those that need one suit are included."""
        deciding, sizes = zip(*Counter(ranks).most_common(), strict=True) if ranks else ((), ())
        made = {_OF_GROUPS[tuple(size for size in sizes if size > 1)]: deciding}
        if len(deciding) == self.cards:
            made[FLUSH] = ranks
            if ranks[0] - ranks[-1] == self.cards - 1 or ranks == self.lowest_straight:
                top = ranks[1] if ranks == self.lowest_straight else ranks[0]
                made |= dict.fromkeys([STRAIGHT, STRAIGHT_FLUSH, *[ROYAL_FLUSH] * (top == ACE_HIGH)], (top,))
        for name, deciding in made.items():
            if name in self.order:
                yield MadeHand(len(self.order) - 1 - self.order.index(name), deciding, name, ranks)

    def least(self, hand: Cards) -> Strength:
        """The strength of the lowest hand that has this name, or these cards: "straight", "4 4" or "A K"."""
        if isinstance(hand, str) and plain_name(hand) in _USUAL_ORDERS[5]:
            return len(self.order) - 1 - self.order.index(hand_named(hand, self.order)), ()
        cards = read_cards("lowest hand", hand)
        if not 1 <= len(cards) <= self.cards or any(card.is_joker for card in cards):
            raise GameError(f"{hand!r} is no hand of up to {self.cards} cards. Give one like 'Q', '4 4' or 'straight'.")
        is_suited = len({card.suit for card in cards}) == 1 and bool(cards[0].suit)
        hands = self.hands_of(tuple(sorted((card.high_rank for card in cards), reverse=True)))
        return max(each.strength for each in hands if is_suited or not each.needs_one_suit)


@dataclass(frozen=True)
class Line:
    """A line of a paytable that a hand's name alone does not describe. Every condition that is given must hold."""

    name: str
    #: The hand's name, such as "four of a kind". By default it is the line's own, if that is the name of a hand.
    hand: str | None = None
    _: KW_ONLY
    #: The ranks that its main cards may have: those of a pair or a set, or the top card of any other hand.
    of: Cards = ()
    #: The ranks that its next card may have: the highest kicker, or the pair of a full house.
    kicker: Cards = ()
    #: The lowest hand that will do, as its name or its cards.
    at_least: Cards | None = None
    #: True if it must use no wild card, and False if it must use one.
    natural: bool | None = None
    #: Cards that the player must have, each as itself and not for what it stands for.
    holding: Cards = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.strip()):
            raise GameError(f"A Line starts with its name, and {self.name!r} is none.")
        vars(self).update({part: read_cards(part, getattr(self, part)) for part in ("of", "kicker", "holding")})
        if not isinstance(self.at_least, str | None):
            vars(self)["at_least"] = format_cards(read_cards("at_least", self.at_least))
        is_described = self.holding or self.at_least is not None
        if self.hand is not None or plain_name(self.name) in _USUAL_ORDERS[5] or not is_described:
            vars(self)["hand"] = hand_named(self.hand or self.name, _USUAL_ORDERS[5])

    def among(self, hands: Sequence[MadeHand], ranking: Ranking) -> list[int]:
        """The places of those `hands` that the line is for, if `natural` and `holding` are met too."""
        places = [at for at, each in enumerate(hands) if self.hand in (None, each.name)]
        if self.at_least is not None:
            least = ranking.least(self.at_least)
            places = [at for at in places if hands[at].strength >= least]
        for position, cards in enumerate(map(parse_cards, (self.of, self.kicker))):
            if wanted := {(card.high_rank,) for card in cards}:
                places = [at for at in places if hands[at].deciding[position : position + 1] in wanted]
        return places


def hand_named(name: object, known: Sequence[str]) -> str:
    """The usual spelling of a hand's name, which must be one of `known`."""
    if (plain := str(name)) not in known and (plain := plain_name(plain)) not in known:
        raise GameError(f"{name!r} is no hand here. {suggestion(plain, known)} For any other line, give a Line.")
    return plain


def read_cards(what: str, cards: Cards) -> tuple[Card, ...]:
    """Cards that a rule sheet names. A slip is the sheet's fault, and not the user's."""
    if cards in ((), ""):
        return ()
    try:
        return parse_cards(cards)
    except CardError as error:
        raise GameError(f"The rule sheet's {what} cannot be {cards!r}: {error}") from None


def _listed(names: Sequence[str]) -> Sequence[str]:
    return names.split(",") if isinstance(names, str) else names
