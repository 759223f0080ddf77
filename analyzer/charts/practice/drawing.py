"""For a game without decisions: deals on which to practise who takes another card."""

import random
from collections import Counter
from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.cards.notation import Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.transition_table import rulebook
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.states import DealState, OutcomeState
from analyzer.rules.game import Game

_DEALS = 3_000
#: For each sentence of the rules and each answer, so that a rare rule is asked about as often as a common one.
_QUESTIONS_ON_A_RULE = 12


class DrawingQuestion(NamedTuple):
    cards: Seats
    seat: str
    draws: bool
    rule: str


def drawing_questions(game: Game, shoe: Shoe) -> list[DrawingQuestion]:
    """There are none if the game does not put its drawing rules in words."""
    book, chance = rulebook(game), random.Random(0)
    opening, counts = dict(zip(book.seats, book.opening_cards, strict=True)), shoe.counts(book.table.kinds)
    questions, asked = [], Counter[tuple[str, bool]]()
    for _ in range(_DEALS):
        dealt = _deal(Cursor.start(book.table), list(counts), chance, infinite=shoe.infinite)
        cards = {seat: dealt[seat][:size] for seat, size in opening.items() if size}
        for seat in list(cards):
            rule, draws = str(game.drawing_rule(seat, cards)), len(dealt[seat]) > len(cards[seat])
            asked[rule, draws] += 1
            if rule and asked[rule, draws] <= _QUESTIONS_ON_A_RULE:
                questions.append(DrawingQuestion(dict(cards), seat, draws, rule))
            cards[seat] = dealt[seat]
    return questions


def _deal(cursor: Cursor, counts: list[int], chance: random.Random, *, infinite: bool) -> Seats:
    cards: dict[str, tuple[Card, ...]] = {}
    while not isinstance(state := cursor.now, OutcomeState) and any(counts):
        edge = 0
        if isinstance(state, DealState):
            (edge,) = chance.choices(range(len(counts)), counts)
            counts[edge] -= 0 if infinite else 1
            cards[state.seat] = (*cards.get(state.seat, ()), cursor.table.kinds.cards[edge])
        cursor = cursor.follow(edge).to
    return cards
