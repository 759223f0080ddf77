"""The player's actions, and which of the house's cards he saw."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from analyzer.rules.roles import DECLINE, ActionRole
from analyzer.verification.inference.trial import ENOUGH, Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.actions import ActionReader, action_names
from analyzer.verification.logs.layout import STEP, LogLayout
from analyzer.verification.logs.values import NO_WORDS, YES_WORDS, log_words, words

_MOST_WORDS, _ROWS_FOR_A_GLANCE = 8, 150
#: In standard errors.
_PLAINLY_BETTER_PLAY = 3


def with_actions(trial: Trial, layout: LogLayout) -> LogLayout:
    columns = trial.positions(layout, "actions") or trial.hinted(layout, "actions")
    if not layout.has_cards(trial.rules):
        # They cannot be replayed, but they show that the play may not be perfect.
        named = [at for at in columns if trial.hint("actions", at) >= hints.NAMES]
        return trial.put(layout, "actions", *named[:1]) if trial.is_open(layout, "actions") else layout
    without = trial.run(layout.with_field("actions"))
    if not without or not (layout.has("actions") or trial.is_open(layout, "actions")):
        return layout
    doubtful, short = [], trial.shorter(_ROWS_FOR_A_GLANCE)
    for at in columns:
        is_named = layout.has("actions") or trial.hint("actions", at) >= hints.NAMES
        reading = layout if layout.has("actions") else trial.put(layout, "actions", at)
        tokens, most = _tokens(trial, at)
        is_list = most > 1 or layout.row == STEP
        is_varied = len(tokens) > 1 and len(set(trial.filled(at))) > (3 if is_list and layout.row != STEP else 1)
        if not is_named and not (is_varied and (is_list or all(map(str.isalpha, tokens)))):
            continue
        may_learn = is_named or (is_list and without.size >= ENOUGH and not set(tokens) <= {*YES_WORDS, *NO_WORDS})
        if not is_named and _share_of(_best_reading(short, reading, tokens, is_list, may_learn)) < 0.5 * without.share:
            continue
        best = _best_reading(trial, reading, tokens, is_list, may_learn)
        share = _share_of(best) / max(without.share, 0.01)
        if best and is_named and (share > 0.9 or (best.unreadable < best.size and (is_list or best.size < ENOUGH))):
            return best.layout
        if layout.has("actions"):
            return layout
        if best and share >= (0.97 if is_list else 1):
            return best.layout
        if best and (share > 0.6 if is_named or not best.layout.actions else share > 0.85) and (is_list or is_named):
            doubtful.append(at)
    return layout.doubting(map(trial.table.place, doubtful))


def _share_of(candidate: Candidate | None) -> float:
    return candidate.share if candidate else 0


def _tokens(trial: Trial, at: int) -> tuple[list[str], int]:
    """The column's words, the commonest first, and the most that a cell has."""
    reader = ActionReader(trial.rules, {})
    cells = Counter(cell for cell in trial.filled(at) if len(cell) < 200)
    found = {cell: [word for hand in reader.hands_in_words(cell) for word in hand] for cell in list(cells)[:300]}
    if len({word for each in found.values() for word in each if reader.meaning(word) is None}) > _MOST_WORDS:
        found = {cell: list("".join(each)) for cell, each in found.items()}  # Unknown letters may run together.
    tokens = Counter[str]()
    for cell, each in found.items():
        tokens.update(dict.fromkeys(each, cells[cell]))
    is_number = all(cell.lstrip("-").isdecimal() for cell in cells) and not any(
        cell[1:] and cell[0] == "0" for cell in cells
    )
    most = 1 if is_number and len(cells) > 40 else max(map(len, found.values()), default=0)
    return [token for token, _ in tokens.most_common() if reader.meaning(token) != ""], most


def _best_reading(
    trial: Trial, layout: LogLayout, tokens: list[str], is_list: bool, may_learn: bool
) -> Candidate | None:
    layouts = [layout] if is_list else [layout, layout.but(first_action_only=True)]
    best = trial.best(layouts)
    if best and not best.faults:
        return best
    reader = ActionReader(trial.rules, {})
    unknown = [token for token in tokens if token.isdecimal() or reader.meaning(token) is None]
    # S may be a split, where another letter is a stand.
    letters = [token for token in tokens if len(token) == 1 or token in unknown]
    rules, others = trial.rules, []
    if rules.redoubles and best and best.faults >= 5:
        others.append(layout.but(actions={log_words(rules).double_or_two: rules.own_name(ActionRole.DOUBLE)}))
    for some in (unknown, letters) if may_learn and len(tokens) <= _MOST_WORDS else ():
        if some and (some is unknown or (letters != unknown and (unknown or not best or best.share < 0.5))):
            taken = {reader.meaning(token) for token in tokens if token not in some}
            others.append(
                _learnt(trial, layouts[-1], some, [name for name in trial.rules.actions if name not in taken])
            )
    other = trial.best(others)
    # Another reading has to be plainly better, or a faulty log could pass by luck.
    times = 1.01 if unknown else 4
    if other and (not best or best.faults_beside(other) >= max(1, times * other.faults_beside(best))):
        return other
    return best


