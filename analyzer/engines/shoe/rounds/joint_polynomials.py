"""One play of the house that settles several bets at once, as a dealer polynomial.

Each bet has its own state table, and reads the house's cards by its own rules. Here they are joined into one small
table: its states say where every bet stands (`readers.py`), and its outcomes give every bet's result. That table is
compiled as any house's play is, by `building/dealer_polynomials.py`.
"""

from typing import NamedTuple

from analyzer.engines.shoe.building.dealer_polynomials import PolynomialCompiler
from analyzer.engines.shoe.rounds.cards import RoundCards
from analyzer.engines.shoe.rounds.places import InHouse, Settled
from analyzer.engines.shoe.rounds.readers import Readers, Showing
from analyzer.engines.shoe.states.table import DealState, OutcomeState, Pools, State, StateTable


class JointPolynomial(NamedTuple):
    #: Its index among the compiler's polynomials.
    number: int
    #: By class: each reader's result, or None for the lines that some reader drops.
    classes: list[tuple[int, ...] | None]


class JointPolynomials:
    """Makes a dealer polynomial for each set of readers that have nothing left to decide.

    In place of readers, None stands for a line that one of them has dropped.
    """

    def __init__(self, cards: RoundCards, showing: Showing) -> None:
        self._pools, self._showing = cards.pools.members, showing
        self._states: list[State] = []
        self._numbers: dict[Readers | None, int] = {}
        #: By outcome state: each reader's result.
        self._results: dict[int, tuple[int, ...] | None] = {}
        # The joint table's kinds are the round's pools. It grows as polynomials are asked for.
        self._table = StateTable(cards.kinds, self._states, 0, [], Pools.apart(len(self._pools)))
        self.compiler = PolynomialCompiler(self._table)
        self._polynomials: dict[Readers | None, JointPolynomial] = {}

    def polynomial(self, readers: Readers | None) -> JointPolynomial:
        """The house's play from where these readers stand, until all of them are settled."""
        if readers not in self._polynomials:
            house = self._state(readers)
            outcomes = sorted(self._table.below(house) & self._results.keys())
            results = {outcome: self._results[outcome] for outcome in outcomes}
            self._polynomials[readers] = JointPolynomial(*self.compiler.polynomial(house, results))
        return self._polynomials[readers]

    def _state(self, readers: Readers | None) -> int:
        """The readers' state in the joint table. The next card is the one that the first unsettled reader asks for."""
        if readers in self._numbers:
            return self._numbers[readers]
        places = [reader.place for reader in readers or ()]
        seat = next((place.seat for place in places if isinstance(place, InHouse)), None)
        if readers is None or seat is None:
            results = tuple(place.result or 0 for place in places if isinstance(place, Settled))
            self._results[len(self._states)] = None if readers is None else results
            self._states.append(OutcomeState("", len(self._results)))
        else:
            following = (self._showing.after(readers, seat, kinds[0]) for kinds in self._pools)
            after = tuple(self._state(ways[0] if ways else None) for ways in following)
            self._states.append(DealState(seat.name, False, after))
        self._numbers[readers] = len(self._states) - 1
        return self._numbers[readers]
