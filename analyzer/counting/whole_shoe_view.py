"""The output of `count` over whole shoes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from analyzer.cards.counting import tags_text
from analyzer.counting.rating import CARDS_FOR_EFFICIENCY
from analyzer.counting.whole_shoe import ShoeBet, WholeShoe
from analyzer.output import numbers
from analyzer.output.about import counting_data, counting_note, preamble, ramp_data, rules_line, table_title, tags_data
from analyzer.output.formats.plots import plot
from analyzer.output.page import PageTable, Part, Picture, View, as_pictures, sentences
from analyzer.output.palette import GAIN, INK, LOSS
from analyzer.output.sections import Data, Row, Section, joined
from analyzer.output.spelling import printable, with_tens
from analyzer.simulation.winnings_view import (
    LEAST_CHANCE_SHOWN,
    WINNINGS_NOTE,
    seat_in_words,
    seats_note,
    true_count_data,
    true_count_table,
    winnings_section,
)
from analyzer.solving.view import splits_note
from analyzer.strategies.ramp import Ramp
from analyzer.support.errors import argument

_BETS_IN_A_TABLE = 3


def whole_shoe_view(shoes: WholeShoe) -> View:
    title = f"{table_title(shoes.game, shoes.shoe)}, {numbers.share(shoes.penetration)} dealt"
    panels = [*(partial(_draw_values, shoes, bet) for bet in shoes.bets.values()), partial(_draw_frequencies, shoes)]
    draw = partial(plot, title, panels)
    dealing, first = shoes.dealing, next(iter(shoes.bets.values())).solution
    return joined(
        preamble(shoes.game, shoes.shoe),
        counting_data(shoes.counting),
        {
            "penetration": float(shoes.penetration),
            "seats": shoes.seats,
            "simulated_rounds": dealing.rounds,
            "rounds_in_a_shoe": dealing.rounds_in_a_shoe,
            "by_results": dealing.by_results,
            "share_by_results": dealing.share_by_results,
        },
        f"Estimates for {seat_in_words(shoes.seats)}, by the {shoes.counting.name} before each round. "
        "Values are per initial bet.",
        _by_count_section(shoes),
        {"ramp": ramp_data(shoes.ramp.flat, shoes.ramp.steps)},
        winnings_section(shoes.winnings, f"{first.title}, betting {shoes.ramp}").under("whole_shoe"),
        {"whole_shoe": {"ruin": shoes.ruin, "bankroll": numbers.json_or_null(shoes.bankroll)}},
        sentences(_spread_note(shoes), _bankroll_note(shoes), WINNINGS_NOTE),
        _when_ahead_table(shoes),
        {"bets": {name: _bet_data(bet, dealing.rounds_in_a_shoe) for name, bet in shoes.bets.items()}},
        _rating_section(shoes),
        _suggestions_table(shoes) if shoes.level else None,
        Picture("Each bet's value, and how often each count occurs", draw),
        sentences(counting_note(shoes.counting), *_method(shoes)),
        *shoes.left_out.values(),
        {"splits": first.split_method, "left_out": dict(shoes.left_out)},
        rules_line(shoes.game),
    ).view(title, special=as_pictures(draw))


def _by_count_section(shoes: WholeShoe) -> Section:
    """Each bet's value at each count. The page has columns for each bet, and CSV a row for each bet and count."""
    bets, by_name = list(shoes.bets.values()), {name: bet.by_true_count for name, bet in shoes.bets.items()}

    def tables() -> Iterator[Part]:
        for start in range(0, len(bets), _BETS_IN_A_TABLE):
            some = {bet.solution.title: bet.by_true_count for bet in bets[start : start + _BETS_IN_A_TABLE]}
            yield true_count_table(shoes.counting, some, None if start else shoes.ramp)

    def rows() -> Iterator[Row]:
        yield ["true_count", "probability", "bet", "ev", "standard_error", "variance"]
        for name, rounds in by_name.items():
            for count, share, row in zip(
                rounds.counts.tolist(), rounds.frequencies.tolist(), rounds.rows(), strict=True
            ):
                yield [count, share, name, row.ev, row.standard_error, row.variance]

    return Section(tables, lambda: {"rows": true_count_data(by_name, shoes.ramp)}, rows)


def _spread_note(shoes: WholeShoe) -> str:
    if shoes.spread is None:
        return ""
    least, most = map(numbers.amount, shoes.spread)
    if shoes.winnings.win_per_100 > 0:
        return f"Of all ramps of whole bets from {least} to {most}, this has the highest SCORE."
    return f"No ramp from {least} to {most} wins, and this loses the least."


def _bankroll_note(shoes: WholeShoe) -> str:
    if shoes.bankroll is None:
        return "With no edge, any bankroll is lost in the end."
    risk = numbers.share(shoes.ruin)
    return f"In play without end, a bankroll of about {shoes.bankroll:,.0f} is lost with a chance of {risk}."


def _counts_bet(ramp: Ramp) -> str:
    """The counts at which a ramp bets, in words. Each of its steps turns the bet on or off."""
    edges = ([None] if ramp.flat else []) + [count for count, _ in ramp.steps]
    spans = []
    for start, end in zip(edges[::2], [*edges[1::2], None], strict=False):
        words = ["" if start is None else f"from {start:+}", "" if end is None else f"below {end:+}"]
        spans.append(" and ".join(filter(None, words)) or "always")
    return "; ".join(spans) or "never"


