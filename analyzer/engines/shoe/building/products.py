"""Tables of products, in which multisets of cards that start alike share their multiplications."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.support.arrays import Counts, Indices, Integers


class ProductTables(NamedTuple):
    """Entry 0 of each table is 1, and has no row. Every other is an earlier entry times (cards of a kind - copy)."""

    #: By table, and one past the last: its first row.
    start: Indices
    #: Of (earlier entry, kind, copy), shortest multisets first, so that one seldom waits for the row before it.
    rows: Indices
    #: By multiset: its entry in its table.
    entry: Indices


def best_cut(multisets: NDArray[Any]) -> int:
    """Where to cut these multisets into their low and their high kinds, so as to leave the fewest different halves."""
    # A sum of large random numbers stands for a half. Two that met by chance would only make for a slower cut.
    suits_seen = np.random.default_rng(0).integers(2**48, size=multisets.shape[1])
    low: Integers = np.cumsum(multisets.T * np.reshape(suits_seen, (-1, 1)), axis=0)
    different = [np.count_nonzero(np.diff(np.sort(half)), axis=1) for half in (low, low[-1] - low)]
    return 1 + int(np.argmin(different[0] + different[1]))


def halved(multisets: Counts, cuts: Integers, table_of: Integers, tables: int) -> tuple[ProductTables, Indices]:
    """Tables of the multisets' halves; and for each multiset, the entries of its low and its high half."""
    low = np.where(np.arange(multisets.shape[1]) < cuts[:, None], multisets, 0).astype(np.uint8)
    halves, table_of = np.concatenate([low, multisets - low]), np.tile(table_of, 2)
    # Most halves are repeats. Ranking their kinds one at a time finds those without sorting.
    example, number = _numbered(table_of)
    for copies in halves.T:
        example, number = _numbered(number * (int(copies.max(initial=0)) + 1) + copies)
    products = product_tables(halves[example], table_of[example], tables)
    return products, products.entry[number].reshape(2, -1).T


def _numbered(keys: Integers) -> tuple[Integers, Integers]:
    """For each different key, where one is; and each key's place among those. Small keys need no sorting."""
    holder = np.full(keys.max(initial=0) + 1, -1)
    holder[keys] = np.arange(len(keys))
    is_used = holder >= 0
    return holder[is_used], (np.cumsum(is_used) - 1)[keys]


def product_tables(multisets: Counts, table_of: Integers, tables: int) -> ProductTables:
    """Tables that hold the falling factorials of these multisets (rows of counts), each in the table named for it."""
    kinds = multisets.shape[1]
    lengths = multisets.sum(axis=1, dtype=np.int64)
    # Every multiset's cards in a row, highest first. `copy` counts the like cards before each.
    copies = multisets[:, ::-1].ravel()
    held = np.flatnonzero(copies)
    kind = np.repeat(kinds - 1 - held % kinds, copies[held])
    copy = np.arange(len(kind)) - np.repeat(np.cumsum(copies[held], dtype=np.int64) - copies[held], copies[held])
    first_card = np.cumsum(lengths) - lengths

    # Until the end, entries are numbered across all the tables, whose own entries 0 come first.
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

    owner = np.concatenate(owners)
    by_table, sizes = np.argsort(owner, kind="stable"), np.bincount(owner, minlength=tables)
    own_number = np.empty(count, np.int32)
    own_number[by_table] = np.arange(count) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    table_rows = np.concatenate(rows)[by_table[by_table >= tables]].astype(np.int32)
    table_rows[:, 0] = own_number[table_rows[:, 0]]
    return ProductTables(np.append(0, np.cumsum(sizes - 1)).astype(np.int32), table_rows, own_number[entry])
