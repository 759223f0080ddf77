"""Estimating what is too costly to count, from rounds that are dealt from a fixed seed."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from analyzer.engines.dealing import Conditions
from analyzer.rounds.strata import UNSEEN, Known, Strata
from analyzer.rules.stakes import Staked
from analyzer.simulation.money import Payouts, rounds_with_a_split
from analyzer.solving.solution import Solution, solved_of
from analyzer.support.arrays import Floats
from analyzer.support.progress import advance

SEED = 21
#: How many rounds are dealt: usually, and where covariances or splits, which are rare, must be estimated.
ROUNDS, MORE_ROUNDS = 1_000_000, 4_000_000
#: Rounds beyond ROUNDS are dealt only as far as this many bets in all.
_MOST_BETS_PLAYED = 12_000_000
_BETS_IN_A_BATCH = 2**18


class Pair(NamedTuple):
    """Two bets, by their places among the staked bets, at one box or at two."""

    first: int
    second: int
    same_box: bool


class RoundSample:
    """Dealt rounds, added up for the covariances of some `pairs` of bets and, in `strata`, for the chances of the nets.

    With `only_splits`, the chances are those of the rounds with a split. `known` is what is exact about them.
    """

    def __init__(
        self,
        solutions: Sequence[Solution],
        staked: Staked,
        pairs: Sequence[Pair],
        known: Known,
        *,
        only_splits: bool,
    ) -> None:
        bets, means = list(map(solved_of, solutions)), np.array([float(each.ev) for each in solutions])
        dealer = bets[0].engine.joint_rounds.dealer(bets, Conditions(len(staked.boxes)))
        bets_in_a_round = len(staked.boxes) * len(bets)
        self.rounds = ROUNDS
        if pairs or any(each.splits for each in solutions):
            affordable = _MOST_BETS_PLAYED // bets_in_a_round
            self.rounds = min(MORE_ROUNDS, max(ROUNDS, affordable - affordable % ROUNDS))
        self.strata = Strata(dealer.results, staked, known, self.rounds)
        self._pairs, self.only_splits = list(pairs), only_splits
        self._unseen = np.array([unseen_product(solutions, pair, self.rounds) for pair in pairs])
        # The mean of each pair's product of deviations, and the mean of each two such products multiplied.
        self._means, self._squares = np.zeros(len(pairs)), np.zeros((len(pairs), len(pairs)))
        done = 0
        for dealt in dealer.deal(np.random.default_rng(SEED), self.rounds, 1 + _BETS_IN_A_BATCH // bets_in_a_round):
            advance(done := done + len(dealt.nets), self.rounds)
            settlements = dealt.settlements
            self.strata.add(settlements[rounds_with_a_split(settlements)] if only_splits else settlements)
            if pairs:
                products = _products(dealt.nets - means, pairs)
                self._means += products.sum(axis=1) / self.rounds
                self._squares += np.einsum("ar,br->ab", products, products) / self.rounds

    def covariance(self, pair: Pair) -> float:
        return float(self._means[self._pairs.index(pair)])

    def error(self, weights: Mapping[Pair, float]) -> float:
        """The standard error of a weighted sum of covariances."""
        row = np.array([weights.get(pair, 0.0) for pair in self._pairs])
        seen = math.sqrt(max(row @ self._squares @ row - (row @ self._means) ** 2, 0) / self.rounds)
        return math.hypot(seen, row @ self._unseen)


def unseen_product(solutions: Sequence[Solution], pair: Pair, rounds: int) -> float:
    """The most that two payouts can add to a covariance by coming together too seldom for so many rounds to show."""
    first, second = (Payouts.of([(solutions[bet], 1)]).deviations for bet in (pair.first, pair.second))
    return max(abs(one * other) * min(p, q, UNSEEN / rounds) for (one, p), (other, q) in product(first, second))


def _products(deviations: Floats, pairs: Sequence[Pair]) -> Floats:
    """By pair and round: the mean product of its bets' `deviations` from their means, given by round, box and bet."""
    boxes, totals, products = deviations.shape[1], np.einsum("rxb->br", deviations), []
    for first, second, same_box in pairs:
        at_one = np.einsum("rx,rx->r", deviations[:, :, first], deviations[:, :, second])
        products.append(at_one / boxes if same_box else (totals[first] * totals[second] - at_one) / (boxes**2 - boxes))
    return np.array(products)
