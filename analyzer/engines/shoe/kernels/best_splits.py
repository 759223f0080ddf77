"""The best play of split hands: a backward pass over their nodes, with a layer (`layers.py`) in each lane.

An ending's lanes are its values with 1, 2, 3... more pair cards gone, added up by each layer's weights. Those are near
the values of the same cards unsplit, and `kernels/drift.py` says how near. So an action that is worse by more than that
is not followed. And splits that look worse than another action are first valued on their likely lines alone, with the
most that the others can be worth. Nothing is left out without such a proof.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import (
    ACTION_BITS,
    ANY,
    CHOOSE,
    END,
    FIRST,
    LAYER_SHIFT,
    NO_HAND,
    NULL,
    SECOND,
    SPLIT,
    UNVALUED,
    DealerPolynomials,
    Lanes,
    Nodes,
    SplitGroups,
)
from analyzer.engines.shoe.kernels.drift import Drifts
from analyzer.engines.shoe.kernels.forward import Frontier, first_edge, share_of
from analyzer.engines.shoe.kernels.house import Workspace, lane_rows, value_with_more_removed, workspace
from analyzer.engines.shoe.kernels.ring import Ring, prepare
from analyzer.engines.shoe.kernels.splits import PLAINLY_WORSE, best_rival, chance_of
from analyzer.jit.compiler import helper, inlined, kernel, leaf
from analyzer.jit.lanes import LANES, add, highest_bit, larger, load, multiply, multiply_add, spread, store, unsigned
from analyzer.support.arrays import Choices, Floats, Indices, Integers
from analyzer.support.numbers import TIE

#: Added to the action of an exception, where another action is within the floats' error of it.
CLOSE = 2 ** (ACTION_BITS - 1)
#: As a value to beat: the split is not asked for.
UNWANTED = np.inf
#: As a share of the absolute weights that are added up for it: a chance that is nothing but rounding.
_NO_CHANCE = 1e-14
#: A line is dropped if it could move less than this share of the gap that the split seems to have to make up: at the
#: first try, at the second, and at the last.
_SHARES_OF_GAP = (1 / 20, 1 / 200, 0.0)
#: The rows of a node that is worth nothing, and of an action that is not followed. The listed nodes' come after them.
_NOTHING, _RULED_OUT, _FIRST_ROW = 0, LANES, 2 * LANES
_FOLLOWED = -1


class Valued(NamedTuple):
    """A backward pass that has come as far as the splits."""

    counts: Integers
    infinite: bool
    gains: Floats  # by state and class
    largest_gain: float
    weights: Floats  # by multiset
    choices: Choices
    values: Floats
    shares: Floats  # as `share_of` takes them
    #: By ending and more pair cards gone: its value, where that is not to be worked out from the shoe. Or empty.
    given: Floats
    #: Empty if every action of every split is to be valued.
    drifts: Drifts
    #: The floats' error in the gap between two values of one hand, as a share of its weight. It may be 0.
    error: float


class _Group(NamedTuple):
    """Splits that are valued together. The nodes of their hands are listed in `frontier.found`, last first."""

    nodes: Nodes
    lanes: Lanes
    valued: Valued
    ring: Ring
    frontier: Frontier
    splits: Indices
    kind: int
    #: Its row in `lanes`.
    row: int
    most: int
    terms: int
    #: The fewest cards of the pair's kind that are gone at any of the splits. A hand that keeps a pair has as many.
    pair_cards: int
    #: By lane: the most that a hand's absolute weights add up to, as a share of its node's.
    reach: Floats
    #: How many times its drift a hand's value can move in any layer: if it holds one pair card, and if it holds more.
    drifts: tuple[float, float]


@inlined
def _add_paths(frontier: Frontier, node: int, paths: float) -> None:
    word, bit = unsigned(node >> 6), 1 << (node & 63)
    earlier = frontier.paths[unsigned(node)] if frontier.waiting[word] & bit else 0.0
    frontier.waiting[word] |= bit
    frontier.paths[unsigned(node)] = earlier + paths


@inlined
def _follow_actions(group: _Group, node: int, paths: float) -> None:
    """Those that can be the best in some layer."""
    nodes, frontier, (best, drift) = group.nodes, group.frontier, (group.valued.drifts.best, group.valued.drifts.drift)
    first, column = first_edge(nodes, node), unsigned(nodes.multiset[unsigned(node)])
    actions, sure = nodes.edges[first : first + nodes.width[unsigned(nodes.state[unsigned(node)])]], UNVALUED
    times = group.drifts[0 if nodes.multisets[group.kind, column] < group.pair_cards else 1]
    for child in actions[: len(actions) if len(best) else 0]:
        sure = max(sure, best[unsigned(child)] - times * drift[unsigned(child)])
    sure -= PLAINLY_WORSE * group.valued.largest_gain * group.valued.weights[column]
    for child in actions:
        if not len(best) or not best[unsigned(child)] + times * drift[unsigned(child)] < sure:
            _add_paths(frontier, child, paths)
        elif not frontier.waiting[unsigned(child >> 6)] >> (child & 63) & 1:
            frontier.row_of[unsigned(child)] = _RULED_OUT


@leaf
def _start_hands(group: _Group) -> int:
    """These are never dropped: one is taken back out of another, so a bound on each would be none on both."""
    nodes, last = group.nodes, 0
    for split in group.splits:
        first = first_edge(nodes, split)
        for hand in nodes.edges[first : first + nodes.width[nodes.state[split]]]:
            _add_paths(group.frontier, hand, 1.0)
            group.frontier.row_of[hand], last = _FOLLOWED, max(last, hand)
    return last


@leaf
def _list_nodes(group: _Group, least: float) -> tuple[int, int]:
    """Give each a row. One whose lines drift less than `least` is not followed, and is listed as ~node.

    Return how many there are, and how many of those come before the endings.
    """
    nodes, frontier, valued, count, inner = group.nodes, group.frontier, group.valued, 0, 0
    for word in range(_start_hands(group) >> 6, -1, -1):
        while frontier.waiting[unsigned(word)]:
            bit = highest_bit(frontier.waiting[unsigned(word)])
            frontier.waiting[unsigned(word)] ^= 1 << bit
            node = 64 * word + bit
            paths, may_drop = frontier.paths[unsigned(node)], least and frontier.row_of[unsigned(node)] != _FOLLOWED
            if node == NULL or valued.weights[unsigned(nodes.multiset[unsigned(node)])] == 0:
                frontier.row_of[unsigned(node)] = _NOTHING
                continue
            is_dropped = may_drop and paths * valued.drifts.drift[unsigned(node)] < least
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
def _chance_of_more(group: _Group, node: int, more: int) -> float:
    """That the last of so many further cards is the pair's, given that the others are."""
    nodes, column = group.nodes, group.nodes.multiset[node]
    copies, cards = nodes.multisets[group.kind, column] + more - 1, nodes.parts[column, 2] + more - 1
    return max(chance_of(group.ring, group.kind, copies, cards), 0.0)


