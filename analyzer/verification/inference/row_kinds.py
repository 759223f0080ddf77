"""What a row is: a round, a seat, a split's hand, a step, or a count of rounds."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

import numpy as np

from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.rules.roles import ActionRole
from analyzer.support.arrays import Flags
from analyzer.verification.inference.trial import NEARLY_ALL, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import HAND, SEAT, STEP, LogLayout
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.values import NOTHING, UNSET, YES_WORDS, tidy

#: On average. Longer runs of one number are shoes or sessions.
_MOST_ROWS_TO_A_ROUND = 10
#: A pattern of a round's rows holds if this share has it: it is broken where a hand splits or a new shoe starts.
_MOSTLY = 0.8
#: So many distinct values in a column are no accident, though they do not count up.
_MANY_NUMBERS = 50
#: Up to so many pairs of rows may be alike or unlike by accident. The second is for one mismatched up card or two.
_FEW_PAIRS, _FEW_MISMATCHES = 4, 2
#: Splits make fewer than this share of the pairs of rows alike, which takes so many pairs to see. Seats make more
#: than the third share alike, which takes more than so many pairs.
_SHARE_OF_SPLITS, _PAIRS_FOR_SPLITS, _SHARE_OF_SEATS, _PAIRS_FOR_SEATS = 0.1, 100, 0.25, 3
#: A log with fewer pairs of rows than these is short, or very short.
_SHORT, _VERY_SHORT = 50, 20
#: A column with more distinct cells is not taken for the seat.
_MOST_SEAT_NAMES = 8
#: A column of results is filled on more than this share of the rounds' last rows. It is 0 for a push.
_ENDS_WITH_A_RESULT = 0.6
#: Where rows are steps, the share of them that do not end a round lies between these.
_GOING_ON = 0.1, 0.7
#: A push is expected among so many rows, and in more than this share of the rounds.
_ROWS_WITH_A_PUSH, _SOME_PUSHES = 30, 0.01
#: Counts of rounds are large: above the first under a plain header, and otherwise above the second.
_LARGE_COUNT, _VERY_LARGE_COUNT = 50, 100
#: Shares may be rounded to this.
_WHOLE_PERCENT = 0.01
#: A table of counts has at most so many other columns: a winner and two totals.
_MOST_KEYS = 3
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
    """Take the columns of shoes, seats and rounds, and settle what a row is."""
    for field in ("shoe", "seat"):
        if trial.is_open(layout, field):
            layout = trial.assign(layout, field, *trial.hinted(layout, field, hints.NAMES)[:1])
    if layout.lists:
        return layout
    cards = Neighbours(trial, layout) if layout.has_cards(trial.rules) and not layout.has("holder") else None
    if trial.is_open(layout, "round"):
        layout = _with_round(trial, layout, cards)
    if layout.has("holder") or layout.has("count"):
        return layout
    if layout.has("round"):
        return _by_rounds(trial, layout, cards, _repeats(trial.cells_of(layout, "round")))
    if trial.is_open(layout, "last_step") and (last := _last_steps(trial, layout, cards)) is not None:
        layout = trial.assign(layout, "last_step", last)
    if layout.has("last_step"):
        return layout.but(row=STEP)
    return _by_cards(trial, layout, cards) if cards else _by_seats(trial, layout)


def _repeats(cells: Sequence[str]) -> Flags:
    """By pair of rows: whether the second has the first's value, or leaves it empty."""
    return np.array([later in (earlier, "") for earlier, later in pairwise(cells)], bool)


def _with_round(trial: Trial, layout: LogLayout, cards: Neighbours | None) -> LogLayout:
    """Take a column that numbers the rounds."""
    for column in trial.hinted(layout, "round"):
        cells, is_named = trial.cells(column), trial.hint("round", column) >= hints.MAY_NAME
        same, numbers = _repeats(cells), [number for number, _ in groupby(filter(None, cells))]
        most_rows = max(_MOST_ROWS_TO_A_ROUND, trial.replayer.engine.most_boxes * is_named)
        if len(cells) > most_rows * max(len(numbers), 2) or not cells[0]:
            continue
        # Numbers may start again in each shoe, but a result or a stake comes again and again.
        counts_up, are_distinct = _counts_up(numbers), len(set(numbers)) == len(numbers)
        groups_rows = same.any() and (counts_up or (are_distinct and len(numbers) > _MANY_NUMBERS))
        if not is_named and not groups_rows:
            continue
        if cards and same.sum() > _FEW_MISMATCHES and cards.same_up_card[same].mean() < NEARLY_ALL:
            continue  # The rows of one round would have one up card.
        if counts_up or are_distinct or (is_named and cards):
            return trial.assign(layout, "round", column)
    return layout


