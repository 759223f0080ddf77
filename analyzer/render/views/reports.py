"""The output of `report`."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from analyzer.render import numbers
from analyzer.render.page import Heading, Items, Page, PageTable, Part, View, table_title
from analyzer.render.views.charts import chart_parts, chart_view
from analyzer.render.views.games import changed_payouts, open_points_note, options_table
from analyzer.render.views.solutions import FLOATS, BetFigures, SolveOutput
from analyzer.rules.options import format_rule
from analyzer.solver.solution import Settlement, Solution
from analyzer.solver.weighing import Number
from analyzer.studies.report import CONFIDENCE, BetReport, Deals, Reading, Report

METHOD = (
    "Every order in which the cards can fall in one round from the stated shoe is counted, with the player taking "
    "the action of greatest expected value given the cards that he has seen. Probabilities and values are whole-number "
    "ratios, rounded only for print. Standard deviations are square roots of exact variances. The bands use the normal "
    "approximation and suppose that every round is dealt from that shoe; for a bet with rare large payouts they are "
    "rough at a few thousand rounds."
)
_LONGEST_COUNT = 10**22


def report_view(report: Report) -> View:
    solved = SolveOutput(
        {name: bet.solution for name, bet in report.bets.items()}, report.left_out, distribution=True
    ).view()
    return View(lambda: _page(report), lambda: solved.data() | _more_data(report), solved.rows)


def _page(report: Report) -> Page:
    game = report.game
    summary = [
        [
            each.title,
            numbers.percent(each.house_edge),
            numbers.percent(each.rtp),
            numbers.decimal(each.standard_deviation, 4),
            numbers.percent(each.win, 2),
        ]
        for each in (bet.solution for bet in report.bets.values())
    ]
    header = ["Bet", "Edge per first bet", "Return on all staked", "Standard deviation", "Hit frequency"]
    parts: list[Part] = [PageTable(header, summary, "lr"), *report.left_out.values(), *_rules(report)]
    for bet in report.bets.values():
        parts += _bet(bet)
    parts += [Heading("Strategy"), *chart_parts(report.chart), Heading("Method")]
    parts.append(METHOD if report.chart.exact else FLOATS)
    parts += dict.fromkeys(note for bet in report.bets.values() for note in bet.solution.assumptions)
    parts.append(f"Calculated by analyzer {version('analyzer')}.")
    return Page(f"{table_title(game, report.shoe)}: mathematical report", parts)


def _rules(report: Report) -> Iterator[Part]:
    game, ev = report.game, report.chart.optimal_ev
    yield Heading("Rules")
    yield Items(game.describe(), numbered=True)
    yield Items([f"{bet.title}: {bet.meaning}." for bet in map(game.bet, report.bets) if bet.meaning])
    yield changed_payouts(game)
    if game.options():
        yield options_table(game)
    yield open_points_note(game)
    if report.other_readings:
        rows = [_reading_row(reading, ev) for reading in report.other_readings]
        yield PageTable(["Reading", "House edge", "Change in points"], rows, "lr", "Other readings of the open points")


def _reading_row(reading: Reading, our_ev: Number) -> list[str]:
    rule = f"{reading.rule}={format_rule(reading.value)}"
    if reading.ev is None:
        return [rule, "the shoe runs out", ""]
    return [rule, numbers.percent(-reading.ev), numbers.decimal(100 * (our_ev - reading.ev), 4, signed=True)]


def _name(paid: Settlement) -> str:
    name = " and ".join(line if stake == 1 else f"{line} (stake {stake})" for line, stake in paid.parts)
    return name[:1].upper() + name[1:]


def _share(solution: Solution, paid: Settlement) -> Number:
    """Of the return on all money staked, with the stake that comes back."""
    return paid.frequency * (paid.stake + paid.net) / solution.average_stake


def _bet(bet: BetReport) -> Iterator[Part]:
    solution, figures = bet.solution, BetFigures(bet.solution, in_full=True)
    yield Heading(solution.title)
    rows: list[list[str]] = [
        ["House edge, per first bet", numbers.percent(solution.house_edge)],
        ["House edge, on all money staked", numbers.percent(1 - solution.rtp)],
        ["Return, per first bet", numbers.percent(1 + solution.ev)],
        ["Return, on all money staked", numbers.percent(solution.rtp)],
        ["Average stake, in first bets", numbers.decimal(solution.average_stake)],
        ["Standard deviation, in first bets", numbers.decimal(solution.standard_deviation)],
        ["Hit frequency (a net win)", numbers.percent(solution.win)],
        ["Push", numbers.percent(solution.push)],
    ]
    yield PageTable(["Figure", "Value"], rows, "lr")
    yield from figures.notes()
    if solution.exact:
        yield f"The expected value per first bet is exactly {solution.ev}"
    yield from _paytable(bet)
    bands = [
        [numbers.whole(band.rounds), *(numbers.percent(end, 2) for end in (*band.per_first_bet, *band.on_all_staked))]
        for band in bet.bands
    ]
    header = ["Rounds", "Per first bet, from", "to", "On all staked, from", "to"]
    yield PageTable(header, bands, "r", f"Observed return, with {CONFIDENCE:.0%} confidence")


def _combinations(frequency: Number, deals: Deals | None) -> str:
    if deals is None:
        return ""
    count = int(frequency * deals.orders)
    if deals.orders > _LONGEST_COUNT:
        return numbers.Figure.of(f"{count:.6e}", count, "0.000000E+00")
    return numbers.whole(count)


def _paytable(bet: BetReport) -> Iterator[Part]:
    solution, deals = bet.solution, bet.deals

    def figures(frequency: Number, gain: Number, share: Number) -> list[str]:
        rounded = [numbers.decimal(frequency, 8), numbers.decimal(gain, signed=True), numbers.percent(share)]
        return [_combinations(frequency, deals), *rounded]

    rows = [
        [
            _name(paid),
            numbers.amount(paid.net, signed=True),
            *figures(paid.frequency, gain=paid.frequency * paid.net, share=_share(solution, paid)),
        ]
        for paid in solution.settlements
    ]
    hands = sum(paid.frequency for paid in solution.settlements)
    rows.append(["Total", "", *figures(hands, gain=solution.ev, share=solution.rtp)])
    frequency = "Hands a round" if solution.splits else "Probability"
    header = ["Result", "Net", "Combinations", frequency, "Part of value", "Share of return"]
    yield PageTable(header, rows, "lr", "Paytable").without_empty_columns()
    if deals:
        note = f"Combinations are ordered deals of the shoe's first {deals.cards} cards."
        if deals.orders > _LONGEST_COUNT:
            note += f" They are rounded here, from {len(str(deals.orders))} digits."
        if solution.splits:
            note += " A split round counts once for each hand."
        yield note


def _more_data(report: Report) -> dict[str, Any]:
    def paytable(bet: BetReport) -> list[dict[str, Any]]:
        return [
            {
                "result": _name(paid),
                "combinations": str(paid.frequency * bet.deals.orders) if bet.deals else None,
                **{name: numbers.as_json(getattr(paid, name)) for name in ("stake", "net", "frequency")},
                "share_of_return": numbers.as_json(_share(bet.solution, paid)),
            }
            for paid in bet.solution.settlements
        ]

    return {
        "description": list(report.game.describe()),
        "other_readings": [
            {"rule": rule, "value": value, "ev": None if ev is None else numbers.as_json(ev)}
            for rule, value, ev in report.other_readings
        ],
        "paytables": {name: paytable(bet) for name, bet in report.bets.items()},
        "bands": {name: [band._asdict() for band in bet.bands] for name, bet in report.bets.items()},
        "blocks": chart_view(report.chart).data()["blocks"],
        "version": version("analyzer"),
    }
