"""The exact value of every node at once, for listings that need them all."""

from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.arithmetic import Lines, plain_columns
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import CHOOSE, NULL, SPLIT, SUM
from analyzer.support.arrays import Indices


def exact_values(evaluation: Evaluation) -> tuple[NDArray[Any], int]:
    """The backward pass in Python integers: a numerator by node, and their denominator. Side wagers are declined."""
    graph, nodes = evaluation.graph, evaluation.graph.without_wagers
    gains, scale = evaluation.model.whole_gains
    states = nodes.state[: nodes.endings]
    class_gains = gains[graph.class_pays[states]]
    targets = np.where(class_gains != 0, np.arange(class_gains.size).reshape(class_gains.shape), -1)
    columns = plain_columns(nodes.polynomial[states], nodes.multisets[:, nodes.multiset[: nodes.endings]])
    lines = Lines(columns, np.arange(nodes.endings, dtype=np.int32), targets.astype(np.int32))
    weights, below = evaluation.arithmetic.add_up(graph.houses, lines, class_gains.size)
    assert below is not None
    splits = [node for state in nodes.order if nodes.operation[state] == SPLIT for node in graph.nodes_of(state)]
    split_values, split_below = evaluation.exact_gains(splits) if splits else ([], 1)

    denominator = lcm(below * scale, split_below)
    values = np.zeros(len(nodes.state), object)
    values[: nodes.endings] = (weights.reshape(class_gains.shape) * class_gains).sum(axis=1) * (
        denominator // (below * scale)
    )
    values[NULL] = 0
    values[splits] = [value * (denominator // split_below) for value in split_values]
    for state in nodes.order:
        span, children = graph.nodes_of(state), graph.children_of_state(state)
        if nodes.operation[state] == SUM and state in graph.table.pools.suited:
            values[span] = _add_up_suited(evaluation, np.array(span, np.int32), values)
        elif nodes.operation[state] == SUM:
            values[span] = values[children].sum(axis=1)
        elif nodes.operation[state] == CHOOSE:
            choices = evaluation.choices[span] if graph.table.decision(state).wager is None else 0
            values[span] = values[children[np.arange(len(span)), choices]]
    return values, denominator


def _add_up_suited(evaluation: Evaluation, parents: Indices, values: NDArray[Any]) -> list[Fraction]:
    """Each child counts as the chance of its marks, so these are not whole numbers."""
    suited = evaluation.suited
    assert suited is not None
    steps = suited.edges_of(parents)
    chances = suited.weigh(np.concatenate([suited.known(parents), steps.suits_seen])).numerators.astype(object)
    totals = (chances[len(parents) :] * values[steps.nodes]).reshape(len(parents), -1).sum(axis=1)
    return [Fraction(total) / (given or 1) for total, given in zip(totals, chances, strict=False)]
