"""The columns that hold the seats' totals."""

import numpy as np

from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.support.numbers import most
from analyzer.verification.cardless import TOTALS_BASE
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.logs.values import read_total
from analyzer.verification.thresholds import ALL_BUT_A_FEW, COLUMNS_TRIED, ENOUGH_ROUNDS, FEW


def with_totals(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take the columns that fit the seats' cards."""
    for seat, field in enumerate(f"{seat}_total" for seat in trial.rules.seats):
        if trial.is_open(layout, field) and not trial.rules.is_side_bet:
            layout = trial.assign(layout, field, *_columns_for(trial, layout, seat, field))
    return layout


def whole_numbers(trial: Trial, column: int) -> list[int]:
    """The column's whole numbers, or none if most of its cells are not such."""
    totals = list(map(read_total, trial.sample(column)))
    return [total for total in totals if total is not None] if most(total is not None for total in totals) else []


def _columns_for(trial: Trial, layout: LogLayout, seat: int, field: str) -> list[int]:
    """The column of this seat's total, if there is one."""
    columns = [column for column in trial.hinted(layout, field) if whole_numbers(trial, column)]
    named = [column for column in columns if trial.hint(field, column) >= hints.NAMES]
    # In a game with decisions, a total may well be that of the first two cards, so its header is not enough.
    if named and not trial.rules.has_decisions and len(trial.table.name_at(named[0])) > 2:
        return named[:1]
    for column in columns[:COLUMNS_TRIED]:
        totals = whole_numbers(trial, column)
        is_worth_trying = (len(totals) >= ENOUGH_ROUNDS and len(set(totals)) > FEW) or trial.hint(field, column)
        if is_worth_trying and _fit(trial, trial.assign(layout, field, column), seat, column in named) > ALL_BUT_A_FEW:
            return [column]
    return []


def _fit(trial: Trial, layout: LogLayout, seat: int, is_named: bool) -> float:
    """The share of the seat's logged totals that are those of its cards.

    In a column that `is_named` as the total, one that no hand can have is a fault, and is not counted against the
    column.
    """
    candidate = trial.run(layout)
    if not candidate:
        return 0
    totals, fits = candidate.rounds.totals[:, seat], trial.replayer.by(layout).totals_fit(candidate.rounds, seat)
    counted = totals != UNKNOWN
    if is_named and fits.any():
        counted &= np.array(
            [bool(trial.rules.game.winners_by_totals(min(total, TOTALS_BASE - 1), 0)) for total in totals.tolist()]
        )
    return float(fits[counted].mean()) if counted.any() else 0
