"""The column that says which of the game's bets each row made."""

from collections import Counter

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import SOUND
from analyzer.rules.conventions import HOUSE_SIDE, PLAYER_SIDE
from analyzer.verification.inference.refusal import AmbiguityError
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import LogLayout, columns_argument, no_money_argument
from analyzer.verification.logs.results import bet_names
from analyzer.verification.logs.values import NOTHING, tidy
from analyzer.verification.thresholds import ALL_BUT_A_FEW, ENOUGH_ROUNDS, MOST_WORDS, NEARLY_ALL, SELDOM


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


def _agreements(trial: Trial, layout: LogLayout) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a side won, and for each whether its money goes the way of its bet, whatever the stake."""
    money = layout.money or "net"
    candidate, decided = trial.run(layout), trial.run(layout.without_money())
    if not candidate or not decided:
        return np.zeros(0, np.int64), np.zeros(0, bool)
    rows, places, others = np.intersect1d(candidate.rounds.first_rows, decided.rounds.first_rows, return_indices=True)
    every_bet = [trial.replayer.rules_of(bet) for bet in range(len(bet_names(trial.rules)))]
    wins = np.array(list(map(_wins_by_side, every_bet)))
    amounts, bets = candidate.rounds.amounts[money][places], candidate.rounds.bets[places]
    winners = decided.found.winner[others]
    # A tie returns most stakes, and a row with no bet has no money.
    telling = ~np.isnan(amounts) & np.isin(winners, (PLAYER_SIDE, HOUSE_SIDE)) & (candidate.rounds.stakes[places] > 0)
    telling &= (amounts != 0) | (money == "gross")
    return rows[telling], ((amounts > 0) == wins[bets, winners])[telling]


def _wins_by_side(rules: BetRules) -> list[bool]:
    """By winner: whether the bet can win in a round that he wins."""
    winning = {winner for winner, net in zip(rules.winners, rules.nets, strict=True) if net > 0}
    return [side in winning for side in range(len(rules.conventions.sides))]


def _agreement(trial: Trial, layout: LogLayout) -> float:
    """The share of the rows whose money goes the way of their bet."""
    _, agrees = _agreements(trial, layout)
    return float(agrees.mean()) if len(agrees) else 1


def _learn_words(trial: Trial, layout: LogLayout, column: int) -> dict[str, str]:
    """By word of the column: the bet that the money mostly follows where it stands. Empty unless those differ."""
    words = set(map(tidy, trial.cells(column))) - set(NOTHING)
    if not 1 < len(words) <= MOST_WORDS or len(trial.cells(column)) < ENOUGH_ROUNDS:
        return {}
    agreeing = {}
    for bet in trial.rules.game.bets():
        rows, agrees = _agreements(trial, layout.but(bets=dict.fromkeys(words, bet.name)))
        agreeing[bet.name] = Counter(map(tidy, trial.texts(column, rows[agrees])))
    meanings = {word: max(agreeing, key=lambda name: agreeing[name][word]) for word in sorted(words)}
    meanings = {word: name if agreeing[name][word] else "" for word, name in meanings.items()}
    names = [name for name in meanings.values() if name]
    return meanings if len(set(names)) == len(names) > 1 else {}


def require_known_bets(trial: Trial, candidate: Candidate) -> None:
    """Ask which bet each row made, if the money is right for one bet in some rounds and for another in the rest."""
    fits_in_part = SELDOM < candidate.sound_share < NEARLY_ALL
    if not trial.is_open(candidate.layout, "bet") or not fits_in_part or candidate.size < ENOUGH_ROUNDS:
        return
    replayer, rounds, fits_some_bet = trial.replayer.by(candidate.layout), candidate.rounds, candidate.sound
    for bet in filter(replayer.can_check, range(1, len(bet_names(trial.rules)))):
        fits_some_bet = fits_some_bet | (replayer.examine(rounds._replace(bets=rounds.bets + bet)).fault == SOUND)
    # A wrong payout spoils only the wins, where another bet spoils some of the losses too.
    is_loss = candidate.found.net < 0
    sound_losses = candidate.sound[is_loss].sum() / max(is_loss.sum(), 1)
    if fits_some_bet.mean() > ALL_BUT_A_FEW and SELDOM < sound_losses < NEARLY_ALL:
        way_out = (
            f"Name each row's with {columns_argument({'bet': 'NAME'})}, or leave it out with {no_money_argument()}."
        )
        raise AmbiguityError(f"In {trial.table.name}, the money is of several bets.", candidate.layout, way_out)
