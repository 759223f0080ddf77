"""The value of each action in one hand, read from the nodes that the actions lead to.

`evaluate_position` finds the hand's node and evaluates the shoe, and `advise` turns that into an `Advice`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.notation import Seats, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import PLAY_ON, Advice, AskedHand, best_action
from analyzer.engines.shoe.charts.decisions import choices_of
from analyzer.engines.shoe.exhaustion.cards_left import bound_of_situation
from analyzer.engines.shoe.model import Model, model_of
from analyzer.engines.shoe.solver.evaluation import Evaluation, evaluate
from analyzer.engines.shoe.states.cursor import Cursor, Trail
from analyzer.engines.shoe.states.position import Position, locate, parse_actions, read_seats
from analyzer.engines.shoe.states.table import ChooseState, Holdings, StateTable
from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.rules.game import Game
from analyzer.rules.roles import ActionRole
from analyzer.support.errors import HandError, argument
from analyzer.support.numbers import Number

#: The value of a node at the end of a trail, given the holdings that a peek has ruled out.
Valuer = Callable[[Evaluation, int, Trail, Holdings], Number]


class Evaluated(NamedTuple):
    """A hand's position in the rules, with the evaluation of the shoe that it is played from."""

    at: Position
    evaluation: Evaluation
    #: Where the hand may be split again: the values in a shoe without the other hands' pair cards.
    of_resplit: Evaluation | None
    run_out_bound: float | None = None


def _value_in_shoe(evaluation: Evaluation, node: int, trail: Trail, ruled_out: Holdings) -> Number:
    return evaluation.value(node, reach_probability_at(evaluation, trail, ruled_out))


def advise(game: Game, shoe: Shoe, evaluated: Evaluated, valuer: Valuer = _value_in_shoe) -> Advice:
    """The value of each action at an evaluated position, and of any offer that is still open, such as insurance.

    `valuer` gives a node's value. The default reads it from the shoe's evaluation, and a count supplies another.
    """
    at, evaluation, of_resplit, bound = evaluated
    graph, removed = evaluation.graph, at.trail.removed
    state, node = at.trail.cursor.now, graph.find(at.trail.cursor.state, removed)
    split = graph.table.roles.action(ActionRole.SPLIT)

    def value(node: int, cursor: Cursor = at.trail.cursor) -> Number:
        """The node's value, given what any peek before the cursor has shown."""
        return valuer(evaluation, node, at.trail, cursor.ruled_out)

    if isinstance(state, ChooseState):
        actions = {name: value(child) for name, child in zip(state.actions, graph.children(node), strict=True)}
    else:
        actions = {waiting_action(graph.table): value(node)}
    if split and at.resplit and of_resplit:
        pair = at.resplit.trail
        again = of_resplit.graph.find(pair.cursor.state, pair.removed)
        actions[split] = valuer(of_resplit, again, pair, pair.cursor.ruled_out)
    best_of_play, insurance, offers = best_action(actions), None, []
    for cursor in reversed(at.offers):
        offer = graph.table.choose_state(cursor.state)
        declined, accepted = graph.children(graph.find(cursor.state, removed))
        if offer.wager is not None:
            insurance = value(graph.find(offer.wager, removed), cursor)
            continue
        name = offer.actions[1]
        actions[name] = value(accepted, cursor)
        offers.append({PLAY_ON: value(declined, cursor), name: actions[name]})
    best, before_peek = best_with_offers(best_of_play, offers)
    is_charted = evaluation.strategy is not None
    method = graph.split_method if (at.split_off or split in actions) and not is_charted else None
    return Advice(
        game=game,
        shoe=shoe,
        cards=at.trail.cards,
        after=at.trail.actions,
        actions=actions,
        best=best,
        insurance=insurance,
        before_peek=before_peek,
        assumptions=tuple(assumptions_of(at, method, early=before_peek is not None)),
        exact=evaluation.arithmetic.exact,
        is_split_hand=bool(at.split_off),
        splits=method.value if method else None,
        is_charted=is_charted,
        offers_follow_peek=bool(at.offers) and all(offer.peeked for offer in at.offers),
        run_out_bound=bound,
        situation=state.situation if isinstance(state, ChooseState) else None,
        of_peek=tuple(_peek_assumptions(at, early=before_peek is not None)),
    )


def best_with_offers(best: str, offers: Iterable[Mapping[str, Number]]) -> tuple[str, Mapping[str, Number] | None]:
    """`Advice.best` and `Advice.before_peek`, given the action that is `best` if every offer is declined.

    Each offer has the values of PLAY_ON and of accepting. The latest comes first, since accepting an earlier offer
    ends the round before it.
    """
    before_peek = None
    for offer in offers:
        if (answer := best_action(offer)) != PLAY_ON:
            best = answer
        if before_peek is None or best in offer:
            before_peek = offer
    return best, before_peek


def reach_probability_at(evaluation: Evaluation, trail: Trail, ruled_out: Holdings) -> Fraction:
    """The chance that the trail's cards are dealt in that order, and the peeked cards are none of `ruled_out`."""
    arithmetic, removed = evaluation.arithmetic, evaluation.graph.pooled(trail.removed)
    return arithmetic.weight(removed) * arithmetic.chance_of_none(ruled_out, removed)


def waiting_action(table: StateTable) -> str:
    """The one action of a hand that must wait for its settlement."""
    return table.roles.action(ActionRole.STAND) or ActionRole.STAND.value


