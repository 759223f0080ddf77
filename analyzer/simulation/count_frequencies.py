"""Dealing many shoes, to find at which depths and running counts their rounds begin."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.charts.chart import Chart
from analyzer.engines.shoe.dealing.batches import deal_batches
from analyzer.engines.shoe.dealing.shoes import new_stock
from analyzer.simulation.winnings import BLOCKS
from analyzer.solving.solution import Solution
from analyzer.support.arrays import Floats, Integers
from analyzer.support.progress import in_threads

_BATCH = 250_000
_TRIAL_ROUNDS = 200_000


class Starts(NamedTuple):
    """One block's rounds, by each state of the shoe in which some began."""

    #: In steps.
    running_counts: Integers
    left: Integers
    rounds: Floats
    nets: Floats
    squares: Floats


def deal_by_count(
    solution: Solution,
    penetration: Fraction,
    counting: Counting,
    chart: Chart | None,
    *,
    rounds: int,
    jobs: int,
) -> list[Starts]:
    """One seat's rounds. Each block has a seed of its own, so that the cores used change nothing."""

    def deal_block(block: int) -> Starts:
        stock, random = new_stock(solution, penetration, counting, chart), np.random.default_rng([block, BLOCKS])
        so_far = Starts(*np.zeros((2, 0), np.int64), *np.zeros((3, 0)))
        for dealt in deal_batches(solution, stock, random, rounds // BLOCKS, _BATCH):
            nets = dealt.nets[:, 0]
            more = Starts(dealt.starts[0], dealt.starts[1], np.ones(len(nets)), nets, nets * nets)
            so_far = _added_up(joined([so_far, more]))
        return so_far

    return in_threads(deal_block, range(BLOCKS), jobs)


def joined(parts: Sequence[Starts]) -> Starts:
    return Starts._make(np.concatenate(field) for field in zip(*parts, strict=True))


def _added_up(starts: Starts) -> Starts:
    lowest, depths = starts.running_counts.min(), starts.left.max() + 1
    places = (starts.running_counts - lowest) * depths + starts.left
    sums = np.array([np.bincount(places, each) for each in (starts.rounds, starts.nets, starts.squares)])
    met = np.flatnonzero(sums[0])
    return Starts(met // depths + lowest, met % depths, *sums[:, met])


def rounds_in_a_shoe(solution: Solution, penetration: Fraction, seats: int) -> float:
    """On average, roughly."""
    stock, random = new_stock(solution, penetration), np.random.default_rng(0)
    (dealt,) = deal_batches(solution, stock, random, _TRIAL_ROUNDS, _TRIAL_ROUNDS, players=seats)
    return _TRIAL_ROUNDS / int(dealt.shuffled.sum())
