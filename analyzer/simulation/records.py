"""Reading the compiled dealer's record of a round, by following it with the cursor."""

from functools import lru_cache
from typing import NamedTuple, assert_never

from analyzer.cards.card import Card
from analyzer.simulation.kernels.deal import HOUSE_PLAYS
from analyzer.simulation.machine import Rulebook
from analyzer.simulation.waypoints import Waypoint
from analyzer.table.cursor import FOUND, NOT_FOUND, Cursor
from analyzer.table.states import PLAYER, Decision, Draw, Ending, Fork, Hide, Look, Outcome, Splitting

_MOST_PLAYS_KEPT = 20_000
_HOUSE_PLAYS = bytes([HOUSE_PLAYS])


class RecordedRound(NamedTuple):
    #: By seat: its cards, and for the player those of his last hand.
    cards: dict[str, list[Card]]
    #: The player's hands before that one.
    earlier_hands: list[list[Card]]
    #: By hand. Every split is in the first's.
    actions: list[list[str]]
    pays: list[int]


class _Walk:
    """Gathers the cards and actions along some steps."""

    def __init__(self, book: Rulebook, start: Waypoint, cards: dict[str, list[Card]]) -> None:
        self._kinds, self.here = book.table.kinds.cards, start
        self.cards = {seat: held.copy() for seat, held in cards.items()}
        self.earlier_hands: list[list[Card]] = []
        self.actions: list[list[str]] = [[]]
        #: For each hand, where the house's play starts.
        self.houses: list[int] = []
        self._place_of_split = 0

    def take(self, steps: bytes) -> "_Walk":
        for step in steps:
            match state := self.here.state:
                case Draw():
                    self._draw(state, step)
                case Decision():
                    self._decide(step)
                case Look():
                    self._peek(state, step)
                case Splitting():
                    self._split(state)
                case Ending():
                    self._end(state)
                case Hide() | Fork() | Outcome():
                    _, self.here = self.here.follow()
                case _:
                    assert_never(state)
        return self

    def _draw(self, state: Draw, kind: int) -> None:
        was_peeked_at = state.turned and self.here.cursor.first_down(state.seat).sought
        transition, self.here = self.here.follow(kind)
        if transition.resplits:
            self.actions[0].insert(self._place_of_split, self.actions[0][self._place_of_split])
        elif not was_peeked_at:
            self.cards[state.seat].append(self._kinds[kind])

    def _decide(self, edge: int) -> None:
        transition, self.here = self.here.follow(edge)
        if transition.action is not None:
            self.actions[-1].append(transition.action)

    def _peek(self, state: Look, kind: int) -> None:
        """A log shows the card whether or not it is turned."""
        if not self.here.cursor.first_down(state.seat).sought:
            self.cards[state.seat].append(self._kinds[kind])
        _, self.here = self.here.follow(FOUND if kind in state.kinds else NOT_FOUND)

    def _split(self, state: Splitting) -> None:
        self.cards[PLAYER], self._place_of_split = [self._kinds[state.kind]], len(self.actions[0]) - 1
        _, self.here = self.here.follow()

    def _end(self, state: Ending) -> None:
        self.houses.append(state.house)
        if self.here.cursor.waiting:
            self.earlier_hands.append(self.cards[PLAYER])
            self.cards[PLAYER] = self.cards[PLAYER][:1]
            self.actions.append([])
        _, self.here = self.here.follow()


class RecordReader:
    def __init__(self, book: Rulebook) -> None:
        self._book, self._start = book, Waypoint(Cursor.start(book.table))
        # Far fewer of these differ than of whole rounds.
        self._players_part = lru_cache(_MOST_PLAYS_KEPT)(self._walk_players_part)

    def read(self, record: bytes) -> RecordedRound:
        players_steps, *houses = record.split(_HOUSE_PLAYS)
        play = self._players_part(players_steps)
        # Every hand meets the same cards of the house, so the one that needs most of them shows them all.
        steps = max(houses, key=len)
        start = play.here.at(play.houses[houses.index(steps)]) if play.earlier_hands else play.here
        cards = _Walk(self._book, start, play.cards).take(steps[:-1]).cards
        return RecordedRound(cards, play.earlier_hands, play.actions, pays=[house[-1] for house in houses])

    def _walk_players_part(self, steps: bytes) -> _Walk:
        return _Walk(self._book, self._start, {seat: [] for seat in self._book.seats}).take(steps)
