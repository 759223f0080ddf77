"""The rule sheet of a poker-hand game, and its parts. Each checks itself as it is made.

A sheet is a bet's first and only `Step`. Stakes are in initial bets, which in these games are antes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, cast

from analyzer.cards.notation import Cards
from analyzer.rules.poker.hands import Line, Ranking, hand_named, read_cards
from analyzer.rules.steps import Step
from analyzer.support.errors import GameError, plain_name, suggestion
from analyzer.support.limits import MOST_CARDS_IN_A_POKER_HAND
from analyzer.support.numbers import parse_fraction

#: An int, a Fraction, text such as "3:2", or an `Amount` option.
Payout = Fraction | int | str
#: What each hand pays, by its name or its `Line`. A part keeps it as (line, payout) pairs.
Pays = Mapping[Any, Payout] | Sequence[tuple[Line, Payout]]
# A sheet is made again for every change of a pay, so its usual parts are made just once.
_FIVE_CARDS, _line_named = Ranking(), lru_cache(256)(Line)


@dataclass(frozen=True)
class Fold:
    """Give up, and lose every wager."""

    name: str = "fold"


@dataclass(frozen=True)
class Check:
    """Go on without a further bet."""

    name: str = "check"


@dataclass(frozen=True)
class Raise:
    """Add so many antes to a wager. By default it is called "bet 2" and so on, and goes on the last wager listed."""

    antes: Fraction | int
    name: str = ""
    _: KW_ONLY
    on: str | None = None
    #: Whether it is his last decision: the later streets are then dealt with no choice.
    final: bool = False
    #: The lowest hand with which he may make it, as its name or its cards: "pair", or "A A".
    needs: Cards | None = None

    def __post_init__(self) -> None:
        antes = _amount("Raise", self.antes, least=None)
        vars(self).update(antes=antes, name=self.name or f"bet {antes}")


@dataclass(frozen=True)
class Pull:
    """Take back so many antes of a wager, by default the last listed."""

    antes: Fraction | int = 1
    name: str = "pull"
    _: KW_ONLY
    on: str | None = None

    def __post_init__(self) -> None:
        vars(self)["antes"] = _amount("Pull", self.antes, least=None)


Action = Fold | Check | Raise | Pull


@dataclass(frozen=True, kw_only=True)
class Street:
    """Some cards are dealt, and then the player takes one of `actions`, if there are any."""

    player: int = 0
    #: Face up, and part of both sides' hands.
    community: int = 0
    #: The dealer's own cards, face down and face up.
    dealer: int = 0
    dealer_up: int = 0
    actions: Sequence[Action] = ()

    def __post_init__(self) -> None:
        _check_counts(self, "player", "community", "dealer", "dealer_up")
        vars(self)["actions"] = _parts("A Street's actions", self.actions, Action, "Fold, Check, Raise or Pull")
        _check_distinct("A Street", "actions", [action.name for action in self.actions])


@dataclass(frozen=True)
class Draw:
    """The player holds any of his cards, and the others, up to `most`, are replaced from the cards not dealt."""

    most: int | None = None

    def __post_init__(self) -> None:
        if self.most is not None:
            _check_counts(self, "most")


@dataclass(frozen=True)
class Wager:
    """Money that is settled in one way. With no dealer's hand to beat, it is paid by `pays` or else lost."""

    name: str = "ante"
    #: What it pays on a win with one of these hands.
    pays: Pays = ()
    _: KW_ONLY
    #: What is put up before the deal. It is 0 for a wager that only a `Raise` makes.
    stake: Fraction | int = 1
    #: What any other win pays. With 0 it is returned.
    wins: Payout = 1
    #: What it does if the dealer does not qualify: the hands are compared as usual, or it wins, or it is returned.
    unqualified: Literal["plays", "wins", "pushes"] = "plays"
    #: Whether `pays` are paid whatever the dealer has.
    win_or_lose: bool = False
    #: What it pays when one of these hands of the player's is beaten.
    bad_beat: Pays = ()

    def __post_init__(self) -> None:
        _check_word("A Wager's unqualified", self.unqualified, ("plays", "wins", "pushes"))
        stake = _amount("Wager's stake", self.stake, least=0)
        vars(self).update(pays=_read_pays(self.pays), bad_beat=_read_pays(self.bad_beat), stake=stake)


@dataclass(frozen=True)
class SideBet:
    """A bet on the hand that the first so many cards of some seats make together. It is paid after a fold too."""

    name: str
    title: str
    pays: Pays
    _: KW_ONLY
    player: int = 0
    community: int = 0
    dealer: int = 0
    #: By default the game's own.
    ranking: Ranking | None = None

    def __post_init__(self) -> None:
        _check_counts(self, "player", "community", "dealer")
        vars(self)["pays"] = _read_pays(self.pays)
        if not self.player + self.community + self.dealer:
            raise GameError(f"The SideBet {self.name!r} is on no cards. Say whose they are, like player=3.")


