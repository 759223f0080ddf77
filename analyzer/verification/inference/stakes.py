"""The stake that goes with a log's money: a column, or one amount for every round.

Throughout, `known` is the log as it replays without its money, and `plain` is the log with its money and no stake yet.
"""

from collections.abc import Iterator

import numpy as np

from analyzer.engines.kernels.logged import SOUND, WRONG_NET, WRONG_RAISE, WRONG_WINNER
from analyzer.rules.conventions import NEITHER_SIDE
from analyzer.support.errors import argument
from analyzer.support.numbers import most
from analyzer.verification.inference.amounts import amount_columns, as_written, commonest
from analyzer.verification.inference.money_conventions import best_convention
from analyzer.verification.inference.refusal import AmbiguityError
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import (
    LARGEST_AMOUNT,
    SMALLEST_STAKE,
    LogLayout,
    columns_argument,
    no_money_argument,
)
from analyzer.verification.thresholds import ENOUGH_ROUNDS, FEW, MOSTLY, NEARLY_ALL, OFTEN, RARELY, SELDOM


def fit(candidate: Candidate, known: Candidate) -> float:
    """Of the rounds that have money and whose cards are right, the share that is paid rightly."""
    fault, has_money = candidate.found.fault, ~np.isnan(candidate.amounts)
    wrong = np.isin(fault, (WRONG_NET, WRONG_RAISE, WRONG_WINNER)).sum()
    unreadable = max(candidate.unreadable - known.unreadable, 0)
    if candidate.layout.money == "gross" and candidate.size >= ENOUGH_ROUNDS:  # Many a column is 0 for every loss.
        has_money &= candidate.amounts != 0
    right = ((fault == SOUND) & has_money).sum()
    return float(right / max(right + wrong + unreadable, 1))


def telling(candidate: Candidate) -> np.ndarray:
    """By round: whether its cards were won or lost, and it has money. A round that was sat out shows nothing."""
    has_money = ~np.isnan(candidate.amounts) & ((candidate.amounts != 0) | (candidate.layout.money == "gross"))
    is_decided = candidate.dealt_rightly & (np.abs(candidate.found.net) > 0)
    return np.asarray(has_money & is_decided & (candidate.rounds.stakes > 0))


def follows_winners(candidate: Candidate) -> float:
    """The mean of two shares, whatever the stake: of the wins in which money is won, and of the losses with none."""
    amounts, wins = candidate.amounts[counted := telling(candidate)], candidate.found.net[counted] > 0
    groups = [each for each in (amounts[wins] > 0, amounts[~wins] <= 0) if len(each) or candidate.size >= ENOUGH_ROUNDS]
    return float(sum(each.sum() / max(len(each), 1) for each in groups) / max(len(groups), 1))


def best_staked(trial: Trial, plain: Candidate, known: Candidate) -> Candidate:
    """The candidate with the stake that fits best. A column that is headed as the stake is favoured."""
    if not trial.is_open(plain.layout, "stake"):
        return best_convention(trial, plain)
    best, best_score = plain, -1.0
    for layout, is_named in _stakes(trial, plain):
        if candidate := trial.run(layout):
            if is_named or fit(candidate, known) > SELDOM:
                candidate = best_convention(trial, candidate)
            score = fit(candidate, known)
            merit = score + OFTEN if is_named else score
            if merit > best_score and (is_named or _is_believable(trial, candidate)):
                best, best_score = candidate, merit
            if score == 1 and best is candidate:
                break
    return best


def _stakes(trial: Trial, plain: Candidate) -> Iterator[tuple[LogLayout, bool]]:
    """The layout with each possible stake, the likeliest first; and whether a header names that as the stake."""
    layout, amounts = plain.layout, amount_columns(trial, plain.layout)

    def with_column(column: int) -> LogLayout:
        return as_written(trial, trial.assign(layout, "stake", column))

    could_be = [at for at, each in amounts.items() if each.min() >= 0 and each.any() and not trial.is_bookkeeping(at)]
    named = [column for column in trial.hinted(layout, "stake", hints.MAY_NAME) if column in amounts]
    others = [column for column in trial.hinted(layout, "stake") if column in could_be and column not in named]
    yield from ((with_column(column), True) for column in named)
    yield from ((with_column(column), False) for column in others if trial.hint("stake", column))
    # One stake for every round comes before an unnamed column, which is as likely the number of decks.
    if not named:
        yield from ((layout.but(first_bet=amount), False) for amount in _initial_bets(plain))
    yield from ((with_column(column), False) for column in others if not trial.hint("stake", column))


