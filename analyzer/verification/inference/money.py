"""Which columns hold the money and the stake, and how they count it.

Throughout, `known` is the log as it replays without its money. It is None if the log has no other results.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.verification.inference import money_conventions, stakes
from analyzer.verification.inference.amounts import amount_columns, amounts_at, are_codes, as_written
from analyzer.verification.inference.bets import require_known_bets, with_bet
from analyzer.verification.inference.trial import (
    ENOUGH_ROUNDS,
    MOST_COLUMNS_TRIED,
    NEARLY_ALL,
    AmbiguityError,
    Candidate,
    Trial,
)
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import MONEY, LogLayout

#: The share of rounds that a column must fit to be taken for their money, whatever its header; and to keep the log
#: from passing if no column is taken.
_FITS, _SUSPECT = 0.6, 0.3
#: With no header to say so, money must move the winner's way in this share of the rounds.
_FOLLOWS_WINNERS = 0.8
#: Wins and losses that have a column each are both in more than this share of the rounds.
_COMMON = 0.2
#: Fewer amounts than the first may all be wins by chance. A loss is expected among as many as the second, and among
#: the third a net that is neither 0 nor 1, in a game that pays such.
_FEW_AMOUNTS, _AMOUNTS_WITH_A_LOSS, _AMOUNTS_WITH_A_BONUS = 5, 50, 200
#: A balance takes many values: one in so many rows, or in a long log more than so many.
_ROWS_TO_A_BALANCE, _MANY_BALANCES = 50, 10
#: A balance before repeats the last row's balance in this share of the rows, and in more than so many.
_CARRIED, _FEW_CARRIED = 0.8, 3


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
    known = trial.run(layout.without_money())
    if layout.money:
        best = _best_candidate(trial, as_written(trial, layout), known, is_likely=True)
        return _settled(trial, best) if best else layout
    readings = list(_readings(trial, layout, known))
    if choices := [each for each in readings if each.fit >= _FITS and _is_shown(trial, each, known)]:
        chosen = max(choices, key=lambda each: (each.hint, each.fit))
    elif choices := [each for each in readings if _is_named(trial, each)]:
        chosen = max(choices, key=lambda each: (each.fit, each.hint))
    else:
        return _without_money(trial, layout, readings)
    cells = trial.cells(chosen.column)
    rivals = [each for each in choices if each.field == chosen.field and trial.cells(each.column) != cells]
    as_good = [each for each in rivals if each.hint == chosen.hint and each.fit > NEARLY_ALL * chosen.fit]
    if as_good and not known:
        raise trial.ask_which(layout, chosen.field, ([each.column] for each in (chosen, *as_good)))
    try:
        settled = _settled(trial, chosen.candidate)
    except AmbiguityError:
        if chosen.hint >= hints.MAY_NAME or not known:
            raise
        return _without_money(trial, layout, readings)
    # A second column that is nearly right may be the one that the simulator pays by.
    rivals = [each for each in rivals if np.array_equal(each.candidate.rounds.stakes, chosen.candidate.rounds.stakes)]
    nearly_right = [each.column for each in rivals if known and NEARLY_ALL <= each.fit < chosen.fit]
    return trial.doubting(settled, nearly_right)


def _hint(trial: Trial, column: int) -> int:
    """How strongly the column's header names any kind of money."""
    return max(trial.hint(field, column) for field in MONEY)


def _readings(trial: Trial, layout: LogLayout, known: Candidate | None) -> Iterator[MoneyColumn]:
    """Each column of amounts, read in the way that fits it best."""
    columns = amount_columns(trial, layout)
    for column in trial.hinted(layout, "net", hints.IS_EXACTLY):
        columns.setdefault(column, np.zeros(0))  # A column headed "net" stays, or its bad cells would go unseen.
    for column in sorted(columns, key=lambda column: -_hint(trial, column))[:MOST_COLUMNS_TRIED]:
        amounts, hint, best = columns[column], _hint(trial, column), None
        is_steady = len(set(amounts.tolist())) < 2 or trial.is_bookkeeping(column)
        is_something_else = is_steady or trial.hint("stake", column) >= hints.MAY_NAME
        if is_something_else and hint < hints.MAY_NAME and trial.table.width > 1:
            continue
        for field, reading in _ways_to_read(trial, layout, column, amounts, bool(known)):
            is_likely = trial.hint(field, column) >= hints.MAY_NAME
            if candidate := _best_candidate(trial, as_written(trial, reading), known, is_likely):
                fit = stakes.fit(candidate, known)
                best = best if best and best.fit >= fit else MoneyColumn(column, field, hint, candidate, fit)
            if best and best.fit == 1:
                break
        if best and not _is_a_result(trial, best, amounts):
            yield best


