"""Numbers, exact or not, and reading them as people write them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

from analyzer.support.errors import RuleError, argument
from analyzer.support.progress import say_once

Number = Fraction | float
#: A float this small, left by a complement, is rounding and not a result that can happen.
DUST = 1e-15
#: Floats this close are taken for a tie, which goes to the earlier action.
TIE = 1e-13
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
    if doubt := doubt_about_quantity(number):
        raise RuleError(f"An amount of money cannot be '{value}'. {doubt}")
    return parse_fraction(number)


def has_currency_sign(value: object) -> bool:
    """Whether an amount was written as money, like $25."""
    return isinstance(value, str) and any(sign in value for sign in _CURRENCY_SIGNS)


def parse_chance(value: object) -> Fraction | None:
    """Read 0.05, 5% or 1/20 exactly. None if it is no number, and a RuleError if it could mean two things."""
    chance = parse_fraction(value)
    if chance is not None and _ODDS.search(str(value)):
        raise RuleError(f"A chance cannot be '{value}': 1:20 could mean 1 in 20 or 1 in 21. Write it like 1/20 or 5%.")
    return chance


def doubt_about_quantity(value: object) -> str | None:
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
    """Refuse, or warn of, a comma in a list of numbers that may have been meant to mark thousands."""
    way_out = "In a list, write thousands with no comma."
    if zeros := re.search(r"(?<![0-9.])[0-9]{1,3},0[0-9]{2}(?![0-9])", listed):
        raise RuleError(f"The comma in {zeros[0]} would make it two numbers. {way_out}")
    if doubtful := re.search(r"(?<![0-9.,])[1-9],[0-9]{3}(?![0-9,])", listed):
        say_once(f"{doubtful[0]} is read as two numbers. {way_out}")


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """A count as people write it: 1000000, 1,000,000, 1_000_000 or 1e6."""
    if doubt := doubt_about_quantity(value):
        raise RuleError(f"The {name} cannot be '{value}'. {doubt}")
    number = parse_fraction(value.replace("_", "") if isinstance(value, str) else value)
    if number is None or number.denominator != 1 or not least <= number <= most:
        raise RuleError(f"The {name} cannot be '{value}'. Give a whole number from {least:,} to {most:,}.")
    return int(number)


def whole_argument(keyword: str, value: object, least: int, most: int) -> int:
    """As `whole_number`, for an argument. A refusal names it as a flag or a keyword, whichever the user gave."""
    return whole_number(f"value of {argument(keyword)}", value, least, most)


def largest_bound(bounds: Iterable[float | None]) -> float | None:
    """The largest of some error bounds, where None stands for no error at all."""
    return max(filter(None, bounds), default=None)


def made_whole(fractions: Iterable[Fraction]) -> tuple[list[int], int]:
    """The fractions' numerators over their common denominator, and that. Whole numbers add up far faster."""
    fractions = list(fractions)
    denominator = math.lcm(*(each.denominator for each in fractions))
    return [each.numerator * (denominator // each.denominator) for each in fractions], denominator


def unit_of(amounts: Iterable[Fraction]) -> Fraction:
    """The largest amount of which every amount is a whole number."""
    numerators, denominator = made_whole(amounts)
    return Fraction(math.gcd(*numerators) or 1, denominator)


def most(tests: Iterable[object]) -> bool:
    """Whether more than half of them are true."""
    return sum(1 if test else -1 for test in tests) > 0
