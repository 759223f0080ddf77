"""Looking for one change of the rules that would explain a log's faults."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines import engine_for
from analyzer.engines.bet_rules import BetRules
from analyzer.engines.interface import Engine
from analyzer.engines.kernels.logged import SOUND, UNKNOWN, WRONG_NET, Replayed
from analyzer.rules.bet import ALL_BETS, line_key
from analyzer.rules.game import Game
from analyzer.rules.options import Amount, format_rule
from analyzer.solving.solution import solve_bet
from analyzer.support.arrays import Floats
from analyzer.support.errors import AnalyzerError, argument
from analyzer.verification.cardless import UNLESS_SPLIT
from analyzer.verification.logs.actions import action_names
from analyzer.verification.replaying import Replayer, Rounds, logged_nets
from analyzer.verification.statistics import Mean

#: Replays the evidence under another engine's rules.
_Replay = Callable[[Engine], Replayed]
_MOST_FITS = 5
_USUAL_DECKS = (1, 2, 4, 6, 8, math.inf)
_USUAL_PAYOUTS = (Fraction(1), Fraction(6, 5), Fraction(3, 2), Fraction(2))
#: Each value of an option takes a moment to try, and a slip in a number is a small one. So of an option with more than
#: so many values, only the first is tried, and those so near to the present one.
_MANY_VALUES, _NEAR = 6, 4
#: A payout is changed by this much, to see which nets depend on it.
_NUDGE = Fraction(1, 1000)
#: A net depends on a payout if it moves by more than this share of the change. So many such rows are looked at.
_LEAST_SLOPE, _ROWS_FOR_A_PAYOUT = 0.1, 20
#: Other rules fit a mean if the test of the mean then has a larger p-value than this.
_FITTING_P_VALUE = 0.01


def other_rules(game: Game) -> Iterator[tuple[str, Game]]:
    """The games that differ from this one in one rule of play, each with its NAME=VALUE."""
    for name, option in game.options().items():
        values, present = list(option.values()), game.rules[name]
        if len(values) > _MANY_VALUES:
            places = {value: value if isinstance(value, int) else place for place, value in enumerate(values)}
            near = (value for value in values if abs(places[value] - places.get(present, present)) <= _NEAR)
            values = list(dict.fromkeys([values[0], *near]))
        for value in values:
            if value != present:
                yield f"{name}={format_rule(value)}", game.with_rules(**{name: value})


def fit_faults(replayer: Replayer, evidence: Sequence[Rounds]) -> tuple[str, ...]:
    """The changes that clear every fault in the evidence; failing that, those that clear one sort and add none."""

    def replay(engine: Engine) -> Replayed:
        other = Replayer(engine, replayer.layout)
        found = [other.examine(_renumbered(rounds, replayer.rules, other.rules)) for rounds in evidence]
        return Replayed(*map(np.concatenate, zip(*found, strict=True)))

    def faulty_rows(found: Replayed) -> np.ndarray:
        return ~np.isin(found.fault, (SOUND, UNLESS_SPLIT))

    found = replay(replayer.engine)
    logged = np.concatenate([logged_nets(rounds, replayer.examine(rounds)) for rounds in evidence])
    was_faulty = faulty_rows(found)
    sorts = set(zip(found.fault[was_faulty].tolist(), found.culprit[was_faulty].tolist(), strict=True))
    rows_by_sort = [(found.fault == fault) & (found.culprit == culprit) for fault, culprit in sorts]
    whole, in_part = [], []
    for label, other in chain(_other_play(replayer.engine), _other_payouts(replayer.engine, replay, found, logged)):
        faulty = faulty_rows(replay(other))
        if not faulty.any():
            whole.append(label)
        elif not faulty[~was_faulty].any() and any(not faulty[rows].any() for rows in rows_by_sort):
            in_part.append(f"{label}, for some of the faults")
    if sorts and not whole:
        tables = _other_paytable(replayer.engine, found, logged)
        whole = [label for label, other in tables if not faulty_rows(replay(other)).any()]
    return tuple(whole or in_part) if sorts else ()


def _renumbered(rounds: Rounds, old: BetRules, new: BetRules) -> Rounds:
    """The rounds with their actions numbered as the new rules number them."""
    if old.actions == new.actions:
        return rounds
    names = action_names(new)
    numbers = np.array([names.index(name) if name in names else len(names) for name in action_names(old)])
    items, start = rounds.lists.items.copy(), rounds.lists.start
    for each in np.unique(rounds.rows.actions[rounds.rows.actions >= 0]):
        actions = items[start[each] : start[each + 1]]
        actions[actions >= 0] = numbers[actions[actions >= 0]]
    return rounds._replace(lists=rounds.lists._replace(items=items))


def _other_play(engine: Engine) -> Iterator[tuple[str, Engine]]:
    """The same bet with one rule of play changed, and the game's other bets on the same cards. Each has its label."""
    game, rules = engine.game, engine.replay.rules
    for label, changed in other_rules(game):
        yield label, engine_for(changed, engine.bet.name, engine.splits)
    for bet in game.chosen_bets(ALL_BETS if rules.is_side_bet else None):
        if bet.name != engine.bet.name and bet.partition == engine.bet.partition:
            other = engine_for(game, bet.name, engine.splits)
            if other.replay.rules.seats == rules.seats:
                yield argument(f"bet={bet.name!r}", f"--bet {bet.name}"), other


