"""What a chart with indices adds to the output of `chart` and `grade`."""

from collections.abc import Iterator, Sequence
from typing import Any

from analyzer.charts.cells_view import mistakes_table
from analyzer.charts.chart import Chart
from analyzer.charts.grade import IndexGrade
from analyzer.charts.indices import LEAST_CHANCE
from analyzer.output import numbers
from analyzer.output.about import (
    counting_data,
    counting_items,
    counting_note,
    run_out_note,
    situation_data,
)
from analyzer.output.page import PageTable, Part, sentences
from analyzer.output.spelling import safe_label, with_tens
from analyzer.rules.game import Game
from analyzer.rules.roles import DECLINE
from analyzer.strategies.deviations import CountedPlay, Deviation, Index, stretch_of
from analyzer.strategies.ramp import Ramp
from analyzer.strategies.reading.lines import INDICES
from analyzer.support.errors import argument, counted

#: As many as the field's usual list has.
INDICES_SHOWN = 18


def key_to_indices(chart: Chart) -> str:
    if not chart.deviations:
        return "No play changes at any count that is likely to occur." if chart.counted else ""
    name = chart.counted.counting.name if chart.counted and chart.counted.counting else "count"
    return (
        f"After a cell's usual play comes what to do instead when the {name} is at least, or is below, a number. "
        "Where two apply, follow the one that is further out."
    )


def index_parts(chart: Chart, shown: int | None = INDICES_SHOWN) -> Iterator[Part]:
    if chart.counted is None:
        return
    if chart.indices:
        yield _ranked_table(chart, shown)
    if chart.counted.counting:
        yield counting_note(chart.counted.counting)
    if chart.indices:
        yield _method(chart.counted)


def _ranked_table(chart: Chart, most: int | None) -> PageTable:
    shown, total = chart.indices[:most], chart.counted and chart.counted.gain_of_all
    rows, so_far = [], 0.0
    for rank, index in enumerate(shown, 1):
        so_far += index.gain
        cell = index.situation
        figures = [numbers.decimal(index.index, 2, signed=True), numbers.decimal(100 * index.gain, 5)]
        rows.append(
            [
                str(rank),
                *map(with_tens, cell.labels),
                with_tens(_play(index, chart.deviations[cell])),
                *figures,
                numbers.percent(so_far / (total or 1), 0),
            ]
        )
    header = ["", "Block", "Row", "Column", "Play", "Unrounded", "Gain", "So far"]
    of_all = f": {len(shown)} of {len(chart.indices)}" if len(shown) < len(chart.indices) else ""
    return PageTable(header, rows, "rllllr", INDICES + of_all)


def counts_in_words(lowest: int | None, highest: int | None) -> str:
    if lowest is None:
        return "at any count" if highest is None else f"below {numbers.count(highest + 1)}"
    if lowest == highest:
        return f"at {numbers.count(lowest)}"
    return f"from {numbers.count(lowest)}" + ("" if highest is None else f" to {numbers.count(highest)}")


def _play(index: Index, of_cell: Sequence[Deviation]) -> str:
    new, old = index.moves if index.deviation.is_upward else reversed(index.moves)
    when = counts_in_words(*stretch_of(index.deviation, of_cell))
    if DECLINE in (new, old):
        return f"{when}: {f'no {old}' if new == DECLINE else new}"
    return f"{when}: {new}, not {old}"


def _method(play: CountedPlay) -> str:
    bets = f"betting {play.ramp}" if play.ramp else "of a flat bet"
    total = numbers.decimal(100 * sum(index.gain for index in play.indices), 4)
    return sentences(
        f"The indices are for {counted(play.left or 0, 'card')} left, with the hand's own cards counted, and go as far",
        f"as the count does once in {1 / LEAST_CHANCE:,.0f} times. A gain is what the play wins there in 100 rounds",
        f"{bets}, in floats; these add up to {total}. So far is a share of what all indices gain.",
        run_out_note(play.run_out_bound, "the gains"),
        f"To keep only the best, give {argument('top')}." if len(play.indices) > INDICES_SHOWN else "",
    )


def ramp_data(ramp: Ramp) -> dict[str, Any]:
    steps = [{"count": count, "bet": numbers.plain(bet)} for count, bet in ramp.steps]
    return {"flat": numbers.plain(ramp.flat), "steps": steps}


def indices_data(chart: Chart) -> dict[str, Any]:
    play = chart.counted
    if play is None:
        return {}
    indices = [
        {
            "situation": situation_data(index.situation),
            "action": index.action,
            "instead_of": index.instead_of,
            "index": numbers.plain(index.index),
            "gain": numbers.as_json(index.gain),
            "rounded": index.deviation.at,
            "departs": "upward" if index.deviation.is_upward else "below",
        }
        for index in play.indices
    ]
    counting = counting_data(play.counting) if play.counting else {}
    return counting | {"left": play.left, "ramp": play.ramp and ramp_data(play.ramp), "indices": indices}


def about_count(chart: Chart) -> list[list[str]]:
    """The rows by which a stored chart's count is known again."""
    counting = chart.counted and chart.counted.counting
    return [[name, text] for name, text in counting_items(counting).items()] if counting else []


def index_rows(chart: Chart) -> list[list[object]]:
    if not chart.indices:
        return []
    header: list[object] = ["block", "row", "column", "action", "instead_of", "index", "rounded", "gain"]
    return [
        [],
        [INDICES],
        header,
        *(
            [
                *map(safe_label, index.situation.labels),
                index.action,
                index.instead_of,
                float(index.index),
                index.deviation.at,
                index.gain,
            ]
            for index in chart.indices
        ),
    ]


def index_grade_parts(game: Game, grade: IndexGrade) -> Iterator[Part]:
    yours, ours = (numbers.decimal(100 * gain, 4) for gain in (grade.gain, grade.best_gain))
    yield (
        f"With {counted(grade.left, 'card')} left, your indices add {yours} points a round to your chart, and all of "
        f"ours add {ours} to ours. These figures are in floats."
    )
    if grade.mistakes:
        yield mistakes_table(game, grade.mistakes, "Indices that cost something, costliest first")
    yield sentences(counting_note(grade.counting), run_out_note(grade.run_out_bound, "the gains"))
