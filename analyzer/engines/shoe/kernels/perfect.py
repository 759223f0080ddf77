"""The inner loops of splitting with perfect memory, a level at a time. `perfect/levels.py` explains the method.

Values here are expected gains over the base settlement, in the shoe that is left. They are not weighted by its chance.
"""

from typing import Any, NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import DealerPolynomials
from analyzer.engines.shoe.kernels.house import (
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
    """A stage is a state of the hand in play, together with the hands that wait. It comes after those it leads to.

    It is a draw, an ending or a join. Cards are numbered by the groups of kinds that some draw tells apart.
    """

    number: int  # how many there are
    draws: Indices  # by draw: its stage
    children: Indices  # by card and draw: the stage that it leads to
    next_draws: Integers  # by card and draw: the set of draws that can be due after it
    endings: Indices  # rows of (stage, state of the table, house program), in the order of the programs
    joins: Indices  # rows of (stage, a, b, c), which is worth max(a, b) + c, in the order of the stages


class Packing(NamedTuple):
    """The shoe. A set of cards removed from it is one integer, its key, with a field of bits for each card.

    Nothing is ever removed from an infinite shoe, so there every mask and unit is 0.
    """

    counts: Integers  # by card, as are the next four
    pool: Integers
    shift: Integers
    mask: Integers
    unit: Integers  # the key of one copy
    pool_counts: Integers
    infinite: bool
    depth: int  # no line uses more cards than this, the house's included


class Level(NamedTuple):
    """The shoes that one number of cards can leave, and the draws that can be due in each."""

    keys: Integers  # by shoe, in order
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

    Adding a card keeps keys in order, so this is a merge of one list for each card. `leads_on` is by card: the set of
    draws at which it does not lead to DONE.
    """
    cards, words, due = len(packing.counts), unsigned(level.due.shape[1]), np.empty(len(stages.draws), np.int32)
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
def _new_batch(houses: DealerPolynomials, stages: Stages, packing: Packing) -> Batch:
    ring, table = prepare(packing.pool_counts, packing.infinite, 0.0, packing.depth), lane_rows(stages.number)
    for stage in range(stages.number):
        store(table, stage * LANES, 0.0)
    removed, due = np.empty((len(packing.pool_counts), LANES), np.uint8), np.empty(len(stages.draws), np.int32)
    return Batch(ring, workspace(houses, ring, 0), removed, table, due)


@leaf
def _value_endings(houses: DealerPolynomials, stages: Stages, gains: Floats, lanes: int, batch: Batch) -> None:
    space, endings = batch.space, stages.endings
    for row in range(len(endings)):
        polynomial = endings[row, 2]
        if row == 0 or polynomial != endings[row - 1, 2]:
            for outcome in range(houses.classes[polynomial]):
                space.wanted[outcome] = True
            start_batch(houses, batch.ring, polynomial, 1, batch.removed, 0, lanes, space)
            factors_of_batch(houses, polynomial, 1, space)
            sum_classes(houses, polynomial, 0, 0.0, space)
        value_lanes(houses.classes[polynomial], gains, endings[row, 1], space)
        # The house's weights include that of the cards removed, which is the first of its factors.
        store(batch.table, endings[row, 0] * LANES, divide(load(space.values, 0), load(space.factors, 0)))


@leaf
def _value_stages(
    houses: DealerPolynomials, stages: Stages, packing: Packing, gains: Floats, level: Level, values: Floats, shoes: Indices,
    first: int, lanes: int, batch: Batch,
) -> None:  # fmt: skip
    """Fill the table for some of `shoes`, from the values of the level's draws.

    A stage that cannot come about in a lane's shoe gets a meaningless value, which none that can will read.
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
    _value_endings(houses, stages, gains, lanes, batch)
    for row in range(unsigned(len(joins))):
        better = larger(load(table, joins[row, 1] * LANES), load(table, joins[row, 2] * LANES))
        store(table, joins[row, 0] * LANES, add(better, load(table, joins[row, 3] * LANES)))


@leaf
def _add_to_parents(
    stages: Stages, packing: Packing, keys: Integers, batch: Batch, size: int, above: Level, parents: Integers,
    totals: Floats,
) -> None:  # fmt: skip
    """Each draw above gains the chance of a card, from `size` cards, times its child's value in the shoe then left.

    `keys` are the lanes' shoes. `parents` is by card: how far the shoes above have been gone through.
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
    houses: DealerPolynomials, stages: Stages, packing: Packing, gains: Floats, level: Level, values: Floats, shoes: Indices,
    size: int, above: Level, totals: Floats,
) -> Floats:  # fmt: skip
    """From the `values` of a level's draws, add up the `totals` of those `above`, whose shoes hold `size` cards.

    `shoes` numbers every shoe of the level. Returns the table of the last batch.
    """
    batch, parents = _new_batch(houses, stages, packing), np.empty(len(packing.counts), np.int64)
    for card in range(len(parents)):
        parents[card] = 0
    for first in range(0, len(shoes), LANES):
        lanes = min(LANES, len(shoes) - first)
        _value_stages(houses, stages, packing, gains, level, values, shoes, first, lanes, batch)
        _add_to_parents(stages, packing, level.keys[first : first + lanes], batch, size, above, parents, totals)
    return batch.table


@kernel
def follow_best_play(
    houses: DealerPolynomials, stages: Stages, packing: Packing, gains: Floats, level: Level, values: Floats, shoes: Indices,
    error: float, reached: Flags,
) -> None:  # fmt: skip
    """`reached` is by place in `shoes`, and stage. Add all that best play may go on to before another card is dealt.

    The gap between two values may be wrong by `error`, so within that both are followed.
    """
    batch, joins = _new_batch(houses, stages, packing), stages.joins
    for shoe in range(len(shoes)):
        lane = shoe % LANES
        if lane == 0:
            _value_stages(
                houses, stages, packing, gains, level, values, shoes, shoe, min(LANES, len(shoes) - shoe), batch
            )
        for row in range(len(joins) - 1, -1, -1):
            if reached[shoe, joins[row, 0]]:
                a, b, c = joins[row, 1], joins[row, 2], joins[row, 3]
                gap = batch.table[a * LANES + lane] - batch.table[b * LANES + lane]
                reached[shoe, a] |= gap >= -error
                reached[shoe, b] |= gap <= error
                reached[shoe, c] = True
