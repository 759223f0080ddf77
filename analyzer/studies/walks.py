"""The sum of many rounds, as a random walk on whole steps: exactly for a few, and by Fourier transform for many."""

import math
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.errors import StudyError, argument
from analyzer.limits import MOST_SESSION_CELLS
from analyzer.solver.kernels.arrays import Floats, Integers

#: A tail is cut where Chernoff's bound puts it below exp(-_TAIL), about 1e-18.
_TAIL = 41.0
_MOST_MATRIX = 1_000_000
_MOST_LEAPS = 130_000


def _too_fine() -> StudyError:
    return StudyError(
        f"The payouts are too finely spaced for so long a session. Give fewer {argument('rounds')}, or rounder payouts."
    )


def exact_sum(chances: Mapping[int, Fraction], rounds: int, ruin_at: int | None = None) -> dict[int, Fraction]:
    """The chance of each sum, leaving out the walks that ever fall to `ruin_at`."""
    below = math.lcm(*(chance.denominator for chance in chances.values()))
    ways, sums = {step: int(chance * below) for step, chance in chances.items()}, {0: 1}
    for _ in range(rounds):
        following: dict[int, int] = defaultdict(int)
        for total, count in sums.items():
            for step, weight in ways.items():
                if ruin_at is None or total + step > ruin_at:
                    following[total + step] += count * weight
        sums = following
    return {total: Fraction(count, below**rounds) for total, count in sorted(sums.items())}


