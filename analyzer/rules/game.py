"""What a game is: its options, its bets, and its rules in words.

A `Game` cannot be changed, and each `with_` method makes a new one. Any attribute's name could be one of a designer's
options, so the state is kept in `vars(game)` under private names, and what only the package needs of a game is in the
functions below the class.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self

from analyzer.cards.card import Card
from analyzer.cards.deck import Deck
from analyzer.cards.shoe import Shoe, decks_to_hold
from analyzer.rules.bet import (
    ALL_BETS,
    Bet,
    checked_bets,
    find_bet,
    is_payout,
    line_key,
    payout_key,
    payouts,
    read_payout,
)
from analyzer.rules.conventions import Conventions
from analyzer.rules.idle import idle_options
from analyzer.rules.options import OPTIONS_READ, Amount, Option, option_named_by, read_option
from analyzer.rules.public import public
from analyzer.rules.user_code import guarded, is_user_code
from analyzer.support.errors import CallError, GameError, RuleError, plain_name
from analyzer.support.results import Displayed

#: In the set of the rules that a user has stated, this stands for every rule and the shoe.
_WHOLE_TABLE = "*"
#: And this for the number of decks. No option can have the name.
_DECKS = "decks"
#: The members that say how a game is charted and logged, and change no figure.
_NOT_OF_PLAY = ("conventions", "logged_totals", "winners_by_totals", "drawing_rule")
#: What a game keeps of its table when its rules are changed.
_OF_A_TABLE = ("name", "title", "_shoe", "_imprint", "_decks_dealt")
#: What a game works out when it is first asked for, and leaves out when it is pickled.
_MADE_ON_DEMAND = ("_bets", "_repriced", "_for_shoes", "_kept_conventions")


class Imprint(NamedTuple):
    """Who issues a table's report, and when. It is always given, never found, so that the report can be made again."""

    author: str = ""
    date: str = ""
    revision: str = ""


