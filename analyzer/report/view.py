"""The output of `report`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from analyzer import __version__
from analyzer.charts.view import chart_parts, chart_view
from analyzer.games.view import open_points_note, options_table
from analyzer.output import numbers
from analyzer.output.about import (
    floats_note,
    rules_line,
    table_title,
)
from analyzer.output.live import entry, live, until_changed
from analyzer.output.numbers import Numeral
from analyzer.output.page import Heading, Items, Page, PageTable, Part, View
from analyzer.output.spelling import capitalised
from analyzer.report.bet_view import BetTables, extremes_data, paytable_data, sample_data
from analyzer.report.report import DECKS, Pace, Reading, Report
from analyzer.report.round_view import WHOLE_ROUND, RoundTables
from analyzer.rules.game import ALL_BETS, own_words
from analyzer.rules.wording import rule_phrase, rules_in_words
from analyzer.solving.solution import Solution
from analyzer.solving.view import SolveOutput
from analyzer.support.errors import argument, counted
from analyzer.teaching.dealer_view import dealer_tables, rows_data

METHOD = (
    "Every order in which the cards can fall in one round from the stated shoe is counted, with the player taking "
    "the action of greatest expected value given the cards that he has seen. Probabilities and values are whole-number "
    "ratios, rounded only for print. Standard deviations are square roots of exact variances. The bands use the normal "
    "approximation and suppose that every round is dealt from that shoe; for a bet with rare large payouts they are "
    "rough at a few thousand rounds."
)
SIMULATION = (
    "The simulation deals shuffled cards by the same rules and strategy, from a fresh shoe each round. It checks the "
    "counting, and no calculated figure of a bet comes from it."
)
DIGEST = "The digest covers the rules in words, the options, every paytable, the shoe, and a game's own file."
LIVE = (
    "Each bet's sheet starts with its payouts. Change one, and the figures follow, with the strategy kept as it is: "
    "perfect play for the new payouts may return more. A figure that cannot follow turns to #N/A. The rules in words, "
    "the digest and the strategy's sheet stay as issued."
)
#: By name: the bets that a report holds.
Bets = Mapping[str, BetTables]


def report_view(report: Report) -> View:
    solved = SolveOutput(
        {name: bet.solution for name, bet in report.bets.items()}, report.left_out, report.round, distribution=True
    ).view()
    return View(
        page=partial(_page, report, in_workbook=False),
        data=lambda: solved.data() | _more_data(report),
        rows=lambda: [*solved.rows(), *_more_rows(report)],
        workbook=partial(_page, report, in_workbook=True),
    )


def _page(report: Report, *, in_workbook: bool) -> Page:
    bets = {name: BetTables(bet, in_workbook) for name, bet in report.bets.items()}
    issue = [f"{name.capitalize()}: {text}" for name, text in report.imprint._asdict().items() if text]
    varied = rules_line(report.game) if own_words(report.game) else ""
    parts: list[Part] = [Items([*issue, f"SHA-256 of the rules: {report.digest}"]), varied, _summary(bets)]
    if any(bet.solution.resplits for bet in bets.values()):
        parts.append("The hit frequency is not exact, since rounds that can be resplit are simulated.")
    parts += [*report.left_out.values(), _not_covered(report), *_plays(report, bets)]
    round_ = RoundTables(report.round, bets) if report.round else None
    if report.pace:
        parts += _hourly(report, report.pace, bets, round_)
    parts += [LIVE if in_workbook else "", *_rules(report, bets)]
    for bet in bets.values():
        parts += bet.parts()
    if round_ and report.extremes_of_round:
        parts += round_.parts(report.extremes_of_round)
    if report.dealer:
        parts += [Heading("The house's final hands"), *dealer_tables(report.dealer)]
    parts += [*_method(report), Heading("Strategy", one_sheet=True), *chart_parts(report.chart)]
    # The chart is printed on a sheet of its own, which must not pass for that of the game that a variant extends.
    parts.append(varied)
    return Page(f"{table_title(report.game, report.shoe)}: mathematical report", parts)


def _not_covered(report: Report) -> str:
    titles = [
        bet.title for bet in report.game.chosen_bets(ALL_BETS) if bet.name not in {*report.bets, *report.left_out}
    ]
    every_bet = argument('bet="all"', "--bet all")
    return f"Not covered: {', '.join(titles)}. {every_bet} reports on every bet." if titles else ""


def _summary(bets: Bets) -> PageTable:
    rows = [[bet.solution.title, bet.edge, bet.rtp, bet.deviation(4), bet.hit_frequency(2)] for bet in bets.values()]
    header = ["Bet", "Edge per initial bet", "Return on all staked", "Standard deviation", "Hit frequency"]
    return PageTable(header, rows, "lr")


def _fixed(bets: Bets, name: str, *figures: Numeral) -> list[Numeral]:
    """Figures of a bet that hold only for its payouts as they were issued."""
    return [until_changed(figure, [bets[name].changes] if name in bets else []) for figure in figures]


def _strategies(report: Report) -> dict[str, Solution]:
    if report.poor_play is None:
        return {}
    return {"perfect": report.chart.optimal, "chart": report.chart.solution, "poor": report.poor_play.solution}


def _plays(report: Report, bets: Bets) -> Iterator[Part]:
    if report.poor_play is None:
        return
    labels = {"perfect": "Perfect play", "chart": "This report's chart", "poor": "A poor strategy"}
    rows = [
        [labels[name], *_fixed(bets, each.bet, *map(numbers.percent, (each.house_edge, 1 + each.ev, each.rtp)))]
        for name, each in _strategies(report).items()
    ]
    header = ["Strategy", "Edge per initial bet", "Return per initial bet", "Return on all staked"]
    yield PageTable(header, rows, "lr", f"{report.chart.optimal.title}, by how it is played")
    yield f"The poor strategy: {report.poor_play.in_words}"


def _hourly(report: Report, pace: Pace, bets: Bets, round_: RoundTables | None) -> Iterator[Part]:
    rounds, rows = entry(pace.rounds_per_hour), []
    given = [["Rounds an hour", rounds]]
    if pace.average_bet is not None:
        given.append(["Average initial bet", stake := entry(pace.average_bet)])
        for name, win in report.hourly_wins.items():
            bet = bets[name]
            spread = math.sqrt(pace.rounds_per_hour) * pace.average_bet * bet.solution.standard_deviation
            expected = live(numbers.decimal(win, 2), "{0}*{1}*{2}", rounds, stake, bet.edge)
            deviation = live(numbers.decimal(spread, 2), "SQRT({0})*{1}*{2}", rounds, stake, bet.deviation_in_full)
            rows.append([bet.solution.title, expected, deviation])
    if round_ and (of_round := report.hourly_win_of_round) is not None:
        spread = math.sqrt(pace.rounds_per_hour) * round_.deviation.value
        expected = live(numbers.decimal(of_round, 2), "{0}*{1}", rounds, round_.house_win)
        deviation = live(numbers.decimal(spread, 2), "SQRT({0})*{1}", rounds, round_.deviation)
        rows.append([f"{WHOLE_ROUND}{round_.caveat}", expected, deviation])
    yield PageTable(["Given", "Value"], given, "lr", "The house's win an hour, from one player")
    yield PageTable(["Against perfect play", "Expected win, in money", "Standard deviation"], rows, "lr")


def _rules(report: Report, bets: Bets) -> Iterator[Part]:
    game = report.game
    yield Heading("Rules")
    if not game.describe():
        yield "The game's own code gives no rules in words."
    yield Items(rules_in_words(game), numbered=True)
    yield Items([f"{bet.title}: {bet.meaning}." for bet in map(game.bet, report.bets) if bet.meaning])
    if game.options():
        yield options_table(game)
    yield open_points_note(game)
    if report.other_readings:
        rows = [_reading_row(report, reading, bets) for reading in report.other_readings]
        header = ["Reading", "Bet", "House edge", "Change in points", "Note"]
        yield PageTable(header, rows, "llrrl", "Other readings of the open points").without_empty_columns()


def _reading_row(report: Report, reading: Reading, bets: Bets) -> list[str]:
    is_decks = reading.rule == DECKS
    phrase = (
        counted(int(str(reading.value)), "deck") if is_decks else rule_phrase(report.game, reading.rule, reading.value)
    )
    named = [capitalised(phrase), report.game.bet(reading.bet).title]
    if reading.ev is None:
        return [*named, "", "", "the shoe cannot serve it"]
    change = numbers.decimal(100 * (reading.our_ev - reading.ev), 4, signed=True)
    return [*named, *_fixed(bets, reading.bet, numbers.percent(-reading.ev), change), ""]


def _method(report: Report) -> Iterator[Part]:
    yield Heading("Method")
    yield floats_note(report.chart.exact, report.chart.run_out_bound) or METHOD
    yield from dict.fromkeys(note for bet in report.bets.values() for note in bet.solution.assumptions)
    if any(bet.sample for bet in report.bets.values()):
        yield SIMULATION
    yield f"{DIGEST} Calculated by analyzer {__version__}."


def _more_data(report: Report) -> dict[str, Any]:
    bets, simulation = report.bets.items(), report.round.simulation if report.round else None
    is_simulated = bool(simulation and simulation.standard_errors)
    strategies: dict[str, dict[str, Any]] = {
        name: {"ev": numbers.as_json(each.ev), "rtp": numbers.as_json(each.rtp)}
        for name, each in _strategies(report).items()
    }
    if report.poor_play:
        strategies["poor"]["description"] = report.poor_play.in_words
    return {
        **{name: text or None for name, text in report.imprint._asdict().items()},
        "digest": report.digest,
        "description": rules_in_words(report.game),
        "other_readings": [
            {"rule": each.rule, "value": each.value, "bet": each.bet, "ev": numbers.json_or_null(each.ev)}
            for each in report.other_readings
        ],
        "paytables": {name: paytable_data(bet) for name, bet in bets},
        "largest": {
            name: {
                "perfect_play": extremes_data(bet.extremes, at_most=bet.solution.splits),
                "any_play": extremes_data(bet.extremes_of_any_play, at_most=True),
            }
            for name, bet in bets
        },
        "largest_in_round": report.extremes_of_round and extremes_data(report.extremes_of_round, at_most=is_simulated),
        "strategies": strategies,
        "simulated": {name: sample_data(bet.sample) for name, bet in bets if bet.sample},
        "hourly": report.pace and _hourly_data(report, report.pace),
        "bands": {name: [band._asdict() for band in bet.bands] for name, bet in bets},
        "blocks": chart_view(report.chart).data()["blocks"],
        "dealer": report.dealer and {"rows": rows_data(report.dealer)},
        "version": __version__,
    }


def _hourly_data(report: Report, pace: Pace) -> dict[str, Any]:
    given = {name: numbers.json_or_null(value) for name, value in pace._asdict().items()}
    bets = {name: numbers.as_json(win) for name, win in report.hourly_wins.items()}
    return given | {"bets": bets, "round": numbers.json_or_null(report.hourly_win_of_round)}


def _more_rows(report: Report) -> Iterator[Sequence[object]]:
    """In the columns of `solve`: bet, figure, value, fraction and note."""
    for name, bet in report.bets.items():
        note = "at most" if bet.solution.splits else ""
        for figure, most in bet.extremes._asdict().items():
            yield [name, f"largest_{figure}", *numbers.value_cells(most), note]
        if bet.sample:
            note = numbers.error_note(bet.sample.mean_error)
            yield [name, "simulated_mean", *numbers.value_cells(bet.sample.mean), note]
    for name, each in _strategies(report).items():
        yield [each.bet, f"ev_{name}", *numbers.value_cells(each.ev), ""]
    for name, win in report.hourly_wins.items():
        yield [name, "house_win_an_hour", *numbers.value_cells(win), ""]
    if report.hourly_win_of_round is not None:
        yield ["round", "house_win_an_hour", *numbers.value_cells(report.hourly_win_of_round), ""]
    for name, text in (report.imprint._asdict() | {"digest": report.digest}).items():
        if text:
            yield ["", name, "", "", text]
