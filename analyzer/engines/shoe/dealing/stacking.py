"""Stacking one deal: playing a round along a chosen line through the rules, and noting the cards that it takes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from typing import assert_never

from analyzer.cards.card import Card
from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.states.cursor import FOUND, Waypoint
from analyzer.engines.shoe.states.table import (
    CONTRADICTED,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    TerminalState,
)
from analyzer.rules.roles import PLAYER, ActionRole

#: Given a state, it picks the edge to take: a kind of card, an action, or what a peek finds.
Picker = Callable[[int], int]
#: A line of play: states, each with the edge to take there.
Line = list[tuple[int, int]]
#: Something that a deal tests. Its first item names the sort: "action", "hands", "house", "pay" or "showdown".
Coverage = tuple[Hashable, ...]


class Stacker:
    """Finds the shortest lines through a bet's states, and stacks the deals that follow them."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook, self.states, self.start = rulebook, rulebook.table.states, rulebook.start()
        # Thousands of deals ask these of the same few states.
        self.edges, self.settler = cache(self._edges), cache(self._settler)
        self.settlement_count = cache(lambda terminal: len(rulebook.table.terminal_state(terminal).settlements))

    def tree(self, start: int) -> dict[int, Line]:
        """For each state that `start` leads to, without entering a split's hands: the shortest line there."""
        lines, queue = {start: Line()}, [start]
        for number in queue:
            state = self.states[number]
            for edge in () if isinstance(state, SplitState) else self.edges(number):
                if state.next[edge] not in lines:
                    lines[state.next[edge]] = [*lines[number], (number, edge)]
                    queue.append(state.next[edge])
        return lines

    def outcome_after(self, state: int, edge: int) -> int:
        """The house's outcome if it takes this edge, and from there on always its first."""
        state = self.states[state].next[edge]
        while self.states[state].next:
            state = self.states[state].next[self.edges(state)[0]]
        return state

    def deal(self, line: Line) -> "StackedDeal":
        """The round that follows the line wherever it names an edge, and otherwise takes the first."""
        planned: dict[int, list[int]] = {}
        for state, edge in line:
            planned.setdefault(state, []).append(edge)

        def pick(state: int) -> int:
            edges = planned.get(state)
            return edges.pop(0) if edges else self.edges(state)[0]

        return StackedDeal(self, pick).play()

    def deal_from(self, stacks: Mapping[str, Sequence[Card]]) -> "StackedDeal":
        """The round in which each seat gets these cards in order. The bet has no decisions."""
        rulebook, cards = self.rulebook, {seat: iter(stack) for seat, stack in stacks.items()}

        def pick(state: int) -> int:
            return rulebook.table.kinds.index(next(cards[rulebook.seats[rulebook.transitions.seat[state]]]))

        return StackedDeal(self, pick).play()

    def _edges(self, number: int) -> list[int]:
        """A state's edges but those that contradict a peek. High cards come first, since they end a hand soonest."""
        state = self.states[number]
        edges = [edge for edge, child in enumerate(state.next) if child != CONTRADICTED]
        return edges[::-1] if isinstance(state, DealState | PeekState) else edges

    def _settler(self, terminal: int) -> Callable[[int], int]:
        """For a hand that ends so: a function from the house's state to the settlement, or else to UNKNOWN."""
        transitions = self.rulebook.transitions
        known = transitions.known[transitions.detail[terminal]]
        at_once = int(known[self.rulebook.table.terminal_state(terminal).house])
        return known.item if at_once == UNKNOWN else lambda state: at_once


