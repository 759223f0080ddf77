"""The state table: a bet's rules unfolded into plain records, the house's play included.

A state is an index into the table. Every state comes after those that it leads to, and states that lead
to the same things are one.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from analyzer.cards.card import Kinds
from analyzer.rules.roles import Roles, SeatRole
from analyzer.rules.steps import Pay, Situation

T = TypeVar("T", bound=Hashable)

#: The seat that is each player's own. Every other is shared.
PLAYER = SeatRole.PLAYER.value

# The first entries of every table's `pays` are the engine's own.
#: A line that contradicts what a peek showed. It never happens.
VOID = 0
#: Not a settlement, but a count of the hands that splitting adds to a round.
EXTRA_HAND = 1


class Draw(NamedTuple):
    """A card is shown: dealt face up, or `turned` over. `next` has a state for each kind of card."""

    seat: str
    turned: bool
    next: tuple[int, ...]


class Hide(NamedTuple):
    """A card is dealt face down."""

    seat: str
    next: tuple[int]


class Look(NamedTuple):
    """A peek. `next` is the state where the card is of one of `kinds`, then the state where it is not."""

    sought: str
    seat: str
    kinds: frozenset[int]
    next: tuple[int, int]


class Decision(NamedTuple):
    """The player's choice. An offer's actions are to decline and to accept, in that order."""

    situation: Situation
    actions: tuple[str, ...]
    moves: tuple[str, ...]
    next: tuple[int, ...]
    #: For each action, the state whose value ranks it.
    judged_by: tuple[int, ...]
    like: int | None = None
    offer: bool = False
    #: The ending that settles an offered side wager on its own.
    wager: int | None = None


class Fork(NamedTuple):
    """Up to `most` hands start here."""

    most: int
    next: tuple[int]


class Splitting(NamedTuple):
    """A pair of `kind` is split. `next` is the first hand, any other hand, and the EXTRA_HAND ending."""

    kind: int
    most: int
    next: tuple[int, int, int]


class Ending(NamedTuple):
    """The player is done. The house plays from state `house`, and `pays` maps its outcomes to settlements."""

    house: int
    pays: tuple[tuple[int, int], ...]
    next: tuple[int, ...] = ()

    @property
    def settlements(self) -> set[int]:
        return {pay for _, pay in self.pays} - {VOID}


class Outcome(NamedTuple):
    """The house is done."""

    name: str
    number: int
    next: tuple[int, ...] = ()


State = Draw | Hide | Look | Decision | Fork | Splitting | Ending | Outcome

#: The outcome of a house that does not play, and that of one whose card contradicts a peek.
NO_PLAY, CONTRADICTED = 0, 1


#: The move that turns an offer down.
DECLINE = "decline"


@dataclass(frozen=True, eq=False)
class Table:
    """The states of one bet. `pays` lists its settlements, which endings refer to by place."""

    kinds: Kinds
    states: list[State]
    root: int
    pays: list[Pay]
    roles: Roles = field(default_factory=Roles)

    def ending(self, state: int) -> Ending:
        ending = self.states[state]
        assert isinstance(ending, Ending)
        return ending

    def decision(self, state: int) -> Decision:
        decision = self.states[state]
        assert isinstance(decision, Decision)
        return decision

    def below(self, *starts: int) -> set[int]:
        """The states that `starts` lead to, themselves included, without entering the house's play."""
        found, pending = set(starts), list(starts)
        while pending:
            fresh = set(self.states[pending.pop()].next) - found
            found |= fresh
            pending += fresh
        return found


def known_result(table: Table, state: int, results: Mapping[int, T], memo: dict[int, T | None]) -> T | None:
    """The result that every outcome below a state of the house shares, or None while cards still matter."""
    if state in results:
        return results[state]
    if state not in memo:
        found = {known_result(table, child, results, memo) for child in set(table.states[state].next)}
        memo[state] = found.pop() if len(found) == 1 else None
    return memo[state]
