"""The inner loops of splitting with perfect memory, a level at a time. `splits/perfect/levels.py` explains the method.

Unlike elsewhere, a value here is not multiplied by a weight. It is the expected gain over the base settlement, in the
shoe that is left.
"""

from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import DealerPolynomials
from analyzer.engines.shoe.kernels.dealer import (
    Workspace,
    factors_of_batch,
    lane_rows,
    start_batch,
    sum_classes,
    value_lanes,
    workspace,
)
from analyzer.engines.shoe.kernels.ring import Ring, prepare
from analyzer.jit.compiler import helper, inlined, kernel, leaf
from analyzer.jit.lanes import LANES, add, divide, highest_bit, larger, load, store, unsigned
from analyzer.support.arrays import Counts, Flags, Floats, Indices, Integers

#: The stage at which nothing more can be gained. Its value is always 0.
DONE = 0
#: A set of draws is a row of words, with a bit for each draw.
WORD = 64
_PAST_EVERY_KEY = 2**63 - 1
signed: Any = np.int64


class Stages(NamedTuple):
    """A *stage* is a state of the hand in play, together with the hands that wait. It comes after those it leads to.

    A stage is a *draw*, which deals a card; a *terminal*, which settles a hand; or a *join* of other stages. A "card"
    here is a group of kinds that no draw tells apart. A draw is *due* in a shoe if play can come to it with that shoe
    left.
    """

    number: int  # how many there are
    draws: Indices  # by draw: its stage
    children: Indices  # by card and draw: the stage that it leads to
    next_draws: Integers  # by card and draw: the set of draws that can be due after it
    terminals: Indices  # rows of (stage, terminal state, dealer polynomial), sorted by polynomial
    joins: Indices  # rows of (stage, a, b, c), which is worth max(a, b) + c, in the order of the stages


class Packing(NamedTuple):
    """The shoe, and how the cards removed from it are packed into one integer: a *key*, with some bits for each card.

    Nothing is ever removed from an infinite shoe, so there every mask and unit is 0.
    """

    counts: Integers  # by card, as are the next four
    pool: Integers
    shift: Integers  # the copies that a key holds are key >> shift & mask
    mask: Integers
    unit: Integers  # the key of one copy
    pool_counts: Integers
    infinite: bool
    depth: int  # no line uses more cards than this, the dealer's included


class Level(NamedTuple):
    """The shoes that dealing one number of cards can leave, and the draws that are due in each."""

    keys: Integers  # by shoe, ascending
    due: Integers  # by shoe: a set of draws
    start: Indices  # by shoe, and one past the last: where the values of its draws begin, in the order of `_list_due`


class Batch(NamedTuple):
    """Room to value every stage in a batch of shoes, one in each lane."""

    ring: Ring
    space: Workspace
    removed: Counts  # pools x lanes
    table: Floats  # by stage: a row of lanes
    due: Indices  # one shoe's draws


@inlined
def _list_due(level: Level, shoe: int, due: Indices) -> int:
    """Put the shoe's draws in `due`, and return how many there are."""
    count = 0
    for word in range(unsigned(level.due.shape[1])):
        bits = level.due[unsigned(shoe), word]
        while bits:
            lowest = bits & -bits
            due[unsigned(count)] = signed(word) * WORD + highest_bit(lowest)
            bits, count = bits ^ lowest, count + 1
    return count


@leaf
def _next_parent(packing: Packing, level: Level, leads_on: Integers, card: int, shoe: int) -> int:
    """The first shoe after this one that holds the card, and in which one of the draws in `leads_on` is due."""
    shift, mask, count = packing.shift[card], packing.mask[card], packing.counts[card]
    for later in range(unsigned(shoe + 1), unsigned(len(level.keys))):
        shared = 0
        for word in range(unsigned(level.due.shape[1])):
            shared |= level.due[later, word] & leads_on[unsigned(card), word]
        if shared and level.keys[later] >> shift & mask < count:
            return int(signed(later))
    return len(level.keys)


