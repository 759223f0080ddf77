"""Rounds added up by the count at which they began, and what a ramp of bets wins over them."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.simulation.money import Payouts
from analyzer.strategies.ramp import Ramp
from analyzer.support.arrays import Floats, Integers

#: Rounds are added up in so many blocks, and each figure's error comes from how it moves when one is left out.
BLOCKS = 32
#: SCORE is the win per 100 rounds of a bankroll of 10,000 that is bet for the fastest growth.
_SCORE_SCALE = 1e6


class AtTrueCount(NamedTuple):
    """One bet's rounds at one rounded count, for each initial bet."""

    ev: float
    variance: float
    standard_error: float


class Winnings(NamedTuple):
    """What a ramp of bets wins, in its own units. A round that is sat out counts as a round."""

    win_per_100: float
    #: Of one round.
    standard_deviation: float
    average_bet: float
    #: The rounds that it takes for the expected win, or loss, to equal one standard deviation. None if there is none.
    n0: float | None
    #: A million over `n0`, with the sign of the win.
    score: float
    #: By the name of each figure above.
    standard_errors: Mapping[str, float]

    def bankroll(self, risk: float) -> float | None:
        """The bankroll with this risk of ruin in endless play, by the normal approximation. None without an edge."""
        if self.win_per_100 <= 0:
            return None
        return -math.log(risk) * self.standard_deviation**2 / (2 * self.win_per_100 / 100)


class ByTrueCount(NamedTuple):
    """Rounds added up by the rounded count at which they began."""

    #: The counts that were met, lowest first.
    counts: Integers
    #: By power, block and place in `counts`: the sum of that power of the nets. Power 0 gives the number of rounds.
    sums: Floats
    #: The bet's exact payouts, for each power whose sums are of dealt results and not of exact values.
    dealt: Mapping[int, Payouts] = {}

    @property
    def frequencies(self) -> Floats:
        """By count: its share of the rounds."""
        return np.asarray(self.sums[0].sum(axis=0) / self.sums[0].sum())

    @property
    def frequency_errors(self) -> Floats:
        return self._with_error(lambda sums: sums[0] / max(sums[0].sum(), 1))[1]

    def rows(self) -> list[AtTrueCount]:
        """One for each of `counts`."""
        rounds, _, squares = self.sums.sum(axis=1)
        evs, errors = self._with_error(lambda sums: sums[1] / np.where(sums[0], sums[0], 1))
        variances = np.maximum(squares / rounds - evs**2, 0)
        return [AtTrueCount(*row) for row in np.column_stack([evs, variances, errors]).tolist()]

    def winnings(self, ramp: Ramp, stake: Fraction = Fraction(1)) -> Winnings:
        """What is won by betting `stake` times the ramp's bet at each count."""
        bets = ramp.bets_at(self.counts) * float(stake)

        def figures(sums: Floats) -> Floats:
            rounds, nets, squares = sums / max(sums[0].sum(), 1)
            win = nets @ bets
            variance = max(squares @ bets**2 - win**2, 0)
            n0, score = variance / win**2 if win else math.nan, win * abs(win) / variance if variance else 0
            return np.array([100 * win, math.sqrt(variance), rounds @ bets, n0, _SCORE_SCALE * score])

        values, errors = self._with_error(figures)
        win, deviation, average, n0, score = values.tolist()
        by_name = dict(zip(Winnings._fields, np.nan_to_num(errors).tolist(), strict=False))
        return Winnings(win, deviation, average, None if math.isnan(n0) else n0, score, by_name)

    def _with_error(self, figures: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """Some figures, from the sums by power and count, and their standard errors by the jackknife over blocks.

        The rounds of one shoe are correlated, which a block of many shoes allows for. The jackknife cannot see a payout
        that no block met, so an error is at least what the rare payouts alone would give.
        """
        total = self.sums.sum(axis=1)
        found, used = figures(total), np.flatnonzero(self.sums[0].any(axis=1))
        without_each = np.array([figures(total - self.sums[:, block]) for block in used])
        rare = np.zeros(len(found))
        for power, payouts in self.dealt.items():
            for place, rounds in enumerate(total[0].tolist()):
                moved = total.copy()
                moved[power, place] += math.sqrt(rounds * payouts.rare_moment(2 * power, rounds))
                rare += (figures(moved) - found) ** 2
        return found, np.fmax(without_each.std(axis=0) * math.sqrt(len(used) - 1), np.sqrt(rare))


class Tally:
    """Gathers the sums of a `ByTrueCount`."""

    def __init__(self) -> None:
        self._sums: dict[int, Floats] = defaultdict(lambda: np.zeros((3, BLOCKS)))

    def add(self, block: int, counts: Integers, nets: Floats, squares: Floats, rounds: Floats | None = None) -> None:
        """Add entries, each with its rounded count. An entry is one round, unless `rounds` says how many."""
        lowest = int(counts.min())
        sums = np.array([np.bincount(counts - lowest, weights) for weights in (rounds, nets, squares)])
        for place in np.flatnonzero(sums[0]).tolist():
            self._sums[lowest + place][:, block] += sums[:, place]

    def by_true_count(self, dealt: Mapping[int, Payouts] = {}) -> ByTrueCount:
        counts = sorted(self._sums)
        return ByTrueCount(np.array(counts), np.stack([self._sums[count] for count in counts], axis=-1), dealt)
