"""What of a log was checked, what was not, and what keeps it from passing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analyzer.engines.bet_rules import HELD
from analyzer.engines.kernels.logged import SOUND, Replayed
from analyzer.support.errors import counted, first_few
from analyzer.support.files.workbooks import HOW_TO_CALCULATE, UNCALCULATED, Sheets
from analyzer.verification.cardless import UNLESS_SPLIT
from analyzer.verification.logs.describing import unread_columns
from analyzer.verification.logs.layout import FLOAT_ERROR, HAND, columns_argument
from analyzer.verification.logs.table import LogTable
from analyzer.verification.replaying import Replayer, Rounds
from analyzer.verification.thresholds import RARELY

_COLUMNS_NAMED = 5
#: A change of balance is the difference of two amounts that may each be rounded to cents.
_TWO_ROUNDINGS = 0.011


@dataclass
class _RowCount:
    """How many rows had some property, and the line of the first."""

    sheets: Sheets
    count: int = 0
    first_line: int = 0

    def add(self, lines: np.ndarray) -> None:
        if len(lines):
            self.count, self.first_line = self.count + len(lines), self.first_line or int(lines[0])

    def __str__(self) -> str:
        return f"{counted(self.count, 'row')} from {self.sheets.place(self.first_line)}"


class Coverage:
    """Counts, batch by batch, the rows that could be checked only in part."""

    def __init__(self, table: LogTable, replayer: Replayer) -> None:
        self._table, self._replayer, self._rules, self._layout = table, replayer, replayer.rules, replayer.layout
        self._has_cards = self._layout.has_cards(self._rules)
        self._rows, self._sheets = 0, table.source.sheets
        self._other_wagers, self._other_bets, self._unless_split = (_RowCount(self._sheets) for _ in range(3))
        #: By field of money other than the one that is replayed: the rows where it disagrees.
        self._disagreements: dict[str, _RowCount] = {}
        #: Without cards or money, a split's hands leave its round's winner unknown.
        self.has_splits_apart = self._layout.row == HAND and not self._has_cards

    def add(self, rounds: Rounds, found: Replayed) -> None:
        """Count a batch. A row that is UNLESS_SPLIT is counted here, and made sound in `found`."""
        self._rows += len(rounds.lines)
        unless_split = found.fault == UNLESS_SPLIT
        found.fault[unless_split] = SOUND
        self._unless_split.add(rounds.lines[unless_split])
        self._other_wagers.add(rounds.lines[rounds.unchecked])
        for bet in rounds.other_bets:
            if not self._replayer.can_check(bet):
                self._other_bets.add(rounds.lines[rounds.bets == bet])
        for name in rounds.amounts.keys() - {self._layout.money}:
            wrong = disagreeing(name, rounds, found, self._layout.opening_balance)
            self._disagreements.setdefault(name, _RowCount(self._sheets)).add(rounds.lines[wrong])

    def checked(self) -> tuple[str, ...]:
        """What was held against the rules, for `Verification.checked`."""
        layout = self._layout
        has_totals = all(layout.has(f"{seat}_total") for seat in self._rules.seats)
        checked = {
            "cards": self._has_cards,
            "actions": self._has_cards and any(map(layout.has, ("actions", "raises", HELD))),
            "hands": self._has_cards and layout.has("hand"),
            "winners": layout.has("winner") or (has_totals and not self._has_cards),
            "payouts": layout.money is not None and self._other_wagers.count + self._other_bets.count < self._rows,
        }
        return tuple(name for name, was in checked.items() if was)

    def unchecked(self, tests_stakes: bool) -> Iterator[str]:
        """The columns and rows that could hold results and were not checked. They do not keep the log from passing."""
        yield from map(self._table.title, unread_columns(self._rules, self._table, self._layout, only_telling=True))
        if self._layout.has("stake") and not tests_stakes:
            yield self._titles("stake")
        if self._unless_split.count:
            yield f"results that only a split would fit to their totals ({self._unless_split})"
        if self._other_bets.count:
            yield f"the money of other bets ({self._other_bets})"

    def doubts(self) -> Iterator[str]:
        """The reasons for which the log cannot pass, though it has no fault."""
        unread = unread_columns(self._rules, self._table, self._layout)
        for at in sorted(set(map(self._table.position, self._layout.doubtful)).intersection(unread)):
            not_understood = f"was not understood (name its field with {columns_argument()})"
            yield f"{self._table.title(at)} could hold the money or the play, and {not_understood}"
        if self._other_wagers.count:
            yield f"the money is mixed with that of {self._titles('other_wager')} in {self._other_wagers}"
        for name, tally in sorted(self._disagreements.items()):
            if tally.count:
                yield f"{self._titles(name)} does not follow the rounds' money in {tally}"
        if self._unless_split.count > RARELY * self._rows:
            yield f"the result does not follow from the totals in {self._unless_split}, too many for splits"
        if formulas := list(self._sheets.uncalculated()):
            where = first_few(formulas, _COLUMNS_NAMED, " and more")
            yield f"there is {UNCALCULATED} in {where}. {HOW_TO_CALCULATE.removesuffix('.')}"

    def _titles(self, name: str) -> str:
        """The names of a field's columns."""
        return self._table.titles(self._layout.fields[name])


def amounts_due(name: str, rounds: Rounds, found: Replayed) -> np.ndarray:
    """By row: what this field of money should hold, or for a balance its change."""
    return np.asarray((found.net + found.staked if name == "gross" else found.net) * rounds.stakes / found.stake)


def disagreeing(name: str, rounds: Rounds, found: Replayed, opening_balance: float | None) -> np.ndarray:
    """By row: whether this field of money differs from what a sound round paid."""
    initial_bets, expected = rounds.stakes / found.stake, amounts_due(name, rounds, found)
    wrong = np.abs(rounds.amounts[name] - expected) > _TWO_ROUNDINGS + FLOAT_ERROR * initial_bets
    if name == "balance" and rounds.balances is not None and opening_balance is not None:
        wrong &= ~(np.abs(rounds.balances - opening_balance - expected) <= _TWO_ROUNDINGS)
    return np.asarray(wrong & (found.fault == SOUND) & ~rounds.unchecked)
