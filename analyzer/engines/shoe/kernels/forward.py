"""Forward passes: in how many orders of the cards a strategy reaches each node."""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import CHOOSE, NULL, SPLIT, SUM, Columns, DealerPolynomials, Nodes
from analyzer.jit.compiler import helper, inlined, kernel, leaf
from analyzer.jit.lanes import LANES, add, highest_bit, load, store, unsigned
from analyzer.support.arrays import Choices, Floats, Indices, Integers


class Frontier(NamedTuple):
    """The nodes that have been reached. Few are, so each is given its row of lanes in `paths` only then."""

    waiting: Integers  # a bit for each node that has yet to be followed
    row_of: Indices  # by node
    paths: Floats
    found: Indices  # the endings and splits


class Cutoff(NamedTuple):
    """Which lines are too unlikely to follow. Those to a node weigh at most its weight times paths @ decay."""

    weights: Floats  # by multiset
    decay: Floats
    least: float  # 0 to follow every line


_kept = threading.local()


def frontier_for(nodes: Nodes) -> Frontier:
    """This thread's own. It is kept, since the first touch of new memory costs more than the pass does."""
    size = len(nodes.state)
    if not hasattr(_kept, "frontier") or len(_kept.frontier.row_of) < size:
        waiting, paths = np.zeros(size // 64 + 1, np.int64), np.empty((size + 3) * LANES)
        aligned = paths[-paths.ctypes.data // 8 % 8 :]
        _kept.frontier = Frontier(waiting, np.empty(size, np.int32), aligned, np.empty(size, np.int32))
    frontier: Frontier = _kept.frontier
    return frontier


@inlined
def first_edge(nodes: Nodes, node: int) -> int:
    state = unsigned(nodes.state[unsigned(node)])
    return int(nodes.edge_start[state] + (node - nodes.first[state]) * nodes.width[state])


@inlined
def share_of(nodes: Nodes, shares: Floats, edge: int) -> float:
    """The chance of an edge's marks, given those of its node. `shares` has it for the fine edges, which come last."""
    suited = edge - (len(nodes.edges) - len(shares))
    return float(shares[unsigned(suited)] if suited >= 0 else 1.0)


@leaf
def _arrive(frontier: Frontier, free: int, node: int, paths: Any) -> int:
    """Add to a node's paths, giving it the `free` row if it has none. Returns the row that is free then, cleared."""
    word, bit = unsigned(node >> 6), 1 << (node & 63)
    is_new = frontier.waiting[word] & bit == 0
    frontier.waiting[word] |= bit
    known = frontier.row_of[unsigned(node)]
    row = frontier.row_of[unsigned(node)] = free if is_new else known
    store(frontier.paths, row, add(load(frontier.paths, row), paths))
    free = free + LANES if is_new else free
    store(frontier.paths, free, 0.0)
    return free


@leaf
def _most_weight(nodes: Nodes, frontier: Frontier, cutoff: Cutoff, node: int) -> float:
    row, paths = unsigned(frontier.row_of[unsigned(node)]), 0.0
    for term in range(unsigned(len(cutoff.decay))):
        paths += math.fabs(frontier.paths[row + term]) * cutoff.decay[term]
    return float(paths * cutoff.weights[unsigned(nodes.multiset[unsigned(node)])])


@leaf
def _follow(
    nodes: Nodes, choices: Choices, frontier: Frontier, cutoff: Cutoff, free: int, last: int
) -> tuple[int, float]:
    """Follow the waiting nodes from `last` down. Returns how many were found, and the most that those dropped weigh."""
    waiting, count, dropped = frontier.waiting, 0, 0.0
    for word in range(last >> 6, -1, -1):
        while waiting[unsigned(word)]:
            bit = highest_bit(waiting[unsigned(word)])
            waiting[unsigned(word)] ^= 1 << bit
            node = 64 * word + bit
            if node == NULL:
                continue
            weight = _most_weight(nodes, frontier, cutoff, node) if cutoff.least else 0.0
            if weight < cutoff.least:
                dropped += weight
                continue
            state = unsigned(nodes.state[unsigned(node)])
            if nodes.operation[state] != CHOOSE and nodes.operation[state] != SUM:
                frontier.found[count] = node
                count += 1
                continue
            paths = load(frontier.paths, frontier.row_of[unsigned(node)])
            edge, width = nodes.edge_start[state] + (node - nodes.first[state]) * nodes.width[state], nodes.width[state]
            if nodes.operation[state] == CHOOSE:
                edge, width = edge + choices[unsigned(node)], 1
            for place in range(unsigned(edge), unsigned(edge + width)):
                if nodes.edges[place] != NULL:
                    free = _arrive(frontier, free, nodes.edges[place], paths)
    return count, dropped


@helper
def reach_likely(
    nodes: Nodes, choices: Choices, sources: Indices, weights: Floats, frontier: Frontier, cutoff: Cutoff
) -> tuple[Indices, Floats, float]:
    """As `reach`, without the lines below the cutoff; and the most that those weigh."""
    store(frontier.paths, 0, 0.0)
    free, last, start, terms = 0, 0, np.zeros(LANES), weights.shape[1]
    for index in range(len(sources)):
        for term in range(terms):
            start[term] = weights[index, term]
        free, last = _arrive(frontier, free, sources[index], load(start, 0)), max(last, sources[index])
    count, dropped = _follow(nodes, choices, frontier, cutoff, free, last)
    finals, paths = np.empty(count, np.int32), np.empty((count, terms))
    for index in range(unsigned(count)):
        finals[index] = frontier.found[index]
        row = unsigned(frontier.row_of[unsigned(finals[index])])
        for term in range(unsigned(terms)):
            paths[index, term] = frontier.paths[row + term]
    return finals, paths, dropped


@kernel
def reach(
    nodes: Nodes, choices: Choices, sources: Indices, weights: Floats, frontier: Frontier
) -> tuple[Indices, Floats]:
    """The endings and splits that `sources` lead to, last node first, and the paths to each.

    Each source starts with its row of `weights`, so a row of paths is as wide as that, which is LANES at most.
    """
    nothing = np.empty(0)
    finals, paths, _ = reach_likely(nodes, choices, sources, weights, frontier, Cutoff(nothing, nothing, 0.0))
    return finals, paths


@helper
def _has_paths(paths: Floats, rung: int) -> bool:
    for row in range(len(paths)):  # noqa: SIM110 (numba has no generator expressions)
        if paths[row, rung] != 0:
            return True
    return False


@helper
def columns_of(
    nodes: Nodes, houses: DealerPolynomials, endings: Indices, paths: Floats, kind: int
) -> tuple[Indices, Columns]:
    """A column for each ending, which counts paths[ending, a] times with a more cards of `kind` gone; and its state."""
    lowest, end = 0, paths.shape[1]
    while end > 1 and not _has_paths(paths, end - 1):
        end -= 1
    while lowest < end - 1 and not _has_paths(paths, lowest):
        lowest += 1
    count, kinds = len(endings), len(nodes.multisets)
    states = np.empty(count, np.int32)
    columns = Columns(
        polynomial=np.empty(count, np.int32),
        rungs=np.empty(count, np.int32),
        removed=np.zeros((kinds, count + LANES), np.uint8),
        paths=np.zeros((end - lowest, count + LANES)),
    )
    multiset = np.empty(count, np.int32)
    for column in range(unsigned(count)):
        node = unsigned(endings[column])
        states[column], multiset[column] = nodes.state[node], nodes.multiset[node]
        columns.polynomial[column] = nodes.polynomial[unsigned(nodes.state[node])] + houses.along[kind]
        columns.rungs[column] = end - lowest
    for row in range(unsigned(kinds)):
        more = lowest if row == kind else 0
        for column in range(unsigned(count)):
            columns.removed[row, column] = nodes.multisets[row, unsigned(multiset[column])] + more
    for rung in range(unsigned(end - lowest)):
        for column in range(unsigned(count)):
            columns.paths[rung, column] = paths[column, unsigned(lowest) + rung]
    return states, columns


@kernel
def lay_out(
    nodes: Nodes, houses: DealerPolynomials, endings: Indices, paths: Floats, kind: int
) -> tuple[Indices, Columns]:
    """`columns_of`, for Python."""
    return columns_of(nodes, houses, endings, paths, kind)


@kernel
def count_paths(nodes: Nodes, choices: Choices, paths: Floats, stray: float) -> None:
    """Carry `paths` down to every decision and split. An action that is not chosen counts `stray` times."""
    for state in nodes.order[::-1]:
        width, operation = nodes.width[state], nodes.operation[state]
        if operation == SPLIT:
            continue
        for index in range(nodes.size[state]):
            node, edge = nodes.first[state] + index, nodes.edge_start[state] + index * width
            for action in range(width if paths[node] else 0):
                factor = stray if operation == CHOOSE and choices[node] != action else 1.0
                paths[nodes.edges[edge + action]] += paths[node] * factor


@kernel
def add_advantages(nodes: Nodes, values: Floats, weights: Floats, paths: Floats, totals: Floats) -> None:
    """By state: what each action would add to the round's value and, last, the weight of its hands."""
    for state in nodes.order:
        if nodes.operation[state] != CHOOSE:
            continue
        width = nodes.width[state]
        for index in range(nodes.size[state]):
            node, edge = nodes.first[state] + index, nodes.edge_start[state] + index * width
            if paths[node]:
                totals[state, -1] += paths[node] * weights[nodes.multiset[node]]
                for action in range(width):
                    totals[state, action] += paths[node] * (values[nodes.edges[edge + action]] - values[node])
