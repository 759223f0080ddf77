"""Whether a shoe lasts for a round of several bets or boxes.

Such a round has too many lines to search. So each seat is given the most that any bet, as it is played, can deal there.
The shoe lasts if it holds that much, by any measure. If it does not, `chance.py` bounds the chance of running out.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import assert_never

import numpy as np

from analyzer.engines.interface import Solved
from analyzer.engines.shoe.exhaustion.cards_left import range_of_results
from analyzer.engines.shoe.exhaustion.chance import Remainders, chances_of_running_out, plays_boxes_in_turn
from analyzer.engines.shoe.exhaustion.needs import CARDS, MEASURES
from analyzer.engines.shoe.exhaustion.plays import split_hand_choices, whole_round
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.table import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
    onward,
)
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Integers
from analyzer.support.errors import RunOutError, counted
from analyzer.support.limits import RUN_OUT_TOLERANCE


def bound_of_boxes(bets: Sequence[Solved], boxes: int) -> float | None:
    """The most that running out could move any bet's value at one box, with all of them made at each of the boxes.

    It is None if the values are exact. If it is too large, the round is refused.
    """
    if bets[0].shoe.infinite or (boxes == 1 and len(bets) == 1):
        return bets[0].run_out_bound
    shared = _SharedShoe(bets)
    if (bound := shared.bound(boxes)) <= RUN_OUT_TOLERANCE:
        return bound or None
    fewer = next((hands for hands in range(boxes - 1, 0, -1) if shared.bound(hands) <= RUN_OUT_TOLERANCE), 0)
    round_ = "these bets" if boxes == 1 else f"{boxes} hands"
    way_out = f", or play at most {counted(fewer, 'hand')}" if fewer else ""
    raise RunOutError(
        f"The shoe may run out: it holds {counted(int(shared.held[CARDS]), 'card')}, which is too few to be sure of a "
        f"round of {round_}. Add cards to the shoe{way_out}."
    )


class _SharedShoe:
    """One shoe, with the bets that are all dealt from it."""

    def __init__(self, bets: Sequence[Solved]) -> None:
        self._bets, self._evaluations = bets, list(map(evaluation_of, bets))
        #: For each bet, by seat and measure: the most that it deals there.
        self._most_dealt = list(map(_most_by_seat, self._evaluations))
        #: By measure: what the shoe holds.
        self.held = np.min([each.arithmetic.by_kind @ each.model.needs.worth for each in self._evaluations], axis=0)

    def bound(self, boxes: int) -> float:
        """The bet that can take the most cards is followed, and the most that the others can take is set aside."""
        if self._surely_lasts(boxes):
            return 0.0
        place = int(np.argmax([_most_in_all([each], boxes)[CARDS] for each in self._most_dealt]))
        longest, others = self._evaluations[place], self._most_dealt[:place] + self._most_dealt[place + 1 :]
        table = longest.graph.table
        if boxes > 1 and not plays_boxes_in_turn(table):
            return math.inf
        playing = whole_round(longest)._replace(face_down=int(_most_in_all(others, boxes)[CARDS]))
        shoe = Remainders.whole(table, table.pools.add_up(longest.arithmetic.by_kind.tolist()))
        (chance,) = chances_of_running_out(longest.graph, playing, shoe, boxes).values()
        alone = max(bet.run_out_bound or 0.0 for bet in self._bets)
        return alone + chance * max(range_of_results(each.model) for each in self._evaluations)

    def _surely_lasts(self, boxes: int) -> bool:
        is_enough = np.asarray(_most_in_all(self._most_dealt, boxes) <= self.held)
        # A kind is worth what the card that stands for it is, so pips mean nothing if its cards' values differ.
        kinds = (kind for each in self._evaluations for kind in each.graph.table.kinds.members)
        is_by_value = all(len({card.value for card in kind}) == 1 for kind in kinds)
        return bool(is_enough.any() if is_by_value else is_enough[CARDS])


def _most_in_all(by_bet: Sequence[Mapping[str, Integers]], boxes: int) -> Integers:
    """By measure: the most that a round of these bets can take. They share each seat's cards."""
    most = np.zeros(MEASURES, np.int64)
    for seat in {seat for each in by_bet for seat in each}:
        most += np.max([each[seat] for each in by_bet if seat in each], axis=0) * (boxes if seat == PLAYER else 1)
    return most


def _most_by_seat(evaluation: Evaluation) -> dict[str, Integers]:
    """By seat and measure: the most that one box of a bet can deal there, under the evaluation's play."""
    graph, table, counts = evaluation.graph, evaluation.graph.table, evaluation.arithmetic.by_kind
    seats = sorted({*table.seats, PLAYER})
    worth, in_shoe, possible = evaluation.model.needs.worth, np.flatnonzero(counts), evaluation.possible
    highest, nothing = worth[in_shoe].max(axis=0), np.zeros((len(seats), MEASURES), np.int64)
    in_split_hands = split_hand_choices(evaluation)

    def at(seat: str, amounts: Integers) -> Integers:
        """These amounts by measure, in the row of one seat."""
        return np.asarray((np.array(seats) == seat)[:, None] * amounts[..., None, :])

    @cache
    def most(number: int) -> Integers:
        """From a state on, by seat and measure. A face-down card counts as the highest until it is turned."""
        match state := table.states[number]:
            case DealState():
                dealt = at(state.seat, worth[in_shoe] - (highest if state.turned else 0))
                return np.asarray((np.array([most(state.next[kind]) for kind in in_shoe]) + dealt).max(axis=0))
            case DealDownState():
                return most(state.next[0]) + at(state.seat, highest)
            case ChooseState():
                nodes = slice(graph.nodes_of(number).start, graph.nodes_of(number).stop)
                chosen = set(evaluation.choices[nodes][possible[nodes]].tolist())
                chosen.update(action for _, action in in_split_hands[number])
                following = [each for action, each in enumerate(state.next) if action in chosen]
            case SplitState():
                chosen = {graph.most_hands(evaluation.choices, node) for node in graph.nodes_of(number)}
                hands = max(2, min(max(chosen), int(counts[list(state.kinds)].sum())))
                one: Integers = np.max([most(start) for start in state.starts], axis=0)
                others = (hands - 1) * one[seats.index(PLAYER)] + (hands - 2) * worth[state.kinds[0]]
                return one + at(PLAYER, others)
            case PeekState() | HandsState() | TerminalState() | OutcomeState():
                following = list(onward(state))
            case _:
                assert_never(state)
        return np.asarray(np.max([most(each) for each in following] or [nothing], axis=0))

    return dict(zip(seats, most(table.root), strict=True))
