"""The chances of the house's final hands, from any point of its play."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.arithmetic import Lines, Weigher, plain_columns
from analyzer.engines.shoe.building.dealer_polynomials import lay_out_programs
from analyzer.engines.shoe.building.house import HouseCompiler, HouseTerms
from analyzer.engines.shoe.kernels.arrays import Houses
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.states import VOID, Ending, Outcome, Table
from analyzer.support.numbers import DUST, Number

#: Past this many final hands in all, a settlement with more than _FEW of them lists them as one.
_MANY, _FEW = 25, 12


class Final(NamedTuple):
    name: str
    pay: int


class _Names(NamedTuple):
    """By outcome, for one ending: by the house's hand, and by the settlement alone."""

    fine: dict[int, Final]
    coarse: dict[int, Final]
    #: The table in which the house plays on to each fine name.
    played_out: Table


class Finals:
    def __init__(self, model: Model) -> None:
        self._table = model.graph.table
        self._programs: dict[tuple[int, object], tuple[Houses, Lines, list[Final]]] = {}
        self._names: dict[int, _Names] = {}

    def named(self, cursor: Cursor, lasts: Callable[[Cursor], bool]) -> dict[int, Final]:
        """By outcome, its name. The house stops once the result is known, so a low shoe may not last to a name."""
        if cursor.state not in self._names:
            self._names[cursor.state] = self._names_at(cursor.state)
        fine, coarse, played_out = self._names[cursor.state]
        return fine if lasts(cursor._replace(table=played_out)) else coarse

    def _names_at(self, ending: int) -> _Names:
        table, state = self._table, self._table.ending(ending)
        fine = {number: Final(self._name(number), pay) for number, pay in state.pays}
        coarse = {number: Final(str(table.pays[pay]), pay) for number, pay in state.pays}
        names = Counter(final.pay for final in set(fine.values()))
        if names.total() > _MANY:
            fine = {number: (coarse if names[pay] > _FEW else fine)[number] for number, pay in state.pays}
        groups = list(dict.fromkeys(fine.values()))
        played_out = Ending(state.house, tuple((number, groups.index(final)) for number, final in fine.items()))
        states = [*table.states[:ending], played_out, *table.states[ending + 1 :]]
        return _Names(fine, coarse, replace(table, states=states))

    def terms(self, state: int, finals: Mapping[int, Final]) -> tuple[HouseTerms, list[Final]]:
        """The house's play from a state, and the final hand of each of its classes."""
        compiler = HouseCompiler(self._table)
        program, classes = compiler.program(state, finals)
        return compiler.programs[program], classes

    def chances(self, state: int, finals: Mapping[int, Final], weigher: Weigher) -> dict[Final, Number]:
        """From a state of the house's play, given what any peek showed. `weigher` holds the cards that are left."""
        key = (state, tuple(finals.items()))
        if key not in self._programs:
            terms, classes = self.terms(state, finals)
            only, nothing_gone = np.zeros(1, np.int32), np.zeros((len(weigher.counts), 1), np.uint8)
            targets = np.arange(len(classes), dtype=np.int32).reshape(1, -1)
            lines = Lines(plain_columns(only, nothing_gone), only, targets)
            self._programs[key] = lay_out_programs([terms], [0]), lines, classes
        houses, lines, classes = self._programs[key]
        weights = zip(classes, weigher.add_up(houses, lines, len(classes)).numbers(), strict=True)
        dust = 0 if weigher.exact else DUST
        possible = {final: weight for final, weight in weights if final.pay != VOID and weight > dust}
        total = sum(possible.values())
        return {final: weight / total for final, weight in possible.items()}

    def _name(self, number: int) -> str:
        outcome = self._table.states[number]
        assert isinstance(outcome, Outcome)
        return outcome.name
