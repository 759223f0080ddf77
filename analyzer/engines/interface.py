"""What every engine answers. Features ask through these classes, and never look inside an engine.

An `Engine` is one bet of one game, ready for any shoe. `Engine.solve` plays it on one shoe and gives a `Solved`.
Those two serve `solve`, `hand`, `chart`, `grade`, `session`, `report`, `removal` and `sweep`. The other features need
one of the engine's optional parts, each of which has a module beside this one. An engine that lacks a part refuses with
`Engine.cannot`.
"""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from analyzer.cards.card import Card
from analyzer.cards.notation import Seats
from analyzer.cards.shoe import Shoe
from analyzer.engines.splits import SplitMethod
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.roles import Roles
from analyzer.rules.steps import Situation
from analyzer.support.errors import StudyError
from analyzer.support.limits import MOST_SEATS
from analyzer.support.numbers import Number

if TYPE_CHECKING:
    from analyzer.engines.advice import Advice, AskedHand
    from analyzer.engines.counts import CountValues
    from analyzer.engines.dealing import Dealing
    from analyzer.engines.lists import Lists
    from analyzer.engines.many_shoes import ManyShoes
    from analyzer.engines.replay import Replay
    from analyzer.engines.rounds import JointRounds
    from analyzer.engines.trees import Trees

Part = Literal["dealing", "replay", "joint_rounds", "count_values", "many_shoes", "trees", "lists"]
#: Identifies a decision among those that an engine lists. Its value means nothing outside that engine.
DecisionKey = int
#: A way to play: by decision, the place of the action that is taken. A decision that is left out is played perfectly.
#: A `Mix` may stand for the place. An engine that has `lists` makes policies of its own too, which go by the cards.
Policy = Mapping[DecisionKey, Any]


class Mix(tuple[Fraction, ...]):
    """The chance of each of a decision's actions. A policy that has any gives only `settlements` and what follows."""


def is_mixed(policy: Policy | None) -> bool:
    return any(isinstance(action, Mix) for action in (policy or {}).values())


class Decision(NamedTuple):
    """A choice as the player sees it. It may stand for many hands that share a chart's cell and their actions."""

    situation: Situation
    #: For an offer: to decline, and to accept.
    actions: tuple[str, ...]
    #: What a chart calls each action.
    moves: tuple[str, ...]
    is_offer: bool = False
    #: How many cards the hand holds, where the rules count them.
    cards: int | None = None
    #: For an offer of a side wager, such as insurance: what it may stake, in initial bets.
    side_stakes: frozenset[Fraction] | None = None
    #: For a pair: the decision of the same total when it is no pair.
    like: DecisionKey | None = None
    #: By the place of an action: the decision of the same cell that comes straight after it, if there is one.
    sequels: Mapping[int, DecisionKey] = {}
    #: Whether a hand comes to it only as the sequel of another decision.
    is_only_a_sequel: bool = False


class ActionGains(NamedTuple):
    """What each action at one decision would add to a round's value, against the way it is played now, in floats."""

    #: The chance that a round comes to the decision. One that only other play would reach has a tiny chance, and not 0.
    probability: float
    gains: Sequence[float]
    #: The same for the hands that would come to it as a sequel, if the decision before were played that way.
    probability_as_sequel: float = 0.0
    gains_as_sequel: Sequence[float] = ()


class Average(NamedTuple):
    """The expected net win of some of the rounds, and the chance that a round is one of them."""

    probability: Number
    value: Number

    @classmethod
    def of(cls, parts: Collection["Average"]) -> "Average":
        """That of several sets of rounds together."""
        probability = sum(part.probability for part in parts)
        return cls(probability, sum(part.probability * part.value for part in parts) / probability)


class Combination(NamedTuple):
    """A hand that has a decision, card by card."""

    situation: Situation
    cards: Seats
    #: One list of actions that leads here.
    after: tuple[str, ...]
    #: As `hand` gives them. Accepting a side wager is worth declining it plus the wager.
    actions: Mapping[str, Number]
    best: str


class Departure(NamedTuple):
    """A combination for which perfect play is not what the chart says."""

    situation: Situation
    cards: Seats
    charted: str
    best: str
    #: Lost a round, in unsplit hands. A float: it serves to rank.
    cost: float


