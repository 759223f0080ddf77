"""Laying the house's terms out for the kernels, once for each kind of card that a ladder can run along.

`kernels/house.py` says what ladders, shapes and runs are.
"""

from collections.abc import Sequence

import numpy as np

from analyzer.engines.shoe.building.house import HouseTerms
from analyzer.engines.shoe.building.products import best_cut, halved
from analyzer.engines.shoe.kernels.arrays import MOST_ORDERS_IN_A_RUN, DealerPolynomials
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Flags, Indices, Integers

#: A run ends with the term that passes a multiple of this, and no term is larger, so it stays within its limit.
_PIECE = MOST_ORDERS_IN_A_RUN // 2


def lay_out_polynomials(polynomials: Sequence[HouseTerms], batch_kinds: Sequence[int]) -> DealerPolynomials:
    """Along the first of `batch_kinds`, the programs keep their numbers."""
    kinds, count = polynomials[0].cards.shape[1], len(polynomials) * len(batch_kinds)
    most_classes = max(terms.classes for terms in polynomials)
    kind_of = np.repeat(batch_kinds, len(polynomials))
    versions = list(map(_in_pieces, polynomials)) * len(batch_kinds)
    polynomial = np.repeat(np.arange(count), [len(terms.orders) for terms in versions])
    cards = np.concatenate([terms.cards for terms in versions])
    class_of = np.concatenate([terms.class_of for terms in versions])
    orders = np.concatenate([terms.orders for terms in versions])

    length, copies = cards.sum(axis=1, dtype=np.int64), cards[np.arange(len(cards)), kind_of[polynomial]]
    cards[np.arange(len(cards)), kind_of[polynomial]] = 0
    largest = max(polynomials, key=lambda terms: len(terms.orders)).cards
    cuts = [best_cut(np.where(np.arange(kinds) == kind, 0, largest)) for kind in batch_kinds]
    products, halves = halved(cards, np.repeat(cuts, len(polynomials))[polynomial], polynomial, count)

    # Every program starts with the shape of no cards, whose weight is that of the hand itself.
    side = int(length.max(initial=0)) + 1
    keys = np.append(np.arange(count) * side**2, (polynomial * side + length) * side + copies)
    shapes, shape = np.unique(keys, return_inverse=True)
    shape_start = shapes.searchsorted(np.arange(count + 1) * side**2)
    shape, shape_copies, shape_length = shape[count:], shapes % side, shapes // side % side
    width = int((shape_length - shape_copies).max()) + 1
    cells = shape_copies * width + shape_length - shape_copies

    class_key = polynomial * most_classes + class_of
    order, ends_run = _runs(class_key, shape - shape_start[polynomial], orders)
    every_class = np.arange(count * most_classes + 1)
    run_start = class_key[order[ends_run]].searchsorted(every_class)
    along = np.zeros(kinds, np.int32)
    along[list(batch_kinds)] = np.arange(len(batch_kinds)) * len(polynomials)
    return DealerPolynomials(
        along=along,
        batch_kind=_indices(kind_of),
        length=_indices(np.maximum.reduceat(shape_length, shape_start[:-1])),
        most_copies=_indices(np.maximum.reduceat(shape_copies, shape_start[:-1])),
        classes=_indices(np.array([terms.classes for terms in versions])),
        product_start=products.start,
        products=_indices(products.rows * [LANES, LANES, 1]),
        shape_start=_indices(shape_start),
        shapes=_indices(np.column_stack([shape_copies, shape_length, cells]) * LANES),
        most_others=_indices(np.maximum.reduceat(shape_length - shape_copies, shape_start[:-1])),
        grid_width=width,
        run_start=_indices(run_start),
        run_cell=_indices(cells[shape[order[ends_run]]] * LANES),
        term_start=_indices(class_key[order].searchsorted(every_class)),
        terms=_indices(np.column_stack([halves[order] * LANES, ends_run])),
        orders=orders[order].astype(np.float64),
        most_classes=most_classes,
        most_rows=int(max(np.diff(products.start).max(), np.diff(run_start[::most_classes]).max())) + 1,
    )


def _in_pieces(terms: HouseTerms) -> HouseTerms:
    """The same sum, with each term that has too many orders for one run cut into several."""
    pieces = -(-terms.orders // _PIECE)
    term = np.repeat(np.arange(len(pieces)), pieces)
    orders = np.full(len(term), _PIECE)
    orders[np.cumsum(pieces) - 1] = terms.orders - (pieces - 1) * _PIECE
    return HouseTerms(terms.classes, terms.class_of[term], terms.cards[term], orders)


def _runs(classes: Integers, shapes: Integers, orders: Integers) -> tuple[Integers, Flags]:
    """An order of the terms that brings each run together, and which terms end a run in that order."""
    _, group, sizes = np.unique(classes * (shapes.max(initial=0) + 1) + shapes, return_inverse=True, return_counts=True)
    # With the short runs first, the processor can foresee where each will end.
    order = np.lexsort((group, sizes[group], classes))
    group, orders = group[order], orders[order]
    before = np.cumsum(orders) - orders
    piece = (before - np.maximum.accumulate(np.where(np.diff(group, prepend=-1) != 0, before, 0))) // _PIECE
    return order, (np.diff(group, append=-1) != 0) | (np.diff(piece, append=-1) != 0)


def _indices(numbers: np.ndarray) -> Indices:
    return np.ascontiguousarray(numbers, np.int32)
