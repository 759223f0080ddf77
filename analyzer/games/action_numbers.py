"""The games that number their own actions."""

from collections.abc import Mapping

from analyzer.rules.game import Game
from analyzer.rules.roles import ActionRole

#: By the first word of a preset's name: the action space of the environment that it stands for.
_ACTION_SPACES = {"gymnasium": {"0": ActionRole.STAND, "1": ActionRole.HIT}}


def action_numbers_of(game: Game) -> Mapping[str, ActionRole]:
    return _ACTION_SPACES.get(game.name.partition("-")[0], {})
