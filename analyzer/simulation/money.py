"""Adding up whole rounds in money. Nets are kept as whole numbers, so that equal ones are found equal."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.dealing.kernels.arrays import MOST_HANDS
from analyzer.simulation.payouts import Payouts


class RoundTotals(NamedTuple):
    """What whole rounds came to, every bet and box together."""

    #: How many ended with each net, lowest first.
    counts: Mapping[Fraction, int]
    #: The errors allow for the rare ones among these.
    payouts: Payouts = Payouts()

    @property
    def rounds(self) -> int:
        return sum(self.counts.values())

    @property
    def mean(self) -> float:
        return float(sum(net * count for net, count in self.counts.items()) / self.rounds)

    @property
    def variance(self) -> float:
        return self._moment(2) * self.rounds / max(self.rounds - 1, 1)

    @property
    def mean_error(self) -> float:
        """A standard error, as the other errors are."""
        return math.sqrt(max(self.variance, self.payouts.rare_moment(2, self.rounds)) / self.rounds)

    @property
    def variance_error(self) -> float:
        return math.sqrt(
            max(self._moment(4) - self._moment(2) ** 2, self.payouts.rare_moment(4, self.rounds)) / self.rounds
        )

    def shares(self) -> dict[Fraction, tuple[float, float]]:
        """By net: its share of the rounds, and the error of that."""
        rounds = self.rounds
        return {
            net: (count / rounds, math.sqrt(count * (1 - count / rounds)) / rounds)
            for net, count in self.counts.items()
        }

    def _moment(self, power: int) -> float:
        mean = self.mean
        return sum((float(net) - mean) ** power * count for net, count in self.counts.items()) / self.rounds


class Money:
    """`amounts` has, for each box, what each settlement is worth there."""

    def __init__(self, amounts: Sequence[Sequence[Fraction]]) -> None:
        self._parts = math.lcm(*(amount.denominator for of_box in amounts for amount in of_box))
        whole = np.array([[int(amount * self._parts) for amount in of_box] for of_box in amounts], object)
        self._whole = whole.astype(np.int64) if MOST_HANDS * np.abs(whole).sum() < 2**62 else whole

    def count(self, pays: NDArray[Any]) -> Counter[Fraction]:
        """How many rounds end with each net, given their settlements by round and box, and then in any shape."""
        nets, rounds = np.unique(self._totals(pays), return_counts=True)
        return Counter(
            {Fraction(net, self._parts): count for net, count in zip(nets.tolist(), rounds.tolist(), strict=True)}
        )

    def nets(self, pays: NDArray[Any]) -> list[Fraction]:
        """Each round's, from the same."""
        return [Fraction(net, self._parts) for net in self._totals(pays).tolist()]

    def _totals(self, pays: NDArray[Any]) -> NDArray[Any]:
        by_box = pays.reshape(*pays.shape[:2], math.prod(pays.shape[2:])).transpose(1, 2, 0)
        return np.asarray(sum(whole[settled].sum(axis=0) for whole, settled in zip(self._whole, by_box, strict=True)))