class Walk(NamedTuple):
    steps: Integers
    chances: Floats

    @property
    def mean(self) -> float:
        return float(self.steps @ self.chances)

    def reach(self, rounds: int, direction: int) -> int:
        """How far up (1) or down (-1) the walk can get at any time, but for a negligible chance."""
        return max(0, self.extreme(rounds, direction, at_any_time=True))

    def extreme(self, rounds: int, direction: int, at_any_time: bool = False) -> int:
        """Likewise for the sum after the last round."""
        steps = direction * self.steps.astype(float)
        rates = np.geomspace(1e-7, 50, 200)[:, None] / max(1.0, float(np.abs(steps).max()))
        growth = np.log1p(np.expm1(rates * steps) @ self.chances + 1e-16)
        bound = ((rounds * (growth.clip(0) if at_any_time else growth) + _TAIL) / rates[:, 0]).min()
        return min(math.ceil(bound), rounds * int(steps.max()))

    def tilted(self, mean: float) -> tuple["Walk", float, float]:
        """The walk reweighted by exp(rate * step) to have this mean; the rate; and the log of the total weight."""
        scale = float(np.abs(self.steps).max())
        low, high = -600 / scale, 600 / scale
        # Bisection takes a millisecond, and importing scipy.optimize half a second.
        for _ in range(200):
            rate = (low + high) / 2
            weights = self.chances * np.exp(rate * self.steps)
            low, high = (rate, high) if weights @ (self.steps - mean) < 0 else (low, rate)
        near_one = 0.5 < weights.sum() < 2
        growth = math.log1p(self.chances @ np.expm1(rate * self.steps)) if near_one else math.log(weights.sum())
        return Walk(self.steps, weights / weights.sum()), rate, growth

    def sum(self, rounds: int) -> tuple[int, int, Floats]:
        """The lowest sum that matters, the gap between possible sums, and their chances."""
        least = int(self.steps.min())
        gap = int(np.gcd.reduce(self.steps - least)) or 1
        first = (-self.extreme(rounds, -1) - rounds * least) // gap
        cells = (self.extreme(rounds, 1) - rounds * least) // gap - first + 1
        if cells > MOST_SESSION_CELLS:
            raise _too_fine()
        size = 1 << int(cells).bit_length()
        frequencies = np.arange(size // 2 + 1)
        # One round's transform less 1, so that raising it to a high power loses no digits.
        change = np.zeros(len(frequencies), complex)
        for step, chance in zip((self.steps - least) // gap, self.chances, strict=True):
            turns = (frequencies * int(step % size) + size // 2) % size - size // 2
            change += chance * np.expm1(-2j * np.pi * turns / size)
        with np.errstate(divide="ignore"):
            modulus = np.log1p((2 * change.real + np.abs(change) ** 2).clip(-1)) / 2
        transform = np.exp(rounds * modulus) * np.exp(1j * rounds * np.angle(1 + change))
        chances = np.roll(np.fft.irfft(transform, size), -(first % size))[:cells]
        return rounds * least + first * gap, gap, np.where(chances > 1e-15 * chances.max(), chances, 0.0)

    def signs(self, rounds: int) -> tuple[float, float, float]:
        """The chances that the sum is above, at and below 0. Tilting keeps a small one's leading digits right."""
        if self.mean > 0:
            behind, even, ahead = Walk(-self.steps, self.chances).signs(rounds)
            return ahead, even, behind
        if self.steps.max() <= 0:
            even = float(self.chances[self.steps == 0].sum()) ** rounds
            return 0.0, even, 1 - even
        tilted, rate, growth = self.tilted(0.0)
        first, gap, chances = tilted.sum(rounds)
        sums = first + gap * np.arange(len(chances))
        untilted = chances * np.exp((rounds * growth - rate * sums).clip(max=0))
        ahead, even = float(untilted[sums > 0].sum()), float(untilted[sums == 0].sum())
        return ahead, even, max(0.0, 1 - ahead - even)


class Ruin:
    """The chance that a walk ever falls by a given amount, in leaps of 1, 2, 4... rounds.

    A mass is a chance for each height 1, 2, 3... above ruin. What is too high to be ruined within a leap is
    convolved with the leap's sum. The rest takes two leaps of half the length, or a short leap's own matrix.
    """

    def __init__(self, walk: Walk, rounds: int) -> None:
        self._walk, self._rounds = walk, rounds
        self._near = [walk.reach(1 << level, -1) for level in range(rounds.bit_length())]
        self._highest = walk.reach(rounds, -1)
        self._sums: dict[int, tuple[int, Floats]] = {}
        self._spectra: dict[tuple[int, int], np.ndarray] = {}
        self._matrices: list[tuple[Floats, Floats]] = []

    def chance(self, height: int) -> float:
        if height > self._highest:
            return 0.0
        if self._highest > MOST_SESSION_CELLS // 8:
            raise _too_fine()
        for level, near in enumerate(self._near):
            if near * min(near + self._walk.reach(1 << level, 1), self._highest) > _MOST_MATRIX:
                break
            self._matrices.append(self._leap(np.eye(near), level))
        if self._rounds >> max(0, len(self._matrices) - 1) > _MOST_LEAPS // (1 if self._matrices else 20):
            raise _too_fine()
        mass, ruined = np.append(np.zeros(height - 1), 1.0)[None, :], 0.0
        for level in range(len(self._near)):
            if self._rounds >> level & 1:
                mass, lost = self._leap(mass, level)
                ruined += float(lost[0])
        return min(1.0, max(0.0, ruined))

    def _leap(self, mass: Floats, level: int) -> tuple[Floats, Floats]:
        """For each row of masses: where it is after 2**level rounds, and how much of it is ruined on the way."""
        if level == 0 and not self._matrices:
            return self._step(mass)
        near, far = mass[:, : self._near[level]], mass[:, self._near[level] :]
        if np.abs(near).sum() < 1e-15:
            after, lost = near[:, :0], np.zeros(len(mass))
        elif level < len(self._matrices):
            after, lost = (near @ matrix[: near.shape[1]] for matrix in self._matrices[level])
        else:
            halfway, early = self._leap(near, level - 1)
            after, late = self._leap(halfway, level - 1)
            lost = early + late
        if far.size:
            first, moved = self._convolved(far, level)
            start = near.shape[1] + first
            whole = np.zeros((len(mass), max(after.shape[1], start + moved.shape[1])))
            whole[:, max(start, 0) : start + moved.shape[1]] = moved[:, max(-start, 0) :]
            whole[:, : after.shape[1]] += after
            after = whole
        # Nothing that matters gets higher than this, and each leap would otherwise lengthen the rows.
        most = mass.shape[1] + self._rise(level)
        return after[:, : min(most, self._highest)], lost

    def _step(self, mass: Floats) -> tuple[Floats, Floats]:
        width, down = mass.shape[1], self._near[0]
        after = np.zeros((len(mass), down + min(width + max(0, int(self._walk.steps.max())), self._highest)))
        for step, chance in zip(self._walk.steps.tolist(), self._walk.chances, strict=True):
            target = after[:, down + step : down + step + width]
            target += chance * mass[:, : target.shape[1]]
        return after[:, down:], after[:, :down].sum(axis=1)

    def _rise(self, level: int) -> int:
        first, chances = self._sum(level)
        return max(0, first + len(chances))

    def _sum(self, level: int) -> tuple[int, Floats]:
        if level not in self._sums:
            first, gap, chances = self._walk.sum(1 << level)
            spaced = np.zeros(gap * (len(chances) - 1) + 1)
            spaced[::gap] = chances
            self._sums[level] = first, spaced
        return self._sums[level]

    def _convolved(self, mass: Floats, level: int) -> tuple[int, Floats]:
        """scipy.signal.fftconvolve would transform the leap's sum again on every call, and is slow to import."""
        from scipy import fft

        first, chances = self._sum(level)
        length = mass.shape[1] + len(chances) - 1
        size = fft.next_fast_len(length, real=True)
        if (level, size) not in self._spectra:
            self._spectra[level, size] = fft.rfft(chances, size)
        return first, fft.irfft(fft.rfft(mass, size) * self._spectra[level, size], size)[:, :length]
