"""Which columns hold the money and the stake, and how they count it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.verification.inference import money_conventions, stakes
from analyzer.verification.inference.amounts import amount_columns, amounts_at, are_codes, as_written
from analyzer.verification.inference.bets import require_known_bets, with_bet
from analyzer.verification.inference.trial import ENOUGH, AmbiguityError, Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import MONEY, LogLayout

_MOST_COLUMNS = 30
#: The share of rounds that a column must fit to be taken for their money, whatever its header.
_FITS = 0.6


class MoneyColumn(NamedTuple):
    at: int
    field: str
    #: The header's, for the column as any kind of money.
    hint: int
    candidate: Candidate
    fit: float


def with_money(trial: Trial, layout: LogLayout) -> LogLayout:
    known = trial.run(layout.without_money())
    if layout.money:
        best = _best_candidate(trial, as_written(trial, layout), known, is_likely=True)
        return _settled(trial, best) if best else layout
    readings = list(_readings(trial, layout, known))
    fitting = [reading for reading in readings if reading.fit >= _FITS and _is_shown(trial, reading, known)]
    named = [reading for reading in readings if _is_named(trial, reading)]
    if not (choices := fitting or named):
        return _without_money(trial, layout, readings)
    chosen = max(choices, key=lambda reading: (reading.hint, reading.fit) if fitting else (reading.fit, reading.hint))
    rivals = [each for each in choices if each.field == chosen.field and trial.cells(each.at) != trial.cells(chosen.at)]
    if not known and (alike := [each for each in rivals if each.hint == chosen.hint and each.fit > 0.9 * chosen.fit]):
        raise trial.ask_which(layout, chosen.field, ([each.at] for each in (chosen, *alike)))
    try:
        settled = _settled(trial, chosen.candidate)
    except AmbiguityError:
        if chosen.hint >= hints.MAY_NAME or not known:
            raise
        return _without_money(trial, layout, readings)
    # A second column that is nearly right may be the one that the simulator pays by.
    rivals = [each for each in rivals if np.array_equal(each.candidate.rounds.stakes, chosen.candidate.rounds.stakes)]
    return settled.doubting(trial.table.place(each.at) for each in rivals if known and 0.9 <= each.fit < chosen.fit)


def _shows_winners(trial: Trial, layout: LogLayout) -> bool:
    return layout.without_money().has_results(trial.rules)


def _hint(trial: Trial, at: int) -> int:
    return max(trial.hint(field, at) for field in MONEY)


def _readings(trial: Trial, layout: LogLayout, known: Candidate | None) -> Iterator[MoneyColumn]:
    """Each column of amounts, read in the way that fits it best."""
    columns = amount_columns(trial, layout)
    for at in trial.hinted(layout, "net", hints.IS_EXACTLY):  # To drop it for its bad cells would hide them.
        columns.setdefault(at, np.zeros(0))
    for at in sorted(columns, key=lambda at: -_hint(trial, at))[:_MOST_COLUMNS]:
        amounts, hint, best = columns[at], _hint(trial, at), None
        is_steady = len(set(amounts.tolist())) < 2 or trial.is_bookkeeping(at)
        if hint < hints.MAY_NAME and (is_steady or trial.hint("stake", at) >= hints.MAY_NAME) and trial.table.width > 1:
            continue
        for field, reading in _ways_to_read(trial, layout, at, amounts, bool(known)):
            is_likely = trial.hint(field, at) >= hints.MAY_NAME
            if candidate := _best_candidate(trial, as_written(trial, reading), known, is_likely):
                fit = stakes.fit(candidate, known)
                best = best if best and best.fit >= fit else MoneyColumn(at, field, hint, candidate, fit)
            if best and best.fit == 1:
                break
        if best and not _is_a_result(trial, best, amounts):
            yield best


def _ways_to_read(
    trial: Trial, layout: LogLayout, at: int, amounts: np.ndarray, can_tell: bool
) -> Iterator[tuple[str, LogLayout]]:
    """Each with the field whose amounts it gives."""
    # A few amounts can be made to fit as changes of almost anything, and so can the even steps of a histogram.
    may_be_balance = not layout.has("count") and (trial.hint("net", at) < hints.MAY_NAME or len(amounts) >= ENOUGH)
    fields = MONEY if may_be_balance else ("net", "gross")
    for field in sorted(fields, key=lambda field: -trial.hint(field, at)):
        is_likely = trial.hint(field, at) >= hints.MAY_NAME
        if trial.is_open(layout, field) and (is_likely or _may_be(field, amounts, can_tell)):
            yield field, _with_balance_before(trial, trial.put(layout, field, at))
    if not (trial.is_open(layout, "net") and trial.is_open(layout, "loss")):
        return
    if (amounts < 0).any():
        # Only its header can show that a column is the house's, and not the player's the wrong way round.
        if trial.seat_named(at) == trial.rules.house_seat and trial.rules.has_decisions:
            yield "net", trial.put(layout, "loss", at)
        return
    wins = np.nan_to_num(amounts_at(trial, layout, at)) > 0
    for other in amount_columns(trial, layout):
        losses = np.nan_to_num(amounts_at(trial, layout, other)) != 0
        if not (wins & losses).any() and min(wins.mean(), losses.mean()) > 0.2:
            yield "net", trial.put(trial.put(layout, "net", at), "loss", other)


def _may_be(field: str, amounts: np.ndarray, can_tell: bool) -> bool:
    if field in ("net", "gross"):
        has_losses = (amounts < 0).any()
        return bool(has_losses or len(amounts) < 5) if field == "net" else not has_losses and (amounts == 0).any()
    return len(set(amounts.tolist())) > min(len(amounts) / 50, 10) and (can_tell or field == "balance")


def _with_balance_before(trial: Trial, layout: LogLayout) -> LogLayout:
    """With both balances, a round's money does not depend on the row before it."""
    if layout.money != "balance" or not trial.is_open(layout, "balance_before"):
        return layout
    after = trial.cells(trial.positions(layout, "balance")[0])
    for at in trial.hinted(layout, "balance_before"):
        carried = sum(earlier == later for earlier, later in zip(after, trial.cells(at)[1:], strict=False))
        if trial.hint("balance_before", at) >= hints.NAMES or carried > max(0.8 * len(after), 3):
            return trial.put(layout, "balance_before", at)
    return layout


