"""Choosing, of the ways to play a round's hands, the best played of those that fit its logged money and results.

A choice's *regret* is what it gives up against perfect play, in initial bets.
"""

import math
from typing import NamedTuple

import numpy as np

from analyzer.engines.kernels.logged import (
    FIRST_ENDING_BIT,
    PLAYER_SEAT,
    SIDE_AND_BET_BITS,
    SOUND,
    UNKNOWN,
    WRONG_NET,
    WRONG_RAISE,
    WRONG_TOTAL,
    WRONG_WINNER,
    LoggedRows,
    Replayed,
    SettlementTerms,
)
from analyzer.engines.shoe.dealing.kernels.arrays import TransitionTable
from analyzer.engines.shoe.kernels.arrays import LAYER_SHIFT
from analyzer.engines.shoe.kernels.exceptions import NO_LAYER, Play, choice_in_layer
from analyzer.engines.shoe.replay.kernels.walk import (
    CHOSEN,
    CULPRIT,
    NOT_PLAYED,
    PAY,
    PROGRESS,
    cards_used,
    first_choice,
)
from analyzer.jit.compiler import inlined, leaf
from analyzer.support.arrays import Floats, Integers

#: As a culprit: the whole round, and not one hand of a split.
_THE_ROUND = 0
#: A *choice* is one number: node * width + action, with a split hand's layer in the bits from LAYER_SHIFT up.
#: This mask takes the layer off.
WITHOUT_LAYER = 2**LAYER_SHIFT - 1


class Regrets(NamedTuple):
    """Perfect play, and the regret of every choice."""

    perfect: Play
    #: By choice, for a hand that has not been split: the best action's value less this one's.
    unsplit: Floats
    #: The most actions at any decision.
    width: int


class Ways(NamedTuple):
    """The ways to play each hand of a round.

    A *combination* takes one way for each hand. It is a number with a digit for each hand, in the base of its count.
    """

    paths: Integers  # by hand and way
    counts: Integers  # by hand: how many ways it has
    pays: Integers  # by hand: its settlement in the combination that is being tried


class _Sums(NamedTuple):
    """The totals over the hands of one combination."""

    net: float
    money: float
    staked: float
    stake: float
    regret: float
    cards_used: int
    raised: bool


@inlined
def _regret_of(regrets: Regrets, choice: int) -> float:
    """The regret of one choice. For a split hand it is an estimate: the gap that the same two actions have unsplit."""
    layer, choice = choice >> LAYER_SHIFT, choice & WITHOUT_LAYER
    if layer == NO_LAYER:
        return float(regrets.unsplit[choice])
    node = choice // regrets.width
    best = node * regrets.width + choice_in_layer(regrets.perfect, layer, node)
    return math.fabs(regrets.unsplit[choice] - regrets.unsplit[best])


@inlined
def _side_of(net: float) -> int:
    """Who is ahead: `rules.conventions.side_of`, compiled."""
    if net == 0:
        return 2
    return 0 if net > 0 else 1


@inlined
def _add_up(
    table: TransitionTable, terms: SettlementTerms, regrets: Regrets, ways: Ways, hands: int, combination: int
) -> _Sums:
    """The totals of one combination. It also puts each hand's settlement in `ways.pays`."""
    net = money = staked = stake = regret = 0.0
    cards, raised = 0, False
    for hand in range(hands):
        path = ways.paths[hand, combination % ways.counts[hand]]
        combination //= ways.counts[hand]
        pay = ways.pays[hand] = path[PAY]
        if pay != NOT_PLAYED:
            net, money, staked = net + table.nets[pay], money + terms.money[pay], staked + terms.staked[pay]
            raised |= terms.raised[pay]
            if hand < terms.hands_in_stake:
                stake += terms.main_stakes[pay]
        for choice in range(path[CHOSEN]):
            regret += _regret_of(regrets, path[first_choice(table.seats) + choice])
        cards += cards_used(path, table.seats)
    return _Sums(
        net=net, money=money, staked=staked, stake=stake or 1.0, regret=regret, cards_used=cards, raised=raised
    )


@inlined
def _money_culprit(terms: SettlementTerms, rows: LoggedRows, row: int, pays: Integers, hands: int, sums: _Sums) -> int:
    """Whose logged money is wrong: a hand's, from 1, or _THE_ROUND's. UNKNOWN if none is."""
    total, given, moved, has_side_wager = 0.0, 0, 0, False
    for hand in range(rows.money.shape[1]):
        if not np.isnan(rows.money[row, hand]):
            total, given = total + rows.money[row, hand], given + 1
            if rows.money[row, hand] != 0:
                moved += 1
    for hand in range(hands):
        has_side_wager |= pays[hand] == NOT_PLAYED or terms.staked[pays[hand]] != terms.main_stakes[pays[hand]]
    # One hand's row may carry the whole round's money, and any may carry the side wager.
    if given == hands and moved > 1 and not has_side_wager:
        for hand in range(hands):
            if abs(terms.money[pays[hand]] / sums.stake - rows.money[row, hand]) > rows.leeway[row]:
                return hand + 1
    elif given and abs(sums.money / sums.stake - total) > rows.leeway[row]:
        return _THE_ROUND
    return UNKNOWN


