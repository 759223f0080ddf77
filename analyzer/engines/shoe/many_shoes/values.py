"""A bet's value on many finite shoes, in floats: by its polynomial where the play is fixed, and else shoe by shoe."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Polynomial
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.kernels.polynomial import value_shoes
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import polynomial_of
from analyzer.engines.shoe.solver.evaluation import evaluate
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Floats, Integers
from analyzer.support.progress import in_threads

#: A thread's task is about this many nodes or terms: long enough to hide Python, and short enough to interrupt.
_WORK_IN_A_TASK = 1_000_000


def value_many(model: Model, shoes: Integers, jobs: int = 1, choices: Play | None = None) -> Floats:
    """The value of each row of counts: under `choices`, or with None under that shoe's best play."""
    if not len(shoes):
        return np.zeros(0)
    gains_of, size = _method(model, choices)
    gains = in_threads(gains_of, [shoes[start : start + size] for start in range(0, len(shoes), size)], jobs)
    return np.concatenate(gains) + float(model.base_net)


def has_polynomial(model: Model, choices: Play) -> bool:
    """Whether `value_many` takes microseconds for a shoe under these choices, and not milliseconds."""
    return _polynomial(model, choices.tobytes()) is not None


def _method(model: Model, choices: Play | None) -> tuple[Callable[[Integers], Floats], int]:
    """A function from shoes to their gains over the base settlement, and how many shoes make one task."""
    nodes = model.graph.nodes
    if choices is None and not len(nodes.order):  # With nothing to decide, any strategy is the best.
        choices = Play(np.zeros(len(nodes.state), np.int8))
    if choices is not None and (polynomial := _polynomial(model, choices.tobytes())) is not None:
        return partial(value_shoes, polynomial), LANES * max(8, _WORK_IN_A_TASK // len(polynomial.coefficients))
    return partial(_one_by_one, model, choices), max(1, _WORK_IN_A_TASK // len(nodes.state))


@lru_cache(maxsize=4)
def _polynomial(model: Model, choices: bytes) -> Polynomial | None:
    """The last few are kept, since a sweep asks for the same one in chunk after chunk."""
    return polynomial_of(model, Play.frombytes(choices, len(model.graph.nodes.state)))


def _one_by_one(model: Model, choices: Play | None, shoes: Integers) -> Floats:
    in_floats = (model.arithmetic(counts, infinite=False, exact=False) for counts in shoes)
    return np.array([evaluate(model, each, play=choices).values[model.graph.root] for each in in_floats])
