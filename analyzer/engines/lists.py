"""Strategies as ordered lists: the part of an engine whose hands are too many for a chart's cells.

A list is lines in players' words, and the first that fits a hand applies. A bet has a list for each decision, or for
each number of wild cards. The words are the whole of a line: the engine reads back just what it writes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from analyzer.cards.notation import Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Policy, Solved


class ListLine(NamedTuple):
    #: The title of the list that it is in, which is one of `Lists.titles`.
    title: str
    words: str


class ExampleHand(NamedTuple):
    """Cards that come to a decision, as `hand` takes them, and an action there as `hand` names it."""

    cards: Seats
    after: tuple[str, ...]
    action: str


class PricedLine(NamedTuple):
    """What one line does in a round that is played by the whole strategy."""

    line: ListLine
    #: The chance that a round comes to a hand which this line decides.
    frequency: Fraction
    #: What those hands give up against best play, in initial bets a round. The lines' costs add up to the strategy's.
    cost: Fraction
    #: A typical one of those hands, with the line's action. It is None if the line decides none.
    example: ExampleHand | None


class ListException(NamedTuple):
    """Like hands in which the line that applies is not the best play."""

    #: The line's place among all the strategy's, from 0.
    line: int
    #: In words: which of that line's hands they are, what the line does with them, and what is better.
    hands: str
    played: str
    better: str
    frequency: Fraction
    #: In initial bets a round. The exceptions' costs add up to the strategy's too.
    cost: Fraction
    #: The costliest of them, with the better action.
    example: ExampleHand


class Grid(NamedTuple):
    """One list laid out by its two cards: pairs on the diagonal, suited cards above it, and unsuited ones below."""

    title: str
    ranks: tuple[str, ...]
    #: By row and column: the action, or "" where the cards cannot come.
    actions: tuple[tuple[str, ...], ...]


class PracticeHand(NamedTuple):
    """A hand that was dealt at random and came to a decision, with the strategy's action there."""

    hand: ExampleHand
    #: The place of the line that gives that action.
    line: int
    #: By every action that is allowed: its value, with best play after it.
    values: Mapping[str, float]
    #: Whether the actions are holds of the player's cards.
    is_draw: bool


class Lists(ABC):
    """In the methods that take `solved`, it was solved under `policy(lines)`."""

    @property
    @abstractmethod
    def titles(self) -> Sequence[str]:
        """Those of the bet's lists, in order. There are none if it has no decisions."""

    @abstractmethod
    def find(self, shoe: Shoe, most: int | None) -> list[ListLine]:
        """The best strategy that can be found of at `most` so many lines, or else of those that are worth learning."""

    @abstractmethod
    def read(self, title: str, words: str) -> ListLine:
        """A line as it is written, whatever case, spaces or dashes it was typed with. Otherwise a ChartError."""

    @abstractmethod
    def policy(self, lines: Sequence[ListLine]) -> Policy:
        """Solving under it raises ChartError if a hand that can come fits no line."""

    @abstractmethod
    def policy_of_function(self, function: Callable[..., Any]) -> Policy:
        """The play of a user's function, which is given what the player sees and returns his action."""

    @abstractmethod
    def key(self, lines: Sequence[ListLine]) -> list[str]:
        """Sentences that say what these lines' terms mean, and which hold is meant if a line fits in two ways."""

    @abstractmethod
    def prices(self, solved: Solved) -> list[PricedLine]:
        """In the order of the lines."""

    @abstractmethod
    def exceptions(self, solved: Solved) -> list[ListException]:
        """Costliest first."""

    @abstractmethod
    def grids(self, solved: Solved) -> list[Grid]:
        """One for each list that goes by just two cards."""

    @abstractmethod
    def practice_hands(self, solved: Solved, count: int) -> list[PracticeHand]:
        """The same hands each time."""
