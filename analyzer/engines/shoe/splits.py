"""How a split round reduces to single hands, and to pairs of hands.

Once the strategy is fixed, the order in which hands are played changes no probability, and a hand that is
not looked at can be left undealt. Write x for "one more pair card is gone". While another split is allowed,
a hand's second card is any card but the pair card: the hand with any second card, less the hand with the
pair card. Left undealt, it is 1 - x. A hand that cannot be split again is that, plus the hand that keeps the pair
card. So every sum over a round's hands is a polynomial in x on nine hands: the first, the second or a later one,
each in those three ways. Most of these are usually alike.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from analyzer.support.arrays import Floats

#: For the first hand, the second and a later one: that with any second card; the part of that which has the pair card;
#: and that which keeps the pair card. The last two have the same cards, but need not be played alike.
ANY, PAIRED, KEPT = (0, 3, 6), (1, 4, 7), (2, 5, 8)
NO_HAND = 9
FIRST, SECOND, LATER = range(3)


class _Round(NamedTuple):
    resplits: int
    #: For each hand in turn, whether its second card had to differ from the pair card.
    restricted: tuple[bool, ...]


def turn_of(hand: int) -> int:
    """FIRST, SECOND or LATER."""
    return hand // len(ANY)


def terms(most: int) -> int:
    """The length of the polynomials."""
    return 2 * most - 2


def hand_weights(most: int, per_round: Callable[[int], int] = lambda hands: 1) -> Floats:
    """By hand and power of x: the sum over a round's hands, a round of n hands counting per_round(n) times.

    A hand holds one card of the pair, so the other is a factor x throughout.
    """
    weights = np.zeros((NO_HAND + 1, terms(most)))
    for round_ in _rounds(most):
        for hand in range(len(round_.restricted)):
            others = per_round(len(round_.restricted)) * _undealt(round_, (hand,), 1, most)
            weights += np.outer(_parts(round_, hand), others)
    return weights


def round_weights(most: int, per_round: Callable[[int], int]) -> Floats:
    """As `hand_weights`, for the expectation of per_round(number of hands) with no hand looked at."""
    weights = np.zeros((NO_HAND + 1, terms(most)))
    for round_ in _rounds(most):
        weights[NO_HAND] += per_round(len(round_.restricted)) * _undealt(round_, (), 1, most)
    return weights


@cache
def mean_weights(most: int) -> Floats:
    """What an expected value needs: every hand once, and the number of hands past the first."""
    return hand_weights(most) + round_weights(most, lambda hands: hands - 1)


@cache
def pair_weights(most: int) -> Floats:
    """By earlier hand, later hand and power of x: the sum over a round's pairs of hands."""
    weights = np.zeros((NO_HAND, NO_HAND, terms(most)))
    for round_ in _rounds(most):
        for pair in combinations(range(len(round_.restricted)), 2):
            earlier, later = (_parts(round_, hand)[:NO_HAND] for hand in pair)
            weights += np.multiply.outer(np.outer(earlier, later), _undealt(round_, pair, 0, most))
    return weights


def _rounds(most: int, resplits: int = 0, dealt: tuple[bool, ...] = ()) -> Iterator[_Round]:
    hands = 2 + resplits
    if len(dealt) == hands or hands == most:
        yield _Round(resplits, dealt + (False,) * (hands - len(dealt)))
    else:
        yield from _rounds(most, resplits + 1, dealt)
        yield from _rounds(most, resplits, (*dealt, True))


def _parts(round_: _Round, hand: int) -> Floats:
    parts, turn = np.zeros(NO_HAND + 1), min(hand, LATER)
    parts[[ANY[turn], PAIRED[turn], KEPT[turn]]] = 1, -1, not round_.restricted[hand]
    return parts


def _undealt(round_: _Round, looked_at: tuple[int, ...], pair_cards: int, most: int) -> Floats:
    """x ** (pair cards and resplits) * (1 - x) ** (restricted hands that are not looked at)."""
    power = sum(restricted for hand, restricted in enumerate(round_.restricted) if hand not in looked_at)
    polynomial = np.zeros(terms(most))
    for degree in range(power + 1):
        polynomial[pair_cards + round_.resplits + degree] = (-1) ** degree * comb(power, degree)
    return polynomial
