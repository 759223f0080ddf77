"""A chart as a page to explore and to practise on. Every figure is written here; the script only shows them."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from analyzer.cards.card import Card
from analyzer.charts.chart import Chart
from analyzer.charts.indices_view import counts_in_words
from analyzer.charts.practice.questions import (
    DrawingQuestion,
    IndexDrill,
    drawing_questions,
    example_hands,
    index_drills,
)
from analyzer.engines.trees import OFF_CHART_FREQUENCY, Choice, ExampleHand
from analyzer.output import numbers
from analyzer.output.about import FLOATS
from analyzer.output.formats.html import characters_needed, to_chart_page, to_html
from analyzer.output.page import Page, PageTable, sentences
from analyzer.output.spelling import capitalised, cards_in_words, with_tens
from analyzer.rules.game import conventions_of, implied_action
from analyzer.rules.steps import Situation
from analyzer.strategies.blocks import natural_order
from analyzer.strategies.deviations import stretch_of
from analyzer.support.errors import StudyError
from analyzer.support.numbers import TIE, Number
from analyzer.teaching.derivation_view import DerivationTables, as_read, peeked_chances

_PRECISION = "Each value is rounded from its exact fraction. The working is floating-point."
_SPLIT_HAND = "This is one hand of a split, valued as if it were the only one."
#: By cell: the numbers of its hands in the page's data.
Hands = Mapping[Situation, Sequence[int]]
Data = dict[str, Any]


def interactive_page(chart: Chart, page: Callable[[Hands], Page], *, on_one_sheet: bool) -> str:
    if not _has_trees(chart):
        return to_html(page({}))
    found, by_cell = example_hands(chart), defaultdict[Situation, list[int]](list)
    for number, exercise in enumerate(found):
        by_cell[exercise.cell].append(number)
    writer = _Writer(chart)
    hands = list(map(writer.hand, found))
    practice: list[Data] = [
        {"hand": number, "frequency": float(f"{each.frequency:.3g}")}
        for number, each in enumerate(found)
        if len(each.choices) > 1 and each.frequency > OFF_CHART_FREQUENCY
    ]
    if chart.bets and (on_drawing := drawing_questions(chart)):
        practice = [
            {"hand": number, "frequency": 1, "right": 0 if each.draws else 1, "rule": each.rule}
            for number, each in enumerate(on_drawing, len(hands))
        ]
        hands += map(_hand_to_draw, on_drawing)
    questions = {
        "practise": practice,
        "indices": [q for each in index_drills(chart, found) for q in writer.drill(each, found)],
    }
    data = {"hands": hands, "questions": questions, "lookup": writer.lookup(found), "words": list(writer.words)}
    # A saved score is kept only for the very questions that it was made on.
    digest = hashlib.sha256(json.dumps([hands, questions]).encode()).hexdigest()[:16]
    return to_chart_page(page(by_cell), data | {"digest": digest}, on_one_sheet=on_one_sheet)


def _has_trees(chart: Chart) -> bool:
    try:
        return chart.solved.engine.trees is not None
    except StudyError:
        return False


def _cards(cards: Mapping[str, Sequence[Card]]) -> dict[str, list[str]]:
    return {seat: cards_in_words(held).split() for seat, held in cards.items()}


def _versus(cards: Mapping[str, Sequence[Card]]) -> str:
    return " v ".join(map(cards_in_words, cards.values()))


def _hand_to_draw(question: DrawingQuestion) -> Data:
    return {
        "cards": _cards(question.cards),
        "about": f"Does {capitalised(question.seat)} take another card?",
        "label": f"{capitalised(question.seat)} at {_versus(question.cards)}",
        "story": "",
        "choices": [{"name": "draws"}, {"name": "stands"}],
    }


class _Writer:
    def __init__(self, chart: Chart) -> None:
        self._chart, self._tables = chart, DerivationTables(chart.game, chart.game.bet().kinds, fractions=False)
        self._implied_action = implied_action(chart.game, chart.solved.engine.roles)
        self._peeked_chances, self._conventions = peeked_chances(chart.game), conventions_of(chart.game)
        #: The tables' cells repeat a great deal, so each is stored once, and then given by its number.
        self.words: dict[str, int] = {}

    def hand(self, exercise: ExampleHand) -> Data:
        values, about = [choice.value for choice in exercise.choices], self._about(exercise)
        return {
            "cards": _cards(exercise.cards),
            "about": about,
            "row": with_tens(exercise.cell.row),
            "label": f"{_versus(exercise.cards)} ({about})",
            "story": self._story(exercise),
            "charted": self._charted(exercise.cell),
            "note": self._word(self._note(exercise)),
            "choices": [self._choice(choice, values) for choice in exercise.choices],
        }

    def drill(self, drill: IndexDrill, found: Sequence[ExampleHand]) -> Iterator[Data]:
        choices = found[drill.hand].choices
        rule = (
            f"{capitalised(counts_in_words(*ends))}: {_name(choices[answer])}." for *ends, answer in drill.stretches
        )
        whole_rule = sentences(*rule)
        for count, answer in drill.answers.items():
            yield {
                "hand": drill.hand,
                "frequency": 1 if drill.gain is None else float(f"{max(drill.gain, OFF_CHART_FREQUENCY):.3g}"),
                "given": f"at a {self._count_name} of {numbers.count(count)}",
                "right": answer,
                "rule": whole_rule,
            }

    def lookup(self, found: Sequence[ExampleHand]) -> Data | None:
        """Where every decision comes with as many cards at each seat, and those cards settle the chart's play."""
        shapes = {tuple((seat, len(held)) for seat, held in each.cards.items()) for each in found}
        if len(shapes) > 1 or not self._chart.cells or not all(each.is_only_hand for each in found):
            return None
        moves = {}
        for each in found:
            key = ", ".join(" ".join(sorted(held)) for held in _cards(each.cards).values())
            charted = next(choice for choice in each.choices if choice.charted)
            moves[key] = sentences(f"{capitalised(self._in_words(charted.moves))}.", self._by_count(each.cell))
        cards = {card for each in found for held in _cards(each.cards).values() for card in held}
        return {"seats": shapes.pop(), "cards": sorted(cards, key=natural_order), "moves": moves}

    @property
    def _count_name(self) -> str:
        counting = self._chart.counted and self._chart.counted.counting
        return counting.name if counting else "count"

    def _in_words(self, moves: Sequence[str]) -> str:
        return with_tens(self._conventions.moves_in_words(moves))

    def _choice(self, choice: Choice, all_values: Sequence[Number]) -> Data:
        cost, tolerance = max(all_values) - choice.value, 0 if self._chart.exact else TIE
        low, high = min(0, *all_values), max(0, *all_values)
        return {
            "name": _name(choice),
            "value": numbers.decimal(choice.value, signed=True),
            "exactly": numbers.fraction(choice.value),
            "cost": round(float(cost), 15),
            "costs": numbers.decimal(cost),
            "best": bool(cost <= tolerance),
            "charted": choice.charted,
            "bar": [round(float(100 * (end - low) / (high - low or 1)), 1) for end in (0, choice.value)],
            "tables": list(map(self._table, self._working(choice))),
        }

    def _about(self, exercise: ExampleHand) -> str:
        about = ": ".join(filter(None, [exercise.cell.block, with_tens(exercise.cell.row)]))
        return f"{about}, offered {exercise.offered}" if exercise.offered else about

    def _story(self, exercise: ExampleHand) -> str:
        """How the hand came about, unless it only drew."""
        if all(action in ("", self._implied_action) for action, _ in exercise.story):
            return ""
        steps = (
            f"{action} and got {cards_in_words(cards)}"
            if action and cards
            else action or f"dealt {cards_in_words(cards)}"
            for action, cards in exercise.story
        )
        return f"So far: {'; '.join(steps)}."

    def _charted(self, cell: Situation) -> str:
        if cell not in self._chart.cells:
            return ""
        return sentences(
            f"The chart, which has one entry for all hands like this, says: {self._meaning(cell)}.",
            self._by_count(cell),
        )

    def _meaning(self, cell: Situation, count: int | None = None) -> str:
        symbol = self._chart.symbol(cell, count)
        return (
            " ".join(lines)
            if len(lines := self._conventions.shown_symbol(symbol).lines) > 1
            else self._chart.legend.get(symbol, symbol)
        )

    def _by_count(self, cell: Situation) -> str:
        deviations, said = self._chart.deviations.get(cell, ()), []
        for each in deviations:
            counts = counts_in_words(*stretch_of(each, deviations))
            said.append(f"{capitalised(self._count_name)} {counts}: {self._meaning(cell, each.first_count)}.")
        return sentences(*said)

    def _note(self, exercise: ExampleHand) -> str:
        notes = ["A value is the expected net win in initial bets, with best play afterwards."]
        if any(choice.tree is None and not choice.value for choice in exercise.choices):
            notes = ["A value is what the side wager adds to the round, in initial bets."]
        if exercise.is_split_hand:
            notes.append(_SPLIT_HAND)
        if self._chart.counted:
            notes.append("The values are for the starting shoe, with no count.")
        if exercise.peeked:
            notes.append(f"The peek has found no {exercise.peeked}.")
            if not self._chart.shoe.infinite:
                notes.append(self._peeked_chances)
        notes.append(_PRECISION if self._chart.exact else FLOATS)
        return " ".join(notes)

    def _working(self, choice: Choice) -> Iterator[PageTable]:
        if choice.final_hands:
            yield self._tables.final_hands(choice.final_hands, "The final hands", of_the_house=bool(self._chart.cells))
        elif choice.tree and choice.tree.branches:
            working = as_read(choice.tree)
            yield self._tables.fork(working, "What comes next")
            for part in (part for part in working.branches if part.branches and not part.chance):
                yield self._tables.fork(part, capitalised(part.label))

    def _word(self, text: str) -> int:
        return self.words.setdefault(str(text), len(self.words))

    def _table(self, table: PageTable) -> list[Any]:
        rows = ([*map(self._word, row)] for row in (table.header, *table.rows))
        return [table.title, table.alignment, characters_needed(table), *rows]


def _name(choice: Choice) -> str:
    return with_tens(", then ".join(choice.moves))