@dataclass(frozen=True, kw_only=True)
class PokerSheet(Step):
    """The rules of a game in which the player's poker hand meets a paytable, a dealer's hand, or both."""

    stages: Sequence[Street | Draw]
    wagers: Sequence[Wager]
    ranking: Ranking = _FIVE_CARDS
    #: The ranks or cards that stand for any card. Jokers always do.
    wild: Cards = ()
    #: The dealer's lowest hand that qualifies, as its name or its cards: "pair", "4 4" or "A K".
    qualifier: Cards | None = None
    #: What equal hands do for the player.
    ties: Literal["push", "win", "lose"] = "push"
    #: Paid on one ante to a hand that does not fold, win or lose.
    bonus: Pays = ()
    #: For video poker: pays are for 1, and a hand gets whichever of the lines that it makes pays most.
    machine: bool = False
    side_bets: Sequence[SideBet] = ()
    #: Paragraphs to add to the rules in words.
    remarks: Sequence[str] = ()
    #: For a side bet's own sheet: the dealer's cards count as the player's, and he plays no hand.
    pooled: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        vars(self).update(
            stages=_parts("A PokerSheet's stages", self.stages, Street | Draw, "Street or Draw"),
            wagers=_parts("A PokerSheet's wagers", self.wagers, Wager, "Wager"),
            side_bets=_parts("A PokerSheet's side_bets", self.side_bets, SideBet, "SideBet"),
            remarks=(self.remarks,) if isinstance(self.remarks, str) else tuple(self.remarks),
            wild=read_cards("wild", self.wild),
            bonus=_read_pays(self.bonus),
        )
        if not isinstance(self.ranking, Ranking):
            raise GameError(f"A PokerSheet's ranking is {self.ranking!r}. Give a Ranking, such as Ranking(3).")
        _check_word("A PokerSheet's ties", self.ties, ("push", "win", "lose"))
        self._check_cards()
        self._check_wagers()
        self._check_hands()

    @property
    def pays_for_one(self) -> bool:
        return self.machine

    @property
    def streets(self) -> list[Street]:
        return [stage for stage in self.stages if isinstance(stage, Street)]

    @property
    def draw(self) -> Draw | None:
        return self.stages[-1] if isinstance(self.stages[-1], Draw) else None

    @property
    def has_showdown(self) -> bool:
        """Whether the dealer has a hand to beat."""
        return self.dealt("dealer", "dealer_up") > 0 and not self.pooled

    def dealt(self, *to: str, streets: int | None = None) -> int:
        """How many cards these fields of `Street` deal: in all, or in the first so many streets."""
        return sum(getattr(street, name) for street in self.streets[:streets] for name in to)

    def wager_of(self, action: Raise | Pull) -> int:
        """The place of the wager that an action changes."""
        names = [wager.name for wager in self.wagers]
        if action.on not in (None, *names):
            raise GameError(
                f"{action.name!r} is on {action.on!r}, which is no wager. {suggestion(str(action.on), names)}"
            )
        return names.index(action.on or names[-1])

    def sheet_of(self, side_bet: SideBet) -> "PokerSheet":
        """The whole rules of one of its side bets."""
        return PokerSheet(
            stages=[Street(player=side_bet.player, community=side_bet.community, dealer=side_bet.dealer)],
            wagers=[Wager("bet", side_bet.pays)],
            ranking=side_bet.ranking or self.ranking,
            wild=self.wild,
            pooled=True,
        )

    def _check_cards(self) -> None:
        if not self.streets:
            raise GameError("The PokerSheet deals no cards. Start its stages with a Street, such as Street(player=5).")
        own, dealers, community = self.dealt("player"), self.dealt("dealer", "dealer_up"), self.dealt("community")
        sides = {"player": own + community + (dealers if self.pooled else 0)}
        sides |= {"dealer": dealers + community} if self.has_showdown else {}
        for side, cards in sides.items():
            if cards < self.ranking.cards:
                raise GameError(
                    f"The {side} has {cards} cards for a hand of {self.ranking.cards}. Deal more, or rank fewer."
                )
            if cards > MOST_CARDS_IN_A_POKER_HAND:
                raise GameError(
                    f"This game is too large: the {side} has {cards} cards. The most is {MOST_CARDS_IN_A_POKER_HAND}."
                )
        if any(isinstance(stage, Draw) for stage in self.stages[:-1]):
            raise GameError("A Draw must be the last stage. A game that goes on after one is too large.")
        if self.draw and dealers + community:
            raise GameError(
                "A game with a Draw and also a dealer's hand or community cards is too large. Leave one out."
            )
        for side_bet in self.side_bets:
            if side_bet.player > own or side_bet.community > community or side_bet.dealer > dealers:
                raise GameError(f"The SideBet {side_bet.name!r} is on more cards than the game deals to those seats.")

    def _check_wagers(self) -> None:
        _check_distinct("A PokerSheet", "wagers", [wager.name for wager in self.wagers])
        if not any(wager.stake for wager in self.wagers):
            raise GameError("The PokerSheet has no Wager with a stake before the deal. Give the ante a stake of 1.")
        actions = [action for street in self.streets for action in street.actions if isinstance(action, Raise | Pull)]
        raised = set(map(self.wager_of, actions))
        for place, wager in enumerate(self.wagers):
            if not wager.stake and place not in raised:
                raise GameError(
                    f"Nothing is staked on {wager.name!r}. Give it a stake, or a Raise with on={wager.name!r}."
                )
            if wager.unqualified != "plays" and self.qualifier is None:
                raise GameError(
                    f"The Wager {wager.name!r} asks whether the dealer qualifies. Give the sheet a qualifier."
                )
            meets_a_dealer = wager.wins != 1 or wager.win_or_lose or wager.bad_beat
            if not self.has_showdown and (meets_a_dealer or not wager.pays):
                raise GameError(
                    f"There is no dealer's hand, so the Wager {wager.name!r} takes just its pays and its stake."
                )
        if not self.has_showdown and (self.qualifier is not None or self.ties != "push"):
            raise GameError("A qualifier and ties are for a dealer's hand. Deal him some cards, or leave them out.")
        if self.machine and (self.has_showdown or self.bonus):
            raise GameError("A machine pays by its paytable alone. Leave out the dealer's cards and the bonus.")

    def _check_hands(self) -> None:
        """Refuse a line, a qualifier or a need that names a hand which the ranking does not have."""
        tables = [self.bonus, *(table for wager in self.wagers for table in (wager.pays, wager.bad_beat))]
        lines = [line for table in tables for line, _ in lines_of(table)]
        for line in (line for line in lines if line.hand):
            hand_named(line.hand, self.ranking.order)
        needs = [action.needs for street in self.streets for action in street.actions if isinstance(action, Raise)]
        for least in (self.qualifier, *needs, *(line.at_least for line in lines)):
            if least is not None:
                self.ranking.least(least)
        for street in (street for street in self.streets if street.actions):
            if all(isinstance(action, Raise) and action.needs is not None for action in street.actions):
                raise GameError(
                    "Every action of a Street needs some hand. Add one that is always allowed, such as Fold()."
                )


