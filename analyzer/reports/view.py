"""The output of `report`."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from analyzer import __version__
from analyzer.charts.view import chart_parts, strategy_data
from analyzer.games.view import open_points_note, options_table
from analyzer.output import numbers
from analyzer.output.about import floats_note, rules_line, table_title
from analyzer.output.live import input_cell, live, until_changed
from analyzer.output.numbers import Numeral
from analyzer.output.page import Heading, Items, Page, PageTable, Part, View
from analyzer.output.sections import Figure, Section, csv_rows, joined
from analyzer.output.spelling import capitalised
from analyzer.reports.bet_view import WHOLE_ROUND, BetTables, RoundTables
from analyzer.reports.report import DECKS, Reading, Report
from analyzer.rounds.view import round_section
from analyzer.rules.bet import ALL_BETS
from analyzer.rules.game import own_words
from analyzer.rules.wording import rule_phrase, rules_in_words
from analyzer.solving.solution import Solutions
from analyzer.solving.view import solutions_view
from analyzer.support.errors import argument, counted
from analyzer.teaching.dealer_view import dealer_data, dealer_tables

METHOD = (
    "Every way in which the cards can fall in one round from the stated shoe is counted, with the player taking "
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
    "the digest and any chart stay as issued."
)
#: The tables of each bet in the report, by the bet's name.
Bets = Mapping[str, BetTables]


def report_view(report: Report) -> View:
    title = f"{table_title(report.game, report.shoe)}: mathematical report"

    def workbook() -> Page:
        return _whole_report(report, in_workbook=True).view(title).page()

    return _whole_report(report, in_workbook=False).view(title, workbook=workbook)


def _whole_report(report: Report, *, in_workbook: bool) -> Section:
    bets = {name: BetTables(bet, in_workbook) for name, bet in report.bets.items()}
    round_ = RoundTables(report.round, bets) if report.round else None
    imprint, strategies, hourly = _imprint(report), _strategies(report, bets), _hourly(report, bets, round_)
    solved, each_bet = _as_solve_gives(report), joined(*(bet.section() for bet in bets.values()))
    has_resplits = any(bet.solution.resplits for bet in bets.values())
    variant = rules_line(report.game) if own_words(report.game) else ""
    whole = joined(
        solved,
        imprint,
        variant,
        _summary(bets),
        "The hit frequency is not exact, since rounds that can be resplit are simulated." if has_resplits else None,
        *report.left_out.values(),
        _not_covered(report),
        strategies,
        hourly,
        LIVE if in_workbook else None,
        _rules(report, bets),
        {"simulated": {}, "largest_in_round": None},  # Unless the sections below have them.
        each_bet,
        round_.section(report.extremes_of_round) if round_ and report.extremes_of_round else None,
        joined(Heading("The house's final hands"), *dealer_tables(report.dealer)) if report.dealer else None,
        {"dealer": report.dealer and dealer_data(report.dealer)},
        *_method(report),
        _strategy(report, variant),
        {"version": __version__},
    )
    # The page opens with what is said of the whole table, and CSV ends with it.
    return replace(whole, rows=joined(solved, each_bet, strategies, hourly, imprint).rows)


def _strategy(report: Report, variant: str) -> Section:
    """The chart is printed on a sheet of its own, which must not pass for that of the game that a variant extends."""
    printed = Section(lambda: chart_parts(report.chart), lambda: strategy_data(report.chart))
    return joined(Heading("Strategy", one_sheet=True), printed, variant)


def _as_solve_gives(report: Report) -> Section:
    """A report's JSON and CSV start as those of `solve --distribution`, whose columns the rest of its CSV keeps."""
    solutions = Solutions({name: bet.solution for name, bet in report.bets.items()}, dict(report.left_out))
    view = solutions_view(solutions, [round_section(report.round)] if report.round else [], distribution=True)
    return Section(data=view.data, rows=view.rows)


def _imprint(report: Report) -> Section:
    """Who issued the report and when, and the digest of its rules."""
    imprint = report.imprint._asdict()
    given = {name: text for name, text in imprint.items() if text}
    lines = [f"{name.capitalize()}: {text}" for name, text in given.items()]
    return joined(
        Items([*lines, f"SHA-256 of the rules: {report.digest}"]),
        {name: given.get(name) for name in imprint} | {"digest": report.digest},
        csv_rows(*(["", name, "", "", text] for name, text in (given | {"digest": report.digest}).items())),
    )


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


