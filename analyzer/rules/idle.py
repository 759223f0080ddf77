"""Finding a user's game's idle options: those that its code overrides or never reads. They may not be set or printed.

An option can act in two ways. It may shape the bets that the game returns, which shows when the game is made with other
values. Or a rule may read it in the course of play, which shows when the rules are followed.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache, partial
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from analyzer.cards.card import Card
from analyzer.cards.kinds import OwnKinds
from analyzer.cards.shoe import Shoe
from analyzer.rules.bet import Bet
from analyzer.rules.options import OPTIONS_READ, Amount
from analyzer.rules.steps import Deal, DealDown, Showdown, Split, Step, Turn, forget_reused_steps
from analyzer.rules.user_code import Stuck, is_user_code, watching
from analyzer.support.context import setting

if TYPE_CHECKING:
    from analyzer.rules.game import Game

G = TypeVar("G", bound="Game")
#: Rules that have not been followed to their end after this many calls are taken to read every option.
_MOST_CALLS = 200_000
#: A round is followed for as many copies of a card as this many decks hold, so that a redraw on a joker ends.
_DECKS = 8


def idle_options(game: "Game") -> frozenset[str]:
    """The names of the options that have no effect on this game."""
    declared = game._declared_options()
    # Payouts cannot change which options are read, so games that differ only in them share one answer.
    values = [(name, vars(game)["_rules"][name]) for name in declared if not isinstance(declared[name], Amount)]
    kind: Any = type(game)
    return _idle_options(kind, tuple(values))


def _tried_with(game: G, changes: Mapping[str, object]) -> G:
    """The game with other values of some options, whether or not they are idle."""
    with _noting_reads():
        return type(game)(**{**{name: vars(game)["_rules"][name] for name in game._declared_options()}, **changes})


def with_each_value(game: G, name: str) -> list[G]:
    """The game itself, and then the game with each sample value of one option."""
    values = dict.fromkeys([vars(game)["_rules"][name], *game._declared_options()[name].samples()])
    return [_tried_with(game, {name: value}) for value in values]


@lru_cache(maxsize=256)
def _idle_options(kind: type["Game"], values: tuple[tuple[str, object], ...]) -> frozenset[str]:
    declared, idle = kind._declared_options(), set[str]()
    built_in = {name for owner in kind.__mro__ if not is_user_code(owner) for name in vars(owner)}
    with _noting_reads(), _ignoring_faults():
        game = kind(**dict(values))
        inherited, own = declared.keys() & built_in, declared.keys() - built_in
        for name in inherited:
            with _ignoring_faults():
                idle |= {name} if game._overrides(name) else set()
        if kind._has_own_steps():
            # A built-in game's options each act on its own bets, whatever the others are.
            idle |= _not_acting(game, inherited - idle, with_side_bets=False)
        # An option that the user has added may act only under some value of another option.
        own = _not_acting(game, own, with_side_bets=True)
        for name, _ in values:
            for other in with_each_value(game, name)[1:] if own - {name} else ():
                own = _not_acting(other, own, with_side_bets=True)
        idle |= own
    return frozenset(idle)


@contextmanager
def _noting_reads() -> Iterator[set[str]]:
    """Gives the set to which each option adds its name when it is read."""
    read: set[str] = set()
    with setting(OPTIONS_READ, read):
        yield read


@contextmanager
def _ignoring_faults() -> Iterator[None]:
    """Leave the block if user code fails or hangs. The fault is reported, with its step, when it is solved."""
    with suppress(Exception, SystemExit, Stuck), watching():
        yield


def _not_acting(game: "Game", names: set[str], *, with_side_bets: bool) -> set[str]:
    """The options among `names` that neither shape the game's bets nor are read in play."""

    def bets(each: "Game") -> list[Bet]:
        return [*each.bets(), *(each.side_bets() if with_side_bets else ())]

    def shape(each: "Game", name: str) -> object:
        made = bets(each)
        kept = {key: its for key, its in vars(each).items() if key not in ("_rules", "_idle")}
        if isinstance(game._declared_options()[name], Amount) and not is_user_code(_declarer(type(game), name)):
            return [dict(bet.paytable) for bet in made]
        return _comparable((made, each.deck, each.decks, kept), {id(each): each})

    def shapes_nothing(name: str) -> bool:
        with _ignoring_faults():
            first, *others = [shape(each, name) for each in with_each_value(game, name)]
            return bool(others) and all(other == first for other in others)
        return False

    if unread := set(filter(shapes_nothing, names)):
        with _ignoring_faults():
            return _unread_in_play(game, bets(game), unread)
    return set()


