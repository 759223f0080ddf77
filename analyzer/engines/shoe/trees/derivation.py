"""The `Derivation` of one hand or of a whole bet: its tree, the dealer's final hands, and its wins and losses."""

from collections.abc import Mapping
from dataclasses import replace

from analyzer.cards.notation import format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice, AskedHand
from analyzer.engines.interface import Solved
from analyzer.engines.shoe.counts.given import GivenCount
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.hands.answer import advise_given, evaluate_hand
from analyzer.engines.shoe.hands.values import Evaluated, waiting_action
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.table import ChooseState
from analyzer.engines.shoe.trees.builder import TreeBuilder, TreePosition
from analyzer.engines.shoe.trees.counted import CountedTreeBuilder
from analyzer.engines.trees import ACTION, START, Branch, Derivation
from analyzer.rules.game import Game
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.support.limits import MOST_DEPTH

#: Unless a depth is given, a bet's tree is deepened while it has at most this many branches, which fit on a page.
_SMALL_TREE = 24


def derive_hand(engine: ShoeEngine, shoe: Shoe, hand: AskedHand, depth: int) -> Derivation:
    evaluated, given = evaluate_hand(engine, shoe, hand)
    advice = advise_given(engine.game, shoe, evaluated, given)
    builder = _builder(engine.game, evaluated.evaluation, given)
    place, resplit = TreePosition(evaluated.evaluation, evaluated.at.trail), _resplit(evaluated)
    root = _hand_tree(builder, place, resplit, advice, depth)

    insurance = None
    for cursor in evaluated.at.offers:
        offer = cursor.table.choose_state(cursor.state)
        if offer.wager is not None:
            wager = place._replace(trail=place.trail._replace(cursor=cursor.at(offer.wager)))
            insurance = builder.wager_tree(wager, offer.actions[1])

    state, stand = place.cursor.now, waiting_action(place.cursor.table)
    if isinstance(state, ChooseState):
        after_action = dict(zip(state.actions, map(place.at, state.next), strict=True))
    else:
        after_action = {stand: place}
    return Derivation(
        advice=advice,
        root=root,
        depth=depth,
        insurance=insurance,
        final_hands={
            run.actions or (stand,): hands for run in builder.choices(place) if (hands := builder.final_hands(run.end))
        },
        wins_and_losses={action: builder.wins_and_losses(after) for action, after in (after_action | resplit).items()},
        exact=advice.exact,
        count=advice.count,
        run_out_bound=advice.run_out_bound,
    )


def derive_bet(solved: Solved, given: GivenCount | None, depth: int | None) -> Derivation:
    """From the first card of the round, and at the `given` count if there is one."""
    evaluation, bet = evaluation_of(solved), solved.engine.bet
    builder = _builder(solved.engine.game, evaluation, given)
    place = TreePosition(evaluation, Trail.start(evaluation.graph.table))
    ev = solved.ev if given is None else given.value(evaluation, evaluation.graph.root, place.trail, frozenset())
    start = Branch(START, bet.title, "", ev)
    root, depth = (_checked_tree(builder, start, place, depth), depth) if depth else _small_tree(builder, start, place)
    hands = builder.final_hands(place)
    hands_have_names = any(hand.name != hand.settlement for hand in hands)
    return Derivation(
        advice=None,
        root=root,
        depth=depth,
        insurance=None,
        final_hands={(): hands} if hands_have_names else {},
        wins_and_losses={bet.name: builder.wins_and_losses(place)},
        exact=(given or solved).exact,
        count=None if given is None else given.at,
        run_out_bound=(given or solved).run_out_bound,
    )


def _builder(game: Game, evaluation: Evaluation, given: GivenCount | None) -> TreeBuilder:
    return TreeBuilder(game, evaluation) if given is None else CountedTreeBuilder(game, evaluation, given)


def _small_tree(builder: TreeBuilder, start: Branch, place: TreePosition) -> tuple[Branch, int]:
    """A tree and its depth: 1 card deep, and deeper while that adds branches and leaves at most _SMALL_TREE."""
    root, depth = builder.tree(start, place, 1), 1
    while depth < MOST_DEPTH and root.size <= _SMALL_TREE:
        if not root.size < builder.sketch(start, place, depth + 1).size <= _SMALL_TREE:
            break
        root, depth = builder.tree(start, place, depth + 1), depth + 1
    return root, depth


def _checked_tree(builder: TreeBuilder, start: Branch, place: TreePosition, depth: int) -> Branch:
    """An exact tree is slow to build, so a sketch in floats comes first, and refuses one that is too large."""
    if place.evaluation.arithmetic.exact and depth > 1:
        builder.sketch(start, place, depth)
    return builder.tree(start, place, depth)


def _resplit(evaluated: Evaluated) -> dict[str, TreePosition]:
    """For a split hand that may be split again: that action's name, and where it leads. Otherwise it is empty.

    The action is not among those of the hand's own state, and is valued in another shoe.
    """
    at, evaluation, of_resplit, _ = evaluated
    split = evaluation.graph.table.roles.action(ActionRole.SPLIT)
    if not (at.resplit and of_resplit and split):
        return {}
    cursor = at.resplit.trail.cursor._replace(table=of_resplit.graph.table)
    return {split: TreePosition(of_resplit, at.resplit.trail._replace(cursor=cursor))}


def _hand_tree(
    builder: TreeBuilder, place: TreePosition, resplit: Mapping[str, TreePosition], advice: Advice, depth: int
) -> Branch:
    """A tree whose first branches are the actions of the `advice`, in its order."""
    label = "; ".join(f"{seat} {format_cards(cards)}" for seat, cards in advice.cards.items() if cards)
    start = Branch(START, label, builder.holding(place, PLAYER), advice.actions[advice.best])
    root = _checked_tree(builder, start, place, depth)
    if isinstance(place.cursor.now, ChooseState):
        by_action = {branch.label: branch for branch in root.branches}
    else:
        stand = waiting_action(place.cursor.table)
        by_action = {stand: Branch(ACTION, stand, "", advice.actions[stand], branches=root.branches)}
    for action, split in resplit.items():
        by_action[action] = _checked_tree(builder, Branch(ACTION, action, "", advice.actions[action]), split, depth)
    # Any other action was offered at an earlier step, as early surrender is, and gets a branch with nothing below it.
    when = "before play" if advice.offers_follow_peek else "before the peek"
    branches = (
        replace(by_action.get(action) or Branch(ACTION, action, when, value), best=action == advice.best)
        for action, value in advice.actions.items()
    )
    return replace(root, branches=tuple(branches))
