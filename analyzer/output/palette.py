"""A chart's colours: tints of the Okabe-Ito set, which differ in lightness as well as in hue."""

from collections.abc import Iterable, Mapping, Sequence

from analyzer.engines.plans import moves_of
from analyzer.rules.roles import ActionRole

INK, FAINT_INK, RULE, PAPER, HEADER = "#1b1f24", "#57606a", "#c9ced6", "#ffffff", "#eceff3"
BEST, GAIN, LOSS = "#bfe6d9", "#0072b2", "#d55e00"
NEUTRAL = "#f7f7f5"
ROLE_COLOURS = {
    ActionRole.HIT: NEUTRAL,
    ActionRole.STAND: "#f5e76b",
    ActionRole.DOUBLE: "#8cc9f0",
    ActionRole.SPLIT: "#4dbfa0",
    ActionRole.SURRENDER: "#e88f5a",
    ActionRole.FOLD: "#e88f5a",
}
_OTHERS = ("#8cc9f0", "#f5e76b", "#4dbfa0", "#dca5c3")


class MoveColours:
    """A move has the colour of its role. Where no move of a plan has one, `first_moves` take colours in turn."""

    def __init__(self, roles: Mapping[str, ActionRole], first_moves: Iterable[str] = ()) -> None:
        self._by_role = {move: ROLE_COLOURS[role] for move, role in roles.items() if role in ROLE_COLOURS}
        self._in_turn = {move: _OTHERS[at % len(_OTHERS)] for at, move in enumerate(sorted(set(first_moves)))}

    def of(self, plan: Sequence[str]) -> str:
        for move in moves_of(tuple(plan)):
            if move in self._by_role:
                return self._by_role[move]
        return self._in_turn.get(plan[0], NEUTRAL) if plan else NEUTRAL
