"""Card by card: every combination that has a decision, and those where perfect play leaves the chart."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.notation import Seats
from analyzer.engines.interface import Combination, Departure
from analyzer.engines.shoe.charts.routes import Routes
from analyzer.engines.shoe.kernels.arrays import CHOOSE, NULL, SPLIT, SUM
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.solver.forward_pass import hands_at
from analyzer.engines.shoe.solver.totals import value_each
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Situation
from analyzer.support.arrays import Indices

#: A gain in floats that is below this, per hand, is only rounding between two actions that tie.
_TIE = 1e-12


class _DepartureKey(NamedTuple):
    """Nodes that agree in all of these are listed as one departure."""

    situation: Situation
    multiset: int
    suits_seen: int | None
    charted: str
    best: str


def combinations(optimal: Evaluation) -> Iterator[Combination]:
    """Every unsplit hand that has a decision, with the value of each action under `optimal` play afterwards."""
    graph, arithmetic, routes = optimal.graph, optimal.arithmetic, Routes(optimal)
    values, denominator = _exact_values(optimal) if arithmetic.exact else (optimal.values, 1)
    base, nodes = optimal.model.base_net, graph.nodes
    wanted = (routes.parent >= 0) & (nodes.operation[nodes.state] == CHOOSE) & optimal.possible
    for node in np.flatnonzero(wanted).tolist():
        decision, removed = graph.table.choose_state(nodes.state[node]), graph.cards_removed(node)
        trail = routes.to(node)
        reach_probability = arithmetic.weight(removed) * arithmetic.chance_of_none(trail.cursor.ruled_out, removed)
        if not reach_probability:
            continue
        # A node's value is weighted by its reach probability, and an exact one is a numerator.
        scale = arithmetic.number(1 / (reach_probability * Fraction(denominator)))
        worth = [base + values[child] * scale for child in graph.children(node)]
        choice = optimal.choices[node]
        if decision.wager is not None:
            worth[1] = worth[0] + base + values[graph.find(decision.wager, trail.removed)] * scale
            choice = worth[1] > worth[0]
        actions = dict(zip(decision.actions, worth, strict=True))
        yield Combination(decision.situation, routes.cards(node), trail.actions, actions, decision.actions[int(choice)])


def departures(played: Evaluation, optimal: Evaluation) -> Iterator[Departure]:
    """The hands that `played` comes to and plays worse than `optimal`.

    Without splits, their costs add up to what the chart gives away.
    """
    graph, nodes = played.graph, played.graph.nodes
    paths = played.paths_from_root(0.0)
    differs = (paths > 0) & (nodes.operation[nodes.state] == CHOOSE) & (played.choices != optimal.choices)
    routes, costs = Routes(played), defaultdict[_DepartureKey, float](float)
    cards: dict[_DepartureKey, Seats] = {}
    for node in np.flatnonzero(differs & (routes.parent >= 0)).tolist():
        decision, children = graph.table.choose_state(nodes.state[node]), graph.children(node)
        charted, best = played.choices[node], optimal.choices[node]
        gap = optimal.values[children[best]] - optimal.values[children[charted]]
        if gap > _TIE * optimal.weights[nodes.multiset[node]]:
            suits_seen = int(played.suited.known(np.array([node], np.int32))[0]) if played.suited else None
            moves = decision.moves[charted], decision.moves[best]
            key = _DepartureKey(decision.situation, nodes.multiset[node], suits_seen, *moves)
            costs[key] += float(paths[node] * gap)
            cards[key] = {
                seat: tuple(sorted(held)) if seat == PLAYER else held for seat, held in routes.cards(node).items()
            }
    return (Departure(key.situation, cards[key], key.charted, key.best, cost) for key, cost in costs.items())


def _exact_values(evaluation: Evaluation) -> tuple[NDArray[Any], int]:
    """By node, the numerator of its value under the play; and the denominator. Side wagers are declined.

    This is the backward pass again, in Python's integers, which no kernel can hold. It makes no choices of its own.
    """
    graph, nodes = evaluation.graph, evaluation.graph.without_wagers
    finished = hands_at(graph, np.arange(nodes.terminals, dtype=np.int32))
    of_terminals, terminals_denominator = value_each(evaluation.model, evaluation.arithmetic, finished)
    assert terminals_denominator is not None
    splits = [node for state in nodes.order if nodes.operation[state] == SPLIT for node in graph.nodes_of(state)]
    of_splits, splits_denominator = evaluation.exact_gains(splits) if splits else ([], 1)

    denominator = lcm(terminals_denominator, splits_denominator)
    values = np.zeros(len(nodes.state), object)
    values[: nodes.terminals] = of_terminals * (denominator // terminals_denominator)
    values[NULL] = 0
    values[splits] = [value * (denominator // splits_denominator) for value in of_splits]
    for state in nodes.order:
        span, children = graph.nodes_of(state), graph.children_of_state(state)
        if nodes.operation[state] == SUM and state in graph.table.pools.suited:
            values[span] = _add_up_suited(evaluation, np.array(span, np.int32), values)
        elif nodes.operation[state] == SUM:
            values[span] = values[children].sum(axis=1)
        elif nodes.operation[state] == CHOOSE:
            choices = evaluation.choices[span] if graph.table.choose_state(state).wager is None else 0
            values[span] = values[children[np.arange(len(span)), choices]]
    return values, denominator


def _add_up_suited(evaluation: Evaluation, parents: Indices, values: NDArray[Any]) -> list[Fraction]:
    """The values of suited draws. Each child counts as the chance of its suits, so these are not whole numbers."""
    suited = evaluation.suited
    assert suited is not None
    steps = suited.edges_of(parents)
    chances = suited.chances_of(np.concatenate([suited.known(parents), steps.suits_seen])).numerators.astype(object)
    totals = (chances[len(parents) :] * values[steps.nodes]).reshape(len(parents), -1).sum(axis=1)
    return [Fraction(total) / (given or 1) for total, given in zip(totals, chances, strict=False)]
