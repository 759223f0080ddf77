"""A walk's drawdown: the furthest that it ever gets below its start, in floats.

Its distribution gives the risk of ruin for every bankroll at once. A depth is a drawdown, in steps.
"""

import math
from functools import cached_property

import numpy as np

from analyzer.sessions.walks import LARGEST_EXPONENT, MANY_STEPS, Convolver, Walk, root_of, too_fine
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_DEPTHS, MOST_DRAWDOWN_WORK
from analyzer.support.progress import advance

#: This bounds the memory of a leap's transition matrix.
_MOST_MATRIX_CELLS = 1_000_000
#: With no matrices, a leap this short is quicker round by round than by convolving its far part.
_HIGHEST_LEVEL_STEPPED = 4
#: Work is counted in depths that are convolved. These are a leap's fixed cost, and the products that cost one depth.
_LEAP_OVERHEAD, _PRODUCTS_PER_STEP = 1_000, 80
#: With no end, depths are kept until the risk is below exp(-_ENDLESS_TAIL). The error is about that risk's square root.
_ENDLESS_TAIL = 60
#: Beside chances that add up to 1, a total below this is only rounding noise.
_NEGLIGIBLE = 1e-15


def drawdown_chance(walk: Walk, rounds: int | None, depth: int) -> float:
    """The chance of a drawdown of `depth` or more, within `rounds` or, with None, in a walk without end."""
    if walk.steps.min() >= 0 or (rounds is not None and depth > walk.reach(rounds, -1)):
        return 0.0
    if rounds is None and walk.mean <= 0:
        return 1.0
    if rounds is not None:  # A loss that is ruin from any height may as well be no larger.
        walk = walk._replace(steps=walk.steps.clip(min=-depth - walk.reach(rounds, 1)))
    chances = drawdown_chances(walk, rounds)
    return float(chances[min(depth, len(chances) - 1)])


def drawdown_chances(walk: Walk, rounds: int | None) -> Floats:
    """`drawdown_chance` for the depths 0, 1, 2..., until it is 0. A walk without end must drift upward."""
    if walk.steps.min() >= 0:
        return np.array([1.0, 0.0])
    deepest = _deepest_without_end(walk) if rounds is None else _Leaps(walk, rounds).deepest()
    tails = np.cumsum(deepest[::-1])[::-1]
    return np.append((tails / tails[0]).clip(0, 1), 0.0)


