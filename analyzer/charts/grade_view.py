"""The output of `grade`."""

from analyzer.charts.cells_view import mistakes_listing
from analyzer.charts.grade import Grade, IndexGrade, Mistake
from analyzer.charts.lines_view import graded_lines_section
from analyzer.output import numbers
from analyzer.output.about import (
    counting_data,
    counting_note,
    floats_note,
    preamble,
    rules_line,
    run_out_note,
    table_title,
)
from analyzer.output.page import Items, View, sentences
from analyzer.output.sections import Figure, Listing, Section, csv_rows, figure_section, joined
from analyzer.solving.view import splits_note
from analyzer.support.errors import counted
from analyzer.support.numbers import Number

COST = "A cell's cost is what our chart loses a round, in points of the initial bet, when only that cell is changed."


def grade_view(grade: Grade) -> View:
    ours, readings = grade.ours, grade.graded.readings
    listing = mistakes_listing(Mistake, ours.game, "Yours")
    kind = "list" if ours.lines else "chart"
    # A machine is known by its return, and a table by its edge.
    show, measure = (_show_return, "Return") if ours.game.bet().pays_for_one else (_show_edge, "House edge")
    values = [
        Figure("ev", f"Your {'function' if grade.graded.function else kind}", grade.ev, show, with_fraction=False),
        Figure("best_chart_ev", f"Our {kind}", ours.ev, show, with_fraction=False),
        Figure("optimal_ev", "Perfect play", grade.optimal_ev, show, with_fraction=False),
    ]
    return joined(
        preamble(ours.game, ours.shoe),
        rules_line(ours.game),
        figure_section(values, header=("Strategy", f"{measure}, per initial bet")).without_rows(),
        {"run_out_bound": grade.run_out_bound, "splits": ours.optimal.split_method},
        graded_lines_section(grade) if ours.lines else _cells_section(grade, listing),
        {"mistakes": listing.data(grade.mistakes)},
        _indices_section(grade.indices, listing) if grade.indices else None,
        joined(f"How the {kind} was read:", Items(readings)) if readings else None,
        {"notes": list(readings), "layout": grade.layout and grade.layout.as_data()},
        splits_note(ours.optimal),
        floats_note(ours.exact, grade.run_out_bound),
    ).view(table_title(ours.game, ours.shoe))


def _cells_section(grade: Grade, listing: Listing[Mistake]) -> Section:
    wrong_cells = joined(listing.table(grade.mistakes, "Wrong cells, costliest first"), COST)
    return joined(
        wrong_cells if grade.mistakes else "No cell of your chart loses anything against ours.",
        csv_rows(*listing.rows(grade.mistakes)),
    )


def _show_return(ev: Number) -> str:
    return numbers.percent(1 + ev)


def _show_edge(ev: Number) -> str:
    return numbers.percent(-ev)


def _indices_section(grade: IndexGrade, listing: Listing[Mistake]) -> Section:
    yours, ours = (numbers.points(gain, 4) for gain in (grade.gain, grade.best_gain))
    return joined(
        f"With {counted(grade.left, 'card')} left, your indices add {yours} points a round to your chart, and all of "
        f"ours add {ours} to ours. These figures are in floats.",
        counting_data(grade.counting),
        {"left": grade.left, "run_out_bound": grade.run_out_bound},
        numbers.each_as_json({"gain": grade.gain, "best_gain": grade.best_gain}),
        listing.table(grade.mistakes, "Indices that cost something, costliest first") if grade.mistakes else None,
        {"mistakes": listing.data(grade.mistakes)},
        csv_rows(*map(listing.row, grade.mistakes)),
        sentences(counting_note(grade.counting), run_out_note(grade.run_out_bound, "the gains")),
    ).under("indices")
