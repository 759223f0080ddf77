"""Finding the role of every action, seat and paytable line of a bet: which action is the hit, which seat the house's.

A role that the rules declare holds. A name in plain text gets the role that is usually called so. Failing that, the
role is told by its *shape*, which is what follows it in the table. So a game file works whatever it calls things.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeVar

from analyzer.engines.shoe.states.table import ChooseState, DealState, SplitState, StateTable, TerminalState
from analyzer.rules.roles import DECLINE, PLAYER, ActionRole, LineRole, Role, Roles, SeatRole

R = TypeVar("R", bound=Role)
#: Stands for the stake of a line that stakes nothing. It is larger than any real one, so it is never the least.
_NO_STAKE = Fraction(10**9)


def find_roles(table: StateTable, actions: Iterable[str], seats: Iterable[str], lines: Iterable[str]) -> Roles:
    """The roles of these names, which must be as the rules wrote them, since a declared role goes with its name."""
    decisions = table.states_of(ChooseState)
    actions = [name for name in actions if name != DECLINE]
    # An action that leads to a `SplitState` is a split, whatever its name usually means.
    splits = {
        name: ActionRole.SPLIT
        for decision in decisions
        for name, state in zip(decision.actions, decision.next, strict=True)
        if isinstance(table.states[state], SplitState)
    }
    of_actions = _by_name(ActionRole, actions) | splits
    if set(actions) - of_actions.keys():
        of_actions = _completed(of_actions, _actions_by_shape(table, decisions))
    of_seats = _completed(_by_name(SeatRole, seats), _seats_by_shape(table))
    of_lines = _lines_by_shape(table, decisions, of_actions) | _by_name(LineRole, lines)
    return Roles(of_actions, of_seats, of_lines)


def _by_name(kind: type[R], names: Iterable[str]) -> dict[str, R]:
    declared = {str(name): role for name in names if (role := kind.declared_by(name))}
    usual = {str(name): role for name in names if (role := kind.usually_called(str(name)))}
    return _completed(declared, usual)


def _completed(known: Mapping[str, R], others: Mapping[str, R]) -> dict[str, R]:
    """The `known` roles, and those of `others` whose name and role are both still free."""
    taken = set(known.values())
    return {**known, **{name: role for name, role in others.items() if name not in known and role not in taken}}


def _actions_by_shape(table: StateTable, decisions: list[ChooseState]) -> dict[str, ActionRole]:
    """Taking a side wager is insurance. The other roles are told from the hit, among the actions offered with it.

    One that stakes more is a double. One that ends the hand is a stand if it is always offered, or else a surrender.
    """
    roles = {decision.actions[1]: ActionRole.INSURANCE for decision in decisions if decision.wager is not None}
    stakes = _least_stakes(table)
    hit = next((name for decision in decisions for name in _hits(table, decision, stakes)), None)
    menus = [dict(zip(each.actions, each.next, strict=True)) for each in decisions if hit in each.actions]
    if hit is None:
        return roles
    roles[hit] = ActionRole.HIT
    always_offered = set.intersection(*map(set, menus))
    for menu in menus:
        for name, state in menu.items():
            if stakes[state] > stakes[menu[hit]]:
                roles.setdefault(name, ActionRole.DOUBLE)
            elif isinstance(table.states[state], TerminalState):
                roles.setdefault(name, ActionRole.STAND if name in always_offered else ActionRole.SURRENDER)
    return roles


def _hits(table: StateTable, decision: ChooseState, stakes: list[Fraction]) -> list[str]:
    """A decision's actions that take a card, and stake just as much as one of its actions that end the hand."""
    of_standing = {stakes[state] for state in decision.next if isinstance(table.states[state], TerminalState)}
    return [
        name
        for name, state in zip(decision.actions, decision.next, strict=True)
        if isinstance(following := table.states[state], DealState)
        and following.seat == PLAYER
        and stakes[state] in of_standing
    ]


def _least_stakes(table: StateTable) -> list[Fraction]:
    """By state: the least that a hand can have at stake when it is settled."""
    of_pays = [pay.stake for pay in table.pays]
    stakes: list[Fraction] = []
    for state in table.states:
        if isinstance(state, TerminalState):
            stakes.append(min((of_pays[pay] for pay in state.settlements if of_pays[pay]), default=_NO_STAKE))
        else:
            stakes.append(min((stakes[following] for following in set(state.next)), default=_NO_STAKE))
    return stakes


def _seats_by_shape(table: StateTable) -> dict[str, SeatRole]:
    """The house's seat is the one, besides the player's, that gets cards in its play. Any other is the community's."""
    shared = set(table.seats) - {PLAYER}
    of_house = (table.seats_dealt_at(table.house_states()) - {PLAYER}) or shared
    if len(of_house) != 1:
        return {}
    return {seat: SeatRole.HOUSE if seat in of_house else SeatRole.COMMUNITY for seat in sorted(shared)}


def _lines_by_shape(
    table: StateTable, decisions: list[ChooseState], actions: Mapping[str, ActionRole]
) -> dict[str, LineRole]:
    """The paytable lines that settle a side wager, and those that only a surrender, a fold or even money pays."""
    ends = {ActionRole.SURRENDER, ActionRole.FOLD, ActionRole.EVEN_MONEY}
    role_of_terminal = {
        state: LineRole(actions[name].value)
        for decision in decisions
        for name, state in zip(decision.actions, decision.next, strict=True)
        if actions.get(name) in ends
    }
    paid_by: dict[str, set[LineRole | None]] = defaultdict(set)
    for number, state in enumerate(table.states):
        if isinstance(state, TerminalState):
            for line in _lines(table, state):
                paid_by[line].add(role_of_terminal.get(number))
    roles = {line: role for line, payers in paid_by.items() if len(payers) == 1 and (role := payers.pop())}
    for wager in {decision.wager for decision in decisions if decision.wager is not None}:
        roles |= dict.fromkeys(_lines(table, table.terminal_state(wager)), LineRole.SIDE_WAGER)
    return roles


def _lines(table: StateTable, terminal: TerminalState) -> list[str]:
    """The paytable lines on which a finished hand can be settled."""
    return [line for pay in terminal.settlements for line, _ in table.pays[pay].parts]
