"""The moves that an evaluation's play makes, state by state, for `chance.py` to follow.

The play chooses by node, and the bound goes by state. So a state gets every move that any of its nodes makes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from analyzer.engines.shoe.exhaustion.chance import PlayByState
from analyzer.engines.shoe.kernels.arrays import CHOOSE, FREE, SPLIT
from analyzer.engines.shoe.kernels.exceptions import unpacked
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.cursor import Trail
from analyzer.engines.shoe.states.position import Position
from analyzer.engines.shoe.states.table import ChooseState, SplitState


def whole_round(evaluation: Evaluation) -> PlayByState:
    """The play behind the value of a round."""
    graph = evaluation.graph
    return PlayByState(graph.table.root, _moves_from(evaluation, [graph.root]))


def after_each_action(at: Position, evaluation: Evaluation, of_resplit: Evaluation | None) -> Iterator[PlayByState]:
    """The play behind each value that is given for one hand: after each action, each open offer, and a resplit."""
    for cursor in (at.trail.cursor, *at.offers):
        following: Sequence[int] = [cursor.state]
        if isinstance(state := cursor.now, ChooseState):
            following = state.next if state.wager is None else [state.wager]
        yield from (_playing_on(evaluation, at.trail._replace(cursor=cursor.at(each))) for each in following)
    if at.resplit and of_resplit:
        yield _playing_on(of_resplit, at.resplit.trail)


def every_action(evaluation: Evaluation) -> PlayByState:
    """The play behind a list of every unsplit hand's values: any action at all, but the evaluation's after a split."""
    graph = evaluation.graph
    splits = [node for state in graph.hand_edges for node in graph.nodes_of(state)]
    for split in splits:
        evaluation.lines_from(split)  # A split that loses is given its best play only once it is asked about.
    return PlayByState(graph.table.root, _moves_from(evaluation, splits), is_free_until_split=True)


def split_hand_choices(evaluation: Evaluation) -> defaultdict[int, list[tuple[int, int]]]:
    """By state: each node at which a split hand chooses otherwise than an unsplit one, with the action it takes."""
    choices = defaultdict[int, list[tuple[int, int]]](list)
    _, nodes, actions = unpacked(evaluation.exceptions)
    for node, action in zip(nodes.tolist(), actions.tolist(), strict=True):
        choices[int(evaluation.graph.nodes.state[node])].append((node, action))
    return choices


def _playing_on(evaluation: Evaluation, trail: Trail) -> PlayByState:
    node = evaluation.graph.find(trail.cursor.state, trail.removed)
    if isinstance(trail.cursor.now, SplitState):
        evaluation.lines_from(node)  # As in `every_action`.
    return PlayByState(trail.cursor.state, _moves_from(evaluation, [node]), len(trail.cursor.face_down), has_pair=True)


def _moves_from(evaluation: Evaluation, starts: Iterable[int]) -> dict[int, set[int]]:
    """By state: every move that the play makes from these nodes on, in split hands too."""
    graph, choices, moves = evaluation.graph, evaluation.choices, dict[int, set[int]]()
    nodes, possible, in_split_hands = graph.nodes, evaluation.possible, split_hand_choices(evaluation)
    is_reached = np.zeros(len(nodes.state), bool)
    is_reached[list(starts)] = True
    for state in nodes.order[::-1].tolist():
        first, end = nodes.first[state], nodes.first[state] + nodes.size[state]
        moves[state] = set()
        if not len(rows := np.flatnonzero(is_reached[first:end] & possible[first:end])):
            continue
        children = graph.children_of_state(state)
        if nodes.operation[state] == CHOOSE:
            taken = list(zip(rows.tolist(), choices[first + rows].tolist(), strict=True))
            taken += [(node - first, action) for node, action in in_split_hands[state] if is_reached[node]]
            for row, action in taken:
                for each in range(children.shape[1]) if action == FREE else [action]:
                    moves[state].add(each)
                    is_reached[children[row, each]] = True
            continue
        if nodes.operation[state] == SPLIT:
            moves[state] = {graph.most_hands(choices, first + row) for row in rows}
        is_reached[children[rows]] = True
    return moves
