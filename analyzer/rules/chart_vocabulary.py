"""What the chart reader must be told about a family of games.

That is how people write its hands and moves, and which plays go without saying. Each protocol is met by a module that
has its names, as in games/twenty_one/charts/. Every label comes in lower case, with single spaces and plain dashes.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation

#: The kinds of hand that a `Situation` tells apart, as a layout's file names them.
HARD, SOFT, PAIR = "hard", "soft", "pair"
#: For every role: the game's name for that move, or the usual one if it has no such move.
MoveNames = Mapping[ActionRole, str]


class Holding(NamedTuple):
    """A hard or soft total, or a pair of one value."""

    kind: str
    number: int

    @classmethod
    def at(cls, cell: Situation) -> "Holding | None":
        """The hand that a cell is for, or None in a game that is not charted by totals."""
        if cell.pair is not None:
            return cls(PAIR, cell.pair)
        if cell.total is None:
            return None
        return cls(SOFT if cell.soft else HARD, cell.total)


class Stated(NamedTuple):
    """What a chart says around a cell that it leaves out."""

    #: By total, or by a pair's card: the moves for the same kind of hand, in the cell's block and column.
    column: Mapping[int, tuple[str, ...]]
    has_pairs: bool
    has_doubles: bool


class Assumption(NamedTuple):
    """A play that the reader takes for granted."""

    moves: tuple[str, ...]
    #: The sentence that tells the user.
    note: str


class HandSpellings(Protocol):
    """How people label hands and up cards. A kicker is the card beside the ace of a soft hand."""

    #: Labels of each kind, for a message.
    EXAMPLES: str
    #: By its first letter: each kind of hand.
    KINDS_BY_INITIAL: Mapping[str, str]
    LOWEST_SOFT: int
    HIGHEST_TOTAL: int

    def card_value(self, label: str) -> int | None:
        """The value of the one card that a label names, from 1 (ace) to 10. None for any other label."""

    def kind_named(self, heading: str) -> str | None:
        """HARD, SOFT or PAIR, if a heading names just one of them."""

    def holdings(self, label: str, kind: str | None) -> list[Holding]:
        """What a row's label stands for, under a heading of this kind. Empty if it is no such label."""

    def holding_of_row(self, block: str, row: str) -> Holding | None:
        """What a game's own row is for, where its situations give only their labels."""

    def total_of(self, holding: Holding) -> int: ...

    def is_soft(self, holding: Holding) -> bool: ...

    def pairs_making(self, holding: Holding) -> list[int]:
        """The cards of the pairs that have this total."""

    def hand_of(self, cards: Iterable[str]) -> str | None:
        """The label of a hand that is given by its cards."""

    def hands_by_cards(self, labels: Iterable[str]) -> dict[str, str]:
        """If a chart's labels are hands of two cards, like 5,6: the usual label for each. Otherwise empty."""

    def soft_by_kicker(self, label: str) -> str:
        """A soft hand's label by its total, from one by its kicker: "7" gives "18"."""

    def soft_by_low_total(self, label: str) -> str:
        """A soft hand's label by its total, from one that counts the ace as 1: "8" gives "18"."""

    def pair_by_total(self, label: str, soft: bool) -> str:
        """A pair's label by its card, from one by its total: "16" gives "8". A `soft` pair is aces."""

    def are_kickers(self, labels: Collection[str], numbers: Collection[int]) -> bool:
        """Whether these labels of soft hands, which hold these numbers, must be the cards beside their aces."""

    def are_totals_of_pairs(self, labels: Collection[str]) -> bool:
        """Whether these labels of pairs must be their totals, and not their cards."""

    def is_no_decision(self, label: str) -> bool:
        """Whether the label names a hand that is over, such as a bust."""

    def unused_places(self, labels: Collection[str]) -> Collection[str]:
        """The labels that stand for no hand in a chart with these rows, and only pad an array."""


class MoveSpellings(Protocol):
    """How people write moves."""

    #: What people write for each move.
    WORDS: Mapping[ActionRole, Sequence[str]]
    #: The letters that are not a move's first.
    LETTERS: Mapping[ActionRole, str]
    #: Moves that have no fallback, since every hand may make them.
    NEVER_REFUSED: Collection[ActionRole]
    #: What people write for "no", besides the words that serve in any game.
    REFUSALS: Sequence[str]

    def as_symbol(self, phrase: str) -> str | None:
        """A sentence about what to do, cut down to its moves. None if that would change its meaning."""


class UsualPlays(Protocol):
    """The plays that go without saying, so that charts leave them out."""

    #: Hard totals on which any sensible chart mostly hits, and mostly stands.
    LOW_TOTALS: range
    HIGH_TOTALS: range

    def fallback(self, move: str, holding: Holding, names: MoveNames) -> Assumption | None:
        """What a hand does if it may not make the last move of its cell."""

    def unstated(self, holding: Holding, stated: Stated, names: MoveNames) -> Assumption | None:
        """The one sensible play for a hand that a chart leaves out, if there is one."""

    def is_seldom_asked(self, holding: Holding) -> bool:
        """Whether a table of values may well have none for this hand."""

    def is_missed_if_ignored(self, holding: Holding) -> bool:
        """Whether to tell the user when the rules have no use for his row for this hand."""

    def is_often_surrendered(self, cell: Situation) -> bool:
        """Whether published charts surrender this cell, under rules that allow it."""


class ChartVocabulary(NamedTuple):
    hands: HandSpellings
    moves: MoveSpellings
    plays: UsualPlays
