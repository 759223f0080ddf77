"""The chance of each sum of the burnt cards' tags, once some other cards are out of the shoe, in floats.

If each card is burnt with the chance p, then the chance of k cards and s steps is the coefficient of x^k y^s in the
product of (1 - p + p x y^steps) over the shoe. Given k, every set of cards is as likely as any other. A polynomial is
an array here, by how many cards short of k it is and then by steps. Nothing is subtracted, so rare sums are precise
too.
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


class _Burn(NamedTuple):
    chance: float
    #: By tag. The product is first taken over the `untouched` cards, and then over as many as a row leaves of `most`.
    steps: Integers
    untouched: Integers
    most: Integers
    #: By tag: how many cards, and how many steps, the `most` of all later tags come to.
    later_cards: Integers
    later_steps: Integers


def chances_of_sums(copies: Integers, steps: Sequence[int], burnt: int, sums: range, used: Integers) -> Floats:
    """For each row of cards `used` by tag: the chance of each of these sums, in steps, when the rest are burnt from."""
    size, possible = (
        int(copies.sum()),
        np.flatnonzero((used <= copies).all(axis=1) & (used.sum(axis=1) + burnt <= copies.sum())),
    )
    most = used[possible].max(axis=0, initial=0)
    by_most = np.argsort(-most, kind="stable")  # The last tags' cards are multiplied in most often.
    rows, most, tag_steps = used[possible][:, by_most], most[by_most], np.array(steps)[by_most]
    order = np.lexsort(-rows.T[::-1])
    later_cards, later_steps = (each.sum() - np.cumsum(each) for each in (most, most * tag_steps))
    burn = _Burn(burnt / size, tag_steps, copies[by_most] - most, most, later_cards, later_steps)
    window = min(burnt, most.sum()) + 1, min(sums.stop, len(sums) + most @ tag_steps)
    if max((burnt + 1) * sums.stop, len(most) * math.prod(window), len(used) * len(sums)) > MOST_CELLS_BY_COUNT:
        raise too_fine()
    found, scales = (
        np.zeros((len(used), len(sums))),
        1 / _chances_of_size(size, burnt, int(rows.sum(axis=1).max(initial=0))),
    )
    polynomials = np.zeros((burnt + 1, sums.stop)), np.zeros((len(most), *window))
    _multiply_out(burn, rows[order], possible[order], scales, *polynomials, found)
    return found


def _chances_of_size(size: int, burnt: int, most_used: int) -> Floats:
    """That just so many cards are burnt, from the shoe less 0, 1, 2... cards."""
    whole = math.comb(size, burnt) * burnt**burnt * (size - burnt) ** (size - burnt) / size**size
    sizes = size - np.arange(most_used)
    return np.asarray(whole * np.cumprod([1.0, *(sizes - burnt) / sizes * size / (size - burnt)]))


@leaf
def _add_card(polynomial: Floats, steps: int, chance: float, rows: tuple[int, int], columns: tuple[int, int]) -> None:
    """Multiply by one card's factor, in just these rows and columns."""
    first, end = max(columns[0], 0), min(columns[1], polynomial.shape[1])
    shifted = min(max(first, steps), end)
    for row in range(max(rows[0], 0), min(rows[1], len(polynomial))):
        own, is_last = polynomial[row], row + 1 == len(polynomial)
        for column in range(unsigned(first), unsigned(end if is_last else shifted)):
            own[column] *= 1 - chance
        if not is_last:
            own, fewer = own[shifted:end], polynomial[row + 1, shifted - steps :]
            for column in range(unsigned(len(own))):
                own[column] = (1 - chance) * own[column] + chance * fewer[column]


@leaf
def _copy_corner(source: Floats, target: Floats, rows: int, columns: int) -> None:
    """The first rows of the last columns."""
    columns = min(columns, target.shape[1])
    for row in range(min(rows, len(target))):
        ours, theirs = target[row, target.shape[1] - columns :], source[row, source.shape[1] - columns :]
        for column in range(unsigned(columns)):
            ours[column] = theirs[column]


@kernel
def _multiply_out(
    burn: _Burn, used: Integers, places: Integers, scales: Floats, whole: Floats, by_tag: Floats, found: Floats
) -> None:
    """The rows of `used` are in falling order, so each shares with the one before the factors of its first tags."""
    tags, wanted, width = len(burn.steps), found.shape[1], by_tag.shape[2]
    cards_to_come, lowest, reach = burn.most[0] + burn.later_cards[0], len(whole) - 1, 1
    for cards in burn.untouched:
        cards_to_come += cards
    whole[lowest, 0] = 1.0
    for tag in range(tags):
        for _ in range(burn.untouched[tag]):
            lowest, reach, cards_to_come = lowest - 1, reach + burn.steps[tag], cards_to_come - 1
            _add_card(whole, burn.steps[tag], burn.chance, (lowest, cards_to_come + 1), (0, reach))
    _copy_corner(whole, by_tag[0], len(whole), width)
    lacking = np.empty(tags, np.int64)
    lacking[0] = burn.most[0]
    for row in range(len(used)):
        is_new, cards = row == 0, 0
        for tag in range(tags):
            while lacking[tag] > used[row, tag]:
                lacking[tag], is_new = lacking[tag] - 1, True
                first = width - wanted - burn.later_steps[tag] - lacking[tag] * burn.steps[tag]
                rows = 0, burn.later_cards[tag] + lacking[tag] + 1
                _add_card(by_tag[tag], burn.steps[tag], burn.chance, rows, (first, width))
            if is_new and tag + 1 < tags:
                _copy_corner(by_tag[tag], by_tag[tag + 1], burn.later_cards[tag] + 1, wanted + burn.later_steps[tag])
                lacking[tag + 1] = burn.most[tag + 1]
            cards += used[row, tag]
        for column in range(wanted):
            found[places[row], column] = by_tag[tags - 1, 0, width - wanted + column] * scales[cards]
