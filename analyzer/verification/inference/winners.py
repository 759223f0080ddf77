"""The column that says who won, and what its words mean.

Throughout, `known` is the log as it replays without that column.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np

from analyzer.engines.kernels.logged import UNKNOWN, WRONG_WINNER
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE
from analyzer.support.numbers import most
from analyzer.verification.cardless import sides_ahead
from analyzer.verification.inference.trial import Candidate, Trial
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
from analyzer.verification.thresholds import (
    ALL_BUT_A_FEW,
    FEW,
    MANY_ROUNDS,
    MOST_WORDS,
    MOSTLY,
    NEARLY_ALL,
    SAMPLE,
)

_FLAGS = (("true", "false"), ("1", "0"), ("yes", "no"), ("y", "n"))


def with_winner(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take the column of results. It is held against the cards, or else the totals or the money."""
    if trial.rules.is_side_bet or not (layout.has("winner") or trial.is_open(layout, "winner")):
        return layout
    given, layout = trial.positions(layout, "winner"), layout.with_field("winner").but(results={})
    known = trial.run(layout)
    hinted = (column for column in trial.hinted(layout, "winner") if words_in(trial, column))
    if trial.rules.hand_names:  # A hand's name says who won only in the hands that have been seen.
        hinted = (
            each for each in hinted if is_in_words(trial, layout, each) or not trial.could_be(layout, "hand", each)
        )
    columns = given[:1] or [column for column in hinted if not _has_amounts(trial, layout, column)]
    if not known or len(given) > 1:
        return by_flags(trial, layout, given)
    return _by_fit(trial, known, columns, bool(given))


def _by_fit(trial: Trial, known: Candidate, columns: list[int], is_given: bool) -> LogLayout:
    """Take the first of the columns that agrees with the known winners. Others that nearly agree are doubtful."""
    layout, is_long = known.layout, not trial.is_short
    chosen, suspects = None, []
    for column in columns:
        reading, in_words = trial.assign(layout, "winner", column), is_in_words(trial, layout, column)
        is_named = is_given or trial.hint("winner", column) >= hints.NAMES
        tried = (trial.run(reading.but(results=each)) for each in _meanings(trial, known, column, in_words))
        best = max(filter(None, tried), key=lambda candidate: _fit(candidate, known), default=None)
        fit = _fit(best, known) if best else 0
        if len(words_in(trial, column)) < 2 and not is_named:
            continue
        if in_words:  # Usual words that are right in most rows are the result, unless so few rows could be by chance.
            is_telling = trial.hint("winner", column) > trial.hint("bet", column) or known.size >= MANY_ROUNDS
            is_taken = is_named or fit >= (MOSTLY if is_telling else NEARLY_ALL)
        else:
            is_taken = fit >= NEARLY_ALL if is_named else fit >= ALL_BUT_A_FEW and is_long
        if chosen is None and (is_taken or is_given):
            chosen = best.layout if best else reading
        elif (MOSTLY if is_named or in_words else NEARLY_ALL) <= fit < 1 and (is_long or is_named):
            suspects.append(column)
    doubtful = [column for column in suspects if chosen is None or _is_plain(trial, column)]
    if chosen is None and len((flags := by_flags(trial, layout, ())).fields["winner"]) > 1:
        return flags
    return trial.doubting(chosen or layout, doubtful)


def words_in(trial: Trial, column: int) -> Counter[str]:
    """How often each word comes in the column. Empty if there are too many for results."""
    cells, found = Counter(trial.filled(column)), Counter[str]()
    for cell, count in cells.items() if len(cells) < SAMPLE else ():
        found.update(dict.fromkeys(result_words(cell), count))
    unknown = [word for word in found if usual_side(trial.rules, word) is None]
    return found if len(unknown) <= MOST_WORDS or not most(word in unknown for word in found) else Counter()


def _has_amounts(trial: Trial, layout: LogLayout, column: int) -> bool:
    """Whether a column has too many numbers for them to be codes."""
    numbers = sum(any(map(str.isdecimal, word)) for word in words_in(trial, column))
    is_named = trial.hint("winner", column) >= hints.NAMES and trial.table.place(column) not in layout.doubtful
    return numbers > FEW and not is_named


def is_in_words(trial: Trial, layout: LogLayout, column: int) -> bool:
    """Whether most of the column's cells are usual words for results. T and F alone are true and false."""
    return trial.readable_share(layout, "winner", column) > MOSTLY and not set(words_in(trial, column)) <= {"t", "f"}


