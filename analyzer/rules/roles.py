"""What an action, a seat or a line of the paytable is for, whatever a game calls it.

`ActionRole.SPLIT.named("divide")` is the text "divide", carrying its role. A role's value is its usual name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self


class Role(StrEnum):
    """The base of the three kinds of role."""

    def named(self, name: str) -> str:
        """The name, for use in the rules wherever plain text would do."""
        return _Named(name, self)

    @classmethod
    def declared_by(cls, name: str) -> Self | None:
        """The role of this kind that a name was given with `named`, if it was given one."""
        role = name.role if isinstance(name, _Named) else name
        return role if isinstance(role, cls) else None

    @classmethod
    def usually_called(cls, name: str) -> Self | None:
        """The role whose usual name this is, if there is one."""
        return next((role for role in cls if role.value == name.lower().replace(" ", "-")), None)


class ActionRole(Role):
    """What an action does."""

    #: Take a card.
    HIT = "hit"
    #: Take no more cards.
    STAND = "stand"
    #: Add to the stake, in the middle of a hand.
    DOUBLE = "double"
    SPLIT = "split"
    #: Give up the hand, and keep a part of the stake.
    SURRENDER = "surrender"
    #: Give up the hand and its stake.
    FOLD = "fold"
    #: Make a side wager.
    INSURANCE = "insurance"
    #: Take a sure win, instead of waiting for a larger one.
    EVEN_MONEY = "even-money"


class SeatRole(Role):
    """Whose cards a seat holds."""

    PLAYER = "player"
    HOUSE = "dealer"
    #: Cards that either side may use.
    COMMUNITY = "community"


class LineRole(Role):
    """What a line of the paytable says about the round, where its amount does not."""

    #: Who won, in a game whose bets can back either side.
    PLAYER_WINS = "player-wins"
    HOUSE_WINS = "house-wins"
    TIE = "tie"
    #: The action that ended the round.
    SURRENDER = "surrender"
    FOLD = "fold"
    EVEN_MONEY = "even-money"
    #: It settles a side wager, and not the hand.
    SIDE_WAGER = "side-wager"


class _Named(str):
    """Text that carries a role. It compares and hashes as the plain text does."""

    role: Role

    def __new__(cls, name: str, role: Role) -> Self:
        named = super().__new__(cls, name)
        named.role = role
        return named

    def __reduce__(self) -> tuple[type[Self], tuple[str, Role]]:
        return type(self), (str(self), self.role)


@dataclass(frozen=True)
class Roles:
    """The roles in one bet, by name. A name that has none is left out."""

    actions: Mapping[str, ActionRole] = field(default_factory=dict)
    seats: Mapping[str, SeatRole] = field(default_factory=dict)
    lines: Mapping[str, LineRole] = field(default_factory=dict)

    def action(self, role: ActionRole) -> str | None:
        """What the rules call the action with this role, if they have one."""
        return next((name for name, its_role in self.actions.items() if its_role is role), None)

    def seat(self, role: SeatRole) -> str | None:
        return next((name for name, its_role in self.seats.items() if its_role is role), None)

    @property
    def implied_action(self) -> str:
        """The action that a card stands for, where a hand is given with more cards than actions: the game's hit."""
        return self.action(ActionRole.HIT) or ActionRole.HIT.value


#: The seat that is each player's own. Every other is shared.
PLAYER = SeatRole.PLAYER.value
#: The move that turns an offer down.
DECLINE = "decline"
