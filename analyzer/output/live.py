"""Numbers that a workbook holds as formulas of other cells. Every other format shows them as they are."""

from collections.abc import Sequence
from fractions import Fraction

from analyzer.output import numbers
from analyzer.output.numbers import Numeral

#: What a formula refers to: a cell of the same workbook, or a run of cells down one column.
Source = Numeral | Sequence[Numeral]


class InputCell(Numeral):
    """A cell for the reader to change."""


class Live(Numeral):
    """A cell that the workbook works out from others."""

    #: A spreadsheet's formula, with {0}, {1}... for the sources. It never holds a user's text.
    formula: str
    sources: tuple[Source, ...]


def live(numeral: Numeral, formula: str, *sources: Source) -> Live:
    """The numeral, with the formula that gives it. Each source must itself stand in some table of the page."""
    made = Live(numeral)
    made.value, made.cell_format, made.formula, made.sources = numeral.value, numeral.cell_format, formula, sources
    return made


def amount_cell(number: Fraction | int, *, signed: bool = False) -> Numeral:
    """As `numbers.amount`, in a cell whose format rounds nothing, whatever its value becomes."""
    return Numeral.of(numbers.amount(Fraction(number), signed=signed), number, "General")


def input_cell(number: Fraction | int) -> Numeral:
    """An amount for the reader to change."""
    return InputCell.of(amount_cell(number), number, "General")


def until_changed(numeral: Numeral, changes: Sequence[Numeral]) -> Numeral:
    """A number that no formula gives. `changes` count the inputs that were changed, and any above 0 makes it #N/A."""
    if not changes:
        return numeral
    total = "+".join(f"{{{at}}}" for at in range(len(changes)))
    return live(numeral, f"IF({total}=0,{numeral.value!r},NA())", *changes)
