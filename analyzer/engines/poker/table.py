"""Playing rounds whose cards are already known, many at a time: at random, as vectors, or from a log."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from analyzer.engines.poker.betting import Choice, Node
from analyzer.engines.poker.endings import Draws
from analyzer.engines.poker.round import COMMUNITY, DEALER, Round
from analyzer.engines.poker.solved import PokerSolved
from analyzer.rules.poker.settling import LOSS, RESULTS, TIE, WIN, Result
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Integers

#: By seat: by round, each of its cards as a set of one, in the order dealt. A street's up cards come first.
DealtCards = Mapping[str, Integers]
#: In place of an action: the round did not come to that stage's decision.
NO_ACTION = -1


class Played(NamedTuple):
    """By round."""

    #: For each of the sheet's stages: the place of the action in its `Choice`, or NO_ACTION.
    actions: Integers
    #: A place in the betting's `ends`.
    ends: Integers
    #: All that the player's hand is made from before any draw, and the cards that he keeps of it.
    hand: Integers
    held: Integers


def union(cards: Integers, first: int | None = None) -> Integers:
    """By round: its first so many cards, or all, as one set."""
    return np.asarray(np.einsum("rc->r", cards[:, :first]))  # Over a short axis, it is quicker than sum.


def own_hand(round_: Round, cards: DealtCards) -> Integers:
    """By round: the cards of the player's hand, before any draw. A side bet takes the first of each seat."""
    counts = round_.cards_by_seat()
    seats = [PLAYER, COMMUNITY, *([] if round_.sheet.has_showdown else [DEALER])]
    return np.asarray(sum(union(cards[seat], counts[seat]) for seat in seats if counts[seat]))


def entries_at(solved: PokerSolved, choice: Choice, cards: DealtCards) -> Integers:
    """By round: the entry, at a choice's level, of what the player sees there."""
    sheet, counts = solved.round.sheet, solved.round.cards_by_seat(choice.stage + 1)
    own, shown = (union(cards[seat], counts[seat]) for seat in (PLAYER, COMMUNITY))
    start = 0
    for street in sheet.streets[: choice.stage + 1]:
        shown = shown + union(cards[DEALER][:, start:], street.dealer_up)
        start += street.dealer_up + street.dealer
    own, shown = (own, shown) if sheet.has_showdown else (own | shown, shown * 0)
    return solved.play.positions.find(solved.play.level_of(choice), own, shown)


def play_out(solved: PokerSolved, cards: DealtCards) -> Played:
    """Take each decision as it was solved. `cards` has every seat, even one with no cards."""
    round_ = solved.round
    hand = own_hand(round_, cards)
    actions = np.full((len(hand), len(round_.sheet.stages)), NO_ACTION)
    nodes: list[Node] = [*round_.betting.ends, *round_.betting.choices]
    at, held = np.full(len(hand), nodes.index(round_.betting.start)), hand.copy()
    for choice in round_.betting.choices:
        if len(rows := np.flatnonzero(at == nodes.index(choice))):
            entries = entries_at(solved, choice, {seat: dealt.take(rows, axis=0) for seat, dealt in cards.items()})
            actions[rows, choice.stage] = chosen = solved.play.chosen(choice)[entries]
            following = np.array(list(map(nodes.index, choice.following)))
            at[rows] = following[0] if choice.is_draw else following[chosen]
            if isinstance(endings := solved.play.positions.endings, Draws) and choice.is_draw:
                kept = endings.kept(endings.level.boards[entries], np.array(endings.holds)[chosen])
                held[rows] = endings.level.as_dealt(hand[rows], kept)
    return Played(actions, at, hand, held)


def after_draw(hands: Integers, held: Integers, drawn: Integers) -> Integers:
    """By round: the held cards, with as many of the drawn ones as were discarded."""
    discards = np.bitwise_count(hands ^ held)
    return held | union(drawn * (np.arange(drawn.shape[1]) < discards[:, None]))


def results_of(round_: Round, final: Integers, cards: DealtCards) -> Integers:
    """By round: a place in RESULTS, for how the player's final cards compare with the dealer's, or else 0."""
    sheet, scoring = round_.sheet, round_.scoring
    if not sheet.has_showdown:
        return np.zeros(len(final), np.int64)
    own, dealers = scoring.scores(final), scoring.scores(union(cards[DEALER]) | union(cards[COMMUNITY]))
    qualifies = dealers >= scoring.least_score(round_.qualifier)
    places = [[RESULTS.index(Result(each, bool(does))) for each in (LOSS, TIE, WIN)] for does in range(2)]
    return np.asarray(np.array(places)[qualifies.astype(np.int64), np.sign(own - dealers) + 1])


def settle(round_: Round, ends: Integers, final: Integers, cards: DealtCards) -> Integers:
    """By round: the place of its settlement in the round's `pays`."""
    patterns, results = round_.patterns, round_.results
    outcomes = np.searchsorted(patterns, round_.scoring.patterns(final)) * len(results) + results_of(
        round_, final, cards
    )
    return np.asarray(round_.settlements[ends, outcomes])
