"""The ways to take some cards from a shoe, by how many they are and what their tags add up to, in floats.

With x marking a card and y a step of its tag, those ways are the coefficients of the product of (1 + x y^steps) over
the shoe's cards. Such a polynomial is an array here, by power of x and then of y. Nothing is ever subtracted, so a rare
count's figures are as precise as a common one's.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analyzer.cards.kinds import Partition
from analyzer.cards.shoe import Shoe
from analyzer.cards.tags import Copies, Tags, counts_of, tag_of, too_fine
from analyzer.engines.shoe.model import Model
from analyzer.support.arrays import Floats, Integers
from analyzer.support.errors import StudyError
from analyzer.support.limits import MOST_CARDS_BY_COUNT, MOST_CELLS_BY_COUNT


class TagSums:
    """Of a shoe that holds so many `copies` of each tag. Tags are counted in whole steps above the lowest."""

    def __init__(self, copies: Copies) -> None:
        self.tags = sorted(copies)
        self.copies = np.array([copies[tag] for tag in self.tags])
        self.size = int(self.copies.sum())
        self.step, self.steps = in_steps(self.tags)
        if self.size > MOST_CARDS_BY_COUNT:
            raise StudyError(
                f"Indices and whole shoes are worked out for at most {MOST_CARDS_BY_COUNT:,} cards, and this shoe has "
                f"{self.size:,}. Give fewer decks."
            )
        _check_size(self.size * sum(count * steps for count, steps in zip(copies.values(), self.steps, strict=True)))

    def running_count(self, cards: int, steps: int) -> Fraction:
        return cards * self.tags[0] + steps * self.step

    def with_cards(self, polynomial: Floats, copies: Integers, most_cards: int) -> Floats:
        """Times 1 + x y^steps for each of so many cards by tag, up to x^most_cards."""
        (rows, columns), cards = polynomial.shape, np.repeat(self.steps, copies).tolist()
        product = np.zeros((min(rows + len(cards), most_cards + 1), columns + sum(cards)))
        product[:rows, :columns] = polynomial[: len(product)]
        for steps in cards:
            rows = min(rows, len(product) - 1)
            product[1 : rows + 1, steps : steps + columns] += product[:rows, :columns]
            rows, columns = rows + 1, columns + steps
        return product

    def for_used_cards(self, used: Integers, weights: Floats) -> tuple[Floats, Integers]:
        """Add up some weights, each times the polynomial of a shoe that lacks its `used` cards, by Horner's rule.

        The shoe is just the most cards of each tag that any of them uses, which is returned too.
        """
        most, (used, term) = used.max(axis=0), _distinct(used)
        sums: Floats = np.bincount(term, weights).astype(np.float64)[:, None, None]
        for cards, steps in zip(most.tolist(), self.steps, strict=True):
            sums, used = _without_first_tag(sums, used, cards, steps)
        return sums[0], most


def in_steps(tags: Sequence[Fraction]) -> tuple[Fraction, list[int]]:
    """The longest step that measures the gaps between sorted tags, and how many each tag is above the lowest."""
    gaps = [tag - tags[0] for tag in tags]
    common = math.lcm(*(gap.denominator for gap in gaps))
    step = Fraction(math.gcd(*(int(gap * common) for gap in gaps)) or 1, common)
    return step, [int(gap / step) for gap in gaps]


def _without_first_tag(sums: Floats, used: Integers, most: int, steps: int) -> tuple[Floats, Integers]:
    """Merge the sums that differ only in that tag, once each has the cards of it that it does not use."""
    later, owner = _distinct(used[:, 1:])
    _, rows, columns = sums.shape
    _check_size(len(later) * (rows + most) * (columns + most * steps))
    merged = np.zeros((len(later), rows + most, columns + most * steps))
    for cards in range(most + 1):
        if cards:
            height, width = rows + cards - 1, columns + (cards - 1) * steps
            merged[:, 1 : height + 1, steps : steps + width] += merged[:, :height, :width]
        joining = used[:, 0] == cards
        merged[owner[joining], :rows, :columns] += sums[joining]
    return merged, later


def _distinct(rows: Integers) -> tuple[Integers, Integers]:
    """The different rows, and each row's place among them."""
    keys = np.ravel_multi_index(tuple(rows.T), rows.max(axis=0) + 1) if rows.size else np.zeros(len(rows))
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first], places


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS_BY_COUNT:
        raise too_fine()


def copies_by_pool(model: Model, tags: Tags, shoe: Shoe) -> list[Copies]:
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
