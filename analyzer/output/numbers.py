"""Numbers as they are written: rounded for a page, and in full for JSON and CSV."""

from collections.abc import Callable, Mapping
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import Any

from analyzer.rules.options import format_rule

#: A fraction of more characters than this is shown only when it is asked for.
SHORT_FRACTION = 24
#: A float this close to 0 may be nothing but rounding error.
FLOAT_NOISE = 1e-13
#: A workbook's cell holds 15 digits, and would round a larger whole number.
_MOST_IN_A_CELL = 10**15


class Numeral(str):
    """A number's text, which remembers the number. A workbook stores `value`, and shows it by `cell_format`."""

    __slots__ = ("cell_format", "value")
    value: float
    cell_format: str

    @classmethod
    def of(cls, text: str, value: Fraction | float, cell_format: str) -> "Numeral":
        numeral = cls(text)
        numeral.value, numeral.cell_format = float(value), cell_format
        return numeral


def decimal(number: Fraction | float, places: int = 6, *, signed: bool = False) -> Numeral:
    """With `signed`, a number above 0 gets a plus."""
    text = _rounded(number, places, signed=signed)
    return Numeral.of(text, number, "0.0E+00" if "e" in text else _cell_format(places))


def signed(number: Fraction | float, places: int = 6) -> Numeral:
    return decimal(number, places, signed=True)


def to_places(places: int, *, signed: bool = False) -> Callable[[Fraction | float], Numeral]:
    """`decimal` with these settings, as a function of the number alone."""
    return partial(decimal, places=places, signed=signed)


def points(number: Fraction | float, places: int = 6, *, signed: bool = False) -> Numeral:
    """An amount in initial bets, shown in hundredths of one."""
    return decimal(100 * number, places, signed=signed)


def percent(number: Fraction | float, places: int = 4) -> Numeral:
    return Numeral.of(f"{_rounded(number * 100, places)}%", number, f"{_cell_format(places)}%")


def share(number: Fraction | float) -> str:
    """A share that the user gave, such as a penetration or a risk, in no more digits than it needs: 87.5%."""
    return f"{float(100 * number):.6g}%"


@cache
def _cell_format(places: int) -> str:
    return f"0.{'0' * places}" if places else "0"


def whole(number: int) -> str:
    """With commas. A number that is too long for a workbook's cell stays plain text."""
    return Numeral.of(f"{number:,}", number, "#,##0") if number < _MOST_IN_A_CELL else f"{number:,}"


def count(number: int) -> str:
    """A rounded count, as counters write it: +2, 0 or -1."""
    return f"{number:+}" if number else "0"


def _sign(number: Fraction | float, signed: bool) -> str:
    if number < 0:
        return "-"
    return "+" if signed and number > 0 else ""


def _rounded(number: Fraction | float, places: int, *, signed: bool = False) -> str:
    """Rounded once, from the exact value. What is not zero never shows as zero, but with an exponent."""
    if isinstance(number, float) and abs(number) * 10**places > 1:  # The same digits as below, far sooner.
        return f"{number:{'+' if signed else ''}.{places}f}"
    sign = _sign(number, signed)
    scaled = round(Fraction(number) * 10**places)
    if not scaled:
        if number and (isinstance(number, Fraction) or abs(number) > FLOAT_NOISE):
            return f"{sign}{abs(float(number)):.1e}"
        sign = ""
    units, part = divmod(abs(scaled), 10**places)
    return f"{sign}{units}.{part:0{places}}" if places else f"{sign}{units}"


def at_most(bound: float) -> str:
    """An upper bound to two digits. It is rounded up, so that it is still a bound."""
    return f"{float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(bound)):.1e}"


def fraction(number: Fraction | float | None, *, however_long: bool = False) -> str:
    """The exact value, or nothing if there is none or it is too long to read."""
    text = str(number) if isinstance(number, Fraction) else ""
    return text if however_long or len(text) <= SHORT_FRACTION else ""


@lru_cache(maxsize=256, typed=True)
def amount(number: Fraction, *, signed: bool = False) -> str:
    """A stake or a net result, exactly: as a decimal if it has a short one."""
    places = next((places for places in range(7) if (number * 10**places).denominator == 1), None)
    return f"{_sign(number, signed)}{abs(number)}" if places is None else decimal(number, places, signed=signed)


def with_fraction(shown: str, number: Fraction | float, *, however_long: bool = False) -> str:
    """A rounded number, followed by its exact value in brackets where `fraction` gives one."""
    exactly = fraction(number, however_long=however_long)
    return f"{shown} ({exactly})" if exactly and exactly != shown else shown


def plain(number: Fraction | int) -> int | float:
    """For JSON and CSV: a bare number, for one that names a row and is no result."""
    return int(number) if number.denominator == 1 else float(number)


def as_json(number: Fraction | float) -> dict[str, Any]:
    """A figure as JSON: its value as a float, and its fraction if it is exact."""
    return {"fraction": str(number) if isinstance(number, Fraction) else None, "value": float(number)}


def json_or_null(number: Fraction | float | None) -> dict[str, Any] | None:
    return None if number is None else as_json(number)


def each_as_json(by_name: Mapping[Any, Fraction | float | None]) -> dict[str, Any]:
    return {str(name): json_or_null(number) for name, number in by_name.items()}


def estimated(number: Fraction | float, error: float | None) -> dict[str, Any]:
    """A figure as JSON, with its standard error if it has one."""
    return as_json(number) | ({} if error is None else {"standard_error": float(error)})


def float_cell(number: Fraction | float | None) -> float | str:
    """For CSV: the value as a float, or an empty cell."""
    return "" if number is None else float(number)


def value_cells(number: Fraction | float | None) -> list[object]:
    """For CSV: the value, and its fraction."""
    return [float_cell(number), fraction(number, however_long=True)]


def rule_cell(value: object) -> object:
    """A rule's value for a spreadsheet: a number where that is exact as a decimal, else as --rule takes it."""
    if isinstance(value, Fraction) and (value * 10**9).denominator == 1:
        return plain(value)
    return value if type(value) is int else format_rule(value)
