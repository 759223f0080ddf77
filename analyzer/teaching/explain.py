"""The working behind the value of a situation, or of a whole bet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from analyzer.cards.notation import Cards, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice, AtCount
from analyzer.engines.shoe.advice import Evaluated, waiting_action
from analyzer.engines.shoe.counts.given import GivenCount
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.hands import advise_given, evaluate_hand
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.states import ChooseState
from analyzer.engines.shoe.trees.counted import CountedDerivation
from analyzer.engines.shoe.trees.derivation import Derivation, FinalHand, Place, WinsAndLosses
from analyzer.engines.trees import ACTION, START, Branch, as_graph
from analyzer.rules.game import Game
from analyzer.rules.public import public, public_result
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.solving.question import ask
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_DEPTH
from analyzer.support.numbers import whole_number
from analyzer.support.results import Displayed

if TYPE_CHECKING:
    import networkx

#: Unless a depth is given, a whole bet is unfolded while its tree stays this small.
_SMALL_TREE = 24


@public_result
@dataclass(frozen=True)
class Explanation(Displayed):
    game: Game
    shoe: Shoe
    #: One of these two is given: the situation's values, or the whole bet's.
    advice: Advice | None
    solution: Solution | None
    depth: int
    root: Branch
    #: The working of a side wager that is on offer.
    insurance: Branch | None
    #: By the actions after which the house plays at once (none, for a whole bet): how it can end.
    final_hands: Mapping[tuple[str, ...], tuple[FinalHand, ...]]
    #: By action; for a whole bet, by its name.
    stakes: Mapping[str, WinsAndLosses]
    exact: bool
    count: AtCount | None = None
    #: The most that running out of cards could move the value at the root, or an action's. None if it cannot happen.
    run_out_bound: float | None = None

    @cached_property
    def tree(self) -> "networkx.DiGraph":
        """Nodes have sort, label, leads_to, value and best; edges have label, share, and a card's chance and count."""
        return as_graph(self.root)


@public
def explain(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    after: str | Iterable[str] = (),
    depth: int | str | None = None,
    exact: bool = True,
    splits: str = "best",
    tags: object = None,
    left: int | str | None = None,
    running_count: object = None,
    start: object = None,
    **cards: Cards,
) -> Explanation:
    """Why a situation or, with no cards, a whole bet is worth what it is, `depth` cards deep.

    The situation and any count are given as for `hand`.
    """
    question = ask(
        game, shoe, bet=bet, tags=tags, start=start, left=left, running_count=running_count, exact=exact, splits=splits
    )
    game, shoe = question.game, question.shoe
    cards_deep = None if depth is None else whole_number(f"value of {argument('depth')}", depth, 1, MOST_DEPTH)
    if not after and all(held is None for held in cards.values()):
        if (asked := question.count_now()) is None:
            return _explain_bet(question.solution(), None, cards_deep)
        solution = replace(question, exact=True).solution()
        given = GivenCount.before_the_deal(evaluation_of(solution), shoe, asked, exact=question.exact)
        return _explain_bet(solution, given, cards_deep)
    if question.bet != game.bet().name:
        raise StudyError(
            f"A situation belongs to the bet {game.bet().name}. Leave out {argument('bet')}, or the cards; "
            f"{argument('Shoe.without', '--seen')} takes cards out of the shoe."
        )
    return _explain_situation(
        game,
        shoe,
        *evaluate_hand(cast(ShoeEngine, question.engine()), shoe, question.hand(cards, after)),
        cards_deep or 1,
    )


def _working(game: Game, evaluation: Evaluation, given: GivenCount | None) -> Derivation:
    return Derivation(game, evaluation) if given is None else CountedDerivation(game, evaluation, given)