def _initial_bets(plain: Candidate) -> list[float]:
    """The amounts that could be the initial bet of every round."""
    amounts = plain.amounts
    with np.errstate(divide="ignore", invalid="ignore"):
        stakes = amounts / plain.found.money
    # A loss or a push shows the stake. Wins do not, since they may all be paid wrongly.
    shown = commonest(stakes[plain.found.net <= 0])
    found = [1, shown or (commonest(stakes) if (amounts != 0).sum() > 2 and not (amounts < 0).any() else None)]
    return [amount for amount in dict.fromkeys(found) if amount and SMALLEST_STAKE <= amount <= LARGEST_AMOUNT]


def _is_believable(trial: Trial, candidate: Candidate) -> bool:
    """Whether a stake that no header names fits for a better reason than that much of the money is 0."""
    layout, found = candidate.layout, candidate.found
    if layout.has("stake"):
        # A column that is mostly 0 fits whatever is 0 beside it.
        column = trial.positions(layout, "stake")[0]
        return bool(trial.hint("stake", column)) or (candidate.rounds.stakes > 0).mean() > OFTEN
    # Winnings alone, with 0 for a loss, would pass for the gross of half the stake but for the pushes.
    pushes = found.winner == NEITHER_SIDE
    return layout.money != "gross" or pushes.sum() < FEW or most(candidate.sound[pushes])


def require_known_stakes(trial: Trial, candidate: Candidate) -> None:
    """Ask for the stakes where the money does not fit those that were guessed, which is then no fault of the log."""
    if candidate.layout.has("stake"):
        require_one_unit(trial, candidate)
    elif "stake" not in trial.given and _stakes_vary(candidate):
        cause = f"{trial.table.name} has no column of stakes, and no one stake fits its money."
        naming = f"Give {columns_argument({'stake': 'NAME'})}, or leave out the money with {no_money_argument()}."
        giving = f"Give the initial bet with {argument('stake')}. If it varies, log it as stake."
        raise AmbiguityError(cause, candidate.layout, giving if trial.is_short else naming)


def require_one_unit(trial: Trial, candidate: Candidate) -> None:
    """Ask if the money is a fixed multiple of what the logged stakes pay, as with cents beside dollars."""
    layout, due = candidate.layout, candidate.found.money if candidate.layout.has_cards(trial.rules) else -1
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = commonest(candidate.amounts / (candidate.rounds.stakes * due)) or 1
    if candidate.sound_share >= MOSTLY or not SMALLEST_STAKE <= scale <= LARGEST_AMOUNT:
        return
    scaled = trial.run(layout.but(first_bet=scale))
    scaled = scaled and best_convention(trial, scaled)
    if scaled and scaled.sound_share > NEARLY_ALL and scaled.size >= ENOUGH_ROUNDS:
        cause = f"In {trial.table.name}, all money is {scale:g} times what the stakes pay. It may be in other units."
        raise AmbiguityError(cause, scaled.layout, keys=["first_bet"])


def _stakes_vary(candidate: Candidate) -> bool:
    """Whether wins and losses alike come in several sizes, in hands that drew no card and so did not double."""
    amounts, found = candidate.amounts, candidate.found
    sizes = np.diff(candidate.rounds.lists.start)[candidate.rounds.rows.cards[:, 0]]
    plain = (sizes <= 2) | (not candidate.rules.has_decisions)
    won, lost = plain & (found.net > 0) & (amounts > 0), plain & (found.net < 0) & (amounts < 0)
    wrong = found.fault == WRONG_NET
    usual_wins = won & np.isclose(found.net, commonest(found.net[won]) or 0)
    wins_vary = len(set(amounts[usual_wins].round(2).tolist())) > 1  # If all are out by the same, the payout is wrong.
    groups = [usual_wins] if candidate.layout.money == "gross" else [usual_wins, lost]
    stake_is_a_guess = candidate.size < ENOUGH_ROUNDS and candidate.layout.first_bet != 1
    if stake_is_a_guess:
        return bool(wrong[usual_wins | lost].any() or (np.nan_to_num(amounts) != 0).sum() < 2)
    return wins_vary and all(wrong[group].sum() > max(1, RARELY * group.sum()) for group in groups)
