"""Forward passes: in how many orders of the cards a strategy reaches each node."""

from typing import Any, NamedTuple

import numpy as np

from analyzer.solver.kernels.arrays import (
    CHOOSE,
    NULL,
    SPLIT,
    SUM,
    Choices,
    Columns,
    Floats,
    Houses,
    Indices,
    Integers,
    Nodes,
)
from analyzer.solver.kernels.compiler import helper, kernel, leaf
from analyzer.solver.kernels.house import lane_rows
from analyzer.solver.kernels.lanes import LANES, add, highest_bit, load, store, unsigned


class _Frontier(NamedTuple):
    """The nodes that have been reached. Few are, so each is given its row of lanes in `paths` only then."""

    waiting: Integers  # a bit for each node that has yet to be followed
    row_of: Indices  # by node
    paths: Floats


@leaf
def _arrive(frontier: _Frontier, free: int, node: int, paths: Any) -> int:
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
def _follow(nodes: Nodes, choices: Choices, frontier: _Frontier, free: int, found: Indices) -> int:
    """Follow the waiting nodes, last first, and list the endings and splits. Returns how many those are."""
    waiting, count = frontier.waiting, 0
    for word in range(len(waiting) - 1, -1, -1):
        while waiting[unsigned(word)]:
            bit = highest_bit(waiting[unsigned(word)])
            waiting[unsigned(word)] ^= 1 << bit
            node = 64 * word + bit
            state = unsigned(nodes.state[unsigned(node)])
            if nodes.operation[state] != CHOOSE and nodes.operation[state] != SUM:
                if node != NULL:
                    found[count] = node
                    count += 1
                continue
            paths = load(frontier.paths, frontier.row_of[unsigned(node)])
            edge, width = nodes.edge_start[state] + (node - nodes.first[state]) * nodes.width[state], nodes.width[state]
            if nodes.operation[state] == CHOOSE:
                edge, width = edge + choices[unsigned(node)], 1
            for place in range(unsigned(edge), unsigned(edge + width)):
                free = _arrive(frontier, free, nodes.edges[place], paths)
    return count


@kernel
def reach(nodes: Nodes, choices: Choices, sources: Indices, weights: Floats) -> tuple[Indices, Floats]:
    """The endings and splits that `sources` lead to, last node first, and the paths to each.

    Each source starts with its row of `weights`, so a row of paths is as wide as that, which is LANES at most.
    """
    size, terms = 1, weights.shape[1]
    for source in sources:
        size = max(size, source + 1)
    frontier = _Frontier(np.zeros(size // 64 + 1, np.int64), np.empty(size, np.int32), lane_rows(size + 1))
    store(frontier.paths, 0, 0.0)
    free, start = 0, np.zeros(LANES)
    for index in range(len(sources)):
        for term in range(terms):
            start[term] = weights[index, term]
        free = _arrive(frontier, free, sources[index], load(start, 0))
    found = np.empty(size, np.int32)
    count = _follow(nodes, choices, frontier, free, found)
    finals, paths = np.empty(count, np.int32), np.empty((count, terms))
    for index in range(unsigned(count)):
        finals[index] = found[index]
        row = unsigned(frontier.row_of[unsigned(found[index])])
        for term in range(unsigned(terms)):
            paths[index, term] = frontier.paths[row + term]
    return finals, paths


@helper
def _has_paths(paths: Floats, rung: int) -> bool:
    for row in range(len(paths)):  # noqa: SIM110 (numba has no generator expressions)
        if paths[row, rung] != 0:
            return True
    return False


@kernel
def lay_out(nodes: Nodes, houses: Houses, endings: Indices, paths: Floats, kind: int) -> tuple[Indices, Columns]:
    """A column for each ending, which counts paths[ending, a] times with a more cards of `kind` gone; and its state."""
    lowest, end = 0, paths.shape[1]
    while end > 1 and not _has_paths(paths, end - 1):
        end -= 1
    while lowest < end - 1 and not _has_paths(paths, lowest):
        lowest += 1
    count, kinds = len(endings), len(nodes.multisets)
    states = np.empty(count, np.int32)
    columns = Columns(
        program=np.empty(count, np.int32),
        rungs=np.empty(count, np.int32),
        gone=np.zeros((kinds, count + LANES), np.uint8),
        paths=np.zeros((end - lowest, count + LANES)),
    )
    multiset = np.empty(count, np.int32)
    for column in range(unsigned(count)):
        node = unsigned(endings[column])
        states[column], multiset[column] = nodes.state[node], nodes.multiset[node]
        columns.program[column] = nodes.program[unsigned(nodes.state[node])] + houses.along[kind]
        columns.rungs[column] = end - lowest
    for row in range(unsigned(kinds)):
        more = lowest if row == kind else 0
        for column in range(unsigned(count)):
            columns.gone[row, column] = nodes.multisets[row, unsigned(multiset[column])] + more
    for rung in range(unsigned(end - lowest)):
        for column in range(unsigned(count)):
            columns.paths[rung, column] = paths[column, unsigned(lowest) + rung]
    return states, columns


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
