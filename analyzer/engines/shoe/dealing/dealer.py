"""The shoe engine's `Dealer`, which serves one bet and several alike."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from analyzer.engines.dealing import (
    HAND_SEPARATOR,
    NO_SETTLEMENT,
    Conditions,
    Dealer,
    DealtRounds,
    HandResult,
    PlayedBoxes,
)
from analyzer.engines.interface import Solved
from analyzer.engines.kernels.logged import MOST_HANDS
from analyzer.engines.shoe.dealing.joining import bet_alone, bets_together
from analyzer.engines.shoe.dealing.kernels.cards import LEFT, RUNNING, DealingShoe
from analyzer.engines.shoe.dealing.kernels.deal import deal_rounds
from analyzer.engines.shoe.dealing.kernels.transcript import FIRST_WORD, MARKS, MOST_WORDS, UNWRITTEN, Transcript
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.dealing.shoes import dealing_shoe, with_indices
from analyzer.engines.shoe.rounds.cards import common_kinds
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.engines.shoe.states.table import ChooseState
from analyzer.support.arrays import Indices
from analyzer.support.errors import RunOutError
from analyzer.support.phrases import Phrases

#: The words BAR and BLANK of a transcript.
_COMMON_WORDS = (HAND_SEPARATOR.strip(), "")


class ShoeDealer(Dealer):
    """With `together`, the bets share each seat's cards in the order shown. Without it there is just one bet."""

    def __init__(self, bets: Sequence[Solved], conditions: Conditions, *, together: bool) -> None:
        self._conditions, self._shoe = conditions, bets[0].engine.bet.dealt_from(bets[0].shoe)
        self._rulebooks = list(map(_rulebook_of, bets))
        self._kinds = common_kinds([rulebook.bet for rulebook in self._rulebooks])
        evaluations = list(map(evaluation_of, bets))
        if together:
            self._arrays = bets_together(self._rulebooks, evaluations, self._kinds)
        else:
            self._arrays = bet_alone(self._rulebooks[0], evaluations[0])
        self.results = [
            HandResult(bet, pay, net)
            for bet, rulebook in enumerate(self._rulebooks)
            for pay, net in zip(rulebook.pays, rulebook.nets, strict=True)
        ]

    def deal(
        self, random: np.random.Generator, rounds: int, batch: int, *, for_log: bool = False
    ) -> Iterator[DealtRounds]:
        shoe, boxes, bets = self._new_shoe(), self._conditions.boxes, len(self._rulebooks)
        most_hands = max(1, *(rulebook.most_hands for rulebook in self._rulebooks))
        transcript = self._new_transcript(min(batch, rounds) * boxes if for_log else 0)
        for done in range(0, rounds, batch):
            size = min(batch, rounds - done)
            settlements = np.full((size, boxes, bets, most_hands), NO_SETTLEMENT, np.int32)
            nets, shuffled = np.empty((size, boxes, bets)), np.empty(size, np.bool_)
            counts = np.empty((2, size if self._conditions.counting else 0), np.int64)
            transcript.marks[:] = 0
            # Several boxes split and draw too freely to prove beforehand that the shoe will do.
            if not deal_rounds(*self._arrays, shoe, random, settlements, nets, shuffled, counts, transcript):
                raise RunOutError(
                    f"A round of {boxes} seats ran out of all {shoe.fresh[-1]} cards. Use more cards, or fewer seats."
                )
            played = self._played(transcript, size * boxes) if for_log else None
            yield DealtRounds(settlements, nets, shuffled, counts[RUNNING], counts[LEFT], played, shoe.kept.showings)

    def _new_transcript(self, boxes: int) -> Transcript:
        """One with room for so many boxes. For none, it has no columns."""
        columns = self._arrays.table.seats + len(self._rulebooks) if boxes else 0
        return Transcript(
            words=np.empty((columns, (boxes + 1) * MOST_WORDS), np.int32),
            ends=np.zeros((columns, boxes + 1), np.int32),
            action_words=self._action_words if boxes else np.zeros((0, 0), np.int32),
            marks=np.zeros((MARKS, columns), np.int32),
            waiting=np.zeros(MOST_HANDS, np.int32),
        )

    @cached_property
    def _action_words(self) -> Indices:
        """By state and edge. Declining an offer has no word, since players do not count that as an action."""
        words = np.full(self._arrays.table.following.shape, UNWRITTEN, np.int32)
        states = ((rulebook.actions, state) for rulebook in self._rulebooks for state in rulebook.table.states)
        for number, (actions, state) in enumerate(states):
            if isinstance(state, ChooseState):
                for edge in range(state.offer, len(state.actions)):
                    words[number, edge] = FIRST_WORD + actions.index(state.actions[edge])
        return words

    def _played(self, transcript: Transcript, boxes: int) -> PlayedBoxes:
        def column(number: int, words: Sequence[object]) -> Phrases:
            starts = transcript.ends[number, : boxes + 1].copy()
            return Phrases([*_COMMON_WORDS, *map(str, words)], transcript.words[number, : starts[-1]].copy(), starts)

        seats = dict.fromkeys(seat for rulebook in self._rulebooks for seat in rulebook.seats)
        return PlayedBoxes(
            cards={seat: column(number, self._kinds.cards) for number, seat in enumerate(seats)},
            actions=[column(number, rulebook.actions) for number, rulebook in enumerate(self._rulebooks, len(seats))],
        )

    def _new_shoe(self) -> DealingShoe:
        shoe = dealing_shoe(self._shoe, self._kinds, self._conditions)
        if indices := self._conditions.indices:
            return with_indices(shoe, self._rulebooks[0].table, indices, len(self._arrays.table.operation))
        return shoe


def _rulebook_of(solved: Solved) -> Rulebook:
    """The one that the bet's engine keeps, so that its arrays are built once."""
    rules = solved.engine.dealing.rules
    assert isinstance(rules, Rulebook)
    return rules
