"""How a split round reduces to single hands, and to pairs of hands.

Once the strategy is fixed, the order in which hands are played changes no probability, and a hand that is
not looked at can be left undealt. Write x for "one more pair card is gone". While another split is allowed,
a hand's second card is any card but the pair card: the hand with any second card, less the hand with the
pair card. Left undealt, it is 1 - x. A hand that cannot be split again is that, plus the hand that keeps the pair
card. So every sum over a round's hands is a polynomial in x on nine hands: the first, the second or a later one,
each in those three ways. Most of these are usually alike.
"""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import cache
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from analyzer.errors import RuleError, argument, suggestion
from analyzer.solver.kernels.arrays import Floats

#: For the first hand, the second and a later one: that with any second card; the part of that which has the pair card;
#: and that which keeps the pair card. The last two have the same cards, but need not be played alike.
ANY, PAIRED, KEPT = (0, 3, 6), (1, 4, 7), (2, 5, 8)
NO_HAND = 9
FIRST, SECOND, LATER = range(3)


class SplitMethod(StrEnum):
    """How a split hand is played. It never looks at the other hands."""

    #: As is best for the whole split, which goes to as many hands as is best.
    BEST = "best"
    #: As the same cards would be unsplit. It is resplit whenever it may be.
    CDZ = "cdz"
    #: As is best with the pair's other card out of the shoe too. It is resplit whenever it may be.
    CDP1 = "cdp1"

    @classmethod
    def read(cls, name: object) -> "SplitMethod":
        """The field writes the last two CDZ- and CDP1."""
        spelt = str(name).strip().lower().removesuffix("-")
        if spelt == PERFECT:
            raise RuleError(
                f"A perfect split is found for one situation at a time, by the command hand, with no count and no "
                f"strategy. Leave out {argument('splits')} here."
            )
        if spelt not in list(cls):
            raise RuleError(f"{argument('splits')} cannot be {name!r}. {suggestion(spelt, map(str, cls))}")
        return cls(spelt)

    @property
    def other(self) -> "SplitMethod":
        """The convention to compare it with."""
        return SplitMethod.CDP1 if self is SplitMethod.CDZ else SplitMethod.CDZ

    @property
    def label(self) -> str:
        return {SplitMethod.BEST: "best", SplitMethod.CDZ: "CDZ-", SplitMethod.CDP1: "CDP1"}[self]

    @property
    def played(self) -> str:
        return {
            SplitMethod.BEST: "as is best for the whole split",
            SplitMethod.CDZ: "as the same cards would be unsplit",
            SplitMethod.CDP1: "as is best with the pair's other card also out of the shoe",
        }[self]

    @property
    def in_words(self) -> str:
        resplit = "only where that gains" if self is SplitMethod.BEST else f"whenever it may be ({self.label})"
        return (
            f"A split hand is played {self.played}, and is resplit {resplit}. "
            "The values are those of that strategy, which ignores the cards drawn to the other hands."
        )

    @property
    def other_cards_seen(self) -> int:
        """How many pair cards, besides its own, a hand's node counts as gone."""
        return 1 if self is SplitMethod.CDP1 else 0


DEFAULT_SPLITS = SplitMethod.BEST
#: With every card remembered. It is no method of the graph, and serves for one situation at a time.
PERFECT = "perfect"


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
