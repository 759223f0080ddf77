"""The exact value of every node at once, for listings that need them all.

This is the backward pass again, in Python's integers, which no kernel can hold. It makes no choices of its own.
"""

from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.kernels.arrays import CHOOSE, NULL, SPLIT, SUM
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.solver.forward_pass import hands_at
from analyzer.engines.shoe.solver.totals import value_each
from analyzer.support.arrays import Indices


def exact_values(evaluation: Evaluation) -> tuple[NDArray[Any], int]:
    """By node, the numerator of its value under the play; and the denominator. Side wagers are declined."""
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
