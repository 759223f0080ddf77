"""The decisions that a sheet offers, and the stakes that each line of play ends with, whatever the cards."""

from dataclasses import dataclass
from typing import NamedTuple

from analyzer.rules.poker.hands import Line
from analyzer.rules.poker.settling import Stakes
from analyzer.rules.poker.sheet import Action, Check, Fold, PokerSheet, Raise
from analyzer.support.errors import GameError
from analyzer.support.limits import MOST_POKER_DECISIONS

#: The holds that can be named without seeing the cards.
HOLD_ALL, DISCARD_ALL = "hold all", "discard all"


class End(NamedTuple):
    """No decision is left."""

    stakes: Stakes
    has_folded: bool = False


@dataclass(eq=False)
class Choice:
    """A decision at one stage, with certain stakes down. A draw has no `actions`, and one `End` that follows it."""

    #: A place in the sheet's stages.
    stage: int
    stakes: Stakes
    #: Those that stake least come first, since a tie goes to the first.
    actions: tuple[Action, ...]
    following: tuple["Choice | End", ...]
    #: One list of actions that leads here.
    after: tuple[str, ...]

    @property
    def is_draw(self) -> bool:
        return not self.actions

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(action.name for action in self.actions)


Node = Choice | End


def line_needed(action: Action) -> Line | None:
    """The hands with which an action is allowed, as a line. None if it always is."""
    return Line("needed", at_least=action.needs) if isinstance(action, Raise) and action.needs is not None else None


class Betting:
    """Lines of play that come to the same stage with the same stakes share one `Choice`."""

    def __init__(self, sheet: PokerSheet) -> None:
        self._sheet = sheet
        self._choices: dict[tuple[int, Stakes], Choice] = {}
        self.start = self._from(0, tuple(wager.stake for wager in sheet.wagers), ())
        #: Each comes before those that it leads to.
        self.choices = sorted(self._choices.values(), key=lambda choice: choice.stage)
        nodes = [self.start, *(node for choice in self.choices for node in choice.following)]
        self.ends = list(dict.fromkeys(node for node in nodes if isinstance(node, End)))

    def _from(self, stage: int, stakes: Stakes, after: tuple[str, ...]) -> Node:
        """What comes next, from the start of a stage."""
        streets = self._sheet.streets
        stage = next((at for at in range(stage, len(streets)) if streets[at].actions), len(streets))
        if stage == len(self._sheet.stages):
            return End(stakes)
        if (stage, stakes) not in self._choices:
            if len(self._choices) >= MOST_POKER_DECISIONS:
                raise GameError(
                    f"This game is too large: its bets lead to over {MOST_POKER_DECISIONS} different decisions."
                )
            if stage == len(streets):
                self._choices[stage, stakes] = Choice(stage, stakes, (), (End(stakes),), after)
            else:
                actions = sorted(streets[stage].actions, key=lambda action: sum(self._staked(action, stakes)))
                following = tuple(self._after(action, stage, stakes, (*after, action.name)) for action in actions)
                self._choices[stage, stakes] = Choice(stage, stakes, tuple(actions), following, after)
        return self._choices[stage, stakes]

    def _after(self, action: Action, stage: int, stakes: Stakes, after: tuple[str, ...]) -> Node:
        if isinstance(action, Fold):
            return End(stakes, has_folded=True)
        is_final = isinstance(action, Raise) and action.final
        return self._from(len(self._sheet.streets) if is_final else stage + 1, self._staked(action, stakes), after)

    def _staked(self, action: Action, stakes: Stakes) -> Stakes:
        if isinstance(action, Fold | Check):
            return stakes
        wager = self._sheet.wager_of(action)
        stake = stakes[wager] + (action.antes if isinstance(action, Raise) else -action.antes)
        if stake < 0:
            raise GameError(f"{action.name!r} can take back more than is on the {self._sheet.wagers[wager].name}.")
        return *stakes[:wager], stake, *stakes[wager + 1 :]