def _counts_up(numbers: Sequence[str]) -> bool:
    """Whether the cells are whole numbers, each mostly one more than the last."""
    if len(numbers) < 2 or not all(map(hints.is_whole_number, numbers)):
        return False
    return bool((np.diff(list(map(int, numbers))) == 1).mean() > _MOSTLY)


def _by_rounds(trial: Trial, layout: LogLayout, cards: Neighbours | None, same: Flags) -> LogLayout:
    """What a row is, where rounds are numbered. `same` says which pairs of rows are of one round."""
    if not same.any():
        return layout
    if trial.rules.has_fixed_deal and not trial.rules.actions:  # Lines of multi-play, or seats with a side bet.
        return layout.but(row=SEAT)
    if not trial.rules.has_decisions:
        return layout.but(row=SEAT) if _share_a_deal(trial, layout, cards, same) else layout
    if layout.has("seat"):
        same = same & _repeats(trial.cells_of(layout, "seat"))
        if not same.any():
            return layout.but(row=SEAT)
    if cards is None:
        if _has_results_last(trial, layout, same):
            return layout.but(row=STEP)
        is_rare = same.mean() < _SHARE_OF_SPLITS and len(same) > _PAIRS_FOR_SPLITS
        are_split_hands = trial.rules.offers(ActionRole.SPLIT) and (is_rare or layout.has("seat"))
        return layout.but(row=HAND if are_split_hands else SEAT)
    # Each step may give the final cards. But a few rows that are quite alike are rather the hands of a split.
    are_many, are_copies = same.sum() > _FEW_PAIRS, (cards.same_player & cards.same_house)[same].all()
    if cards.grows[same].mean() > _MOSTLY and (are_many or not are_copies):
        return layout.but(row=STEP)
    if layout.has("seat") or (are_many and cards.may_be_split[same].mean() > NEARLY_ALL):
        return layout.but(row=HAND)
    best = trial.best(layout.but(row=row) for row in (HAND, SEAT)) if cards.may_be_split[same].all() else None
    return best.layout if best else _with_seat(trial, layout.but(row=SEAT), same)


def _share_a_deal(trial: Trial, layout: LogLayout, cards: Neighbours | None, same: Flags) -> bool:
    """In a game with no decisions: whether rows with one number are several bets on the same cards."""
    if cards:
        return bool((cards.same_house & cards.same_player)[same].mean() > NEARLY_ALL)
    winners = (column for column in trial.free_columns(layout) if trial.could_be(layout, "winner", column))
    repeats = (_repeats(trial.cells(column)) for column in winners)
    return layout.has("seat") or any(each[same].all() and not each.all() for each in repeats)


def _with_seat(trial: Trial, layout: LogLayout, same: Flags) -> LogLayout:
    """Take for the seat a column that goes through the same few names in every round."""
    for column in trial.free_columns(layout) if trial.is_open(layout, "seat") else ():
        cells = np.array(trial.cells(column))
        firsts, lasts = cells[np.append(True, ~same)], cells[np.append(~same, False)]
        goes_round = len(lasts) > 2 and len(set(firsts)) == len(set(lasts)) == 1 and firsts[0] != lasts[0]
        if goes_round and len(set(cells)) <= _MOST_SEAT_NAMES:
            best = trial.best([trial.assign(layout, "seat", column), layout])
            return best.layout if best else layout
    return layout


def _has_results_last(trial: Trial, layout: LogLayout, same: Flags) -> bool:
    """Whether some column is blank or 0 until a round's last row, and mostly something else there."""
    for column in set(range(trial.table.width)) - set(trial.positions(layout, "round")):
        is_set = _is_set(trial, column)
        is_set_early, ends_set = is_set[:-1][same].any(), is_set[:-1][~same].sum()
        ends_long_round = is_set[1:][same].any()
        if not is_set_early and ends_set > _ENDS_WITH_A_RESULT * (~same).sum() and ends_long_round:
            return True
    return False


def _is_set(trial: Trial, column: int) -> Flags:
    """By row: whether the cell holds anything but nothing, no or 0."""
    return np.array([tidy(cell) not in UNSET for cell in trial.cells(column)], bool)


