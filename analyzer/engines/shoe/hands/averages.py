"""Values that are averaged over many hands: those at some decisions, and the rounds that open with some cards."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from operator import mul

import numpy as np

from analyzer.cards.notation import Seats
from analyzer.engines.interface import Average, DecisionKey
from analyzer.engines.shoe.charts.routes import Routes
from analyzer.engines.shoe.hands.values import reach_probability_at
from analyzer.engines.shoe.solver.arithmetic import ways_to_deal
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.table import DealDownState, DealState, HandsState, Holdings, StateTable
from analyzer.support.numbers import Number


def action_values(
    evaluation: Evaluation, keys: Collection[DecisionKey], *, by_any_play: bool
) -> dict[DecisionKey, Sequence[Average]]:
    """By decision: each action's value over the unsplit hands that come to it. One that none comes to is left out."""
    graph = evaluation.graph
    if graph.suits_seen is not None:  # A path then counts as the chance of its suits, which is a float.
        evaluation = evaluation.in_floats()
    paths = np.zeros(len(graph.nodes.state))
    paths[graph.root] = 1
    evaluation.carry_paths(paths, float(by_any_play), graph.without_wagers)
    routes, number = Routes(evaluation), evaluation.arithmetic.number
    found: dict[DecisionKey, Sequence[Average]] = {}
    is_reached = (paths > 0) & evaluation.possible & (routes.parent >= 0)
    for key in keys:
        nodes = [node for node in graph.nodes_of(key) if is_reached[node]]
        ruled_out = routes.to(nodes[0]).cursor.ruled_out if nodes else frozenset()
        times = [number(Fraction(paths[node])) for node in nodes]
        reach = (_reach_probability(evaluation, node, ruled_out) for node in nodes)
        if probability := sum(each * chance for each, chance in zip(times, reach, strict=True)):
            by_action = np.array([graph.children(node) for node in nodes]).T
            gains = (sum(map(mul, times, _values(evaluation, children))) for children in by_action.tolist())
            found[key] = [Average(probability, evaluation.model.base_net + gain / probability) for gain in gains]
    return found


def _reach_probability(evaluation: Evaluation, node: int, ruled_out: Holdings) -> Number:
    arithmetic, removed = evaluation.arithmetic, evaluation.graph.cards_removed(node)
    if not (arithmetic.exact or ruled_out):
        return float(evaluation.weights[evaluation.graph.nodes.multiset[node]])
    return arithmetic.number(arithmetic.weight(removed) * arithmetic.chance_of_none(ruled_out, removed))


def _values(evaluation: Evaluation, nodes: list[int]) -> Sequence[Number]:
    """Each node's weight times its expected gain."""
    if not evaluation.arithmetic.exact:
        return list(map(float, evaluation.values[nodes]))
    gains, denominator = evaluation.exact_gains(nodes)
    return [Fraction(gain, denominator) for gain in gains]


def opening_value(evaluation: Evaluation, counts: Sequence[int], deals: Sequence[Trail]) -> Average:
    """The value of the rounds that open with one of these deals. `counts` are the shoe's, by kind."""
    infinite, parts = evaluation.arithmetic.infinite, []
    for trail in deals:
        dealt = [kind for kind, copies in enumerate(trail.removed) for _ in range(copies)]
        if ways := ways_to_deal(counts, dealt, infinite=infinite):
            chance = Fraction(ways, ways_to_deal([sum(counts)], [0] * len(dealt), infinite=infinite))
            node = evaluation.graph.find(trail.cursor.state, trail.removed)
            parts.append(Average(chance, evaluation.value(node, reach_probability_at(evaluation, trail, frozenset()))))
    return Average.of(parts)


def deals_opening_with(table: StateTable, cards: Seats) -> list[Trail]:
    """Each way to deal until these cards are out, with any card at the other seats.

    There are none unless these cards, and some other, always show before anything is decided, or if a seat that is
    given cards would get another before the last of them.
    """
    pending, deals, given = [(Trail.start(table), cards)], [], sum(map(len, cards.values()))
    while pending:
        trail, due = pending.pop()
        state = trail.cursor.now
        if isinstance(state, DealDownState | HandsState):
            pending.append((trail.follow(), due))
        elif not any(due.values()) and (isinstance(state, DealState) or sum(trail.removed) > given):
            deals.append(trail)
        elif not isinstance(state, DealState) or (cards.get(state.seat) and not due[state.seat]):
            return []
        else:
            own = due.get(state.seat, ())
            kinds = table.kinds.matching(own[0]) if own else range(len(table.kinds))
            pending += [(trail.follow(kind), {**due, state.seat: own[1:]}) for kind in kinds]
    return deals
