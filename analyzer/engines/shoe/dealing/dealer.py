"""The shoe engine's `Dealer`, which serves one bet and several alike."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from operator import call

import numpy as np

from analyzer.engines.dealing import (
    HAND_SEPARATOR,
    NO_SETTLEMENT,
    Conditions,
    Dealer,
    DealtRounds,
    HandResult,
    PlayedBox,
    Record,
)
from analyzer.engines.interface import Solved
from analyzer.engines.shoe.dealing.joining import bet_alone, bets_together
from analyzer.engines.shoe.dealing.kernels.cards import LEFT, RUNNING, DealingShoe
from analyzer.engines.shoe.dealing.kernels.deal import RAN_OUT, deal_rounds
from analyzer.engines.shoe.dealing.kernels.play import HOUSE_PLAYS, LONGEST_RECORD, RECORD_END
from analyzer.engines.shoe.dealing.records import RecordReader
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.dealing.shoes import dealing_shoe, with_indices
from analyzer.engines.shoe.rounds.cards import common_kinds
from analyzer.engines.shoe.solved import evaluation_of
from analyzer.support.errors import GameError, RunOutError

_MOST_RECORDS_KEPT = 50_000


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
        buffer = np.empty(batch * boxes * bets * LONGEST_RECORD if for_log else 0, np.uint8)
        for done in range(0, rounds, batch):
            size = min(batch, rounds - done)
            settlements = np.full((size, boxes, bets, most_hands), NO_SETTLEMENT, np.int32)
            nets, shuffled = np.empty((size, boxes, bets)), np.empty(size, np.bool_)
            counts = np.empty((2, size if self._conditions.counting else 0), np.int64)
            used = deal_rounds(*self._arrays, shoe, random, settlements, nets, shuffled, counts, buffer)
            if used == RAN_OUT:  # Several boxes split and draw too freely to prove beforehand that the shoe will do.
                raise RunOutError(
                    f"A round of {boxes} seats ran out of all {shoe.fresh[-1]} cards. Use more cards, or fewer seats."
                )
            records = buffer[:used].tobytes().split(bytes([RECORD_END]))[:-1]
            yield DealtRounds(settlements, nets, shuffled, counts[RUNNING], counts[LEFT], records)

    def check_can_log(self) -> None:
        """A record has one byte for a settlement, a kind of card or an action."""
        actions = max(len(rulebook.actions) for rulebook in self._rulebooks)
        if max(len(self.results), len(self._kinds), actions) >= HOUSE_PLAYS:
            subject = "The bet has" if len(self._rulebooks) == 1 else "These bets have"
            raise GameError(f"{subject} too many settlements to log. Use fewer than {HOUSE_PLAYS} in all.")

    def describe(self, records: Sequence[Record]) -> PlayedBox:
        return reduce(_together, map(call, self._readers, records))

    @cached_property
    def _readers(self) -> Sequence[Callable[[Record], PlayedBox]]:
        """By bet. With several, one bet's record comes again far more often than the whole box's, and so is kept."""
        readers = [RecordReader(rulebook, self._kinds).read for rulebook in self._rulebooks]
        return readers if len(readers) == 1 else [lru_cache(_MOST_RECORDS_KEPT)(read) for read in readers]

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


def _together(earlier: PlayedBox, later: PlayedBox) -> PlayedBox:
    """One box with the bets of both. Each bet goes through a seat's cards from the first, so the furthest shows all."""
    cards = dict(earlier.cards)
    for seat, shown in later.cards.items():
        if seat not in cards or _extent(shown) > _extent(cards[seat]):
            cards[seat] = shown
    return PlayedBox(cards, earlier.actions + later.actions, earlier.settlements + later.settlements)


def _extent(cards: str) -> tuple[bool, int]:
    """A key that orders two bets' views of one seat: split hands show the most, and otherwise the longer text does."""
    return HAND_SEPARATOR in cards, len(cards)
