"""A bet's exact payouts, which say how far off a sample may be for having met too few of the rare ones.

A sample's own spread cannot say that: one that never met a jackpot looks as steady as if there were none.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from analyzer.solving.solution import Solution

#: A payout that a sample expects fewer times than this cannot be counted on to show in its spread.
_RARE = 30


def net_frequencies(solution: Solution) -> dict[Fraction, float]:
    """By a hand's net: how many hands end with it in a round, on average."""
    frequencies = defaultdict[Fraction, float](float)
    for paid in solution.settlements:
        frequencies[paid.net] += float(paid.frequency)
    return dict(frequencies)


class Payouts(NamedTuple):
    #: For each net of each bet: how far it is from the bet's mean, times the stake; and its frequency.
    deviations: tuple[tuple[float, float], ...] = ()

    @classmethod
    def of(cls, bets: Iterable[tuple[Solution, Fraction | int]]) -> "Payouts":
        """Each bet comes with its stake, over all the boxes: at worst they win a rare payout together."""
        return cls(
            tuple(
                (float(stake * (net - solution.ev)), frequency)
                for solution, stake in bets
                for net, frequency in net_frequencies(solution).items()
            )
        )

    def rare_moment(self, power: int, rounds: float) -> float:
        """What the payouts that are rare in so many rounds add to a round's central moment. It is a floor for that."""
        return sum(frequency * off**power for off, frequency in self.deviations if frequency * rounds < _RARE)
