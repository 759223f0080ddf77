"""A fixed strategy's value as one polynomial in the shoe's counts.

With n[r] cards of the pool r and N in all, the value is the sum of c(d) * prod(falling(n[r], d[r])) / falling(N, |d|)
over the multisets d of all the cards that a round takes, the dealer's included. The coefficients c do not depend on the
shoe. Many pairs of a hand and a dealer's term take the same cards between them, and those merge into one term.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.building.multisets import Digits, Keys
from analyzer.engines.shoe.building.products import product_tables
from analyzer.engines.shoe.graph import Graph
from analyzer.engines.shoe.kernels.arrays import Polynomial
from analyzer.engines.shoe.kernels.exceptions import Play
from analyzer.engines.shoe.kernels.pairs import number_keys
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.solver.forward_pass import ForwardPass, Reached, finished_hands
from analyzer.engines.shoe.solver.suited import SuitedNodes
from analyzer.jit.lanes import LANES
from analyzer.support.arrays import Counts, Indices

#: With more pairs of a hand and a dealer's term, or more terms, the polynomial would take more time or memory than
#: solving each shoe does.
MOST_PAIRS, MOST_TERMS = 300_000_000, 3_000_000
#: Keys that outgrow 64 bits are Python's own integers, which are about this many times as slow.
_COST_OF_LONG_KEYS = 100
_TERMS_AT_ONCE = 1_000_000
#: Trying a cut takes a pass over all the terms. This allows every cut of 13 ranks, and some of 52 cards.
_MOST_CUTS_TRIED = 14


class Terms(NamedTuple):
    """A polynomial's terms: for each, a row of how many cards it takes of each pool or tag, and its coefficient."""

    cards: Counts
    coefficients: NDArray[Any]


#: The shoe that all those to be valued are left of, if any. One deck can deal only a quarter of the terms.
Within = tuple[int, ...] | None
#: Some hands, and what the dealer's play adds to each of them.
_Part = tuple[Terms, Terms]
#: Terms as their keys and their coefficients, and the digits of the keys.
_Sum = tuple[Keys, NDArray[Any], Digits]


def polynomial_of(model: Model, play: Play, within: Within = None, *, is_whole: bool = False) -> Polynomial | None:
    """The round's gain over the base settlement under `play`, laid out for the kernel. None if it is too large.

    If it `is_whole`, its coefficients are integers, in the units of `model.whole_gains`. A bet that goes by suits has
    a polynomial only `within` a shoe: its mean over all that can be left of that shoe with the same counts by pool.
    """
    graph, forward_pass = model.graph, ForwardPass(model.graph, play)
    if len(graph.table.pools.members) < len(model.bet.partition):
        if within is None:  # It would need a term for each set of suits seen.
            return None
        fresh = model.arithmetic(np.array(within), infinite=False, exact=False)
        within, forward_pass = tuple(fresh.counts), forward_pass._replace(suited=SuitedNodes(graph, fresh))
    summed = (_whole_sum if is_whole else _float_sum)(model, forward_pass.lines_from(graph.root))
    if summed is None:
        return None
    keys, coefficients, digits = summed
    if within:
        fit = (np.array(within) >= digits.cards(keys).T).all(axis=1)
        keys, coefficients = keys[fit], coefficients[fit]
    return _laid_out(keys, coefficients, digits)


def whole_terms(model: Model, lines: Iterable[Reached]) -> Terms | None:
    """The gain of some lines of play, as terms with whole coefficients. None if there are too many.

    The coefficients are in the units of `model.whole_gains`, and leave out the lines' scales.
    """
    if (summed := _whole_sum(model, lines)) is None:
        return None
    keys, coefficients, digits = summed
    return Terms(digits.cards(keys[coefficients != 0]).T, coefficients[coefficients != 0])


def _float_sum(model: Model, lines: Iterable[Reached]) -> _Sum | None:
    parts = list(_hands_and_dealers(model.graph, lines, model.class_gains))
    return _sum_of_products(parts, len(model.graph.table.pools.members), np.float64)


def _whole_sum(model: Model, lines: Iterable[Reached]) -> _Sum | None:
    graph = model.graph
    parts = list(_hands_and_dealers(graph, lines, model.whole_gains[0][graph.class_pays]))
    largest = sum(int(np.abs(hands.coefficients).sum()) * np.abs(dealer.coefficients).max() for hands, dealer in parts)
    number_type = np.int64 if largest < 2**62 else object
    whole = [
        (
            Terms(hands.cards, hands.coefficients.astype(np.int64)),
            Terms(dealer.cards, dealer.coefficients.astype(number_type)),
        )
        for hands, dealer in parts
    ]
    return _sum_of_products(whole, len(graph.table.pools.members), number_type)