class Settlement(NamedTuple):
    """One way for a hand to end."""

    #: The paytable lines that it is settled on, each with its stake.
    parts: tuple[tuple[str, Fraction | int], ...]
    stake: Fraction
    net: Fraction
    #: How many hands end so in a round, on average. Without splits, that is its probability.
    frequency: Number


class Deals(NamedTuple):
    """Equally likely deals, among which each settlement has a whole number of combinations."""

    #: How many cards a deal has, and how many deals there are.
    cards: int
    orders: int
    #: What they are, as sentences for a report.
    in_words: str


class Estimate(NamedTuple):
    """How a distribution was simulated, in whole or in part."""

    rounds: int
    seed: int
    #: By net result: a bound on the standard error of its probability.
    standard_errors: dict[Fraction, float]


class Extremes(NamedTuple):
    """The most that one round can stake, lose and win.

    A bet's are in initial bets. With splits they are bounds, in which every hand of a split goes the same way.
    """

    stake: Fraction
    loss: Fraction
    win: Fraction

    @classmethod
    def of_one_hand(cls, stakes_and_nets: Iterable[tuple[Fraction, Fraction]]) -> "Extremes":
        stakes, nets = zip((Fraction(0), Fraction(0)), *stakes_and_nets, strict=True)
        return cls(max(stakes), -min(nets), max(nets))


class Engine(ABC):
    """One bet of one game, whatever the shoe. `engine_for` gives the engine that takes a bet."""

    def __init__(self, game: Game, bet: Bet, splits: SplitMethod) -> None:
        self.game, self.bet, self.splits = game, bet, splits

    @classmethod
    @abstractmethod
    def takes(cls, bet: Bet) -> bool:
        """Whether the bet's rules are of a kind that this engine values."""

    @property
    @abstractmethod
    def roles(self) -> Roles:
        """What the bet's actions, seats and paytable lines are for."""

    @property
    @abstractmethod
    def seats(self) -> Sequence[str]:
        """Those that are dealt cards."""

    @property
    @abstractmethod
    def decisions(self) -> Mapping[DecisionKey, Decision]:
        """Every choice that the rules can offer, each before those that it leads to."""

    @property
    @abstractmethod
    def extremes(self) -> Extremes:
        """Bounds that the rules set, whatever the player chooses and whatever the shoe holds."""

    @property
    def opening_stake(self) -> Fraction:
        """What must be put up before the deal, in initial bets."""
        return Fraction(1)

    @property
    def most_boxes(self) -> int:
        """How many hands the rules let one player start."""
        return MOST_SEATS

    @property
    def peeked_cards(self) -> int:
        """The most face-down cards that the house looks at in one peek. It is 0 if he never peeks."""
        return 0

    @property
    def may_split(self) -> bool:
        """Whether the rules ever split a hand, by choice or not. If not, `splits` changes nothing."""
        return False

    @abstractmethod
    def solve(self, shoe: Shoe, *, exact: bool, policy: Policy | None = None) -> "Solved":
        """With no policy, play is perfect, and the engine may skip actions that are plainly not the best.

        So `action_gains`, `combinations` and `departures` need a policy, which may be empty.
        """

    @abstractmethod
    def advise(self, shoe: Shoe, hand: "AskedHand") -> "Advice":
        """What each action is worth in one hand."""

    def has(self, part: Part) -> bool:
        """For a feature that can do without one of the optional parts below."""
        try:
            return getattr(self, part) is not None
        except StudyError:
            return False

    def cannot(self, work: str) -> StudyError:
        """The one refusal for what an engine lacks."""
        return StudyError(f"{self.bet.title} of {self.game.name} is valued by an engine that cannot {work}.")

    @property
    def dealing(self) -> "Dealing":
        raise self.cannot("deal rounds")

    @property
    def replay(self) -> "Replay":
        raise self.cannot("replay a log")

    @property
    def joint_rounds(self) -> "JointRounds":
        raise self.cannot("settle several bets or boxes together")

    @property
    def count_values(self) -> "CountValues":
        raise self.cannot("go by a count")

    @property
    def many_shoes(self) -> "ManyShoes":
        raise self.cannot("keep one strategy over many shoes")

    @property
    def trees(self) -> "Trees":
        raise self.cannot("show how a value is derived")

    @property
    def lists(self) -> "Lists":
        raise self.cannot("put its play in an ordered list")


