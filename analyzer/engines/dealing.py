"""Dealing rounds of a bet: at random for `simulate`, stacked for `vectors`, and shoe by shoe for `long_run`.

Random rounds come from a `Dealer`. `Dealing.dealer` gives one for a single bet, and `JointRounds.dealer` one for
several bets on the same cards. Either way a round has boxes, a box has bets, and a bet has one hand until it splits.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.counting import Counting
from analyzer.cards.notation import Seats, format_cards
from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.interface import Engine, Policy, Solved
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Flags, Floats, Indices, Integers
from analyzer.support.phrases import Phrases

#: In logs and vectors it stands between the hands of a split.
HAND_SEPARATOR = " | "
#: In place of a settlement's number: the bet has no such hand in this round. It nets nothing.
NO_SETTLEMENT = 0
#: In steps: `DealtRounds.showings` takes any running count that is further from 0 for the next beyond this.
FURTHEST_SHOWING = 1_000


class Conditions(NamedTuple):
    """How a table is run, and how its players count."""

    boxes: int = 1
    #: The share of each shoe that is dealt. With None, every round has a fresh shoe.
    penetration: Fraction | None = None
    counting: Counting | None = None
    #: A chart's indices, for the first bet. By rounded count: how the decisions that have an index are played from that
    #: count up. The policy of the lowest count holds below it too.
    indices: Mapping[int, Policy] = {}
    #: Whether to keep `DealtRounds.showings`. It needs a count, and changes which cards are dealt.
    tallies_showings: bool = False


class HandResult(NamedTuple):
    """One way in which a dealer can settle a hand."""

    #: The bet's place among the dealer's bets.
    bet: int
    pay: Pay
    #: For each unit of the bet's initial stake.
    net: Fraction


class PlayedBoxes(NamedTuple):
    """A batch in the words of a log, with a row for each box in each round."""

    #: By seat: every card that any bet saw there, with HAND_SEPARATOR between the player's hands.
    cards: Mapping[str, Phrases]
    #: By bet: the player's actions, hand by hand.
    actions: Sequence[Phrases]
    #: The first bet's final hand, where its rules have `hand_names`.
    hand: Phrases | None = None


class DealtRounds(NamedTuple):
    """One batch of rounds."""

    #: By round, box, bet and hand: an index into `Dealer.results`, or NO_SETTLEMENT after the bet's last hand.
    settlements: Indices
    #: By round, box and bet: the net of all its hands, for each unit of its initial stake.
    nets: Floats
    #: By round: whether it began a shoe.
    shuffled: Flags
    #: By round, as it began: the running count, in steps from 0, and the cards not seen. Empty if no count is kept.
    running_counts: Integers
    cards_left: Integers
    #: None unless the rounds are dealt for a log.
    played: PlayedBoxes | None
    #: By cards not seen, and by running count in steps with 0 in the middle: how many shoes have stood so, in this
    #: batch and those before it, with the count taken after every card that shows. A later batch adds to the array.
    showings: Integers = np.zeros((0, 0), np.int64)


class Dealer(ABC):
    """Deals random rounds of some bets, each played as it was solved, under one set of `Conditions`."""

    #: Every way in which a hand of any of the bets can be settled. The first is that of NO_SETTLEMENT.
    results: Sequence[HandResult]

    @abstractmethod
    def deal(
        self, random: np.random.Generator, rounds: int, batch: int, *, for_log: bool = False
    ) -> Iterator[DealtRounds]:
        """Start from a fresh shoe and give `rounds` rounds, `batch` at a time. The batch size changes no card.

        Several threads may call this at once. It raises RunOutError if one round needs more than the whole shoe.
        """


class DealtShoes(NamedTuple):
    """Shoes that were dealt to the cut card at one box. `WholeShoes` says which rounds are early, middle and late."""

    #: By shoe, in three rows: how many early, middle and late rounds it had.
    rounds: Integers
    #: By shoe: the cards that its early rounds leave, as `WholeShoes.values` takes them.
    remainders: Integers
    #: By middle round, shoe after shoe: the cards that it began with.
    middle_starts: Integers
    #: By shoe: the late rounds' total net, in initial bets.
    late_nets: Floats


class WholeShoes(ABC):
    """Deals whole shoes of one bet, played the same way throughout, and values what is left of them."""

    #: The cards in a fresh shoe, and those behind the cut card.
    size: int
    cut: int
    #: A round is *late* if it starts with no more cards than `late_from`, which are too few to have a value. It is
    #: *early* if it starts with more than `middle_from`, and so leaves enough for one. Any other is a *middle* round.
    late_from: int
    middle_from: int

    @property
    @abstractmethod
    def values_are_cheap(self) -> bool:
        """Whether `values` can take tens of thousands of remainders in a second or so, and not about a thousand."""

    @abstractmethod
    def deal(self, random: np.random.Generator, shoes: int) -> DealtShoes:
        """Deal so many shoes, each from fresh to the cut card."""

    @abstractmethod
    def values(self, remainders: Integers) -> Floats:
        """The expected net of one more round from each of some `DealtShoes.remainders` or `middle_starts`."""


class Vector(NamedTuple):
    """A stacked deal with its right result."""

    number: int
    #: The shoe from the top, in the order that the rules deal, with cards to spare.
    deck: tuple[Card, ...]
    #: The same cards by seat, in the order that each seat gets or turns them, with cards to spare.
    stacks: Seats
    #: The player's answers in order. An offer is declined unless it is here.
    actions: tuple[str, ...]
    #: The right result: each seat's final cards (the player's by hand), the net per initial bet, the paytable lines.
    hands: tuple[tuple[Card, ...], ...]
    cards: Seats
    net: Fraction
    settlement: str

    def __str__(self) -> str:
        seats = [f"{PLAYER} {HAND_SEPARATOR.join(map(format_cards, self.hands))}"]
        seats += [f"{seat} {format_cards(cards)}" for seat, cards in self.cards.items() if seat != PLAYER and cards]
        actions = [", ".join(self.actions)] if self.actions else []
        return f"vector {self.number} ({'; '.join([*seats, *actions])})"


class Dealing(ABC):
    """The part of an engine that deals one bet."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @property
    @abstractmethod
    def rules(self) -> BetRules:
        """The bet's seats, actions and settlements, from which a log has its columns."""

    @abstractmethod
    def dealer(self, solved: Solved, conditions: Conditions) -> Dealer:
        """A dealer of this bet alone, at every box."""

    @abstractmethod
    def vectors(self, shoe: Shoe) -> list[Vector]:
        """Deals that the shoe can supply and that between them test every rule, action and settlement."""

    def whole_shoes(self, solved: Solved, penetration: Fraction) -> WholeShoes:
        """For `long_run`. An engine whose games shuffle before every round need not have it."""
        raise self.engine.cannot("deal to a cut card")
