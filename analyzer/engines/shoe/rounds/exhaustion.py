"""Whether a shoe lasts for all of a round's bets and boxes.

There are too many lines to search. So each seat is given the most that any bet, as it is played, can deal there. The
shoe lasts if it holds that much, in cards or in pips. If not, `running_out` bounds what that can do to the values.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import assert_never

import numpy as np

from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.exhaustion import Exhaustion, Remainders, plays_boxes_in_turn
from analyzer.engines.shoe.layers import unpacked
from analyzer.engines.shoe.running_out import range_of_results, whole_round
from analyzer.engines.shoe.states.runout import CARDS, MEASURES
from analyzer.engines.shoe.states.states import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.rules.roles import PLAYER
from analyzer.solving.solution import Solution, evaluation_of
from analyzer.support.arrays import Integers
from analyzer.support.errors import RunOutError, counted
from analyzer.support.limits import RUN_OUT_TOLERANCE


def bound_of_boxes(solutions: Sequence[Solution], boxes: int) -> float | None:
    """The most that running out could move any of the bets' values at a box. If that is too much, it refuses."""
    shoe, evaluations = solutions[0].shoe, [evaluation_of(each) for each in solutions]
    if shoe.infinite or (boxes == 1 and len(solutions) == 1):
        return solutions[0].run_out_bound
    by_bet = list(map(_most_by_seat, evaluations))
    held = np.min([each.arithmetic.by_kind @ each.model.needs.worth for each in evaluations], axis=0)
    # A kind is worth what the card that stands for it is, so pips mean nothing if its cards' values differ.
    is_by_value = all(
        len({card.value for card in kind}) == 1 for each in evaluations for kind in each.graph.table.kinds.members
    )

    def bound(hands: int) -> float:
        is_enough = np.asarray(_most_in_all(by_bet, hands) <= held)
        if is_enough.any() if is_by_value else is_enough[CARDS]:
            return 0.0
        # The bet that can take the most cards is followed, and the most that the others can take is set aside.
        place = int(np.argmax([_most_in_all([each], hands)[CARDS] for each in by_bet]))
        aside, longest = _most_in_all(by_bet[:place] + by_bet[place + 1 :], hands)[CARDS], evaluations[place]
        if hands > 1 and not plays_boxes_in_turn(longest.graph.table):
            return math.inf
        playing, counts = whole_round(longest)._replace(face_down=int(aside)), longest.arithmetic.by_kind.tolist()
        table = longest.graph.table
        (chance,) = (
            Exhaustion(longest.graph, playing, Remainders.whole(table, table.pools.add_up(counts)))
            .chances(hands)
            .values()
        )
        alone = max(each.run_out_bound or 0.0 for each in solutions)
        return alone + chance * max(range_of_results(each.model) for each in evaluations)

    if (found := bound(boxes)) <= RUN_OUT_TOLERANCE:
        return found or None
    fewer = next((hands for hands in range(boxes - 1, 0, -1) if bound(hands) <= RUN_OUT_TOLERANCE), 0)
    round_ = "these bets" if boxes == 1 else f"{boxes} hands"
    way_out = f", or play at most {counted(fewer, 'hand')}" if fewer else ""
    raise RunOutError(
        f"The shoe may run out: it holds {counted(int(held[CARDS]), 'card')}, which is too few to be sure of a "
        f"round of {round_}. Add cards to the shoe{way_out}."
    )


def _most_in_all(by_bet: Sequence[Mapping[str, Integers]], boxes: int) -> Integers:
    """By measure, where the bets share each seat's cards."""
    most = np.zeros(MEASURES, np.int64)
    for seat in {seat for each in by_bet for seat in each}:
        most += np.max([each[seat] for each in by_bet if seat in each], axis=0) * (boxes if seat == PLAYER else 1)
    return most


def _most_by_seat(evaluation: Evaluation) -> dict[str, Integers]:
    graph, table, counts = evaluation.graph, evaluation.graph.table, evaluation.arithmetic.by_kind
    seats = sorted({state.seat for state in table.states if isinstance(state, DealState | DealDownState)} | {PLAYER})
    worth, in_shoe, possible = evaluation.model.needs.worth, np.flatnonzero(counts), evaluation.possible
    highest, nothing = worth[in_shoe].max(axis=0), np.zeros((len(seats), worth.shape[1]), np.int64)

    _, excepted, actions = unpacked(evaluation.exceptions)
    in_split_hands = defaultdict(set)
    for number, action in zip(graph.nodes.state[excepted].tolist(), actions.tolist(), strict=True):
        in_split_hands[number].add(action)

    def at(seat: str, amounts: Integers) -> Integers:
        return np.asarray((np.array(seats) == seat)[:, None] * amounts[..., None, :])

    @cache
    def most(number: int) -> Integers:
        """By seat and measure. A face-down card counts as the highest until it is turned."""
        match state := table.states[number]:
            case DealState():
                dealt = at(state.seat, worth[in_shoe] - (highest if state.turned else 0))
                return np.asarray((np.array([most(state.next[kind]) for kind in in_shoe]) + dealt).max(axis=0))
            case DealDownState():
                return most(state.next[0]) + at(state.seat, highest)
            case ChooseState():
                nodes = slice(graph.nodes_of(number).start, graph.nodes_of(number).stop)
                chosen = {*evaluation.choices[nodes][possible[nodes]].tolist(), *in_split_hands[number]}
                following = [each for action, each in enumerate(state.next) if action in chosen]
            case SplitState():
                chosen = {graph.most_hands(evaluation.choices, node) for node in graph.nodes_of(number)}
                hands = max(2, min(max(chosen), int(counts[list(state.kinds)].sum())))
                one: Integers = np.max([most(start) for start in state.starts], axis=0)
                others = (hands - 1) * one[seats.index(PLAYER)] + (hands - 2) * worth[state.kinds[0]]
                return one + at(PLAYER, others)
            case TerminalState():
                following = [state.house]
            case PeekState() | HandsState() | OutcomeState():
                following = list(state.next)
            case _:
                assert_never(state)
        return np.asarray(np.max([most(each) for each in following] or [nothing], axis=0))

    return dict(zip(seats, most(table.root), strict=True))
