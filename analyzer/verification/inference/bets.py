"""The column that says which of the game's bets each row made."""

from collections import Counter

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import SOUND
from analyzer.rules.conventions import HOUSE_SIDE, PLAYER_SIDE
from analyzer.verification.inference.trial import ENOUGH, AmbiguityError, Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import LogLayout, columns_argument, no_money_argument
from analyzer.verification.logs.results import bet_names
from analyzer.verification.logs.values import NOTHING, tidy

_MOST_WORDS = 5


def with_bet(trial: Trial, layout: LogLayout) -> LogLayout:
    """A column that names bets is taken if its header says so, or if the money follows it."""
    if not trial.is_open(layout, "bet") or len(bet_names(trial.rules)) < 2:
        return layout
    columns = [at for at in trial.hinted(layout, "bet") if trial.hint("winner", at) <= trial.hint("bet", at)]
    in_words = [at for at in columns if trial.readable(layout, "bet", at) > 0.9]
    if in_words and trial.hint("bet", in_words[0]) > hints.NO_HINT:
        return trial.put(layout, "bet", in_words[0])
    if trial.rules.has_decisions or not layout.money:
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
    candidate, decided = trial.run(layout), trial.run(layout.without_money())
    if not candidate or not decided or not decided.layout.has_results(trial.rules):
        return np.zeros(0, np.int64), np.zeros(0, bool)
    rows, places, others = np.intersect1d(candidate.rounds.first_rows, decided.rounds.first_rows, return_indices=True)
    every_bet = [trial.replayer.rules_of(bet) for bet in range(len(bet_names(trial.rules)))]
    wins = np.array(list(map(_wins_by_side, every_bet)))
    amounts, bets, winners = (
        candidate.rounds.amounts[money][places],
        candidate.rounds.bets[places],
        decided.found.winner[others],
    )
    # A tie returns most stakes, and a row with no bet has no money.
    telling = ~np.isnan(amounts) & np.isin(winners, (PLAYER_SIDE, HOUSE_SIDE)) & (candidate.rounds.stakes[places] > 0)
    telling &= (amounts != 0) | (money == "gross")
    return rows[telling], ((amounts > 0) == wins[bets, winners])[telling]


def _wins_by_side(rules: BetRules) -> list[bool]:
    """By winner: whether the bet can win in a round that he wins."""
    winning = {winner for winner, net in zip(rules.winners, rules.nets, strict=True) if net > 0}
    return [side in winning for side in range(len(rules.conventions.sides))]


def _agreement(trial: Trial, layout: LogLayout) -> float:
    _, agrees = _agreements(trial, layout)
    return float(agrees.mean()) if len(agrees) else 1


def _learnt(trial: Trial, layout: LogLayout, at: int) -> dict[str, str]:
    """Each word means the bet that the money follows where it stands."""
    words = set(map(tidy, trial.cells(at))) - set(NOTHING)
    if not 1 < len(words) <= _MOST_WORDS or len(trial.cells(at)) < ENOUGH:
        return {}
    agreeing = {}
    for bet in trial.rules.game.bets():
        rows, agrees = _agreements(trial, layout.but(bets=dict.fromkeys(words, bet.name)))
        agreeing[bet.name] = Counter(map(tidy, trial.texts(at, rows[agrees])))
    meanings = {word: max(agreeing, key=lambda name: agreeing[name][word]) for word in sorted(words)}
    meanings = {word: name if agreeing[name][word] else "" for word, name in meanings.items()}
    names = [name for name in meanings.values() if name]
    return meanings if len(set(names)) == len(names) > 1 else {}


def require_known_bets(trial: Trial, candidate: Candidate) -> None:
    """Money that is right for one bet in some rounds, and for another in the rest, is not known to be wrong."""
    if not trial.is_open(candidate.layout, "bet") or not 0.2 < candidate.share < 0.9 or candidate.size < ENOUGH:
        return
    replayer, rounds, sound = trial.replayer.by(candidate.layout), candidate.rounds, candidate.sound
    for bet in filter(replayer.can_check, range(1, len(bet_names(trial.rules)))):
        sound = sound | (replayer.examine(rounds._replace(bets=rounds.bets + bet)).fault == SOUND)
    is_loss = candidate.found.net < 0
    if sound.mean() > 0.97 and 0.1 < candidate.sound[is_loss].sum() / max(is_loss.sum(), 1) < 0.9:
        question = (
            f"In {trial.table.name}, the money is of several bets. Say which in each row with "
            f"{columns_argument({'bet': 'NAME'})}, or leave it out with {no_money_argument()}."
        )
        raise AmbiguityError(question, candidate.layout, "bet")
