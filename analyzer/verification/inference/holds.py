"""The play in a game with a fixed deal: the columns of the hold, of the bets, and of the name of the final hand."""

import re
from collections.abc import Iterator
from itertools import product

from analyzer.engines.bet_rules import FINAL, HELD
from analyzer.games import log_words
from analyzer.support.numbers import most
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import HELD_FORMS, LogLayout
from analyzer.verification.logs.values import NO_WORDS, YES_WORDS, tidy
from analyzer.verification.thresholds import FEW, MOSTLY, NEARLY_ALL, SAMPLE

_YES_OR_NO = (*YES_WORDS, *NO_WORDS)


def with_hold(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take the column that says which cards were held, and find how it and the final hand are written."""
    if not trial.rules.has_draw:
        return layout
    given = trial.positions(layout, HELD)
    if HELD in trial.given and not given:
        return layout
    free = trial.free_columns(layout)
    named = [column for column in free if trial.hint(HELD, column) >= hints.MAY_NAME]
    # A hold may have a column for each card.
    choices = [[column] for column in named] + [named] * (len(named) > 1)
    if best := trial.best(
        each for columns in ([given] if given else choices) for each in _forms(trial, layout, columns)
    ):
        return best.layout
    best = trial.best(each for column in free for each in _forms(trial, layout, [column]) if column not in named)
    if best and not given and best.sound_share >= MOSTLY:
        return best.layout
    return trial.doubting(layout, named)


def _forms(trial: Trial, layout: LogLayout, columns: list[int]) -> Iterator[LogLayout]:
    """The ways in which these columns can be read as the hold. A header that says which cards they are is believed."""
    header, layout = hints.simple(trial.table.name_at(columns[0])), trial.assign(layout, HELD, *columns)
    said = [bool(place) for place, verb in enumerate((log_words.HOLD, log_words.DISCARD)) if re.search(verb, header)]
    read, finals = trial.memos.of(FINAL, layout), zip(*map(trial.cells, trial.positions(layout, FINAL)), strict=True)
    sizes = [len(read.listed(" ".join(cells))) for cells, _ in zip(finals, range(SAMPLE), strict=False)]
    is_drawn = most(size != trial.rules.most_cards(FINAL) for size in sizes)
    cells = [" ".join(each) for each in zip(*map(trial.cells, columns), strict=True)][:SAMPLE]
    for form, are_discards in product(HELD_FORMS, said or (False, True)):
        reading = layout.but(held_as=form, held_is_discards=are_discards, final_is_drawn=is_drawn)
        memo = trial.memos.of(HELD, reading)
        is_varied = len(set(cells)) > 1 or bool(said)
        if is_varied and sum(isinstance(memo[cell], tuple) for cell in cells) > NEARLY_ALL * len(cells):
            yield reading


def with_hand(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take the column that names the player's final hand. The dealer's hand, or that before the draw, is not it."""
    if not trial.is_open(layout, "hand"):
        return layout
    columns = [
        column
        for column in trial.hinted(layout, "hand")
        if trial.readable_share(layout, "hand", column) > (MOSTLY if trial.hint("hand", column) else NEARLY_ALL)
        and not re.search(log_words.OTHER_HANDS, hints.simple(trial.table.name_at(column)))
        and not trial.could_be(layout, "winner", column)
    ]
    best, share = trial.best_beside(layout, (trial.assign(layout, "hand", column) for column in columns))
    if trial.rules.is_side_bet:  # The name may be that of the main bet's hand.
        return best if share > NEARLY_ALL else layout
    return best if share >= MOSTLY or trial.is_short else trial.doubting(layout, columns)


def with_bets(trial: Trial, layout: LogLayout, but: list[int]) -> LogLayout:
    """Take the actions from one column, or from one for each decision, other than these.

    Any play fits a fixed deal, so the cards cannot show what a word means: only the usual words are read.
    """
    if not trial.is_open(layout, "actions"):
        return layout

    def holds_actions(column: int) -> bool:
        if not trial.could_be(layout, "actions", column) or trial.could_be(layout, "winner", column):
            return False
        in_words = any(re.search("[a-z]", cell) and cell not in _YES_OR_NO for cell in map(tidy, trial.filled(column)))
        return in_words or trial.hint("actions", column) >= hints.NAMES

    free = [column for column in trial.free_columns(layout) if column not in but]
    columns = list(filter(holds_actions, free))
    named = [column for column in free if trial.hint("actions", column) >= hints.NAMES]
    choices = [columns] * (len(columns) > 1) + [[column] for column in columns]
    without, best = trial.run(layout), trial.best(trial.assign(layout, "actions", *each) for each in choices)
    if not without or not best:
        return trial.doubting(layout, named)
    if best.sound_share < NEARLY_ALL * without.sound_share:
        first = trial.run(best.layout.but(first_action_only=True))
        best = first if first and first.has_far_fewer_faults(best, FEW + 1) else best
    is_named = set(named) & set(trial.positions(best.layout, "actions"))
    fits = best.sound_share >= (MOSTLY if is_named else NEARLY_ALL) * without.sound_share
    return best.layout if fits or (is_named and trial.is_short) else trial.doubting(layout, named)


def raise_columns(trial: Trial, layout: LogLayout) -> list[int]:
    """The columns of numbers that are headed as the raises, or as the actions."""
    if not trial.is_open(layout, "raises") or layout.has("actions"):
        return []
    named = (column for field in ("raises", "actions") for column in trial.hinted(layout, field, hints.NAMES))
    return sorted(
        {column for column in named if all(re.fullmatch(r"\W*[\d.]+", cell) for cell in trial.filled(column))}
    )


def with_raises(trial: Trial, layout: LogLayout, columns: list[int]) -> LogLayout:
    """Take these columns for what was raised, in money or else in initial bets, if the rounds agree with them."""
    if not columns or layout.has("actions"):
        return layout
    best, share = trial.best_beside(layout, (trial.assign(layout, field, *columns) for field in ("raises", "actions")))
    return best if share >= MOSTLY else trial.doubting(layout, columns)
