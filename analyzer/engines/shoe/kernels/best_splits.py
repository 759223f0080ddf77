"""The best play of splits: the number of hands for each, its value, and its layers' exceptions.

`layer_values.py` values the hands of a group of splits, and `layer_choices.py` reads their play off. This module
decides how much of that is needed. Splits that look worse than another action are first valued on their likely lines
alone, with the most that the other lines can be worth. If they are worse even so, they are left UNVALUED. Nothing is
skipped without such a proof.
"""

import math

import numpy as np

from analyzer.engines.shoe.kernels.arrays import (
    ANY,
    FIRST,
    NO_HAND,
    SECOND,
    SPLIT,
    UNVALUED,
    DealerPolynomials,
    LayerLanes,
    Nodes,
    SplitGroups,
    Valued,
)
from analyzer.engines.shoe.kernels.dealer import Workspace, lane_rows, workspace
from analyzer.engines.shoe.kernels.forward import Frontier, first_edge, share_of
from analyzer.engines.shoe.kernels.layer_choices import choose_numbers_of_hands, find_exceptions
from analyzer.engines.shoe.kernels.layer_values import Group, Search, value_group
from analyzer.engines.shoe.kernels.ring import prepare
from analyzer.engines.shoe.kernels.splits import PLAINLY_WORSE, best_rival, chance_of
from analyzer.jit.compiler import helper, kernel, leaf
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Floats, Indices, Integers

#: As a value to beat: the split is not asked for.
UNWANTED = np.inf
#: A line is dropped if it could move less than this share of the gap by which the split seems to trail. There is a
#: share for each try, and the last drops nothing.
_SHARES_OF_GAP = (1 / 20, 1 / 200, 0.0)


@kernel
def values_to_beat(nodes: Nodes, splits: Indices, valued: Valued, frontier: Frontier) -> Floats:
    """For each of `splits`: the value below which no parent would choose it.

    That is UNVALUED if it must be valued whatever it is worth, and UNWANTED if it has no parent in `nodes.order`.
    """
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
def _bounds_of_layers(lanes: LayerLanes, row: int, most: int, most_chance: float) -> tuple[Floats, tuple[float, float]]:
    """A group's `magnitudes` and `drift_factors`, given a bound on the chance that a card is the pair card.

    Write w[a] for a layer's coefficient with a more pair cards removed, times most_chance ** a. Its magnitude is the
    sum of |w[a]|. Its drift factor is the sum of a * |w[a]|, over the least that its weights can add up to: the first
    w[a] that is not 0, and the negative ones.
    """
    magnitudes, factors = lane_rows(1), np.zeros(2)
    for lane in range(LANES):
        magnitudes[lane], chance, least_weight, moved = 0.0, 1.0, 0.0, 0.0
        for more in range(1, lanes.terms[most] if lanes.most[row, lane] <= most else 0):
            chance *= most_chance
            weight = lanes.coefficients[row, more, lane] * chance
            if weight < 0 or not magnitudes[lane]:
                least_weight += weight
            magnitudes[lane] += math.fabs(weight)
            moved += more * math.fabs(weight)
        if magnitudes[lane]:
            factor = moved / least_weight if least_weight > 0 else np.inf
            factors[1] = max(factors[1], factor)
            keeps_pair = lanes.layer[row, lane] % 2  # Such a layer has no hand with just one pair card.
            if not keeps_pair:
                factors[0] = max(factors[0], factor)
    return magnitudes, (factors[0], factors[1])


@leaf
def _guess(group: Group, hands: Floats, split: int) -> float:
    """A rough value of splitting to two hands, from the values of the same cards unsplit."""
    nodes, state, total = group.nodes, group.nodes.state[split], 0.0
    for place in range(nodes.width[state]):
        edge, own = first_edge(nodes, split) + place, nodes.split_start[state] + place
        times = hands[own, ANY[FIRST]] + hands[own, ANY[SECOND]] + hands[own, NO_HAND]
        if times:
            total += times * group.valued.values[nodes.edges[edge]] * share_of(nodes, group.valued.shares, edge)
    column = nodes.multiset[split]
    # A hand's node lacks the pair's other card, so its weight lacks the chance of that card.
    copies, cards = nodes.multisets[group.kind, column] - 1, nodes.parts[column, 2] - 1
    return total * chance_of(group.ring, group.kind, copies, cards)


