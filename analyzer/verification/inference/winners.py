"""The column that says who won, and what its words mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from analyzer.engines.kernels.logged import UNKNOWN, WRONG_WINNER
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE
from analyzer.verification.inference.trial import ENOUGH, Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.logs.results import (
    OF_THE_BET,
    is_unsure,
    names_a_side,
    result_words,
    usual_meaning,
    usual_side,
)
from analyzer.verification.logs.values import read_yes_or_no, tidy

_MOST_WORDS, _MOST_CODES = 16, 4
#: The share of rounds that a column must fit to be taken for their results: with a header that says so, or words
#: that do, or neither. One that fits `_SUSPECT` and is not taken keeps the log from passing.
_FIT_IF_NAMED, _FIT_IN_WORDS, _FIT_IN_CODES, _SUSPECT = 0.75, 0.75, 0.97, 0.8
_FLAGS = (("true", "false"), ("1", "0"), ("yes", "no"), ("y", "n"))
_SIGNS = {"1": PLAYER_SIDE, "-1": HOUSE_SIDE, "0": NEITHER_SIDE}


def with_winner(trial: Trial, layout: LogLayout) -> LogLayout:
    """It is held against the cards, the totals or the money, where the layout has any."""
    if trial.rules.is_side_bet or not (layout.has("winner") or trial.is_open(layout, "winner")):
        return layout
    given, layout = trial.positions(layout, "winner"), layout.with_field("winner").but(results={})
    known = trial.run(layout) if layout.has_results(trial.rules) else None
    amounts = [at for at in trial.free(layout) if _has_amounts(trial, layout, at)]
    columns = given[:1] or [at for at in trial.hinted(layout, "winner") if _words(trial, at) and at not in amounts]
    if not known or (known.found.winner == UNKNOWN).all():
        flags = _by_flags(trial, layout, given)
        worded = _by_words(trial, layout, columns, bool(given))
        return flags if flags.results and (given or not worded.has("winner")) else worded
    if len(given) > 1:
        return _by_flags(trial, layout, given)
    chosen, suspects = None, []
    for at in columns:
        reading, in_words = trial.put(layout, "winner", *given or [at]), _is_in_words(trial, layout, at)
        is_named = bool(given) or trial.hint("winner", at) >= hints.NAMES
        candidates = filter(
            None, (trial.run(reading.but(results=each)) for each in _meanings(trial, known, at, in_words))
        )
        best = max(candidates, key=lambda candidate: _fit(candidate, known), default=None)
        fit = _fit(best, known) if best else 0
        if len(_words(trial, at)) < 2 and not is_named:
            continue
        if in_words:
            is_taken = is_named or fit >= _FIT_IN_WORDS
        else:
            is_taken = fit >= (_FIT_IF_NAMED if is_named else _FIT_IN_CODES) and (is_named or known.size >= ENOUGH)
        if chosen is None and (is_taken or given):
            chosen = best.layout if best else reading
        elif _SUSPECT <= fit < 1 and known.size >= ENOUGH:
            suspects.append(at)
    doubtful = [at for at in suspects if chosen is None or _is_plain(trial, at)]
    if chosen is None and len((flags := _by_flags(trial, layout, ())).fields["winner"]) > 1:
        return flags
    return (chosen or layout).doubting(map(trial.table.place, doubtful))


def _words(trial: Trial, at: int) -> Counter[str]:
    """None if they are too many for results."""
    cells, found = Counter(trial.filled(at)), Counter[str]()
    for cell, count in cells.items() if len(cells) < 300 else ():
        found.update(dict.fromkeys(result_words(cell), count))
    unknown = [word for word in found if usual_side(trial.rules, word) is None]
    return found if len(unknown) <= _MOST_WORDS or len(unknown) < len(found) / 2 else Counter()


def _has_amounts(trial: Trial, layout: LogLayout, at: int) -> bool:
    """Whether a column has too many numbers for them to be codes."""
    numbers = sum(any(map(str.isdecimal, word)) for word in _words(trial, at))
    is_named = trial.hint("winner", at) >= hints.NAMES and trial.table.place(at) not in layout.doubtful
    return numbers > _MOST_CODES and not is_named


def _is_in_words(trial: Trial, layout: LogLayout, at: int) -> bool:
    """Yes and no, or true and false, have letters in common with results."""
    return trial.readable(layout, "winner", at) > 0.5 and not set(_words(trial, at)) <= {"t", "f"}


def _is_plain(trial: Trial, at: int) -> bool:
    words = _words(trial, at)
    sides = {None if is_unsure(trial.rules, word) else usual_side(trial.rules, word) for word in words}
    return sides == {PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE} and trial.hint("winner", at) > hints.NO_HINT


def _fit(candidate: Candidate, known: Candidate) -> float:
    wrong = int((candidate.found.fault == WRONG_WINNER).sum()) + max(candidate.faults - known.faults, 0)
    return 1 - max(wrong / 2, candidate.faults - known.faults) / known.size


def _by_words(trial: Trial, layout: LogLayout, columns: list[int], is_given: bool) -> LogLayout:
    """With nothing to hold it against, only its own words can show what a column is."""
    for at in columns:
        words, hint = _words(trial, at), trial.hint("winner", at)
        if set(words) == set(_SIGNS) and (is_given or hint >= hints.NAMES):
            names = trial.rules.conventions.sides if trial.rules.has_decisions else OF_THE_BET
            return trial.put(layout, "winner", at).but(results={word: names[side] for word, side in _SIGNS.items()})
        is_varied = len({usual_side(trial.rules, word) for word in words} - {None}) > 1 or trial.table.width == 1
        if is_given or (_is_in_words(trial, layout, at) and (hint >= hints.NAMES or is_varied)):
            rivals = [
                other
                for other in columns
                if trial.hint("winner", other) == hint and not trial.hint("bet", other)
                if trial.readable(layout, "winner", other) > 0.9 and len(_words(trial, other)) > 1
            ]
            if trial.hint("bet", at) > hint and not is_given:
                continue
            if len({tuple(trial.cells(other)) for other in rivals}) > 1 and not is_given:
                raise trial.ask_which(layout, "winner", ([other] for other in rivals))
            # Beside a word for a tie, P is the player. Otherwise, among wins and losses, it is a push.
            is_push = "p" in words and {"w", "l"} <= set(words) and not {"t", "d"} & set(words)
            return trial.put(layout, "winner", at).but(
                results={"p": trial.rules.conventions.sides[NEITHER_SIDE]} if is_push else {}
            )
    return layout


def _by_flags(trial: Trial, layout: LogLayout, given: Sequence[int]) -> LogLayout:
    """Columns of true and false, each headed with a result. Where none is true, one of the others is meant."""
    sides = {}
    for at in given or trial.free(layout):
        name = hints.simple(trial.table.name_at(at))
        is_flag = any(set(map(tidy, trial.cells(at))) <= set(pair) for pair in _FLAGS)
        is_result = re.search(r"\b(wins?|won|los[est]+|ties?|push|draw)\b", name)
        if is_flag and is_result and (side := usual_side(trial.rules, name)) is not None:
            sides[at] = side
    if not sides or len(set(sides.values())) < len(sides) or len(sides) < len(given):
        return trial.put(layout, "winner", *given)
    names, results = trial.rules.conventions.sides, {}
    # The first rows may not show every case.
    spellings = [pair for pair in _FLAGS if any(tidy(trial.cells(at)[0]) in pair for at in sides)]
    for cells in (each for pair in spellings for each in product(pair, repeat=len(sides))):
        raised = [side for side, cell in zip(sides.values(), cells, strict=True) if read_yes_or_no(cell)]
        meant = raised if raised else set(range(len(names))) - set(sides.values())
        if meant and len(raised) < 2:
            results[tidy(" ".join(cells))] = " or ".join(name for side, name in enumerate(names) if side in meant)
    return trial.put(layout, "winner", *sides).but(results=dict(sorted(results.items())))


def _meanings(trial: Trial, known: Candidate, at: int, in_words: bool) -> Iterator[Mapping[str, str]]:
    """Plain words keep their meaning: a log that has them the wrong way round is at fault."""
    rules, words = trial.rules, _words(trial, at)
    of_house = rules.has_decisions and trial.seat_named(at) == rules.house_seat
    open_words = [
        word
        for word in words
        if not in_words
        or usual_side(trial.rules, word) is None
        or is_unsure(rules, word)
        or (of_house and not names_a_side(rules, word))
    ]
    learnt = _learnt(
        trial, known, at, open_words, sides=known.found.winner, names=rules.conventions.sides, in_words=in_words
    )
    yield {word: meaning for word, meaning in learnt.items() if meaning != usual_meaning(rules, word)}
    if not rules.has_decisions and not any(names_a_side(rules, word) for word in words):
        nets = known.found.net
        sides = np.select([nets > 0, nets < 0, nets == 0], [PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE], UNKNOWN)
        plain = {
            word: OF_THE_BET[side] for word in words if in_words and (side := usual_side(trial.rules, word)) is not None
        }
        yield _learnt(trial, known, at, open_words, sides=sides, names=OF_THE_BET, in_words=in_words) | plain


def _learnt(
    trial: Trial,
    known: Candidate,
    at: int,
    words: list[str],
    *,
    sides: np.ndarray,
    names: tuple[str, ...],
    in_words: bool,
) -> dict[str, str]:
    """Each word means the side that mostly won where it stands."""
    seen = defaultdict[str, Counter[int]](Counter)
    for text, side, is_sound in zip(trial.texts(at, known.result_rows), sides.tolist(), known.sound, strict=True):
        if is_sound and side != UNKNOWN and len(found := result_words(text)) == 1:
            seen[found[0]][side] += 1
    usual = {word: [counts.most_common(1)[0][0]] for word, counts in seen.items() if word in words}
    has_tie = [NEITHER_SIDE] in usual.values() or any(
        usual_side(trial.rules, word) == NEITHER_SIDE for word in seen if word not in words
    )
    for word, meant in usual.items():
        if in_words and len(word) > 1 and is_unsure(trial.rules, word):  # A bust or a blackjack may be either side's.
            meant += [
                side for side, count in seen[word].items() if side not in meant and (count > 1 or side == NEITHER_SIDE)
            ]
        elif not has_tie and seen[word][NEITHER_SIDE] > sum(counts[NEITHER_SIDE] for counts in seen.values()) / 2:
            meant.append(NEITHER_SIDE)
    return {word: " or ".join(names[side] for side in sorted(meant)) for word, meant in usual.items()}
