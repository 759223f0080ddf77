"""Finding the best play of an evaluation's splits, once the states below them have their values."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from analyzer.engines.shoe.forward_pass import Hands, hands_at
from analyzer.engines.shoe.kernels.arrays import ACTION_BITS, UNVALUED, Nodes
from analyzer.engines.shoe.kernels.best_splits import CLOSE, UNWANTED, Valued, play_splits, values_to_beat
from analyzer.engines.shoe.kernels.drift import Drifts, find_drifts
from analyzer.engines.shoe.kernels.exceptions import packed, unpacked
from analyzer.engines.shoe.kernels.forward import frontier_for
from analyzer.support.arrays import Flags, Floats, Indices, Integers
from analyzer.support.limits import MOST_SPLIT_HANDS

if TYPE_CHECKING:
    from analyzer.engines.shoe.evaluation import Evaluation

#: For each of some sets of finished hands in turn: their values.
ValueHands = Callable[[Sequence[Hands]], Iterable[Floats]]


class BestSplits(NamedTuple):
    """It fills in the evaluation's values and choices at the splits, and adds to its exceptions."""

    evaluation: "Evaluation"
    #: Those that the evaluation values.
    nodes: Nodes
    #: Infinite if every action of every split is to be valued.
    largest_gain: float

    def play_all(self) -> None:
        """Except those that are plainly worse than another action."""
        splits, valued = self.evaluation.graph.layers.groups.splits, self._valued()
        self._play(values_to_beat(self.nodes, splits, valued, frontier_for(self.nodes)), valued)

    def play(self, splits: Indices) -> None:
        self._play(self._wanting(splits), self._valued())

    def play_by(self, splits: Indices, value_hands: ValueHands) -> None:
        """With other values for their finished hands than the shoe gives."""
        graph, nodes = self.evaluation.graph, self.nodes
        pools, more = nodes.split_kind[nodes.state[splits]], range(1, nodes.split_weights.shape[1])
        for pool in np.unique(pools).tolist():
            below = graph.below(splits[pools == pool], past_splits=True)
            endings, given = below[below < nodes.endings], np.zeros((nodes.endings, more.stop))
            (values,) = value_hands([hands_at(graph, endings, pool, more)])
            given[endings, 1:] = values.reshape(len(more), -1).T
            self._play(self._wanting(splits[pools == pool]), self._valued()._replace(given=given))

    def _wanting(self, splits: Indices) -> Floats:
        return np.where(np.isin(self.evaluation.graph.layers.groups.splits, splits), UNVALUED, UNWANTED)

    def _valued(self) -> Valued:
        evaluation, arithmetic = self.evaluation, self.evaluation.arithmetic
        return Valued(
            counts=arithmetic.counts,
            infinite=arithmetic.infinite,
            gains=evaluation.model.class_gains,
            largest_gain=self.largest_gain,
            weights=evaluation.weights,
            choices=evaluation.choices,
            values=evaluation.values,
            shares=evaluation.shares,
            given=np.zeros((0, 0)),
            drifts=self._drifts(),
            error=evaluation.float_error() / evaluation.graph.split_magnitude if arithmetic.exact else 0.0,
        )

    def _drifts(self) -> Drifts:
        if self.largest_gain == np.inf:
            return Drifts(np.zeros(0), np.zeros(0))
        evaluation, graph, order = self.evaluation, self.evaluation.graph, self.nodes.order
        found = Drifts(np.zeros(len(evaluation.values)), np.full(len(evaluation.values), np.inf))
        hands, arithmetic = self.nodes._replace(order=order[~graph.layers.above[order]]), evaluation.arithmetic
        known = evaluation.model.class_gains, evaluation.shares, evaluation.weights, evaluation.values
        find_drifts(hands, graph.house_draws, arithmetic.counts, arithmetic.infinite, *known, found)
        return found

    def _play(self, to_beat: Floats, valued: Valued) -> None:
        evaluation, graph = self.evaluation, self.evaluation.graph
        groups, lanes, frontier = graph.layers.groups, graph.layers.lanes, frontier_for(graph.nodes)
        worth, magnitude = np.full((len(to_beat), MOST_SPLIT_HANDS + 1), UNVALUED), graph.split_magnitude
        found = play_splits(graph.nodes, graph.houses, groups, lanes, valued, frontier, to_beat, magnitude, worth)
        evaluation.exceptions = evaluation.play.with_exceptions(found & ~CLOSE).exceptions
        if evaluation.arithmetic.exact:
            self._settle_actions(np.unique(found[found & CLOSE != 0] >> ACTION_BITS) << ACTION_BITS)
            is_close = ((worth != UNVALUED).sum(axis=1) > 1) & evaluation.are_possible(groups.splits)
            self._settle_numbers_of_hands(groups.splits[is_close], worth[is_close] != UNVALUED)

    def _settle_actions(self, close: Integers) -> None:
        """Give these exceptions the exactly best actions. Each round makes the lowest wrong ones right for good."""
        evaluation = self.evaluation
        layers, nodes, _ = unpacked(close[evaluation.are_possible(unpacked(close)[1])])
        rivals = [
            [(child, layer) for child in evaluation.graph.children(node).tolist()]
            for layer, node in zip(layers.tolist(), nodes.tolist(), strict=True)
        ]
        sources, earlier = list({source for actions in rivals for source in actions}), None
        while sources and (earlier is None or not np.array_equal(earlier, evaluation.exceptions)):
            gains = dict(zip(sources, evaluation.exact_gains_in_layers(sources)[0], strict=True))
            best = np.array([actions.index(max(actions, key=gains.__getitem__)) for actions in rivals])
            earlier = evaluation.exceptions
            evaluation.exceptions = evaluation.play.with_exceptions(packed(layers, nodes, best)).exceptions

    def _settle_numbers_of_hands(self, splits: Indices, contends: Flags) -> None:
        """`contends` is by split and number of hands. Of equals, the fewest stakes the least."""
        evaluation, (places, numbers), lines = self.evaluation, np.nonzero(contends), []
        for split, most in zip(splits[places].tolist(), numbers.tolist(), strict=True):
            evaluation.choices[split] = most
            lines.append(evaluation.lines_from(split))
        gains = np.array(evaluation.whole_gains(evaluation.add_up(lines))[0], object)
        for place, split in enumerate(splits.tolist()):
            evaluation.choices[split] = numbers[places == place][gains[places == place].argmax()]
