"""The finer ways in which a log counts its money. A convention explains every row, and a fault only some."""

from collections.abc import Iterator

import numpy as np

from analyzer.engines.kernels.logged import PLAYER_SEAT, WRONG_NET, splits_by_list
from analyzer.rules.roles import ActionRole
from analyzer.support.numbers import most
from analyzer.verification.coverage import amounts_due, disagreeing
from analyzer.verification.inference.amounts import amount_columns, amounts_at, are_codes, as_written
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs.layout import CENT_ROUNDING, INITIAL_BET, ONE_HAND, ROUND, WHOLE_ROUND, LogLayout
from analyzer.verification.logs.values import NET_DIGITS
from analyzer.verification.replaying import logged_nets
from analyzer.verification.thresholds import FEW, MANY_ROUNDS, MOSTLY, NEARLY_ALL, SELDOM


def best_convention(trial: Trial, candidate: Candidate) -> Candidate:
    """The candidate with each of these conventions that takes faults away."""
    for others in (_repeating, _covering, _sharing, _restarting):
        for other in filter(None, map(trial.run, others(trial, candidate)) if candidate.faults else ()):
            if other.faults < candidate.faults and other.sound_share > MOSTLY and not _halves_stakes(other):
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
    if layout.row == ROUND or not len(later) or not layout.has(field):
        return False
    column = trial.positions(layout, field)[0]
    return bool(np.mean(np.array(trial.texts(column, later)) == np.array(trial.texts(column, later - 1))) > NEARLY_ALL)


def _repeating(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    """Layouts in which each of a round's rows repeats the whole round's money, and perhaps its stake."""
    layout = candidate.layout
    if layout.money in ("net", "gross") and repeats(trial, candidate, layout.money):
        yield layout.but(repeated=(layout.money,))
        if repeats(trial, candidate, "stake"):
            yield layout.but(repeated=(layout.money, "stake"), stake_covers=WHOLE_ROUND)


def _covering(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    """Layouts in which the logged stake includes the doubles, or the splits too."""
    if candidate.layout.has("stake") and trial.rules.has_decisions:
        yield from (candidate.layout.but(stake_covers=cover) for cover in (ONE_HAND, WHOLE_ROUND))


def _sharing(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    """The layout in which all the seats pay from one balance."""
    if candidate.layout.has("seat") and candidate.layout.money not in ("net", "gross"):
        yield candidate.layout.but(shared_balance=True)


def _restarting(trial: Trial, candidate: Candidate) -> Iterator[LogLayout]:
    """Layouts in which the balance starts again in each session."""
    if not candidate.layout.has("balance_before") and candidate.sound_share > MOSTLY:
        yield from (candidate.layout.but(opening_balance=opening) for opening in _opening_balances(candidate))


def _opening_balances(candidate: Candidate) -> Iterator[float]:
    """What the balance may have been before the first round, which may have been doubled."""
    rounds, found = candidate.rounds, candidate.found
    if rounds.balances is not None and np.isfinite(rounds.balances[0] + found.net[0]):
        move = found.net[0] * rounds.stakes[0] / found.stake[0]
        yield from (round(float(rounds.balances[0] - times * move), 6) for times in (1, 2, 0.5))


def _halves_stakes(candidate: Candidate) -> bool:
    """Whether the layout only passes off doubles that were paid as singles, as rounds with half the stake."""
    stakes, covered = candidate.rounds.stakes, candidate.found.stake
    plain, raised = stakes[(covered == 1) & (stakes > 0)], (stakes / covered)[covered > 1]
    is_below = raised < plain.min(initial=np.inf) - 10.0**-NET_DIGITS
    return bool(len(plain) > 1 and is_below.sum() > SELDOM * len(raised))


def _hides_doubles(trial: Trial, candidate: Candidate) -> bool:
    """Whether stakes vary and no double shows: a stake that includes one makes it look like a hit on a larger bet."""
    layout, found, rounds = candidate.layout, candidate.found, candidate.rounds
    could_hide = layout.stake_covers == INITIAL_BET and trial.rules.offers(ActionRole.DOUBLE) and np.ptp(rounds.stakes)
    if not could_hide or candidate.sound_share < MOSTLY:
        return False
    if not layout.has_cards(trial.rules):
        return candidate.size >= MANY_ROUNDS and not (np.abs(found.net) == 2).any()
    is_one_hand = splits_by_list(rounds.lists)[rounds.rows.cards[:, PLAYER_SEAT]] == 0
    wins_a_double = is_one_hand & candidate.sound & (found.net >= 2)
    return not layout.has("actions") and not wins_a_double.any()


def with_other_wager(trial: Trial, candidate: Candidate) -> Candidate:
    """Take for another wager, such as a side bet, the columns that have an amount just where the money is wrong."""
    layout, rounds, wrong = candidate.layout, candidate.rounds, candidate.found.fault == WRONG_NET
    if not wrong.any() or not trial.is_open(layout, "other_wager"):
        return candidate
    initial_bets = rounds.stakes / candidate.found.stake
    excess = np.abs(logged_nets(rounds, candidate.found) - candidate.found.net) * initial_bets
    columns, covered = list[int](), np.zeros(candidate.size, bool)
    for column in amount_columns(trial, layout):
        amounts = np.abs(np.nan_to_num(amounts_at(trial, layout, column, trial.texts(column, rounds.first_rows))))
        placed = amounts > 0
        if not placed.any() or wrong[placed].mean() < MOSTLY:
            continue
        # Unless it is headed as a stake, it must be what the money is out by: a stake that is lost, or a net.
        explains = most(np.isclose(excess, amounts, atol=CENT_ROUNDING)[placed & wrong])
        is_no_accident = trial.hint("net", column) or wrong.sum() >= FEW
        if trial.hint("stake", column) or (explains and is_no_accident):
            columns, covered = [*columns, column], covered | placed
    if not covered[wrong].all():
        return candidate
    return trial.run(as_written(trial, trial.assign(layout, "other_wager", *columns))) or candidate


def with_other_money(trial: Trial, candidate: Candidate) -> LogLayout:
    """Take the further columns that follow from the money, such as a balance, so that they are checked against it."""
    layout = candidate.layout
    for field in ("net", "gross", "balance"):
        columns = amount_columns(trial, layout) if trial.is_open(layout, field) and field != layout.money else {}
        for column in sorted(columns, key=lambda column: -trial.hint(field, column)):
            is_varied = len(set(columns[column].tolist())) > 2 and not are_codes(columns[column])
            if is_varied and (other := _following(trial, trial.assign(layout, field, column), field)):
                layout = other
                break
    return layout


def _following(trial: Trial, layout: LogLayout, field: str) -> LogLayout | None:
    """The layout if its `field` of money agrees with what the rounds pay, and otherwise None."""
    options = [layout, layout.but(shared_balance=True)] if layout.has("seat") and layout.row != ROUND else [layout]
    for candidate in filter(None, (trial.run(as_written(trial, option)) for option in options)):
        rounds, found = candidate.rounds, candidate.found
        telling = candidate.sound & np.isfinite(amounts_due(field, rounds, found) + rounds.amounts[field])
        wrong = disagreeing(field, rounds, found, None)
        if field == layout.money:
            wrong |= found.fault == WRONG_NET
        if most(telling) and wrong.sum() <= SELDOM * telling.sum():
            if field == "balance" and layout.money != "balance":
                return candidate.layout.but(opening_balance=next(_opening_balances(candidate), None))
            return candidate.layout
    return None
