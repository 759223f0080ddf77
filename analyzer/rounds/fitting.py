"""Moving simulated chances to an exact mean, by no more than their errors explain.

Without that, a session that is built on the chances would take the sample's luck for an edge.
"""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from analyzer.simulation.money import net_frequencies
from analyzer.solving.solution import Solution
from analyzer.support.arrays import Floats

#: A *redraw* is a distribution that another sample might have given. A figure that is built on a simulated distribution
#: gets its error from how it varies over so many redraws.
REDRAWS = 8
#: Sampling does not explain a miss of more standard errors than this.
_MOST_ERRORS = 6.0

NetChances = Mapping[Fraction, float]


def fit_mean(nets: Floats, chances: Floats, errors: Floats, mean: float) -> Floats:
    """The nearest chances, in least squares by their `errors`, with the same total and chances @ nets == mean.

    So an uncertain large payout takes up its own miss, and does not spread it over the common ones.
    """
    fitted, variances = chances.copy(), errors**2
    while np.count_nonzero(variances) > 1:
        off = nets - variances @ nets / variances.sum()
        error = math.sqrt(variances @ off**2)
        miss = np.clip((mean - fitted @ nets) / error, -_MOST_ERRORS, _MOST_ERRORS)
        moved = fitted + variances * off * miss / error
        if moved.min() >= 0:
            return np.asarray(moved)
        # Go only until the first chance gets to 0, and leave the rest of the miss to the others.
        room = np.divide(fitted, fitted - moved, out=np.full(len(nets), np.inf), where=moved < 0)
        fitted = np.maximum(fitted + room.min() * (moved - fitted), 0)
        variances[room.argmin()] = 0
    return fitted


def fit_resplits(solution: Solution, stake: Fraction) -> tuple[NetChances, tuple[NetChances, ...]]:
    """For one bet whose resplits are simulated: its nets' chances in money, fitted to its mean; and their redraws."""
    assert solution.simulation is not None
    distribution, errors = solution.distribution, dict(solution.simulation.standard_errors)
    # A split hand may have a payout that no deal met. Its net stands for those rounds, with the weight of one deal.
    one_deal = math.sqrt(sum(error**2 for error in errors.values()) / max(solution.simulation.rounds, 1))
    for net, frequency in net_frequencies(solution).items():
        if net in distribution or not min(distribution) < net < max(distribution):
            errors[net] = math.hypot(errors.get(net, 0.0), min(one_deal, frequency))
    nets = sorted({*distribution, *errors})
    amounts, random = np.array(nets, np.float64), np.random.default_rng(0)
    net_errors = np.array([errors.get(net, 0.0) for net in nets])

    def fitted(chances: Floats) -> NetChances:
        found = fit_mean(amounts, chances / chances.sum(), net_errors, float(solution.ev)).tolist()
        return {stake * net: chance for net, chance in zip(nets, found, strict=True) if chance}

    dealt = np.array([float(distribution.get(net, 0)) for net in nets])
    return fitted(dealt), tuple(fitted(np.abs(random.normal(dealt, net_errors))) for _ in range(REDRAWS))
