"""The statistical tests, which share one false-alarm rate between them (Bonferroni)."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from analyzer.cards.kinds import Partition
from analyzer.engines.shoe.replay.kernels import cards
from analyzer.engines.shoe.replay.kernels.logged import Findings
from analyzer.support.arrays import Floats
from analyzer.verification.findings import Check, Power

POWER = 0.8
THE_MEAN = "the mean"
#: What dealing one deck to a cut card can shift, in standard deviations of one draw; it falls as 1 / decks.
#: For blackjack's mean the shift is about 0.001.
CUT_CARD_MEAN, CUT_CARD_SHARE = 0.002, 0.005
_GROUPS = {
    cards.PLAYERS_CARDS: "the player's cards",
    cards.SHARED_CARDS: "the other cards",
    cards.OPENING_CARDS: "the opening cards",
    cards.LATER_CARDS: "the cards drawn later",
}
_SEQUENCES = {
    cards.SAME_AS_LAST: "cards equal to the one before",
    cards.SEEN_THIS_ROUND: "cards already seen in the round",
}


class TestedSum(NamedTuple):
    """A sum of terms from 0 to `step`, each with a known mean given those before it."""

    name: str
    observed: float
    expected: float
    variance: float
    draws: float
    #: A bias, in standard deviations of one draw, that is not held against it.
    slack: float = 0.0
    step: float = 1.0
    #: The net or the winner, if it counts the rounds that had one.
    outcome: float | str | None = None

    @property
    def p_value(self) -> float:
        gap = abs(self.observed - self.expected) - self.slack * math.sqrt(self.variance / self.step * self.draws)
        if gap <= self.step / 2 or not self.draws:
            return 1.0
        if self.variance <= 0:
            return 0.0
        # Bennett's exponent in place of z**2 / 2, so that a rare outcome's long tail raises no false alarm.
        excess = (gap - self.step / 2) * self.step / self.variance
        exponent = self.variance / self.step**2 * ((1 + excess) * math.log1p(excess) - excess)
        return math.erfc(math.sqrt(max(exponent, 0)))


class Mean(NamedTuple):
    observed: float
    expected: float
    standard_error: float
    rounds: int
    #: A bias that is not held against it, and the most that one round can move it.
    allowance: float = 0.0
    grain: float = 0.0

    @property
    def p_value(self) -> float:
        gap = abs(self.observed - self.expected) - self.allowance - self.grain
        if gap <= 1e-12:
            return 1.0
        return math.erfc(gap / self.standard_error / math.sqrt(2)) if self.standard_error else 0.0

    def power(self, level: float, tolerance: float) -> Power:
        reach = self.standard_error * (NormalDist().inv_cdf(POWER) - NormalDist().inv_cdf(level / 2))
        room = tolerance - self.allowance
        return Power(
            reach + self.allowance, tolerance, math.ceil(self.rounds * (reach / room) ** 2) if room > 0 else None
        )


@dataclass
class Results:
    """Running sums over a log. Each seat's net is in its own initial bets, so large stakes weigh no more."""

    rows: int = 0
    rounds: int = 0
    most_seats: int = 1
    nets: Counter[float] = field(default_factory=Counter)
    winners: Counter[int] = field(default_factory=Counter)
    #: Over the rows with a net: their number, and sums of the net and the regret.
    settled: int = 0
    net: float = 0.0
    regret: float = 0.0
    doubt: float = 0.0
    #: Over rounds: the sum of squares of (net + regret - centre), the seats of a round added up first.
    squares: float = 0.0

    def add(self, nets: Floats, found: Findings, new_round: np.ndarray, counts: Floats, centre: float) -> None:
        """`counts` says how many rounds each row stands for."""
        known, round_of = ~np.isnan(nets), np.cumsum(new_round) - 1
        self.rows, self.rounds = self.rows + int(counts.sum()), self.rounds + int(counts[new_round].sum())
        self.most_seats = max(self.most_seats, int(np.bincount(round_of).max(initial=0)))
        self.add_nets(nets, counts)
        for side, count in enumerate(np.bincount(found.winner + 1, counts)[1:].tolist()):
            self.winners[side] += int(count)
        self.regret, self.doubt = (
            self.regret + (found.regret * counts)[known].sum(),
            self.doubt + dot(found.doubt, counts),
        )
        by_round = np.bincount(round_of, np.where(known, nets + found.regret - centre, 0))
        self.squares += dot(by_round**2, counts[new_round])

    def add_nets(self, nets: Floats, counts: Floats) -> None:
        known = ~np.isnan(nets)
        nets, counts = nets[known], counts[known]
        distinct = np.unique(nets)
        tallies = np.bincount(np.searchsorted(distinct, nets), counts).astype(np.int64)
        self.nets.update(dict(zip(distinct.tolist(), tallies.tolist(), strict=True)))
        self.settled, self.net = self.settled + int(counts.sum()), self.net + dot(nets, counts)


