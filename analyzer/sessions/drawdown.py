"""How far a walk ever falls below its start, in floats. That gives the risk of ruin for every bankroll at once."""

import math

import numpy as np

from analyzer.sessions.walks import LARGEST_EXPONENT, Convolver, Walk, root_of, too_fine
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_DEPTHS, MOST_FALL_WORK
from analyzer.support.progress import advance

_MOST_MATRIX = 1_000_000
#: Work is counted in steps of loss that are convolved. A leap has a fixed cost, and a plain product costs far less.
_OVERHEAD, _PRODUCTS_PER_STEP = 1_000, 80
#: With no end, depths are kept until the risk is below exp(-_ENDLESS_TAIL). The transform's error is its root.
_ENDLESS_TAIL = 60


def fall_chance(walk: Walk, rounds: int | None, depth: int) -> float:
    """The chance of ever falling by `depth` or more: in so many rounds, or with None in a walk without end."""
    if walk.steps.min() >= 0 or (rounds is not None and depth > walk.reach(rounds, -1)):
        return 0.0
    if rounds is None and walk.mean <= 0:
        return 1.0
    if rounds is not None:  # A loss that is ruin from any height may as well be no larger.
        walk = walk._replace(steps=walk.steps.clip(min=-depth - walk.reach(rounds, 1)))
    chances = fall_chances(walk, rounds)
    return float(chances[min(depth, len(chances) - 1)])


def fall_chances(walk: Walk, rounds: int | None) -> Floats:
    """The same for the depths 0, 1, 2... The last is 0. A walk without end must drift upward."""
    if walk.steps.min() >= 0:
        return np.array([1.0, 0.0])
    deepest = _deepest_without_end(walk) if rounds is None else _Leaps(walk, rounds).deepest()
    tails = np.cumsum(deepest[::-1])[::-1]
    return np.append((tails / tails[0]).clip(0, 1), 0.0)


