"""Reading the compiled dealer's record of a round, by following it with the cursor."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, assert_never

from analyzer.cards.card import Card
from analyzer.cards.kinds import Partition
from analyzer.cards.notation import format_cards
from analyzer.engines.shoe.dealing.kernels.deal import HOUSE_PLAYS
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.engines.shoe.dealing.waypoints import Waypoint
from analyzer.engines.shoe.rounds.cards import own_kinds
from analyzer.engines.shoe.states.cursor import FOUND, NOT_FOUND, Cursor
from analyzer.engines.shoe.states.states import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.rules.roles import PLAYER

HAND_SEPARATOR = " | "
_MOST_PLAYS_KEPT = 50_000
_HOUSE_PLAYS = bytes([HOUSE_PLAYS])


class RecordedRound(NamedTuple):
    #: By seat, as a log writes them: its cards, with the player's hands apart.
    cards: list[str]
    actions: str
    pays: list[int]


class _PlayersPart(NamedTuple):
    """A round as far as the house's play."""

    cards: list[str]
    actions: str
    #: For each hand, where the house starts.
    houses: list[Waypoint]


class _Dealt(NamedTuple):
    """By kind of card in the record."""

    cards: Sequence[Card]
    plays_as: Sequence[int]


class _Walk:
    """Gathers the cards and actions along some steps."""

    def __init__(self, book: Rulebook, dealt: _Dealt, start: Waypoint) -> None:
        (self._kinds, self._plays_as), self.here = dealt, start
        self.cards = {seat: list[Card]() for seat in book.seats}
        self.earlier_hands: list[list[Card]] = []
        #: The card of each hand that has yet to start.
        self._waiting: list[Card] = []
        #: By hand. Every split is in the first's.
        self.actions: list[list[str]] = [[]]
        #: For each hand, where the house's play starts.
        self.houses: list[int] = []
        self._place_of_split = 0

    def take(self, steps: bytes) -> "_Walk":
        remaining = iter(steps)
        for step in remaining:
            match state := self.here.state:
                case DealState():
                    self._draw(state, step)
                case ChooseState():
                    self._decide(step)
                case PeekState():
                    self._peek(state, (step, *islice(remaining, state.cards - 1)))
                case SplitState():
                    self._split(step)
                case TerminalState():
                    self._end(state)
                case DealDownState() | HandsState() | OutcomeState():
                    _, self.here = self.here.follow()
                case _:
                    assert_never(state)
        return self

    def _draw(self, state: DealState, kind: int) -> None:
        was_peeked_at = state.turned and self.here.cursor.first_down(state.seat).sought
        transition, self.here = self.here.follow(self._plays_as[kind])
        if transition.resplits:
            self._waiting.append(self._kinds[kind])
            self.actions[0].insert(self._place_of_split, self.actions[0][self._place_of_split])
        elif not was_peeked_at:
            self.cards[state.seat].append(self._kinds[kind])

    def _decide(self, edge: int) -> None:
        transition, self.here = self.here.follow(edge)
        if transition.action is not None:
            self.actions[-1].append(transition.action)

    def _peek(self, state: PeekState, holding: tuple[int, ...]) -> None:
        """A log shows the cards whether or not they are turned."""
        if not self.here.cursor.first_down(state.seat).sought:
            self.cards[state.seat] += [self._kinds[kind] for kind in holding]
        is_found = tuple(self._plays_as[kind] for kind in holding) in state.finds
        _, self.here = self.here.follow(FOUND if is_found else NOT_FOUND)

    def _split(self, forgone: int) -> None:
        self.cards[PLAYER], self._waiting = self.cards[PLAYER][:1], self.cards[PLAYER][-1:]
        self._place_of_split = len(self.actions[0]) - 1
        self.here = self.here.follow()[1].forgoing(forgone)

    def _end(self, state: TerminalState) -> None:
        self.houses.append(state.house)
        if self.here.cursor.waiting:
            self.earlier_hands.append(self.cards[PLAYER])
            self.cards[PLAYER] = [self._waiting.pop(0)]
            self.actions.append([])
        _, self.here = self.here.follow()


class RecordReader:
    """`kinds` are those that were dealt, where they are finer than the bet's own."""

    def __init__(self, book: Rulebook, kinds: Partition | None = None) -> None:
        kinds = kinds or book.table.kinds
        self._dealt = _Dealt(kinds.cards, own_kinds(kinds, book.bet))
        self._book, self._start = book, Waypoint(Cursor.start(book.table))
        # Far fewer of each of these differ than of whole rounds.
        self._players_part = lru_cache(_MOST_PLAYS_KEPT)(self._walk_players_part)
        self._houses_part = lru_cache(_MOST_PLAYS_KEPT)(self._walk_houses_part)

    def read(self, record: bytes) -> RecordedRound:
        players_steps, *houses = record.split(_HOUSE_PLAYS)
        play = self._players_part(players_steps)
        # Every hand meets the same cards of the house, so the one that needs most of them shows them all.
        steps = max(houses, key=len)
        added = self._houses_part(play.houses[houses.index(steps)], steps[:-1])
        cards = [f"{earlier} {later}".strip() for earlier, later in zip(play.cards, added, strict=True)]
        return RecordedRound(cards, play.actions, [house[-1] for house in houses])

    def _walk_players_part(self, steps: bytes) -> _PlayersPart:
        walk = _Walk(self._book, self._dealt, self._start).take(steps)
        cards = list(map(format_cards, walk.cards.values()))
        cards[0] = HAND_SEPARATOR.join([*map(format_cards, walk.earlier_hands), cards[0]])
        actions = HAND_SEPARATOR.join(map(" ".join, walk.actions)).strip()
        return _PlayersPart(cards, actions, list(map(walk.here.at, walk.houses)))

    def _walk_houses_part(self, start: Waypoint, steps: bytes) -> list[str]:
        return list(map(format_cards, _Walk(self._book, self._dealt, start).take(steps).cards.values()))
