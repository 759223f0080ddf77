"""The shoe engine's `BetRules`: read off a bet's states, and ready to be walked by the kernels or in Python."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import assert_never

import numpy as np

from analyzer.cards.kinds import Partition
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.shoe.dealing.kernels.arrays import TransitionTable
from analyzer.engines.shoe.dealing.transition_table import known_settlements, transitions_of
from analyzer.engines.shoe.states.caching import from_state_table
from analyzer.engines.shoe.states.cursor import Cursor, Waypoint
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
    State,
    StateTable,
    TerminalState,
    takes_a_card,
)
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.roles import PLAYER, ActionRole, Roles
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Indices
from analyzer.support.errors import RuleError, argument


class Rulebook(BetRules):
    """One bet's rules, with no shoe and no strategy. `rulebook_of` gives it without building the solver's graph."""

    def __init__(self, game: Game, bet: Bet, table: StateTable, known: Indices) -> None:
        super().__init__(game, bet)
        self.table, self._known = table, known

    def start(self) -> Waypoint:
        """The start of a round, for a walk in Python."""
        return Waypoint(Cursor.start(self.table))

    @cached_property
    def transitions(self) -> TransitionTable:
        """The rules as arrays, for the kernels."""
        return transitions_of(self, self.table, self._known)

    @property
    def roles(self) -> Roles:
        return self.table.roles

    @property
    def kinds(self) -> Partition:
        return self.table.kinds

    @cached_property
    def dealt_seats(self) -> tuple[str, ...]:
        return tuple(sorted(self.table.seats, key=lambda seat: seat != PLAYER))

    @cached_property
    def opening_cards(self) -> tuple[int, ...]:
        # By state and seat: the fewest cards that are shown from there until a decision or the end. A state comes after
        # all those that it leads to, so one pass works back to the root.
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
        def deals_a_card(state: State) -> bool:
            return takes_a_card(state) and state.seat == seat

        return self.table.most_on_a_line(deals_a_card, with_house=True)

    @cached_property
    def peeked_cards(self) -> int:
        return self.table.peeked_cards or 1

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
        return self.table.most_hands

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
        return self.table.states_of(ChooseState)


def rulebook_of(game: Game, bet_name: str | None = None) -> Rulebook:
    """For the game's default bet, unless another is named. One that is offered in mid-round, as insurance, has none."""
    bet = game.bet(bet_name)
    if bet.given and bet.name not in (own.name for own in game.bets()):
        raise RuleError(f"{bet.title} is dealt and paid as part of {game.bet().name}. Leave {argument('bet')} out.")
    return Rulebook(game, bet, *from_state_table(game, bet.name, _with_known_settlements))


def _with_known_settlements(table: StateTable) -> tuple[StateTable, Indices]:
    """The parts of a rulebook that are slow to make. Neither depends on the paytable's amounts."""
    return table, known_settlements(table)
