"""Putting logged rounds through the rules: the part of an engine that `verify` needs.

`verify` reads a log by the engine's `BetRules`, and hands its rounds over as the arrays of `kernels/logged.py`. The
engine says what is wrong with each round, what it should pay, and what the player's choices gave up.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.interface import Policy, Solved
from analyzer.engines.kernels.logged import LoggedRows, PackedLists, Replayed, SettlementTerms
from analyzer.rules.game import Game
from analyzer.rules.steps import Situation
from analyzer.support.arrays import Flags, Floats, Integers


class Replay(ABC):
    """Replays rounds of one bet."""

    @property
    @abstractmethod
    def rules(self) -> BetRules:
        """The seats, actions, kinds of card and settlements by which the rows are numbered."""

    @abstractmethod
    def replay(self, lists: PackedLists, rows: LoggedRows, terms: SettlementTerms) -> Replayed:
        """Hold each row's cards, actions, money and results against the rules. With no shoe, it finds no regrets.

        Where a row could have been played in several ways, it is sound if any of them is.
        """

    @abstractmethod
    def logged_play(self, optimal: Solved) -> "LoggedPlay":
        """A new record of a log's choices. `optimal` is this bet solved in floats with an empty policy."""

    @abstractmethod
    def largest_mean(self, shoe: Shoe, amounts: Floats, after_a_split: float) -> float:
        """The largest mean that any strategy gives to an amount that depends on the settlement.

        A split round has several settlements, so it counts as `after_a_split`, which is the most that it could give.
        """

    def fresh_cards(
        self, lists: PackedLists, rows: LoggedRows, random: np.random.Generator | None = None
    ) -> tuple[PackedLists, np.ndarray]:
        """The rows' `cards` for the tests of the shuffle, each just once. `random` mixes any that may be sorted."""
        return lists, rows.cards

    def precompile(self, other_games: Sequence[Game]) -> None:
        """On a first run, an engine may start to prepare what `verify` needs later: it may try these other rules."""
        return


class Mistake(NamedTuple):
    """A move that was made where perfect play makes another. Several may share their situation and moves."""

    situation: Situation
    played: str
    best: str
    times: int
    #: What it gave up over all those times, in initial bets.
    cost: Fraction
    #: The first of those times: its line in the log; and its cards, where no chart's cell says what they were.
    first_line: int = 0
    cards: str = ""


class LoggedPlay(ABC):
    """Replays rounds on one shoe, and remembers the choices that the sound ones made."""

    def __init__(self, optimal: Solved) -> None:
        self.optimal = optimal

    @abstractmethod
    def replay(self, lists: PackedLists, rows: LoggedRows, terms: SettlementTerms) -> Replayed:
        """As `Replay.replay`, with each row's regret. Of the ways that fit a row, the best played is taken."""

    @property
    @abstractmethod
    def is_perfect(self) -> bool:
        """Whether the choices so far give the results of `optimal`."""

    @abstractmethod
    def policy(self) -> Policy | None:
        """The action at each decision that was met, or None unless each was always played the same way."""

    @abstractmethod
    def mistakes(self) -> Iterator[Mistake]:
        """The choices so far that were not the best, with their exact cost."""

    def hold_to(self, stated: Solved) -> None:  # noqa: B027
        """Make every later replay note its `departures` from a strategy, if every round has a fresh deck."""

    def departures(self) -> Iterator[Mistake]:
        """The choices so far that are worth more or less than the stated strategy's, which is given as the `best`."""
        return iter(())

    def list_choices(self) -> "ChoiceLister":
        """Make every later replay list each row's choices, so that they can be held against a count."""
        raise self.optimal.engine.cannot("go by a count")


class ListedChoices(NamedTuple):
    """The choices of some replayed rows, in their order."""

    rows: Integers
    #: Each one's `DecisionKey`, and the place of the action that was taken there.
    decisions: Integers
    actions: Integers
    #: By group of `ChoiceLister.card_groups`, and then by choice: how many such cards of its round the hand had met.
    cards_met: Integers


class ChoiceLister(ABC):
    """Gives the single choices behind what a `LoggedPlay` has replayed."""

    @property
    @abstractmethod
    def card_groups(self) -> Sequence[Sequence[Card]]:
        """The deck's cards, grouped so that no decision tells apart two of one group."""

    @abstractmethod
    def choices(self, replayed: Replayed) -> ListedChoices: ...

    @abstractmethod
    def excuse(self, replayed: Replayed, excused: Flags) -> None:
        """Take some of `choices(replayed)` out of the play's record, so that they count as no mistakes."""
