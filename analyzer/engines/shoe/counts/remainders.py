"""How far running out can move the values at each running count, at one depth of the shoe."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.notation import Seats
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, copies_by_tag, sum_of_tags
from analyzer.engines.shoe.counts.sums import TagSums, copies_by_pool, in_steps
from analyzer.engines.shoe.exhaustion import Copies, Playing, Remainders
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.running_out import accepted, bounds_by_sum
from analyzer.engines.shoe.states.cursor import Cursor
from analyzer.engines.shoe.states.shortage import check_any_remainder_lasts, surely_lasting_size
from analyzer.support.limits import RUN_OUT_TOLERANCE

#: Past so many sums of tags, the bound is found without regard to the count.
_MOST_SUMS = 2000


class Depth:
    """Any `left` cards of `rest` may be all that there is for play from these `starts`."""

    def __init__(
        self, model: Model, rest: Shoe, left: int, starts: Sequence[Cursor] = (), showing: Seats | None = None
    ) -> None:
        self._model, self._rest, self._counts = model, rest, list(rest.counts(model.bet.partition))
        self._left, self._showing = min(left, sum(self._counts)), showing
        self._starts = starts or [Cursor.start(model.graph.table)]

    @property
    def surely_lasts(self) -> bool:
        return all(self._left >= surely_lasting_size(each, self._model.needs, self._counts) for each in self._starts)

    def check_every_line(self) -> None:
        for start in self._starts:
            check_any_remainder_lasts(start, self._model.needs, self._counts, self._left, self._showing)

    def bounds(self, plays: Iterable[Playing], tags: Tags, ways: Mapping[Fraction, int]) -> dict[Fraction, float]:
        """By the sum of the tags of the cards that are not left. `ways` has the number of remainders for each."""
        copies = copies_by_tag(self._rest, tags)
        ordered = sorted(copies)
        step, steps = in_steps(ordered)
        if steps[-1] * self._left > _MOST_SUMS:
            in_all = Fraction(min(self.mean_bound(plays), 1)) * math.comb(sum(self._counts), self._left)
            return {total: float(min(in_all / number, Fraction(1))) for total, number in ways.items()}
        cards = [
            Copies(pool, steps[ordered.index(tag)], count)
            for pool, by_tag in enumerate(copies_by_pool(self._model, tags, self._rest))
            for tag, count in by_tag.items()
            if count
        ]
        above_lowest = sum_of_tags(copies) - self._left * ordered[0]
        sums = {total: int((above_lowest - total) / step) for total in ways}
        remainders = Remainders(cards, self._left, {sums[total]: number for total, number in ways.items()})
        bounds = bounds_by_sum(self._model, plays, remainders)
        return {total: bounds[sums[total]] for total in ways}

    def mean_bound(self, plays: Iterable[Playing]) -> float:
        """That of the values' mean over all the counts."""
        by_pool = self._model.graph.table.pools.add_up(self._counts)
        cards = [Copies(pool, 0, count) for pool, count in enumerate(by_pool) if count]
        remainders = Remainders(cards, self._left, {0: math.comb(sum(by_pool), self._left)})
        return bounds_by_sum(self._model, plays, remainders)[0]

    def accepted_mean_bound(self, plays: Iterable[Playing], tags: Tags) -> float | None:
        """As `mean_bound`, but closer, since it goes count by count. If it is too large the depth is refused."""
        if self.surely_lasts:
            return None
        sums = TagSums(copies_by_tag(self._rest, tags))
        seen = sums.size - self._left
        by_steps = sums.with_cards(np.ones((1, 1)), sums.copies, seen)[seen].tolist()
        ways = {sums.running_count(seen, steps): int(number) for steps, number in enumerate(by_steps) if number}
        bounds, in_all = self.bounds(plays, tags, ways), sum(ways.values())
        return accepted(sum(bounds[total] * (ways[total] / in_all) for total in ways), self.check_every_line)


def usual_depth(model: Model, shoe: Shoe, play: Callable[[], Playing]) -> int:
    """Half the shoe is left; or more, where this play would too often run out of so few."""
    half, rest = (int(shoe.size) + 1) // 2, model.bet.dealt_from(shoe)
    lasting = surely_lasting_size(Cursor.start(model.graph.table), model.needs, model.counts(shoe).tolist())
    is_too_few = half < lasting < shoe.size and Depth(model, rest, half).mean_bound([play()]) > RUN_OUT_TOLERANCE
    return lasting if is_too_few else half
