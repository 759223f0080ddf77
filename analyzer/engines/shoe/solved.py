"""A whole round on one shoe: an `Evaluation`, as the interface asks about it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import (
    ActionGains,
    Average,
    Combination,
    DecisionKey,
    Departure,
    Engine,
    Estimate,
    Extremes,
    Policy,
    Settlement,
    Solved,
)
from analyzer.engines.shoe.charts.combinations import combinations, departures
from analyzer.engines.shoe.charts.gains import action_gains
from analyzer.engines.shoe.exhaustion.cards_left import bound_of_round, check_every_action
from analyzer.engines.shoe.extremes import extremes_of_play
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.evaluation import Evaluation, evaluate
from analyzer.engines.shoe.variance.moments import Variance
from analyzer.engines.splits import SplitMethod
from analyzer.support.arrays import Choices
from analyzer.support.numbers import DUST, Number

CHARTED_SPLITS = "A split hand is played by the row of its total, and is resplit whenever it may be."


def evaluate_round(model: Model, shoe: Shoe, *, exact: bool, strategy: Choices | None = None) -> Evaluation:
    """Evaluate a bet from its first card, with an action for each state in `strategy` or else perfectly.

    The result is in floats if the shoe can run out, and is refused if that could move a figure.
    """
    arithmetic = model.arithmetic(model.counts_for_round(shoe), infinite=shoe.infinite, exact=exact)
    evaluation = evaluate(model, arithmetic, strategy)
    return evaluation if bound_of_round(evaluation) is None else evaluation.in_floats()


def evaluation_of(solved: Solved) -> Evaluation:
    """The evaluation behind a `Solved` that this engine made, for the optional parts to which it is handed back."""
    assert isinstance(solved, ShoeSolved)
    return solved.evaluation


class ShoeSolved(Solved):
    """`Solved` by an evaluation of the bet's graph. It overrides whatever depends on a round having several hands."""

    def __init__(self, engine: Engine, shoe: Shoe, policy: Policy | None, evaluation: Evaluation) -> None:
        super().__init__(engine, shoe, policy, exact=evaluation.arithmetic.exact)
        self.evaluation, self._model, self._graph = evaluation, evaluation.model, evaluation.graph

    @cached_property
    def ev(self) -> Number:
        return self.evaluation.value(self._graph.root)

    @cached_property
    def run_out_bound(self) -> float | None:
        return None if self.exact else bound_of_round(self.evaluation)

    @cached_property
    def settlements(self) -> Sequence[Settlement]:
        return [
            Settlement(pay.parts, pay.stake, net, hands)
            for pay, net, hands in zip(self._graph.table.pays, self._model.nets, self._hands, strict=True)
            if hands > (0 if self.exact else DUST)
        ]

    @property
    def splits(self) -> bool:
        return self._variance.splits

    @property
    def resplits(self) -> bool:
        return self._variance.resplits

    @property
    def split_method(self) -> SplitMethod | None:
        return self._graph.split_method if self._graph.hand_edges and self.evaluation.optimal else None

    @property
    def assumptions(self) -> tuple[str, ...]:
        if not self._graph.hand_edges:
            return super().assumptions
        return (self.split_method.in_words if self.split_method else CHARTED_SPLITS, *super().assumptions)

    @property
    def extremes(self) -> Extremes:
        return extremes_of_play(self.evaluation, self.settlements)

    def mean_square(self, amount: Callable[[Fraction, Fraction], Number]) -> Number:
        stakes = (pay.stake for pay in self._graph.table.pays)
        amounts = np.array(list(map(amount, stakes, self._model.nets)), object)
        square: Number = self._hands @ amounts**2 + 2 * self._variance.cross_moment(amounts)
        return square

    def distribution(self, most_deals: int) -> tuple[dict[Fraction, Number], Estimate | None]:
        return self._variance.distribution(most_deals)

    def reached(self, policy: Policy) -> set[DecisionKey]:
        table, reached, possible = self._graph.table, {self._graph.table.root}, self._possible_states
        for number in range(table.root, -1, -1):  # A state comes after all those that it leads to.
            if number in reached and number in possible:
                following = table.states[number].next
                reached.update([following[policy[number]]] if number in policy else following)
        return reached & self.possible

    @property
    def possible(self) -> set[DecisionKey]:
        return self._possible_states & self.engine.decisions.keys()

    def action_gains(self) -> Mapping[DecisionKey, ActionGains]:
        return action_gains(self.evaluation, self.engine.decisions)

    def action_values(
        self, keys: Collection[DecisionKey], *, by_any_play: bool = False
    ) -> Mapping[DecisionKey, Sequence[Average]]:
        from analyzer.engines.shoe.hands.averages import action_values

        check_every_action(self.evaluation)
        return action_values(self.evaluation, keys, by_any_play=by_any_play)

    def combinations(self) -> Iterator[Combination]:
        check_every_action(self.evaluation)
        return combinations(self.evaluation)

    def departures(self, optimal: Solved) -> Iterator[Departure]:
        return departures(self.evaluation, evaluation_of(optimal))

    def gain_from(self, changes: Policy) -> Number:
        return self.evaluation.gain_from(changes)

    def in_floats(self) -> "ShoeSolved":
        return ShoeSolved(self.engine, self.shoe, self.policy, self.evaluation.in_floats())

    @cached_property
    def _possible_states(self) -> set[int]:
        return set(self._graph.nodes.state[self.evaluation.possible].tolist())

    @cached_property
    def _hands(self) -> NDArray[Any]:
        """By settlement: how many hands are paid it in a round, on average."""
        return self.evaluation.settlements(self._graph.root)

    @cached_property
    def _variance(self) -> Variance:
        return Variance(self.evaluation)
