"""The distribution of a long session's result, in floats, by whichever of three methods suits the walk's steps.

One Fourier transform serves most walks. A jackpot is handled apart from the other steps, and a few steps that are all
far apart are followed round by round.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from analyzer.sessions.sparse_walks import SparseWalk
from analyzer.sessions.walks import TRANSFORM_NOISE, WORK_PER_SUM, Convolver, Walk, added_up, first_answer, too_fine
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError
from analyzer.support.limits import MOST_SESSION_CELLS, MOST_TRANSFORM_WORK

#: One transform of this many sums is quick, however few of them can occur.
_FEW_CELLS = 250_000
#: A step is far, as a jackpot is, if it is at least this many times as long as all the near ones.
_FAR = 8
#: A convolution's fixed cost, in sums.
_OVERHEAD = 1_000
#: A part of the distribution that is less likely than this is left out.
_NEGLIGIBLE = 1e-19
#: A transform's rounding leaves a chance above this with its first ten digits.
_CLEAR_OF_NOISE = 1e-4


class Totals(NamedTuple):
    """The sums that a walk can end on, lowest first, and the chance of each."""

    sums: Integers
    chances: Floats


def totals_of(walk: Walk, rounds: int) -> Totals:
    def by_one_transform() -> Totals:
        first, gap, chances = walk.sum_after(rounds)
        return Totals(first + gap * np.arange(len(chances)), chances)

    if walk.window(rounds)[2] > _FEW_CELLS and (is_far := _far_steps(walk)).any():
        with suppress(StudyError):
            return _by_far_steps(walk, rounds, is_far)
    return first_answer(by_one_transform, lambda: Totals(*SparseWalk(walk, rounds).sums()))


def ahead_even_behind(walk: Walk, rounds: int, totals: Totals) -> tuple[float, float, float]:
    """The chances that the walk ends above, at and below 0. A tiny one keeps its leading digits."""
    ahead, even, behind = (float(totals.chances[np.sign(totals.sums) == sign].sum()) for sign in (1, 0, -1))
    if min(ahead, behind) > _CLEAR_OF_NOISE:
        return ahead, even, behind
    if ahead <= behind:
        return _if_seldom_ahead(walk, rounds)
    behind, even, ahead = _if_seldom_ahead(walk.mirrored, rounds)
    return ahead, even, behind


def _if_seldom_ahead(walk: Walk, rounds: int) -> tuple[float, float, float]:
    """The chances of ending ahead, even and behind, where the first is lost in the noise of a plain transform.

    The walk is tilted to a mean of 0, which makes the sums near 0 likely, and their chances are then tilted back.
    """
    if walk.steps.max() <= 0:
        even = float(walk.chances[walk.steps == 0].sum()) ** rounds
        return 0.0, even, 1 - even
    # A walk that is seldom ahead though it gains on average is ahead by a jackpot, and needs no tilt.
    tilted, rate, growth = walk.tilted(0.0) if walk.mean < 0 else (walk, 0.0, 0.0)
    sums, chances = totals_of(tilted, rounds)
    sums, chances = sums[sums >= 0], chances[sums >= 0]
    untilted = chances * np.exp((rounds * growth - rate * sums).clip(max=0))
    ahead, even = float(untilted[sums > 0].sum()), float(untilted[sums == 0].sum())
    return ahead, even, max(0.0, 1 - ahead - even)


def _far_steps(walk: Walk) -> np.ndarray:
    """A mask of the steps past the widest gap in the steps' lengths, such as a jackpot among ordinary wins."""
    lengths = np.unique(np.abs(walk.steps[walk.steps != 0]))
    ratios = lengths[1:] / lengths[:-1]
    longest_near = lengths[ratios.argmax()] if ratios.max(initial=0) >= _FAR else lengths[-1]
    return np.asarray(np.abs(walk.steps) > longest_near)


def _by_far_steps(walk: Walk, rounds: int, is_far: np.ndarray) -> Totals:
    """The number k of far steps is binomial. Given k, the sum is that of k far steps and of rounds - k near ones."""
    near, far = walk.given(~is_far), SparseWalk(walk.given(is_far), rounds)
    chance_of_k = list(_binomial(rounds, float(walk.chances[is_far].sum())))
    _, _, cells = near.window(rounds)
    cells_left, pieces = min(MOST_SESSION_CELLS, walk.work_share * MOST_TRANSFORM_WORK / WORK_PER_SUM), []
    if sum(chance > _NEGLIGIBLE for chance in chance_of_k) * (cells + _OVERHEAD) > cells_left:
        raise too_fine(MOST_SESSION_CELLS, "results to keep track of")
    for k, (sums, chances) in enumerate(far.round_by_round(len(chance_of_k) - 1)):
        is_kept = chance_of_k[k] * chances > _NEGLIGIBLE
        if not is_kept.any():
            continue
        sums, chances = sums[is_kept], chance_of_k[k] * chances[is_kept]
        first, spaced = near.spaced_sum(rounds - k)
        add_near_steps = Convolver(spaced)
        # Far sums are convolved together where the near sums that are added to them overlap.
        for run in np.split(np.arange(len(sums)), np.flatnonzero(np.diff(sums) > len(spaced)) + 1):
            places = sums[run] - sums[run[0]]
            cells_left -= len(spaced) + places[-1] + _OVERHEAD
            if cells_left < 0:
                raise too_fine(MOST_SESSION_CELLS, "results to keep track of")
            convolved = add_near_steps(np.bincount(places, chances[run]).astype(np.float64))
            reached = np.flatnonzero(convolved > max(TRANSFORM_NOISE * convolved.max(), _NEGLIGIBLE / 1e6))
            pieces.append((first + sums[run[0]] + reached, convolved[reached]))
    return Totals(*added_up(*map(np.concatenate, zip(*pieces, strict=True))))


def _binomial(trials: int, chance: float) -> Iterator[float]:
    """The binomial chances of 0, 1, 2... successes, until the rest are negligible. scipy.stats is slow to import."""
    logarithm = trials * math.log1p(-min(chance, 1 - 1e-16))
    for successes in range(trials + 1):
        yield math.exp(logarithm)
        if successes == trials or (successes > trials * chance and math.exp(logarithm) < _NEGLIGIBLE):
            return
        logarithm += math.log((trials - successes) / (successes + 1) * chance / max(1 - chance, 1e-16))
