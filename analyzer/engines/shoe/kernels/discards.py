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


class _Products(NamedTuple):
    """Room to multiply out one set's product after another."""

    whole: Floats  # the product over the untouched cards
    #: By tag: that product with the set's cards of the tags up to this one. Only the corner that can still reach the
    #: wanted coefficients is kept, and those end up as the first `depths` rows of the last `sums` columns.
    by_tag: Floats
    lacking: Integers  # by tag: how many of its `most` cards are not yet in
    depths: int
    sums: int


class SteppedGains(NamedTuple):
    """What each set of cards gains, as a sum of steps: each adds its amount from some sum of exponents up."""

    start: Integers  # by set, and one past the last: its steps
    amounts: Floats
    #: By step: its row of `least_sums`. That has, by number of discards from the most down, where the step begins.
    bounds: Integers
    least_sums: Integers


def chances_of_exponents(
    copies: Integers, exponents: Sequence[int], discards: int, sums: range, taken: Integers
) -> Floats:
    """By row of `taken`, and by each of `sums`: the chance that the discards' exponents add up to it.

    The discards are drawn from the shoe's `copies` less the row's cards, both by tag. If they cannot be, it is 0.
    """
    if len(taken) * len(sums) > MOST_CELLS_BY_COUNT:
        raise too_fine()
    found = np.zeros((len(taken), len(sums)))
    _fill_chances(*_laid_out(copies, exponents, range(discards, discards + 1), sums, taken), found)
    return found


def gains_of_exponents(
    copies: Integers, exponents: Sequence[int], discards: range, sums: range, taken: Integers, gains: SteppedGains
) -> Floats:
    """By number of `discards` from the most down, and by each of `sums`: the sum over rows of gain * that chance."""
    found, in_columns = np.zeros((len(discards), len(sums))), (gains.least_sums - sums.start).clip(0, len(sums))
    _add_gains(*_laid_out(copies, exponents, discards, sums, taken), gains._replace(least_sums=in_columns), found)
    return found


def _laid_out(
    copies: Integers, exponents: Sequence[int], discards: range, sums: range, taken: Integers
) -> tuple[_Shoe, _Products, Integers, Integers, Floats]:
    """A kernel's first arguments. The last three are the possible rows in falling order, their places, and scales.

    A scale turns a coefficient into a chance. It goes by the cards taken, and by the discards from the most down.
    """
    size, most_discards = int(copies.sum()), discards[-1]
    possible = np.flatnonzero((taken <= copies).all(axis=1) & (taken.sum(axis=1) + discards[0] <= size))
    most = taken[possible].max(axis=0, initial=0)
    by_most = np.argsort(-most, kind="stable")  # The last tags' cards are multiplied in most often.
    rows, most, of_tags = taken[possible][:, by_most], most[by_most], np.array(exponents)[by_most]
    later_cards, later_exponents = (each.sum() - np.cumsum(each) for each in (most, most * of_tags))
    shoe = _Shoe(most_discards / size, of_tags, copies[by_most] - most, most, later_cards, later_exponents)
    corner = min(most_discards + 1, most.sum() + len(discards)), min(sums.stop, len(sums) + most @ of_tags)
    if max((most_discards + 1) * sums.stop, len(most) * math.prod(corner)) > MOST_CELLS_BY_COUNT:
        raise too_fine()
    whole, by_tag = np.zeros((most_discards + 1, sums.stop)), np.zeros((len(most), *corner))
    chances = _chances_of_number(size, discards, int(rows.sum(axis=1).max(initial=0)))
    order, products = np.lexsort(-rows.T[::-1]), _Products(whole, by_tag, most.copy(), len(discards), len(sums))
    return shoe, products, rows[order], possible[order], 1 / np.where(chances > 0, chances, np.inf)


