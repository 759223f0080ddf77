"""A chart as a web page to explore and to practise on.

The hands, their values and what is said of them go into the page's JSON, for its scripts to show and to score.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from analyzer.cards.card import Card
from analyzer.charts.cells_view import shown_cell
from analyzer.charts.chart import Chart
from analyzer.charts.indices_view import count_name, counts_in_words
from analyzer.charts.practice.list_hands import list_practice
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
from analyzer.output.sections import Data
from analyzer.output.spelling import capitalised, cards_in_words, with_tens
from analyzer.rules.game import conventions_of
from analyzer.rules.steps import Situation
from analyzer.strategies.blocks import natural_order
from analyzer.strategies.deviations import stretch_of
from analyzer.teaching.derivation_view import DerivationTables, as_read, peeked_chances

_SPLIT_HAND = "This is one hand of a split, valued as if it were the only one."
#: The script shows values to six places, and takes differences below 1e-9 for ties.
_PLACES, _PLACES_SHOWN = 14, 6
#: The keys of a hand that decide what is asked about it, and how an answer is scored.
_SCORED_BY = ("cards", "actions", "values", "play", "frequency", "right", "drills")
#: By cell: the numbers of its groups of hands in the page's data.
Hands = Mapping[Situation, Sequence[int]]


def interactive_page(chart: Chart, page: Callable[[Hands], Page], *, on_one_sheet: bool) -> str:
    """The chart's HTML. `page` lays the chart out, with each cell linked to its example hands.

    Without lines, an engine that lacks `Trees` has no example hands, and gets a plain page with nothing to practise on.
    """
    if not chart.lines and not chart.solved.engine.has("trees"):
        return to_html(page({}))
    data, by_cell = practice_data(chart, is_brief=False)
    return to_chart_page(page(by_cell), data, on_one_sheet=on_one_sheet)


def practice_data(chart: Chart, *, is_brief: bool) -> tuple[Data, Hands]:
    """The page's data, and the group of its `hands` that each cell leads to. A list has a group for each line.

    A hand with a `frequency` is asked about in practice. If `is_brief`, values have only the places that are shown,
    and no derivation.
    """
    places = _PLACES_SHOWN if is_brief else _PLACES
    data, by_cell = (list_practice(chart, places), {}) if chart.lines else _cell_practice(chart, places, is_brief)
    # A saved score is kept only for the very questions that it was made on.
    asked = [[each.get(key) for key in _SCORED_BY] for group in data["hands"] for each in group]
    return data | {"digest": hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]}, by_cell


def _cell_practice(chart: Chart, places: int, is_brief: bool) -> tuple[Data, Hands]:
    examples, page_data = example_hands(chart, is_brief=is_brief), _PageData(chart, places, is_brief)
    hands = list(map(page_data.hand, examples))
    for drill in index_drills(chart, examples):
        hands[drill.hand].setdefault("drills", []).extend(page_data.drill(drill, examples))
    by_cell: dict[Situation, list[Data]] = {cell: [] for cell in chart.cells}
    on_drawing = drawing_questions(chart) if chart.bets and examples else []
    for example, hand in zip(examples, hands, strict=True):
        if len(example.choices) > 1 and example.frequency > OFF_CHART_FREQUENCY and not on_drawing:
            hand["frequency"] = float(f"{example.frequency:.1g}")
        by_cell.setdefault(example.cell, []).append(hand)
    return {
        "cells": list(map(page_data.cell, chart.cells)),
        "hands": [*by_cell.values(), list(map(_hand_to_draw, on_drawing))],
        "lookup": page_data.lookup(examples),
        "words": list(page_data.words),
        "best": "best with no count" if chart.counted else "best",
    }, {cell: [number] for number, (cell, group) in enumerate(by_cell.items()) if group}


def _cards(cards: Mapping[str, Sequence[Card]]) -> dict[str, list[str]]:
    return {seat: cards_in_words(held).split() for seat, held in cards.items()}


def _versus(cards: Mapping[str, Sequence[Card]]) -> str:
    return " v ".join(map(cards_in_words, cards.values()))


def _hand_to_draw(question: DrawingQuestion) -> Data:
    """A question on the drawing rules, in the form that the script takes a hand in."""
    return {
        "cards": _cards(question.cards),
        "about": f"Does {capitalised(question.seat)} take another card?",
        "label": f"{capitalised(question.seat)} at {_versus(question.cards)}",
        "story": "",
        "actions": ["draws", "stands"],
        "values": [0, 0],
        "frequency": 1,
        "right": 0 if question.draws else 1,
        "rule": question.rule,
    }


class _PageData:
    """Turns example hands and drills into the data that the page's script shows."""

    def __init__(self, chart: Chart, places: int, is_brief: bool) -> None:
        self._places, self._is_brief = places, is_brief
        self._chart, self._tables = chart, DerivationTables(chart.game, chart.game.bet().kinds, fractions=False)
        self._implied_action = chart.solved.engine.roles.implied_action
        self._peeked_chances, self._conventions = peeked_chances(chart.game), conventions_of(chart.game)
        #: The tables' cells repeat a great deal, so each is stored once, and then given by its number.
        self.words: dict[str, int] = {}

    def cell(self, cell: Situation) -> Data:
        block, row, column = map(with_tens, cell.labels)
        return {
            "row": " ".join(filter(None, [block, row])),
            "column": column,
            "play": str(shown_cell(self._conventions, self._chart.symbol_with_indices(cell))),
            "charted": self._charted(cell),
        }

    def hand(self, hand: ExampleHand) -> Data:
        """`values` go by `actions`, and `play` is the place of the chart's among them."""
        about = self._about(hand)
        data: Data = {
            "cards": _cards(hand.cards),
            "about": about,
            "row": with_tens(hand.cell.row),
            "label": f"{_versus(hand.cards)} ({about})",
            "story": self._story(hand),
            "note": self._word(self._note(hand)),
            "actions": list(map(_name, hand.choices)),
            "values": [round(choice.value, self._places) + 0.0 for choice in hand.choices],
            "play": next((at for at, choice in enumerate(hand.choices) if choice.charted), None),
        }
        if not self._is_brief:
            data["derivations"] = [list(map(self._table, self._derivation_tables(each))) for each in hand.choices]
        return data

    def drill(self, drill: IndexDrill, examples: Sequence[ExampleHand]) -> Iterator[Data]:
        """A question for each count of the drill. Those on a more valuable index are asked more often."""
        choices = examples[drill.hand].choices
        rule = (
            f"{capitalised(counts_in_words(*ends))}: {_name(choices[answer])}." for *ends, answer in drill.stretches
        )
        whole_rule = sentences(*rule)
        for count, answer in drill.answers.items():
            yield {
                "frequency": 1 if drill.gain is None else float(f"{max(drill.gain, OFF_CHART_FREQUENCY):.3g}"),
                "given": f"at a {count_name(self._chart)} of {numbers.count(count)}",
                "right": answer,
                "rule": whole_rule,
            }

    def lookup(self, examples: Sequence[ExampleHand]) -> Data | None:
        """The data for looking the play up by choosing cards, or None where that does not suit the game.

        It suits a game in which every decision comes with as many cards at each seat, and each cell has just one hand.
        """
        shapes = {tuple((seat, len(held)) for seat, held in each.cards.items()) for each in examples}
        if len(shapes) > 1 or not self._chart.cells or not all(each.is_only_hand for each in examples):
            return None
        moves = {}
        for each in examples:
            key = ", ".join(" ".join(sorted(held)) for held in _cards(each.cards).values())
            charted = next(choice for choice in each.choices if choice.charted)
            moves[key] = sentences(f"{capitalised(self._in_words(charted.moves))}.", self._by_count(each.cell))
        cards = {card for each in examples for held in _cards(each.cards).values() for card in held}
        return {"seats": shapes.pop(), "keys": self._keys(cards), "moves": moves}

    def _keys(self, cards: Collection[str]) -> list[tuple[str, str]]:
        """Each key of the look-up, with the one of `cards` that it stands for. So a king may stand for a 10."""
        keys = {card: card for card in cards}
        for members in self._chart.game.bet().partition.members:
            ranks = cards_in_words(Card(card.rank) for card in sorted(members)).split()
            if known := [rank for rank in ranks if rank in cards]:
                keys = dict.fromkeys(ranks, known[0]) | keys
        return sorted(keys.items(), key=lambda key: natural_order(key[1]))

    def _in_words(self, moves: Sequence[str]) -> str:
        return with_tens(self._conventions.play_in_words(moves))

    def _about(self, hand: ExampleHand) -> str:
        """The block and row of the chart that the hand falls in."""
        about = ": ".join(filter(None, [hand.cell.block, with_tens(hand.cell.row)]))
        return f"{about}, offered {hand.offered}" if hand.offered else about

    def _story(self, hand: ExampleHand) -> str:
        """How the hand came about, or "" if the player has only hit."""
        if all(action in ("", self._implied_action) for action, _ in hand.story):
            return ""
        steps = (
            f"{action} and got {cards_in_words(cards)}"
            if action and cards
            else action or f"dealt {cards_in_words(cards)}"
            for action, cards in hand.story
        )
        return f"So far: {'; '.join(steps)}."

    def _charted(self, cell: Situation) -> str:
        """What the chart says for the cell, as sentences."""
        says = "says with no count" if cell in self._chart.deviations else "says"
        return sentences(
            f"The chart, which has one entry for all hands like this, {says}: {self._meaning(cell)}.",
            self._by_count(cell),
        )

    def _meaning(self, cell: Situation, count: int | None = None) -> str:
        """The cell's symbol in words: at a `count`, if one is given."""
        symbol = self._chart.symbol(cell, count)
        return (
            " ".join(lines)
            if len(lines := self._conventions.shown_symbol(symbol).lines) > 1
            else self._chart.legend.get(symbol, symbol)
        )

    def _by_count(self, cell: Situation) -> str:
        """A sentence for each of the cell's indices."""
        deviations, said = self._chart.deviations.get(cell, ()), []
        for each in deviations:
            counts = counts_in_words(*stretch_of(each, deviations))
            said.append(f"{capitalised(count_name(self._chart))} {counts}: {self._meaning(cell, each.first_count)}.")
        return sentences(*said)

    def _note(self, hand: ExampleHand) -> str:
        """What the hand's values mean and assume."""
        notes = ["A value is the expected net win in initial bets, with best play afterwards."]
        if hand.is_side_wager:
            notes = ["A value is what the side wager adds to the round, in initial bets."]
        if hand.is_split_hand:
            notes.append(_SPLIT_HAND)
        if self._chart.counted:
            notes.append("The values are for the starting shoe, with no count.")
        if hand.peeked:
            notes.append(f"The peek has found no {hand.peeked}.")
            if not (self._chart.shoe.infinite or self._is_brief):
                notes.append(self._peeked_chances)
        notes.append(FLOATS)
        return " ".join(notes)

    def _derivation_tables(self, choice: Choice) -> Iterator[PageTable]:
        """The tables that add up to a choice's value: the dealer's final hands, or else the next card."""
        if choice.final_hands:
            yield self._tables.final_hands(choice.final_hands, "The final hands", of_the_house=bool(self._chart.cells))
        elif choice.tree and choice.tree.branches:
            tree = as_read(choice.tree)
            yield self._tables.fork(tree, "What comes next")
            for part in (part for part in tree.branches if part.branches and not part.chance):
                yield self._tables.fork(part, capitalised(part.label))

    def _word(self, text: str) -> int:
        """The text's number in `words`."""
        return self.words.setdefault(str(text), len(self.words))

    def _table(self, table: PageTable) -> list[Any]:
        """A table as the script takes it: its title, alignment and width, and then its header and rows."""
        words = self.words
        rows = ([words.setdefault(text, len(words)) for text in row] for row in (table.header, *table.rows))
        return [table.title, table.alignment, characters_needed(table), *rows]


def _name(choice: Choice) -> str:
    return with_tens(", then ".join(choice.moves))
