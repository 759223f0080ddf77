"""Answering about one hand: from the shoe's values, given a count, over suits not given, or with perfect memory."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

from analyzer.cards.notation import Cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice, AskedHand
from analyzer.engines.shoe.counts.given import GivenCount
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.exhaustion.cards_left import surely_last_a_round
from analyzer.engines.shoe.hands.averages import deals_opening_with, opening_value
from analyzer.engines.shoe.hands.suits import over_suits
from analyzer.engines.shoe.hands.values import Evaluated, advise, evaluate_position, position_of
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.engines.shoe.states.position import read_seats
from analyzer.rules.game import Game
from analyzer.rules.roles import PLAYER
from analyzer.support.errors import HandError


def advise_on(engine: ShoeEngine, shoe: Shoe, hand: AskedHand) -> Advice:
    """Each action's value in a hand. Where suits matter and are not given, it is the average over the suits."""
    game, table = engine.game, engine.table
    if hand.may_be_first_card and (advice := _advise_on_first_card(engine, shoe, hand)):
        return advice
    at, in_any_suits = (
        position_of(game, shoe, table, hand),
        cache(partial(evaluate_position, game, shoe, hand, engine.splits)),
    )

    def with_cards(seats: Mapping[str, Cards]) -> Advice:
        asked = hand._replace(cards=seats)
        if hand.remembers_cards:
            from analyzer.engines.shoe.splits.perfect.advice import perfect_hand

            return perfect_hand(game, shoe, asked)
        if at.suits_matter and not (hand.at_count or at.split_off or _may_run_out(engine.model, shoe)):
            # The shoe's values serve for any suits.
            return advise(game, shoe, in_any_suits()._replace(at=position_of(game, shoe, table, asked)))
        return advise_given(game, shoe, *evaluate_hand(engine, shoe, asked))

    if at.suits_matter:
        return over_suits(table.kinds, shoe, read_seats(table, hand.cards), with_cards)
    return with_cards(hand.cards)


def _advise_on_first_card(engine: ShoeEngine, shoe: Shoe, hand: AskedHand) -> Advice | None:
    """The value of the rounds that open with the cards given, if the player has one card and more must show."""
    table, cards = engine.table, read_seats(engine.table, hand.cards)
    table.kinds.deck.check_has([card for held in cards.values() for card in held])
    if len(cards.get(PLAYER, ())) != 1 or hand.after or not (deals := deals_opening_with(table, cards)):
        return None
    if hand.at_count or hand.remembers_cards:
        raise HandError("A first card alone is valued with no count, and no perfect splits. Give the whole hand.")
    shoe.without([card for held in cards.values() for card in held])  # It refuses a card that the shoe lacks.
    solved = engine.solve(shoe, exact=hand.exact, policy=hand.policy)
    probability, ev = opening_value(evaluation_of(solved), shoe.counts(table.kinds), deals)
    return Advice(
        engine.game,
        shoe,
        cards,
        (),
        {},
        "",
        solved.exact,
        splits=solved.split_method and solved.split_method.value,
        is_charted=hand.policy is not None,
        is_average=True,
        run_out_bound=solved.run_out_bound and float(solved.run_out_bound / probability),
        opening=ev,
    )


def _may_run_out(model: Model, shoe: Shoe) -> bool:
    return not (shoe.infinite or surely_last_a_round(model, model.counts(shoe)))


def evaluate_hand(engine: ShoeEngine, shoe: Shoe, hand: AskedHand) -> tuple[Evaluated, GivenCount | None]:
    """The hand's position with its shoe evaluated and, if a count is given, the chances that go with that count."""
    evaluated = evaluate_position(engine.game, shoe, hand, engine.splits)
    return evaluated, hand.at_count and GivenCount.of_situation(evaluated, shoe, hand.at_count, exact=hand.exact)


def advise_given(game: Game, shoe: Shoe, evaluated: Evaluated, given: GivenCount | None) -> Advice:
    """Each action's value in an evaluated hand: given the count if there is one, and otherwise from the shoe alone."""
    if given is None:
        return advise(game, shoe, evaluated)
    advice = advise(game, shoe, evaluated, given.value)
    return replace(advice, exact=given.exact, count=given.at, run_out_bound=given.run_out_bound)
