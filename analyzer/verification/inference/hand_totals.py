"""The columns that hold the seats' totals."""

from itertools import permutations

import numpy as np

from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.verification.inference.trial import ENOUGH, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import STEP, LogLayout
from analyzer.verification.logs.values import log_words, read_total

_MOST_COLUMNS = 8


def with_totals(trial: Trial, layout: LogLayout) -> LogLayout:
    fields = [f"{seat}_total" for seat in trial.rules.seats]
    if trial.rules.is_side_bet or fields[0] not in layout.fields:
        return layout
    for seat, field in enumerate(fields):
        if trial.is_open(layout, field):
            layout = trial.put(layout, field, *_columns_for(trial, layout, seat, field)[:1])
    if layout.has_cards(trial.rules) or len(fields) != 2 or any(field in trial.given for field in fields):
        return layout
    if all(map(layout.has, fields)) and _are_final(trial, layout, fields):
        return layout
    layout = layout.with_fields(dict.fromkeys(fields, ()))
    return _by_winners(trial, layout, fields) if layout.has("winner") else layout


def _totals(trial: Trial, at: int) -> np.ndarray:
    """Empty if most of the cells are not whole numbers."""
    totals = [total for total in map(read_total, trial.filled(at)[:300]) if total is not None]
    return np.array(totals if 2 * len(totals) > len(trial.filled(at)[:300]) else [], np.int64)


def _columns_for(trial: Trial, layout: LogLayout, seat: int, field: str) -> list[int]:
    columns = [at for at in trial.hinted(layout, field) if len(_totals(trial, at))]
    named = [at for at in columns if trial.hint(field, at) >= hints.NAMES]
    if not layout.has_cards(trial.rules):
        return named
    if named and not trial.rules.has_decisions and len(trial.table.name_at(named[0])) > 2:
        return named
    for at in columns:
        totals = _totals(trial, at)
        is_varied = len(totals) >= ENOUGH and len(set(totals.tolist())) > 4 and totals.max() < 100
        # In a game with decisions, a total may well be that of the first two cards.
        if (is_varied or trial.hint(field, at)) and _fit(trial, trial.put(layout, field, at), seat, at in named) > 0.97:
            return [at]
    return []


def _fit(trial: Trial, layout: LogLayout, seat: int, is_named: bool) -> float:
    """A total that no hand can have is a fault of the column, and does not show that it is something else."""
    candidate = trial.run(layout)
    if not candidate:
        return 0
    totals, fits = candidate.rounds.totals[:, seat], trial.replayer.by(layout).totals_fit(candidate.rounds, seat)
    counted = totals != UNKNOWN
    if is_named and fits.any():
        counted &= np.array([bool(trial.rules.game.winners_by_totals(min(total, 999), 0)) for total in totals.tolist()])
    return float(fits[counted].mean()) if counted.any() else 0


def _are_final(trial: Trial, layout: LogLayout, fields: list[str]) -> bool:
    """They could be the totals on which the player decided, and the house's up card."""
    player, house = (_totals(trial, trial.positions(layout, field)[0]) for field in fields)
    if not trial.rules.has_decisions:
        return True
    return layout.row != STEP and log_words(trial.rules).are_final_totals(player.tolist(), house.tolist())


def _by_winners(trial: Trial, layout: LogLayout, fields: list[str]) -> LogLayout:
    """Two columns of which the higher mostly wins."""
    columns = [at for at in trial.free(layout) if len(totals := _totals(trial, at)) and totals.max() < 40]
    columns = [at for at in columns if not trial.is_bookkeeping(at) or trial.table.width == 3][:_MOST_COLUMNS]
    pairs = (trial.put(trial.put(layout, fields[0], one), fields[1], other) for one, other in permutations(columns, 2))
    best = trial.best(pair for pair in pairs if _are_final(trial, pair, fields))
    if not best or (best.size < ENOUGH and trial.table.width != 3):
        return layout
    return best.layout if best.share >= (0.9 if trial.table.width > 3 or trial.rules.has_decisions else 0.5) else layout
