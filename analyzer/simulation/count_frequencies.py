"""Dealing many shoes, to find at which depths and running counts their rounds begin."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.engines.cells import Cells
from analyzer.engines.dealing import Conditions, Dealer
from analyzer.engines.interface import Policy
from analyzer.simulation.winnings import BLOCKS
from analyzer.solving.solution import Solution, solved_of
from analyzer.strategies.strategy import Strategy
from analyzer.support.arrays import Floats, Integers
from analyzer.support.progress import in_threads

_BATCH = 250_000
#: Enough for thousands of shoes, which gives their mean length to a small part of a round.
_TRIAL_ROUNDS = 200_000


class Starts(NamedTuple):
    """Rounds added up by how the shoe stood as they began. Each array has an entry for each such state that was met."""

    #: In steps from 0.
    running_counts: Integers
    #: The cards not seen.
    left: Integers
    #: How many rounds began so, the sum of their nets, and the sum of their nets' squares.
    rounds: Floats
    nets: Floats
    squares: Floats


def index_policies(chart: Strategy | None) -> dict[int, Policy]:
    """A chart's indices as `Conditions.indices`: a policy from each index up, and one below the lowest of them."""
    if chart is None or not chart.deviations:
        return {}
    indices = {each.at for deviations in chart.deviations.values() for each in deviations}
    cells = Cells(chart.solved.engine)
    return {
        count: cells.policy({cell: chart.plan_at(cell, count) for cell in chart.deviations})
        for count in sorted({min(indices) - 1, *indices})
    }


def deal_by_count(
    solution: Solution,
    penetration: Fraction,
    counting: Counting,
    chart: Strategy | None,
    *,
    rounds: int,
    jobs: int,
) -> list[Starts]:
    """One seat's rounds, in BLOCKS blocks. Each block has a seed of its own, so that the cores used change nothing."""
    dealer = _dealer(solution, Conditions(1, penetration, counting, index_policies(chart)))

    def deal_block(block: int) -> Starts:
        so_far = Starts(*np.zeros((2, 0), np.int64), *np.zeros((3, 0)))
        for dealt in dealer.deal(np.random.default_rng([block, BLOCKS]), rounds // BLOCKS, _BATCH):
            nets = dealt.nets[:, 0, 0]
            more = Starts(dealt.running_counts, dealt.cards_left, np.ones(len(nets)), nets, nets * nets)
            so_far = _added_up(end_to_end([so_far, more]))
        return so_far

    return in_threads(deal_block, range(BLOCKS), jobs)


def end_to_end(parts: Sequence[Starts]) -> Starts:
    """The parts' entries end to end, so that a state of the shoe may come more than once."""
    return Starts._make(np.concatenate(field) for field in zip(*parts, strict=True))


def rounds_in_a_shoe(solution: Solution, penetration: Fraction, seats: int) -> float:
    """An estimate of how many rounds a shoe lasts, on average."""
    dealer = _dealer(solution, Conditions(seats, penetration))
    (dealt,) = dealer.deal(np.random.default_rng(0), _TRIAL_ROUNDS, _TRIAL_ROUNDS)
    return _TRIAL_ROUNDS / int(dealt.shuffled.sum())


def _dealer(solution: Solution, conditions: Conditions) -> Dealer:
    solved = solved_of(solution)
    return solved.engine.dealing.dealer(solved, conditions)


def _added_up(starts: Starts) -> Starts:
    """With the entries of each state of the shoe added into one."""
    lowest, depths = starts.running_counts.min(), starts.left.max() + 1
    places = (starts.running_counts - lowest) * depths + starts.left
    sums = np.array([np.bincount(places, each) for each in (starts.rounds, starts.nets, starts.squares)])
    met = np.flatnonzero(sums[0])
    return Starts(met // depths + lowest, met % depths, *sums[:, met])
