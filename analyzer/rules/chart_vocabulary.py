"""The terms in which a chart's hands and moves are matched to a game's, whatever the game calls them."""

from collections.abc import Mapping
from typing import NamedTuple

from analyzer.rules.roles import ActionRole
from analyzer.rules.steps import Situation

#: The kinds of hand that a `Situation` tells apart, as a layout's file names them.
HARD, SOFT, PAIR = "hard", "soft", "pair"
#: For every role: the game's name for that move, or the usual one if it has no such move.
MoveNames = Mapping[ActionRole, str]


class Holding(NamedTuple):
    """A hard or soft total, or a pair of one value."""

    kind: str
    number: int

    @classmethod
    def at(cls, cell: Situation) -> "Holding | None":
        """The hand that a cell is for, or None in a game that is not charted by totals."""
        if cell.pair is not None:
            return cls(PAIR, cell.pair)
        if cell.total is None:
            return None
        return cls(SOFT if cell.soft else HARD, cell.total)


#: The sizes of Gymnasium's observation: the total, the up card with an ace as 1, and whether an ace is usable.
OBSERVATIONS = (32, 11, 2)
#: By its number: each action. The first two are Gymnasium's.
NUMBERED_ACTIONS = (ActionRole.STAND, ActionRole.HIT, ActionRole.DOUBLE, ActionRole.SPLIT, ActionRole.SURRENDER)
