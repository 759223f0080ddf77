"""A round's variance and distribution: counted where that is not too costly, and else simulated.

A variance needs only the covariance of each two bets, at one box and at two. So it is often exact where the
distribution is not.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations
from operator import mul
from typing import NamedTuple

from analyzer.engines.rounds import JointNets, Lines, Nets, PlacedBet
from analyzer.rounds.fitting import NetChances
from analyzer.rounds.multi_play import total_of_lines, two_lines
from analyzer.rounds.sample import MORE_ROUNDS, SEED, Pair, RoundSample, unseen_product
from analyzer.rounds.strata import UNSEEN, Distribution, Known, Payout
from analyzer.rules.stakes import Staked
from analyzer.solving.solution import Solution, solved_of
from analyzer.support.numbers import DUST, Number

#: A product of two standard deviations that is below this is rounding error: one of the bets never varies.
_LEAST_DEVIATIONS = DUST**0.5


class Correlation(NamedTuple):
    """How two bets go together, per unit of their stakes."""

    bets: tuple[str, str]
    #: False if they are at two boxes.
    same_box: bool
    covariance: Number
    #: None if one of them always pays the same.
    correlation: float | None
    #: The covariance's standard error, if it is simulated.
    standard_error: float | None


class RoundEstimate(NamedTuple):
    """Which of a round's figures are simulated, and how well."""

    rounds: int
    seed: int
    #: By net: the standard error of its chance. It is empty if the distribution is calculated.
    standard_errors: dict[Fraction, float]
    #: None if the variance is calculated.
    variance_error: float | None
    #: Where several bets or boxes are simulated: other distributions, as other samples might have given them.
    redraws: tuple[NetChances, ...] = ()