@kernel
def deal_card(stages: Stages, packing: Packing, leads_on: Integers, level: Level, following: Level) -> int:
    """Fill `following` with the level that one more card leads to, and return how many shoes it has.

    Adding a card keeps keys in order, so this is a merge of one sorted list for each card. `leads_on` is by card: the
    set of draws at which that card does not lead to DONE.
    """
    cards, words, due = len(packing.counts), unsigned(level.due.shape[1]), np.empty(len(stages.draws), np.int32)
    # By card: the shoe of `level` that its list has come to, and the key of that shoe with the card removed too.
    parents, heads = np.empty(cards, np.int64), np.empty(cards, np.int64)
    for card in range(cards):
        parents[card], heads[card] = -1, -1
    shoe, key, following.start[0] = -1, -1, 0
    while key != _PAST_EVERY_KEY:
        lowest = _PAST_EVERY_KEY
        for card in range(unsigned(cards)):
            if heads[card] == key:
                count = unsigned(_list_due(level, parents[card], due) if shoe >= 0 else 0)
                for word in range(words if count else unsigned(0)):
                    bits = following.due[unsigned(shoe), word]
                    for place in range(count):
                        bits |= stages.next_draws[card, unsigned(due[place]), word]
                    following.due[unsigned(shoe), word] = bits
                parent = parents[card] = _next_parent(packing, level, leads_on, signed(card), parents[card])
                heads[card] = level.keys[parent] + packing.unit[card] if parent < len(level.keys) else _PAST_EVERY_KEY
            lowest = min(lowest, heads[card])
        if shoe >= 0:
            following.start[shoe + 1] = following.start[shoe] + _list_due(following, shoe, due)
        shoe, key = shoe + 1, lowest
        following.keys[shoe] = key
        for word in range(words):
            following.due[shoe, word] = 0
    return shoe


@helper
def _new_batch(dealer: DealerPolynomials, stages: Stages, packing: Packing) -> Batch:
    ring, table = prepare(packing.pool_counts, packing.infinite, 0.0, packing.depth), lane_rows(stages.number)
    for stage in range(stages.number):
        store(table, stage * LANES, 0.0)
    removed, due = np.empty((len(packing.pool_counts), LANES), np.uint8), np.empty(len(stages.draws), np.int32)
    return Batch(ring, workspace(dealer, ring, 0), removed, table, due)


@leaf
def _value_terminals(dealer: DealerPolynomials, stages: Stages, gains: Floats, lanes: int, batch: Batch) -> None:
    """Fill the table's rows for the terminal stages: the expected gain against the dealer, in each lane's shoe."""
    space, terminals = batch.space, stages.terminals
    for row in range(len(terminals)):
        polynomial = terminals[row, 2]
        if row == 0 or polynomial != terminals[row - 1, 2]:
            for outcome in range(dealer.classes[polynomial]):
                space.wanted[outcome] = True
            start_batch(dealer, batch.ring, polynomial, 1, batch.removed, 0, lanes, space)
            factors_of_batch(dealer, polynomial, 1, space)
            sum_classes(dealer, polynomial, 0, 0.0, space)
        value_lanes(dealer.classes[polynomial], gains, terminals[row, 1], space)
        # The classes' weights include the weight of the cards removed, which is the first of the factors.
        store(batch.table, terminals[row, 0] * LANES, divide(load(space.values, 0), load(space.factors, 0)))


@leaf
def _value_stages(
    dealer: DealerPolynomials, stages: Stages, packing: Packing, gains: Floats, level: Level, values: Floats,
    shoes: Indices, first: int, lanes: int, batch: Batch,
) -> None:  # fmt: skip
    """Fill the table for `lanes` of `shoes`, from `first`. `values` has those of the level's draws.

    A stage that cannot come about in a lane's shoe gets a meaningless value, which no stage that can will read.
    """
    table, joins = batch.table, stages.joins
    for lane in range(unsigned(LANES)):
        for pool in range(unsigned(len(batch.removed))):
            batch.removed[pool, lane] = 0
    for lane in range(unsigned(lanes)):
        shoe = shoes[unsigned(first) + lane]
        key = level.keys[shoe]
        for card in range(unsigned(len(packing.counts))):
            batch.removed[unsigned(packing.pool[card]), lane] += key >> packing.shift[card] & packing.mask[card]
        for place in range(unsigned(_list_due(level, shoe, batch.due))):
            stage = stages.draws[unsigned(batch.due[place])]
            table[unsigned(stage * LANES) + lane] = values[unsigned(level.start[shoe]) + place]
    _value_terminals(dealer, stages, gains, lanes, batch)
    for row in range(unsigned(len(joins))):
        better = larger(load(table, joins[row, 1] * LANES), load(table, joins[row, 2] * LANES))
        store(table, joins[row, 0] * LANES, add(better, load(table, joins[row, 3] * LANES)))


