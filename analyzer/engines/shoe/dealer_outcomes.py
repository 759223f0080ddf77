"""The chances of the house's final hands, from any point of its play."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.arithmetic import Arithmetic, Lines, plain_columns
from analyzer.engines.shoe.building.dealer_polynomials import lay_out_polynomials
from analyzer.engines.shoe.building.house import HouseCompiler, HouseTerms
from analyzer.engines.shoe.kernels.arrays import DealerPolynomials
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.states import VOID, OutcomeState, StateTable, TerminalState
from analyzer.support.numbers import DUST, Number

#: Past this many final hands in all, a settlement with more than _FEW of them lists them as one.
_MANY, _FEW = 25, 12


class DealerOutcome(NamedTuple):
    name: str
    pay: int


class _Names(NamedTuple):
    """By outcome, for one ending: by the house's hand, and by the settlement alone."""

    suited: dict[int, DealerOutcome]
    coarse: dict[int, DealerOutcome]
    #: The table in which the house plays on to each fine name.
    played_out: StateTable


class DealerOutcomes:
    def __init__(self, model: Model) -> None:
        self._table = model.graph.table
        self._polynomials: dict[tuple[int, object], tuple[DealerPolynomials, Lines, list[DealerOutcome]]] = {}
        self._names: dict[int, _Names] = {}

    def named(self, cursor: Cursor, lasts: Callable[[Cursor], bool]) -> dict[int, DealerOutcome]:
        """By outcome, its name. The house stops once the result is known, so a low shoe may not last to a name."""
        if cursor.state not in self._names:
            self._names[cursor.state] = self._names_at(cursor.state)
        suited, coarse, played_out = self._names[cursor.state]
        return suited if lasts(cursor._replace(table=played_out)) else coarse

    def _names_at(self, ending: int) -> _Names:
        table, state = self._table, self._table.ending(ending)
        suited = {number: DealerOutcome(self._name(number), pay) for number, pay in state.pays}
        coarse = {number: DealerOutcome(str(table.pays[pay]), pay) for number, pay in state.pays}
        names = Counter(final.pay for final in set(suited.values()))
        if names.total() > _MANY:
            suited = {number: (coarse if names[pay] > _FEW else suited)[number] for number, pay in state.pays}
        groups = list(dict.fromkeys(suited.values()))
        played_out = TerminalState(
            state.house, tuple((number, groups.index(final)) for number, final in suited.items())
        )
        states = [*table.states[:ending], played_out, *table.states[ending + 1 :]]
        return _Names(suited, coarse, replace(table, states=states))

    def terms(self, state: int, finals: Mapping[int, DealerOutcome]) -> tuple[HouseTerms, list[DealerOutcome]]:
        """The house's play from a state, and the final hand of each of its classes."""
        compiler = HouseCompiler(self._table)
        polynomial, classes = compiler.polynomial(state, finals)
        return compiler.polynomials[polynomial], classes

    def chances(
        self, state: int, finals: Mapping[int, DealerOutcome], arithmetic: Arithmetic
    ) -> dict[DealerOutcome, Number]:
        """From a state of the house's play, given what any peek showed. `arithmetic` holds the cards that are left."""
        key = (state, tuple(finals.items()))
        if key not in self._polynomials:
            terms, classes = self.terms(state, finals)
            only, nothing_removed = np.zeros(1, np.int32), np.zeros((len(arithmetic.counts), 1), np.uint8)
            targets = np.arange(len(classes), dtype=np.int32).reshape(1, -1)
            lines = Lines(plain_columns(only, nothing_removed), only, targets)
            self._polynomials[key] = lay_out_polynomials([terms], [0]), lines, classes
        houses, lines, classes = self._polynomials[key]
        weights = zip(classes, arithmetic.add_up(houses, lines, len(classes)).numbers(), strict=True)
        dust = 0 if arithmetic.exact else DUST
        possible = {final: weight for final, weight in weights if final.pay != VOID and weight > dust}
        total = sum(possible.values())
        return {final: weight / total for final, weight in possible.items()}

    def _name(self, number: int) -> str:
        outcome = self._table.states[number]
        assert isinstance(outcome, OutcomeState)
        return outcome.name
