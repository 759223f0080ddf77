"""The optional part of an engine that shows how a value comes about, and the values that it answers with.

`explain` asks it for a derivation, `dealer` for the dealer's play, and a chart's page for hands to practise on.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.cards.notation import Cards, Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines.advice import Advice, AskedCount, AskedHand, AtCount
from analyzer.engines.interface import DecisionKey, Solved
from analyzer.rules.conventions import FinalName
from analyzer.rules.steps import Situation
from analyzer.support.numbers import Number

#: The sorts of branch: the root, an action, a card, what a peek finds, and one term of a sum, such as a split's hand.
START, ACTION, CARD, PEEK, PART = "start", "action", "card", "peek", "part"
#: A hand that comes up less often than this, per round, is reached only by leaving the chart.
OFF_CHART_FREQUENCY = 1e-11


class Chance(NamedTuple):
    """A probability with its factors left unreduced, as a student would count it: `ways` cards `among` those left."""

    ways: int
    among: int
    #: After a peek: the chance that this card is not the one face down, as a numerator and a denominator.
    not_face_down: tuple[int, int] | None = None
    #: How many times as likely a given count makes the card.
    by_count: Fraction | int = 1

    @property
    def value(self) -> Fraction:
        numerator, denominator = self.not_face_down or (1, 1)
        return Fraction(self.ways * numerator, self.among * denominator) * self.by_count

    def of(self, value: Number) -> Number:
        """This share of a value."""
        if isinstance(value, Fraction) or self.by_count != 1:
            return self.value * value
        numerator, denominator = self.not_face_down or (1, 1)
        return self.ways * numerator / (self.among * denominator) * value  # The same float, far sooner.

    def __str__(self) -> str:
        text = f"{self.ways}/{self.among}"
        if self.not_face_down:
            text += " x {}/{}".format(*self.not_face_down)
        return text if self.by_count == 1 else f"{text} x {float(self.by_count):.6f}"


@dataclass(frozen=True)
class Branch:
    """One branch of a probability tree, with all that lies below it. The shares of its `branches` add up to `value`."""

    #: START, ACTION, CARD, PEEK or PART.
    sort: str
    label: str
    #: In words: the hand that results, and the settlement or the step that comes next.
    leads_to: str
    #: The expected net win of the round from here on.
    value: Number
    #: For a card or a peek: its chance, given the branch above.
    chance: Chance | None = None
    #: For a card: the seat that gets it.
    seat: str = ""
    #: For a card: the cards that this one branch stands for, since they lead to the same thing, and the copies of each.
    cards: Mapping[Card, int] = field(default_factory=dict)
    #: For an action: whether it is the one taken.
    best: bool = False
    branches: tuple["Branch", ...] = ()
    #: For an action: what a chart calls it, where that differs from `label`.
    move: str = ""

    @property
    def share(self) -> Number:
        """What this branch adds to the value of the branch above. An action that is not taken adds 0."""
        if self.chance:
            return self.chance.of(self.value)
        return self.value if self.best or self.sort != ACTION else 0 * self.value

    @property
    def size(self) -> int:
        """The number of branches in this tree, its root included."""
        return 1 + sum(branch.size for branch in self.branches)

    def choices(self) -> Iterator[tuple[tuple[str, ...], "Branch"]]:
        """Each run of actions that can be taken from here before the next card, with the branch that it ends in."""
        if not self.branches or self.branches[0].sort != ACTION:
            yield (), self
            return
        for branch in self.branches:
            yield from (((branch.label, *actions), end) for actions, end in branch.choices())


class FinalHand(NamedTuple):
    """One way for the dealer's hand to end, and what the player's bet is then paid."""

    name: str
    chance: Number
    settlement: str
    net: Fraction


class WinsAndLosses(NamedTuple):
    """What the winning hands bring in on average, and what the losing hands cost. Their difference is the value."""

    won: Number
    lost: Number


@dataclass(frozen=True)
class Derivation:
    """How the value of one hand, or of a whole bet, comes about."""

    #: What each action is worth, as `hand` gives it. None for a whole bet.
    advice: Advice | None
    root: Branch
    #: How many cards deep the tree goes.
    depth: int
    #: The tree of a side wager that is on offer.
    insurance: Branch | None
    #: How the dealer's hand can end, for each run of actions after which he plays at once. A whole bet has the key ().
    final_hands: Mapping[tuple[str, ...], tuple[FinalHand, ...]]
    #: By action; for a whole bet, by the bet's name.
    wins_and_losses: Mapping[str, WinsAndLosses]
    exact: bool
    count: AtCount | None
    #: The most that running out of cards could move the value at the root, or an action's. None if it cannot happen.
    run_out_bound: float | None


@dataclass(frozen=True)
class DealerRow:
    """How the dealer's hand ends, from one set of cards that show."""

    #: By seat: the cards that the dealer's play starts from.
    showing: Seats
    #: The chance of each final hand, by its name.
    outcomes: Mapping[str, Number]
    #: Those chances given that a peek has found nothing. None where there is no peek.
    after_peek: Mapping[str, Number] | None


