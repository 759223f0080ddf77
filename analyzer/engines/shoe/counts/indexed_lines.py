"""The lines of play of a chart with indices, each with the running counts from which a round takes it.

An index goes by the count at the decision, which is that before the round plus the tags of the cards that show. So at
each depth, it changes the play from some running count before the round upward: that is a *bound*. A line is kept as
holding from one bound up. Where an index changes the action, the line of the new action is added from the higher of the
two bounds, and that of the old action is taken away from there. So some lines have negative paths.

A split hand counts the pair and its own cards, and not those that the other hands have drawn.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.engines.interface import Policy
from analyzer.engines.shoe.charts.decisions import indexed_actions
from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, NULL, SPLIT
from analyzer.engines.shoe.kernels.pairs import number_keys
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.solver.forward_pass import Hands, hands_at
from analyzer.support.arrays import Choices, Floats, Integers

#: A line, or a term, is dropped if it adds less than this to a round from the starting shoe.
NEGLIGIBLE = 1e-13
#: The number of the bound that every count passes.
ALWAYS = 0
#: In steps: below any running count.
LOWEST_COUNT = -(2**30)
_UNSPLIT = -1


class BoundHands(NamedTuple):
    """Finished hands, each with the paths to it, and the bound from which those count."""

    hands: Hands
    paths: Floats
    bounds: Integers
    #: By bound, and by the cards left before the round: the least running count that passes it, in steps from 0.
    least_counts: Integers
    has_splits: bool


class _Lines(NamedTuple):
    """Lines of play that are under way."""

    nodes: Integers
    bounds: Integers
    #: The pool of the pair that was split, or _UNSPLIT.
    pairs: Integers
    #: By line, and by 0, 1, 2... more pair cards removed.
    paths: Floats

    def only(self, places: Integers) -> "_Lines":
        return _Lines._make(field.take(places, axis=0) for field in self)


def indexed_hands(
    evaluation: Evaluation, counting: Counting, indices: Mapping[int, Policy], tag_of_pool: Integers
) -> BoundHands:
    """The hands that the evaluation's play ends in, where `indices` overrule it. The tags are in steps."""
    graph, forward = evaluation.graph, _ForwardPass(evaluation, counting, indices, tag_of_pool)
    start = np.eye(1, graph.nodes.split_coefficients.shape[1] or 1)
    lines, ended = _Lines(np.array([graph.root]), np.array([ALWAYS]), np.array([_UNSPLIT]), start), []
    while len(lines.nodes):
        ended.append(lines.only(np.flatnonzero(lines.nodes < graph.nodes.terminals)))
        lines = forward.step(lines.only(np.flatnonzero(lines.nodes >= graph.nodes.terminals)))
    nodes, bounds, pairs, paths = forward.merged(ended)
    line, more = np.nonzero(paths)
    hands = hands_at(graph, nodes[line].astype(np.int32))
    hands.cards[np.arange(len(line)), pairs[line]] += more.astype(np.uint8)
    has_splits = bool((pairs != _UNSPLIT).any())
    return BoundHands(hands, paths[line, more], bounds[line], np.array(forward.least_counts), has_splits)


