"""A bet's rules made ready to be walked card by card, and the words for what a walk meets."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from analyzer.errors import RuleError
from analyzer.rules.bet import Bet
from analyzer.rules.conventions import Conventions, side_of
from analyzer.rules.game import Game
from analyzer.rules.hooks import conventions_of
from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Showdown
from analyzer.simulation.kernels import arrays
from analyzer.simulation.kernels.arrays import UNKNOWN, Machine, Tracker
from analyzer.solver.graph import Graph
from analyzer.solver.model import remembered
from analyzer.solver.resplits import edge_of_card
from analyzer.table.states import (
    PLAYER,
    VOID,
    Decision,
    Draw,
    Ending,
    Fork,
    Hide,
    Look,
    Outcome,
    Splitting,
    State,
    Table,
)
from analyzer.table.unfold import unfold

_OPERATIONS = {
    Hide: arrays.HIDE,
    Look: arrays.LOOK,
    Fork: arrays.FORK,
    Splitting: arrays.SPLIT,
    Ending: arrays.END,
    Outcome: arrays.OUTCOME,
}


@dataclass(frozen=True)
class Rulebook:
    game: Game
    bet: Bet
    table: Table
    seats: tuple[str, ...]
    actions: tuple[str, ...]
    _layout: Machine

    @cached_property
    def nets(self) -> list[Fraction]:
        return [pay.net(self.bet.paytable) for pay in self.table.pays]

    @cached_property
    def machine(self) -> Machine:
        # A side bet's settlement does not say who won the round, so there it stands for the bet's own result.
        if self.is_side_bet:
            winners = [side_of(net) for net in self.nets]
        else:
            sides = map(self.conventions.winner, self.table.pays, self.nets)
            winners = [self.conventions.sides.index(side) for side in sides]
        nets = np.array(self.nets, np.float64)
        return self._layout._replace(nets=nets, winners=np.array(winners, np.int32), sees_all=self.sees_whole_round)

    @cached_property
    def conventions(self) -> Conventions[Game]:
        return conventions_of(self.game)

    @cached_property
    def sees_whole_round(self) -> bool:
        """False for a bet on some of a round's cards, whose rules cannot say whether the others belong there."""
        default = self.game.bet()
        one_house = isinstance(self.bet.start, Showdown) and isinstance(default.start, Showdown)
        same_house = one_house and self.bet.start.house == default.start.house  # type: ignore[attr-defined]
        return self.bet.name == default.name or self.has_decisions or same_house

    @cached_property
    def is_side_bet(self) -> bool:
        return not self.sees_whole_round or self.bet.name not in [bet.name for bet in self.game.bets()]

    @cached_property
    def dealt_seats(self) -> tuple[str, ...]:
        """`seats` starts with the player even where he gets no card."""
        dealt = {state.seat for state in self.table.states if isinstance(state, Draw | Hide)}
        return tuple(seat for seat in self.seats if seat in dealt)

    @cached_property
    def redoubles(self) -> bool:
        doubles = [state for state in self.table.states if isinstance(state, Decision) and "double" in state.actions]
        after = self.table.below(*(state.next[state.actions.index("double")] for state in doubles))
        return not set(doubles).isdisjoint(self.table.states[state] for state in after)

    @cached_property
    def opening_cards(self) -> tuple[int, ...]:
        """By seat: how many cards it shows in every round, before any play."""
        fewest: list[np.ndarray] = []
        for state in self.table.states:
            after = (state.house,) if isinstance(state, Ending) and not self.has_decisions else state.next
            counts = np.min([fewest[each] for each in set(after)], axis=0) if after else np.zeros(len(self.seats), int)
            if isinstance(state, Decision):
                counts = np.zeros_like(counts)
            elif isinstance(state, Draw):
                counts[self.seats.index(state.seat)] += 1
            fewest.append(counts)
        return tuple(fewest[self.table.root].tolist())

    @cached_property
    def house_seat(self) -> str:
        """Of those that the players share, the one whose cards best tell one deal from another."""
        return max(self.seats[1:] or self.seats, key=lambda seat: self.opening_cards[self.seats.index(seat)])

    def most_cards(self, seat: str) -> int:
        """The most that one hand at this seat can be dealt."""
        most: list[int] = []
        for state in self.table.states:
            dealt = isinstance(state, Draw | Hide) and state.seat == seat and not getattr(state, "turned", False)
            after = (state.house,) if isinstance(state, Ending) else state.next
            most.append(dealt + max((most[each] for each in after), default=0))
        return most[self.table.root]

    @property
    def has_decisions(self) -> bool:
        return bool(self.actions)


