"""One strategy on one shoe: the choice at every decision, and what is paid from any node on.

Floats find the strategy. Exact values then come from following it forward and weighing the endings that
it reaches. A call that is closer than the floats' error is settled by weighing each of its actions so.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.solver.kernels.arrays import FREE, SPLIT, Choices, Floats, Indices
from analyzer.solver.kernels.backward import close_calls, evaluate, wagers_lose
from analyzer.solver.kernels.forward import lay_out, reach
from analyzer.solver.kernels.lanes import LANES
from analyzer.solver.model import Model
from analyzer.solver.weighing import Lines, Number, Scales, Sums
from analyzer.table.states import EXTRA_HAND, VOID

_ONE_PATH = np.ones((1, 1))


class Reached(NamedTuple):
    """Endings, with the paths to each when 0, 1, 2... more cards of `kind` are gone too."""

    endings: Indices
    paths: Floats
    kind: int = 0


class Evaluation:
    """`strategy` gives an action for each state, or FREE for the best one.

    Without it play is optimal, and what follows a side wager that loses is left unvalued.
    """

    def __init__(self, model: Model, scales: Scales, strategy: Choices | None = None) -> None:
        self.model, self.graph, self.scales = model, model.graph, scales
        self.strategy = strategy
        self.optimal = strategy is None or bool((strategy == FREE).all())
        nodes = self.graph.nodes
        shoe = (self.graph.houses, scales.counts, scales.infinite, model.class_gains)
        if strategy is None and nodes.wagers > 1 and wagers_lose(nodes, *shoe, float(model.base_net)):
            nodes = self.graph.without_wagers
        self._nodes = nodes
        fixed = np.full(len(nodes.state), FREE, np.int8) if strategy is None else strategy[nodes.state]
        while True:
            self.choices = fixed.copy()
            self.values, self.weights = evaluate(nodes, *shoe, self.choices)
            if not scales.exact:
                return
            # Each round of corrections makes the lowest wrong choices right for good, so this ends.
            close = close_calls(nodes, self.values, self.weights, self.choices, self._float_error())
            if strategy is not None:
                close = close[strategy[nodes.state[close]] == FREE]
            best = self._exact_choices(close)
            if (best == self.choices[close]).all():
                return
            fixed[close] = best

    def on(self, scales: Scales) -> "Evaluation":
        """The same choices in another shoe, or in another arithmetic."""
        other = copy(self)
        vars(other).pop("_parts_of_round", None)
        other.scales = scales
        if scales.counts is not self.scales.counts:
            shoe = (self.graph.houses, scales.counts, scales.infinite, self.model.class_gains)
            other.values, other.weights = evaluate(self._nodes, *shoe, self.choices)
        return other

    def in_floats(self) -> "Evaluation":
        return self.on(self.scales._replace(exact=False))

    def follow(self, node: int) -> tuple[Reached, dict[int, float]]:
        """The endings that a node leads to without splitting, and the paths to each split."""
        finals, paths = reach(self.graph.nodes, self.choices, np.array([node], np.int32), _ONE_PATH)
        possible = self.weights[self.graph.nodes.multiset[finals]] != 0
        is_split = self.graph.nodes.operation[self.graph.nodes.state[finals]] == SPLIT
        ends, splits = possible & ~is_split, possible & is_split
        return Reached(finals[ends], paths[ends]), dict(zip(finals[splits], paths[splits, 0], strict=True))

    def follow_hands(self, split: int, weights: Floats) -> Reached:
        """The endings of a split's hands, weighted by a table from `splits`."""
        nodes = self.graph.nodes
        endings, paths = reach(nodes, self.choices, self.graph.split_hands(split), weights)
        return Reached(endings, paths, int(nodes.split_kind[nodes.state[split]]))

    def add_up(self, groups: Sequence[Sequence[Reached]]) -> Sums:
        """For each group, then each settlement but the base, the total weight of what is paid."""
        graph, pays = self.graph, len(self.model.nets)
        parts = [(group, lay_out(graph.nodes, *reached)) for group, part in enumerate(groups) for reached in part]
        states = np.concatenate([np.zeros(0, np.int32), *(states for _, (states, _, _) in parts)])
        group_of = np.repeat([group for group, _ in parts], [len(states) for _, (states, _, _) in parts])
        spare = np.zeros((len(self.scales.counts), LANES), np.uint8)
        gone = np.concatenate([*(gone[:, :-LANES] for _, (_, gone, _) in parts), spare], axis=1)
        paths = np.concatenate([np.zeros(0), *(paths for _, (_, _, paths) in parts)])
        opens_slot = np.ones(len(states), bool)
        opens_slot[1:] = (states[1:] != states[:-1]) | (group_of[1:] != group_of[:-1])
        paid = graph.class_pays[states[opens_slot]]
        targets = np.where((paid == VOID) | (paid == graph.base), -1, paid + pays * group_of[opens_slot, None])
        slots = np.cumsum(opens_slot, dtype=np.int32) - 1
        columns = np.arange(len(states), dtype=np.int32)
        lines = Lines(graph.nodes.program[states], gone, columns, slots, paths, targets.astype(np.int32))
        return self.scales.add_up(graph.houses, lines, pays * len(groups))

    def settlements(self, node: int, mass: Fraction = Fraction(1)) -> NDArray[Any]:
        """By settlement, how many hands are paid it on average from a node whose own weight is `mass`."""
        hands: NDArray[Any] = self.add_up([list(self._all_reached(node))]).numbers() / self.scales.number(mass)
        extra, hands[EXTRA_HAND] = hands[EXTRA_HAND], hands[VOID]
        hands[self.graph.base] = 1 + extra - hands.sum()
        return hands

    def value(self, node: int, mass: Fraction = Fraction(1)) -> Number:
        """The expected net win from a node whose own weight is `mass`."""
        if not self.scales.exact:
            return float(self.model.base_net) + float(self.values[node]) / float(mass)
        gains, denominator = self.exact_gains([node])
        return self.model.base_net + Fraction(gains[0], denominator) / mass

    def gain_from(self, actions: Mapping[int, int]) -> Number:
        """What the round gains if these decisions (by state) take these actions, and no other changes."""
        changed = copy(self)
        changed.choices = self.choices.copy()
        for state, action in actions.items():
            changed.choices[self.graph.nodes_of(state)] = action
        now, then = self._parts_of_round, changed._reached_by_content()
        added = [then[key] for key in then if key not in now]
        removed = [now[key]._replace(paths=-now[key].paths) for key in now if key not in then]
        gains = [self.scales.number(gain) for gain in self.model.gains]
        gain: Number = self.add_up([added + removed]).numbers() @ gains
        return gain

    @cached_property
    def _parts_of_round(self) -> dict[object, Reached]:
        return self._reached_by_content()

    def _reached_by_content(self) -> dict[object, Reached]:
        parts, repeats = dict[object, Reached](), Counter[object]()
        for part in self._all_reached(self.graph.root):
            content = (part.kind, part.endings.tobytes(), part.paths.tobytes())
            repeats[content] += 1
            parts[content, repeats[content]] = part
        return parts

    def _all_reached(self, node: int) -> Iterator[Reached]:
        nodes = self.graph.nodes
        reached, splits = self.follow(node)
        yield reached
        for split, paths in splits.items():
            state, hands = nodes.state[split], self.graph.children(split)
            weights = nodes.split_weights[nodes.split_start[state] :][: len(hands)] * paths
            yield Reached(*reach(nodes, self.choices, hands, weights), int(nodes.split_kind[state]))

    def exact_gains(self, sources: Sequence[int]) -> tuple[list[int], int]:
        """The nodes' values, as numerators over one denominator."""
        numerators, denominator = self.add_up([list(self._all_reached(node)) for node in sources])
        assert denominator is not None
        gains, scale = self.model.whole_gains
        return list(numerators.reshape(len(sources), -1) @ gains), denominator * scale

    def _exact_choices(self, decisions: Indices) -> Choices:
        rivals = [self._contenders(node) for node in decisions]
        sources = list({child for actions in rivals if len(actions) > 1 for child in actions})
        gains = dict(zip(sources, self.exact_gains(sources)[0], strict=True)) if sources else {}
        best = [actions[max(actions, key=lambda child: gains.get(child, 0))] for actions in rivals]
        return np.array(best, np.int8)

    def _contenders(self, decision: int) -> dict[int, int]:
        """The earliest action for each distinct node that could be the best."""
        graph = self.graph
        children = graph.children(decision, judges=True).tolist()
        margin = self._float_error() * self.weights[graph.nodes.multiset[decision]]
        enough = self.values[children].max() - margin
        return {child: children.index(child) for child in children if self.values[child] >= enough}

    def _float_error(self) -> float:
        """A bound on the error in the gap between two values, as a share of their node's weight.

        A value is a sum of products. Each passes through fewer than `roundings` operations, and their
        absolute values add up to less than `magnitude`: the largest gain, doubled by the complement, times
        the absolute weights of a split.
        """
        nodes, houses = self.graph.nodes, self.graph.houses
        roundings = len(houses.orders) + nodes.ending_cards.shape[1] * nodes.split_weights.shape[1]
        roundings += nodes.depth * (len(self.scales.counts) + 8)
        magnitude = 2 * self.model.largest_gain * self.graph.split_magnitude
        return float(2 * roundings * 2.0**-52 * magnitude)
