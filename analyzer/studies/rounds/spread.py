"""A round's variance and distribution: counted where that is not too dear, and else simulated.

A variance needs only how each two bets go together, at one box and at two. So it is often exact where the distribution
is not.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations
from operator import mul
from typing import NamedTuple

from analyzer.progress import Progress
from analyzer.solver.rounds.joint import JointNets, Nets, Placed, joint_of
from analyzer.solver.rounds.wagers import Staked
from analyzer.solver.solution import Solution, find_variance
from analyzer.solver.weighing import DUST, Number
from analyzer.studies.rounds.sample import SEED, Chances, Pair, RoundSample


class Correlation(NamedTuple):
    """How two bets go together, per unit of their stakes."""

    bets: tuple[str, str]
    #: False if they are at two boxes.
    same_box: bool
    covariance: Number
    #: None if one of them always pays the same.
    correlation: float | None
    #: That of the covariance, if it is simulated.
    standard_error: float | None


class RoundEstimate(NamedTuple):
    """Which of a round's figures are simulated, and how well."""

    rounds: int
    seed: int
    #: By net: the standard error of its chance. It is empty if the distribution is calculated.
    standard_errors: dict[Fraction, float]
    #: None if the variance is calculated.
    variance_error: float | None


class RoundSpread:
    def __init__(self, solutions: Sequence[Solution], staked: Staked, progress: Progress | None) -> None:
        self._solutions, self._staked, self._progress = solutions, staked, progress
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
        chances = sorted(self._chances.by_net.items())
        return {net: chance for net, chance in chances if (chance > DUST if isinstance(chance, float) else chance)}

    @property
    def simulation(self) -> RoundEstimate | None:
        errors = self._chances.errors
        if self._is_one_bet:
            estimate = self._solutions[0].simulation
            return estimate and RoundEstimate(estimate.rounds, estimate.seed, errors, None)
        if not errors and not self._uncounted:
            return None
        weights = {pair: float(self._weight(pair)) for pair in self._uncounted}
        return RoundEstimate(self._sample.rounds, SEED, errors, self._sample.error(weights) if weights else None)

    @property
    def _is_one_bet(self) -> bool:
        return not self._pairs

    @cached_property
    def _variances(self) -> list[Number]:
        """By bet. Beside a simulated covariance, floats will do."""
        solutions = (each.in_floats() if self._uncounted else each for each in self._solutions)
        return [find_variance(each, self._progress) for each in solutions]

    def _weight(self, pair: Pair) -> Fraction:
        """What its covariance counts for in the round's variance."""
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
            correlation=min(max(float(covariance) / deviations, -1.0), 1.0) if deviations > DUST**0.5 else None,
            standard_error=None if pair in self._counted else self._sample.error({pair: 1}),
        )

    @cached_property
    def _one_box(self) -> JointNets | None:
        return joint_of([Placed(each) for each in self._solutions])

    @cached_property
    def _two_boxes(self) -> dict[Pair, JointNets]:
        """Once one is too dear the variance will not be exact, so no time is spent on the rest."""
        joints: dict[Pair, JointNets] = {}
        for pair in self._pairs:
            if pair.same_box or any(each.splits for each in self._solutions):
                continue
            joint = joint_of([Placed(self._solutions[pair.first], 0), Placed(self._solutions[pair.second], 1)])
            if joint is None:
                break
            joints[pair] = joint
        return joints

    @cached_property
    def _counted(self) -> dict[Pair, Number]:
        """The covariances that are not too dear."""
        products = {pair: joint.mean_product(0, 1) for pair, joint in self._two_boxes.items()}
        for pair in (pair for pair in self._pairs if pair.same_box):
            two = [Placed(self._solutions[pair.first]), Placed(self._solutions[pair.second])]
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
        return RoundSample(self._solutions, self._staked, self._uncounted, self._progress)

    @cached_property
    def _chances(self) -> Chances:
        stakes = [stake for box in self._staked.boxes for stake in box.values()]
        if self._is_one_bet:
            (solution,), (stake,) = self._solutions, stakes
            errors = solution.simulation.standard_errors if solution.simulation else {}
            return Chances(
                {stake * net: chance for net, chance in solution.distribution.items()},
                {stake * net: error for net, error in errors.items()},
            )
        joint = None
        if len(self._staked.boxes) == 1:
            joint = self._one_box
        elif len(stakes) == 2:
            joint = self._two_boxes.get(self._pairs[0])
        if joint is not None and not joint.splits:
            return Chances(_in_money(joint.chances, stakes), {})
        if joint is not None and self._sample.has_splits:
            return self._with_simulated_splits(_in_money(joint.chances, stakes), _in_money(joint.splits, stakes))
        mean = sum(map(mul, self._staked.totals, (each.ev for each in self._solutions)))
        return self._sample.chances(share=1.0, mean=float(mean), only_splits=False)

    def _with_simulated_splits(self, unsplit: dict[Fraction, Number], splits: dict[Fraction, Number]) -> Chances:
        share = sum(splits.values())
        mean = sum(net * weight for net, weight in splits.items()) / share
        simulated, errors = self._sample.chances(share=float(share), mean=float(mean), only_splits=True)
        return Chances({net: float(unsplit.get(net, 0) + simulated.get(net, 0)) for net in unsplit | simulated}, errors)


def _in_money(weights: Mapping[Nets, Number], stakes: Sequence[Fraction]) -> dict[Fraction, Number]:
    totals = defaultdict[Fraction, Number](int)
    for nets, weight in weights.items():
        totals[sum(map(mul, stakes, nets))] += weight
    return dict(totals)
