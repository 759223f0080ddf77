"""What changing one cell of a chart would gain, for every cell at once, in floats."""

import numpy as np

from analyzer.engines.cells import Cells
from analyzer.engines.plans import Plan
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import SPLIT
from analyzer.engines.shoe.kernels.forward import add_advantages
from analyzer.rules.steps import Situation
from analyzer.support.arrays import Floats, Indices

#: The weight of a hand that arises only by leaving the strategy. It settles the cells that no other reaches.
STRAY = 1e-12


class Advantages:
    """A line of play meets a cell once, so a change of plan adds its hands' gains and nothing else."""

    def __init__(self, cells: Cells, evaluation: Evaluation) -> None:
        self._cells, self._evaluation = cells, evaluation
        nodes, paths = cells.graph.nodes, evaluation.paths_from_root(STRAY)
        #: By node: the orders of cards that reach it before any split.
        self.paths = paths
        # A sequel is weighed as if the decision before it had led there.
        before, sequels = sequel_nodes(cells)
        following = np.bincount(sequels, paths[before], len(paths))
        direct = np.maximum(paths, STRAY**4)
        direct[sequels] = 0
        direct[~evaluation.possible] = 0
        shape = (len(nodes.first), nodes.width.max(initial=0) + 1)
        self._direct, self._following = np.zeros(shape), np.zeros(shape)
        add_advantages(nodes, evaluation.values, evaluation.weights, direct, self._direct)
        add_advantages(nodes, evaluation.values, evaluation.weights, following.astype(float), self._following)
        self._add_split_hands(paths)

    def gain(self, cell: Situation, plan: Plan) -> float:
        picks = {state: pick for state, pick in self._cells.picks(cell, plan).items() if pick is not None}
        sequels = {self._cells.sequels.get(pick) for pick in picks.items()}
        following = sum(self._following[state, action] for state, action in picks.items() if state in sequels)
        return float(sum(self._direct[pick] for pick in picks.items()) + following)

    def gain_by_decision(self, cell: Situation, plan: Plan) -> float:
        """The gain with every decision counting equally, however rare it is."""
        picks = self._cells.picks(cell, plan).items()
        rows = [(self._direct[state] + self._following[state], pick) for state, pick in picks if pick is not None]
        return float(sum(row[pick] / abs(row[-1]) for row, pick in rows if row[-1]))

    def weight(self, cell: Situation) -> float:
        """The weight of the cell's hands: 0 if the shoe cannot deal any of them."""
        return float(self._direct[self._cells.states[cell], -1].sum())

    def _shares_of_hands(self, split: int) -> Floats | float:
        suited, parents = self._evaluation.suited, np.array([split], np.int32)
        return 1.0 if suited is None else suited.shares(parents, suited.edges_of(parents))

    def _add_split_hands(self, paths: Floats) -> None:
        """A split hand is an ordinary hand in a shoe that lacks some pair cards, so value it in each such shoe."""
        evaluation, graph, nodes = self._evaluation, self._cells.graph, self._cells.graph.nodes
        splits = np.flatnonzero((nodes.operation[nodes.state] == SPLIT) & (paths > 0))
        if not len(splits):
            return
        in_hands = graph.table.below(
            *(hand for state in set(nodes.state[splits]) for hand in graph.table.states[state].next)
        )
        hands_only = nodes._replace(order=nodes.order[np.isin(nodes.order, list(in_hands))])
        arithmetic, kinds = evaluation.arithmetic, nodes.split_kind[nodes.state[splits]]
        shares = {split: self._shares_of_hands(int(split)) for split in splits}
        for kind, more in np.ndindex(len(arithmetic.counts), nodes.split_weights.shape[1]):
            removed = np.where(np.arange(len(arithmetic.counts)) == kind, more, 0)
            weight, seeds = float(arithmetic.weight(removed)), np.zeros(len(paths))
            for split in splits[kinds == kind]:
                hands = graph.children(split)
                polynomial = nodes.split_weights[nodes.split_start[nodes.state[split]] :][: len(hands), more]
                np.add.at(seeds, hands, weight * paths[split] * polynomial * shares[split])
            if seeds.any():
                values, weights = evaluation.backward_pass(hands_only, arithmetic.less(removed))
                evaluation.carry_paths(seeds, 0.0, hands_only)
                add_advantages(hands_only, values, weights, seeds, self._direct)


def sequels_of(graph: Graph, children: Indices, sequel: int) -> Indices:
    """From nodes of one state on to those of the `sequel`, past any card dealt down or peek that finds nothing."""
    while (state := graph.nodes.state[children[0]]) != sequel:
        children = graph.children_of_state(state)[children - graph.nodes.first[state], -1]
    return children


def sequel_nodes(cells: Cells) -> tuple[Indices, Indices]:
    """The decisions that lead to another in the same cell, and those others."""
    graph, links = cells.graph, set[tuple[int, int]]()
    for (state, action), sequel in cells.sequels.items():
        sequels = sequels_of(graph, graph.children_of_state(state)[:, action], sequel)
        links.update(zip(graph.nodes_of(state), sequels.tolist(), strict=True))
    pairs = np.array(sorted(links), np.int32).reshape(-1, 2)
    return pairs[:, 0], pairs[:, 1]
