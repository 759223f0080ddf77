"""The backward pass over the hands of a split, with a layer (`splits/layers.py`) in each lane.

In a layer with coefficients c, a terminal node is worth

    sum over a of c[a] * (its value with a more pair cards removed)

A draw is the sum of its children and a choice their maximum, lane by lane. Two things cut the work, both by the bounds
of `drift.py`. An action is not followed if it trails another, for the same cards unsplit, by more than the pair cards
could change. And an unlikely node may be *dropped*: given the most that it can be worth, in place of its value.
"""

from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import (
    CHOOSE,
    END,
    NO_HAND,
    NULL,
    UNVALUED,
    DealerPolynomials,
    LayerLanes,
    Nodes,
    SplitGroups,
    Valued,
)
from analyzer.engines.shoe.kernels.dealer import Workspace
from analyzer.engines.shoe.kernels.drift import Drifts
from analyzer.engines.shoe.kernels.forward import Frontier, first_edge, share_of
from analyzer.engines.shoe.kernels.ring import Ring
from analyzer.engines.shoe.kernels.series import value_with_more_removed
from analyzer.engines.shoe.kernels.splits import PLAINLY_WORSE, chance_of
from analyzer.jit.compiler import helper, inlined, leaf
from analyzer.jit.lanes import LANES, add, broadcast, highest_bit, larger, load, multiply, multiply_add, store, unsigned
from analyzer.support.arrays import Floats, Indices

#: Offsets of rows in `frontier.paths`: that of a node which is worth nothing, that of an action which is not followed,
#: and that of the first listed node.
_NOTHING, _RULED_OUT, _FIRST_ROW = 0, LANES, 2 * LANES
#: In `frontier.row_of`, until the node is listed: it starts a hand, and may not be dropped.
_STARTS_A_HAND = -1


class Search(NamedTuple):
    """What the search for the best play of splits needs, besides the backward pass that has come as far as them."""

    #: By terminal node and more pair cards removed: its value. Empty if the values are to be worked out from the shoe.
    given: Floats
    #: Its arrays are empty if every action of every split is to be valued.
    drifts: Drifts
    #: A bound on the floats' error in the gap between two values of one hand, as a share of its weight. It is 0 if
    #: close calls are not to be reported.
    error: float
    #: How many times that error the value of a whole split can have.
    magnitude: float


class Group(NamedTuple):
    """Splits that are valued together, and all that they are valued from.

    The nodes of their hands are listed in `frontier.found`, last first. `frontier.paths` first holds the paths to each
    node, and then its row of values, which `frontier.row_of` finds.
    """

    nodes: Nodes
    lanes: LayerLanes
    valued: Valued
    search: Search
    ring: Ring
    frontier: Frontier
    splits: Indices
    #: The kind of the pair card.
    kind: int
    #: The group's row in `lanes`.
    row: int
    #: How many hands the rules allow, and how many coefficients the polynomials then have.
    most: int
    terms: int
    #: The fewest cards of the pair's kind that are removed at any of the splits. A hand that keeps a pair has as many.
    pair_cards: int
    #: By lane: a bound on the sum of the absolute terms of a node's weight in the layer, as a share of its own weight.
    magnitudes: Floats
    #: By how many drifts a hand's value can move in any layer: if it holds one pair card, and if it holds more.
    drift_factors: tuple[float, float]


@inlined
def _add_paths(frontier: Frontier, node: int, paths: float) -> None:
    """Add to a node's paths, and set it waiting to be listed."""
    word, bit = unsigned(node >> 6), 1 << (node & 63)
    earlier = frontier.paths[unsigned(node)] if frontier.waiting[word] & bit else 0.0
    frontier.waiting[word] |= bit
    frontier.paths[unsigned(node)] = earlier + paths


@inlined
def _follow_actions(group: Group, node: int, paths: float) -> None:
    """Pass a decision's paths on to each action that can be the best in some layer, and rule out the others."""
    nodes, frontier, best, drift = group.nodes, group.frontier, group.search.drifts.best, group.search.drifts.drift
    first, column = first_edge(nodes, node), unsigned(nodes.multiset[unsigned(node)])
    actions = nodes.edges[first : first + nodes.width[unsigned(nodes.state[unsigned(node)])]]
    factor = group.drift_factors[0 if nodes.multisets[group.kind, column] < group.pair_cards else 1]
    has_bounds, assured = len(best) > 0, UNVALUED
    if has_bounds:
        for child in actions:
            assured = max(assured, best[unsigned(child)] - factor * drift[unsigned(child)])
    assured -= PLAINLY_WORSE * group.valued.largest_gain * group.valued.weights[column]
    for child in actions:
        is_worse = has_bounds and best[unsigned(child)] + factor * drift[unsigned(child)] < assured
        if not is_worse:
            _add_paths(frontier, child, paths)
        elif not frontier.waiting[unsigned(child >> 6)] >> (child & 63) & 1:  # Unless another parent needs it.
            frontier.row_of[unsigned(child)] = _RULED_OUT


