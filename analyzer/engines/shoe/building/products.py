"""Tables of products, which let multisets of cards share their multiplications.

A term needs prod(falling(n[r], h[r])) for its multiset h, where n counts the cards left. That is the same product for h
less one card, times one more factor. So a table lists each product as an earlier one and a factor, and the kernel fills
it in with one multiplication a row. The tables stay small if each multiset is first cut into two *halves*, its low
kinds and its high kinds, since many multisets have a half in common.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.engines.shoe.building.multisets import Digits, Keys
from analyzer.support.arrays import Counts, Indices, Integers, ranges, ranked, starts_of_runs


class ProductTables(NamedTuple):
    """Several tables. Entry 0 of each is 1, and has no row. Any other is (an earlier entry) * (n[kind] - copy)."""

    #: By table, and one past the last: its first row.
    start: Indices
    #: Each is (earlier entry, kind, copy). Short multisets come first, so that a row seldom waits for the one before.
    rows: Indices
    #: By multiset: its entry in its table.
    entry: Indices


def best_cut(multisets: NDArray[Any]) -> int:
    """How many kinds to put in the low half, so that these multisets have the fewest different halves."""
    # A half is hashed as the sum of a large random number for each card. A collision would only make for a slower cut.
    hash_of_kind = np.random.default_rng(0).integers(2**48, size=multisets.shape[1])
    low: Integers = np.cumsum(multisets.T * np.reshape(hash_of_kind, (-1, 1)), axis=0)
    different = [np.count_nonzero(np.diff(np.sort(half)), axis=1) for half in (low, low[-1] - low)]
    return 1 + int(np.argmin(different[0] + different[1]))


def halved(
    digits: Digits, keys: Keys, cuts: Integers, table_of: Integers, tables: int
) -> tuple[ProductTables, Indices]:
    """Tables of some multisets' halves; and for each multiset, the entries of its low and its high half.

    `keys`, `cuts` and `table_of` are by multiset: its key, how many kinds its low half has, and which of the `tables`
    it belongs to.
    """
    low = keys % np.array([*digits.places, digits.count], digits.key_type)[cuts]
    halves, half = ranked(np.concatenate([low, keys - low]))
    example, number = _numbered(np.tile(table_of, 2) * len(halves) + half)
    products = product_tables(digits.cards(halves).T[half[example]], table_of[example % len(keys)], tables)
    return products, products.entry[number].reshape(2, -1).T


def _numbered(keys: Integers) -> tuple[Integers, Integers]:
    """An index of each different key, and each key's rank among those. The keys are small, so no sort is needed."""
    holder = np.full(keys.max(initial=0) + 1, -1)
    holder[keys] = np.arange(len(keys))
    is_used = holder >= 0
    return holder[is_used], (np.cumsum(is_used) - 1)[keys]


def product_tables(multisets: Counts, table_of: Integers, tables: int) -> ProductTables:
    """So many tables, which hold the product of each multiset (a row of counts) in the one that `table_of` gives."""
    kinds = multisets.shape[1]
    lengths = multisets.sum(axis=1, dtype=np.int64)
    # Every multiset's cards in a row, highest first. `copy` counts the like cards before each.
    copies = multisets[:, ::-1].ravel()
    held = np.flatnonzero(copies)
    kind = np.repeat(kinds - 1 - held % kinds, copies[held])
    copy = ranges(copies[held])
    first_card = starts_of_runs(lengths)

    # Each pass adds one card to every multiset that has another, and makes an entry for each different result. For
    # now the entries are numbered across all the tables, whose own entries 0 come first.
    entry, count = table_of.astype(np.int64), tables
    owners, rows = [np.arange(tables)], [np.zeros((tables, 3), np.int64)]
    for place in range(lengths.max(initial=0)):
        going_on = np.flatnonzero(lengths > place)
        card = first_card[going_on] + place
        example, number = _numbered((entry[going_on] - entry[going_on].min()) * kinds + kind[card])
        rows.append(np.column_stack([entry[going_on[example]], kind[card[example]], copy[card[example]]]))
        owners.append(table_of[going_on[example]])
        entry[going_on] = count + number
        count += len(example)

    # Sort the entries by table, and number each within its own.
    owner = np.concatenate(owners)
    by_table, sizes = np.argsort(owner, kind="stable"), np.bincount(owner, minlength=tables)
    own_number = np.empty(count, np.int32)
    own_number[by_table] = ranges(sizes)
    table_rows = np.concatenate(rows)[by_table[by_table >= tables]].astype(np.int32)
    table_rows[:, 0] = own_number[table_rows[:, 0]]
    return ProductTables(np.append(0, np.cumsum(sizes - 1)).astype(np.int32), table_rows, own_number[entry])
