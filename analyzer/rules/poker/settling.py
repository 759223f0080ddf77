"""The paytable that a poker sheet comes to, and the lines of it on which a round is settled."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from analyzer.rules.poker.hands import Line
from analyzer.rules.poker.sheet import Fold, Payout, Pays, PokerSheet, Wager, lines_of
from analyzer.rules.roles import LineRole
from analyzer.rules.steps import Pay
from analyzer.support.errors import plain_name

#: By wager: the antes on it.
Stakes = tuple[Fraction | int, ...]
#: Some hands, each with the name of its line in the bet's paytable.
Table = dict[Line, str]
#: Gives the line of a table that the player's hand is paid on, or None.
Reader = Callable[[Table], str | None]
WIN, TIE, LOSS = "win", "push", "lose"
FOLD = LineRole.FOLD.named("fold")


class Result(NamedTuple):
    """How the player's hand compares with the dealer's."""

    comparison: str
    dealer_qualifies: bool


RESULTS = tuple(Result(comparison, qualifies) for qualifies in (True, False) for comparison in (WIN, TIE, LOSS))


class WagerLines(NamedTuple):
    """The paytable's lines for one wager. With no dealer's hand, `loses` is the only one besides `pays`."""

    pays: Table
    bad_beat: Table
    wins: str
    pushes: str
    loses: str


class Settling:
    """A hand's line has the hand's name. Where two tables name one hand, the later has its wager's name before it."""

    def __init__(self, sheet: PokerSheet) -> None:
        self.sheet = sheet
        self.paytable: dict[str, Payout] = {}
        self._plain_names: set[str] = {FOLD}
        tables = [self._table(wager.name, wager.pays) for wager in sheet.wagers]
        self.bonus = self._table("bonus", sheet.bonus)
        self.wagers = list(map(self._wager_lines, sheet.wagers, tables))
        if any(isinstance(action, Fold) for street in sheet.streets for action in street.actions):
            self.paytable[FOLD] = self._loss

    @property
    def lines(self) -> list[Line]:
        """Every hand that some table names."""
        tables = [*(table for wager in self.wagers for table in (wager.pays, wager.bad_beat)), self.bonus]
        return list(dict.fromkeys(line for table in tables for line in table))

    def folded(self, stakes: Stakes) -> Pay:
        return Pay(FOLD, sum(stakes))

    def pay(self, stakes: Stakes, line_of: Reader, result: Result | None) -> Pay:
        """The settlement of a hand that did not fold. `result` is None if there is no dealer's hand."""
        parts = [
            (self._line(wager, lines, line_of, result), stake)
            for wager, lines, stake in zip(self.sheet.wagers, self.wagers, stakes, strict=True)
            if stake
        ]
        bonus = line_of(self.bonus)
        return Pay.of([*parts, (bonus, 1)], free=1) if bonus else Pay.of(parts)

    def _line(self, wager: Wager, lines: WagerLines, line_of: Reader, result: Result | None) -> str:
        paid = line_of(lines.pays)
        if result is None:
            return paid or lines.loses
        if paid and wager.win_or_lose:
            return paid
        comparison = self.sheet.ties if result.comparison == TIE else result.comparison
        if not result.dealer_qualifies and wager.unqualified != "plays":
            comparison = WIN if wager.unqualified == "wins" else TIE
        if comparison == WIN:
            return paid or lines.wins
        return lines.pushes if comparison == TIE else line_of(lines.bad_beat) or lines.loses

    @property
    def _loss(self) -> int:
        return 0 if self.sheet.machine else -1

    def _wager_lines(self, wager: Wager, pays: Table) -> WagerLines:
        if not self.sheet.has_showdown:
            return WagerLines(pays, {}, "", "", self._add(wager.name, "nothing", self._loss))
        name = wager.name
        return WagerLines(
            pays,
            {line: self._add(name, f"bad beat {line.name}", payout) for line, payout in lines_of(wager.bad_beat)},
            self._add(name, f"{name} wins with less" if pays else f"{name} wins", wager.wins),
            self._add(name, f"{name} pushes", 0),
            self._add(name, f"{name} loses", -1),
        )

    def _table(self, owner: str, pays: Pays) -> Table:
        return {line: self._add(owner, line.name, payout) for line, payout in lines_of(pays)}

    def _add(self, owner: str, name: str, payout: Payout) -> str:
        """Put a line in the paytable, and give the name that it has there."""
        while (plain := plain_name(name)) in self._plain_names:
            name = f"{owner} {name}"
        self._plain_names.add(plain)
        self.paytable[name] = payout
        return name
