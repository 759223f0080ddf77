"""Valuing a fixed strategy's polynomial on many shoes at a time, one in each lane."""

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Polynomial
from analyzer.engines.shoe.kernels.dealer import fill_products, lane_rows
from analyzer.jit.compiler import kernel, leaf
from analyzer.jit.lanes import LANES, add, broadcast, divide, larger, load, multiply_add, store, subtract, unsigned
from analyzer.support.arrays import Floats, Integers

#: Every count is multiplied by this. It cancels in each ratio, and keeps long products from overflowing a float.
_UNIT = 0.5


@leaf
def _sum_by_length(polynomial: Polynomial, products: Floats, sums: Floats) -> None:
    """For each number of cards: the sum of coefficient * ways to deal the cards, over the terms of that many."""
    for cards in range(polynomial.length + 1):
        store(sums, cards * LANES, 0.0)
    runs, first = polynomial.runs, unsigned(0)
    for run in range(unsigned(len(runs))):
        total, end = broadcast(0.0), unsigned(runs[run, 2])
        for term in range(first, end):
            total = multiply_add(load(products, polynomial.low_product[term]), polynomial.coefficients[term], total)
        store(sums, runs[run, 1], multiply_add(total, load(products, runs[run, 0]), load(sums, runs[run, 1])))
        first = end


@kernel
def value_shoes(polynomial: Polynomial, shoes: Integers) -> Floats:
    """For each row of counts: the sum of coefficient * prod(falling(n[r], d[r])) / falling(N, |d|) over the terms d."""
    count, kinds = shoes.shape
    left, sums = lane_rows(kinds), lane_rows(polynomial.length + 1)
    products, values = lane_rows(len(polynomial.products) + 1), np.empty(count + LANES)
    for start in range(0, count, LANES):
        size = broadcast(0.0)
        for kind in range(kinds):
            for lane in range(LANES):
                left[kind * LANES + lane] = shoes[min(start + lane, count - 1), kind] * _UNIT
            size = add(size, load(left, kind * LANES))
        fill_products(polynomial.products, 0, len(polynomial.products), left, _UNIT, 0.0, products)
        _sum_by_length(polynomial, products, sums)
        # Horner's rule. Past the end of a short shoe every sum is 0, so any divisor will do.
        value = load(sums, polynomial.length * LANES)
        for cards in range(polynomial.length - 1, -1, -1):
            value = add(divide(value, larger(subtract(size, cards * _UNIT), _UNIT)), load(sums, cards * LANES))
        store(values, start, value)
    return values[:count]
