"""What a row is: a round, a seat, a split's hand, a step, or a count of rounds."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from analyzer.engines.kernels.logged import NEXT_HAND
from analyzer.rules.roles import ActionRole
from analyzer.verification.inference.trial import Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import HAND, SEAT, STEP, LogLayout
from analyzer.verification.logs.results import usual_side
from analyzer.verification.logs.values import NO_WORDS, NOTHING, YES_WORDS, tidy

#: On average. Longer runs of one number are shoes or sessions.
_MOST_ROWS_TO_A_ROUND = 10
_ZEROS = (*NOTHING, *NO_WORDS, "0", "-0")


class Neighbours:
    """By pair of rows that follow each other: how their cards compare."""

    def __init__(self, trial: Trial, layout: LogLayout) -> None:
        rules = trial.rules
        players, houses = (_hands(trial, layout, seat) for seat in (rules.dealt_seats[0], rules.telling_seat))
        self.same_house = np.array([one == other or not one or not other for one, other in pairwise(houses)], bool)
        self.same_up_card = np.array(
            [_grows(one, other) or one[:1] == other[:1] for one, other in pairwise(houses)], bool
        )
        self.same_up_card |= self.same_house
        self.same_player = np.array([one == other for one, other in pairwise(players)], bool)
        self.grows = np.array([_grows(one, other) for one, other in pairwise(players)], bool)
        self.has_whole_splits = any(NEXT_HAND in hand for hand in players)
        is_split = [one[:1] == other[:1] and NEXT_HAND not in one + other for one, other in pairwise(players)]
        self.may_be_split = np.array(is_split, bool) & rules.offers(ActionRole.SPLIT)


def _hands(trial: Trial, layout: LogLayout, seat: str) -> list[tuple[int, ...]]:
    read, columns = trial.memos.of(seat, layout), map(trial.cells, trial.positions(layout, seat))
    hands = (read[" ".join(cells)] for cells in zip(*columns, strict=True))
    return [hand if isinstance(hand, tuple) else () for hand in hands]


def _grows(earlier: tuple[int, ...], later: tuple[int, ...]) -> bool:
    return later[: len(earlier)] == earlier


def with_rows(trial: Trial, layout: LogLayout) -> LogLayout:
    for field in ("shoe", "seat"):
        if trial.is_open(layout, field):
            layout = trial.put(layout, field, *trial.hinted(layout, field, hints.NAMES)[:1])
    if layout.lists:
        return layout
    cards = Neighbours(trial, layout) if layout.has_cards(trial.rules) and not layout.has("holder") else None
    if trial.is_open(layout, "round"):
        layout = _with_round(trial, layout, cards)
    if layout.has("holder") or layout.has("count"):
        return layout
    if layout.has("round"):
        return _by_rounds(trial, layout, cards, _repeats(trial.cells(trial.positions(layout, "round")[0])))
    if trial.is_open(layout, "last_step") and (last := _last_steps(trial, layout, cards)) is not None:
        layout = trial.put(layout, "last_step", last)
    if layout.has("last_step"):
        return layout.but(row=STEP)
    return _by_cards(trial, layout, cards) if cards else _by_seats(trial, layout)


def _repeats(cells: Sequence[str]) -> np.ndarray:
    """By pair of rows: whether the second has the first's value, or leaves it empty."""
    return np.array([later in (earlier, "") for earlier, later in pairwise(cells)], bool)


def _with_round(trial: Trial, layout: LogLayout, cards: Neighbours | None) -> LogLayout:
    for at in trial.hinted(layout, "round"):
        cells, is_named = trial.cells(at), trial.hint("round", at) >= hints.MAY_NAME
        same, numbers = _repeats(cells), [number for number, _ in groupby(filter(None, cells))]
        if len(cells) > _MOST_ROWS_TO_A_ROUND * max(len(numbers), 2) or not cells[0]:
            continue
        # Numbers may start again in each shoe, but a result or a stake comes again and again.
        is_number = len(set(numbers)) == len(numbers) or _counts_up(numbers)
        if not is_named and not (is_number and same.any() and (_counts_up(numbers) or len(numbers) > 50)):
            continue
        if cards and same.any() and (cards.same_up_card[same].mean() < 0.9 and same.sum() > 2):
            continue
        if is_number or (is_named and cards):
            return trial.put(layout, "round", at)
    return layout


