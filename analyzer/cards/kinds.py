"""Which cards a bet tells apart.

Cards that it does not tell apart are of one kind: in blackjack, all sixteen ten-valued cards. A game names a way to
sort cards (`Kinds` or `OwnKinds`), and that applied to a deck is a `Partition`. Engines count a shoe by kind.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property

from analyzer.cards.card import JOKER, SUIT_LETTERS, TEN, Card
from analyzer.cards.deck import Deck
from analyzer.cards.notation import Cards, format_cards, parse_cards
from analyzer.support.errors import CardError


@dataclass(frozen=True)
class OwnKinds:
    """A game's own way to sort cards into kinds: those with equal keys are alike."""

    key: Callable[[Card], Hashable]

    def of(self, deck: Deck) -> "Partition":
        return Partition.by(self.key, deck, is_usual=False)


class Kinds(Enum):
    """The three usual ways to sort cards, and to list a shoe's counts. Each value is the number of kinds."""

    VALUES = 10
    RANKS = 13
    CARDS = 52

    @staticmethod
    def by(key: Callable[[Card], Hashable]) -> OwnKinds:
        """Any other way to sort cards: those for which `key` gives the same are of one kind."""
        return OwnKinds(key)

    def with_suits(self, cards: Cards) -> OwnKinds:
        """These kinds, with each that one of `cards` belongs to divided further by suit."""
        suited = {self._key(card) for card in parse_cards(cards)}
        return OwnKinds(lambda card: (self._key(card), card.suit if self._key(card) in suited else ""))

    @property
    def cards(self) -> tuple[Card, ...]:
        """One card of each kind, in the order of a shoe's counts."""
        return _cards(self.value)

    def index(self, card: Card) -> int:
        """The position of the card's kind. CARDS needs the suit. Jokers come after all the others."""
        if card.is_joker:
            return self.value
        if self is Kinds.CARDS:
            return 13 * SUIT_LETTERS.index(card.suit) + card.rank - 1
        return min(card.rank, self.value) - 1

    def of(self, deck: Deck) -> "Partition":
        return _usual_partition(self, deck)

    def _key(self, card: Card) -> Hashable:
        return card if self is Kinds.CARDS else self.index(card)


@cache
def _cards(kinds: int) -> tuple[Card, ...]:
    if kinds == Kinds.CARDS.value:
        return tuple(Card(rank, suit) for suit in SUIT_LETTERS for rank in range(1, 14))
    return tuple(Card(rank) for rank in range(1, kinds + 1))


@cache
def _usual_partition(kinds: Kinds, deck: Deck) -> "Partition":
    return Partition.by(kinds.index, deck, is_usual=True, order=kinds.index)


