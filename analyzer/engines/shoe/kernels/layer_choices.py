"""Reading the best play off the values that `layer_values.py` has found for a group of splits."""

import math

import numpy as np

from analyzer.engines.shoe.kernels.arrays import ACTION_BITS, CHOOSE, LAYER_SHIFT, UNVALUED
from analyzer.engines.shoe.kernels.forward import first_edge
from analyzer.engines.shoe.kernels.layer_values import Group, chance_of_more
from analyzer.jit.compiler import helper, leaf
from analyzer.jit.lanes import LANES, unsigned
from analyzer.support.arrays import Floats, Indices, Integers

#: Added to the action of an exception if another action is within the floats' error of it.
CLOSE = 2 ** (ACTION_BITS - 1)
#: A layer never comes to a node if its chance is below this share of the absolute terms that add up to it. So much can
#: be left by rounding when they cancel.
_NO_CHANCE = 1e-14


@helper
def choose_numbers_of_hands(group: Group, worth: Floats) -> Indices:
    """Give each split its value and its best number of hands. Of equals, that is the fewest.

    `worth` is by split and number of hands. Numbers that trail the best by more than the floats' error become UNVALUED
    there. Returns the lanes of the layers that the other numbers use.
    """
    valued, is_used = group.valued, np.zeros(worth.shape[1], np.bool_)
    for at in range(len(group.splits)):
        split, best = group.splits[at], 2
        weight = valued.weights[group.nodes.multiset[split]]
        for most in range(3, group.most + 1):
            if worth[at, most] > worth[at, best] + valued.tie * weight:
                best = most
        valued.choices[split], valued.values[split] = best, worth[at, best]
        error = group.search.error * group.search.magnitude * weight
        for most in range(2, group.most + 1):
            if most == best or worth[at, most] > valued.values[split] - error:
                is_used[most] = True
            else:
                worth[at, most] = UNVALUED
    lanes, count = np.empty(LANES, np.int32), 0
    for lane in range(LANES):
        if is_used[group.lanes.most[group.row, lane]]:
            lanes[count] = lane
            count += 1
    return lanes[:count]


@leaf
def _best_action(group: Group, node: int, lane: int) -> int:
    """A decision's best action in one lane, plus CLOSE if it is a close call; or -1 if the layer never comes here."""
    nodes, rows, row_of, column = group.nodes, group.frontier.paths, group.frontier.row_of, group.nodes.multiset[node]
    weight, chance, absolute = group.valued.weights[column], 0.0, 0.0
    for more in range(1, group.terms):
        weight *= chance_of_more(group, node, more)
        chance += group.lanes.coefficients[group.row, more, lane] * weight
        absolute += math.fabs(group.lanes.coefficients[group.row, more, lane]) * weight
    if chance <= _NO_CHANCE * absolute:
        return -1
    first, width, best, to_beat = first_edge(nodes, node), nodes.width[nodes.state[node]], 0, UNVALUED
    for action in range(width):
        value = rows[row_of[nodes.edges[first + action]] + lane]
        if value > to_beat:
            best, to_beat = action, value + group.valued.tie * absolute
    chosen, close = nodes.edges[first + best], 0
    for edge in range(first, first + width if group.search.error else first):
        lead = rows[row_of[chosen] + lane] - rows[row_of[nodes.edges[edge]] + lane]
        if nodes.edges[edge] != chosen and lead <= group.search.error * absolute:
            close = CLOSE
    return best + close


@leaf
def find_exceptions(group: Group, inner: int, used: Indices, found: Integers) -> int:
    """List the decisions at which a layer's best action is not the node's own, or is a close call.

    It looks at the first `inner` listed nodes in the `used` lanes. Returns how many exceptions it put in `found`.
    """
    count = 0
    nodes, valued, rows, row_of = group.nodes, group.valued, group.frontier.paths, group.frontier.row_of
    for place in range(unsigned(inner)):
        node = group.frontier.found[place]
        state = unsigned(nodes.state[unsigned(node)])
        if nodes.operation[state] != CHOOSE:
            continue
        first, usual = first_edge(nodes, node), valued.choices[unsigned(node)]
        margin = (valued.tie + group.search.error) * valued.weights[unsigned(nodes.multiset[unsigned(node)])]
        for lane in used:
            # Nearly always the usual action leads by so much that a rough bound on the margin settles it.
            enough = rows[unsigned(row_of[unsigned(node)] + lane)] - margin * group.magnitudes[lane]
            is_plainly_best = usual >= 0
            for action in range(nodes.width[state]):
                value = rows[unsigned(row_of[unsigned(nodes.edges[unsigned(first + action)])] + lane)]
                is_plainly_best &= action == usual or value < enough
            action = usual if is_plainly_best else _best_action(group, node, lane)
            if action >= 0 and action != usual:
                found[count] = group.lanes.layer[group.row, lane] << LAYER_SHIFT | node << ACTION_BITS | action
                count += 1
    return count
