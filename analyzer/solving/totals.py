"""A hand that is given by its total: each action's value, averaged over the hands in that cell of the chart."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from analyzer.cards.notation import Cards, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import PLAY_ON, Advice, best_action
from analyzer.engines.cells import Cells
from analyzer.engines.interface import Average
from analyzer.engines.plans import Plan, moves_of
from analyzer.rules.conventions import Total
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Situation
from analyzer.solving.question import Question
from analyzer.strategies.basic import basic_strategy
from analyzer.support.errors import HandError
from analyzer.support.numbers import Number


class CellValues:
    """What each action is worth in some cells of a chart, when the chart is followed before and after.

    An action is averaged over the unsplit hands that may take it, each as often as the chart comes to it. In a cell
    that the chart never comes to, it is over the hands that any play would.
    """

    def __init__(self, question: Question, wanted: Collection[Situation]) -> None:
        self._cells = cells = Cells(engine := question.engine())
        given = question.strategy
        self.plans: Mapping[Situation, Plan] = given.cells if given else basic_strategy(question.game, question.shoe)
        keys = [key for cell in wanted for key in cells.keys[cell]]
        # A side wager changes no later value, and an offer in one of these cells would keep hands from its actions.
        offers = (key for key, each in cells.decisions.items() if each.is_offer and (each.side_stakes or key in keys))
        policy = {**cells.policy(self.plans), **dict.fromkeys(offers, 0)}
        self.solved = engine.solve(question.shoe, exact=question.exact, policy=policy)
        self._values = dict(self.solved.action_values(keys))
        unreached = [key for cell in wanted if not self.probability(cell) for key in cells.keys[cell]]
        self._values |= self.solved.action_values(unreached, by_any_play=True) if unreached else {}

    def probability(self, cell: Situation) -> Number:
        return max((each[0].probability for _, each in self._reached(cell)), default=0)

    def of(self, *cells: Situation, offers: bool = False) -> dict[str, Number]:
        """By action: its value in the cells. With `offers`, the answers to those that come before play instead."""
        by_action: dict[str, list[Average]] = {}
        for key, averages in (each for cell in cells for each in self._reached(cell)):
            decision = self._cells.decisions[key]
            if decision.is_offer == offers:
                names = (PLAY_ON, *decision.actions[1:]) if offers else decision.actions
                for name, average in zip(names, averages, strict=True):
                    by_action.setdefault(name, []).append(average)
        return {name: Average.of(averages).value for name, averages in by_action.items()}

    def _reached(self, cell: Situation) -> Iterator[tuple[int, list[Average]]]:
        return ((key, list(self._values[key])) for key in self._cells.keys[cell] if key in self._values)


def advise_on_total(question: Question, total: Total, others: Mapping[str, Cards]) -> Advice:
    """The advice for the player's total, against the cards at the `others` seats."""
    example = _example(question, total, others)
    if (cell := example.situation) is None or cell.pair is not None:
        cards = example.cards[PLAYER]
        advice = question.engine().advise(question.shoe, question.hand({PLAYER: cards, **others}, ()))
        why = "Only a pair makes" if cell else "No choice is left on"
        return replace(
            advice, assumptions=(f"{why} {total.name}, so it is {format_cards(cards)}.", *advice.assumptions)
        )
    values = CellValues(question, [cell])
    actions, early = values.of(cell), values.of(cell, offers=True)
    if not actions:
        raise HandError(f"This shoe cannot deal {total.name} against those cards. Check the shoe.")
    highest = best_action(early) if early and best_action(early) != PLAY_ON else best_action(actions)
    actions |= {name: value for name, value in early.items() if name != PLAY_ON}
    charted = _first_action(question, cell, values.plans.get(cell, ()), actions) or highest
    best, bound = highest if question.strategy else charted, values.solved.run_out_bound
    return Advice(
        question.game,
        question.shoe,
        {seat: held for seat, held in example.cards.items() if seat != PLAYER},
        (),
        actions,
        best,
        exact=all(isinstance(value, Fraction) for value in actions.values()),
        before_peek=early or None,
        assumptions=(*_notes(question, cell, best, highest), *example.of_peek[: 2 if early else 1]),
        is_charted=question.strategy is not None,
        is_average=True,
        run_out_bound=bound and float(bound / values.probability(cell)),
        situation=cell,
        total=total.name,
    )


def _example(question: Question, total: Total, others: Mapping[str, Cards]) -> Advice:
    """The advice for a hand of this total, to tell its cell. It is of a pair only if every hand of the total is one."""
    engine, shoe, found = question.engine(), Shoe.decks("inf", question.game.deck), []
    for cards in total.examples:
        asked = question.hand({PLAYER: cards, **others}, ())._replace(exact=False, policy=None)
        found.append(advice := engine.advise(shoe, asked))
        if advice.situation is None or advice.situation.pair is None:
            return advice
    return found[0]


def _first_action(question: Question, cell: Situation, plan: Plan, actions: Iterable[str]) -> str | None:
    """The action that a cell's plan takes wherever it may."""
    decisions = Cells(question.engine()).decisions_in(cell)
    by_move = {move: action for each in decisions for move, action in zip(each.moves, each.actions, strict=True)}
    return next((by_move[move] for move in moves_of(plan) if move in by_move and by_move[move] in actions), None)


def _notes(question: Question, cell: Situation, best: str, highest: str) -> Iterator[str]:
    played = "" if question.strategy else " Play goes on by the basic strategy."
    yield (
        f"Each is the average over the hands in the chart's cell ({', '.join(cell.labels)}) that may take the action, "
        f"but for pairs and split hands.{played} Give the cards for their own values."
    )
    if best != highest:
        yield (
            f"The chart says to {best}, and not to {highest}: it compares two actions on just the hands that may take "
            "both, and counts split hands too."
        )
