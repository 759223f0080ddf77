"""The shoe engine's `JointRounds`. The dealer and the exact count each load kernels, so they are imported late."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from analyzer.engines.dealing import Conditions, Dealer
from analyzer.engines.interface import Solved
from analyzer.engines.rounds import JointNets, JointRounds, PlacedBet
from analyzer.engines.shoe.exhaustion.boxes import bound_of_boxes
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.engines.shoe.solver.evaluation import evaluate
from analyzer.engines.shoe.states.table import DealState, HandsState, StateTable
from analyzer.support.numbers import Number


class ShoeJointRounds(JointRounds):
    def dealer(self, bets: Sequence[Solved], conditions: Conditions) -> Dealer:
        from analyzer.engines.shoe.dealing.dealer import ShoeDealer

        return ShoeDealer(bets, conditions, together=True)

    def joint_nets(self, bets: Sequence[PlacedBet]) -> JointNets | None:
        from analyzer.engines.shoe.rounds.joint import joint_nets

        return joint_nets(bets)

    def run_out_bound(self, bets: Sequence[Solved], boxes: int) -> float | None:
        return bound_of_boxes(bets, boxes)

    def value_seeing_up_cards(self, solved: Solved, other_boxes: int) -> Number | None:
        """Cards that are known to lie at other boxes are out of the shoe, so it is a mean over shoes that lack them."""
        evaluation = evaluation_of(solved)
        graph, arithmetic = evaluation.graph, evaluation.arithmetic
        boxes_start = next(iter(graph.table.states_of(HandsState)), None)
        if boxes_start is None or not evaluation.optimal:
            return None
        up_cards, value = _up_cards(graph.table, boxes_start.next[0]), arithmetic.number(0)
        shown = Counter(tuple(sorted(sum(hands, ()))) for hands in product(up_cards, repeat=other_boxes))
        for cards, orders in shown.items():
            removed = np.bincount(np.array(cards, np.int64), minlength=len(arithmetic.counts))
            if chance_in_one_order := arithmetic.weight(removed):
                without_them = evaluate(evaluation.model, arithmetic.less(removed))
                value += orders * chance_in_one_order * without_them.value(graph.root)
        return value


def _up_cards(table: StateTable, number: int) -> list[tuple[int, ...]]:
    """Every sequence of cards that a hand can show from this state until its first decision."""
    state = table.states[table.past_face_down(number)]
    if not isinstance(state, DealState):
        return [()]
    return [(kind, *rest) for kind, child in enumerate(state.next) for rest in _up_cards(table, child)]