def _deepest_without_end(walk: Walk) -> Floats:
    """Numbers proportional to the chance of each drawdown in a walk without end, by Spitzer's identity.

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
    """The rate r > 0 with E[exp(-r * step)] = 1, so that the risk falls as exp(-r * depth). Too low only costs time."""
    highest = LARGEST_EXPONENT / -float(walk.steps.min())
    return max(root_of(lambda rate: walk.chances @ np.expm1(-rate * walk.steps), 0.0, highest), 1e-300)


def _padded_sum(first: Floats, second: Floats) -> Floats:
    """The sum of two arrays whose rows may differ in length."""
    width = max(first.shape[1], second.shape[1])
    return np.asarray(sum(np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in (first, second)))


class _Leaps:
    """The distribution of the drawdown within a number of rounds, found in leaps of 2**level rounds.

    Reverse the order of the rounds, and the drawdown becomes how far the walk ends below its own peak. That depth is a
    Markov chain: a loss adds to it, and a win takes from it but never below 0. A row `by_depth` holds its chances.

    The far part of a row is too deep to make a new peak within a leap, and is convolved with the leap's total loss.
    The near part takes two leaps of half the length or, for a short leap, one product with that leap's matrix.

    A jackpot makes a new peak from any depth. So the leaps leave it out, and add the walks that it restarts.
    """

    def __init__(self, walk: Walk, rounds: int) -> None:
        self._rounds, self._depths = rounds, walk.reach(rounds, -1) + 1
        if self._depths > MOST_DEPTHS:
            raise too_fine(MOST_DEPTHS, "steps of loss to keep track of")
        is_jackpot = walk.steps >= self._depths
        self._jackpot, others = float(walk.chances[is_jackpot].sum()), walk.given(~is_jackpot)
        self._losses = others._replace(steps=(-others.steps).clip(max=self._depths))
        lengths = [1 << level for level in range(rounds.bit_length())]
        #: By level: how many depths are near, and how much deeper one leap can take the walk.
        self._near = [min(self._losses.reach(length, -1), self._depths) for length in lengths]
        self._deepening = [self._losses.reach(length, 1) for length in lengths]
        #: By level: a leap's least total loss, and the chances of the losses from there up.
        self._sums: dict[int, tuple[int, Convolver]] = {}
        #: For the lowest levels: row d is where one leap leads from depth d.
        self._matrices: list[Floats] = []

    def deepest(self) -> Floats:
        """The chance of each drawdown. The walk takes one leap for each bit that is set in its number of rounds."""
        for level in range(self._levels_with_matrices()):
            self._matrices.append(self._leap(np.eye(self._near[level]), level))
        # `restarted` is where a leap of this level leaves the walks that have a jackpot in it, wherever they began.
        by_depth, restarted = np.ones((1, 1)), np.full((1, 1), self._jackpot)
        for level in range(len(self._near)):
            advance(level, len(self._near))
            no_jackpot = math.exp((1 << level) * math.log1p(-self._jackpot))
            if self._rounds >> level & 1:
                by_depth = _padded_sum(no_jackpot * self._leap(by_depth, level), restarted)
            if self._jackpot and level + 1 < len(self._near):
                total = restarted.sum()  # A leap drops what is negligible beside a total of 1.
                restarted = _padded_sum(no_jackpot * total * self._leap(restarted / total, level), restarted)
        return np.asarray(by_depth[0])

    def _levels_with_matrices(self) -> int:
        """How many of the lowest levels are worth a matrix. It refuses a session that would take too long."""
        widths = [
            min(near + deepening, self._depths) for near, deepening in zip(self._near, self._deepening, strict=True)
        ]
        # A matrix takes a leap for each of its rows, though all at once, so it pays only where many leaps use it.
        is_worth_it = [
            near * width <= _MOST_MATRIX_CELLS and near <= 4 * (self._rounds >> level)
            for level, (near, width) in enumerate(zip(self._near, widths, strict=True))
        ]
        levels = [*is_worth_it, False].index(False)
        work = sum((self._rounds >> level) * (widths[level] + _LEAP_OVERHEAD) for level in range(levels, len(widths)))
        shortest = max(levels - 1, 0)
        products = widths[shortest] * (self._near[shortest] if levels else min(len(self._losses.steps), MANY_STEPS))
        work += (self._rounds >> shortest) * (products // _PRODUCTS_PER_STEP + _LEAP_OVERHEAD)
        if work > self._losses.work_share * MOST_DRAWDOWN_WORK:
            raise too_fine(MOST_DRAWDOWN_WORK, "steps of loss in all")
        return levels if levels > 1 else 0  # One round's matrix is mostly zeros, as in video poker.

    def _leap(self, by_depth: Floats, level: int) -> Floats:
        """Each row of chances by depth, 2**level rounds later."""
        if level <= _HIGHEST_LEVEL_STEPPED and not self._matrices:
            for _ in range(1 << level):
                by_depth = self._step(by_depth)
            return by_depth
        near, far = by_depth[:, : self._near[level]], by_depth[:, self._near[level] :]
        if np.abs(near).sum() < _NEGLIGIBLE:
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
            whole = np.zeros((len(by_depth), max(after.shape[1], start + moved.shape[1])))
            whole[:, max(start, 0) : start + moved.shape[1]] = moved[:, max(-start, 0) :]
            whole[:, : after.shape[1]] += after
            after = whole
        # Nothing that matters gets deeper than this, and each leap would otherwise lengthen the rows.
        return after[:, : min(by_depth.shape[1] + self._deepening[level], self._depths)]

    def _step(self, by_depth: Floats) -> Floats:
        """Each row of chances by depth, one round later."""
        steps, width = self._losses.steps.tolist(), by_depth.shape[1]
        peak = max(0, -min(steps))
        after = np.zeros((len(by_depth), peak + width + max(steps)))
        if len(steps) > MANY_STEPS:
            after[:, peak + min(steps) :] = self._convolve_one_round(by_depth)
        else:
            for step, chance in zip(steps, self._losses.chances, strict=True):
                after[:, peak + step : peak + step + width] += chance * by_depth
        # A win that passes the peak makes a new one, at depth 0.
        after[:, peak] += after[:, :peak].sum(axis=1)
        return after[:, peak : peak + self._depths]

    @cached_property
    def _convolve_one_round(self) -> Convolver:
        return self._losses.convolver()

    def _convolved(self, by_depth: Floats, level: int) -> tuple[int, Floats]:
        """The rows convolved with a leap's total loss, and the least loss, by which their columns are shifted."""
        if level not in self._sums:
            first, chances = self._losses.spaced_sum(1 << level)
            self._sums[level] = first, Convolver(chances)
        first, convolve = self._sums[level]
        return first, convolve(by_depth)
