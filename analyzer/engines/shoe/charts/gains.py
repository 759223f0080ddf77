"""What changing the action at one decision would gain, for every decision at once, in floats.

At a node, an action gains its own value less the node's, for each order of cards that reaches the node. One forward
pass counts those orders, and the kernel `add_advantages` adds up the gains of each state's nodes.
"""

from collections.abc import Mapping

import numpy as np

from analyzer.engines.interface import ActionGains, Decision, DecisionKey
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import SPLIT
from analyzer.engines.shoe.kernels.forward import add_advantages
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.support.arrays import Floats, Indices, sums_by

#: How much a line of play counts for each time that it departs from the strategy. Such lines are too light to move
#: a cell that the strategy reaches, and they give a sensible play to the cells that it never reaches.
STRAY = 1e-12


def action_gains(evaluation: Evaluation, decisions: Mapping[DecisionKey, Decision]) -> dict[DecisionKey, ActionGains]:
    nodes, paths = evaluation.graph.nodes, evaluation.paths_from_root(STRAY)
    # A sequel is reached as if the decision before it had led there.
    before, sequels = sequel_nodes(evaluation.graph, decisions)
    paths_to_sequels = np.bincount(sequels, paths[before], len(paths)).astype(float)
    direct_paths = np.maximum(paths, STRAY**4)
    direct_paths[sequels] = 0
    direct_paths[~evaluation.possible] = 0
    # By state: each action's gain, and in the last column the state's probability.
    direct, as_sequel = np.zeros((2, len(nodes.first), nodes.width.max(initial=0) + 1))
    add_advantages(nodes, evaluation.values, evaluation.weights, direct_paths, direct)
    add_advantages(nodes, evaluation.values, evaluation.weights, paths_to_sequels, as_sequel)
    _add_split_hands(evaluation, paths, direct)
    keys = list(decisions)
    rows = zip(keys, direct[keys].tolist(), as_sequel[keys].tolist(), strict=True)
    return {key: ActionGains(own[-1], own[:-1], later[-1], later[:-1]) for key, own, later in rows}


def _add_split_hands(evaluation: Evaluation, paths: Floats, totals: Floats) -> None:
    """Add to `totals` the gains of the decisions that split hands meet.

    A split is a weighted sum of ordinary hands in shoes that lack some pair cards, so they are valued in each such
    shoe.
    """
    graph, nodes = evaluation.graph, evaluation.graph.nodes
    splits = np.flatnonzero((nodes.operation[nodes.state] == SPLIT) & (paths > 0)).astype(np.int32)
    if not len(splits):
        return
    in_hands = graph.table.below(
        *(hand for state in set(nodes.state[splits]) for hand in graph.table.states[state].next)
    )
    hands_only = nodes._replace(order=nodes.order[np.isin(nodes.order, list(in_hands))])
    arithmetic, suited = evaluation.arithmetic, evaluation.suited
    # These are by edge of the splits.
    edges, origins = graph.edge_numbers(splits)
    hands, coefficients = nodes.edges[edges], graph.coefficients_of_splits(splits)
    kinds, paths_to_splits = nodes.split_kind[nodes.state[splits[origins]]], paths[splits[origins]]
    shares = 1.0 if suited is None else suited.shares(splits, suited.edges_of(splits))
    for kind, more in np.ndindex(len(arithmetic.counts), coefficients.shape[1]):
        removed = np.where(np.arange(len(arithmetic.counts)) == kind, more, 0)
        by_edge = float(arithmetic.weight(removed)) * paths_to_splits * coefficients[:, more] * shares
        seeds = sums_by(hands[kinds == kind], by_edge[kinds == kind], len(paths))
        if seeds.any():
            shorter = evaluation.in_shoe(arithmetic.less(removed), hands_only)
            evaluation.carry_paths(seeds, 0.0, hands_only)
            add_advantages(hands_only, shorter.values, shorter.weights, seeds, totals)


def sequels_of(graph: Graph, children: Indices, sequel: int) -> Indices:
    """The nodes of the state `sequel` that `children` lead to, past any card dealt down or peek that finds nothing."""
    while (state := graph.nodes.state[children[0]]) != sequel:
        children = graph.children_of_state(state)[children - graph.nodes.first[state], -1]
    return children


def sequel_nodes(graph: Graph, decisions: Mapping[DecisionKey, Decision]) -> tuple[Indices, Indices]:
    """Two arrays of nodes, in pairs: a decision, and the decision of the same cell that one of its actions leads to."""
    links = set[tuple[int, int]]()
    for state, decision in decisions.items():
        for action, sequel in decision.sequels.items():
            sequels = sequels_of(graph, graph.children_of_state(state)[:, action], sequel)
            links.update(zip(graph.nodes_of(state), sequels.tolist(), strict=True))
    pairs = np.array(sorted(links), np.int32).reshape(-1, 2)
    return pairs[:, 0], pairs[:, 1]