@leaf
def _least_gap(group: Group, hands: Floats, to_beat: Floats) -> float:
    """The least by which any wanted split seems to trail, on the scale of the values of its hands' nodes.

    It is 0 if one of them seems to lead, or if there are no drifts to bound a dropped line with.
    """
    least = np.inf
    for at in range(len(group.splits)):
        if to_beat[at] != UNWANTED:
            least = min(least, to_beat[at] - _guess(group, hands, group.splits[at]))
    can_drop = least > 0 and group.magnitudes[0] != 0 and len(group.search.drifts.best) > 0
    return float(least / group.magnitudes[0] if can_drop else 0.0)


@leaf
def _are_all_worse(group: Group, worth: Floats, to_beat: Floats) -> bool:
    for at in range(len(group.splits)):
        for most in range(2, group.most + 1):
            if worth[at, most] >= to_beat[at]:
                return False
    return True


@helper
def _play_group(
    group: Group, dealer: DealerPolynomials, groups: SplitGroups, room: tuple[Workspace, Indices], to_beat: Floats,
    worth: Floats,
) -> Integers:  # fmt: skip
    """Play one group's splits, unless a try on their likely lines proves them all worse. Returns the exceptions."""
    gap, inner = _least_gap(group, groups.hands, to_beat), 0
    for share in _SHARES_OF_GAP:
        inner = value_group(group, dealer, groups, room, gap * share, worth)
        if not gap * share:
            break
        if _are_all_worse(group, worth, to_beat):
            for at in range(len(worth)):
                for most in range(worth.shape[1]):
                    worth[at, most] = UNVALUED
            return np.empty(0, np.int64)
    used = choose_numbers_of_hands(group, worth)
    found = np.empty(inner * len(used), np.int64)
    return found[: find_exceptions(group, inner, used, found)]


@helper
def _joined(first: Integers, second: Integers) -> Integers:
    both = np.empty(len(first) + len(second), np.int64)
    for at in range(len(both)):
        both[at] = first[at] if at < len(first) else second[at - len(first)]
    return both


@kernel
def play_splits(
    valued: Valued, search: Search, nodes: Nodes, dealer: DealerPolynomials, groups: SplitGroups, lanes: LayerLanes,
    counts: Integers, infinite: bool, frontier: Frontier, to_beat: Floats, worth: Floats,
) -> Integers:  # fmt: skip
    """Fill in the splits' values and numbers of hands, unless they cannot reach `to_beat`. Returns the exceptions.

    `worth` is by split and number of hands, and starts UNVALUED. It gets the value of the best number, and of any other
    that is within the floats' error of the best.
    """
    ring = prepare(counts, infinite, 0.0, 2 * nodes.depth)
    room, found = (workspace(dealer, ring, 0), np.full(groups.series_of.shape[1], -1, np.int32)), np.empty(0, np.int64)
    for number in range(len(groups.most)):
        first, end, row, most = groups.start[number], groups.start[number + 1], groups.row[number], groups.most[number]
        # Adding 0 widens a number to 64 bits.
        kind, is_wanted, pair_cards = nodes.split_kind[nodes.state[groups.splits[first]]] + 0, False, nodes.depth
        for at in range(first, end):
            is_wanted |= to_beat[at] != UNWANTED
            pair_cards = min(pair_cards, nodes.multisets[kind, nodes.multiset[groups.splits[at]]] + 0)
        if not is_wanted:
            continue
        magnitudes, drift_factors = _bounds_of_layers(lanes, row, most, chance_of(ring, kind, 0, nodes.depth))
        group = Group(
            nodes=nodes, lanes=lanes, valued=valued, search=search, ring=ring, frontier=frontier,
            splits=groups.splits[first:end], kind=kind, row=row, most=most, terms=lanes.terms[most],
            pair_cards=pair_cards, magnitudes=magnitudes, drift_factors=drift_factors,
        )  # fmt: skip
        more = _play_group(group, dealer, groups, room, to_beat[first:end], worth[first:end])
        found = _joined(found, more) if len(more) else found
    return found
