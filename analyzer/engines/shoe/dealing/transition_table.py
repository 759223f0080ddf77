"""A bet's rules made ready to be walked card by card, and the words for what a walk meets."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe.dealing.kernels import arrays
from analyzer.engines.shoe.dealing.kernels.arrays import NO_ACTION, UNKNOWN, Tracker, TransitionTable
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER
from analyzer.engines.shoe.model import remembered
from analyzer.engines.shoe.splits import NO_HAND
from analyzer.engines.shoe.states.size import too_many_ways
from analyzer.engines.shoe.states.states import (
    LATER_HANDS,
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
)
from analyzer.engines.shoe.states.unfold import unfold
from analyzer.engines.shoe.variance.resplits import edge_of_card
from analyzer.games.log_words import USUAL_WORDS
from analyzer.rules.bet import Bet
from analyzer.rules.conventions import Conventions, side_of
from analyzer.rules.game import Game, conventions_of
from analyzer.rules.log_words import LogWords
from analyzer.rules.roles import PLAYER, ActionRole, Role, SeatRole
from analyzer.rules.steps import Showdown
from analyzer.support.errors import RuleError, argument
from analyzer.support.limits import MOST_LINES_OF_ALL_HOUSES, MOST_SPLIT_HANDS


@dataclass(frozen=True)
class Rulebook:
    game: Game
    bet: Bet
    table: StateTable
    seats: tuple[str, ...]
    actions: tuple[str, ...]
    #: It is cached for every paytable, so it lacks the amounts.
    _unpaid: TransitionTable

    @cached_property
    def nets(self) -> list[Fraction]:
        return [pay.net(self.bet.paytable) for pay in self.table.pays]

    @cached_property
    def machine(self) -> TransitionTable:
        # A side bet's settlement does not say who won the round, so there it stands for the bet's own result.
        if self.is_side_bet:
            winners = [side_of(net) for net in self.nets]
        else:
            sides = map(self.conventions.winner, self.table.pays, self.nets)
            winners = [self.conventions.sides.index(side) for side in sides]
        nets = np.array(self.nets, np.float64)
        return self._unpaid._replace(nets=nets, winners=np.array(winners, np.int32), sees_all=self.sees_whole_round)

    @cached_property
    def conventions(self) -> Conventions[Game]:
        return conventions_of(self.game)

    @cached_property
    def log_words(self) -> LogWords:
        """With the bet's own names for the house, and for the ways to end a round, among the results."""
        words, roles = self.conventions.log_words or USUAL_WORDS, self.table.roles
        names = {**roles.actions, **roles.lines, **roles.seats}

        def own(role: Role) -> list[str]:
            """A letter or two could be anything."""
            return [name.lower() for name, its_role in names.items() if its_role == role and len(name) > 2]

        endings = {role: (*usual, *own(role)) for role, usual in words.endings.items()}
        return replace(words, house=(*words.house, *own(SeatRole.HOUSE)), endings=endings)

    @cached_property
    def sees_whole_round(self) -> bool:
        """False for a bet on some of a round's cards, whose rules cannot say whether the others belong there."""
        default = self.game.bet()
        own, usual = self.bet.start, default.start
        same_house = isinstance(own, Showdown) and isinstance(usual, Showdown) and own.house == usual.house
        return self.bet.name == default.name or self.has_decisions or same_house

    @cached_property
    def is_side_bet(self) -> bool:
        return not self.sees_whole_round or self.bet.name not in [bet.name for bet in self.game.bets()]

    @cached_property
    def dealt_seats(self) -> tuple[str, ...]:
        """`seats` starts with the player even where he gets no card."""
        dealt = {state.seat for state in self.table.states if isinstance(state, DealState | DealDownState)}
        return tuple(seat for seat in self.seats if seat in dealt)

    def action(self, role: ActionRole) -> str | None:
        """What the rules call the action with this role, if they have one."""
        return self.table.roles.action(role)

    @cached_property
    def action_numbers(self) -> dict[str, int]:
        """As the machine has them."""
        return _action_numbers(self.table, self.actions)

    def own_name(self, action: str) -> str:
        """What the rules call an action that is given by its usual name. One that they lack keeps that name."""
        role = None if action in self.actions else ActionRole.usually_called(action)
        return (role and self.action(role)) or str(action)

    def offers(self, role: ActionRole) -> bool:
        return self.action(role) is not None

    @cached_property
    def redoubles(self) -> bool:
        double = self.action(ActionRole.DOUBLE)
        doubles = [state for state in self.table.states if isinstance(state, ChooseState) and double in state.actions]
        after = self.table.below(*(state.next[state.actions.index(double)] for state in doubles))
        return not set(doubles).isdisjoint(self.table.states[state] for state in after)

    @cached_property
    def opening_cards(self) -> tuple[int, ...]:
        """By seat: how many cards it shows in every round, before any play."""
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

    @cached_property
    def house_seat(self) -> str:
        """Where no seat has that role, the last."""
        return self.table.roles.seat(SeatRole.HOUSE) or self.seats[-1]

    @property
    def house_place(self) -> int:
        return self.seats.index(self.house_seat)

    @cached_property
    def telling_seat(self) -> str:
        """Of those that the players share, the one whose cards best tell one deal from another."""
        return max(self.seats[1:] or self.seats, key=lambda seat: self.opening_cards[self.seats.index(seat)])

    def most_cards(self, seat: str) -> int:
        """The most that one hand at this seat can be dealt."""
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

    @property
    def has_decisions(self) -> bool:
        return bool(self.actions)


