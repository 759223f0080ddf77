"""Dealing many shoes, to find how often a round begins in each *state* of the shoe: a depth and a running count.

As its cards show one by one, a shoe passes every depth, and the chance of each running count there is known. So dealing
need only tell in what share of the shoes that pass a state a round begins there. That takes out the luck of whole shoes
that run high or low, which is nearly all the luck that there is.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.engines.cells import Cells
from analyzer.engines.counts import LikelyStates
from analyzer.engines.dealing import FURTHEST_SHOWING, Conditions, Dealer
from analyzer.engines.interface import Policy
from analyzer.simulation.winnings import BLOCKS
from analyzer.solving.solution import Solution, solved_of
from analyzer.strategies.strategy import Strategy
from analyzer.support.arrays import Floats, Integers
from analyzer.support.threads import in_threads

_BATCH = 250_000
#: Enough for thousands of shoes, which gives their mean length to a small part of a round.
_TRIAL_ROUNDS = 200_000


class Dealt(NamedTuple):
    """By state: how many rounds were dealt from it, their nets and squared nets, and how many shoes passed it."""

    rounds: Floats
    nets: Floats
    squares: Floats
    showings: Floats


class _Block(NamedTuple):
    """Some of the shoes. `sums` has a row for each field of `Dealt`, and a column for each of `keys`."""

    #: The states that were met, each as running count * (cards in the shoe + 1) + cards left.
    keys: Integers
    sums: Floats


class RoundStarts:
    """The first box's rounds, in BLOCKS blocks. Each has a seed of its own, so that the cores used change nothing.

    The rounds that begin in the `likely` states are weighted to those states' chances.
    """

    def __init__(
        self, solution: Solution, conditions: Conditions, likely: LikelyStates, rounds: int, jobs: int
    ) -> None:
        self._depths = int(solution.shoe.size) + 1
        self._dealer = dealer_of(solution, conditions._replace(tallies_showings=True))
        self._blocks = in_threads(lambda block: self._deal(block, rounds // BLOCKS), range(BLOCKS), jobs)
        is_tallied = np.abs(likely.running_counts) <= FURTHEST_SHOWING
        likely_keys = (likely.running_counts * self._depths + likely.left)[is_tallied]
        met = _added_up(self._blocks)
        keys = np.union1d(met.keys, likely_keys)
        began_at_depth = np.bincount(met.keys % self._depths, Dealt(*met.sums).rounds, self._depths)
        self._keys = keys[began_at_depth[keys % self._depths] > 0]
        #: By state. A running count is in steps from 0.
        self.running_counts, self.left = np.divmod(self._keys, self._depths)
        self.total = total = self._by_state(met)
        self._chances = self._by_state(_Block(likely_keys, np.tile(likely.chances[is_tallied], (4, 1)))).showings
        passed_depth = self._shoes_passing(met)
        # One more shoe is taken to have passed each state, with its depth's share. That serves a state never met.
        self._shares = (total.rounds + began_at_depth[self.left] / passed_depth) / (total.showings + 1)
        self._weights = np.where(self._chances > 0, self._chances * passed_depth / (total.showings + 1), 1)

    def blocks(self) -> Iterator[tuple[Floats, Dealt]]:
        """For each block, by state: its part of the weighted rounds, and what was dealt.

        The parts add up to shoes * chance * share, and each has its own block's luck, to first order.
        """
        total_luck = self.total.rounds - self._shares * self.total.showings
        for block in self._blocks:
            dealt = self._by_state(block)
            luck = dealt.rounds - self._shares * dealt.showings - total_luck / BLOCKS
            weighted = self._shoes_passing(block) * self._chances * self._shares + self._weights * luck
            yield np.where(self._chances > 0, weighted, dealt.rounds), dealt

    def _deal(self, block: int, rounds: int) -> _Block:
        parts = []
        for dealt in self._dealer.deal(np.random.default_rng([block, BLOCKS]), rounds, _BATCH):
            nets, keys = dealt.nets[:, 0, 0], dealt.running_counts * self._depths + dealt.cards_left
            parts.append(_added_up([_Block(keys, np.array([np.ones(len(nets)), nets, nets * nets, 0 * nets]))]))
        left, columns = np.nonzero(dealt.showings)
        keys = (columns - dealt.showings.shape[1] // 2) * self._depths + left
        return _added_up([*parts, _Block(keys, np.pad([dealt.showings[left, columns]], ((3, 0), (0, 0))))])

    def _by_state(self, block: _Block) -> Dealt:
        places = self._keys.searchsorted(block.keys).clip(max=len(self._keys) - 1)
        sums, is_kept = np.zeros((len(block.sums), len(self._keys))), self._keys[places] == block.keys
        sums[:, places[is_kept]] = block.sums[:, is_kept]
        return Dealt(*sums)

    def _shoes_passing(self, block: _Block) -> Floats:
        """By state: how many of the block's shoes passed its depth."""
        by_depth = np.bincount(block.keys % self._depths, Dealt(*block.sums).showings, self._depths)
        return np.asarray(by_depth[self.left], np.float64)


def _added_up(parts: Sequence[_Block]) -> _Block:
    """With the entries of each state added into one."""
    keys, sums = np.concatenate([part.keys for part in parts]), np.hstack([part.sums for part in parts])
    places = keys - keys.min()
    met = np.flatnonzero(np.bincount(places))
    return _Block(met + keys.min(), np.array([np.bincount(places, row)[met] for row in sums]))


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


def rounds_in_a_shoe(solution: Solution, penetration: Fraction, seats: int) -> float:
    """An estimate of how many rounds a shoe lasts, on average."""
    dealer = dealer_of(solution, Conditions(seats, penetration))
    (dealt,) = dealer.deal(np.random.default_rng(0), _TRIAL_ROUNDS, _TRIAL_ROUNDS)
    return _TRIAL_ROUNDS / int(dealt.shuffled.sum())


def dealer_of(solution: Solution, conditions: Conditions) -> Dealer:
    solved = solved_of(solution)
    return solved.engine.dealing.dealer(solved, conditions)
