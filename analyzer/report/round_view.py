"""A report's part on several bets and boxes together."""

from collections.abc import Iterator, Mapping

from analyzer.engines.interface import Extremes
from analyzer.output import numbers
from analyzer.output.live import amount, live, until_changed
from analyzer.output.numbers import Numeral
from analyzer.output.page import Heading, PageTable, Part
from analyzer.report.bet_view import BetTables
from analyzer.rounds.round import Round
from analyzer.rounds.view import round_parts, round_title

WHOLE_ROUND = "The whole round"


class RoundTables:
    """In a workbook only the mean follows the payouts, since it alone is a sum over the bets."""

    def __init__(self, round_: Round, bets: Mapping[str, BetTables]) -> None:
        self._round = round_
        totals = {name: sum(box[name] for box in round_.boxes) for name in round_.boxes[0]}
        self._changes = [bets[name].changes for name in totals]
        formula = "+".join(f"{{{at}}}*{total}" for at, total in enumerate(totals.values()))
        self.house_win = live(numbers.decimal(-round_.ev), formula, *(bets[name].edge for name in totals))
        self.deviation = until_changed(numbers.decimal(round_.standard_deviation), self._changes)
        self.caveat = " (its spread is simulated)" if round_.simulation and round_.simulation.variance_error else ""

    def parts(self, most: Extremes) -> Iterator[Part]:
        simulation = self._round.simulation
        bound = ", at most" if simulation and simulation.standard_errors else ""
        rows = [
            ["The house's expected win", self.house_win],
            [f"Its standard deviation{', simulated' if self.caveat else ''}", self.deviation],
            [f"The player's largest loss{bound}", self._fixed(amount(most.loss))],
            [f"The house's largest loss{bound}", self._fixed(amount(most.win))],
            ["The player's largest stake, at most", self._fixed(amount(most.stake))],
        ]
        yield Heading(WHOLE_ROUND)
        yield PageTable(["Figure", "Value"], rows, "lr", round_title(self._round))
        for part in round_parts(self._round, fractions=False):
            if isinstance(part, PageTable):
                yield part._replace(rows=[list(map(self._fixed, row)) for row in part.rows])
            else:
                yield part

    def _fixed(self, cell: str) -> str:
        return until_changed(cell, self._changes) if isinstance(cell, Numeral) else cell
