"""The commonest hands of each cell of a chart, with every choice's value and its working."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice, pairwise, starmap
from typing import NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.notation import Seats
from analyzer.charts.chart import Chart
from analyzer.engines.cells import Cells
from analyzer.engines.plans import moves_of
from analyzer.engines.shoe.advantages import STRAY
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.routes import Routes
from analyzer.engines.shoe.running_out import check_every_action
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.trees.derivation import Derivation, FinalHand, Place
from analyzer.engines.trees import START, Branch
from analyzer.rules.roles import DECLINE, PLAYER, ActionRole
from analyzer.rules.steps import Situation
from analyzer.solving.solution import evaluation_of
from analyzer.support.numbers import Number
from analyzer.teaching.explain import explain, explain_wager

HANDS_IN_A_CELL = 2
#: A hand that is rarer arises only by leaving the chart.
SELDOM = 1e-11


class Choice(NamedTuple):
    #: The moves up to the next card, as the chart names them.
    moves: tuple[str, ...]
    #: In the chart's arithmetic. For a side wager, what it adds to the round.
    value: Number
    #: In floats.
    working: Branch | None
    final_hands: tuple[FinalHand, ...]
    #: Whether the chart plays so.
    charted: bool = False
    #: The moves, as the rules name them.
    actions: tuple[str, ...] = ()


class Exercise(NamedTuple):
    cell: Situation
    cards: Seats
    #: How the hand came about: each action with the player's cards that followed it, and first those dealt.
    story: tuple[tuple[str, tuple[Card, ...]], ...]
    #: How often a round that is played by the chart comes to this hand.
    frequency: float
    #: What a peek has ruled out, if anything.
    peeked: str
    choices: tuple[Choice, ...]
    #: An action that is offered before the cell's own decision, as early surrender is.
    offered: str = ""
    state: int = 0
    is_split_hand: bool = False
    #: Whether no other cards come to its cell.
    is_only_hand: bool = False


def exercises(chart: Chart) -> list[Exercise]:
    if chart.bets:
        return [_choice_of_bet(chart)]
    played, optimal = evaluation_of(chart.solution), evaluation_of(chart.optimal)
    check_every_action(played)
    check_every_action(optimal)
    evaluation = optimal.in_floats()
    routes, working = Routes(evaluation, played.choices), Derivation(chart.game, evaluation)
    cells = Cells(chart.solved.engine)
    found, ends = [], list[tuple[int, Fraction]]()
    hands = dict(_commonest(cells, chart.cells, played, routes))
    if unreached := [cell for cell in chart.cells if not hands[cell]]:
        routes.go_past_splits()
        hands |= _commonest(cells, unreached, played, routes)
    for cell, node, frequency in ((cell, *hand) for cell, some in hands.items() for hand in some):
        place = Place(evaluation, routes.to(node))
        decision = place.cursor.table.decision(place.state)
        choices = _each_once(_unvalued_choices(working, place, played, node))
        ends += [(end, place.reach_probability) for _, end in choices if end is not None]
        exercise = Exercise(
            cell=cell,
            cards=place.trail.cards,
            story=_story(routes.along(node)),
            frequency=frequency,
            peeked=place.cursor.peeked.sought if place.cursor.peeked else "",
            choices=(),
            offered=decision.actions[1] if decision.offer and decision.wager is None else "",
            state=place.state,
            is_split_hand=cell in unreached
            and played.graph.table.roles.action(ActionRole.SPLIT) in place.trail.actions,
            is_only_hand=len(hands[cell]) == 1,
        )
        found.append((exercise, choices))
    # Exact values are far cheaper all together than one at a time.
    values, zero = _values(optimal, ends), optimal.arithmetic.number(0)

    def valued(choice: Choice, end: int | None) -> Choice:
        return choice._replace(value=zero if end is None else next(values))

    def shows_first_move(exercise: Exercise) -> bool:
        first = moves_of(chart.cells[exercise.cell])[:1]
        return any(choice.charted and choice.moves[:1] == first for choice in exercise.choices)

    # A cell opens with a hand that plays as its symbol says.
    whole = [exercise._replace(choices=tuple(starmap(valued, choices))) for exercise, choices in found]
    return sorted(whole, key=lambda exercise: not shows_first_move(exercise))


def _story(trails: Sequence[Trail]) -> tuple[tuple[str, tuple[Card, ...]], ...]:
    story: list[tuple[str, tuple[Card, ...]]] = [("", trails[0].cards.get(PLAYER, ()))]
    for before, after in pairwise(trails):
        story += [(action, ()) for action in after.actions[len(before.actions) :]]
        action, cards = story[-1]
        story[-1] = action, cards + after.cards.get(PLAYER, ())[len(before.cards.get(PLAYER, ())) :]
    return tuple(story)


def _each_once(choices: Iterable[tuple[Choice, int | None]]) -> list[tuple[Choice, int | None]]:
    """Two actions may be one move, as taking either card of a pair is."""
    by_moves: dict[tuple[str, ...], tuple[Choice, int | None]] = {}
    for choice, end in choices:
        if choice.moves not in by_moves or choice.charted:
            by_moves[choice.moves] = choice, end
    return list(by_moves.values())


def _unvalued_choices(
    working: Derivation, place: Place, played: Evaluation, node: int
) -> Iterator[tuple[Choice, int | None]]:
    """Each with the node that it is worth. Declining a side wager has none, and adds nothing."""
    decision = place.cursor.table.decision(place.state)
    if decision.wager is not None:
        wager = place.at(decision.wager)
        yield Choice((DECLINE,), value=0, working=None, final_hands=(), actions=decision.actions[:1]), None
        tree = explain_wager(working, wager, "")
        yield (
            Choice(decision.moves[1:], value=0, working=tree, final_hands=(), actions=decision.actions[1:]),
            wager.node,
        )
        return
    trees = dict(working.tree(Branch(START, "", "", 0), place, 1).choices())
    for actions, end in working.choices(place):
        choice = Choice(
            moves=_moves(place, actions),
            value=0,
            working=trees.get(actions),
            final_hands=working.final_hands(end),
            charted=_follows(played, node, actions),
            actions=actions,
        )
        yield choice, end.node


def _choice_of_bet(chart: Chart) -> Exercise:
    choices = []
    for bet in chart.bets:
        explanation = explain(chart.game, chart.shoe, bet=bet.bet, depth=1, exact=False)
        choices.append(Choice((bet.title,), bet.ev, explanation.root, explanation.final_hands.get((), ())))
    choices.sort(key=lambda each: each.moves)
    return Exercise(
        Situation("Which bet?", "", ""), cards={}, story=(), frequency=1.0, peeked="", choices=tuple(choices)
    )


def _values(evaluation: Evaluation, ends: list[tuple[int, Fraction]]) -> Iterator[Number]:
    if not evaluation.arithmetic.exact:
        yield from (evaluation.value(node, reach_probability) for node, reach_probability in ends)
        return
    # Batches share the kernels' set-up without holding every hand's lines at once.
    for start in range(0, len(ends), 100):
        batch = ends[start : start + 100]
        gains, denominator = evaluation.exact_gains([node for node, _ in batch])
        for gain, (_, reach_probability) in zip(gains, batch, strict=True):
            yield evaluation.model.base_net + Fraction(gain, denominator) / reach_probability


def _commonest(
    cells: Cells, wanted: Iterable[Situation], played: Evaluation, routes: Routes
) -> Iterator[tuple[Situation, list[tuple[int, float]]]]:
    """Each cell with some nodes, and how often a round comes to each."""
    graph, nodes = played.graph, played.graph.nodes
    paths = np.maximum(played.paths_from_root(STRAY), STRAY**4)
    weights = np.where((routes.parent >= 0) & played.possible, paths * played.weights[nodes.multiset], 0.0)
    # A decision that follows another at once is part of that one's choices. After an offer it stands alone.
    sequels = {sequel for each in cells.decisions.values() if not each.is_offer for sequel in each.sequels.values()}
    for cell in wanted:
        # By the actions on offer, and then by multiset: the first such node, and the weight of them all.
        hands: dict[tuple[str, ...], dict[int, tuple[int, float]]] = defaultdict(dict)
        for state in (state for state in cells.keys[cell] if state not in sequels):
            alike = hands[graph.table.decision(state).actions]
            for node in (node for node in graph.nodes_of(state) if weights[node] > 0):
                first, weight = alike.get(int(nodes.multiset[node]), (node, 0.0))
                alike[int(nodes.multiset[node])] = first, weight + float(weights[node])
        commonest = []
        for alike in hands.values():
            possible = (
                hand for hand in _by_weight(alike.values()) if Place(played, routes.to(hand[0])).reach_probability
            )
            commonest.append(list(islice(possible, HANDS_IN_A_CELL)))
        # Each set of actions has its commonest hand, so that a fallback or an offer is never crowded out.
        shown = _by_weight(hand for some in commonest for hand in some[:1] if hand[1] > SELDOM)
        others = _by_weight(hand for some in commonest for hand in some if hand not in shown)
        yield cell, shown + others[: max(HANDS_IN_A_CELL - len(shown), 0)]


def _by_weight(hands: Iterable[tuple[int, float]]) -> list[tuple[int, float]]:
    return sorted(hands, key=lambda hand: -float(f"{hand[1]:.9e}"))


def _follows(played: Evaluation, node: int, actions: tuple[str, ...]) -> bool:
    for action in actions:
        choice = played.choices[node]
        if played.graph.table.decision(played.graph.nodes.state[node]).actions[choice] != action:
            return False
        node = int(played.graph.children(node)[choice])
    return True


def _moves(place: Place, actions: tuple[str, ...]) -> tuple[str, ...]:
    moves, cursor = [], place.cursor
    for action in actions:
        decision = cursor.table.decision(cursor.state)
        edge = decision.actions.index(action)
        moves.append(f"no {decision.actions[1]}" if decision.offer and edge == 0 else decision.moves[edge])
        cursor = cursor.follow(edge).to
    return tuple(moves)
