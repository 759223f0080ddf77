"""The stake that goes with a log's money: a column, or one amount for every round.

Throughout, `known` is the log as it replays without its money, and `plain` is the log with its money and no stake yet.
"""

from collections.abc import Iterator

import numpy as np

from analyzer.engines.kernels.logged import SOUND, UNKNOWN, WRONG_NET, WRONG_RAISE, WRONG_WINNER
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE
from analyzer.support.errors import argument
from analyzer.verification.inference.amounts import amount_columns, as_written, commonest
from analyzer.verification.inference.money_conventions import best_convention
from analyzer.verification.inference.trial import ENOUGH_ROUNDS, NEARLY_ALL, AmbiguityError, Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import (
    LARGEST_AMOUNT,
    SMALLEST_STAKE,
    LogLayout,
    columns_argument,
    no_money_argument,
)

#: Stakes are tried for each column that could be the money, so only so many columns are tried as the stake.
_MOST_COLUMNS = 12
#: Something else must fit this much more of the rounds to replace a column that is headed as the stake.
_FAVOUR_FOR_A_HEADER = 0.3
#: Unless it is headed so, a stake must fit more than this share of the rounds for conventions to be tried on it.
_WORTH_CONVENTIONS = 0.25
#: A column with no header to say so must have a stake in more than this share of the rows.
_OFTEN_STAKED = 0.25
#: A usual win pays from this to 1, as after a commission.
_NEARLY_EVEN = 0.9
#: In so many rounds at a stake of 1, at least this share of the losses would be of exactly 1.
_ROUNDS_WITH_ONES, _SHARE_OF_ONES = 100, 0.02
#: A table of counts is scaled to about so many rounds, to find its commonest loss.
_SAMPLE_OF_COUNTS = 1000
#: Fewer pushes than this say nothing of how pushes are paid.
_FEW_PUSHES = 3
#: Money that is further than this factor from what the stakes pay is not taken to be in another unit.
_LARGEST_SCALE = 1e9
#: Stakes vary if more than this share of the wins, and of the losses, are wrong for the one stake.
_SOME_WRONG = 0.02


def fit(candidate: Candidate, known: Candidate | None) -> float:
    """Of the rounds that have money and whose cards are right, the share that is paid rightly."""
    fault, has_money = candidate.found.fault, ~np.isnan(_amounts(candidate))
    wrong = np.isin(fault, (WRONG_NET, WRONG_RAISE, WRONG_WINNER)).sum()
    unreadable = max(candidate.unreadable - (known.unreadable if known else 0), 0)
    if candidate.layout.money == "gross" and candidate.size >= ENOUGH_ROUNDS:  # Many a column is 0 for every loss.
        has_money &= _amounts(candidate) != 0
    right = ((fault == SOUND) & has_money).sum()
    return float(right / max(right + wrong + unreadable, 1))


def _amounts(candidate: Candidate) -> np.ndarray:
    return candidate.rounds.amounts[candidate.layout.money or "net"]


def follows_winners(candidate: Candidate, known: Candidate) -> float:
    """How well the money follows the winners, whatever the stake.

    It is the mean of two shares: of the wins in which money is won, and of the losses in which none is.
    """
    amounts = _amounts(candidate)
    if candidate.layout.has_cards(known.rules):
        nets = np.where(candidate.dealt_rightly, candidate.found.net, np.nan)
    else:
        winners = dict(zip(known.rounds.first_rows.tolist(), known.found.winner.tolist(), strict=True))
        sides = np.array([winners.get(row, UNKNOWN) for row in candidate.rounds.first_rows.tolist()])
        nets = np.select([sides == PLAYER_SIDE, sides == HOUSE_SIDE], [1.0, -1.0], np.nan)
    is_gross, placed = candidate.layout.money == "gross", ~np.isnan(amounts) & (candidate.rounds.stakes > 0)
    placed &= (amounts != 0) | is_gross  # A round that was sat out shows nothing.
    won, lost = (amounts > 0)[placed & (nets > 0)], (amounts <= 0)[placed & (nets < 0)]
    groups = [each for each in (won, lost) if len(each) or candidate.size >= ENOUGH_ROUNDS]
    share = sum(each.sum() / max(len(each), 1) for each in groups) / max(len(groups), 1)
    if not candidate.layout.has_cards(known.rules) and not known.rules.has_decisions:  # The bet may be on either side.
        if candidate.layout.has("bet"):
            return 1.0
        return max(share, 1 - share) if len(won) or len(lost) else 0.0
    return share


def best_staked(trial: Trial, plain: Candidate, known: Candidate | None) -> Candidate:
    """The candidate with the stake that fits best. A column that is headed as the stake is favoured."""
    if not trial.is_open(plain.layout, "stake"):
        return best_convention(trial, plain)
    best, best_score = plain, -1.0
    for layout, is_named in _stakes(trial, plain):
        if candidate := trial.run(layout):
            if is_named or fit(candidate, known) > _WORTH_CONVENTIONS:
                candidate = best_convention(trial, candidate)
            score = fit(candidate, known)
            merit = score + _FAVOUR_FOR_A_HEADER if is_named else score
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

    def could_be_stakes(column: int) -> bool:
        return column in amounts and amounts[column].min() >= 0 and amounts[column].max() > 0

    named = [column for column in trial.hinted(layout, "stake", hints.MAY_NAME) if column in amounts]
    others = [column for column in trial.hinted(layout, "stake") if could_be_stakes(column) and column not in named]
    others = [column for column in others if not trial.is_bookkeeping(column)][:_MOST_COLUMNS]
    yield from ((with_column(column), True) for column in named)
    yield from ((with_column(column), False) for column in others if trial.hint("stake", column))
    # One stake for every round comes before an unnamed column, which is as likely the number of decks.
    if not named:
        yield from ((layout.but(first_bet=amount), False) for amount in _initial_bets(trial, plain))
    yield from ((with_column(column), False) for column in others if not trial.hint("stake", column))


