"""Cursors that remember where their edges lead, for walking the same ground many times."""

from analyzer.engines.shoe.states.cursor import Cursor, Transition


class Waypoint:
    """Those that are reached from one another are one object for each cursor."""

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
        """In a split that is to stop so many hands short of what the rules allow."""
        return self._of(self.cursor._replace(hands=self.cursor.hands + hands))

    def _of(self, cursor: Cursor) -> "Waypoint":
        waypoint = self._known.get(cursor)
        if waypoint is None:
            waypoint = self._known[cursor] = Waypoint(cursor, self._known)
        return waypoint
