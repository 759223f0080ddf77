"""The cards that a round is dealt from."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache
from numbers import Real
from typing import Any

from analyzer.cards.card import JOKER, TEN, Card
from analyzer.cards.columns import card_places
from analyzer.cards.deck import Deck
from analyzer.cards.kinds import Kinds, OwnKinds, Partition
from analyzer.cards.notation import Cards, format_cards, parse_cards
from analyzer.support.errors import CallError, ShoeError, counted
from analyzer.support.files.frames import is_table, names_of, values_of
from analyzer.support.limits import MOST_DECKS

MOST_CARDS = len(Deck.STANDARD) * MOST_DECKS
_SIZES = [layout.value for layout in Kinds]
#: The ways to list a shoe's counts, for messages.
WAYS_TO_LIST_COUNTS = (
    "10 counts (A, 2 to 9, then all ten-valued cards), 13 (A to K) or 52 (A to K of clubs, diamonds, hearts, spades)"
)


@dataclass(frozen=True, init=False)
class Shoe:
    """Counts of cards, less those that have been seen. Make one with `decks` or `from_counts`."""

    #: 10, 13 or 52 counts, and one more if the deck has jokers.
    before_seen: tuple[int, ...]
    seen: tuple[Card, ...] = ()
    #: Drawing from an infinite shoe changes nothing; its counts are proportions.
    infinite: bool = False
    deck: Deck = field(default=Deck.STANDARD, repr=False)
    #: It was asked for as so many decks without saying which, so each game fills it with its own deck.
    takes_any_deck: bool = field(default=False, repr=False, compare=False)

    def __init__(
        self,
        before_seen: Sequence[int] = (),
        seen: Sequence[Card] = (),
        infinite: bool = False,
        deck: Deck = Deck.STANDARD,
        takes_any_deck: bool = False,
        **unknown: object,
    ) -> None:
        jokers = 1 if _checked(deck).has_jokers else 0
        counts = list(map(_whole_number, before_seen)) if isinstance(before_seen, Iterable) else []
        is_counts = len(counts) - jokers in _SIZES and all(count is not None and count >= 0 for count in counts)
        is_cards = isinstance(seen, tuple | list) and all(isinstance(card, Card) for card in seen)
        if unknown or not (is_counts and is_cards):
            raise CallError(
                "Shoe(...) is not how a shoe is made. Use Shoe.decks(n) or Shoe.from_counts(counts), and then "
                ".without(cards) for the cards seen."
            )
        vars(self).update(before_seen=tuple(counts), seen=tuple(seen), infinite=bool(infinite))
        vars(self).update(deck=deck, takes_any_deck=takes_any_deck)

    @classmethod
    def decks(cls, decks: float | str, deck: Deck | None = None) -> "Shoe":
        """A fresh shoe of whole decks, or an infinite one for `math.inf` or "inf".

        Unless a `deck` is given, each game that uses the shoe fills it with its own.
        """
        infinite = str(decks).strip().lower() in ("inf", "infinite", "infinity", "∞")
        number = 1 if infinite else _whole_number(decks)
        if number is None or not 1 <= number <= MOST_DECKS:
            raise ShoeError(
                f"The number of decks must be a whole number from 1 to {MOST_DECKS:,}, or inf, not {decks!r}."
            )
        used = Deck.STANDARD if deck is None else _checked(deck)
        counts = tuple(number * copies for copies in _counts_of(used, Kinds.CARDS))
        return cls(counts, infinite=infinite, deck=used, takes_any_deck=deck is None)

    @classmethod
    def from_counts(cls, counts: Iterable[int] | Mapping[Any, int] | str, deck: Deck = Deck.STANDARD) -> "Shoe":
        """A shoe of 10, 13 or 52 counts, as numbers or as text. If the deck has jokers, their count may follow.

        A mapping, or a Series whose index names the cards, is read by its names.
        """
        items = _listed(counts, _checked(deck))
        if deck.has_jokers and len(items) in _SIZES:
            items.append(0)
        size = len(items) - 1 if deck.has_jokers else len(items)
        if size not in _SIZES:
            jokers = ", and then the count of jokers" if deck.has_jokers else ""
            raise ShoeError(f"The shoe has {counted(len(items), 'count')}. Give {WAYS_TO_LIST_COUNTS}{jokers}.")
        numbers = []
        for card, item in zip((*Kinds(size).cards, JOKER), items, strict=False):
            number = _whole_number(item)
            if number is None or number < 0:
                raise ShoeError(f"The shoe's count of {card} is '{item}'. Give a whole number, 0 or more.")
            numbers.append(number)
        if not 1 <= sum(numbers) <= MOST_CARDS:
            raise ShoeError(f"The shoe holds {sum(numbers):,} cards. Give it 1 to {MOST_CARDS:,}.")
        shoe = cls(tuple(numbers), deck=deck)
        shoe._check_is_of(deck)
        return shoe

    def without(self, cards: Cards) -> "Shoe":
        """This shoe with some cards seen, and so out of it."""
        cards = parse_cards(cards)
        self.deck.check_has(cards)
        shoe = replace(self, seen=self.seen + cards)
        shoe._check_holds_seen()
        return shoe

    def for_deck(self, deck: Deck) -> "Shoe":
        """This shoe as a game that is played with `deck` deals it. A card that the deck lacks is a ShoeError."""
        if deck == self.deck:
            return self
        if self.takes_any_deck:
            return replace(Shoe.decks(self.deck_count or 0, deck), takes_any_deck=True).without(self.seen)
        self._check_is_of(deck)
        if self.deck != Deck.STANDARD and self.deck.copies.keys() <= deck.copies.keys():
            return self  # Some cards were taken out of every deck on purpose.
        counts = self.before_seen[: self._layout.value]
        if deck.has_jokers:
            counts += self.before_seen[self._layout.value :] or (0,)
        return Shoe(counts, infinite=self.infinite, deck=deck).without(self.seen)

    def with_decks(self, decks: float | str) -> "Shoe":
        """A fresh shoe of another number of the same decks."""
        return replace(Shoe.decks(decks, self.deck), takes_any_deck=self.takes_any_deck)

    def less_of_kind(self, kinds: Partition, kind: int, copies: int) -> "Shoe":
        """This shoe with `copies` fewer cards of one kind. Only its counts by `kinds` mean anything, not finer ones."""
        wanted = list(self.counts(kinds))
        wanted[kind] -= copies
        if wanted[kind] < 0:
            raise ShoeError(f"The shoe holds fewer than {copies} of {kinds.cards[kind]}.")
        counts = []
        for its_kind, held in zip(kinds.places_in(self._layout), self.before_seen, strict=False):
            counts.append(0 if its_kind is None else min(held, wanted[its_kind]))
            if its_kind is not None:
                wanted[its_kind] -= counts[-1]
        return Shoe.from_counts(counts, self.deck)

    @property
    def size(self) -> float:
        """The number of cards left."""
        return math.inf if self.infinite else sum(self.before_seen) - len(self.seen)

    @property
    def deck_count(self) -> float | None:
        """The number of whole decks before any card was seen, or None if it was not whole decks."""
        if self.infinite:
            return math.inf
        decks = sum(self.before_seen) // len(self.deck)
        whole = tuple(decks * copies for copies in _counts_of(self.deck, self._layout))
        return decks if whole == self.before_seen else None

    @property
    def kinds(self) -> Kinds:
        """The finest kinds of card whose counts are known."""
        return next(kinds for kinds in reversed(Kinds) if self.why_unknown(kinds) is None)

    def why_unknown(self, kinds: Kinds | Partition) -> str | None:
        """Why the counts of these kinds are not settled, or None if they are."""
        needs = kinds if isinstance(kinds, Kinds) else kinds.needs
        if needs is Kinds.VALUES or self.infinite:
            return None
        partition = kinds.of(self.deck) if isinstance(kinds, Kinds) else kinds
        if self._layout.value < needs.value:
            if needs is Kinds.CARDS:
                return "the shoe's counts do not give the suits; give 52 counts or whole decks"
            return "ten counts do not tell 10, J, Q and K apart; give 13 counts or whole decks"
        if any(len(partition.matching(card)) > 1 for card in self.seen):
            return "some cards are written without a suit; write them as Ks or K♠"
        tens = _merge(self.before_seen, self._layout, Kinds.RANKS)[TEN - 1]
        are_alike = len({partition.matching(Card(rank)) for rank in range(TEN, 14)}) == 1
        if sum(card.rank == TEN for card in self.seen) > tens and not are_alike:
            return "some of the cards written T must be pictures; write them as J, Q or K"
        return None

    def counts(self, kinds: Kinds | OwnKinds | Partition = Kinds.VALUES) -> tuple[int, ...]:
        """How many cards of each kind are left. The three `Kinds` give them as `from_counts` takes them."""
        if not isinstance(kinds, Kinds | OwnKinds | Partition):
            raise CallError(f"{kinds!r:.60} is no kinds of card. Give Kinds.VALUES, Kinds.RANKS or Kinds.CARDS.")
        kinds = kinds.of(self.deck) if isinstance(kinds, OwnKinds) else kinds
        if reason := self.why_unknown(kinds):
            needs = kinds.name.lower() if isinstance(kinds, Kinds) else kinds.in_words
            raise ShoeError(f"This needs the shoe's {needs}, but {reason}.")
        if isinstance(kinds, Kinds):
            left = list(_merge(self.before_seen, self._layout, kinds))
        else:
            left = [0] * len(kinds)
            for kind, held in zip(kinds.places_in(self._layout), self.before_seen, strict=False):
                if kind is not None:
                    left[kind] += held
        if not self.infinite:
            for card in self.seen:
                # A rank that the deck has in just one suit may be written without it.
                left[kinds.index(self.deck.matching(card)[0])] -= 1
        return tuple(left)

    @property
    def _layout(self) -> Kinds:
        """How `before_seen` lists its counts."""
        return Kinds(len(self.before_seen) - 1 if self.deck.has_jokers else len(self.before_seen))

    def _check_is_of(self, deck: Deck) -> None:
        places = Kinds.VALUES.of(deck).places_in(self._layout)
        for card, kind, held in zip((*self._layout.cards, JOKER), places, self.before_seen, strict=False):
            if held and kind is None:
                raise ShoeError(f"{deck.lack_of(card)} The shoe holds {held:,}. Make that count 0.")

    def _check_holds_seen(self) -> None:
        if self.infinite:
            return
        for kinds in reversed(Kinds):
            if kinds.value > self._layout.value:
                continue
            held = _merge(self.before_seen, self._layout, kinds)
            named = Counter(kinds.index(card) for card in self.seen if _is_definite(card, kinds))
            for kind, number in named.items():
                if number > held[kind]:
                    card = (*kinds.cards, JOKER)[kind]
                    name = "ten-valued cards" if (kinds, card.rank) == (Kinds.VALUES, TEN) else f"of {card}"
                    raise ShoeError(
                        f"The shoe holds {held[kind]} {name}, but the cards given take {number}. "
                        "Check the cards, or use a larger shoe."
                    )

    def __str__(self) -> str:
        decks = self.deck_count
        if decks is None:
            text = f"{counted(sum(self.before_seen), 'card')} ({','.join(map(str, self.before_seen))})"
        elif self.deck == Deck.STANDARD:
            text = "infinite deck" if self.infinite else counted(int(decks), "deck")
        elif self.infinite:
            text = f"infinite {len(self.deck)}-card deck"
        else:
            text = f"{counted(int(decks), 'deck')} of {counted(len(self.deck), 'card')}"
        if not self.seen:
            return text
        text = f"{text} less {format_cards(self.seen)}"
        return f"{text} (which changes nothing)" if self.infinite else text


def decks_to_hold(shoe: Shoe) -> float:
    """The fewest whole decks that hold every card of a shoe."""
    if shoe.deck_count is not None:
        return shoe.deck_count
    one_deck = _counts_of(shoe.deck, shoe._layout)
    return max(math.ceil(held / each) for held, each in zip(shoe.before_seen, one_deck, strict=True) if each)


def _checked(deck: object) -> Deck:
    if not isinstance(deck, Deck):
        raise ShoeError(f"{deck!r:.60} is not a deck. Give Deck.SPANISH, say, or a game's own deck.")
    return deck


def _listed(counts: Any, deck: Deck) -> list[object]:
    """The counts that a user gave, in any form, as a list in the order of `from_counts`. They are not yet checked."""
    if isinstance(counts, str):
        return [*re.split(r"\s*[,;]\s*|\s+", counts.strip("[]() \t\r\n,;"))]
    if is_table(counts):
        raise ShoeError("A table holds many shoes. Give one of its rows, or use solve_many or sweep.")
    if places := card_places(names_of(counts), deck, "The shoe"):
        values = values_of(counts)
        return [0 if at is None else values[at] for at in places]
    if getattr(counts, "ndim", None) == 1 and hasattr(counts, "tolist"):
        return list(counts.tolist())
    if isinstance(counts, Sequence) or hasattr(counts, "__next__") or _is_array(counts):
        return [*counts]
    raise ShoeError(f"A shoe is a list of {WAYS_TO_LIST_COUNTS}, not {counts!r}.")


def _is_array(counts: object) -> bool:
    """Whether it is an array. A numpy number has `__array__` too, but no dimensions."""
    return hasattr(counts, "__array__") and getattr(counts, "ndim", 1) > 0


def _is_definite(card: Card, kinds: Kinds) -> bool:
    """Whether the card as written is of one kind. A bare T may stand for any ten-valued card."""
    return bool(card.suit) or kinds is Kinds.VALUES or (kinds is Kinds.RANKS and card.rank != TEN)


@cache
def _counts_of(deck: Deck, layout: Kinds) -> tuple[int, ...]:
    """The counts of one deck, as `layout` lists them."""
    counts = Counter(map(layout.index, deck.cards))
    return tuple(counts[place] for place in range(layout.value + 1 if deck.has_jokers else layout.value))


def _merge(counts: tuple[int, ...], layout: Kinds, coarser: Kinds) -> tuple[int, ...]:
    """Counts that are listed by `layout`, added up into those of a coarser one."""
    if layout is coarser:
        return counts
    ranks, jokers = tuple(sum(counts[rank : layout.value : 13]) for rank in range(13)), counts[layout.value :]
    return (*ranks, *jokers) if coarser is Kinds.RANKS else (*ranks[:9], sum(ranks[9:]), *jokers)


def _whole_number(item: object) -> int | None:
    """The item as an int, or None unless it is plainly a whole number."""
    if type(item) is int:
        return item
    if isinstance(item, str):
        if item.isdecimal() and len(item) < 10:
            return int(item)
        # numpy writes 24 as 2.400000000000000000e+01. Three decimals alone may be thousands.
        match = re.fullmatch(r"[+-]?\d{1,30}(?!\.\d{3}$)(\.\d{1,30})?([eE][+-]?\d\d?)?", item.strip())
        if not match:
            return None
        numerator, denominator = Decimal(match[0]).as_integer_ratio()
        return numerator if denominator == 1 else None
    if isinstance(item, Decimal) or (isinstance(item, Real) and not isinstance(item, bool) and item % 1 == 0):
        return _whole_number(str(item))
    return None
