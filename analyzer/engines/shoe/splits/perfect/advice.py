"""What each action is worth in one situation, where a split is played with perfect memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from analyzer.cards.notation import format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import PLAY_ON, Advice, AskedHand, best_action
from analyzer.engines.shoe.exhaustion.cards_left import CardsLeft
from analyzer.engines.shoe.hands.values import (
    advise,
    assumptions_of,
    best_with_offers,
    evaluate_position,
    waiting_action,
)
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.arithmetic import Arithmetic
from analyzer.engines.shoe.splits.perfect.exact import exact_gains
from analyzer.engines.shoe.splits.perfect.levels import Levels
from analyzer.engines.shoe.splits.perfect.stages import plan_from
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.position import LATER_HAND, Position, locate
from analyzer.engines.shoe.states.table import ChooseState, SplitState
from analyzer.engines.splits import PERFECT, SplitMethod
from analyzer.rules.game import Game
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.support.errors import HandError, argument
from analyzer.support.numbers import Number


def perfect_hand(game: Game, shoe: Shoe, hand: AskedHand) -> Advice:
    """Each action's value in a hand, with splits played by perfect memory.

    After a split the cards are those of its first hand, and the values are of all its hands together. Actions that lead
    to no split keep their ordinary values.
    """
    evaluated = evaluate_position(game, shoe, hand, SplitMethod.CDZ)
    at, model = evaluated.at, evaluated.evaluation.model
    advice = advise(game, shoe, evaluated)
    unseen = model.arithmetic_of(shoe.without(at.showing), exact=hand.exact)

    plays = _plays_of_first_hand(game, at, model.counts(shoe).tolist()) if at.split_off else _plays(at.trail.cursor)
    offers = [offer for offer in reversed(at.offers) if model.graph.table.choose_state(offer.state).wager is None]
    answers = [answer for offer in offers for answer in _plays(offer).values()]
    values = _values(model, unseen, at, list(filter(_has_split, [*plays.values(), *answers])))
    if not values:
        return advice

    actions = {**advice.actions, **{name: values[cursor] for name, cursor in plays.items() if cursor in values}}
    best_of_play, valued_offers = best_action({name: actions[name] for name in plays}), []
    for offer in offers:
        (_, declined), (name, accepted) = _plays(offer).items()
        actions[name] = values.get(accepted, actions[name])
        playing_on = values[declined] if declined in values else _values(model, unseen, at, [declined])[declined]
        valued_offers.append({PLAY_ON: playing_on, name: actions[name]})
    best, before_peek = best_with_offers(best_of_play, valued_offers)
    return replace(
        advice,
        actions=actions,
        best=best,
        before_peek=before_peek,
        assumptions=tuple(_perfect_assumptions(at, values, early=before_peek is not None)),
        is_split_hand=False,
        splits=PERFECT,
    )


def _plays(cursor: Cursor) -> dict[str, Cursor]:
    """By action: the cursor that it leads to. A hand with no choice has the one action of waiting."""
    if not isinstance(state := cursor.now, ChooseState):
        return {waiting_action(cursor.table): cursor}
    return {name: cursor.follow(place).to for place, name in enumerate(state.actions)}


def _plays_of_first_hand(game: Game, at: Position, counts: list[int]) -> dict[str, Cursor]:
    """As `_plays`, for the first hand of a split, with cursors that know of the hands that wait."""
    table, actions, own = at.trail.cursor.table, list(at.trail.actions), at.suited[PLAYER]
    split = table.roles.action(ActionRole.SPLIT)
    assert split is not None
    if LATER_HAND in actions:
        raise HandError(
            f"A perfect split is followed from its first hand, so take {LATER_HAND!r} out of {argument('after')}. For "
            f"the last hand, use {argument('splits=' + repr('best'), '--splits best')} and give the cards that the "
            f"earlier hands drew with {argument('Shoe.without', '--seen')}."
        )
    before = {**at.suited, PLAYER: (own[0], at.split_off[0])}
    pair = locate(game, table, before, actions[: actions.index(split)], counts).trail.cursor
    start = _plays(pair)[split].follow().to
    for card in at.split_off[1:]:
        start = start.follow(table.kinds.index(card)).to
    plays = _plays(start.at(at.trail.cursor.state))
    if at.resplit:
        plays[split] = start.follow(table.kinds.index(own[1])).to
    return plays


def _has_split(cursor: Cursor) -> bool:
    """Whether the round is split already, or can be from here on."""
    states = cursor.table.states
    return cursor.hands > 1 or any(isinstance(states[state], SplitState) for state in cursor.table.below(cursor.state))


def _values(model: Model, unseen: Arithmetic, at: Position, cursors: list[Cursor]) -> Mapping[Cursor, Number]:
    """The expected net win from each cursor, given what any peek before it has shown."""
    if not cursors:
        return {}
    if not unseen.infinite:
        CardsLeft(model, unseen.by_kind.tolist(), starts=cursors, showing=at.trail.cards).check_every_line()
    levels = Levels(model, plan_from(model.graph, cursors), unseen)
    gains: Sequence[Number] = exact_gains(levels) if unseen.exact else levels.gains
    values = {}
    for cursor, gain in zip(cursors, gains, strict=True):
        passes_peek = unseen.chance_of_none(cursor.ruled_out, np.zeros_like(unseen.counts))
        values[cursor] = unseen.number(cursor.hands * model.base_net) + gain / unseen.number(passes_peek)
    return values


def _perfect_assumptions(at: Position, cursors: Iterable[Cursor], early: bool) -> Iterator[str]:
    """The sentences that say what the values assume. `early` is whether there is an offer before the peek."""
    waits_for_suits = any(not cursor.table.pools.suited.isdisjoint(cursor.waiting) for cursor in cursors)
    suits_matter = at.suits_matter or (waits_for_suits and at.suited != at.trail.cards)
    yield from assumptions_of(at._replace(split_off=(), resplit=None, suits_matter=suits_matter), None, early)
    if at.split_off:
        yield f"The values are of all the split's hands. This is the first, with {format_cards(at.split_off)} waiting."
    yield (
        "Split hands are played in turn, each as is best for the whole round given every card that has shown, and "
        "resplitting is a choice."
    )
