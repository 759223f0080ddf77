"""Making one row of several: the hands of a split, the steps of a round, or a row for each seat's cards.

Throughout, `follows` says by row whether it belongs with the row before it.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import MOST_HANDS, NEXT_HAND, UNKNOWN
from analyzer.verification.logs.cells import AMOUNTS, Cells, ListStore
from analyzer.verification.logs.layout import ROLE_OF_FIELD, STEP, LogLayout

#: A list of cards or of actions.
Items = tuple[int, ...]


def take(cells: Cells, rows: np.ndarray | slice) -> Cells:
    return {name: values[rows] for name, values in cells.items()}


def runs(follows: np.ndarray) -> Iterator[range]:
    """The rows of each group that has more than one."""
    bounds = np.append(np.flatnonzero(~follows), len(follows))
    long = np.flatnonzero(np.diff(bounds) > 1)
    return map(range, bounds[long].tolist(), bounds[long + 1].tolist())


class Joiner:
    """Joins the rows of one batch. The lists that it makes go into the batch's store."""

    def __init__(self, rules: BetRules, layout: LogLayout, store: ListStore) -> None:
        self._rules, self._layout, self._store = rules, layout, store

    def share_house_cards(self, cells: Cells) -> Cells:
        """Give every player's row the shared cards, which may be on one row of the round, or on rows of their own."""
        seats, starts = [seat for seat in self._rules.shared_seats if seat in cells], cells["new_round"]
        if "holder" in cells:
            return self._without_house_rows(cells, seats)
        sizes, round_of = self._store.sizes(), starts.cumsum() - 1
        for seat in seats if not starts.all() else ():
            if not sizes[cells[seat]].all():
                longest = np.lexsort((sizes[cells[seat]], round_of))[np.append(starts[1:], True)]
                cells[seat] = np.where(sizes[cells[seat]] > 0, cells[seat], cells[seat][longest][round_of])
        return cells

    def _without_house_rows(self, cells: Cells, seats: Sequence[str]) -> Cells:
        """The players' rows alone, each with the cards from its round's rows for these shared seats."""
        round_of = cells["new_round"].cumsum() - 1
        for seat in seats:
            held: list[Items] = [()] * (round_of[-1] + 1)
            for row in np.flatnonzero(cells["holder"] == self._rules.seats.index(seat)).tolist():
                held[round_of[row]] = _grown(held[round_of[row]], self._store.lists[cells[seat][row]])
            cells[seat] = self._store.add(held)[round_of]
        players = cells["holder"] == 0
        return take(cells, players) | {"new_round": np.diff(round_of[players], prepend=-1) > 0}

    def join(self, cells: Cells, follows: np.ndarray) -> Cells:
        """The cells with each group of rows made one row."""
        if not follows.any():
            return cells
        steps, group = self._layout.row == STEP, (~follows).cumsum() - 1
        joined = take(cells, ~follows)
        for name in cells.keys() & {*AMOUNTS, "winner"}:
            joined[name] = self._joined_values(name, cells[name], follows, group)
        for name in cells.keys() & {*ROLE_OF_FIELD, "has_balance"}:
            np.maximum.at(joined[name], group, cells[name])
        for name in (name for name in cells if name.endswith("_total")):
            joined[name][group[follows]] = cells[name][follows] if steps else UNKNOWN
        if "level" in cells:
            joined["level"][group[follows]] = cells["level"][follows]
        several = list(runs(follows))
        for name in cells.keys() & {*self._rules.seats, "actions"}:
            numbers = cells[name].tolist()
            lists = ([self._store.lists[max(numbers[row], 0)] for row in run] for run in several)
            merged = [self._joined_list(name, each) for each in lists]
            known = np.array([name != "actions" or max(each, default=NEXT_HAND) != NEXT_HAND for each in merged])
            joined[name][group[[run.start for run in several]]] = np.where(known, self._store.add(merged), UNKNOWN)
        return joined

    def _joined_list(self, name: str, lists: list[Items]) -> Items:
        """One list of cards or actions from those of a group's rows. A shared seat keeps its longest."""
        if name in self._rules.shared_seats:
            return max(reversed(lists), key=len)
        merged = lists[0]
        for items in lists[1:]:
            if self._layout.row != STEP:
                merged += (NEXT_HAND, *items)
            else:
                merged = merged + items if name == "actions" else _grown(merged, items)
        return merged

    def _joined_values(self, name: str, values: np.ndarray, follows: np.ndarray, group: np.ndarray) -> np.ndarray:
        """By group: a field's amounts or results. A split's hands stand side by side, and steps add up."""
        missing = 0 if name == "winner" else np.nan
        known = follows & (values[:, 0] != 0 if name == "winner" else ~np.isnan(values[:, 0]))
        joined = np.full((group[-1] + 1, max(MOST_HANDS, values.shape[1])), missing, values.dtype)
        joined[:, : values.shape[1]] = values[~follows]
        if name in self._layout.repeated or (self._layout.row == STEP and name == "winner"):
            joined[group[known], 0] = values[known, 0]
        elif self._layout.row != STEP:
            place = np.arange(len(group)) - np.flatnonzero(~follows)[group]
            joined[group[known], np.minimum(place[known], MOST_HANDS - 1)] = values[known, 0]
        elif name != "stake":
            joined[group[known], 0] = np.nan_to_num(joined[group[known], 0])
            np.add.at(joined[:, 0], group[known], values[known, 0])
        return joined

    def splits_by_replay(
        self, cells: Cells, may_follow: np.ndarray, rather_join: bool, are_sound: Callable[[Cells], np.ndarray]
    ) -> np.ndarray:
        """`follows`, for rows that may be either several seats or the hands of a split: whichever replays.

        `may_follow` marks the rows that start with the same card as the one before. Every run of them that could be one
        split is joined and replayed by `are_sound`. Where both readings replay, `rather_join` decides.
        """
        chains, follows = list(runs(may_follow)), np.zeros(len(may_follow), bool)
        pieces = [
            range(start, end)
            for chain in chains
            for start in chain
            for end in range(start + 1, min(start + MOST_HANDS, chain.stop) + 1)
        ]
        if not pieces:
            return follows
        rows = np.array([row for piece in pieces for row in piece])
        later = np.array([row > piece.start for piece in pieces for row in piece])
        sound = dict(zip(pieces, are_sound(self.join(take(cells, rows), later)).tolist(), strict=True))
        for chain in chains:
            for start, end in pairwise(_best_cuts(chain, sound, rather_join)):
                follows[start + 1 : end] = True
        return follows


def _best_cuts(chain: range, sound: dict[range, bool], rather_join: bool) -> list[int]:
    """Cut a chain of rows into rounds so that the fewest rows are in faulty ones. Return the rounds' bounds.

    `sound` says of each piece whether it replays. `best[end]` has, for the rows before `end`: how many are in faulty
    rounds, the number of pieces (negated if more are preferred), and where the last piece starts.
    """
    best = {chain.start: (0, 0, chain.start)}
    for end in range(chain.start + 1, chain.stop + 1):
        options = []
        for start in range(max(chain.start, end - MOST_HANDS), end):
            faulty, pieces, _ = best[start]
            faulty += 0 if sound[range(start, end)] else end - start
            options.append((faulty, pieces + (1 if rather_join else -1), start))
        best[end] = min(options)
    cuts = [chain.stop]
    while cuts[-1] > chain.start:
        cuts.append(best[cuts[-1]][-1])
    return cuts[::-1]


def _grown(earlier: Items, later: Items) -> Items:
    """A hand after one more step, whose row gives either the whole hand so far or just its new card."""
    return earlier + later if len(later) == 1 else later if len(later) >= len(earlier) else earlier
