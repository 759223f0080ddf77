"""Turning a log's rows into rounds by its layout, and accounting for every line that is not one.

On the way, a batch's `Cells` gain arrays that are no field: its `row` and `line`, `new_round` and `new_shoe`, and for
balances `level` and `has_balance`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from analyzer.engines.bet_rules import FINAL, HELD
from analyzer.engines.kernels.logged import NEXT_HAND, SOUND, UNKNOWN, LoggedRows
from analyzer.games import log_words
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.support.errors import LogError
from analyzer.support.files.batches import Batch, Column
from analyzer.support.files.records import Row
from analyzer.support.files.workbooks import HOW_TO_CALCULATE, UNCALCULATED
from analyzer.verification.logs.actions import action_names
from analyzer.verification.logs.cells import CellReader, Cells, ListStore, Memos
from analyzer.verification.logs.grouping import Grouper, changes, filled_down
from analyzer.verification.logs.holds import whole_draws
from analyzer.verification.logs.joining import Joiner, take
from analyzer.verification.logs.layout import CENT_ROUNDING, FLOAT_ERROR, HAND, MONEY, STEP, WHOLE_ROUND
from analyzer.verification.logs.parts import is_a_header
from analyzer.verification.logs.results import NO_BET
from analyzer.verification.logs.table import LogTable
from analyzer.verification.logs.values import SEAT_LABEL, SUMMARY, added_up
from analyzer.verification.replaying import Replayer, Rounds

#: So many unreadable lines are kept, with the reason. The rest are only counted.
_MOST_NAMED = 100
#: A round that seems longer than this is not held back for the next batch, or a log with no breaks would pile up.
_MOST_ROWS_IN_A_ROUND = 200


@dataclass
class Leftovers:
    """The lines that are not rounds: harmless titles, and unreadable lines, of which `named` has the first."""

    titles: int = 0
    first_title: int = 0
    unreadable: int = 0
    named: list[tuple[int, str]] = field(default_factory=list)

    def refuse(self, line: int, reason: str) -> None:
        self.unreadable += 1
        if len(self.named) < _MOST_NAMED:
            self.named.append((line, reason))


class RoundReader:
    """Reads one log from its start, by the layout of its replayer."""

    def __init__(self, table: LogTable, replayer: Replayer, memos: Memos) -> None:
        self.table, self.rules, self.layout, self.replayer = table, replayer.rules, replayer.layout, replayer
        self._cells, self._grouper = CellReader(self.rules, table, self.layout, memos), Grouper(self.rules, self.layout)
        self.has_cards = self.layout.has_cards(self.rules)
        #: The columns that a batch must have. A summary is told by its first.
        self.positions = sorted({0, *(at for each in self._cells.positions.values() for at in each)})
        self.leftovers = Leftovers()
        #: By seat: its balance after the last round that was given out.
        self._balances: dict[int, float] = {}
        self._last_shoe: str | None = None
        #: Shoes are numbered from 1 as they come: how many have been read, and that of the last round given out.
        self._shoes = self._shoe_given_out = 0
        #: The lines of the unreadable rows that may yet spoil a round.
        self._unreadable_lines: list[int] = []
        #: The lines of headers that have other names than the log's.
        self._other_headers: list[int] = []
        self._line_of_first_round = 0

    def read(self, batches: Iterable[Batch]) -> Iterator[Rounds]:
        """The rounds of each batch. A round's rows are never parted: the last round of a batch waits for the next."""
        waiting: list[Row] = []
        for batch in batches:
            rounds, waiting = self._read(batch.after(waiting) if waiting else batch, is_last=False)
            if rounds:
                yield self._require_same_header(rounds)
        if waiting and (rounds := self.read_whole(Batch.of(waiting, self.positions))):
            yield self._require_same_header(rounds)

    def _require_same_header(self, rounds: Rounds) -> Rounds:
        """Return the rounds, unless some lie under another header, or on a later sheet that has none.

        Their cells could then be in any order, so the log is refused.
        """
        table, sheets = self.table, self.table.source.sheets
        self._line_of_first_round = first = self._line_of_first_round or int(rounds.lines[0])
        for start in [*self._other_headers, *(sheets.starts if table.header and table.width > 1 else ())]:
            if start > first and ((start <= rounds.lines) & (rounds.lines < table.aligner.next_header(start))).any():
                raise LogError(
                    f"From {sheets.place(start)}, {table.name} is not headed as it is at its start. Give every part "
                    "the same names for its columns, in any order, or verify each part as a file of its own."
                )
        return rounds

    def read_whole(self, batch: Batch) -> Rounds | None:
        """The rounds of a batch that has no more rows after it. None if it has no round."""
        return self._read(batch, is_last=True)[0]

    def _read(self, batch: Batch, is_last: bool) -> tuple[Rounds | None, list[Row]]:
        """The batch's whole rounds, and the rows that wait for the next batch."""
        store = ListStore()
        cells = self._readable(batch, store)
        rows = cells["row"]
        if not len(rows):
            return None, []

        def changed(name: str) -> np.ndarray:
            return changes(filled_down(self._cells.column(batch, name), rows))

        if seats := self._seats(batch):
            cells["seat"] = self._grouper.seat_numbers(seats, rows)
        cells["new_round"] = self._grouper.new_rounds(cells, store, changed)
        # The last round may go on in the next batch, so the rows from `end` wait for that.
        end = len(rows) - int(cells["new_round"][::-1].argmax()) - 1
        end = len(rows) if is_last or len(rows) - end > _MOST_ROWS_IN_A_ROUND else end
        waiting = [Row(int(batch.lines[row]), batch.cells(row)) for row in rows[end:].tolist()]
        if not end:
            return None, waiting
        if self.layout.has("shoe"):
            cells["shoe"] = self._shoe_numbers(self._cells.column(batch, "shoe"), rows, end)
        self._balances_to_changes(cells, end)
        cells = self._without_incomplete(batch, self._joined(take(cells, slice(end)), store), store)
        cells = self._without_spoilt(self._with_whole_draws(cells, store), store)
        if not len(cells["row"]):
            return None, waiting
        if "shoe" in cells:
            cells["new_shoe"] = np.diff(cells["shoe"], prepend=self._shoe_given_out) > 0
            self._shoe_given_out = int(cells["shoe"][-1])
        return self._rounds(cells, store), waiting

    def _seats(self, batch: Batch) -> Column | None:
        """The seats' names: a field of their own, or labels like "Player 2:" in a cell that lists their hands."""
        if self.layout.has("seat"):
            return self._cells.column(batch, "seat")
        if not (self.layout.lists and self.has_cards):
            return None
        hands = self._cells.column(batch, self.rules.dealt_seats[0])
        labels = [found[0] if (found := re.match(f"(?i){SEAT_LABEL}", text)) else "" for text in hands.texts]
        return Column(labels, hands.codes) if any(labels) else None

    def _shoe_numbers(self, shoes: Column, rows: np.ndarray, end: int) -> np.ndarray:
        """By row: its shoe's number. Unlike a mark on a shoe's first row, it holds when rows are joined or left out."""
        is_new = changes(filled_down(shoes, rows))
        is_new[0] = self._last_shoe is None or shoes.cell(rows[0]) not in (self._last_shoe, "")
        numbers = self._shoes + is_new.cumsum()
        self._last_shoe, self._shoes = shoes.cell(rows[end - 1]) or self._last_shoe or "", int(numbers[end - 1])
        return np.asarray(numbers)

    def _readable(self, batch: Batch, store: ListStore) -> Cells:
        """The cells of the rows that can be read. The others are accounted for."""
        cells, good = self._cells.read(batch, store)
        needed = max(at for name in self._cells.fields for at in self._cells.positions[name][:2])
        # Spreadsheets add empty cells to a row, and some writers drop them.
        good &= (batch.filled <= self.table.width) & (batch.filled > 0)
        good &= batch.widths > (needed if self.layout.row != STEP else 0)
        good &= batch.widths >= min(2, self.table.width)
        if self.has_cards and "holder" not in cells and self.layout.row != STEP:
            good &= store.sizes()[cells[self.rules.dealt_seats[0]]] > 0
        elif SUMMARY.search("\n".join(batch.columns[0].texts)):
            good &= np.array([not SUMMARY.match(text) for text in batch.columns[0].texts])[batch.columns[0].codes]
        in_body = batch.lines > self.layout.header_line
        for row in np.flatnonzero(~good & in_body).tolist():
            self.account_for(batch, row)
        if "count" in cells:  # A histogram may list results that never came, and never could.
            good &= cells["count"] > 0
        cells |= {"row": np.arange(len(good)), "line": batch.lines}
        return cells if (good := good & in_body).all() else take(cells, good)

    def account_for(self, batch: Batch, row: int) -> None:
        """Note a row that is no round among the `leftovers`, as a title or as unreadable, unless it is blank."""
        cells, line, width = [cell.strip() for cell in batch.cells(row)], int(batch.lines[row]), self.table.width
        text = " ".join(filter(None, cells))
        if not text.strip("\x1a"):
            return
        is_the_header = self.table.aligner.next_header(line) == line
        if not is_the_header and is_a_header(cells, self.table.header or (), self.rules):
            self._other_headers.append(line)
        if is_the_header or self.table.is_title(cells):
            self.leftovers.titles += 1
            self.leftovers.first_title = self.leftovers.first_title or line
            return
        reason = f"it has {len(cells)} of the {width} columns" if len(cells) != width else ""
        reason = "it does not fit the layout's cut" if reason and self.layout.cut else reason
        reason = reason or self._cells.complaint(batch, row) or "it lacks its cards, stake or result"
        advice = f". {HOW_TO_CALCULATE.removesuffix('.')}" if UNCALCULATED in reason else ""
        self.leftovers.refuse(line, f"{reason}: {text[:60]!r}{advice}")
        if self.layout.leans_on_other_rows:
            self._unreadable_lines.append(line)

    def _balances_to_changes(self, cells: Cells, end: int) -> None:
        """Replace each balance by what its row won or lost. Rows from `end` on are read again with the next batch."""
        if "balance" in cells:
            cells["level"] = cells["balance"][:, 0]  # The balance itself.
        if balances := [cells[name][:, 0] for name in cells.keys() & {"balance", "balance_before"}]:
            cells["has_balance"] = ~np.isnan(sum(balances))
        if {"balance", "balance_before"} <= cells.keys():
            cells["balance"] = cells["balance"][:, :1] - cells.pop("balance_before")[:, :1]
            return
        by_seat = "seat" in cells and not self.layout.shared_balance
        owners = cells["seat"] if by_seat else np.zeros(len(cells["row"]), np.int64)
        for name in cells.keys() & {"balance", "balance_before"}:
            levels, moves = cells[name][:, 0], np.full(len(owners), np.nan)
            order = np.argsort(owners, kind="stable")
            order = order[~np.isnan(levels[order])]
            for rows in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(order) else ():
                owner = int(owners[rows[0]])
                if name == "balance_before":
                    moves[rows[:-1]] = np.diff(levels[rows])
                    continue
                moves[rows] = np.diff(levels[rows], prepend=self._balances.get(owner, np.nan))
                if rows[0] < end:
                    self._balances[owner] = levels[rows[rows < end][-1]]
            cells[name] = moves[:, None]

    def _joined(self, cells: Cells, store: ListStore) -> Cells:
        """The cells with one row for each seat's round, however many rows the log gives it."""
        joiner, layout, player = Joiner(self.rules, self.layout, store), self.layout, self.rules.seats[0]
        cells = joiner.share_house_cards(cells)
        follows = ~cells["new_round"]
        if not follows.any() or (layout.row != STEP and not self.rules.offers(ActionRole.SPLIT)):
            return cells
        if "seat" in cells:
            return joiner.join(cells, follows & ~changes(cells["seat"]))
        is_numbered = layout.has("round") or bool(layout.lists)
        if layout.row == STEP or (layout.row == HAND and is_numbered):
            return joiner.join(cells, follows)
        if not self.has_cards:
            return cells
        is_one_hand = np.array([NEXT_HAND not in cards for cards in store.lists])[cells[player]]
        follows &= ~changes(store.firsts()[cells[player]]) & is_one_hand & np.roll(is_one_hand, 1)
        are_sound = partial(self._are_sound, store=store)
        cells = joiner.join(cells, joiner.splits_by_replay(cells, follows, layout.row == HAND, are_sound))
        return cells | {"new_round": cells["new_round"] | (layout.row == HAND)}

    def _with_whole_draws(self, cells: Cells, store: ListStore) -> Cells:
        """The cells with the cards that were held and the whole final hand, however the log tells of its draw."""
        if not (self.rules.has_draw and self.has_cards):
            return cells
        holds, finals = whole_draws(self.layout, store.lists, cells[PLAYER], cells.get(HELD), cells[FINAL])
        return cells | {HELD: store.add(holds)} | ({FINAL: store.add(finals)} if self.layout.final_is_drawn else {})

    def _are_sound(self, cells: Cells, store: ListStore) -> np.ndarray:
        return np.asarray(self.replayer.examine(self._rounds(cells, store)).fault == SOUND)

    def _without_incomplete(self, batch: Batch, cells: Cells, store: ListStore) -> Cells:
        """The cells without the rounds that lack cards, money or a result. One with no bet needs no money."""
        idle = self._stakes(cells) == 0
        lacking = np.zeros(len(idle), bool)
        if self.layout.money in ("net", "gross"):
            unpaid = np.isnan(cells[self.layout.money]).all(axis=1)
            no_stake = np.isnan(cells["stake"]).all(axis=1) if "stake" in cells else False
            lacking |= (unpaid & ~idle) | (no_stake & (np.nan_to_num(cells[self.layout.money]) != 0).any(axis=1))
        elif self.layout.money:
            unpaid = ~cells["has_balance"]
            lacking |= unpaid & ~idle
        if self.layout.money and "stake" in cells and not self.has_cards:  # A row that says nothing is no round.
            has_winner = cells["winner"].any(axis=1) if "winner" in cells else False
            lacking |= unpaid & np.isnan(cells["stake"]).all(axis=1) & np.logical_not(has_winner)
        if "winner" in cells:
            lacking |= ~cells["winner"].any(axis=1) & ~(idle & bool(self.has_cards or self.layout.money))
        if self.has_cards:
            lacking |= store.sizes()[cells[self.rules.dealt_seats[0]]] == 0
        elif not self.layout.money and "winner" not in cells:
            lacking |= np.any([cells[name] == UNKNOWN for name in cells if name.endswith("_total")], axis=0)
        if not lacking.any():
            return cells
        for row in cells["row"][lacking].tolist():
            self.account_for(batch, row)
        return _without(cells, lacking)

    def _without_spoilt(self, cells: Cells, store: ListStore) -> Cells:
        """The cells without the faulty rounds near an unreadable row, which may hold their cards or their money."""
        if not self._unreadable_lines or not len(cells["row"]):
            return cells
        starts, deal_of = cells["line"][cells["new_round"]], cells["new_round"].cumsum() - 1
        # An unreadable row is of the deal that starts before it or of the next,
        # and a seat's balance links each of those to the deals beside it.
        deals = np.searchsorted(starts, self._unreadable_lines, "right") - 1
        spoilt = np.isin(deal_of, deals[:, None] + np.arange(-1, 3))
        self._unreadable_lines = [
            line for line, deal in zip(self._unreadable_lines, deals.tolist(), strict=True) if deal + 2 >= len(starts)
        ]
        spoilt[spoilt] = ~self._are_sound(take(cells, spoilt), store)
        for line in cells["line"][spoilt].tolist():
            self.leftovers.refuse(line, "it does not replay, perhaps for the lack of an unreadable row near it")
        return _without(cells, spoilt)

    def _stakes(self, cells: Cells) -> np.ndarray:
        """By row: the logged stake, 1 if stakes are not logged, or 0 if there was no bet."""
        stakes = np.ones(len(cells["row"]))
        if "stake" in cells:
            logged = added_up(cells["stake"]) if self.layout.stake_covers == WHOLE_ROUND else cells["stake"][:, 0]
            stakes = np.nan_to_num(logged)
        return np.where(cells["bet"] == NO_BET, 0, stakes) if "bet" in cells else stakes

    def _rounds(self, cells: Cells, store: ListStore) -> Rounds:
        layout, count = self.layout, len(cells["row"])
        stakes, unknown = self._stakes(cells) * layout.first_bet, np.full(count, UNKNOWN, np.int32)
        money = cells[layout.money] if layout.money else np.full((count, 1), np.nan)
        unchecked = np.nan_to_num(cells["other_wager"]).any(axis=1) if "other_wager" in cells else np.zeros(count, bool)
        divisors = np.where((stakes > 0) & ~unchecked, stakes, np.nan)
        if "raises" in cells and "actions" not in cells:
            cells = cells | {"actions": self._raises_as_actions(cells["raises"], stakes, store)}
        cards = [cells.get(seat, np.zeros(count, np.int32)) for seat in self.rules.seats]
        rows = LoggedRows(
            cards=np.column_stack(cards).astype(np.int32, copy=False),
            actions=self._actions(cells, store).astype(np.int32) if "actions" in cells else unknown,
            money=money / divisors[:, None],
            # Money may be rounded to cents, but never by so much as to hide a commission.
            leeway=np.fmin(CENT_ROUNDING / divisors, CENT_ROUNDING) + FLOAT_ERROR,
            results=np.ascontiguousarray(cells.get("winner", np.zeros((count, 1), np.int64))),
            raised=cells["doubled"].astype(np.int32) if "doubled" in cells else unknown,
            hands=cells["hand"].astype(np.int32) if "hand" in cells else unknown,
            lines=cells["line"].astype(np.int64),
        )
        return Rounds(
            lines=cells["line"],
            first_rows=cells["row"],
            lists=store.arrays(),
            rows=rows,
            stakes=stakes,
            amounts={name: added_up(cells[name]) for name in MONEY if name in cells},
            totals=np.column_stack([cells.get(f"{seat}_total", unknown) for seat in self.rules.seats]),
            new_round=np.ascontiguousarray(cells["new_round"]),
            new_shoe=np.ascontiguousarray(cells.get("new_shoe", cells["new_round"])),
            bets=np.maximum(cells["bet"], 0) if "bet" in cells else np.zeros(count, np.int64),
            counts=cells.get("count"),
            balances=cells.get("level"),
            unchecked=np.asarray(unchecked),
        )

    def _raises_as_actions(self, amounts: np.ndarray, stakes: np.ndarray, store: ListStore) -> np.ndarray:
        """By row: its list of actions. Where the rules want a further raise, the player folded."""
        sizes = (np.nan_to_num(amounts) / np.where(stakes > 0, stakes, np.inf)[:, None]).round(2)
        distinct, places = np.unique(sizes, axis=0, return_inverse=True)
        by_size = {round(float(size), 2): name for name, size in self.rules.raises.items()}
        names, columns, lists = action_names(self.rules), len(self._cells.positions["raises"]), []
        for row in distinct.tolist():
            actions = [by_size.get(size, log_words.OTHER_RAISE) for size in row if size]
            has_folded = not actions or (len(actions) < columns and "check" not in names)
            lists.append(tuple(map(names.index, actions + [self.rules.own_name(ActionRole.FOLD)] * has_folded)))
        return np.asarray(store.add(lists)[places.ravel()])

    def _actions(self, cells: Cells, store: ListStore) -> np.ndarray:
        """By row: its list of actions, with insurance put first where a column of its own says that it was taken."""
        lists = cells["actions"].copy()
        if "insurance" in cells and not self.layout.insurance_apart:
            names = map(self.rules.own_name, (ActionRole.INSURANCE, ActionRole.EVEN_MONEY))
            insurance, even_money = map(action_names(self.rules).index, names)
            for row in np.flatnonzero((cells["insurance"] != 0) & (lists != UNKNOWN)).tolist():
                if {insurance, even_money}.isdisjoint(actions := store.lists[lists[row]]):
                    (lists[row],) = store.add([(insurance, *actions)])
        return lists


def _without(cells: Cells, rows: np.ndarray) -> Cells:
    """The cells without these rows. Where a round loses its first row, its next row starts it."""
    return take(cells, ~rows) | {"new_round": changes(cells["new_round"].cumsum()[~rows])}