def _explain_situation(
    game: Game, shoe: Shoe, evaluated: Evaluated, given: GivenCount | None, depth: int
) -> Explanation:
    at, evaluation, of_resplit, _ = evaluated
    advice, working = advise_given(game, shoe, evaluated, given), _working(game, evaluation, given)
    place, resplits = Place(evaluation, at.trail), dict[str, Place]()
    if at.resplit and of_resplit and (split := evaluation.graph.table.roles.action(ActionRole.SPLIT)):
        cursor = at.resplit.trail.cursor._replace(table=of_resplit.graph.table)
        resplits[split] = Place(of_resplit, at.resplit.trail._replace(cursor=cursor))
    root = _situation_tree(working, place, resplits, advice, depth)
    insurance = None
    for cursor in at.offers:
        offer = cursor.table.decision(cursor.state)
        if offer.wager is not None:
            wager = Place(evaluation, at.trail._replace(cursor=cursor.at(offer.wager)))
            insurance = explain_wager(working, wager, offer.actions[1])
    stand = waiting_action(evaluation.graph.table)
    ends = {actions or (stand,): end for actions, end in working.choices(place)}
    finals = {actions: hands for actions, end in ends.items() if (hands := working.final_hands(end))}
    state = place.cursor.now
    children = (
        dict(zip(state.actions, state.next, strict=True)) if isinstance(state, ChooseState) else {stand: place.state}
    )
    stakes = {action: working.wins_and_losses(place.at(child)) for action, child in children.items()}
    stakes |= {action: working.wins_and_losses(split) for action, split in resplits.items()}
    return Explanation(
        game=game,
        shoe=shoe,
        advice=advice,
        solution=None,
        depth=depth,
        root=root,
        insurance=insurance,
        final_hands=finals,
        stakes=stakes,
        exact=advice.exact,
        count=advice.count,
        run_out_bound=advice.run_out_bound,
    )


def explain_wager(working: Derivation, place: Place, name: str) -> Branch:
    return working.tree(Branch(START, name, "", working.value(working.arrive(place))), place, 1)


def _tree(working: Derivation, start: Branch, place: Place, depth: int) -> Branch:
    if place.evaluation.arithmetic.exact and depth > 1:  # Floats find out quickly whether it is too large.
        working.sketch(start, place, depth)
    return working.tree(start, place, depth)


def _situation_tree(
    working: Derivation, place: Place, resplits: Mapping[str, Place], advice: Advice, depth: int
) -> Branch:
    label = "; ".join(f"{seat} {format_cards(cards)}" for seat, cards in advice.cards.items() if cards)
    start = Branch(START, label, working.holding(place, PLAYER), advice.actions[advice.best])
    root = _tree(working, start, place, depth)
    if not isinstance(place.cursor.now, ChooseState):
        stand = waiting_action(place.cursor.table)
        root = replace(root, branches=(Branch(ACTION, stand, "", advice.actions[stand], branches=root.branches),))
    unfolded = {branch.label: branch for branch in root.branches}
    for action, split in resplits.items():
        unfolded[action] = _tree(working, Branch(ACTION, action, "", advice.actions[action]), split, depth)
    when = "before play" if advice.offers_follow_peek else "before the peek"
    branches = (
        replace(unfolded.get(action) or Branch(ACTION, action, when, value), best=action == advice.best)
        for action, value in advice.actions.items()
    )
    return replace(root, branches=tuple(branches))


def _explain_bet(solution: Solution, given: GivenCount | None, depth: int | None) -> Explanation:
    evaluation, table = evaluation_of(solution), evaluation_of(solution).graph.table
    working, place = _working(solution.game, evaluation, given), Place(evaluation, Trail.start(table))
    ev = solution.ev if given is None else given.value(evaluation, evaluation.graph.root, place.trail, frozenset())
    start = Branch(START, solution.title, "", ev)
    root, deep = _tree(working, start, place, depth or 1), depth or 1
    while depth is None and deep < MOST_DEPTH and root.size <= _SMALL_TREE:
        deeper = working.sketch(start, place, deep + 1)
        if not root.size < deeper.size <= _SMALL_TREE:
            break
        root, deep = working.tree(start, place, deep + 1), deep + 1
    hands = working.final_hands(place)
    return Explanation(
        game=solution.game,
        shoe=solution.shoe,
        advice=None,
        solution=solution,
        depth=deep,
        root=root,
        insurance=None,
        final_hands={(): hands} if any(hand.name != hand.settlement for hand in hands) else {},
        stakes={solution.bet: working.wins_and_losses(place)},
        exact=solution.exact if given is None else given.exact,
        count=None if given is None else given.at,
        run_out_bound=(given or solution).run_out_bound,
    )