@inlined
def _at_most(group: _Group, node: int) -> Any:
    """By lane: the most that a node can be worth."""
    value, chance, best, drift = spread(0.0), 1.0, group.valued.drifts.best[node], group.valued.drifts.drift[node]
    for more in range(1, group.terms):
        chance *= _chance_of_more(group, node, more)
        weights = multiply(load(group.lanes.weights, (group.row * group.lanes.weights.shape[1] + more) * LANES), chance)
        value = add(value, larger(multiply(weights, best + more * drift), multiply(weights, best - more * drift)))
    return value


@leaf
def _back_up(group: _Group, count: int, inner: int, by_rung: Floats) -> None:
    """Fill the listed nodes' rows. `by_rung` is by ending that is followed, and by more pair cards gone."""
    nodes, valued, row_of, rows = group.nodes, group.valued, group.frontier.row_of, group.frontier.paths
    ending, weights = len(by_rung), group.row * group.lanes.weights.shape[1] * LANES
    store(rows, _NOTHING, 0.0)
    store(rows, _RULED_OUT, UNVALUED)
    for place in range(count - 1, -1, -1):
        node, value = group.frontier.found[unsigned(place)], spread(0.0)
        if node < 0:
            value = _at_most(group, ~node)
        elif place >= inner:
            ending -= 1
            for more in range(1, group.terms):
                lanes = load(group.lanes.weights, weights + more * LANES)
                value = multiply_add(lanes, by_rung[unsigned(ending), unsigned(more)], value)
        else:
            state, first = unsigned(nodes.state[unsigned(node)]), first_edge(nodes, node)
            if nodes.operation[state] == CHOOSE:
                value = spread(UNVALUED)
                for edge in range(unsigned(first), unsigned(first + nodes.width[state])):
                    value = larger(value, load(rows, row_of[unsigned(nodes.edges[edge])]))
            else:
                for edge in range(first, first + nodes.width[state]):
                    child = load(rows, row_of[unsigned(nodes.edges[unsigned(edge)])])
                    value = multiply_add(child, share_of(nodes, valued.shares, edge), value)
        store(rows, _FIRST_ROW + place * LANES, value)