class Solved(ABC):
    """One bet, played one way, on one shoe. Amounts are in initial bets, and fractions if it is `exact`.

    An engine must give `settlements`. The figures that follow from them hold for a round of one hand, so an engine
    whose hands split overrides those. The methods from `reached` on are needed only for charts and totals.
    """

    def __init__(self, engine: Engine, shoe: Shoe, policy: Policy | None, *, exact: bool) -> None:
        self.engine, self.shoe, self.policy, self.exact = engine, shoe, policy, exact

    @property
    @abstractmethod
    def settlements(self) -> Sequence[Settlement]:
        """Every way in which the play can end a hand."""

    @property
    def possible(self) -> set[DecisionKey]:
        """The decisions whose cards the shoe can deal."""
        return self.reached({})

    @property
    def ev(self) -> Number:
        return sum((paid.frequency * paid.net for paid in self.settlements), Fraction(0))

    @property
    def run_out_bound(self) -> float | None:
        """The most that running out of cards could move `ev`. None if it cannot happen under this play."""
        return None

    @property
    def splits(self) -> bool:
        """Whether the play ever splits."""
        return False

    @property
    def resplits(self) -> bool:
        """Whether a round can come to three hands."""
        return False

    @property
    def split_method(self) -> SplitMethod | None:
        """None if the rules have no split, or a policy plays split hands."""
        return None

    @property
    def assumptions(self) -> tuple[str, ...]:
        return self.engine.bet.assumptions

    @property
    def extremes(self) -> Extremes:
        return Extremes.of_one_hand((paid.stake, paid.net) for paid in self.settlements)

    @property
    def deals(self) -> Deals:
        """For exact figures: the ordered deals of the fewest cards that give each settlement a whole number."""
        needed = math.lcm(*(Fraction(paid.frequency).denominator for paid in self.settlements))
        shoe, cards, orders = self.engine.bet.dealt_from(self.shoe), 0, 1
        size = sum(shoe.before_seen) if shoe.infinite else int(shoe.size)
        while orders % needed:
            cards, orders = cards + 1, orders * (size if shoe.infinite else size - cards)
        return Deals(cards, orders, f"Combinations are ordered deals of the shoe's first {cards} cards.")

    def first_like(self, card: Card) -> Card:
        """The first kind of card whose removal is known, by symmetry, to change the value just as this one's does."""
        return card

    def mean_square(self, amount: Callable[[Fraction, Fraction], Number]) -> Number:
        """That of a round's total, where each hand adds an `amount` that depends on its stake and its net."""
        return sum((paid.frequency * amount(paid.stake, paid.net) ** 2 for paid in self.settlements), Fraction(0))

    def distribution(self, most_deals: int) -> tuple[dict[Fraction, Number], Estimate | None]:
        """The chance of each net result, lowest first. What cannot be counted is simulated, from so many deals."""
        chances = defaultdict[Fraction, Number](int)
        for paid in self.settlements:
            chances[paid.net] += paid.frequency
        return dict(sorted(chances.items())), None

    def gain_from(self, changes: Policy) -> Number:
        """What a round gains if these decisions take these actions, and no other changes."""
        return self.engine.solve(self.shoe, exact=self.exact, policy={**(self.policy or {}), **changes}).ev - self.ev

    def in_floats(self) -> "Solved":
        return self.engine.solve(self.shoe, exact=False, policy=self.policy)

    def reached(self, policy: Policy) -> set[DecisionKey]:
        """The decisions that the shoe can deal under this policy, with any action where it has none."""
        raise self.engine.cannot("chart its play")

    def action_gains(self) -> Mapping[DecisionKey, ActionGains]:
        """For every decision. A chart is derived from these."""
        raise self.engine.cannot("chart its play")

    def action_values(
        self, keys: Collection[DecisionKey], *, by_any_play: bool = False
    ) -> Mapping[DecisionKey, Sequence[Average]]:
        """By each of these decisions that this play, or any, comes to unsplit: each action's value over its hands."""
        raise self.engine.cannot("average over the hands of a total")

    def combinations(self) -> Iterator[Combination]:
        """Every unsplit hand that has a decision."""
        raise self.engine.cannot("chart its play")

    def departures(self, optimal: "Solved") -> Iterator[Departure]:
        """The hands that this play comes to and plays otherwise than `optimal`, the same bet played perfectly."""
        raise self.engine.cannot("chart its play")