def rulebook(game: Game, bet_name: str | None = None) -> Rulebook:
    bet = game.bet(bet_name)
    if bet.given and bet.name not in (own.name for own in game.bets()):
        raise RuleError(f"{bet.title} is dealt and paid as part of {game.bet().name}. Leave {argument('bet')} out.")
    return Rulebook(game, bet, *remembered(game, bet, _compile))


def tracker(graph: Graph) -> Tracker:
    nodes, layers = graph.nodes, np.full((len(graph.table.states), MOST_SPLIT_HANDS + 1, NO_HAND), NO_LAYER, np.int32)
    for state in graph.hand_edges if graph.has_layers else ():
        layers[state] = graph.layers_of_hands(state)
    return Tracker(
        root=graph.root,
        first=nodes.first,
        width=nodes.width,
        edge_start=nodes.edge_start,
        edges=nodes.edges,
        edge_of_card=edge_of_card(graph),
        layers=layers.reshape(len(layers), -1),
    )


class _Instruction(NamedTuple):
    """One state's entries in the `TransitionTable`."""

    operation: int
    seat: str = PLAYER
    detail: int = 0
    most: int = 0


def _instruction(state: State, row: int) -> _Instruction:
    """`row` is how many states of its sort come before it."""
    match state:
        case DealState():
            return _Instruction(arrays.TURN if state.turned else arrays.DRAW, state.seat)
        case DealDownState():
            return _Instruction(arrays.HIDE, state.seat)
        case PeekState():
            return _Instruction(arrays.LOOK, state.seat, detail=row)
        case ChooseState():
            return _Instruction(arrays.OFFER if state.offer else arrays.DECIDE)
        case HandsState():
            return _Instruction(arrays.FORK)
        case SplitState():
            return _Instruction(arrays.SPLIT, detail=row, most=state.most)
        case TerminalState():
            return _Instruction(arrays.END, detail=row)
        case OutcomeState():
            return _Instruction(arrays.OUTCOME)
        case _:
            assert_never(state)


