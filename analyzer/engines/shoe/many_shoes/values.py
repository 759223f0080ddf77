"""A bet's value on many finite shoes: by its polynomial where the play is fixed, and else shoe by shoe."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from math import perm

import numpy as np

from analyzer.engines import BETS_IN_MEMORY
from analyzer.engines.shoe.kernels.arrays import Polynomial
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.kernels.polynomial import value_shoes
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import Within, polynomial_of
from analyzer.engines.shoe.solver.arithmetic import LARGEST_SUM, from_residues, moduli_for
from analyzer.engines.shoe.solver.evaluation import evaluate
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Floats, Integers
from analyzer.support.numbers import Number
from analyzer.support.threads import in_threads

#: A thread's task is about this many nodes or terms: long enough to hide Python, and short enough to interrupt.
_WORK_IN_A_TASK = 1_000_000
#: Fewer shoes than this are solved exactly one by one, since making the polynomial would take longer.
_FEW_SHOES = 8


def value_many(
    model: Model, shoes: Integers, jobs: int = 1, choices: Play | None = None, within: Within = None
) -> Floats:
    """The value of each row of counts, in floats: under `choices`, or with None under that shoe's best play.

    Where the rows are all left of the shoe `within`, each value may be a mean over the suits that its row could have.
    """
    if not len(shoes):
        return np.zeros(0)
    gains_of, size = _method(model, choices, within)
    gains = in_threads(gains_of, [shoes[start : start + size] for start in range(0, len(shoes), size)], jobs)
    return np.concatenate(gains) + float(model.base_net)


def value_exactly(model: Model, shoes: Integers, choices: Play | None = None) -> list[Number]:
    """As `value_many`, in fractions."""
    fixed = _fixed(model, choices) if len(shoes) >= _FEW_SHOES else None
    if fixed is None or (polynomial := _polynomial(model, fixed.tobytes(), is_whole=True)) is None:
        exactly = (model.arithmetic(counts, infinite=False, exact=True) for counts in shoes)
        return [evaluate(model, each, play=choices).value(model.graph.root) for each in exactly]
    gains, scale = model.whole_gains
    orders = [perm(size, min(size, polynomial.length)) for size in shoes.sum(axis=1).tolist()]
    residues = []
    for modulus in moduli_for(LARGEST_SUM * max(1, *map(abs, gains)) * max(orders)):
        reduced = polynomial._replace(coefficients=(polynomial.coefficients % modulus).astype(np.float64))
        residues.append(value_shoes(reduced, float(modulus), shoes))
    base, per = model.base_net.as_integer_ratio()
    return [
        Fraction(gain * per + base * scale * each, scale * each * per)
        for gain, each in zip(from_residues(np.array(residues)), orders, strict=True)
    ]


def has_polynomial(model: Model, choices: Play, within: Within = None) -> bool:
    """Whether `value_many` takes microseconds for a shoe under these choices, and not milliseconds."""
    return _polynomial(model, choices.tobytes(), within) is not None


def _method(model: Model, choices: Play | None, within: Within) -> tuple[Callable[[Integers], Floats], int]:
    """A function from shoes to their gains over the base settlement, and how many shoes make one task."""
    if (fixed := _fixed(model, choices)) is not None and (
        polynomial := _polynomial(model, fixed.tobytes(), within)
    ) is not None:
        size = LANES * max(8, _WORK_IN_A_TASK // len(polynomial.coefficients))
        return lambda shoes: value_shoes(polynomial, 0.0, _by_pool(model, shoes)), size
    return partial(_one_by_one, model, fixed), max(1, _WORK_IN_A_TASK // len(model.graph.nodes.state))


def _by_pool(model: Model, shoes: Integers) -> Integers:
    pools = model.graph.table.pools
    return shoes if len(pools.members) == shoes.shape[1] else np.column_stack(pools.add_up(list(shoes.T)))


def _fixed(model: Model, choices: Play | None) -> Play | None:
    """The play that every shoe gets, if there is one. With nothing to decide, any strategy is the best."""
    nodes = model.graph.nodes
    return Play(np.zeros(len(nodes.state), np.int8)) if choices is None and not len(nodes.order) else choices


@lru_cache(maxsize=BETS_IN_MEMORY)
def _polynomial(model: Model, choices: bytes, within: Within = None, *, is_whole: bool = False) -> Polynomial | None:
    """The last few are kept, since a sweep asks for the same one in chunk after chunk."""
    return polynomial_of(model, Play.frombytes(choices, len(model.graph.nodes.state)), within, is_whole=is_whole)


def _one_by_one(model: Model, choices: Play | None, shoes: Integers) -> Floats:
    in_floats = (model.arithmetic(counts, infinite=False, exact=False) for counts in shoes)
    return np.array([evaluate(model, each, play=choices).values[model.graph.root] for each in in_floats])