def _when_ahead_table(shoes: WholeShoe) -> PageTable:
    rows = []
    for bet in shoes.bets.values():
        share, win = bet.winnings.average_bet, bet.winnings.win_per_100
        figures = [numbers.percent(share, 2), numbers.percent(win / 100 / share, 2) if share else "-"]
        wins = [numbers.decimal(each, 4) for each in (win, win / 100 * shoes.dealing.rounds_in_a_shoe)]
        rows.append([bet.solution.title, _counts_bet(bet.when_ahead), *figures, *wins])
    header = ["Bet", "Bet at", "Rounds", "Edge then", "Win per 100 rounds", "In a shoe"]
    return PageTable(header, rows, "llr", "Betting one unit only at the counts that give an edge")


def _rating_section(shoes: WholeShoe) -> Section:
    """How well the tags suit betting and play."""
    ratings = {f"Betting correlation, {bet.solution.title}": bet.correlation for bet in shoes.bets.values()}
    ratings |= {"Playing efficiency": shoes.playing_efficiency, "Insurance correlation": shoes.insurance_correlation}
    rows = [[name, numbers.decimal(value, 3)] for name, value in ratings.items() if value is not None]
    return joined(
        PageTable(["Figure", "Value"], rows or [["No card's removal changes these bets", "-"]], "lr", "The tags"),
        {key: getattr(shoes, key) for key in ("betting_correlation", "playing_efficiency", "insurance_correlation")},
    )


def _suggestions_table(shoes: WholeShoe) -> PageTable:
    def cells(bet: ShoeBet) -> list[str]:
        if bet.suggestion is None or bet.suggestion.correlation is None:
            return ["none", "-"]
        return [with_tens(tags_text(bet.suggestion.tags)), numbers.decimal(bet.suggestion.correlation, 3)]

    rows = [[bet.solution.title, *cells(bet)] for bet in shoes.bets.values()]
    return PageTable(["Bet", "Tags", "Correlation"], rows, "llr", f"The best balanced tags of level {shoes.level}")


def _method(shoes: WholeShoe) -> Iterator[str]:
    dealing, first = shoes.dealing, next(iter(shoes.bets.values())).solution
    dealt = f"{dealing.rounds:,} simulated rounds ({dealing.rounds_in_a_shoe:.1f} to a shoe)"
    if dealing.share_by_results < 1:
        yield f"Values are calculated for each depth and running count, and weighted by where {dealt} began."
    if dealing.share_by_results == 1:
        yield f"The figures for {first.title} are the results of {dealt}."
    elif dealing.by_results:
        share = numbers.percent(dealing.share_by_results, 1)
        yield f"The {share} of them that began with too few cards for that count by their results."
    if dealing.variance_by_results and dealing.share_by_results < 1:
        yield "The variance is that of those rounds' results."
    yield seats_note(shoes.seats)
    if shoes.chart and shoes.chart.deviations:
        yield "Play is by the chart and its indices."
    elif shoes.playing_efficiency is not None:
        play = "by the chart" if shoes.chart else "what is best for the starting shoe"
        yield f"Play is {play}, whatever the count: a chart with indices, as {argument('strategy')}, would vary it."
    if shoes.playing_efficiency is not None:
        yield f"Playing efficiency is by Griffin's model, as with {CARDS_FOR_EFFICIENCY} cards left of one deck."
    yield f"Counts rarer than {numbers.percent(LEAST_CHANCE_SHOWN, 2)} are left to CSV and JSON."
    yield splits_note(first)


def _bet_data(bet: ShoeBet, rounds_in_a_shoe: float) -> Data:
    win, suggestion = bet.winnings, bet.suggestion
    in_a_shoe = (each * rounds_in_a_shoe / 100 for each in (win.win_per_100, win.standard_errors["win_per_100"]))
    return {
        "ev": numbers.as_json(bet.solution.ev),
        "correlation": bet.correlation,
        "when_ahead": {
            "ramp": ramp_data(bet.when_ahead.flat, bet.when_ahead.steps),
            "win_per_shoe": numbers.estimated(*in_a_shoe),
        }
        | winnings_section(win).data(),
        "suggested": suggestion and {"tags": tags_data(suggestion.tags), "correlation": suggestion.correlation},
    }


def _draw_values(shoes: WholeShoe, bet: ShoeBet, axes: Any) -> None:
    shown = bet.by_true_count.frequencies >= LEAST_CHANCE_SHOWN
    values = np.array([100 * row.ev for row in bet.by_true_count.rows()])[shown]
    axes.bar(bet.by_true_count.counts[shown], values, color=[GAIN if value > 0 else LOSS for value in values])
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set(xlabel=shoes.counting.name.capitalize(), ylabel="Value, in %", title=printable(bet.solution.title)[:40])


def _draw_frequencies(shoes: WholeShoe, axes: Any) -> None:
    rounds = next(iter(shoes.bets.values())).by_true_count
    shown = rounds.frequencies >= LEAST_CHANCE_SHOWN
    axes.bar(rounds.counts[shown], 100 * rounds.frequencies[shown], color=INK)
    axes.set(xlabel=shoes.counting.name.capitalize(), ylabel="Rounds, in %", title="How often each count occurs")