def _compile(bet: Bet) -> tuple[StateTable, tuple[str, ...], tuple[str, ...], TransitionTable]:
    table = unfold(bet)
    states = table.states
    seats = (
        PLAYER,
        *sorted({state.seat for state in states if isinstance(state, DealState | DealDownState)} - {PLAYER}),
    )
    actions = tuple(dict.fromkeys(name for state in states if isinstance(state, ChooseState) for name in state.actions))
    shape = (len(states), max(1, *(len(state.next) for state in states)))
    following, action = np.zeros(shape, np.int32), np.full(shape, UNKNOWN, np.int32)
    _check_size(table)
    instructions, known, earlier = list[_Instruction](), list[np.ndarray](), Counter[type]()
    numbers = _action_numbers(table, actions)
    for number, state in enumerate(states):
        instructions.append(_instruction(state, row=earlier[type(state)]))
        earlier[type(state)] += 1
        following[number, : len(state.next)] = state.next
        if isinstance(state, ChooseState):
            action[number, : len(state.actions)] = [numbers[name] for name in state.actions]
        if isinstance(state, TerminalState):
            following[number, 0] = state.house
            known.append(_known_results(table, state, dealt_out=not actions))

    def number_of(role: ActionRole) -> int:
        name = table.roles.action(role)
        return numbers[name] if name in actions else NO_ACTION

    peeks = [state for state in states if isinstance(state, PeekState)]

    machine = TransitionTable(
        root=table.root,
        seats=len(seats),
        kinds=len(table.kinds),
        operation=np.array([each.operation for each in instructions], np.int32),
        seat=np.array([seats.index(each.seat) for each in instructions], np.int32),
        following=following,
        width=np.array([len(state.next) for state in states], np.int32),
        action=action,
        detail=np.array([each.detail for each in instructions], np.int64),
        most=np.array([each.most for each in instructions], np.int32),
        peeked=max((peek.cards for peek in peeks), default=1),
        looks_at=np.array([peek.cards for peek in peeks], np.int32),
        finds=_finds(peeks, len(table.kinds)),
        again=_again([state for state in states if isinstance(state, SplitState)], len(table.kinds)),
        known=np.array(known, np.int32),
        nets=np.zeros(0),
        winners=np.zeros(0, np.int32),
        stand=number_of(ActionRole.STAND),
        split=number_of(ActionRole.SPLIT),
        precludes_split=_preclude_split(table, actions),
        sees_all=True,
        in_order_shown=False,
    )
    return table, seats, actions, machine


def _check_size(table: StateTable) -> None:
    """Each ending is held against every state of its house."""
    endings = Counter(state.house for state in table.states if isinstance(state, TerminalState))
    states = sum(count * len(table.below(house)) for house, count in endings.items())
    if states * len(table.kinds) > MOST_LINES_OF_ALL_HOUSES:
        raise too_many_ways(table.kinds)


def _action_numbers(table: StateTable, actions: tuple[str, ...]) -> dict[str, int]:
    """Actions that have one role and are never offered together, as surrender and rescue, are one to a log."""
    menus = {state.actions for state in table.states if isinstance(state, ChooseState)}

    def are_one(name: str, other: str) -> bool:
        role = table.roles.actions.get(name)
        is_alike = role is not None and role is table.roles.actions.get(other)
        return name == other or (is_alike and not any(name in menu and other in menu for menu in menus))

    return {name: next(at for at, other in enumerate(actions) if are_one(name, other)) for name in actions}


def _finds(peeks: list[PeekState], kinds: int) -> np.ndarray:
    finds = np.zeros((len(peeks), kinds, kinds), np.bool_)
    for row, peek in zip(finds, peeks, strict=True):
        for holding in peek.finds:
            row[holding[0], holding[-1]] = True
    return finds


def _again(splits: list[SplitState], kinds: int) -> np.ndarray:
    again = np.full((len(splits), kinds), UNKNOWN, np.int32)
    for row, split in zip(again, splits, strict=True):
        row[list(split.kinds)] = range(LATER_HANDS, len(split.next))
    return again


def _preclude_split(table: StateTable, actions: tuple[str, ...]) -> np.ndarray:
    leads_to_split: list[bool] = []
    precludes = dict.fromkeys(actions, True)
    for state in table.states:
        leads_to_split.append(isinstance(state, SplitState) or any(leads_to_split[each] for each in state.next))
        if isinstance(state, ChooseState):
            for name, following in zip(state.actions, state.next, strict=True):
                precludes[name] &= not leads_to_split[following]
    return np.array(list(precludes.values()), np.bool_)


def _known_results(table: StateTable, ending: TerminalState, dealt_out: bool) -> np.ndarray:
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
