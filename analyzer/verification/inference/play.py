"""The player's actions, and which of the house's cards he saw."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.games import log_words
from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.verification.inference.trial import (
    ALL_BUT_A_FEW,
    CELLS_LOOKED_AT,
    ENOUGH_ROUNDS,
    FAR_FEWER,
    MANY_FAULTS,
    NEARLY_ALL,
    Candidate,
    Trial,
)
from analyzer.verification.logs import hints
from analyzer.verification.logs.actions import ActionReader, action_names
from analyzer.verification.logs.layout import STEP, LogLayout
from analyzer.verification.logs.values import NO_WORDS, YES_WORDS, words

#: Meanings are learnt only for a column with at most so many words.
_MOST_WORDS = 8
#: A longer cell is a comment. A column with more distinct numbers than the second holds no lists of numbered actions.
_LONGEST_CELL, _MANY_NUMBERS = 200, 40
#: Lists of actions come in more forms than this, where a flag or a result does not.
_FEW_FORMS = 3
#: A column that is not headed as the actions is first tried on so many rows, and dropped unless half as many replay.
_ROWS_FOR_A_GLANCE = 150
#: Of the rounds that replay without actions, the share that must replay with a column for it to keep the log from
#: passing. It is higher where the words were learnt, since learnt words fit many a column.
_SUSPECT, _SUSPECT_IF_LEARNT = 0.6, 0.85
#: Stands for a share of 0 as a divisor.
_LEAST_SHARE = 0.01
#: Where some words have no usual meaning, any gain from learning them is enough.
_ANY_FEWER = 1.01
#: One up card is taken if it makes the play better by so many standard errors. Smaller regrets are rounding.
_PLAINLY_BETTER_PLAY, _LEAST_REGRET = 3, 1e-9


class _Reading(NamedTuple):
    """A column read as the actions. One that is not taken but `is_suspect` keeps the log from passing."""

    layout: LogLayout
    is_taken: bool
    is_suspect: bool


def with_actions(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take for the actions a column under which the cards replay about as well as they do without any."""
    columns = trial.positions(layout, "actions") or trial.hinted(layout, "actions")
    if not layout.has_cards(trial.rules):
        # They cannot be replayed, but they show that the play may not be perfect.
        named = [column for column in columns if trial.hint("actions", column) >= hints.NAMES]
        return trial.assign(layout, "actions", *named[:1]) if trial.is_open(layout, "actions") else layout
    without = trial.run(layout.with_field("actions"))
    if not without or not (layout.has("actions") or trial.is_open(layout, "actions")):
        return layout
    if layout.has("actions"):  # The user named them, so only their words are in question.
        given = _read_column(trial, layout, columns[0], without, is_named=True)
        return given.layout if given and given.is_taken else layout
    doubtful = []
    for column in columns:
        is_named = trial.hint("actions", column) >= hints.NAMES
        reading = _read_column(trial, trial.assign(layout, "actions", column), column, without, is_named)
        if reading and reading.is_taken:
            return reading.layout
        if reading and reading.is_suspect:
            doubtful.append(column)
    return trial.doubting(layout, doubtful)


def _read_column(trial: Trial, layout: LogLayout, column: int, without: Candidate, is_named: bool) -> _Reading | None:
    """Judge the column that the layout has for its actions. `without` is the log as it replays with no actions."""
    tokens, most = _tokens(trial, column)
    is_list = most > 1 or layout.row == STEP
    is_yes_or_no = set(tokens) <= {*YES_WORDS, *NO_WORDS}
    may_learn = is_named or (is_list and without.size >= ENOUGH_ROUNDS and not is_yes_or_no)
    if not is_named:
        if not _looks_like_actions(trial, layout, column, tokens, is_list):
            return None
        glance = _best_reading(trial.shorter(_ROWS_FOR_A_GLANCE), layout, tokens, is_list, may_learn)
        if (glance.sound_share if glance else 0) < without.sound_share / 2:
            return None
    if not (best := _best_reading(trial, layout, tokens, is_list, may_learn)):
        return None
    share = best.sound_share / max(without.sound_share, _LEAST_SHARE)
    if is_named:
        # Under a plain header, whole lists that can be read are the actions, and those that do not replay are faults.
        is_readable = best.unreadable < best.size and (is_list or best.size < ENOUGH_ROUNDS)
        return _Reading(best.layout, is_taken=share > NEARLY_ALL or is_readable, is_suspect=share > _SUSPECT)
    is_suspect = is_list and share > (_SUSPECT_IF_LEARNT if best.layout.actions else _SUSPECT)
    return _Reading(best.layout, is_taken=share >= (ALL_BUT_A_FEW if is_list else 1), is_suspect=is_suspect)


