"""Finding the best action wherever a strategy leaves the choice FREE.

A backward pass in floats picks the actions. If the arithmetic is exact, a call that is closer than the floats' error is
then settled by the exact value of each action that could be the best.
"""

from functools import partial

import numpy as np

from analyzer.engines.shoe.kernels.arrays import FREE, NULL, SPLIT, UNVALUED
from analyzer.engines.shoe.kernels.backward import close_calls, value_terminals
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.arithmetic import Arithmetic
from analyzer.engines.shoe.solver.backward_pass import BackwardPass
from analyzer.engines.shoe.solver.forward_pass import finished_hands, hands_at
from analyzer.engines.shoe.splits.best import BestSplits, ValueHands
from analyzer.support.arrays import Choices, Indices, Integers

#: A side wager plainly loses if its expected net is below minus this, which is far above any rounding error.
_PLAIN_LOSS = 1e-4


def complete_play(backward: BackwardPass, *, may_skip: bool) -> None:
    """Finish a pass that has just been started. It keeps its choices, and takes the best action where those are FREE.

    If it `may_skip`, it does not value what follows a side wager that always loses, or a split that is plainly worse
    than another action.
    """
    graph, given = backward.graph, backward.play
    optimal = may_skip or bool((given.choices == FREE).all())
    backward.may_skip, backward.optimal, backward.plays_splits = may_skip, optimal, optimal and graph.has_layers
    if may_skip and _side_wagers_lose(backward):
        backward.nodes, backward.batches = graph.without_wagers, graph.batches_without_wagers
    fixed = given.choices
    while True:  # Each round of corrections makes the lowest wrong choices right for good, so this ends.
        backward.choices, backward.exceptions = fixed.copy(), given.exceptions
        if backward.plays_splits:
            backward.run_around_splits(backward.value_terminals(), BestSplits(backward).play_all)
        else:
            backward.run()
        if not backward.arithmetic.exact:
            return
        close = close_calls(backward.nodes, backward.values, backward.weights, backward.choices, backward.float_error())
        close = close[(given.choices[close] == FREE) & backward.are_possible(close)]
        best = _exact_choices(backward, close)
        if (best == backward.choices[close]).all():
            return
        fixed = fixed.copy()
        fixed[close] = best
        backward.values[:] = UNVALUED


def _side_wagers_lose(backward: BackwardPass) -> bool:
    """Whether the bet offers side wagers, and they plainly lose wherever the shoe can deal the offer.

    This goes by nets and not gains, since after a peek a gain is measured from only a part of the base settlement.
    """
    graph, shoe, wagers = backward.graph, backward.arithmetic, backward.graph.wager_batches
    if not len(wagers.terminals):
        return False
    nets = np.empty(graph.nodes.terminals)
    value_terminals(
        graph.polynomials, wagers, shoe.counts, shoe.infinite, graph.nodes.depth, backward.model.class_nets, nets
    )
    weights = backward.weights[graph.nodes.multiset[wagers.terminals]]
    return bool(((weights == 0) | (nets[wagers.terminals] <= -_PLAIN_LOSS * weights)).all())


def _exact_choices(backward: BackwardPass, decisions: Indices) -> Choices:
    """The exactly best action at each of these decisions. Of equals, it is the earliest."""
    rivals = [_contenders(backward, node) for node in decisions]
    judges = list({judge for actions in rivals if len(actions) > 1 for judge in actions})
    lines = [list(backward.forward_pass.lines_from(judge)) for judge in judges]
    gains = dict(zip(judges, backward.gains_of_lines(lines)[0], strict=True)) if judges else {}
    best = [actions[max(actions, key=lambda judge: gains.get(judge, 0))] for actions in rivals]
    return np.array(best, np.int8)


def _contenders(backward: BackwardPass, decision: int) -> dict[int, int]:
    """By each judge of the decision that is within the floats' error of the best: the earliest action that it ranks."""
    graph, values = backward.graph, backward.values
    judges = graph.children(decision, judges=True).tolist()
    enough = values[judges].max() - backward.float_error() * backward.weights[graph.nodes.multiset[decision]]
    return {judge: judges.index(judge) for judge in judges if values[judge] >= enough}


def largest_mean(model: Model, arithmetic: Arithmetic, after_a_split: float) -> float:
    """The largest mean net that any play gives, in floats, if every split is taken to net `after_a_split`.

    Each action is ranked by its own value, even where the rules play a choice like another.
    """
    nodes, base = model.graph.nodes, float(model.base_net)
    backward = BackwardPass.start(model, arithmetic)
    backward.nodes = nodes._replace(judge_start=nodes.edge_start)

    def value_splits() -> None:
        splits = model.graph.layers.groups.splits
        backward.values[splits] = backward.weights[nodes.multiset[splits]] * (after_a_split - base)

    backward.run_around_splits(backward.value_terminals(), value_splits)
    return base + float(backward.values[model.graph.root])


def complete_play_by(backward: BackwardPass, shown: Integers, value_hands: ValueHands) -> None:
    """Finish a pass that has just been started in floats. `value_hands` values the finished hands, and not the shoe.

    Only the nodes from where the cards `shown` (by pool) are removed have meaningful values and choices. The values
    given must be on about the scale of the nodes' own, since ties are judged by the nodes' weights.
    """
    graph, nodes = backward.graph, backward.nodes
    is_start = (shown == nodes.multisets.T).all(axis=1)[nodes.multiset]
    below = graph.below(np.flatnonzero(is_start).astype(np.int32), past_splits=True)
    terminals = below[(below != NULL) & (below < nodes.terminals)]
    splits = below[(nodes.operation[nodes.state[below]] == SPLIT) & backward.are_possible(below)]
    ring = backward.value_terminals()
    backward.values[:] = 0
    (backward.values[terminals],) = value_hands([hands_at(graph, terminals)])
    value_splits = BestSplits(backward).play_by if graph.has_layers else partial(_value_splits_by, backward)
    backward.run_around_splits(ring, partial(value_splits, splits, value_hands))


def _value_splits_by(backward: BackwardPass, splits: Indices, value_hands: ValueHands) -> None:
    """Value these splits from `value_hands`, with their hands played by their nodes' own choices."""
    parts = [finished_hands(backward.graph, backward.forward_pass.lines_from(split)) for split in splits.tolist()]
    by_split = value_hands([hands for hands, _, _ in parts])
    for split, values, (_, paths, scales) in zip(splits, by_split, parts, strict=True):
        backward.values[split] = values @ (paths * scales)
