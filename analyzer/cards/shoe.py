"""The cards that a round is dealt from."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real

from analyzer.cards.card import TEN, Card, Kinds
from analyzer.cards.notation import Cards, format_cards, parse_cards
from analyzer.errors import ShoeError, counted
from analyzer.limits import MOST_DECKS

MOST_CARDS = 52 * MOST_DECKS
LAYOUTS = (
    "10 counts (A, 2 to 9, then all ten-valued cards), 13 (A to K) or 52 (A to K of clubs, diamonds, hearts, spades)"
)


@dataclass(frozen=True)
class Shoe:
    """Counts of cards, less those that have been seen. Make one with `decks` or `from_counts`."""

    before_seen: tuple[int, ...]
    seen: tuple[Card, ...] = ()
    #: Drawing from an infinite shoe changes nothing; its counts are proportions.
    infinite: bool = False

    @classmethod
    def decks(cls, decks: float | str) -> "Shoe":
        """A fresh shoe of whole decks, or an infinite one for `math.inf` or "inf"."""
        if decks == math.inf or str(decks).strip().lower() in ("inf", "infinite", "infinity", "∞"):
            return cls((1,) * 52, infinite=True)
        number = _whole_number(decks)
        if number is None or not 1 <= number <= MOST_DECKS:
            raise ShoeError(
                f"The number of decks must be a whole number from 1 to {MOST_DECKS:,}, or inf, not {decks!r}."
            )
        return cls((number,) * 52)

    @classmethod
    def from_counts(cls, counts: Iterable[int] | str) -> "Shoe":
        """A shoe of 10, 13 or 52 counts, as numbers or as text with commas or spaces."""
        if isinstance(counts, str):
            items: list[object] = [*re.split(r"\s*[,;]\s*|\s+", counts.strip("[]() \t\r\n,;"))]
        elif getattr(counts, "ndim", None) == 1 and hasattr(counts, "tolist"):
            items = counts.tolist()
        elif isinstance(counts, Sequence) or hasattr(counts, "__array__") or hasattr(counts, "__next__"):
            items = [*counts]
        else:
            raise ShoeError(f"A shoe is a list of {LAYOUTS}, not {counts!r}.")
        if len(items) not in (kinds.value for kinds in Kinds):
            raise ShoeError(f"The shoe has {counted(len(items), 'count')}. Give {LAYOUTS}.")
        numbers = []
        for card, item in zip(Kinds(len(items)).cards, items, strict=True):
            number = _whole_number(item)
            if number is None or number < 0:
                raise ShoeError(f"The shoe's count of {card} is '{item}'. Give a whole number, 0 or more.")
            numbers.append(number)
        if not 1 <= sum(numbers) <= MOST_CARDS:
            raise ShoeError(f"The shoe holds {sum(numbers):,} cards. Give it 1 to {MOST_CARDS:,}.")
        return cls(tuple(numbers))

    def without(self, cards: Cards) -> "Shoe":
        """This shoe with some cards seen, and so out of it."""
        shoe = replace(self, seen=self.seen + parse_cards(cards))
        shoe._check_holds_seen()
        return shoe

    @property
    def size(self) -> float:
        """The number of cards left."""
        return math.inf if self.infinite else sum(self.before_seen) - len(self.seen)

    @property
    def deck_count(self) -> float | None:
        """The number of whole decks before any card was seen, or None if it was not whole decks."""
        if self.infinite:
            return math.inf
        decks = sum(self.before_seen) // 52
        whole = _merge((decks,) * 52, Kinds(len(self.before_seen)))
        return decks if whole == self.before_seen else None

    @property
    def kinds(self) -> Kinds:
        """The finest kinds of card whose counts are known."""
        return next(kinds for kinds in reversed(Kinds) if self.why_unknown(kinds) is None)

    def why_unknown(self, kinds: Kinds) -> str | None:
        """Why the counts of these kinds are not settled, or None if they are."""
        if kinds is Kinds.VALUES or self.infinite:
            return None
        if kinds is Kinds.CARDS:
            if len(self.before_seen) < 52:
                return "the shoe's counts do not give the suits; give 52 counts or whole decks"
            if any(not card.suit for card in self.seen):
                return "some cards are written without a suit; write them as Ks or K♠"
            return None
        if len(self.before_seen) < 13:
            return "ten counts do not tell 10, J, Q and K apart; give 13 counts or whole decks"
        if sum(card.rank == TEN for card in self.seen) > _merge(self.before_seen, Kinds.RANKS)[TEN - 1]:
            return "some of the cards written T must be pictures; write them as J, Q or K"
        return None

    def counts(self, kinds: Kinds = Kinds.VALUES) -> tuple[int, ...]:
        """How many cards of each kind are left."""
        if reason := self.why_unknown(kinds):
            raise ShoeError(f"This needs the shoe's {kinds.name.lower()}, but {reason}.")
        left = list(_merge(self.before_seen, kinds))
        if not self.infinite:
            for card in self.seen:
                left[kinds.index(card)] -= 1
        return tuple(left)

    def _check_holds_seen(self) -> None:
        if self.infinite:
            return
        for kinds in reversed(Kinds):
            if kinds.value > len(self.before_seen):
                continue
            held = _merge(self.before_seen, kinds)
            named = Counter(kinds.index(card) for card in self.seen if _is_definite(card, kinds))
            for kind, number in named.items():
                if number > held[kind]:
                    card = kinds.cards[kind]
                    name = "ten-valued cards" if (kinds, card.rank) == (Kinds.VALUES, TEN) else f"of {card}"
                    raise ShoeError(
                        f"The shoe holds {held[kind]} {name}, but the cards given take {number}. "
                        "Check the cards, or use a larger shoe."
                    )

    def __str__(self) -> str:
        decks = self.deck_count
        if decks is None:
            text = f"{counted(sum(self.before_seen), 'card')} ({','.join(map(str, self.before_seen))})"
        else:
            text = "infinite deck" if self.infinite else counted(int(decks), "deck")
        if not self.seen:
            return text
        text = f"{text} less {format_cards(self.seen)}"
        return f"{text} (which changes nothing)" if self.infinite else text


def _is_definite(card: Card, kinds: Kinds) -> bool:
    """Whether the card as written is of one kind. A bare T may stand for any ten-valued card."""
    return bool(card.suit) or kinds is Kinds.VALUES or (kinds is Kinds.RANKS and card.rank != TEN)


def _merge(counts: tuple[int, ...], kinds: Kinds) -> tuple[int, ...]:
    if len(counts) == kinds.value:
        return counts
    ranks = tuple(sum(counts[rank::13]) for rank in range(13))
    return ranks if kinds is Kinds.RANKS else (*ranks[:9], sum(ranks[9:]))


def _whole_number(item: object) -> int | None:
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