@leaf
def _start_hands(group: Group) -> int:
    """Set the splits' children waiting, and return the last of them.

    They are never dropped. One is subtracted from another, so an upper bound on each would be no bound on the
    difference.
    """
    nodes, last = group.nodes, 0
    for split in group.splits:
        first = first_edge(nodes, split)
        for hand in nodes.edges[first : first + nodes.width[nodes.state[split]]]:
            _add_paths(group.frontier, hand, 1.0)
            group.frontier.row_of[hand], last = _STARTS_A_HAND, max(last, hand)
    return last


@leaf
def _list_nodes(group: Group, least: float) -> tuple[int, int]:
    """List the nodes of the hands, and give each a row. One with paths * drift below `least` is dropped.

    A dropped node is listed as ~node. Returns how many are listed, and how many of them come before the terminal nodes.
    """
    nodes, frontier, valued, search = group.nodes, group.frontier, group.valued, group.search
    count = inner = 0
    for word in range(_start_hands(group) >> 6, -1, -1):
        while frontier.waiting[unsigned(word)]:
            bit = highest_bit(frontier.waiting[unsigned(word)])
            frontier.waiting[unsigned(word)] ^= 1 << bit
            node = 64 * word + bit
            paths = frontier.paths[unsigned(node)]
            may_drop = least and frontier.row_of[unsigned(node)] != _STARTS_A_HAND
            if node == NULL or valued.weights[unsigned(nodes.multiset[unsigned(node)])] == 0:
                frontier.row_of[unsigned(node)] = _NOTHING
                continue
            is_dropped = may_drop and paths * search.drifts.drift[unsigned(node)] < least
            frontier.found[unsigned(count)] = ~node if is_dropped else node
            frontier.row_of[unsigned(node)] = _FIRST_ROW + count * LANES
            count, state = count + 1, unsigned(nodes.state[unsigned(node)])
            inner = inner if nodes.operation[state] == END else count
            if nodes.operation[state] == CHOOSE and not is_dropped:
                _follow_actions(group, node, paths)
            elif not is_dropped:
                first = first_edge(nodes, node)
                for edge in range(first, first + nodes.width[state]):
                    _add_paths(frontier, nodes.edges[unsigned(edge)], paths * share_of(nodes, valued.shares, edge))
    return count, inner


@inlined
def chance_of_more(group: Group, node: int, more: int) -> float:
    """The chance that the last of `more` further cards after the node's is a pair card, given that the others are."""
    nodes, column = group.nodes, group.nodes.multiset[node]
    copies, cards = nodes.multisets[group.kind, column] + more - 1, nodes.parts[column, 2] + more - 1
    return max(chance_of(group.ring, group.kind, copies, cards), 0.0)


@inlined
def _at_most(group: Group, node: int) -> Any:
    """By lane: an upper bound on a node's value. Each further pair card removed moves it by one drift at most."""
    value, chance, best, drift = broadcast(0.0), 1.0, group.search.drifts.best[node], group.search.drifts.drift[node]
    for more in range(1, group.terms):
        chance *= chance_of_more(group, node, more)
        factors = multiply(
            load(group.lanes.coefficients, (group.row * group.lanes.coefficients.shape[1] + more) * LANES), chance
        )
        # A coefficient may be negative, so either end of the range may give the most.
        value = add(value, larger(multiply(factors, best + more * drift), multiply(factors, best - more * drift)))
    return value


