"""Numbers for people and for programs. This is the only place where anything is rounded."""

from collections.abc import Mapping
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any

from analyzer.rules.options import format_rule

SHORT_FRACTION = 24
#: A float this close to 0 may be nothing but rounding error.
FLOAT_NOISE = 1e-13


class Numeral(str):
    """A number as it is shown. A workbook stores its value, with a cell format that shows it likewise."""

    value: float
    cell_format: str

    @classmethod
    def of(cls, text: str, value: Fraction | float, cell_format: str) -> "Numeral":
        numeral = cls(text)
        numeral.value, numeral.cell_format = float(value), cell_format
        return numeral


def decimal(number: Fraction | float, places: int = 6, *, signed: bool = False) -> Numeral:
    text = _rounded(number, places, signed=signed)
    return Numeral.of(text, number, "0.0E+00" if "e" in text else _cell_format(places))


def percent(number: Fraction | float, places: int = 4) -> Numeral:
    return Numeral.of(f"{_rounded(number * 100, places)}%", number, f"{_cell_format(places)}%")


def share(number: Fraction | float) -> str:
    """One that was asked for, such as a penetration or a risk, in no more digits than it needs: 87.5%."""
    return f"{float(100 * number):.6g}%"


def _cell_format(places: int) -> str:
    return f"0.{'0' * places}" if places else "0"


def whole(number: int) -> str:
    """A workbook would round more than 15 digits, so those stay text."""
    return Numeral.of(f"{number:,}", number, "#,##0") if number < 10**15 else f"{number:,}"


def count(number: int) -> str:
    """A rounded count, as counters write it."""
    return f"{number:+}" if number else "0"


def _sign(number: Fraction | float, signed: bool) -> str:
    if number < 0:
        return "-"
    return "+" if signed and number > 0 else ""


def _rounded(number: Fraction | float, places: int, *, signed: bool = False) -> str:
    """Rounded once, from the exact value. What is not zero never shows as zero."""
    sign = _sign(number, signed)
    if isinstance(number, float) and abs(number) * 10**places > 1:  # The same digits, far sooner.
        return f"{sign}{abs(number):.{places}f}"
    scaled = round(Fraction(number) * 10**places)
    if not scaled:
        if number and (isinstance(number, Fraction) or abs(number) > FLOAT_NOISE):
            return f"{sign}{abs(float(number)):.1e}"
        sign = ""
    units, part = divmod(abs(scaled), 10**places)
    return f"{sign}{units}.{part:0{places}}" if places else f"{sign}{units}"


def fraction(number: Fraction | float, *, however_long: bool = False) -> str:
    """The exact value, or nothing if there is none or it is too long to read."""
    text = str(number) if isinstance(number, Fraction) else ""
    return text if however_long or len(text) <= SHORT_FRACTION else ""


def amount(number: Fraction, *, signed: bool = False) -> str:
    """A stake or a net result, exactly: as a decimal if it has a short one."""
    places = next((places for places in range(7) if (number * 10**places).denominator == 1), None)
    return f"{_sign(number, signed)}{abs(number)}" if places is None else decimal(number, places, signed=signed)


def with_fraction(shown: str, number: Fraction | float, *, however_long: bool = False) -> str:
    """A rounded number, followed by its exact value in brackets where `fraction` gives one."""
    exactly = fraction(number, however_long=however_long)
    return f"{shown} ({exactly})" if exactly and exactly != shown else shown


def rule_cell(value: object) -> object:
    """A rule's value for a spreadsheet: a number where that is exact as a decimal, else as --rule takes it."""
    if isinstance(value, Fraction) and (value * 10**9).denominator == 1:
        return int(value) if value.denominator == 1 else float(value)
    return value if type(value) is int else format_rule(value)


def plain(number: Fraction | int) -> int | float:
    """For JSON and CSV, where a number names a row and is no result."""
    return int(number) if number.denominator == 1 else float(number)


def as_json(number: Fraction | float) -> dict[str, Any]:
    return {"fraction": str(number) if isinstance(number, Fraction) else None, "value": float(number)}


def each_as_json(by_name: Mapping[Any, Fraction | float | None]) -> dict[str, Any]:
    return {str(name): json_or_null(number) for name, number in by_name.items()}


def json_or_null(number: Fraction | float | None) -> dict[str, Any] | None:
    return None if number is None else as_json(number)


def estimated(number: Fraction | float, error: float | None) -> dict[str, Any]:
    """As JSON, with its standard error if it has one."""
    return as_json(number) | ({} if error is None else {"standard_error": float(error)})


def error_note(error: float) -> str:
    """For CSV, beside a simulated figure."""
    return f"simulated, standard error {error:.1e}"


def at_most(bound: float) -> str:
    """Rounded up, so that it is still a bound."""
    return f"{float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(bound)):.1e}"


def value_cells(number: Fraction | float | None) -> list[object]:
    """For CSV: the value, and its fraction."""
    return ["", ""] if number is None else [float(number), fraction(number, however_long=True)]