def _declarer(kind: type, name: str) -> type:
    """The first class to have had an option of this name."""
    return next(owner for owner in reversed(kind.__mro__) if name in vars(owner))


def _comparable(value: Any, met: dict[int, object]) -> object:
    """A value as nested lists, which are equal for two games that are made of the same code and data.

    Functions and objects are taken apart, since they compare by identity. `met` holds those seen so far, by id, so that
    cycles end.
    """
    if isinstance(value, tuple | list):
        return type(value), [_comparable(each, met) for each in value]
    if isinstance(value, Mapping):
        return [(key, _comparable(each, met)) for key, each in value.items()]
    if isinstance(value, MethodType):
        parts: object = value.__func__, value.__self__
    elif isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = value.__code__, value.__defaults__, value.__kwdefaults__, cells
    elif isinstance(value, partial):
        parts = value.func, value.args, value.keywords
    elif isinstance(value, type | ModuleType | Enum | str):
        return value
    elif is_dataclass(value):
        parts = [getattr(value, each.name) for each in fields(value) if each.compare]
    elif hasattr(value, "__dict__"):
        parts = vars(value)
    else:
        return value
    if id(value) in met:
        return list(met).index(id(value))
    met[id(value)] = value
    return type(value), _comparable(parts, met)


def _unread_in_play(game: "Game", bets: list[Bet], names: set[str]) -> set[str]:
    """The options among `names` that no rule of these bets reads. Empty if the rules are too large to tell."""
    with _noting_reads() as read:
        try:
            calls = (call for bet in bets for call in _RuleWalker(bet, game.shoe).walk_from(bet.start))
            for _ in islice(calls, _MOST_CALLS):
                if names <= read:
                    break
            return names - read if next(calls, None) is None else set()
        finally:
            forget_reused_steps()


class _RuleWalker:
    """Calls a bet's rules for every way that a round can go, the shortest first. Its methods yield after each call."""

    def __init__(self, bet: Bet, shoe: Shoe) -> None:
        kinds = bet.kinds.of(shoe.deck)
        self._copies: dict[Card, int] = {}
        for card, members in zip(kinds.cards, kinds.members, strict=True):
            self._copies[card] = _DECKS * sum(shoe.deck.copies[each] for each in members)
            if isinstance(bet.kinds, OwnKinds):  # Their key may ask any card for its suit.
                self._copies[members[0]] = self._copies[card]
        self._outcomes: dict[Hashable, list[Hashable]] = {}

    def walk_from(self, start: Hashable, at_outcome: Callable[[Any], None] | None = None) -> Iterator[bool]:
        """Follow every step that `start` leads to. In the house's rules, `at_outcome` is given each outcome."""
        # By step: the cards dealt on the first way that was found to it.
        lines: dict[Hashable, tuple[Card, ...]] = {start: ()}
        waiting = deque([start])
        while waiting:
            step, following = waiting.popleft(), {}
            line = lines[step]
            if isinstance(step, Deal | Turn):
                for card, copies in self._copies.items():
                    if line.count(card) < copies:
                        following[step.then(*step.arguments, card)] = (*line, card)
                        yield True
            elif isinstance(step, Showdown):
                yield from self._settle(step)
            elif isinstance(step, DealDown):
                following = {step.then: line}
            elif at_outcome:
                at_outcome(step)
            elif isinstance(step, Split) and step.again:
                following = dict.fromkeys([*_steps_in(step), *map(step.again, self._copies)], line)
            else:
                following = dict.fromkeys(_steps_in(step), line)
            fresh = {each: cards for each, cards in following.items() if each not in lines}
            lines |= fresh
            waiting += fresh

    def _settle(self, step: Showdown) -> Iterator[bool]:
        """Call a showdown's `settle` on each outcome of its house, whose rules are followed only once."""

        def settle_new(outcome: Hashable) -> None:
            self._outcomes[step.house].append(outcome)
            step.settle(*step.arguments, outcome)

        if step.house in self._outcomes:
            for outcome in self._outcomes[step.house]:
                step.settle(*step.arguments, outcome)
                yield True
        else:
            self._outcomes[step.house] = []
            yield from self.walk_from(step.house, settle_new)


def _steps_in(value: object) -> list[Any]:
    """The steps that a step holds."""
    parts = value if isinstance(value, tuple) else [getattr(value, each.name) for each in fields(value)]  # type: ignore[arg-type]
    steps = [part for part in parts if isinstance(part, Step)]
    return steps + [step for part in parts if isinstance(part, tuple) for step in _steps_in(part)]
