"""A session as a random walk on whole numbers, in floats, and the tools that its methods share.

A round's net results are whole multiples of one unit. Each multiple is a step of the walk, and a session's result is
the sum of its steps. The chances of that sum are a power of one round's Fourier transform.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_SESSION_CELLS, MOST_TRANSFORM_WORK

#: A tail is cut where Chernoff's bound puts it below exp(-_TAIL), about 1e-18.
_TAIL = 41.0
#: exp() of a number up to this is safely within the range of floats.
LARGEST_EXPONENT = 600
#: A transform is worked through in pieces of this size, to save memory.
_FREQUENCIES_AT_ONCE = 1 << 16
#: Where a fast transform is closer to 1 than this, it has lost digits that its powers need.
_NEAR_ONE = 0.05
#: After a fast transform, a chance below this share of the largest is only rounding noise.
TRANSFORM_NOISE = 1e-15
#: Each sum in a fast transform costs as much as this many terms that are added one by one.
WORK_PER_SUM = 6
#: Enough halvings to pin a root to its last digit, even one that is very close to 0.
_BISECTIONS = 200
#: A longer spectrum is worked out again, to save memory.
_LONGEST_SPECTRUM_KEPT = 1 << 15
#: A round with more steps than this, as multi-play has, is quicker to convolve than to add up step by step.
MANY_STEPS = 200
T = TypeVar("T")


def too_fine(limit: int, of_what: str) -> StudyError:
    """The refusal of a session that is past a limit on work or memory."""
    return StudyError(
        f"The payouts are too finely spaced, or too far apart, for so long a session: it is past the limit of "
        f"{limit:,} {of_what}. Give fewer {argument('rounds')}, or rounder payouts and stakes."
    )


def first_answer(usual: Callable[[], T], other: Callable[[], T]) -> T:
    """The answer of the `usual` method, or else of the `other`. If both refuse, the usual one's refusal is raised."""
    try:
        return usual()
    except StudyError:
        with suppress(StudyError):
            return other()
        raise


def added_up(sums: Integers, chances: Floats) -> tuple[Integers, Floats]:
    """The distinct values among `sums`, lowest first, and the total chance of each."""
    order = sums.argsort(kind="stable")  # It merges runs that are sorted already, which np.unique does not.
    sums = sums[order]
    starts = np.flatnonzero(np.append(True, sums[1:] != sums[:-1]))
    return sums[starts], np.add.reduceat(chances[order], starts)


def root_of(increasing: Callable[[float], float], low: float, high: float) -> float:
    """The last float from `low` to `high` at which a function that changes sign once is still negative.

    This bisection takes a millisecond, where importing scipy.optimize would add a third of a second to a command.
    """
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if increasing(middle) < 0 else (low, middle)
    return low


class Convolver:
    """Convolves arrays with one array of chances, by Fourier transform.

    scipy.signal.fftconvolve would transform those chances again on every call, and takes a second to import.
    """

    def __init__(self, chances: Floats) -> None:
        self._chances = chances
        self._spectra: dict[int, np.ndarray] = {}

    def __call__(self, rows: Floats) -> Floats:
        """The full convolution, along the last axis."""
        from scipy import fft

        length = rows.shape[-1] + len(self._chances) - 1
        size = fft.next_fast_len(length, real=True)
        if (spectrum := self._spectra.get(size)) is None:
            spectrum = fft.rfft(self._chances, size)
        if size <= _LONGEST_SPECTRUM_KEPT:
            self._spectra[size] = spectrum
        return np.asarray(fft.irfft(fft.rfft(rows, size) * spectrum, size)[..., :length])


