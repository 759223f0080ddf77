"""Adding up dealt rounds in money, and the standard errors of what they come to."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.dealing import NO_SETTLEMENT, HandResult
from analyzer.solving.solution import Solution
from analyzer.support.arrays import Indices, Integers
from analyzer.support.limits import MOST_SPLIT_HANDS

#: A payout that a sample expects fewer times than this cannot be counted on to show in its variance.
_RARE = 30


def net_frequencies(solution: Solution) -> dict[Fraction, float]:
    """By a hand's net: how many hands end with it in a round, on average."""
    frequencies = defaultdict[Fraction, float](float)
    for paid in solution.settlements:
        frequencies[paid.net] += float(paid.frequency)
    return dict(frequencies)


class Payouts(NamedTuple):
    """Some bets' exact payouts, which say how far off a sample may be for having met too few of the rare ones.

    A sample's own variance cannot say that: one that never met a jackpot looks as steady as if there were none.
    """

    #: For each net of each bet: how far it is from the bet's mean, times the stake; and its frequency.
    deviations: tuple[tuple[float, float], ...] = ()

    @classmethod
    def of(cls, bets: Iterable[tuple[Solution, Fraction | int]]) -> "Payouts":
        """Each bet comes with its stake over all the boxes, since at worst they win a rare payout together."""
        return cls(
            tuple(
                (float(stake * (net - solution.ev)), frequency)
                for solution, stake in bets
                for net, frequency in net_frequencies(solution).items()
            )
        )

    def rare_moment(self, power: int, rounds: float) -> float:
        """What the payouts that are rare in so many rounds add to a round's central moment, and so a floor for it."""
        return sum(frequency * off**power for off, frequency in self.deviations if frequency * rounds < _RARE)


class RoundTotals(NamedTuple):
    """What whole rounds came to, every bet and box together. Each error is a standard error."""

    #: How many rounds ended with each net, lowest first.
    counts: Mapping[Fraction, int]
    #: The exact payouts. No error is less than the rare ones among them would make it.
    payouts: Payouts = Payouts()

    @property
    def rounds(self) -> int:
        return sum(self.counts.values())

    @property
    def mean(self) -> float:
        return float(sum(net * count for net, count in self.counts.items()) / self.rounds)

    @property
    def variance(self) -> float:
        return self.moment(2) * self.rounds / max(self.rounds - 1, 1)

    @property
    def mean_error(self) -> float:
        return math.sqrt(max(self.variance, self.payouts.rare_moment(2, self.rounds)) / self.rounds)

    @property
    def variance_error(self) -> float:
        variance_of_squares = self.moment(4) - self.moment(2) ** 2
        return math.sqrt(max(variance_of_squares, self.payouts.rare_moment(4, self.rounds)) / self.rounds)

    def shares(self) -> dict[Fraction, tuple[float, float]]:
        """By net: its share of the rounds, and the error of that share."""
        rounds = self.rounds
        return {
            net: (count / rounds, math.sqrt(count * (1 - count / rounds)) / rounds)
            for net, count in self.counts.items()
        }

    def moment(self, power: int) -> float:
        """The sample's central moment."""
        mean = self.mean
        return sum((float(net) - mean) ** power * count for net, count in self.counts.items()) / self.rounds


def rounds_with_a_split(settlements: Indices) -> Integers:
    """The places, in order, of the rounds in which some bet has a second hand."""
    _, boxes, bets, _ = settlements.shape
    return np.unique(np.flatnonzero(settlements[..., 1:2] != NO_SETTLEMENT) // (boxes * bets))


class Money:
    """Gives rounds' nets from their `DealtRounds.settlements`. `stakes` has, for each box, the stake on each bet.

    Amounts are added as whole numbers of one small unit, so that equal nets are found equal.
    """

    def __init__(self, results: Sequence[HandResult], stakes: Sequence[Sequence[Fraction]]) -> None:
        amounts = [[of_box[bet] * net for bet, _, net in results] for of_box in stakes]
        self._units_in_one = math.lcm(*(amount.denominator for of_box in amounts for amount in of_box))
        units = np.array([[int(amount * self._units_in_one) for amount in of_box] for of_box in amounts], object)
        fits_64_bits = MOST_SPLIT_HANDS * np.abs(units).sum() < 2**62
        #: By box and settlement.
        self._units = units.astype(np.int64) if fits_64_bits else units

    def count(self, settlements: Indices) -> Counter[Fraction]:
        """How many of the rounds end with each net."""
        nets, rounds = np.unique(self._totals(settlements), return_counts=True)
        by_net = zip(nets.tolist(), rounds.tolist(), strict=True)
        return Counter({Fraction(net, self._units_in_one): count for net, count in by_net})

    def nets(self, settlements: Indices) -> list[Fraction]:
        """Each round's net."""
        return [Fraction(net, self._units_in_one) for net in self._totals(settlements).tolist()]

    def _totals(self, settlements: Indices) -> NDArray[Any]:
        """Each round's net in units. Splits are rare, so later hands are looked up only where there are some."""
        totals, split = self._total_of_hand(settlements[..., 0]), rounds_with_a_split(settlements)
        for hand in range(1, settlements.shape[3]):
            totals[split] += self._total_of_hand(settlements[split, :, :, hand])
        return totals

    def _total_of_hand(self, settlements: Indices) -> NDArray[Any]:
        """By round: the sum, in units, of one settlement for each box and bet."""
        rounds, boxes, bets = settlements.shape
        totals = np.zeros(rounds, self._units.dtype)
        for box, bet in np.ndindex(boxes, bets):
            totals += self._units[box].take(settlements[:, box, bet])
        return totals
