"""Showing a library result as the command that makes it would: in a file, or in a notebook."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from analyzer.output import formats
from analyzer.output.page import View
from analyzer.rules.chart_vocabulary import NUMBERED_ACTIONS, OBSERVATIONS
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.support.errors import OutputError

if TYPE_CHECKING:
    from analyzer.simulation.simulate import Simulation

#: The function that makes the view of each kind of result. They are given by name, since some need heavy libraries.
VIEWS = {
    "Advice": "solving.hand_view:advice_view",
    "Chart": "charts.view:chart_view",
    "Charts": "charts.varied_view:charts_view",
    "CountTable": "counting.table_view:count_view",
    "DealerTable": "teaching.dealer_view:dealer_view",
    "DecksFormula": "formulas.view:formula_view",
    "Explanation": "teaching.explain_view:explanation_view",
    "Game": "games.view:game_view",
    "Grade": "charts.grade_view:grade_view",
    "HandRemoval": "teaching.removal_view:removal_view",
    "LongRun": "simulation.view:long_run_view",
    "PayoutFormula": "formulas.view:formula_view",
    "Removal": "teaching.removal_view:removal_view",
    "Report": "reports.view:report_view",
    "Round": "rounds.view:round_view",
    "Session": "sessions.view:session_view",
    "Simulation": "simulation.view:summary_view",
    "Solution": "solving.view:solution_view",
    "Solutions": "solving.view:solutions_view",
    "Sweep": "sweeps.view:sweep_view",
    "Verification": "verification.view:verification_view",
    "WholeShoe": "counting.whole_shoe_view:whole_shoe_view",
    "array of floats": "solving.view:values_view",
    "array by observation": "solving.view:q_table_view",
    "list of Game": "games.view:catalogue_view",
    "list of Vector": "simulation.view:vectors_view",
}


@public
def save(result: object, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write a result in the format named, or else in that of the file's extension. A simulation gives its summary."""
    file = Path(path)
    if _kind_of(result) == "Simulation" and (format or file.suffix[1:]).lower() in ("jsonl", "gz"):
        raise OutputError("save writes a simulation's summary. For its rounds, use save_log(simulation, path).")
    view = view_of(result)
    content = formats.render(view, formats.choose_format(format, file, formats.offered_for(view)))
    formats.save_pieces(formats.encoded(content), file)


@public
def save_log(simulation: "Simulation", path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write a simulation's rounds as CSV or JSON Lines, gzipped if the path ends in .gz."""
    from analyzer.simulation.view import log_pieces

    if _kind_of(simulation) != "Simulation":
        raise OutputError(f"A {type(simulation).__name__} has no log. Give a result of simulate, or use save.")
    file = Path(path)
    formats.save_pieces(log_pieces(simulation, formats.choose_log_format(format, file)), file)


def notebook_html(result: object) -> str:
    from analyzer.output.formats.html import to_fragment

    return to_fragment(view_of(result).page())


def view_of(result: object) -> View:
    kind = _kind_of(result)
    if kind not in VIEWS:
        name = type(result).__name__
        raise OutputError(f"A {name} cannot be saved. Give a result of solve, chart, explain or the like.")
    view: View = resolve_name(f"analyzer.{VIEWS[kind]}")(result)
    return view


def _kind_of(result: Any) -> str:
    """A result's key in VIEWS, which for most is the name of its class. It is empty for a class that is not ours."""
    class_ = type(result)
    if isinstance(result, Game):
        return "Game"
    if isinstance(result, list):
        kinds = set(map(_kind_of, result)) or {"Vector"}  # Only `vectors` can give an empty list.
        return f"list of {kinds.pop()}" if len(kinds) == 1 else ""
    if class_.__name__ == "ndarray" and result.dtype.kind == "f":
        is_q_table = result.shape[:-1] == OBSERVATIONS and result.shape[-1] <= len(NUMBERED_ACTIONS)
        return "array by observation" if is_q_table else "array of floats" if result.ndim == 1 else ""
    return class_.__name__ if class_.__module__.startswith("analyzer.") else ""
