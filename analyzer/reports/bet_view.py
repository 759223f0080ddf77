"""A report's parts on each bet and on the whole round. In a workbook their figures follow the payouts.

A figure that is `live` is a formula there. One that no formula gives is `fixed`: a changed payout makes it #N/A.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from analyzer.engines.interface import Extremes, Settlement
from analyzer.output import numbers
from analyzer.output.live import Source, amount_cell, input_cell, live, until_changed
from analyzer.output.numbers import Numeral
from analyzer.output.page import Heading, PageTable, Part, sentences
from analyzer.output.sections import Column, Data, Figure, Listing, Section, csv_rows, joined
from analyzer.output.spelling import capitalised
from analyzer.reports.report import CONFIDENCE, Z_SCORE, Band, BetReport, Sample
from analyzer.rounds.round import Round
from analyzer.rounds.view import round_section, round_title
from analyzer.rules.bet import Paytable
from analyzer.solving.solution import Solution
from analyzer.solving.view import simulated_chances_note
from analyzer.support.numbers import Number

WHOLE_ROUND = "The whole round"
#: Larger numbers are shown with an exponent, so that their columns fit a page.
_LONGEST_COUNT, _LONGEST_ODDS = 10**22, 10**12


def one_in(chance: Number) -> Numeral:
    """A chance above 0 as odds: 1 in 10.51."""
    rounds = float(1 / chance)
    if rounds >= _LONGEST_ODDS:
        return Numeral.of(f"1 in {rounds:.2e}", rounds, '"1 in "0.00E+00')
    places, cell_format = (2, '"1 in "0.00') if rounds < 1000 else (0, '"1 in "#,##0')
    return Numeral.of(f"1 in {rounds:,.{places}f}", rounds, cell_format)


def _name(paid: Settlement, paytable: Paytable) -> str:
    """Two lines are joined by "and". More are listed in the paytable's order, which starts with the hands."""
    is_list = len(paid.parts) > 2
    parts = sorted(paid.parts, key=lambda part: list(paytable).index(part[0])) if is_list else paid.parts
    lines = (line if stake == 1 else f"{line} (stake {stake})" for line, stake in parts)
    return capitalised((", " if is_list else " and ").join(lines) or "nothing staked")


def _share_of_return(solution: Solution, paid: Settlement) -> Number:
    """What one result adds to the return on all money staked, counting the stake that comes back."""
    return paid.frequency * (paid.stake + paid.net) / solution.average_stake


class _Result(NamedTuple):
    """A row of the paytable: a settlement, and the cells that formulas refer to."""

    paid: Settlement
    stake: Numeral
    net: Numeral
    chance: Numeral


