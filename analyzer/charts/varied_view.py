"""The output of `chart` with `vary`: a page with a picker, or else one chart after another."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart
from analyzer.charts.varied import Charts
from analyzer.charts.view import chart_view
from analyzer.output.about import preamble, rules_data, table_title
from analyzer.output.formats import VARIED_CHARTS
from analyzer.output.page import Heading, Page, Part, View
from analyzer.output.sections import Data
from analyzer.output.spelling import capitalised
from analyzer.rules.options import format_rule
from analyzer.rules.shorthand import rule_value, shorthand_of
from analyzer.rules.wording import rule_phrase
from analyzer.solving.grid import DECKS, Point
from analyzer.support.errors import AnalyzerError

if TYPE_CHECKING:
    from analyzer.charts.picker import Picker

T = TypeVar("T")


def charts_view(charts: Charts) -> View:
    def each(of_chart: Callable[[Chart], T], of_problem: Callable[[str], T]) -> Iterator[tuple[Point, T]]:
        return ((charts.tables[at], _at(charts, at, of_chart, of_problem)) for at in charts.numbers())

    def page() -> Page:
        parts: list[Part] = []
        for point, its in each(lambda chart: chart_view(chart).page().parts, lambda problem: [problem]):
            parts += [Heading(capitalised(_name(charts, point))), *its]
        return Page(_title(charts), parts)

    def data() -> Data:
        found: Iterator[tuple[Point, Data]] = each(
            lambda chart: chart_view(chart).data() | {"error": None}, lambda problem: {"error": problem}
        )
        listed = [{"varied": rules_data(point), **its} for point, its in found]
        return preamble(charts.game, charts.shoe) | {"charts": listed}

    def html() -> str:
        picker = picker_of(charts)
        return picker.page(picker.charts(charts.numbers()))

    return View(page, data, list, special={"html": html}, offered=VARIED_CHARTS)


def picker_of(charts: Charts) -> "Picker":
    from analyzer.charts.picker import Option, Picker, Shown, shown_chart, shown_problem

    def shown_at(number: int) -> Shown:
        name = _name(charts, charts.tables[number])
        return _at(
            charts,
            number,
            lambda chart: shown_chart(chart, shorthand_of(chart.game, chart.shoe) or name),
            lambda problem: shown_problem(_title(charts), name, problem),
        )

    axes = {name: capitalised(name.replace("_", " ").replace(".", ", ")) for name in charts.varied}
    tables = [
        [Option(format_rule(value), _words(charts, name, value)) for name, value in point.items()]
        for point in charts.tables
    ]
    return Picker(_title(charts), axes, tables, _usual(charts), shown_at)


def _at(charts: Charts, number: int, of_chart: Callable[[Chart], T], of_problem: Callable[[str], T]) -> T:
    """As in a sweep, a table that cannot be solved says why. If that is the usual one, nothing is written."""
    try:
        return of_chart(charts[number])
    except AnalyzerError as error:
        if number == _usual(charts):
            raise
        return of_problem(str(error))


def _usual(charts: Charts) -> int:
    """The number of the table that is most like the one that was varied."""
    base = {name: charts.shoe.deck_count if name == DECKS else rule_value(charts.game, name) for name in charts.varied}
    return charts.tables.index(
        {name: base[name] if base[name] in values else values[0] for name, values in charts.varied.items()}
    )


def _title(charts: Charts) -> str:
    return charts.game.title if DECKS in charts.varied else table_title(charts.game, charts.shoe)


def _words(charts: Charts, name: str, value: Any) -> str:
    if name == DECKS:
        return str(Shoe.decks(value))
    return rule_phrase(charts.game, name, value)


def _name(charts: Charts, point: Point) -> str:
    return "; ".join(_words(charts, name, value) for name, value in point.items())
