"""A betting ramp: how much is bet at each count."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError, argument
from analyzer.support.limits import MOST_STAKE
from analyzer.support.numbers import parse_fraction, parse_money

_MOST_COUNT = 10**6


class Ramp(NamedTuple):
    """A bet for each rounded count, in the player's own units. A bet of 0 sits the round out."""

    #: The bet below the first step.
    flat: Fraction = Fraction(1)
    #: Lowest first: a count, and the bet from that count up.
    steps: tuple[tuple[int, Fraction], ...] = ()

    @classmethod
    def read(cls, ramp: object, flat: object = None) -> "Ramp":
        """From text like 2:2,3:4, a mapping from count to bet, or a ramp that a result gave."""
        if isinstance(ramp, Ramp):
            return ramp if flat is None else ramp._replace(flat=_bet(flat))
        steps: dict[int, Fraction] = {}
        for count, bet in _pairs(ramp):
            if steps.setdefault(_count(count), _bet(bet)) != _bet(bet):
                raise StudyError(f"The ramp gives two bets at {_count(count):+}. Give it one.")
        return cls(Fraction(1) if flat is None else _bet(flat), tuple(sorted(steps.items())))

    def places(self, counts: Integers) -> Integers:
        """For each rounded count: the place of its bet in `bets`."""
        return np.searchsorted([count for count, _ in self.steps], counts, side="right")

    @property
    def bets(self) -> list[Fraction]:
        return [self.flat, *(bet for _, bet in self.steps)]

    def bets_at(self, counts: Integers) -> Floats:
        return np.array(self.bets, np.float64)[self.places(counts)]

    def __str__(self) -> str:
        if not self.steps:
            return f"{float(self.flat):.10g} at every count"
        steps = (f"{float(bet):.10g} from {count:+}" for count, bet in self.steps)
        return ", ".join([f"{float(self.flat):.10g} below {self.steps[0][0]:+}", *steps])


def read_spread(spread: object) -> tuple[Fraction, Fraction]:
    """The least and the most bet, from 1-10, 1:10, 1 to 10 or a pair."""
    ends: Any = re.split(r"\s*(?:[-\u2013:,]|to)\s*", spread.strip()) if isinstance(spread, str) else spread
    bets = list(map(parse_money, ends)) if isinstance(ends, Iterable) else []
    match bets:
        case [Fraction() as least, Fraction() as most] if 0 <= least <= most <= MOST_STAKE and most:
            return least, most
    raise StudyError(f"{argument('spread')} cannot be '{spread}'. Give the least bet and then the most, like 1-10.")


def _pairs(ramp: object) -> list[Any]:
    """The user's ramp as pairs of a count and a bet, neither of them read yet."""
    if ramp is None or isinstance(ramp, Mapping):
        return list((ramp or {}).items())
    items: Any = ramp
    if isinstance(ramp, str):
        text = re.sub(r"\s*[:=]\s*", ":", ramp.replace("\N{MINUS SIGN}", "-"))
        items = [word.split(":") for word in re.split(r"[\s,;]+", text.strip(" ,;"))]
    pairs = list(items) if isinstance(items, Iterable) else [items]
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise StudyError(
            f"{argument('ramp')} cannot be '{ramp}'. Give each count with the bet from it up, like 2:2,3:4,4:8."
        )
    return pairs


def _count(count: object) -> int:
    number = parse_fraction(count)
    if number is None or number.denominator != 1 or abs(number) > _MOST_COUNT:
        raise StudyError(f"A ramp cannot have a step at '{count}'. The count is rounded, so give a whole number.")
    return int(number)


def _bet(bet: object) -> Fraction:
    amount = parse_money(bet)
    if amount is None or not 0 <= amount <= MOST_STAKE:
        raise StudyError(f"A bet cannot be '{bet}'. Give an amount, or 0 to sit out.")
    return amount
