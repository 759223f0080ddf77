"""The one figure that is not exact: how a split that may be resplit divides among its net results.

Three or four hands have too many ways of ending together to list. The hands are dealt at random from a fixed seed;
the chance of the split and the house's play against each deal are still calculated.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analyzer.engines.shoe.dealing.kernels.resplits import SplitRound, deal_split_hands
from analyzer.engines.shoe.dealing.transition_table import edge_of_card
from analyzer.engines.shoe.kernels.arrays import NULL
from analyzer.engines.shoe.solver.arithmetic import Lines, plain_columns
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.solver.forward_pass import Splits
from analyzer.engines.shoe.states.table import LATER_HANDS, VOID
from analyzer.support.arrays import Indices, Integers
from analyzer.support.numbers import made_whole

SEED = 21
#: However rare a split is, it is dealt so many times.
_FEWEST_ROUNDS = 200


def simulate_splits(
    evaluation: Evaluation, groups: Sequence[Splits], deals: int
) -> tuple[dict[Fraction, float], dict[Fraction, float], int]:
    """Share about so many `deals` among these splits, by their chances.

    Return each net's chance of coming through one of them, a bound on the standard error of that, and the rounds dealt.
    """
    graph, suited, random = evaluation.graph, evaluation.suited, np.random.default_rng(SEED)
    edges = edge_of_card(graph)
    # By group and split: the paths that lead to it, times the chance of the suits that it has seen.
    paths_by_group = [
        float(group.scale) * group.paths * (1 if suited is None else suited.chances[suited.known(group.nodes)])
        for group in groups
    ]
    weights = evaluation.weights[graph.nodes.multiset[[group.nodes[0] for group in groups]]]
    reach_probabilities = [float(each.sum() * weight) for each, weight in zip(paths_by_group, weights, strict=True)]
    chances: dict[Fraction, float] = defaultdict(float)
    variances: dict[Fraction, float] = defaultdict(float)
    dealt = 0
    for group, paths, reach_probability in zip(groups, paths_by_group, reach_probabilities, strict=True):
        if not reach_probability:
            continue
        rounds = max(_FEWEST_ROUNDS, round(deals * reach_probability / sum(reach_probabilities)))
        dealt += rounds
        chosen = random.choice(len(paths), rounds, p=paths / paths.sum()) if len(paths) > 1 else np.zeros(rounds, int)
        round_ = _split_round(evaluation, group.nodes, chosen, edges)
        for net, weight in _simulate(evaluation, int(group.nodes[0]), round_, edges, random).items():
            chance = weight * float(paths.sum())
            chances[net] += chance
            # Each deal adds between 0 and reach_probability / rounds, so it varies no more than a coin would.
            variances[net] += max(chance * (reach_probability - chance), 0) / rounds
    return dict(chances), {net: float(variance**0.5) for net, variance in variances.items()}, dealt


def _split_round(evaluation: Evaluation, splits: Indices, chosen: Integers, edges: Indices) -> SplitRound:
    """The kernel's input for these nodes of one split. `chosen` has each round's place among them."""
    graph, suited, arithmetic = evaluation.graph, evaluation.suited, evaluation.arithmetic
    state = graph.table.split_state(graph.nodes.state[splits[0]])
    most = graph.most_hands(evaluation.choices, splits[0])
    starts = np.zeros((len(splits), 2 + len(graph.table.kinds)), np.int32)
    for row, split in zip(starts, splits, strict=True):
        hands = graph.children(split)[edges[graph.nodes.state[split], : len(state.next)]]
        row[:2], row[2 + np.array(state.kinds)] = hands[:2], hands[LATER_HANDS:]
    left_by_kind = np.tile(arithmetic.by_kind, (len(splits), 1))
    if suited is not None and not arithmetic.infinite:
        left_by_kind -= suited.suits_seen.cards[suited.known(splits)]
    return SplitRound(
        starts=starts,
        left_by_kind=left_by_kind,
        chosen=chosen.astype(np.int64),
        left=arithmetic.less(graph.cards_removed(splits[0])).counts,
        pool_of=np.array(graph.table.pools.of_kind, np.int64),
        pair=graph.table.pair_pool(state),
        most=most,
        layers=graph.layers_of_hands(graph.nodes.state[splits[0]])[most],
        step=0 if arithmetic.infinite else 1,
    )


def _simulate(
    evaluation: Evaluation, split: int, round_: SplitRound, edges: Indices, random: np.random.Generator
) -> dict[Fraction, float]:
    """By net: its estimated chance along one path to the split, from dealt hands and the house's exact play."""
    graph, arithmetic, nets = evaluation.graph, evaluation.arithmetic._replace(exact=False), evaluation.model.nets
    number, before, rounds = int(graph.nodes.state[split]), graph.cards_removed(split), len(round_.chosen)
    state = graph.table.split_state(number)
    terminals, drawn, chances = deal_split_hands(graph.nodes, evaluation.play, edges, round_, random)
    # Rounds whose hands end in the same states share a slot. The split's own state stands for no hand.
    states = np.sort(np.where(terminals < 0, number, graph.nodes.state[terminals]), axis=1)
    keys = np.ravel_multi_index(tuple(states.T), (number + 1,) * round_.most)
    _, examples, slots = np.unique(keys, return_index=True, return_inverse=True)

    shared = graph.shared_polynomials[number]
    happens = [pay != VOID for pay in shared.pays[state.next[2]]]
    amounts, parts = made_whole(nets)
    paid = {terminal: [amounts[pay] for pay in pays] for terminal, pays in shared.pays.items()}
    paid[int(graph.nodes.state[NULL])] = [amounts[graph.base]] * len(happens)
    # Each total net gets a number, and `targets` has that number for each slot and each outcome of the house.
    results: dict[int, int] = {}
    targets = np.full((len(examples), len(happens)), -1, np.int32)
    for slot, row in enumerate(states[examples].tolist()):
        for outcome, hand_nets in enumerate(zip(*(paid[hand] for hand in row if hand != number), strict=True)):
            if happens[outcome]:
                targets[slot, outcome] = results.setdefault(sum(hand_nets), len(results))
    # The sum counts each column by the chance of its cards. Dealing has done that already, so it is divided out.
    columns = plain_columns(np.full(rounds, shared.polynomial, np.int32), drawn + before[:, None], 1 / chances)
    lines = Lines(columns, slots.astype(np.int32), targets)
    weights = arithmetic.add_up(graph.polynomials, lines, len(results)).numerators
    return {Fraction(net, parts): float(weight) / rounds for net, weight in zip(results, weights, strict=True)}
