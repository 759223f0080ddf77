"""Gathering endings into ladders: hands against one program that differ only in how many of one kind they hold."""

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Houses, Ladders, Nodes
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Flags, Indices, Integers


def ladders_of(nodes: Nodes, houses: Houses, endings: Integers, foot_of_multiset: Indices, tells: Flags) -> Ladders:
    """`foot_of_multiset` is the same for multisets that differ only in the programs' ladder kind.

    `tells` is by state and class: whether an ending pays otherwise for that class than for class 0.
    """
    kind, multiset = houses.ladder_kind[0], nodes.multiset[endings]
    program = nodes.program[nodes.state[endings]].astype(np.int64)
    copies = nodes.multisets[kind, multiset].astype(np.int64)
    key = program * len(foot_of_multiset) + foot_of_multiset[multiset]

    # The ending with the fewest copies is a ladder's foot, and that with the most is its top.
    by_ladder = np.argsort(key * 256 + copies)
    is_foot = np.diff(key[by_ladder], prepend=-1) != 0
    feet, tops = by_ladder[is_foot], by_ladder[np.roll(is_foot, -1)]
    ladder = np.empty(len(endings), np.int64)
    ladder[by_ladder] = np.cumsum(is_foot) - 1
    height = copies[tops] - copies[feet] + 1

    # A batch costs what its tallest ladder does, so those of a height go together, and among them those of a state.
    in_batches = np.lexsort((nodes.state[endings[feet]], -height, program[feet]))
    programs = program[feet[in_batches]]
    lane = (np.arange(len(feet)) - programs.searchsorted(programs)) % LANES
    column = np.empty(len(feet), np.int64)
    column[in_batches] = (np.cumsum(lane == 0) - 1) * LANES + lane
    leaders = in_batches[lane == 0]
    gone = np.zeros((len(nodes.multisets), len(leaders) * LANES), np.uint8)
    gone[:, column] = nodes.multisets[:, multiset[feet]]

    rung_start = np.append(0, np.cumsum(height[leaders]))
    rung = rung_start[column[ladder] // LANES] + copies - copies[feet[ladder]]
    by_rung = np.argsort(rung, kind="stable")  # Within a rung, the nodes of a state stay together.
    rungs, states = rung[by_rung], nodes.state[endings[by_rung]]
    groups = np.flatnonzero((np.diff(rungs, prepend=-1) != 0) | (np.diff(states, prepend=-1) != 0))
    rung_wants = np.zeros((rung_start[-1], tells.shape[1]), bool)
    np.logical_or.at(rung_wants, rungs[groups], tells[states[groups]])
    return Ladders(
        program=program[feet[leaders]].astype(np.int32),
        gone=gone,
        batch_wants=np.logical_or.reduceat(rung_wants, rung_start[:-1]),
        rung_start=rung_start.astype(np.int32),
        rung_wants=rung_wants,
        group_start=rungs[groups].searchsorted(np.arange(rung_start[-1] + 1)).astype(np.int32),
        state=states[groups],
        ending_start=np.append(groups, len(endings)).astype(np.int32),
        endings=endings[by_rung].astype(np.int32),
        lane=(column[ladder[by_rung]] % LANES).astype(np.uint8),
        tallest=int(height.max(initial=0)),
    )