class RoundVariance:
    """How a round's net varies. There is a solution for each staked bet, in order. Each figure is found once."""

    def __init__(self, solutions: Sequence[Solution], staked: Staked) -> None:
        self._solutions, self._staked = solutions, staked
        bets = range(len(solutions))
        self._pairs = [Pair(*pair, same_box=True) for pair in combinations(bets, 2)]
        if len(staked.boxes) > 1:
            self._pairs += [Pair(*pair, same_box=False) for pair in combinations_with_replacement(bets, 2)]

    @cached_property
    def variance(self) -> Number:
        squares = [sum(box[name] ** 2 for box in self._staked.boxes) for name in self._staked.bets]
        variance: Number = sum(map(mul, squares, self._variances))
        variance += sum(self._weight(pair) * self._covariance(pair) for pair in self._pairs)
        return variance if isinstance(variance, Fraction) else max(variance, 0.0)

    @property
    def correlations(self) -> tuple[Correlation, ...]:
        return tuple(map(self._correlation, self._pairs))

    @property
    def distribution(self) -> dict[Fraction, Number]:
        chances = sorted(self._distribution.chances.items())
        return {net: chance for net, chance in chances if (chance > DUST if isinstance(chance, float) else chance)}

    @property
    def simulation(self) -> RoundEstimate | None:
        errors = self._distribution.errors
        if self._is_one_bet:
            estimate = self._solutions[0].simulation
            return estimate and RoundEstimate(estimate.rounds, estimate.seed, errors, None)
        if not errors and not self._uncounted:
            return None
        weights = {pair: float(self._weight(pair)) for pair in self._uncounted}
        variance_error = self._sample.error(weights) if weights else None
        return RoundEstimate(self._sample.rounds, SEED, errors, variance_error, self._distribution.redraws)

    @property
    def _is_one_bet(self) -> bool:
        return not self._pairs

    @cached_property
    def _variances(self) -> list[Number]:
        """Each bet's own variance. Beside a simulated covariance, floats will do."""
        solutions = (each.in_floats() if self._uncounted else each for each in self._solutions)
        return [each.variance for each in solutions]

    def _weight(self, pair: Pair) -> Fraction:
        """What the pair's covariance is multiplied by in the round's variance."""
        first, second = self._staked.bets[pair.first], self._staked.bets[pair.second]
        boxes = [(box, box) for box in self._staked.boxes] if pair.same_box else permutations(self._staked.boxes, 2)
        return (1 if first == second else 2) * sum((one[first] * other[second] for one, other in boxes), Fraction(0))

    def _covariance(self, pair: Pair) -> Number:
        return self._counted[pair] if pair in self._counted else self._sample.covariance(pair)

    def _correlation(self, pair: Pair) -> Correlation:
        covariance = self._covariance(pair)
        deviations = math.sqrt(self._variances[pair.first] * self._variances[pair.second])
        return Correlation(
            bets=(self._staked.bets[pair.first], self._staked.bets[pair.second]),
            same_box=pair.same_box,
            covariance=covariance,
            correlation=min(max(float(covariance) / deviations, -1.0), 1.0) if deviations > _LEAST_DEVIATIONS else None,
            standard_error=None if pair in self._counted else self._sample.error({pair: 1}),
        )

    @cached_property
    def _one_box(self) -> JointNets | None:
        """The joint distribution of all the bets at one box, if it can be counted."""
        return joint_of([(each, 0) for each in self._solutions])

    @cached_property
    def _two_boxes(self) -> dict[Pair, JointNets]:
        """The joint distribution of each pair of bets at two boxes, where it is counted.

        Once one pair is not, the variance cannot be exact. Time is then spent only on pairs that a sample would miss.
        """
        joints: dict[Pair, JointNets] = {}
        may_be_exact = not any(each.splits for each in self._solutions)
        for pair in (pair for pair in self._pairs if not pair.same_box):
            first, second = self._solutions[pair.first], self._solutions[pair.second]
            neither_splits = not first.splits and not second.splits
            if first is second and (lines := _lines_of(first)):
                joints[pair] = two_lines(lines, exact=first.exact)
            elif may_be_exact or (neither_splits and self._has_jackpots(pair)):
                if joint := joint_of([(first, 0), (second, 1)]):
                    joints[pair] = joint
                may_be_exact &= pair in joints
        return joints

    def _has_jackpots(self, pair: Pair) -> bool:
        """Whether a sample's error in this covariance would come from what it misses, more than from what it meets."""
        first, second = (self._solutions[bet].standard_deviation for bet in (pair.first, pair.second))
        return unseen_product(self._solutions, pair, MORE_ROUNDS) > first * second / math.sqrt(MORE_ROUNDS)

    @cached_property
    def _counted(self) -> dict[Pair, Number]:
        """The exact covariance of each pair for which that is not too costly."""
        products = {pair: joint.mean_product(0, 1) for pair, joint in self._two_boxes.items()}
        for pair in (pair for pair in self._pairs if pair.same_box):
            two = [(self._solutions[pair.first], 0), (self._solutions[pair.second], 0)]
            if self._one_box is not None:
                products[pair] = self._one_box.mean_product(pair.first, pair.second)
            elif len(self._solutions) > len(two) and (joint := joint_of(two)):
                products[pair] = joint.mean_product(0, 1)
            else:
                break
        means = [each.ev for each in self._solutions]
        return {pair: product - means[pair.first] * means[pair.second] for pair, product in products.items()}

    @cached_property
    def _uncounted(self) -> list[Pair]:
        return [pair for pair in self._pairs if pair not in self._counted]

    @cached_property
    def _sample(self) -> RoundSample:
        """Dealt rounds. If all but the splits are counted, only the rounds with a split are used, if any was dealt."""
        if self._joint is not None:
            sample = self._deal(self._known(self._joint), only_splits=True)
            if not sample.strata.is_empty:
                return sample
        return self._deal(self._known(JointNets({}, {})), only_splits=False)

    def _deal(self, known: Known, *, only_splits: bool) -> RoundSample:
        return RoundSample(self._solutions, self._staked, self._uncounted, known, only_splits=only_splits)

    def _known(self, counted: JointNets) -> Known:
        """What is exact about the rounds that are left to simulate, once the `counted` ones are taken out."""
        frequencies = defaultdict[Payout, Number](int)
        for bet, solution in enumerate(self._solutions):
            for paid in solution.settlements:
                frequencies[Payout(bet, paid.net)] += paid.frequency
        shared = {
            payout: min(float(joint.chances.get((payout.net, payout.net), 0) / frequency), 1.0)
            for payout, frequency in frequencies.items()
            if (joint := self._two_boxes.get(Pair(payout.bet, payout.bet, same_box=False)))
        }
        for nets, chance in counted.chances.items():
            for bet, net in enumerate(nets):
                frequencies[Payout(bet, net)] -= chance
        totals = self._staked.totals
        left = {payout: float(frequency) for payout, frequency in frequencies.items()}
        mean = sum(totals[bet] * net * frequency for (bet, net), frequency in frequencies.items())
        return Known(float(1 - sum(counted.chances.values())), float(mean), left, shared)

    @cached_property
    def _stakes(self) -> list[Fraction]:
        """Every stake, box by box."""
        return [stake for of_box in self._staked.amounts for stake in of_box]

    @cached_property
    def _joint(self) -> JointNets | None:
        """The joint distribution of every bet at every box, if it can be counted."""
        if len(self._staked.boxes) == 1:
            return self._one_box
        return self._two_boxes.get(self._pairs[0]) if len(self._stakes) == 2 else None

    @cached_property
    def _distribution(self) -> Distribution:
        if self._is_one_bet:
            (solution,), (stake,) = self._solutions, self._stakes
            errors = solution.simulation.standard_errors if solution.simulation else {}
            return Distribution(
                {stake * net: chance for net, chance in solution.distribution.items()},
                {stake * net: error for net, error in errors.items()},
            )
        first, *others = self._solutions
        lines = None if others else _lines_of(first)
        if lines and (totals := total_of_lines(lines, self._stakes, exact=first.exact)):
            return Distribution(totals, {})
        counted = _in_money(self._joint.chances, self._stakes) if self._joint else {}
        if self._joint and not self._joint.splits:
            return Distribution(counted, {})
        if not self._sample.only_splits:
            counted = {}

        def with_counted(simulated: Mapping[Fraction, Number]) -> NetChances:
            return {net: float(counted.get(net, 0)) + float(simulated.get(net, 0)) for net in {*counted, *simulated}}

        chances, errors, redraws = self._sample.strata.estimate()
        # A net that was counted may also come of a split that was never dealt.
        unseen = {net: min(float(chance), UNSEEN**0.5 / self._sample.rounds) for net, chance in counted.items()}
        return Distribution(with_counted(chances), unseen | errors, tuple(map(with_counted, redraws)))


def joint_of(bets: Sequence[tuple[Solution, int]]) -> JointNets | None:
    """The exact joint distribution of some bets, each given with its box. None if it is too costly to count."""
    placed = [PlacedBet(solved_of(solution), box) for solution, box in bets]
    return placed[0].solved.engine.joint_rounds.joint_nets(placed)


def _lines_of(solution: Solution) -> Lines | None:
    solved = solved_of(solution)
    return solved.engine.joint_rounds.lines(solved)


def _in_money(weights: Mapping[Nets, Number], stakes: Sequence[Fraction]) -> dict[Fraction, Number]:
    """From the chances of some bets' nets: the chance of each total, when the bets have these stakes."""
    totals = defaultdict[Fraction, Number](int)
    for nets, weight in weights.items():
        totals[sum(map(mul, stakes, nets))] += weight
    return dict(totals)
