"""What a column of amounts looks like, before any replay."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs.cells import AMOUNTS
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.logs.values import list_items, unit_beside, uses_decimal_comma
from analyzer.verification.thresholds import COLUMNS_TRIED, ENOUGH_ROUNDS, MOSTLY, SAMPLE


def as_written(trial: Trial, layout: LogLayout, *more: int) -> LogLayout:
    """The layout with the units and the decimal mark that its columns of money show, and the `more` columns."""
    columns = [*more, *(column for field in AMOUNTS for column in trial.positions(layout, field))]
    return with_notation(layout, map(trial.filled, columns))


def with_notation(layout: LogLayout, columns: Iterable[list[str]]) -> LogLayout:
    """The layout with the units and the decimal mark that these columns of cells show."""
    cells = [list(dict.fromkeys(column[:SAMPLE])) for column in columns]
    units = (Counter(unit_beside(list_items(cell)[0]) for cell in some).most_common(1) for some in cells)
    common = {unit for top in units for unit, _ in top if unit and unit != "e"}  # As in 1e-05.
    mark = "," if uses_decimal_comma(cell for some in cells for cell in some) else "."
    return layout.but(units=tuple(sorted(common, key=lambda unit: (-len(unit), unit))), decimal_mark=mark)


def amounts_at(trial: Trial, layout: LogLayout, column: int, cells: Iterable[str] | None = None) -> np.ndarray:
    """The amount in each cell of a column, or in these `cells` of it; NaN for none. A split's hands are added up."""
    read = trial.memos.of("net", as_written(trial, layout, column))
    values = map(read.listed, trial.cells(column) if cells is None else cells)
    return np.array([sum(value) if value else np.nan for value in values], float)


def amount_columns(trial: Trial, layout: LogLayout) -> dict[int, np.ndarray]:
    """By free column in which most cells are amounts: those amounts. Of too many, those with a hint are kept."""
    found = {}
    for column in trial.free_columns(layout):
        is_name = all(re.fullmatch(r"(?=[A-Za-z])[A-Z]?[a-z]*[ _]?\d", cell) for cell in trial.sample(column))  # As B2.
        if re.search(r"\d", "".join(trial.sample(column))) and not is_name:
            amounts = amounts_at(trial, layout, column)
            if np.isfinite(amounts).sum() > MOSTLY * len(trial.filled(column)):
                found[column] = amounts[np.isfinite(amounts)]
    kept = sorted(found, key=lambda at: not any(trial.hint(field, at) for field in AMOUNTS))[:COLUMNS_TRIED]
    return {column: found[column] for column in sorted(kept)}


def commonest(values: np.ndarray) -> float | None:
    """The commonest of the values above 0, to six digits. None if there is none."""
    counts = Counter(float(f"{value:.6g}") for value in values[np.isfinite(values) & (values > 0)].tolist())
    return counts.most_common(1)[0][0] if counts else None


def are_codes(amounts: np.ndarray) -> bool:
    """Whether a column's numbers could be codes for the results, or a running count of wins or of a streak."""
    values = set(amounts.tolist())
    steps_or_restarts = (np.abs(np.diff(amounts)) <= 1) | (np.abs(amounts[1:]) <= 1)
    is_a_count = len(amounts) >= ENOUGH_ROUNDS and (amounts % 1 == 0).all() and steps_or_restarts.all()
    return values <= {-1, 0, 1} or values <= {0, 1, 2, 3} or bool(is_a_count)
