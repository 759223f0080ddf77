"""What a chart's page asks about: example hands, counts near each index, and the rules for drawing a card."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from analyzer.cards.notation import Seats
from analyzer.charts.chart import Chart
from analyzer.engines.cells import Cells
from analyzer.engines.interface import DecisionKey
from analyzer.engines.plans import moves_of
from analyzer.engines.trees import Choice, ExampleHand
from analyzer.rules.steps import Situation
from analyzer.solving.solution import solved_of
from analyzer.strategies.deviations import stretches
from analyzer.teaching.explain import explain

#: This many counts on either side of an index are asked about.
_COUNTS_A_SIDE = 2
#: The random deals from which questions on the drawing rules are picked.
_DEALS = 3_000
#: For each sentence of the rules and each answer, so that a rare rule is asked about as often as a common one.
_QUESTIONS_ON_A_RULE = 12


class Stretch(NamedTuple):
    """A range of counts over which the chart makes one choice. An end that is None is open."""

    lowest: int | None
    highest: int | None
    #: The index of that choice among the hand's.
    answer: int


class IndexDrill(NamedTuple):
    """The questions on one index of a chart: a hand that it changes, at the counts on either side of it."""

    #: The hand's number among the example hands.
    hand: int
    #: By rounded count: the index of the chart's choice among the hand's.
    answers: dict[int, int]
    #: How the chart plays the hand at every count, lowest first.
    stretches: list[Stretch]
    #: What the index adds to a round, where that is known.
    gain: float | None


class DrawingQuestion(NamedTuple):
    """Does `seat` take another card when these `cards` show? `rule` is the sentence of the rules that answers."""

    cards: Seats
    seat: str
    draws: bool
    rule: str


def example_hands(chart: Chart, *, is_brief: bool) -> list[ExampleHand]:
    """The commonest hands of each cell. A game without decisions has one "hand", whose choices are its bets."""
    if not chart.solved.engine.has("trees"):
        return []
    if chart.bets:
        return [_choice_of_bet(chart)]

    def plays_as_its_symbol_says(hand: ExampleHand) -> bool:
        first_move = moves_of(chart.cells[hand.cell])[:1]
        return any(choice.charted and choice.moves[:1] == first_move for choice in hand.choices)

    trees, optimal = chart.solved.engine.trees, solved_of(chart.optimal)
    hands = trees.example_hands(chart.solved, optimal, list(chart.cells), is_brief=is_brief)
    # A cell opens with its first hand, which should not be one that needs the symbol's fallback.
    return sorted(hands, key=lambda hand: not plays_as_its_symbol_says(hand))


def _choice_of_bet(chart: Chart) -> ExampleHand:
    choices = []
    for bet in chart.bets:
        explanation = explain(chart.game, chart.shoe, bet=bet.bet, depth=1, exact=False)
        choices.append(Choice((bet.title,), float(bet.ev), explanation.root, explanation.final_hands.get((), ())))
    choices.sort(key=lambda choice: choice.moves)
    return ExampleHand(
        Situation("Which bet?", "", ""), cards={}, story=(), frequency=1.0, peeked="", choices=tuple(choices)
    )


def index_drills(chart: Chart, hands: Sequence[ExampleHand]) -> Iterator[IndexDrill]:
    """A drill for each index of the chart, on the first of the `hands` whose play it changes."""
    cells = Cells(chart.solved.engine)
    gains = {(index.situation, index.deviation): index.gain for index in chart.indices}
    for cell, deviations in chart.deviations.items():
        for deviation in deviations:
            counts = range(deviation.at - _COUNTS_A_SIDE, deviation.at + _COUNTS_A_SIDE)
            for number, hand in ((number, hand) for number, hand in enumerate(hands) if hand.cell == cell):
                answers = {count: _answer(cells, chart, hand, count) for count in counts}
                if answers[deviation.at] != answers[deviation.at - 1]:
                    yield IndexDrill(number, answers, _stretches(cells, chart, hand), gains.get((cell, deviation)))
                    break


def _stretches(cells: Cells, chart: Chart, hand: ExampleHand) -> list[Stretch]:
    """The ranges between the cell's indices, joined wherever an index does not change this hand's play."""
    found: list[Stretch] = []
    for lowest, highest in stretches(chart.deviations[hand.cell]):
        answer = _answer(cells, chart, hand, (highest or 0) if lowest is None else lowest)
        if found and found[-1].answer == answer:
            lowest = found.pop().lowest
        found.append(Stretch(lowest, highest, answer))
    return found


def _answer(cells: Cells, chart: Chart, hand: ExampleHand, count: int) -> int:
    """The index, among the hand's choices, of the one that the chart makes at this count."""
    picks = cells.picks(hand.cell, chart.plan_at(hand.cell, count))
    decision: DecisionKey | None = hand.decision
    actions: tuple[str, ...] = ()
    while decision is not None and (pick := picks.get(decision)) is not None:
        actions += (cells.decisions[decision].actions[pick],)
        decision = cells.decisions[decision].sequels.get(pick)
    fitting = (at for at, choice in enumerate(hand.choices) if choice.actions == actions[: len(choice.actions)])
    return next(fitting, 0)


def drawing_questions(chart: Chart) -> list[DrawingQuestion]:
    """For a game without decisions. There are none if the game does not put its drawing rules in words."""
    questions, asked = [], Counter[tuple[str, bool]]()
    for deal in chart.solved.engine.trees.sample_deals(chart.shoe, _DEALS):
        cards = dict(deal.opening)
        for seat in deal.opening:
            rule, draws = str(chart.game.drawing_rule(seat, cards)), len(deal.final[seat]) > len(cards[seat])
            asked[rule, draws] += 1
            if rule and asked[rule, draws] <= _QUESTIONS_ON_A_RULE:
                questions.append(DrawingQuestion(dict(cards), seat, draws, rule))
            cards[seat] = deal.final[seat]
    return questions