class BetTables:
    """One bet's tables. Each figure is made once, so that a workbook's formula can refer to the cell that holds it."""

    def __init__(self, bet: BetReport, in_workbook: bool) -> None:
        self._bet, self._in_workbook = bet, in_workbook
        self.solution = solution = bet.solution
        paytable, settlements = solution.game.bet(solution.bet).paytable, solution.settlements
        self._pays_for_one = solution.game.bet(solution.bet).pays_for_one
        used = {line for paid in settlements for line, _ in paid.parts}
        self._pays = {line: input_cell(pays) for line, pays in paytable.items() if line in used}
        self._issued = [amount_cell(paytable[line]) for line in self._pays]
        #: How many payouts the reader has changed.
        self.changes = live(amount_cell(0), "SUMPRODUCT(--({0}<>{1}))", list(self._pays.values()), self._issued)
        self._stakes = [amount_cell(paid.stake) for paid in settlements]
        self._nets = [self._net(paid) for paid in settlements]
        self._chances = [numbers.decimal(paid.frequency, 8) for paid in settlements]
        self._average_stake = numbers.decimal(solution.average_stake)
        self.ev = live(numbers.signed(solution.ev), "SUMPRODUCT({0},{1})", self._chances, self._nets)
        self.edge = live(numbers.percent(solution.house_edge), "-{0}", self.ev)
        self.rtp = live(numbers.percent(solution.rtp), "1+{0}/{1}", self.ev, self._average_stake)
        self.deviation_in_full = self.deviation(6)

    def _net(self, paid: Settlement) -> Numeral:
        formula = "+".join(f"{{{at}}}*{stake}" for at, (_, stake) in enumerate(paid.parts)) or "0"
        formula += f"-{paid.stake}" if self._pays_for_one else ""
        return live(amount_cell(paid.net, signed=True), formula, *(self._pays[line] for line, _ in paid.parts))

    def fixed(self, figure: Numeral) -> Numeral:
        return until_changed(figure, [self.changes])

    def _of_a_round(self, figure: Numeral, formula: str, *more: Source) -> Numeral:
        """A figure of a round's distribution. In `formula`, {0} is the paytable's chances and {1} its nets.

        With splits the paytable is of hands, and not of rounds, so no formula gives the figure.
        """
        return self.fixed(figure) if self.solution.splits else live(figure, formula, self._chances, self._nets, *more)

    def deviation(self, places: int) -> Numeral:
        figure = numbers.decimal(self.solution.standard_deviation, places)
        return self._of_a_round(figure, "SQRT(SUMPRODUCT({0},({1}-{2})^2))", self.ev)

    def hit_frequency(self, places: int) -> Numeral:
        return self._of_a_round(numbers.percent(self.solution.win, places), "SUMPRODUCT({0},--({1}>0))")

    def section(self) -> Section:
        """All of the bet's own pages. Its JSON and CSV hold only what `solve` does not give."""
        solution, bet = self.solution, self._bet
        payouts = [[line, pays, issued] for (line, pays), issued in zip(self._pays.items(), self._issued, strict=True)]
        title = f"Payouts, {'for' if self._pays_for_one else 'to'} 1: change those in yellow"
        payouts_table = PageTable(["Line", "Pays", "As issued"], payouts, "lr", title)
        the = "As issued, the" if self._in_workbook else "The"
        return joined(
            Heading(solution.title),
            payouts_table if self._in_workbook else None,
            PageTable(["Figure", "Value"], list(self._figures()), "lr"),
            simulated_chances_note(solution),
            f"{the} expected value per initial bet is exactly {solution.ev}" if solution.exact else None,
            self._paytable(),
            self._extremes().under(solution.bet).under("largest"),
            self._simulated(bet.sample).under(solution.bet).under("simulated") if bet.sample else None,
            bet.why_not_simulated,
            self._bands(),
        ).labelled(solution.bet)

    def _figures(self) -> Iterator[list[str]]:
        solution, hits = self.solution, self.hit_frequency(4)
        yield ["House edge, per initial bet", self.edge]
        yield ["House edge, on all money staked", live(numbers.percent(1 - solution.rtp), "1-{0}", self.rtp)]
        yield ["Return, per initial bet", live(numbers.percent(1 + solution.ev), "1+{0}", self.ev)]
        yield ["Return, on all money staked", self.rtp]
        yield ["Average stake, in initial bets", self._average_stake]
        yield ["Standard deviation, in initial bets", self.deviation_in_full]
        yield ["Hit frequency (a net win)", hits]
        if solution.win:
            yield ["Odds of a net win", live(one_in(solution.win), "1/{0}", hits)]
        yield ["Push", self._of_a_round(numbers.percent(solution.push), "SUMPRODUCT({0},--({1}=0))")]
        if self._in_workbook:
            yield ["Payouts changed", self.changes]

    def _combinations(self, frequency: Number) -> str:
        if (deals := self._bet.deals) is None:
            return ""
        count = int(frequency * deals.orders)
        if deals.orders > _LONGEST_COUNT and not self._in_workbook:
            return f"{count:.6e}"
        return numbers.whole(count)

    def _paytable(self) -> Section:
        solution, deals, settlements = self.solution, self._bet.deals, self.solution.settlements
        # The page shows each row's live cells, and JSON gives the exact figures of its settlement.
        results = list(map(_Result, settlements, self._stakes, self._nets, self._chances))

        def column(
            key: str, heading: str, exact: Callable[[Settlement], Number], cell: Callable[[_Result], str]
        ) -> Column[_Result]:
            return Column(
                key, heading, lambda row: row, cell, json=lambda row: numbers.as_json(exact(row.paid)), align="r"
            )

        def comes_back(row: _Result) -> str:
            shown = live(amount_cell(row.paid.stake + row.paid.net), "{0}+{1}", row.stake, row.net)
            return shown if self._pays_for_one else ""

        def part_of_value(row: _Result) -> str:
            return live(numbers.signed(row.paid.frequency * row.paid.net), "{0}*{1}", row.chance, row.net)

        def share(row: _Result) -> str:
            shown = numbers.percent(_share_of_return(solution, row.paid))
            return live(shown, "{0}*({1}+{2})/{3}", row.chance, row.stake, row.net, self._average_stake)

        frequency = "Hands a round" if solution.splits else "Probability"
        listing = Listing[_Result](
            Column("result", "Result", lambda row: _name(row.paid, solution.game.bet(solution.bet).paytable)),
            column("stake", "Stake", lambda paid: paid.stake, lambda row: row.stake if self._in_workbook else ""),
            Column("", "Pays, for 1", lambda row: row, comes_back, align="r"),
            column("net", "Net", lambda paid: paid.net, lambda row: row.net),
            Column("", "Combinations", lambda row: row.paid.frequency, self._combinations, align="r"),
            Column("combinations", None, lambda row: str(row.paid.frequency * deals.orders) if deals else None),
            column("frequency", frequency, lambda paid: paid.frequency, lambda row: row.chance),
            column("one_in", "Odds", lambda paid: 1 / paid.frequency, lambda row: one_in(row.paid.frequency)),
            Column("", "Part of value", lambda row: row, part_of_value, align="r"),
            column("share_of_return", "Share of return", partial(_share_of_return, solution), share),
        )
        table, hands = listing.table(results, "Paytable"), sum(paid.frequency for paid in settlements)
        all_chances = live(numbers.decimal(hands, 8), "SUM({0})", self._chances)
        total = ["Total", "", "", "", self._combinations(hands), all_chances, "", self.ev, self.rtp]
        return joined(
            table._replace(rows=[*table.rows, total]).without_empty_columns(),
            self._combinations_note(),
            {"paytables": {solution.bet: listing.data(results)}},
        )

    def _combinations_note(self) -> str:
        if (deals := self._bet.deals) is None:
            return ""
        is_rounded = deals.orders > _LONGEST_COUNT and not self._in_workbook
        return sentences(
            deals.in_words,
            f"They are rounded here, from {len(str(deals.orders))} digits." if is_rounded else "",
            "A split round counts once for each hand, in the odds too." if self.solution.splits else "",
        )

    def _extremes(self) -> Section:
        """The largest stake, loss and win. With splits, even those of perfect play are only bounds."""
        perfect, any_play, splits = self._bet.extremes, self._bet.extremes_of_any_play, self.solution.splits
        labels = {"loss": "The player's loss", "win": "The house's loss", "stake": "The player's stake"}
        columns = {"Perfect play, at most" if splits else "Perfect play": perfect, "Any play, at most": any_play}
        if perfect == any_play and not splits:
            columns = {"Largest": perfect}
        rows = [
            [label, *(self.fixed(amount_cell(getattr(each, name))) for each in columns.values())]
            for name, label in labels.items()
        ]
        note = "at most" if splits else ""
        return joined(
            PageTable(["In initial bets", *columns], rows, "lr", "The largest in one round"),
            {
                "perfect_play": _extremes_data(perfect, at_most=splits),
                "any_play": _extremes_data(any_play, at_most=True),
            },
            csv_rows(
                *([f"largest_{name}", *numbers.value_cells(most), note] for name, most in perfect._asdict().items())
            ),
        )

    def _simulated(self, sample: Sample) -> Section:
        solution = self.solution
        compared = {
            "Return, per initial bet": (1 + solution.ev, 1 + sample.mean, sample.mean_error),
            "Hit frequency": (solution.win, sample.win, sample.win_error),
        }
        rows = [[label, *(self.fixed(numbers.percent(each)) for each in row)] for label, row in compared.items()]
        title = f"Beside {sample.rounds:,} simulated rounds, from seed {sample.seed}"
        mean = Figure("simulated_mean", "", sample.mean, standard_error=sample.mean_error)
        return joined(
            PageTable(["Figure", "Calculated", "Simulated", "Standard error"], rows, "lr", title),
            {"rounds": sample.rounds, "seed": sample.seed},
            {"mean": mean.data(), "win": numbers.estimated(sample.win, sample.win_error)},
            csv_rows(mean.row()),
        )

    def _bands(self) -> Section:
        header, bands = ["Rounds", "Per initial bet, from", "to", "On all staked, from", "to"], self._bet.bands
        title = f"Observed return, with {CONFIDENCE:.0%} confidence"
        return joined(
            PageTable(header, list(map(self._band, bands)), "r", title),
            {"bands": {self.solution.bet: [band._asdict() for band in bands]}},
        )

    def _band(self, band: Band) -> list[str]:
        """Each end is the return, less or plus z / sqrt(rounds) times the standard deviation of one round's return."""
        row, scale = [numbers.whole(band.rounds)], f"{Z_SCORE!r}/SQRT({band.rounds})"
        for sign, end in zip("-+", band.per_first_bet, strict=True):
            row.append(live(numbers.percent(end, 2), f"1+{{0}}{sign}{scale}*{{1}}", self.ev, self.deviation_in_full))
        for sign, end in zip("-+", band.on_all_staked, strict=True):
            formula = "{2}" + sign + scale + "*SQRT(SUMPRODUCT({0},({1}-{3}*({2}-1))^2))/{4}"
            row.append(self._of_a_round(numbers.percent(end, 2), formula, self.rtp, self._stakes, self._average_stake))
        return row


