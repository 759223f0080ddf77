"""A round that is played by a mixed policy, which picks each action by chance."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Engine, Mix, Policy, Settlement, Solved
from analyzer.engines.shoe.exhaustion.cards_left import check_any_play
from analyzer.engines.shoe.kernels.arrays import CHOOSE, END, NULL
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solved import evaluate_round
from analyzer.engines.shoe.solver.forward_pass import Reached
from analyzer.support.numbers import DUST, Number


class MixedSolved(Solved):
    """The paths to each terminal node are counted as in a forward pass, each times the chance of its actions."""

    def __init__(self, engine: Engine, model: Model, shoe: Shoe, policy: Policy, *, exact: bool) -> None:
        super().__init__(engine, shoe, policy, exact=exact)
        if engine.may_split or model.graph.suits_seen is not None:
            raise engine.cannot("pick actions by chance where hands split or suits count")
        check_any_play(model, shoe)
        #: Perfect play. It has the shoe's arithmetic, and the actions that the policy leaves open.
        self._perfect = evaluate_round(model, shoe, exact=exact)
        self._policy = policy

    @cached_property
    def settlements(self) -> Sequence[Settlement]:
        graph, kind = self._perfect.graph, int(self._perfect.graph.polynomials.varied_kind[0])
        # The kernel adds up whole paths only, so terminal nodes are grouped by their paths and multiplied afterwards.
        by_paths = defaultdict(list)
        for terminal, paths in sorted(self._paths_to_terminals().items(), reverse=True):
            by_paths[paths].append(terminal)
        groups = [[Reached(np.array(each, np.int32), np.ones((len(each), 1)), kind)] for each in by_paths.values()]
        sums, denominator = self._perfect.add_up(groups)
        hands = np.array(list(by_paths), object) @ sums.reshape(len(groups), len(graph.table.pays))
        hands = hands / self._perfect.arithmetic.number(Fraction(denominator or 1))
        hands[graph.base] = 1 - hands.sum()
        return [
            Settlement(pay.parts, pay.stake, net, each)
            for pay, net, each in zip(graph.table.pays, self._perfect.model.nets, hands.tolist(), strict=True)
            if each > (0 if self.exact else DUST)
        ]

    def _paths_to_terminals(self) -> dict[int, Number]:
        graph, number = self._perfect.graph, self._perfect.arithmetic.number
        paths, possible = defaultdict[int, Number](int, {graph.root: 1}), self._perfect.possible
        for state in graph.nodes.order[::-1].tolist():
            if (operation := graph.nodes.operation[state]) == END:
                continue
            for node in filter(paths.__contains__, graph.nodes_of(state)):
                here, children = paths.pop(node), graph.children(node).tolist()
                chances = self._chances(state, node) if operation == CHOOSE else dict.fromkeys(range(len(children)), 1)
                for place, chance in chances.items():
                    if chance and children[place] != NULL and possible[children[place]]:
                        paths[children[place]] += here if chance == 1 else here * number(Fraction(chance))
        return paths

    def _chances(self, state: int, node: int) -> dict[int, Fraction | int]:
        """By the place of an action: how likely it is to be taken."""
        action = self._policy.get(state, int(self._perfect.choices[node]))
        return dict(enumerate(action)) if isinstance(action, Mix) else {action: 1}
