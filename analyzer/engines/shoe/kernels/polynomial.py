"""Valuing a fixed strategy's polynomial on many shoes at a time, one in each lane."""

import numpy as np

from analyzer.engines.shoe.kernels.arrays import Polynomial
from analyzer.engines.shoe.kernels.dealer import fill_products, lane_rows
from analyzer.engines.shoe.kernels.ring import reduced, times, times_plus
from analyzer.jit.compiler import kernel, leaf
from analyzer.jit.lanes import LANES, add, broadcast, divide, larger, load, store, subtract, unsigned
from analyzer.support.arrays import Floats, Integers

#: In floats every count is multiplied by this. It cancels in each ratio, and keeps long products from overflowing.
_UNIT = 0.5


@leaf
def _sum_by_length(polynomial: Polynomial, products: Floats, modulus: float, sums: Floats) -> None:
    """For each number of cards: the sum of coefficient * ways to deal the cards, over the terms of that many."""
    for cards in range(polynomial.length + 1):
        store(sums, cards * LANES, 0.0)
    runs, first = polynomial.runs, unsigned(0)
    for run in range(unsigned(len(runs))):
        total, end = broadcast(0.0), unsigned(runs[run, 2])
        for term in range(first, end):
            low = load(products, polynomial.low_product[term])
            total = reduced(times_plus(low, polynomial.coefficients[term], total, modulus), modulus)
        total = times_plus(total, load(products, runs[run, 0]), load(sums, runs[run, 1]), modulus)
        store(sums, runs[run, 1], reduced(total, modulus))
        first = end


@kernel
def value_shoes(polynomial: Polynomial, modulus: float, shoes: Integers) -> Floats:
    """For each row of counts: the sum of coefficient * prod(falling(n[r], d[r])) / falling(N, |d|) over the terms d.

    With a modulus other than 0, it is a residue of that sum's numerator over falling(N, polynomial.length).
    """
    unit = 1.0 if modulus else _UNIT
    count, kinds = shoes.shape
    left, sums = lane_rows(kinds), lane_rows(polynomial.length + 1)
    products, values = lane_rows(len(polynomial.products) + 1), np.empty(count + LANES)
    for start in range(0, count, LANES):
        size = broadcast(0.0)
        for kind in range(kinds):
            for lane in range(LANES):
                left[kind * LANES + lane] = shoes[min(start + lane, count - 1), kind] * unit
            size = add(size, load(left, kind * LANES))
        fill_products(polynomial.products, 0, len(polynomial.products), left, unit, modulus, products)
        _sum_by_length(polynomial, products, modulus, sums)
        # Horner's rule. Past the end of a short shoe every sum is 0, so any divisor will do.
        value, orders = load(sums, polynomial.length * LANES), broadcast(1.0)
        for cards in range(polynomial.length - 1, -1, -1):
            divisor = larger(subtract(size, cards * unit), unit)
            if modulus:
                orders = times(orders, divisor, modulus)
                value = reduced(times_plus(load(sums, cards * LANES), orders, value, modulus), modulus)
            else:
                value = add(divide(value, divisor), load(sums, cards * LANES))
        store(values, start, value)
    return values[:count]
