"""The house stage: the weight of each class of outcome, for a batch of hands at a time, one in each lane.

A class weighs the sum of orders * prod(falling(left[r], h[r])) * tail[|h|] over its final multisets h. One kind
of card, the ladder kind, is kept out of that sum until last. A term's shape is how many of those it holds, and how
many cards in all; a run is the terms of one class and shape. A run's sum does not change when more cards of the
ladder kind leave the shoe: only the factor of its shape does. So the dear part is done once for a whole ladder,
be it a hand with 0, 1, 2... more aces, or a split hand with more pair cards gone to the other hands.
"""

from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Batches, Columns, DealerPolynomials, Nodes
from analyzer.engines.shoe.kernels.ring import Ring, prepare, reduced, times, times_plus
from analyzer.jit.compiler import helper, inlined, kernel, leaf
from analyzer.jit.lanes import LANES, add, larger, load, multiply, multiply_add, spread, store, subtract, unsigned
from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers


class Workspace(NamedTuple):
    """Each but the last holds rows of lanes."""

    left: Floats  # by kind: the cards left
    tails: Floats  # by further cards drawn: the tail, times the numerator of the hand's own cards
    falling: Floats  # by further cards of the ladder kind drawn: their numerator
    scaled: Floats  # by rung, then as `falling`
    products: Floats
    sums: Floats  # by run
    factors: Floats  # by a shape's cell
    classes: Floats
    by_rung: Floats  # by class, then rung
    values: Floats  # one row
    wanted: Flags  # by class: whether any lane tells it from class 0