@leaf
def _value_of_split(group: _Group, hands: Floats, split: int, most: int, endings: Indices, by_rung: Floats) -> float:
    """From the rows of its hands. Its last kind of hand stands for the hands that it adds, and leads to an ending."""
    nodes, signs, state, total = group.nodes, group.lanes.signs, group.nodes.state[split], 0.0
    for place in range(nodes.width[state]):
        edge, value = first_edge(nodes, split) + place, 0.0
        child, own = nodes.edges[edge], nodes.split_start[state] + place
        for hand in range(NO_HAND):
            for lane in range(LANES if hands[own, hand] else 0):
                if signs[group.row, most, hand, lane]:
                    value += (
                        signs[group.row, most, hand, lane] * group.frontier.paths[group.frontier.row_of[child] + lane]
                    )
        for ending in range(len(endings) if hands[own, NO_HAND] else 0):
            for more in range(1, group.terms if endings[ending] == child else 0):
                value += group.lanes.extra_hands[most, more] * by_rung[ending, more]
        total += value * share_of(nodes, group.valued.shares, edge)
    return total


@leaf
def _guess(group: _Group, hands: Floats, split: int) -> float:
    """About what two hands are worth, going by the same cards unsplit."""
    nodes, state, total = group.nodes, group.nodes.state[split], 0.0
    for place in range(nodes.width[state]):
        edge, own = first_edge(nodes, split) + place, nodes.split_start[state] + place
        times = hands[own, ANY[FIRST]] + hands[own, ANY[SECOND]] + hands[own, NO_HAND]
        if times:
            total += times * group.valued.values[nodes.edges[edge]] * share_of(nodes, group.valued.shares, edge)
    column = nodes.multiset[split]
    return total * chance_of(
        group.ring, group.kind, nodes.multisets[group.kind, column] - 1, nodes.parts[column, 2] - 1
    )


@leaf
def _exception(group: _Group, node: int, lane: int) -> int:
    """The node's best action in a lane, with CLOSE if it is so. It is -1 if the lane cannot come to the node."""
    nodes, rows, row_of, column = group.nodes, group.frontier.paths, group.frontier.row_of, group.nodes.multiset[node]
    weight, chance, absolute = group.valued.weights[column], 0.0, 0.0
    for more in range(1, group.terms):
        weight *= _chance_of_more(group, node, more)
        chance += group.lanes.weights[group.row, more, lane] * weight
        absolute += math.fabs(group.lanes.weights[group.row, more, lane]) * weight
    if chance <= _NO_CHANCE * absolute:
        return -1
    first, width, best, to_beat = first_edge(nodes, node), nodes.width[nodes.state[node]], 0, UNVALUED
    for action in range(width):
        value = rows[row_of[nodes.edges[first + action]] + lane]
        if value > to_beat:
            best, to_beat = action, value + TIE * absolute
    chosen, close = nodes.edges[first + best], 0
    for edge in range(first, first + width if group.valued.error else first):
        lead = rows[row_of[chosen] + lane] - rows[row_of[nodes.edges[edge]] + lane]
        if nodes.edges[edge] != chosen and lead <= group.valued.error * absolute:
            close = CLOSE
    return best + close


@leaf
def _find_exceptions(group: _Group, inner: int, used: Indices, found: Integers) -> int:
    """Put those of the `used` lanes in `found`, and return how many."""
    count = 0
    nodes, valued, rows, row_of = group.nodes, group.valued, group.frontier.paths, group.frontier.row_of
    for place in range(unsigned(inner)):
        node = group.frontier.found[place]
        state = unsigned(nodes.state[unsigned(node)])
        if nodes.operation[state] != CHOOSE:
            continue
        first, usual = first_edge(nodes, node), valued.choices[unsigned(node)]
        margin = (TIE + valued.error) * valued.weights[unsigned(nodes.multiset[unsigned(node)])]
        for lane in used:
            enough = rows[unsigned(row_of[unsigned(node)] + lane)] - margin * group.reach[lane]
            is_plain = usual >= 0
            for action in range(nodes.width[state]):
                value = rows[unsigned(row_of[unsigned(nodes.edges[unsigned(first + action)])] + lane)]
                is_plain &= action == usual or value < enough
            action = usual if is_plain else _exception(group, node, lane)
            if action >= 0 and action != usual:
                found[count] = group.lanes.layer[group.row, lane] << LAYER_SHIFT | node << ACTION_BITS | action
                count += 1
    return count


