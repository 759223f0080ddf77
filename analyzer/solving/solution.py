"""What a bet is worth."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.interface import Estimate, Settlement, Solved
from analyzer.engines.splits import DEFAULT_SPLITS
from analyzer.rules.choosing_shoe import game_for, shoe_for
from analyzer.rules.game import Game
from analyzer.rules.public import public_result
from analyzer.support.errors import GameError
from analyzer.support.numbers import Number
from analyzer.support.results import LazyResult, as_html

#: How often the rounds that can be resplit are dealt, to estimate their part of a distribution.
_DEALS_OF_RESPLITS = 1_000_000


@public_result
class Solution(LazyResult):
    """One bet on one shoe. Figures are per unit of the initial bet, and are computed when first asked for.

    A `Fraction` is exact and a `float` is not.
    """

    def __init__(self, solved: Solved) -> None:
        engine = solved.engine
        self.game, self.shoe = engine.game, solved.shoe
        self.bet: str = engine.bet.name
        self.title: str = engine.bet.title
        self.exact: bool = solved.exact
        self._solved, self._policy, self._splits = solved, solved.policy, engine.splits

    @cached_property
    def _solved(self) -> Solved:
        """The engine's answer. A pickle leaves it out, so a solution that was unpickled asks for it again."""
        return engine_for(self.game, self.bet, self._splits).solve(self.shoe, exact=self.exact, policy=self._policy)

    @cached_property
    def run_out_bound(self) -> float | None:
        """The most that running out of cards could move `ev`. None if it cannot happen under this play."""
        return self._solved.run_out_bound

    @cached_property
    def ev(self) -> Number:
        """The expected net win."""
        return self._solved.ev

    @property
    def house_edge(self) -> Number:
        """The expected loss per initial bet."""
        return -self.ev

    @cached_property
    def average_stake(self) -> Number:
        """All the money staked in a round: raises, doubles, splits and insurance too."""
        return sum((paid.frequency * paid.stake for paid in self.settlements), Fraction(0))

    @property
    def rtp(self) -> Number:
        """The return to the player on all money staked."""
        if not any(paid.stake for paid in self.settlements):
            raise GameError(f"{self.title} has no return, since no money is ever staked. Give each Pay a stake.")
        return 1 + self.ev / self.average_stake

    @cached_property
    def variance(self) -> Number:
        variance = self._solved.mean_square(lambda stake, net: net) - self.ev**2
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
        return chance_of_sign(self.distribution, 1)

    @property
    def push(self) -> Number:
        return chance_of_sign(self.distribution, 0)

    @property
    def lose(self) -> Number:
        return chance_of_sign(self.distribution, -1)

    @cached_property
    def settlements(self) -> tuple[Settlement, ...]:
        """Every settlement that the strategy can come to, best first."""
        return tuple(sorted(self._solved.settlements, key=lambda paid: (-paid.net, paid.parts)))

    @cached_property
    def return_deviation(self) -> float:
        """Over n rounds, the observed return on all money staked has about this standard deviation / sqrt(n)."""
        # The delta method for a ratio: the variance of what each hand wins beyond its share of the edge.
        edge = self.rtp - 1
        variance = self._solved.mean_square(lambda stake, net: net - stake * edge)
        return math.sqrt(max(variance, 0)) / float(self.average_stake)

    @property
    def splits(self) -> bool:
        """Whether the strategy ever splits, which makes the variance and the distribution costlier."""
        return self._solved.splits

    @property
    def resplits(self) -> bool:
        """Whether a round can come to three hands, so that the distribution is partly simulated."""
        return self._solved.resplits

    def in_floats(self) -> "Solution":
        """The same strategy on the same shoe, with figures that are quicker to get and not exact."""
        return Solution(self._solved.in_floats())

    @property
    def assumptions(self) -> tuple[str, ...]:
        return self._solved.assumptions

    @property
    def split_method(self) -> str | None:
        """How split hands are played, as `splits` names it. None if the rules have no split, or a chart plays them."""
        method = self._solved.split_method
        return method and method.value

    @cached_property
    def _distribution(self) -> tuple[dict[Fraction, Number], Estimate | None]:
        return self._solved.distribution(_DEALS_OF_RESPLITS)

    def __repr__(self) -> str:
        return f"<Solution of {self.game.name} {self.bet}, {self.shoe}: ev {float(self.ev):+.6f}>"


def chance_of_sign(distribution: Mapping[Fraction, Number], sign: int) -> Number:
    """The chance of a net above 0 (`sign` 1), of 0, or below it (-1): a fraction or a float, as the chances are."""
    zero = 0 * next(iter(distribution.values()))
    return sum((chance for net, chance in distribution.items() if (net > 0) - (net < 0) == sign), zero)


def solved_of(solution: Solution) -> Solved:
    """The engine's answer behind a solution, which features hand to the engine's optional parts. It is not public."""
    return solution._solved


def solve_bet(
    game: Game, shoe: Shoe | None = None, *, bet: str | None = None, exact: bool = True, splits: str = DEFAULT_SPLITS
) -> Solution:
    """A bet under perfect play: the default bet on the game's own shoe, unless told otherwise."""
    shoe = shoe_for(game, shoe)
    return Solution(engine_for(game_for(game, shoe), bet, splits).solve(shoe, exact=exact))


class Solutions(NamedTuple):
    """The bets that a shoe settles, and why each of the others is left out."""

    bets: dict[str, Solution]
    left_out: dict[str, str]

    def _repr_html_(self) -> str:
        return as_html(self)
