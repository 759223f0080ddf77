"""Figures that a workbook works out from others. Every other format shows them as they are."""

from collections.abc import Sequence
from fractions import Fraction

from analyzer.output import numbers
from analyzer.output.numbers import Numeral

#: A numeral of the same page, or a run of them down one column.
Source = Numeral | Sequence[Numeral]


class InputCell(Numeral):
    """A numeral for the reader to change."""


class Live(Numeral):
    #: A spreadsheet's formula, with {0}, {1}... for the sources. It never holds a user's text.
    formula: str
    sources: tuple[Source, ...]


def live(numeral: Numeral, formula: str, *sources: Source) -> Live:
    made = Live(numeral)
    made.value, made.cell_format, made.formula, made.sources = numeral.value, numeral.cell_format, formula, sources
    return made


def amount(number: Fraction | int, *, signed: bool = False) -> Numeral:
    """As `numbers.amount`, in a cell that shows any other amount in full too."""
    return Numeral.of(numbers.amount(Fraction(number), signed=signed), number, "General")


def entry(number: Fraction | int) -> Numeral:
    return InputCell.of(amount(number), number, "General")


def until_changed(numeral: Numeral, changes: Sequence[Numeral]) -> Numeral:
    """A numeral that no formula gives. It turns to #N/A once one of these counts of changes is above 0."""
    if not changes:
        return numeral
    total = "+".join(f"{{{at}}}" for at in range(len(changes)))
    return live(numeral, f"IF({total}=0,{numeral.value!r},NA())", *changes)