@helper
def _value_hands(
    group: _Group,
    houses: DealerPolynomials,
    groups: SplitGroups,
    space: tuple[Workspace, Indices],
    least: float,
    worth: Floats,
) -> int:
    """Put in `worth` the most that each split is worth, by number of hands. Return how many nodes are no endings."""
    count, inner = _list_nodes(group, least)
    endings, followed, given = np.empty(count - inner, np.int32), 0, group.valued.given
    for node in group.frontier.found[inner:count]:
        if node >= 0:
            endings[followed] = node
            followed += 1
    endings, by_rung = endings[:followed], np.empty((followed, group.terms))
    for ending in range(followed if len(given) else 0):
        for more in range(1, group.terms):
            by_rung[ending, more] = given[endings[ending], more]
    nodes, first, feet, gains = group.nodes, 0, groups.feet[group.kind], group.valued.gains
    for end in range(1, 1 if len(given) else followed + 1):
        if (
            end == followed
            or nodes.polynomial[nodes.state[endings[end]]] != nodes.polynomial[nodes.state[endings[first]]]
        ):
            some, values = endings[first:end], by_rung[first:end]
            value_with_more_removed(nodes, houses, group.ring, some, group.kind, feet, gains, space, values)
            first = end
    _back_up(group, count, inner, by_rung)
    for at in range(len(group.splits)):
        for most in range(2, group.most + 1):
            worth[at, most] = _value_of_split(group, groups.hands, group.splits[at], most, endings, by_rung)
    return inner


@helper
def _reach_and_drifts(lanes: Lanes, row: int, most: int, most_chance: float) -> tuple[Floats, tuple[float, float]]:
    """As `_Group` has them. The layers of hands that keep a pair have odd numbers."""
    reach, times_drift = lane_rows(1), np.zeros(2)
    for lane in range(LANES):
        reach[lane], chance, least_weight, moved = 0.0, 1.0, 0.0, 0.0
        for more in range(1, 2 * most - 2 if lanes.most[row, lane] <= most else 0):
            chance *= most_chance
            weight = lanes.weights[row, more, lane] * chance
            least_weight += weight if weight < 0 or not reach[lane] else 0.0
            reach[lane], moved = reach[lane] + math.fabs(weight), moved + more * math.fabs(weight)
        for pairs in range(lanes.layer[row, lane] % 2, 2 if reach[lane] else 0):
            times_drift[pairs] = max(times_drift[pairs], moved / least_weight if least_weight > 0 else np.inf)
    return reach, (times_drift[0], times_drift[1])


@leaf
def _least_gap(group: _Group, hands: Floats, to_beat: Floats) -> float:
    """What any of these splits seems to have to make up at least, by the weights of its hands' nodes. It may be 0."""
    least = np.inf
    for at in range(len(group.splits)):
        if to_beat[at] != UNWANTED:
            least = min(least, to_beat[at] - _guess(group, hands, group.splits[at]))
    return float(least / group.reach[0] if least > 0 and group.reach[0] and len(group.valued.drifts.best) else 0.0)


@leaf
def _are_all_worse(group: _Group, worth: Floats, to_beat: Floats) -> bool:
    for at in range(len(group.splits)):
        for most in range(2, group.most + 1):
            if worth[at, most] >= to_beat[at]:
                return False
    return True


@helper
def _choose_hands(group: _Group, worth: Floats, magnitude: float) -> Indices:
    """Give each split its number of hands, and leave in `worth` only those that may be best. Return their lanes."""
    valued, is_used = group.valued, np.zeros(worth.shape[1], np.bool_)
    for at in range(len(group.splits)):
        split, best = group.splits[at], 2
        weight = valued.weights[group.nodes.multiset[split]]
        for most in range(3, group.most + 1):
            if worth[at, most] > worth[at, best] + TIE * weight:
                best = most
        valued.choices[split], valued.values[split] = best, worth[at, best]
        for most in range(2, group.most + 1):
            if most == best or worth[at, most] > valued.values[split] - valued.error * magnitude * weight:
                is_used[most] = True
            else:
                worth[at, most] = UNVALUED
    lanes, count = np.empty(LANES, np.int32), 0
    for lane in range(LANES):
        if is_used[group.lanes.most[group.row, lane]]:
            lanes[count] = lane
            count += 1
    return lanes[:count]


