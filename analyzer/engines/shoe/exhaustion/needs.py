"""The most that the rest of a round can take from the shoe, counting face-down cards and every hand.

To run out, a round must be dealt the whole shoe and still be due a card. So a shoe is safe if it holds more than any
line takes before its last card. "More" may be by any *measure*: a number of cards, or a sum of their pips.
"""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

import numpy as np

from analyzer.engines.shoe.states.cursor import NO_STATE, Cursor
from analyzer.engines.shoe.states.table import (
    ChooseState,
    DealDownState,
    DealState,
    HandsState,
    OutcomeState,
    PeekState,
    SplitState,
    StateTable,
    TerminalState,
)
from analyzer.support.arrays import Integers

#: Each measure counts a card's pips up to a cap. A cap of 10 counts all pips, and 1 counts cards. A cap of 7 suits a
#: shoe with few high cards: the line that takes most pips ends every hand on a ten, which such a shoe cannot deal.
_CAPS = (10, 1, 7)
PIPS, CARDS, MEASURES = 0, 1, len(_CAPS)
#: What a line takes before its last card if no further card is due. It stays negative whatever is added to it.
NEVER = -(10**6)


class CardsNeeded(NamedTuple):
    """The most that can leave the shoe from each state on, by each measure."""

    #: By state and measure: until this hand is over, or, in the house's play, until the house is done.
    own: Integers
    #: By state and measure: in the rest of the round, with one more card still due.
    before_last: Integers
    #: By kind and measure: what one card counts for.
    worth: Integers

    def most_held(self, cursor: Cursor, counts: Sequence[int], first: Cursor | None = None) -> Integers:
        """By measure: the most that the shoe can hold at a cursor, face-down cards included, and still run out.

        `counts` are the shoe's by kind, and limit the resplits. They were taken at `first`, or else at the cursor.
        """
        later_hands = self.hands_to_come(cursor, counts, first or cursor)
        most: Integers = self.before_last[cursor.state]
        if cursor.group == NO_STATE:  # A `HandsState` that is still to come may multiply the hand.
            most = most + (cursor.hands - 1) * self.own[cursor.state]
        elif later_hands:
            group = cursor.table.states[cursor.group]
            starts = list(group.next)
            all_but_last = (later_hands - 1) * self.own[starts].max(axis=0)
            most = self.own[cursor.state] + all_but_last + self.before_last[starts].max(axis=0)
            if isinstance(group, SplitState):
                resplits = later_hands - len(cursor.waiting)
                most = most + resplits * self.worth[group.kinds[0]]
        return most + self.face_down(cursor)

    @staticmethod
    def hands_to_come(cursor: Cursor, counts: Sequence[int], first: Cursor) -> int:
        """The most hands that can start after the cursor's own: those that wait, and those that resplits can add."""
        group = None if cursor.group == NO_STATE else cursor.table.states[cursor.group]
        if not isinstance(group, SplitState):
            return len(cursor.waiting)
        pair_cards_out = max(2, first.hands)  # These may have left the shoe before it was counted.
        most_hands = min(group.most, sum(counts[kind] for kind in group.kinds) + pair_cards_out)
        return len(cursor.waiting) + most_hands - cursor.hands

    def face_down(self, cursor: Cursor) -> Integers:
        """By measure: the most that the cursor's face-down cards can count for."""
        return np.asarray(len(cursor.face_down) * self.worth.max(axis=0))

    def are_met(self, cursor: Cursor, counts: Sequence[int]) -> bool:
        """Whether these counts by kind are surely enough for every line from the cursor. If not, they still may be."""
        return bool((counts @ self.worth > self.most_held(cursor, counts)).any())

    def lowest(self, counts: Sequence[int], cards: int) -> list[int]:
        """The counts by kind of so many of a shoe's lowest cards. No other such set holds less, by any measure."""
        taken = [0] * len(counts)
        for kind in self.worth[:, PIPS].argsort(kind="stable"):
            taken[kind] = min(counts[kind], cards - sum(taken))
        return taken


def cards_needed(table: StateTable) -> CardsNeeded:
    """One backward pass over the states, which takes the hungriest branch at each."""
    # A joker has no pips, but it is still a card.
    worth = np.minimum.outer([max(card.value, 1) for card in table.kinds.cards], _CAPS)
    # `own` and `before_last` lie side by side, since most states treat them alike.
    both = np.tile(np.array([[0], [NEVER]]), (len(table.states), 1, MEASURES))
    own, before_last, dealt = both[:, 0], both[:, 1], worth[:, None]
    for number, state in enumerate(table.states):
        match state:
            case DealState(turned=False) | DealDownState():
                np.maximum.reduce(both.take(state.next, axis=0) + dealt, initial=0, out=both[number])
            case DealState() | PeekState() | ChooseState() | HandsState():
                np.maximum.reduce(both.take(state.next, axis=0), out=both[number])
            case SplitState():
                np.maximum.reduce(both.take(state.next, axis=0), out=both[number])
                other_hands, resplit_cards = (state.most - 1) * own[number], (state.most - 2) * worth[state.kinds[0]]
                before_last[number] += other_hands + resplit_cards
            case TerminalState():
                before_last[number] = before_last[state.house]
            case OutcomeState():
                pass
            case _:
                assert_never(state)
    return CardsNeeded(own, before_last, worth)
