"""A chart as a page to explore and to practise on. Every figure is written here; the script only shows them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from analyzer.render import numbers
from analyzer.render.formats.html import to_chart_page
from analyzer.render.page import Page, PageTable
from analyzer.render.views.solutions import FLOATS
from analyzer.render.views.working import WorkingTables, peeked_chances
from analyzer.rules.hooks import conventions_of
from analyzer.rules.steps import Situation
from analyzer.solver.kernels.backward import TIE
from analyzer.solver.model import model_of
from analyzer.solver.weighing import Number
from analyzer.strategy.chart import Chart
from analyzer.studies.drills import Drill, drills
from analyzer.studies.practice import Choice, Exercise, exercises
from analyzer.table.position import implied_action

_PRECISION = "Each value is rounded from its exact fraction. The working is floating-point."
#: By cell: the numbers of its hands in the page's data.
Hands = Mapping[Situation, Sequence[int]]


def interactive_page(chart: Chart, page: Callable[[Hands], Page]) -> str:
    found, by_cell = exercises(chart), defaultdict[Situation, list[int]](list)
    for number, exercise in enumerate(found):
        by_cell[exercise.cell].append(number)
    writer = _Writer(chart)
    hands, on_indices = list(map(writer.hand, found)), [writer.drill(each, found) for each in drills(chart, found)]
    data = {"hands": hands, "drills": on_indices, "words": list(writer.words)}
    return to_chart_page(page(by_cell), data)


class _Writer:
    def __init__(self, chart: Chart) -> None:
        self._chart, self._tables = chart, WorkingTables(chart.game, chart.game.bet().kinds, fractions=False)
        self._implied_action = implied_action(chart.game, model_of(chart.game).graph.table)
        self._peeked_chances = peeked_chances(chart.game)
        self._has_own_legend = bool(conventions_of(chart.game).legend())
        #: The tables' cells repeat a great deal, so each is stored once, and then given by its number.
        self.words: dict[str, int] = {}

    def hand(self, exercise: Exercise) -> dict[str, Any]:
        values = [choice.value for choice in exercise.choices]
        choices = [self._choice(choice, values) for choice in exercise.choices]
        return {
            "cards": {seat: list(map(str, held)) for seat, held in exercise.cards.items()},
            "about": self._about(exercise),
            "charted": self._charted(exercise.cell),
            "frequency": float(f"{exercise.frequency:.3g}"),
            "note": self._word(self._note(exercise)),
            "choices": choices,
        }

    def drill(self, drill: Drill, found: Sequence[Exercise]) -> dict[str, Any]:
        counting, at = self._chart.counted and self._chart.counted.counting, drill.deviation.at
        name, choices = counting.name if counting else "count", found[drill.exercise].choices
        high, low = (", then ".join(choices[drill.answers[count]].moves) for count in (at, at - 1))
        return {
            "hand": drill.exercise,
            "counts": [[f"{name} {numbers.count(count)}", answer] for count, answer in drill.answers.items()],
            "rule": f"From {numbers.count(at)} up: {high}. Below that: {low}.",
            "frequency": float(f"{max(drill.gain, 0) if drill.gain is not None else 1:.3g}"),
        }

    def _choice(self, choice: Choice, all_values: Sequence[Number]) -> dict[str, Any]:
        cost, tolerance = max(all_values) - choice.value, 0 if self._chart.exact else TIE
        low, high = min(0, *all_values), max(0, *all_values)
        return {
            "name": ", then ".join(choice.moves),
            "value": numbers.decimal(choice.value, signed=True),
            "exactly": numbers.fraction(choice.value),
            "cost": round(float(cost), 15),
            "costs": numbers.decimal(cost),
            "best": bool(cost <= tolerance),
            "charted": choice.charted,
            "bar": [round(float(100 * (end - low) / (high - low or 1)), 1) for end in (0, choice.value)],
            "tables": list(map(self._table, self._working(choice))),
        }

    def _about(self, exercise: Exercise) -> str:
        about = ": ".join(filter(None, [exercise.cell.block, exercise.cell.row]))
        if any(action != self._implied_action for action in exercise.after):
            about += f", after {', '.join(exercise.after)}"
        if exercise.offered:
            about += f", offered {exercise.offered}"
        return about

    def _charted(self, cell: Situation) -> str:
        if cell not in self._chart.cells:
            return ""
        symbol = self._chart.symbol(cell)
        meaning = symbol if self._has_own_legend else self._chart.legend.get(symbol, symbol)
        return f"The chart, which has one entry for all hands like this, says: {meaning}."

    def _note(self, exercise: Exercise) -> str:
        notes = ["A value is the expected net win in first bets, with best play afterwards."]
        if any(choice.working is None and not choice.value for choice in exercise.choices):
            notes = ["A value is what the side wager adds to the round, in first bets."]
        if exercise.peeked:
            notes.append(f"The peek has found no {exercise.peeked}.")
            if not self._chart.shoe.infinite:
                notes.append(self._peeked_chances)
        notes.append(_PRECISION if self._chart.exact else FLOATS)
        return " ".join(notes)

    def _working(self, choice: Choice) -> Iterator[PageTable]:
        if choice.final_hands:
            yield self._tables.final_hands(choice.final_hands, "The final hands", of_the_house=bool(self._chart.cells))
        elif choice.working and choice.working.branches:
            yield self._tables.fork(choice.working, "What comes next")
            for part in (part for part in choice.working.branches if part.branches and not part.chance):
                yield self._tables.fork(part, part.label.capitalize())

    def _word(self, text: str) -> int:
        return self.words.setdefault(str(text), len(self.words))

    def _table(self, table: PageTable) -> list[Any]:
        return [table.title, table.alignment, *([*map(self._word, row)] for row in (table.header, *table.rows))]