def _ways_to_read(
    trial: Trial, layout: LogLayout, column: int, amounts: np.ndarray, can_tell: bool
) -> Iterator[tuple[str, LogLayout]]:
    """The layouts in which this column is the money, each with the field whose amounts it gives."""
    # A few amounts can be made to fit as changes of almost anything, and so can the even steps of a histogram.
    are_a_few_nets = trial.hint("net", column) >= hints.MAY_NAME and len(amounts) < ENOUGH_ROUNDS
    fields = ("net", "gross") if are_a_few_nets or layout.has("count") else MONEY
    for field in sorted(fields, key=lambda field: -trial.hint(field, column)):
        is_likely = trial.hint(field, column) >= hints.MAY_NAME
        is_likely |= field == "gross" and trial.rules.bet.pays_for_one and are_a_few_nets
        if trial.is_open(layout, field) and (is_likely or _may_be(field, amounts, can_tell)):
            yield field, _with_balance_before(trial, trial.assign(layout, field, column))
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
        if not (wins & losses).any() and min(wins.mean(), losses.mean()) > _COMMON:
            yield "net", trial.assign(trial.assign(layout, "net", column), "loss", other)


def _may_be(field: str, amounts: np.ndarray, can_tell: bool) -> bool:
    """Whether the amounts look like this field. Only known results `can_tell` a balance before from one after."""
    has_losses = bool((amounts < 0).any())
    if field == "net":
        return has_losses or len(amounts) < _FEW_AMOUNTS
    if field == "gross":
        return not has_losses and bool((amounts == 0).any())
    is_varied = len(set(amounts.tolist())) > min(len(amounts) / _ROWS_TO_A_BALANCE, _MANY_BALANCES)
    return is_varied and (can_tell or field == "balance")


def _with_balance_before(trial: Trial, layout: LogLayout) -> LogLayout:
    """Add a column of balances before, so that a round's money does not depend on the row before it."""
    if layout.money != "balance" or not trial.is_open(layout, "balance_before"):
        return layout
    after = trial.cells_of(layout, "balance")
    for column in trial.hinted(layout, "balance_before"):
        carried = sum(earlier == later for earlier, later in zip(after, trial.cells(column)[1:], strict=False))
        if trial.hint("balance_before", column) >= hints.NAMES or carried > max(_CARRIED * len(after), _FEW_CARRIED):
            return trial.assign(layout, "balance_before", column)
    return layout


def _best_candidate(trial: Trial, layout: LogLayout, known: Candidate | None, is_likely: bool) -> Candidate | None:
    """The candidate with the bet and the stake under which the layout's money fits best.

    Unless its header makes the column likely, it is None if the money does not follow the known winners.
    """
    if layout.has_cards(trial.rules) and "winner" not in trial.given:
        layout = layout.with_field("winner")
    layout = with_bet(trial, layout)
    plain = trial.run(layout)
    if not plain or (known and not is_likely and stakes.follows_winners(plain, known) < _FITS):
        return None
    return stakes.best_staked(trial, plain, known)


