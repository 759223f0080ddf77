"""Rounds by true count and what a ramp wins, as both `count` and `simulate` give them."""

from collections.abc import Mapping

from analyzer.cards.counting import Counting
from analyzer.output import numbers
from analyzer.output.page import PageTable
from analyzer.output.sections import Data, Figure, Section, figure_section
from analyzer.simulation.winnings import ByTrueCount, Winnings
from analyzer.strategies.ramp import Ramp

#: Rarer counts are left to JSON and CSV.
LEAST_CHANCE_SHOWN = 1e-4
WINNINGS_NOTE = (
    "N0 is the number of rounds after which the expected result equals one standard deviation. SCORE is a million "
    "over N0, with the sign of the win."
)


def seat_in_words(seats: int) -> str:
    return "one seat" if seats == 1 else f"the first of {seats} seats"


def seats_note(seats: int) -> str:
    """What is taken of the other players, if there are any."""
    return "" if seats == 1 else "The other seats play as the first does, and their cards are counted after the round."


def winnings_section(winnings: Winnings, title: str = "") -> Section:
    def figure(key: str, label: str, places: int) -> Figure:
        return Figure(key, label, getattr(winnings, key), numbers.to_places(places), winnings.standard_errors[key])

    figures = [
        figure("win_per_100", "Win per 100 rounds", 4),
        figure("standard_deviation", "Standard deviation of a round", 4),
        figure("average_bet", "Average bet", 4),
        figure("n0", "N0, in rounds", 0),
        figure("score", "SCORE", 2),
    ]
    return figure_section(figures, header=("Figure", "Estimate"), title=title).without_rows()


def true_count_table(counting: Counting, bets: Mapping[str, ByTrueCount], ramp: Ramp | None) -> PageTable:
    """How often each count occurs, and each bet's value and variance there. `bets` are by their column headings."""
    first = next(iter(bets.values()))
    columns = [[*map(numbers.count, first.counts)], [*map(numbers.percent, first.frequencies)]]
    header = [counting.name.capitalize(), "Rounds"]
    for heading, rounds in bets.items():
        rows = rounds.rows()
        header += [f"{heading}, %", "Variance"]
        columns.append([numbers.points(row.ev, 3, signed=True) for row in rows])
        columns.append([numbers.decimal(row.variance, 3) for row in rows])
    if ramp and ramp.steps:
        header.append("Bet")
        columns.append([numbers.amount(ramp.bets[place]) for place in ramp.places(first.counts)])
    shown = zip(zip(*columns, strict=True), first.frequencies, strict=True)
    return PageTable(header, [row for row, frequency in shown if frequency >= LEAST_CHANCE_SHOWN], "r")


def true_count_data(bets: Mapping[str, ByTrueCount], ramp: Ramp) -> list[Data]:
    """An entry of JSON for each count, however rare. `bets` are by name, and are all of the same rounds."""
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
