"""The vocabulary of a game's logs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from analyzer.cards.card import Card
from analyzer.rules.roles import ActionRole


class Counted(Protocol):
    """A hand as its game counts it. `str` gives it in words."""

    @property
    def total(self) -> int: ...


@dataclass(frozen=True, eq=False)
class LogWords:
    """The words that `verify` knows in a log, all in lower case.

    An action or a seat is keyed by its role, or by its usual name where it has none. A game's own names for things are
    understood without being listed.
    """

    #: A log may name any of these. One that the rules lack is a fault, where a word that is no action is unreadable.
    actions: Mapping[str, Sequence[str]]
    #: Words that mean an action only in a game that has it.
    actions_if_offered: Mapping[str, Sequence[str]]
    #: Words in a list of actions that stand for none.
    no_action: Sequence[str]
    #: A pattern of two words that are read as one, with a group for each.
    compound_actions: str
    #: A word, such as DD, that means one double, unless the game allows two in a row.
    double_or_two: str

    #: In a result: the words for the player, the house, a win, a loss and a tie.
    player: Sequence[str]
    house: Sequence[str]
    wins: Sequence[str]
    losses: Sequence[str]
    ties: Sequence[str]
    #: Results that name the action that ended the round.
    endings: Mapping[ActionRole, Sequence[str]]
    #: Results that simulators use for different sides.
    unsure: Sequence[str]

    #: A pattern for what a header calls each seat.
    seat_headers: Mapping[str, str]
    #: What the house's seat may be called where a column is named for it.
    house_fields: Sequence[str]
    #: For a column that says whether an action was taken: patterns for a header that names it, and that mentions it.
    action_headers: Mapping[ActionRole, tuple[str, str]]

    #: How to count a hand in a game that has a hit, and no `total` of its own.
    count: Callable[[Sequence[Card]], Counted]
    #: Whether a log's totals for the player and the house are those that ended its rounds, not those decided on.
    are_final_totals: Callable[[Sequence[int], Sequence[int]], bool]
