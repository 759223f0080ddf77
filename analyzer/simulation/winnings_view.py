"""Rounds by true count and what a ramp wins, as both `count` and `simulate` give them."""

from collections.abc import Mapping
from typing import Any

from analyzer.cards.counting import Counting
from analyzer.output import numbers
from analyzer.output.page import PageTable
from analyzer.simulation.winnings import ByTrueCount, Winnings
from analyzer.strategies.ramp import Ramp

#: Rarer counts are left to JSON and CSV.
LEAST_CHANCE_SHOWN = 1e-4
WINNINGS_NOTE = (
    "N0 is the number of rounds after which the expected result equals one standard deviation. SCORE is a million "
    "over N0, with the sign of the win."
)
#: By figure: its name, and its decimal places.
_FIGURES = {
    "win_per_100": ("Win per 100 rounds", 4),
    "standard_deviation": ("Standard deviation of a round", 4),
    "average_bet": ("Average bet", 4),
    "n0": ("N0, in rounds", 0),
    "score": ("SCORE", 2),
}


def true_count_table(counting: Counting, bets: Mapping[str, ByTrueCount], ramp: Ramp | None) -> PageTable:
    """`bets` go by their headings, and are of the same rounds."""
    first = next(iter(bets.values()))
    columns = [[*map(numbers.count, first.counts)], [*map(numbers.percent, first.frequencies)]]
    header = [counting.name.capitalize(), "Rounds"]
    for heading, rounds in bets.items():
        rows = rounds.rows()
        header += [f"{heading}, %", "Variance"]
        columns.append([numbers.decimal(100 * row.ev, 3, signed=True) for row in rows])
        columns.append([numbers.decimal(row.variance, 3) for row in rows])
    if ramp and ramp.steps:
        header.append("Bet")
        columns.append([numbers.amount(ramp.bets[place]) for place in ramp.places(first.counts)])
    shown = zip(zip(*columns, strict=True), first.frequencies, strict=True)
    return PageTable(header, [row for row, frequency in shown if frequency >= LEAST_CHANCE_SHOWN], "r")


def true_count_rows(bets: Mapping[str, ByTrueCount], ramp: Ramp) -> list[dict[str, Any]]:
    first, rows = next(iter(bets.values())), {name: rounds.rows() for name, rounds in bets.items()}
    frequencies = zip(first.counts.tolist(), first.frequencies, first.frequency_errors, strict=True)
    return [
        {
            "true_count": count,
            "probability": numbers.estimated(frequency, error),
            "bet": numbers.plain(ramp.bets[ramp.places(count)]),
            "bets": {
                name: {
                    "ev": numbers.estimated(each[place].ev, each[place].standard_error),
                    "variance": numbers.as_json(each[place].variance),
                }
                for name, each in rows.items()
            },
        }
        for place, (count, frequency, error) in enumerate(frequencies)
    ]


def winnings_table(winnings: Winnings, ramp: Ramp) -> PageTable:
    rows = [
        [title, numbers.decimal(value, places), numbers.decimal(winnings.standard_errors[name], places)]
        for name, (title, places) in _FIGURES.items()
        if (value := getattr(winnings, name)) is not None
    ]
    return PageTable(["Figure", "Estimate", "Standard error"], rows, "lr", f"Betting {ramp}")


def winnings_data(winnings: Winnings) -> dict[str, Any]:
    values = {name: getattr(winnings, name) for name in _FIGURES}
    return {
        name: None if value is None else numbers.estimated(value, winnings.standard_errors[name])
        for name, value in values.items()
    }
