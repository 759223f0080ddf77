"""The dealer's outcomes as `explain` lists them: their names, and their chances from any point of the house's play.

The chances come from dealer polynomials, as the solver's do, but with a class for each name, not for each settlement.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.building.dealer_polynomials import PolynomialCompiler, PolynomialTerms
from analyzer.engines.shoe.building.polynomial_layout import lay_out_polynomials
from analyzer.engines.shoe.kernels.arrays import DealerPolynomials
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.arithmetic import Arithmetic, Lines, plain_columns
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.table import VOID, OutcomeState, StateTable, TerminalState
from analyzer.support.numbers import DUST, Number

#: A long list helps nobody. Past this many names in all, the outcomes of any settlement that has more than
#: `_MOST_NAMES_OF_A_SETTLEMENT` are listed as one.
_MOST_NAMES, _MOST_NAMES_OF_A_SETTLEMENT = 25, 12


class DealerOutcome(NamedTuple):
    """One row of the list: what the outcome is called, and the settlement that the player's hand then gets."""

    name: str
    pay: int


class _Names(NamedTuple):
    """Two ways to name the outcomes after one terminal state. Each is by outcome state."""

    by_hand: dict[int, DealerOutcome]
    by_settlement: dict[int, DealerOutcome]
    #: The table in which the house plays on until its name `by_hand` is known.
    played_out: StateTable


class DealerOutcomes:
    """The outcomes after any hand of one bet. It keeps the polynomials that it has made."""

    def __init__(self, model: Model) -> None:
        self._table = model.graph.table
        #: By state and grouping of the outcomes, whatever they pay: the polynomial, and an outcome of each class.
        self._layouts: dict[object, tuple[DealerPolynomials, Lines, list[int]]] = {}
        self._names: dict[int, _Names] = {}

    def named(self, cursor: Cursor, lasts: Callable[[Cursor], bool]) -> dict[int, DealerOutcome]:
        """By outcome state: its row, after the hand that ends at the cursor.

        Outcomes are named by the house's hand if the shoe `lasts` for it to be played out. A real house stops once
        the result is known, so a low shoe need not. Then they are named by their settlements.
        """
        if cursor.state not in self._names:
            self._names[cursor.state] = self._names_at(cursor.state)
        by_hand, by_settlement, played_out = self._names[cursor.state]
        return by_hand if lasts(cursor._replace(table=played_out)) else by_settlement

    def _names_at(self, terminal: int) -> _Names:
        table, state = self._table, self._table.terminal_state(terminal)
        by_hand = {outcome: DealerOutcome(self._name(outcome), pay) for outcome, pay in state.pays}
        by_settlement = {outcome: DealerOutcome(str(table.pays[pay]), pay) for outcome, pay in state.pays}
        names = Counter(row.pay for row in set(by_hand.values()))
        if names.total() > _MOST_NAMES:
            crowded = {pay for pay, count in names.items() if count > _MOST_NAMES_OF_A_SETTLEMENT}
            by_hand |= {outcome: row for outcome, row in by_settlement.items() if row.pay in crowded}
        # With a settlement for each row, the house cannot stop until its row is known.
        rows = list(dict.fromkeys(by_hand.values()))
        played_out = TerminalState(state.house, tuple((outcome, rows.index(row)) for outcome, row in by_hand.items()))
        states = [*table.states[:terminal], played_out, *table.states[terminal + 1 :]]
        return _Names(by_hand, by_settlement, replace(table, states=states))

    def terms(self, state: int, rows: Mapping[int, DealerOutcome]) -> tuple[PolynomialTerms, list[DealerOutcome]]:
        """The dealer polynomial from a state of the house's play, and the row of each class. `named` gives `rows`."""
        compiler = PolynomialCompiler(self._table)
        polynomial, classes = compiler.polynomial(state, rows)
        return compiler.polynomials[polynomial], classes

    def chances(
        self, state: int, rows: Mapping[int, DealerOutcome], arithmetic: Arithmetic
    ) -> dict[DealerOutcome, Number]:
        """The chance of each row that can happen, from a state of the house's play, given what any peek showed.

        `arithmetic` is that of the cards which are left there.
        """
        first_of = dict[DealerOutcome, int]()
        key = (state, tuple(rows), tuple(first_of.setdefault(row, outcome) for outcome, row in rows.items()))
        if key not in self._layouts:
            terms, classes = self.terms(state, rows)
            # The kernel is given one hand with no cards, and adds each class to a sum of its own.
            only, nothing_removed = np.zeros(1, np.int32), np.zeros((len(arithmetic.counts), 1), np.uint8)
            targets = np.arange(len(classes), dtype=np.int32).reshape(1, -1)
            lines = Lines(plain_columns(only, nothing_removed), only, targets)
            self._layouts[key] = lay_out_polynomials([terms], [0]), lines, [first_of[row] for row in classes]
        layout, lines, outcomes = self._layouts[key]
        classes = [rows[outcome] for outcome in outcomes]
        weights = zip(classes, arithmetic.add_up(layout, lines, len(classes)).numbers(), strict=True)
        dust = 0 if arithmetic.exact else DUST
        possible = {row: weight for row, weight in weights if row.pay != VOID and weight > dust}
        total = sum(possible.values())
        return {row: weight / total for row, weight in possible.items()}

    def _name(self, number: int) -> str:
        outcome = self._table.states[number]
        assert isinstance(outcome, OutcomeState)
        return outcome.name
