"""A bet's polynomial, with the terms merged that use as many cards of each tag."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Tags, copies_by_tag, too_fine
from analyzer.engines.shoe.counts.generating_function import ByTags
from analyzer.engines.shoe.counts.sums import copies_by_pool
from analyzer.engines.shoe.evaluation import Evaluation
from analyzer.engines.shoe.model import Model
from analyzer.engines.shoe.polynomial import Terms, whole_terms
from analyzer.support.arrays import Integers
from analyzer.support.errors import StudyError
from analyzer.support.limits import MOST_SETS_OF_TAGS, MOST_TERMS_BY_TAGS


class TagTerms:
    """For a shoe, less any cards that show."""

    def __init__(self, model: Model, tags: Tags, rest: Shoe) -> None:
        self.by_pool, self.copies = copies_by_pool(model, tags, rest), copies_by_tag(rest, tags)
        self.tags = sorted(self.copies)
        self.no_cards = np.zeros(len(self.by_pool), np.int64)

    def of_play(self, evaluation: Evaluation, node: int, removed: Integers) -> tuple[ByTags, int]:
        """What play from a node gains over the base settlement, and a denominator. `removed` show, by pool."""
        lines = defaultdict(list)
        for reached in evaluation.lines_from(node):
            lines[Fraction(reached.scale)].append(reached)
        common, weights = math.lcm(*(scale.denominator for scale in lines)), dict[tuple[int, ...], int]()
        for scale, alike in lines.items():
            terms = whole_terms(evaluation.model, alike)
            if terms is None:
                raise StudyError(f"{evaluation.model.bet.title} has too many lines of play to value by a count.")
            times = int(scale * common)
            for used, weight in self.of_terms(terms, removed).items():
                weights[used] = weights.get(used, 0) + weight * times
        return weights, common * evaluation.model.whole_gains[1]

    def of_terms(self, terms: Terms, removed: Integers) -> ByTags:
        """Weigh each term by the ways to deal its further cards, and merge those that use the same tags."""
        tags, cards = self.tags, terms.cards - removed.astype(np.uint8)
        can_be_dealt = (cards <= [sum(copies.values()) for copies in self.by_pool]).all(axis=1)
        cards, weights = cards[can_be_dealt], terms.coefficients[can_be_dealt].astype(object)
        # A row has a term's cards by pool, and then by tag. Each pool in turn moves over to its tags.
        rows = np.pad(cards, ((0, 0), (0, len(tags))))
        for later, copies in enumerate(reversed(self.by_pool)):
            pool = len(self.by_pool) - 1 - later
            columns = {pool + 1 + tags.index(tag): count for tag, count in copies.items()}
            rows, weights = _dealt(rows, weights, pool, columns)
            rows, weights = _merged(np.delete(rows, pool, axis=1), weights)
        if len(rows) > MOST_SETS_OF_TAGS:
            raise too_fine()
        return {tuple(used): weight for used, weight in zip(rows.tolist(), weights, strict=True) if weight}


def _dealt(
    rows: NDArray[np.uint8], weights: NDArray[np.object_], pool: int, copies: Mapping[int, int]
) -> tuple[NDArray[np.uint8], NDArray[np.object_]]:
    """Deal each row's cards of a pool from the `copies` that it has of each tag, given by the tag's column."""
    for place, (column, count) in enumerate(copies.items(), 1):
        wanted = rows[:, pool]
        most = int(wanted.max(initial=0))
        if place == len(copies):
            row, taken = np.arange(len(rows)), wanted.astype(np.int64)
        else:
            row, taken = np.nonzero(np.arange(most + 1) <= wanted[:, None])
            if len(row) > MOST_TERMS_BY_TAGS:
                raise too_fine()
        ways = np.array(_ways_to_deal(count, most), object)[wanted[row], taken]
        rows, weights = rows[row], weights[row] * ways
        rows[:, pool] -= taken.astype(np.uint8)
        rows[:, column] += taken.astype(np.uint8)
    return rows, weights


def _ways_to_deal(copies: int, most: int) -> Sequence[Sequence[int]]:
    """By the cards wanted, and by how many of them are taken from these copies."""
    counts = range(most + 1)
    return [[math.comb(wanted, taken) * math.perm(copies, taken) for taken in counts] for wanted in counts]


def _merged(rows: NDArray[np.uint8], weights: NDArray[np.object_]) -> tuple[NDArray[np.uint8], NDArray[np.object_]]:
    order = np.lexsort(rows.T)
    rows, is_new = rows[order], np.ones(len(rows), bool)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    return rows[is_new], np.add.reduceat(weights[order], np.flatnonzero(is_new))
