"""The player's actions, and which of the house's cards he saw."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from analyzer.games import log_words
from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.actions import ActionReader, action_names
from analyzer.verification.logs.layout import STEP, LogLayout
from analyzer.verification.logs.values import NET_DIGITS, NO_WORDS, YES_WORDS, words
from analyzer.verification.thresholds import ALL_BUT_A_FEW, FEW, MOST_WORDS, MOSTLY, NEARLY_ALL, PLAINLY_BETTER


def with_actions(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take for the actions a column under which the cards replay about as well as they do without any."""
    columns = trial.positions(layout, "actions") or trial.hinted(layout, "actions")
    without = trial.run(layout.with_field("actions"))
    if not without or not (layout.has("actions") or trial.is_open(layout, "actions")):
        return layout
    is_given, doubtful = layout.has("actions"), []
    for column in columns[:1] if is_given else columns:
        reading = layout if is_given else trial.assign(layout, "actions", column)
        is_named, (tokens, longest) = is_given or trial.hint("actions", column) >= hints.NAMES, _tokens(trial, column)
        is_list = longest > 1 or layout.row == STEP
        may_learn = is_named or (is_list and not trial.is_short and not set(tokens) <= {*YES_WORDS, *NO_WORDS})
        if not is_named:
            is_likely = _looks_like_actions(trial, layout, column, tokens, is_list)
            glance = is_likely and _best_reading(trial.quick, reading, tokens, is_list, may_learn)
            if not glance or glance.sound_share < MOSTLY * without.sound_share:
                continue
        if not (best := _best_reading(trial, reading, tokens, is_list, may_learn)):
            continue
        share = best.sound_share / (without.sound_share or 1)
        # Under a plain header, whole lists that can be read are the actions, and those that do not replay are faults.
        is_plain = is_named and (share > NEARLY_ALL or (best.unreadable < best.size and (is_list or trial.is_short)))
        if is_plain or share >= (ALL_BUT_A_FEW if is_list else 1):
            return best.layout
        if (is_named or is_list) and share > (NEARLY_ALL if best.layout.actions and not is_named else MOSTLY):
            doubtful.append(column)
    return layout if is_given else trial.doubting(layout, doubtful)


def _looks_like_actions(trial: Trial, layout: LogLayout, column: int, tokens: list[str], is_list: bool) -> bool:
    """Whether a column's cells vary as actions do. A single number in each could be anything."""
    fewest_forms = FEW if is_list and layout.row != STEP else 2
    is_varied = len(tokens) > 1 and len(set(trial.filled(column))) >= fewest_forms
    return is_varied and (is_list or all(map(str.isalpha, tokens)))


def _tokens(trial: Trial, column: int) -> tuple[list[str], int]:
    """The column's words, the commonest first; and the most words that a cell has."""
    reader = ActionReader(trial.rules, {})
    cells = Counter(trial.filled(column))
    found = {cell: [word for hand in reader.hands_in_words(cell) for word in hand] for cell in cells}
    if len({word for each in found.values() for word in each if reader.meaning(word) is None}) > MOST_WORDS:
        found = {cell: list("".join(each)) for cell, each in found.items()}  # Unknown letters may run together.
    tokens = Counter[str]()
    for cell, each in found.items():
        tokens.update(dict.fromkeys(each, cells[cell]))
    longest = max(map(len, found.values()), default=0)
    return [token for token, _ in tokens.most_common() if reader.meaning(token) != ""], longest


def _best_reading(
    trial: Trial, layout: LogLayout, tokens: list[str], is_list: bool, may_learn: bool
) -> Candidate | None:
    """The layout's actions with the usual meanings of their words, unless others replay plainly better."""
    layouts = [layout] if is_list else [layout, layout.but(first_action_only=True)]
    best = trial.best(layouts)
    if best and not best.faults:
        return best
    rules, reader, others = trial.rules, ActionReader(trial.rules, {}), []
    if rules.redoubles and best and best.faults > FEW:
        others.append(layout.but(actions={log_words.DOUBLE_OR_TWO: rules.own_name(ActionRole.DOUBLE)}))

    def learning(some: list[str]) -> LogLayout:
        taken = {reader.meaning(token) for token in tokens if token not in some}
        return _learn_words(trial, layouts[-1], some, [name for name in rules.actions if name not in taken])

    unknown = [token for token in tokens if token.isdecimal() or reader.meaning(token) is None]
    # Single letters may have other meanings too: S may be a split, where another letter is a stand.
    letters = [token for token in tokens if len(token) == 1 or token in unknown]
    if may_learn and len(tokens) <= MOST_WORDS:
        if unknown:
            others.append(learning(unknown))
        if letters != unknown and (unknown or not best or best.sound_share < MOSTLY):
            others.append(learning(letters))
    other = trial.best(others)
    # Where some words have no usual meaning, any gain from learning them is enough.
    if other and (not best or (other.faults < best.faults if unknown else other.has_far_fewer_faults(best))):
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
    if not trial.is_open(layout, "doubled"):
        return layout
    options = (trial.assign(layout, "doubled", column) for column in trial.hinted(layout, "doubled", hints.NAMES))
    best, share = trial.best_beside(layout, options)
    return best if share >= ALL_BUT_A_FEW else layout


def with_insurance(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take a column that says where insurance was taken, and find whether the money includes it."""
    if "insurance" not in layout.fields:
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
        return other.layout if other and other.has_far_fewer_faults(present, FEW + 1) else layout
    if not trial.is_open(layout, "insurance"):
        return layout
    other = trial.best(trial.assign(layout, "insurance", column) for column in columns)
    return other.layout if other and other.has_far_fewer_faults(present) else layout


def with_up_card(trial: Trial, layout: LogLayout) -> LogLayout:
    return layout.but(up_card=_up_card(trial, layout) or 1)


def may_hide_up_card(trial: Trial, layout: LogLayout) -> bool:
    """Whether the cards leave the up card open. A short log never does: the other order could excuse its fault."""
    return _up_card(trial, layout) is None and not trial.is_short


def _up_card(trial: Trial, layout: LogLayout) -> int | None:
    """Which of the dealer's first two cards showed: 1, 2, or None if nothing says.

    A column may give it. Otherwise it is the one that the rules, or else the player's choices, go by.
    """
    rules = trial.rules
    if rules.has_fixed_deal or not rules.has_decisions or rules.opening_cards[rules.house_place] != 1:
        return 1
    first, second = (trial.run(layout.but(up_card=place)) for place in (1, 2))
    if not first or not second or first.size != second.size:
        return 1
    if place := next(_places_shown(trial, first), 0):
        return place
    if abs(first.faults - second.faults) > FEW:
        return 2 if second.has_far_fewer_faults(first) else 1
    gains = (first.found.regret - second.found.regret).round(NET_DIGITS)[first.sound & second.sound]
    better, worse = int((gains > 0).sum()), int((gains < 0).sum())
    if abs(better - worse) <= PLAINLY_BETTER * math.sqrt(better + worse):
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
