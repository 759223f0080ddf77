"""The pack that a game is played with."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from analyzer.cards.card import JOKER, SUIT_LETTERS, TEN, Card
from analyzer.cards.notation import Cards, format_cards, parse_cards
from analyzer.support.errors import CardError, ShoeError
from analyzer.support.limits import MOST_CARDS_IN_A_DECK


@dataclass(frozen=True, init=False, repr=False)
class Deck:
    """Any list of cards, in which a rank with no suit stands for all four: `Deck("9 T J Q K A joker")`."""

    cards: tuple[Card, ...]

    STANDARD: ClassVar["Deck"]
    #: No tens. The pictures stay.
    SPANISH: ClassVar["Deck"]
    #: No eights, nines or tens.
    ITALIAN: ClassVar["Deck"]

    def __init__(self, cards: Cards) -> None:
        listed = sorted(_in_every_suit(parse_cards(cards)), key=lambda card: (card.is_joker, card))
        if not 1 <= len(listed) <= MOST_CARDS_IN_A_DECK or all(card.is_joker for card in listed):
            raise ShoeError(
                f"A deck holds 1 to {MOST_CARDS_IN_A_DECK:,} cards, not all jokers. This has {len(listed):,}."
            )
        object.__setattr__(self, "cards", tuple(listed))

    def with_jokers(self, jokers: int) -> "Deck":
        """This deck with so many jokers in all."""
        if jokers not in range(MOST_CARDS_IN_A_DECK + 1):
            raise ShoeError(f"A deck cannot have {jokers!r} jokers. Give a whole number, 0 or more.")
        return Deck([*(card for card in self.cards if not card.is_joker), *[JOKER] * int(jokers)])

    def without(self, cards: Cards) -> "Deck":
        """This deck with no copy of these cards. A rank with no suit takes out all four."""
        unwanted = set(_in_every_suit(parse_cards(cards)))
        return Deck([card for card in self.cards if card not in unwanted])

    @cached_property
    def copies(self) -> Counter[Card]:
        return Counter(self.cards)

    @property
    def has_jokers(self) -> bool:
        return JOKER in self.copies

    def matching(self, card: Card) -> list[Card]:
        """The deck's distinct cards that a card as written could be: with no suit, any of its rank."""
        return [each for each in _in_every_suit([Card(*card)]) if each in self.copies]

    def check_has(self, cards: Iterable[Card]) -> None:
        for card in cards:
            if not self.matching(card):
                raise CardError(f"{self.lack_of(card)} {self._way_out(card)}")

    def lack_of(self, card: Card) -> str:
        """A sentence that says the deck has no such card."""
        return f"This game's deck of {len(self)} cards has no {'ten' if card == Card(TEN) else card}."

    def _way_out(self, card: Card) -> str:
        ranks = [Card(rank) for rank in dict.fromkeys(each.rank for each in self.cards)]
        alike = [rank for rank in ranks if rank.value == card.value and rank.rank != card.rank]
        if alike:
            return f"For a card worth {card.value}, write one of {format_cards(alike)}."
        return f"Its ranks are {format_cards(ranks)}."

    def __len__(self) -> int:
        return len(self.cards)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """A hash of numbers alone. That of a string would differ in a process that unpickles the deck."""
        return hash(tuple((card.rank, *map(ord, card.suit)) for card in self.cards))

    def __repr__(self) -> str:
        return f"Deck({format_cards(self.cards)!r})"


def _in_every_suit(cards: Iterable[Card]) -> list[Card]:
    return [
        Card(card.rank, suit)
        for card in cards
        for suit in ([card.suit] if card.suit or card.is_joker else SUIT_LETTERS)
    ]


Deck.STANDARD = Deck("A 2 3 4 5 6 7 8 9 T J Q K")
Deck.SPANISH = Deck.STANDARD.without("T")
Deck.ITALIAN = Deck.STANDARD.without("8 9 T")
