"""The finer ways in which a log counts its money. A convention explains every row, and a fault only some."""

from collections.abc import Iterator

import numpy as np

from analyzer.engines.kernels.logged import WRONG_NET
from analyzer.rules.roles import ActionRole
from analyzer.verification.coverage import amounts_due, disagreeing
from analyzer.verification.inference.amounts import amount_columns, amounts_at, are_codes, as_written
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs.layout import HAND, INITIAL_BET, ONE_HAND, ROUND, SEAT, STEP, WHOLE_ROUND, LogLayout
from analyzer.verification.replaying import logged_nets

_MOST_COLUMNS = 30


def best_convention(trial: Trial, candidate: Candidate) -> Candidate:
    for others in (_repeating, _covering, _sharing, _restarting):
        for other in filter(None, map(trial.run, others(trial, candidate)) if candidate.faults else ()):
            if other.faults < candidate.faults and other.share > 0.5 and not _halves_stakes(other):
                candidate = other
    if _hides_doubles(trial, candidate):
        covered = trial.best(_covering(trial, candidate))
        return covered if covered and covered.faults <= candidate.faults else candidate
    return candidate


def repeats(trial: Trial, candidate: Candidate, field: str) -> bool:
    """Whether all the rows that make one seat's round have the same value in this field."""
    firsts, layout = candidate.rounds.first_rows, candidate.layout
    later = np.setdiff1d(np.arange(firsts[0], firsts[-1]), firsts)
    later = later[trial.batch.filled[later] > 0]
    if layout.row not in (HAND, STEP, SEAT) or not len(later) or not layout.has(field):
        return False
    at = trial.positions(layout, field)[0]
    return bool(np.mean(np.array(trial.texts(at, later)) == np.array(trial.texts(at, later - 1))) > 0.9)


def _repeating(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    layout = candidate.layout
    if layout.money in ("net", "gross") and repeats(trial, candidate, layout.money):
        yield layout.but(repeated=(layout.money,))
        if repeats(trial, candidate, "stake"):
            yield layout.but(repeated=(layout.money, "stake"), stake_covers=WHOLE_ROUND)


def _covering(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    if candidate.layout.has("stake") and trial.rules.has_decisions:
        yield from (candidate.layout.but(stake_covers=cover) for cover in (ONE_HAND, WHOLE_ROUND))


def _sharing(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    if candidate.layout.has("seat") and candidate.layout.money not in ("net", "gross"):
        yield candidate.layout.but(shared_balance=True)


def _restarting(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    if not candidate.layout.has("balance_before") and candidate.share > 0.8:
        yield from (candidate.layout.but(opening_balance=opening) for opening in _openings(candidate))


def _openings(candidate: Candidate) -> Iterator[float]:
    """What the balance may have been before the first round, which may have been doubled."""
    rounds, found = candidate.rounds, candidate.found
    if rounds.balances is not None and np.isfinite(rounds.balances[0] + found.net[0]):
        move = found.net[0] * rounds.stakes[0] / found.stake[0]
        yield from (round(float(rounds.balances[0] - times * move), 6) for times in (1, 2, 0.5))


def _halves_stakes(candidate: Candidate) -> bool:
    """A double that is paid as a single would pass for a round with half the stake."""
    stakes, covered = candidate.rounds.stakes, candidate.found.stake
    plain, raised = stakes[(covered == 1) & (stakes > 0)], (stakes / covered)[covered > 1]
    is_below = raised < plain.min(initial=np.inf) - 1e-9
    return bool(len(plain) > 1 and is_below.sum() > len(raised) / 4)


def _hides_doubles(trial: Trial, candidate: Candidate) -> bool:
    """With no actions, a stake that includes the double makes it look like a hit on a larger bet."""
    layout, found = candidate.layout, candidate.found
    if (
        layout.stake_covers != INITIAL_BET
        or not trial.rules.offers(ActionRole.DOUBLE)
        or not np.ptp(candidate.rounds.stakes)
    ):
        return False
    if candidate.share < 0.5:
        return False
    if not layout.has_cards(trial.rules):
        return candidate.size >= 100 and not (np.abs(found.net) == 2).any()
    lists = candidate.rounds.rows.cards[:, 0].tolist()
    is_one_hand = np.array([min(candidate.rounds.items(number), default=0) >= 0 for number in lists])
    return not layout.has("actions") and not (is_one_hand & candidate.sound & (found.net >= 2)).any()


def with_other_wager(trial: Trial, candidate: Candidate) -> Candidate:
    """Columns that have an amount just where the money is wrong, such as a side bet's."""
    layout, rounds, wrong = candidate.layout, candidate.rounds, candidate.found.fault == WRONG_NET
    if not wrong.any() or not trial.is_open(layout, "other_wager"):
        return candidate
    initial_bets = rounds.stakes / candidate.found.stake
    excess = np.abs(logged_nets(rounds, candidate.found) - candidate.found.net) * initial_bets
    columns, covered = list[int](), np.zeros(candidate.size, bool)
    for at in list(amount_columns(trial, layout))[:_MOST_COLUMNS]:
        amounts = np.abs(np.nan_to_num(amounts_at(trial, layout, at, trial.texts(at, rounds.first_rows))))
        placed = amounts > 0
        if not placed.any() or wrong[placed].mean() < 0.75:
            continue
        # Unless it is headed as a stake, it must be what the money is out by: a stake that is lost, or a net.
        explains = np.isclose(excess, amounts, atol=0.006)[placed & wrong].mean() > 0.5
        if trial.hint("stake", at) or (explains and (trial.hint("net", at) or wrong.sum() > 3)):
            columns, covered = [*columns, at], covered | placed
    other = trial.run(as_written(trial, trial.put(layout, "other_wager", *columns))) if covered[wrong].all() else None
    return other or candidate


def with_other_money(trial: Trial, candidate: Candidate) -> LogLayout:
    """Further columns that follow from the money are checked against it."""
    layout = candidate.layout
    for field in ("net", "gross", "balance"):
        columns = amount_columns(trial, layout) if trial.is_open(layout, field) and field != layout.money else {}
        for at in sorted(columns, key=lambda at: -trial.hint(field, at))[:_MOST_COLUMNS]:
            is_varied = len(set(columns[at].tolist())) > 2 and not are_codes(columns[at])
            if is_varied and (other := _following(trial, trial.put(layout, field, at), field)):
                layout = other
                break
    return layout


def _following(trial: Trial, layout: LogLayout, field: str) -> LogLayout | None:
    options = [layout, layout.but(shared_balance=True)] if layout.has("seat") and layout.row != ROUND else [layout]
    for candidate in filter(None, (trial.run(as_written(trial, option)) for option in options)):
        rounds, found = candidate.rounds, candidate.found
        telling = candidate.sound & np.isfinite(amounts_due(field, rounds, found) + rounds.amounts[field])
        wrong = disagreeing(field, rounds, found, None)
        if field == layout.money:
            wrong |= found.fault == WRONG_NET
        if telling.sum() > candidate.size / 2 and wrong.sum() <= 0.1 * telling.sum():
            is_second = field == "balance" and layout.money != "balance"
            return (
                candidate.layout.but(opening_balance=next(_openings(candidate), None))
                if is_second
                else candidate.layout
            )
    return None