def _other_payouts(engine: Engine, replay: _Replay, found: Replayed, logged: Floats) -> Iterator[tuple[str, Engine]]:
    """The same bet with a payout that some wrong net implies. `logged` are the nets that the log claims.

    A net is linear in a payout, so a replay with one other value shows which value would give the logged net.
    """
    game = engine.game

    def paying(name: str, value: Fraction) -> Engine:
        return engine_for(game.with_rules(**{name: value}), engine.bet.name, engine.splits)

    for name, option in game.options().items():
        if not isinstance(option, Amount):
            continue
        present = game.rules[name]
        nudge = -_NUDGE if present and present + 1 > option.most else _NUDGE
        slopes = (replay(paying(name, present + nudge)).net - found.net) / float(nudge)
        rows = np.flatnonzero((found.fault == WRONG_NET) & (np.abs(slopes) > _LEAST_SLOPE))[:_ROWS_FOR_A_PAYOUT]
        implied = float(present) + (logged[rows] - found.net[rows]) / slopes[rows]
        for value in sorted({Fraction(each).limit_denominator(_NUDGE.denominator) for each in implied.tolist()}):
            if 0 <= value <= option.most:
                yield f"{name}={value}", paying(name, value)


def _other_paytable(engine: Engine, found: Replayed, logged: Floats) -> Iterator[tuple[str, Engine]]:
    """The same bet with new pays for the lines that are never paid rightly, as on a machine with another table."""
    pays, is_known = engine.replay.rules.pays, (found.detail != UNKNOWN) & ~np.isnan(logged)
    rows = np.flatnonzero(is_known & (found.fault == WRONG_NET))
    right = {line for pay in np.unique(found.detail[is_known & (found.fault == SOUND)]) for line, _ in pays[pay].parts}
    settled, firsts = np.unique(found.detail[rows], return_index=True)
    stakes = [dict(pays[pay].parts) for pay in settled]
    lines = [line for line in engine.bet.paytable if line not in right and any(line in each for each in stakes)]
    if not lines:
        return
    terms = np.array([[each.get(line, 0) for line in lines] for each in stakes], float)
    changes, _, rank, _ = np.linalg.lstsq(terms, (logged - found.net)[rows[firsts]])
    rules = {
        line_key(engine.bet.name, line): engine.bet.paytable[line] + change
        for line, each in zip(lines, changes.tolist(), strict=True)
        if (change := Fraction(each).limit_denominator(_NUDGE.denominator))
    }
    with suppress(AnalyzerError):
        if rank == len(lines):
            other = engine_for(engine.game.with_rules(**rules), engine.bet.name, engine.splits)
            yield " and ".join(f"{name}={value}" for name, value in rules.items()), other


def fit_gain(replayer: Replayer, rounds: Rounds, shoe: Shoe, mean: Mean) -> tuple[str, ...]:
    """For sound rounds that win more than perfect play could, as they do if the player has seen the hole card.

    It gives the rules of play under which they are still sound, and perfect play has their mean.
    """
    engine, fitting = replayer.engine, []
    labels = fit_mean(engine, shoe, mean)
    for label, game in (each for each in other_rules(engine.game) if each[0] in labels):
        other = Replayer(engine_for(game, engine.bet.name, engine.splits), replayer.layout)
        if np.isin(other.examine(_renumbered(rounds, replayer.rules, other.rules)).fault, (SOUND, UNLESS_SPLIT)).all():
            fitting.append(label)
    return tuple(fitting)


def fit_mean(engine: Engine, shoe: Shoe, mean: Mean) -> tuple[str, ...]:
    """With no cards to replay: the changes under which perfect play has the observed mean, nearest first."""
    game = engine.game
    tables = [(label, other, shoe) for label, other in other_rules(game)]
    for decks in () if engine.replay.rules.is_always_fresh else _USUAL_DECKS:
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
            ev = float(solve_bet(other, its_shoe, bet=engine.bet.name, exact=False, splits=engine.splits).ev)
            if mean._replace(expected=ev).p_value > _FITTING_P_VALUE:
                gaps[label] = abs(ev - mean.observed)
    return tuple(sorted(gaps, key=gaps.__getitem__)[:_MOST_FITS])
