"""Stepping through a state table as a round is dealt: where the round stands, and what can happen next.

A state does not say which cards are face down, what a peek has shown of them, or which of a split's hands are waiting.
A `Cursor` adds those. It holds no history, so two ways to the same point give equal cursors. A `Trail` adds the cards
and actions that led there, and a `Waypoint` remembers the steps that have been taken from it.
"""

from collections.abc import Iterator
from typing import NamedTuple, assert_never

from analyzer.cards.notation import Seats
from analyzer.engines.shoe.states.table import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    Holdings,
    OutcomeState,
    PeekState,
    SplitState,
    State,
    StateTable,
    TerminalState,
    after_turning,
    all_but,
)

NO_STATE = -1
#: The edges out of a peek: it finds what is sought, or it does not.
FOUND, NOT_FOUND = range(2)


class FaceDown(NamedTuple):
    """A card that has been dealt and not yet shown."""

    seat: str
    #: What the house has peeked at it for, if anything.
    sought: str = ""
    #: After a peek: what it can still be, together with any later card that was peeked at with it.
    holdings: Holdings = frozenset()

    def may_be(self, kind: int) -> bool:
        return not self.sought or bool(after_turning(self.holdings, kind))


class Transition(NamedTuple):
    """One step of a round, and the cursor that it leads `to`."""

    #: A kind of card, an action's index, or FOUND or NOT_FOUND. Where only one thing can happen it is 0.
    edge: int
    to: "Cursor"
    #: If the step shows a card, of the kind `edge`: its seat.
    seat: str | None = None
    #: The action taken, if any. Declining an offer has none, since players do not count that as an action.
    action: str | None = None
    #: Whether the card starts a further hand of a split, instead of joining this one.
    resplits: bool = False


class Cursor(NamedTuple):
    """A point in a round."""

    table: StateTable
    state: int
    face_down: tuple[FaceDown, ...] = ()
    #: The `SplitState` or `HandsState` whose hands are being played.
    group: int = NO_STATE
    #: How many hands there are, or will be when a `HandsState` comes.
    hands: int = 1
    #: The first state of each hand that has yet to start.
    waiting: tuple[int, ...] = ()

    @classmethod
    def start(cls, table: StateTable, hands: int = 1) -> "Cursor":
        return cls(table, table.root, hands=hands)

    @property
    def now(self) -> State:
        return self.table.states[self.state]

    def at(self, state: int) -> "Cursor":
        """The same cursor at another state, as when a side wager is settled on its own."""
        return Cursor(self.table, state, self.face_down, self.group, self.hands, self.waiting)

    def alone(self) -> "Cursor":
        """The same cursor as the round's only hand, which is how one hand of a split is valued."""
        return Cursor(self.table, self.state, self.face_down)

    @property
    def peeked(self) -> FaceDown | None:
        """The first face-down card that the house has peeked at, if there is one."""
        for card in self.face_down:
            if card.sought:
                return card
        return None

    @property
    def ruled_out(self) -> Holdings:
        """What the cards that were peeked at are known not to be, as holdings of pools."""
        if not (peeked := self.peeked):
            return frozenset()
        cards = sum(bool(card.sought) for card in self.face_down)
        return self.table.pools.of_holdings(all_but(peeked.holdings, len(self.table.kinds), cards))

    def first_down(self, seat: str) -> FaceDown:
        """The seat's first face-down card, which is the one that a peek looks at or a turn shows."""
        return self.face_down[self._place_of_first_down(seat)]

    @property
    def pair_kinds(self) -> tuple[int, ...]:
        """The kinds of card that would be resplit, if they were dealt now."""
        split = self.table.states[self.group] if self.group != NO_STATE else None
        if isinstance(split, SplitState) and self.hands < split.most and self.state in split.starts:
            return split.kinds
        return ()

    def transitions(self) -> Iterator[Transition]:
        """Every step that can come next. That includes keeping a card that could be resplit, unlike `follow`."""
        match state := self.now:
            case DealState():
                for kind in range(len(state.next)):
                    if not state.turned or self.first_down(state.seat).may_be(kind):
                        yield self._show(state, kind)
                yield from map(self.follow, self.pair_kinds)
            case PeekState() | ChooseState():
                yield from map(self.follow, range(len(state.next)))
            case DealDownState() | HandsState() | SplitState() | TerminalState():
                yield self.follow()
            case OutcomeState():
                return
            case _:
                assert_never(state)

    def follow(self, edge: int = 0) -> Transition:
        """The step along one edge. A card that may be resplit is. After the last hand comes that hand's house."""
        match state := self.now:
            case DealState() if edge in self.pair_kinds:
                waiting = (*self.waiting, self.table.split_state(self.group).start_of(edge))
                another_hand = self._replace(hands=self.hands + 1, waiting=waiting)
                return Transition(edge, another_hand, state.seat, resplits=True)
            case DealState():
                return self._show(state, edge)
            case DealDownState():
                face_down = (*self.face_down, FaceDown(state.seat))
                return Transition(0, self._with_face_down(state.next[0], face_down))
            case PeekState():
                return Transition(edge, self._peek(state, edge))
            case ChooseState():
                is_declined = state.offer and edge == 0
                return Transition(edge, self.at(state.next[edge]), action=None if is_declined else state.actions[edge])
            case HandsState():
                return Transition(0, self._first_of(state.next * self.hands))
            case SplitState():
                return Transition(0, self._first_of(state.next[:2]))
            case TerminalState():
                return Transition(0, self._next_hand() if self.waiting else self.at(state.house))
            case OutcomeState():
                raise ValueError("The round is over.")
            case _:
                assert_never(state)

    def _place_of_first_down(self, seat: str) -> int:
        return [card.seat for card in self.face_down].index(seat)

    def _with_face_down(self, state: int, face_down: tuple[FaceDown, ...]) -> "Cursor":
        return Cursor(self.table, state, face_down, self.group, self.hands, self.waiting)

    def _show(self, state: DealState, kind: int) -> Transition:
        face_down = self.face_down
        if state.turned:
            place = self._place_of_first_down(state.seat)
            turned, later = face_down[place], face_down[place + 1 :]
            if turned.sought:  # What this card is narrows down the one that was peeked at with it.
                others = after_turning(turned.holdings, kind)
                later = tuple(card._replace(holdings=others) if card.sought else card for card in later)
            face_down = face_down[:place] + later
        shown = Cursor(self.table, state.next[kind], face_down, self.group, self.hands, self.waiting)
        return Transition(kind, shown, state.seat)

    def _peek(self, state: PeekState, edge: int) -> "Cursor":
        holdings = state.finds if edge == FOUND else all_but(state.finds, len(self.table.kinds), state.cards)
        places = [place for place, card in enumerate(self.face_down) if card.seat == state.seat]
        face_down = list(self.face_down)
        for earlier, place in enumerate(places[: state.cards]):
            face_down[place] = FaceDown(state.seat, state.sought, frozenset(each[earlier:] for each in holdings))
        return self._with_face_down(state.next[edge], tuple(face_down))

    def _first_of(self, starts: tuple[int, ...]) -> "Cursor":
        """The cursor at the first of some hands that start here, with the others waiting."""
        return Cursor(self.table, starts[0], self.face_down, group=self.state, hands=len(starts), waiting=starts[1:])

    def _next_hand(self) -> "Cursor":
        return self._replace(state=self.waiting[0], waiting=self.waiting[1:])


