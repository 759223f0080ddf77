"""How two hands of one round are settled together. A variance needs no more than that."""

from typing import NamedTuple

import numpy as np

from analyzer.errors import GameError
from analyzer.solver import splits
from analyzer.solver.building.multisets import Digits
from analyzer.solver.evaluation import Evaluation
from analyzer.solver.following import reach_from
from analyzer.solver.graph import JointHouse
from analyzer.solver.kernels.arrays import Columns, Floats, Indices, Integers
from analyzer.solver.kernels.lanes import LANES
from analyzer.solver.kernels.pairs import joint_cards, pair_up
from analyzer.solver.weighing import Lines, Sums
from analyzer.table.states import VOID


def split_pairs(evaluation: Evaluation, split: int, most: int, paths: float) -> Sums:
    """The weight of pairs of a split's hands, by two settlements (in either order) that are not the base."""
    graph = evaluation.graph
    kind = int(graph.nodes.split_kind[graph.nodes.state[split]])
    pair_card = np.eye(graph.table.kinds.value, dtype=np.int64)[kind]
    shared = graph.cards_gone(split) - 2 * pair_card
    seen = shared + graph.split_method.other_cards_seen * pair_card
    hands = _Hands(graph.split_hands(split)[: splits.NO_HAND], seen, shared)
    return _pairs(evaluation, split, hands, paths * splits.pair_weights(most), kind)


def fork_pairs(evaluation: Evaluation, fork: int) -> Sums:
    """As `split_pairs`, for two hands that start at a fork."""
    graph = evaluation.graph
    shared = graph.cards_gone(fork).astype(np.int64)
    hands = _Hands(graph.children(fork), shared, shared)
    return _pairs(evaluation, fork, hands, np.ones((1, 1, 1)), int(graph.houses.ladder_kind[0]))


class _Hands(NamedTuple):
    #: The node of each kind of hand.
    starts: Indices
    #: The cards that a hand's node counts as gone besides its own, and those of them that neither hand holds.
    seen: Integers
    shared: Integers


def _pairs(evaluation: Evaluation, node: int, hands: _Hands, weights: Floats, kind: int) -> Sums:
    graph, nodes, pays = evaluation.graph, evaluation.graph.nodes, len(evaluation.model.nets)
    # The first hand is often no different from the others.
    sources, source_of = np.unique(hands.starts, return_inverse=True)
    merge = np.eye(len(sources))[source_of]
    weights = np.einsum("ia,jb,ijt->abt", merge, merge, weights)
    weights = np.ascontiguousarray(weights[:, :, : 1 + np.flatnonzero(weights.any(axis=(0, 1))).max(initial=0)])
    endings, paths = reach_from(graph, evaluation.choices, sources, np.eye(len(sources)))
    possible = evaluation.weights[nodes.multiset[endings]] != 0
    endings, paths = endings[possible], paths[possible]
    if not len(endings):
        return evaluation.weigher.nothing(pays * pays)

    own = (nodes.multisets[:, nodes.multiset[endings]] - hands.seen[:, None]).astype(np.uint8, order="C")
    digits = Digits(2 * own.max(axis=1).astype(np.int64))
    if digits.key_type is not np.int64 or np.abs(paths).sum() ** 2 * np.abs(weights).sum() >= 2**52:
        raise GameError("The bet's hands have too many endings to take in pairs.")
    states = nodes.state[endings]
    bounds = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
    joint = pair_up(digits.keys(own.T), bounds, paths, weights)

    house, count = graph.joint_houses[int(nodes.state[node])], len(joint.slots)
    columns = Columns(
        program=np.full(count, house.program + graph.houses.along[kind], np.int32),
        rungs=np.full(count, weights.shape[2], np.int32),
        gone=joint_cards(joint, own, hands.shared),
        paths=np.zeros((weights.shape[2], count + LANES)),
    )
    columns.paths[:, :count] = joint.sums.T
    targets = _targets(house, states[bounds[:-1]], graph.base, pays)
    return evaluation.weigher.add_up(graph.houses, Lines(columns, joint.slots, targets), pays * pays)


def _targets(house: JointHouse, states: Indices, base: int, pays: int) -> Indices:
    paid = np.array([house.pays[state] for state in states])
    counted = (paid != VOID) & (paid != base)
    targets = np.where(counted[:, None] & counted[None], paid[:, None] * pays + paid[None], -1)
    return targets.reshape(-1, paid.shape[1]).astype(np.int32)
