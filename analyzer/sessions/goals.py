"""The chance that a walk rises to a goal before it falls to ruin, in floats.

A position is a sum that lies strictly between the two. Position 0 is one step above ruin. Each method here gives the
chance of the goal from every position.
"""

import math

import numpy as np

from analyzer.sessions.drawdown import drawdown_chance
from analyzer.sessions.walks import MANY_STEPS, Walk
from analyzer.support.arrays import Floats
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_GOAL_CELLS, MOST_GOAL_WORK
from analyzer.support.progress import advance

#: Up to this many positions, a power of the transition matrix is quicker than going round by round.
_MOST_POSITIONS_SQUARED = 1_000
#: A step's fixed cost, in positions.
_OVERHEAD = 2_000
#: An error in a chance that does not show in its first ten places.
_NEGLIGIBLE = 1e-13
#: A solution that has not settled after this many corrections is refused.
_MOST_CORRECTIONS = 8


def goal_chance(walk: Walk, rounds: int | None, goal: int, depth: int | None) -> float:
    """The chance of getting `goal` ahead before getting `depth` behind, within `rounds`. None sets no such limit."""
    if walk.steps.max() <= 0 or (rounds is not None and goal > walk.reach(rounds, 1)):
        return 0.0
    if depth is None or (rounds is not None and depth > walk.reach(rounds, -1)):
        return drawdown_chance(walk.mirrored, rounds, goal)
    positions = depth + goal - 1
    walk = walk._replace(steps=walk.steps.clip(-positions, positions)).merged()
    if rounds is None or rounds >= _surely_over(walk, positions):
        by_position = _without_end(walk, positions)
    elif positions <= _MOST_POSITIONS_SQUARED:
        by_position = _by_squaring(walk, positions, rounds)
    else:
        by_position = _round_by_round(walk, positions, rounds)
    return float(np.clip(by_position[depth - 1], 0, 1))


def _too_far(limit: int) -> StudyError:
    return StudyError(
        f"The goal and ruin are too far apart for payouts so finely spaced: they are past the limit of {limit:,} "
        f"steps of work. Give a smaller {argument('goal')} or {argument('bankroll')}, or rounder payouts."
    )


def _surely_over(walk: Walk, positions: int) -> float:
    """A number of rounds after which the walk has, but for a negligible chance, reached the goal or ruin.

    The mean time to either is at most width**2 / variance, and at most width / drift. By Markov's inequality, each
    stretch of e times that leaves at most 1/e of the walks that were still going.
    """
    variance = float(walk.chances @ (walk.steps - walk.mean) ** 2)
    width = positions + 2.0 * float(np.abs(walk.steps).max())
    times = [width**2 / variance if variance else np.inf, width / abs(walk.mean) if walk.mean else np.inf]
    return float((math.e * min(times) + 1) * np.ceil(-np.log(_NEGLIGIBLE)))


def _without_end(walk: Walk, positions: int) -> Floats:
    """With no limit on rounds, each position's chance is the mean of those that it leads to: a banded system."""
    from scipy.linalg import solve_banded

    down, up = max(0, -int(walk.steps.min())), int(walk.steps.max())
    if positions * (2 * down + up + 1) > MOST_GOAL_CELLS:
        raise _too_far(MOST_GOAL_CELLS)
    if positions * down * (down + up) > walk.work_share * MOST_GOAL_WORK:
        raise _too_far(MOST_GOAL_WORK)
    diagonals = np.zeros(down + up + 1)
    np.subtract.at(diagonals, up - walk.steps, walk.chances)
    diagonals[up] = walk.chances[walk.steps != 0].sum()
    band = np.broadcast_to(diagonals[:, None], (len(diagonals), positions))
    chances, after = _chances_and_views(walk, positions)
    # Rounding in the solve grows as positions squared. Differences of neighbours have none, and so can correct it.
    for _ in range(_MOST_CORRECTIONS):
        unexplained = sum(chance * (each - chances) for chance, each in zip(walk.chances, after, strict=True))
        correction = solve_banded((down, up), band, unexplained)
        chances += correction
        if np.abs(correction).max() < 100 * _NEGLIGIBLE:
            return chances
    raise _too_far(MOST_GOAL_CELLS)


def _chances_and_views(walk: Walk, positions: int) -> tuple[Floats, list[Floats]]:
    """An array for the chance at each position, all 0; and for each step, a view of the chances that it leads to.

    The views share the array's memory. They read 0 where the step ends in ruin, and 1 where it reaches the goal.
    """
    down = max(0, -int(walk.steps.min()))
    padded = np.append(np.zeros(down + positions), np.ones(walk.steps.max()))
    return padded[down : down + positions], [
        padded[down + step : down + step + positions] for step in walk.steps.tolist()
    ]


def _by_squaring(walk: Walk, positions: int, rounds: int) -> Floats:
    """The chance of the goal from each position, by raising the transition matrix to the power `rounds`."""
    moves = np.zeros((positions + 1, positions + 1))  # The last position is the goal.
    for step, chance in zip(walk.steps.tolist(), walk.chances, strict=True):
        moves[:-1, :-1] += chance * np.eye(positions, k=step)
        moves[positions - max(step, 0) : -1, -1] += chance
    moves[-1, -1] = 1
    return np.asarray(np.linalg.matrix_power(moves, rounds)[:-1, -1])


def _round_by_round(walk: Walk, positions: int, rounds: int) -> Floats:
    """The chance of the goal from each position, by working backward one round at a time."""
    if 8 * positions > MOST_GOAL_CELLS:
        raise _too_far(MOST_GOAL_CELLS)
    if (positions + _OVERHEAD) * min(len(walk.steps), MANY_STEPS) * rounds > walk.work_share * MOST_GOAL_WORK:
        raise _too_far(MOST_GOAL_WORK)
    chances, after = _chances_and_views(walk, positions)
    convolve, up = walk.mirrored.convolver(), int(walk.steps.max())
    for done in range(rounds):
        advance(done, rounds)
        if len(walk.steps) > MANY_STEPS:
            chances[:] = convolve(np.append(chances, np.ones(up)))[up : up + positions]
        else:
            chances[:] = sum(chance * each for chance, each in zip(walk.chances, after, strict=True))
    return chances