def _chances_of_number(size: int, discards: range, most_taken: int) -> Floats:
    """The binomial chance of just so many discards: by 0, 1, 2... cards taken, and by `discards` from the most down."""
    most, numbers, sizes = discards[-1], np.array(discards[::-1]), size - np.arange(most_taken)[:, None]
    of_most = math.comb(size, most) * most**most * (size - most) ** (size - most) / size**size
    of_whole = of_most * np.cumprod([1.0, *(numbers[:-1] / (size - numbers[1:]) * (size - most) / max(most, 1))])
    return np.cumprod([of_whole, *((sizes - numbers).clip(0) / sizes * size / (size - most))], axis=0)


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


@leaf
def _multiply_untouched(shoe: _Shoe, products: _Products) -> None:
    """Fill `products.whole`, and start the first tag's product from it."""
    whole, rows_to_come = products.whole, products.depths + shoe.most[0] + shoe.later_cards[0]
    lowest, reach = len(whole) - 1, 1
    for cards in shoe.untouched:
        rows_to_come += cards
    whole[lowest, 0] = 1.0
    for tag in range(len(shoe.exponents)):
        for _ in range(shoe.untouched[tag]):
            lowest, reach, rows_to_come = lowest - 1, reach + shoe.exponents[tag], rows_to_come - 1
            _add_card(whole, shoe.exponents[tag], shoe.chance, (lowest, rows_to_come), (0, reach))
    _copy_corner(whole, products.by_tag[0], len(whole), products.by_tag.shape[2])


@leaf
def _multiply_rest(shoe: _Shoe, products: _Products, taken: Integers, is_first: bool) -> int:
    """Make the last of `products.by_tag` the product for a set that has `taken` these cards. Return their number.

    The sets come in falling order, so each keeps what the one before has for its first tags, and only adds cards.
    """
    by_tag, lacking, width, is_new, cards = products.by_tag, products.lacking, products.by_tag.shape[2], is_first, 0
    for tag in range(len(taken)):
        rows, columns = products.depths + shoe.later_cards[tag], products.sums + shoe.later_exponents[tag]
        while lacking[tag] > taken[tag]:
            lacking[tag], is_new = lacking[tag] - 1, True
            first = width - columns - lacking[tag] * shoe.exponents[tag]
            _add_card(by_tag[tag], shoe.exponents[tag], shoe.chance, (0, rows + lacking[tag]), (first, width))
        if is_new and tag + 1 < len(taken):
            _copy_corner(by_tag[tag], by_tag[tag + 1], rows, columns)
            lacking[tag + 1] = shoe.most[tag + 1]
        cards += taken[tag]
    return cards


@kernel
def _fill_chances(
    shoe: _Shoe, products: _Products, taken: Integers, places: Integers, scales: Floats, found: Floats
) -> None:
    """For each row of `taken`, fill the row of `found` that `places` gives."""
    _multiply_untouched(shoe, products)
    wanted = products.by_tag[-1, 0, -products.sums :]
    for row in range(len(taken)):
        scale = scales[_multiply_rest(shoe, products, taken[row], row == 0), 0]
        for column in range(products.sums):
            found[places[row], column] = wanted[column] * scale


@kernel
def _add_gains(
    shoe: _Shoe, products: _Products, taken: Integers, places: Integers, scales: Floats, gains: SteppedGains,
    found: Floats,
) -> None:  # fmt: skip
    """For each row of `taken`, add its gains times its chances to `found`. `places` gives its set in `gains`."""
    _multiply_untouched(shoe, products)
    rises = np.zeros((products.depths, products.sums + 1))
    for row in range(len(taken)):
        cards = _multiply_rest(shoe, products, taken[row], row == 0)
        for step in range(gains.start[places[row]], gains.start[places[row] + 1]):
            begins, amount = gains.least_sums[gains.bounds[step]], gains.amounts[step]
            for depth in range(unsigned(products.depths)):
                rises[depth, unsigned(begins[depth])] += amount
        for depth in range(products.depths):
            chances, own, total = products.by_tag[-1, depth, -products.sums :], rises[depth], found[depth]
            gain, scale = 0.0, scales[cards, depth]
            for column in range(unsigned(products.sums)):
                gain, own[column] = gain + own[column], 0.0
                total[column] += gain * scale * chances[column]
