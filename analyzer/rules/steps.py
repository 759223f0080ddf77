"""The steps that rules are written in.

Rules are functions that return what happens next. A step that needs a card names the function to go on
with, and its arguments; the card is passed last. Steps are frozen values, so equal steps are one state.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar, cast

from analyzer.cards.card import Card

Rule = TypeVar("Rule", bound=Callable[..., Hashable])
_forgetters: list[Callable[[], None]] = []


@dataclass(frozen=True, order=True, slots=True)
class Situation:
    """The cell of a chart that a decision belongs to.

    It is identified by its block, row and column. The other fields say what those labels mean.
    """

    block: str
    row: str
    column: str
    _: KW_ONLY
    #: In a game that is charted by totals: the hand's total, and whether it is soft.
    total: int | None = field(default=None, compare=False, repr=False)
    soft: bool = field(default=False, compare=False, repr=False)
    #: For a pair that may be split: the value of its card, from 1 (ace) to 10.
    pair: int | None = field(default=None, compare=False, repr=False)
    #: Where the column is a card: its value.
    up_card: int | None = field(default=None, compare=False, repr=False)

    @property
    def labels(self) -> tuple[str, str, str]:
        return self.block, self.row, self.column


def reused(rule: Rule) -> Rule:
    """Cache a rule that is often called with the same arguments, so that the calls share one step."""
    remembering = cache(rule)
    _forgetters.append(remembering.cache_clear)
    return cast(Rule, remembering)


def forget_reused_steps() -> None:
    """Empty the caches of `reused`. Once a bet's rules have been followed, they only keep its game alive."""
    for forget in _forgetters:
        forget()


class Step:
    """What happens next in a round."""

    __slots__ = ()

    @property
    def pays_for_one(self) -> bool:
        """Whether a bet that starts here has pays that include its stake, as a video-poker machine shows them."""
        return False


#: Sets a field of a frozen step, as it is made.
_set = object.__setattr__


def _keep_hash(step: Step, *fields: object) -> int:
    _set(step, "_hash", found := hash(fields))
    return found


@dataclass(frozen=True, slots=True, init=False)
class _CardStep(Step):
    seat: str
    then: Callable[..., Hashable]
    arguments: tuple[Any, ...]

    def __init__(self, seat: str, then: Callable[..., Hashable], *arguments: Hashable) -> None:
        _set(self, "seat", seat)
        _set(self, "then", then)
        _set(self, "arguments", arguments)


class Deal(_CardStep):
    """Deal a card face up to `seat`, and go on with `then(*arguments, card)`."""

    __slots__ = ()


