"""The state table: a bet's rules unfolded into plain records, one for each distinct point of a round.

The words that the whole engine uses:

- A *kind* is a set of cards that the rules play alike, such as all the ten-valued ones. Kinds are numbered from 0.
- A *state* is referred to by its number, which is its index in the table. Two points of a round that go on in the same
  way are one state. Every state comes after all those that it leads to, so the numbers are a topological order.
- A *line* of play is one path through the table.
- The *house* is whoever plays once the player is done: the dealer, or baccarat's banker. Its play is in the table too,
  and ends in an *outcome*, such as 19 or bust. In a bet with no decisions, the whole round is the house's play. The
  solver and its kernels say "dealer" for the house, as in the field's term *dealer polynomial*.
- A *terminal state* ends the player's hand. It says where the house starts, and how each outcome is settled.
- A *settlement* is a `Pay`: stakes on lines of the paytable. Its number is its index in the table's `pays`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import NamedTuple, TypeGuard, TypeVar

from analyzer.cards.card import Card
from analyzer.cards.kinds import Partition
from analyzer.rules.roles import Roles
from analyzer.rules.steps import Pay, Situation

# The first two settlements of every table are the engine's own.
#: Settles a line whose cards contradict what a peek showed. No real round takes such a line.
VOID = 0
#: Pays nothing, but is reached once for each hand that splitting adds to a round, so that those can be counted.
EXTRA_HAND = 1

# The first two states of every table are outcomes.
#: That of a house that need not play, and that of a house whose card contradicts a peek.
NO_PLAY, CONTRADICTED = 0, 1

#: The index in `SplitState.next` from which the hands that come of resplitting are listed.
LATER_HANDS = 3

#: What some face-down cards may be. Each holding gives a kind for each card, in the order dealt.
Holdings = frozenset[tuple[int, ...]]


class DealState(NamedTuple):
    """A card is shown: dealt face up, or `turned` over. `next` has a state for each kind of card."""

    seat: str
    turned: bool
    next: tuple[int, ...]


class DealDownState(NamedTuple):
    """A card is dealt face down. Play does not branch on it until it is turned."""

    seat: str
    next: tuple[int]


class PeekState(NamedTuple):
    """The house looks at face-down cards. `next` is the state if they are one of `finds`, then the state if not."""

    #: What it looks for, in words, such as "blackjack".
    sought: str
    seat: str
    #: How many of the seat's face-down cards are looked at.
    cards: int
    finds: Holdings
    next: tuple[int, int]


class ChooseState(NamedTuple):
    """The player chooses. `next` has a state for each action. An offer's actions are to decline, then to accept."""

    situation: Situation
    actions: tuple[str, ...]
    #: What a chart calls each action.
    moves: tuple[str, ...]
    next: tuple[int, ...]
    #: For each action, the state whose value ranks it: the one that it leads to, unless `like` has that action too.
    judged_by: tuple[int, ...]
    #: The choice that the same cards have as an ordinary hand, if this one is a pair or a split hand.
    like: int | None = None
    offer: bool = False
    #: For an offer of a side wager, such as insurance: the terminal state that settles the wager on its own.
    wager: int | None = None
    #: How many cards the hand holds, where the rules count them.
    cards: int | None = None


class HandsState(NamedTuple):
    """Up to `most` hands start here, each from the one state in `next`, and are played against one house."""

    most: int
    next: tuple[int]


class SplitState(NamedTuple):
    """A pair is split, into at most `most` hands.

    `next` holds the first hand's start, the second's, the terminal state that pays EXTRA_HAND, and then, for each of
    `kinds`, the start of the hand that is made by resplitting a card of that kind.
    """

    #: The kinds of card that are resplit when one is a hand's second card.
    kinds: tuple[int, ...]
    most: int
    next: tuple[int, ...]
    #: The kinds of the first hand's card and the second's. It is empty if the rules do not know them.
    pair: tuple[int, ...]

    @property
    def starts(self) -> tuple[int, ...]:
        """The states at which the split's hands get their second cards."""
        return self.next[:2] + self.next[LATER_HANDS:]

    def start_of(self, kind: int) -> int:
        """The first state of the hand that is made by resplitting a card of this kind."""
        return self.next[LATER_HANDS + self.kinds.index(kind)]


class TerminalState(NamedTuple):
    """The player's hand is over, and the house plays from the state `house`."""

    house: int
    #: Each outcome that the house can reach, with the settlement that the hand then gets.
    pays: tuple[tuple[int, int], ...]
    next: tuple[int, ...] = ()

    @property
    def settlements(self) -> set[int]:
        """The settlements that the hand can really get. If there is just one, the house need not play."""
        return {pay for _, pay in self.pays} - {VOID}


class OutcomeState(NamedTuple):
    """The house's play is over."""

    name: str
    #: Keeps apart two outcomes that have the same name.
    number: int
    next: tuple[int, ...] = ()


State = DealState | DealDownState | PeekState | ChooseState | HandsState | SplitState | TerminalState | OutcomeState
S = TypeVar("S", bound=State)
T = TypeVar("T")


def takes_a_card(state: State) -> TypeGuard[DealState | DealDownState]:
    """Whether a card leaves the shoe at this state. One that is turned has left it already."""
    return isinstance(state, DealDownState) or (isinstance(state, DealState) and not state.turned)


def onward(state: State) -> set[int]:
    """The states that can come next in a round. Unlike `next`, it goes on from a hand's end to the house's play."""
    return {state.house} if isinstance(state, TerminalState) else set(state.next)


def in_playing_order(pending: dict[int, T]) -> Iterator[tuple[int, T]]:
    """For a forward pass: take each state out of `pending`, with its value, after all the states that lead to it.

    The caller may add the states that follow as it goes.
    """
    while pending:
        number = max(pending)
        yield number, pending.pop(number)


