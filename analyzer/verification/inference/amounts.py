"""What a column of amounts looks like, before any replay."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from analyzer.verification.inference.trial import ENOUGH, Trial
from analyzer.verification.logs.cells import AMOUNTS
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.logs.values import list_items, unit_beside, uses_decimal_comma


def as_written(trial: Trial, layout: LogLayout, *more: int) -> LogLayout:
    """With the units and the decimal mark of its columns of money, and of these."""
    columns = [*more, *(at for field in AMOUNTS for at in trial.positions(layout, field))]
    return with_notation(layout, map(trial.filled, columns))


def with_notation(layout: LogLayout, columns: Iterable[list[str]]) -> LogLayout:
    """With the units and the decimal mark that these columns of cells show."""
    cells = [list(dict.fromkeys(column[:300])) for column in columns]
    units = (Counter(unit_beside(list_items(cell)[0]) for cell in some).most_common(1) for some in cells)
    common = {unit for most in units for unit, _ in most if unit and unit != "e"}
    mark = "," if uses_decimal_comma(cell for some in cells for cell in some) else "."
    return layout.but(units=tuple(sorted(common, key=lambda unit: (-len(unit), unit))), decimal_mark=mark)


def amounts_at(trial: Trial, layout: LogLayout, at: int, cells: Iterable[str] | None = None) -> np.ndarray:
    """Each cell's sum, or NaN."""
    read = trial.memos.of("net", as_written(trial, layout, at))
    values = map(read.__getitem__, trial.cells(at) if cells is None else cells)
    return np.array([sum(value) if isinstance(value, tuple) and value else np.nan for value in values], float)


def amount_columns(trial: Trial, layout: LogLayout) -> dict[int, np.ndarray]:
    """The free columns that mostly hold amounts, each with those."""
    found = {}
    for at in trial.free(layout):
        if any(re.search(r"\d", cell) for cell in trial.filled(at)[:20]) and not is_name(trial, at):
            amounts = amounts_at(trial, layout, at)
            if 2 * np.isfinite(amounts).sum() > len(trial.filled(at)):
                found[at] = amounts[np.isfinite(amounts)]
    return found


def is_name(trial: Trial, at: int) -> bool:
    """Such as Player1 or B2, which would pass for an amount with its unit."""
    return all(re.fullmatch(r"[A-Z]?[a-z]*[ _]?\d", cell) and cell[0].isalpha() for cell in trial.filled(at)[:50])


def commonest(values: np.ndarray) -> float | None:
    """Of those above 0."""
    counts = Counter(float(f"{value:.6g}") for value in values[np.isfinite(values) & (values > 0)].tolist())
    return counts.most_common(1)[0][0] if counts else None


def are_codes(amounts: np.ndarray) -> bool:
    """Whether they could just number the results, or count wins or streaks."""
    values = set(amounts.tolist())
    counts = (amounts % 1 == 0).all() and ((np.abs(np.diff(amounts)) <= 1) | (np.abs(amounts[1:]) <= 1)).all()
    return values <= {-1, 0, 1} or values <= {0, 1, 2, 3} or bool(counts and len(amounts) >= ENOUGH)
