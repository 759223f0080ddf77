"""What can be checked in a round without its cards: that its money, result and totals can be, and go together."""

from collections import defaultdict
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from analyzer.engines.shoe.dealing.kernels.arrays import UNKNOWN
from analyzer.engines.shoe.dealing.transition_table import Rulebook
from analyzer.engines.shoe.replay.kernels.logged import (
    IMPOSSIBLE_TOTAL,
    SIDE_AND_BET_BITS,
    SOUND,
    WRONG_NET,
    WRONG_TOTAL,
    WRONG_WINNER,
    Findings,
    Rows,
    Terms,
)
from analyzer.engines.shoe.states.states import EXTRA_HAND, VOID
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE, side_of
from analyzer.rules.roles import ActionRole, LineRole
from analyzer.support.arrays import Floats, Integers
from analyzer.verification.terms import ANY_RESULT, SIDE_BITS, added_up, result_bits

#: No fault yet: the result does not follow from the totals, which could be those of one hand of a split.
UNLESS_SPLIT = WRONG_TOTAL + 1
#: By a set of sides, as bits: the side, if it is just one.
_ONLY_SIDE = np.array([UNKNOWN, PLAYER_SIDE, HOUSE_SIDE, UNKNOWN, NEITHER_SIDE, UNKNOWN, UNKNOWN, UNKNOWN])


class Settlements(NamedTuple):
    """Every amount that a log can show for a stake of 1, in order, with what it means."""

    money: Floats
    #: NaN if the amounts do not show it, as a gross of 0 does not show whether the loss was doubled.
    nets: Floats
    results: Integers


class _Hand(NamedTuple):
    money: float
    net: float
    main_net: float
    stake: float


def settlements(book: Rulebook, terms: Terms) -> Settlements:
    results, nets = defaultdict[float, int](int), defaultdict[float, set[float]](set)

    def add(hands: tuple[_Hand, ...], bits: int) -> None:
        stake = sum(hand.stake for hand in hands[: terms.hands_in_stake]) or 1
        money = round(sum(hand.money for hand in hands) / stake, 9)
        results[money] |= bits
        nets[money].add(round(sum(hand.net for hand in hands), 9))

    arrays = (terms.money, book.machine.nets, terms.main_nets, terms.main_stakes)
    singles = [
        (_Hand(*each), bits) for *each, bits in zip(*(a.tolist() for a in (*arrays, terms.results)), strict=True)
    ]
    singles = [single for pay, single in enumerate(singles) if pay not in (VOID, EXTRA_HAND)]
    for hand, bits in singles:
        add((hand,), bits)
    firsts = {hand for hand, _ in singles}
    without_wagers = sorted(hand for hand in firsts if hand.net == hand.main_net)
    for count in range(1, book.machine.most.max()):
        for hands in (
            (first, *rest) for first in firsts for rest in combinations_with_replacement(without_wagers, count)
        ):
            sides = {side_of(sum(hand.net for hand in hands)), side_of(sum(hand.main_net for hand in hands))}
            add(hands, sum(SIDE_AND_BET_BITS << side for side in sides))
    amounts = sorted(results)
    shows_net = all(len(each) == 1 for each in nets.values())
    return Settlements(
        money=np.array([*amounts, np.inf]),
        nets=np.array([*(min(nets[each]) if shows_net else np.nan for each in amounts), np.nan]),
        results=np.array([*(results[each] for each in amounts), 0]),
    )


def check_results(book: Rulebook, possible: Settlements, rows: Rows, found: Findings) -> None:
    money = added_up(rows.money)
    above = np.searchsorted(possible.money, np.nan_to_num(money)).clip(1, len(possible.money) - 1)
    nearest = np.where(money - possible.money[above - 1] < possible.money[above] - money, above - 1, above)
    known = ~np.isnan(money)
    found.fault[np.abs(possible.money[nearest] - money) > rows.leeway] = WRONG_NET
    found.net[known], found.money[known] = possible.nets[nearest][known], possible.money[nearest][known]
    found.used[:] = UNKNOWN
    by_money, logged = np.where(known, possible.results[nearest], ANY_RESULT), _logged_results(rows)
    found.fault[(by_money & logged == 0) & (found.fault == SOUND)] = WRONG_WINNER
    either = np.where(by_money & logged & SIDE_BITS, by_money & logged, by_money)
    found.winner[:] = _ONLY_SIDE[either & SIDE_BITS]
    if book.has_decisions:
        bits = result_bits(book)
        found.winner[np.isin(logged, [bits[LineRole.SURRENDER], bits[LineRole.FOLD]])] = HOUSE_SIDE
        found.winner[known & ~rows.results.any(axis=1)] = UNKNOWN
        has_net = ~np.isnan(found.net) & (found.winner == UNKNOWN)
        found.winner[has_net] = np.select([found.net > 0, found.net < 0], [PLAYER_SIDE, HOUSE_SIDE], NEITHER_SIDE)[
            has_net
        ]


def check_totals(book: Rulebook, totals: np.ndarray, rows: Rows, found: Findings, shows_splits: bool) -> None:
    if len(book.seats) != 2 or not (totals != UNKNOWN).any():
        return
    bits, known = result_bits(book), (totals != UNKNOWN).all(axis=1)
    # A total that is not logged is taken for 0, which every game with totals allows.
    pairs, places = np.unique(totals.clip(0, 999) @ [1000, 1], return_inverse=True)
    winners = [book.game.winners_by_totals(*divmod(pair, 1000)) for pair in pairs.tolist()]
    allowed = np.array([sum(bits[side] for side in set(each)) for each in winners])[places]
    found.fault[allowed == 0] = IMPOSSIBLE_TOTAL
    # Insurance can turn a round's net, so with decisions only a plain win or loss is held against the totals.
    is_plain = np.isnan(found.net) | (found.net % 1 == 0) if book.has_decisions else True
    claimed = np.where((found.winner != UNKNOWN) & is_plain, 1 << found.winner.clip(0), SIDE_BITS)
    wrong = known & (allowed & claimed == 0) & (found.fault == SOUND)
    found.fault[wrong] = UNLESS_SPLIT if book.offers(ActionRole.SPLIT) and not shows_splits else WRONG_WINNER
    decided = known & (_ONLY_SIDE[allowed] != UNKNOWN) & ((found.fault == WRONG_WINNER) | (found.winner == UNKNOWN))
    found.winner[decided] = _ONLY_SIDE[allowed][decided]


def _logged_results(rows: Rows) -> Integers:
    """The round's. Results for each hand say nothing plain of it."""
    given = np.count_nonzero(rows.results, axis=1)
    return np.where(given == 1, rows.results.max(axis=1), ANY_RESULT)