def _learnt(trial: Trial, layout: LogLayout, tokens: list[str], actions: list[str]) -> LogLayout:
    """Each word in turn gets the action under which most rounds replay. Until then it has one that is not allowed."""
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
    """A rare word's meaning may show only once the money and the up card are known."""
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
    if not trial.is_open(layout, "doubled") or not layout.has_cards(trial.rules):
        return layout
    columns = trial.hinted(layout, "doubled", hints.NAMES)
    without, candidate = trial.run(layout), trial.best(trial.put(layout, "doubled", at) for at in columns)
    return candidate.layout if candidate and without and candidate.share >= 0.97 * without.share else layout


def with_insurance(trial: Trial, layout: LogLayout) -> LogLayout:
    """A column may say where it was taken. The money may then hold it or not."""
    if not layout.has_cards(trial.rules) or "insurance" not in layout.fields:
        return layout
    columns = [at for at in trial.hinted(layout, "insurance") if trial.readable(layout, "insurance", at) > 0.9]
    if trial.is_open(layout, "insurance") and columns and trial.hint("insurance", columns[0]) >= hints.NAMES:
        layout = trial.put(layout, "insurance", columns[0])
    present = trial.run(layout)
    if not present or not present.faults or not layout.has("actions"):
        return layout
    if layout.has("insurance"):
        other = trial.run(layout.but(insurance_apart=True))
        is_far_better = other and present.faults_beside(other) >= max(5, 4 * other.faults_beside(present))
        return other.layout if other and is_far_better else layout
    other = trial.best(trial.put(layout, "insurance", at) for at in columns if trial.is_open(layout, "insurance"))
    return (
        other.layout if other and present.faults_beside(other) >= max(1, 2 * other.faults_beside(present)) else layout
    )


def with_up_card(trial: Trial, layout: LogLayout) -> LogLayout:
    return layout.but(up_card=_up_card(trial, layout) or 1)


def may_hide_up_card(trial: Trial, layout: LogLayout) -> bool:
    """Whether the cards leave open which showed. In a short log, the other order could excuse a fault."""
    return _up_card(trial, layout) is None and len(trial.cells(0)) >= ENOUGH


def _up_card(trial: Trial, layout: LogLayout) -> int | None:
    """A column may give it. Otherwise it is the one that the rules, or else the player's choices, go by."""
    rules = trial.rules
    if not (layout.has_cards(rules) and rules.has_decisions and rules.opening_cards[rules.house_place] == 1):
        return 1
    first, second = (trial.run(layout.but(up_card=place)) for place in (1, 2))
    if not first or not second or first.size != second.size:
        return 1
    if place := next(_places_shown(trial, first), 0):
        return place
    if abs(first.faults - second.faults) >= 5:
        return 2 if second.faults_beside(first) <= first.faults_beside(second) / 4 else 1
    gains = (first.found.regret - second.found.regret)[first.sound & second.sound]
    better, worse = int((gains > 1e-9).sum()), int((gains < -1e-9).sum())
    if abs(better - worse) <= _PLAINLY_BETTER_PLAY * math.sqrt(better + worse):
        return None
    return 2 if better > worse else 1


def _places_shown(trial: Trial, candidate: Candidate) -> Iterator[int]:
    """For each column that is headed as the up card: which of the house's first two it is."""
    rounds, read = candidate.rounds, trial.memos.of(trial.rules.seats[0], candidate.layout)
    hands = [rounds.items(number) for number in rounds.rows.cards[:, trial.rules.house_place].tolist()]
    for at in range(trial.table.width):
        name = hints.simple(trial.table.name_at(at))
        if any(word.startswith(("up", "show", "visible", "face")) for word in words(name)) and "down" not in name:
            cards = [read[text] for text in trial.texts(at, rounds.first_rows)]
            pairs = [(card, hand) for card, hand in zip(cards, hands, strict=True) if len(set(hand[:2])) > 1]
            fits = [np.mean([card == hand[place : place + 1] for card, hand in pairs] or 0) for place in (0, 1)]
            if max(fits) > 0.9:
                yield 1 + int(np.argmax(fits))
