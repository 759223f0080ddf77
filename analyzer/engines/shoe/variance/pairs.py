"""How two hands of one round are settled together. A variance needs no more than that."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe import splits
from analyzer.engines.shoe.arithmetic import Lines, Sums
from analyzer.engines.shoe.building.multisets import Digits
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.forward_pass import Splits, reach_each
from analyzer.engines.shoe.graph import JointHouse
from analyzer.engines.shoe.kernels.arrays import Columns
from analyzer.engines.shoe.kernels.pairs import joint_cards, pair_up
from analyzer.engines.shoe.states.states import VOID
from analyzer.engines.shoe.suited import Weights
from analyzer.engines.shoe.variance.marked_pairs import marked_pairs
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Choices, Flags, Floats, Indices, Integers
from analyzer.support.errors import GameError


class Hands(NamedTuple):
    #: The node of each kind of hand.
    starts: Indices
    #: The cards that a hand's node counts as gone besides its own, and those of them that neither hand holds.
    seen: Integers
    shared: Integers
    #: Each way in which the hands are played, with how many of the starts in turn are played so.
    ways: list[tuple[Choices, int]]


class Paired(NamedTuple):
    """A column for each set of cards that two hands can end with, kept apart by their states. It has no programs."""

    columns: Columns
    #: By column: one state's place in `states`, times their number, plus the other's.
    slots: Indices
    states: Indices


def split_pairs(evaluation: Evaluation, group: Splits, most: int) -> Sums:
    """The weight of pairs of a split's hands, by two settlements (in either order) that are not the base."""
    hands, weights, kind = hands_of_split(evaluation, group, most)
    parts = (
        _weigh(evaluation, int(group.nodes[0]), paired(evaluation, hands, part), kind).times(scale * group.scale)
        for part, scale in weights.parts()
    )
    return reduce(Sums.plus, parts)


def hands_of_split(evaluation: Evaluation, group: Splits, most: int) -> tuple[Hands, Weights, int]:
    """Its kinds of hand, what each two count for with 0, 1, 2... more pair cards gone, and the pair's pool."""
    graph, split = evaluation.graph, int(group.nodes[0])
    kind = int(graph.nodes.split_kind[graph.nodes.state[split]])
    pair_card = np.eye(len(graph.table.pools.members), dtype=np.int64)[kind]
    shared = graph.cards_removed(split) - 2 * pair_card
    seen = shared + graph.other_cards_seen * pair_card
    ways = evaluation.forward_pass.ways_of_playing(group)
    if evaluation.suited is not None and split >= evaluation.suited.suits_seen.first_node:
        starts, weights = marked_pairs(evaluation.suited, ways, group, splits.pair_weights(most))
    else:
        by_way = [(graph.hands_of_edges(split) * is_played_so)[:, : splits.NO_HAND] for _, is_played_so in ways]
        starts = [graph.children(split)[each.any(axis=1)] for each in by_way]
        hands = np.concatenate([each[each.any(axis=1)] for each in by_way])
        weights = Weights(group.paths[0] * np.einsum("ai,bj,ijt->abt", hands, hands, splits.pair_weights(most)))
    played = [(choices, len(some)) for (choices, _), some in zip(ways, starts, strict=True)]
    return Hands(np.concatenate(starts), seen, shared, played), weights, kind


def _endings(evaluation: Evaluation, hands: Hands) -> tuple[Indices, Floats]:
    """Those that the shoe can deal, last first, and the paths to each from each start."""
    starts, batches = hands.starts, list[tuple[Indices, Floats]]()
    for choices, count in hands.ways:
        batches += reach_each(evaluation.graph, choices, starts[:count])
        starts = starts[count:]
    endings = np.unique(np.concatenate([np.zeros(0, np.int32), *(found for found, _ in batches)]))
    paths, first = np.zeros((len(endings), len(hands.starts))), 0
    for found, some in batches:
        paths[endings.searchsorted(found), first : first + some.shape[1]] = some
        first += some.shape[1]
    possible = np.flatnonzero(evaluation.weights[evaluation.graph.nodes.multiset[endings]])[::-1]
    return endings[possible], paths[possible]


def _one_of_every_pair(weights: Floats) -> Flags:
    """By kind of hand: some that include one of every two that count together, and if possible few."""
    counts = np.asarray((weights != 0).any(axis=2) | (weights != 0).any(axis=2).T)
    chosen = counts.diagonal()
    return np.asarray(chosen | counts[:, ~chosen].any(axis=1))


def paired(evaluation: Evaluation, hands: Hands, weights: Floats, most_cells: float = math.inf) -> Paired | None:
    """None if every hand pays the base settlement. `most_cells` limits the pairs times the kinds of card."""
    nodes = evaluation.graph.nodes
    weights = np.ascontiguousarray(weights[:, :, : 1 + np.flatnonzero(weights.any(axis=(0, 1))).max(initial=0)])
    endings, paths = _endings(evaluation, hands)
    if not len(endings):
        return None

    own = (nodes.multisets[:, nodes.multiset[endings]] - hands.seen[:, None]).astype(np.uint8, order="C")
    digits, orders = Digits(2 * own.max(axis=1).astype(np.int64)), paths.sum(axis=0)
    is_too_large = digits.key_type is not np.int64 or len(endings) ** 2 / 2 * len(own) > most_cells
    if is_too_large or orders @ np.abs(weights).sum(axis=2) @ orders >= 2**52:
        raise GameError("The bet's hands have too many endings to take in pairs.")
    states = nodes.state[endings]
    bounds = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
    counts = np.asarray(paths[:, _one_of_every_pair(weights)].any(axis=1))
    joint = pair_up(digits.keys(own.T), bounds, paths, weights, counts)

    count = len(joint.slots)
    columns = Columns(
        polynomial=np.zeros(count, np.int32),
        rungs=np.full(count, weights.shape[2], np.int32),
        removed=joint_cards(joint, own, hands.shared),
        paths=np.zeros((weights.shape[2], count + LANES)),
    )
    columns.paths[:, :count] = joint.sums.T
    return Paired(columns, joint.slots, states[bounds[:-1]])


def _weigh(evaluation: Evaluation, split: int, pairs: Paired | None, kind: int) -> Sums:
    graph, pays = evaluation.graph, len(evaluation.model.nets)
    if pairs is None:
        return evaluation.arithmetic.nothing(pays * pays)
    house = graph.joint_houses[int(graph.nodes.state[split])]
    pairs.columns.polynomial[:] = house.polynomial + graph.houses.along[kind]
    lines = Lines(pairs.columns, pairs.slots, _targets(house, pairs.states, graph.base, pays))
    return evaluation.arithmetic.add_up(graph.houses, lines, pays * pays, is_bounded=evaluation.suited is None)


def _targets(house: JointHouse, states: Indices, base: int, pays: int) -> Indices:
    paid = np.array([house.pays[state] for state in states])
    counted = (paid != VOID) & (paid != base)
    targets = np.where(counted[:, None] & counted[None], paid[:, None] * pays + paid[None], -1)
    return targets.reshape(-1, paid.shape[1]).astype(np.int32)
