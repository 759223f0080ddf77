"""Verifying a log whose stakes the user has given, in which each row may have several bets on the same cards.

Each bet is verified as any one bet is, from a log of its own: the same rows, with that bet's money alone. Since a log
may come through a pipe, its rows are first copied to a temporary file.
"""

import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.dealing import HAND_SEPARATOR
from analyzer.rules.roles import PLAYER, ActionRole
from analyzer.rules.stakes import Staked
from analyzer.simulation.logs import bet_column
from analyzer.solving.question import Question
from analyzer.support.errors import LogError, argument, plain_name
from analyzer.support.files.batches import filled_width
from analyzer.support.files.records import Row
from analyzer.support.files.rows import BATCH, Source
from analyzer.verification.findings import (
    CONSISTENT,
    DEALING,
    FAIL,
    INCONCLUSIVE,
    PAYOUT,
    Fault,
    Verification,
    by_kind,
    verdict_of,
)
from analyzer.verification.inference.amounts import with_notation
from analyzer.verification.inference.heading import bare_layout
from analyzer.verification.logs.cells import Memos
from analyzer.verification.logs.hints import is_bookkeeping
from analyzer.verification.logs.layout import CENT_ROUNDING, MONEY, LogLayout, columns_argument
from analyzer.verification.logs.table import LogTable
from analyzer.verification.logs.values import HAND_BREAK

#: Verifies the log of one bet, given that log, the bet's name and the columns that are known.
VerifyBet = Callable[[Source, str, Mapping[str, object]], Verification]
#: By field: its columns in one bet's log, counted from 1.
_Columns = Mapping[str, list[int]]


def verify_staked(
    question: Question, staked: Staked, source: Source, columns: Mapping[str, object], verify_bet: VerifyBet
) -> Verification:
    """Verify each of the staked bets, and join the results. `columns` are those that the user named."""
    rules = question.engine().replay.rules
    layout = bare_layout(rules, source)
    table = LogTable(source, layout)
    table.require_rows()
    money = _MoneyColumns(rules, table, staked, columns)
    with TemporaryFile() as copy:
        rows = money.rewritten(row for row in table.rows() if row.line > layout.header_line)
        while some := list(islice(rows, BATCH)):
            pickle.dump(some, copy)
        logs = _BetLogs(source, layout.header_line, copy, money, staked.bets, verify_bet)
        results = [logs.verify(0, {})]
        # Every bet is on the cards that the first one found.
        seats = {name: at for name, at in _columns_read(results[0], money.header(0)).items() if name in rules.seats}
        may_list_splits = rules.offers(ActionRole.SPLIT) and len(seats.get(PLAYER, ())) == 1
        for bet in range(1, len(staked.bets)):
            # A bet on the first two cards needs to know which of a resplit's hands had them. The first two hands are
            # tried. Programs list them in other orders too, so if that fails, those rows stay unread.
            cuts_resplits = may_list_splits and not question.engine(staked.bets[bet]).replay.rules.sees_whole_round
            result = logs.verify(bet, seats, cuts_resplits=cuts_resplits)
            results.append(logs.verify(bet, seats) if cuts_resplits and result.verdict == FAIL else result)
    return _together(dict(zip(staked.bets, results, strict=True)), money)


@dataclass(frozen=True)
class _BetLogs:
    """Makes each bet's own log from the copy of the rows. A bet is given by its place in `bets`."""

    source: Source
    header_line: int
    copy: IO[bytes]
    money: "_MoneyColumns"
    bets: Sequence[str]
    verify_bet: VerifyBet

    def verify(self, bet: int, seats: _Columns, *, cuts_resplits: bool = False) -> Verification:
        """`seats` are the columns of cards, where those are known. With `cuts_resplits`, a split keeps two hands."""
        result = self._verify(bet, seats, cuts_resplits, knows_stake=True)
        if self.money.may_hide_stakes(bet, result):
            with suppress(LogError):  # The stakes may vary, in a column under a name of the log's own.
                other = self._verify(bet, seats, cuts_resplits, knows_stake=False)
                if other.layout and other.layout.has("stake") and _faults_in(other) < _faults_in(result):
                    return other
        return result

    def _verify(self, bet: int, seats: _Columns, cuts_resplits: bool, *, knows_stake: bool) -> Verification:
        header, body = self.money.header(bet), self._rows(bet)
        if cuts_resplits:
            body = (_with_two_hands(row, seats[PLAYER][0] - 1) for row in body)
        rows: Iterator[Row] = chain([Row(self.header_line, header)], body)
        # Any other money, such as a balance, is that of all the bets.
        known: dict[str, list[int]] = {name: [] for name in MONEY if len(self.bets) > 1}
        known |= {**self.money.other_fields, **seats, "stake": [len(header) - 1], "net": [len(header)]}
        known["other_wager"] = []  # This net is the bet's own, so no other column may excuse it.
        if not knows_stake:  # The stake's column is dropped, and the net takes its place.
            rows = (Row(line, [*cells[:-2], cells[-1]]) for line, cells in rows)
            known["net"] = known.pop("stake")
        return self.verify_bet(self.source.with_rows(rows), self.bets[bet], known)

    def _rows(self, bet: int) -> Iterator[Row]:
        """Each row's cells that are not money, and then this bet's stake and net."""
        end = self.copy.seek(0, os.SEEK_END)
        self.copy.seek(0)
        while self.copy.tell() < end:
            yield from (Row(line, [*cells, *money[bet]]) for line, cells, money in pickle.load(self.copy))


