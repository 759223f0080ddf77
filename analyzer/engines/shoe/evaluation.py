"""One strategy on one shoe: the choice at every decision, and what is paid from any node on.

Floats find the strategy. Exact values then come from following it forward and weighing the endings that
it reaches. A call that is closer than the floats' error is settled by weighing each of its actions so.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.arithmetic import Arithmetic, Lines, Sums, joined_columns
from analyzer.engines.shoe.best_splits import BestSplits, ValueHands
from analyzer.engines.shoe.forward_pass import ForwardPass, Reached, ending_hands, hands_at
from analyzer.engines.shoe.kernels.arrays import FREE, NULL, SPLIT, UNVALUED, Nodes
from analyzer.engines.shoe.kernels.backward import close_calls, evaluate, value_endings, wagers_lose
from analyzer.engines.shoe.kernels.exceptions import NO_EXCEPTIONS, Play, unpacked
from analyzer.engines.shoe.kernels.forward import count_paths, frontier_for, lay_out
from analyzer.engines.shoe.kernels.precompile import precompile_kernels
from analyzer.engines.shoe.kernels.ring import Ring
from analyzer.engines.shoe.layers import Layer
from analyzer.engines.shoe.model import Model, model_paying
from analyzer.engines.shoe.splits import ANY
from analyzer.engines.shoe.states.states import EXTRA_HAND, VOID
from analyzer.engines.shoe.suited import SuitedNodes
from analyzer.engines.shoe.suited_values import SuitedPass
from analyzer.support.arrays import Choices, Flags, Floats, Indices, Integers
from analyzer.support.numbers import Number


class Evaluation:
    """`strategy` gives an action for each state, or FREE for the best one. `choices` is a whole strategy instead.

    Without either, play is optimal, and two things are left out of `values`: what follows a side wager that loses,
    and the splits that are plainly worse than another action.
    """

    def __init__(
        self, model: Model, arithmetic: Arithmetic, strategy: Choices | None = None, *, choices: Play | None = None
    ) -> None:
        self.model, self.graph, self.arithmetic = model, model.graph, arithmetic
        self.strategy = strategy
        precompile_kernels(self.graph.nodes, self.graph.houses)
        self._nodes, self._batches = self.graph.nodes, self.graph.batches
        self._may_skip = strategy is None and choices is None
        if self._may_skip and self._wagers_lose():
            self._nodes, self._batches = self.graph.without_wagers, self.graph.batches_without_wagers
        nodes = self._nodes
        if choices is None:
            choices = Play(np.full(len(nodes.state), FREE, np.int8) if strategy is None else strategy[nodes.state])
            choices.choices[self.graph.layers.groups.splits] = FREE
        self.optimal = self._may_skip or bool((choices.choices == FREE).all())
        #: Whether it finds the best play of split hands. If not, they go by the choices and exceptions that it has.
        self._plays_splits = self.optimal and self.graph.has_layers
        fixed = choices.choices
        while True:
            self.choices, self.exceptions = fixed.copy(), choices.exceptions
            if self._plays_splits:
                self.values, ring = self._value_endings(arithmetic)
                self._pass_around_splits(ring, self._best_splits.play_all)
            else:
                self.values, self.weights = self.backward_pass(nodes, arithmetic)
            if not arithmetic.exact:
                return
            # Each round of corrections makes the lowest wrong choices right for good, so this ends.
            close = close_calls(nodes, self.values, self.weights, self.choices, self.float_error())
            close = close[(choices.choices[close] == FREE) & self._has_possible_suits_seen(close)]
            best = self._exact_choices(close)
            if (best == self.choices[close]).all():
                return
            fixed = fixed.copy()
            fixed[close] = best

    @property
    def play(self) -> Play:
        return Play(self.choices, self.exceptions)

    def _wagers_lose(self) -> bool:
        """By their nets, since after a peek a gain would have to be measured from less than the whole base."""
        graph, counts, infinite = self.graph, self.arithmetic.counts, self.arithmetic.infinite
        if not len(graph.wager_batches.endings):
            return False
        nodes, wagers, values = graph.nodes, graph.wager_batches, np.empty(graph.nodes.endings)
        ring = value_endings(graph.houses, wagers, counts, infinite, nodes.depth, self.model.class_nets, values)
        return wagers_lose(nodes, wagers.endings, ring, values)

    def backward_pass(self, nodes: Nodes, arithmetic: Arithmetic) -> tuple[Floats, Floats]:
        """Values by node and weights by multiset, for the states in `nodes.order`. It fills in any FREE choices."""
        values, ring = self._value_endings(arithmetic)
        suited = (
            self.suited if arithmetic is self.arithmetic or self.suited is None else SuitedNodes(self.graph, arithmetic)
        )
        splits = self.graph.layers.groups.splits
        if len(played := splits[self.choices[splits] != FREE]):
            # The kernel knows only the nodes' own choices.
            played, floats = (
                played[np.isin(nodes.state[played], nodes.order)],
                self._in_shoe(arithmetic._replace(exact=False)),
            )
            forward_pass = ForwardPass(self.graph, self.play, suited=floats.suited)
            sums = floats.add_up([list(forward_pass.lines_from(split)) for split in played.tolist()]).numerators
            values[played] = sums.reshape(len(played), len(self.model.gains)) @ np.array(self.model.gains, np.float64)
        return values, self._value_states(nodes, ring, suited, values)

    def _value_endings(self, arithmetic: Arithmetic) -> tuple[Floats, Ring]:
        graph, values = self.graph, np.full(len(self.graph.nodes.state), UNVALUED)
        shoe, gains = (arithmetic.counts, arithmetic.infinite), self.model.class_gains
        return values, value_endings(graph.houses, self._batches, *shoe, graph.nodes.depth, gains, values)

    def _value_states(self, nodes: Nodes, ring: Ring, suited: SuitedNodes | None, values: Floats) -> Floats:
        """Those in `nodes.order`, from what they lead to. Returns the weights."""
        pooled, houses, gains = self.graph.without_suited(nodes), self.graph.houses, self.model.class_gains
        weights = evaluate(pooled, houses, ring, gains, self.choices, frontier_for(nodes), self._largest_gain, values)
        if suited is not None:
            SuitedPass(suited, gains, weights, self.choices, values).run(nodes)
        return weights

    @property
    def _largest_gain(self) -> float:
        """As the kernels take it: infinite if no split may be left out."""
        return (self.model.largest_gain or 1.0) if self._may_skip else math.inf

    @property
    def _best_splits(self) -> BestSplits:
        return BestSplits(self, self._nodes, self._largest_gain)

    def _pass_around_splits(self, ring: Ring, value_splits: Callable[[], None]) -> None:
        """From the endings: first the states that need no split, such as its hands; then the splits; then the rest."""
        nodes, is_above = self._nodes, self.graph.layers.above[self._nodes.order]
        self.weights = self._value_states(nodes._replace(order=nodes.order[~is_above]), ring, self.suited, self.values)
        value_splits()
        above = nodes._replace(order=nodes.order[is_above], leads_to_split=np.zeros_like(nodes.leads_to_split))
        self._value_states(above, ring, self.suited, self.values)

    def best_by(self, shown: Integers, value_hands: ValueHands) -> "Evaluation":
        """With the play that is best, once these cards show, if finished hands have other values than in this shoe.

        Floats find it. Those that `value_hands` gives are weighed as a node's are, or about so.
        """
        graph, nodes, best = self.graph, self.graph.nodes, self._in_shoe(self.arithmetic._replace(exact=False))
        best._nodes, best._batches, best._may_skip, best._plays_splits = nodes, graph.batches, False, False
        best.optimal, best.choices, best.exceptions = False, np.full(len(nodes.state), FREE, np.int8), NO_EXCEPTIONS
        is_start = (shown == nodes.multisets.T).all(axis=1)[nodes.multiset]
        below = graph.below(np.flatnonzero(is_start).astype(np.int32), past_splits=True)
        endings = below[(below != NULL) & (below < nodes.endings)]
        splits = below[(nodes.operation[nodes.state[below]] == SPLIT) & self.are_possible(below)]
        best.values, ring = best._value_endings(best.arithmetic)
        best.values[:] = 0
        (best.values[endings],) = value_hands([hands_at(graph, endings)])
        value_splits = best._best_splits.play_by if graph.has_layers else best._value_splits_by
        best._pass_around_splits(ring, partial(value_splits, splits, value_hands))
        return best.on(self.arithmetic)

    def _value_splits_by(self, splits: Indices, value_hands: ValueHands) -> None:
        """As their hands are played by their nodes' own choices."""
        parts = [ending_hands(self.graph, self.lines_from(split)) for split in splits.tolist()]
        by_split = value_hands([hands for hands, _, _ in parts])
        for split, values, (_, paths, scales) in zip(splits, by_split, parts, strict=True):
            self.values[split] = values @ (paths * scales)

    def _play_if_left_out(self, node: int) -> None:
        """A split that is plainly worse than another action is given its best play only if someone asks for it."""
        nodes = self.graph.nodes
        if self._plays_splits and nodes.operation[nodes.state[node]] == SPLIT and self.choices[node] == FREE:
            self.choices, self.values = self.choices.copy(), self.values.copy()  # A copy of this may share them.
            self._best_splits.play(np.array([node], np.int32))

    def layer_of_hand(self, split: int, turn: int) -> int:
        """That of a split's first hand, or its second."""
        self._play_if_left_out(split)
        layers = self.graph.layers_of_hands(self.graph.nodes.state[split])
        return int(layers[self.graph.most_hands(self.choices, split), ANY[turn]])

    def in_layer(self, layer: int) -> "Evaluation":
        """With unsplit hands played as this layer's are, in a shoe that lacks the pair's other card."""
        hands = copy(self)
        hands.choices = self.play.in_layer(layer).copy()
        hands.choices[self.graph.layers.groups.splits] = FREE  # Its hands come to none.
        return hands.on(
            self.arithmetic.less(np.bincount([Layer.numbered(layer).pool], minlength=len(self.arithmetic.counts)))
        )

    @cached_property
    def suited(self) -> SuitedNodes | None:
        return None if self.graph.suits_seen is None else SuitedNodes(self.graph, self.arithmetic)

    @property
    def shares(self) -> Floats:
        """By fine edge: the chance of its marks, given those of its node."""
        return np.zeros(0) if self.suited is None else self.suited.shares_of_edges

    @property
    def forward_pass(self) -> ForwardPass:
        return ForwardPass(self.graph, self.play, self.weights, self.suited)

    @property
    def possible(self) -> Flags:
        """By node: whether the shoe can deal its cards."""
        return self.are_possible(np.arange(len(self.graph.nodes.state), dtype=np.int32))

    def are_possible(self, nodes: Indices | Integers) -> Flags:
        return np.asarray((self.weights[self.graph.nodes.multiset[nodes]] != 0) & self._has_possible_suits_seen(nodes))

    def _has_possible_suits_seen(self, nodes: Indices | Integers) -> Flags:
        return np.ones(len(nodes), bool) if self.suited is None else self.suited.chances[self.suited.known(nodes)] > 0

    def carry_paths(self, paths: Floats, stray: float, nodes: Nodes | None = None) -> None:
        """Carry `paths` down to every decision and split. An action that is not chosen counts `stray` times."""
        nodes = nodes or self.graph.nodes
        if self.suited is not None:
            self.suited.carry_paths(nodes.order, self.choices, paths, stray)
        count_paths(self.graph.without_suited(nodes), self.choices, paths, stray)

    def paths_from_root(self, stray: float) -> Floats:
        paths = np.zeros(len(self.graph.nodes.state))
        paths[self.graph.root] = 1
        self.carry_paths(paths, stray)
        return paths

    def on(self, arithmetic: Arithmetic) -> "Evaluation":
        """The same choices in another shoe, or in another arithmetic."""
        other = self._in_shoe(arithmetic)
        if arithmetic.counts is not self.arithmetic.counts:
            other._plays_splits = False
            other.values, other.weights = other.backward_pass(self._nodes, arithmetic)
        return other

    def _in_shoe(self, arithmetic: Arithmetic) -> "Evaluation":
        """Its `values` and `weights` are still those of this shoe."""
        other = copy(self)
        for cached in ("suited", "_parts_of_round", "_sums_of_round"):
            vars(other).pop(cached, None)
        other.arithmetic = arithmetic
        return other

    def paying(self, nets: list[Fraction]) -> "Evaluation":
        """The same choices with another amount for each settlement. Its float `values` are not brought up to date."""
        other = copy(self)
        other.model = model_paying(self.model.bet, self.graph, self.model.needs, nets)
        return other

    def in_floats(self) -> "Evaluation":
        return self.on(self.arithmetic._replace(exact=False))

    def choices_for_any_shoe(self) -> Play:
        """An action at every node. One that this shoe has left open is played as is best for an infinite deck."""
        is_open = (self.choices == FREE) | ~self.possible
        infinite = self.model.arithmetic(self.model.counts(Shoe.decks("inf")), infinite=True, exact=False)
        strategy = np.full(len(self.graph.table.states), FREE, np.int8) if self.strategy is None else self.strategy
        others = Evaluation(self.model, infinite, strategy)
        for_open_nodes = others.exceptions[is_open[unpacked(others.exceptions)[1]]]
        return Play(np.where(is_open, others.choices, self.choices), for_open_nodes).with_exceptions(self.exceptions)

    def add_up(self, groups: Sequence[Sequence[Reached]]) -> Sums:
        """For each group, then each settlement but the base, the total weight of what is paid."""
        if self.suited is None:
            return self._add_up_paths(groups)
        alike: dict[tuple[int, Number], list[Reached]] = defaultdict(list)
        for group, parts in enumerate(groups):
            for part in parts:
                alike[group, part.scale].append(part)
        sums, denominator = self._add_up_paths(list(alike.values()))
        common = math.lcm(*(Fraction(scale).denominator for _, scale in alike)) if denominator else 1
        totals = np.zeros((len(groups), len(self.model.nets)), sums.dtype)
        for (group, scale), row in zip(alike, sums.reshape(-1, totals.shape[1]), strict=True):
            totals[group] += row * (int(scale * common) if denominator else float(scale))
        return Sums(totals.ravel(), denominator and denominator * common)

    def _add_up_paths(self, groups: Sequence[Sequence[Reached]]) -> Sums:
        graph, pays = self.graph, len(self.model.nets)
        group_of_part = [group for group, parts in enumerate(groups) for _ in parts]
        if not group_of_part:
            return self.arithmetic.nothing(pays * len(groups))
        laid_out = (lay_out(graph.nodes, graph.houses, *reached[:3]) for parts in groups for reached in parts)
        states_of_part, columns = zip(*laid_out, strict=True)
        states, group_of = np.concatenate(states_of_part), np.repeat(group_of_part, list(map(len, states_of_part)))
        opens_slot = np.ones(len(states), bool)
        opens_slot[1:] = (states[1:] != states[:-1]) | (group_of[1:] != group_of[:-1])
        paid = graph.class_pays[states[opens_slot]]
        targets = np.where((paid == VOID) | (paid == graph.base), -1, paid + pays * group_of[opens_slot, None])
        slots = np.cumsum(opens_slot, dtype=np.int32) - 1
        lines = Lines(joined_columns(columns), slots, targets.astype(np.int32))
        return self.arithmetic.add_up(graph.houses, lines, pays * len(groups), is_bounded=self.suited is None)

    def settlements(self, node: int, reach_probability: Fraction = Fraction(1)) -> NDArray[Any]:
        """By settlement, how many hands are paid it on average from a node whose own weight is `reach_probability`."""
        hands: NDArray[Any] = self._sums_from([node]).numbers() / self.arithmetic.number(reach_probability)
        extra, hands[EXTRA_HAND] = hands[EXTRA_HAND], hands[VOID]
        hands[self.graph.base] = 1 + extra - hands.sum()
        return hands

    def value(self, node: int, reach_probability: Fraction = Fraction(1)) -> Number:
        """The expected net win from a node whose own weight is `reach_probability`."""
        if not self.arithmetic.exact:
            self._play_if_left_out(node)
            if self.values[node] == UNVALUED:
                return float(self.settlements(node, reach_probability) @ self.model.nets)
            return float(self.model.base_net) + float(self.values[node]) / float(reach_probability)
        gains, denominator = self.exact_gains([node])
        return self.model.base_net + Fraction(gains[0], denominator) / reach_probability

    def gain_from(self, actions: Mapping[int, int]) -> Number:
        """What the round gains if these decisions (by state) take these actions, and no other changes."""
        changed = copy(self)
        changed.choices = self.choices.copy()
        for state, action in actions.items():
            changed.choices[self.graph.nodes_of(state)] = action
        now, then = self._parts_of_round, changed._reached_by_content()
        added = [then[key] for key in then if key not in now]
        removed = [now[key]._replace(paths=-now[key].paths) for key in now if key not in then]
        gains = [self.arithmetic.number(gain) for gain in self.model.gains]
        gain: Number = self.add_up([added + removed]).numbers() @ gains
        return gain

    @cached_property
    def _parts_of_round(self) -> dict[object, Reached]:
        return self._reached_by_content()

    def _reached_by_content(self) -> dict[object, Reached]:
        parts, repeats = dict[object, Reached](), Counter[object]()
        for part in self.lines_from(self.graph.root):
            content = (part.kind, part.endings.tobytes(), part.paths.tobytes(), part.scale)
            repeats[content] += 1
            parts[content, repeats[content]] = part
        return parts

    def lines_from(self, node: int) -> list[Reached]:
        """All the endings that make up a node's value."""
        self._play_if_left_out(node)
        return list(self.forward_pass.lines_from(node))

    def _sums_from(self, sources: Sequence[int]) -> Sums:
        if list(sources) == [self.graph.root]:
            return self._sums_of_round
        return self.add_up([self.lines_from(node) for node in sources])

    @cached_property
    def _sums_of_round(self) -> Sums:
        """Several figures come from these."""
        return self.add_up([self.lines_from(self.graph.root)])

    def exact_gains(self, sources: Sequence[int]) -> tuple[list[int], int]:
        """The nodes' values, as numerators over one denominator."""
        return self.whole_gains(self._sums_from(sources))

    def exact_gains_in_layers(self, sources: Sequence[tuple[int, int]]) -> tuple[list[int], int]:
        """Likewise for nodes that each come with the number of a layer, or NO_LAYER."""
        forward_pass = self.forward_pass
        lines = [forward_pass.lines_in_layer(node, layer) for node, layer in sources]
        return self.whole_gains(self.add_up(lines))

    def whole_gains(self, sums: Sums) -> tuple[list[int], int]:
        """Of exact sums from `add_up`, as numerators over one denominator."""
        assert sums.denominator is not None
        gains, scale = self.model.whole_gains
        return list(sums.numerators.reshape(-1, len(gains)) @ gains), sums.denominator * scale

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
        margin = self.float_error() * self.weights[graph.nodes.multiset[decision]]
        enough = self.values[children].max() - margin
        return {child: children.index(child) for child in children if self.values[child] >= enough}

    def float_error(self) -> float:
        """A bound on the error in the gap between two values, as a share of their node's weight.

        A value is a sum of products. Each passes through fewer than `roundings` operations, and their
        absolute values add up to less than `magnitude`: the largest gain, doubled by the complement, times
        the absolute weights of a split.
        """
        nodes, houses = self.graph.nodes, self.graph.houses
        roundings = len(houses.orders) + nodes.endings * nodes.split_weights.shape[1]
        roundings += nodes.depth * (len(self.arithmetic.counts) + 8)
        magnitude = 2 * self.model.largest_gain * self.graph.split_magnitude
        return float(2 * roundings * 2.0**-52 * magnitude)
