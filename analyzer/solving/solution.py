"""What a bet is worth."""

import math
import operator
import os
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.model import model_of
from analyzer.engines.shoe.running_out import bound_of_round
from analyzer.engines.shoe.variance.moments import Estimate, Variance
from analyzer.engines.splits import DEFAULT_SPLITS
from analyzer.rules.game import Game, game_for, shoe_for
from analyzer.rules.public import public_result
from analyzer.support.arrays import Choices
from analyzer.support.errors import GameError
from analyzer.support.numbers import DUST, Number
from analyzer.support.progress import Progress
from analyzer.support.results import LazyResult, as_html

#: Each takes up to 170 MB.
_MOST_THREADS = 3
CHARTED_SPLITS = "A split hand is played by the row of its total, and is resplit whenever it may be."


class Settlement(NamedTuple):
    """One way for a hand to end."""

    #: The paytable lines that it is settled on, each with its stake.
    parts: tuple[tuple[str, Fraction | int], ...]
    stake: Fraction
    net: Fraction
    #: How many hands end so in a round, on average. Without splits, that is its probability.
    frequency: Number


@public_result
class Solution(LazyResult):
    """One bet on one shoe. Figures are per unit of the initial bet, and are computed when first asked for.

    A `Fraction` is exact and a `float` is not.
    """

    def __init__(self, game: Game, shoe: Shoe, evaluation: Evaluation) -> None:
        self.game, self.shoe = game, shoe
        self.bet: str = evaluation.model.bet.name
        self.title: str = evaluation.model.bet.title
        self.exact: bool = evaluation.arithmetic.exact
        self._evaluation, self._strategy = evaluation, evaluation.strategy
        self._splits = evaluation.graph.split_method

    @cached_property
    def _evaluation(self) -> Evaluation:
        """Only a solution that has been unpickled lacks it."""
        return evaluate_bet(
            self.game, self.shoe, self.bet, exact=self.exact, strategy=self._strategy, splits=self._splits
        )

    @cached_property
    def run_out_bound(self) -> float | None:
        """The most that running out of cards could move `ev`. None if it cannot happen under this play."""
        return None if self.exact else bound_of_round(self._evaluation)

    @cached_property
    def ev(self) -> Number:
        """The expected net win."""
        return self._evaluation.value(self._evaluation.graph.root)

    @property
    def house_edge(self) -> Number:
        """The expected loss per initial bet."""
        return -self.ev

    @cached_property
    def average_stake(self) -> Number:
        """All the money staked in a round: raises, doubles, splits and insurance too."""
        stake: Number = self._hands @ [pay.stake for pay in self._evaluation.graph.table.pays]
        return stake

    @property
    def rtp(self) -> Number:
        """The return to the player on all money staked."""
        if not any(paid.stake for paid in self.settlements):
            raise GameError(f"{self.title} has no return, since no money is ever staked. Give each Pay a stake.")
        return 1 + self.ev / self.average_stake

    @cached_property
    def variance(self) -> Number:
        variance = self._mean_square(np.array(self._evaluation.model.nets, object)) - self.ev**2
        return variance if self.exact else max(float(variance), 0.0)

    @property
    def standard_deviation(self) -> float:
        return math.sqrt(self.variance)

    @property
    def distribution(self) -> Mapping[Fraction, Number]:
        """The probability of each net result, lowest first. With resplits, see `simulation`."""
        return MappingProxyType(self._distribution[0])

    @property
    def simulation(self) -> Estimate | None:
        """How the distribution was estimated, or None if it was calculated."""
        return self._distribution[1] if self.resplits else None

    @property
    def win(self) -> Number:
        """The chance of ending a round ahead."""
        return self._chance(operator.gt)

    @property
    def push(self) -> Number:
        return self._chance(operator.eq)

    @property
    def lose(self) -> Number:
        return self._chance(operator.lt)

    @cached_property
    def settlements(self) -> tuple[Settlement, ...]:
        """Every settlement that the strategy can come to, best first."""
        model = self._evaluation.model
        found = (
            Settlement(pay.parts, pay.stake, net, hands)
            for pay, net, hands in zip(model.graph.table.pays, model.nets, self._hands, strict=True)
            if hands > (0 if self.exact else DUST)
        )
        return tuple(sorted(found, key=lambda settlement: (-settlement.net, settlement.parts)))

    @cached_property
    def return_deviation(self) -> float:
        """Over n rounds, the observed return on all money staked has about this standard deviation / sqrt(n)."""
        stakes = np.array([pay.stake for pay in self._evaluation.graph.table.pays], object)
        # The delta method for a ratio: the spread of what each hand wins beyond its share of the edge.
        surprises = np.array(self._evaluation.model.nets, object) - stakes * (self.rtp - 1)
        return math.sqrt(max(self._mean_square(surprises), 0)) / float(self.average_stake)

    @property
    def splits(self) -> bool:
        """Whether the strategy ever splits, which makes the variance and the distribution costlier."""
        return self._spread.splits

    @property
    def resplits(self) -> bool:
        """Whether a round can come to three hands, so that the distribution is partly simulated."""
        return self._spread.resplits

    def in_floats(self) -> "Solution":
        """The same strategy on the same shoe, with figures that are quicker to get and not exact."""
        return Solution(self.game, self.shoe, self._evaluation.in_floats())

    @property
    def assumptions(self) -> tuple[str, ...]:
        of_bet = self._evaluation.model.bet.assumptions
        if not self._evaluation.graph.hand_edges:
            return of_bet
        return (self._evaluation.graph.split_method.in_words if self._evaluation.optimal else CHARTED_SPLITS, *of_bet)

    @property
    def split_method(self) -> str | None:
        """How split hands are played, as `splits` names it. None if the rules have no split, or a chart plays them."""
        graph = self._evaluation.graph
        return graph.split_method.value if graph.hand_edges and self._evaluation.optimal else None

    @cached_property
    def _hands(self) -> NDArray[Any]:
        return self._evaluation.settlements(self._evaluation.graph.root)

    @cached_property
    def _spread(self) -> Variance:
        return Variance(self._evaluation)

    @cached_property
    def _distribution(self) -> tuple[dict[Fraction, Number], Estimate | None]:
        return self._spread.distribution()

    def _mean_square(self, amounts: NDArray[Any]) -> Number:
        """That of a round's total, given each settlement's amount."""
        square: Number = self._hands @ amounts**2 + 2 * self._spread.cross_moment(amounts)
        return square

    def _chance(self, compare: Callable[[Fraction, int], bool]) -> Number:
        zero = 0 * next(iter(self.distribution.values()))
        return sum((chance for net, chance in self.distribution.items() if compare(net, 0)), zero)

    def __repr__(self) -> str:
        return f"<Solution of {self.game.name} {self.bet}, {self.shoe}: ev {float(self.ev):+.6f}>"