@leaf
def _add_to_parents(
    stages: Stages, packing: Packing, keys: Integers, batch: Batch, size: int, above: Level, parents: Integers,
    totals: Floats,
) -> None:  # fmt: skip
    """For each draw of the level `above`, add (a card's chance) * (the child's value in the shoe left) to `totals`.

    `keys` are the batch's shoes, and a shoe above holds `size` cards. Both lists of keys ascend, so they are merged:
    `parents` keeps, by card, how far the shoes above have been gone through.
    """
    each = 1.0 / size
    for card in range(unsigned(len(parents))):
        parent, unit, lane = parents[card], packing.unit[card], unsigned(0)
        while parent < len(above.keys) and lane < len(keys):
            key = above.keys[unsigned(parent)]
            wanted, found = key + unit, keys[lane]
            if wanted == found:
                chance = (packing.counts[card] - (key >> packing.shift[card] & packing.mask[card])) * each
                first = unsigned(above.start[parent])
                for place in range(unsigned(_list_due(above, parent, batch.due))):
                    child = stages.children[card, unsigned(batch.due[place])]
                    totals[first + place] += chance * batch.table[unsigned(child * LANES) + lane]
            parent += wanted <= found
            lane += unsigned(found <= wanted)
        parents[card] = parent


@kernel
def value_level(
    dealer: DealerPolynomials, stages: Stages, packing: Packing, gains: Floats, level: Level, values: Floats,
    shoes: Indices, size: int, above: Level, totals: Floats,
) -> Floats:  # fmt: skip
    """From the `values` of a level's draws, add up those of the draws of the level `above`, in `totals`.

    `shoes` numbers every shoe of the level, and a shoe above holds `size` cards. Returns the last batch's table.
    """
    batch, parents = _new_batch(dealer, stages, packing), np.empty(len(packing.counts), np.int64)
    for card in range(len(parents)):
        parents[card] = 0
    for first in range(0, len(shoes), LANES):
        lanes = min(LANES, len(shoes) - first)
        _value_stages(dealer, stages, packing, gains, level, values, shoes, first, lanes, batch)
        _add_to_parents(stages, packing, level.keys[first : first + lanes], batch, size, above, parents, totals)
    return batch.table


@kernel
def follow_best_play(
    dealer: DealerPolynomials, stages: Stages, packing: Packing, gains: Floats, level: Level, values: Floats,
    shoes: Indices, error: float, reached: Flags,
) -> None:  # fmt: skip
    """Add to `reached` every stage that best play may go on to before another card is dealt.

    `reached` is by place in `shoes`, and by stage. Where two values are within `error`, both stages are followed.
    """
    batch, joins = _new_batch(dealer, stages, packing), stages.joins
    for shoe in range(len(shoes)):
        lane = shoe % LANES
        if lane == 0:
            lanes = min(LANES, len(shoes) - shoe)
            _value_stages(dealer, stages, packing, gains, level, values, shoes, shoe, lanes, batch)
        for row in range(len(joins) - 1, -1, -1):
            if reached[shoe, joins[row, 0]]:
                a, b, c = joins[row, 1], joins[row, 2], joins[row, 3]
                gap = batch.table[a * LANES + lane] - batch.table[b * LANES + lane]
                reached[shoe, a] |= gap >= -error
                reached[shoe, b] |= gap <= error
                reached[shoe, c] = True