class DealerStep(NamedTuple):
    """A holding that the dealer can come to, such as "16" or "bust". Hands that go on alike are one holding."""

    label: str
    is_final: bool
    #: The chance that his play comes to this holding.
    chance: Fraction
    #: By the index of each step that can come next: the cards that lead to it, and the chance of taking that edge.
    onward: Mapping[int, tuple[tuple[Card, ...], Fraction]]


@dataclass(frozen=True)
class DealerPlay:
    """The dealer's hand, played to its end whatever the player holds."""

    #: In the order of a chart's columns.
    rows: tuple[DealerRow, ...]
    #: Every final hand that some row has, in the order of the table's columns.
    final_hands: tuple[FinalName, ...]
    #: What a peek looks for, or "" if there is no peek.
    sought: str
    #: The given cards that take no part in the dealer's play, and are only out of the shoe.
    aside: Seats
    #: The play from all the rows together. A step comes before those that it leads to, and the final hands come last.
    steps: tuple[DealerStep, ...] = field(repr=False)


class Choice(NamedTuple):
    """One way to play an example hand, up to its next card."""

    #: What the player does, as a chart names it.
    moves: tuple[str, ...]
    #: With best play afterwards. For a side wager: what it adds to the round.
    value: float
    #: One card deep, in floats. There is none where there are `final_hands`.
    tree: Branch | None = None
    #: How the dealer's hand can end, if he plays at once.
    final_hands: tuple[FinalHand, ...] = ()
    #: Whether the chart makes this choice.
    charted: bool = False
    #: What the player does, as the rules name it.
    actions: tuple[str, ...] = ()


class ExampleHand(NamedTuple):
    """A hand that falls in one cell of a chart, with every way to play it."""

    cell: Situation
    cards: Seats
    #: Each action so far, with the player's cards that followed it. The first entry has no action: it is the deal.
    story: tuple[tuple[str, tuple[Card, ...]], ...]
    #: How often a round that is played by the chart comes to this hand.
    frequency: float
    #: What a peek has ruled out, or "".
    peeked: str
    choices: tuple[Choice, ...]
    #: An action that is offered before the cell's own decision, as early surrender is; or "".
    offered: str = ""
    decision: DecisionKey = 0
    is_split_hand: bool = False
    #: Whether the choice is to take a side wager or not.
    is_side_wager: bool = False
    #: Whether no other cards come to its cell.
    is_only_hand: bool = False


class SampleDeal(NamedTuple):
    """One round of a game without decisions. Both fields are by seat."""

    #: The cards that every round deals, before any drawing rule applies.
    opening: Seats
    final: Seats


class Trees(ABC):
    """The probability trees behind the values of one bet."""

    @abstractmethod
    def derive_hand(self, shoe: Shoe, hand: AskedHand, depth: int) -> Derivation:
        """Every action of one hand, followed `depth` cards deep."""

    @abstractmethod
    def derive_bet(self, solved: Solved, depth: int | None) -> Derivation:
        """The whole bet, from its first card and `depth` cards deep. With None: as deep as keeps the tree small."""

    @abstractmethod
    def derive_bet_at_count(self, solved: Solved, count: AskedCount, depth: int | None, *, exact: bool) -> Derivation:
        """As `derive_bet`, under the best play for a count that is taken before the deal.

        The bet must have been `solved` exactly. `exact` says only whether the derivation is given in fractions.
        """

    @abstractmethod
    def dealer_play(self, shoe: Shoe, cards: Mapping[str, Cards], *, exact: bool) -> DealerPlay:
        """The dealer's outcomes from the `cards` given by seat or, without his, from each set of cards that can show.

        It raises a `StudyError` if the dealer has no hand that he plays in a way of his own.
        """

    @abstractmethod
    def example_hands(
        self, played: Solved, optimal: Solved, cells: Sequence[Situation], *, is_brief: bool
    ) -> list[ExampleHand]:
        """The commonest few hands of each cell when the bet is `played` by a chart, with their `optimal` values.

        If `is_brief`, the values come with no tree and no final hands.
        """

    @abstractmethod
    def sample_deals(self, shoe: Shoe, rounds: int) -> Iterator[SampleDeal]:
        """For a bet without decisions: rounds that are each dealt at random from this shoe, the same on every call."""
