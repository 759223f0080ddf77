"""A fixed play's polynomial by tags: the terms are merged that take as many cards of each tag.

A count cannot tell such terms apart, and there are far fewer of them than of the terms by pool.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.kinds import Partition
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import CopiesByTag, Tags, copies_by_tag, counts_of, tag_of, too_fine
from analyzer.engines.shoe.counts.generating_function import starts_of_runs
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import Terms, whole_terms
from analyzer.engines.shoe.solver.evaluation import Evaluation
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError
from analyzer.support.limits import MOST_SETS_OF_TAGS, MOST_TERMS_BY_TAGS


class TagTerms:
    """Turns terms by pool into terms by tag, lowest tag first, for a shoe less any cards that show.

    A term by tag has a whole coefficient, which includes the ways to deal its cards in order from that shoe.
    """

    def __init__(self, model: Model, tags: Tags, rest: Shoe) -> None:
        self.by_pool, self._tags = copies_by_pool(model, tags, rest), sorted(copies_by_tag(rest, tags))

    def of_play(self, evaluation: Evaluation, node: int, shown: Integers | None = None) -> tuple[Terms, int]:
        """What play from a node gains over the base settlement: terms, and the denominator of their coefficients.

        `shown` has the node's cards that show, by pool. They are out of the shoe already, so the terms leave them out.
        """
        lines_by_scale = defaultdict(list)
        for reached in evaluation.lines_from(node):
            lines_by_scale[Fraction(reached.scale)].append(reached)
        common = math.lcm(*(scale.denominator for scale in lines_by_scale))
        parts = [Terms(np.zeros((0, len(self._tags)), np.uint8), np.zeros(0, object))]
        for scale, lines in lines_by_scale.items():
            by_pool = whole_terms(evaluation.model, lines)
            if by_pool is None:
                raise StudyError(f"{evaluation.model.bet.title} has too many lines of play to value by a count.")
            further = by_pool.cards if shown is None else by_pool.cards - shown.astype(np.uint8)
            cards, coefficients = self.of_terms(Terms(further, by_pool.coefficients))
            parts.append(Terms(cards, coefficients * int(scale * common)))
        terms = _merged(Terms(*map(np.concatenate, zip(*parts, strict=True))))
        return terms, common * evaluation.model.whole_gains[1]

    def of_terms(self, terms: Terms) -> Terms:
        """From terms by pool, with whole coefficients."""
        can_be_dealt = (terms.cards <= [sum(copies.values()) for copies in self.by_pool]).all(axis=1)
        # A row has a term's cards by pool, and then by tag. Each pool in turn, from the last, moves over to its tags.
        rows = np.pad(terms.cards[can_be_dealt], ((0, 0), (0, len(self._tags))))
        coefficients = terms.coefficients[can_be_dealt].astype(object)
        for pool, copies in reversed(list(enumerate(self.by_pool))):
            by_column = {pool + self._tags.index(tag): count for tag, count in copies.items()}
            _, rows, coefficients = deal_by_tag(np.delete(rows, pool, axis=1), coefficients, rows[:, pool], by_column)
            rows, coefficients = _merged(Terms(rows, coefficients))
        if len(rows) > MOST_SETS_OF_TAGS:
            raise too_fine()
        return Terms(rows, coefficients)


class TagGroups:
    """A shoe's pools, in *groups* that a count treats alike. `by_pool` has each pool's copies by tag.

    The pools of one tag are a group, which has that tag's place in `tags`. A pool whose cards have several tags is
    *mixed*, and is a group of its own, numbered after those. `starting` gives the tag of a pool that is empty.
    """

    def __init__(self, by_pool: Sequence[CopiesByTag], starting: Sequence[CopiesByTag] | None = None) -> None:
        self._by_pool, starting = by_pool, starting or by_pool
        self.tags = tags = sorted({tag for copies in starting for tag in copies})
        self.mixed = mixed = [pool for pool, copies in enumerate(by_pool) if len(copies) > 1]
        self.of_pool = [
            len(tags) + mixed.index(pool) if pool in mixed else tags.index(min(copies or starting[pool] or tags))
            for pool, copies in enumerate(by_pool)
        ]
        self.count = len(tags) + len(mixed)

    def by_tag(self, taken: Integers) -> tuple[Integers, Integers, Floats]:
        """Every way in which rows of cards by group can be cards by tag: the row's place, the cards, and the chance."""
        taken = np.pad(taken, ((0, 0), (0, self.count - taken.shape[1])))
        lines, by_tag, chances = np.arange(len(taken)), taken[:, : len(self.tags)], np.ones(len(taken))
        for group, pool in enumerate(self.mixed, len(self.tags)):
            cards, copies = taken[lines, group], self._by_pool[pool]
            by_column = {self.tags.index(tag): count for tag, count in copies.items()}
            of_one_order = chances * over_orders(sum(copies.values()), cards)
            origins, by_tag, chances = deal_by_tag(by_tag, of_one_order, cards, by_column)
            lines = lines[origins]
        return lines, by_tag, chances