@dataclass
class Takings:
    """Running sums over the rows that had a bet."""

    bets: float = 0.0
    nets: float = 0.0
    #: In money. Without cards, all that was staked is not known.
    won: float = 0.0
    first_bets: float = 0.0
    staked: float = 0.0

    def add(self, nets: Floats, stakes: Floats, found: Findings, counts: Floats) -> None:
        known = ~np.isnan(nets) & (stakes != 0)
        self.bets, self.nets = self.bets + counts[known].sum(), self.nets + (nets * counts)[known].sum()
        money = (stakes / found.stake * counts)[known]
        self.won, self.first_bets = self.won + dot(nets[known], money), self.first_bets + money.sum()
        self.staked += dot(found.staked[known], money)
        if found.stake_is_open.any():  # A hit on a large bet looks like a double on a small one.
            self.bets = self.first_bets = math.nan

    def means(self) -> dict[str, float] | None:
        sums = {
            "per initial bet, each round counting equally": (self.nets, self.bets),
            "of all initial bets, in money": (self.won, self.first_bets),
            "of all money staked": (self.won, self.staked),
        }
        return {base: float(won / total) for base, (won, total) in sums.items() if total > 0} or None


def dot(one: np.ndarray, other: np.ndarray) -> float:
    """numpy's own starts threads, which then spin on the core that reads the log."""
    return float((one * other).sum())


def outcome_counts(
    observed: Mapping[Any, int], chances: Mapping[Any, float], naming: str, seats: int, slack: float
) -> Iterator[TestedSum]:
    """By net or by winner, which `naming` formats. Seats of a round may vary as if they always agreed."""
    total = sum(observed.values())
    for outcome, chance in chances.items():
        variance = seats * total * chance * (1 - chance)
        yield TestedSum(
            f"the share of {naming.format(outcome)}",
            observed=observed.get(outcome, 0),
            expected=total * chance,
            variance=variance,
            draws=total,
            slack=slack,
            step=seats,
            outcome=outcome,
        )


def card_counts(sums: Floats, kinds: Partition, slack: float) -> Iterator[TestedSum]:
    for group, name in _GROUPS.items():
        for card, row in zip(kinds.cards, sums[group].tolist(), strict=True):
            if row[cards.DRAWS]:
                yield TestedSum(f"the share of {card} in {name}", *row, slack=slack)  # type: ignore[misc]
    for test, name in _SEQUENCES.items():
        yield TestedSum(f"the share of {name}", *sums[cards.SEQUENCES, test].tolist(), slack=slack)  # type: ignore[misc]


def judge(mean: Mean | None, families: list[list[TestedSum]], rate: float) -> tuple[list[Check], float]:
    """Every test, and the level of the mean's. The rate is shared equally among the families of tests."""
    families = [family for family in families if family]
    share = rate / max(1, len(families) if mean is None else len(families) + 1)
    checks = [Check(THE_MEAN, mean.observed, mean.expected, mean.p_value, share)] if mean else []
    for family in families:
        checks += [
            Check(
                each.name,
                each.observed / (each.draws or 1),
                each.expected / (each.draws or 1),
                each.p_value,
                share / len(family),
            )
            for each in family
        ]
    return checks, share
