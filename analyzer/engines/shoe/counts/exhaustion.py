"""Shoe exhaustion given a count: how far running out of cards could move the value at each running count."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from analyzer.cards.notation import Seats
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, copies_by_tag, sum_of_tags
from analyzer.engines.shoe.counts.by_tags import copies_by_pool
from analyzer.engines.shoe.counts.generating_function import GeneratingFunction
from analyzer.engines.shoe.exhaustion.cards_left import CardsLeft
from analyzer.engines.shoe.exhaustion.chance import Copies, PlayByState, Remainders
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.support.limits import RUN_OUT_TOLERANCE

#: If the cards left can have more sums of tags than this, a bound for each is too slow to find. One is found for all.
_MOST_SUMS = 2000


class CountedCardsLeft(CardsLeft):
    """Any `left` cards of `rest` may be what is left, and the count says what their tags add up to."""

    def __init__(
        self,
        model: Model,
        rest: Shoe,
        tags: Tags,
        left: int,
        starts: Sequence[Cursor] = (),
        showing: Seats | None = None,
    ) -> None:
        super().__init__(model, rest.counts(model.bet.partition), size=left, starts=starts, showing=showing)
        self._rest, self._tags, self._copies = rest, tags, copies_by_tag(rest, tags)
        self._function = GeneratingFunction(self._copies)

    def bounds_by_discards(self, plays: Iterable[PlayByState], ways: Mapping[Fraction, int]) -> dict[Fraction, float]:
        """A `bound` for each sum of the discards' tags. `ways` has the number of sets of discards with each sum."""
        function = self._function
        if function.exponents[-1] * self.size > _MOST_SUMS:
            # At worst, every set of cards that runs out has the sum that is asked about.
            of_all_sets = Fraction(min(self.bound(plays), 1)) * math.comb(function.size, self.size)
            return {total: float(min(of_all_sets / number, Fraction(1))) for total, number in ways.items()}
        cards = [
            Copies(pool, function.exponents[function.tags.index(tag)], count)
            for pool, by_tag in enumerate(copies_by_pool(self.model, self._tags, self._rest))
            for tag, count in by_tag.items()
            if count
        ]
        of_all_cards = sum_of_tags(self._copies)
        of_cards_left = {total: function.exponent_of(self.size, of_all_cards - total) for total in ways}
        remainders = Remainders(cards, self.size, {of_cards_left[total]: number for total, number in ways.items()})
        bounds = self.bounds_by_sum(plays, remainders)
        return {total: bounds[of_cards_left[total]] for total in ways}

    def accepted_mean_bound(self, plays: Iterable[PlayByState]) -> float | None:
        """The `accepted` bound on a value's mean over the counts. Going count by count is tighter than `bound`."""
        if self.surely_last:
            return None
        function, discards = self._function, self._function.size - self.size
        by_exponent = enumerate(function.float_ways(discards)[discards].tolist())
        ways = {function.sum_of_tags(discards, exponent): int(number) for exponent, number in by_exponent if number}
        bounds, in_all = self.bounds_by_discards(plays, ways), sum(ways.values())
        return self.accepted(sum(bounds[total] * (ways[total] / in_all) for total in ways))


def usual_depth(model: Model, shoe: Shoe, play: Callable[[], PlayByState]) -> int:
    """The cards left by default: half the shoe; or, if the play would too often run out, enough that it cannot."""
    half, counts = (int(shoe.size) + 1) // 2, model.counts(shoe).tolist()
    lasting = CardsLeft(model, counts).size_that_surely_lasts
    is_too_few = half < lasting < shoe.size and CardsLeft(model, counts, size=half).bound([play()]) > RUN_OUT_TOLERANCE
    return lasting if is_too_few else half
