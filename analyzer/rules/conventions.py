"""How people chart, log and speak of a game. None of this changes a figure."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from analyzer.cards.card import Card
from analyzer.rules.bet import Bet
from analyzer.rules.roles import ActionRole, LineRole
from analyzer.rules.steps import Pay

#: Indices into `Conventions.sides`.
PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE = range(3)
_SIDE_OF_LINE = {LineRole.PLAYER_WINS: PLAYER_SIDE, LineRole.HOUSE_WINS: HOUSE_SIDE, LineRole.TIE: NEITHER_SIDE}


def side_of(net: float | Fraction) -> int:
    """Who has won a round with this net result for the player, as an index into `Conventions.sides`."""
    if net == 0:
        return NEITHER_SIDE
    return PLAYER_SIDE if net > 0 else HOUSE_SIDE


class Reference(NamedTuple):
    """A table of fixed play to print with a game's chart."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Term(NamedTuple):
    """A word of the shorthand in which players write a table, such as H17, and the rules that it sets."""

    word: str
    rules: Mapping[str, object]
    #: Other ways to write it. Case, spaces and hyphens are free in all of them.
    spellings: Sequence[str] = ()
    #: It is written only where the game's default is something else.
    goes_without_saying: bool = False


class Total(NamedTuple):
    """A hand that is named by its total, such as "soft 18", with some cards that make it, the fewest first."""

    name: str
    examples: Sequence[Sequence[Card]]


class ShownSymbol(NamedTuple):
    """A chart's symbol as a reader sees it: in plain text, and in the lines of a cell on a page."""

    text: str
    lines: tuple[str, ...]


class TwoTotals(NamedTuple):
    """Where a final hand goes in a table by two totals, such as Player's and Banker's in baccarat."""

    axes: tuple[str, str]
    row: str
    column: str


class FinalName(NamedTuple):
    """How one of the house's final hands is listed: its name, its sort key, and any place in a table of two totals.

    The chances of hands with the same name are added up.
    """

    name: str
    order: tuple[float | str, ...]
    place: TwoTotals | None = None


class HasBets(Protocol):
    def bets(self) -> Sequence[Bet]: ...


G = TypeVar("G", bound=HasBets, covariant=True)


class Conventions(Generic[G]):
    """The defaults, which serve any game. A game with its own names a subclass as its `conventions`."""

    #: The order of a chart's blocks. Blocks that are not listed come first.
    block_order: Sequence[str] = ()
    #: Blocks that other people's charts seldom have, such as hands after a double. In a chart that is read, only a
    #: table with the block's own title fills one.
    special_blocks: Sequence[str] = ()
    #: Moves that a table may not allow, so that a chart always says what to do instead.
    restricted_moves: Sequence[str] = ()
    #: Its charts' labels and moves may be any words, so the reader first looks for the grids that we write for it.
    has_own_names = True
    #: What a chart's rows and columns stand for.
    chart_axes = ("", "")
    #: What the letters of `references` tell a hand to do, which gives them their colours.
    reference_letters: Mapping[str, ActionRole] = {"D": ActionRole.HIT, "S": ActionRole.STAND}
    #: Who can win a round: the player, the house, and neither.
    sides = ("player", "dealer", "push")
    #: The words that players write a table in. One whose rules the game lacks is refused.
    shorthand: Sequence[Term] = ()

    def __init__(self, game: G) -> None:
        self.game = game

    # For charts.

    def symbol(self, plan: Sequence[str]) -> str | None:
        """How a chart writes a cell's moves, or None to have it made from their first letters."""
        return None

    def read_symbol(self, symbol: str) -> Sequence[str] | None:
        """The moves of a symbol (in lower case) that is this game's own, or None for the usual reading."""
        return None

    def shown_symbol(self, symbol: str) -> ShownSymbol:
        """How a symbol is printed."""
        return ShownSymbol(symbol, (symbol,))

    def rule_in_words(self, name: str, value: object) -> str | None:
        """An option's value in a few words, or None to have them made from the option's meaning.

        Empty words leave a value that goes without saying out of the line of rules.
        """
        return None

    def legend(self) -> Mapping[str, str]:
        """What the chart's symbols mean, where that is more than a list of moves."""
        return {}

    def references(self) -> Sequence[Reference]:
        """Tables of fixed play that belong on the game's chart."""
        return ()

    # For explanations.

    def holding(self, seat: str, cards: Mapping[str, Sequence[Card]], actions: Sequence[str]) -> str:
        """What a seat holds, in a word or two ("soft 18"), given the cards that show and the actions so far."""
        return ""

    def read_total(self, text: str, *, may_be_a_card: bool) -> Total | None:
        """The total that is given in place of the player's cards, or None. If `may_be_a_card`, 10 is the card."""
        return None

    def moves_in_words(self, moves: Sequence[str]) -> str:
        """Some moves that are made in a row, as one would say them at the table."""
        return " and ".join(moves)

    def play_in_words(self, moves: Sequence[str]) -> str:
        """The same for a player at the table, with any stake that goes with the moves."""
        return self.moves_in_words(moves)

    # For the house's table.

    def final_name(self, hand: Any) -> FinalName:
        """How to list `hand`, an outcome of the house's rules. By default it is sorted by the first number in it."""
        number = re.search(r"\d+", str(hand))
        return FinalName(str(hand), (int(number[0]) if number else math.inf, str(hand)))

    def house_holding(self, cards: Mapping[str, Sequence[Card]]) -> str:
        """The house's hand so far, in words. All the cards that lead to the same further play get the same words."""
        return ""

    # For logs.

    def total(self, cards: Sequence[Card]) -> int | None:
        """A hand's total, in a game that the higher total wins and whose logs give totals. Otherwise None."""
        return None

    def logged_totals(self, cards: Sequence[Card]) -> Collection[int]:
        """What a log may give as the total of these cards. It is empty in a game that has no totals."""
        total = self.total(cards)
        return () if total is None else (total,)

    def winners_by_totals(self, player: int, house: int) -> Collection[str]:
        """Which of `sides` can win one hand that ends on these totals. None can if they are impossible."""
        return [self.sides[side_of(player - house)]]

    def winner(self, pay: Pay, net: Fraction) -> str:
        """Which of `sides` a log would name for this settlement."""
        named = (self._sides_of_lines[line] for line, _ in pay.parts if line in self._sides_of_lines)
        return self.sides[next(named, side_of(net))]

    def drawing_rule(self, seat: str, cards: Mapping[str, Sequence[Card]]) -> str:
        """The sentence of the rules that says whether a seat takes a card, when it holds these."""
        return ""

    # For test vectors.

    def telling_deals(self) -> Iterable[Mapping[str, Sequence[Card]]]:
        """Deals, as cards by seat, that test the drawing rules. With none, every card is tried at every state."""
        return ()

    @cached_property
    def _sides_of_lines(self) -> dict[str, int]:
        roles = {line: LineRole.declared_by(line) for bet in self.game.bets() for line in bet.paytable}
        return {line: _SIDE_OF_LINE[role] for line, role in roles.items() if role in _SIDE_OF_LINE}