def _hands_and_dealers(graph: Graph, lines: Iterable[Reached], class_gains: NDArray[Any]) -> Iterator[_Part]:
    """For each terminal state of the lines: the hands that reach it, and what the dealer's play adds to each."""
    (state_of, cards), paths, _ = finished_hands(graph, lines)
    nodes, hands = graph.nodes, Terms(cards, paths)
    for state in np.unique(state_of):
        terms, gains = graph.terms[nodes.polynomial[state]], class_gains[state]
        # Class 0 of the dealer's outcomes has no terms. So its gain is counted on the hand alone, and each other class
        # by how its gain differs.
        amounts = np.append(gains[:1], terms.orders * (gains[terms.class_of] - gains[0]))
        if amounts.any():
            dealer = Terms(np.pad(terms.cards, ((1, 0), (0, 0)))[amounts != 0], amounts[amounts != 0])
            yield Terms(hands.cards[state_of == state], hands.coefficients[state_of == state]), dealer


def _sum_of_products(parts: list[_Part], pools: int, number_type: type) -> _Sum | None:
    """Multiply out the parts and add them up. None if there are too many terms."""
    most = [hands.cards.max(axis=0).astype(np.int64) + dealer.cards.max(axis=0) for hands, dealer in parts]
    digits = Digits(np.max([np.zeros(pools, np.int64), *most], axis=0))
    pairs = sum(len(hands.cards) * len(dealer.cards) for hands, dealer in parts)
    if pairs * (1 if digits.key_type is np.int64 else _COST_OF_LONG_KEYS) > MOST_PAIRS:
        return None
    keys = [np.zeros(1, digits.key_type)]
    coefficients: list[NDArray[Any]] = [np.zeros(1, number_type)]
    for more_keys, more_coefficients in _multiplied_out(parts, digits):
        keys.append(more_keys)
        coefficients.append(more_coefficients)
        if sum(map(len, keys[1:])) > _TERMS_AT_ONCE:
            so_far = _merged(keys, coefficients)
            keys, coefficients = [so_far[0]], [so_far[1]]
            if len(keys[0]) > MOST_TERMS:
                return None
    return *_merged(keys, coefficients), digits


def _multiplied_out(parts: list[_Part], digits: Digits) -> Iterator[tuple[Keys, NDArray[Any]]]:
    """Every hand times every term of its dealer, as keys and coefficients, a limited number at a time."""
    for hands, dealer in parts:
        hand_keys, dealer_keys = digits.keys(hands.cards), digits.keys(dealer.cards)
        step = max(1, _TERMS_AT_ONCE // len(dealer_keys))
        for start in range(0, len(hand_keys), step):
            keys = np.add.outer(hand_keys[start : start + step], dealer_keys)
            coefficients = np.outer(hands.coefficients[start : start + step], dealer.coefficients)
            yield _merged([keys.ravel()], [coefficients.ravel()])


def _numbered(keys: Keys) -> tuple[Keys, NDArray[Any]]:
    """The distinct keys, and each key's place among them."""
    return number_keys(keys) if keys.dtype == np.int64 else np.unique(keys, return_inverse=True)


def _merged(keys: list[Keys], coefficients: list[NDArray[Any]]) -> tuple[Keys, NDArray[Any]]:
    """The distinct keys among several lists, each with the sum of its coefficients."""
    distinct, place = _numbered(np.concatenate(keys))
    sums = np.zeros(len(distinct), coefficients[-1].dtype)
    np.add.at(sums, place, np.concatenate(coefficients))
    return distinct.copy(), sums


def _laid_out(keys: Keys, coefficients: NDArray[Any], digits: Digits) -> Polynomial:
    """Cut each multiset into its low and its high pools, at the place that leaves the fewest different halves.

    The kernel finds the product of each half once for a shoe, and a term then costs one multiplication.
    """
    cuts = digits.places[1 :: 1 + len(digits.places) // _MOST_CUTS_TRIED] or digits.places
    cut = min(cuts, key=lambda cut: len(_numbered(keys % cut)[0]) + len(_numbered(keys // cut)[0]))
    halves, half = _numbered(np.concatenate([keys % cut, keys - keys % cut]))
    cards = digits.cards(halves).T
    products = product_tables(cards, np.zeros(len(halves), np.int64), 1)
    low, high = np.split(products.entry[half].astype(np.int64), 2)
    length = np.add(*np.split(cards.sum(axis=1, dtype=np.int64)[half], 2))

    # A run is the terms that share a high half and a number of cards.
    run = high * (length.max() + 1) + length
    order = np.argsort(run * (low.max() + 1) + low)
    ends = np.flatnonzero(np.diff(run[order], append=-1))
    runs: Indices = np.column_stack([high[order[ends]] * LANES, length[order[ends]] * LANES, ends + 1])
    return Polynomial(
        products=(products.rows * [LANES, LANES, 1]).astype(np.int32),
        runs=runs.astype(np.int32),
        low_product=(low[order] * LANES).astype(np.int32),
        coefficients=coefficients[order],
        length=int(length.max()),
    )
