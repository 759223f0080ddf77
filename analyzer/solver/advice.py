"""What each action is worth in one situation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import Cards, parse_cards
from analyzer.cards.shoe import Shoe
from analyzer.display import Displayed
from analyzer.errors import HandError, RunOutError, counted
from analyzer.rules.game import Game, shoe_for
from analyzer.rules.roles import ActionRole
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.kernels.backward import TIE
from analyzer.solver.model import Model, model_of
from analyzer.solver.splits import SplitMethod
from analyzer.solver.weighing import Number, Scales
from analyzer.table.position import Position, locate, parse_actions
from analyzer.table.runout import can_run_out
from analyzer.table.states import Decision, Table


@dataclass(frozen=True)
class Advice(Displayed):
    """Values of the whole round, per first bet, with best play afterwards and no insurance."""

    game: Game
    shoe: Shoe
    cards: Mapping[str, tuple[Card, ...]]
    #: The actions so far, implied hits included.
    after: tuple[str, ...]
    actions: Mapping[str, Number]
    best: str
    #: The gain from taking the side wager on offer, if there is one.
    insurance: Number | None
    #: Where an action comes before a peek: its value and that of playing on, with nothing assumed.
    before_peek: Mapping[str, Number] | None
    assumptions: tuple[str, ...]
    exact: bool
    #: Whether the values are of one hand of a split, and not of the whole round.
    is_split_hand: bool = False

    @property
    def tied(self) -> tuple[str, ...]:
        """The other actions that are worth just what the best is."""
        early = self.before_peek or {}
        if self.best in early:
            return ()
        top = self.actions[self.best]
        equal = (name for name, value in self.actions.items() if top - value <= TIE * (not self.exact))
        return tuple(name for name in equal if name != self.best and name not in early)


def hand(
    game: Game, shoe: Shoe | None = None, *, after: str | Iterable[str] = (), exact: bool = True, **cards: Cards
) -> Advice:
    """Each action's value, given the cards at each seat (`player`, `dealer`, `community`) and the actions so far."""
    shoe = shoe_for(game, shoe)
    return advise(game, shoe, *evaluate_position(game, shoe, cards, after, exact))


def advise(game: Game, shoe: Shoe, evaluation: Evaluation, at: Position) -> Advice:
    graph, gone = evaluation.graph, np.array(at.trail.gone)
    weight = evaluation.scales.weight(gone)
    mass = weight * _chance_of_passing_peek(evaluation.scales, at)
    state, node = at.trail.cursor.now, graph.find(at.trail.cursor.state, gone)

    if isinstance(state, Decision):
        actions = {
            name: evaluation.value(child, mass) for name, child in zip(state.actions, graph.children(node), strict=True)
        }
    else:
        actions = {waiting_action(graph.table): evaluation.value(node, mass)}
    best, insurance, before_peek = _best(actions), None, None
    for number in (cursor.state for cursor in at.offers):
        offer = graph.table.decision(number)
        declined, accepted = graph.children(graph.find(number, gone))
        if offer.wager is not None:
            insurance = evaluation.value(graph.find(offer.wager, gone), weight)
            continue
        name = offer.actions[1]
        actions[name] = evaluation.value(accepted, weight)
        before_peek = {"play on": evaluation.value(declined, weight), name: actions[name]}
        best = name if _best(before_peek) == name else best
    assumptions = _assumptions(at, isinstance(state, Decision), actions, before_peek is not None)
    return Advice(
        game=game,
        shoe=shoe,
        cards=at.trail.cards,
        after=at.trail.actions,
        actions=actions,
        best=best,
        insurance=insurance,
        before_peek=before_peek,
        assumptions=assumptions,
        exact=evaluation.scales.exact,
        is_split_hand=bool(at.split_off),
    )


def waiting_action(table: Table) -> str:
    """The one action of a hand that must wait for its settlement."""
    return table.roles.action(ActionRole.STAND) or ActionRole.STAND.value


def evaluate_position(
    game: Game, shoe: Shoe, cards: Mapping[str, Cards], after: str | Iterable[str], exact: bool
) -> tuple[Evaluation, Position]:
    """Find the situation, make sure that it can arise and be played out, and evaluate the shoe."""
    seats = {seat: parse_cards(held) for seat, held in cards.items() if held is not None}
    model = model_of(game)
    table = model.graph.table
    if not any(isinstance(state, Decision) for state in table.states):
        raise HandError(
            f"{game.name} has no decisions once the bet is made. Use solve to compare its bets, with --seen "
            "for cards that are out of the shoe."
        )
    at = locate(game, table, seats, parse_actions(table, after))
    shoe = shoe.without(at.split_off)
    left = model.counts(shoe.without([card for held in seats.values() for card in held])).tolist()
    _check_not_lost(model, at)
    scales = Scales(model.counts(shoe), shoe.infinite, bool(exact))
    if (peeked := at.trail.cursor.peeked) and not _chance_of_passing_peek(scales, at):
        raise HandError(
            f"The {peeked.seat} cannot be without {peeked.sought}: every card left would give it to him, so the "
            "round ends at the peek. Check the shoe."
        )
    earliest = at.offers[0] if at.offers else at.trail.cursor
    if not shoe.infinite and can_run_out(earliest, model.appetite, left):
        raise RunOutError(
            f"The shoe can run out: besides the cards that show it holds {counted(sum(left), 'card')}, and the "
            "rest of the round can need more. Add cards to the shoe."
        )
    return Evaluation(model, scales), at


def _check_not_lost(model: Model, at: Position) -> None:
    table = model.graph.table
    if isinstance(at.trail.cursor.now, Decision):
        return
    paid = sorted(table.ending(at.trail.cursor.state).settlements, key=model.nets.__getitem__)
    if model.nets[paid[-1]] < 0:
        lines = " and ".join(line for line, _ in table.pays[paid[0]].parts)
        raise HandError(f"That hand is over ({lines}), so there is nothing to decide. Give it as it was before.")


def _chance_of_passing_peek(scales: Scales, at: Position) -> Fraction:
    return scales.chance_of_none(at.trail.cursor.ruled_out, np.array(at.trail.gone))


def _best(values: Mapping[str, Number]) -> str:
    top = max(values.values())
    return next(name for name, value in values.items() if top - value <= TIE * isinstance(top, float))


def _assumptions(at: Position, deciding: bool, actions: Mapping[str, Number], early: bool) -> tuple[str, ...]:
    notes = []
    if peeked := at.trail.cursor.peeked:
        notes.append(f"The values assume that the {peeked.seat} has peeked and found no {peeked.sought}.")
        if at.offers:
            offers = "An action offered before the peek" if early else "Insurance comes before the peek, and"
            notes.append(f"{offers} is judged without that assumption.")
    if at.split_off:
        notes.append("The values are of this split hand alone, with the other pair cards out of the shoe.")
    if at.trail.cursor.table.roles.action(ActionRole.SPLIT) in actions:
        notes.append(SplitMethod.CDZ.in_words)
    if not deciding:
        notes.append("The hand has no choice left to make.")
    return tuple(notes)
