"""Questions on a chart's indices: a hand, a count near its index, and what the chart says then."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analyzer.charts.chart import Chart
from analyzer.charts.practice.exercises import Exercise
from analyzer.engines.cells import Cells
from analyzer.strategies.deviations import Deviation, stretches

#: So many counts on either side of an index are asked about.
_COUNTS_A_SIDE = 2


class Drill(NamedTuple):
    #: The exercise's number.
    exercise: int
    deviation: Deviation
    #: By rounded count: the place of the chart's choice among the exercise's.
    answers: dict[int, int]
    #: Lowest first: each stretch of counts with one answer, as its lowest count, its highest, and that answer.
    stretches: list[tuple[int | None, int | None, int]]
    #: What the index adds to a round, where that is known.
    gain: float | None


def drills(chart: Chart, exercises: Sequence[Exercise]) -> Iterator[Drill]:
    """One for each index, on the commonest hand that it changes."""
    cells = Cells(chart.solved.engine)
    gains = {(index.situation, index.deviation): index.gain for index in chart.indices}
    for cell, deviations in chart.deviations.items():
        for deviation in deviations:
            counts = range(deviation.at - _COUNTS_A_SIDE, deviation.at + _COUNTS_A_SIDE)
            for number in (number for number, exercise in enumerate(exercises) if exercise.cell == cell):
                answers = {count: _answer(cells, chart, exercises[number], count) for count in counts}
                if answers[deviation.at] != answers[deviation.at - 1]:
                    whole_rule = _stretches(cells, chart, exercises[number])
                    yield Drill(number, deviation, answers, whole_rule, gains.get((cell, deviation)))
                    break


def _stretches(cells: Cells, chart: Chart, exercise: Exercise) -> list[tuple[int | None, int | None, int]]:
    """An index that does not change this hand's play divides nothing."""
    found: list[tuple[int | None, int | None, int]] = []
    for lowest, highest in stretches(chart.deviations[exercise.cell]):
        answer = _answer(cells, chart, exercise, (highest or 0) if lowest is None else lowest)
        if found and found[-1][2] == answer:
            lowest = found.pop()[0]
        found.append((lowest, highest, answer))
    return found


def _answer(cells: Cells, chart: Chart, exercise: Exercise, count: int) -> int:
    picks = cells.picks(exercise.cell, chart.plan_at(exercise.cell, count))
    state: int | None = exercise.state
    actions: tuple[str, ...] = ()
    while state is not None and (pick := picks.get(state)) is not None:
        actions += (cells.decisions[state].actions[pick],)
        state = cells.decisions[state].sequels.get(pick)
    fitting = (at for at, choice in enumerate(exercise.choices) if choice.actions == actions[: len(choice.actions)])
    return next(fitting, 0)