class Trail(NamedTuple):
    """A cursor, with the cards and actions that led to it."""

    cursor: Cursor
    #: By kind: how many cards have been shown.
    removed: tuple[int, ...]
    cards: Seats
    actions: tuple[str, ...] = ()

    @classmethod
    def start(cls, table: StateTable) -> "Trail":
        return cls(Cursor.start(table), (0,) * len(table.kinds), {})

    def follow(self, edge: int = 0) -> "Trail":
        return self.after(self.cursor.follow(edge))

    def after(self, transition: Transition) -> "Trail":
        removed, cards, actions = self.removed, self.cards, self.actions
        if (seat := transition.seat) is not None:
            removed = self._removed_with(transition.edge, +1)
            cards = {**cards, seat: (*cards.get(seat, ()), self.cursor.table.kinds.cards[transition.edge])}
        if transition.action is not None:
            actions = (*actions, transition.action)
        return Trail(transition.to, removed, cards, actions)

    def at(self, state: int) -> "Trail":
        return self._replace(cursor=self.cursor.at(state))

    def without(self, kind: int) -> "Trail":
        """The trail with one card of this kind not counted as removed, for a shoe that lacks it from the start."""
        return self._replace(removed=self._removed_with(kind, -1))

    def _removed_with(self, kind: int, change: int) -> tuple[int, ...]:
        return (*self.removed[:kind], self.removed[kind] + change, *self.removed[kind + 1 :])


class Waypoint:
    """A cursor that remembers where its edges lead, for walks that cover the same ground many times.

    Among the waypoints that are reached from one start, equal cursors have the same waypoint.
    """

    __slots__ = ("_known", "_steps", "cursor", "state")

    def __init__(self, cursor: Cursor, known: "dict[Cursor, Waypoint] | None" = None) -> None:
        self.cursor, self.state = cursor, cursor.now
        self._known = {cursor: self} if known is None else known
        self._steps: dict[int, tuple[Transition, Waypoint]] = {}

    def follow(self, edge: int = 0) -> "tuple[Transition, Waypoint]":
        step = self._steps.get(edge)
        if step is None:
            transition = self.cursor.follow(edge)
            step = self._steps[edge] = transition, self._of(transition.to)
        return step

    def at(self, state: int) -> "Waypoint":
        return self._of(self.cursor.at(state))

    def _of(self, cursor: Cursor) -> "Waypoint":
        waypoint = self._known.get(cursor)
        if waypoint is None:
            waypoint = self._known[cursor] = Waypoint(cursor, self._known)
        return waypoint
