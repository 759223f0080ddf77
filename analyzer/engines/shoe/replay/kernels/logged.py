"""Logged rounds as arrays, and what a replay finds in them."""

from typing import NamedTuple

from analyzer.support.arrays import Flags, Floats, Indices, Integers

(
    SOUND,
    TOO_FEW_CARDS,
    TOO_MANY_CARDS,
    ILLEGAL_ACTION,
    ILLEGAL_SPLIT,
    LATE_SPLIT,
    NO_SUCH_CARD,
    NOT_IN_DECK,
    IMPOSSIBLE_TOTAL,
    # From here the cards are right. Where a round can be read several ways, the earliest of these is preferred.
    WRONG_WINNER,
    WRONG_NET,
    WRONG_RAISE,
    WRONG_TOTAL,
) = range(13)
#: How a row's cards came to light: their seats, as the digits of a number in base `seats`, lowest first; how many
#: digits there are; how many came before any decision; and which was peeked at last, from 1, or UNLOGGED.
ORDER, SEEN, OPENING, PEEKED = range(4)
UNLOGGED = -1
#: The order of any further cards is not kept.
LARGEST_DIGIT = 2**55
#: Results are bits: the three sides, the three results of a bet, and then the actions that end a round.
#: Shifted by a side, the first of these gives that side's bit and its bet's.
SIDE_AND_BET_BITS, FIRST_ENDING_BIT = 0b1001, 1 << 6


class Lists(NamedTuple):
    """Every distinct list of cards or actions met so far: list i is items[start[i] : start[i + 1]]."""

    items: Indices
    start: Integers


class Rows(NamedTuple):
    cards: Indices  # by row and seat: a list
    actions: Indices  # by row: a list, or UNKNOWN
    money: Floats  # by row, for the round or for each hand: the amount over the logged stake, or NaN
    leeway: Floats  # how far rounding to cents may have moved it
    results: Integers  # likewise: the results that the log's word allows, as bits, or 0
    raised: Indices  # whether a hand's stake was raised, or UNKNOWN


class Terms(NamedTuple):
    """By settlement, in initial bets. What is main leaves out side wagers, such as insurance."""

    money: Floats  # as the log counts it
    main_nets: Floats
    staked: Floats
    main_stakes: Floats
    raised: Flags  # whether the hand has more than the initial bet on it, free or not
    results: Integers  # those that it may be called, as bits
    hands_in_stake: int  # the logged stake is that of so many hands; if none, the initial bet
    open_ended: bool  # the logged actions are only the first


class Findings(NamedTuple):
    """By row. Amounts are in initial bets."""

    fault: Indices
    seat: Indices  # where the fault is: a seat, an action, or a hand of a split, from 1
    used: Indices  # that seat's cards that the rules had used, or that hand's settlement, or UNKNOWN for several
    net: Floats  # what the rules pay
    money: Floats  # the same as the log counts it
    staked: Floats  # everything that was staked
    stake: Floats  # what the logged stake covers
    stake_is_open: Indices  # whether it could as well cover more or less
    winner: Indices
    regret: Floats  # the value given up by the player's choices
    doubt: Floats  # how far the net and the regret could be from these, where the log leaves the choices open
    dealt: Integers  # ORDER, SEEN, OPENING and PEEKED
    choices: Integers  # the first few, where they are kept: each a node and an action, as one number, and then 0
