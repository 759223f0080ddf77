"""A bet's rules made ready to be walked card by card: by the kernels, or in Python from one `Waypoint` to the next."""

from functools import cached_property

from analyzer.engines.shoe.bet_rules import ShoeRules
from analyzer.engines.shoe.dealing.kernels.arrays import TransitionTable
from analyzer.engines.shoe.dealing.transition_table import known_settlements, transitions_of
from analyzer.engines.shoe.states.caching import from_state_table
from analyzer.engines.shoe.states.cursor import Cursor, Transition
from analyzer.engines.shoe.states.table import StateTable
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.support.arrays import Indices
from analyzer.support.errors import RuleError, argument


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

    def forgoing(self, hands: int) -> "Waypoint":
        """The same point of a split that is to stop so many hands short of what the rules allow."""
        return self._of(self.cursor._replace(hands=self.cursor.hands + hands))

    def _of(self, cursor: Cursor) -> "Waypoint":
        waypoint = self._known.get(cursor)
        if waypoint is None:
            waypoint = self._known[cursor] = Waypoint(cursor, self._known)
        return waypoint


class Rulebook(ShoeRules):
    """One bet's rules, with no shoe and no strategy. `rulebook_of` gives it without building the solver's graph."""

    def __init__(self, game: Game, bet: Bet, table: StateTable, known: Indices) -> None:
        super().__init__(game, bet, table)
        self._known = known

    def start(self) -> Waypoint:
        """The start of a round, for a walk in Python."""
        return Waypoint(Cursor.start(self.table))

    @cached_property
    def transitions(self) -> TransitionTable:
        """The rules as arrays, for the kernels."""
        return transitions_of(self, self._known)


def rulebook_of(game: Game, bet_name: str | None = None) -> Rulebook:
    """For the game's default bet, unless another is named. One that is offered in mid-round, as insurance, has none."""
    bet = game.bet(bet_name)
    if bet.given and bet.name not in (own.name for own in game.bets()):
        raise RuleError(f"{bet.title} is dealt and paid as part of {game.bet().name}. Leave {argument('bet')} out.")
    return Rulebook(game, bet, *from_state_table(game, bet.name, _with_known_settlements))


def _with_known_settlements(table: StateTable) -> tuple[StateTable, Indices]:
    """The parts of a rulebook that are slow to make. Neither depends on the paytable's amounts."""
    return table, known_settlements(table)
