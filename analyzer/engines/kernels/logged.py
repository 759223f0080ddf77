"""Logged rounds as arrays, and what a replay finds in them.

A *row* is one player's round, with all the hands of a split. Seats, kinds of card, actions and settlements are numbered
as in `BetRules`. Amounts are in initial bets.
"""

from typing import NamedTuple

import numpy as np

from analyzer.support.arrays import Flags, Floats, Indices, Integers

#: The player is always seat 0. The other seats' cards are shared by everyone at the table.
PLAYER_SEAT = 0
#: Stands between the hands of a split, in a list of cards or actions.
NEXT_HAND = -1
#: The most cards at one seat, and the most hands of a split, that the compiled loops have room for.
MOST_CARDS, MOST_HANDS = 128, 4
#: In an array of numbers from 0: there is none, or the log does not say.
UNKNOWN = -1

#: What is wrong with a row. A *sound* row has no fault.
(
    SOUND,
    TOO_FEW_CARDS,
    TOO_MANY_CARDS,
    ILLEGAL_ACTION,
    ILLEGAL_SPLIT,
    LATE_SPLIT,  # after the hand had drawn or stood
    NO_SUCH_CARD,  # the shoe had none left
    NOT_IN_DECK,
    IMPOSSIBLE_TOTAL,
    CARD_TWICE,
    HELD_UNDEALT,
    HELD_VANISHED,
    DISCARD_RETURNED,
    WRONG_DRAW,  # of more cards than the rules allow
    OTHER_DEAL,  # than that of the round's first box, or another hold, where its boxes share them
    # From here on the cards are right. Where a round can be read several ways, the earliest of these is preferred.
    WRONG_WINNER,
    WRONG_NET,
    WRONG_RAISE,  # what the log says of doubling
    WRONG_HAND,  # its name
    WRONG_TOTAL,
) = range(20)

#: The columns of `Replayed.card_order`, which says in what order a row's cards came to light:
#: ORDER has the seat of each card as a digit in base `len(seats)`, the first card's lowest. SEEN is how many digits
#: there are, and OPENING how many came before any decision. PEEKED is the place, from 1, of the last card that the
#: house peeked at; 0 with no peek; or UNLOGGED if the log leaves that card out.
ORDER, SEEN, OPENING, PEEKED = range(4)
UNLOGGED = -1
#: ORDER has no digit of this value or more, so the order of any further cards is lost.
LARGEST_DIGIT = 2**55

#: A set of results is nine bits: the three sides that can win a round; a win, loss and push of the bet; and from
#: FIRST_ENDING_BIT, the actions that end a round. `SIDE_AND_BET_BITS << side` is a side with the bet's like result.
SIDE_AND_BET_BITS, FIRST_ENDING_BIT = 0b1001, 1 << 6


class PackedLists(NamedTuple):
    """The lists of cards and of actions in a batch of rows, end to end. List i is items[start[i] : start[i + 1]]."""

    items: Indices
    start: Integers


class LoggedRows(NamedTuple):
    """What a log says, by row. Cards and actions are the numbers of lists in a `PackedLists`."""

    cards: Indices  # by row and seat
    actions: Indices  # UNKNOWN if they are not logged
    money: Floats  # by row, for the round or for each hand: the amount divided by the logged stake, or NaN
    leeway: Floats  # how far rounding to cents may have moved `money`
    results: Integers  # shaped like `money`: the set of results that the log's word allows, or 0
    raised: Indices  # whether the log says that the hand was doubled, or UNKNOWN
    hands: Indices  # what it calls the player's hand, as a place in `hand_names`, or UNKNOWN
    lines: Integers  # the line of the log on which the row starts


class SettlementTerms(NamedTuple):
    """What a log would write for each settlement. A *main* amount leaves out side wagers, such as insurance."""

    money: Floats  # the net, or the gross if that is what the log gives
    main_nets: Floats
    staked: Floats
    main_stakes: Floats
    raised: Flags  # whether the hand has more than the initial bet on it, free or not
    results: Integers  # the set of results that it may be called
    hands_in_stake: int  # the logged stake is that of so many hands with their doubles; if 0, the initial bet
    open_ended: bool  # the logged actions are only the first, so that more may have followed


class Replayed(NamedTuple):
    """What the rules make of each row."""

    fault: Indices
    #: What is at fault. A seat: for TOO_FEW_CARDS, TOO_MANY_CARDS and WRONG_TOTAL. An action, or UNKNOWN for one that
    #: is missing: for ILLEGAL_ACTION. A kind of card: for the faults of one card. A split's hand from 1, or 0 for the
    #: whole round: for WRONG_WINNER and WRONG_NET. The hand's right name: for WRONG_HAND.
    culprit: Indices
    #: With too few cards or too many: how many of the culprit's the rules had used. Otherwise the settlement of the
    #: round or of the culprit hand, or UNKNOWN if there are several.
    detail: Indices
    net: Floats  # what the rules pay
    money: Floats  # the same as the log counts it: net or gross
    staked: Floats  # everything that was staked
    stake: Floats  # what the logged stake covers
    stake_is_open: Indices  # whether another way to play the round fits too, in which it covers more or less
    winner: Indices  # a place in the game's `sides`, or UNKNOWN
    regret: Floats  # the value that the player's choices gave up against perfect play
    doubt: Floats  # how far `net` and `regret` could be off, where the log leaves the choices open
    card_order: Integers  # by row: ORDER, SEEN, OPENING and PEEKED
    choices: Integers  # by row, in the engine's own code, for `ChoiceLister`. Mostly it has no columns.


def blank_replay(rows: int, choices: int = 0) -> Replayed:
    """Room for the findings on so many rows: all sound, with nothing known of them yet."""
    return Replayed(
        fault=np.zeros(rows, np.int32),
        culprit=np.zeros(rows, np.int32),
        detail=np.zeros(rows, np.int32),
        net=np.full(rows, np.nan),
        money=np.full(rows, np.nan),
        staked=np.full(rows, np.nan),
        stake=np.ones(rows),
        stake_is_open=np.zeros(rows, np.int32),
        winner=np.full(rows, UNKNOWN, np.int32),
        regret=np.zeros(rows),
        doubt=np.zeros(rows),
        card_order=np.zeros((rows, 4), np.int64),
        choices=np.zeros((rows, choices), np.int64),
    )


def splits_by_list(lists: PackedLists) -> Integers:
    """By list: how many hands it has beyond the first."""
    return np.diff(np.append(0, np.cumsum(lists.items == NEXT_HAND))[lists.start])
