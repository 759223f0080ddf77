"""The expected value of one bet on many shoes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any

import numpy as np

from analyzer.cards.columns import card_places, columns_of, is_table, names_of
from analyzer.cards.kinds import Kinds, Partition
from analyzer.cards.shoe import MOST_CARDS, Shoe
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.kernels.arrays import Polynomial
from analyzer.engines.shoe.kernels.polynomial import value_shoes
from analyzer.engines.shoe.layers import Play
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import polynomial_of
from analyzer.engines.shoe.running_out import bound_of_round
from analyzer.engines.shoe.states.runout import surely_enough
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import ShoeError
from analyzer.support.progress import in_threads

#: A batch is about this many nodes, or terms for all the lanes: long enough to hide Python, short enough to interrupt.
_BATCH_WORK = 1_000_000
_BARE_ROWS = (list, tuple)


def read_shoes(model: Model, counts: Iterable[Any]) -> Integers:
    """Rows of the bet's own counts."""
    shoes = _as_counts(model, counts)
    if len(shoes):
        with _naming_row(largest := int(shoes.sum(axis=1).argmax())):
            model.check_counts(shoes[largest])
    return shoes


def check_shoes_last(model: Model, shoes: Integers, choices: Play | None = None) -> None:
    """Refuse a row whose value running out could move, under its best play or by `choices`."""
    for row in np.flatnonzero(~surely_enough(model.graph.table, model.needs, shoes)).tolist():
        with _naming_row(row):
            model.check_counts(shoes[row])
            bound_of_counts(model, shoes[row], choices)


def bound_of_counts(model: Model, counts: Integers, choices: Play | None) -> float | None:
    """As `bound_of_round`. A shoe that plainly lasts is not evaluated."""
    if surely_enough(model.graph.table, model.needs, counts):
        return None
    return bound_of_round(Evaluation(model, model.arithmetic(counts, infinite=False, exact=False), choices=choices))


def value_many(model: Model, shoes: Integers, jobs: int = 1, choices: Play | None = None) -> Floats:
    """A value for each of `read_shoes`' rows: under its best play, or by `choices`, a whole strategy."""
    if not len(shoes):
        return np.zeros(0)
    gains_in, size = _method(model, choices)
    # Threads share one graph, and need no start-up.
    gains = in_threads(gains_in, [shoes[start : start + size] for start in range(0, len(shoes), size)], jobs)
    return np.concatenate(gains) + float(model.base_net)


def has_polynomial(model: Model, choices: Play) -> bool:
    """Whether `value_many` takes microseconds for a shoe under these choices, and not milliseconds."""
    return _polynomial(model, choices.tobytes()) is not None


def _method(model: Model, choices: Play | None) -> tuple[Callable[[Integers], Floats], int]:
    """What finds the gains of a batch of shoes over the base settlement, and how many shoes make a batch."""
    nodes = model.graph.nodes
    if choices is None and not len(nodes.order):  # With nothing to decide, any strategy is the best.
        choices = Play(np.zeros(len(nodes.state), np.int8))
    if choices is not None and (polynomial := _polynomial(model, choices.tobytes())) is not None:
        return partial(value_shoes, polynomial), LANES * max(8, _BATCH_WORK // len(polynomial.coefficients))
    return partial(_one_by_one, model, choices), max(1, _BATCH_WORK // len(nodes.state))


@lru_cache(maxsize=4)
def _polynomial(model: Model, choices: bytes) -> Polynomial | None:
    """A sweep asks for the same one chunk after chunk."""
    return polynomial_of(model, Play.frombytes(choices, len(model.graph.nodes.state)))


def _one_by_one(model: Model, choices: Play | None, shoes: Integers) -> Floats:
    weighers = (model.arithmetic(counts, infinite=False, exact=False) for counts in shoes)
    return np.array(
        [Evaluation(model, arithmetic, choices=choices).values[model.graph.root] for arithmetic in weighers]
    )


def _as_counts(model: Model, counts: Any) -> Integers:
    if is_table(counts):
        columns = list(map(np.asarray, columns_of(counts)))
        if named := card_places(names_of(counts), model.bet.deck, "The table"):
            columns = [np.zeros(len(columns[0]), np.int64) if at is None else columns[at] for at in named]
        counts = np.column_stack(columns) if columns else np.zeros(0)
        counts = counts.tolist() if counts.dtype == object else counts  # Labels leave a frame's numbers as objects.
    if isinstance(counts, str | Shoe | Mapping) or not isinstance(counts, Iterable):
        raise ShoeError("solve_many takes a list of shoes, each a row of counts. For one shoe, use solve.")
    rows: Any = counts if hasattr(counts, "__array__") else list(counts)
    kinds = model.bet.partition
    try:
        has_names = isinstance(rows, list) and any(names_of(row) for row in rows if type(row) not in _BARE_ROWS)
        table = np.zeros(0) if has_names else np.asarray(rows)
        rows = table if hasattr(counts, "__array__") else rows
    except ValueError:  # The rows differ in length.
        table = np.zeros(0)
    if model.bet.given or not _plainly_valid(table, kinds):
        checked = [_checked(model, row, number) for number, row in enumerate(rows)]
        return np.array(checked, np.int64).reshape(-1, len(kinds))
    places = kinds.places_in(Kinds(table.shape[1]))[:-1]
    if places == list(range(len(kinds))):
        return np.ascontiguousarray(table, np.int64)
    members = np.array([[place == kind for kind in range(len(kinds))] for place in places], np.float64)
    return np.asarray(table @ members).astype(np.int64)


def _plainly_valid(table: np.ndarray, kinds: Partition) -> bool:
    return bool(
        table.ndim == 2
        and table.size
        and table.shape[1] in [layout.value for layout in Kinds if layout.value >= kinds.needs.value]
        and table.dtype.kind in "iuf"
        and table.min() >= 0
        and table.max() <= MOST_CARDS
        and (table.dtype.kind != "f" or (table % 1 == 0).all())
        and not table[:, [kind is None for kind in kinds.places_in(Kinds(table.shape[1]))[:-1]]].any()
    )


def _checked(model: Model, row: Any, number: int) -> Integers:
    with _naming_row(number):
        shoe = row if isinstance(row, Shoe) else Shoe.from_counts(row, model.bet.deck)
        if shoe.infinite:
            raise ShoeError("An infinite deck has no counts. Use solve for it.")
        return model.counts(shoe)


@contextmanager
def _naming_row(number: int) -> Iterator[None]:
    try:
        yield
    except ShoeError as error:
        raise type(error)(f"Row {number} of the counts (from 0): {error}") from None
