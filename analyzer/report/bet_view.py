"""One bet's part of a report. In a workbook its figures follow its payouts."""

from collections.abc import Iterator, Sequence
from typing import Any

from analyzer.engines.interface import Extremes, Settlement
from analyzer.output import numbers
from analyzer.output.live import Source, amount, entry, live, until_changed
from analyzer.output.numbers import Numeral
from analyzer.output.page import Heading, PageTable, Part
from analyzer.output.spelling import capitalised
from analyzer.report.report import CONFIDENCE, Z_SCORE, Band, BetReport, Sample
from analyzer.solving.solution import Solution
from analyzer.solving.view import BetFigures
from analyzer.support.numbers import Number

_LONGEST_COUNT = 10**22
_LONGEST_ODDS = 10**12


def one_in(chance: Number) -> Numeral:
    """For a chance above 0."""
    rounds = float(1 / chance)
    if rounds >= _LONGEST_ODDS:
        return Numeral.of(f"1 in {rounds:.2e}", rounds, '"1 in "0.00E+00')
    places, cell_format = (2, '"1 in "0.00') if rounds < 1000 else (0, '"1 in "#,##0')
    return Numeral.of(f"1 in {rounds:,.{places}f}", rounds, cell_format)


def _name(paid: Settlement) -> str:
    lines = (line if stake == 1 else f"{line} (stake {stake})" for line, stake in paid.parts)
    return capitalised(" and ".join(lines) or "nothing staked")


def _share(solution: Solution, paid: Settlement) -> Number:
    """Of the return on all money staked, with the stake that comes back."""
    return paid.frequency * (paid.stake + paid.net) / solution.average_stake


