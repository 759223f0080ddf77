"""Several bets and boxes that are settled on the same cards, for `solve_round` and for simulating a wager."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from analyzer.engines.dealing import Conditions, Dealer
from analyzer.engines.interface import Solved
from analyzer.support.arrays import Integers
from analyzer.support.numbers import Number

#: A net for each of some bets, for each unit of its initial stake.
Nets = tuple[Fraction, ...]


class PlacedBet(NamedTuple):
    """A bet, as it is played, at one of the table's boxes."""

    solved: Solved
    box: int = 0


class JointNets(NamedTuple):
    """The joint distribution of some bets' nets."""

    chances: dict[Nets, Number]
    #: Where a pair can be resplit, the rounds with a split are here and not in `chances`. The weights are not chances,
    #: but for each result of the other bets they give the right total chance and the right mean net of the split bet.
    splits: dict[Nets, Number]

    def mean_product(self, first: int, second: int) -> Number:
        """E[XY], where X and Y are the nets of the bets at these two places."""
        weights = (*self.chances.items(), *self.splits.items())
        return sum((nets[first] * nets[second] * weight for nets, weight in weights), Fraction(0))


class Lines(NamedTuple):
    """One bet on boxes that share a deal and a hold. Given the kind of deal, their nets are independent and alike."""

    nets: Sequence[Fraction]
    #: By kind of deal: how many deals are of it.
    deals: Integers
    #: By kind of deal and place in `nets`: in how many ways a line ends so. Every kind has the same total.
    ways: Integers


class JointRounds(ABC):
    """The part of an engine that settles bets together. They are bets of one game, each solved on the same shoe.

    Only `dealer` is needed: what an engine does not count exactly is estimated from dealt rounds.
    """

    #: Whether the boxes are lines that share one hand, and have only their draws to themselves.
    is_multi_play = False

    @abstractmethod
    def dealer(self, bets: Sequence[Solved], conditions: Conditions) -> Dealer:
        """A dealer who settles all these bets at every box, on the same cards."""

    def joint_nets(self, bets: Sequence[PlacedBet]) -> JointNets | None:
        """The exact joint distribution of these bets, or None if it is too costly to count."""
        return None

    def lines(self, solved: Solved) -> Lines | None:
        """For a bet on multi-play's draws: what any number of lines is calculated from. Otherwise None."""
        return None

    def run_out_bound(self, bets: Sequence[Solved], boxes: int) -> float | None:
        """The most that running out of cards could move the value of any of the bets, at one of so many boxes.

        It is None if the shoe always lasts. If it is too large to ignore, RunOutError is raised.
        """
        return None

    def value_seeing_up_cards(self, solved: Solved, other_boxes: int) -> Number | None:
        """One box's value when best play takes the other boxes' up cards into account too.

        It is None unless `solved` plays perfectly and the rules show every box's up cards before any choice.
        """
        return None
