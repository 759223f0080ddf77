"""Rule options: their defaults, the values that they allow, and how people write those values."""

import re
from collections.abc import Sequence
from contextvars import ContextVar
from copy import copy
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, Generic, Self, TypeVar, overload

from analyzer.errors import GameError, RuleError, suggestion
from analyzer.limits import MOST_PAYOUT
from analyzer.progress import say_once

T = TypeVar("T")
_DECIMAL = r"\s*([+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})(?:e[+-]?[0-9]{1,2})?)\s*"
_IN_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9,])")
#: 1.500 is one and a half in some countries, and fifteen hundred in others.
_POINTS_AS_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2}(?:\.[0-9]{3})+")
_ODDS = re.compile(":|to", re.IGNORECASE)
_CURRENCY_SIGNS = "$€£¥"


def parse_fraction(value: object) -> Fraction | None:
    """Read 3/2, 3:2, 3 to 2, 1.5, 150% or 1,000 exactly. A float is read as the decimal that it prints as."""
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if not isinstance(value, str | Real | Decimal):
        return None
    text = _IN_THOUSANDS.sub(lambda digits: digits[0].replace(",", ""), str(value).lower())
    match = re.fullmatch(rf"{_DECIMAL}(?:(?:/|:|to){_DECIMAL}|(%)\s*)?", text)
    if not match:
        return None
    divisor = Fraction(100 if match[3] else match[2] or 1)
    return Fraction(match[1]) / divisor if divisor > 0 else None


def parse_money(value: object) -> Fraction | None:
    """Read 25, $25, 2.50 or 1,000 exactly. None if it is no number, and a RuleError if it could mean two things."""
    number = value.strip().strip(_CURRENCY_SIGNS) if isinstance(value, str) else value
    if doubt := _doubt_about_quantity(number):
        raise RuleError(f"An amount of money cannot be '{value}'. {doubt}")
    return parse_fraction(number)


def has_currency_sign(value: object) -> bool:
    return isinstance(value, str) and any(sign in value for sign in _CURRENCY_SIGNS)


def parse_chance(value: object) -> Fraction | None:
    """Read 0.05, 5% or 1/20 exactly. None if it is no number, and a RuleError if it could mean two things."""
    chance = parse_fraction(value)
    if chance is not None and _ODDS.search(str(value)):
        raise RuleError(f"A chance cannot be '{value}': 1:20 could mean 1 in 20 or 1 in 21. Write it like 1/20 or 5%.")
    return chance


def _doubt_about_quantity(value: object) -> str | None:
    """Why a text does not plainly say how many or how much, and the way out. A Python number is never in doubt."""
    if not isinstance(value, str):
        return None
    text = value.strip()
    if _POINTS_AS_THOUSANDS.fullmatch(text):
        whole = text.replace(".", "")
        if text.count(".") > 1:
            return f"Write thousands with no points: {whole}."
        decimal = text.rstrip("0").rstrip(".") if text.endswith("0") else f"{text}0"
        return f"Its point could mark thousands or decimals. Write {whole} or {decimal}."
    if parse_fraction(text) is None:
        return None
    if "%" in text:
        return "It is a percentage, and does not say of what. Give the number itself."
    return "It is written as odds. Give the number itself." if _ODDS.search(text) else None


def check_commas_divide(listed: str) -> None:
    """In a list a comma always divides, though it may have been meant to mark thousands."""
    way_out = "In a list, write thousands with no comma."
    if zeros := re.search(r"(?<![0-9.])[0-9]{1,3},0[0-9]{2}(?![0-9])", listed):
        raise RuleError(f"The comma in {zeros[0]} would make it two numbers. {way_out}")
    if doubtful := re.search(r"(?<![0-9.,])[1-9],[0-9]{3}(?![0-9,])", listed):
        say_once(f"{doubtful[0]} is read as two numbers. {way_out}")


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """A count as people write it: 1000000, 1,000,000, 1_000_000 or 1e6."""
    if doubt := _doubt_about_quantity(value):
        raise RuleError(f"The {name} cannot be '{value}'. {doubt}")
    number = parse_fraction(value.replace("_", "") if isinstance(value, str) else value)
    if number is None or number.denominator != 1 or not least <= number <= most:
        raise RuleError(f"The {name} cannot be '{value}'. Give a whole number from {least:,} to {most:,}.")
    return int(number)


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
        raise NotImplementedError

    def with_default(self, value: object) -> Self:
        changed = copy(self)
        changed.default = self.parse(value)
        return changed

    def values(self) -> Sequence[T]:
        """Every value allowed, where they can be listed."""
        return ()

    def samples(self) -> Sequence[T]:
        """Enough values to show whether the option does anything: all of a few, or else the first and last."""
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
        if number not in self.counts or _doubt_about_quantity(value):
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


def format_rule(value: object) -> str:
    """A rule's value as people write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def odds(amount: Fraction | int) -> str:
    """A payout as a table prints it: 3:2."""
    return f"{amount.numerator}:{amount.denominator}"


def settles(amount: Fraction | int) -> str:
    """What becomes of a stake on a line that pays this, to follow its subject: "wins 3:2", "is returned"."""
    if amount > 0:
        return f"wins {odds(amount)}"
    if amount == 0:
        return "is returned"
    return "loses" if amount == -1 else f"loses {-amount} of its stake"


def _plain_word(word: object) -> str:
    return str(word).strip().lower().replace("\N{EN DASH}", "-")


def _either(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else words[0]
