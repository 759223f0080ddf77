"""Gathering endings into ladders: hands against one program that differ only in how many of one kind they hold."""

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Batches, DealerPolynomials, Nodes
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Flags, Indices, Integers


def batches_of(
    nodes: Nodes, houses: DealerPolynomials, endings: Integers, foot_of_multiset: Indices, tells: Flags
) -> Batches:
    """`foot_of_multiset` is the same for multisets that differ only in the programs' ladder kind.

    `tells` is by state and class: whether an ending pays otherwise for that class than for class 0.
    """
    kind, multiset = houses.batch_kind[0], nodes.multiset[endings]
    polynomial = nodes.polynomial[nodes.state[endings]].astype(np.int64)
    copies = nodes.multisets[kind, multiset].astype(np.int64)
    key = polynomial * len(foot_of_multiset) + foot_of_multiset[multiset]

    # The ending with the fewest copies is a ladder's foot, and that with the most is its top.
    by_batch = np.argsort(key * 256 + copies)
    is_foot = np.diff(key[by_batch], prepend=-1) != 0
    feet, tops = by_batch[is_foot], by_batch[np.roll(is_foot, -1)]
    batch = np.empty(len(endings), np.int64)
    batch[by_batch] = np.cumsum(is_foot) - 1
    height = copies[tops] - copies[feet] + 1

    # A batch costs what its tallest ladder does, so those of a height go together, and among them those of a state.
    in_batches = np.lexsort((nodes.state[endings[feet]], -height, polynomial[feet]))
    polynomials = polynomial[feet[in_batches]]
    lane = (np.arange(len(feet)) - polynomials.searchsorted(polynomials)) % LANES
    column = np.empty(len(feet), np.int64)
    column[in_batches] = (np.cumsum(lane == 0) - 1) * LANES + lane
    leaders = in_batches[lane == 0]
    removed = np.zeros((len(nodes.multisets), len(leaders) * LANES), np.uint8)
    removed[:, column] = nodes.multisets[:, multiset[feet]]

    rung_start = np.append(0, np.cumsum(height[leaders]))
    rung = rung_start[column[batch] // LANES] + copies - copies[feet[batch]]
    by_rung = np.argsort(rung, kind="stable")  # Within a rung, the nodes of a state stay together.
    rungs, states = rung[by_rung], nodes.state[endings[by_rung]]
    groups = np.flatnonzero((np.diff(rungs, prepend=-1) != 0) | (np.diff(states, prepend=-1) != 0))
    rung_wants = np.zeros((rung_start[-1], tells.shape[1]), bool)
    np.logical_or.at(rung_wants, rungs[groups], tells[states[groups]])
    return Batches(
        polynomial=polynomial[feet[leaders]].astype(np.int32),
        removed=removed,
        batch_wants=np.logical_or.reduceat(rung_wants, rung_start[:-1]),
        rung_start=rung_start.astype(np.int32),
        rung_wants=rung_wants,
        group_start=rungs[groups].searchsorted(np.arange(rung_start[-1] + 1)).astype(np.int32),
        state=states[groups],
        ending_start=np.append(groups, len(endings)).astype(np.int32),
        endings=endings[by_rung].astype(np.int32),
        lane=(column[batch[by_rung]] % LANES).astype(np.uint8),
        tallest=int(height.max(initial=0)),
    )
