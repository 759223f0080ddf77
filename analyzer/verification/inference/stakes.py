"""The stake that goes with a log's money: a column, or one amount for every round."""

from collections.abc import Iterator

import numpy as np

from analyzer.engines.kernels.logged import SOUND, UNKNOWN, WRONG_NET, WRONG_RAISE, WRONG_WINNER
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE
from analyzer.support.errors import argument
from analyzer.verification.inference.amounts import amount_columns, as_written, commonest
from analyzer.verification.inference.money_conventions import best_convention
from analyzer.verification.inference.trial import ENOUGH, AmbiguityError, Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import (
    LARGEST_AMOUNT,
    SMALLEST_STAKE,
    LogLayout,
    columns_argument,
    no_money_argument,
)

_MOST_COLUMNS = 12
_FAVOUR_FOR_A_HEADER = 0.3


def fit(candidate: Candidate, known: Candidate | None) -> float:
    """Of the rounds that have money and whose cards are right, the share that is paid rightly."""
    fault, has_money = candidate.found.fault, ~np.isnan(_amounts(candidate))
    wrong = np.isin(fault, (WRONG_NET, WRONG_RAISE, WRONG_WINNER)).sum()
    unreadable = max(candidate.unreadable - (known.unreadable if known else 0), 0)
    if candidate.layout.money == "gross" and candidate.size >= ENOUGH:  # Many a column is 0 for every loss.
        has_money &= _amounts(candidate) != 0
    right = ((fault == SOUND) & has_money).sum()
    return float(right / max(right + wrong + unreadable, 1))


def _amounts(candidate: Candidate) -> np.ndarray:
    return candidate.rounds.amounts[candidate.layout.money or "net"]


def follows_winners(candidate: Candidate, known: Candidate) -> float:
    """Whatever the stake: of the wins and of the losses, the mean share in which the money moves the right way."""
    amounts = _amounts(candidate)
    if candidate.layout.has_cards(known.rules):
        nets = np.where(candidate.sound | (candidate.found.fault >= WRONG_WINNER), candidate.found.net, np.nan)
    else:
        winners = dict(zip(known.rounds.first_rows.tolist(), known.found.winner.tolist(), strict=True))
        sides = np.array([winners.get(row, UNKNOWN) for row in candidate.rounds.first_rows.tolist()])
        nets = np.select([sides == PLAYER_SIDE, sides == HOUSE_SIDE], [1.0, -1.0], np.nan)
    is_gross, placed = candidate.layout.money == "gross", ~np.isnan(amounts) & (candidate.rounds.stakes > 0)
    placed &= (amounts != 0) | is_gross  # A round that was sat out shows nothing.
    won, lost = (amounts > 0)[placed & (nets > 0)], (amounts <= 0)[placed & (nets < 0)]
    groups = [each for each in (won, lost) if len(each) or candidate.size >= ENOUGH]
    share = sum(each.sum() / max(len(each), 1) for each in groups) / max(len(groups), 1)
    if not candidate.layout.has_cards(known.rules) and not known.rules.has_decisions:  # The bet may be on either side.
        if candidate.layout.has("bet"):
            return 1.0
        return max(share, 1 - share) if len(won) or len(lost) else 0.0
    return share


def best_staked(trial: Trial, plain: Candidate, known: Candidate | None) -> Candidate:
    """A column that is headed as the stake is kept unless something else fits far better."""
    if not trial.is_open(plain.layout, "stake"):
        return best_convention(trial, plain)
    best, best_score = plain, -1.0
    for layout, is_named in _stakes(trial, plain):
        if candidate := trial.run(layout):
            candidate = best_convention(trial, candidate) if is_named or fit(candidate, known) > 0.25 else candidate
            score = fit(candidate, known)
            merit = score + _FAVOUR_FOR_A_HEADER if is_named else score
            if merit > best_score and (is_named or _is_believable(trial, candidate)):
                best, best_score = candidate, merit
            if score == 1 and best is candidate:
                break
    return best


def _stakes(trial: Trial, plain: Candidate) -> Iterator[tuple[LogLayout, bool]]:
    layout, columns = plain.layout, amount_columns(trial, plain.layout)
    likely = [
        at for at in trial.hinted(layout, "stake") if at in columns and columns[at].min() >= 0 < columns[at].max()
    ]
    named = [at for at in trial.hinted(layout, "stake", hints.MAY_NAME) if at in columns]
    yield from ((as_written(trial, trial.put(layout, "stake", at)), True) for at in named)
    others = [at for at in likely if at not in named and not trial.is_bookkeeping(at)][:_MOST_COLUMNS]
    # An unnamed column that never changes is as likely the number of decks.
    first = [at for at in others if trial.hint("stake", at)]
    yield from ((as_written(trial, trial.put(layout, "stake", at)), False) for at in first)
    if not named:
        yield from ((layout.but(first_bet=amount), False) for amount in _initial_bets(trial, plain))
    yield from ((as_written(trial, trial.put(layout, "stake", at)), False) for at in others if at not in first)


