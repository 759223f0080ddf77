"""Does a stake depend on its own round's cards?

A counter's stake does go with the cards to come, through what is left in the shoe. But the shoe drifts without
direction, so the sum of (the change in the stake) x (this round's cards) cancels from round to round, and leaves
one term at the end of each shoe. That much is allowed for. A stake that has seen the cards adds to it every round.
"""

import math
from collections.abc import Iterator

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import BetRules
from analyzer.support.arrays import Floats
from analyzer.support.limits import MOST_SEATS
from analyzer.verification.statistics import TestedSum, dot

#: The deepest that a shoe is taken to be dealt.
_PENETRATION = 0.9
_LOW_VALUES = range(2, 7)
#: A stake's *level* is log(1 + stake / unit), so that 0 has one too. The first batch's largest stake is so many units.
_UNITS = 20


class Staking:
    """Sums that tie each change of stake to its round's opening cards, and to its result."""

    def __init__(self, rules: BetRules, shoe: Shoe, counts: np.ndarray) -> None:
        cards = rules.kinds.cards
        values = sorted({card.value for card in cards})
        groups = {"cards of 2 to 6": _LOW_VALUES, "aces and tens": (1, 10)}
        groups |= {{1: "aces", 10: "tens"}.get(value, f"{value}s"): (value,) for value in values}
        self._rules, self._shoe, self._names = rules, shoe, list(groups)
        #: By kind of card and group: whether it is in it.
        self._members = np.array([[card.value in group for group in groups.values()] for card in cards], float)
        self._chances = counts @ self._members / counts.sum()
        #: By place at the table: the level of its last stake.
        self._last = np.full(MOST_SEATS, np.nan)
        self._unit = 0.0
        #: By seat and kind of card: the sum of the changes of level in the rows that it opened.
        self._with_cards = np.zeros((len(rules.seats), len(cards)))
        #: How many rows were added, and the largest change of level in one round.
        self._rows = self._largest = 0.0
        #: Sums and sums of squares: of the stakes' levels, their changes, and the results.
        self._levels, self._changes, self._results = np.zeros((3, 2))
        #: The sum of each round's change squared; that of change x result; and the largest result.
        self._round_squares = self._with_results = self._largest_result = 0.0

    def add(self, stakes: Floats, new_round: np.ndarray, openings: list[np.ndarray], results: Floats) -> None:
        """`stakes` are initial bets, NaN where unknown. `openings` has for each seat the cards that it always gets."""
        known = ~np.isnan(stakes) & ~np.isnan(results)
        self._unit = self._unit or float(stakes[known].max(initial=0)) / _UNITS
        if not self._unit or (not self._largest and self._is_flat(stakes[known])):
            return
        round_of = new_round.cumsum() - 1
        places = np.minimum(np.arange(len(stakes)) - np.flatnonzero(new_round)[round_of], MOST_SEATS - 1)
        levels, changes = np.log1p(stakes / self._unit), np.zeros(len(stakes))
        for place in range(places.max() + 1):
            if len(rows := np.flatnonzero(known & (places == place))):
                changes[rows] = np.nan_to_num(np.diff(levels[rows], prepend=self._last[place]))
                self._last[place] = levels[rows[-1]]
        for seat, cards in enumerate(openings):
            for kinds in cards.T:
                self._with_cards[seat] += np.bincount(kinds[known], changes[known], self._with_cards.shape[1])
        for sums, values in ((self._levels, levels), (self._changes, changes), (self._results, results)):
            sums += values[known].sum(), dot(values[known], values[known])
        by_round = np.bincount(round_of, np.abs(changes))
        self._rows, self._round_squares = self._rows + known.sum(), self._round_squares + dot(by_round, by_round)
        self._with_results += dot(changes[known], results[known])
        self._largest = max(self._largest, by_round.max())
        self._largest_result = max(self._largest_result, np.abs(results[known]).max(initial=0))

    def _is_flat(self, stakes: Floats) -> bool:
        """Whether every stake is the first batch's largest. Most logs bet flat, and then there is nothing to add."""
        return bool((stakes == _UNITS * self._unit).all())

    def tests(self, shoes: float, seats: float, has_cards: bool) -> Iterator[TestedSum]:
        """A test for each group of cards at each seat, and one for the result. A flat stake has none.

        `shoes` is how many were dealt to a cut card, and `seats` the mean number of rows in a round.
        """
        if not self._largest:
            return
        total, squares = self._changes
        # The one term that is left at the end of each shoe: how far the stake has moved, times how far the shoe has.
        stake_range = min(2 * _deviation(self._levels, self._rows), math.sqrt(squares / seats / max(shoes, 1)))
        drift = min(1.0, math.sqrt(_PENETRATION / (1 - _PENETRATION) / self._shoe.size))
        allowance = shoes * seats * stake_range * drift

        def test(name: str, observed: float, variance: float, *, cards: int, squares: float, step: float) -> TestedSum:
            """Of a sum of change x term, with so many `cards` terms in a row. `squares` sums the changes squared."""
            deviation = math.sqrt(variance * cards * squares)
            excess = max(abs(observed) - allowance * cards * math.sqrt(variance), 0)
            # With these draws, the share that is shown is a correlation.
            draws = deviation * math.sqrt(self._rows)
            return TestedSum(
                name,
                observed=math.copysign(excess, observed),
                expected=0,
                variance=deviation**2,
                draws=draws,
                step=step * self._largest,
            )

        for seat, name in enumerate(self._rules.seats if has_cards else ()):
            cards = self._rules.opening_cards[seat]
            sums = self._with_cards[seat] @ self._members - total * cards * self._chances
            for group, observed, chance in zip(self._names, sums, self._chances, strict=True) if cards else ():
                own_squares = self._round_squares if seat else squares
                yield test(
                    f"{group} in the {name}'s first cards",
                    observed,
                    chance * (1 - chance),
                    cards=cards,
                    squares=own_squares,
                    step=1,
                )
        observed = self._with_results - total * self._results[0] / self._rows
        variance = _deviation(self._results, self._rows) ** 2
        yield test(
            "the result", observed, variance, cards=1, squares=self._round_squares, step=self._largest_result or 1
        )

    def shoes_at_most(self, cards: float) -> float:
        """A bound on the shoes that dealt so many logged cards, if unlogged seats took as many again."""
        return 2 * cards / (_PENETRATION * self._shoe.size)


def _deviation(sums: Floats, count: float) -> float:
    """The standard deviation of so many values, from their sum and their sum of squares."""
    return math.sqrt(max(sums[1] / count - (sums[0] / count) ** 2, 0))
