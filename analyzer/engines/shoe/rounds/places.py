"""A bet at one box, with its strategy fixed, as something that asks for cards until it is settled.

A *place* is how far the bet has got: `Playing` a hand, waiting `InHouse` for the house's cards, or `Settled`. From each
place it asks for the next card that one seat shows. Face-down cards count only once they are turned, so both results of
a peek are followed, and the one that the cards contradict is dropped later.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, assert_never

from analyzer.engines.shoe.dealing.transition_table import edge_of_card
from analyzer.engines.shoe.kernels.arrays import NULL
from analyzer.engines.shoe.rounds.cards import RoundCards, own_kinds
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.engines.shoe.states.table import (
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
    onward,
)
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Indices
from analyzer.support.limits import MOST_STEPS_IN_A_ROUND


class TooCostlyError(Exception):
    """Counting would take too long. The figure is simulated instead."""


class Seat(NamedTuple):
    """Where cards are dealt. Each box has a player's seat of its own."""

    name: str
    #: None for a seat that the boxes share.
    box: int | None


#: By seat: the most cards that may yet be asked for.
Needs = Mapping[Seat, int]


class Settled(NamedTuple):
    """The place of a bet that needs no more cards."""

    #: A gain over the bet's base settlement, in whole units; or an outcome of the house. None drops the line.
    result: int | None


@dataclass(frozen=True, eq=False)
class InHouse:
    """The place of a bet that has nothing left to decide, and asks for a card at `seat`."""

    seat: Seat
    #: By the common kind of that card: the next place.
    next: "tuple[Settled | InHouse, ...]"
    needs: Needs
    #: Whether it may yet tell apart two cards of a pool.
    is_suited: bool

    def after(self, kind: int) -> "tuple[Settled | InHouse]":
        return (self.next[kind],)


@dataclass(frozen=True, eq=False)
class Playing:
    """The place of a bet whose hand is at a node of its graph. It asks for a card at `seat`."""

    bet: "BetAtBox"
    state: int
    node: int
    #: None at a split or a terminal state, where only the kernels can go on.
    seat: Seat | None
    needs: Needs
    #: Whether its cards must still be dealt by kind, and not just by pool.
    is_suited: bool

    def after(self, kind: int) -> "tuple[Place, ...]":
        return self.bet.after_card(self.state, self.node, kind)


Place = Settled | InHouse | Playing
DROPPED = Settled(None)


def is_played(evaluation: Evaluation) -> bool:
    """Whether the bet has steps of its own before the house plays. A bet on the house's cards alone has none."""
    table = evaluation.graph.table
    return not isinstance(table.states[table.root], TerminalState)