def evaluate_position(game: Game, shoe: Shoe, hand: AskedHand, splits: SplitMethod) -> Evaluated:
    """Find the hand in the rules, make sure that it can arise and be played out, and evaluate the shoe.

    One hand of a split is valued alone, with the other hands' pair cards out of the shoe. A count's arithmetic is
    always exact, so then the shoe's is too.
    """
    model = asked = model_of(game, splits=splits)
    at, exact = position_of(game, shoe, model.graph.table, hand), hand.exact or hand.at_count is not None
    strategy = None if hand.policy is None else choices_of(model.graph.table, hand.policy)
    if at.split_off:  # The other pair cards are known to be out, so the hand is played as is best without them.
        model = model_of(game, splits=SplitMethod.CDP1)
        if asked.graph.split_method is SplitMethod.BEST:
            model = replace(model, graph=replace(model.graph, split_method=SplitMethod.BEST))
    left = model.counts(shoe.without(at.showing)).tolist()
    if not (at.resplit or at.offers):
        _check_not_lost(model, at)
    arithmetic = model.arithmetic_of(shoe.without(at.split_off[1:]), exact=exact)
    passes_peek = arithmetic.chance_of_none(at.trail.cursor.ruled_out, model.graph.pooled(at.trail.removed))
    if (peeked := at.trail.cursor.peeked) and not passes_peek:
        raise HandError(
            f"The {peeked.seat} cannot be without {peeked.sought}: every card left would give it to him, so the "
            "round ends at the peek. Check the shoe."
        )
    of_resplit = None
    if at.resplit:
        split, has_first_hand = at.resplit.trail.cursor.state, not at.resplit.is_later
        splitting = asked if asked.graph.has_layers else model
        fewer_hands = splitting.graph.with_most_hands(split, at.resplit.most, has_first_hand=has_first_hand)
        without_others = model.arithmetic_of(shoe.without(at.split_off), exact=exact)
        of_resplit = evaluate(replace(splitting, graph=fewer_hands), without_others, strategy)
    evaluation = evaluate(model, arithmetic, strategy)
    if (bound := bound_of_situation(at, evaluation, of_resplit, left, passes_peek)) is None:
        return Evaluated(at, evaluation, of_resplit)
    return Evaluated(at, evaluation.in_floats(), of_resplit and of_resplit.in_floats(), bound)


def position_of(game: Game, shoe: Shoe, table: StateTable, hand: AskedHand) -> Position:
    """The position that the hand's cards and actions lead to. A `HandError` says why there is none."""
    if not table.has_decisions:
        raise HandError(
            f"{game.name} has no decisions once the bet is made. Use solve to compare its bets, with "
            f"{argument('Shoe.without', '--seen')} for cards that are out of the shoe."
        )
    counts = (1,) * len(table.kinds) if shoe.why_unknown(table.kinds) else shoe.counts(table.kinds)
    return locate(game, table, read_seats(table, hand.cards), parse_actions(table, hand.after), counts)


def _check_not_lost(model: Model, at: Position) -> None:
    """Refuse a hand that has no choice left and loses whatever the house does, such as a bust."""
    table = model.graph.table
    if isinstance(at.trail.cursor.now, ChooseState):
        return
    paid = sorted(table.terminal_state(at.trail.cursor.state).settlements, key=model.nets.__getitem__)
    if model.nets[paid[-1]] < 0:
        lines = " and ".join(line for line, _ in table.pays[paid[0]].parts)
        raise HandError(f"That hand is over ({lines}), so there is nothing to decide. Give it as it was before.")


def suits_needed(cards: Seats) -> HandError:
    """The refusal for cards that were given without suits, where their suits change the answer."""
    seats = "; ".join(f"{seat} {format_cards(held)}" for seat, held in cards.items() if held)
    return HandError(f"Suits matter for {seats}. Give them, as in 7s or 7♠.")


def assumptions_of(at: Position, method: SplitMethod | None, early: bool) -> Iterator[str]:
    """The sentences that say what a hand's values assume. `early` is whether an action is offered before play."""
    if at.suits_matter:
        raise suits_needed(at.trail.cards)
    if at.split_off and at.trail.cursor.state in at.trail.cursor.table.pools.suited:
        yield f"The other hands are taken to hold {format_cards(at.split_off)}."
    yield from _peek_assumptions(at, early=early)
    if at.split_off:
        alone = "The values are of this split hand alone, with the other pair cards out of the shoe."
        played = " They follow CDP1: the hand is played as is best without those cards, which CDZ- would ignore."
        yield alone + played if method is SplitMethod.CDP1 else alone
    elif method and method is not DEFAULT_SPLITS:
        yield method.in_words
    if at.resplit:
        hands = "both hands" if at.resplit.most == 2 else f"all the hands, up to {at.resplit.most},"
        yield (
            f"Splitting again is worth {hands} that this one becomes. The other hands are taken to be split no further."
        )
    elif not isinstance(at.trail.cursor.now, ChooseState):
        yield "The hand has no choice left to make."


def _peek_assumptions(at: Position, *, early: bool) -> Iterator[str]:
    if peeked := at.trail.cursor.peeked:
        yield f"The values assume that the {peeked.seat} has peeked and found no {peeked.sought}."
        if not all(offer.peeked for offer in at.offers):
            offers = "An action offered before the peek" if early else "Insurance comes before the peek, and"
            yield f"{offers} is judged without that assumption."