@helper
def lane_rows(rows: int) -> Floats:
    """Room for so many rows, aligned to a cache line."""
    space = np.empty((rows + 1) * LANES)
    return space[-space.ctypes.data // 8 % 8 :]


@helper
def workspace(houses: DealerPolynomials, ring: Ring, rungs: int) -> Workspace:
    cards = len(ring.tail)
    return Workspace(
        left=lane_rows(len(ring.counts)),
        tails=lane_rows(cards),
        falling=lane_rows(cards),
        scaled=lane_rows(rungs * cards),
        products=lane_rows(houses.most_rows),
        sums=lane_rows(houses.most_rows),
        factors=lane_rows(cards * houses.grid_width),
        classes=lane_rows(houses.most_classes),
        by_rung=lane_rows(houses.most_classes * cards),
        values=lane_rows(1),
        wanted=np.empty(houses.most_classes, np.bool_),
    )


@leaf
def _take_hands(ring: Ring, removed: Counts, start: int, lanes: int, further: int, space: Workspace) -> None:
    """Fill `left`, and `tails` as far as `further` cards, for the hands in some columns of `removed`."""
    kinds, left, tails = len(removed), space.left, space.tails
    for kind in range(kinds):
        store(left, kind * LANES, 1.0)
    store(tails, 0, 1.0)
    for lane in range(unsigned(lanes)):
        cards = unsigned(further)
        for kind in range(unsigned(kinds)):
            copies = removed[kind, unsigned(start) + lane]
            left[kind * unsigned(LANES) + lane] = ring.falling[kind, copies]
            cards += copies
        tails[lane] = ring.tail[cards]
    tail, size = load(tails, 0), spread(0.0)
    for kind in range(kinds):
        tail = times(tail, load(left, kind * LANES), ring.modulus)
        count = multiply_add(load(removed, kind * removed.shape[1] + start), -ring.step, ring.counts[kind])
        store(left, kind * LANES, count)
        size = add(size, count)
    store(tails, further * LANES, tail)
    for drawn in range(further - 1, -1, -1):
        tail = times(tail, larger(subtract(size, drawn * ring.step), ring.unit), ring.modulus)
        store(tails, drawn * LANES, tail)


@leaf
def _fill_falling(ring: Ring, kind: int, copies: int, space: Workspace) -> None:
    ways, count = spread(1.0), load(space.left, kind * LANES)
    for copy in range(copies + 1):
        store(space.falling, copy * LANES, ways)
        ways = times(ways, subtract(count, copy * ring.step), ring.modulus)


@leaf
def fill_products(
    rows: Indices, first: int, end: int, left: Floats, step: float, modulus: float, products: Floats
) -> None:
    """A table from `building/products.py`, for the shoes in `left`."""
    store(products, 0, 1.0)
    place = 0
    for row in range(unsigned(first), unsigned(end)):
        count = subtract(load(left, rows[row, 1]), rows[row, 2] * step)
        place += LANES
        store(products, place, times(load(products, rows[row, 0]), count, modulus))


@leaf
def _find_wanted(results: Any, rows: Indices, first: int, end: int, classes: int, wanted: Flags) -> None:
    """A class is left in the complement unless its result differs from class 0's in one of some rows of `results`."""
    for outcome in range(unsigned(classes)):
        wanted[outcome] = False
    for place in range(unsigned(first), unsigned(end)):
        row = unsigned(rows[place])
        if place == first or rows[place] != rows[place - unsigned(1)]:
            for outcome in range(unsigned(1), unsigned(classes)):
                wanted[outcome] |= results[row, outcome] != results[row, 0]


@leaf
def _sum_runs(houses: DealerPolynomials, row: int, place: int, modulus: float, space: Workspace) -> None:
    """Fill `sums` from `place` on, for one class. One flat loop is quicker than a short one for each run."""
    total, terms = spread(0.0), houses.terms
    for term in range(unsigned(houses.term_start[row]), unsigned(houses.term_start[row + 1])):
        product = times(load(space.products, terms[term, 0]), load(space.products, terms[term, 1]), modulus)
        total = multiply_add(product, houses.orders[term], total)
        if terms[term, 2]:
            store(space.sums, place, reduced(total, modulus))
            total, place = spread(0.0), place + LANES


@leaf
def start_batch(
    houses: DealerPolynomials,
    ring: Ring,
    polynomial: int,
    rungs: int,
    removed: Counts,
    start: int,
    lanes: int,
    space: Workspace,
) -> None:
    """All that the rungs of a batch share."""
    _take_hands(ring, removed, start, lanes, houses.length[polynomial] + rungs - 1, space)
    _fill_falling(ring, houses.batch_kind[polynomial], houses.most_copies[polynomial] + rungs - 1, space)
    first, end = houses.product_start[polynomial], houses.product_start[polynomial + 1]
    fill_products(houses.products, first, end, space.left, ring.step, ring.modulus, space.products)
    rows = polynomial * houses.most_classes
    for outcome in range(1, houses.classes[polynomial]):
        if space.wanted[outcome]:
            place = (houses.run_start[rows + outcome] - houses.run_start[rows]) * LANES
            _sum_runs(houses, rows + outcome, place, ring.modulus, space)


@leaf
def factors_of_batch(houses: DealerPolynomials, polynomial: int, rungs: int, space: Workspace) -> None:
    """Each shape's factor, in floats. On each higher rung a shape's factor is a row further down the grid."""
    for copies in range(houses.most_copies[polynomial] + rungs):
        ways, row = load(space.falling, copies * LANES), copies * houses.grid_width
        for others in range(min(houses.most_others[polynomial], houses.length[polynomial] + rungs - 1 - copies) + 1):
            store(space.factors, (row + others) * LANES, multiply(ways, load(space.tails, (copies + others) * LANES)))


@leaf
def _factors_of_paths(
    houses: DealerPolynomials, columns: Columns, start: int, modulus: float, space: Workspace
) -> None:
    """Each shape's factor, summed over the rungs, each of which counts as often as its paths."""
    polynomial, rungs = columns.polynomial[start], columns.rungs[start]
    stride = (houses.most_copies[polynomial] + 1) * LANES
    for rung in range(rungs):
        paths = load(columns.paths, rung * columns.paths.shape[1] + start)
        for copies in range(0, stride, LANES):
            ways = load(space.falling, copies + rung * LANES)
            store(space.scaled, rung * stride + copies, times(ways, paths, modulus))
    for shape in range(unsigned(houses.shape_start[polynomial]), unsigned(houses.shape_start[polynomial + 1])):
        total, copies, cards = spread(0.0), houses.shapes[shape, 0], houses.shapes[shape, 1]
        for rung in range(rungs):
            ways = load(space.scaled, rung * stride + copies)
            total = times_plus(ways, load(space.tails, cards + rung * LANES), total, modulus)
        store(space.factors, houses.shapes[shape, 2], total)


@leaf
def sum_classes(houses: DealerPolynomials, polynomial: int, rung: int, modulus: float, space: Workspace) -> None:
    factors, rows = space.factors[unsigned(rung * houses.grid_width * LANES) :], polynomial * houses.most_classes
    rest = load(factors, 0)
    for outcome in range(1, houses.classes[polynomial]):
        total, first = spread(0.0), houses.run_start[rows + outcome]
        if space.wanted[outcome]:
            place = (first - houses.run_start[rows]) * LANES
            for run in range(unsigned(first), unsigned(houses.run_start[rows + outcome + 1])):
                total = times_plus(load(space.sums, place), load(factors, houses.run_cell[run]), total, modulus)
                place += LANES
            total = reduced(total, modulus)
            rest = reduced(subtract(rest, total), modulus)
        store(space.classes, outcome * LANES, total)
    store(space.classes, 0, rest)


@leaf
def _batch_end(columns: Columns, start: int) -> int:
    """The first column after `start` that cannot share the lanes with it."""
    end, last = start + 1, min(start + LANES, len(columns.polynomial))
    while (
        end < last
        and columns.polynomial[end] == columns.polynomial[start]
        and columns.rungs[end] == columns.rungs[start]
    ):
        end += 1
    return end


@leaf
def _weigh_batch(
    houses: DealerPolynomials, ring: Ring, columns: Columns, start: int, end: int, space: Workspace
) -> None:
    polynomial = columns.polynomial[start]
    start_batch(houses, ring, polynomial, columns.rungs[start], columns.removed, start, end - start, space)
    _factors_of_paths(houses, columns, start, ring.modulus, space)
    sum_classes(houses, polynomial, 0, ring.modulus, space)


@leaf
def value_lanes(classes: int, gains: Floats, state: int, space: Workspace) -> None:
    """Fill `values` with what each lane's hand is worth if it ends in this state."""
    value = spread(0.0)
    for outcome in range(unsigned(classes)):
        value = multiply_add(load(space.classes, outcome * unsigned(LANES)), gains[unsigned(state), outcome], value)
    store(space.values, 0, value)


@leaf
def value_batches(
    houses: DealerPolynomials, ring: Ring, batches: Batches, gains: Floats, space: Workspace, values: Floats
) -> None:
    """The value of each of the ladders' endings, in floats. `gains` is by state and class."""
    for batch in range(len(batches.polynomial)):
        polynomial, lowest, top = batches.polynomial[batch], batches.rung_start[batch], batches.rung_start[batch + 1]
        classes = houses.classes[polynomial]
        for outcome in range(unsigned(classes)):
            space.wanted[outcome] = batches.batch_wants[unsigned(batch), outcome]
        start_batch(houses, ring, polynomial, top - lowest, batches.removed, batch * LANES, LANES, space)
        factors_of_batch(houses, polynomial, top - lowest, space)
        for rung in range(lowest, top):
            for outcome in range(unsigned(classes)):
                space.wanted[outcome] = batches.rung_wants[unsigned(rung), outcome]
            sum_classes(houses, polynomial, rung - lowest, 0.0, space)
            for group in range(unsigned(batches.group_start[rung]), unsigned(batches.group_start[rung + 1])):
                value_lanes(classes, gains, batches.state[group], space)
                first, end = batches.ending_start[group], batches.ending_start[group + unsigned(1)]
                for ending in range(unsigned(first), unsigned(end)):
                    values[unsigned(batches.endings[ending])] = space.values[batches.lane[ending]]


class _Gathered(NamedTuple):
    """Some endings of one program, in ladders. All but the last are by ladder."""

    lowest: Indices  # the ending with the fewest cards of the ladder kind
    fewest: Indices  # how many that has
    most: Indices
    last: Indices  # its last ending, as a place among them all
    earlier: Indices  # by ending: the one before it on its ladder, or -1


@helper
def _gathered(
    nodes: Nodes, endings: Indices, kind: int, feet: Indices, batch_of_foot: Indices
) -> tuple[_Gathered, Indices]:
    """And the ladders in order, tallest first. `batch_of_foot` is all -1, and is left so."""
    room = np.empty((6, len(endings)), np.int32)
    batches, count, tallest = _Gathered(room[0], room[1], room[2], room[3], room[4]), 0, 0
    for place in range(unsigned(len(endings))):
        multiset = unsigned(nodes.multiset[unsigned(endings[place])])
        copies, batch = nodes.multisets[kind, multiset], batch_of_foot[unsigned(feet[multiset])]
        if batch < 0:
            batch = batch_of_foot[unsigned(feet[multiset])] = count
            batches.fewest[batch], batches.most[batch], batches.last[batch] = copies + 1, copies, -1
            count += 1
        if copies < batches.fewest[batch]:
            batches.lowest[batch], batches.fewest[batch] = endings[place], copies
        batches.most[batch] = max(batches.most[batch], copies)
        batches.earlier[place], batches.last[batch] = batches.last[batch], place
        tallest = max(tallest, batches.most[batch] - batches.fewest[batch])
    order, placed = room[5][:count], 0
    for height in range(tallest, -1, -1):
        for batch in range(count):
            if batches.most[batch] - batches.fewest[batch] == height:
                batch_of_foot[feet[nodes.multiset[batches.lowest[batch]]]] = -1
                order[placed] = batch
                placed += 1
    return batches, order


@leaf
def _weigh_rungs(
    houses: DealerPolynomials, ring: Ring, polynomial: int, rungs: int, removed: Counts, lanes: int, space: Workspace
) -> None:
    """Fill `by_rung` for the ladders whose lowest rungs are the columns of `removed`."""
    start_batch(houses, ring, polynomial, rungs, removed, 0, lanes, space)
    factors_of_batch(houses, polynomial, rungs, space)
    for rung in range(rungs):
        sum_classes(houses, polynomial, rung, 0.0, space)
        for outcome in range(houses.classes[polynomial]):
            store(space.by_rung, (outcome * len(ring.tail) + rung) * LANES, load(space.classes, outcome * LANES))


@inlined
def _value_on_rungs(by_rung: Floats, cell: int, stride: int, gains: Floats, values: Floats) -> None:
    """values[a] for a from 1: the sum over the classes, `stride` apart, of gain * weight, a - 1 rungs above `cell`."""
    for more in range(unsigned(len(values))):
        values[more] = 0.0
    for outcome in range(unsigned(len(gains))):
        gain, first = gains[outcome], unsigned(cell + outcome * stride - LANES)
        for more in range(unsigned(1), unsigned(len(values) if gain != 0 else 0)):
            values[more] += gain * by_rung[first + more * unsigned(LANES)]


@helper
def value_with_more_removed(
    nodes: Nodes, houses: DealerPolynomials, ring: Ring, endings: Indices, kind: int, feet: Indices, gains: Floats,
    room: tuple[Workspace, Indices], values: Floats,
) -> None:  # fmt: skip
    """values[ending, a], in floats, with a = 1, 2, 3... more cards of `kind` gone. The endings are of one program.

    `feet` is as in `SplitGroups`. With the workspace comes an array of -1, which is as long as that.
    """
    space, batch_of_foot = room
    removed, states = np.zeros((len(nodes.multisets), LANES), np.uint8), np.empty(len(endings), np.int32)
    for place in range(unsigned(len(endings))):
        states[place] = nodes.state[unsigned(endings[place])]
    polynomial = nodes.polynomial[states[0]] + houses.along[kind]
    classes, (batches, order) = houses.classes[polynomial], _gathered(nodes, endings, kind, feet, batch_of_foot)
    _find_wanted(gains, states, 0, len(states), classes, space.wanted)
    for start in range(0, len(order), LANES):
        batch = order[start : start + LANES]
        for lane in range(len(batch)):
            multiset = unsigned(nodes.multiset[batches.lowest[batch[lane]]])
            for row in range(unsigned(len(removed))):
                removed[row, lane] = nodes.multisets[row, multiset]
            removed[kind, lane] += 1
        rungs = batches.most[batch[0]] - batches.fewest[batch[0]] + values.shape[1] - 1
        _weigh_rungs(houses, ring, polynomial, rungs, removed, len(batch), space)
        for lane in range(len(batch)):
            place = batches.last[batch[lane]]
            while place >= 0:
                rung = nodes.multisets[kind, nodes.multiset[endings[place]]] - batches.fewest[batch[lane]]
                own_gains = gains[states[place], :classes]
                _value_on_rungs(space.by_rung, rung * LANES + lane, len(ring.tail) * LANES, own_gains, values[place])
                place = batches.earlier[place]


@leaf
def value_columns(
    houses: DealerPolynomials, ring: Ring, columns: Columns, states: Indices, gains: Floats, space: Workspace
) -> float:
    """The total value of the columns, in floats. `states` is by column, and `gains` by state and class."""
    total, start = 0.0, 0
    while start < len(states):
        end, classes = _batch_end(columns, start), houses.classes[columns.polynomial[start]]
        _find_wanted(gains, states, start, end, classes, space.wanted)
        _weigh_batch(houses, ring, columns, start, end, space)
        for column in range(start, end):
            if column == start or states[column] != states[column - 1]:
                value_lanes(classes, gains, states[column], space)
            total += space.values[column - start]
        start = end
    return total


@leaf
def _pay_out(weights: Floats, classes: int, slots: Indices, targets: Indices, modulus: float, totals: Floats) -> None:
    """Add a batch's weights to their targets, a stretch of lanes with one slot at a time."""
    first = 0
    for end in range(1, len(slots) + 1):
        if end < len(slots) and slots[end] == slots[first]:
            continue
        for outcome in range(classes):
            target = targets[slots[first], outcome]
            if target >= 0:
                total = totals[target]
                for lane in range(unsigned(outcome * LANES + first), unsigned(outcome * LANES + end)):
                    total += weights[lane]
                totals[target] = reduced(total, modulus)
        first = end


@kernel
def tally(
    houses: DealerPolynomials, counts: Integers, infinite: bool, modulus: float, depth: int,
    columns: Columns, slots: Indices, targets: Indices, totals: Floats,
) -> None:  # fmt: skip
    """totals[targets[slots[column], class]] += the class's weight in that column. A negative target is skipped."""
    ring = prepare(counts, infinite, modulus, depth)
    space = workspace(houses, ring, len(columns.paths))
    start = 0
    while start < len(slots):
        end, classes = _batch_end(columns, start), houses.classes[columns.polynomial[start]]
        _find_wanted(targets, slots, start, end, classes, space.wanted)
        _weigh_batch(houses, ring, columns, start, end, space)
        _pay_out(space.classes, classes, slots[start:end], targets, modulus, totals)
        start = end
