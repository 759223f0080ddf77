"""The cards of a round in which each bet tells its own kinds apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from analyzer.cards.kinds import Partition
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.arithmetic import Arithmetic
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.states.states import Pools
from analyzer.rules.bet import Bet
from analyzer.support.arrays import Integers


def common_kinds(bets: Sequence[Bet]) -> Partition:
    """Two cards are of one kind if none of the bets tells them apart."""
    partitions = [bet.partition for bet in bets]
    common = Partition.by(lambda card: tuple(each.index(card) for each in partitions), bets[0].deck, is_usual=False)
    return next((each for each in partitions if len(each) == len(common)), common)


def own_kinds(common: Partition, bet: Bet) -> list[int]:
    """For each of the common kinds, the bet's own."""
    return [bet.partition.index(members[0]) for members in common.members]


def common_counts(common: Partition, bet: Bet, shoe: Shoe) -> list[int]:
    return list(bet.dealt_from(shoe).counts(common))


@dataclass(frozen=True)
class RoundCards:
    """Common kinds, in the pools of one of the bets. Once no bet looks further, a pool's first kind stands for it."""

    kinds: Partition
    pools: Pools
    counts: list[int]
    #: By pool.
    arithmetic: Arithmetic

    @classmethod
    def of(cls, evaluations: Sequence[Evaluation], pooled_as: Evaluation, shoe: Shoe) -> "RoundCards":
        kinds = common_kinds([each.model.bet for each in evaluations])
        own_pools = pooled_as.graph.table.pools
        of_kind = tuple(own_pools.of_kind[kind] for kind in own_kinds(kinds, pooled_as.model.bet))
        members = tuple(
            tuple(kind for kind, its_pool in enumerate(of_kind) if its_pool == pool)
            for pool in range(len(own_pools.members))
        )
        return cls(
            kinds, Pools(of_kind, members), common_counts(kinds, pooled_as.model.bet, shoe), pooled_as.arithmetic
        )

    def pooled(self, kind: int) -> int:
        return self.pools.members[self.pools.of_kind[kind]][0]

    def by_pool(self, cards: Sequence[int]) -> Integers:
        pools = np.array([self.pools.of_kind[kind] for kind in cards], np.int64)
        return np.bincount(pools, minlength=len(self.pools.members))

    def ways_by_pool(self, cards: Sequence[int]) -> int:
        """In how many ways cards of their pools can be drawn in one given order."""
        step = 0 if self.arithmetic.infinite else 1
        held = zip(self.arithmetic.counts.tolist(), self.by_pool(cards).tolist(), strict=True)
        return prod(count - step * copy for count, copies in held for copy in range(copies))
