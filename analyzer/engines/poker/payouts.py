"""What a round is paid, from the player's pattern and how his hand compares with the dealer's."""

from collections.abc import Iterable
from functools import partial

from analyzer.engines.poker.betting import End
from analyzer.engines.poker.scoring import Scoring
from analyzer.rules.bet import Bet
from analyzer.rules.poker.settling import Result, Settling, Table
from analyzer.rules.steps import Pay


class Payouts:
    def __init__(self, bet: Bet, settling: Settling, scoring: Scoring) -> None:
        self._bet, self._settling = bet, settling
        self._bits = {line: scoring.bit(line) for line in settling.lines}
        self._precedence = scoring.precedence

    def line(self, pattern: int, table: Table) -> str | None:
        """The line of a table that a hand is paid on: its highest or, on a machine, the one that pays most."""
        made = sorted((line for line in table if pattern & self._bits[line]), key=self._precedence.__getitem__)
        names = [table[line] for line in made]
        if self._settling.sheet.machine:
            return max(names, key=self._bet.paytable.__getitem__, default=None)
        return names[0] if names else None

    def pay(self, end: End, pattern: int, result: Result | None) -> Pay:
        if end.has_folded:
            return self._settling.folded(end.stakes)
        return self._settling.pay(end.stakes, partial(self.line, pattern), result)

    def by_outcome(self, end: End, patterns: Iterable[int], results: Iterable[Result | None]) -> list[Pay]:
        """For each pattern in turn, and each result."""
        return [self.pay(end, pattern, result) for pattern in patterns for result in results]
