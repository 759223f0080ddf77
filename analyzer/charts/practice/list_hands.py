"""What the page of an ordered list asks about: hands for each line, in the form that its script unpacks."""

import math
from collections.abc import Sequence
from typing import Any

from analyzer.cards.card import Card
from analyzer.charts.chart import Chart
from analyzer.engines.advice import AskedHand
from analyzer.engines.lists import ExampleHand, PracticeHand, PricedLine
from analyzer.output.sections import Data
from analyzer.output.spelling import cards_in_words
from analyzer.rules.roles import PLAYER

#: About this many hands go into the page, out of this many that are dealt.
_KEPT, _DEALT = 400, 4_000
#: A rarer line is asked about as if it had this frequency, so that a player meets it too.
_LEAST_FREQUENCY = 0.005
_SUIT_SIGNS = dict(zip("cdhs", "\u2663\u2666\u2665\u2660", strict=True))
_NOTE = "A value is the expected net win in initial bets, with best play afterwards. A cost is against the list's play."


def list_practice(chart: Chart, places: int) -> Data:
    """The page's data. A line is asked about by the square root of its frequency, as a chart's hand is."""
    prices = chart.priced_lines
    frequencies = [max(float(each.frequency), _LEAST_FREQUENCY) for each in prices]
    hands = [
        [
            _packed(each, priced.line.title, places) | {"frequency": float(f"{share / len(kept) ** 2:.3g}")}
            for each in kept
        ]
        for priced, share, kept in zip(prices, frequencies, _by_line(chart, prices, frequencies), strict=True)
    ]
    return {
        "hands": hands,
        "lines": [{"title": each.line.title, "words": each.line.words} for each in prices],
        "key": " ".join(chart.solved.engine.lists.key(chart.lines)),
        "words": [_NOTE],
    }


def _by_line(chart: Chart, prices: Sequence[PricedLine], frequencies: Sequence[float]) -> list[list[PracticeHand]]:
    """Hands that were dealt at random, and more of them for a commoner line. A line that got none has its example."""
    dealt = chart.solved.engine.lists.practice_hands(chart.solved, _DEALT)
    all_weight, by_line = sum(map(math.sqrt, frequencies)), []
    for line, (priced, frequency) in enumerate(zip(prices, frequencies, strict=True)):
        its = [each for each in dealt if each.line == line][: math.ceil(_KEPT * math.sqrt(frequency) / all_weight)]
        if not its and priced.example:
            its = [_valued(chart, priced.example, line)]
        by_line.append([each for each in its if len(each.values) > 1])
    return by_line


def _valued(chart: Chart, hand: ExampleHand, line: int) -> PracticeHand:
    advice = chart.solved.engine.advise(chart.shoe, AskedHand(hand.cards, hand.after))
    return PracticeHand(hand, line, {name: float(value) for name, value in advice.actions.items()}, bool(advice.draws))


def _shown(card: Card) -> str:
    return cards_in_words([card._replace(suit="")]) + _SUIT_SIGNS.get(card.suit, "")


def _packed(each: PracticeHand, title: str, places: int) -> Data:
    """`values` go by `actions`. At a draw there are none, and a hold's number has a bit for each card that it keeps."""
    hand = each.hand
    actions: list[Any] = _holds(hand.cards[PLAYER], list(each.values)) if each.is_draw else list(each.values)
    return {
        "cards": {seat: list(map(_shown, held)) for seat, held in hand.cards.items() if held},
        "about": title,
        "story": f"So far: {', then '.join(hand.after)}." if hand.after else "",
        "line": each.line,
        "note": 0,
        "play": actions.index(hand.action),
        "values": [round(each.values[name], places) + 0.0 if name else None for name in actions],
    } | ({} if each.is_draw else {"actions": actions})


def _holds(cards: Sequence[Card], names: Sequence[str]) -> list[str | None]:
    """By a hold's number: the one of `names` that lists its cards, or None if it is not allowed."""
    written = list(map(str, cards))
    by_cards = {tuple(sorted(word for word in name.split() if word in written)): name for name in names}
    holds = (sorted(card for at, card in enumerate(written) if number >> at & 1) for number in range(2 ** len(cards)))
    return [by_cards.get(tuple(held)) for held in holds]
