"""The positions at one point of the deal, and the link between two such points.

A position is a *board* and a *hand*. Its board is the kind of card that is still coming, such as hold'em's community
cards, and its hand is the other kind. Like boards share a row, and in a row like hands share a column.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from itertools import pairwise
from operator import iadd
from threading import Lock, get_ident
from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.kernels.hands import ONE_SUIT, RANKS, SUITS
from analyzer.engines.poker.kernels.streets import Link, Rows, fill_rows, join_by_subset, spread_forward, sum_back
from analyzer.engines.poker.kernels.suits import Symmetry, key_positions
from analyzer.engines.poker.sets import all_sets, bits_of, classes_of_sets, first_number, subsets_of
from analyzer.support.arrays import Indices, Integers, Whole, narrowed, starts_of_runs
from analyzer.support.progress import listening
from analyzer.support.threads import in_threads, spare_threads

_POSITIONS_IN_A_BATCH = 2**18
#: A street is dealt in parts, which threads can share. A part has this many later boards, each with an earlier one.
_JOINS_IN_A_PART = 2**15
#: With fewer joins times hands than this, threads would take longer to start than they save.
_LEAST_SHARED_WORK = 2**26
#: Going forward, each thread keeps totals of its own. Past this many, one thread does it all, to spare the memory.
_MOST_TOTALS_OF_A_THREAD = 2**22


def keys_of(symmetry: Symmetry, boards: Integers, hands: Integers | None = None) -> Integers:
    """Four rows, as `key_positions` fills them."""
    out = np.empty((4, len(boards)), np.int64)
    key_positions(symmetry, boards, np.zeros_like(boards) if hands is None else hands, out)
    return out


def _some_rows(rows: Rows, some: slice) -> Rows:
    """These rows, with their positions counted from the first one's start."""
    starts = rows.starts[some]
    return rows._replace(boards=rows.boards[some], starts=starts - starts[0], views=rows.views[some])


class Batch(NamedTuple):
    """Some rows of a level."""

    #: By row: its board, and its first position in the batch. The starts go on to one past the last row.
    boards: Integers
    starts: Integers
    #: By position: one of its hands, or -1 if it has none; and how many deals it stands for.
    hands: Integers
    weights: Integers


class Level:
    """Every position with so many cards on the board and in the hand. Some numbers stand for no position."""

    def __init__(self, deck: int, symmetry: Symmetry, board_cards: int, hand_cards: int) -> None:
        self.deck, self.symmetry, self.board_cards, self.hand_cards = deck, symmetry, board_cards, hand_cards
        self.hands = all_sets(deck, hand_cards)
        self._columns_by_view: dict[int, Indices] = {}
        batches = classes_of_sets(deck, board_cards, symmetry.groups.tolist())
        boards, weights = map(np.concatenate, zip(*batches, strict=True))
        keys = keys_of(symmetry, boards)[0]
        by_row = np.argsort(keys)
        #: One board of each class, in the order of their rows, and how many boards it stands for.
        self.boards: Integers = boards[by_row]
        self.board_weights: Integers = weights[by_row]
        self._row_keys, firsts = np.unique(keys[by_row], return_index=True)
        #: By row: how many boards it stands for.
        self.row_weights: Integers = np.add.reduceat(self.board_weights, firsts)
        views, columns, widths = self._views(self.boards[firsts], keys_of(symmetry, self.boards[firsts])[1])
        self.starts: Integers = np.append(0, np.cumsum(widths[views]))
        #: One board of each row.
        self.rows = Rows(self.boards[firsts], self.starts[:-1], views, columns, widths)
        self.size = int(self.starts[-1])

    def rows_of(self, boards: Integers) -> Rows:
        """Where any boards' positions are."""
        keys, codes, *_ = keys_of(self.symmetry, boards)
        return Rows(boards, self.starts[np.searchsorted(self._row_keys, keys)], *self._views(boards, codes))

    def find(self, boards: Integers, hands: Integers) -> Integers:
        """The numbers of some positions."""
        rows = self.rows_of(boards)
        return rows.starts + rows.columns[rows.views, np.searchsorted(self.hands, hands)]

    def as_dealt(self, boards: Integers, parts: Integers) -> Integers:
        """Given parts of these boards' `examples`: the cards that they are in the boards themselves."""
        orders, moved = keys_of(self.symmetry, boards)[3], parts >> RANKS * SUITS << RANKS * SUITS
        for place in range(SUITS):
            moved |= (parts >> RANKS * place & ONE_SUIT) << RANKS * (orders >> 2 * place & 3)
        return moved

    @cached_property
    def batch_rows(self) -> list[slice]:
        """The rows, cut into batches of about the same number of positions."""
        marks = np.append(np.arange(0, self.size, _POSITIONS_IN_A_BATCH), self.size)
        return [slice(*ends) for ends in pairwise(np.unique(np.searchsorted(self.starts, marks)).tolist())]

    def batch(self, rows: slice) -> Batch:
        starts = self.starts[rows.start : rows.stop + 1] - self.starts[rows.start]
        hands, counts = np.zeros(starts[-1], np.int64), np.ones(starts[-1], np.int64)
        if self.hand_cards:
            hands, counts = hands - 1, counts - 1
            fill_rows(_some_rows(self.rows, rows), self.hands, hands, counts)
        return Batch(self.rows.boards[rows], starts, hands, counts * np.repeat(self.row_weights[rows], np.diff(starts)))

    def batches(self) -> Iterator[Batch]:
        return map(self.batch, self.batch_rows)

    @cached_property
    def weights(self) -> Whole:
        """By position: how many deals of its cards it stands for. Its type is as narrow as they allow."""
        return np.concatenate([narrowed(batch.weights) for batch in self.batches()])

    @cached_property
    def own_numbers(self) -> Indices:
        """For where each position is an entry of its own."""
        return np.arange(self.size, dtype=np.int32)

    def examples(self, positions: Integers) -> tuple[Integers, Integers]:
        """One board and hand that each of these positions stands for. Both are empty where it stands for none."""
        boards = self.rows.boards[np.searchsorted(self.starts, positions, "right") - 1]
        hands, in_order, done = np.zeros_like(boards), np.argsort(positions, kind="stable"), 0
        rising = positions[in_order]
        for _, _, of_batch, _ in self.batches() if self.hand_cards else ():
            some = slice(*np.searchsorted(rising, [done, done + len(of_batch)]))
            hands[in_order[some]] = of_batch[rising[some] - done]
            done += len(of_batch)
        return boards * (hands >= 0), hands * (hands >= 0)

    def _views(self, boards: Integers, codes: Integers) -> tuple[Integers, Indices, Integers]:
        """Each board's view; and by view, every hand's column and the number of columns."""
        if not self.hand_cards:
            return np.zeros(len(boards), np.int64), np.zeros((1, 1), np.int32), np.ones(1, np.int64)
        distinct, firsts, views = np.unique(codes, return_index=True, return_inverse=True)
        for code, board in zip(distinct.tolist(), boards[firsts], strict=True):
            if code not in self._columns_by_view:
                keys = keys_of(self.symmetry, np.full_like(self.hands, board), self.hands)[2]
                self._columns_by_view[code] = np.unique(keys, return_inverse=True)[1].astype(np.int32)
        columns = np.array([self._columns_by_view[code] for code in distinct.tolist()])
        return views, columns, columns.max(axis=1).astype(np.int64) + 1


