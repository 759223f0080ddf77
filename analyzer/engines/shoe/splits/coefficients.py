"""How a split round reduces to single hands, and to pairs of hands.

Once the strategy is fixed, the order in which hands are played changes no probability, and a hand whose result is not
asked for can be left undealt. Write x for "one more pair card is removed from the shoe".

- While another split is allowed, a hand's second card is any card but the pair card. So the hand is that with any
  second card (ANY), less that with the pair card (PAIRED). Left undealt, it is 1 - x.
- A hand that cannot be split again is ANY - PAIRED, plus the hand that keeps the pair card (KEPT). Left undealt, it is
  1.

So every sum over a round's hands is a sum over nine *kinds of hand*, each times a polynomial in x: the first hand, the
second or a later one, each as ANY, PAIRED or KEPT. This module gives the coefficients of those polynomials. `most` is
always the most hands that the pair is split to.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.kernels.arrays import ANY, KEPT, LATER, NO_HAND, PAIRED
from analyzer.support.arrays import Floats


class _Round(NamedTuple):
    """One way in which the pair cards can fall among the hands of a split."""

    resplits: int
    #: For each hand in turn, whether its second card had to differ from the pair card.
    restricted: tuple[bool, ...]


def turn_of(hand: int) -> int:
    """Whether a kind of hand is the FIRST, the SECOND or a LATER hand of its split."""
    return hand // len(ANY)


def coefficient_count(most: int) -> int:
    """How many coefficients the polynomials have."""
    return 2 * most - 2


def hand_coefficients(most: int, per_round: Callable[[int], int] = lambda hands: 1) -> Floats:
    """By kind of hand and power of x: the coefficients of the sum over a round's hands.

    Each hand of a round of n hands counts per_round(n) times. A hand holds only one card of the pair, so the other
    gives every term a factor x.
    """
    table = np.zeros((NO_HAND + 1, coefficient_count(most)))
    for round_ in _rounds(most):
        for hand in range(len(round_.restricted)):
            others = per_round(len(round_.restricted)) * _undealt(round_, (hand,), 1, most)
            table += np.outer(_parts(round_, hand), others)
    return table


def round_coefficients(most: int, per_round: Callable[[int], int]) -> Floats:
    """The coefficients of the mean of per_round(number of hands). They are in the row NO_HAND, as no hand is dealt."""
    table = np.zeros((NO_HAND + 1, coefficient_count(most)))
    for round_ in _rounds(most):
        table[NO_HAND] += per_round(len(round_.restricted)) * _undealt(round_, (), 1, most)
    return table


@cache
def mean_coefficients(most: int) -> Floats:
    """The coefficients of a split's expected value: every hand once, and the number of hands past the first."""
    return hand_coefficients(most) + round_coefficients(most, lambda hands: hands - 1)


@cache
def pair_coefficients(most: int) -> Floats:
    """By earlier kind of hand, later kind of hand and power of x: the coefficients of the sum over pairs of hands."""
    table = np.zeros((NO_HAND, NO_HAND, coefficient_count(most)))
    for round_ in _rounds(most):
        for pair in combinations(range(len(round_.restricted)), 2):
            earlier, later = (_parts(round_, hand)[:NO_HAND] for hand in pair)
            table += np.multiply.outer(np.outer(earlier, later), _undealt(round_, pair, 0, most))
    return table


def _rounds(most: int, resplits: int = 0, dealt: tuple[bool, ...] = ()) -> Iterator[_Round]:
    """Every way for a split to go on, after so many resplits and these hands that have their second cards."""
    hands = 2 + resplits
    if len(dealt) == hands or hands == most:
        yield _Round(resplits, dealt + (False,) * (hands - len(dealt)))
    else:
        yield from _rounds(most, resplits + 1, dealt)
        yield from _rounds(most, resplits, (*dealt, True))


def _parts(round_: _Round, hand: int) -> Floats:
    """One hand of a round as a sum of kinds of hand: ANY - PAIRED, plus KEPT if it could keep a pair card."""
    parts, turn = np.zeros(NO_HAND + 1), min(hand, LATER)
    parts[[ANY[turn], PAIRED[turn], KEPT[turn]]] = 1, -1, not round_.restricted[hand]
    return parts


def _undealt(round_: _Round, looked_at: tuple[int, ...], pair_cards: int, most: int) -> Floats:
    """The coefficients of x ** (pair_cards + resplits) * (1 - x) ** (restricted hands that are not `looked_at`)."""
    power = sum(restricted for hand, restricted in enumerate(round_.restricted) if hand not in looked_at)
    polynomial = np.zeros(coefficient_count(most))
    for degree in range(power + 1):
        polynomial[pair_cards + round_.resplits + degree] = (-1) ** degree * comb(power, degree)
    return polynomial