@dataclass(frozen=True)
class Partition:
    """The cards of one deck, sorted into kinds. A kind is an index into `members`, which lists its cards."""

    deck: Deck
    members: tuple[tuple[Card, ...], ...]
    #: Whether it is one of the three `Kinds`.
    is_usual: bool = field(compare=False)

    @classmethod
    def by(
        cls, key: Callable[[Card], Hashable], deck: Deck, *, is_usual: bool, order: Callable[[Card], int] | None = None
    ) -> "Partition":
        """The partition in which cards with equal keys are of one kind. `order` sorts the cards first."""
        alike = defaultdict(list)
        for card in sorted(deck.copies, key=order) if order else deck.copies:
            alike[key(card)].append(card)
        return cls(deck, tuple(map(tuple, alike.values())), is_usual)

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        """The card that stands for each kind, with no suit where any will do."""
        return tuple(self._standing_for(kind) for kind in range(len(self)))

    @cached_property
    def with_lacking(self) -> tuple[Card, ...]:
        """The card that stands for each kind, and then every card that a log could name and the deck lacks."""
        every = (*Kinds.RANKS.cards, *Kinds.CARDS.cards, JOKER)
        return (*self.cards, *(card for card in every if not self.matching(card)))

    def _standing_for(self, kind: int) -> Card:
        """A kind of pictures goes by its highest card, and any other by its lowest."""
        first, last = self.members[kind][0], self.members[kind][-1]
        card = last if first.rank > TEN else first
        return card if self.tells_suit(kind) else Card(card.rank)

    def tells_suit(self, kind: int) -> bool:
        """Whether knowing that a card is of this kind says anything about its suit."""
        members = self.members[kind]
        is_alone = len(members) == 1 and members != (JOKER,)
        return is_alone or any(len(self.matching(Card(card.rank))) > 1 for card in members)

    def matching(self, card: Card) -> tuple[int, ...]:
        """The kinds that a card as written could be. There are none if the deck lacks it."""
        return self._kinds_by_spelling.get(card, ())

    def standing_for(self, card: Card) -> tuple[int, ...]:
        """The kinds that a card named in the rules could be. In a deck with no tens, T is any picture."""
        rank, suit = card
        if rank != TEN or self.matching(card):
            return self.matching(card)
        return tuple(sorted({kind for picture in (11, 12, 13) for kind in self.matching(Card(picture, suit))}))

    def meant_by(self, card: Card) -> list[Card]:
        """The deck's cards that the rules mean by naming this one. T takes in the pictures that are of its kind."""
        if card.rank != TEN:
            return self.deck.matching(card)
        alike = (each for kind in self.standing_for(card) for each in self.members[kind])
        return [each for each in alike if each.value == TEN and card.suit in ("", each.suit)]

    def divided(self, attributes: Mapping[tuple[Card, ...], Iterable[str]]) -> "Partition":
        """A finer partition. `attributes` gives, by a kind's members, the attributes of `Card` to divide it by."""

        def key(card: Card) -> Hashable:
            kind = self.index(card)
            return kind, *(getattr(card, name) for name in sorted(attributes.get(self.members[kind], ())))

        return Partition.by(key, self.deck, is_usual=False, order=self.index)

    def index(self, card: Card) -> int:
        """The one kind that a card as written is of. Raises a CardError if it needs a suit, or is not in the deck."""
        kinds = self.matching(card)
        if len(kinds) != 1:
            self.deck.check_has([card])
            raise CardError(f"This bet needs the suit of {card}. Write it as {card}s or {card}♠.")
        return kinds[0]

    @cached_property
    def _kinds_by_spelling(self) -> dict[Card, tuple[int, ...]]:
        kinds = defaultdict(set)
        for kind, members in enumerate(self.members):
            for card in members:
                kinds[card].add(kind)
                kinds[Card(card.rank)].add(kind)
        return {card: tuple(sorted(some)) for card, some in kinds.items()}

    @cached_property
    def needs(self) -> Kinds:
        """The shortest list of a shoe's counts (10, 13 or 52) from which the counts of these kinds follow."""
        return next(layout for layout in Kinds if self._is_settled_by(layout))

    def _is_settled_by(self, layout: Kinds) -> bool:
        """Whether the cards that `layout` counts together are always of one kind here."""
        pairs = {(layout.index(card), self.index(card)) for card in self.deck.copies}
        return len(pairs) == len(dict(pairs))

    def places_in(self, layout: Kinds) -> Sequence[int | None]:
        """The kind of each of the counts that `layout` lists, then that of jokers. None where the deck has none."""
        return self._places[layout]

    @cached_property
    def _places(self) -> dict[Kinds, list[int | None]]:
        kinds = {layout: {layout.index(card): self.index(card) for card in self.deck.copies} for layout in Kinds}
        return {layout: [kinds[layout].get(place) for place in range(layout.value + 1)] for layout in Kinds}

    @property
    def in_words(self) -> str:
        """What must be known of the shoe, for a message: "values", "ranks", "cards" or "suits"."""
        return "suits" if self.needs is Kinds.CARDS and not self.is_usual else self.needs.name.lower()

    def stand_ins(self) -> Iterable[str]:
        """A sentence for each kind whose one card, shown in output, would not be taken to mean all its members."""
        for kind, (card, members) in enumerate(zip(self.cards, self.members, strict=True)):
            if len(members) > 1 and (card.suit or len({each.value for each in members}) > 1):
                shown = members if self.tells_suit(kind) else dict.fromkeys(Card(each.rank) for each in members)
                yield f"{card} stands for any of {format_cards(shown)}, which this bet does not tell apart."
