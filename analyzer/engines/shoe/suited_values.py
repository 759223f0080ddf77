"""The backward pass over the fine nodes, in floats. The kernel has valued all the others, which they lead to."""

from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.arithmetic import Lines, plain_columns
from analyzer.engines.shoe.forward_pass import reach_each
from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, SPLIT, SUM, UNVALUED, Nodes
from analyzer.engines.shoe.suited import SuitedNodes
from analyzer.support.arrays import Choices, Floats, Indices
from analyzer.support.numbers import TIE


class SuitedPass(NamedTuple):
    suited: SuitedNodes
    gains: Floats  # by state and class
    weights: Floats  # by multiset
    choices: Choices
    values: Floats

    def run(self, nodes: Nodes) -> None:
        """Fill in the values of the fine nodes of the states in `nodes.order`, and their FREE choices."""
        for level in self.suited.levels(nodes.order):
            if (above_splits := nodes.leads_to_split[nodes.state[level]]).any():
                self._value_splits(self._splits_below(level[above_splits]))
            operations = nodes.operation[nodes.state[level]]
            self._add_up(level[operations == SUM])
            self._choose(level[operations == CHOOSE])

    def _splits_below(self, parents: Indices) -> Indices:
        """Those that these nodes lead to, and that have no value yet."""
        nodes = self.suited.graph.nodes
        children: Indices = np.unique(self.suited.edges_of(parents).nodes)
        is_wanted = (nodes.operation[nodes.state[children]] == SPLIT) & (self.values[children] == UNVALUED)
        return children.compress(is_wanted)

    def _add_up(self, parents: Indices) -> None:
        steps = self.suited.edges_of(parents)
        shares = self.suited.shares(parents, steps)
        self.values[parents] = np.bincount(steps.origins, shares * self.values[steps.nodes], len(parents))

    def _choose(self, decisions: Indices) -> None:
        """As the kernel does."""
        nodes, states = self.suited.graph.nodes, self.suited.graph.nodes.state[decisions]
        widths, margins = nodes.width[states], TIE * self.weights[nodes.multiset[decisions]]
        offsets = (decisions - nodes.first[states]) * widths
        best, to_beat = np.zeros(len(decisions), np.int8), np.full(len(decisions), -np.inf)
        for action in range(widths.max(initial=0)):
            worth = self.values[nodes.edges[nodes.judge_start[states] + offsets + np.minimum(action, widths - 1)]]
            is_better = worth > to_beat
            best[is_better], to_beat[is_better] = action, (worth + margins)[is_better]
        self.choices[decisions] = np.where(self.choices[decisions] == FREE, best, self.choices[decisions])
        self.values[decisions] = self.values[nodes.edges[nodes.edge_start[states] + offsets + self.choices[decisions]]]

    def _value_splits(self, splits: Indices) -> None:
        """Many splits differ only in their marks, and lead to the same few nodes. Those are valued just once."""
        suited, nodes = self.suited, self.suited.graph.nodes
        pools = nodes.split_kind[nodes.state[splits]]
        for pool in np.unique(pools).tolist():
            alike = splits[pools == pool]
            hands, polynomials = suited.hands_of(alike)
            lines = suited.descend(hands.apart(), self.choices)
            entries, places = np.unique(lines.nodes, return_inverse=True)
            worth = np.einsum("lt,lt->l", self._with_more_removed(entries, pool)[places], polynomials[lines.origins])
            lines = lines._replace(origins=hands.origins[lines.origins])
            self.values[alike] = np.bincount(lines.origins, suited.shares(alike, lines) * worth, len(alike))

    def _with_more_removed(self, entries: Indices, pool: int) -> Floats:
        """By node: its value with 0, 1, 2... more cards of the pair gone."""
        graph, nodes = self.suited.graph, self.suited.graph.nodes
        terms, batches = nodes.split_weights.shape[1], list(reach_each(graph, self.choices, entries))
        endings = np.unique(np.concatenate([np.zeros(0, np.int32), *(found for found, _ in batches)]))
        states = np.tile(nodes.state[endings], terms)
        removed = np.tile(nodes.multisets[:, nodes.multiset[endings]], terms)
        removed[pool] += np.repeat(np.arange(terms, dtype=np.uint8), len(endings))
        gains = self.gains[states]
        targets = np.where(gains != 0, np.arange(gains.size).reshape(gains.shape), -1).astype(np.int32)
        lines = Lines(plain_columns(nodes.polynomial[states], removed), np.arange(len(states), dtype=np.int32), targets)
        weights = self.suited.arithmetic._replace(exact=False).add_up(graph.houses, lines, gains.size).numerators
        values = (weights.reshape(gains.shape) * gains).sum(axis=1).reshape(terms, -1).T
        by_batch = (paths.T @ values[endings.searchsorted(found)] for found, paths in batches)
        return np.concatenate([np.zeros((0, terms)), *by_batch])