@cache
def all_but(holdings: Holdings, kinds: int, cards: int) -> Holdings:
    """Every other holding of so many cards, in a bet with so many kinds."""
    return frozenset(product(range(kinds), repeat=cards)) - holdings


@cache
def after_turning(holdings: Holdings, kind: int) -> Holdings:
    """What the other cards may be, once the first is seen to be of this kind. Empty if it cannot be."""
    return frozenset(holding[1:] for holding in holdings if holding[0] == kind)


class Pools(NamedTuple):
    """Groups of kinds that the solver counts as one once the rules stop telling them apart, such as the four sevens.

    In most bets each kind has a pool to itself. `states/pools.py` finds the pools.
    """

    #: By kind: its pool.
    of_kind: tuple[int, ...]
    #: By pool: its kinds.
    members: tuple[tuple[int, ...], ...]
    #: The suit-dependent states: those from which a card may yet be told from another of its pool.
    suited: frozenset[int] = frozenset()

    @classmethod
    def apart(cls, kinds: int) -> "Pools":
        """A pool for each of so many kinds."""
        return cls(tuple(range(kinds)), tuple((kind,) for kind in range(kinds)))

    def add_up(self, by_kind: Sequence[int]) -> list[int]:
        """Counts of cards by pool, from counts by kind."""
        if len(self.members) == len(by_kind):
            return list(by_kind)
        return [sum(by_kind[kind] for kind in kinds) for kinds in self.members]

    def of_holdings(self, holdings: Holdings) -> Holdings:
        """The same holdings, with each kind replaced by its pool."""
        return frozenset(tuple(self.of_kind[kind] for kind in holding) for holding in holdings)

    def is_shared(self, kind: int) -> bool:
        """Whether this kind's pool has other kinds in it."""
        return len(self.members[self.of_kind[kind]]) > 1


@dataclass(frozen=True, eq=False)
class StateTable:
    """All the states of one bet. It depends neither on the shoe nor on the amounts in the paytable."""

    kinds: Partition
    states: list[State]
    #: The state in which a round begins.
    root: int
    #: The settlements, which terminal states refer to by index.
    pays: list[Pay]
    pools: Pools
    roles: Roles = field(default_factory=Roles)
    #: By kind: the most copies that a shoe may hold, if lines with more were left out. `states/copies.py` says when.
    most_copies: Mapping[int, int] = field(default_factory=dict)

    @property
    def has_decisions(self) -> bool:
        return any(isinstance(state, ChooseState) for state in self.states)

    @property
    def seats(self) -> list[str]:
        """The seats that are ever dealt a card, in alphabetical order."""
        return sorted(self.seats_dealt_at(range(len(self.states))))

    @property
    def most_hands(self) -> int:
        """The most hands that a pair may be split to, or 0 if there is no split."""
        return max((state.most for state in self.states_of(SplitState)), default=0)

    @property
    def peeked_cards(self) -> int:
        """The most cards that one peek looks at, or 0 if there is no peek."""
        return max((state.cards for state in self.states_of(PeekState)), default=0)

    def seats_dealt_at(self, numbers: Iterable[int]) -> set[str]:
        """The seats that get a card at any of these states."""
        states = map(self.states.__getitem__, numbers)
        return {state.seat for state in states if isinstance(state, DealState | DealDownState)}

    def states_of(self, state_class: type[S]) -> list[S]:
        """Every state of one class, in the table's order."""
        return [state for state in self.states if isinstance(state, state_class)]

    def terminal_state(self, number: int) -> TerminalState:
        return self._state_of(TerminalState, number)

    def choose_state(self, number: int) -> ChooseState:
        return self._state_of(ChooseState, number)

    def split_state(self, number: int) -> SplitState:
        return self._state_of(SplitState, number)

    def _state_of(self, state_class: type[S], number: int) -> S:
        state = self.states[number]
        assert isinstance(state, state_class)
        return state

    def pair_pool(self, state: SplitState) -> int:
        """The pool of the cards that are split."""
        return self.pools.of_kind[state.kinds[0]]

    def next_by_pool(self, state: DealState) -> list[int]:
        """Where a card of each pool leads, in the house's play. The house never tells apart the kinds of a pool."""
        return [state.next[kinds[0]] for kinds in self.pools.members]

    def pooled_card(self, kind: int) -> Card:
        """The card to show for a kind where only its pool matters. It has no suit if it shares its pool."""
        card = self.kinds.cards[kind]
        return Card(card.rank) if self.pools.is_shared(kind) else card

    def past_face_down(self, number: int) -> int:
        """The first state, from this one on, that does not deal a card face down."""
        state = self.states[number]
        return self.past_face_down(state.next[0]) if isinstance(state, DealDownState) else number

    def most_on_a_line(self, counts: Callable[[State], bool], *, with_house: bool) -> int:
        """The most states that `counts` is true of, on any one line from the root to a hand's end or the house's."""
        most: list[int] = []
        for state in self.states:
            following = onward(state) if with_house else state.next
            most.append(counts(state) + max((most[each] for each in following), default=0))
        return most[self.root]

    def below(self, *starts: int) -> set[int]:
        """The states that `starts` lead to, themselves included. It stops at terminal states, short of the house."""
        found, fresh = set(starts), set(starts)
        while fresh:
            fresh = set().union(*[self.states[number].next for number in fresh]) - found
            found |= fresh
        return found

    def house_states(self) -> set[int]:
        """Every state of the house's play, after any hand."""
        return self.below(*{state.house for state in self.states_of(TerminalState)})
