"""Playing trips through shoes that have been dealt already. Amounts are whole numbers of steps, held in floats."""

from typing import NamedTuple

import numpy as np

from analyzer.jit.compiler import kernel
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Floats, Integers


class ShoePool(NamedTuple):
    """Whole shoes, to draw from."""

    nets: Floats  # by round, shoe after shoe
    start: Integers  # by shoe, and one past the last: its rounds
    acceptance: Floats  # by shoe: the chance that it is played if it is drawn


class Trips(NamedTuple):
    """Each array is by trip."""

    ends: Floats
    #: The most that the player was ever behind; and the most before he reached the goal, or infinity if he never did.
    drawdowns: Floats
    drawdowns_to_goal: Floats
    losing_runs: Floats  # the longest


@kernel
def play_trips(pool: ShoePool, rounds: int, goal: float, random: np.random.Generator, trips: Trips) -> None:
    """Fill `trips`. Each starts with a fresh shoe, and stops after so many `rounds`."""
    for trip in range(len(trips.ends)):
        total, lowest, to_goal, run, longest, to_play = 0.0, 0.0, np.inf, 0, 0, rounds
        while to_play:
            shoe = int(random.random() * len(pool.acceptance))
            if random.random() >= pool.acceptance[shoe]:
                continue
            first = pool.start[shoe]
            played = min(pool.start[shoe + 1] - first, to_play)
            for place in range(unsigned(first), unsigned(first + played)):
                net = pool.nets[place]
                total += net
                lowest, run = min(lowest, total), (run + 1) * (net < 0)
                longest = max(longest, run)
                if total >= goal and to_goal == np.inf:
                    to_goal = -lowest
            to_play -= played
        trips.ends[trip], trips.drawdowns[trip] = total, -lowest
        trips.drawdowns_to_goal[trip], trips.losing_runs[trip] = to_goal, longest