def _last_steps(trial: Trial, layout: LogLayout, cards: Neighbours | None) -> int | None:
    """A column that marks the end of each round, by a flag or by its result."""
    money = trial.hinted(layout, "net", hints.MAY_NAME)
    money = [column for column in money if trial.could_be(layout, "net", column)]
    for column in trial.hinted(layout, "last_step"):
        words, goes_on = set(map(tidy, trial.cells(column))), ~_is_set(trial, column)
        is_flag = words <= {*UNSET, *YES_WORDS, "1"}
        is_result = all(word in NOTHING or usual_side(trial.rules, word) is not None for word in words)
        if not (is_flag or is_result) or not _GOING_ON[0] < goes_on.mean() < _GOING_ON[1]:
            continue
        if cards:
            fits = (cards.grows & cards.same_up_card)[goes_on[:-1]].sum() > _MOSTLY * goes_on.sum()
        else:
            pays = _is_set(trial, money[0]) if money else goes_on
            # A flag that is set just where there is money may only say that the round was no push.
            ends_unpaid = (~pays[~goes_on]).mean()
            is_named = is_result or trial.hint("last_step", column) or ends_unpaid > _SOME_PUSHES
            allows_pushes = is_result or ends_unpaid > 0 or len(goes_on) < _ROWS_WITH_A_PUSH
            fits = is_named and allows_pushes and not pays[goes_on].any()
        if fits:
            return column
    return None


def _by_cards(trial: Trial, layout: LogLayout, cards: Neighbours) -> LogLayout:
    """What a row is, where rounds have no numbers: the house's cards show which rows belong together."""
    same = cards.same_house if trial.rules.has_decisions else cards.same_house & cards.same_player
    if trial.rules.has_fixed_deal:  # A fold may leave out the shared cards.
        same = cards.same_house & cards.both_show_house
    if len(trial.rules.dealt_seats) < 2 or not same.any():
        return layout
    # Two rows with the very same cards are rather two rounds in a short log, and two seats where seats are common.
    copies_are_no_split = len(same) < _SHORT or same.mean() > _SHARE_OF_SPLITS
    are_copies = cards.same_player & copies_are_no_split
    splits = same & cards.may_be_split & ~are_copies
    often_share_house = same.mean() > _SHARE_OF_SEATS and len(same) > _PAIRS_FOR_SEATS
    may_all_be_splits = splits[same].all() and len(same) < _VERY_SHORT
    if often_share_house and not may_all_be_splits:
        layout = layout.but(row=SEAT)
        if not layout.has("seat"):
            return _with_seat(trial, layout, same)
        same_seat = same & _repeats(trial.cells_of(layout, "seat"))
        return layout.but(row=HAND) if same_seat.any() and splits[same_seat].mean() > 1 / 2 else layout
    if not splits.any() or cards.has_whole_splits:
        return layout
    # Two rounds in a row may have the same dealer by chance, but then their first cards mostly differ.
    apart = layout.with_field("seat").but(row=HAND) if "seat" not in trial.given else layout.but(row=HAND)
    best = trial.best([apart, layout] if splits.sum() > (same & ~splits).sum() else [layout, apart])
    return best.layout if best else layout


def _by_seats(trial: Trial, layout: LogLayout) -> LogLayout:
    """What a row is, with neither cards nor numbered rounds: a seat, if a column of seats seldom stays the same."""
    if not layout.has("seat"):
        return layout
    seats = trial.cells_of(layout, "seat")
    takes_turns = len(seats) > 1 and _repeats(seats).sum() < _SHARE_OF_SEATS * len(seats)
    return layout.but(row=SEAT) if takes_turns else layout


def with_count(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take a column that says how many rounds each row stands for. No two rows of such a table have one result."""
    if not trial.is_open(layout, "count") or layout.has_cards(trial.rules) or trial.row_count < 2:
        return layout
    for column in trial.hinted(layout, "count"):
        read, cells, hint = trial.memos.of("count", layout), trial.cells(column), trial.hint("count", column)
        counts = [read[cell] for cell in cells]
        if not all(isinstance(count, int) for count in counts) or trial.is_bookkeeping(column):
            continue
        others = [other for other in range(trial.table.width) if other != column and not trial.is_bookkeeping(other)]
        keys = [other for other in others if not _are_shares(trial.cells(other), counts)]
        rows_differ = len(set(zip(*map(trial.cells, keys), strict=True))) == len(cells)
        is_headed_so = hint >= hints.NAMES and (len(keys) == 1 or max(counts) > _LARGE_COUNT)
        is_money = any(trial.hint(field, column) for field in ("net", "stake", "balance"))
        is_lopsided = max(counts) > max(_VERY_LARGE_COUNT, 2 * min(counts))
        looks_so = is_lopsided and not is_money and len(keys) <= (_MOST_KEYS if hint else 1)
        if rows_differ and (is_headed_so or looks_so):
            return trial.assign(layout, "count", column)
    return layout


def _are_shares(cells: Sequence[str], counts: Sequence[int]) -> bool:
    """Whether a column only gives the counts again, as shares or percentages."""
    try:
        shares = np.array([cell.rstrip("% ").replace(",", ".") for cell in cells], float)
    except ValueError:
        return False
    return bool(
        shares.sum() > 0
        and np.allclose(shares / shares.sum(), np.divide(counts, sum(counts) or 1), atol=_WHOLE_PERCENT)
    )
