"""The chance of each sum that a long walk can end on, in floats, by whichever method suits its steps."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from analyzer.sessions.sparse_walks import SparseWalk
from analyzer.sessions.walks import WORK_PER_SUM, Convolver, Walk, added_up, first_answer, too_fine
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError
from analyzer.support.limits import MOST_SESSION_CELLS, MOST_TRANSFORM_WORK

#: One transform of so many sums is quick, however few of them can occur.
_FEW_CELLS = 250_000
#: Far steps are at least so many times as long as all the others.
_FAR = 8
#: A convolution's fixed cost, in sums.
_OVERHEAD = 1_000
_NEGLIGIBLE = 1e-19
#: A transform's rounding leaves a chance above this with its first ten digits.
_CLEAR_OF_NOISE = 1e-4


class Totals(NamedTuple):
    #: Lowest first.
    sums: Integers
    chances: Floats


def totals_of(walk: Walk, rounds: int) -> Totals:
    def by_one_transform() -> Totals:
        first, gap, chances = walk.sum(rounds)
        return Totals(first + gap * np.arange(len(chances)), chances)

    if walk.window(rounds)[2] > _FEW_CELLS and (is_far := _far_steps(walk)).any():
        with suppress(StudyError):
            return _by_far_steps(walk, rounds, is_far)
    return first_answer(by_one_transform, lambda: Totals(*SparseWalk(walk, rounds).sums()))


def signs(walk: Walk, rounds: int, totals: Totals) -> tuple[float, float, float]:
    """The chances that the sum is above, at and below 0. Tilting keeps a small one's leading digits right."""
    ahead, even, behind = (float(totals.chances[np.sign(totals.sums) == sign].sum()) for sign in (1, 0, -1))
    if min(ahead, behind) > _CLEAR_OF_NOISE:
        return ahead, even, behind
    if ahead <= behind:
        return _signs_if_seldom_ahead(walk, rounds)
    behind, even, ahead = _signs_if_seldom_ahead(walk.mirrored, rounds)
    return ahead, even, behind


def _signs_if_seldom_ahead(walk: Walk, rounds: int) -> tuple[float, float, float]:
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
    """Those past the widest gap in the steps' lengths, such as a jackpot among ordinary wins."""
    lengths = np.unique(np.abs(walk.steps[walk.steps != 0]))
    ratios = lengths[1:] / lengths[:-1]
    longest_near = lengths[ratios.argmax()] if ratios.max(initial=0) >= _FAR else lengths[-1]
    return np.asarray(np.abs(walk.steps) > longest_near)


def _by_far_steps(walk: Walk, rounds: int, is_far: np.ndarray) -> Totals:
    """The number k of far steps is binomial. Given k, the sum is that of k far steps and of rounds - k near ones."""
    near, far = walk.given(~is_far), SparseWalk(walk.given(is_far), rounds)
    weights = list(_binomial(rounds, float(walk.chances[is_far].sum())))
    _, _, cells = near.window(rounds)
    cells_left, pieces = min(MOST_SESSION_CELLS, walk.share * MOST_TRANSFORM_WORK / WORK_PER_SUM), []
    if sum(weight > _NEGLIGIBLE for weight in weights) * (cells + _OVERHEAD) > cells_left:
        raise too_fine(MOST_SESSION_CELLS, "results to keep track of")
    for taken, (weight, (sums, chances)) in enumerate(zip(weights, far.round_by_round(len(weights) - 1), strict=True)):
        is_kept = weight * chances > _NEGLIGIBLE
        if not is_kept.any():
            continue
        sums, chances = sums[is_kept], weight * chances[is_kept]
        first, spaced = near.spaced_sum(rounds - taken)
        add_near_steps = Convolver(spaced)
        for run in np.split(np.arange(len(sums)), np.flatnonzero(np.diff(sums) > len(spaced)) + 1):
            places = sums[run] - sums[run[0]]
            cells_left -= len(spaced) + places[-1] + _OVERHEAD
            if cells_left < 0:
                raise too_fine(MOST_SESSION_CELLS, "results to keep track of")
            convolved = add_near_steps(np.bincount(places, chances[run]).astype(np.float64))
            reached = np.flatnonzero(convolved > max(1e-15 * convolved.max(), _NEGLIGIBLE / 1e6))
            pieces.append((first + sums[run[0]] + reached, convolved[reached]))
    return Totals(*added_up(*map(np.concatenate, zip(*pieces, strict=True))))


def _binomial(trials: int, chance: float) -> Iterator[float]:
    """The chances of 0, 1, 2... successes, until the rest are negligible."""
    logarithm = trials * math.log1p(-min(chance, 1 - 1e-16))
    for successes in range(trials + 1):
        yield math.exp(logarithm)
        if successes == trials or (successes > trials * chance and math.exp(logarithm) < _NEGLIGIBLE):
            return
        logarithm += math.log((trials - successes) / (successes + 1) * chance / max(1 - chance, 1e-16))
