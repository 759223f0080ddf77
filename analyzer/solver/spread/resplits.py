"""The one figure that is not exact: how a split that may be resplit divides among its net results.

Three or four hands have too many joint endings to list. The hands are dealt at random from a fixed seed;
the chance of the split and the house's play against each deal are still calculated.
"""

import math
from collections import defaultdict
from fractions import Fraction

import numpy as np

from analyzer.solver import splits
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.graph import Graph
from analyzer.solver.kernels.arrays import NULL, Indices
from analyzer.solver.kernels.sample import NO_CARD, NO_EDGE, SplitRound, deal_split_hands
from analyzer.solver.weighing import Lines, plain_columns
from analyzer.table.states import VOID, Draw, Splitting

SEED = 21
_FEWEST_ROUNDS = 200


def simulate_splits(
    evaluation: Evaluation, paths: dict[int, float], deals: int
) -> tuple[dict[Fraction, float], dict[Fraction, float], int]:
    """For rounds through these splits: each net's chance, a bound on its standard error, and the rounds dealt."""
    graph, random = evaluation.graph, np.random.default_rng(SEED)
    edges = edge_of_card(graph)
    masses = {split: count * evaluation.weights[graph.nodes.multiset[split]] for split, count in paths.items()}
    chances: dict[Fraction, float] = defaultdict(float)
    variances: dict[Fraction, float] = defaultdict(float)
    dealt = 0
    for split, mass in masses.items():
        rounds = max(_FEWEST_ROUNDS, round(deals * mass / sum(masses.values())))
        dealt += rounds
        for net, weight in _simulate(evaluation, split, edges, rounds, random).items():
            chance = weight * paths[split]
            chances[net] += chance
            # Each deal adds between 0 and mass / rounds, so it varies no more than a coin would.
            variances[net] += max(chance * (mass - chance), 0) / rounds
    return dict(chances), {net: float(variance**0.5) for net, variance in variances.items()}, dealt


def _simulate(
    evaluation: Evaluation, split: int, edges: Indices, rounds: int, random: np.random.Generator
) -> dict[Fraction, float]:
    graph, weigher, nets = evaluation.graph, evaluation.weigher._replace(exact=False), evaluation.model.nets
    number = int(graph.nodes.state[split])
    state, hands, before = graph.table.states[number], graph.split_hands(split), graph.cards_gone(split)
    assert isinstance(state, Splitting)
    round_ = SplitRound(
        first=int(hands[splits.FIRST_ANY]),
        other=int(hands[splits.OTHER_ANY]),
        pair=state.kind,
        most=state.most,
        left=weigher.less(before).counts,
        step=0 if weigher.infinite else 1,
    )
    endings, drawn, chances = deal_split_hands(graph.nodes, evaluation.choices, edges, round_, rounds, random)
    # Number each round by its hands' states, in order; the split's own state stands for no hand.
    states = np.sort(np.where(endings < 0, number, graph.nodes.state[endings]), axis=1)
    keys = np.ravel_multi_index(tuple(states.T), (number + 1,) * state.most)
    _, examples, slots = np.unique(keys, return_index=True, return_inverse=True)

    house = graph.joint_houses[number]
    happens = [pay != VOID for pay in house.pays[state.next[2]]]
    parts = math.lcm(*(net.denominator for net in nets))  # Whole numbers add up far faster than fractions.
    amounts = [int(net * parts) for net in nets]
    paid = {ending: [amounts[pay] for pay in pays] for ending, pays in house.pays.items()}
    paid[int(graph.nodes.state[NULL])] = [amounts[graph.base]] * len(happens)
    results: dict[int, int] = {}
    targets = np.full((len(examples), len(happens)), -1, np.int32)
    for slot, row in enumerate(states[examples].tolist()):
        for outcome, hand_nets in enumerate(zip(*(paid[hand] for hand in row if hand != number), strict=True)):
            if happens[outcome]:
                targets[slot, outcome] = results.setdefault(sum(hand_nets), len(results))
    columns = plain_columns(np.full(rounds, house.program, np.int32), drawn + before[:, None], 1 / chances)
    lines = Lines(columns, slots.astype(np.int32), targets)
    weights = weigher.add_up(graph.houses, lines, len(results)).numerators
    return {Fraction(net, parts): float(weight) / rounds for net, weight in zip(results, weights, strict=True)}


def edge_of_card(graph: Graph) -> Indices:
    edges = np.full((len(graph.table.states), graph.table.kinds.value), NO_CARD, np.int32)
    for number in graph.nodes.order:
        if isinstance(graph.table.states[number], Draw):
            edges[number] = NO_EDGE
            edges[number, graph.edge_kinds(number)] = range(graph.nodes.width[number])
    return edges
