"""What a row is: a round, a seat, a split's hand or a step."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

import numpy as np

from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.rules.roles import ActionRole
from analyzer.support.arrays import Flags
from analyzer.support.numbers import most
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import HAND, SEAT, STEP, LogLayout
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.values import NOTHING, UNSET, YES_WORDS, tidy
from analyzer.verification.thresholds import FEW, MOST_WORDS, MOSTLY, NEARLY_ALL, OFTEN, ROWS_TO_A_ROUND, SELDOM

Hand = tuple[int, ...]


class Neighbours:
    """How the cards of each row compare with those of the next. Each array is by pair of rows."""

    def __init__(self, trial: Trial, layout: LogLayout) -> None:
        rules = trial.rules
        players, houses = (_hands(trial, layout, seat) for seat in (rules.dealt_seats[0], rules.telling_seat))

        def each_pair(hands: list[Hand], test: Callable[[Hand, Hand], bool]) -> Flags:
            return np.array([test(one, other) for one, other in pairwise(hands)], bool)

        #: A row with no cards for the house is taken to have the same.
        self.same_house = each_pair(houses, lambda one, other: one == other or not one or not other)
        self.both_show_house = each_pair(houses, lambda one, other: bool(one and other))
        self.same_up_card = self.same_house | each_pair(houses, lambda one, other: one[:1] == other[:1])
        self.same_player = each_pair(players, lambda one, other: one == other)
        #: Whether the player's second hand is the first, perhaps with more cards.
        self.grows = each_pair(players, lambda one, other: other[: len(one)] == one)
        #: Whether the two could be the hands of one split.
        self.may_be_split = each_pair(players, lambda one, other: one[:1] == other[:1] and NEXT_HAND not in one + other)
        self.may_be_split &= rules.offers(ActionRole.SPLIT)
        #: Whether any one row has all the hands of a split.
        self.has_whole_splits = any(NEXT_HAND in hand for hand in players)


def _hands(trial: Trial, layout: LogLayout, seat: str) -> list[Hand]:
    """The seat's cards in each row, or none where they cannot be read."""
    read, columns = trial.memos.of(seat, layout), map(trial.cells, trial.positions(layout, seat))
    return [read.listed(" ".join(cells)) for cells in zip(*columns, strict=True)]


def with_rows(trial: Trial, layout: LogLayout) -> LogLayout:
    """Settle what a row is, in a log with cards."""
    if layout.lists or layout.has("holder"):
        return with_numbers(trial, layout)
    cards = Neighbours(trial, layout)
    layout = with_numbers(trial, layout, cards)
    if layout.has("round"):
        return _by_rounds(trial, layout, cards, repeats(trial.cells_of(layout, "round")))
    if trial.is_open(layout, "last_step"):
        layout = trial.assign(layout, "last_step", *_last_steps(trial, layout, cards))
    return layout.but(row=STEP) if layout.has("last_step") else _by_cards(trial, layout, cards)


def with_numbers(trial: Trial, layout: LogLayout, cards: Neighbours | None = None) -> LogLayout:
    """Take the columns that number the shoes, the seats and the rounds."""
    for field in ("shoe", "seat"):
        if trial.is_open(layout, field):
            layout = trial.assign(layout, field, *trial.hinted(layout, field, hints.NAMES)[:1])
    return _with_round(trial, layout, cards) if trial.is_open(layout, "round") and not layout.lists else layout


def repeats(cells: Sequence[str]) -> Flags:
    """By pair of rows: whether the second has the first's value, or leaves it empty."""
    return np.array([later in (earlier, "") for earlier, later in pairwise(cells)], bool)


def _with_round(trial: Trial, layout: LogLayout, cards: Neighbours | None) -> LogLayout:
    """Take a column that numbers the rounds."""
    for column in trial.hinted(layout, "round"):
        cells, is_named = trial.cells(column), trial.hint("round", column) >= hints.MAY_NAME
        same, numbers = repeats(cells), [number for number, _ in groupby(filter(None, cells))]
        most_rows = max(ROWS_TO_A_ROUND, trial.replayer.engine.most_boxes * is_named)
        if len(cells) > most_rows * max(len(numbers), 2) or not cells[0]:
            continue
        # Numbers may start again in each shoe, but a result or a stake comes again and again.
        counts_up, are_distinct = _counts_up(numbers), len(set(numbers)) == len(numbers)
        groups_rows = same.any() and (counts_up or (are_distinct and len(numbers) > MOST_WORDS and not trial.is_short))
        # Without cards, a later column that counts up may as well count the wins.
        can_be_told = layout.has_cards(trial.rules) or (counts_up and (not column or trial.hint("round", column)))
        if not is_named and not (groups_rows and can_be_told):
            continue
        if cards and same.sum() >= FEW and cards.same_up_card[same].mean() < NEARLY_ALL:
            continue  # The rows of one round would have one up card.
        if counts_up or are_distinct or (is_named and cards):
            return trial.assign(layout, "round", column)
    return layout