class Turn(_CardStep):
    """Turn over the seat's first face-down card, and go on with `then(*arguments, card)`."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class DealDown(Step):
    """Deal a card face down. The rules learn it only from `Turn`, so no choice can depend on it."""

    seat: str
    then: Hashable


@dataclass(frozen=True, slots=True)
class Peek(Step):
    """The house looks for `sought`: whether the seat's first face-down card is one of `cards`.

    If `cards` holds pairs of cards, it looks whether the first two are one of those, in either order.
    """

    sought: str
    seat: str
    cards: tuple[Card, ...] | tuple[tuple[Card, Card], ...]
    found: Step
    otherwise: Step


@dataclass(frozen=True, slots=True, init=False)
class Choose(Step):
    """The player picks an action. Of actions with equal values, the one listed first is taken.

    `moves` gives the chart's name for an action, where that is not the action's own. `like` is the choice that the
    same cards have as an ordinary hand, as 8,8 has as a hard 16. The actions that the two share are ranked by the
    values that they have there, and its cell is charted too.
    `cards` is how many the hand holds, where the rules count them and the cell does not say.
    """

    situation: Situation
    actions: tuple[tuple[str, Step], ...]
    moves: tuple[str, ...]
    like: "Choose | None"
    cards: int | None
    #: Kept, since a choice holds many steps and is looked up many times.
    _hash: int | None = field(compare=False, repr=False)

    def __init__(
        self,
        situation: Situation,
        actions: Mapping[str, Step],
        *,
        moves: Mapping[str, str] | None = None,
        like: "Choose | None" = None,
        cards: int | None = None,
    ) -> None:
        _set(self, "situation", situation)
        _set(self, "actions", tuple(actions.items()))
        _set(self, "moves", tuple(moves.get(name, name) for name in actions) if moves else tuple(actions))
        _set(self, "like", like)
        _set(self, "cards", cards)
        _set(self, "_hash", None)

    def __hash__(self) -> int:
        return self._hash or _keep_hash(self, self.situation, self.actions)


@dataclass(frozen=True, slots=True)
class Offer(Step):
    """A yes or no before the hand is played.

    If accepting only adds a side wager to the play, `wager` settles that wager on its own. The solver then
    need not follow `accept` on a shoe where the wager loses.
    """

    name: str
    situation: Situation
    accept: Step
    decline: Step
    wager: "Showdown | None" = None


@dataclass(frozen=True, slots=True, init=False)
class Pay(Step):
    """Settle `stake` initial bets on a line of the paytable. Add two to settle parts on different lines.

    A stake is `free` if the house put it up. It is paid as its line says, and is not counted as money staked.
    """

    #: Each line of the paytable that is settled, with the stake on it.
    parts: tuple[tuple[str, Fraction | int], ...]
    #: How much of those stakes is free.
    free: Fraction | int

    def __init__(self, line: str, stake: Fraction | int = 1, *, free: bool = False) -> None:
        _set(self, "parts", ((line, stake),) if stake else ())
        _set(self, "free", stake if free else 0)

    @classmethod
    def of(cls, parts: Iterable[tuple[str, Fraction | int]], free: Fraction | int = 0) -> "Pay":
        """One settlement of these (line, stake) parts, with the stakes on the same line added up."""
        stakes: dict[str, Fraction | int] = {}
        for line, stake in parts:
            stakes[line] = stakes.get(line, 0) + stake
        pay = cls.__new__(cls)
        _set(pay, "parts", tuple(sorted(stakes.items())))
        _set(pay, "free", free)
        return pay

    def __add__(self, other: "Pay") -> "Pay":
        return Pay.of(self.parts + other.parts, self.free + other.free) if other.parts else self

    @property
    def stake(self) -> Fraction:
        """What the player has staked of his own money, in initial bets."""
        return Fraction(sum(stake for _, stake in self.parts)) - self.free

    def __str__(self) -> str:
        return " and ".join(line if stake == 1 else f"{line} x {stake}" for line, stake in self.parts) or "nothing"

    def net(self, paytable: Mapping[str, Fraction | int]) -> Fraction:
        return Fraction(sum(paytable[line] * stake for line, stake in self.parts))


@dataclass(frozen=True, slots=True, init=False)
class Showdown(Step):
    """The house plays, and `settle(*arguments, outcome)` says what is paid.

    The house's rules use `Deal`, `DealDown` and `Turn` only, and end by returning any hashable outcome.
    It stops drawing as soon as the result is known.
    """

    house: Hashable
    settle: Callable[..., Pay]
    arguments: tuple[Any, ...]
    _hash: int | None = field(compare=False, repr=False)

    def __init__(self, house: Hashable, settle: Callable[..., Pay], *arguments: Hashable) -> None:
        _set(self, "house", house)
        _set(self, "settle", settle)
        _set(self, "arguments", arguments)
        _set(self, "_hash", None)

    def __hash__(self) -> int:
        return self._hash or _keep_hash(self, self.house, self.settle, self.arguments)


@dataclass(frozen=True, slots=True)
class Hands(Step):
    """From here up to `most` hands may be played, each by the rules of `each`, against one house."""

    each: Step
    most: int


@dataclass(frozen=True, slots=True)
class Split(Step):
    """Split a pair of `card` into hands that are played one after another, against one house.

    `first` and `other` each deal the second card of a hand; the first hand carries whatever is settled once
    a round. Another `card` as a second card is split again, until there are `most` hands.

    To split by value where the bet tells more apart, give `again`. Any card of that value is then split again, and
    `again(card)` starts its hand. `second` is the card of the hand that `other` starts, where that is not `card`.
    """

    card: Card
    first: Deal
    other: Deal
    most: int = 2
    second: Card | None = None
    again: Callable[[Card], Deal] | None = None


def shown(step: object) -> str:
    """A step much as its author wrote it, for a message."""
    if isinstance(step, Deal | Turn):
        name = getattr(step.then, "__name__", step.then)
        text = f"{type(step).__name__}({step.seat!r}, {name}, {', '.join(map(_written, step.arguments))})"
    elif isinstance(step, Choose | Offer):
        text = f"{type(step).__name__}({step.situation}, ...)"
    elif isinstance(step, Showdown):
        text = f"Showdown(..., {getattr(step.settle, '__name__', step.settle)}, {step.arguments})"
    else:
        text = repr(step)
    return text[:200]


def _written(argument: object) -> str:
    return f"({', '.join(map(_written, argument))})" if type(argument) is tuple else str(argument)
