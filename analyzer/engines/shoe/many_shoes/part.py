"""The shoe engine's `ManyShoes`."""

from collections.abc import Iterable, Sequence

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Solved
from analyzer.engines.many_shoes import FixedPlay, ManyShoes, PolynomialSize, ShoeValue, naming_row
from analyzer.engines.shoe.engine import ShoeEngine
from analyzer.engines.shoe.exhaustion.cards_left import bound_of_round, check_any_play, surely_last_a_round
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.many_shoes.values import value_exactly, value_many
from analyzer.engines.shoe.model import Model, model_of
from analyzer.engines.shoe.solved import ShoeSolved, evaluation_of
from analyzer.engines.shoe.solver.evaluation import evaluate
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import ShoeError


class ShoeManyShoes(ManyShoes):
    def __init__(self, engine: ShoeEngine) -> None:
        self._engine = engine

    def can_follow(self, solved: Solved) -> bool:
        if not isinstance(solved, ShoeSolved):
            return False
        ours, theirs = self._engine.table, solved.evaluation.graph.table
        return (ours.states, ours.pays) == (theirs.states, theirs.pays)

    def fixed_play(self, solved: Solved) -> FixedPlay:
        return FixedPlay(solved.engine.splits, evaluation_of(solved).choices_for_any_shoe().tobytes())

    def value_shoes(
        self, shoes: Sequence[Shoe], play: FixedPlay | None, *, exact: bool
    ) -> Sequence[ShoeValue | ShoeError]:
        model, choices = self._decoded(play)
        found: dict[int, ShoeValue | ShoeError] = {}
        rows, bounds = dict[int, Integers](), dict[int, float | None]()
        for place, shoe in enumerate(shoes):
            try:
                row = model.counts_for_round(shoe)
            except ShoeError as error:
                found[place] = error
                continue
            if shoe.infinite:
                evaluation = evaluate(model, model.arithmetic(row, infinite=True, exact=exact), play=choices)
                found[place] = ShoeValue(evaluation.value(model.graph.root), None)
            else:
                rows[place] = row
        for place, lasts in zip(rows, surely_last_a_round(model, _stacked(model, rows.values())), strict=True):
            try:
                bounds[place] = None if lasts else _run_out_bound(model, rows[place], choices)
            except ShoeError as error:
                found[place] = error
        in_fractions = [place for place, bound in bounds.items() if exact and bound is None]
        in_floats = [place for place, bound in bounds.items() if not exact or bound is not None]
        values = [
            *value_exactly(model, _stacked(model, map(rows.__getitem__, in_fractions)), choices),
            *value_many(model, _stacked(model, map(rows.__getitem__, in_floats)), choices=choices).tolist(),
        ]
        found |= {at: ShoeValue(ev, bounds[at]) for at, ev in zip(in_fractions + in_floats, values, strict=True)}
        return [found[place] for place in range(len(shoes))]

    def row_of(self, shoe: Shoe) -> Integers:
        return self._engine.model.counts(shoe)

    def check_rows(self, rows: Integers, play: FixedPlay | None) -> None:
        model, choices = self._decoded(play)
        if len(rows):
            with naming_row(largest := int(rows.sum(axis=1).argmax())):
                model.check_counts(rows[largest])
        for number in np.flatnonzero(~surely_last_a_round(model, rows)).tolist():
            with naming_row(number):
                model.check_counts(rows[number])
                _run_out_bound(model, rows[number], choices)

    def value_rows(self, rows: Integers, play: FixedPlay | None, jobs: int = 1) -> Floats:
        model, choices = self._decoded(play)
        return value_many(model, rows, jobs, choices)

    @property
    def polynomial_size(self) -> PolynomialSize:
        nodes = self._engine.model.graph.nodes
        return PolynomialSize(degree=nodes.depth, work=len(nodes.state))

    def check_polynomial_holds(self, shoe: Shoe) -> None:
        check_any_play(self._engine.model, shoe)

    def _decoded(self, play: FixedPlay | None) -> tuple[Model, Play | None]:
        """The play's action at each node, with the model whose nodes those are: they depend on the split method."""
        if play is None:
            return self._engine.model, None
        model = model_of(self._engine.game, self._engine.bet.name, play.splits)
        return model, Play.frombytes(play.actions, len(model.graph.nodes.state))


def _stacked(model: Model, rows: Iterable[Integers]) -> Integers:
    return np.array(list(rows), np.int64).reshape(-1, len(model.graph.table.kinds))


def _run_out_bound(model: Model, row: Integers, choices: Play | None) -> float | None:
    return bound_of_round(evaluate(model, model.arithmetic(row, infinite=False, exact=False), play=choices))
