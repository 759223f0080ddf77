"""Adding up a simulation's rounds, in one pass, for every figure that it gives."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.counting import Counting
from analyzer.engines.dealing import DealtRounds, HandResult
from analyzer.rules.stakes import Staked
from analyzer.simulation.money import Money, Payouts, RoundTotals
from analyzer.simulation.winnings import BLOCKS, ByTrueCount, Tally
from analyzer.solving.solution import Solution
from analyzer.support.arrays import Floats

#: A seat's net is given to so many decimal places.
_PLACES = 9


class Summary(NamedTuple):
    """One bet's results, for a seat. With a wager, they are for a whole round instead, in money. No ramp applies."""

    rounds: int
    #: The mean net of a seat, per initial bet, and its standard error with the seats' correlation allowed for.
    mean: float
    standard_error: float
    #: How many seats' rounds ended with each net, in initial bets.
    counts: Mapping[float, int]


class Figures(NamedTuple):
    """All that a simulation's rounds add up to. `Simulation` says what each is."""

    summary: Summary
    round: RoundTotals
    by_true_count: ByTrueCount | None
    bets_by_true_count: Mapping[str, ByTrueCount]


def add_up(
    batches: Iterable[DealtRounds],
    results: Sequence[HandResult],
    solutions: Sequence[Solution],
    staked: Staked,
    counting: Counting | None,
) -> Figures:
    """`results` are the dealer's, and `solutions` those of the staked bets. With a count, a batch goes in one block."""
    stakes = staked.amounts
    money, nets = Money(results, stakes), Counter[Fraction]()
    seats = None if staked.is_wager or len(stakes) == 1 else _SeatNets(results, len(stakes))
    by_count = None if counting is None else _NetsByCount(solutions, staked, counting)
    for number, dealt in enumerate(batches):
        nets.update(money.count(dealt.settlements))
        if seats:
            seats.add(dealt)
        if by_count:
            by_count.add(number % BLOCKS, dealt)
    round_ = RoundTotals(dict(sorted(nets.items())), Payouts.of(zip(solutions, staked.totals, strict=True)))
    if staked.is_wager:
        summary = Summary(round_.rounds, round_.mean, round_.mean_error, _by_float(round_.counts, None))
    elif seats:
        summary = _summary_of_seats(solutions[0], seats.means, seats.nets)
    else:
        per_initial_bet = {net / stakes[0][0]: count for net, count in nets.items()}
        summary = _summary_of_seats(solutions[0], per_initial_bet, per_initial_bet)
    if by_count is None:
        return Figures(summary, round_, None, {})
    return Figures(summary, round_, by_count.together(), by_count.by_bet())


def _summary_of_seats(solution: Solution, means: Mapping[Fraction, int], nets: Mapping[Fraction, int]) -> Summary:
    """`means` counts the rounds by the mean net of their seats, and `nets` counts the seats by their own."""
    totals = RoundTotals(means)
    variance = max(totals.moment(2), Payouts.of([(solution, 1)]).rare_moment(2, totals.rounds))
    error = math.sqrt(variance / max(totals.rounds - 1, 1))
    return Summary(totals.rounds, totals.mean, error, _by_float(nets, _PLACES))


def _by_float(counts: Mapping[Fraction, int], places: int | None) -> dict[float, int]:
    """The counts by their nets as floats, lowest first, and rounded if `places` are given."""
    by_float = Counter[float]()
    for net, count in sorted(counts.items()):
        by_float[float(net if places is None else round(net, places))] += count
    return dict(by_float)


class _SeatNets:
    """Counts the nets of one bet at several seats, in initial bets, whatever each seat stakes."""

    def __init__(self, results: Sequence[HandResult], seats: int) -> None:
        self._of_one, self._of_all = Money(results, [[Fraction(1)]]), Money(results, [[Fraction(1, seats)]] * seats)
        #: How many seats ended with each net, and how many rounds with each mean of their seats' nets.
        self.nets, self.means = Counter[Fraction](), Counter[Fraction]()

    def add(self, dealt: DealtRounds) -> None:
        each_seat_alone = dealt.settlements.reshape(-1, 1, *dealt.settlements.shape[2:])
        self.nets.update(self._of_one.count(each_seat_alone))
        self.means.update(self._of_all.count(dealt.settlements))


class _NetsByCount:
    """Tallies rounds by the count at which they began, for each unit staked: all the bets together, and each alone."""

    def __init__(self, solutions: Sequence[Solution], staked: Staked, counting: Counting) -> None:
        self._solutions, self._counting = solutions, counting
        self._bet_shares = [total / sum(staked.totals) for total in staked.totals]
        stakes = np.array(staked.amounts, np.float64)
        #: By box and bet: its share of all that is staked, and of all that is staked on that bet.
        self._shares, self._shares_of_bet = stakes / stakes.sum(), stakes / stakes.sum(axis=0)
        self._together = Tally()
        self._by_bet = [Tally() for _ in solutions] if len(solutions) > 1 else []

    def add(self, block: int, dealt: DealtRounds) -> None:
        counts = self._counting.rounded(dealt.running_counts, dealt.cards_left)

        def add_to(tally: Tally, nets: Floats) -> None:
            tally.add(block, counts, nets, nets**2)

        add_to(self._together, np.einsum("rxb,xb->r", dealt.nets, self._shares))
        for bet, tally in enumerate(self._by_bet):
            add_to(tally, np.einsum("rx,x->r", dealt.nets[:, :, bet], self._shares_of_bet[:, bet]))

    def together(self) -> ByTrueCount:
        return _with_payouts(self._together, zip(self._solutions, self._bet_shares, strict=True))

    def by_bet(self) -> dict[str, ByTrueCount]:
        tallies = zip(self._solutions, self._by_bet or [self._together], strict=True)
        return {solution.bet: _with_payouts(tally, [(solution, 1)]) for solution, tally in tallies}


def _with_payouts(tally: Tally, bets: Iterable[tuple[Solution, Fraction | int]]) -> ByTrueCount:
    """The tally's sums. Its nets and their squares are of dealt results, so both errors allow for rare payouts."""
    return tally.by_true_count(dict.fromkeys((1, 2), Payouts.of(bets)))
