"""Laying dealer polynomials out in the arrays that the kernel reads, once for each kind that a series may vary.

`kernels/dealer.py` gives the formula that these arrays serve. A term's *shape* is how many cards of the varied kind it
holds, and how many in all. A *run* is the terms of one class and shape, which the kernel adds up in one go.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.building.dealer_polynomials import PolynomialTerms
from analyzer.engines.shoe.building.multisets import Digits
from analyzer.engines.shoe.building.products import best_cut, halved
from analyzer.engines.shoe.kernels.arrays import MOST_ORDERS_IN_A_RUN, DealerPolynomials
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Counts, Flags, Indices, Integers, ranked, sorted_with_order, starts_of_runs

#: A run is cut after the term that takes its orders past a multiple of this. No term has more orders than this either,
#: so a run stays within its limit.
_PIECE = MOST_ORDERS_IN_A_RUN // 2


class _Shapes(NamedTuple):
    """Every polynomial's shapes. Its first is that of no cards, whose weight is that of the player's hand alone."""

    #: By polynomial, and one past the last: its first shape.
    start: Integers
    #: By shape: its cards of the varied kind, and all its cards.
    copies: Integers
    length: Integers
    of_term: Integers

    @classmethod
    def of(cls, polynomial: Integers, copies: Counts, length: Integers, polynomials: int) -> "_Shapes":
        """From each term's polynomial, cards of the varied kind and cards in all."""
        side = int(length.max(initial=0)) + 1
        keys: Integers = np.append(np.arange(polynomials) * side**2, (polynomial * side + length) * side + copies)
        shapes, shape = ranked(keys)
        start = shapes.searchsorted(np.arange(polynomials + 1) * side**2)
        return cls(start, shapes % side, shapes // side % side, shape[polynomials:])

    def most(self, by_shape: Integers) -> Indices:
        """By polynomial: the largest of these numbers among its shapes."""
        return _indices(np.maximum.reduceat(by_shape, self.start[:-1]))


def lay_out_polynomials(polynomials: Sequence[PolynomialTerms], varied_kinds: Sequence[int]) -> DealerPolynomials:
    """A version of each polynomial for each of `varied_kinds`. Those for the first kind keep their numbers."""
    kinds, count = polynomials[0].cards.shape[1], len(polynomials) * len(varied_kinds)
    most_classes = max(terms.classes for terms in polynomials)
    in_pieces = list(map(_in_pieces, polynomials))
    versions, varied_kind = in_pieces * len(varied_kinds), np.repeat(varied_kinds, len(polynomials))
    along = np.zeros(kinds, np.int32)
    along[list(varied_kinds)] = np.arange(len(varied_kinds)) * len(polynomials)
    cards = np.concatenate([terms.cards for terms in in_pieces])
    digits, by_version = Digits(cards.max(axis=0, initial=0).astype(np.int64)), cards.T[list(varied_kinds)]

    # These are by term, of all the versions together.
    polynomial = np.repeat(np.arange(count), [len(terms.orders) for terms in versions])
    class_key = polynomial * most_classes + np.concatenate([terms.class_of for terms in versions])
    orders = np.concatenate([terms.orders for terms in versions])
    lengths = np.tile(cards.sum(axis=1, dtype=np.int64), len(varied_kinds))

    shapes = _Shapes.of(polynomial, by_version.ravel(), lengths, count)
    others = shapes.length - shapes.copies
    grid_width = int(others.max()) + 1
    cells = shapes.copies * grid_width + others

    # The varied kind is left to the shape's factor. Each term's other cards are the product of two halves.
    keys = digits.keys(cards) - by_version * np.array(digits.places, digits.key_type)[list(varied_kinds), None]
    largest = max(polynomials, key=lambda terms: len(terms.orders)).cards
    cuts = [best_cut(np.where(np.arange(kinds) == kind, 0, largest)) for kind in varied_kinds]
    products, halves = halved(digits, keys.ravel(), np.repeat(cuts, len(polynomials))[polynomial], polynomial, count)

    order, ends_run = _runs(class_key, shapes.of_term - shapes.start[polynomial], orders)
    every_class = np.arange(count * most_classes + 1)
    run_start = class_key[order[ends_run]].searchsorted(every_class)
    return DealerPolynomials(
        along=along,
        varied_kind=_indices(varied_kind),
        length=shapes.most(shapes.length),
        most_copies=shapes.most(shapes.copies),
        classes=_indices(np.array([terms.classes for terms in versions])),
        product_start=products.start,
        products=_indices(products.rows * [LANES, LANES, 1]),
        shape_start=_indices(shapes.start),
        shapes=_indices(np.column_stack([shapes.copies, shapes.length, cells]) * LANES),
        most_others=shapes.most(others),
        grid_width=grid_width,
        run_start=_indices(run_start),
        run_cell=_indices(cells[shapes.of_term[order[ends_run]]] * LANES),
        term_start=_indices(class_key[order].searchsorted(every_class)),
        terms=_indices(np.column_stack([halves[order] * LANES, ends_run])),
        orders=orders[order].astype(np.float64),
        most_classes=most_classes,
        most_rows=int(max(np.diff(products.start).max(), np.diff(run_start[::most_classes]).max())) + 1,
    )


def _in_pieces(terms: PolynomialTerms) -> PolynomialTerms:
    """The same sum, with each term that has too many orders for one run cut into several."""
    pieces = -(-terms.orders // _PIECE)
    term = np.repeat(np.arange(len(pieces)), pieces)
    orders = np.full(len(term), _PIECE)
    orders[np.cumsum(pieces) - 1] = terms.orders - (pieces - 1) * _PIECE
    return PolynomialTerms(terms.classes, terms.class_of[term], terms.cards[term], orders)


def _runs(classes: Integers, shapes: Integers, orders: Integers) -> tuple[Integers, Flags]:
    """An order of the terms that brings each run together, and which terms end a run in that order.

    The arguments are by term.
    """
    keys, group = ranked(classes * (shape_count := shapes.max(initial=0) + 1) + shapes)
    # With the short runs first, the processor can foresee where each will end.
    place_of_group = np.lexsort((np.bincount(group), keys // shape_count)).argsort()
    order = sorted_with_order(place_of_group[group])[1]
    group, orders = group[order], orders[order]
    before = starts_of_runs(orders)
    before_group = np.maximum.accumulate(np.where(np.diff(group, prepend=-1) != 0, before, 0))
    piece = (before - before_group) // _PIECE
    return order, (np.diff(group, append=-1) != 0) | (np.diff(piece, append=-1) != 0)


def _indices(numbers: np.ndarray) -> Indices:
    return np.ascontiguousarray(numbers, np.int32)
