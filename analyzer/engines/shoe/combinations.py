"""Card by card: every combination that has a decision, and those where perfect play leaves the chart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from analyzer.cards.notation import Seats
from analyzer.engines.shoe.all_values import exact_values
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import CHOOSE
from analyzer.engines.shoe.routes import Routes
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Situation
from analyzer.strategies.blocks import natural_order
from analyzer.support.numbers import Number


class Combination(NamedTuple):
    situation: Situation
    cards: Seats
    #: One list of actions that leads here.
    after: tuple[str, ...]
    #: As `hand` gives them. Accepting a side wager is worth declining it plus the wager.
    actions: Mapping[str, Number]
    best: str


class Departure(NamedTuple):
    """A combination for which perfect play is not what the chart says."""

    situation: Situation
    cards: Seats
    charted: str
    best: str
    #: Lost a round, in unsplit hands. A float: it serves to rank.
    cost: float


def combinations(optimal: Evaluation) -> Iterator[Combination]:
    graph, arithmetic, routes = optimal.graph, optimal.arithmetic, Routes(optimal)
    values, denominator = exact_values(optimal) if arithmetic.exact else (optimal.values, 1)
    base, nodes = optimal.model.base_net, graph.nodes
    wanted = (routes.parent >= 0) & (nodes.operation[nodes.state] == CHOOSE) & optimal.possible
    for node in np.flatnonzero(wanted).tolist():
        decision, removed = graph.table.decision(nodes.state[node]), graph.cards_removed(node)
        trail = routes.to(node)
        reach_probability = arithmetic.weight(removed) * arithmetic.chance_of_none(trail.cursor.ruled_out, removed)
        if not reach_probability:
            continue
        scale = arithmetic.number(1 / (reach_probability * Fraction(denominator)))
        worth = [base + values[child] * scale for child in graph.children(node)]
        choice = optimal.choices[node]
        if decision.wager is not None:
            worth[1] = worth[0] + base + values[graph.find(decision.wager, trail.removed)] * scale
            choice = worth[1] > worth[0]
        actions = dict(zip(decision.actions, worth, strict=True))
        yield Combination(decision.situation, routes.cards(node), trail.actions, actions, decision.actions[int(choice)])


def in_chart_order(found: Iterator[Combination], titles: list[str]) -> list[Combination]:
    def place(combination: Combination) -> tuple[Any, ...]:
        block, row, column = combination.situation.labels
        cards = [(len(held), held) for held in combination.cards.values()]
        return titles.index(block), natural_order(row), natural_order(column), cards, combination.after

    return sorted(found, key=place)


def departures(played: Evaluation, optimal: Evaluation) -> list[Departure]:
    """Costliest first. Without splits, their costs add up to what the chart gives away."""
    graph, nodes = played.graph, played.graph.nodes
    paths = played.paths_from_root(0.0)
    differs = (paths > 0) & (nodes.operation[nodes.state] == CHOOSE) & (played.choices != optimal.choices)
    routes, costs = Routes(played), defaultdict[tuple[Situation, object, str, str], float](float)
    cards: dict[tuple[Situation, object, str, str], Seats] = {}
    for node in np.flatnonzero(differs & (routes.parent >= 0)).tolist():
        decision, children = graph.table.decision(nodes.state[node]), graph.children(node)
        charted, best = played.choices[node], optimal.choices[node]
        gap = optimal.values[children[best]] - optimal.values[children[charted]]
        if gap > 1e-12 * optimal.weights[nodes.multiset[node]]:
            suits_seen = played.suited and int(played.suited.known(np.array([node], np.int32))[0])
            key = (
                decision.situation,
                (nodes.multiset[node], suits_seen),
                decision.moves[charted],
                decision.moves[best],
            )
            costs[key] += float(paths[node] * gap)
            cards[key] = {
                seat: tuple(sorted(held)) if seat == PLAYER else held for seat, held in routes.cards(node).items()
            }
    found = [Departure(key[0], cards[key], key[2], key[3], cost) for key, cost in costs.items()]
    # Rounded, so that equal costs come in the same order on every processor.
    return sorted(
        found, key=lambda departure: (-float(f"{departure.cost:.6e}"), departure.situation, [*departure.cards.values()])
    )