def lines_of(pays: Pays) -> tuple[tuple[Line, Payout], ...]:
    """The pairs that a part keeps for a table of pays."""
    return cast(tuple[tuple[Line, Payout], ...], pays)


def _read_pays(pays: Pays) -> tuple[tuple[Line, Payout], ...]:
    try:
        pairs = list(dict(pays).items())
    except (TypeError, ValueError):
        raise GameError(f"{pays!r:.60} is no table of pays. Give a dict, like {{'flush': 6, 'straight': 4}}.") from None
    lines = tuple((line if isinstance(line, Line) else _line_named(line), payout) for line, payout in pairs)
    _check_distinct("A table of pays", "lines", [line.name for line, _ in lines])
    return lines


def _amount(what: str, value: object, least: int | None) -> Fraction | int:
    """A stake as an exact number. It is above 0, or else at `least` so much."""
    amount = None if isinstance(value, float) else parse_fraction(value)
    if amount is None or (amount <= 0 and amount != least):
        raise GameError(f"A {what} cannot be {value!r} antes. Give a whole number or a Fraction above 0.")
    return int(amount) if amount.denominator == 1 else amount


def _parts(what: str, parts: object, kind: Any, names: str) -> tuple[Any, ...]:
    if not isinstance(parts, list | tuple) or not all(isinstance(part, kind) for part in parts):
        raise GameError(f"{what} are {parts!r:.80}. Give a list of {names}.")
    return tuple(parts)


def _check_counts(part: object, *names: str) -> None:
    for name in names:
        if type(count := getattr(part, name)) is not int or count < 0:
            raise GameError(f"A {type(part).__name__}'s {name} is {count!r}. Give a number of cards.")


def _check_distinct(owner: str, what: str, names: Sequence[object]) -> None:
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise GameError(f"{owner} has {what} named {', '.join(map(repr, names))}. Give each its name as text.")
    plain = [plain_name(str(name)) for name in names]
    if repeated := [name for name in plain if plain.count(name) > 1]:
        raise GameError(f"{owner} has two {what} called {repeated[0]!r}. Give each its own name.")


def _check_word(what: str, word: object, allowed: Sequence[str]) -> None:
    if word not in allowed:
        raise GameError(f"{what} cannot be {word!r}. {suggestion(str(word), allowed)}")
