"""The bets within a spread that make the most of a count."""

from fractions import Fraction

import numpy as np

from analyzer.simulation.winnings import ByTrueCount
from analyzer.strategies.ramp import Ramp
from analyzer.support.arrays import Floats, Integers

#: The rarest counts at either end, up to this share of the rounds, are bet as one.
_RARE = 1e-4
_TRIALS = 5_000


def best_ramp(rounds: ByTrueCount, least: Fraction, most: Fraction) -> Ramp:
    """That with the highest SCORE, of whole bets and the spread's ends. If none wins, that which loses the least.

    For some bankroll the best bets are the Kelly bets, edge over mean square, kept within the spread. So those of many
    bankrolls are tried.
    """
    counts, (_, nets, squares) = _without_rare_counts(rounds)
    bets = np.where(nets > 0, float(most), float(least))
    if nets @ bets > 0:
        kelly = np.where(nets > 0, nets / np.where(nets > 0, squares, 1), 0)
        bankrolls = np.geomspace(
            (float(least) or min(float(most), 1)) / 2 / kelly.max(), 2 * float(most) / kelly[kelly > 0].min(), _TRIALS
        )
        trials = _nearest_bets(np.outer(bankrolls, kelly), float(least), float(most))
        bets = trials[(trials @ nets / np.sqrt(np.maximum(trials**2 @ squares, 1e-300))).argmax()]
    exactly = {float(least): least, float(most): most}
    return _as_ramp(counts, [exactly.get(bet, Fraction(bet)) for bet in bets.tolist()])


def only_with_an_edge(rounds: ByTrueCount) -> Ramp:
    counts, (_, nets, _) = _without_rare_counts(rounds)
    return _as_ramp(counts, [Fraction(1 if net > 0 else 0) for net in nets])


def _nearest_bets(wanted: Floats, least: float, most: float) -> Floats:
    wanted = wanted.clip(least, most)
    below, above = np.floor(wanted).clip(least, most), np.ceil(wanted).clip(least, most)
    return np.where(wanted - below < above - wanted, below, above)


def _without_rare_counts(rounds: ByTrueCount) -> tuple[Integers, Floats]:
    shares = rounds.frequencies
    usual = np.flatnonzero((shares.cumsum() >= _RARE) & (shares[::-1].cumsum()[::-1] >= _RARE))
    starts = np.append(0, usual[1:])
    return rounds.counts[starts], np.add.reduceat(rounds.sums.sum(axis=1), starts, axis=1)


def _as_ramp(counts: Integers, bets: list[Fraction]) -> Ramp:
    steps = zip(counts[1:].tolist(), bets[1:], bets, strict=False)
    return Ramp(bets[0], tuple((count, bet) for count, bet, before in steps if bet != before))