def over_orders(size: int, cards: Integers) -> Floats:
    """For each number of `cards`: 1 over the orders in which so many can be dealt from `size`, or 0 if none can."""
    return np.array([1 / (math.perm(size, count) or math.inf) for count in range(cards.max(initial=0) + 1)])[cards]


def deal_by_tag(
    rows: NDArray[Any], weights: NDArray[Any], cards: NDArray[Any], copies: Mapping[int, int]
) -> tuple[Integers, NDArray[Any], NDArray[Any]]:
    """Deal each row so many `cards` from one pool, which has these `copies` of each tag, by the tag's column.

    There is a result for every way to share a row's cards among the tags. It has the place of the row that it came
    from, that row with the cards added, and the row's weight times the ways to deal those cards in order.
    """
    origins, cards = np.arange(len(rows)), cards.astype(np.int64)
    for place, (column, held) in enumerate(copies.items(), 1):
        counts = range(int(cards.max(initial=0)) + 1)
        if place == len(copies):  # The last tag takes all the cards that are still to be dealt.
            row, taken = np.arange(len(rows)), cards
        else:
            row, taken = np.nonzero(np.array(counts) <= cards[:, None])
            if len(row) > MOST_TERMS_BY_TAGS:
                raise too_fine()
        ways = [[math.comb(dealt, some) * math.perm(held, some) for some in counts] for dealt in counts]
        weights = weights[row] * np.array(ways, weights.dtype)[cards[row], taken]
        origins, rows, cards = origins[row], rows[row], cards[row] - taken
        rows[:, column] += taken.astype(rows.dtype)
    return origins, rows, weights


def copies_by_pool(model: Model, tags: Tags, shoe: Shoe) -> list[CopiesByTag]:
    """For each of the bet's pools: how many of its cards in the shoe have each tag."""
    kinds, pools = model.bet.partition, model.graph.table.pools
    finer = Partition.by(lambda card: (pools.of_kind[kinds.index(card)], tag_of(tags, card)), shoe.deck, is_usual=True)
    by_pool = [Counter[Fraction]() for _ in pools.members]
    for (card, *_), count in zip(finer.members, counts_of(shoe, finer), strict=True):
        kind = kinds.index(card)
        copies = by_pool[pools.of_kind[kind]]
        copies += {tag_of(tags, card): count}
        if len(copies) > 1 and pools.is_shared(kind):
            raise StudyError(
                f"{model.bet.title} cannot be valued by tags that tell {card} from the cards that it mostly plays "
                "like. Give them one tag."
            )
    return list(by_pool)


def _merged(terms: Terms) -> Terms:
    """Add up the terms that take the same cards, and drop those that come to 0."""
    order = np.lexsort(terms.cards.T)
    starts = np.flatnonzero(starts_of_runs(terms.cards[order]))
    sums = np.add.reduceat(terms.coefficients[order], starts)
    return Terms(terms.cards[order[starts]][sums != 0], sums[sums != 0])