class Walk(NamedTuple):
    """One round of a random walk: the steps that it can take, and the chance of each."""

    steps: Integers
    chances: Floats
    #: The share of each limit on work that the walk may use. It is below 1 where a session is worked out many times.
    work_share: float = 1.0

    @property
    def mean(self) -> float:
        return float(self.steps @ self.chances)

    @property
    def mirrored(self) -> "Walk":
        """The walk as the house sees it, with every step negated."""
        return self._replace(steps=-self.steps)

    def merged(self) -> "Walk":
        """The same walk with each step listed once, in order."""
        steps, chances = added_up(self.steps, self.chances)
        return self._replace(steps=steps, chances=chances)

    def convolver(self) -> Convolver:
        """For one round, with the chances from its lowest step up."""
        return Convolver(np.bincount(self.steps - self.steps.min(), self.chances).astype(np.float64))

    def given(self, chosen: np.ndarray) -> "Walk":
        """The walk conditioned on taking only the steps that the mask `chosen` selects."""
        return self._replace(steps=self.steps[chosen], chances=self.chances[chosen] / self.chances[chosen].sum())

    def reach(self, rounds: int, direction: int) -> int:
        """How far up (`direction` 1) or down (-1) the walk can get within `rounds`, but for a negligible chance."""
        return max(0, self.extreme(rounds, direction, at_any_time=True))

    def extreme(self, rounds: int, direction: int, at_any_time: bool = False) -> int:
        """A bound that `direction` * sum passes with a negligible chance, after the last round or `at_any_time`.

        By Chernoff, P(sum >= x) <= exp(rounds * growth - rate * x) at any rate, with growth = log E[exp(rate * step)].
        """
        steps = direction * self.steps.astype(float)
        rates = np.geomspace(1e-7 / max(1.0, np.abs(steps).max()), 50 / max(1.0, steps.max()), 200)[:, None]
        growth = np.log1p((np.expm1(rates * steps) @ self.chances).clip(-1) + 1e-16)
        bound = ((rounds * (growth.clip(0) if at_any_time else growth) + _TAIL) / rates[:, 0]).min()
        return min(math.ceil(bound), rounds * int(steps.max()))

    def tilted(self, mean: float) -> tuple["Walk", float, float]:
        """Exponential tilting: the walk with its chances times exp(rate * step), at the rate that gives this `mean`.

        It returns that walk, the rate, and log E[exp(rate * step)].
        """
        largest = LARGEST_EXPONENT / float(np.abs(self.steps).max())
        rate = root_of(lambda rate: (self.chances * np.exp(rate * self.steps)) @ (self.steps - mean), -largest, largest)
        weights = self.chances * np.exp(rate * self.steps)
        # The logarithm of a total near 1 would lose its digits.
        near_one = 0.5 < weights.sum() < 2
        growth = math.log1p(self.chances @ np.expm1(rate * self.steps)) if near_one else math.log(weights.sum())
        return self._replace(chances=weights / weights.sum()), rate, growth

    def window(self, rounds: int) -> tuple[int, int, int]:
        """The sums that are not negligible after `rounds`, as (gap, first, cells).

        Possible sums lie `gap` apart. There are `cells` that matter, starting `first` gaps above the lowest possible.
        """
        least = int(self.steps.min())
        gap = int(np.gcd.reduce(self.steps - least)) or 1
        first = (-self.extreme(rounds, -1) - rounds * least) // gap
        return gap, first, (self.extreme(rounds, 1) - rounds * least) // gap - first + 1

    def sum_after(self, rounds: int) -> tuple[int, int, Floats]:
        """The distribution after `rounds`: the lowest sum that matters, the gap between sums, and their chances."""
        least, (gap, first, cells) = int(self.steps.min()), self.window(rounds)
        if cells > MOST_SESSION_CELLS:
            raise too_fine(MOST_SESSION_CELLS, "results to keep track of")
        size = 1 << int(cells).bit_length()
        transform = np.empty(size // 2 + 1, complex)
        for frequencies, change in self._replace(steps=(self.steps - least) // gap).transform_less_one(size):
            with np.errstate(divide="ignore"):
                modulus = np.log1p((2 * change.real + np.abs(change) ** 2).clip(-1)) / 2
            transform[frequencies] = np.exp(rounds * modulus) * np.exp(1j * rounds * np.angle(1 + change))
        chances = np.fft.irfft(transform, size)
        del transform
        chances = np.roll(chances, -(first % size))[:cells]
        return rounds * least + first * gap, gap, np.where(chances > TRANSFORM_NOISE * chances.max(), chances, 0.0)

    def spaced_sum(self, rounds: int) -> tuple[int, Floats]:
        """As `sum_after`, with no gaps: the lowest sum that matters, and the chance of each whole number from it up."""
        first, gap, chances = self.sum_after(rounds)
        if gap * (len(chances) - 1) > MOST_SESSION_CELLS:
            raise too_fine(MOST_SESSION_CELLS, "results to keep track of")
        spaced = np.zeros(gap * (len(chances) - 1) + 1)
        spaced[::gap] = chances / chances.sum()
        return first, spaced

    def transform_less_one(self, size: int) -> Iterator[tuple[Integers, np.ndarray]]:
        """One round's Fourier transform of this `size`, minus 1, in pieces: some frequencies, and the values there.

        A high power of a value near 1 depends on its difference from 1, so there the terms are added one by one.
        """
        self._check_transform(WORK_PER_SUM * size)
        rough = np.fft.rfft(np.bincount(self.steps % size, self.chances, size))
        rough -= self.chances.sum()
        is_near_one = np.abs(rough) < _NEAR_ONE
        self._check_transform(WORK_PER_SUM * size + int(is_near_one.sum()) * len(self.steps))
        for start in range(0, len(rough), _FREQUENCIES_AT_ONCE):
            frequencies = np.arange(start, min(start + _FREQUENCIES_AT_ONCE, len(rough)))
            if len(near := frequencies[is_near_one[frequencies]]):
                change = np.zeros(len(near), complex)
                for step, chance in zip(self.steps.tolist(), self.chances, strict=True):
                    turns = (near * (step % size) + size // 2) % size - size // 2
                    change += chance * np.expm1(-2j * np.pi * turns / size)
                rough[near] = change
            yield frequencies, rough[frequencies]

    def _check_transform(self, work: int) -> None:
        if work > self.work_share * MOST_TRANSFORM_WORK:
            raise too_fine(MOST_TRANSFORM_WORK, "terms of a Fourier transform")
