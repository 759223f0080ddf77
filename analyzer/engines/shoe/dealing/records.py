"""Reading the kernel's record of a bet, by following its steps through the rules. `kernels/play.py` has the format."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, assert_never

from analyzer.cards.card import Card
from analyzer.cards.kinds import Partition
from analyzer.cards.notation import format_cards
from analyzer.engines.dealing import HAND_SEPARATOR, PlayedBox, Record
from analyzer.engines.shoe.dealing.kernels.play import HOUSE_PLAYS
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.rounds.cards import own_kinds
from analyzer.engines.shoe.states.cursor import FOUND, NOT_FOUND, Waypoint
from analyzer.engines.shoe.states.table import (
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

_MOST_PARTS_KEPT = 50_000
_HOUSE_PLAYS = bytes([HOUSE_PLAYS])


class _PlayersPart(NamedTuple):
    """A bet's round up to the house's play."""

    #: In the order of the rulebook's seats.
    cards: list[str]
    actions: str
    #: For each hand, where the house starts.
    houses: list[Waypoint]


class _Walk:
    """Gathers the cards and actions along some steps of a record.

    `cards` has a card to show for each kind that a record can hold, and `plays_as` the bet's own kind for each.
    """

    def __init__(self, seats: Sequence[str], cards: Sequence[Card], plays_as: Sequence[int], start: Waypoint) -> None:
        self._card_of, self._plays_as, self.here = cards, plays_as, start
        #: By seat. The player's are those of the hand that is being played.
        self.cards = {seat: list[Card]() for seat in seats}
        self.earlier_hands: list[list[Card]] = []
        #: The card of each hand that has yet to start.
        self._waiting: list[Card] = []
        #: By hand. A log lists every split, and every resplit, with the first hand's actions.
        self.actions: list[list[str]] = [[]]
        #: For each hand, the state in which the house's play starts.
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
            self._waiting.append(self._card_of[kind])
            self.actions[0].insert(self._place_of_split, self.actions[0][self._place_of_split])
        elif not was_peeked_at:
            self.cards[state.seat].append(self._card_of[kind])

    def _decide(self, edge: int) -> None:
        transition, self.here = self.here.follow(edge)
        if transition.action is not None:
            self.actions[-1].append(transition.action)

    def _peek(self, state: PeekState, holding: tuple[int, ...]) -> None:
        """A log shows the cards that were peeked at, whether or not they are turned later."""
        if not self.here.cursor.first_down(state.seat).sought:
            self.cards[state.seat] += [self._card_of[kind] for kind in holding]
        is_found = tuple(self._plays_as[kind] for kind in holding) in state.finds
        _, self.here = self.here.follow(FOUND if is_found else NOT_FOUND)

    def _split(self, hands_forgone: int) -> None:
        self.cards[PLAYER], self._waiting = self.cards[PLAYER][:1], self.cards[PLAYER][-1:]
        self._place_of_split = len(self.actions[0]) - 1
        self.here = self.here.follow()[1].forgoing(hands_forgone)

    def _end(self, state: TerminalState) -> None:
        self.houses.append(state.house)
        if self.here.cursor.waiting:
            self.earlier_hands.append(self.cards[PLAYER])
            self.cards[PLAYER] = [self._waiting.pop(0)]
            self.actions.append([])
        _, self.here = self.here.follow()


class RecordReader:
    """Reads one bet's records. `kinds` are those that were dealt, which may be finer than the bet's own."""

    def __init__(self, rulebook: Rulebook, kinds: Partition) -> None:
        self._seats, self._cards, self._plays_as = rulebook.seats, kinds.cards, own_kinds(kinds, rulebook.bet)
        self._start = rulebook.start()
        # The player's part and the house's each come again far more often than a whole record does.
        self._players_part = lru_cache(_MOST_PARTS_KEPT)(self._walk_players_part)
        self._houses_part = lru_cache(_MOST_PARTS_KEPT)(self._walk_houses_part)

    def read(self, record: Record) -> PlayedBox:
        """The round of a box that has just this bet."""
        players_steps, *houses = record.split(_HOUSE_PLAYS)
        play = self._players_part(players_steps)
        # Every hand meets the same cards of the house, so the one that needs most of them shows them all.
        steps = max(houses, key=len)
        added = self._houses_part(play.houses[houses.index(steps)], steps[:-1])
        by_seat = zip(self._seats, play.cards, added, strict=True)
        cards = {seat: f"{earlier} {later}".strip() for seat, earlier, later in by_seat}
        return PlayedBox(cards, (play.actions,), (tuple([house[-1] for house in houses]),))

    def _walk(self, start: Waypoint, steps: bytes) -> _Walk:
        return _Walk(self._seats, self._cards, self._plays_as, start).take(steps)

    def _walk_players_part(self, steps: bytes) -> _PlayersPart:
        walk = self._walk(self._start, steps)
        cards = list(map(format_cards, walk.cards.values()))
        cards[0] = HAND_SEPARATOR.join([*map(format_cards, walk.earlier_hands), cards[0]])
        actions = HAND_SEPARATOR.join(map(" ".join, walk.actions)).strip()
        return _PlayersPart(cards, actions, list(map(walk.here.at, walk.houses)))

    def _walk_houses_part(self, start: Waypoint, steps: bytes) -> list[str]:
        """By seat: the cards that the house's play adds."""
        return list(map(format_cards, self._walk(start, steps).cards.values()))