def _looks_like_actions(trial: Trial, layout: LogLayout, column: int, tokens: list[str], is_list: bool) -> bool:
    """Whether a column's cells vary as actions do. A single number in each could be anything."""
    fewest_forms = _FEW_FORMS if is_list and layout.row != STEP else 1
    is_varied = len(tokens) > 1 and len(set(trial.filled(column))) > fewest_forms
    return is_varied and (is_list or all(map(str.isalpha, tokens)))


def _tokens(trial: Trial, column: int) -> tuple[list[str], int]:
    """The column's words, the commonest first; and the most words that a cell has."""
    reader = ActionReader(trial.rules, {})
    cells = Counter(cell for cell in trial.filled(column) if len(cell) < _LONGEST_CELL)
    found = {
        cell: [word for hand in reader.hands_in_words(cell) for word in hand] for cell in list(cells)[:CELLS_LOOKED_AT]
    }
    if len({word for each in found.values() for word in each if reader.meaning(word) is None}) > _MOST_WORDS:
        found = {cell: list("".join(each)) for cell, each in found.items()}  # Unknown letters may run together.
    tokens = Counter[str]()
    for cell, each in found.items():
        tokens.update(dict.fromkeys(each, cells[cell]))
    has_leading_zero = any(len(cell) > 1 and cell[0] == "0" for cell in cells)
    are_numbers = all(cell.lstrip("-").isdecimal() for cell in cells) and not has_leading_zero
    most = 1 if are_numbers and len(cells) > _MANY_NUMBERS else max(map(len, found.values()), default=0)
    return [token for token, _ in tokens.most_common() if reader.meaning(token) != ""], most


def _best_reading(
    trial: Trial, layout: LogLayout, tokens: list[str], is_list: bool, may_learn: bool
) -> Candidate | None:
    """The layout's actions with the usual meanings of their words, unless others replay plainly better."""
    layouts = [layout] if is_list else [layout, layout.but(first_action_only=True)]
    best = trial.best(layouts)
    if best and not best.faults:
        return best
    rules, reader, others = trial.rules, ActionReader(trial.rules, {}), []
    if rules.redoubles and best and best.faults >= MANY_FAULTS:
        others.append(layout.but(actions={log_words.DOUBLE_OR_TWO: rules.own_name(ActionRole.DOUBLE)}))

    def learning(some: list[str]) -> LogLayout:
        taken = {reader.meaning(token) for token in tokens if token not in some}
        return _learn_words(trial, layouts[-1], some, [name for name in rules.actions if name not in taken])

    unknown = [token for token in tokens if token.isdecimal() or reader.meaning(token) is None]
    # Single letters may have other meanings too: S may be a split, where another letter is a stand.
    letters = [token for token in tokens if len(token) == 1 or token in unknown]
    if may_learn and len(tokens) <= _MOST_WORDS:
        if unknown:
            others.append(learning(unknown))
        if letters != unknown and (unknown or not best or best.sound_share < 1 / 2):
            others.append(learning(letters))
    other, times = trial.best(others), _ANY_FEWER if unknown else FAR_FEWER
    if other and (not best or other.has_fewer_faults(best, times)):
        return other
    return best


def _learn_words(trial: Trial, layout: LogLayout, tokens: list[str], actions: list[str]) -> LogLayout:
    """The layout with a meaning for each of these words, out of these actions.

    Each word in turn gets the action under which most rounds replay. Until then it has one that is not allowed.
    """
    illegal = next(name for name in action_names(trial.rules) if name not in trial.rules.actions)
    meanings = dict.fromkeys(tokens, illegal)
    likeliest = (trial.rules.action(ActionRole.STAND), trial.rules.action(ActionRole.HIT))
    for token in tokens:
        unused = [name for name in actions if name not in (*meanings.values(), DECLINE)]
        unused.sort(key=lambda name: name not in likeliest)
        best = trial.best(layout.but(actions=meanings | {token: name}) for name in (illegal, *unused))
        meanings = dict(best.layout.actions) if best else meanings
    return layout.but(actions={token: name for token, name in meanings.items() if name != illegal})


