"""Card by card: every combination that has a decision, and those where perfect play leaves the chart."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.notation import Seats
from analyzer.engines.interface import Combination, Departure
from analyzer.engines.shoe.charts.routes import Routes
from analyzer.engines.shoe.kernels.arrays import CHOOSE
from analyzer.engines.shoe.solver.all_values import exact_values
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Situation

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
    values, denominator = exact_values(optimal) if arithmetic.exact else (optimal.values, 1)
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