def _initial_bets(trial: Trial, plain: Candidate) -> list[float]:
    """The amounts that could be the initial bet of every round."""
    amounts, rules = _amounts(plain), trial.rules
    if plain.layout.has_cards(rules):
        with np.errstate(divide="ignore", invalid="ignore"):
            stakes = amounts / plain.found.money
        # A loss or a push shows the stake. Wins do not, since they may all be paid wrongly.
        shown = commonest(stakes[plain.found.net <= 0])
        found = [1, shown or (commonest(stakes) if (amounts != 0).sum() > 2 and not (amounts < 0).any() else None)]
    elif plain.layout.money == "gross":
        usual = commonest(amounts) or 0
        found = [1, *(usual / float(1 + net) for net in sorted(set(rules.nets)) if _NEARLY_EVEN <= net <= 1)]
    else:
        found = [_usual_loss(trial, plain), 1]
    return [amount for amount in dict.fromkeys(found) if amount and SMALLEST_STAKE <= amount <= LARGEST_AMOUNT]


def _usual_loss(trial: Trial, candidate: Candidate) -> float:
    """The commonest loss; or 1, if the log could well be in initial bets, where to lose exactly 1 is common."""
    losses, counts = -_amounts(candidate), candidate.rounds.counts
    if counts is not None:
        losses = np.repeat(losses, np.ceil(_SAMPLE_OF_COUNTS * counts / max(counts.sum(), 1)).astype(int))
    usual, at_a_stake_of_1 = commonest(losses) or 1, {-float(net) for net in trial.rules.nets}
    should_have_ones = len(losses) >= _ROUNDS_WITH_ONES and 1 in at_a_stake_of_1
    has_ones = (losses == 1).sum() >= _SHARE_OF_ONES * (losses > 0).sum()
    return 1 if usual in at_a_stake_of_1 and (has_ones or not should_have_ones) else usual


def _is_believable(trial: Trial, candidate: Candidate) -> bool:
    """Whether a stake that no header names fits for a better reason than that much of the money is 0."""
    layout, found = candidate.layout, candidate.found
    if layout.has("stake"):
        # A column that is mostly 0 fits whatever is 0 beside it.
        column = trial.positions(layout, "stake")[0]
        return bool(trial.hint("stake", column)) or (candidate.rounds.stakes > 0).mean() > _OFTEN_STAKED
    # Winnings alone, with 0 for a loss, would pass for the gross of half the stake but for the pushes.
    pushes = found.winner == NEITHER_SIDE
    return layout.money != "gross" or pushes.sum() < _FEW_PUSHES or candidate.sound[pushes].mean() > 1 / 2


def require_known_stakes(trial: Trial, candidate: Candidate) -> None:
    """Ask for the stakes where the money does not fit those that were guessed, which is then no fault of the log."""
    layout, rules = candidate.layout, trial.rules
    if layout.has("stake"):
        _require_one_unit(trial, candidate)
        return
    if "stake" in trial.given:
        return
    shows_losses = layout.money != "gross" and not layout.has_cards(rules)
    if layout.has_cards(rules):
        is_unsure = _stakes_vary(candidate)
    elif layout.first_bet != 1:  # With decisions, a varying stake cannot be told from doubles and splits.
        is_unsure = rules.has_decisions or candidate.faults > 0
    else:
        is_unsure = shows_losses and _usual_loss(trial, candidate) != 1
    if is_unsure:
        usual = (
            f"its usual loss is {_usual_loss(trial, candidate):g}" if shows_losses else "they do not all seem to be 1"
        )
        question = (
            f"{trial.table.name} has no stakes, and {usual}. Give {argument('stake')}, or "
            f"{columns_argument({'stake': 'NAME'})}, or leave the money out with {no_money_argument()}."
        )
        raise AmbiguityError(question, layout, "first_bet", "stake")


def _require_one_unit(trial: Trial, candidate: Candidate) -> None:
    """Ask if the money is a fixed multiple of what the logged stakes pay, as with cents beside dollars."""
    layout, due = candidate.layout, candidate.found.money if candidate.layout.has_cards(trial.rules) else -1
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = commonest(_amounts(candidate) / (candidate.rounds.stakes * due)) or 1
    if candidate.sound_share >= 1 / 2 or not 1 / _LARGEST_SCALE < scale < _LARGEST_SCALE:
        return
    scaled = trial.run(layout.but(first_bet=scale))
    scaled = scaled and best_convention(trial, scaled)
    if scaled and scaled.sound_share > NEARLY_ALL and scaled.size >= ENOUGH_ROUNDS:
        question = (
            f"In {trial.table.name}, all money is {scale:g} times what the stakes pay. If it is in other units, give "
            f"{argument('stake')}, where that is constant."
        )
        raise AmbiguityError(question, scaled.layout, "first_bet")


def _stakes_vary(candidate: Candidate) -> bool:
    """Whether wins and losses alike come in several sizes, in hands that drew no card and so did not double."""
    amounts, found = _amounts(candidate), candidate.found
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
    return wins_vary and all(wrong[group].sum() > max(1, _SOME_WRONG * group.sum()) for group in groups)