class _ForwardPass:
    """Takes all lines one edge further at a time."""

    def __init__(
        self, evaluation: Evaluation, counting: Counting, indices: Mapping[int, Policy], tag_of_pool: Integers
    ) -> None:
        self._evaluation, self._nodes, self._tag_of_pool = evaluation, evaluation.graph.nodes, tag_of_pool
        actions, lowest = indexed_actions(evaluation.graph.table, indices)
        #: By state, and by rounded count from the lowest that has a policy.
        self._actions = np.ascontiguousarray(actions.T)
        self._left = np.arange(int(evaluation.arithmetic.counts.sum()) + 1)
        #: By each of those counts, and by the cards left at a decision.
        self._least_at_decision = counting.least_steps(lowest + np.arange(len(actions))[:, None], self._left.clip(1))
        self._shares = np.append(np.ones(len(self._nodes.edges) - len(evaluation.shares)), evaluation.shares)
        self.least_counts = [np.full(len(self._left), LOWEST_COUNT, np.int32)]
        self._numbers = {self.least_counts[ALWAYS].tobytes(): ALWAYS}

    def step(self, lines: _Lines) -> _Lines:
        decides = self._nodes.operation[self._nodes.state[lines.nodes]] == CHOOSE
        decided = self._decide(lines.only(np.flatnonzero(decides)))
        return self.merged([self._deal(lines.only(np.flatnonzero(~decides))), *decided])

    def merged(self, parts: list[_Lines]) -> _Lines:
        """Lines that are alike become one. Those that are too unlikely, or end in the base settlement, are dropped."""
        lines = _Lines._make(map(np.concatenate, zip(*parts, strict=True)))
        shape = len(self._nodes.state), len(self.least_counts), len(self._tag_of_pool) + 1
        keys, places = number_keys(np.ravel_multi_index((lines.nodes, lines.bounds, lines.pairs + 1), shape))
        nodes, bounds, pairs = np.unravel_index(keys, shape)
        paths: Floats = np.column_stack([np.bincount(places, column, len(keys)) for column in lines.paths.T])
        reach = self._evaluation.weights[self._nodes.multiset[nodes]] * np.abs(paths).sum(axis=1)
        return _Lines(nodes, bounds, pairs - 1, paths).only(np.flatnonzero((reach > NEGLIGIBLE) & (nodes != NULL)))

    def _along(self, lines: _Lines, edges: Integers | Choices) -> _Lines:
        """Each line, after one of its node's edges."""
        nodes, states = self._nodes, self._nodes.state[lines.nodes]
        places = edges + nodes.edge_start[states] + (lines.nodes - nodes.first[states]) * nodes.width[states]
        return lines._replace(nodes=nodes.edges[places], paths=lines.paths * self._shares[places, None])

    def _deal(self, lines: _Lines) -> _Lines:
        """Follow every edge of these deals and splits."""
        nodes, states = self._nodes, self._nodes.state[lines.nodes]
        origins, edges = np.nonzero(np.arange(nodes.width.max()) < nodes.width[states, None])
        dealt, states = self._along(lines.only(origins), edges), states[origins]
        split = np.flatnonzero(nodes.operation[states] == SPLIT)
        if len(split):
            coefficients = nodes.split_coefficients[nodes.split_start[states[split]] + edges[split]]
            dealt.paths[split], dealt.pairs[split] = (
                dealt.paths[split, :1] * coefficients,
                nodes.split_kind[states[split]],
            )
        return dealt

    def _decide(self, lines: _Lines) -> list[_Lines]:
        """The lines of the actions for the lowest counts; and at each index, of the new action and less the old."""
        actions = self._actions[self._nodes.state[lines.nodes]]
        actions = np.where(actions == FREE, self._evaluation.choices[lines.nodes, None], actions)
        origins, below = np.nonzero(actions[:, 1:] != actions[:, :-1])
        changing = lines.only(origins)
        changing = changing._replace(bounds=self._higher_bounds(changing, below + 1))
        return [
            self._along(lines, actions[:, 0]),
            self._along(changing, actions[origins, below + 1]),
            self._along(changing._replace(paths=-changing.paths), actions[origins, below]),
        ]

    def _higher_bounds(self, lines: _Lines, indices: Integers) -> Integers:
        """For each line: the bound of the counts that pass its own, and reach an index once its cards show."""
        shown = self._nodes.multisets[:, self._nodes.multiset[lines.nodes]].astype(np.int64)
        if not self._evaluation.graph.other_cards_seen:  # The nodes of a split hand lack the pair's other card.
            shown[lines.pairs, np.arange(len(indices))] += lines.pairs != _UNSPLIT
        wanted = lines.bounds, indices, shown.sum(axis=0), self._tag_of_pool @ shown
        return np.array(list(map(cache(self._higher_bound), *(each.tolist() for each in wanted))), np.int64)

    def _higher_bound(self, bound: int, index: int, cards: int, tags: int) -> int:
        """The number of that bound, where so many `cards` show and their `tags` add up to so many steps."""
        of_index = self._least_at_decision[index].take(self._left - cards, mode="clip") - tags
        least = np.maximum(self.least_counts[bound], of_index.astype(np.int32))
        number = self._numbers.setdefault(least.tobytes(), len(self.least_counts))
        if number == len(self.least_counts):
            self.least_counts.append(least)
        return number
