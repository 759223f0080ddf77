"""A bet and its paytable, and how people name a bet, a line and a payout: `main.blackjack=6:5`."""

import math
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from numbers import Rational

from analyzer.cards.card import Card
from analyzer.cards.deck import Deck
from analyzer.cards.kinds import Kinds, OwnKinds, Partition
from analyzer.cards.notation import format_cards, parse_cards
from analyzer.cards.shoe import Shoe
from analyzer.rules.steps import Pay, Step
from analyzer.rules.user_code import guarded
from analyzer.support.errors import GameError, RuleError, ShoeError, plain_name, suggestion
from analyzer.support.limits import MOST_PAYOUT
from analyzer.support.numbers import parse_fraction

#: By line: the net win for each unit staked on it.
Paytable = Mapping[str, Fraction | int]
#: A game's bets by name, the default one first.
Bets = Mapping[str, "Bet"]
#: The name that stands for the side bets as well as the game's own.
ALL_BETS = "all"


@dataclass(frozen=True)
class Bet:
    """A wager: its first step, what each line pays per unit staked, and the cards that it tells apart."""

    name: str
    title: str
    start: Step
    paytable: Paytable
    kinds: Kinds | OwnKinds = Kinds.VALUES
    #: What it wins on, in words.
    meaning: str = ""
    #: The cards that must show before it is made, as an ace must for insurance.
    given: tuple[Card, ...] = ()
    #: The game fills in the rest. First, the deck that it is played with.
    deck: Deck = field(default=Deck.STANDARD, repr=False)
    #: The most decks that it is dealt from.
    decks: float = field(default=math.inf, repr=False)
    #: Whether its steps come from user code, which is watched and checked as it runs.
    has_user_rules: bool = field(default=True, repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name and "." not in self.name and isinstance(self.title, str)):
            raise GameError(f"A bet starts with its name, which has no dot, and its title. {self.name!r} does not.")
        if not isinstance(self.start, Step):
            raise GameError(f"The bet {self.name!r} starts with {self.start!r}. Give it a step, such as Deal.")
        if not isinstance(self.kinds, Kinds | OwnKinds):
            raise GameError(
                f"The bet {self.name!r} has kinds={self.kinds!r}. Use Kinds.VALUES, RANKS or CARDS, or Kinds.by."
            )
        if not isinstance(self.paytable, Mapping) or not all(isinstance(line, str) for line in self.paytable):
            raise GameError(f"The bet {self.name!r} has no paytable. Give it a dict from each line's name to its pay.")
        vars(self)["paytable"] = {line: self._exact(line, pays) for line, pays in self.paytable.items()}
        vars(self)["given"] = parse_cards(self.given or ())

    def _exact(self, line: str, pays: object) -> Fraction | int:
        """A payout as an exact number. A Fraction stays the same object, which `option_named_by` relies on."""
        if isinstance(pays, int | Fraction):
            return pays
        # In code a float is often a quotient, like 2 / 3, whose decimal text is not what was meant.
        if (amount := parse_fraction(pays) if isinstance(pays, Rational | Decimal | str) else None) is None:
            way_out = "Use an int or a Fraction, or text such as '3:2'."
            raise GameError(f"The line {line!r} of the bet {self.name!r} pays {pays!r}. {way_out}")
        return amount

    @cached_property
    def partition(self) -> Partition:
        """The cards of its deck, sorted into the kinds that it tells apart."""
        with nullcontext() if isinstance(self.kinds, Kinds) else guarded(f"The kinds of the bet {self.name!r}"):
            return self.kinds.of(self.deck)

    @property
    def pays_for_one(self) -> bool:
        """Whether its paytable gives what comes back, the stake included, and not the net win."""
        return self.start.pays_for_one

    @property
    def least_payout(self) -> int:
        """What a line pays that loses the stake."""
        return 0 if self.pays_for_one else -1

    def net(self, pay: Pay) -> Fraction:
        """The player's net win from a settlement, in initial bets."""
        return pay.net(self.paytable) - (pay.stake if self.pays_for_one else 0)

    def line(self, written: str) -> str:
        """The paytable's own spelling of a line that a user has named."""
        for line in sorted(self.paytable, key=lambda line: line != written):
            if plain_name(line) == plain_name(written):
                return line
        raise RuleError(f"The bet {self.name} has no line {written!r}. {suggestion(written, self.paytable)}")

    def dealt_from(self, shoe: Shoe) -> Shoe:
        """The shoe as it is when the bet is made: without the cards that are `given`."""
        try:
            return shoe.without(self.given) if self.given else shoe
        except ShoeError:
            raise ShoeError(f"{self.title} needs {format_cards(self.given)} to show, and the shoe has none.") from None

    @property
    def assumptions(self) -> tuple[str, ...]:
        note = f"{self.title} is valued per unit of its own stake, once {format_cards(self.given)} shows."
        return (*([note] if self.given else []), *self.partition.stand_ins())


