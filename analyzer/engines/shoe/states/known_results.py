"""Whether a hand's result is known yet, at each state of the house's play.

The house stops drawing as soon as no card can change the result. Valuing, dealing, replaying and explaining a round
must all agree on when that is.
"""

from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar

from analyzer.engines.shoe.states.table import StateTable

T = TypeVar("T", bound=Hashable)


class KnownResults(Generic[T]):
    """`results` has the result of each of the house's outcomes: a settlement, or anything else but None.

    An outcome whose result is `impossible` keeps no other result open. Give VOID for that when following real cards,
    which never contradict a peek. The solver's sums do follow such lines, and have to tell them from the rest.
    """

    def __init__(self, table: StateTable, results: Mapping[int, T], impossible: T | None = None) -> None:
        self._states, self._impossible = table.states, impossible
        #: What `at` gives, for the outcomes, and for every state at or below one that has been asked about.
        self.by_state: dict[int, T | None] = dict(results)

    def at(self, state: int) -> T | None:
        """The result that every outcome below this state shares, or None while the cards still matter."""
        if state not in self.by_state:
            results = set(map(self.at, set(self._states[state].next)))
            if self._impossible is not None and len(results) > 1:
                results.discard(self._impossible)
            self.by_state[state] = results.pop() if len(results) == 1 else None
        return self.by_state[state]


def open_states(table: StateTable, house: int, results: Mapping[int, T]) -> frozenset[int]:
    """The states of the house's play, from `house` on, at which it must go on because the result is not yet known."""
    known = KnownResults(table, results)
    known.at(house)
    return frozenset(state for state, result in known.by_state.items() if result is None)
