"""One strategy on one shoe: the choice at every decision, and what is paid from any node on.

Floats find the strategy. Exact values then come from following it forward and weighing the endings that
it reaches. A call that is closer than the floats' error is settled by weighing each of its actions so.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.shoe import Shoe
from analyzer.solver.fine import FineNodes
from analyzer.solver.fine_values import FinePass
from analyzer.solver.following import Follower, Reached
from analyzer.solver.kernels.arrays import FREE, UNVALUED, Choices, Flags, Floats, Indices, Nodes
from analyzer.solver.kernels.backward import close_calls, evaluate, value_endings, wagers_lose
from analyzer.solver.kernels.forward import count_paths, frontier_for, lay_out
from analyzer.solver.kernels.later import compile_ahead
from analyzer.solver.model import Model, model_paying
from analyzer.solver.weighing import Lines, Number, Sums, Weigher, joined_columns
from analyzer.table.states import EXTRA_HAND, VOID


class Evaluation:
    """`strategy` gives an action for each state, or FREE for the best one. `choices` gives one for each node instead.

    Without either, play is optimal, and two things are left out of `values`: what follows a side wager that loses,
    and the splits that are plainly worse than another action.
    """

    def __init__(
        self, model: Model, weigher: Weigher, strategy: Choices | None = None, *, choices: Choices | None = None
    ) -> None:
        self.model, self.graph, self.weigher = model, model.graph, weigher
        self.strategy = strategy
        compile_ahead(self.graph.nodes, self.graph.houses)
        self._nodes, self._ladders = self.graph.nodes, self.graph.ladders
        self._may_skip = strategy is None and choices is None
        if self._may_skip and self._wagers_lose():
            self._nodes, self._ladders = self.graph.without_wagers, self.graph.ladders_without_wagers
        nodes = self._nodes
        if choices is None:
            choices = np.full(len(nodes.state), FREE, np.int8) if strategy is None else strategy[nodes.state]
        self.optimal = self._may_skip or bool((choices == FREE).all())
        fixed = choices
        while True:
            self.choices = fixed.copy()
            self.values, self.weights = self.backward_pass(nodes, weigher)
            if not weigher.exact:
                return
            # Each round of corrections makes the lowest wrong choices right for good, so this ends.
            close = close_calls(nodes, self.values, self.weights, self.choices, self._float_error())
            close = close[(choices[close] == FREE) & self._has_possible_marks(close)]
            best = self._exact_choices(close)
            if (best == self.choices[close]).all():
                return
            fixed = fixed.copy()
            fixed[close] = best

    def _wagers_lose(self) -> bool:
        """By their nets, since after a peek a gain would have to be measured from less than the whole base."""
        graph, counts, infinite = self.graph, self.weigher.counts, self.weigher.infinite
        if not len(graph.wager_ladders.endings):
            return False
        nodes, wagers, values = graph.nodes, graph.wager_ladders, np.empty(graph.nodes.endings)
        ring = value_endings(graph.houses, wagers, counts, infinite, nodes.depth, self.model.class_nets, values)
        return wagers_lose(nodes, wagers.endings, ring, values)

    def backward_pass(self, nodes: Nodes, weigher: Weigher) -> tuple[Floats, Floats]:
        """Values by node and weights by multiset, for the states in `nodes.order`. It fills in any FREE choices."""
        houses, counts, infinite = self.graph.houses, weigher.counts, weigher.infinite
        pooled, gains, frontier = self.graph.without_fine(nodes), self.model.class_gains, frontier_for(nodes)
        largest_gain = (self.model.largest_gain or 1.0) if self._may_skip else math.inf
        values = np.full(len(pooled.state), UNVALUED)
        ring = value_endings(houses, self._ladders, counts, infinite, pooled.depth, gains, values)
        weights = evaluate(pooled, houses, ring, gains, self.choices, frontier, largest_gain, values)
        if self.fine is not None:
            fine = self.fine if weigher is self.weigher else FineNodes(self.graph, weigher)
            FinePass(fine, gains, weights, self.choices, values).run(nodes.order)
        return values, weights

    @cached_property
    def fine(self) -> FineNodes | None:
        return None if self.graph.marks is None else FineNodes(self.graph, self.weigher)

    @property
    def follower(self) -> Follower:
        return Follower(self.graph, self.choices, self.weights, self.fine)

    @property
    def possible(self) -> Flags:
        """By node: whether the shoe can deal its cards."""
        nodes = self.graph.nodes
        has_cards = self.weights[nodes.multiset] != 0
        return np.asarray(has_cards & self._has_possible_marks(np.arange(len(nodes.state), dtype=np.int32)))

    def _has_possible_marks(self, nodes: Indices) -> Flags | bool:
        return self.fine is None or self.fine.chances[self.fine.known(nodes)] > 0

    def carry_paths(self, paths: Floats, stray: float, nodes: Nodes | None = None) -> None:
        """Carry `paths` down to every decision and split. An action that is not chosen counts `stray` times."""
        nodes = nodes or self.graph.nodes
        if self.fine is not None:
            self.fine.carry_paths(nodes.order, self.choices, paths, stray)
        count_paths(self.graph.without_fine(nodes), self.choices, paths, stray)

    def paths_from_root(self, stray: float) -> Floats:
        paths = np.zeros(len(self.graph.nodes.state))
        paths[self.graph.root] = 1
        self.carry_paths(paths, stray)
        return paths

    def on(self, weigher: Weigher) -> "Evaluation":
        """The same choices in another shoe, or in another arithmetic."""
        other = copy(self)
        for cached in ("fine", "_parts_of_round", "_sums_of_round"):
            vars(other).pop(cached, None)
        other.weigher = weigher
        if weigher.counts is not self.weigher.counts:
            other.values, other.weights = other.backward_pass(self._nodes, weigher)
        return other

    def paying(self, nets: list[Fraction]) -> "Evaluation":
        """The same choices with another amount for each settlement. Its float `values` are not brought up to date."""
        other = copy(self)
        other.model = model_paying(self.model.bet, self.graph, self.model.needs, nets)
        return other

    def in_floats(self) -> "Evaluation":
        return self.on(self.weigher._replace(exact=False))

    def choices_for_any_shoe(self) -> Choices:
        """An action at every node. One that this shoe has left open is played as is best for an infinite deck."""
        is_open = (self.choices == FREE) | ~self.possible
        infinite = self.model.weigher(self.model.counts(Shoe.decks("inf")), infinite=True, exact=False)
        strategy = np.full(len(self.graph.table.states), FREE, np.int8) if self.strategy is None else self.strategy
        return np.where(is_open, Evaluation(self.model, infinite, strategy).choices, self.choices)

    def add_up(self, groups: Sequence[Sequence[Reached]]) -> Sums:
        """For each group, then each settlement but the base, the total weight of what is paid."""
        if self.fine is None:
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
            return self.weigher.nothing(pays * len(groups))
        laid_out = (lay_out(graph.nodes, graph.houses, *reached[:3]) for parts in groups for reached in parts)
        states_of_part, columns = zip(*laid_out, strict=True)
        states, group_of = np.concatenate(states_of_part), np.repeat(group_of_part, list(map(len, states_of_part)))
        opens_slot = np.ones(len(states), bool)
        opens_slot[1:] = (states[1:] != states[:-1]) | (group_of[1:] != group_of[:-1])
        paid = graph.class_pays[states[opens_slot]]
        targets = np.where((paid == VOID) | (paid == graph.base), -1, paid + pays * group_of[opens_slot, None])
        slots = np.cumsum(opens_slot, dtype=np.int32) - 1
        lines = Lines(joined_columns(columns), slots, targets.astype(np.int32))
        return self.weigher.add_up(graph.houses, lines, pays * len(groups), is_bounded=self.fine is None)

    def settlements(self, node: int, mass: Fraction = Fraction(1)) -> NDArray[Any]:
        """By settlement, how many hands are paid it on average from a node whose own weight is `mass`."""
        hands: NDArray[Any] = self._sums_from([node]).numbers() / self.weigher.number(mass)
        extra, hands[EXTRA_HAND] = hands[EXTRA_HAND], hands[VOID]
        hands[self.graph.base] = 1 + extra - hands.sum()
        return hands

    def value(self, node: int, mass: Fraction = Fraction(1)) -> Number:
        """The expected net win from a node whose own weight is `mass`."""
        if not self.weigher.exact:
            if self.values[node] == UNVALUED:
                return float(self.settlements(node, mass) @ self.model.nets)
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
        gains = [self.weigher.number(gain) for gain in self.model.gains]
        gain: Number = self.add_up([added + removed]).numbers() @ gains
        return gain

    @cached_property
    def _parts_of_round(self) -> dict[object, Reached]:
        return self._reached_by_content()

    def _reached_by_content(self) -> dict[object, Reached]:
        parts, repeats = dict[object, Reached](), Counter[object]()
        for part in self._all_reached(self.graph.root):
            content = (part.kind, part.endings.tobytes(), part.paths.tobytes(), part.scale)
            repeats[content] += 1
            parts[content, repeats[content]] = part
        return parts

    def _all_reached(self, node: int) -> list[Reached]:
        return list(self.follower.lines_from(node))

    def _sums_from(self, sources: Sequence[int]) -> Sums:
        if list(sources) == [self.graph.root]:
            return self._sums_of_round
        return self.add_up([self._all_reached(node) for node in sources])

    @cached_property
    def _sums_of_round(self) -> Sums:
        """Several figures come from these."""
        return self.add_up([self._all_reached(self.graph.root)])

    def exact_gains(self, sources: Sequence[int]) -> tuple[list[int], int]:
        """The nodes' values, as numerators over one denominator."""
        numerators, denominator = self._sums_from(sources)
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
        roundings = len(houses.orders) + nodes.endings * nodes.split_weights.shape[1]
        roundings += nodes.depth * (len(self.weigher.counts) + 8)
        magnitude = 2 * self.model.largest_gain * self.graph.split_magnitude
        return float(2 * roundings * 2.0**-52 * magnitude)