def _initial_bets(trial: Trial, plain: Candidate) -> list[float]:
    amounts, rules = _amounts(plain), trial.rules
    if plain.layout.has_cards(rules):
        with np.errstate(divide="ignore", invalid="ignore"):
            stakes = amounts / plain.found.money
        # A loss or a push shows the stake. Wins do not, since they may all be paid wrongly.
        shown = commonest(stakes[plain.found.net <= 0])
        found = [1, shown or (commonest(stakes) if (amounts != 0).sum() > 2 and not (amounts < 0).any() else None)]
    elif plain.layout.money == "gross":
        usual = commonest(amounts) or 0
        found = [1, *(usual / float(1 + net) for net in sorted(set(rules.nets)) if 0.9 <= net <= 1)]
    else:
        found = [_usual_loss(trial, plain), 1]
    return [amount for amount in dict.fromkeys(found) if amount and SMALLEST_STAKE <= amount <= LARGEST_AMOUNT]


def _usual_loss(trial: Trial, candidate: Candidate) -> float:
    """It is 1 where the log could well be in initial bets. To lose exactly one is common in every game."""
    amounts, counts = _amounts(candidate), candidate.rounds.counts
    losses = -(
        amounts if counts is None else np.repeat(amounts, np.ceil(1000 * counts / max(counts.sum(), 1)).astype(int))
    )
    usual, single = commonest(losses) or 1, {-float(net) for net in trial.rules.nets}
    has_ones = len(losses) < 100 or 1 not in single or (losses == 1).sum() >= 0.02 * (losses > 0).sum()
    return 1 if usual in single and has_ones else usual


def _is_believable(trial: Trial, candidate: Candidate) -> bool:
    layout, found = candidate.layout, candidate.found
    if layout.has("stake"):
        # A column that is mostly 0 fits whatever is 0 beside it.
        at = trial.positions(layout, "stake")[0]
        return bool(trial.hint("stake", at)) or (candidate.rounds.stakes > 0).mean() > 0.25
    # Winnings alone, with 0 for a loss, would pass for the gross of half the stake but for the pushes.
    pushes = found.winner == NEITHER_SIDE
    return layout.money != "gross" or pushes.sum() < 3 or candidate.sound[pushes].mean() > 0.5


def require_known_stakes(trial: Trial, candidate: Candidate) -> None:
    """Amounts that are not the stake's must not be taken for faults if the stake is not known."""
    layout, name, rules = candidate.layout, trial.table.name, trial.rules
    amounts, found = _amounts(candidate), candidate.found
    if "stake" in trial.given and not layout.has("stake"):
        return
    if layout.has("stake"):
        with np.errstate(divide="ignore", invalid="ignore"):
            paid = amounts / (candidate.rounds.stakes * (found.money if layout.has_cards(rules) else -1))
        scale = commonest(paid) or 1
        scaled = trial.run(layout.but(first_bet=scale)) if candidate.share < 0.5 and 1e-9 < scale < 1e9 else None
        scaled = scaled and best_convention(trial, scaled)
        if scaled and scaled.share > 0.9 and scaled.size >= ENOUGH:
            question = f"In {name}, all money is {scale:g} times what the stakes pay. If it is in other units, give"
            raise AmbiguityError(f"{question} {argument('stake')}, where that is constant.", scaled.layout, "first_bet")
        return
    if layout.has_cards(rules):
        varies = _stakes_vary(candidate)
    else:
        varies = layout.first_bet != 1 and (rules.has_decisions or candidate.faults > 0)
        varies = varies or (layout.money != "gross" and layout.first_bet == 1 and _usual_loss(trial, candidate) != 1)
    if varies:
        is_usual = layout.money != "gross" and not layout.has_cards(rules)
        usual = f"its usual loss is {_usual_loss(trial, candidate):g}" if is_usual else "they do not all seem to be 1"
        question = (
            f"{name} has no stakes, and {usual}. Give {argument('stake')}, or {columns_argument({'stake': 'NAME'})}, "
            f"or leave the money out with {no_money_argument()}."
        )
        raise AmbiguityError(question, layout, "first_bet", "stake")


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
    if candidate.size < ENOUGH and candidate.layout.first_bet != 1:  # The stake is then little more than a guess.
        return bool(wrong[usual_wins | lost].any() or (np.nan_to_num(amounts) != 0).sum() < 2)
    return wins_vary and all(wrong[group].sum() > max(1, 0.02 * group.sum()) for group in groups)