def _deepest_without_end(walk: Walk) -> Floats:
    """Proportional to the chance of each deepest fall, by Spitzer's identity.

    Its generating function is the exponential of the positive powers in -log(1 - f), where f is that of a round's loss.
    On a circle where |f| < 1, those powers are Fourier coefficients.
    """
    decay = _decay(walk)
    depths = math.ceil(_ENDLESS_TAIL / decay) + 1
    if depths > MOST_DEPTHS:
        raise StudyError(
            "The edge is too thin, or the payouts too finely spaced, for a session with no end: it is past the "
            f"limit of {MOST_DEPTHS:,} steps of loss. Give {argument('rounds')}, or rounder payouts."
        )
    size, rate = 2 << depths.bit_length(), decay / 2
    weights, short_of_one = walk.chances * np.exp(-rate * walk.steps), -walk.chances @ np.expm1(-rate * walk.steps)
    logarithm = np.empty(size // 2 + 1, complex)
    for frequencies, change in walk.mirrored._replace(chances=weights).transform_less_one(size):
        logarithm[frequencies] = -np.log(short_of_one - change)
    powers = np.fft.irfft(logarithm, size)
    powers[0] = powers[size // 2 :] = 0
    chances: Floats = np.fft.irfft(np.exp(np.fft.rfft(powers)), size)[:depths] * np.exp(-rate * np.arange(depths))
    return chances


def _decay(walk: Walk) -> float:
    """The rate r at which the risk falls with depth: exp(-r * step) averages 1. A lower one only costs time."""
    highest = LARGEST_EXPONENT / -float(walk.steps.min())
    return max(root_of(lambda rate: walk.chances @ np.expm1(-rate * walk.steps), 0.0, highest), 1e-300)


def _added(first: Floats, second: Floats) -> Floats:
    width = max(first.shape[1], second.shape[1])
    return np.asarray(sum(np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in (first, second)))


class _Leaps:
    """Read backward, a walk's deepest fall is how far it ends below its peak. That is followed in leaps of 2**level.

    A mass is a chance for each depth 0, 1, 2... below the peak. What is too deep to make a new peak within a leap is
    convolved with the leap's sum. The rest takes two leaps of half the length, or a short leap's own matrix.

    A jackpot makes a new peak from any depth. So the leaps leave it out, and what it restarts is added after each.
    """

    def __init__(self, walk: Walk, rounds: int) -> None:
        self._rounds, self._depths = rounds, walk.reach(rounds, -1) + 1
        if self._depths > MOST_DEPTHS:
            raise too_fine(MOST_DEPTHS, "steps of loss to keep track of")
        is_jackpot = walk.steps >= self._depths
        self._jackpot, others = float(walk.chances[is_jackpot].sum()), walk.given(~is_jackpot)
        self._losses = others._replace(steps=(-others.steps).clip(max=self._depths))
        lengths = [1 << level for level in range(rounds.bit_length())]
        self._near = [min(self._losses.reach(length, -1), self._depths) for length in lengths]
        self._sinks = [self._losses.reach(length, 1) for length in lengths]
        self._sums: dict[int, tuple[int, Convolver]] = {}
        self._matrices: list[Floats] = []

    def deepest(self) -> Floats:
        for level in range(self._levels_with_matrices()):
            self._matrices.append(self._leap(np.eye(self._near[level]), level))
        # `restarted` is where a leap of this level leaves the walks that have a jackpot in it, wherever they began.
        reach_probability, restarted = np.ones((1, 1)), np.full((1, 1), self._jackpot)
        for level in range(len(self._near)):
            advance(level, len(self._near))
            no_jackpot = math.exp((1 << level) * math.log1p(-self._jackpot))
            if self._rounds >> level & 1:
                reach_probability = _added(no_jackpot * self._leap(reach_probability, level), restarted)
            if self._jackpot and level + 1 < len(self._near):
                total = restarted.sum()  # A leap drops what is negligible beside a mass of 1.
                restarted = _added(no_jackpot * total * self._leap(restarted / total, level), restarted)
        return np.asarray(reach_probability[0])

    def _levels_with_matrices(self) -> int:
        """It refuses a session that would take too long."""
        widths = [min(near + sink, self._depths) for near, sink in zip(self._near, self._sinks, strict=True)]
        # A matrix takes a leap for each of its rows, though all at once, so it pays only where many leaps use it.
        is_worth_it = [
            near * width <= _MOST_MATRIX and near <= 4 * (self._rounds >> level)
            for level, (near, width) in enumerate(zip(self._near, widths, strict=True))
        ]
        levels = [*is_worth_it, False].index(False)
        work = sum((self._rounds >> level) * (widths[level] + _OVERHEAD) for level in range(levels, len(widths)))
        shortest = max(levels - 1, 0)
        products = widths[shortest] * (self._near[shortest] if levels else len(self._losses.steps))
        work += (self._rounds >> shortest) * (products // _PRODUCTS_PER_STEP + _OVERHEAD)
        if work > self._losses.share * MOST_FALL_WORK:
            raise too_fine(MOST_FALL_WORK, "steps of loss in all")
        return levels

    def _leap(self, reach_probability: Floats, level: int) -> Floats:
        """For each row of masses: where it is after 2**level rounds."""
        if level == 0 and not self._matrices:
            return self._step(reach_probability)
        near, far = reach_probability[:, : self._near[level]], reach_probability[:, self._near[level] :]
        if np.abs(near).sum() < 1e-15:
            after = near[:, :0]
        elif level < len(self._matrices):
            matrix = self._matrices[level][: near.shape[1]]
            # For one row, starting the linear algebra library's threads costs far more than it saves on a busy machine.
            after = near @ matrix if len(near) > 1 else np.einsum("ri,ij->rj", near, matrix)
        else:
            after = self._leap(self._leap(near, level - 1), level - 1)
        if far.size:
            first, moved = self._convolved(far, level)
            start = near.shape[1] + first
            whole = np.zeros((len(reach_probability), max(after.shape[1], start + moved.shape[1])))
            whole[:, max(start, 0) : start + moved.shape[1]] = moved[:, max(-start, 0) :]
            whole[:, : after.shape[1]] += after
            after = whole
        # Nothing that matters gets deeper than this, and each leap would otherwise lengthen the rows.
        return after[:, : min(reach_probability.shape[1] + self._sinks[level], self._depths)]

    def _step(self, reach_probability: Floats) -> Floats:
        steps, width = self._losses.steps.tolist(), reach_probability.shape[1]
        peak = max(0, -min(steps))
        after = np.zeros((len(reach_probability), peak + width + max(steps)))
        for step, chance in zip(steps, self._losses.chances, strict=True):
            after[:, peak + step : peak + step + width] += chance * reach_probability
        after[:, peak] += after[:, :peak].sum(axis=1)
        return after[:, peak : peak + self._depths]

    def _convolved(self, reach_probability: Floats, level: int) -> tuple[int, Floats]:
        if level not in self._sums:
            first, chances = self._losses.spaced_sum(1 << level)
            self._sums[level] = first, Convolver(chances)
        first, convolve = self._sums[level]
        return first, convolve(reach_probability)