def line_key(bet: str, line: str) -> str:
    """The name of the rule that sets what a line pays: BET.LINE."""
    return f"{bet}.{line}"


def checked_bets(game_class: str, own: Sequence[Bet], side: Sequence[Bet]) -> dict[str, Bet]:
    """By name: what a game's `bets` and `side_bets` returned, once it is known to be lists of distinct bets."""
    for listed in (own, side):
        if not isinstance(listed, Sequence) or not all(isinstance(bet, Bet) for bet in listed):
            raise GameError(f"{game_class} gives {str(listed)[:200]} for its bets. Return a list of Bet.")
    if not own:
        raise GameError(f"{game_class}.bets() is empty. Return at least one Bet.")
    names = [ALL_BETS, *(plain_name(bet.name) for bet in (*own, *side))]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise GameError(f"{game_class} has a bet whose name, {repeated[0]!r}, is taken. Give each bet its own.")
    return {bet.name: bet for bet in (*own, *side)}


def parse_payout(key: str, value: object, bet: Bet | None = None) -> Fraction:
    amount, least = parse_fraction(value), bet.least_payout if bet else -1
    if amount is None or not least <= amount <= MOST_PAYOUT:
        what, like = ("pay for 1", "9 or 4.5") if bet and bet.pays_for_one else ("net win", "3/2, 3:2 or 1.5")
        raise RuleError(
            f"{key} cannot pay '{value}'. Give the {what} from {least} (a loss) to {MOST_PAYOUT:,}, like {like}."
        )
    return amount


def is_payout(name: str) -> bool:
    """Whether a rule's name is that of a paytable's line, BET.LINE, and not of an option."""
    return "." in name


def read_payout(game_name: str, bets: Bets, name: str, value: object) -> tuple[str, Fraction]:
    """A user's BET.LINE and its payout, as the rule's exact name and a Fraction."""
    bet_name, _, written = name.partition(".")
    bet = find_bet(game_name, bets, bet_name)
    key = payout_key(bets, bet, bet.line(written))
    return key, parse_payout(key, value, bet)


def find_bet(game_name: str, bets: Bets, name: str | None) -> Bet:
    """The bet that a user has named. None means the default bet, and so does "main" if no bet is called that."""
    if name is None or (isinstance(name, str) and name in bets):
        return bets[name or next(iter(bets))]
    known = next((known for known in bets if plain_name(known) == plain_name(str(name))), None)
    if known is None and name != "main":
        raise RuleError(f"{game_name} has no bet {name!r}. {suggestion(str(name), bets)}")
    return bets[known or next(iter(bets))]


def payout_key(bets: Bets, bet: Bet, line: str) -> str:
    """The name of the rule that sets a bet's line.

    A wager that is made during the default bet, such as insurance, shares that bet's lines and their rules.
    """
    default = next(iter(bets.values()))
    return line_key(default.name if bet.given and line in default.paytable else bet.name, line)


def payouts(bets: Bets) -> dict[str, Fraction | int]:
    """What every line pays, by the rule that sets it."""
    return {payout_key(bets, bet, line): pays for bet in bets.values() for line, pays in bet.paytable.items()}
