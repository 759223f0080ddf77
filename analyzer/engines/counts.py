"""An engine's optional part that values a bet given a running count.

At a *depth* of the shoe, `left` cards have not been seen, and the others have been counted. Every set of seen cards
that has the running count is equally likely. Amounts are in initial bets.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.counting import Counting
from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import DecisionKey, Policy, Solved
from analyzer.support.arrays import Floats, Integers

#: The decisions that a hand meets within one cell of a chart, in order, each with the index of the action taken.
Route = tuple[tuple[DecisionKey, int], ...]
#: By decision: the places of all the actions that it may take. A decision that is left out may take any.
PossibleActions = Mapping[DecisionKey, Collection[int]]


class OneDepth(NamedTuple):
    """A bet at one depth. Each mapping is by the running count as the player keeps it, lowest first."""

    #: Given any cards that must show for the bet to be made.
    chances: Mapping[Fraction, Fraction]
    values: Mapping[Fraction, Fraction]
    #: Only for the counts at which the round may run out of cards: the most that this could move the value.
    run_out_bounds: Mapping[Fraction, float]


class LikelyStates(NamedTuple):
    """Some states of the shoe, as `EveryDepth` lists them, each with its running count's chance at its depth."""

    running_counts: Integers
    left: Integers
    chances: Floats


class EveryDepth(ABC):
    """A bet at every depth, in floats.

    `running_counts` and `left` list states of the shoe. A count is given as a whole number: its distance
    from the start, times `Counting.scale`.
    """

    @abstractmethod
    def likely_states(self, fewest: int, least_chance: float) -> LikelyStates:
        """Those with the `fewest` cards left or more, and with a chance above the least."""

    @abstractmethod
    def means(self, running_counts: Integers, left: Integers, jobs: int = 1) -> Floats:
        """The value of a round that begins in each state of the shoe. It needs `fewest_cards`."""

    @abstractmethod
    def mean_squares(self, running_counts: Integers, left: Integers, jobs: int = 1) -> Floats:
        """As `means`, for the square of the net win. It does not hold if the play `has_splits`."""

    @property
    @abstractmethod
    def has_splits(self) -> bool:
        """Whether the play splits a pair at any count."""

    @abstractmethod
    def fewest_cards(self, tolerance: float) -> int:
        """The fewest cards left at which the lines that need more, which have no value, are worth about `tolerance`.

        It is more than the shoe holds if this play has no values at all.
        """


class CellValues(ABC):
    """What each way to play a chart's cell adds to a round, by running count, at one depth and in floats.

    The count is taken at the decision, with the hand's own cards seen. The hands are those that the chart brings to
    the cell before any split. Once they leave the cell, they are played as is best for the count.
    """

    left: int
    #: From 0, lowest first, without those that are too rare to matter. Every array goes by these.
    running_counts: Sequence[Fraction]
    chances: Floats

    @abstractmethod
    def probability(self, decision: DecisionKey) -> float:
        """The chance that a round enters a cell at this decision, at any count."""

    @abstractmethod
    def gains(self, route: Route) -> Floats:
        """What a round gains if the hands that enter by this route's first decision take the route.

        Each gain includes the chance of its count and of those hands. Only differences between routes mean anything.
        """

    @abstractmethod
    def run_out_bound(self, plays: Iterable[PossibleActions]) -> float | None:
        """The most that running out could move a round's value under any of these plays, averaged over the counts.

        It is None if the shoe surely lasts. If it is too large, the depth is refused.
        """


class CountValues(ABC):
    """Wherever a `Solved` is given, its shoe is the starting shoe, and its play is kept at every count."""

    @abstractmethod
    def usual_depth(self, solved: Solved) -> int:
        """The cards left if the user does not say: half the shoe, or more if the play would too often run out."""

    @abstractmethod
    def chances(self, shoe: Shoe, counting: Counting, left: int) -> Mapping[Fraction, Fraction]:
        """The chance of each running count that can occur, as the player keeps it, lowest first."""

    @abstractmethod
    def at_depth(
        self, solved: Solved, counting: Counting, left: int, needed: Fraction | None, tolerance: float
    ) -> OneDepth:
        """The bet's exact value at each running count.

        The depth is refused if running out could move the value by more than `tolerance` at the `needed` count; or,
        if none is needed, at every count.
        """

    @abstractmethod
    def at_every_depth(self, solved: Solved, counting: Counting, indices: Mapping[int, Policy] = {}) -> EveryDepth:
        """`indices` are as in `Conditions`, and go by the count of the cards that the first box sees at each decision.

        A shoe that is too large, or tags that are too fine, are refused at once. The values are found lazily.
        """

    @abstractmethod
    def by_cell(self, solved: Solved, counting: Counting, left: int | None) -> CellValues:
        """For finding indices. `solved` plays a whole chart, in floats. With no `left`, it is at the usual depth."""
