"""Random rounds of a poker game's bets, from a fresh deck each.

At a table each box has its own cards, and all share the dealer's and the community's. In a game with a draw the boxes
are the lines of multi-play: they share the deal and the hold, and each draws from its own copy of the cards left.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, cast

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.bet_rules import FINAL, HELD, NO_HAND
from analyzer.engines.dealing import Conditions, Dealer, Dealing, DealtRounds, HandResult, PlayedBoxes, Vector
from analyzer.engines.interface import Solved
from analyzer.engines.poker.kernels.shuffles import deal_cards
from analyzer.engines.poker.round import COMMUNITY, DEALER, Round
from analyzer.engines.poker.rules import PokerRules
from analyzer.engines.poker.sets import CARDS, bits_of
from analyzer.engines.poker.solved import PokerSolved
from analyzer.engines.poker.table import DealtCards, Played, after_draw, play_out, settle
from analyzer.engines.poker.vectors import vectors_of
from analyzer.rules.roles import PLAYER
from analyzer.rules.steps import Pay
from analyzer.support.arrays import Indices, Integers
from analyzer.support.errors import RunOutError
from analyzer.support.phrases import NO_WORD, Phrases

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine

#: So many boxes are played at once, which keeps their arrays within the processor's cache.
_BOXES_AT_ONCE = 2**14
#: By a card's bit.
_NAMES = list(map(str, CARDS))


class PokerDealing(Dealing):
    engine: "PokerEngine"

    @cached_property
    def rules(self) -> PokerRules:
        return PokerRules(self.engine)

    def dealer(self, solved: Solved, conditions: Conditions) -> Dealer:
        return PokerDealer([solved], conditions)

    def vectors(self, shoe: Shoe) -> list[Vector]:
        return vectors_of(self.engine.round, shoe)


class PokerDealer(Dealer):
    def __init__(self, bets: Sequence[Solved], conditions: Conditions) -> None:
        self._bets, self._boxes = cast(Sequence[PokerSolved], bets), conditions.boxes
        first, rounds = self._bets[0], [bet.round for bet in self._bets]
        if conditions.counting is not None:
            raise first.engine.cannot("go by a count")
        if conditions.penetration is not None:
            raise first.engine.cannot("deal to a cut card")
        self.results = [HandResult(0, Pay.of([]), Fraction(0))]
        self.results += [HandResult(at, pay, each.bet.net(pay)) for at, each in enumerate(rounds) for pay in each.pays]
        self._first_results = list(accumulate((len(each.pays) for each in rounds), initial=1))
        self._deck = 1 << np.array(bits_of(first.setup.deck), np.int64)
        #: The place of the bet that has the decisions, if any does.
        self._main = next((at for at, each in enumerate(rounds) if each.betting.choices), 0)
        self._choices, self._drawn = rounds[self._main].betting.choices, rounds[self._main].most_drawn
        self._counts = {
            seat: max(each.cards_by_seat()[seat] for each in rounds) for seat in (PLAYER, COMMUNITY, DEALER)
        }
        self._hands = 1 if first.engine.joint_rounds.is_multi_play else self._boxes
        dealt = sum(self._counts.values()) + self._counts[PLAYER] * (self._hands - 1)
        if (needed := dealt + (self._drawn or 0)) > len(self._deck):
            raise RunOutError(
                f"{self._boxes} boxes need {needed} cards, and the deck has {len(self._deck)}. Play fewer."
            )
        #: For each card of a round: its place in the deck. Every line draws from the same places.
        self._places = np.array([*range(dealt), *[*range(dealt, needed)] * self._boxes])

    def deal(
        self, random: np.random.Generator, rounds: int, batch: int, *, for_log: bool = False
    ) -> Iterator[DealtRounds]:
        deck, at_once, no_count = self._deck.copy(), 1 + _BOXES_AT_ONCE // self._boxes, np.empty(0, np.int64)
        nets = np.array([float(each.net) for each in self.results])
        for start in range(0, rounds, batch):
            size, words = min(batch, rounds - start), []
            settlements = np.empty((size, self._boxes, len(self._bets)), np.int32)
            for part in np.split(settlements, range(at_once, size, at_once)):
                cards = np.empty((len(part), len(self._places)), np.int64)
                deal_cards(deck, self._places, random.random(cards.shape), cards)
                words.append(self._play(cards, part.reshape(-1, len(self._bets)), for_log))
            shuffled, played = np.ones(size, bool), self._played(words) if for_log else None
            yield DealtRounds(settlements[..., None], nets.take(settlements), shuffled, no_count, no_count, played)

    def _play(self, dealt: Integers, settlements: Indices, for_log: bool) -> list[Integers]:
        """Fill `settlements`, which is by box and bet, from the cards of some rounds. For a log, give `_words` too."""
        own, lines = self._counts[PLAYER], self._boxes // self._hands
        cuts = list(accumulate([own * self._hands, self._counts[COMMUNITY], self._counts[DEALER]]))
        players, community, dealers, drawn = np.split(dealt, cuts, axis=1)
        cards = {
            PLAYER: players.reshape(len(dealt) * self._hands, own),
            COMMUNITY: _each(community, self._hands),
            DEALER: _each(dealers, self._hands),
        }
        plays = [Played._make(_each(field, lines) for field in play_out(bet, cards)) for bet in self._bets]
        finals = [each.hand for each in plays]
        if self._drawn is not None:
            drawn, main = drawn.reshape(len(settlements), self._drawn), plays[self._main]
            finals[self._main] = after_draw(main.hand, main.held, drawn)
        for at, bet in enumerate(self._bets):
            settlements[:, at] = self._first_results[at] + settle(bet.round, plays[at].ends, finals[at], cards)
        if not for_log:
            return []
        by_box = {seat: _each(held, lines) for seat, held in cards.items()}
        return self._words(by_box, plays[self._main], drawn, finals[0])

    def _words(self, cards: DealtCards, played: Played, drawn: Integers, final: Integers) -> list[Integers]:
        """For each seat, the actions and the final hand: a row of words' numbers for each box."""
        seats, first = list(cards.values()), self._bets[0].round
        if self._drawn is not None:  # Each drawn card takes the place of a discard, as on a machine.
            held = cards[PLAYER] & played.held[:, None]
            replaced = held.copy()
            replaced[held == 0] = drawn[np.arange(self._drawn) < (held == 0).sum(axis=1, keepdims=True)]
            seats += [held, replaced]
        scoring = first.scoring
        hands = np.searchsorted(first.patterns, scoring.patterns(final)) if first.sheet.draw else scoring.scores(final)
        actions = np.full(played.actions.shape, NO_WORD)
        first_words = accumulate((len(choice.names) for choice in self._choices), initial=0)
        for choice, first_word in zip(self._choices, first_words, strict=False):
            taken = played.actions[:, choice.stage]
            actions[:, choice.stage] = np.where(np.isin(taken, range(len(choice.names))), first_word + taken, NO_WORD)
        bits = [np.where(held == 0, NO_WORD, np.frexp(held)[1] - 1) for held in seats]
        return [*bits, actions, hands[:, None]]

    def _played(self, parts: Sequence[list[Integers]]) -> PlayedBoxes:
        """From the `_words` of a batch's parts."""
        *cards, taken, hands = map(np.concatenate, zip(*parts, strict=True))
        seats = zip([*self._counts, HELD, FINAL], cards, strict=False)
        names = [name for choice in self._choices for name in choice.names]
        return PlayedBoxes(
            cards={seat: Phrases.of_rows(_NAMES, held) for seat, held in seats},
            actions=[
                Phrases.of_rows(names, taken if at == self._main else taken[:, :0]) for at in range(len(self._bets))
            ],
            hand=Phrases.of_rows(self._hand_names, hands),
        )

    @cached_property
    def _hand_names(self) -> list[str]:
        """By score: the hand's name. After a draw it is by pattern, and is the line that is paid."""
        round_: Round = self._bets[0].round
        if not round_.sheet.draw:
            return list(map(round_.scoring.name_of, range(round_.scoring.score_count)))
        pays = round_.settling.wagers[0].pays
        return [round_.payouts.line(pattern, pays) or NO_HAND for pattern in round_.patterns.tolist()]


def _each(rows: Integers, times: int) -> Integers:
    """Each row so many times."""
    return rows if times == 1 else rows.repeat(times, axis=0)
