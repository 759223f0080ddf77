"""The dealer's play: the weight of each class of outcome, for a batch of finished hands at a time.

The dealer polynomial of a class has a *term* for each multiset h of cards with which the dealer can finish in it. For a
hand that leaves the counts `left`, the weight of the class is

    sum over h of orders(h) * prod(falling(left[r], h[r])) * tails[|h|]

where `tails` holds the denominator and the hand's own weight. Class 0 has no terms: it is what the others leave.

The varied kind is kept out of that sum until last. A term's *shape* is how many cards of the varied kind it holds, and
how many cards in all. A *run* is the terms of one class and shape. So

    weight of a class = sum over its runs of (the run's sum over the other kinds) * (the factor of its shape)

When more cards of the varied kind leave the shoe, only the factors change. So the costly part, the runs' sums, is done
once for a whole series: a hand with 0, 1, 2... more aces, or a split hand with more pair cards in the other hands.

A batch goes through `start_batch`, then a function that fills in the factors, and then `sum_classes`.
"""

from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Batches, Columns, DealerPolynomials
from analyzer.engines.shoe.kernels.ring import Ring, prepare, reduced, times, times_plus
from analyzer.jit.compiler import helper, kernel, leaf
from analyzer.jit.lanes import LANES, add, broadcast, larger, load, multiply, multiply_add, store, subtract, unsigned
from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers


class Workspace(NamedTuple):
    """Room for one batch. Each array but `wanted` holds rows of lanes, a hand in each lane."""

    left: Floats  # by kind: the cards left in the shoe
    tails: Floats  # by further cards drawn: `Ring.tail`, times the numerator of the weight of the hand's own cards
    falling: Floats  # by k: falling(cards left of the varied kind, k)
    scaled: Floats  # by member, then k: `falling`, times the member's paths
    products: Floats  # by row of the polynomial's table of products
    sums: Floats  # by run
    factors: Floats  # by a shape's cell
    classes: Floats  # by class: its weight
    values: Floats  # one row: each hand's value
    wanted: Flags  # by class: whether any hand pays otherwise for it than for class 0. If not, it is left in class 0