def _is_plain(trial: Trial, column: int) -> bool:
    """Whether the column's header mentions results, and its words name each of the three sides beyond doubt."""
    words = words_in(trial, column)
    sides = {None if is_unsure(trial.rules, word) else usual_side(trial.rules, word) for word in words}
    return sides == {PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE} and trial.hint("winner", column) > hints.NO_HINT


def _fit(candidate: Candidate, known: Candidate) -> float:
    """The share of the rounds whose result the candidate reads in agreement with the known ones."""
    return 1 - max(int((candidate.found.fault == WRONG_WINNER).sum()), candidate.faults - known.faults) / known.size


def are_signs(trial: Trial, column: int) -> bool:
    """Whether the column has just 1, -1 and 0, which stand for a win, a loss and a push."""
    return set(words_in(trial, column)) == {"1", "-1", "0"}


def by_flags(trial: Trial, layout: LogLayout, given: Sequence[int]) -> LogLayout:
    """Take columns of true and false, each headed with a result. Where none is true, another side is meant."""
    sides = {}
    for column in given or trial.free_columns(layout):
        name = hints.simple(trial.table.name_at(column))
        is_flag = any(set(map(tidy, trial.cells(column))) <= set(pair) for pair in _FLAGS)
        is_result = re.search(r"\b(wins?|won|los[est]+|ties?|push|draw)\b", name)
        if is_flag and is_result and (side := usual_side(trial.rules, name)) is not None:
            sides[column] = side
    if not sides or len(set(sides.values())) < len(sides) or len(sides) < len(given):
        return trial.assign(layout, "winner", *given)
    names, results = trial.rules.conventions.sides, {}
    # The first rows may not show every case.
    spellings = [pair for pair in _FLAGS if any(tidy(trial.cells(column)[0]) in pair for column in sides)]
    for cells in (each for pair in spellings for each in product(pair, repeat=len(sides))):
        raised = [side for side, cell in zip(sides.values(), cells, strict=True) if read_yes_or_no(cell)]
        meant = raised if raised else set(range(len(names))) - set(sides.values())
        if meant and len(raised) < 2:
            results[tidy(" ".join(cells))] = " or ".join(name for side, name in enumerate(names) if side in meant)
    return trial.assign(layout, "winner", *sides).but(results=dict(sorted(results.items())))


def _meanings(trial: Trial, known: Candidate, column: int, in_words: bool) -> Iterator[Mapping[str, str]]:
    """What the column's words could mean: the side that won, or else how the bet fared.

    Plain words keep their meaning, since a log that has them the wrong way round is at fault.
    """
    rules, words = trial.rules, words_in(trial, column)
    # Under a header such as "dealer_result", a win may be the dealer's.
    of_house = rules.has_decisions and not rules.has_draw and trial.seat_named(column) == rules.house_seat

    def is_plain(word: str) -> bool:
        is_usual = in_words and usual_side(rules, word) is not None and not is_unsure(rules, word)
        return is_usual and (not of_house or names_a_side(rules, word))

    open_words = [word for word in words if not is_plain(word)]
    learn = partial(_learn_words, trial, known, column, open_words, in_words=in_words)
    learnt = learn(sides=known.found.winner, names=rules.conventions.sides)
    yield {word: meaning for word, meaning in learnt.items() if meaning != usual_meaning(rules, word)}
    if not rules.has_decisions and not any(names_a_side(rules, word) for word in words):
        usual = {word: usual_side(rules, word) for word in words if in_words}
        plain = {word: OF_THE_BET[side] for word, side in usual.items() if side is not None}
        yield learn(sides=sides_ahead(known.found.net), names=OF_THE_BET) | plain


def _learn_words(
    trial: Trial,
    known: Candidate,
    column: int,
    words: list[str],
    *,
    sides: np.ndarray,
    names: tuple[str, ...],
    in_words: bool,
) -> dict[str, str]:
    """By word: the one of `names` for the side that mostly won where it stands. `sides` has each round's winner."""
    seen = defaultdict[str, Counter[int]](Counter)
    for text, side, is_sound in zip(trial.texts(column, known.result_rows), sides.tolist(), known.sound, strict=True):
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
        elif not has_tie and seen[word][NEITHER_SIDE] > MOSTLY * sum(each[NEITHER_SIDE] for each in seen.values()):
            meant.append(NEITHER_SIDE)  # With no word of their own, ties go under this one.
    return {word: " or ".join(names[side] for side in sorted(meant)) for word, meant in usual.items()}
