"""The state table: a bet's rules unfolded into plain records, the house's play included.

A state is an index into the table. Every state comes after those that it leads to, and states that lead
to the same things are one.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import NamedTuple, TypeVar

from analyzer.cards.kinds import Partition
from analyzer.rules.roles import Roles
from analyzer.rules.steps import Pay, Situation

T = TypeVar("T", bound=Hashable)


# The first entries of every table's `pays` are the engine's own.
#: A line that contradicts what a peek showed. It never happens.
VOID = 0
#: Not a settlement, but a count of the hands that splitting adds to a round.
EXTRA_HAND = 1
#: In a split's `next`: where the hands that come of splitting again begin.
LATER_HANDS = 3

#: What some face-down cards may be: the kinds of each, in order.
Holdings = frozenset[tuple[int, ...]]


class DealState(NamedTuple):
    """A card is shown: dealt face up, or `turned` over. `next` has a state for each kind of card."""

    seat: str
    turned: bool
    next: tuple[int, ...]


class DealDownState(NamedTuple):
    """A card is dealt face down."""

    seat: str
    next: tuple[int]


class PeekState(NamedTuple):
    """A peek. `next` is the state where the cards are one of `finds`, then the state where they are not."""

    sought: str
    seat: str
    #: How many of the seat's face-down cards are looked at.
    cards: int
    finds: Holdings
    next: tuple[int, int]


class ChooseState(NamedTuple):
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
    #: How many cards the hand holds, where the rules count them.
    cards: int | None = None


class HandsState(NamedTuple):
    """Up to `most` hands start here."""

    most: int
    next: tuple[int]


class SplitState(NamedTuple):
    """A pair is split. `next` is the first hand, the second, the EXTRA_HAND ending, and then a hand for each kind."""

    #: The kinds of card that are split again.
    kinds: tuple[int, ...]
    most: int
    next: tuple[int, ...]
    #: The kinds of the first hand's card and the second's, if the rules know them.
    pair: tuple[int, ...]

    @property
    def starts(self) -> tuple[int, ...]:
        """The states at which its hands get their second cards."""
        return self.next[:2] + self.next[LATER_HANDS:]

    def start_of(self, kind: int) -> int:
        """That of the hand which a card that is split again makes."""
        return self.next[LATER_HANDS + self.kinds.index(kind)]


class TerminalState(NamedTuple):
    """The player is done. The house plays from state `house`, and `pays` maps its outcomes to settlements."""

    house: int
    pays: tuple[tuple[int, int], ...]
    next: tuple[int, ...] = ()

    @property
    def settlements(self) -> set[int]:
        return {pay for _, pay in self.pays} - {VOID}


class OutcomeState(NamedTuple):
    """The house is done."""

    name: str
    number: int
    next: tuple[int, ...] = ()


State = DealState | DealDownState | PeekState | ChooseState | HandsState | SplitState | TerminalState | OutcomeState

#: The outcome of a house that does not play, and that of one whose card contradicts a peek.
NO_PLAY, CONTRADICTED = 0, 1


@cache
def all_but(holdings: Holdings, kinds: int, cards: int) -> Holdings:
    return frozenset(product(range(kinds), repeat=cards)) - holdings


@cache
def after_turning(holdings: Holdings, kind: int) -> Holdings:
    """What the other cards may be, once the first is seen to be of this kind. Empty if it cannot be."""
    return frozenset(holding[1:] for holding in holdings if holding[0] == kind)


class Pools(NamedTuple):
    """Kinds that the solver counts together once the rules no longer tell them apart. `states/pools.py` finds them."""

    #: By kind: its pool. In most bets each kind has one to itself.
    of_kind: tuple[int, ...]
    members: tuple[tuple[int, ...], ...]
    #: The states from which a card may yet be told from another of its pool.
    suited: frozenset[int] = frozenset()

    @classmethod
    def apart(cls, kinds: int) -> "Pools":
        return cls(tuple(range(kinds)), tuple((kind,) for kind in range(kinds)))

    def add_up(self, by_kind: Sequence[int]) -> list[int]:
        return [sum(by_kind[kind] for kind in kinds) for kinds in self.members]

    def of_holdings(self, holdings: Holdings) -> Holdings:
        return frozenset(tuple(self.of_kind[kind] for kind in holding) for holding in holdings)

    def is_shared(self, kind: int) -> bool:
        return len(self.members[self.of_kind[kind]]) > 1


@dataclass(frozen=True, eq=False)
class StateTable:
    """The states of one bet. `pays` lists its settlements, which endings refer to by place."""

    kinds: Partition
    states: list[State]
    root: int
    pays: list[Pay]
    pools: Pools
    roles: Roles = field(default_factory=Roles)
    #: By kind: the most copies that a shoe may hold, if lines with more were left out. `states/copies.py` says when.
    most_copies: Mapping[int, int] = field(default_factory=dict)

    @property
    def has_decisions(self) -> bool:
        return any(isinstance(state, ChooseState) for state in self.states)

    def ending(self, state: int) -> TerminalState:
        ending = self.states[state]
        assert isinstance(ending, TerminalState)
        return ending

    def decision(self, state: int) -> ChooseState:
        decision = self.states[state]
        assert isinstance(decision, ChooseState)
        return decision

    def splitting(self, state: int) -> SplitState:
        splitting = self.states[state]
        assert isinstance(splitting, SplitState)
        return splitting

    def pair_pool(self, state: SplitState) -> int:
        return self.pools.of_kind[state.kinds[0]]

    def below(self, *starts: int) -> set[int]:
        """The states that `starts` lead to, themselves included, without entering the house's play."""
        found, pending = set(starts), list(starts)
        while pending:
            fresh = set(self.states[pending.pop()].next) - found
            found |= fresh
            pending += fresh
        return found


def known_result(table: StateTable, state: int, results: Mapping[int, T], memo: dict[int, T | None]) -> T | None:
    """The result that every outcome below a state of the house shares, or None while cards still matter."""
    if state in results:
        return results[state]
    if state not in memo:
        found = {known_result(table, child, results, memo) for child in set(table.states[state].next)}
        memo[state] = found.pop() if len(found) == 1 else None
    return memo[state]


def open_states(table: StateTable, house: int, results: Mapping[int, T]) -> frozenset[int]:
    """The states of the house's play at which its result is not yet known."""
    memo: dict[int, T | None] = {}
    known_result(table, house, results, memo)
    return frozenset(state for state, result in memo.items() if result is None)
