"""Estimating what is too dear to count, from rounds that are dealt from a fixed seed."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.progress import Progress
from analyzer.simulation.wagers import WageredTable
from analyzer.solver.kernels.arrays import Floats
from analyzer.solver.rounds.wagers import Staked
from analyzer.solver.solution import Solution
from analyzer.solver.weighing import Number

SEED = 21
#: Covariances take more, and so do splits, which are rare.
ROUNDS, MORE_ROUNDS = 1_000_000, 4_000_000
#: The more are dealt only as far as this many bets in all.
_MOST_BETS_PLAYED = 12_000_000


class Pair(NamedTuple):
    """Two bets, by their places."""

    first: int
    second: int
    same_box: bool


class Chances(NamedTuple):
    by_net: dict[Fraction, Number]
    #: Standard errors, for those that are simulated.
    errors: dict[Fraction, float]


class RoundSample:
    def __init__(
        self, solutions: Sequence[Solution], staked: Staked, pairs: Sequence[Pair], progress: Progress | None
    ) -> None:
        """`pairs` are those whose covariances are wanted."""
        table, means = WageredTable(solutions, staked), np.array([float(each.ev) for each in solutions])
        self.rounds = ROUNDS
        if pairs or any(each.splits for each in solutions):
            affordable = _MOST_BETS_PLAYED // (len(staked.boxes) * len(solutions))
            self.rounds = min(MORE_ROUNDS, max(ROUNDS, affordable - affordable % ROUNDS))
        self._pairs, self._every, self._split = list(pairs), Counter[Fraction](), Counter[Fraction]()
        self._means, self._squares = np.zeros(len(pairs)), np.zeros((len(pairs), len(pairs)))
        for dealt in table.deal(self.rounds, SEED, progress=progress):
            self._every.update(table.money.count(dealt.pays))
            self._split.update(table.money.count(dealt.pays[dealt.has_split]))
            if pairs:
                products = _products(table.nets(dealt.pays) - means, pairs)
                self._means += products.sum(axis=1) / self.rounds
                self._squares += np.einsum("ar,br->ab", products, products) / self.rounds

    @property
    def has_splits(self) -> bool:
        return bool(self._split)

    def covariance(self, pair: Pair) -> float:
        return float(self._means[self._pairs.index(pair)])

    def error(self, weights: Mapping[Pair, float]) -> float:
        """The standard error of a weighted sum of covariances."""
        row = np.array([weights.get(pair, 0.0) for pair in self._pairs])
        return math.sqrt(max(row @ self._squares @ row - (row @ self._means) ** 2, 0) / self.rounds)

    def chances(self, *, share: float, mean: float, only_splits: bool) -> Chances:
        """How some rounds divide among their nets, given their true `share` of all rounds and their true `mean`.

        The counts are tilted to that mean, as by a control variate. Else whatever is built on them would have the
        sample's luck for an edge.
        """
        counts = dict(sorted((self._split if only_splits else self._every).items()))
        nets, rounds = np.array(list(counts), np.float64), sum(counts.values())
        seen = np.array(list(counts.values())) / rounds
        off = nets - seen @ nets
        tilt = 1 + off * (mean - seen @ nets) / (seen @ off**2) if len(nets) > 1 else np.ones(1)
        chances = (share * seen * (tilt if tilt.min() > 0 else 1)).tolist()
        errors = (share * np.sqrt(seen * (1 - seen) / rounds)).tolist()
        return Chances(dict(zip(counts, chances, strict=True)), dict(zip(counts, errors, strict=True)))


def _products(surprises: Floats, pairs: Sequence[Pair]) -> Floats:
    """By pair and round: the mean product of its two bets' surprises, which are by round, box and bet."""
    boxes, totals, products = surprises.shape[1], np.einsum("rxb->br", surprises), []
    for first, second, same_box in pairs:
        at_one = np.einsum("rx,rx->r", surprises[:, :, first], surprises[:, :, second])
        products.append(at_one / boxes if same_box else (totals[first] * totals[second] - at_one) / (boxes**2 - boxes))
    return np.array(products)
