"""A ratio of two polynomials in n, in sympy: fitted to exact values, factored, and expanded in powers of 1/n."""

from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy

#: A polynomial of a higher degree seldom has any factor but a power of n, and sympy can take minutes to show that.
_HIGHEST_FACTORED = 20


def interpolate(n: Any, first: int, values: list[Fraction]) -> Any:
    """The polynomial in `n` that has these values at first, first + 1 and so on, by Newton's forward differences."""
    polynomial, basis = sympy.Poly(0, n, domain="QQ"), sympy.Poly(1, n, domain="QQ")
    for order in range(len(values)):
        polynomial += basis * sympy.Rational(values[0])
        basis *= sympy.Poly((n - first - order) / (order + 1), n)
        values = [later - earlier for earlier, later in pairwise(values)]
    return polynomial


def in_factors(numerator: Any, denominator: Any, sizes: list[Any]) -> Any:
    """The ratio as an expression in factors with whole coefficients.

    The denominator's factors are among `sizes`, which are tried in turn, since sympy is slow to find them itself.
    """
    if numerator.is_zero:
        return sympy.Integer(0)
    (above, tops), bottoms = _factors(numerator), []
    for size in (size for size in sizes if denominator.rem(size).is_zero):
        bottoms += size.factor_list()[1]
    below = denominator.LC() / sympy.prod([factor.LC() for factor, _ in bottoms])
    factors = [factor.as_expr() ** power for factor, power in tops]
    factors += [factor.as_expr() ** -power for factor, power in bottoms]
    if len(factors) == 1 and bottoms:  # sympy would multiply the constant into a lone sum.
        return (above / below) / bottoms[0][0].as_expr() ** bottoms[0][1]
    return sympy.Mul(above / below, *factors)


def _factors(polynomial: Any) -> tuple[Any, list[tuple[Any, int]]]:
    """A polynomial's constant, and its factors with their powers. A long one is only divided by a power of n."""
    if polynomial.degree() <= _HIGHEST_FACTORED:
        constant, factors = polynomial.factor_list()
        return constant, factors
    (power,), rest = polynomial.terms_gcd()
    rest = rest.monic().clear_denoms()[1]
    return polynomial.LC() / rest.LC(), [(sympy.Poly(polynomial.gen), power), (rest, 1)]


def series(numerator: Any, denominator: Any, terms: int) -> tuple[Fraction, ...]:
    """The ratio's coefficients of 1, 1/n, ... 1/n**terms, by long division."""
    n = numerator.gen
    quotient = (numerator * sympy.Poly(n**terms, n)).to_field().quo(denominator.to_field())
    return tuple(as_fraction(quotient.nth(terms - power)) for power in range(terms + 1))


def as_fraction(number: Any) -> Fraction:
    """From one of sympy's rationals."""
    return Fraction(int(number.p), int(number.q))
