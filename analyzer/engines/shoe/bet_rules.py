"""The shoe engine's `BetRules`, read off a bet's table of states."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import assert_never

import numpy as np

from analyzer.cards.kinds import Partition
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.shoe.states.table import (
    EXTRA_HAND,
    VOID,
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    StateTable,
    TerminalState,
)
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.roles import PLAYER, ActionRole, Roles
from analyzer.rules.steps import Pay


class ShoeRules(BetRules):
    """The table lists each state after all those that it leads to, so one pass over it can work back to the root."""

    def __init__(self, game: Game, bet: Bet, table: StateTable) -> None:
        super().__init__(game, bet)
        self.table = table

    @property
    def roles(self) -> Roles:
        return self.table.roles

    @property
    def kinds(self) -> Partition:
        return self.table.kinds

    @cached_property
    def dealt_seats(self) -> tuple[str, ...]:
        dealt = {state.seat for state in self.table.states if isinstance(state, DealState | DealDownState)}
        return tuple(sorted(dealt, key=lambda seat: (seat != PLAYER, seat)))

    @cached_property
    def opening_cards(self) -> tuple[int, ...]:
        # By state and seat: the fewest cards that are shown from there until a decision or the end.
        fewest: list[np.ndarray] = []
        for state in self.table.states:
            counts = np.zeros(len(self.seats), int)
            match state:
                case DealState() | DealDownState() | PeekState() | HandsState() | SplitState():
                    counts = np.min([fewest[each] for each in set(state.next)], axis=0)
                    if isinstance(state, DealState):
                        counts[self.seats.index(state.seat)] += 1
                case TerminalState() if not self.has_decisions:
                    counts = fewest[state.house]
                case ChooseState() | TerminalState() | OutcomeState():
                    pass
                case _:
                    assert_never(state)
            fewest.append(counts)
        return tuple(fewest[self.table.root].tolist())

    def most_cards(self, seat: str) -> int:
        # By state: the most cards that the seat can get from there on.
        most: list[int] = []
        for state in self.table.states:
            match state:
                case DealState(turned=False) | DealDownState() if state.seat == seat:
                    most.append(1 + max(most[each] for each in state.next))
                case TerminalState():
                    most.append(most[state.house])
                case (
                    DealState()
                    | DealDownState()
                    | PeekState()
                    | ChooseState()
                    | HandsState()
                    | SplitState()
                    | OutcomeState()
                ):
                    most.append(max((most[each] for each in state.next), default=0))
                case _:
                    assert_never(state)
        return most[self.table.root]

    @cached_property
    def peeked_cards(self) -> int:
        return max((state.cards for state in self.table.states if isinstance(state, PeekState)), default=1)

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for decision in self._decisions for name in decision.actions))

    @cached_property
    def action_numbers(self) -> Mapping[str, int]:
        """Actions that have one role and are never offered together, as surrender and rescue, are one to a log."""
        menus = {decision.actions for decision in self._decisions}

        def are_one(name: str, other: str) -> bool:
            role = self.roles.actions.get(name)
            is_alike = role is not None and role is self.roles.actions.get(other)
            return name == other or (is_alike and not any(name in menu and other in menu for menu in menus))

        numbered = list(enumerate(self.actions))
        return {name: next(number for number, other in numbered if are_one(name, other)) for name in self.actions}

    @cached_property
    def redoubles(self) -> bool:
        double = self.action(ActionRole.DOUBLE)
        doubles = [decision for decision in self._decisions if double in decision.actions]
        after = self.table.below(*(decision.next[decision.actions.index(double)] for decision in doubles))
        return not set(doubles).isdisjoint(self.table.states[state] for state in after)

    @cached_property
    def most_hands(self) -> int:
        return max((state.most for state in self.table.states if isinstance(state, SplitState)), default=0)

    @property
    def pays(self) -> Sequence[Pay]:
        return self.table.pays

    @property
    def unused_pays(self) -> Collection[int]:
        return VOID, EXTRA_HAND

    @cached_property
    def side_wager_lines(self) -> Collection[str]:
        wagers = [self.table.terminal_state(decision.wager) for decision in self._decisions if decision.wager]
        return {line for wager in wagers for pay in wager.settlements for line, _ in self.pays[pay].parts}

    @cached_property
    def _decisions(self) -> list[ChooseState]:
        return [state for state in self.table.states if isinstance(state, ChooseState)]