@leaf
def _back_up(group: Group, count: int, inner: int, with_more: Floats) -> None:
    """Fill the rows of the `count` listed nodes, the first `inner` of which are not terminal.

    `with_more` has the value of each terminal node that is not dropped, by more pair cards removed.
    """
    nodes, valued, row_of, rows = group.nodes, group.valued, group.frontier.row_of, group.frontier.paths
    terminal, coefficients = len(with_more), group.row * group.lanes.coefficients.shape[1] * LANES
    store(rows, _NOTHING, 0.0)
    store(rows, _RULED_OUT, UNVALUED)
    for place in range(count - 1, -1, -1):
        node, value = group.frontier.found[unsigned(place)], broadcast(0.0)
        if node < 0:
            value = _at_most(group, ~node)
        elif place >= inner:
            terminal -= 1
            for more in range(1, group.terms):
                lanes = load(group.lanes.coefficients, coefficients + more * LANES)
                value = multiply_add(lanes, with_more[unsigned(terminal), unsigned(more)], value)
        else:
            state, first = unsigned(nodes.state[unsigned(node)]), first_edge(nodes, node)
            if nodes.operation[state] == CHOOSE:
                value = broadcast(UNVALUED)
                for edge in range(unsigned(first), unsigned(first + nodes.width[state])):
                    value = larger(value, load(rows, row_of[unsigned(nodes.edges[edge])]))
            else:
                for edge in range(first, first + nodes.width[state]):
                    child = load(rows, row_of[unsigned(nodes.edges[unsigned(edge)])])
                    value = multiply_add(child, share_of(nodes, valued.shares, edge), value)
        store(rows, _FIRST_ROW + place * LANES, value)


@leaf
def _value_of_split(group: Group, hands: Floats, split: int, most: int, terminals: Indices, with_more: Floats) -> float:
    """The value of splitting to `most` hands: the signed sum of the lanes of the split's children.

    One child is no hand, but a terminal node that pays the base settlement for each hand past the first.
    """
    nodes, signs, state, total = group.nodes, group.lanes.signs, group.nodes.state[split], 0.0
    rows, row_of = group.frontier.paths, group.frontier.row_of
    for place in range(nodes.width[state]):
        edge, value = first_edge(nodes, split) + place, 0.0
        child, own = nodes.edges[edge], nodes.split_start[state] + place
        for hand in range(NO_HAND):
            for lane in range(LANES if hands[own, hand] else 0):
                if signs[group.row, most, hand, lane]:
                    value += signs[group.row, most, hand, lane] * rows[row_of[child] + lane]
        if hands[own, NO_HAND]:
            for terminal in range(len(terminals)):
                if terminals[terminal] == child:
                    for more in range(1, group.terms):
                        value += group.lanes.extra_hands[most, more] * with_more[terminal, more]
        total += value * share_of(nodes, group.valued.shares, edge)
    return total


@helper
def _value_terminals(
    group: Group, dealer: DealerPolynomials, series_of: Indices, room: tuple[Workspace, Indices], terminals: Indices
) -> Floats:
    """By place in `terminals`, and by 1, 2, 3... more pair cards removed: the node's value."""
    nodes, gains, given = group.nodes, group.valued.gains, group.search.given
    with_more = np.empty((len(terminals), group.terms))
    if len(given):
        for place in range(len(terminals)):
            for more in range(1, group.terms):
                with_more[place, more] = given[terminals[place], more]
        return with_more
    first = 0
    while first < len(terminals):  # A stretch of nodes with one dealer polynomial at a time.
        polynomial, end = nodes.polynomial[nodes.state[terminals[first]]], first + 1
        while end < len(terminals) and nodes.polynomial[nodes.state[terminals[end]]] == polynomial:
            end += 1
        some, values = terminals[first:end], with_more[first:end]
        value_with_more_removed(nodes, dealer, group.ring, some, group.kind, series_of, gains, room, values)
        first = end
    return with_more


@helper
def value_group(
    group: Group, dealer: DealerPolynomials, groups: SplitGroups, room: tuple[Workspace, Indices], least: float,
    worth: Floats,
) -> int:  # fmt: skip
    """worth[split, number of hands] = its value under the best play, or an upper bound if `least` drops any node.

    Returns how many of the listed nodes are not terminal. `room` is as `value_with_more_removed` takes it.
    """
    count, inner = _list_nodes(group, least)
    terminals, followed = np.empty(count - inner, np.int32), 0
    for node in group.frontier.found[inner:count]:
        if node >= 0:
            terminals[followed] = node
            followed += 1
    terminals = terminals[:followed]
    with_more = _value_terminals(group, dealer, groups.series_of[group.kind], room, terminals)
    _back_up(group, count, inner, with_more)
    for at in range(len(group.splits)):
        for most in range(2, group.most + 1):
            worth[at, most] = _value_of_split(group, groups.hands, group.splits[at], most, terminals, with_more)
    return inner
