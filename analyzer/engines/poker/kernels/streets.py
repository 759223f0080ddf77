"""Dealing more cards to a board: summing values back over them, and counting the ways forward.

A later board with its row of positions is joined to each earlier board that it contains. Its row is added as it stands,
by column, and then the few hands that hold one of the new cards are taken out again.
"""

from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.kernels.subsets import Subsets, number_subsets
from analyzer.jit.bits import lowest_bit
from analyzer.jit.compiler import inlined, kernel
from analyzer.support.arrays import Indices, Integers


class Rows(NamedTuple):
    """Some boards, and where their positions are in a level: that with hand h is `starts[b] + columns[views[b], h]`."""

    boards: Integers
    starts: Integers
    views: Integers
    columns: Indices
    #: By view.
    widths: Integers


class Link(NamedTuple):
    earlier: Rows
    later: Rows
    #: By later board: how many boards it stands for.
    weights: Integers
    #: The later boards that contain earlier board b are `joined[first_joined[b] : first_joined[b + 1]]`.
    first_joined: Integers
    joined: Indices
    hands: Integers
    #: By card: the places of the hands that hold it.
    hands_with: Indices


@kernel
def join_by_subset(subsets: Subsets, boards: Integers, first_set: int, places: Integers, joined: Indices) -> None:
    """List the boards by each subset of the largest size. The sets of that size are numbered from `first_set`.

    `places` says where each set's next board goes. If `joined` is empty, the boards are only counted there.
    """
    listed, numbers = np.empty(8, np.int64), np.empty(len(subsets.sizes), np.int64)
    for board in range(len(boards)):
        number_subsets(subsets, boards[board], listed, numbers)
        for subset in range(len(numbers)):
            number = numbers[subset] - first_set
            if number >= 0:
                if len(joined):
                    joined[places[number]] = board
                places[number] += 1


@inlined
def _entry(entries: Indices, position: np.uint64) -> np.uint32:
    """Where a later position's value is. With no `entries`, each position is an entry of its own."""
    return np.uint32(entries[position]) if len(entries) else np.uint32(position)


@kernel
def sum_back(link: Link, entries: Indices, values: Integers, totals: Integers) -> None:
    """Add the later positions' weighted values to the earlier ones' `totals`."""
    later, earlier, hands = link.later, link.earlier, link.hands
    by_hand, by_column = np.zeros(len(hands), np.int64), np.zeros((len(later.widths), len(hands)), np.int64)
    row, is_used = np.empty(len(hands), np.int64), np.zeros(len(later.widths), np.int64)
    for parent in range(len(earlier.boards)):
        start = -1
        for edge in range(link.first_joined[parent], link.first_joined[parent + 1]):
            board = link.joined[edge]
            view, weight = later.views[board], link.weights[board]
            if later.starts[board] != start:
                start = later.starts[board]
                for column in range(np.uint64(later.widths[view])):
                    row[column] = values[_entry(entries, np.uint64(start) + column)]
            for column in range(np.uint64(later.widths[view])):
                by_column[view, column] += weight * row[column]
            is_used[view] = 1
            _take_out_clashes(link, later.boards[board] & ~earlier.boards[parent], view, weight, row, by_hand, True)
        for view in range(len(is_used)):
            if is_used[view]:
                _move_to_hands(later.columns[view], by_column[view], by_hand)
                is_used[view] = 0
        for hand in range(len(hands)):
            if not hands[hand] & earlier.boards[parent]:
                totals[earlier.starts[parent] + earlier.columns[earlier.views[parent], hand]] += by_hand[hand]
            by_hand[hand] = 0


@inlined
def _move_to_hands(columns: Indices, by_column: Integers, by_hand: Integers) -> None:
    for hand in range(len(by_hand)):
        by_hand[hand] += by_column[np.uint32(columns[hand])]
    by_column.fill(0)


@kernel
def spread_forward(link: Link, entries: Indices, ways: Integers, totals: Integers) -> None:
    """The transpose of `sum_back`: add the earlier positions' `ways`, weighted, to the later entries' `totals`."""
    later, earlier, hands = link.later, link.earlier, link.hands
    by_hand, by_column = np.zeros(len(hands), np.int64), np.zeros((len(later.widths), len(hands)), np.int64)
    row, made_for = np.zeros(len(hands), np.int64), np.full(len(later.widths), -1, np.int64)
    for parent in range(len(earlier.boards)):
        for hand in range(len(hands)):
            position = earlier.starts[parent] + earlier.columns[earlier.views[parent], hand]
            by_hand[hand] = 0 if hands[hand] & earlier.boards[parent] else ways[position]
        end = link.first_joined[parent + 1]
        for edge in range(link.first_joined[parent], end):
            board = link.joined[edge]
            view, weight, start = later.views[board], link.weights[board], later.starts[board]
            if made_for[view] != parent:
                made_for[view] = parent
                by_column[view].fill(0)
                for hand in range(len(hands)):
                    by_column[view, later.columns[view, hand]] += by_hand[hand]
            for column in range(np.uint64(later.widths[view])):
                row[column] += weight * by_column[view, column]
            _take_out_clashes(link, later.boards[board] & ~earlier.boards[parent], view, weight, row, by_hand, False)
            if edge + 1 == end or later.starts[link.joined[edge + 1]] != start:
                for column in range(np.uint64(later.widths[view])):
                    totals[_entry(entries, np.uint64(start) + column)] += row[column]
                    row[column] = 0


@inlined
def _take_out_clashes(
    link: Link, new_cards: int, view: int, weight: int, row: Integers, by_hand: Integers, goes_back: bool
) -> None:
    """Undo what was added between a row and each hand that holds one of the new cards, and so cannot be dealt."""
    done = 0
    while new_cards:
        card = lowest_bit(new_cards)
        for at in range(link.hands_with.shape[1]):
            hand = np.uint32(link.hands_with[card, at])
            if not link.hands[hand] & done:
                column = np.uint32(link.later.columns[view, hand])
                if goes_back:
                    by_hand[hand] -= weight * row[column]
                else:
                    row[column] -= weight * by_hand[hand]
        done |= 1 << card
        new_cards &= new_cards - 1


@kernel
def fill_rows(rows: Rows, hands: Integers, examples: Integers, counts: Integers) -> None:
    """By position: one of its hands, and how many it has. They start at -1 and 0."""
    for row in range(len(rows.boards)):
        start, view = rows.starts[row], rows.views[row]
        for hand in range(len(hands)):
            if not hands[hand] & rows.boards[row]:
                position = start + rows.columns[view, hand]
                examples[position] = hands[hand]
                counts[position] += 1