class Street:
    """The cards that come between two levels, in any order.

    A later position has its value at `entries[position]`, or with no `entries` at its own number.
    """

    def __init__(self, earlier: Level, later: Level) -> None:
        self._earlier = earlier
        deck, size = later.deck, earlier.board_cards
        subsets, first = subsets_of(deck, later.board_cards, size), first_number(deck, size)
        counts = np.zeros(math.comb(deck.bit_length(), size), np.int64)
        join_by_subset(subsets, later.boards, first, counts, np.empty(0, np.int32))
        sets, parents = all_sets(2 ** deck.bit_length() - 1, size), np.flatnonzero(counts)
        # The earlier boards go in the order of their rows, so that a part of the street has few positions.
        parents = parents[np.argsort(earlier.rows_of(sets[parents]).starts, kind="stable")]
        joined, places = np.empty(counts.sum(), np.int32), np.zeros_like(counts)
        places[parents] = starts_of_runs(counts[parents])
        first_joined = np.append(places[parents], len(joined))
        join_by_subset(subsets, later.boards, first, places, joined)
        holding = math.comb(deck.bit_count() - 1, later.hand_cards - 1) if later.hand_cards else 0
        hands_with = np.zeros((deck.bit_length(), holding), np.int32)
        for card in bits_of(deck):
            hands_with[card] = np.flatnonzero(later.hands >> card & 1)
        rows = earlier.rows_of(sets[parents]), later.rows_of(later.boards)
        self._link = Link(*rows, later.board_weights, first_joined, joined, later.hands, hands_with)

    def back(self, values: Integers, entries: Indices) -> Integers:
        """By earlier position: the sum of the later values, over all the cards that can come."""
        totals, lock = np.zeros(self._earlier.size, np.int64), Lock()

        def add_part(link: Link, positions: slice) -> None:
            sums = np.zeros(positions.stop - positions.start, np.int64)
            sum_back(link, entries, values, sums)
            with lock:
                totals[positions] += sums

        self._in_parts(add_part, spare_threads())
        return np.floor_divide(totals, np.maximum(self._earlier.weights, 1), out=totals)

    def forward(self, ways: Whole, entries: Indices, entry_count: int) -> Integers:
        """By later entry: the ways to come to all the deals that it stands for, given those to one of each position."""
        by_thread = defaultdict[int, Integers](lambda: np.zeros(entry_count, np.int64))

        def add_part(link: Link, positions: slice) -> None:
            spread_forward(link, entries, ways[positions].astype(np.int64), by_thread[get_ident()])

        self._in_parts(add_part, spare_threads() if entry_count <= _MOST_TOTALS_OF_A_THREAD else 1)
        return reduce(iadd, by_thread.values())

    def _in_parts(self, work: Callable[[Link, slice], None], threads: int) -> None:
        """Do the work for each part of the street, given its link and the earlier positions that it starts from."""
        whole = self._link

        def do(start: int) -> None:
            end = min(start + _JOINS_IN_A_PART, len(whole.joined))
            first, last = whole.first_joined.searchsorted([start, end - 1], "right") - 1
            rows, first_joined = whole.earlier, whole.first_joined[first : last + 2].clip(start, end)
            part = whole._replace(earlier=_some_rows(rows, slice(first, last + 1)), first_joined=first_joined)
            work(part, slice(rows.starts[first], rows.starts[last] + rows.widths[rows.views[last]]))

        with listening(None):
            is_long = len(whole.joined) * len(whole.hands) > _LEAST_SHARED_WORK
            in_threads(do, range(0, len(whole.joined), _JOINS_IN_A_PART), threads if is_long else 1)