def _faults_in(result: Verification) -> int:
    return sum(fault.count for fault in result.faults)


def _columns_read(result: Verification, header: list[str]) -> dict[str, list[int]]:
    """By field: the columns, from 1, that it was read from in the log of one bet, which has this header."""
    fields = result.layout.fields if result.layout else {}
    return {
        name: [place if isinstance(place, int) else header.index(place) + 1 for place in places]
        for name, places in fields.items()
        if places
    }


def _with_two_hands(row: Row, player: int) -> Row:
    """The row with only the first two hands of a resplit. `player` is the position of its cards."""
    if len(hands := HAND_BREAK.split(row.cells[player])) > 2:
        row.cells[player] = HAND_SEPARATOR.join(hands[:2])
    return row


class _MoneyColumns:
    """Where each bet's stake and net are, and those of the whole row."""

    def __init__(self, rules: BetRules, table: LogTable, staked: Staked, columns: Mapping[str, object]) -> None:
        self._table, self._staked = table, staked
        self._named = {plain_name(field): place for field, place in columns.items()}
        self._total, total_stake = self._find("net"), self._find("stake")
        self._nets = [self._find(bet_column(bet, "net")) for bet in staked.bets]
        self._stakes = [self._find(bet_column(bet, "stake")) for bet in staked.bets]
        if self._nets == [None]:  # With one bet, the row's money is that bet's.
            self._nets, self._stakes, self._total = [self._total], [total_stake], None
        for bet, at in zip(staked.bets, self._nets, strict=True):
            if at is None:
                name = bet_column(bet, "net") if len(staked.bets) > 1 else "net"
                raise LogError(
                    f"{table.name} has no column {name!r}, and each bet needs its own net. "
                    f"Name it with {columns_argument({name: 'NAME'})}."
                )
        self._round, self._boxes = self._find("round"), [list(map(float, box.values())) for box in staked.boxes]
        #: Whether a row's stakes are known only from its place in its round.
        self._needs_box = None in self._stakes and any(box != self._boxes[0] for box in self._boxes)
        if self._needs_box and self._round is None:
            raise LogError(
                f"{table.name} has neither each bet's stake nor a column 'round', so it does not say which box a row "
                f"is. Name one with {columns_argument({'round': 'NAME'})}."
            )
        taken = {self._total, *self._nets, *self._stakes, None if None in self._stakes else total_stake}
        #: The columns that every bet's log keeps; and by field that the user named, its places among those.
        self.others = [at for at in range(table.width) if at not in taken]
        self.other_fields = {
            field: self._among_others(place) for field, place in columns.items() if not self._is_money(field)
        }
        cells = (list(filter(str.strip, table.cells_at(at))) for at in taken if at is not None)
        self._amounts = Memos(rules).of("net", with_notation(LogLayout({}), cells))
        #: The rows whose total is not the sum of their bets' nets.
        self.wrong_totals: Fault | None = None

    @property
    def note(self) -> str:
        """A sentence on which columns were taken for the money."""
        pairs = zip(self._staked.bets, self._nets, strict=True)
        nets = (f"{bet} from {self._table.title(at or 0)}" for bet, at in pairs)
        total = "" if self._total is None else f" {self._table.title(self._total)} is checked to be their sum."
        rest = f"What follows is said of {self._staked.bets[0]}, unless it names another bet."
        return f"Each bet is verified by its own net: {'; '.join(nets)}.{total} {rest}"

    def may_hide_stakes(self, bet: int, result: Verification) -> bool:
        """Whether a bet's faults could come from the stakes given, and an unread column could hold its true ones."""
        if self._stakes[bet] is not None or all(fault.kind == DEALING for fault in result.faults):
            return False
        read = {place for places in _columns_read(result, self.header(bet)).values() for place in places}
        return any(self._holds_numbers(at) for place, at in enumerate(self.others, 1) if place not in read)

    def header(self, bet: int) -> list[str]:
        """The header of one bet's log, which ends with its stake and its net."""
        stake, net = self._stakes[bet], self._nets[bet] or 0
        stake_name = "the stakes given" if stake is None else self._table.name_at(stake)
        return [*map(self._table.name_at, self.others), stake_name, self._table.name_at(net)]

    def rewritten(self, rows: Iterator[Row]) -> Iterator[tuple[int, list[str], list[tuple[str, str]]]]:
        """For each row: its line, its cells that are not money, and by bet its stake and net. It checks the total."""
        place, last_round = 0, None
        width = self._table.width
        for line, logged in rows:
            cells = logged + [""] * (width - len(logged))
            # A row that is too long stays so, and is then counted as unreadable.
            others = [cells[at] for at in self.others] + cells[width : filled_width(cells)]
            nets = [cells[at or 0] for at in self._nets]
            if not any(nets):
                yield line, others, [("", "")] * len(nets)
                continue
            if self._table.aligner.next_header(line) == line:  # The header again.
                yield line, others, [(stake, net) for *_, stake, net in map(self.header, range(len(nets)))]
                continue
            if self._needs_box:
                number = cells[self._round or 0]
                place, last_round = place + 1 if number == last_round else 0, number
            money = list(zip(self._stakes_of_row(line, cells, place), nets, strict=True))
            if self._total is not None and filled_width(cells) <= width <= len(logged):
                self._check_total(line, cells, money)
            yield line, others, money

    def _find(self, field: str) -> int | None:
        """The position of the column that the user named for this field, or else of that with the field's name."""
        if (named := self._named.get(plain_name(field))) is not None:
            return self._table.position(place) if (place := str(named).strip()) else None
        names = [plain_name(name) for name in self._table.header or ()]
        return names.index(plain_name(field)) if plain_name(field) in names else None

    def _is_money(self, field: str) -> bool:
        own = (bet_column(bet, name) for bet in self._staked.bets for name in ("stake", "net"))
        return plain_name(field) in map(plain_name, ("stake", "net", *own))

    def _among_others(self, places: object) -> list[int]:
        """Where columns that the user named are in a bet's log, from 1, once the money has been taken out."""
        positions = self._table.positions(places)
        if not set(positions) <= set(self.others):
            raise LogError(f"{self._table.name} has money in {places!r}, which cannot be another field too.")
        return [self.others.index(at) + 1 for at in positions]

    def _stakes_of_row(self, line: int, cells: Sequence[str], place: int) -> list[str]:
        """By bet: the row's logged stake, or else that which the user gave for the box in this `place`."""
        if place >= len(self._boxes):
            where = self._table.source.sheets.place(line)
            raise LogError(
                f"The row at {where} is seat {place + 1} of its round. Give {argument('stakes')} one for each."
            )
        told = self._boxes[place]
        return [f"{usual:.15g}" if at is None else cells[at] for at, usual in zip(self._stakes, told, strict=True)]

    def _check_total(self, line: int, cells: list[str], money: Sequence[tuple[str, str]]) -> None:
        """Count the row in `wrong_totals` unless its total is the sum of its bets' nets.

        A bet that was not made needs no net. One that cannot be read is left to its own bet's log.
        """
        nets, total = [net for stake, net in money if net.strip() or self._amount(stake)], cells[self._total or 0]
        amounts, logged = [amount for amount in map(self._amount, nets) if amount is not None], self._amount(total)
        leeway = CENT_ROUNDING * (len(nets) + 1) + 1e-12 * sum(map(abs, amounts))
        if len(amounts) < len(nets) or (logged is not None and abs(logged - sum(amounts)) <= leeway):
            return
        if self._table.is_title(cells):
            return
        message = f"The row's net is {total!r}. It should be {sum(amounts):+g}, the sum of its bets' nets."
        fault = self.wrong_totals or Fault(PAYOUT, 0, line, message)
        self.wrong_totals = fault._replace(count=fault.count + 1)

    def _amount(self, text: str) -> float | None:
        """A cell's amount, with a split's hands added up. None if it has none."""
        amounts = self._amounts.listed(text)
        return sum(amounts) if amounts else None

    def _holds_numbers(self, at: int) -> bool:
        cells = self._table.cells_at(at)
        return any(map(str.isdecimal, "".join(cells))) and not is_bookkeeping(self._table.name_at(at), cells)


