"""The play that is best given a count.

The counted cards may as well be burnt after the round. So a line of play counts for its weight in the shoe, times the
chance of their count once its own cards are out.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.tags import Copies, too_fine
from analyzer.engines.shoe.counts.grouped import Grouping
from analyzer.engines.shoe.counts.kernels.burnt import chances_of_sums
from analyzer.engines.shoe.counts.sums import in_steps
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.support.arrays import Floats, Integers
from analyzer.support.limits import MOST_TERMS_BY_TAGS


def best_given(
    evaluation: Evaluation, hidden: Sequence[Copies], starting: Sequence[Copies], burnt: int, total: Fraction
) -> Evaluation:
    """From where the cards show that its shoe has besides the `hidden` ones, of which `burnt` add up to `total`.

    `hidden` is by pool. So is the `starting` shoe, which gives the tag of a pool that has no card hidden.
    """
    tags = sorted({tag for copies in starting for tag in copies})
    shown = evaluation.arithmetic.counts - np.array([sum(copies.values()) for copies in hidden], np.int64)
    # A pool with several tags is a group of its own, and which of them show is known.
    mixed = [pool for pool, copies in enumerate(hidden) if len(copies) > 1]
    groups = [
        len(tags) + mixed.index(pool) if pool in mixed else tags.index(min(copies or starting[pool] or tags))
        for pool, copies in enumerate(hidden)
    ]
    grouping, (step, steps) = Grouping(evaluation, groups), in_steps(tags)
    if not grouping.fits:
        raise too_fine()
    by_group = np.bincount(groups, shown, len(tags) + len(mixed)).astype(np.int64)
    copies = by_group[: len(tags)] + np.array([sum(each.get(tag, 0) for each in hidden) for tag in tags], np.int64)
    wanted = int((total - burnt * tags[0]) / step)

    def factors(used: Integers) -> Floats:
        """Over that of the cards that show."""
        used = np.vstack([by_group, np.pad(used, ((0, 0), (0, len(by_group) - used.shape[1])))])
        owners, by_tag, shares = np.arange(len(used)), used[:, : len(tags)], np.ones(len(used))
        for group, pool in enumerate(mixed, len(tags)):
            further = np.maximum(used[owners, group] - by_group[group], 0)
            rows, by_tag, more = _dealt(
                by_tag, further, {tags.index(tag): count for tag, count in hidden[pool].items()}
            )
            owners, shares = owners[rows], shares[rows] * more
        chances = chances_of_sums(copies, steps, burnt, range(wanted, wanted + 1), by_tag)
        by_owner = np.bincount(owners, shares * chances[:, 0], len(used))
        if not by_owner[0]:  # It is below the smallest float.
            raise too_fine()
        return np.asarray(by_owner[1:, None] / by_owner[0])

    return evaluation.best_by(shown, lambda parts: (values[:, 0] for values in grouping.values(parts, factors)))


def _dealt(by_tag: Integers, cards: Integers, copies: Mapping[int, int]) -> tuple[Integers, Integers, Floats]:
    """Each way to add so many cards to each row, from these copies by tag: the row, what it becomes, and the chance."""
    rows, counts = np.arange(len(cards)), range(cards.max() + 1)
    chances = np.array([1 / (math.comb(sum(copies.values()), count) or math.inf) for count in counts])[cards]
    for place, (tag, held) in enumerate(copies.items(), 1):
        fits = cards[:, None] == counts if place == len(copies) else cards[:, None] >= counts
        row, taken = np.nonzero(fits)
        if len(row) > MOST_TERMS_BY_TAGS:
            raise too_fine()
        ways = np.array([math.comb(held, count) for count in counts], np.float64)
        rows, by_tag, cards, chances = rows[row], by_tag[row], cards[row] - taken, chances[row] * ways[taken]
        by_tag[:, tag] += taken
    return rows, by_tag, chances
