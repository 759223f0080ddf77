"""The columns that hold the seats' totals."""

from itertools import permutations

import numpy as np

from analyzer.engines.kernels.logged import UNKNOWN
from analyzer.games import log_words
from analyzer.verification.cardless import TOTALS_BASE
from analyzer.verification.inference.trial import ALL_BUT_A_FEW, CELLS_LOOKED_AT, ENOUGH_ROUNDS, NEARLY_ALL, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import STEP, LogLayout
from analyzer.verification.logs.values import read_total

#: Every pair of columns is tried as the two totals, so only so many are looked at.
_MOST_COLUMNS = 8
#: Totals take more values than this, where a flag or a code does not.
_FEW_VALUES = 4
#: A column with a number this large is no total: where cards can check it, and where only the winners can.
_TOO_LARGE, _TOO_LARGE_WITHOUT_CARDS = 100, 40
#: A log of just a winner and two numbers is likely to be of totals, so only this share of its rounds need fit.
_BARE_WIDTH, _FITS_IF_BARE = 3, 0.5


def with_totals(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take the columns that fit the seats' cards; or, without cards, that are headed so or fit the winners."""
    fields = [f"{seat}_total" for seat in trial.rules.seats]
    if trial.rules.is_side_bet or fields[0] not in layout.fields:
        return layout
    for seat, field in enumerate(fields):
        if trial.is_open(layout, field):
            layout = trial.assign(layout, field, *_columns_for(trial, layout, seat, field)[:1])
    if layout.has_cards(trial.rules) or len(fields) != 2 or any(field in trial.given for field in fields):
        return layout
    if all(map(layout.has, fields)) and _are_final(trial, layout, fields):
        return layout
    layout = layout.with_fields(dict.fromkeys(fields, ()))
    return _by_winners(trial, layout, fields) if layout.has("winner") else layout


def _totals(trial: Trial, column: int) -> np.ndarray:
    """The column's whole numbers, or none if most of its cells are not such."""
    cells = trial.filled(column)[:CELLS_LOOKED_AT]
    totals = [total for total in map(read_total, cells) if total is not None]
    return np.array(totals if 2 * len(totals) > len(cells) else [], np.int64)


def _columns_for(trial: Trial, layout: LogLayout, seat: int, field: str) -> list[int]:
    """The columns that could be this seat's total, the likeliest first."""
    columns = [column for column in trial.hinted(layout, field) if len(_totals(trial, column))]
    named = [column for column in columns if trial.hint(field, column) >= hints.NAMES]
    if not layout.has_cards(trial.rules):
        return named
    # In a game with decisions, a total may well be that of the first two cards, so its header is not enough.
    if named and not trial.rules.has_decisions and len(trial.table.name_at(named[0])) > 2:
        return named
    for column in columns:
        totals = _totals(trial, column)
        is_varied = len(totals) >= ENOUGH_ROUNDS and len(set(totals.tolist())) > _FEW_VALUES
        is_worth_trying = (is_varied and totals.max() < _TOO_LARGE) or trial.hint(field, column)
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


def _are_final(trial: Trial, layout: LogLayout, fields: list[str]) -> bool:
    """Whether the two totals ended their rounds. They could be the player's as he decided, and the up card."""
    player, house = (_totals(trial, trial.positions(layout, field)[0]) for field in fields)
    if not trial.rules.has_decisions:
        return True
    return layout.row != STEP and log_words.are_final_totals(player.tolist(), house.tolist())


def _by_winners(trial: Trial, layout: LogLayout, fields: list[str]) -> LogLayout:
    """Take for the totals the two columns of which the higher mostly wins."""
    is_bare = trial.table.width == _BARE_WIDTH

    def could_be_totals(column: int) -> bool:
        totals = _totals(trial, column)
        are_small = len(totals) > 0 and totals.max() < _TOO_LARGE_WITHOUT_CARDS
        return are_small and (is_bare or not trial.is_bookkeeping(column))

    columns = list(filter(could_be_totals, trial.free_columns(layout)))[:_MOST_COLUMNS]
    pairs = (
        trial.assign(trial.assign(layout, fields[0], one), fields[1], other) for one, other in permutations(columns, 2)
    )
    best = trial.best(pair for pair in pairs if _are_final(trial, pair, fields))
    if not best or (best.size < ENOUGH_ROUNDS and not is_bare):
        return layout
    needed = NEARLY_ALL if trial.table.width > _BARE_WIDTH or trial.rules.has_decisions else _FITS_IF_BARE
    return best.layout if best.sound_share >= needed else layout
