"""Which columns hold the money and the stake, and how they count it.

Throughout, `known` is the log as it replays without its money.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.support.numbers import most
from analyzer.verification.inference import money_conventions, stakes
from analyzer.verification.inference.amounts import amount_columns, amounts_at, are_codes, as_written
from analyzer.verification.inference.bets import require_known_bets, with_bet
from analyzer.verification.inference.refusal import AmbiguityError
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import MONEY, LogLayout
from analyzer.verification.thresholds import ENOUGH_ROUNDS, FEW, MOST_WORDS, MOSTLY, NEARLY_ALL, OFTEN, SELDOM


class MoneyColumn(NamedTuple):
    """A column, read as the kind of money that fits it best."""

    column: int
    field: str
    #: How strongly its header names any kind of money.
    hint: int
    candidate: Candidate
    #: The share of the rounds that it pays rightly.
    fit: float


def with_money(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take for the money the column that fits the rounds, or failing that one that is headed so."""
    if not (known := trial.run(layout.without_money())):
        return layout
    if layout.money:
        best = _best_candidate(trial, as_written(trial, layout), known, is_likely=True)
        return _settled(trial, best) if best else layout
    readings = list(_readings(trial, layout, known))
    if choices := [each for each in readings if each.fit >= MOSTLY and _is_shown(trial, each)]:
        chosen = max(choices, key=lambda each: (each.hint, each.fit))
    elif choices := [each for each in readings if _is_named(trial, each)]:
        chosen = max(choices, key=lambda each: (each.fit, each.hint))
    else:
        return without_money(trial, layout, readings)
    cells = trial.cells(chosen.column)
    rivals = [each for each in choices if each.field == chosen.field and trial.cells(each.column) != cells]
    try:
        settled = _settled(trial, chosen.candidate)
    except AmbiguityError:
        if chosen.hint >= hints.MAY_NAME:
            raise
        return without_money(trial, layout, readings)
    # A second column that is nearly right may be the one that the simulator pays by.
    rivals = [each for each in rivals if np.array_equal(each.candidate.rounds.stakes, chosen.candidate.rounds.stakes)]
    nearly_right = [each.column for each in rivals if NEARLY_ALL <= each.fit < chosen.fit]
    return trial.doubting(settled, nearly_right)


def money_hint(trial: Trial, column: int) -> int:
    """How strongly the column's header names any kind of money."""
    return max(trial.hint(field, column) for field in MONEY)


def _readings(trial: Trial, layout: LogLayout, known: Candidate) -> Iterator[MoneyColumn]:
    """Each column of amounts, read in the way that fits it best."""
    columns = amount_columns(trial, layout)
    for column in trial.hinted(layout, "net", hints.IS_EXACTLY):
        columns.setdefault(column, np.zeros(0))  # A column headed "net" stays, or its bad cells would go unseen.
    for column in sorted(columns, key=lambda column: -money_hint(trial, column)):
        amounts, hint, best = columns[column], money_hint(trial, column), None
        is_steady = len(set(amounts.tolist())) < 2 or trial.is_bookkeeping(column)
        is_something_else = is_steady or trial.hint("stake", column) >= hints.MAY_NAME
        if is_something_else and hint < hints.MAY_NAME:
            continue
        for field, reading in _ways_to_read(trial, layout, column, amounts):
            is_likely = trial.hint(field, column) >= hints.MAY_NAME
            if candidate := _best_candidate(trial, as_written(trial, reading), known, is_likely):
                fit = stakes.fit(candidate, known)
                best = best if best and best.fit >= fit else MoneyColumn(column, field, hint, candidate, fit)
            if best and best.fit == 1:
                break
        if best and not _is_a_result(trial, best, amounts):
            yield best


def _ways_to_read(trial: Trial, layout: LogLayout, column: int, amounts: np.ndarray) -> Iterator[tuple[str, LogLayout]]:
    """The layouts in which this column is the money, each with the field whose amounts it gives."""
    # A few amounts can be made to fit as changes of almost anything.
    are_a_few_nets = trial.hint("net", column) >= hints.MAY_NAME and trial.is_short
    fields = ("net", "gross") if are_a_few_nets else MONEY
    for field in sorted(fields, key=lambda field: -trial.hint(field, column)):
        is_likely = trial.hint(field, column) >= hints.MAY_NAME
        is_likely |= field == "gross" and trial.rules.bet.pays_for_one and are_a_few_nets
        if trial.is_open(layout, field) and (is_likely or _may_be(field, amounts)):
            yield field, with_balance_before(trial, trial.assign(layout, field, column))
    if not (trial.is_open(layout, "net") and trial.is_open(layout, "loss")):
        return
    if (amounts < 0).any():
        # Only its header can show that a column is the house's, and not the player's the wrong way round.
        if trial.seat_named(column) == trial.rules.house_seat and trial.rules.actions:
            yield "net", trial.assign(layout, "loss", column)
        return
    wins = np.nan_to_num(amounts_at(trial, layout, column)) > 0
    for other in amount_columns(trial, layout):
        losses = np.nan_to_num(amounts_at(trial, layout, other)) != 0
        if not (wins & losses).any() and min(wins.mean(), losses.mean()) > SELDOM:
            yield "net", trial.assign(trial.assign(layout, "net", column), "loss", other)


