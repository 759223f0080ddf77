"""The statistical tests, which share one false-alarm rate between them (Bonferroni)."""

import math
from collections.abc import Iterator, Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from analyzer.output.spelling import capitalised
from analyzer.verification.findings import STATISTICS, Check, Fault, Power, by_kind

#: The chance with which a test must show an error, for that error to count as one that it would see.
POWER = 0.8
THE_MEAN = "the mean"
#: Two means that are nearer than this differ only by rounding.
_LEAST_GAP = 1e-12
#: Below this a p-value is near the least float, and its digits mean nothing.
_LEAST_P_VALUE = 1e-300


class TestedSum(NamedTuple):
    """A two-sided test of a sum of `draws` terms from 0 to `step`, each with a known mean given those before it."""

    name: str
    observed: float
    expected: float
    variance: float
    draws: float
    #: A bias, in standard deviations of one draw, that is not held against the log.
    slack: float = 0.0
    step: float = 1.0
    #: If the sum counts the rounds with one net or one winner: that net or winner.
    outcome: float | str | None = None

    @property
    def p_value(self) -> float:
        gap = abs(self.observed - self.expected) - self.slack * math.sqrt(self.variance / self.step * self.draws)
        if gap <= self.step / 2 or not self.draws:
            return 1.0
        if self.variance <= 0:
            return 0.0
        # Bennett's exponent in place of z**2 / 2, so that a rare outcome's long tail raises no false alarm.
        excess = (gap - self.step / 2) * self.step / self.variance
        exponent = self.variance / self.step**2 * ((1 + excess) * math.log1p(excess) - excess)
        return math.erfc(math.sqrt(max(exponent, 0)))


class Mean(NamedTuple):
    """A two-sided test of the mean net, by the normal approximation."""

    observed: float
    expected: float
    standard_error: float
    rounds: int
    #: A bias that is not held against the log.
    allowance: float = 0.0
    #: The most that one round can move the mean.
    step: float = 0.0

    @property
    def p_value(self) -> float:
        gap = abs(self.observed - self.expected) - self.allowance - self.step
        if gap <= _LEAST_GAP:
            return 1.0
        if not self.standard_error:
            return 0.0
        normal = math.erfc(gap / self.standard_error / math.sqrt(2))
        if self.observed < self.expected or not self.step:
            return normal
        # Until a jackpot has come many times, a few more of them are far likelier than the normal curve says.
        return max(normal, TestedSum("", gap + self.step, 0, self.standard_error**2, 1, step=self.step).p_value)

    def power(self, level: float, tolerance: float) -> Power:
        """The smallest error that the test would show at this level, and the rounds needed to show `tolerance`."""
        reach = self.standard_error * (NormalDist().inv_cdf(POWER) - NormalDist().inv_cdf(level / 2))
        room = tolerance - self.allowance
        return Power(
            reach + self.allowance, tolerance, math.ceil(self.rounds * (reach / room) ** 2) if room > 0 else None
        )


def dot(one: np.ndarray, other: np.ndarray) -> float:
    """The dot product. That of numpy starts threads, which then spin on the core that reads the log."""
    return float((one * other).sum())


def outcome_counts(
    observed: Mapping[Any, int], chances: Mapping[Any, float], naming: str, seats: int, slack: float
) -> Iterator[TestedSum]:
    """A test of the share of each outcome: a net or a winner, which `naming` formats.

    The seats of a round are allowed to vary as if they always agreed.
    """
    total = sum(observed.values())
    for outcome, chance in chances.items():
        variance = seats * total * chance * (1 - chance)
        yield TestedSum(
            f"the share of {naming.format(outcome)}",
            observed=observed.get(outcome, 0),
            expected=total * chance,
            variance=variance,
            draws=total,
            slack=slack,
            step=seats,
            outcome=outcome,
        )


def judge(mean: Mean | None, families: list[list[TestedSum]], rate: float) -> tuple[list[Check], float]:
    """A check for each test, the mean's first; and the level of the mean's.

    The false-alarm rate is shared equally among the mean and the families, and a family's share among its tests.
    """
    families = [family for family in families if family]
    share = rate / max(1, len(families) if mean is None else len(families) + 1)
    checks = [Check(THE_MEAN, mean.observed, mean.expected, mean.p_value, share)] if mean else []
    for family in families:
        for test in family:
            draws = test.draws or 1
            checks.append(
                Check(test.name, test.observed / draws, test.expected / draws, test.p_value, share / len(family))
            )
    return checks, share


def statistical_faults(checks: list[Check], causes: Mapping[str, str] | None = None) -> list[Fault]:
    """The failed checks as one fault, or none.

    `causes` has words, by name, for the checks that point at a cause. Those come first, since a cause upsets the other
    checks too, and each cause is given once.
    """
    causes = causes or {}

    def fault(check: Check) -> Fault:
        chance = f"p = {check.p_value:.1g}" if check.p_value > _LEAST_P_VALUE else f"p < {_LEAST_P_VALUE}"
        name = capitalised(check.name)
        text = causes.get(check.name, f"{name} is {check.observed:.4%}, and should be {check.expected:.4%}")
        return Fault(STATISTICS, 1, None, f"{text} ({chance}).")

    ranked = sorted(checks, key=lambda check: (check.name not in causes, check.p_value))
    by_cause = {causes.get(check.name, check.name): check for check in reversed(ranked) if check.failed}
    return by_kind([fault(check) for check in ranked if check in by_cause.values()])