def _strategies(report: Report, bets: Bets) -> Section:
    """The default bet under perfect play, the chart and a poor strategy, if it has decisions."""
    if (poor := report.poor_play) is None:
        return joined({"strategies": {}})
    plays = {
        "perfect": ("Perfect play", report.chart.optimal),
        "chart": ("This report's chart", report.chart.solution),
        "poor": ("A poor strategy", poor.solution),
    }
    rows, for_programs = [], []
    for name, (label, played) in plays.items():
        figures = map(numbers.percent, (played.house_edge, 1 + played.ev, played.rtp))
        rows.append([label, *_fixed(bets, played.bet, *figures)])
        row = Figure(f"ev_{name}", "", played.ev).row()
        for_programs.append(
            joined({name: numbers.each_as_json({"ev": played.ev, "rtp": played.rtp})}, csv_rows([played.bet, *row]))
        )
    header = ["Strategy", "Edge per initial bet", "Return per initial bet", "Return on all staked"]
    return joined(
        PageTable(header, rows, "lr", f"{report.chart.optimal.title}, by how it is played"),
        *for_programs,
        f"The poor strategy: {poor.in_words}",
        {"poor": {"description": poor.in_words}},
    ).under("strategies")


def _hourly(report: Report, bets: Bets, round_: RoundTables | None) -> Section:
    """The house's win an hour, on each bet and on the whole round."""
    if (pace := report.pace) is None:
        return joined({"hourly": None})
    rounds, rows, wins = input_cell(pace.rounds_per_hour), [], list(report.hourly_wins.items())
    given, root_of_rounds = [["Rounds an hour", rounds]], math.sqrt(pace.rounds_per_hour)
    if pace.average_bet is not None:
        given.append(["Average initial bet", stake := input_cell(pace.average_bet)])
        for name, win in wins:
            bet = bets[name]
            expected = live(numbers.decimal(win, 2), "{0}*{1}*{2}", rounds, stake, bet.edge)
            deviation = numbers.decimal(root_of_rounds * pace.average_bet * bet.solution.standard_deviation, 2)
            deviation = live(deviation, "SQRT({0})*{1}*{2}", rounds, stake, bet.deviation_in_full)
            rows.append([bet.solution.title, expected, deviation])
    if round_ and (win_of_round := report.hourly_win_of_round) is not None:
        expected = live(numbers.decimal(win_of_round, 2), "{0}*{1}", rounds, round_.house_win)
        deviation = numbers.decimal(root_of_rounds * round_.deviation.value, 2)
        deviation = live(deviation, "SQRT({0})*{1}", rounds, round_.deviation)
        rows.append([f"{WHOLE_ROUND}{round_.caveat}", expected, deviation])
        wins.append(("round", win_of_round))
    return joined(
        PageTable(["Given", "Value"], given, "lr", "The house's win an hour, from one player"),
        numbers.each_as_json(pace._asdict()),
        PageTable(["Against perfect play", "Expected win, in money", "Standard deviation"], rows, "lr"),
        {"bets": numbers.each_as_json(report.hourly_wins), "round": numbers.json_or_null(report.hourly_win_of_round)},
        csv_rows(*([name, *Figure("house_win_an_hour", "", win).row()] for name, win in wins)),
    ).under("hourly")


def _rules(report: Report, bets: Bets) -> Section:
    """The rules in words, and what each other reading of an open point would change."""
    game, readings, description = report.game, report.other_readings, rules_in_words(report.game)
    header = ["Reading", "Bet", "House edge", "Change in points", "Note"]
    rows = [_reading_row(report, reading, bets) for reading in readings]
    entries = [
        {"rule": each.rule, "value": each.value, "bet": each.bet, "ev": numbers.json_or_null(each.ev)}
        for each in readings
    ]
    return joined(
        Heading("Rules"),
        None if game.describe() else "The game's own code gives no rules in words.",
        Items(description, numbered=True),
        Items([f"{bet.title}: {bet.meaning}." for bet in map(game.bet, report.bets) if bet.meaning]),
        options_table(game) if game.options() else None,
        open_points_note(game),
        PageTable(header, rows, "llrrl", "Other readings of the open points").without_empty_columns() if rows else None,
        {"description": description, "other_readings": entries},
    )


def _reading_row(report: Report, reading: Reading, bets: Bets) -> list[str]:
    is_decks = reading.rule == DECKS
    phrase = (
        counted(int(str(reading.value)), "deck") if is_decks else rule_phrase(report.game, reading.rule, reading.value)
    )
    named = [capitalised(phrase), report.game.bet(reading.bet).title]
    if reading.ev is None:
        return [*named, "", "", "the shoe cannot serve it"]
    change = numbers.points(reading.our_ev - reading.ev, 4, signed=True)
    return [*named, *_fixed(bets, reading.bet, numbers.percent(-reading.ev), change), ""]


def _method(report: Report) -> Iterator[Part]:
    yield Heading("Method")
    yield floats_note(report.chart.exact, report.chart.run_out_bound) or METHOD
    yield from dict.fromkeys(note for bet in report.bets.values() for note in bet.solution.assumptions)
    if any(bet.sample for bet in report.bets.values()):
        yield SIMULATION
    yield f"{DIGEST} Calculated by analyzer {__version__}."