class RoundTables:
    """The tables of several bets and boxes together. Only the mean is live, since it alone is a sum over the bets."""

    def __init__(self, round_: Round, bets: Mapping[str, BetTables]) -> None:
        self._round = round_
        totals = {name: sum(box[name] for box in round_.boxes) for name in round_.boxes[0]}
        self._changes = [bets[name].changes for name in totals]
        formula = "+".join(f"{{{at}}}*{total}" for at, total in enumerate(totals.values()))
        self.house_win = live(numbers.decimal(-round_.ev), formula, *(bets[name].edge for name in totals))
        self.deviation = until_changed(numbers.decimal(round_.standard_deviation), self._changes)
        self.caveat = " (its variance is simulated)" if round_.simulation and round_.simulation.variance_error else ""

    def section(self, most: Extremes) -> Section:
        simulation = self._round.simulation
        are_bounds = bool(simulation and simulation.standard_errors)
        bound = ", at most" if are_bounds else ""
        rows = [
            ["The house's expected win", self.house_win],
            [f"Its standard deviation{', simulated' if self.caveat else ''}", self.deviation],
            [f"The player's largest loss{bound}", self._fixed(amount_cell(most.loss))],
            [f"The house's largest loss{bound}", self._fixed(amount_cell(most.win))],
            ["The player's largest stake, at most", self._fixed(amount_cell(most.stake))],
        ]
        return joined(
            Heading(WHOLE_ROUND),
            PageTable(["Figure", "Value"], rows, "lr", round_title(self._round)),
            *map(self._with_fixed_cells, round_section(self._round).parts()),
            {"largest_in_round": _extremes_data(most, at_most=are_bounds)},
        )

    def _with_fixed_cells(self, part: Part) -> Part:
        if isinstance(part, PageTable):
            return part._replace(rows=[list(map(self._fixed, row)) for row in part.rows])
        return part

    def _fixed(self, cell: str) -> str:
        return until_changed(cell, self._changes) if isinstance(cell, Numeral) else cell


def _extremes_data(extremes: Extremes, *, at_most: bool) -> Data:
    """`at_most` says that the losses are only bounds."""
    return numbers.each_as_json(extremes._asdict()) | {"at_most": at_most}
