"""Finding the best play of splits, once a backward pass has valued the states below them.

`layers.py` has the method, and `kernels/best_splits.py` does the work in floats. Close calls are settled here, exactly.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import ACTION_BITS, UNVALUED
from analyzer.engines.shoe.kernels.best_splits import UNWANTED, play_splits, values_to_beat
from analyzer.engines.shoe.kernels.drift import Drifts, find_drifts
from analyzer.engines.shoe.kernels.exceptions import packed, unpacked
from analyzer.engines.shoe.kernels.forward import frontier_for
from analyzer.engines.shoe.kernels.layer_choices import CLOSE
from analyzer.engines.shoe.kernels.layer_values import Search
from analyzer.engines.shoe.solver.backward_pass import BackwardPass
from analyzer.engines.shoe.solver.forward_pass import Hands, hands_at
from analyzer.support.arrays import Flags, Floats, Indices, Integers
from analyzer.support.limits import MOST_SPLIT_HANDS

#: Given several sets of finished hands, it gives the values of each set's hands in turn.
ValueHands = Callable[[Sequence[Hands]], Iterable[Floats]]
_FROM_THE_SHOE: Floats = np.zeros((0, 0))


class BestSplits(NamedTuple):
    """Its methods fill in the pass's values and choices at the splits, and add to its exceptions."""

    backward: BackwardPass

    def play_all(self) -> None:
        """Play every split that the pass needs. If it may skip, that leaves out those which are plainly not chosen."""
        backward, splits = self.backward, self.backward.graph.layers.groups.splits
        self._play(values_to_beat(backward.nodes, splits, backward.valued, frontier_for(backward.nodes)))

    def play(self, splits: Indices) -> None:
        """Play these splits, whatever they are worth."""
        self._play(self._wanting(splits))

    def play_by(self, splits: Indices, value_hands: ValueHands) -> None:
        """Play these splits, with `value_hands` to value their finished hands in place of the shoe."""
        graph, nodes = self.backward.graph, self.backward.nodes
        pools, more = nodes.split_kind[nodes.state[splits]], range(1, nodes.split_coefficients.shape[1])
        for pool in np.unique(pools).tolist():
            below = graph.below(splits[pools == pool], past_splits=True)
            terminals, given = below[below < nodes.terminals], np.zeros((nodes.terminals, more.stop))
            (values,) = value_hands([hands_at(graph, terminals, pool, more)])
            given[terminals, 1:] = values.reshape(len(more), -1).T
            self._play(self._wanting(splits[pools == pool]), given)

    def _wanting(self, splits: Indices) -> Floats:
        """Values to beat that ask for these splits and no others."""
        return np.where(np.isin(self.backward.graph.layers.groups.splits, splits), UNVALUED, UNWANTED)

    def _drifts(self) -> Drifts:
        """The bounds by which actions and lines are skipped. They are empty if the pass may skip nothing."""
        backward = self.backward
        if not backward.may_skip:
            return Drifts(np.zeros(0), np.zeros(0))
        graph, order, shoe = backward.graph, backward.nodes.order, backward.arithmetic
        found = Drifts(np.zeros(len(backward.values)), np.full(len(backward.values), np.inf))
        hands = backward.nodes._replace(order=order[~graph.layers.above[order]])
        find_drifts(backward.valued, hands, graph.dealer_draws, shoe.counts, shoe.infinite, found)
        return found

    def _play(self, to_beat: Floats, given: Floats = _FROM_THE_SHOE) -> None:
        backward, graph, shoe = self.backward, self.backward.graph, self.backward.arithmetic
        groups, worth = graph.layers.groups, np.full((len(to_beat), MOST_SPLIT_HANDS + 1), UNVALUED)
        error = backward.float_error() / graph.split_magnitude if shoe.exact else 0.0
        found = play_splits(
            backward.valued, Search(given, self._drifts(), error, graph.split_magnitude), graph.nodes,
            graph.polynomials, groups, graph.layers.lanes, shoe.counts, shoe.infinite, frontier_for(graph.nodes),
            to_beat, worth,
        )  # fmt: skip
        backward.exceptions = backward.play.with_exceptions(found & ~CLOSE).exceptions
        if shoe.exact:
            self._settle_actions(np.unique(found[found & CLOSE != 0] >> ACTION_BITS) << ACTION_BITS)
            contends = worth != UNVALUED
            is_close = (contends.sum(axis=1) > 1) & backward.are_possible(groups.splits)
            self._settle_numbers_of_hands(groups.splits[is_close], contends[is_close])

    def _settle_actions(self, close: Integers) -> None:
        """Give the exactly best action to the layer and node of each of these exceptions."""
        backward = self.backward
        layers, nodes, _ = unpacked(close[backward.are_possible(unpacked(close)[1])])
        rivals = [
            [(child, layer) for child in backward.graph.children(node).tolist()]
            for layer, node in zip(layers.tolist(), nodes.tolist(), strict=True)
        ]
        sources, earlier = list({source for actions in rivals for source in actions}), None
        # Each round makes the lowest wrong actions right for good, so this ends.
        while sources and (earlier is None or not np.array_equal(earlier, backward.exceptions)):
            lines = [backward.forward_pass.lines_in_layer(child, layer) for child, layer in sources]
            gains = dict(zip(sources, backward.gains_of_lines(lines)[0], strict=True))
            best = np.array([actions.index(max(actions, key=gains.__getitem__)) for actions in rivals])
            earlier = backward.exceptions
            backward.exceptions = backward.play.with_exceptions(packed(layers, nodes, best)).exceptions

    def _settle_numbers_of_hands(self, splits: Indices, contends: Flags) -> None:
        """Give each split the exactly best number of hands, and of equals the fewest, which stakes the least.

        `contends` is by split and number of hands: whether that number could be the best.
        """
        backward, (places, numbers), lines = self.backward, np.nonzero(contends), []
        for split, most in zip(splits[places].tolist(), numbers.tolist(), strict=True):
            backward.choices[split] = most
            lines.append(list(backward.forward_pass.lines_from(split)))
        gains = np.array(backward.gains_of_lines(lines)[0], object)
        for place, split in enumerate(splits.tolist()):
            backward.choices[split] = numbers[places == place][gains[places == place].argmax()]
