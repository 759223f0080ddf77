"""How two hands of one round are settled together. A variance needs no more than that.

Each hand is followed alone to its terminal nodes. Every two of those are then put together, and settled against one
dealer in the shoe that lacks the cards of both.
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.building.multisets import Digits
from analyzer.engines.shoe.graph import SharedPolynomial
from analyzer.engines.shoe.kernels.arrays import NO_HAND, Columns
from analyzer.engines.shoe.kernels.pairs import joint_cards, pair_up
from analyzer.engines.shoe.solver.arithmetic import Lines, Sums
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.solver.forward_pass import Splits, reach_each
from analyzer.engines.shoe.solver.suited import Weights
from analyzer.engines.shoe.splits.coefficients import pair_coefficients
from analyzer.engines.shoe.states.table import VOID
from analyzer.engines.shoe.variance.suited_pairs import suited_pairs
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Choices, Flags, Floats, Indices, Integers
from analyzer.support.errors import GameError


class PairedHands(NamedTuple):
    """The hands that are to be taken in pairs."""

    #: The nodes that they are played from.
    starts: Indices
    #: By pool: the cards that a hand's node counts as removed besides the hand's own.
    seen: Integers
    #: By pool: those of the `seen` cards that neither hand holds, such as the up card.
    shared: Integers
    #: The choices by which the hands are played, each with how many of the starts, in turn, go by it.
    ways: list[tuple[Choices, int]]


class Paired(NamedTuple):
    """A column for each set of cards that two hands can end with, and each two states that they can end in.

    The columns' dealer polynomials are left for the caller to fill in.
    """

    columns: Columns
    #: By column: one state's place in `states`, times their number, plus the other's.
    slots: Indices
    states: Indices


def split_pairs(evaluation: Evaluation, group: Splits, most: int) -> Sums:
    """By two settlements other than the base, in either order: the mean number of pairs of hands that get them.

    The hands are those of the splits in `group`, made to `most` hands at most.
    """
    hands, coefficients, kind = hands_of_split(evaluation, group, most)
    parts = (
        _add_up_pairs(evaluation, int(group.nodes[0]), paired(evaluation, hands, part), kind).times(scale * group.scale)
        for part, scale in coefficients.parts()
    )
    return reduce(Sums.plus, parts)


def hands_of_split(evaluation: Evaluation, group: Splits, most: int) -> tuple[PairedHands, Weights, int]:
    """The hands of these splits, their coefficients in pairs, and the pool of the pair card.

    The coefficients are by two starts, and by 0, 1, 2... more pair cards removed.
    """
    graph, split = evaluation.graph, int(group.nodes[0])
    kind = int(graph.nodes.split_kind[graph.nodes.state[split]])
    pair_card = np.eye(len(graph.table.pools.members), dtype=np.int64)[kind]
    shared = graph.cards_removed(split) - 2 * pair_card
    seen = shared + graph.other_cards_seen * pair_card
    ways = evaluation.forward_pass.ways_of_playing(group)
    if evaluation.suited is not None and split >= evaluation.suited.suits_seen.first_node:
        starts, coefficients = suited_pairs(evaluation.suited, ways, group, pair_coefficients(most))
    else:
        by_way = [(graph.hands_of_edges(split) * is_played_so)[:, :NO_HAND] for _, is_played_so in ways]
        starts = [graph.children(split)[each.any(axis=1)] for each in by_way]
        hands = np.concatenate([each[each.any(axis=1)] for each in by_way])
        coefficients = Weights(group.paths[0] * np.einsum("ai,bj,ijt->abt", hands, hands, pair_coefficients(most)))
    played = [(choices, len(some)) for (choices, _), some in zip(ways, starts, strict=True)]
    return PairedHands(np.concatenate(starts), seen, shared, played), coefficients, kind


def _terminals(evaluation: Evaluation, hands: PairedHands) -> tuple[Indices, Floats]:
    """The terminal nodes of these hands that the shoe can deal, last first, and the paths to each from each start."""
    starts, batches = hands.starts, list[tuple[Indices, Floats]]()
    for choices, count in hands.ways:
        batches += reach_each(evaluation.graph, choices, starts[:count])
        starts = starts[count:]
    terminals = np.unique(np.concatenate([np.zeros(0, np.int32), *(found for found, _ in batches)]))
    paths, first = np.zeros((len(terminals), len(hands.starts))), 0
    for found, some in batches:
        paths[terminals.searchsorted(found), first : first + some.shape[1]] = some
        first += some.shape[1]
    possible = np.flatnonzero(evaluation.weights[evaluation.graph.nodes.multiset[terminals]])[::-1]
    return terminals[possible], paths[possible]


def _one_of_every_pair(coefficients: Floats) -> Flags:
    """By start: a set that holds at least one of every two starts whose coefficients are not all 0, and few others."""
    count_together = np.asarray((coefficients != 0).any(axis=2) | (coefficients != 0).any(axis=2).T)
    chosen = count_together.diagonal()
    return np.asarray(chosen | count_together[:, ~chosen].any(axis=1))


def paired(
    evaluation: Evaluation, hands: PairedHands, coefficients: Floats, most_cells: float = math.inf
) -> Paired | None:
    """Put every two terminal nodes of these hands together. `coefficients` is as `hands_of_split` gives them.

    Returns None if every hand pays the base settlement. It refuses if pairs * kinds of card would pass `most_cells`.
    """
    nodes = evaluation.graph.nodes
    coefficients = np.ascontiguousarray(
        coefficients[:, :, : 1 + np.flatnonzero(coefficients.any(axis=(0, 1))).max(initial=0)]
    )
    terminals, paths = _terminals(evaluation, hands)
    if not len(terminals):
        return None

    own = (nodes.multisets[:, nodes.multiset[terminals]] - hands.seen[:, None]).astype(np.uint8, order="C")
    digits, orders = Digits(2 * own.max(axis=1).astype(np.int64)), paths.sum(axis=0)
    is_too_large = digits.key_type is not np.int64 or len(terminals) ** 2 / 2 * len(own) > most_cells
    outgrows_a_double = orders @ np.abs(coefficients).sum(axis=2) @ orders >= 2**52  # Paths are counted in doubles.
    if is_too_large or outgrows_a_double:
        raise GameError("The bet's hands have too many endings to take in pairs.")
    states = nodes.state[terminals]
    bounds = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
    is_needed = np.asarray(paths[:, _one_of_every_pair(coefficients)].any(axis=1))
    joint = pair_up(digits.keys(own.T), bounds, paths, coefficients, is_needed)

    count = len(joint.slots)
    columns = Columns(
        polynomial=np.zeros(count, np.int32),
        members=np.full(count, coefficients.shape[2], np.int32),
        removed=joint_cards(joint, own, hands.shared),
        paths=np.zeros((coefficients.shape[2], count + LANES)),
    )
    columns.paths[:, :count] = joint.sums.T
    return Paired(columns, joint.slots, states[bounds[:-1]])


def _add_up_pairs(evaluation: Evaluation, split: int, pairs: Paired | None, kind: int) -> Sums:
    """Settle a split's pairs of hands against the dealer, giving the sums that `split_pairs` describes."""
    graph, pays = evaluation.graph, len(evaluation.model.nets)
    if pairs is None:
        return evaluation.arithmetic.nothing(pays * pays)
    shared = graph.shared_polynomials[int(graph.nodes.state[split])]
    pairs.columns.polynomial[:] = shared.polynomial + graph.polynomials.along[kind]
    lines = Lines(pairs.columns, pairs.slots, _targets(shared, pairs.states, graph.base, pays))
    return evaluation.arithmetic.add_up(graph.polynomials, lines, pays * pays, is_bounded=evaluation.suited is None)


def _targets(shared: SharedPolynomial, states: Indices, base: int, pays: int) -> Indices:
    """By slot and class of the dealer's outcomes: the total for the two settlements, or -1 if either is not counted."""
    paid = np.array([shared.pays[state] for state in states])
    counted = (paid != VOID) & (paid != base)
    targets = np.where(counted[:, None] & counted[None], paid[:, None] * pays + paid[None], -1)
    return targets.reshape(-1, paid.shape[1]).astype(np.int32)
