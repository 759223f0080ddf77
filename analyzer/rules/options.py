"""Rule options: their defaults, the values that they allow, and how people write those values."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from copy import copy
from fractions import Fraction
from typing import Any, Generic, Self, TypeVar, overload

from analyzer.cards.card import RANK_LETTERS
from analyzer.cards.columns import cards_named
from analyzer.support.errors import GameError, RuleError, argument, suggestion
from analyzer.support.limits import MOST_PAYOUT
from analyzer.support.numbers import doubt_about_quantity, parse_fraction

T = TypeVar("T")


#: While a game is tried out to find its idle options: the names of the options that it has read.
OPTIONS_READ: ContextVar[set[str] | None] = ContextVar("options read", default=None)


class Option(Generic[T]):
    """A rule option, declared in a game's class. On a game it reads as that game's value."""

    name: str
    allowed: str

    def __init__(self, default: T, meaning: str, *, open_point: bool = False) -> None:
        self.default = default
        self.meaning = meaning
        #: The casino's rule sheet leaves this unsaid, so the default is our reading.
        self.open_point = open_point

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, game: None, owner: type) -> Self: ...
    @overload
    def __get__(self, game: object, owner: type) -> T: ...
    def __get__(self, game: Any, owner: type) -> Any:
        if game is None:
            return self
        if (read := OPTIONS_READ.get()) is not None:
            read.add(self.name)
        return vars(game)["_rules"][self.name]

    def parse(self, value: object) -> T:
        """A value as people write it, as one that the option allows. Otherwise a RuleError."""
        raise NotImplementedError

    def with_default(self, value: object) -> Self:
        """A copy of the option with another default, for a subclass of its game."""
        changed = copy(self)
        changed.default = self.parse(value)
        return changed

    def values(self) -> Sequence[T]:
        """Every value allowed, where they can be listed."""
        return ()

    def samples(self) -> Sequence[T]:
        """Enough values to show whether the option does anything: all of a few, or else some from each end."""
        values = self.values()
        return values if len(values) <= 8 else [*values[:4], *values[-4:]]

    def _refusal(self, value: object, way_out: str = "") -> RuleError:
        return RuleError(f"The rule {self.name} cannot be '{value}'. {way_out or f'Give {self.allowed}.'}")


class Flag(Option[bool]):
    """True or false."""

    allowed = "true or false"

    def values(self) -> Sequence[bool]:
        return (False, True)

    def parse(self, value: object) -> bool:
        word = str(value).strip().lower()
        if word in ("true", "yes", "on", "1"):
            return True
        if word in ("false", "no", "off", "0"):
            return False
        raise self._refusal(value)


class OneOf(Option[str]):
    """One of a few words."""

    def __init__(self, default: str, words: Sequence[str], meaning: str, *, open_point: bool = False) -> None:
        super().__init__(default, meaning, open_point=open_point)
        self.words = tuple(words)
        self.allowed = _either(self.words)

    def values(self) -> Sequence[str]:
        return self.words

    def parse(self, value: object) -> str:
        if isinstance(value, str) and value in self.words:
            return self.words[self.words.index(value)]
        written, known = _plain_word(value), {_plain_word(word): word for word in self.words}
        if written not in known:
            raise self._refusal(value, suggestion(written, self.words))
        return known[written]


class Rank(OneOf):
    """A card's rank, from "2" to "A"."""

    def __init__(self, default: str, meaning: str, *, open_point: bool = False) -> None:
        super().__init__(default, [*RANK_LETTERS[1:], RANK_LETTERS[0]], meaning, open_point=open_point)
        self.allowed = "2 to 9, T, J, Q, K or A"
        self.default = self.parse(default)

    def parse(self, value: object) -> str:
        (card,) = cards_named([str(value)])
        if card is None or card.is_joker:
            raise self._refusal(value)
        return RANK_LETTERS[card.rank - 1]


class Count(Option[int]):
    """One of a few whole numbers."""

    def __init__(self, default: int, counts: Sequence[int], meaning: str, *, open_point: bool = False) -> None:
        super().__init__(default, meaning, open_point=open_point)
        self.counts = tuple(counts)
        self.allowed = _either([str(count) for count in counts])
        if len(counts) > 5 and len(counts) == counts[-1] - counts[0] + 1:
            self.allowed = f"{counts[0]} to {counts[-1]}"

    def values(self) -> Sequence[int]:
        return self.counts

    def parse(self, value: object) -> int:
        number = parse_fraction(value)
        if number not in self.counts or doubt_about_quantity(value):
            raise self._refusal(value)
        return int(number)


class Amount(Option[Fraction]):
    """A payout or a commission. It may appear in a paytable only, never in the course of play."""

    def __init__(self, default: object, meaning: str, *, most: int = MOST_PAYOUT, open_point: bool = False) -> None:
        if (amount := parse_fraction(default)) is None:
            raise GameError(f"An Amount cannot start as {default!r:.60}. Give a number, like 2, 1.5 or '3:2'.")
        super().__init__(amount, meaning, open_point=open_point)
        self.most = most
        self.allowed = f"0 to {most:,}"

    def samples(self) -> Sequence[Fraction]:
        return (Fraction(0), Fraction(1, 2), Fraction(self.most))

    def parse(self, value: object) -> Fraction:
        amount = parse_fraction(value)
        if amount is None or not 0 <= amount <= self.most:
            forms = "1/20, 0.05 or 5%" if self.most == 1 else "3/2, 3:2 or 1.5"
            raise self._refusal(value, f"Give a number from {self.allowed}, written like {forms}.")
        return amount


def read_option(game_name: str, options: Mapping[str, Option[Any]], name: str, value: object) -> tuple[str, Any]:
    """A user's `Max-Hands=2` as the option's exact name and its value."""
    key = name.strip().lower().replace("-", "_")
    if key == "decks":
        raise RuleError(f"The number of decks belongs to the shoe. Use {argument('Shoe.decks()', '--decks')}.")
    known = key if key in options else next((known for known in options if known.lower() == key), None)
    if known is None:
        way_out = suggestion(key, options) if options else "It has no rule options."
        raise RuleError(f"{game_name} has no rule {name!r}. {way_out}")
    return known, options[known].parse(value)


def option_named_by(
    pays: Fraction | int, options: Mapping[str, Option[Any]], rules: Mapping[str, Any]
) -> Amount | None:
    """The `Amount` that a paytable's line pays, as in `{"tie": self.tie_pays}`, if there is one.

    It goes by identity: the line must hold the very object that `rules` has for the option, and not an equal one.
    """
    return next((each for each in options.values() if isinstance(each, Amount) and rules[each.name] is pays), None)


def format_rule(value: object) -> str:
    """A rule's value as people write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def odds(amount: Fraction | int) -> str:
    """A payout as a table prints it: 3:2."""
    return f"{amount.numerator}:{amount.denominator}"


def settles(amount: Fraction | int, *, for_one: bool = False) -> str:
    """What becomes of a stake on a line that pays this, to follow its subject: "wins 3:2", "is returned"."""
    if for_one:
        return f"pays {amount} for 1"
    if amount > 0:
        return f"wins {odds(amount)}"
    if amount == 0:
        return "is returned"
    return "loses" if amount == -1 else f"loses {-amount} of its stake"


def _plain_word(word: object) -> str:
    return str(word).strip().lower().replace("\N{EN DASH}", "-")


def _either(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else words[0]