@kernel
def values_to_beat(nodes: Nodes, splits: Indices, valued: Valued, frontier: Frontier) -> Floats:
    """For each split: the value below which it is plainly never chosen. It is UNWANTED if `nodes.order` lacks it."""
    to_beat, place_of = np.full(len(splits), UNWANTED), frontier.row_of
    for at in range(len(splits)):
        place_of[splits[at]] = at
    for state in nodes.order:
        width = nodes.width[state]
        for index in range(nodes.size[state] if nodes.leads_to_split[state] else 0):
            node = nodes.first[state] + index
            rival = best_rival(nodes, valued.choices, valued.values, state, node)
            rival -= PLAINLY_WORSE * valued.weights[nodes.multiset[node]] * valued.largest_gain
            for edge in range(index * width, (index + 1) * width):
                child, judge = nodes.edges[nodes.edge_start[state] + edge], nodes.edges[nodes.judge_start[state] + edge]
                for split in (judge, child):
                    if nodes.operation[nodes.state[split]] == SPLIT:
                        is_bounded = child == judge and valued.largest_gain != np.inf
                        to_beat[place_of[split]] = min(to_beat[place_of[split]], rival if is_bounded else UNVALUED)
    return to_beat


@helper
def _play_group(
    group: _Group, houses: DealerPolynomials, groups: SplitGroups, space: tuple[Workspace, Indices], to_beat: Floats,
    magnitude: float, worth: Floats,
) -> Integers:  # fmt: skip
    gap, inner = _least_gap(group, groups.hands, to_beat), 0
    for share in _SHARES_OF_GAP:
        inner = _value_hands(group, houses, groups, space, gap * share, worth)
        if not gap * share:
            break
        if _are_all_worse(group, worth, to_beat):
            for at in range(len(worth)):
                for most in range(worth.shape[1]):
                    worth[at, most] = UNVALUED
            return np.empty(0, np.int64)
    used = _choose_hands(group, worth, magnitude)
    found = np.empty(inner * len(used), np.int64)
    return found[: _find_exceptions(group, inner, used, found)]


@helper
def _joined(first: Integers, second: Integers) -> Integers:
    both = np.empty(len(first) + len(second), np.int64)
    for at in range(len(both)):
        both[at] = first[at] if at < len(first) else second[at - len(first)]
    return both


@kernel
def play_splits(
    nodes: Nodes, houses: DealerPolynomials, groups: SplitGroups, lanes: Lanes, valued: Valued, frontier: Frontier,
    to_beat: Floats, magnitude: float, worth: Floats,
) -> Integers:  # fmt: skip
    """Fill in the splits' values and numbers of hands, unless they cannot reach `to_beat`. Return the exceptions.

    `worth` is by split and number of hands. It is left UNVALUED for those that are not within the floats' error of the
    best, which is `magnitude` times that of one hand.
    """
    ring = prepare(valued.counts, valued.infinite, 0.0, 2 * nodes.depth)
    space, found = (workspace(houses, ring, 0), np.full(groups.feet.shape[1], -1, np.int32)), np.empty(0, np.int64)
    for number in range(len(groups.most)):
        first, end, row, most = groups.start[number], groups.start[number + 1], groups.row[number], groups.most[number]
        kind, is_wanted, pair_cards = nodes.split_kind[nodes.state[groups.splits[first]]] + 0, False, nodes.depth
        for at in range(first, end):
            is_wanted |= to_beat[at] != UNWANTED
            pair_cards = min(pair_cards, nodes.multisets[kind, nodes.multiset[groups.splits[at]]] + 0)
        if not is_wanted:
            continue
        reach, drifts = _reach_and_drifts(lanes, row, most, chance_of(ring, kind, 0, nodes.depth))
        group = _Group(
            nodes=nodes, lanes=lanes, valued=valued, ring=ring, frontier=frontier, splits=groups.splits[first:end],
            kind=kind, row=row, most=most, terms=2 * most - 2, pair_cards=pair_cards, reach=reach, drifts=drifts,
        )  # fmt: skip
        more = _play_group(group, houses, groups, space, to_beat[first:end], magnitude, worth[first:end])
        found = _joined(found, more) if len(more) else found
    return found