@helper
def lane_rows(rows: int) -> Floats:
    """Room for so many rows, aligned to a cache line."""
    space = np.empty((rows + 1) * LANES)
    return space[-space.ctypes.data // 8 % 8 :]


@helper
def workspace(dealer: DealerPolynomials, ring: Ring, members: int) -> Workspace:
    """A new workspace. `members` is the most that a series of `Columns` will have, or 0 if none is to be valued."""
    cards = len(ring.tail)
    return Workspace(
        left=lane_rows(len(ring.counts)),
        tails=lane_rows(cards),
        falling=lane_rows(cards),
        scaled=lane_rows(members * cards),
        products=lane_rows(dealer.most_rows),
        sums=lane_rows(dealer.most_rows),
        factors=lane_rows(cards * dealer.grid_width),
        classes=lane_rows(dealer.most_classes),
        values=lane_rows(1),
        wanted=np.empty(dealer.most_classes, np.bool_),
    )


@leaf
def _take_hands(ring: Ring, removed: Counts, start: int, lanes: int, further: int, space: Workspace) -> None:
    """Put the hands in `lanes` columns of `removed`, from `start`, in the lanes.

    Fills `left`, and `tails` for up to `further` more cards.
    """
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
    tail, size = load(tails, 0), broadcast(0.0)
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
    """Fill `falling` for up to so many copies of the varied kind."""
    ways, count = broadcast(1.0), load(space.left, kind * LANES)
    for copy in range(copies + 1):
        store(space.falling, copy * LANES, ways)
        ways = times(ways, subtract(count, copy * ring.step), ring.modulus)


@leaf
def fill_products(
    rows: Indices, first: int, end: int, left: Floats, step: float, modulus: float, products: Floats
) -> None:
    """Work out rows `first` to `end` of a table from `building/products.py`, for the shoes in `left`.

    Each product is an earlier one times (the cards left of a kind - the copies of it drawn so far).
    """
    store(products, 0, 1.0)
    place = 0
    for row in range(unsigned(first), unsigned(end)):
        count = subtract(load(left, rows[row, 1]), rows[row, 2] * step)
        place += LANES
        store(products, place, times(load(products, rows[row, 0]), count, modulus))


@leaf
def find_wanted(results: Any, rows: Indices, first: int, end: int, classes: int, wanted: Flags) -> None:
    """wanted[c] = whether results[row, c] differs from results[row, 0] for any of rows[first:end]."""
    for outcome in range(unsigned(classes)):
        wanted[outcome] = False
    for place in range(unsigned(first), unsigned(end)):
        row = unsigned(rows[place])
        if place == first or rows[place] != rows[place - unsigned(1)]:
            for outcome in range(unsigned(1), unsigned(classes)):
                wanted[outcome] |= results[row, outcome] != results[row, 0]


@leaf
def _sum_runs(dealer: DealerPolynomials, row: int, place: int, modulus: float, space: Workspace) -> None:
    """Fill `sums` from `place` on with the runs of one class: the sum of orders * low product * high product.

    One flat loop over the terms is quicker than a short loop for each run.
    """
    total, terms = broadcast(0.0), dealer.terms
    for term in range(unsigned(dealer.term_start[row]), unsigned(dealer.term_start[row + 1])):
        product = times(load(space.products, terms[term, 0]), load(space.products, terms[term, 1]), modulus)
        total = multiply_add(product, dealer.orders[term], total)
        if terms[term, 2]:
            store(space.sums, place, reduced(total, modulus))
            total, place = broadcast(0.0), place + LANES


@leaf
def start_batch(
    dealer: DealerPolynomials,
    ring: Ring,
    polynomial: int,
    members: int,
    removed: Counts,
    start: int,
    lanes: int,
    space: Workspace,
) -> None:
    """Do the work that the members of a batch's series share: take the hands, and sum the runs of the wanted classes.

    The series' first members are `lanes` columns of `removed`, from `start`. `space.wanted` must be filled first.
    """
    _take_hands(ring, removed, start, lanes, dealer.length[polynomial] + members - 1, space)
    _fill_falling(ring, dealer.varied_kind[polynomial], dealer.most_copies[polynomial] + members - 1, space)
    first, end = dealer.product_start[polynomial], dealer.product_start[polynomial + 1]
    fill_products(dealer.products, first, end, space.left, ring.step, ring.modulus, space.products)
    rows = polynomial * dealer.most_classes
    for outcome in range(1, dealer.classes[polynomial]):
        if space.wanted[outcome]:
            place = (dealer.run_start[rows + outcome] - dealer.run_start[rows]) * LANES
            _sum_runs(dealer, rows + outcome, place, ring.modulus, space)


@leaf
def factors_of_batch(dealer: DealerPolynomials, polynomial: int, members: int, space: Workspace) -> None:
    """Fill `factors`, in floats: a shape's is falling[cards of the varied kind] * tails[all its cards].

    Member m of a series finds its factors m rows further down the same grid.
    """
    for copies in range(dealer.most_copies[polynomial] + members):
        ways, row = load(space.falling, copies * LANES), copies * dealer.grid_width
        for others in range(min(dealer.most_others[polynomial], dealer.length[polynomial] + members - 1 - copies) + 1):
            store(space.factors, (row + others) * LANES, multiply(ways, load(space.tails, (copies + others) * LANES)))


@leaf
def _factors_of_paths(
    dealer: DealerPolynomials, columns: Columns, start: int, modulus: float, space: Workspace
) -> None:
    """Fill `factors` for the batch of columns at `start`: a shape's is the sum over members of paths * its factor."""
    polynomial, members = columns.polynomial[start], columns.members[start]
    stride = (dealer.most_copies[polynomial] + 1) * LANES
    for member in range(members):
        paths = load(columns.paths, member * columns.paths.shape[1] + start)
        for copies in range(0, stride, LANES):
            ways = load(space.falling, copies + member * LANES)
            store(space.scaled, member * stride + copies, times(ways, paths, modulus))
    for shape in range(unsigned(dealer.shape_start[polynomial]), unsigned(dealer.shape_start[polynomial + 1])):
        total, copies, cards = broadcast(0.0), dealer.shapes[shape, 0], dealer.shapes[shape, 1]
        for member in range(members):
            ways = load(space.scaled, member * stride + copies)
            total = times_plus(ways, load(space.tails, cards + member * LANES), total, modulus)
        store(space.factors, dealer.shapes[shape, 2], total)


@leaf
def sum_classes(dealer: DealerPolynomials, polynomial: int, member: int, modulus: float, space: Workspace) -> None:
    """Fill `classes` for one member: the sum of sums[run] * factors[the run's shape], and the remainder for class 0."""
    factors, rows = space.factors[unsigned(member * dealer.grid_width * LANES) :], polynomial * dealer.most_classes
    rest = load(factors, 0)
    for outcome in range(1, dealer.classes[polynomial]):
        total, first = broadcast(0.0), dealer.run_start[rows + outcome]
        if space.wanted[outcome]:
            place, end = (first - dealer.run_start[rows]) * LANES, dealer.run_start[rows + outcome + 1]
            # With two totals, one addition need not wait for the last.
            other, one = broadcast(0.0), unsigned(1)
            for pair in range(unsigned((end - first) >> 1)):
                run = unsigned(first) + pair + pair
                total = times_plus(load(space.sums, place), load(factors, dealer.run_cell[run]), total, modulus)
                place += LANES
                other = times_plus(load(space.sums, place), load(factors, dealer.run_cell[run + one]), other, modulus)
                place += LANES
            if (end - first) & 1:
                total = times_plus(load(space.sums, place), load(factors, dealer.run_cell[end - 1]), total, modulus)
            total = reduced(add(total, other), modulus)
            rest = reduced(subtract(rest, total), modulus)
        store(space.classes, outcome * LANES, total)
    store(space.classes, 0, rest)


@leaf
def _batch_end(columns: Columns, start: int) -> int:
    """The first column after `start` that cannot be in a batch with it."""
    end, last = start + 1, min(start + LANES, len(columns.polynomial))
    while (
        end < last
        and columns.polynomial[end] == columns.polynomial[start]
        and columns.members[end] == columns.members[start]
    ):
        end += 1
    return end


@leaf
def _sum_columns(
    dealer: DealerPolynomials, ring: Ring, columns: Columns, start: int, end: int, space: Workspace
) -> None:
    """Fill `classes` for the columns from `start` to `end`, with each one's members added up by their paths."""
    polynomial = columns.polynomial[start]
    start_batch(dealer, ring, polynomial, columns.members[start], columns.removed, start, end - start, space)
    _factors_of_paths(dealer, columns, start, ring.modulus, space)
    sum_classes(dealer, polynomial, 0, ring.modulus, space)


@leaf
def value_lanes(classes: int, gains: Floats, state: int, space: Workspace) -> None:
    """Fill `values` for hands that end in this state: the sum over the classes of weight * gains[state, class]."""
    value = broadcast(0.0)
    for outcome in range(unsigned(classes)):
        value = multiply_add(load(space.classes, outcome * unsigned(LANES)), gains[unsigned(state), outcome], value)
    store(space.values, 0, value)


@leaf
def value_batches(
    dealer: DealerPolynomials, ring: Ring, batches: Batches, gains: Floats, space: Workspace, values: Floats
) -> None:
    """values[node] = the sum over the classes of weight * gains[state, class], for each terminal node in `batches`."""
    for batch in range(len(batches.polynomial)):
        polynomial, lowest, top = (
            batches.polynomial[batch],
            batches.member_start[batch],
            batches.member_start[batch + 1],
        )
        classes = dealer.classes[polynomial]
        for outcome in range(unsigned(classes)):
            space.wanted[outcome] = batches.batch_wants[unsigned(batch), outcome]
        start_batch(dealer, ring, polynomial, top - lowest, batches.removed, batch * LANES, LANES, space)
        factors_of_batch(dealer, polynomial, top - lowest, space)
        for member in range(lowest, top):
            for outcome in range(unsigned(classes)):
                space.wanted[outcome] = batches.member_wants[unsigned(member), outcome]
            sum_classes(dealer, polynomial, member - lowest, 0.0, space)
            for group in range(unsigned(batches.group_start[member]), unsigned(batches.group_start[member + 1])):
                value_lanes(classes, gains, batches.state[group], space)
                first, end = batches.terminal_start[group], batches.terminal_start[group + unsigned(1)]
                for terminal in range(unsigned(first), unsigned(end)):
                    values[unsigned(batches.terminals[terminal])] = space.values[batches.lane[terminal]]


@leaf
def value_columns(
    dealer: DealerPolynomials, ring: Ring, columns: Columns, states: Indices, gains: Floats, space: Workspace
) -> float:
    """The sum over columns and members of paths * value, in floats. `states` has each column's terminal state."""
    total, start = 0.0, 0
    while start < len(states):
        end, classes = _batch_end(columns, start), dealer.classes[columns.polynomial[start]]
        find_wanted(gains, states, start, end, classes, space.wanted)
        _sum_columns(dealer, ring, columns, start, end, space)
        for column in range(start, end):
            if column == start or states[column] != states[column - 1]:
                value_lanes(classes, gains, states[column], space)
            total += space.values[column - start]
        start = end
    return total


@leaf
def _add_to_targets(
    weights: Floats, classes: int, slots: Indices, targets: Indices, modulus: float, totals: Floats
) -> None:
    """Add a batch's `weights` to the totals, as `tally` says. Neighbouring lanes of one slot are added together."""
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
    dealer: DealerPolynomials, counts: Integers, infinite: bool, modulus: float, depth: int,
    columns: Columns, slots: Indices, targets: Indices, totals: Floats,
) -> None:  # fmt: skip
    """totals[targets[slots[column], class]] += the class's weight in that column, its members counted by their paths.

    A negative target is skipped. With a modulus of 0 the totals are floats. Otherwise they are residues of numerators,
    whose denominator is the number of orders in which `depth` cards can be drawn.
    """
    ring = prepare(counts, infinite, modulus, depth)
    space = workspace(dealer, ring, len(columns.paths))
    start = 0
    while start < len(slots):
        end, classes = _batch_end(columns, start), dealer.classes[columns.polynomial[start]]
        find_wanted(targets, slots, start, end, classes, space.wanted)
        _sum_columns(dealer, ring, columns, start, end, space)
        _add_to_targets(space.classes, classes, slots[start:end], targets, modulus, totals)
        start = end