def with_rare_actions(trial: Trial, layout: LogLayout) -> LogLayout:
    """Learn the words again, since a rare one's meaning may show only once the money and the up card are known."""
    best = trial.run(layout) if layout.actions and layout.has("actions") else None
    if not best or not best.faults:
        return layout
    reader = ActionReader(trial.rules, {})
    for token in _tokens(trial, trial.positions(layout, "actions")[0])[0]:
        if token in layout.actions or reader.meaning(token) is None:
            unused = [name for name in trial.rules.actions if name not in layout.actions.values()]
            meanings = [*(name for name in unused if name != DECLINE), ""]
            others = (layout.but(actions={**layout.actions, token: meaning}) for meaning in meanings)
            if (other := trial.best(others)) and other.faults < best.faults:
                best, layout = other, other.layout
    return layout


def with_doubled(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take a column that is headed as saying whether the hand was doubled, if the rounds agree with it."""
    if not trial.is_open(layout, "doubled") or not layout.has_cards(trial.rules):
        return layout
    columns = trial.hinted(layout, "doubled", hints.NAMES)
    without, candidate = trial.run(layout), trial.best(trial.assign(layout, "doubled", column) for column in columns)
    if candidate and without and candidate.sound_share >= ALL_BUT_A_FEW * without.sound_share:
        return candidate.layout
    return layout


def with_insurance(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take a column that says where insurance was taken, and find whether the money includes it."""
    if not layout.has_cards(trial.rules) or "insurance" not in layout.fields:
        return layout
    columns = trial.hinted(layout, "insurance")
    columns = [column for column in columns if trial.could_be(layout, "insurance", column)]
    if trial.is_open(layout, "insurance") and columns and trial.hint("insurance", columns[0]) >= hints.NAMES:
        layout = trial.assign(layout, "insurance", columns[0])
    present = trial.run(layout)
    if not present or not present.faults or not layout.has("actions"):
        return layout
    if layout.has("insurance"):
        other = trial.run(layout.but(insurance_apart=True))
        return other.layout if other and other.has_fewer_faults(present, FAR_FEWER, MANY_FAULTS) else layout
    if not trial.is_open(layout, "insurance"):
        return layout
    other = trial.best(trial.assign(layout, "insurance", column) for column in columns)
    return other.layout if other and other.has_fewer_faults(present, times=2) else layout


def with_up_card(trial: Trial, layout: LogLayout) -> LogLayout:
    return layout.but(up_card=_up_card(trial, layout) or 1)


def may_hide_up_card(trial: Trial, layout: LogLayout) -> bool:
    """Whether the cards leave the up card open. A short log never does: the other order could excuse its fault."""
    return _up_card(trial, layout) is None and trial.row_count >= ENOUGH_ROUNDS


def _up_card(trial: Trial, layout: LogLayout) -> int | None:
    """Which of the dealer's first two cards showed: 1, 2, or None if nothing says.

    A column may give it. Otherwise it is the one that the rules, or else the player's choices, go by.
    """
    rules = trial.rules
    if rules.has_fixed_deal or not (
        layout.has_cards(rules) and rules.has_decisions and rules.opening_cards[rules.house_place] == 1
    ):
        return 1
    first, second = (trial.run(layout.but(up_card=place)) for place in (1, 2))
    if not first or not second or first.size != second.size:
        return 1
    if place := next(_places_shown(trial, first), 0):
        return place
    if abs(first.faults - second.faults) >= MANY_FAULTS:
        return 2 if second.faults_beside(first) <= first.faults_beside(second) / FAR_FEWER else 1
    gains = (first.found.regret - second.found.regret)[first.sound & second.sound]
    better, worse = int((gains > _LEAST_REGRET).sum()), int((gains < -_LEAST_REGRET).sum())
    if abs(better - worse) <= _PLAINLY_BETTER_PLAY * math.sqrt(better + worse):
        return None
    return 2 if better > worse else 1


def _places_shown(trial: Trial, candidate: Candidate) -> Iterator[int]:
    """For each column that is headed as the up card: which of the dealer's first two cards it holds."""
    rounds, read = candidate.rounds, trial.memos.of(trial.rules.seats[0], candidate.layout)
    hands = [rounds.items(number) for number in rounds.rows.cards[:, trial.rules.house_place].tolist()]
    for column in range(trial.table.width):
        name = hints.simple(trial.table.name_at(column))
        if any(word.startswith(("up", "show", "visible", "face")) for word in words(name)) and "down" not in name:
            cards = [read[text] for text in trial.texts(column, rounds.first_rows)]
            pairs = [(card, hand) for card, hand in zip(cards, hands, strict=True) if len(set(hand[:2])) > 1]
            fits = [np.mean([card == hand[place : place + 1] for card, hand in pairs] or 0) for place in (0, 1)]
            if max(fits) > NEARLY_ALL:
                yield 1 + int(np.argmax(fits))
