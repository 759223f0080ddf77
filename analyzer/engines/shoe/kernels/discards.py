"""The chance of each sum of the discards' exponents, for many sets of cards that are out of the shoe, in floats.

It is the product of `counts/generating_function.py`, scaled so that it cannot overflow. If each card is discarded with
the chance p, then k cards whose exponents add up to s have the chance that is the coefficient of x^k y^s in the product
of (1 - p + p x y^exponent) over the shoe. Given k, every set of cards is as likely as any other.

A polynomial is an array here, by how many cards short of k it is and then by the power of y. Nothing is subtracted, so
rare sums are precise too.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analyzer.cards.tags import too_fine
from analyzer.jit.compiler import kernel, leaf
from analyzer.jit.lanes import unsigned
from analyzer.support.arrays import Floats, Integers
from analyzer.support.limits import MOST_CELLS_BY_COUNT


class _Shoe(NamedTuple):
    """The shoe's cards by tag, in the order in which they are multiplied in."""

    #: p, the chance that a card is discarded.
    chance: float
    exponents: Integers
    #: The cards that no set takes, and the most that any does. A set's product has those of the `most` that it leaves.
    untouched: Integers
    most: Integers
    #: The number of cards, and the sum of exponents, that the `most` of all later tags come to.
    later_cards: Integers
    later_exponents: Integers


def chances_of_exponents(
    copies: Integers, exponents: Sequence[int], discards: int, sums: range, taken: Integers
) -> Floats:
    """By row of `taken`, and by each of `sums`: the chance that the discards' exponents add up to it.

    The discards are drawn from the shoe's `copies` less the row's cards, both by tag. If they cannot be, it is 0.
    """
    size = int(copies.sum())
    possible = np.flatnonzero((taken <= copies).all(axis=1) & (taken.sum(axis=1) + discards <= size))
    most = taken[possible].max(axis=0, initial=0)
    by_most = np.argsort(-most, kind="stable")  # The last tags' cards are multiplied in most often.
    rows, most, of_tags = taken[possible][:, by_most], most[by_most], np.array(exponents)[by_most]
    later_cards, later_exponents = (each.sum() - np.cumsum(each) for each in (most, most * of_tags))
    shoe = _Shoe(discards / size, of_tags, copies[by_most] - most, most, later_cards, later_exponents)
    # Once the untouched cards are in, only this corner of a polynomial can still reach the wanted coefficients.
    corner = min(discards, most.sum()) + 1, min(sums.stop, len(sums) + most @ of_tags)
    if max((discards + 1) * sums.stop, len(most) * math.prod(corner), len(taken) * len(sums)) > MOST_CELLS_BY_COUNT:
        raise too_fine()
    scales = 1 / _chances_of_number(size, discards, int(rows.sum(axis=1).max(initial=0)))
    whole, by_tag = np.zeros((discards + 1, sums.stop)), np.zeros((len(most), *corner))
    order, found = np.lexsort(-rows.T[::-1]), np.zeros((len(taken), len(sums)))
    _multiply_out(shoe, rows[order], possible[order], scales, whole, by_tag, found)
    return found


def _chances_of_number(size: int, discards: int, most_taken: int) -> Floats:
    """The binomial chance that just so many cards are discarded, from the shoe less 0, 1, 2... `most_taken` cards."""
    of_whole = math.comb(size, discards) * discards**discards * (size - discards) ** (size - discards) / size**size
    sizes = size - np.arange(most_taken)
    return np.asarray(of_whole * np.cumprod([1.0, *(sizes - discards) / sizes * size / (size - discards)]))


@leaf
def _add_card(
    polynomial: Floats, exponent: int, chance: float, rows: tuple[int, int], columns: tuple[int, int]
) -> None:
    """Multiply by 1 - chance + chance x y^exponent, in place, within just these rows and columns."""
    first, end = max(columns[0], 0), min(columns[1], polynomial.shape[1])
    shifted = min(max(first, exponent), end)
    for row in range(max(rows[0], 0), min(rows[1], len(polynomial))):
        own, is_last = polynomial[row], row + 1 == len(polynomial)
        for column in range(unsigned(first), unsigned(end if is_last else shifted)):
            own[column] *= 1 - chance
        if not is_last:
            own, fewer = own[shifted:end], polynomial[row + 1, shifted - exponent :]
            for column in range(unsigned(len(own))):
                own[column] = (1 - chance) * own[column] + chance * fewer[column]


@leaf
def _copy_corner(source: Floats, target: Floats, rows: int, columns: int) -> None:
    """Copy the first `rows` of the last `columns`."""
    columns = min(columns, target.shape[1])
    for row in range(min(rows, len(target))):
        ours, theirs = target[row, target.shape[1] - columns :], source[row, source.shape[1] - columns :]
        for column in range(unsigned(columns)):
            ours[column] = theirs[column]


@kernel
def _multiply_out(
    shoe: _Shoe, taken: Integers, places: Integers, scales: Floats, whole: Floats, by_tag: Floats, found: Floats
) -> None:
    """For each row of `taken`, fill the row of `found` that `places` gives. `scales` go by the number of cards taken.

    `whole` gets the product over the untouched cards, and `by_tag[t]` that product with the cards of the tags up to t.
    The rows are in falling order, so each keeps what the one before has for its first tags, and only adds cards.
    """
    tags, wanted, width = len(shoe.exponents), found.shape[1], by_tag.shape[2]
    cards_to_come, lowest, reach = shoe.most[0] + shoe.later_cards[0], len(whole) - 1, 1
    for cards in shoe.untouched:
        cards_to_come += cards
    whole[lowest, 0] = 1.0
    for tag in range(tags):
        for _ in range(shoe.untouched[tag]):
            lowest, reach, cards_to_come = lowest - 1, reach + shoe.exponents[tag], cards_to_come - 1
            _add_card(whole, shoe.exponents[tag], shoe.chance, (lowest, cards_to_come + 1), (0, reach))
    _copy_corner(whole, by_tag[0], len(whole), width)
    lacking = np.empty(tags, np.int64)
    lacking[0] = shoe.most[0]
    for row in range(len(taken)):
        is_new, cards = row == 0, 0
        for tag in range(tags):
            while lacking[tag] > taken[row, tag]:
                lacking[tag], is_new = lacking[tag] - 1, True
                first = width - wanted - shoe.later_exponents[tag] - lacking[tag] * shoe.exponents[tag]
                rows = 0, shoe.later_cards[tag] + lacking[tag] + 1
                _add_card(by_tag[tag], shoe.exponents[tag], shoe.chance, rows, (first, width))
            if is_new and tag + 1 < tags:
                _copy_corner(
                    by_tag[tag], by_tag[tag + 1], shoe.later_cards[tag] + 1, wanted + shoe.later_exponents[tag]
                )
                lacking[tag + 1] = shoe.most[tag + 1]
            cards += taken[row, tag]
        for column in range(wanted):
            found[places[row], column] = by_tag[tags - 1, 0, width - wanted + column] * scales[cards]
