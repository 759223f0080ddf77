"""Setting up the shoe that the kernels deal from, with the count that is kept of it."""

import math
from collections.abc import Mapping

import numpy as np

from analyzer.cards.counting import Counting, Rounding
from analyzer.cards.kinds import Partition
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import counts_of, tag_of
from analyzer.engines.dealing import FURTHEST_SHOWING, Conditions
from analyzer.engines.interface import Policy
from analyzer.engines.shoe.charts.decisions import indexed_actions
from analyzer.engines.shoe.dealing.kernels.cards import DealingShoe, KeptCount
from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.engines.shoe.states.table import StateTable


def dealing_shoe(shoe: Shoe, kinds: Partition, conditions: Conditions) -> DealingShoe:
    """A shoe for rules that tell these `kinds` apart. It starts empty, so that the first round shuffles it."""
    dealt_kinds, counts, count = kinds, shoe.counts(kinds), _no_count()
    if (counting := conditions.counting) is not None:
        dealt_kinds = _divided_by_tags(kinds, counting)
        counts, count = counts_of(shoe, dealt_kinds), _kept_count(counting, dealt_kinds)
    if conditions.tallies_showings:
        furthest = min(int(np.abs(count.tags) @ counts), FURTHEST_SHOWING + 1)
        count = count._replace(showings=np.zeros((sum(counts) + 1, 2 * furthest + 1), np.int64))
    fresh = np.array([*counts, sum(counts)], np.int64)
    return DealingShoe(
        fresh,
        left=np.zeros_like(fresh),
        on_table=np.zeros_like(fresh),
        infinite=shoe.infinite,
        cut=math.floor(sum(counts) * (1 - (conditions.penetration or 0))),
        plays_as=np.array([kinds.index(members[0]) for members in dealt_kinds.members], np.int64),
        kept=count,
    )


def with_indices(shoe: DealingShoe, table: StateTable, indices: Mapping[int, Policy], states: int) -> DealingShoe:
    """The shoe, with its count deciding the play of the first bet, whose `table` begins those of so many `states`."""
    actions, lowest = indexed_actions(table, indices)
    actions = np.pad(actions, ((0, 0), (0, states - len(table.states))), constant_values=FREE)
    is_indexed = np.asarray((actions != FREE).any(axis=0))
    return shoe._replace(kept=shoe.kept._replace(is_indexed=is_indexed, actions=actions, lowest=lowest))


def _divided_by_tags(kinds: Partition, counting: Counting) -> Partition:
    """The kinds, divided where their cards' tags differ. Their order stays, so a count need not change the deal."""
    return Partition.by(
        lambda card: (kinds.index(card), tag_of(counting.tags, card)), kinds.deck, is_usual=True, order=kinds.index
    )


def _kept_count(counting: Counting, kinds: Partition) -> KeptCount:
    tags = [int(tag_of(counting.tags, members[0]) * counting.scale) for members in kinds.members]
    return _no_count()._replace(
        tags=np.array(tags, np.int64),
        scale=counting.scale,
        start=counting.start_in_steps,
        deck=counting.deck,
        rounding=list(Rounding).index(counting.rounding),
    )


def _no_count() -> KeptCount:
    return KeptCount(
        tags=np.zeros(0, np.int64),
        now=np.zeros(2, np.int64),
        unseen=np.zeros(2, np.int64),
        scale=1,
        start=0,
        deck=1,
        rounding=0,
        is_indexed=np.zeros(0, np.bool_),
        actions=np.zeros((0, 0), np.int8),
        lowest=0,
        showings=np.zeros((0, 0), np.int64),
        shown=np.zeros(2, np.int64),
    )