def _may_be(field: str, amounts: np.ndarray) -> bool:
    """Whether the amounts look like this field."""
    has_losses = bool((amounts < 0).any())
    if field == "net":
        return has_losses or len(amounts) <= FEW
    if field == "gross":
        return not has_losses and bool((amounts == 0).any())
    return len(set(amounts.tolist())) > min(len(amounts) / ENOUGH_ROUNDS, MOST_WORDS)


def with_balance_before(trial: Trial, layout: LogLayout) -> LogLayout:
    """Add a column of balances before, so that a round's money does not depend on the row before it."""
    if layout.money != "balance" or not trial.is_open(layout, "balance_before"):
        return layout
    after = trial.cells_of(layout, "balance")
    for column in trial.hinted(layout, "balance_before"):
        carried = sum(earlier == later for earlier, later in zip(after, trial.cells(column)[1:], strict=False))
        if trial.hint("balance_before", column) >= hints.NAMES or carried >= max(MOSTLY * len(after), FEW):
            return trial.assign(layout, "balance_before", column)
    return layout


def _best_candidate(trial: Trial, layout: LogLayout, known: Candidate, is_likely: bool) -> Candidate | None:
    """The candidate with the bet and the stake under which the layout's money fits best.

    Unless its header makes the column likely, it is None if the money does not follow the known winners.
    """
    if "winner" not in trial.given:
        layout = layout.with_field("winner")
    layout = with_bet(trial, layout)
    plain = trial.run(layout)
    if not plain or (not is_likely and stakes.follows_winners(plain) < MOSTLY):
        return None
    return stakes.best_staked(trial, plain, known)


def _is_a_result(trial: Trial, reading: MoneyColumn, amounts: np.ndarray) -> bool:
    """Whether a column such as -1, 0, 1 only says who won."""
    layout = reading.candidate.layout
    if reading.hint >= hints.NAMES or not len(amounts):
        return False
    is_flag = len(set(amounts.tolist())) == 2 and amounts.min() == 0 and not trial.is_short
    if is_flag and reading.fit < 1:
        return True
    has_headed_stake = layout.has("stake") and trial.hint("stake", trial.positions(layout, "stake")[0])
    return are_codes(amounts) and reading.fit < (MOSTLY if has_headed_stake else 1)


def _is_shown(trial: Trial, reading: MoneyColumn) -> bool:
    """Whether the fit is evidence. Many a column of small numbers could be a few rounds' nets."""
    is_enough = not trial.is_short or reading.fit == 1 or reading.hint > hints.NO_HINT
    return reading.hint >= hints.MAY_NAME or (is_enough and stakes.follows_winners(reading.candidate) >= NEARLY_ALL)


def _is_named(trial: Trial, reading: MoneyColumn) -> bool:
    """Whether the header is reason enough, however badly the column fits."""
    amounts = reading.candidate.rounds.amounts[reading.field]
    never_loses = not trial.is_short and not (amounts < 0).any() and min(trial.rules.nets) < 0
    return trial.hint(reading.field, reading.column) >= hints.MAY_NAME and not never_loses


def _settled(trial: Trial, candidate: Candidate) -> LogLayout:
    """The layout for the money that was chosen, with other wagers and other money. It may ask about bets or stakes."""
    candidate = money_conventions.with_other_wager(trial, candidate)
    require_known_bets(trial, candidate)
    stakes.require_known_stakes(trial, candidate)
    return money_conventions.with_other_money(trial, candidate)


def with_headed_money(trial: Trial, layout: LogLayout) -> LogLayout:
    """The layout for a refusal that comes before the money is guessed, with the net and stake that headers name."""
    for field, least in (("net", hints.NAMES), ("stake", hints.MAY_NAME)):
        columns = [column for column in trial.hinted(layout, field, least) if column in amount_columns(trial, layout)]
        layout = trial.assign(layout, field, *columns[:1]) if trial.is_open(layout, field) else layout
    return as_written(trial, layout)


def without_money(trial: Trial, layout: LogLayout, readings: list[MoneyColumn]) -> LogLayout:
    """The layout where no column is taken for the money. Any that could yet be the money keeps the log from passing."""
    columns, layout = amount_columns(trial, layout), with_headed_money(trial, layout).without_money()
    if any(field in trial.given for field in MONEY):
        return layout
    has_stake = layout.has("stake") or "stake" in trial.given or any(trial.hint("stake", column) for column in columns)
    following = {reading.column for reading in readings if reading.fit >= OFTEN}

    def could_be_money(column: int) -> bool:
        cells = trial.filled(column)
        if column in following or money_hint(trial, column) == hints.IS_EXACTLY:
            return True
        has_numbers = most(any(map(str.isdecimal, cell)) for cell in cells)
        if not has_numbers or trial.is_bookkeeping(column) or (len(set(cells)) < 2 and not money_hint(trial, column)):
            return False
        is_flag = column in columns and set(amounts_at(trial, layout, column).tolist()) <= {0, 1}
        is_hinted = money_hint(trial, column) > trial.hint("stake", column)
        is_other = hints.is_of_cards(trial.table.name_at(column)) or trial.hint("stake", column) > hints.NO_HINT
        return not is_flag and (is_hinted or (has_stake and not is_other))

    return trial.doubting(layout, filter(could_be_money, trial.free_columns(layout)))