class BetTables:
    """Each figure is made once, so that a formula can name it wherever it stands."""

    def __init__(self, bet: BetReport, in_workbook: bool) -> None:
        self._bet, self._in_workbook = bet, in_workbook
        self.solution = solution = bet.solution
        paytable, settlements = solution.game.bet(solution.bet).paytable, solution.settlements
        used = {line for paid in settlements for line, _ in paid.parts}
        self._pays = {line: entry(pays) for line, pays in paytable.items() if line in used}
        self._issued = [amount(paytable[line]) for line in self._pays]
        self.changes = live(amount(0), "SUMPRODUCT(--({0}<>{1}))", list(self._pays.values()), self._issued)
        self._stakes = [amount(paid.stake) for paid in settlements]
        self._nets = [self._net(paid) for paid in settlements]
        self._chances = [numbers.decimal(paid.frequency, 8) for paid in settlements]
        self._average_stake = numbers.decimal(solution.average_stake)
        self.ev = live(numbers.decimal(solution.ev, signed=True), "SUMPRODUCT({0},{1})", self._chances, self._nets)
        self.edge = live(numbers.percent(solution.house_edge), "-{0}", self.ev)
        self.rtp = live(numbers.percent(solution.rtp), "1+{0}/{1}", self.ev, self._average_stake)
        self.deviation_in_full = self.deviation(6)

    def _net(self, paid: Settlement) -> Numeral:
        formula = "+".join(f"{{{at}}}*{stake}" for at, (_, stake) in enumerate(paid.parts)) or "0"
        return live(amount(paid.net, signed=True), formula, *(self._pays[line] for line, _ in paid.parts))

    def fixed(self, figure: Numeral) -> Numeral:
        return until_changed(figure, [self.changes])

    def _of_a_round(self, figure: Numeral, formula: str, *more: Source) -> Numeral:
        """{0} is the chances and {1} the nets. With splits those are of hands, and do not give a round's spread."""
        return self.fixed(figure) if self.solution.splits else live(figure, formula, self._chances, self._nets, *more)

    def deviation(self, places: int) -> Numeral:
        figure = numbers.decimal(self.solution.standard_deviation, places)
        return self._of_a_round(figure, "SQRT(SUMPRODUCT({0},({1}-{2})^2))", self.ev)

    def hit_frequency(self, places: int) -> Numeral:
        return self._of_a_round(numbers.percent(self.solution.win, places), "SUMPRODUCT({0},--({1}>0))")

    def parts(self) -> Iterator[Part]:
        solution = self.solution
        yield Heading(solution.title)
        if self._in_workbook:
            rows = [[line, pays, issued] for (line, pays), issued in zip(self._pays.items(), self._issued, strict=True)]
            yield PageTable(["Line", "Pays", "As issued"], rows, "lr", "Payouts, to 1: change those in yellow")
        yield PageTable(["Figure", "Value"], list(self._figures()), "lr")
        yield from BetFigures(solution, in_full=True).notes()
        if solution.exact:
            the = "As issued, the" if self._in_workbook else "The"
            yield f"{the} expected value per initial bet is exactly {solution.ev}"
        yield from self._paytable()
        yield from self._extremes()
        if self._bet.sample:
            yield self._simulated(self._bet.sample)
        yield self._bet.why_not_simulated
        header = ["Rounds", "Per initial bet, from", "to", "On all staked, from", "to"]
        bands = [self._band(band) for band in self._bet.bands]
        yield PageTable(header, bands, "r", f"Observed return, with {CONFIDENCE:.0%} confidence")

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

    def _paytable(self) -> Iterator[Part]:
        solution, deals, settlements = self.solution, self._bet.deals, self.solution.settlements
        rows: list[Sequence[str]] = []
        for paid, stake, net, chance in zip(settlements, self._stakes, self._nets, self._chances, strict=True):
            gain = live(numbers.decimal(paid.frequency * paid.net, signed=True), "{0}*{1}", chance, net)
            share = numbers.percent(_share(solution, paid))
            share = live(share, "{0}*({1}+{2})/{3}", chance, stake, net, self._average_stake)
            counted = [self._combinations(paid.frequency), chance, one_in(paid.frequency)]
            rows.append([_name(paid), stake if self._in_workbook else "", net, *counted, gain, share])
        hands = sum(paid.frequency for paid in settlements)
        total = live(numbers.decimal(hands, 8), "SUM({0})", self._chances)
        rows.append(["Total", "", "", self._combinations(hands), total, "", self.ev, self.rtp])
        frequency = "Hands a round" if solution.splits else "Probability"
        header = ["Result", "Stake", "Net", "Combinations", frequency, "Odds", "Part of value", "Share of return"]
        yield PageTable(header, rows, "lr", "Paytable").without_empty_columns()
        if deals:
            note = f"Combinations are ordered deals of the shoe's first {deals.cards} cards."
            if deals.orders > _LONGEST_COUNT and not self._in_workbook:
                note += f" They are rounded here, from {len(str(deals.orders))} digits."
            if solution.splits:
                note += " A split round counts once for each hand, in the odds too."
            yield note

    def _extremes(self) -> Iterator[Part]:
        perfect, any_play = self._bet.extremes, self._bet.extremes_of_any_play
        labels = {"loss": "The player's loss", "win": "The house's loss", "stake": "The player's stake"}
        rows = [
            [label, *(self.fixed(amount(getattr(each, name))) for each in (perfect, any_play))]
            for name, label in labels.items()
        ]
        header = [
            "In initial bets",
            "Perfect play, at most" if self.solution.splits else "Perfect play",
            "Any play, at most",
        ]
        if perfect == any_play and not self.solution.splits:
            header, rows = ["In initial bets", "Largest"], [row[:2] for row in rows]
        yield PageTable(header, rows, "lr", "The largest in one round")

    def _simulated(self, sample: Sample) -> PageTable:
        solution = self.solution
        rows = [
            ["Return, per initial bet", *map(numbers.percent, (1 + solution.ev, 1 + sample.mean, sample.mean_error))],
            ["Hit frequency", *map(numbers.percent, (solution.win, sample.win, sample.win_error))],
        ]
        shown = [[label, *(self.fixed(each) for each in row if isinstance(each, Numeral))] for label, *row in rows]
        title = f"Beside {sample.rounds:,} simulated rounds, from seed {sample.seed}"
        return PageTable(["Figure", "Calculated", "Simulated", "Standard error"], shown, "lr", title)

    def _band(self, band: Band) -> list[str]:
        row, reach = [numbers.whole(band.rounds)], f"{Z_SCORE!r}/SQRT({band.rounds})"
        for sign, end in zip("-+", band.per_first_bet, strict=True):
            row.append(live(numbers.percent(end, 2), f"1+{{0}}{sign}{reach}*{{1}}", self.ev, self.deviation_in_full))
        for sign, end in zip("-+", band.on_all_staked, strict=True):
            formula = "{2}" + sign + reach + "*SQRT(SUMPRODUCT({0},({1}-{3}*({2}-1))^2))/{4}"
            row.append(self._of_a_round(numbers.percent(end, 2), formula, self.rtp, self._stakes, self._average_stake))
        return row


def paytable_data(bet: BetReport) -> list[dict[str, Any]]:
    return [
        {
            "result": _name(paid),
            "combinations": str(paid.frequency * bet.deals.orders) if bet.deals else None,
            **{name: numbers.as_json(getattr(paid, name)) for name in ("stake", "net", "frequency")},
            "one_in": numbers.as_json(1 / paid.frequency),
            "share_of_return": numbers.as_json(_share(bet.solution, paid)),
        }
        for paid in bet.solution.settlements
    ]


def extremes_data(extremes: Extremes, *, at_most: bool) -> dict[str, Any]:
    """`at_most` says that the losses are bounds."""
    return {**{name: numbers.as_json(most) for name, most in extremes._asdict().items()}, "at_most": at_most}


def sample_data(sample: Sample) -> dict[str, Any]:
    return {
        "rounds": sample.rounds,
        "seed": sample.seed,
        "mean": numbers.estimated(sample.mean, sample.mean_error),
        "win": numbers.estimated(sample.win, sample.win_error),
    }
