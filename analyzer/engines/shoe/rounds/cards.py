"""The cards of a round whose bets tell different kinds apart, such as values for one and suits for another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analyzer.cards.kinds import Partition
from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.solver.arithmetic import Arithmetic
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.table import Pools
from analyzer.rules.bet import Bet
from analyzer.support.arrays import Integers


def common_kinds(bets: Sequence[Bet]) -> Partition:
    """The kinds that serve all the bets: two cards are of one kind if none of the bets tells them apart."""
    partitions = [bet.partition for bet in bets]
    common = Partition.by(lambda card: tuple(each.index(card) for each in partitions), bets[0].deck, is_usual=False)
    return next((each for each in partitions if len(each) == len(common)), common)


def own_kinds(common: Partition, bet: Bet) -> list[int]:
    """For each of the common kinds, the bet's own."""
    return [bet.partition.index(members[0]) for members in common.members]


@dataclass(frozen=True)
class RoundCards:
    """The bets' common kinds, grouped into the pools of one of the bets.

    Once no bet tells apart the cards of a pool, its first kind stands for all of them.
    """

    kinds: Partition
    pools: Pools
    #: By common kind: the cards in the shoe.
    counts: list[int]
    #: The same shoe, counted by pool.
    arithmetic: Arithmetic

    @classmethod
    def of(cls, evaluations: Sequence[Evaluation], pooled_as: Evaluation, shoe: Shoe) -> "RoundCards":
        """For the bets of these evaluations, with the pools of the one that they are `pooled_as`."""
        kinds = common_kinds([each.model.bet for each in evaluations])
        own_pools = pooled_as.graph.table.pools
        of_kind = tuple(own_pools.of_kind[kind] for kind in own_kinds(kinds, pooled_as.model.bet))
        members = tuple(
            tuple(kind for kind, its_pool in enumerate(of_kind) if its_pool == pool)
            for pool in range(len(own_pools.members))
        )
        counts = list(pooled_as.model.bet.dealt_from(shoe).counts(kinds))
        return cls(kinds, Pools(of_kind, members), counts, pooled_as.arithmetic)

    def pooled(self, kind: int) -> int:
        """The kind that stands for this one's pool."""
        return self.pools.members[self.pools.of_kind[kind]][0]

    def by_pool(self, cards: Sequence[int]) -> Integers:
        """How many of these cards, given by their kinds, are in each pool."""
        pools = np.array([self.pools.of_kind[kind] for kind in cards], np.int64)
        return np.bincount(pools, minlength=len(self.pools.members))

    def ways_by_pool(self, cards: Sequence[int]) -> int:
        """In how many ways the shoe can deal, in one given order, a card from the pool of each of these."""
        return self.arithmetic.ways(self.by_pool(cards))
