"""A walk followed round by round, through only the sums that it reaches, in floats.

That suits a few results that lie very far apart, such as a loss of 1 and a win of 1,000,000.
"""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator

import numpy as np

from analyzer.sessions.walks import Walk, added_up, too_fine
from analyzer.support.arrays import Floats, Integers
from analyzer.support.limits import MOST_SPARSE_WORK

#: A round's fixed cost, in sums.
_OVERHEAD = 1_000
#: This bounds the memory that one round takes.
_MOST_SUMS_IN_A_ROUND = MOST_SPARSE_WORK // 20
#: A sum that is less likely is dropped. The second is for the session's result, whose tiny chances keep their digits.
_NEGLIGIBLE, _NEGLIGIBLE_AT_THE_END = 1e-22, 1e-305


class SparseWalk:
    """A walk of `rounds` rounds. All its answers together may take the walk's share of MOST_SPARSE_WORK."""

    def __init__(self, walk: Walk, rounds: int) -> None:
        self._walk, self._rounds, self._work_left = walk, rounds, walk.work_share * MOST_SPARSE_WORK

    def sums(self) -> tuple[Integers, Floats]:
        """The sums that the walk can end on, lowest first, and their chances."""
        return deque(self.round_by_round(self._rounds), maxlen=1)[0]

    def round_by_round(self, rounds: int) -> Iterator[tuple[Integers, Floats]]:
        """The sums and their chances at the start, and after each of `rounds` rounds."""
        sums, chances = np.zeros(1, np.int64), np.ones(1)
        yield sums, chances
        for left in range(rounds, 0, -1):
            sums, chances = self._step(sums, chances, left)
            kept = chances > _NEGLIGIBLE_AT_THE_END
            sums, chances = sums[kept], chances[kept]
            yield sums, chances

    def chance_to_reach(self, target: int, stop: int | None = None) -> float:
        """The chance of getting to `target` or past it, before getting to `stop` on the other side of 0."""
        direction = 1 if target > 0 else -1
        longest, floor = int((direction * self._walk.steps).max()), -math.inf if stop is None else direction * stop
        sums, chances, reached = np.zeros(1, np.int64), np.ones(1), 0.0
        for left in range(self._rounds, 0, -1):
            sums, chances = self._step(sums, chances, left)
            heights = direction * sums
            reached += float(chances[heights >= abs(target)].sum())
            can_still_reach = (heights < abs(target)) & (heights + (left - 1) * longest >= abs(target))
            kept = can_still_reach & (heights > floor) & (chances > _NEGLIGIBLE)
            sums, chances = sums[kept], chances[kept]
            if not len(sums):
                break
        return min(reached, 1.0)

    def least_depth(self, risk: float) -> int:
        """The least depth of drawdown whose chance is at most `risk`."""
        depths = range(self._walk.reach(self._rounds, -1) + 1)
        return bisect_left(depths, True, lo=1, key=lambda depth: self.chance_to_reach(-depth) <= risk)

    def _step(self, sums: Integers, chances: Floats, rounds_left: int) -> tuple[Integers, Floats]:
        """The sums and their chances one round later. It refuses once the rounds left would take too long."""
        cost = len(sums) * len(self._walk.steps) + _OVERHEAD
        if cost * rounds_left > self._work_left or cost > _MOST_SUMS_IN_A_ROUND:
            raise too_fine(MOST_SPARSE_WORK, "sums to follow one by one")
        self._work_left -= cost
        return added_up(np.add.outer(self._walk.steps, sums).ravel(), np.outer(self._walk.chances, chances).ravel())
