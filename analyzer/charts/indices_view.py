"""What a chart with indices adds to the output of `chart`."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from analyzer.cards.tags import COUNTING_SYSTEMS, are_same_tags, read_tags
from analyzer.charts.cells_view import shown_cell, situation_columns
from analyzer.charts.chart import Chart
from analyzer.charts.indices import LEAST_CHANCE
from analyzer.output import numbers
from analyzer.output.about import counting_data, counting_items, counting_note, ramp_data, run_out_note
from analyzer.output.page import Legend, sentences
from analyzer.output.palette import NEUTRAL
from analyzer.output.sections import Column, Listing, Section, csv_rows, figure_column, joined, plain_column
from analyzer.output.spelling import safe_label, with_tens
from analyzer.rules.game import conventions_of
from analyzer.rules.roles import DECLINE
from analyzer.strategies.deviations import CountedPlay, Deviation, Index, stretch_of
from analyzer.strategies.reading.lines import INDICES
from analyzer.support.errors import argument, counted

#: As many as the Illustrious 18, the list that counters know.
INDICES_SHOWN = 18


def count_name(chart: Chart) -> str:
    """What the chart's indices go by, such as "true count"."""
    return chart.counted.counting.name if chart.counted and chart.counted.counting else "count"


def system_note(chart: Chart) -> str:
    """Names the chart's count, if it is a published system."""
    counting = chart.counted and chart.counted.counting
    for name in COUNTING_SYSTEMS:
        if counting and are_same_tags(counting.tags, read_tags(name)):
            return f"The indices are for {name.title() if len(name) > 2 else name.upper()}."
    return ""


def index_in_legend(chart: Chart, legend: Legend) -> Legend:
    """The legend, with one of the chart's own cells that has an index as an example. Its best index comes first."""
    for cell in [*(index.situation for index in chart.indices), *chart.deviations]:
        if len(deviations := chart.deviations.get(cell, ())) == 1:
            usual, other = chart.symbol(cell), chart.symbol(cell, deviations[0].first_count)
            when = f"{count_name(chart)} {counts_in_words(*stretch_of(deviations[0], deviations))}"
            meaning = f"{chart.legend.get(usual, usual)}, but at a {when}, {chart.legend.get(other, other)}"
            shown = shown_cell(conventions_of(chart.game), chart.symbol_with_indices(cell))
            fill = next((fill for symbol, _, fill in legend.entries if symbol == usual), NEUTRAL)
            return Legend([*legend.entries, (shown, meaning, fill)])
    return legend


def key_to_indices(chart: Chart) -> str:
    """How to read a cell that has indices."""
    if not chart.deviations:
        return "No play changes at any count that is likely to occur." if chart.counted else ""
    return (
        f"After a cell's usual play comes what to do instead when the {count_name(chart)} is at least, or is below, "
        "a number. Where two apply, follow the one that is further out."
    )


def indices_section(chart: Chart, most_shown: int | None = INDICES_SHOWN) -> Section:
    """The chart's count, and its indices by their gains. The page lists only the first `most_shown`, unless None."""
    if (play := chart.counted) is None:
        return Section()
    listing, shown = _listing(chart, play), chart.indices[:most_shown]
    of_all = f": {len(shown)} of {len(chart.indices)}" if len(shown) < len(chart.indices) else ""
    return joined(
        listing.table(shown, INDICES + of_all) if chart.indices else None,
        joined(counting_note(play.counting), counting_data(play.counting)) if play.counting else None,
        {
            "left": play.left,
            "ramp": play.ramp and ramp_data(play.ramp.flat, play.ramp.steps),
            "indices": listing.data(play.indices),
        },
        joined(_method(play), csv_rows([], [INDICES], *listing.rows(chart.indices))) if chart.indices else None,
    )


def _listing(chart: Chart, play: CountedPlay) -> Listing[Index]:
    ranks = {index: rank for rank, index in enumerate(chart.indices, 1)}
    gains_so_far = dict(zip(chart.indices, accumulate(index.gain for index in chart.indices), strict=True))

    def share_so_far(index: Index) -> str:
        return numbers.percent(gains_so_far[index] / (play.gain_of_all or 1), 0)

    return Listing[Index](
        Column("", "", lambda index: ranks[index], align="r"),
        *situation_columns(Index, csv=safe_label),
        Column("action", None, lambda index: index.action),
        Column("instead_of", None, lambda index: index.instead_of),
        Column("", "Play", lambda index: _play(index, chart.deviations[index.situation]), with_tens),
        replace(plain_column("index", "Unrounded", lambda index: index.index, _show_count), csv=float),
        Column("rounded", None, lambda index: index.deviation.at),
        figure_column("gain", "Gain", lambda index: index.gain, lambda gain: numbers.points(gain, 5)),
        Column("departs", None, lambda index: "upward" if index.deviation.is_upward else "below", csv=None),
        Column("", "So far", lambda index: index, share_so_far, align="r"),
    )


def _show_count(count: Fraction) -> str:
    return numbers.signed(count, 2)


def counts_in_words(lowest: int | None, highest: int | None) -> str:
    """A range of counts, with both ends included. An end that is None is open."""
    if lowest is None:
        return "at any count" if highest is None else f"below {numbers.count(highest + 1)}"
    if lowest == highest:
        return f"at {numbers.count(lowest)}"
    return f"from {numbers.count(lowest)}" + ("" if highest is None else f" to {numbers.count(highest)}")


def _play(index: Index, of_cell: Sequence[Deviation]) -> str:
    """What to do, and when: "from +4: stand, not hit". `of_cell` are all the deviations of the index's cell."""
    new, old = index.moves if index.deviation.is_upward else reversed(index.moves)
    when = counts_in_words(*stretch_of(index.deviation, of_cell))
    if DECLINE in (new, old):
        return f"{when}: {f'no {old}' if new == DECLINE else new}"
    return f"{when}: {new}, not {old}"


def _method(play: CountedPlay) -> str:
    bets = f"betting {play.ramp}" if play.ramp else "of a flat bet"
    total = numbers.points(sum(index.gain for index in play.indices), 4)
    return sentences(
        f"The indices are for {counted(play.left or 0, 'card')} left, with the hand's own cards counted, and go as far",
        f"as the count does once in {1 / LEAST_CHANCE:,.0f} times. A gain is what the play wins there in 100 rounds",
        f"{bets}, in floats; these add up to {total}. So far is a share of what all indices gain.",
        run_out_note(play.run_out_bound, "the gains"),
        f"To keep only the best, give {argument('top')}." if len(play.indices) > INDICES_SHOWN else "",
    )


def about_count(chart: Chart) -> list[list[str]]:
    """The rows in which a stored chart records its count."""
    counting = chart.counted and chart.counted.counting
    return [[name, text] for name, text in counting_items(counting).items()] if counting else []