class StackedDeal:
    """One round, played by a picker. A face-down card's kind is picked when it is peeked at or turned."""

    def __init__(self, stacker: Stacker, pick: Picker) -> None:
        self._stacker, self._pick = stacker, pick
        #: The kinds in the order dealt, with UNKNOWN for a card that nobody has looked at.
        self.deck: list[int] = []
        #: By seat: the kinds that it showed, and the places in `deck` of its cards that are still face down.
        self.shown: dict[str, list[int]] = defaultdict(list)
        self.down: dict[str, list[int]] = defaultdict(list)
        self.actions: list[str] = []
        #: After a split: each hand's kinds.
        self.hands: list[list[int]] = []
        #: The card of each hand of a split that has yet to start.
        self._waiting: list[int] = []
        #: By hand.
        self.settlements: list[int] = []
        self.covers: set[Coverage] = set()

    def play(self) -> "StackedDeal":
        here, terminals = self._play_hands()
        if len(terminals) > 1:  # The house plays on for the hand that can be settled in the most ways.
            here = here.at(max(terminals, key=self._stacker.settlement_count))
        _, here = here.follow()
        settlers = [self._stacker.settler(terminal) for terminal in terminals]
        for settle in settlers:
            while settle(here.cursor.state) == UNKNOWN:
                state = here.cursor.state
                edge, here = self._step(here)
                self.covers.add(("house", state, edge))
        self.settlements = [settle(here.cursor.state) for settle in settlers]
        starts_with_ace = self.deck[:1] == [0]  # Split aces have rules of their own.
        self.covers.add(("hands", len(terminals), starts_with_ace))
        for settlement in self.settlements:
            self.covers.add(("pay", settlement))
            if isinstance(here.state, OutcomeState):
                self.covers.add(("showdown", here.cursor.state, settlement))
        return self

    def _play_hands(self) -> tuple[Waypoint, list[int]]:
        """Play the player's part. Return where the last hand ends, and each hand's terminal state."""
        here, terminals = self._stacker.start, []
        while True:
            if isinstance(here.state, TerminalState):
                terminals.append(here.cursor.state)
                if not here.cursor.waiting:
                    return here, terminals
            _, here = self._step(here)

    def _step(self, here: Waypoint) -> tuple[int, Waypoint]:
        """Take one step. Return the edge that is taken, and where it leads."""
        edge = 0
        match state := here.state:
            case DealState():
                return self._draw(here, state)
            case ChooseState():
                return self._decide(here, state)
            case PeekState():
                if (edge := self._pick(here.cursor.state)) == FOUND:
                    for place, kind in zip(self.down[state.seat], min(state.finds), strict=False):
                        self.deck[place] = kind
            case DealDownState():
                self.down[state.seat].append(len(self.deck))
                self.deck.append(UNKNOWN)
            case SplitState():
                self.hands, self._waiting = [self.shown[PLAYER][:1]], self.shown[PLAYER][-1:]
            case TerminalState():
                self.hands.append([self._waiting.pop(0)])
            case HandsState() | OutcomeState():
                pass
            case _:
                assert_never(state)
        return edge, here.follow(edge)[1]

    def _draw(self, here: Waypoint, state: DealState) -> tuple[int, Waypoint]:
        if state.turned:
            place = self.down[state.seat].pop(0)
            if self.deck[place] == UNKNOWN:
                self.deck[place] = self._pick(here.cursor.state)
            kind = self.deck[place]
        else:
            kind = self._pick(here.cursor.state)
            self.deck.append(kind)
        transition, following = here.follow(kind)
        self.shown[state.seat].append(kind)
        if transition.resplits:
            self._waiting.append(kind)
            self.actions.append(self._stacker.rulebook.action(ActionRole.SPLIT) or ActionRole.SPLIT.value)
        elif self.hands and state.seat == PLAYER:
            self.hands[-1].append(kind)
        return kind, following

    def _decide(self, here: Waypoint, state: ChooseState) -> tuple[int, Waypoint]:
        edge = self._pick(here.cursor.state)
        transition, following = here.follow(edge)
        self.covers.add(("action", state.situation.block, state.situation.row, state.actions[edge], bool(self.hands)))
        if transition.action is not None:
            self.actions.append(transition.action)
        return edge, following
