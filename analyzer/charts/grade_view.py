"""The output of `grade`."""

from typing import Any

from analyzer.charts.cells_view import mistakes_table
from analyzer.charts.grade import Grade, IndexGrade, Mistake
from analyzer.charts.indices_view import index_grade_parts
from analyzer.output import numbers
from analyzer.output.about import (
    counting_data,
    floats_note,
    preamble,
    rules_line,
    situation_data,
    table_title,
)
from analyzer.output.page import Items, Page, PageTable, Part, View
from analyzer.solving.view import splits_note

COST = "A cell's cost is what our chart loses a round, in points of the initial bet, when only that cell is changed."


def grade_view(grade: Grade) -> View:
    return View(lambda: _page(grade), lambda: _data(grade), lambda: _rows(grade))


def _mistake_data(mistake: Mistake) -> dict[str, Any]:
    return mistake._asdict() | {"situation": situation_data(mistake.situation), "cost": numbers.as_json(mistake.cost)}


def _page(grade: Grade) -> Page:
    ours = grade.ours
    edges = {"Your chart": grade.ev, "Our chart": ours.ev, "Perfect play": grade.optimal_ev}
    parts: list[Part] = [
        rules_line(ours.game),
        PageTable(
            ["Strategy", "House edge, per initial bet"],
            [[name, numbers.percent(-ev)] for name, ev in edges.items()],
            "lr",
        ),
    ]
    if grade.mistakes:
        parts += [mistakes_table(ours.game, grade.mistakes, "Wrong cells, costliest first"), COST]
    else:
        parts.append("No cell of your chart loses anything against ours.")
    if grade.indices:
        parts += index_grade_parts(ours.game, grade.indices)
    if grade.graded.readings:
        parts += ["How the chart was read:", Items(grade.graded.readings)]
    return Page(
        table_title(ours.game, ours.shoe),
        [*parts, splits_note(ours.optimal), floats_note(ours.exact, grade.run_out_bound)],
    )


def _data(grade: Grade) -> dict[str, Any]:
    return preamble(grade.ours.game, grade.ours.shoe) | {
        "ev": numbers.as_json(grade.ev),
        "optimal_ev": numbers.as_json(grade.optimal_ev),
        "run_out_bound": grade.run_out_bound,
        "splits": grade.ours.optimal.split_method,
        "best_chart_ev": numbers.as_json(grade.ours.ev),
        "mistakes": list(map(_mistake_data, grade.mistakes)),
        "notes": list(grade.graded.readings),
        "layout": grade.layout and grade.layout.as_data(),
        **({"indices": _indices_data(grade.indices)} if grade.indices else {}),
    }


def _indices_data(grade: IndexGrade) -> dict[str, Any]:
    return counting_data(grade.counting) | {
        "left": grade.left,
        "run_out_bound": grade.run_out_bound,
        "gain": numbers.as_json(grade.gain),
        "best_gain": numbers.as_json(grade.best_gain),
        "mistakes": list(map(_mistake_data, grade.mistakes)),
    }


def _rows(grade: Grade) -> list[list[object]]:
    return [
        ["block", "row", "column", "played", "best", "cost", "fraction"],
        *(
            [*each.situation.labels, each.played, each.best, *numbers.value_cells(each.cost)]
            for each in (*grade.mistakes, *(grade.indices.mistakes if grade.indices else ()))
        ),
    ]
