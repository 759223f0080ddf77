"""One hand as an engine is asked about it, and the answer: what each action is worth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from analyzer.cards.card import Card
from analyzer.cards.counting import Counting
from analyzer.cards.notation import Cards, Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.interface import Policy
from analyzer.engines.splits import PERFECT, SplitMethod
from analyzer.rules.game import Game
from analyzer.rules.public import public_result
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation
from analyzer.support.errors import RunOutError
from analyzer.support.numbers import TIE, Number
from analyzer.support.results import Displayed

#: What the side wager is listed as, beside the actions. It is the role's name, whatever the game calls the wager.
WAGER = ActionRole.INSURANCE.value
#: What `Advice.before_peek` calls declining an offer.
PLAY_ON = "play on"


class AskedCount(NamedTuple):
    """A count as the user gives it for one moment of the shoe."""

    counting: Counting
    #: The cards not seen, those face down included.
    left: int
    #: As the player keeps it, from the count's start.
    running_count: Fraction


class AskedHand(NamedTuple):
    """A hand whose actions are to be valued."""

    #: By seat, and the actions so far: both as the user gave them.
    cards: Mapping[str, Cards]
    after: str | Sequence[str] = ()
    exact: bool = True
    #: How play goes on after each action. With None it is perfect.
    policy: Policy | None = None
    at_count: AskedCount | None = None
    #: Whether split hands are played with every card remembered, and not by the engine's method.
    remembers_cards: bool = False
    #: Whether the player's first card alone may be given, for the value of the rounds that open with it.
    may_be_first_card: bool = False


class AtCount(NamedTuple):
    """The count on which some values are conditional, as a result states it."""

    #: The cards not seen, those face down included.
    left: int
    running_count: Fraction
    true_count: Fraction
    tags: Mapping[Card, Fraction]
    #: The running count of the starting shoe.
    start: Fraction


@public_result
@dataclass(frozen=True)
class Advice(Displayed):
    """What each action in a hand is worth: the whole round's expected net win, with no insurance taken."""

    game: Game
    shoe: Shoe
    cards: Seats
    #: The actions so far, implied hits included.
    after: tuple[str, ...]
    #: For a first card alone there are none, and `best` is empty.
    actions: Mapping[str, Number]
    best: str
    exact: bool
    #: The gain from taking the side wager on offer, if there is one.
    insurance: Number | None = None
    #: Where an action is offered before play: its value and that of playing on, with no later peek assumed.
    before_peek: Mapping[str, Number] | None = None
    assumptions: tuple[str, ...] = ()
    #: Whether the values are of one hand of a split, and not of the whole round.
    is_split_hand: bool = False
    #: The method that the values follow, as `splits` names it. None where no split comes into them.
    splits: str | None = None
    count: AtCount | None = None
    #: Whether a given strategy plays on after each action, instead of what is best for the shoe.
    is_charted: bool = False
    #: Whether the house has peeked by the time that it makes its offers.
    offers_follow_peek: bool = False
    #: Whether the values are averaged over the suits that the cards may have, or over the hands of a total.
    is_average: bool = False
    #: The most that running out of cards could move a value. None if it cannot happen.
    run_out_bound: float | None = None
    #: Where each action is a hold: how many of its draws end on each line of the paytable.
    draws: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    #: The chart's cell for the hand, if it has a choice.
    situation: Situation | None = None
    #: Where the player's hand is given by its total, in place of cards: that, such as "soft 18".
    total: str | None = None
    #: For a first card alone: the value of the rounds that open so.
    opening: Number | None = None
    #: Those of the `assumptions` that are about a peek, and so hold whatever the player's cards.
    of_peek: tuple[str, ...] = ()

    @property
    def ev(self) -> Number:
        """The value of the round from here on."""
        return self.actions[self.best] if self.opening is None else self.opening

    @cached_property
    def by_other_method(self) -> "Advice | None":
        """The same situation by CDZ-, or by CDP1 if this is by CDZ-, where that changes what splitting is worth."""
        if self.splits in (None, PERFECT) or self.is_split_hand or self.count or self.is_average:
            return None
        method = SplitMethod.read(self.splits).other
        try:
            other = engine_for(self.game, splits=method).advise(
                self.shoe, AskedHand(self.cards, self.after, self.exact)
            )
        except RunOutError:  # It must resplit, which takes more cards.
            return None
        same = all(_is_as_good(*sorted([value, other.actions[name]])) for name, value in self.actions.items())
        return None if same else other

    @property
    def tied(self) -> tuple[str, ...]:
        """The other actions that are worth just what the best is."""
        early = self.before_peek or {}
        if self.best in early or not self.actions:
            return ()
        top = self.actions[self.best]
        equal = (name for name, value in self.actions.items() if _is_as_good(value, top))
        return tuple(name for name in equal if name != self.best and name not in early)


def best_action(values: Mapping[str, Number]) -> str:
    """The action with the highest value. Of equal ones it is the first."""
    top = max(values.values())
    return next(name for name, value in values.items() if _is_as_good(value, top))


def _is_as_good(value: Number, top: Number) -> bool:
    return top - value <= (TIE if isinstance(top, float) else 0)
