"""Declaring a result's figures once, for the page, JSON and CSV together.

A `Figure` is one named number, and a `Listing` is a table with a row for each of some items. Either gives a `Section`:
a piece of output in all three shapes. A command's view is some sections, joined:

    figures = [Figure("ev", "Expected value", result.ev, numbers.signed), Figure("variance", "Variance", ...)]
    joined(preamble(game, shoe), rules_line(game), figure_section(figures)).view(title)

So to add a figure to a command, add one `Figure` or `Column` to its view.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any, Generic, TypeVar

from analyzer.output import numbers
from analyzer.output.page import Page, PageTable, Part, View
from analyzer.support.numbers import Number

T = TypeVar("T")
Data = dict[str, Any]
Row = Sequence[object]


@dataclass(frozen=True)
class Section:
    """Parts of a page, keys of a JSON object and rows of CSV. Each is worked out only if its format is asked for."""

    parts: Callable[[], Iterable[Part]] = list
    data: Callable[[], Data] = dict
    rows: Callable[[], Iterable[Row]] = list

    def under(self, key: str) -> "Section":
        """The same section, with its JSON as the value of this key."""
        return replace(self, data=lambda: {key: self.data()})

    def labelled(self, label: str) -> "Section":
        """The same section, with this label as a first cell in each row of CSV."""
        return replace(self, rows=lambda: ([label, *row] for row in self.rows()))

    def without_page(self) -> "Section":
        return replace(self, parts=list)

    def without_rows(self) -> "Section":
        """For a command whose CSV is some other table, since a CSV holds only one."""
        return replace(self, rows=list)

    def view(self, title: str, **more: Any) -> View:
        """This section as a command's whole output. `more` are further fields of `View`."""
        return View(lambda: Page(title, list(self.parts())), self.data, lambda: list(self.rows()), **more)


def joined(*pieces: Section | Part | Data | None) -> Section:
    """The pieces in order. A bare `Part` is for the page alone, a dict is for JSON alone, and None is left out."""
    sections = [_as_section(piece) for piece in pieces if piece is not None]
    return Section(
        parts=lambda: (part for section in sections for part in section.parts()),
        data=lambda: reduce(_merged, (section.data() for section in sections), Data()),
        rows=lambda: (row for section in sections for row in section.rows()),
    )


def csv_rows(*rows: Row) -> Section:
    """A section for CSV alone, such as its header."""
    return Section(rows=lambda: rows)


def _as_section(piece: Section | Part | Data) -> Section:
    if isinstance(piece, Section):
        return piece
    return Section(data=lambda: piece) if isinstance(piece, dict) else Section(parts=lambda: [piece])


def _merged(first: Data, second: Data) -> Data:
    """Two JSON objects as one. Where both have an object under the same key, those are merged in turn."""
    shared = [key for key in second if isinstance(first.get(key), dict) and isinstance(second[key], dict)]
    return first | second | {key: _merged(first[key], second[key]) for key in shared}


@dataclass(frozen=True)
class Figure:
    """One number of a result. With a value of None it is null in JSON, and is left out of the page and of CSV."""

    #: Its name in JSON and CSV. If that is empty, the figure is for the page alone.
    key: str
    #: Its name on the page. If that is empty, the figure is for JSON and CSV alone.
    label: str
    value: Number | None
    #: Rounds it for the page.
    show: Callable[[Any], str] = numbers.decimal
    #: None unless the figure is simulated.
    standard_error: float | None = None
    #: Rounds the standard error, where `show` would not suit it.
    show_error: Callable[[float], str] | None = None
    #: Whether the page gives an exact value as a fraction too.
    with_fraction: bool = True

    def cells(self, fractions: bool) -> list[str]:
        """For the page: label, value, fraction and standard error. A long fraction is given only with `fractions`."""
        assert self.value is not None
        exactly = numbers.fraction(self.value, however_long=fractions) if self.with_fraction else ""
        error = "" if self.standard_error is None else (self.show_error or self.show)(self.standard_error)
        return [self.label, self.show(self.value), exactly, error]

    def data(self) -> Data | None:
        return None if self.value is None else numbers.estimated(self.value, self.standard_error)

    def row(self) -> list[object]:
        """For CSV: key, value, fraction and a note."""
        note = f"simulated, standard error {self.standard_error:.1e}" if self.standard_error else ""
        return [self.key, *numbers.value_cells(self.value), note]


def figure_section(
    figures: Sequence[Figure],
    *,
    first: Sequence[str] = (),
    fractions: bool = False,
    header: tuple[str, str] = ("Figure", "Value"),
    align: str = "lr",
    title: str = "",
) -> Section:
    """A table of the figures, and a key and a row of CSV for each. The page starts with the keys in `first`."""

    def table() -> list[Part]:
        shown = [figure for figure in figures if figure.label and figure.value is not None]
        shown.sort(key=lambda figure: first.index(figure.key) if figure.key in first else len(first))
        rows = [figure.cells(fractions) for figure in shown]
        return [PageTable([*header, "Exactly", "Standard error"], rows, f"{align}lr", title).without_empty_columns()]

    return Section(
        parts=table,
        data=lambda: {figure.key: figure.data() for figure in figures if figure.key},
        rows=lambda: (figure.row() for figure in figures if figure.key and figure.value is not None),
    )