def _counts_up(numbers: Sequence[str]) -> bool:
    if len(numbers) < 2 or not all(number.isdecimal() and len(number) < 19 for number in numbers):
        return False
    return bool((np.diff(list(map(int, numbers))) == 1).mean() > 0.8)


def _by_rounds(trial: Trial, layout: LogLayout, cards: Neighbours | None, same: np.ndarray) -> LogLayout:
    """`same` says which pairs of rows are of one round."""
    if not same.any():
        return layout
    if not trial.rules.has_decisions:
        return layout.but(row=SEAT) if _share_a_deal(trial, layout, cards, same) else layout
    if layout.has("seat"):
        same = same & _repeats(trial.cells(trial.positions(layout, "seat")[0]))
        if not same.any():
            return layout.but(row=SEAT)
    if cards is None:
        if _has_results_last(trial, layout, same):
            return layout.but(row=STEP)
        is_rare = same.mean() < 0.1 and len(same) > 100
        are_split_hands = trial.rules.offers(ActionRole.SPLIT) and (is_rare or layout.has("seat"))
        return layout.but(row=HAND if are_split_hands else SEAT)
    # Each step may give the final cards. A few rows that are quite alike are rather the hands of a split.
    if cards.grows[same].mean() > 0.8 and (same.sum() > 4 or not (cards.same_player & cards.same_house)[same].all()):
        return layout.but(row=STEP)
    if layout.has("seat") or (cards.may_be_split[same].mean() > 0.9 and same.sum() > 4):
        return layout.but(row=HAND)
    best = trial.best(layout.but(row=row) for row in (HAND, SEAT)) if cards.may_be_split[same].all() else None
    return best.layout if best else _with_seat(trial, layout.but(row=SEAT), same)


def _share_a_deal(trial: Trial, layout: LogLayout, cards: Neighbours | None, same: np.ndarray) -> bool:
    """Whether rows with one number are several bets on a coup."""
    if cards:
        return bool((cards.same_house & cards.same_player)[same].mean() > 0.9)
    winners = (at for at in trial.free(layout) if trial.readable(layout, "winner", at) > 0.9)
    repeats = (_repeats(trial.cells(at)) for at in winners)
    return layout.has("seat") or any(each[same].all() and not each.all() for each in repeats)


def _with_seat(trial: Trial, layout: LogLayout, same: np.ndarray) -> LogLayout:
    """A column that goes through the same few names in every round."""
    for at in trial.free(layout) if trial.is_open(layout, "seat") else ():
        cells = np.array(trial.cells(at))
        firsts, lasts = cells[np.append(True, ~same)], cells[np.append(~same, False)]
        if (
            len(set(firsts)) == len(set(lasts)) == 1
            and firsts[0] != lasts[0]
            and len(lasts) > 2
            and len(set(cells)) < 9
        ):
            best = trial.best([trial.put(layout, "seat", at), layout])
            return best.layout if best else layout
    return layout


def _has_results_last(trial: Trial, layout: LogLayout, same: np.ndarray) -> bool:
    """Whether some column is blank or 0 until a round's last row, and mostly something else there."""
    for at in (at for at in range(trial.table.width) if at not in trial.positions(layout, "round")):
        is_set = np.array([tidy(cell) not in _ZEROS for cell in trial.cells(at)])
        if not is_set[:-1][same].any() and is_set[:-1][~same].sum() > 0.6 * (~same).sum() and is_set[1:][same].any():
            return True
    return False


