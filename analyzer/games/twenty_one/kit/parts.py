"""The parts of a rule sheet. Their defaults are the common game of blackjack."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from itertools import cycle, permutations

from analyzer.cards.card import SUIT_LETTERS, TEN, Card
from analyzer.cards.notation import parse_cards
from analyzer.games.twenty_one.hand import Hand
from analyzer.rules.options import OneOf
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_SPLIT_HANDS
from analyzer.support.numbers import parse_fraction

Payout = Fraction | int
#: No hand holds more cards than this without busting.
_MOST_CARDS = 21
ANY, NONE = "any", "none"
#: Whose natural counts.
NATURALS = ("both", "player", "none", "pay-only")
#: When a hand may be surrendered. An early surrender holds against the dealer's natural too, and "early-ten" is early
#: against a ten and late against an ace.
SURRENDERS = (NONE, "late", "early", "early-ten")
#: The totals that a rule may name: from 2,2 up.
_HARD_TOTALS = range(4, 22)


class Totals(OneOf):
    """A rule option that is `any`, `none`, or hard totals such as `9-11`."""

    def __init__(self, default: str, meaning: str, *, open_point: bool = False) -> None:
        super().__init__(default, [ANY, "9-11", "10-11", NONE], meaning, open_point=open_point)
        self.allowed = "any, none, or hard totals such as 9-11"

    def parse(self, value: object) -> str:
        if (totals := read_totals(value)) is None:
            raise self._refusal(value, f"Give {self.allowed}, from {_HARD_TOTALS[0]} to {_HARD_TOTALS[-1]}.")
        return totals


def read_totals(value: object) -> str | None:
    """Which hands may do something, spelt as `allows` takes it: "any", "none", "11" or "9-11". None if unreadable."""
    text = str(value).strip().lower()
    if text in (ANY, NONE):
        return text
    match = re.fullmatch(r"(?:hard )?([0-9]{1,2})(?: ?(?:[-\N{EN DASH}]|to|\.\.) ?([0-9]{1,2}))?", text)
    if not match:
        return None
    low, high = int(match[1]), int(match[2] or match[1])
    if low > high or low not in _HARD_TOTALS or high not in _HARD_TOTALS:
        return None
    return f"{low}-{high}" if low < high else str(low)


def allows(totals: str, hand: Hand, *, soft: bool = False) -> bool:
    """Whether a hand is one of `totals`, as `read_totals` spells them.

    A range is of hard totals. With `soft` it takes soft hands too, by their totals with the ace as 1.
    """
    if totals in (ANY, NONE):
        return totals == ANY
    low, _, high = totals.partition("-")
    return (soft or not hand.soft) and int(low) <= hand.total - 10 * hand.soft <= int(high or low)


class _Part:
    """A part of a rule sheet. It refuses a wrong value by name, which would otherwise be played as some other rule."""

    def _check(self, name: str, allowed: Collection[object]) -> None:
        value = getattr(self, name)
        if value not in allowed:
            listed = f"{allowed[0]} to {allowed[-1]}" if isinstance(allowed, range) else ", ".join(map(repr, allowed))
            raise GameError(f"{type(self).__name__}({name}=...) cannot be {value!r}. Give one of {listed}.")
        vars(self)[name] = next(each for each in allowed if each == value)  # 2.0 becomes 2.

    def _check_flags(self) -> None:
        for each in fields(self):  # type: ignore[arg-type]
            if each.type is bool:
                self._check(each.name, (False, True))

    def _read_payout(self) -> None:
        """Turn the field `pays` into an exact number."""
        pays = vars(self)["pays"]
        if (amount := pays if isinstance(pays, int | Fraction) else parse_fraction(pays)) is None:
            raise GameError(f"{type(self).__name__}(pays=...) cannot be {pays!r}. Give a payout, like 2 or '3:2'.")
        vars(self)["pays"] = amount

    def _read_totals(self, name: str) -> None:
        if (totals := read_totals(value := getattr(self, name))) is None:
            raise GameError(f"{type(self).__name__}({name}=...) cannot be {value!r}. Give 'any', 'none' or '9-11'.")
        vars(self)[name] = totals


@dataclass(frozen=True, kw_only=True)
class Dealer(_Part):
    """How the dealer is dealt to and plays. He always draws to 17."""

    hits_soft_17: bool = False
    #: How many of his first two cards the player sees. The first is the up card.
    shows: int = 1
    #: He gets his other cards face down before the player plays, and looks for a natural. If not, he gets them
    #: afterwards.
    peeks: bool = True
    wins_ties: bool = False
    #: A total of his, such as 22, that returns the stakes of all hands that are still waiting for it.
    pushes_on: int | None = None
    #: At this many cards he stops, and beats all but a natural unless he has bust.
    trick: int | None = None
    #: His natural takes no doubles or splits, even from a bust.
    takes_first_bet_only: bool = False

    def __post_init__(self) -> None:
        self._check_flags()
        self._check("shows", range(3))
        self._check("pushes_on", (None, *range(17, 27)))
        self._check("trick", (None, *range(3, 9)))


@dataclass(frozen=True)
class Natural(_Part):
    """21 on the first two cards."""

    name: str = "blackjack"
    pays: Payout = Fraction(3, 2)
    #: Whose natural beats any other 21: "both", "player" or "none". With "pay-only" nobody's does, but the player's is
    #: still paid as a natural when it wins, and `tie` is what it does against any 21.
    counts_for: str = "both"
    #: What it does against the dealer's: "push", "lose" or "win".
    tie: str = "push"
    #: The name of a paytable line for a tie of naturals, if that is to have its own.
    tie_line: str = ""
    #: Whether the player may draw to it, and so give up its payout.
    may_draw: bool = True
    after_split: bool = False

    def __post_init__(self) -> None:
        self._check_flags()
        self._read_payout()
        self._check("counts_for", NATURALS)
        self._check("tie", ("push", "lose", "win"))


@dataclass(frozen=True, kw_only=True)
class Draws(_Part):
    """When the player may hit and stand."""

    #: The lowest total on which the player may stand.
    stands_from: int = 0
    #: The 21s on which he must stand: "none", "hard" or "any".
    stops_on_21: str = "none"

    def __post_init__(self) -> None:
        self._check("stands_from", range(22))
        self._check("stops_on_21", ("none", "hard", "any"))


@dataclass(frozen=True, kw_only=True)
class Doubles(_Part):
    """When a hand may double, and what follows."""

    #: The hands that may double: "any", "none", or hard totals such as "9-11".
    on: str = "any"
    #: A soft hand may double if its total with the ace as 1 is among those.
    soft: bool = False
    #: The most cards that the hand may hold, or None for any number. Each double allows one more for the next.
    cards: int | None = 2
    times: int = 1
    #: What a double adds: the whole "stake", or the "first bet".
    adds: str = "stake"
    brings_card: bool = True
    #: Whether the hand may go on hitting afterwards.
    plays_on: bool = False
    after_split: bool = True
    #: The two-card hands for which the house puts up the double, given as for `on`.
    free_on: str = "none"
    #: Whether a doubled hand may be given up for half of its stake.
    rescue: bool = False

    def __post_init__(self) -> None:
        self._check_flags()
        self._read_totals("on")
        self._read_totals("free_on")
        self._check("cards", (None, *range(2, 9)))
        self._check("times", range(4))
        self._check("adds", ("stake", "first bet"))


@dataclass(frozen=True, kw_only=True)
class Splits(_Part):
    """When a pair, which is any two cards of equal value, may be split, and what follows."""

    #: The most hands that splitting may make.
    hands: int = 4
    resplit_aces: bool = False
    #: If not, split aces get one card each.
    aces_play_on: bool = False
    #: The cards of the pairs for which the house puts up the further stakes, such as "A 2 3".
    free: str = ""
    #: Under CDZ-, a hand that has lost a bonus by splitting is still played as if it could make it, in mixed suits.
    plays_for_bonuses: bool = True

    def __post_init__(self) -> None:
        self._check_flags()
        self._check("hands", range(1, MOST_SPLIT_HANDS + 1))
        parse_cards(self.free)

    @cached_property
    def free_values(self) -> frozenset[int]:
        return frozenset(card.value for card in parse_cards(self.free))


@dataclass(frozen=True)
class Surrender(_Part):
    """Giving up a hand that has not doubled, for half the bet."""

    #: One of `SURRENDERS`.
    when: str = "late"
    #: The most cards that the hand may hold, or None for any number.
    cards: int | None = 2
    after_split: bool = False

    def __post_init__(self) -> None:
        self._check_flags()
        self._check("when", SURRENDERS)
        self._check("cards", (None, *range(2, 9)))


@dataclass(frozen=True, kw_only=True)
class Insurance(_Part):
    """What is offered against an ace."""

    offered: bool = True
    #: A natural may take 1:1 at once.
    even_money: bool = False

    def __post_init__(self) -> None:
        self._check_flags()


@dataclass(frozen=True)
class Bonus(_Part):
    """A hand that has not bust, stops there, and is paid on its own line. It must meet every condition given."""

    name: str
    pays: Payout
    #: The fewest cards. With 0 the bonus is switched off, and keeps its line.
    cards: int | None = None
    total: int | None = None
    #: The hands that it can be, each in any order, such as ("6 7 8", "7 7 7"). T is any ten-valued card.
    made_of: Sequence[str] = ()
    #: The suit that the cards of `made_of` must have: "same" for any one, or "c", "d", "h" or "s".
    suit: str = ""
    after_split: bool = True
    #: What it pays on after a double: the whole "stake", the "first bet" with 1:1 on the rest, or "nothing".
    doubled: str = "stake"
    #: The dealer's hands that beat it: "nothing", his "natural", or his "trick" as well.
    beaten_by: str = "nothing"

    def __post_init__(self) -> None:
        vars(self)["made_of"] = (self.made_of,) if isinstance(self.made_of, str) else tuple(self.made_of)
        self._check_flags()
        self._read_payout()
        self._check("cards", (None, 0, *range(2, _MOST_CARDS + 1)))
        self._check("total", (None, *range(4, 22)))
        self._check("suit", ("", "same", *SUIT_LETTERS))
        self._check("doubled", ("stake", "first bet", "nothing"))
        self._check("beaten_by", ("nothing", "natural", "trick"))
        if not (self.made_of or (self.cards, self.total) != (None, None)) or (self.suit and not self.made_of):
            raise GameError(f"The Bonus {self.name!r} needs cards, total or made_of; and for a suit, made_of.")
        for cards in self.hands:
            if len(cards) < 2 or Hand.of(*cards).bust or any(card.suit or card.is_joker for card in cards):
                raise GameError(f"Each hand of the Bonus {self.name!r} must be two or more ranks that do not bust.")

    @cached_property
    def hands(self) -> list[tuple[Card, ...]]:
        return [parse_cards(hand) for hand in self.made_of]

    def is_made_by(self, hand: Hand, cards: Sequence[Card]) -> bool:
        """Whether a hand earns the bonus. `cards` are its cards, or empty if they cannot be one of `made_of`."""
        if self.cards == 0 or hand.size < (self.cards or 0) or self.total not in (None, hand.total):
            return False
        return not self.made_of or any(len(each) == len(cards) and self._begins(each, cards) for each in self.hands)

    def includes(self, other: "Bonus") -> bool:
        """Whether every hand that makes the other bonus makes this one too."""
        if 0 in (self.cards, other.cards) or (other.after_split and not self.after_split):
            return False
        if self.doubled == "nothing" and other.doubled != "nothing":
            return False
        if not other.made_of:
            return not self.made_of and (self.cards or 2) <= (other.cards or 2) and self.total in (None, other.total)
        # Try the other's hands in the least special suits that it allows.
        suits = {"": SUIT_LETTERS, "same": SUIT_LETTERS[0]}.get(other.suit, other.suit)
        hands = ([Card(card.rank, suit) for card, suit in zip(hand, cycle(suits))] for hand in other.hands)
        if other.suit == "same" and self.suit not in ("", "same"):
            return False
        return all(
            self.is_made_by(Hand.of(*cards), cards) and (self.made_of or not Hand.of(*cards).natural) for cards in hands
        )

    def may_be_made_from(self, cards: Sequence[Card]) -> bool:
        """Whether these cards are one of `made_of`, or part of one."""
        return any(self._begins(hand, cards) for hand in self.hands)

    def _begins(self, hand: Sequence[Card], cards: Sequence[Card]) -> bool:
        """Whether `cards` are some or all of `hand`, in any order, and in the suit that the bonus asks for."""
        orders = permutations(hand, len(cards))
        if not any(all(map(_is_as_wanted, cards, order)) for order in orders):
            return False
        if not self.suit:
            return True
        suits = {card.suit for card in cards}
        return len(suits) == 1 and "" not in suits and self.suit in ("same", *suits)


def _is_as_wanted(card: Card, wanted: Card) -> bool:
    return card.value == TEN if wanted.rank == TEN else card.rank == wanted.rank


def _special_cases_first(bonuses: Sequence[Bonus]) -> tuple[Bonus, ...]:
    """The bonuses in order, except that a special case goes before a wider bonus that would always take its place."""
    ordered: list[Bonus] = []
    for bonus in bonuses:
        wider = (at for at, each in enumerate(ordered) if each.includes(bonus) and not bonus.includes(each))
        ordered.insert(next(wider, len(ordered)), bonus)
    return tuple(ordered)


@dataclass(frozen=True, kw_only=True)
class RuleSheet(_Part):
    """All the rules of a game in which a dealer draws to 17."""

    dealer: Dealer = Dealer()
    natural: Natural = Natural()
    draws: Draws = Draws()
    doubles: Doubles = Doubles()
    splits: Splits = Splits()
    surrender: Surrender | None = None
    insurance: Insurance | None = None
    #: A hand is paid the first that it makes.
    bonuses: Sequence[Bonus] = ()
    #: The chart has a block for each number of cards, in place of hard and soft blocks.
    charts_by_cards: bool = False
    #: Paragraphs to add to the rules in words.
    remarks: Sequence[str] = ()

    def __post_init__(self) -> None:
        self._check_flags()
        vars(self)["remarks"] = (self.remarks,) if isinstance(self.remarks, str) else tuple(self.remarks)
        vars(self)["bonuses"] = (self.bonuses,) if isinstance(self.bonuses, Bonus) else tuple(self.bonuses)
        self._check_parts()
        vars(self)["bonuses"] = _special_cases_first(self.bonuses)
        if not self.dealer.shows and (self.insures or self.offers_even_money or self.surrenders == "early-ten"):
            raise GameError("Insurance, even money and early-ten surrender go by one up card. Give Dealer(shows=1).")

    def _check_parts(self) -> None:
        """Refuse a field that does not hold the kind of part that it is declared with."""
        for each in fields(self):
            value = getattr(self, each.name)
            parts, wanted = (value, Bonus) if each.name == "bonuses" else ([value], each.type)
            if each.name != "remarks" and not all(isinstance(part, wanted) for part in parts):  # type: ignore[arg-type]
                name = getattr(wanted, "__name__", each.name.capitalize())
                raise GameError(f"RuleSheet({each.name}=...) cannot be {value!r:.60}. Give {name}().")

    @property
    def insures(self) -> bool:
        return self.insurance is not None and self.insurance.offered

    @property
    def offers_even_money(self) -> bool:
        return self.insurance is not None and self.insurance.even_money and self.natural.counts_for != "none"

    @property
    def surrenders(self) -> str:
        """When the player may surrender: one of `SURRENDERS`."""
        return self.surrender.when if self.surrender else NONE

    @property
    def surrenders_later(self) -> Surrender | None:
        """The rule of surrender, if it lets a hand be given up after a hit."""
        return self.surrender if self.surrender and self.surrenders != NONE and self.surrender.cards != 2 else None

    def surrenders_early_against(self, up: Hand) -> bool:
        return self.surrenders == "early" or (self.surrenders == "early-ten" and up == Hand.of(Card(TEN)))

    @property
    def live_bonuses(self) -> list[Bonus]:
        """The bonuses that are not switched off."""
        return [bonus for bonus in self.bonuses if bonus.cards != 0]

    @property
    def has_free_stakes(self) -> bool:
        return self.doubles.free_on != "none" or bool(self.splits.free)
