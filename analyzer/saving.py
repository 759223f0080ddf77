"""Showing a library result as the command that makes it would: in a file, or in a notebook.

A result is told by the name of its class, and only its own view is imported, since some need heavy libraries.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analyzer.output import formats
from analyzer.output.page import View
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.support.errors import OutputError

if TYPE_CHECKING:
    from analyzer.simulation.simulate import Simulation


@public
def save(result: object, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write a result in the format named, or else in that of the file's extension. Of a simulation, its summary."""
    file = Path(path)
    if _class_name(result) == "Simulation" and (format or file.suffix[1:]).lower() in ("jsonl", "gz"):
        raise OutputError("save writes a simulation's summary. For its rounds, use save_log(simulation, path).")
    view = view_of(result)
    formats.save(view, file, formats.choose_format(format, file, formats.offered_for(view)))


@public
def save_log(simulation: "Simulation", path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write a simulation's rounds as CSV or JSON Lines, gzipped if the path ends in .gz."""
    from analyzer.simulation.view import log_pieces

    if _class_name(simulation) != "Simulation":
        raise OutputError(f"A {type(simulation).__name__} has no log. Give a result of simulate, or use save.")
    file = Path(path)
    formats.save_pieces(log_pieces(simulation, formats.choose_log_format(format, file)), file)


def notebook_html(result: object) -> str:
    from analyzer.output.formats.html import to_fragment

    return to_fragment(view_of(result).page())


def view_of(result: Any) -> View:
    for find in (_solver_view, _strategy_view, _study_view, _checking_view, _other_view):
        if view := find(result):
            return view
    raise OutputError(f"A {type(result).__name__} cannot be saved. Give a result of solve, chart, explain or the like.")


def _class_name(result: object) -> str:
    """Nothing, for a class that is not ours."""
    kind = type(result)
    return kind.__name__ if kind.__module__.startswith("analyzer.") else ""


def _solver_view(result: Any) -> View | None:
    match _class_name(result):
        case "Solution":
            from analyzer.solving.view import solution_view

            return solution_view(result)
        case "Solutions":
            from analyzer.solving.view import solutions_view

            return solutions_view(result)
        case "LongRun":
            from analyzer.solving.view import long_run_view

            return long_run_view(result)
        case "Round":
            from analyzer.solving.view import round_view

            return round_view(result)
        case "Advice":
            from analyzer.solving.hand_view import advice_view

            return advice_view(result)
    return None


def _strategy_view(result: Any) -> View | None:
    match _class_name(result):
        case "Chart":
            from analyzer.charts.view import chart_view

            return chart_view(result)
        case "Grade":
            from analyzer.charts.grade_view import grade_view

            return grade_view(result)
    return None


def _study_view(result: Any) -> View | None:
    match _class_name(result):
        case "Explanation":
            from analyzer.teaching.explain_view import explanation_view

            return explanation_view(result)
        case "DealerTable":
            from analyzer.teaching.dealer_view import dealer_view

            return dealer_view(result)
        case "DecksFormula" | "PayoutFormula":
            from analyzer.formulas.view import formula_view

            return formula_view(result)
        case "Removal" | "HandRemoval":
            from analyzer.teaching.removal_view import removal_view

            return removal_view(result)
        case "CountTable":
            from analyzer.counting.table_view import count_view

            return count_view(result)
        case "WholeShoe":
            from analyzer.counting.whole_shoe_view import whole_shoe_view

            return whole_shoe_view(result)
        case "Report":
            from analyzer.report.view import report_view

            return report_view(result)
        case "Session":
            from analyzer.sessions.view import session_view

            return session_view(result)
        case "Sweep":
            from analyzer.sweeps.view import sweep_view

            return sweep_view(result)
    return None


def _checking_view(result: Any) -> View | None:
    if _class_name(result) == "Simulation":
        from analyzer.simulation.view import summary_view

        return summary_view(result)
    if _class_name(result) == "Verification":
        from analyzer.verification.view import verification_view

        return verification_view(result)
    if isinstance(result, list) and all(_class_name(each) == "Vector" for each in result):
        from analyzer.simulation.view import vectors_view

        return vectors_view(result)
    return None


def _other_view(result: Any) -> View | None:
    """A game, the list of games, or the array that `solve_many` gives."""
    from analyzer.games.view import catalogue_view, game_view

    if isinstance(result, Game):
        return game_view(result, result.shoe)
    if isinstance(result, list) and all(isinstance(each, Game) for each in result):
        return catalogue_view(result)
    if type(result).__name__ == "ndarray" and result.ndim == 1 and result.dtype.kind == "f":
        from analyzer.solving.view import values_view

        return values_view(result.tolist())
    return None