def _together(results: Mapping[str, Verification], money: _MoneyColumns) -> Verification:
    """One result from those of the bets. What it says of the play and of the mean is the leading bet's."""
    first, *others = results.values()
    causes = [
        cause._replace(message=f"The bet {bet}: {cause.message}")
        for bet, result in results.items()
        for fault in result.faults
        for cause in fault.details
    ]
    faults = by_kind([*causes, money.wrong_totals] if money.wrong_totals else causes)
    is_sure = all(result.verdict == CONSISTENT for result in results.values())
    later_checks = (
        check._replace(name=f"{check.name} ({bet})") for bet in list(results)[1:] for check in results[bet].checks
    )
    least_read = max(results.values(), key=lambda result: result.unreadable)
    return replace(
        first,
        verdict=verdict_of(faults, is_sure),
        faults=tuple(faults),
        false_alarm_rate=sum(result.false_alarm_rate for result in results.values()),
        checks=() if faults and faults[0].first_line else (*first.checks, *later_checks),
        power=next((each.power for each in results.values() if each.verdict == INCONCLUSIVE), first.power),
        reading=(money.note, *first.reading),
        fits=tuple(dict.fromkeys(fit for result in results.values() for fit in result.fits)),
        unreadable=least_read.unreadable,
        unreadable_lines=least_read.unreadable_lines,
        replayed=all(result.replayed for result in results.values()),
        checked=tuple(
            name for name in first.checked if name == "actions" or all(name in each.checked for each in others)
        ),
        doubts=tuple(dict.fromkeys(doubt for result in results.values() for doubt in result.doubts)),
        layout=None,
    )
