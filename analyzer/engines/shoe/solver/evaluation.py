"""One strategy on one shoe: the choice at every decision, and what is paid from any node on.

Floats find the strategy (`best_play.py`). Exact values then come from following it forward (`forward_pass.py`), and
adding up the reach probabilities of the terminal nodes that it comes to (`totals.py`). `kernels/__init__.py` says what
a node's weight, paths and value are.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.kernels.arrays import ANY, FREE, SPLIT, UNVALUED, Nodes
from analyzer.engines.shoe.kernels.exceptions import Play, unpacked
from analyzer.engines.shoe.kernels.forward import count_paths
from analyzer.engines.shoe.kernels.precompile import precompile_kernels
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.arithmetic import Arithmetic, Sums
from analyzer.engines.shoe.solver.backward_pass import BackwardPass
from analyzer.engines.shoe.solver.best_play import complete_play, complete_play_by
from analyzer.engines.shoe.solver.forward_pass import Reached
from analyzer.engines.shoe.solver.totals import whole_gains
from analyzer.engines.shoe.splits.best import BestSplits, ValueHands
from analyzer.engines.shoe.splits.layers import Layer
from analyzer.engines.shoe.states.table import EXTRA_HAND, VOID
from analyzer.support.arrays import Choices, Flags, Floats, Integers
from analyzer.support.numbers import Number


def evaluate(
    model: Model, arithmetic: Arithmetic, strategy: Choices | None = None, *, play: Play | None = None
) -> "Evaluation":
    """Play a bet in one shoe.

    `strategy` gives an action for each state, or FREE for the best one. `play` gives them by node instead. Without
    either, play is optimal, and two things are left UNVALUED in `values`: what follows a side wager that always loses,
    and the splits that are plainly worse than another action. `Evaluation.value` answers for those too.
    """
    graph = model.graph
    precompile_kernels(graph.nodes, graph.polynomials)
    if strategy is not None:
        play = Play(strategy[graph.nodes.state])
        play.choices[graph.layers.groups.splits] = FREE
    evaluation = Evaluation.start(model, arithmetic, play)
    evaluation.strategy = strategy
    complete_play(evaluation, may_skip=play is None)
    return evaluation


@dataclass(eq=False)
class Evaluation(BackwardPass):
    """A bet, played one way in one shoe: a finished backward pass, with all that can be read from it."""

    #: By state: the actions that were given, if any were.
    strategy: Choices | None = None

    # What is paid from a node on.

    def value(self, node: int, reach_probability: Number = Fraction(1)) -> Number:
        """The expected net win from a node, given that it is reached.

        `reach_probability` is that of one path to the node: its weight, times the chance of passing any peek.
        """
        if self.arithmetic.exact:
            gains, denominator = self.exact_gains([node])
            return self.model.base_net + Fraction(gains[0], denominator) / reach_probability
        self._play_if_skipped(node)
        if self.values[node] == UNVALUED:
            return float(self.settlements(node, reach_probability) @ self.model.nets)
        return self.model.base_net_in_floats + float(self.values[node]) / float(reach_probability)

    def settlements(self, node: int, reach_probability: Number = Fraction(1)) -> NDArray[Any]:
        """By settlement: how many hands are paid it on average, from a node on. The arguments are as for `value`."""
        hands: NDArray[Any] = self._sums_from([node]).numbers() / self.arithmetic.number(reach_probability)
        extra, hands[EXTRA_HAND] = hands[EXTRA_HAND], hands[VOID]  # That is 0, in this arithmetic.
        hands[self.graph.base] = 1 + extra - hands.sum()
        return hands

    def exact_gains(self, sources: Sequence[int]) -> tuple[list[int], int]:
        """The exact values of these nodes, as numerators over one denominator."""
        return whole_gains(self.model, self._sums_from(sources))

    def exact_gains_in_layers(self, sources: Sequence[tuple[int, int]]) -> tuple[list[int], int]:
        """As `exact_gains`, for pairs of a node and the number of the layer that plays it, or NO_LAYER."""
        forward_pass = self.forward_pass
        return self.gains_of_lines([forward_pass.lines_in_layer(node, layer) for node, layer in sources])

    def lines_from(self, node: int) -> list[Reached]:
        """The terminal nodes that make up a node's value, with the paths to each."""
        self._play_if_skipped(node)
        return list(self.forward_pass.lines_from(node))

    def _sums_from(self, sources: Sequence[int]) -> Sums:
        if list(sources) == [self.graph.root]:
            return self._sums_of_round
        return self.add_up([self.lines_from(node) for node in sources])

    @cached_property
    def _sums_of_round(self) -> Sums:
        """They are kept, since several figures come from them."""
        return self.add_up([self.lines_from(self.graph.root)])

    def gain_from(self, actions: Mapping[int, int]) -> Number:
        """What the round gains if these decisions (by state) take these actions, and no other changes."""
        choices = self.choices.copy()
        for state, action in actions.items():
            choices[self.graph.nodes_of(state)] = action
        # Most of the round's parts are the same either way, and those cancel without being valued.
        before, after = self._parts_of_round, replace(self, choices=choices)._parts_of_round
        added = [after[key] for key in after if key not in before]
        removed = [before[key]._replace(paths=-before[key].paths) for key in before if key not in after]
        gains = [self.arithmetic.number(gain) for gain in self.model.gains]
        gain: Number = self.add_up([added + removed]).numbers() @ gains
        return gain

    @cached_property
    def _parts_of_round(self) -> dict[object, Reached]:
        """The round's lines, each part under a key that an equal part of another play would have too."""
        parts, repeats = dict[object, Reached](), Counter[object]()
        for part in self.lines_from(self.graph.root):
            content = (part.kind, part.terminals.tobytes(), part.paths.tobytes(), part.scale)
            repeats[content] += 1
            parts[content, repeats[content]] = part
        return parts

    # Where the play goes.

    @property
    def possible(self) -> Flags:
        """By node: whether the shoe can deal its cards."""
        return self.are_possible(np.arange(len(self.graph.nodes.state), dtype=np.int32))

    def paths_from_root(self, stray: float) -> Floats:
        """By node: the paths to it from the start of the round, as `carry_paths` counts them."""
        paths = np.zeros(len(self.graph.nodes.state))
        paths[self.graph.root] = 1
        self.carry_paths(paths, stray)
        return paths

    def carry_paths(self, paths: Floats, stray: float, nodes: Nodes | None = None) -> None:
        """Carry `paths`, by node, down to every decision and split of the graph, or of its part `nodes`.

        An action that is not chosen counts `stray` times. A path counts as the chance of its suits seen.
        """
        count_paths(nodes or self.graph.nodes, self.choices, self.shares, paths, stray)

    def layer_of_hand(self, split: int, turn: int) -> int:
        """The number of the layer that plays a split's FIRST or SECOND hand."""
        self._play_if_skipped(split)
        layers = self.graph.layers_of_hands(self.graph.nodes.state[split])
        return int(layers[self.graph.most_hands(self.choices, split), ANY[turn]])

    def _play_if_skipped(self, node: int) -> None:
        """A split that is plainly worse than another action is given its best play only when it is asked about."""
        nodes = self.graph.nodes
        if self.plays_splits and nodes.operation[nodes.state[node]] == SPLIT and self.choices[node] == FREE:
            # Other evaluations may share this one's arrays.
            played = replace(self, choices=self.choices.copy(), values=self.values.copy())
            BestSplits(played).play(np.array([node], np.int32))
            self.choices, self.exceptions, self.values = played.choices, played.exceptions, played.values

    def choices_for_any_shoe(self) -> Play:
        """An action at every node. Where this shoe has left it open, it is the best for an infinite deck."""
        is_open = (self.choices == FREE) | ~self.possible
        infinite = self.model.arithmetic_of(Shoe.decks("inf"), exact=False)
        strategy = np.full(len(self.graph.table.states), FREE, np.int8) if self.strategy is None else self.strategy
        others = evaluate(self.model, infinite, strategy)
        for_open_nodes = others.exceptions[is_open[unpacked(others.exceptions)[1]]]
        return Play(np.where(is_open, others.choices, self.choices), for_open_nodes).with_exceptions(self.exceptions)

    # Other evaluations that are made from this one.

    def on(self, arithmetic: Arithmetic) -> "Evaluation":
        """The same play in another shoe, or in another arithmetic."""
        if arithmetic.counts is self.arithmetic.counts:
            return self.in_arithmetic(arithmetic)
        return self.in_shoe(arithmetic, self.nodes)

    def in_floats(self) -> "Evaluation":
        return self.on(self.arithmetic._replace(exact=False))

    def paying(self, nets: list[Fraction]) -> "Evaluation":
        """The same play with another net win for each settlement. Its float `values` are still those of this one."""
        return replace(self, model=replace(self.model, nets=nets))

    def in_layer(self, layer: int) -> "Evaluation":
        """Unsplit hands played as this layer's hands are, in the shoe less the pair's other card."""
        choices, order = self.play.in_layer(layer).copy(), self.nodes.order
        # The layer's hands come to no split, so nothing that does is valued.
        choices[self.graph.layers.groups.splits] = FREE
        nodes = self.nodes._replace(order=order[~self.graph.layers.above[order]])
        other_card = np.bincount([Layer.numbered(layer).pool], minlength=len(self.arithmetic.counts))
        return replace(self, choices=choices, nodes=nodes).on(self.arithmetic.less(other_card))

    def best_by(self, shown: Integers, value_hands: ValueHands) -> "Evaluation":
        """The best play once the cards `shown` are dealt, if finished hands are worth what `value_hands` says."""
        best = Evaluation.start(self.model, self.arithmetic._replace(exact=False))
        complete_play_by(best, shown, value_hands)
        return best.in_arithmetic(self.arithmetic)