def _best_candidate(trial: Trial, layout: LogLayout, known: Candidate | None, is_likely: bool) -> Candidate | None:
    """With the bet and the stake under which this money fits best."""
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
    is_flag = len(set(amounts.tolist())) == 2 and amounts.min() == 0 and len(amounts) >= ENOUGH and reading.fit < 1
    if is_flag or not are_codes(amounts):
        return is_flag
    if layout.has("stake") and trial.hint("stake", trial.positions(layout, "stake")[0]) and reading.fit >= _FITS:
        return False
    pays_otherwise = len(amounts) >= 200 and any(abs(net) not in (0, 1) for net in rules.nets)
    return reading.fit < 1 or (pays_otherwise and not layout.has_cards(rules) and not layout.has("winner"))


def _is_shown(trial: Trial, reading: MoneyColumn, known: Candidate | None) -> bool:
    """Whether the fit is evidence. With no winners to hold it against, many a column of numbers could be nets."""
    candidate = reading.candidate
    if reading.hint >= hints.MAY_NAME:
        return True
    if known:
        is_enough = candidate.size >= ENOUGH or reading.fit == 1 or reading.hint > hints.NO_HINT
        return is_enough and stakes.follows_winners(candidate, known) >= 0.8
    others = [at for at in trial.free(candidate.layout) if not trial.is_bookkeeping(at)]
    if reading.field == "gross":
        return reading.hint > hints.NO_HINT and candidate.layout.has("stake") and reading.fit > 0.9
    return reading.field == "net" and (not others or reading.hint > hints.NO_HINT)


def _is_named(trial: Trial, reading: MoneyColumn) -> bool:
    """Whether the header is reason enough, however badly the column fits."""
    amounts = reading.candidate.rounds.amounts[reading.field]
    never_loses = len(amounts) >= 50 and not (amounts < 0).any() and min(trial.rules.nets) < 0
    is_alone = trial.table.width == 1 and reading.field == "net"
    return (trial.hint(reading.field, reading.at) >= hints.MAY_NAME or is_alone) and not never_loses


def _settled(trial: Trial, candidate: Candidate) -> LogLayout:
    candidate = money_conventions.with_other_wager(trial, candidate)
    require_known_bets(trial, candidate)
    stakes.require_known_stakes(trial, candidate)
    return money_conventions.with_other_money(trial, candidate)


def _without_money(trial: Trial, layout: LogLayout, readings: list[MoneyColumn]) -> LogLayout:
    """Any column that could yet be the money keeps the log from passing."""
    columns = amount_columns(trial, layout)
    if trial.is_open(layout, "stake"):
        named = [at for at in trial.hinted(layout, "stake", hints.MAY_NAME) if at in columns]
        layout = as_written(trial, trial.put(layout, "stake", *named[:1]))
    if any(field in trial.given for field in MONEY):
        return layout
    has_stake = layout.has("stake") or "stake" in trial.given or any(trial.hint("stake", at) for at in columns)
    following = {reading.at for reading in readings if reading.fit >= 0.3 and _shows_winners(trial, layout)}

    def could_be_money(at: int) -> bool:
        cells = trial.filled(at)
        if at in following:
            return True
        has_numbers = 2 * sum(any(map(str.isdecimal, cell)) for cell in cells) > len(cells)
        if not has_numbers or trial.is_bookkeeping(at) or (len(set(cells)) < 2 and not _hint(trial, at)):
            return False
        is_flag = at in columns and set(amounts_at(trial, layout, at).tolist()) <= {0, 1}
        is_hinted = _hint(trial, at) > hints.NO_HINT and trial.hint("stake", at) < _hint(trial, at)
        is_other = hints.is_of_cards(trial.table.name_at(at)) or trial.hint("stake", at) > hints.NO_HINT
        return not is_flag and (is_hinted or (has_stake and not is_other))

    return layout.doubting(map(trial.table.place, filter(could_be_money, trial.free(layout))))
