"""Forward passes: in how many orders of the cards a strategy reaches each node.

Paths come in rows. For a split hand, entry a of a row counts the paths with a more pair cards removed.
"""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import CHOOSE, NULL, SPLIT, SUM, Columns, DealerPolynomials, Nodes
from analyzer.jit.compiler import helper, inlined, kernel, leaf
from analyzer.jit.lanes import LANES, add, highest_bit, load, store, unsigned
from analyzer.support.arrays import Choices, Floats, Indices, Integers


class Frontier(NamedTuple):
    """Room for a pass that reaches few of the nodes. A node gets its row of lanes in `paths` when it is reached."""

    waiting: Integers  # a bit for each node, set while it is reached but not yet followed. A pass leaves them all clear
    row_of: Indices  # by node: the offset of its row
    paths: Floats
    found: Indices  # the nodes that the pass lists


class Cutoff(NamedTuple):
    """Which nodes are too unlikely to follow: those for which this bound on the reach probability is below `least`.

    weights[the node's multiset] * (sum over a of |paths[a]| * per_pair_card[a])
    """

    weights: Floats  # by multiset
    per_pair_card: Floats  # by a: the most that removing a more pair cards can multiply a weight by
    least: float  # 0 to follow every node


_kept = threading.local()


def frontier_for(nodes: Nodes) -> Frontier:
    """This thread's frontier, with room for these nodes.

    It is kept between passes, since the first touch of new memory costs more than a pass does.
    """
    size = len(nodes.state)
    if not hasattr(_kept, "frontier") or len(_kept.frontier.row_of) < size:
        waiting, paths = np.zeros(size // 64 + 1, np.int64), np.empty((size + 3) * LANES)
        aligned = paths[-paths.ctypes.data // 8 % 8 :]
        _kept.frontier = Frontier(waiting, np.empty(size, np.int32), aligned, np.empty(size, np.int32))
    frontier: Frontier = _kept.frontier
    return frontier


@inlined
def first_edge(nodes: Nodes, node: int) -> int:
    """Where the node's children begin in `nodes.edges`."""
    state = unsigned(nodes.state[unsigned(node)])
    return int(nodes.edge_start[state] + (node - nodes.first[state]) * nodes.width[state])


@inlined
def share_of(nodes: Nodes, shares: Floats, edge: int) -> float:
    """The chance of the suits seen along an edge, given those seen at its node. It is 1 unless the node is suited.

    `shares` has it for the suited nodes' edges, which are the last in `nodes.edges`.
    """
    suited = edge - (len(nodes.edges) - len(shares))
    return float(shares[unsigned(suited)] if suited >= 0 else 1.0)


@leaf
def _arrive(frontier: Frontier, free: int, node: int, paths: Any) -> int:
    """Add to a node's paths, giving it the `free` row if it has none. Returns the next free row, cleared."""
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
def _most_reach_probability(nodes: Nodes, frontier: Frontier, cutoff: Cutoff, node: int) -> float:
    """The bound that `Cutoff` describes."""
    row, paths = unsigned(frontier.row_of[unsigned(node)]), 0.0
    for term in range(unsigned(len(cutoff.per_pair_card))):
        paths += math.fabs(frontier.paths[row + term]) * cutoff.per_pair_card[term]
    return float(paths * cutoff.weights[unsigned(nodes.multiset[unsigned(node)])])


@leaf
def _follow(
    nodes: Nodes, choices: Choices, frontier: Frontier, cutoff: Cutoff, free: int, last: int
) -> tuple[int, float]:
    """Pass on the paths of the waiting nodes, from node `last` down, and list the terminal nodes and splits reached.

    Returns how many are listed in `frontier.found`, and a bound on the reach probability of all that was cut off.
    """
    waiting, count, dropped = frontier.waiting, 0, 0.0
    for word in range(last >> 6, -1, -1):
        while waiting[unsigned(word)]:
            bit = highest_bit(waiting[unsigned(word)])
            waiting[unsigned(word)] ^= 1 << bit
            node = 64 * word + bit
            if node == NULL:
                continue
            weight = _most_reach_probability(nodes, frontier, cutoff, node) if cutoff.least else 0.0
            if weight < cutoff.least:
                dropped += weight
                continue
            state = unsigned(nodes.state[unsigned(node)])
            if nodes.operation[state] != CHOOSE and nodes.operation[state] != SUM:
                frontier.found[count] = node
                count += 1
                continue
            paths = load(frontier.paths, frontier.row_of[unsigned(node)])
            edge, width = first_edge(nodes, node), nodes.width[state]
            if nodes.operation[state] == CHOOSE:
                edge, width = edge + choices[unsigned(node)], 1
            for place in range(unsigned(edge), unsigned(edge + width)):
                if nodes.edges[place] != NULL:
                    free = _arrive(frontier, free, nodes.edges[place], paths)
    return count, dropped


@helper
def reach_likely(
    nodes: Nodes, choices: Choices, sources: Indices, starting_paths: Floats, frontier: Frontier, cutoff: Cutoff
) -> tuple[Indices, Floats, float]:
    """As `reach`, but without the nodes below the cutoff. It also returns a bound on their reach probability."""
    store(frontier.paths, 0, 0.0)
    free, last, start, terms = 0, 0, np.zeros(LANES), starting_paths.shape[1]
    for index in range(len(sources)):
        for term in range(terms):
            start[term] = starting_paths[index, term]
        free, last = _arrive(frontier, free, sources[index], load(start, 0)), max(last, sources[index])
    count, dropped = _follow(nodes, choices, frontier, cutoff, free, last)
    found, paths = np.empty(count, np.int32), np.empty((count, terms))
    for index in range(unsigned(count)):
        found[index] = frontier.found[index]
        row = unsigned(frontier.row_of[unsigned(found[index])])
        for term in range(unsigned(terms)):
            paths[index, term] = frontier.paths[row + term]
    return found, paths, dropped


@kernel
def reach(
    nodes: Nodes, choices: Choices, sources: Indices, starting_paths: Floats, frontier: Frontier
) -> tuple[Indices, Floats]:
    """The terminal nodes and splits that `sources` lead to under `choices`, last node first, and the paths to each.

    Each source starts with its row of `starting_paths`, which has LANES entries at most. No source may be suited.
    """
    nothing = np.empty(0)
    found, paths, _ = reach_likely(nodes, choices, sources, starting_paths, frontier, Cutoff(nothing, nothing, 0.0))
    return found, paths


@helper
def _has_paths(paths: Floats, member: int) -> bool:
    for row in range(len(paths)):  # noqa: SIM110 (numba has no generator expressions)
        if paths[row, member] != 0:
            return True
    return False


@helper
def columns_of(
    nodes: Nodes, dealer: DealerPolynomials, terminals: Indices, paths: Floats, kind: int
) -> tuple[Indices, Columns]:
    """The states of some terminal nodes, and a column for each node.

    Node i counts paths[i, a] times with a more cards of `kind` removed. Members at either end of the series that no
    node has paths to are left out.
    """
    lowest, end = 0, paths.shape[1]
    while end > 1 and not _has_paths(paths, end - 1):
        end -= 1
    while lowest < end - 1 and not _has_paths(paths, lowest):
        lowest += 1
    count, kinds = len(terminals), len(nodes.multisets)
    states = np.empty(count, np.int32)
    columns = Columns(
        polynomial=np.empty(count, np.int32),
        members=np.empty(count, np.int32),
        removed=np.zeros((kinds, count + LANES), np.uint8),
        paths=np.zeros((end - lowest, count + LANES)),
    )
    multiset = np.empty(count, np.int32)
    for column in range(unsigned(count)):
        node = unsigned(terminals[column])
        states[column], multiset[column] = nodes.state[node], nodes.multiset[node]
        columns.polynomial[column] = nodes.polynomial[unsigned(nodes.state[node])] + dealer.along[kind]
        columns.members[column] = end - lowest
    for row in range(unsigned(kinds)):
        more = lowest if row == kind else 0
        for column in range(unsigned(count)):
            columns.removed[row, column] = nodes.multisets[row, unsigned(multiset[column])] + more
    for member in range(unsigned(end - lowest)):
        for column in range(unsigned(count)):
            columns.paths[member, column] = paths[column, unsigned(lowest) + member]
    return states, columns


@kernel
def lay_out(
    nodes: Nodes, dealer: DealerPolynomials, terminals: Indices, paths: Floats, kind: int
) -> tuple[Indices, Columns]:
    """`columns_of`, as a kernel that Python can call."""
    return columns_of(nodes, dealer, terminals, paths, kind)


@kernel
def count_paths(nodes: Nodes, choices: Choices, shares: Floats, paths: Floats, stray: float) -> None:
    """Add each node's `paths` to those of its children, from the top down, and stop at splits.

    An action that is not chosen passes on `stray` times the paths. An edge passes on its share (`share_of`) of them.
    """
    for state in nodes.order[::-1]:
        width, operation = nodes.width[state], nodes.operation[state]
        if operation == SPLIT:
            continue
        is_suited = nodes.edge_start[state] >= len(nodes.edges) - len(shares)
        for index in range(nodes.size[state]):
            node, edge = nodes.first[state] + index, nodes.edge_start[state] + index * width
            for action in range(width if paths[node] else 0):
                factor = stray if operation == CHOOSE and choices[node] != action else 1.0
                if is_suited:
                    factor *= share_of(nodes, shares, edge + action)
                paths[nodes.edges[edge + action]] += paths[node] * factor


@kernel
def add_advantages(nodes: Nodes, values: Floats, weights: Floats, paths: Floats, totals: Floats) -> None:
    """For each decision's nodes, add paths * (an action's value - the node's value) to totals[state, action].

    That is what always taking the action would add to a round. Their reach probability is added to totals[state, -1].
    """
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
