"""The chances of the house's final hands, from any point of its play."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analyzer.solver.building.house import HouseCompiler
from analyzer.solver.building.programs import lay_out_programs
from analyzer.solver.kernels.arrays import Houses
from analyzer.solver.model import Model
from analyzer.solver.weighing import Lines, Number, Weigher, plain_columns
from analyzer.table.cursor import Cursor
from analyzer.table.runout import find_run_out
from analyzer.table.states import VOID, Ending, Outcome

#: Past this many final hands in all, a settlement with more than _FEW of them lists them as one.
_MANY, _FEW = 25, 12


class Final(NamedTuple):
    name: str
    pay: int


class Finals:
    def __init__(self, model: Model) -> None:
        self._model, self._table = model, model.graph.table
        self._programs: dict[tuple[int, object], tuple[Houses, list[int]]] = {}

    def named(self, cursor: Cursor, weigher: Weigher) -> dict[int, Final]:
        """By outcome, its name. The house stops once the result is known, so a low shoe may not last to a name."""
        table, ending, state = self._table, cursor.state, self._table.ending(cursor.state)
        fine = {number: Final(self._name(number), pay) for number, pay in state.pays}
        coarse = {number: Final(str(table.pays[pay]), pay) for number, pay in state.pays}
        names = Counter(final.pay for final in set(fine.values()))
        if names.total() > _MANY:
            fine = {number: (coarse if names[pay] > _FEW else fine)[number] for number, pay in state.pays}
        groups = list(dict.fromkeys(fine.values()))
        played_out = Ending(state.house, tuple((number, groups.index(final)) for number, final in fine.items()))
        changed = replace(table, states=[*table.states[:ending], played_out, *table.states[ending + 1 :]])
        if weigher.infinite:
            return fine
        may_run_out = find_run_out(cursor._replace(table=changed), self._model.needs, weigher.by_kind.tolist())
        return coarse if may_run_out else fine

    def chances(self, state: int, finals: Mapping[int, Final], weigher: Weigher) -> dict[Final, Number]:
        """From a state of the house's play, given what any peek showed. `weigher` holds the cards that are left."""
        distinct = list(dict.fromkeys(finals.values()))
        groups = {number: distinct.index(final) for number, final in finals.items()}
        key = (state, tuple(groups.items()))
        if key not in self._programs:
            compiler = HouseCompiler(self._table)
            classes = compiler.program(state, groups)[1]
            self._programs[key] = lay_out_programs(compiler.programs, [0]), classes
        houses, classes = self._programs[key]
        only, nothing_gone = np.zeros(1, np.int32), np.zeros((len(weigher.counts), 1), np.uint8)
        targets = np.arange(len(classes), dtype=np.int32).reshape(1, -1)
        lines = Lines(plain_columns(only, nothing_gone), only, targets)
        weights = zip(classes, weigher.add_up(houses, lines, len(classes)).numbers(), strict=True)
        dust = 0 if weigher.exact else 1e-15
        possible = {distinct[at]: weight for at, weight in weights if distinct[at].pay != VOID and weight > dust}
        total = sum(possible.values())
        return {final: weight / total for final, weight in possible.items()}

    def _name(self, number: int) -> str:
        outcome = self._table.states[number]
        assert isinstance(outcome, Outcome)
        return outcome.name