class BetAtBox:
    """Makes the places of one bet at one box. A played bet drops the lines that pay its base, as its graph does.

    A bet that is played `by_kernels` has the round's own pools, so the solver's kernels can take over its hand. Any
    other is dealt card by card to its end.
    """

    def __init__(self, evaluation: Evaluation, box: int, cards: RoundCards, *, by_kernels: bool) -> None:
        self.evaluation, self._box, self._by_kernels = evaluation, box, by_kernels
        self._graph, self._table, self._pools = evaluation.graph, evaluation.graph.table, cards.pools.members
        self._own_kinds = own_kinds(cards.kinds, evaluation.model.bet)
        self._houses: dict[tuple[Seat, tuple[Settled | InHouse, ...]], InHouse] = {}
        self._at, self._needs = cache(self._find_places), cache(self._find_needs)
        self.seats_in_play = cache(self._find_seats_in_play)
        #: The house's play as a place: from a terminal state until the gain is known, and from a state of the house
        #: until its outcome is.
        self.settling, self.outcomes = cache(self._find_settling), cache(self._find_outcomes)

    def start(self) -> tuple[Place, ...]:
        """The places at which the bet asks for its first card."""
        if is_played(self.evaluation):
            return self._at(self._table.root, self._graph.root)
        return (self.settling(self._table.root),)

    def after_card(self, state: int, node: int, kind: int) -> tuple[Place, ...]:
        """Where a card of this common kind leads from a node. There is no place if it pays the base."""
        own = self._own_kinds[kind]
        edge = self._edge_of_card[state, own]
        return () if edge < 0 else self._at(self._table.states[state].next[own], int(self._graph.children(node)[edge]))

    def gain(self, pay: int) -> int | None:
        """A settlement's gain over the base, in whole units. None for a line that contradicts a peek."""
        return None if pay == VOID else int(self.evaluation.model.whole_gains[0][pay])

    @cached_property
    def _edge_of_card(self) -> Indices:
        return edge_of_card(self._graph)

    def _seat(self, name: str) -> Seat:
        return Seat(name, self._box if name == PLAYER else None)

    def _find_places(self, number: int, node: int) -> tuple[Place, ...]:
        """The places at which play from this state and node next needs a card, or ends."""
        if node == NULL:
            return ()
        match state := self._table.states[number]:
            case DealState():
                return (self._playing(number, node, self._seat(state.seat)),)
            case SplitState():
                return (self._playing(number, node, None),)
            case TerminalState():
                house = self.settling(number)
                return (
                    self._playing(number, node, None) if self._by_kernels and isinstance(house, InHouse) else house,
                )
            case ChooseState():
                edges: Sequence[int] = [self.evaluation.choices[node]]
            case DealDownState() | HandsState() | PeekState() | OutcomeState():
                edges = range(len(state.next))
            case _:
                assert_never(state)
        children = self._graph.children(node).tolist()
        return tuple(place for edge in edges for place in self._at(state.next[edge], children[edge]))

    def _playing(self, state: int, node: int, seat: Seat | None) -> Playing:
        is_suited = not self._by_kernels or state in self._table.pools.suited
        return Playing(self, state, node, seat, self._needs(state), is_suited)

    def _find_needs(self, number: int) -> Needs:
        state = self._table.states[number]
        later = list(map(self._needs, onward(state)))
        if isinstance(state, SplitState):
            later.append({self._seat(PLAYER): MOST_STEPS_IN_A_ROUND})
        return _needs_before(later, self._seat(state.seat) if isinstance(state, DealState) else None)

    def _find_seats_in_play(self, number: int) -> frozenset[Seat]:
        """The seats whose cards may be asked for, from this state until the house plays."""
        state = self._table.states[number]
        own = frozenset([self._seat(state.seat)] if isinstance(state, DealState) else [])
        return own.union(*map(self.seats_in_play, set(state.next)))

    def _find_settling(self, number: int) -> Settled | InHouse:
        terminal, dropped = self._table.terminal_state(number), 0 if is_played(self.evaluation) else None
        gains = {outcome: self.gain(pay) for outcome, pay in terminal.pays}
        ends = {outcome: DROPPED if gain == dropped else Settled(gain) for outcome, gain in gains.items()}
        return self._house(terminal.house, dict(ends))

    def _find_outcomes(self, house: int) -> Settled | InHouse:
        outcomes = (
            number for number in self._table.below(house) if isinstance(self._table.states[number], OutcomeState)
        )
        return self._house(house, {outcome: Settled(outcome) for outcome in outcomes})

    def _house(self, number: int, known: dict[int, Settled | InHouse]) -> Settled | InHouse:
        """The place of a state of the house. `known` has those found so far, and starts with the outcomes'."""
        if number not in known:
            state = self._table.states[number]
            following = [self._house(each, known) for each in state.next]
            if not isinstance(state, DealState) or (len(set(following)) == 1 and isinstance(following[0], Settled)):
                known[number] = following[0]
            else:
                known[number] = self._asking(self._seat(state.seat), tuple(following[own] for own in self._own_kinds))
        return known[number]

    def _asking(self, seat: Seat, following: tuple[Settled | InHouse, ...]) -> InHouse:
        """The place that asks for a card at `seat`. Places that lead to the same things are one object."""
        if (seat, following) not in self._houses:
            unsettled = [place for place in set(following) if isinstance(place, InHouse)]
            tells_pool_apart = any(len({following[kind] for kind in kinds}) > 1 for kinds in self._pools)
            needs = _needs_before([place.needs for place in unsettled], seat)
            is_suited = tells_pool_apart or any(place.is_suited for place in unsettled)
            self._houses[seat, following] = InHouse(seat, following, needs, is_suited)
        return self._houses[seat, following]


def _needs_before(later: Sequence[Needs], asked: Seat | None) -> Needs:
    """The needs of a place that asks for a card at `asked`, if at any seat, and then has one of the `later` needs."""
    needs: dict[Seat, int] = {}
    for each in later:
        for seat, cards in each.items():
            needs[seat] = max(cards, needs.get(seat, 0))
    if asked is not None:
        needs[asked] = needs.get(asked, 0) + 1
    return needs