@inlined
def _result_culprit(terms: SettlementTerms, rows: LoggedRows, row: int, pays: Integers, hands: int, net: float) -> int:
    """Whose logged result is wrong: a hand's, from 1, or _THE_ROUND's. UNKNOWN if none is."""
    given, last, main_net = 0, 0, 0.0
    for hand in range(rows.results.shape[1]):
        if rows.results[row, hand]:
            given, last = given + 1, rows.results[row, hand]
    if hands == 1:
        return _THE_ROUND if given and not last & terms.results[pays[0]] else UNKNOWN
    for hand in range(hands):
        if pays[hand] != NOT_PLAYED:
            main_net += terms.main_nets[pays[hand]]
            if given == hands and not rows.results[row, hand] & terms.results[pays[hand]]:
                return hand + 1
    allowed = (SIDE_AND_BET_BITS << _side_of(net)) | (SIDE_AND_BET_BITS << _side_of(main_net))
    return _THE_ROUND if given == 1 and not last & allowed else UNKNOWN


@inlined
def _judge(
    terms: SettlementTerms, rows: LoggedRows, row: int, pays: Integers, hands: int, sums: _Sums
) -> tuple[int, int]:
    """What is wrong with the row if its hands have these settlements: a fault, and its culprit."""
    if hands == 1 and rows.raised[row] != UNKNOWN and rows.raised[row] != sums.raised:
        return WRONG_RAISE, _THE_ROUND
    culprit = _money_culprit(terms, rows, row, pays, hands, sums)
    if culprit != UNKNOWN:
        return WRONG_NET, culprit
    culprit = _result_culprit(terms, rows, row, pays, hands, sums.net)
    if culprit != UNKNOWN:
        return WRONG_WINNER, culprit
    return SOUND, _THE_ROUND


@inlined
def _is_an_excuse(rows: LoggedRows, row: int, fault: int, used: int, failure: Integers) -> bool:
    """Whether a way is only an inferred fold or surrender, which would hide cards that were played out wrongly.

    That is so if another path used more cards and then failed at a shared seat, and the log does not confirm this way.
    """
    is_confirmed = fault == SOUND and (not np.isnan(rows.money[row, 0]) or rows.results[row, 0] >= FIRST_ENDING_BIT)
    got_further = failure[PROGRESS] > 2 * used + 1 and failure[CULPRIT] != PLAYER_SEAT
    return bool(not is_confirmed and got_further and rows.actions[row] == UNKNOWN)


@leaf
def settle(
    table: TransitionTable, terms: SettlementTerms, regrets: Regrets, rows: LoggedRows, row: int, hands: int,
    ways: Ways, failure: Integers, found: Replayed,
) -> int:  # fmt: skip
    """Put in `found` the combination of the hands' ways that fits the log best. Return its number, or UNKNOWN."""
    combinations, pays = 1, ways.pays
    for hand in range(hands):
        combinations *= ways.counts[hand]
    best, best_fault, least_regret, most_regret = UNKNOWN, WRONG_TOTAL, np.inf, 0.0
    stake_is_open, net_range = False, 0.0
    for combination in range(combinations):
        sums = _add_up(table, terms, regrets, ways, hands, combination)
        fault, culprit = _judge(terms, rows, row, pays, hands, sums)
        if hands == 1 and _is_an_excuse(rows, row, fault, sums.cards_used, failure):
            continue
        if fault == SOUND:
            most_regret = max(most_regret, sums.regret)
            if best_fault == SOUND and not np.isnan(rows.money[row, 0]):  # A gross of 0 does not show what was lost.
                stake_is_open |= sums.stake != found.stake[row]
                net_range = max(net_range, abs(sums.net - found.net[row]))
        if fault < best_fault or (fault == best_fault and sums.regret < least_regret):
            best, best_fault, least_regret = combination, fault, sums.regret
            found.net[row], found.money[row] = sums.net, sums.money
            found.staked[row], found.stake[row], found.culprit[row] = sums.staked, sums.stake, culprit
            found.winner[row] = table.winners[pays[0]] if hands == 1 else _side_of(sums.net)
            found.detail[row] = pays[max(culprit - 1, 0)] if hands == 1 or culprit != _THE_ROUND else UNKNOWN
    if best != UNKNOWN:
        found.fault[row], found.regret[row], found.stake_is_open[row] = best_fault, least_regret, stake_is_open
        found.doubt[row] = max(most_regret - least_regret, 0.0) + net_range
    return best