def distribution_section(
    chances: Mapping[Fraction, Number],
    errors: Mapping[Fraction, float],
    *,
    fractions: bool = False,
    error_in_probability: bool = True,
) -> Section:
    """The chance of each net result. `errors` are the standard errors of those that are simulated, if any are.

    In JSON an error stands beside its probability, and with `error_in_probability` inside it as well.
    """

    def figures() -> Section:
        show = numbers.to_places(8)
        each = [
            Figure(f"P(net={net})", numbers.amount(net, signed=True), chance, show, errors.get(net) or None)
            for net, chance in chances.items()
        ]
        return figure_section(each, fractions=fractions, header=("Net", "Probability"), align="rr")

    def entry(net: Fraction) -> Data:
        error = errors.get(net, 0.0) if errors else None
        probability = numbers.estimated(chances[net], error if error_in_probability else None)
        beside = {} if error is None else {"standard_error": error}
        return {"net": numbers.as_json(net), "probability": probability, **beside}

    return Section(
        parts=lambda: figures().parts() if chances else [],
        data=lambda: {"distribution": list(map(entry, chances))},
        rows=lambda: figures().rows(),
    )


def _unchanged(value: object) -> object:
    return value


@dataclass(frozen=True)
class Column(Generic[T]):
    """One thing that a listing says of each item: how to get it, and how each format writes it."""

    #: Its name in JSON and CSV. If that is empty, the column is for the page alone.
    key: str
    #: Its name on the page. With None, the column is for JSON and CSV alone.
    heading: str | None
    value: Callable[[T], Any]
    show: Callable[[Any], str] = str
    _: KW_ONLY
    #: With None for either of these, that format leaves the column out.
    json: Callable[[Any], object] | None = _unchanged
    csv: Callable[[Any], object] | None = _unchanged
    #: On the page: l, c or r.
    align: str = "l"


def figure_column(
    key: str, heading: str | None, value: Callable[[T], Number | None], show: Callable[[Any], str] = numbers.decimal
) -> Column[T]:
    """A column of numbers that may be exact. JSON gives each with its fraction, and CSV as a float."""
    return Column(key, heading, value, show, json=numbers.json_or_null, csv=numbers.float_cell, align="r")


def plain_column(key: str, heading: str, value: Callable[[T], Fraction], show: Callable[[Any], str]) -> Column[T]:
    """A column of numbers that name their rows, such as counts. JSON and CSV give each as a bare number."""
    return Column(key, heading, value, show, json=numbers.plain, csv=numbers.plain, align="r")


def fraction_column(value: Callable[[T], Number | None], key: str = "fraction") -> Column[T]:
    """For CSV alone: the exact fractions that go with a `figure_column`."""
    return Column(key, None, value, json=None, csv=partial(numbers.fraction, however_long=True))


class Listing(Generic[T]):
    """A table with a row for each item, whose columns are declared once for every format."""

    def __init__(self, *columns: Column[T]) -> None:
        self._on_page = [column for column in columns if column.heading is not None]
        self._in_json = [(column, column.json) for column in columns if column.key and column.json]
        self._in_csv = [(column, column.csv) for column in columns if column.key and column.csv]

    def section(self, key: str, items: Sequence[T], *, keep_empty_columns: bool = True) -> Section:
        """A table on the page, a list under this key in JSON, and the whole of a CSV."""
        return Section(
            parts=lambda: [self.table(items) if keep_empty_columns else self.table(items).without_empty_columns()],
            data=lambda: {key: self.data(items)},
            rows=lambda: self.rows(items),
        )

    def table(self, items: Iterable[T], title: str = "") -> PageTable:
        header = [column.heading or "" for column in self._on_page]
        align = "".join(column.align for column in self._on_page)
        return PageTable(header, list(map(self.cells, items)), align, title)

    def cells(self, item: T) -> list[str]:
        """One item's row on the page."""
        return [column.show(column.value(item)) for column in self._on_page]

    def data(self, items: Iterable[T]) -> list[Data]:
        return list(map(self.entry, items))

    def entry(self, item: T) -> Data:
        """One item as JSON."""
        return {column.key: write(column.value(item)) for column, write in self._in_json}

    def rows(self, items: Iterable[T]) -> list[Row]:
        """The items as CSV, under their header."""
        return [self.header(), *map(self.row, items)]

    def header(self) -> list[str]:
        return [column.key for column, _ in self._in_csv]

    def row(self, item: T) -> list[object]:
        return [write(column.value(item)) for column, write in self._in_csv]
