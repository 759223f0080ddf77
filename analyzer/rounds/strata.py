"""Estimating the chances of a round's nets from dealt rounds, with every rare payout at its exact frequency.

The rounds with a rare payout are set apart and weighted to that frequency. Where none was dealt, rounds with that bet's
nearest payout stand in, paid the rare one instead. The ordinary rounds share the chance and the mean that are left.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from analyzer.engines.dealing import NO_SETTLEMENT, HandResult
from analyzer.rounds.fitting import REDRAWS, NetChances, fit_mean
from analyzer.rules.stakes import Staked
from analyzer.simulation.money import Money
from analyzer.support.arrays import Indices, Integers
from analyzer.support.numbers import DUST, Number

#: What a sample never met may still be expected so many times in it. Errors allow for that, as Agresti and Coull's do.
UNSEEN = 2
#: A payout is rare if fewer hands than this are expected to end with it.
_RARE = 1_000
#: Stand-ins are chosen among about so many ordinary rounds.
_ROUNDS_KEPT = 50_000


class Payout(NamedTuple):
    """A hand's net at one of the round's bets, which is given by its place among them."""

    bet: int
    net: Fraction


class Known(NamedTuple):
    """What is exact about the rounds that are simulated, which may be only those with a split."""

    #: The chance that a round is one of them.
    chance: float
    #: Their part of the round's mean, in money.
    mean: float
    #: How many of their hands end with each payout at one box, for each round of any kind.
    frequencies: Mapping[Payout, float]
    #: Where it is counted: the chance that another box has a payout, given that one has.
    shared: Mapping[Payout, float]


class Distribution(NamedTuple):
    """The chance of each net of a round."""

    chances: Mapping[Fraction, Number]
    #: By net: the standard error of each chance that is simulated.
    errors: dict[Fraction, float]
    #: The chances as other samples might have given them.
    redraws: tuple[NetChances, ...] = ()


class Strata:
    """Sorts dealt rounds into a stratum for each rare payout, and one for the ordinary rounds."""

    def __init__(self, results: Sequence[HandResult], staked: Staked, known: Known, rounds: int) -> None:
        """`rounds` are dealt in all, and `add` is given those of them that `known` is about."""
        self._money, self._known, self._boxes = Money(results, staked.amounts), known, len(staked.boxes)
        self._payouts = [Payout(bet, net) for bet, _, net in results]
        # Rare payouts must leave most rounds ordinary, however few rounds there are.
        most = min(_RARE / rounds, known.chance / (2 * len(known.frequencies))) / self._boxes
        rare = [payout for payout, frequency in known.frequencies.items() if payout.net and DUST < frequency < most]
        totals = staked.totals
        #: The rare payouts, largest first. A round goes in the stratum of the first that it holds.
        self._rare = sorted(rare, key=lambda payout: -abs(payout.net * totals[payout.bet]))
        places = {payout: place for place, payout in enumerate(self._rare)}
        #: By settlement: its payout's place among the rare ones, or one past them.
        self._place = np.array([places.get(payout, len(rare)) for payout in self._payouts], np.int32)
        self._ordinary, self._stand_ins = Counter[Fraction](), cache(self._find_stand_ins)
        self._set_apart: list[Indices] = []
        self._kept: list[Indices] = []

    def add(self, settlements: Indices) -> None:
        """Add some rounds, given as `DealtRounds.settlements`."""
        if self._rare:
            is_rare = (self._place < len(self._rare))[settlements].any(axis=(1, 2, 3))
            self._set_apart.append(settlements[is_rare])
            settlements = settlements[~is_rare]
            if sum(map(len, self._kept)) < _ROUNDS_KEPT:
                self._kept.append(settlements)
        self._ordinary.update(self._money.count(settlements))

    @property
    def is_empty(self) -> bool:
        """Whether no ordinary round has been added, so that nothing can be estimated."""
        return not self._ordinary

    def estimate(self) -> Distribution:
        chances, variances = self._chances(None)
        random = np.random.default_rng(0)
        redraws = tuple(self._chances(random)[0] for _ in range(REDRAWS))
        return Distribution(chances, {net: variances[net] ** 0.5 for net in chances}, redraws)

    def _chances(self, random: np.random.Generator | None) -> tuple[NetChances, Mapping[Fraction, float]]:
        """Each net's chance, and the variance of that. With `random`, the sample is first redrawn."""
        chances, variances = self._rare_chances(random)
        share = self._known.chance - sum(chances.values())
        mean = self._known.mean - sum(float(net) * chance for net, chance in chances.items())
        nets = sorted(self._ordinary)
        counts = np.array([self._ordinary[net] for net in nets], np.float64)
        # A net that came once or twice may be due several times as often.
        errors = share * np.sqrt(np.maximum(counts * (1 - counts / counts.sum()), 2 * UNSEEN)) / counts.sum()
        if random:
            counts = random.gamma(counts)
        fitted = fit_mean(np.array(nets, np.float64), share * counts / counts.sum(), errors, mean)
        for net, chance, error in zip(nets, fitted.tolist(), errors.tolist(), strict=True):
            chances[net] += chance
            variances[net] += error**2
        return {net: chance for net, chance in sorted(chances.items()) if chance}, variances

    def _rare_chances(
        self, random: np.random.Generator | None
    ) -> tuple[defaultdict[Fraction, float], defaultdict[Fraction, float]]:
        """As `_chances`, for just the rounds that hold a rare payout."""
        chances, variances = defaultdict[Fraction, float](float), defaultdict[Fraction, float](float)
        # By rare payout: the part of its frequency that the strata of larger payouts have not accounted for.
        still_due = self._boxes * np.array([self._known.frequencies[payout] for payout in self._rare])
        for place, payout in enumerate(self._rare):
            if (frequency := float(still_due[place])) <= DUST:
                continue
            nets, hands, times = self._rare_rounds[place]
            if random:
                times = random.poisson(times)
            if met := int(times @ hands[:, place]):
                weight = frequency / met
                still_due -= weight * (times @ hands)
                for net, count in zip(nets, times.tolist(), strict=True):
                    chances[net] += weight * count
                    variances[net] += weight**2 * count
                for net in set(nets):
                    variances[net] += weight**2 * UNSEEN
                continue
            # The payout was never dealt. Unless the chance that boxes share it is known, one box is taken to have it
            # alone, and the redraws try it both ways.
            shared = self._known.shared.get(payout, random.integers(2) if random else 0.0)
            for at_every_box, chance in (False, frequency * (1 - shared)), (True, frequency * shared / self._boxes):
                for net, share in self._stand_ins(payout, at_every_box).items() if chance > DUST else ():
                    chances[net] += float(chance * share)
                    variances[net] += float(chance) ** 2
        return chances, variances

    @cached_property
    def _rare_rounds(self) -> list[tuple[list[Fraction], Integers, Integers]]:
        """For each rare payout, the distinct rounds of its stratum.

        They are given as their nets, how many hands of each have each rare payout, and how often each was dealt.
        """
        settlements, found = np.concatenate(self._set_apart), []
        places = self._place[settlements].reshape(len(settlements), np.prod(settlements.shape[1:]))
        for place in range(len(self._rare)):
            own = places.min(axis=1) == place
            hands = (places[own][:, :, None] == np.arange(len(self._rare))).sum(axis=1)
            rounds = Counter(zip(self._money.nets(settlements[own]), map(tuple, hands.tolist()), strict=True))
            held = np.array([hands for _, hands in rounds], np.int64).reshape(len(rounds), len(self._rare))
            found.append(([net for net, _ in rounds], held, np.array(list(rounds.values()), np.int64)))
        return found

    def _find_stand_ins(self, payout: Payout, at_every_box: bool) -> dict[Fraction, float]:
        """By net: its share of the rounds that stand in for a payout, paid at one box or `at_every_box`."""
        kept = np.concatenate(self._kept)
        hands = kept[:, :, payout.bet]
        distances = np.array([abs(each.net - payout.net) for each in self._payouts], np.float64)[hands]
        distances[hands == NO_SETTLEMENT] = np.inf
        rounds, boxes, places = np.nonzero(distances == distances.min())
        chosen, settlement = kept[rounds], self._payouts.index(payout)
        if at_every_box:
            chosen[:, :, payout.bet, 0] = settlement
        else:
            chosen[np.arange(len(chosen)), boxes, payout.bet, places] = settlement
        return {net: count / len(chosen) for net, count in self._money.count(chosen).items()}
