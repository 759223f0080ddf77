"""The most that any strategy can make of an amount that is paid by settlement: a backward pass that maximises it."""

from fractions import Fraction

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.decisions import choices_of
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import CHOOSE, SPLIT, SUM
from analyzer.engines.shoe.model import Model, model_paying
from analyzer.support.arrays import Floats


def largest_mean(model: Model, shoe: Shoe, amounts: Floats, after_a_split: float) -> float:
    """See `Replay.largest_mean`."""
    graph, nodes = model.graph, model.graph.nodes
    model = model_paying(model.bet, graph, model.needs, list(map(Fraction, amounts.tolist())))
    arithmetic = model.arithmetic(model.counts(shoe), infinite=shoe.infinite, exact=False)
    evaluation = Evaluation(model, arithmetic, choices_of(graph.table, {}))
    # The solver ranks some actions, such as insurance, by a part of their net. So only the terminal nodes keep its
    # values, and the rest are worked out again. Each value is a gain over `base`, times the node's weight.
    values, base = evaluation.values.copy(), float(model.base_net)
    splits = nodes.operation[nodes.state] == SPLIT
    values[splits] = evaluation.weights[nodes.multiset[splits]] * (after_a_split - base)
    _pass_over_pooled_nodes(evaluation, values)
    _pass_over_suited_nodes(evaluation, values)
    return base + float(values[graph.root])


def _pass_over_pooled_nodes(evaluation: Evaluation, values: Floats) -> None:
    """Give each node at which suits do not matter the sum of its children's values, or at a decision the largest."""
    pooled = evaluation.graph.without_suited(evaluation.graph.nodes)
    for state in pooled.order[pooled.operation[pooled.order] != SPLIT].tolist():
        first, size, edge = pooled.first[state], pooled.size[state], pooled.edge_start[state]
        children = values[pooled.edges[edge : edge + size * pooled.width[state]]].reshape(size, pooled.width[state])
        is_choice = pooled.operation[state] == CHOOSE
        values[first : first + size] = children.max(axis=1) if is_choice else children.sum(axis=1)


def _pass_over_suited_nodes(evaluation: Evaluation, values: Floats) -> None:
    """Do the same for the nodes at which suits still matter, where a draw's children each have a share."""
    nodes, suited = evaluation.graph.nodes, evaluation.suited
    if not suited:
        return
    for level in suited.levels(nodes.order):
        draws, choices = (level[nodes.operation[nodes.state[level]] == kind] for kind in (SUM, CHOOSE))
        steps = suited.edges_of(draws)
        values[draws] = np.bincount(steps.origins, suited.shares(draws, steps) * values[steps.nodes], len(draws))
        steps, values[choices] = suited.edges_of(choices), -np.inf
        np.maximum.at(values, choices[steps.origins], values[steps.nodes])
