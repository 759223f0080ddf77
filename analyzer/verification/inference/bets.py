"""The column that says which of the game's bets each row made."""

from collections import Counter

import numpy as np

from analyzer.engines.shoe.replay.kernels.logged import SOUND
from analyzer.rules.conventions import HOUSE_SIDE, PLAYER_SIDE
from analyzer.verification.inference.trial import ENOUGH, AmbiguityError, Attempt, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.arguments import columns_argument, no_money_argument
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.logs.results import bet_names
from analyzer.verification.logs.values import NOTHING, tidy

_MOST_WORDS = 5


def with_bet(trial: Trial, layout: LogLayout) -> LogLayout:
    """A column that names bets is taken if its header says so, or if the money follows it."""
    if not trial.is_open(layout, "bet") or len(bet_names(trial.book)) < 2:
        return layout
    columns = [at for at in trial.hinted(layout, "bet") if trial.hint("winner", at) <= trial.hint("bet", at)]
    in_words = [at for at in columns if trial.readable(layout, "bet", at) > 0.9]
    if in_words and trial.hint("bet", in_words[0]) > hints.NO_HINT:
        return trial.put(layout, "bet", in_words[0])
    if trial.book.has_decisions or not layout.money:
        return layout
    if columns and trial.hint("bet", columns[0]) >= hints.NAMES:  # Rows with a word that stays unknown are unreadable.
        reading = trial.put(layout, "bet", columns[0])
        return reading.but(bets=_learnt(trial, reading, columns[0]))
    best, best_share = layout, _agreement(trial, layout)
    for at in columns if best_share < 0.95 else ():
        reading = trial.put(layout, "bet", at)
        reading = reading if at in in_words else reading.but(bets=_learnt(trial, reading, at))
        if (at in in_words or reading.bets) and (share := _agreement(trial, reading)) > max(best_share, 0.9):
            best, best_share = reading, share
    return best


def _agreements(trial: Trial, layout: LogLayout) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a result, and whether each one's money goes the way of its bet, whatever the stake."""
    money = layout.money or "net"
    attempt, decided = trial.run(layout), trial.run(layout.without_money())
    if not attempt or not decided or not decided.layout.has_results(trial.book):
        return np.zeros(0, np.int64), np.zeros(0, bool)
    rows, places, others = np.intersect1d(attempt.rounds.first_rows, decided.rounds.first_rows, return_indices=True)
    books = [trial.replayer.book_of(bet) for bet in range(len(bet_names(trial.book)))]
    wins = np.array(
        [[(book.machine.nets[book.machine.winners == side] > 0).any() for side in range(3)] for book in books]
    )
    amounts, bets, winners = (
        attempt.rounds.amounts[money][places],
        attempt.rounds.bets[places],
        decided.found.winner[others],
    )
    # A tie returns most stakes, and a row with no bet has no money.
    telling = ~np.isnan(amounts) & np.isin(winners, (PLAYER_SIDE, HOUSE_SIDE)) & (attempt.rounds.stakes[places] > 0)
    telling &= (amounts != 0) | (money == "gross")
    return rows[telling], ((amounts > 0) == wins[bets, winners])[telling]


def _agreement(trial: Trial, layout: LogLayout) -> float:
    _, agrees = _agreements(trial, layout)
    return float(agrees.mean()) if len(agrees) else 1


def _learnt(trial: Trial, layout: LogLayout, at: int) -> dict[str, str]:
    """Each word means the bet that the money follows where it stands."""
    words = set(map(tidy, trial.cells(at))) - set(NOTHING)
    if not 1 < len(words) <= _MOST_WORDS or len(trial.cells(at)) < ENOUGH:
        return {}
    agreeing = {}
    for bet in trial.book.game.bets():
        rows, agrees = _agreements(trial, layout.but(bets=dict.fromkeys(words, bet.name)))
        agreeing[bet.name] = Counter(map(tidy, trial.texts(at, rows[agrees])))
    meanings = {word: max(agreeing, key=lambda name: agreeing[name][word]) for word in sorted(words)}
    meanings = {word: name if agreeing[name][word] else "" for word, name in meanings.items()}
    names = [name for name in meanings.values() if name]
    return meanings if len(set(names)) == len(names) > 1 else {}


def require_known_bets(trial: Trial, attempt: Attempt) -> None:
    """Money that is right for one bet in some rounds, and for another in the rest, is not known to be wrong."""
    if not trial.is_open(attempt.layout, "bet") or not 0.2 < attempt.share < 0.9 or attempt.size < ENOUGH:
        return
    replayer, rounds, sound = trial.replayer.by(attempt.layout), attempt.rounds, attempt.sound
    for bet in filter(replayer.can_check, range(1, len(bet_names(trial.book)))):
        sound = sound | (replayer.examine(rounds._replace(bets=rounds.bets + bet)).fault == SOUND)
    is_loss = attempt.found.net < 0
    if sound.mean() > 0.97 and 0.1 < attempt.sound[is_loss].sum() / max(is_loss.sum(), 1) < 0.9:
        question = (
            f"In {trial.table.name}, the money is of several bets. Say which in each row with "
            f"{columns_argument({'bet': 'NAME'})}, or leave it out with {no_money_argument()}."
        )
        raise AmbiguityError(question, attempt.layout, "bet")
