"""The column that says which of the game's bets each row made."""

from collections import Counter

from analyzer.engines.kernels.logged import SOUND
from analyzer.verification.inference.refusal import AmbiguityError
from analyzer.verification.inference.stakes import follows_winners, telling
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import LogLayout, columns_argument, no_money_argument
from analyzer.verification.logs.results import bet_names
from analyzer.verification.logs.values import NOTHING, tidy
from analyzer.verification.thresholds import ALL_BUT_A_FEW, MOST_WORDS, NEARLY_ALL, SELDOM


def with_bet(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take a column for the bets if its header says so, or if the money goes the way of the bets that it names."""
    if not trial.is_open(layout, "bet") or len(bet_names(trial.rules)) < 2:
        return layout
    columns = [
        column for column in trial.hinted(layout, "bet") if trial.hint("winner", column) <= trial.hint("bet", column)
    ]
    in_words = [column for column in columns if trial.could_be(layout, "bet", column)]
    if in_words and trial.hint("bet", in_words[0]) > hints.NO_HINT:
        return trial.assign(layout, "bet", in_words[0])
    if trial.rules.has_decisions or not layout.money or not layout.has_cards(trial.rules):
        return layout
    if columns and trial.hint("bet", columns[0]) >= hints.NAMES:  # Rows with a word that stays unknown are unreadable.
        reading = trial.assign(layout, "bet", columns[0])
        return reading.but(bets=_learn_words(trial, reading, columns[0]))
    best, best_share = layout, _agreement(trial, layout)
    for column in columns if best_share < ALL_BUT_A_FEW else ():
        reading = trial.assign(layout, "bet", column)
        reading = reading if column in in_words else reading.but(bets=_learn_words(trial, reading, column))
        if (column in in_words or reading.bets) and (share := _agreement(trial, reading)) > max(best_share, NEARLY_ALL):
            best, best_share = reading, share
    return best


def _agreement(trial: Trial, layout: LogLayout) -> float:
    """How well the money goes the way of each row's bet."""
    return follows_winners(candidate) if (candidate := trial.run(layout)) else 0


def _learn_words(trial: Trial, layout: LogLayout, column: int) -> dict[str, str]:
    """By word of the column: the bet that the money mostly follows where it stands. Empty unless those differ."""
    words = set(map(tidy, trial.cells(column))) - set(NOTHING)
    if not 1 < len(words) <= MOST_WORDS or trial.is_short:
        return {}
    agreeing = {bet.name: Counter[str]() for bet in trial.rules.game.bets()}
    for name, counts in agreeing.items():
        if candidate := trial.run(layout.but(bets=dict.fromkeys(words, name))):
            agrees = telling(candidate) & ((candidate.amounts > 0) == (candidate.found.net > 0))
            counts.update(map(tidy, trial.texts(column, candidate.rounds.first_rows[agrees])))
    meanings = {word: max(agreeing, key=lambda name: agreeing[name][word]) for word in sorted(words)}
    meanings = {word: name if agreeing[name][word] else "" for word, name in meanings.items()}
    names = [name for name in meanings.values() if name]
    return meanings if len(set(names)) == len(names) > 1 else {}


def require_known_bets(trial: Trial, candidate: Candidate) -> None:
    """Ask which bet each row made, if the money is right for one bet in some rounds and for another in the rest."""
    fits_in_part = SELDOM < candidate.sound_share < NEARLY_ALL
    if not trial.is_open(candidate.layout, "bet") or not fits_in_part or trial.is_short:
        return
    replayer, rounds, fits_some_bet = trial.replayer.by(candidate.layout), candidate.rounds, candidate.sound
    for bet in filter(replayer.can_check, range(1, len(bet_names(trial.rules)))):
        fits_some_bet = fits_some_bet | (replayer.examine(rounds._replace(bets=rounds.bets + bet)).fault == SOUND)
    # A wrong payout spoils only the wins, where another bet spoils some of the losses too.
    is_loss = candidate.found.net < 0
    sound_losses = candidate.sound[is_loss].sum() / max(is_loss.sum(), 1)
    if fits_some_bet.mean() > ALL_BUT_A_FEW and SELDOM < sound_losses < NEARLY_ALL:
        way_out = f"Name each row's with {columns_argument({'bet': 'NAME'})}, or give {no_money_argument()}."
        raise AmbiguityError(f"In {trial.table.name}, the money is of several bets.", candidate.layout, way_out)
