"""Figures that a workbook works out from others. Every other format shows them as they are."""

from collections.abc import Sequence
from fractions import Fraction

from analyzer.output import numbers
from analyzer.output.numbers import Figure

#: A figure of the same page, or a run of them down one column.
Source = Figure | Sequence[Figure]


class InputCell(Figure):
    """A figure for the reader to change."""


class Live(Figure):
    #: A spreadsheet's formula, with {0}, {1}... for the sources. It never holds a user's text.
    formula: str
    sources: tuple[Source, ...]


def live(figure: Figure, formula: str, *sources: Source) -> Live:
    made = Live(figure)
    made.value, made.cell_format, made.formula, made.sources = figure.value, figure.cell_format, formula, sources
    return made


def amount(number: Fraction | int, *, signed: bool = False) -> Figure:
    """As `numbers.amount`, in a cell that shows any other amount in full too."""
    return Figure.of(numbers.amount(Fraction(number), signed=signed), number, "General")


def entry(number: Fraction | int) -> Figure:
    return InputCell.of(amount(number), number, "General")


def until_changed(figure: Figure, changes: Sequence[Figure]) -> Figure:
    """A figure that no formula gives. It turns to #N/A once one of these counts of changes is above 0."""
    if not changes:
        return figure
    total = "+".join(f"{{{at}}}" for at in range(len(changes)))
    return live(figure, f"IF({total}=0,{figure.value!r},NA())", *changes)