def _counts_up(numbers: Sequence[str]) -> bool:
    """Whether the cells are whole numbers, each mostly one more than the last."""
    if len(numbers) < 2 or not all(map(hints.is_whole_number, numbers)):
        return False
    return bool((np.diff(list(map(int, numbers))) == 1).mean() > MOSTLY)


def _by_rounds(trial: Trial, layout: LogLayout, cards: Neighbours, same: Flags) -> LogLayout:
    """What a row is, where rounds are numbered. `same` says which pairs of rows are of one round."""
    if not same.any():
        return layout
    if trial.rules.has_fixed_deal and not trial.rules.actions:  # Lines of multi-play, or seats with a side bet.
        return layout.but(row=SEAT)
    if not trial.rules.has_decisions:  # They may be several bets on the same cards.
        return layout.but(row=SEAT) if (cards.same_house & cards.same_player)[same].mean() > NEARLY_ALL else layout
    if layout.has("seat"):
        same = same & repeats(trial.cells_of(layout, "seat"))
        if not same.any():
            return layout.but(row=SEAT)
    # Each step may give the final cards. But a few rows that are quite alike are rather the hands of a split.
    are_many, are_copies = same.sum() > FEW, (cards.same_player & cards.same_house)[same].all()
    if cards.grows[same].mean() > MOSTLY and (are_many or not are_copies):
        return layout.but(row=STEP)
    if layout.has("seat") or (are_many and cards.may_be_split[same].mean() > NEARLY_ALL):
        return layout.but(row=HAND)
    best = trial.best(layout.but(row=row) for row in (HAND, SEAT)) if cards.may_be_split[same].all() else None
    return best.layout if best else _with_seat(trial, layout.but(row=SEAT), same)


def _with_seat(trial: Trial, layout: LogLayout, same: Flags) -> LogLayout:
    """Take for the seat a column that goes through the same few names in every round."""
    for column in trial.free_columns(layout) if trial.is_open(layout, "seat") else ():
        cells = np.array(trial.cells(column))
        firsts, lasts = cells[np.append(True, ~same)], cells[np.append(~same, False)]
        goes_round = len(lasts) >= FEW and len(set(firsts)) == len(set(lasts)) == 1 and firsts[0] != lasts[0]
        if goes_round and len(set(cells)) <= MOST_WORDS:
            best = trial.best([trial.assign(layout, "seat", column), layout])
            return best.layout if best else layout
    return layout


def is_set(trial: Trial, column: int) -> Flags:
    """By row: whether the cell holds anything but nothing, no or 0."""
    return np.array([tidy(cell) not in UNSET for cell in trial.cells(column)], bool)


def _last_steps(trial: Trial, layout: LogLayout, cards: Neighbours) -> list[int]:
    """The column, if any, that marks the end of each round by a flag or by its result."""
    for column in trial.hinted(layout, "last_step"):
        words, goes_on = set(map(tidy, trial.cells(column))), ~is_set(trial, column)
        is_flag = words <= {*UNSET, *YES_WORDS, "1"}
        is_result = all(word in NOTHING or usual_side(trial.rules, word) is not None for word in words)
        hands_grow = (cards.grows & cards.same_up_card)[goes_on[:-1]].sum() > MOSTLY * goes_on.sum()
        if (is_flag or is_result) and SELDOM < goes_on.mean() < NEARLY_ALL and hands_grow:
            return [column]
    return []


def _by_cards(trial: Trial, layout: LogLayout, cards: Neighbours) -> LogLayout:
    """What a row is, where rounds have no numbers: the house's cards show which rows belong together."""
    same = cards.same_house if trial.rules.has_decisions else cards.same_house & cards.same_player
    if trial.rules.has_fixed_deal:  # A fold may leave out the shared cards.
        same = cards.same_house & cards.both_show_house
    if len(trial.rules.dealt_seats) < 2 or not same.any():
        return layout
    # Two rows with the very same cards are rather two rounds in a short log, and two seats where seats are common.
    copies_are_no_split = trial.is_short or same.mean() > SELDOM
    are_copies = cards.same_player & copies_are_no_split
    splits = same & cards.may_be_split & ~are_copies
    often_share_house = same.mean() > OFTEN and len(same) >= FEW
    may_all_be_splits = splits[same].all() and trial.is_short
    if often_share_house and not may_all_be_splits:
        layout = layout.but(row=SEAT)
        if not layout.has("seat"):
            return _with_seat(trial, layout, same)
        same_seat = same & repeats(trial.cells_of(layout, "seat"))
        return layout.but(row=HAND) if most(splits[same_seat]) else layout
    if not splits.any() or cards.has_whole_splits:
        return layout
    # Two rounds in a row may have the same dealer by chance, but then their first cards mostly differ.
    apart = layout.with_field("seat").but(row=HAND) if "seat" not in trial.given else layout.but(row=HAND)
    best = trial.best([apart, layout] if splits.sum() > (same & ~splits).sum() else [layout, apart])
    return best.layout if best else layout
