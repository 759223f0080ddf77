"""Looking for one change of the rules that would explain a log's faults."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.transition_table import Rulebook, rulebook
from analyzer.engines.shoe.replay.kernels.logged import SOUND, WRONG_NET, Findings
from analyzer.rules.game import ALL_BETS, Game
from analyzer.rules.options import Amount, format_rule
from analyzer.solving.solution import solve_bet
from analyzer.support.errors import AnalyzerError, argument
from analyzer.verification.cardless import UNLESS_SPLIT
from analyzer.verification.logs.actions import action_names
from analyzer.verification.replaying import Replayer, Rounds, logged_nets
from analyzer.verification.statistics import Mean

#: Replays the evidence under other rules.
Replay = Callable[[Rulebook], Findings]
_MOST_FITS = 5
_USUAL_PAYOUTS = (Fraction(1), Fraction(6, 5), Fraction(3, 2), Fraction(2))


def other_rules(game: Game) -> Iterator[tuple[str, Game]]:
    for name, option in game.options().items():
        values, present = list(option.values()), game.rules[name]
        if len(values) > 6:  # Each takes a moment to unfold, and a slip in a number is a small one.
            values = [value for value in values if abs(value - present) <= 4 or value == values[0]]
        for value in values:
            if value != present:
                yield f"{name}={format_rule(value)}", game.with_rules(**{name: value})


def fit_faults(replayer: Replayer, evidence: Sequence[Rounds]) -> tuple[str, ...]:
    """The changes that clear all the evidence; failing that, those that clear one sort of fault and add none."""
    book = replayer.book

    def replay(other: Rulebook) -> Findings:
        under = replayer.under(other)
        found = [under.examine(_renamed(rounds, book, other)) for rounds in evidence]
        return Findings(*map(np.concatenate, zip(*found, strict=True)))

    found = replay(book)
    logged = np.concatenate([logged_nets(rounds, replayer.examine(rounds)) for rounds in evidence])
    sorts = np.where(np.isin(found.fault, (SOUND, UNLESS_SPLIT)), SOUND, found.fault * 100 + found.seat)
    whole, in_part = [], []
    for label, other in _candidates(book, replay, found, logged):
        faulty = ~np.isin(replay(other).fault, (SOUND, UNLESS_SPLIT))
        if not faulty.any():
            whole.append(label)
        elif not faulty[sorts == SOUND].any() and any(not faulty[sorts == sort].any() for sort in set(sorts) - {SOUND}):
            in_part.append(f"{label}, for some of the faults")
    return tuple(whole or in_part) if sorts.any() else ()


def _renamed(rounds: Rounds, old: Rulebook, new: Rulebook) -> Rounds:
    """Other rules number their actions otherwise."""
    if old.actions == new.actions:
        return rounds
    names = action_names(new)
    numbers = np.array([names.index(name) if name in names else len(names) for name in action_names(old)])
    items, start = rounds.lists.items.copy(), rounds.lists.start
    for each in np.unique(rounds.rows.actions[rounds.rows.actions >= 0]):
        actions = items[start[each] : start[each + 1]]
        actions[actions >= 0] = numbers[actions[actions >= 0]]
    return rounds._replace(lists=rounds.lists._replace(items=items))


def _candidates(book: Rulebook, replay: Replay, found: Findings, logged: np.ndarray) -> Iterator[tuple[str, Rulebook]]:
    game, bet = book.game, book.bet.name
    for label, other in other_rules(game):
        yield label, rulebook(other, bet)
    for each in game.chosen_bets(ALL_BETS if book.is_side_bet else None):
        if each.name != bet and each.partition == book.bet.partition and rulebook(game, each.name).seats == book.seats:
            yield argument(f"bet={each.name!r}", f"--bet {each.name}"), rulebook(game, each.name)
    for name, option in game.options().items():
        if not isinstance(option, Amount):
            continue
        # A net is linear in a payout, so one trial value shows which value a wrong net implies.
        nudge = Fraction(1, 1000) * (-1 if game.rules[name] + 1 > option.most and game.rules[name] else 1)
        nudged = replay(rulebook(game.with_rules(**{name: game.rules[name] + nudge}), bet))
        slopes = (nudged.net - found.net) / float(nudge)
        rows = np.flatnonzero((found.fault == WRONG_NET) & (np.abs(slopes) > 0.1))[:20]
        implied = {
            Fraction(float(game.rules[name]) + (logged[row] - found.net[row]) / slopes[row]).limit_denominator(1000)
            for row in rows
        }
        for value in sorted(implied):
            if 0 <= value <= option.most:
                yield f"{name}={value}", rulebook(game.with_rules(**{name: value}), bet)


def fit_mean(game: Game, shoe: Shoe, bet: str, mean: Mean, splits: str) -> tuple[str, ...]:
    """With no cards to replay: the changes under which perfect play has the observed mean, nearest first."""
    tables = [(label, other, shoe) for label, other in other_rules(game)]
    for decks in (1, 2, 4, 6, 8, math.inf):
        if decks != shoe.deck_count:
            label = argument(f"Shoe.decks({'math.inf' if decks == math.inf else decks})", f"--decks {decks}")
            tables.append((label, game, shoe.with_decks(decks)))
    for name, option in game.options().items():
        if isinstance(option, Amount) and option.most > 1:
            usual = {*_USUAL_PAYOUTS, game.rules[name] + 1} - {game.rules[name]}
            tables += [(f"{name}={value}", game.with_rules(**{name: value}), shoe) for value in sorted(usual)]
    gaps = {}
    for label, other, its_shoe in tables:
        with suppress(AnalyzerError):
            ev = float(solve_bet(other, its_shoe, bet=bet, exact=False, splits=splits).ev)
            if mean._replace(expected=ev).p_value > 0.01:
                gaps[label] = abs(ev - mean.observed)
    return tuple(sorted(gaps, key=gaps.__getitem__)[:_MOST_FITS])