def _is_a_result(trial: Trial, reading: MoneyColumn, amounts: np.ndarray) -> bool:
    """Whether a column such as -1, 0, 1 only says who won."""
    layout, rules = reading.candidate.layout, trial.rules
    is_bare_list = trial.table.width == 1 and not trial.table.header
    if reading.hint >= hints.NAMES or is_bare_list or not len(amounts):
        return False
    is_flag = len(set(amounts.tolist())) == 2 and amounts.min() == 0 and len(amounts) >= ENOUGH_ROUNDS
    if is_flag and reading.fit < 1:
        return True
    has_headed_stake = layout.has("stake") and trial.hint("stake", trial.positions(layout, "stake")[0])
    if not are_codes(amounts) or (has_headed_stake and reading.fit >= _FITS):
        return False
    lacks_bonuses = len(amounts) >= _AMOUNTS_WITH_A_BONUS and any(abs(net) not in (0, 1) for net in rules.nets)
    is_unchecked = not layout.has_cards(rules) and not layout.has("winner")
    return reading.fit < 1 or (lacks_bonuses and is_unchecked)


def _is_shown(trial: Trial, reading: MoneyColumn, known: Candidate | None) -> bool:
    """Whether the fit is evidence. With no winners to hold it against, many a column of numbers could be nets."""
    candidate = reading.candidate
    if reading.hint >= hints.MAY_NAME:
        return True
    if known:
        is_enough = candidate.size >= ENOUGH_ROUNDS or reading.fit == 1 or reading.hint > hints.NO_HINT
        return is_enough and stakes.follows_winners(candidate, known) >= _FOLLOWS_WINNERS
    others = [column for column in trial.free_columns(candidate.layout) if not trial.is_bookkeeping(column)]
    if reading.field == "gross":
        return reading.hint > hints.NO_HINT and candidate.layout.has("stake") and reading.fit > NEARLY_ALL
    return reading.field == "net" and (not others or reading.hint > hints.NO_HINT)


def _is_named(trial: Trial, reading: MoneyColumn) -> bool:
    """Whether the header is reason enough, however badly the column fits."""
    amounts = reading.candidate.rounds.amounts[reading.field]
    never_loses = len(amounts) >= _AMOUNTS_WITH_A_LOSS and not (amounts < 0).any() and min(trial.rules.nets) < 0
    is_alone = trial.table.width == 1 and reading.field == "net"
    return (trial.hint(reading.field, reading.column) >= hints.MAY_NAME or is_alone) and not never_loses


def _settled(trial: Trial, candidate: Candidate) -> LogLayout:
    """The layout for the money that was chosen, with other wagers and other money. It may ask about bets or stakes."""
    candidate = money_conventions.with_other_wager(trial, candidate)
    require_known_bets(trial, candidate)
    stakes.require_known_stakes(trial, candidate)
    return money_conventions.with_other_money(trial, candidate)


def _without_money(trial: Trial, layout: LogLayout, readings: list[MoneyColumn]) -> LogLayout:
    """The layout where no column is taken for the money. Any that could yet be the money keeps the log from passing."""
    columns = amount_columns(trial, layout)
    if trial.is_open(layout, "stake"):
        named = [column for column in trial.hinted(layout, "stake", hints.MAY_NAME) if column in columns]
        layout = as_written(trial, trial.assign(layout, "stake", *named[:1]))
    if any(field in trial.given for field in MONEY):
        return layout
    has_stake = layout.has("stake") or "stake" in trial.given or any(trial.hint("stake", column) for column in columns)
    shows_winners = layout.without_money().has_results(trial.rules)
    following = {reading.column for reading in readings if reading.fit >= _SUSPECT and shows_winners}

    def could_be_money(column: int) -> bool:
        cells = trial.filled(column)
        if column in following:
            return True
        has_numbers = 2 * sum(any(map(str.isdecimal, cell)) for cell in cells) > len(cells)
        if not has_numbers or trial.is_bookkeeping(column) or (len(set(cells)) < 2 and not _hint(trial, column)):
            return False
        is_flag = column in columns and set(amounts_at(trial, layout, column).tolist()) <= {0, 1}
        is_hinted = _hint(trial, column) > hints.NO_HINT and trial.hint("stake", column) < _hint(trial, column)
        is_other = hints.is_of_cards(trial.table.name_at(column)) or trial.hint("stake", column) > hints.NO_HINT
        return not is_flag and (is_hinted or (has_stake and not is_other))

    return trial.doubting(layout, filter(could_be_money, trial.free_columns(layout)))
