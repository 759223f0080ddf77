"""What can be checked in a round without its cards: that its money, result and totals can be, and go together."""

from collections import defaultdict
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from analyzer.engines.bet_rules import BetRules
from analyzer.engines.kernels.logged import (
    IMPOSSIBLE_TOTAL,
    SIDE_AND_BET_BITS,
    SOUND,
    UNKNOWN,
    WRONG_NET,
    WRONG_TOTAL,
    WRONG_WINNER,
    LoggedRows,
    Replayed,
    SettlementTerms,
    blank_replay,
)
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE, side_of
from analyzer.rules.roles import ActionRole, LineRole
from analyzer.support.arrays import Floats, Integers
from analyzer.verification.logs.results import ANY_RESULT, SIDE_BITS, result_bits
from analyzer.verification.logs.values import NET_DIGITS, added_up

#: Not yet a fault: the result does not follow from the totals, but these could be those of one hand of a split.
UNLESS_SPLIT = WRONG_TOTAL + 1
#: By a set of sides, as bits: the side, if the set has just one.
_ONLY_SIDE = np.array([UNKNOWN, PLAYER_SIDE, HOUSE_SIDE, UNKNOWN, NEITHER_SIDE, UNKNOWN, UNKNOWN, UNKNOWN])
#: No hand has a total as high as this, so a pair of totals packs into one number in this base.
TOTALS_BASE = 1000


class PossibleAmounts(NamedTuple):
    """Every amount that a log can give for a round with a stake of 1, in order, and then infinity."""

    money: Floats
    #: By amount: the round's net. All are NaN if some amount leaves it open, as a gross of 0 hides a doubled loss.
    nets: Floats
    #: By amount: the set of results that can go with it.
    results: Integers


class _Hand(NamedTuple):
    """The terms of one settlement."""

    money: float
    net: float
    main_net: float
    stake: float


def amounts_of_rounds(rules: BetRules, terms: SettlementTerms) -> PossibleAmounts:
    """The amounts of every settlement of one hand, and of every sum of those that a split could give."""
    results, nets = defaultdict[float, int](int), defaultdict[float, set[float]](set)

    def add(hands: tuple[_Hand, ...], bits: int) -> None:
        stake = sum(hand.stake for hand in hands[: terms.hands_in_stake]) or 1
        money = round(sum(hand.money for hand in hands) / stake, NET_DIGITS)
        results[money] |= bits
        nets[money].add(round(sum(hand.net for hand in hands), NET_DIGITS))

    singles = set[_Hand]()
    for pay, net in enumerate(rules.nets):
        if pay not in rules.unused_pays:
            hand = _Hand(*map(float, (terms.money[pay], net, terms.main_nets[pay], terms.main_stakes[pay])))
            add((hand,), int(terms.results[pay]))
            singles.add(hand)
    # A side wager is made once in a round, so only a split's first hand can have one.
    without_wagers = sorted(hand for hand in singles if hand.net == hand.main_net)
    for more in range(1, rules.most_hands):
        for first, rest in product(singles, combinations_with_replacement(without_wagers, more)):
            hands = (first, *rest)
            sides = {side_of(sum(hand.net for hand in hands)), side_of(sum(hand.main_net for hand in hands))}
            add(hands, sum(SIDE_AND_BET_BITS << side for side in sides))
    amounts = sorted(results)
    shows_net = all(len(each) == 1 for each in nets.values())
    return PossibleAmounts(
        money=np.array([*amounts, np.inf]),
        nets=np.array([*(min(nets[each]) if shows_net else np.nan for each in amounts), np.nan]),
        results=np.array([*(results[each] for each in amounts), 0]),
    )


def check_results(rules: BetRules, possible: PossibleAmounts, rows: LoggedRows) -> Replayed:
    """Check that each row's money is possible and goes with its result, and find its net and winner where they show."""
    found, money = blank_replay(len(rows.actions)), added_up(rows.money)
    above = np.searchsorted(possible.money, np.nan_to_num(money)).clip(1, len(possible.money) - 1)
    nearest = np.where(money - possible.money[above - 1] < possible.money[above] - money, above - 1, above)
    known = ~np.isnan(money)
    found.fault[np.abs(possible.money[nearest] - money) > rows.leeway] = WRONG_NET
    found.net[known], found.money[known] = possible.nets[nearest][known], possible.money[nearest][known]
    found.detail[:] = UNKNOWN

    by_money, logged = np.where(known, possible.results[nearest], ANY_RESULT), _logged_results(rows)
    by_both = by_money & logged
    found.fault[(by_both == 0) & (found.fault == SOUND)] = WRONG_WINNER
    found.winner[:] = _ONLY_SIDE[np.where(by_both & SIDE_BITS, by_both, by_money) & SIDE_BITS]
    if rules.has_decisions:  # The bet is then on the player, so giving up is a loss, and the net's sign says who won.
        bits = result_bits(rules)
        found.winner[np.isin(logged, [bits[LineRole.SURRENDER], bits[LineRole.FOLD]])] = HOUSE_SIDE
        found.winner[known & ~rows.results.any(axis=1)] = UNKNOWN
        is_open = found.winner == UNKNOWN
        found.winner[is_open] = sides_ahead(found.net[is_open])
    return found


def check_totals(rules: BetRules, totals: np.ndarray, found: Replayed, *, shows_splits: bool) -> None:
    """Add to `found` what the player's and the house's totals show. `shows_splits` if each hand has its own row."""
    if len(rules.seats) != 2 or not (totals != UNKNOWN).any():
        return
    bits, known = result_bits(rules), (totals != UNKNOWN).all(axis=1)
    # A total that is not logged is taken for 0, which every game with totals allows.
    pairs, places = np.unique(totals.clip(0, TOTALS_BASE - 1) @ [TOTALS_BASE, 1], return_inverse=True)
    winners = [rules.game.winners_by_totals(*divmod(pair, TOTALS_BASE)) for pair in pairs.tolist()]
    allowed = np.array([sum(bits[side] for side in set(each)) for each in winners])[places]
    found.fault[allowed == 0] = IMPOSSIBLE_TOTAL
    # Insurance can turn a round's net, so with decisions only a plain win or loss is held against the totals.
    is_plain = np.isnan(found.net) | (found.net % 1 == 0) if rules.has_decisions else True
    claimed = np.where((found.winner != UNKNOWN) & is_plain, 1 << found.winner.clip(0), SIDE_BITS)
    wrong = known & (allowed & claimed == 0) & (found.fault == SOUND)
    found.fault[wrong] = UNLESS_SPLIT if rules.offers(ActionRole.SPLIT) and not shows_splits else WRONG_WINNER
    needs_winner = (found.fault == WRONG_WINNER) | (found.winner == UNKNOWN)
    decided = known & (_ONLY_SIDE[allowed] != UNKNOWN) & needs_winner
    found.winner[decided] = _ONLY_SIDE[allowed][decided]


def sides_ahead(nets: Floats) -> Integers:
    """`side_of` each net, or UNKNOWN for NaN."""
    return np.select([nets > 0, nets < 0, nets == 0], [PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE], UNKNOWN)


def _logged_results(rows: LoggedRows) -> Integers:
    """By row: the set of results logged for the round. With none, or one for each hand, any result is possible."""
    given = np.count_nonzero(rows.results, axis=1)
    return np.where(given == 1, rows.results.max(axis=1), ANY_RESULT)