class Game(Displayed):
    """A game under one set of rule options. Subclass it, declare its options, and write `bets`."""

    name: str = "game"
    title: str = "Game"
    #: What one deck holds, and how many of them make the shoe.
    deck: Deck = Deck.STANDARD
    decks: float = 6
    #: Where the casino's rule sheet names no number of decks: those that it might mean.
    open_decks: Sequence[int] = ()

    conventions: ClassVar[type[Conventions[Any]]] = Conventions
    #: The methods that a subclass may override, and still be described by its parent's `describe`.
    words_follow: ClassVar[Sequence[str]] = ("side_bets",)
    #: A class that has one of these methods puts its own rules in words.
    _worded_by: ClassVar[frozenset[str]] = frozenset({"describe"})
    #: The SHA-256 of the game file that defined the class, if one did.
    _source_digest: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        """A plain value in place of an inherited option, like `max_hands = 2`, becomes that option's default."""
        super().__init_subclass__()
        inherited = super(cls, cls)
        for name, value in list(vars(cls).items()):
            if isinstance(option := getattr(inherited, name, None), Option) and not isinstance(value, Option):
                with suppress(RuleError):
                    setattr(cls, name, option.with_default(value))
        # A variant that changes the play must not pass off its parent's rules in words as its own.
        for owner in cls.__mro__:
            if cls._worded_by & vars(owner).keys():
                break
            if cls._changes_play_in(owner) and cls.describe is not Game.describe:
                cls.describe = _undescribed  # type: ignore[method-assign]
                break

    @classmethod
    def _changes_play_in(cls, owner: type) -> bool:
        """Whether `owner`, one of this game's classes, overrides a method that the play may depend on."""
        inherited: Any = super(owner, cls)
        members = vars(owner).items()
        overridden = {name for name, member in members if callable(member) and callable(getattr(inherited, name, None))}
        return any(not name.startswith("__") for name in overridden - {"describe", *cls.words_follow, *_NOT_OF_PLAY})

    @classmethod
    def _has_own_steps(cls) -> bool:
        """Whether user code has a part in the steps of the game's own bets."""
        return any(map(cls._changes_play_in, filter(is_user_code, cls.__mro__)))

    def __init__(self, /, *unwanted: object, **rules: object) -> None:
        if unwanted:
            raise CallError("A game's class takes only rules, as keywords. To open a game, use analyzer.game(name).")
        vars(self)["_rules"] = {name: option.default for name, option in self._declared_options().items()}
        # A paytable's lines can depend on the options, so those come first.
        options = self._read_rules(_without_payouts(rules))
        vars(self)["_rules"] |= options
        if idle := [name for name in options if name in self._idle]:
            raise RuleError(
                f"The rule {idle[0]} cannot be set, since {type(self).__name__} overrides it or never goes by it. "
                f"Leave it out, or have the game's code keep to self.{idle[0]}."
            )
        vars(self)["_rules"] |= (stated := self._read_rules(rules))
        vars(self)["_stated"] = frozenset(stated)

    def bets(self) -> Sequence[Bet]:
        """The game's own bets, the default one first."""
        raise GameError(f"{type(self).__name__} has no bets. Give it a bets() method.")

    def side_bets(self) -> Sequence[Bet]:
        """Bets that are solved only when they are asked for."""
        return ()

    def describe(self) -> Sequence[str]:
        """The rules in words, a paragraph each."""
        return ()

    def logged_totals(self, cards: Sequence[Card]) -> Collection[int]:
        """For `verify`: what a log may give as the total of these cards. It is empty in a game that has no totals."""
        return self._kept_conventions.logged_totals(cards)

    def winners_by_totals(self, player: int, house: int) -> Collection[str]:
        """For `verify`: who can win a hand that ends on these totals. Nobody can if they are impossible."""
        return self._kept_conventions.winners_by_totals(player, house)

    def drawing_rule(self, seat: str, cards: Mapping[str, Sequence[Card]]) -> str:
        """For `verify`: the sentence of the rules that says whether a seat takes a card, when it holds these."""
        return self._kept_conventions.drawing_rule(seat, cards)

    @cached_property
    def _kept_conventions(self) -> Conventions[Any]:
        """Kept, since a log asks about many hands, and making them may build a whole rule sheet."""
        return self.conventions(self)

    def options(self) -> dict[str, Option[Any]]:
        """The rule options, less any that the game's own code overrides or never reads."""
        return {name: option for name, option in self._declared_options().items() if name not in self._idle}

    @cached_property
    def _idle(self) -> frozenset[str]:
        """The options that have no effect. The copies that `idle_options` makes to find them are taken to have none."""
        is_on_trial = OPTIONS_READ.get() is not None
        return idle_options(self) if is_user_code(type(self)) and not is_on_trial else frozenset()

    def _overrides(self, option: str) -> bool:
        """Whether a variant is known to override an option of its built-in game, even if the option has an effect."""
        return False

    def _own_words(self) -> Sequence[str]:
        """What a variant's rules say that the options of its built-in game do not."""
        return ()

    @classmethod
    @lru_cache(maxsize=64)
    def _declared_options(cls) -> Mapping[str, Option[Any]]:
        """Every option of the class, idle or not. One that a subclass has replaced by a method is no option."""
        members = {name: member for owner in reversed(cls.__mro__) for name, member in vars(owner).items()}
        return {name: member for name, member in members.items() if isinstance(member, Option)}

    @property
    def rules(self) -> Mapping[str, Any]:
        """The value of every option, and of each paytable line that has been changed, as BET.LINE."""
        if (read := OPTIONS_READ.get()) is not None:
            read.update(vars(self)["_rules"])
        return MappingProxyType({name: value for name, value in vars(self)["_rules"].items() if name not in self._idle})

    @property
    def shoe(self) -> Shoe:
        """The shoe that the game is dealt from, unless another is given."""
        shoe: Shoe = vars(self).get("_shoe") or Shoe.decks(self.decks)
        return shoe.for_deck(deck_of(self))

    @public
    def with_rules(self, /, **rules: object) -> Self:
        """The same game under the same name, with some options or payouts changed."""
        reader = self._with_options(self._read_rules(_without_payouts(rules)))
        # Under the new options, a line that was changed before may have come to name one.
        kept = reader._read_rules({name: pays for name, pays in self.rules.items() if is_payout(name)})
        changed = reader._with_options({**kept, **(stated := reader._read_rules(rules))})
        vars(changed)["_stated"] = vars(self)["_stated"] | stated.keys()
        vars(changed).update({name: vars(self)[name] for name in _OF_A_TABLE if name in vars(self)})
        return changed

    def at_table(self, name: str, title: str, shoe: Shoe, imprint: Imprint | None = None) -> Self:
        """The same rules under another name, dealt from another shoe."""
        changed = self.with_rules()
        vars(changed).update(name=name, title=title, _shoe=shoe, _imprint=imprint, _stated=frozenset())
        return changed

    @property
    def is_stated(self) -> bool:
        """Whether the user has given the whole table, as a table file does, and not just some rules."""
        return _WHOLE_TABLE in vars(self)["_stated"]

    def as_stated(self) -> Self:
        """The same game, with every rule and the shoe marked as the user's own choice."""
        changed = self.with_rules()
        vars(changed)["_stated"] = frozenset([_WHOLE_TABLE])
        return changed

    def with_defaults(self, rules: Mapping[str, object], shoe: Shoe) -> Self:
        """The game dealt from this shoe, and under these rules, but for whatever the user has stated himself."""
        changed = self._with_unstated(self._read_rules(_without_payouts(rules)))
        changed = changed._with_unstated(changed._read_rules(rules))
        if shoe != self.shoe and not has_stated_shoe(self):
            changed = changed.with_rules()
            vars(changed)["_shoe"] = shoe
        return changed

    def _with_unstated(self, rules: Mapping[str, object]) -> Self:
        unstated = {name: value for name, value in rules.items() if name not in vars(self)["_stated"]}
        changes = {name: value for name, value in unstated.items() if self.rules.get(name) != value}
        return self.with_rules(**changes) if changes else self

    def read_rule(self, name: str, value: object) -> tuple[str, Any]:
        """A rule as people write it, as a key and a value of `rules`."""
        if not is_payout(name):
            return read_option(self.name, self._declared_options(), name, value)
        key, amount = read_payout(self.name, self._written_bets(), name, value)
        return self._as_option(key, amount) or (key, amount)

    def bet(self, name: str | None = None) -> Bet:
        """The bet or side bet of this name, or the default one, with what it pays at this table."""
        return find_bet(self.name, self._bets, name)

    def chosen_bets(self, name: str | None = None) -> list[Bet]:
        """One bet by its name, or "all". By default the game's own, and the side bets whose payouts were changed."""
        if name is not None and plain_name(str(name)) != ALL_BETS:
            return [self.bet(name)]
        own = {bet.name for bet in self.bets()}

        def is_chosen(side_bet: Bet) -> bool:
            return not side_bet.given and (name is not None or side_bet.name in self._repriced)

        return [bet for bet in self._bets.values() if bet.name in own or is_chosen(bet)]

    @cached_property
    def _repriced(self) -> frozenset[str]:
        """The names of the bets whose payouts were changed, line by line or by an option."""
        amounts = {key: option.default for key, option in self.options().items() if isinstance(option, Amount)}
        is_usual = all(self.rules[key] == default for key, default in amounts.items())
        usual = self._bets if is_usual else self._with_options(amounts)._bets
        return frozenset(
            name
            for name, bet in self._bets.items()
            if any(line_key(name, line) in self.rules for line in bet.paytable)
            or bet.paytable != usual.get(name, bet).paytable
        )

    def _read_rules(self, rules: Mapping[str, object]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in (self.read_rule(*rule) for rule in rules.items()):
            if values.setdefault(key, value) != value:
                raise RuleError(f"The rule {key} is given two values, {values[key]} and {value}. Give it one.")
        return values

    def _with_options(self, changes: Mapping[str, object]) -> Self:
        """A new game with this one's options and these changes. Defaults are not passed, since some may turn idle."""
        options = self.options().items()
        chosen = {name: self.rules[name] for name, option in options if self.rules[name] != option.default}
        return type(self)(**{**chosen, **changes})

    def _as_option(self, key: str, amount: Fraction) -> tuple[str, Fraction] | None:
        """The option and value that have the effect of paying `amount` on the line `key`, if there are such.

        Setting the option in place of the line keeps the rules in words true.
        """
        before = payouts(self._written_bets())
        option = option_named_by(before[key], self.options(), self.rules)
        if option is None or sum(pays is before[key] for pays in before.values()) > 1:
            return None
        changed = self._with_options({option.name: amount})
        # Another line may be worked out from the same option, and is not meant to move.
        moves_only_this = payouts(changed._written_bets()) == before | {key: amount}
        return (option.name, amount) if moves_only_this else None

    def _written_bets(self) -> dict[str, Bet]:
        """By name: the bets as the game's code returns them, before any changed payout is filled in."""
        kind = type(self)
        with guarded(f"{kind.__name__}.bets()", kind):
            own, side = self.bets(), self.side_bets()
        return checked_bets(kind.__name__, own, side)

    @cached_property
    def _bets(self) -> dict[str, Bet]:
        """By name: every bet, with its changed payouts, its deck and its number of decks filled in."""
        bets = self._written_bets()

        def paytable(bet: Bet) -> dict[str, Fraction | int]:
            return {line: self.rules.get(payout_key(bets, bet, line), pays) for line, pays in bet.paytable.items()}

        decks = vars(self).get("_decks_dealt") or decks_to_hold(self.shoe)
        by_user = set(bets) if is_user_code(type(self)) else set()
        if by_user and not self._has_own_steps():
            by_user -= {bet.name for bet in self.bets()}
        filled_in = partial(replace, deck=deck_of(self), decks=decks)
        return {
            name: filled_in(bet, paytable=paytable(bet), has_user_rules=name in by_user) for name, bet in bets.items()
        }

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"A game cannot be changed. Make another one with {name}={value!r}.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _MADE_ON_DEMAND}

    def __repr__(self) -> str:
        rules = "".join(f", {name}={value!r}" for name, value in self.rules.items())
        return f"game({self.name!r}{rules})"


def _undescribed(self: Game) -> Sequence[str]:
    return [f"{self.title} changes the rules of the game that it extends, and gives none in words. Add describe()."]


def _without_payouts(rules: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in rules.items() if not is_payout(name)}


def with_stated_shoe(game: Game, shoe: Shoe) -> Game:
    """The game dealt from a shoe that the user has chosen, which a chart's record of its table does not replace."""
    changed = game.with_rules()
    vars(changed).update(_shoe=shoe, _stated=vars(game)["_stated"] | {_DECKS})
    return changed


def has_stated_shoe(game: Game) -> bool:
    return _DECKS in vars(game)["_stated"]


def own_words(game: Game) -> Sequence[str]:
    """The sentences that must go beside a variant's list of options, for that to state the rules that are solved."""
    return game._own_words()


def conventions_of(game: Game) -> Conventions[Any]:
    """A new instance of the game's conventions. Keep it, if it is needed often."""
    return game.conventions(game)


def imprint_of(game: Game) -> Imprint:
    """The author, date and revision that the game's table file gives."""
    return vars(game).get("_imprint") or Imprint()


def deck_of(game: Game) -> Deck:
    """The game's deck, checked, since a designer may have set `deck` to anything."""
    deck: object = game.deck
    if isinstance(deck, Deck):
        return deck
    raise GameError(f"{type(game).__name__}.deck is {deck!r:.60}. Give a Deck, such as Deck.SPANISH or Deck(cards).")