def _last_steps(trial: Trial, layout: LogLayout, cards: Neighbours | None) -> int | None:
    """A column that marks the end of each round."""
    money = [at for at in trial.hinted(layout, "net", hints.MAY_NAME) if trial.readable(layout, "net", at) > 0.9]
    for at in trial.hinted(layout, "last_step"):
        cells = list(map(tidy, trial.cells(at)))
        goes_on = np.array([cell in _ZEROS for cell in cells])
        is_flag = set(cells) <= {*_ZEROS, *YES_WORDS, "1"}
        is_result = all(cell in NOTHING or usual_side(trial.rules, cell) is not None for cell in set(cells))
        if not (is_flag or is_result) or not 0.1 < goes_on.mean() < 0.7:
            continue
        if cards:
            fits = (cards.grows & cards.same_up_card)[goes_on[:-1]].sum() > 0.8 * goes_on.sum()
        else:
            pays = np.array([tidy(cell) not in _ZEROS for cell in trial.cells(money[0])]) if money else goes_on
            is_named = is_result or trial.hint("last_step", at) or pays[~goes_on].mean() < 0.99
            fits = is_named and not pays[goes_on].any() and (is_result or not pays[~goes_on].all() or len(cells) < 30)
        if fits:
            return at
    return None


def _by_cards(trial: Trial, layout: LogLayout, cards: Neighbours) -> LogLayout:
    """With no numbers for the rounds, the house's cards show which rows belong together."""
    same = cards.same_house if trial.rules.has_decisions else cards.same_house & cards.same_player
    if len(trial.rules.dealt_seats) < 2 or not same.any():
        return layout
    # In a short log, which is often typed by hand, two rows that are quite alike are rather two rounds.
    splits = same & cards.may_be_split & ~(cards.same_player & (len(same) < 50 or same.mean() > 0.1))
    if same.mean() > 0.25 and len(same) > 3 and not (splits[same].all() and len(same) < 20):
        layout = layout.but(row=SEAT)
        if not layout.has("seat"):
            return _with_seat(trial, layout, same)
        stays = same & _repeats(trial.cells(trial.positions(layout, "seat")[0]))
        return layout.but(row=HAND) if (stays & splits).any() and splits[stays].mean() > 0.5 else layout
    if not splits.any() or cards.has_whole_splits:
        return layout
    # Two rounds in a row may have the same dealer by chance, but then their first cards mostly differ.
    apart = layout.with_field("seat").but(row=HAND) if "seat" not in trial.given else layout.but(row=HAND)
    best = trial.best([apart, layout] if splits.sum() > (same & ~splits).sum() else [layout, apart])
    return best.layout if best else layout


def _by_seats(trial: Trial, layout: LogLayout) -> LogLayout:
    seats = [trial.cells(at) for at in trial.positions(layout, "seat")[:1]]
    return (
        layout.but(row=SEAT) if seats and _repeats(seats[0]).sum() < len(seats[0]) / 4 < len(seats[0]) - 1 else layout
    )


def with_count(trial: Trial, layout: LogLayout) -> LogLayout:
    """In a table of counts, no two rows have the same results."""
    if not trial.is_open(layout, "count") or layout.has_cards(trial.rules) or len(trial.cells(0)) < 2:
        return layout
    for at in trial.hinted(layout, "count"):
        read, cells, hint = trial.memos.of("count", layout), trial.cells(at), trial.hint("count", at)
        counts = [read[cell] for cell in cells]
        if not all(isinstance(count, int) for count in counts) or trial.is_bookkeeping(at):
            continue
        others = [other for other in range(trial.table.width) if other != at and not trial.is_bookkeeping(other)]
        keys = [other for other in others if not _are_shares(trial.cells(other), counts)]
        is_distinct = len(set(zip(*map(trial.cells, keys), strict=True))) == len(cells)
        is_money = any(trial.hint(field, at) for field in ("net", "stake", "balance"))
        is_plain = hint >= hints.NAMES and (len(keys) == 1 or max(counts) > 50)
        is_lopsided = max(counts) > max(100, 2 * min(counts)) and not is_money and len(keys) <= (3 if hint else 1)
        if is_distinct and (is_plain or is_lopsided):
            return trial.put(layout, "count", at)
    return layout


def _are_shares(cells: Sequence[str], counts: Sequence[int]) -> bool:
    try:
        shares = np.array([cell.rstrip("% ").replace(",", ".") for cell in cells], float)
    except ValueError:
        return False
    return bool(shares.sum() > 0 and np.allclose(shares / shares.sum(), np.divide(counts, sum(counts) or 1), atol=0.01))