def rulebook(game: Game, bet_name: str | None = None) -> Rulebook:
    bet = game.bet(bet_name)
    if bet.given:
        raise RuleError(f"{bet.title} is dealt and paid as part of {game.bet().name}. Leave --bet out.")
    return Rulebook(game, bet, *remembered(game, bet, _compile))


def tracker(graph: Graph, following: bool = True) -> Tracker:
    return Tracker(graph.root * following, graph.nodes, edge_of_card(graph))


def _operation(state: State) -> int:
    if isinstance(state, Draw):
        return arrays.TURN if state.turned else arrays.DRAW
    if isinstance(state, Decision):
        return arrays.OFFER if state.offer else arrays.DECIDE
    return _OPERATIONS[type(state)]


def _compile(bet: Bet) -> tuple[Table, tuple[str, ...], tuple[str, ...], Machine]:
    table = unfold(bet)
    states, count = table.states, len(table.states)
    seats = (PLAYER, *sorted({state.seat for state in states if isinstance(state, Draw | Hide)} - {PLAYER}))
    actions = tuple(dict.fromkeys(name for state in states if isinstance(state, Decision) for name in state.actions))
    widest = max(1, *(len(state.next) for state in states))
    following, action = np.zeros((count, widest), np.int32), np.full((count, widest), UNKNOWN, np.int32)
    seat, most, detail = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int64)
    known: list[np.ndarray] = []
    for number, state in enumerate(states):
        following[number, : len(state.next)] = state.next
        if isinstance(state, Draw | Hide | Look):
            seat[number] = seats.index(state.seat)
        if isinstance(state, Look):
            detail[number] = sum(1 << kind for kind in state.kinds)
        elif isinstance(state, Splitting):
            detail[number], most[number] = state.kind, state.most
        elif isinstance(state, Decision):
            action[number, : len(state.actions)] = [actions.index(name) for name in state.actions]
        elif isinstance(state, Ending):
            following[number, 0], detail[number] = state.house, len(known)
            known.append(_known_results(table, state, dealt_out=not actions))
    named = [table.roles.action(role) for role in (ActionRole.STAND, ActionRole.SPLIT)]
    stand, split = (actions.index(name) if name in actions else -2 for name in named)
    operation, width = (np.array(list(map(f, states)), np.int32) for f in (_operation, lambda state: len(state.next)))
    machine = Machine(
        table.root, len(seats), operation, seat, following, width, action, detail, most,
        np.array(known, np.int32), np.zeros(0), np.zeros(0, np.int32), stand, split,
        _preclude_split(table, actions), True,
    )  # fmt: skip
    return table, seats, actions, machine


def _preclude_split(table: Table, actions: tuple[str, ...]) -> np.ndarray:
    leads_to_split: list[bool] = []
    precludes = dict.fromkeys(actions, True)
    for state in table.states:
        leads_to_split.append(isinstance(state, Splitting) or any(leads_to_split[each] for each in state.next))
        if isinstance(state, Decision):
            for name, following in zip(state.actions, state.next, strict=True):
                precludes[name] &= not leads_to_split[following]
    return np.array(list(precludes.values()), np.bool_)


def _known_results(table: Table, ending: Ending, dealt_out: bool) -> np.ndarray:
    """Real cards never contradict a peek, so that outcome does not keep a result open.

    A round with nothing to decide is `dealt_out`, even when the bet's result is plain before its end.
    """
    pays, results = dict(ending.pays), np.full(len(table.states), UNKNOWN, np.int32)

    @cache
    def possible(state: int) -> frozenset[int]:
        after = set(table.states[state].next)
        found = frozenset().union(*map(possible, after)) if after else frozenset({pays[state]} - {VOID})
        results[state] = max(found, default=VOID) if len(found) <= 1 and not (dealt_out and after) else UNKNOWN
        return found

    possible(ending.house)
    return results