def evaluation_of(solution: Solution) -> Evaluation:
    """For the package's own use: a result does not expose its graph."""
    return solution._evaluation


def on_several_cores(solution: Solution) -> Solution:
    """For output, where someone is waiting. The figures are the same."""
    solution._spread.threads = min(os.cpu_count() or 1, _MOST_THREADS)
    return solution


def find_variance(solution: Solution, progress: Progress | None) -> Number:
    """It is the slow figure where there are splits, so this tells how far it has come."""
    solution._spread.progress = progress
    try:
        return solution.variance
    finally:
        solution._spread.progress = None


def rough_distribution(solution: Solution, deals: int) -> tuple[dict[Fraction, Number], Estimate | None]:
    """Quicker than `distribution` where there are resplits, since it simulates only so many deals of them."""
    return solution._spread.distribution(deals)


def evaluate_bet(
    game: Game,
    shoe: Shoe,
    bet: str | None = None,
    exact: bool = True,
    strategy: Choices | None = None,
    splits: str = DEFAULT_SPLITS,
) -> Evaluation:
    """A whole round. It is in floats if the shoe can run out, and is refused if that could move a figure."""
    model = model_of(game, bet, splits)
    arithmetic = model.arithmetic(model.counts_for_round(shoe), infinite=shoe.infinite, exact=exact)
    evaluation = Evaluation(model, arithmetic, strategy)
    return evaluation if bound_of_round(evaluation) is None else evaluation.in_floats()


def solve(
    game: Game, shoe: Shoe | None = None, *, bet: str | None = None, exact: bool = True, splits: str = DEFAULT_SPLITS
) -> Solution:
    """A bet's value under optimal play: the default bet on the game's own shoe, unless told otherwise."""
    shoe = shoe_for(game, shoe)
    game = game_for(game, shoe)
    return Solution(game, shoe, evaluate_bet(game, shoe, bet, exact, splits=splits))


class Solutions(NamedTuple):
    """The bets that a shoe settles, and why each of the others is left out."""

    bets: dict[str, Solution]
    left_out: dict[str, str]

    def _repr_html_(self) -> str:
        return as_html(self)
