"""The cards of logged rounds as sets, and what is wrong with them whatever the play."""

import numpy as np

from analyzer.cards.card import JOKER
from analyzer.engines.bet_rules import FINAL, HELD
from analyzer.engines.kernels import logged
from analyzer.engines.kernels.logged import SOUND, UNKNOWN, LoggedRows, PackedLists
from analyzer.engines.poker.round import COMMUNITY, DEALER
from analyzer.engines.poker.rules import PokerRules
from analyzer.engines.poker.sets import set_of
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Flags, Indices, Integers

_JOKER = set_of([JOKER])
#: By row, or the same for all.
_Each = np.ndarray | int


class FirstFaults:
    """By row: the first fault that was noted, with its `culprit` and `detail` as `Replayed` has them."""

    def __init__(self, rows: int) -> None:
        self.fault, self.culprit, self.detail = np.zeros((3, rows), np.int32)

    def note(self, where: Flags, fault: _Each, culprit: _Each = 0, detail: _Each = 0) -> None:
        if where.any():
            where = where & (self.fault == SOUND)
            for known, value in ((self.fault, fault), (self.culprit, culprit), (self.detail, detail)):
                np.copyto(known, value, casting="unsafe", where=where)


class LoggedCards:
    """A batch's cards, by seat. An array has a row for each round, and a column for each card that the seat can get."""

    def __init__(self, rules: PokerRules, lists: PackedLists, rows: LoggedRows) -> None:
        self.rules, self.count = rules, len(rows.actions)
        #: How many cards are logged, and the kind of each, or UNKNOWN past the last.
        self.sizes: dict[str, Integers] = {}
        self.kinds: dict[str, Integers] = {}
        items = np.append(lists.items, UNKNOWN)
        for seat, numbers in zip(rules.seats, rows.cards.T, strict=True):
            starts, places = lists.start[numbers], np.arange(rules.most_cards(seat))
            self.sizes[seat] = lists.start[numbers + 1] - starts
            self.kinds[seat] = items[np.where(places < self.sizes[seat][:, None], starts[:, None] + places, -1)]
        self._bits = np.zeros(len(rules.kinds.with_lacking) + 1, np.int64)
        self._bits[: len(rules.kinds)] = [set_of([card]) for card in rules.kinds.cards]

    def deal(self, deck: int, faults: FirstFaults) -> dict[str, Integers]:
        """Note the faults of the cards before any draw, and give each card as a set of one.

        A card that is faulty or not logged is replaced by one from the deck, so that every round can be looked up.
        """
        rules, used = self.rules, np.zeros(self.count, np.int64)
        cards = {seat: np.zeros((self.count, 0), np.int64) for seat in (PLAYER, COMMUNITY, DEALER)}
        for seat in cards.keys() & self.kinds.keys():
            cards[seat] = self._bits[self.kinds[seat]]
        for seat in filter(self.kinds.__contains__, cards):
            if rules.sees_whole_round:
                most = rules.most_cards(seat)
                faults.note(self.sizes[seat] > most, logged.TOO_MANY_CARDS, rules.seats.index(seat), most)
            for kinds, card in zip(self.kinds[seat].T, cards[seat].T, strict=True):
                card[:] = self._from_deck(kinds, card, deck, used, faults, logged.CARD_TWICE)
                used |= card
        for card in (card for dealt in cards.values() for card in dealt.T if not card.all()):
            left = deck & ~used
            card[:] = np.where(card, card, left & -left)
            used |= card
        return cards

    def draw(self, hands: Integers, deck: int, faults: FirstFaults) -> tuple[Integers, Integers]:
        """Note the faults of the draw to these hands. Give the cards held and the final hands, which are sound."""
        rules, held = self.rules, np.zeros_like(hands)
        size, final_seat = rules.most_cards(FINAL), rules.seats.index(FINAL)
        faults.note(self.sizes[HELD] > size, logged.TOO_MANY_CARDS, rules.seats.index(HELD), size)
        for kinds in self.kinds[HELD].T:
            card = _unless_taken(self._bits[kinds], held)
            faults.note(card & held != 0, logged.CARD_TWICE, kinds)
            faults.note((kinds != UNKNOWN) & (card & hands == 0), logged.HELD_UNDEALT, kinds)
            held |= card
        faults.note(self.sizes[FINAL] > size, logged.TOO_MANY_CARDS, final_seat, size)
        for kinds in self.kinds[HELD].T:
            has_gone = (kinds != UNKNOWN) & (self.kinds[FINAL] != kinds[:, None]).all(axis=1)
            faults.note(has_gone, logged.HELD_VANISHED, kinds)
        faults.note(self.sizes[FINAL] < size, logged.TOO_FEW_CARDS, final_seat, self.sizes[FINAL])
        final, discards = np.zeros_like(hands), hands & ~held
        for kinds in self.kinds[FINAL].T:
            card = _unless_taken(self._bits[kinds], final)
            faults.note(card & final != 0, logged.CARD_TWICE, kinds)
            final |= self._from_deck(kinds, card, deck, final | discards, faults, logged.DISCARD_RETURNED)
        faults.note(np.bitwise_count(discards) > (rules.round.most_drawn or 0), logged.WRONG_DRAW)
        is_sound = faults.fault == SOUND
        return np.where(is_sound, held, hands), np.where(is_sound, final, hands)

    def lacks(self, counts: dict[str, int]) -> Flags:
        """By row: whether any of these seats has fewer cards logged."""
        lacking = [self.sizes[seat] < count for seat, count in counts.items() if count]
        return np.asarray(np.any([np.zeros(self.count, bool), *lacking], axis=0))

    def seen_by(self, stage: int) -> dict[str, int]:
        """By seat: how many of its cards the player has seen at a stage's decision."""
        round_ = self.rules.round
        return round_.cards_by_seat(stage + 1) | {DEALER: round_.sheet.dealt("dealer_up", streets=stage + 1)}

    def fresh(self, random: np.random.Generator | None) -> tuple[PackedLists, Indices]:
        """As `Replay.fresh_cards`."""
        kinds, round_ = {seat: each.copy() for seat, each in self.kinds.items()}, self.rules.round
        if self.rules.has_draw:
            for held in kinds[HELD].T:  # Each takes out one card of its kind, since a second joker may be drawn.
                is_held = kinds[FINAL] == held[:, None]
                kinds[FINAL][is_held & (is_held.cumsum(axis=1) == 1)] = UNKNOWN
            kinds[HELD][:] = UNKNOWN
        elif self.lacks(self.seen_by(0)).any():  # Those that are left in were chosen by the player, and are no sample.
            for seat in self.rules.shared_seats:
                kinds[seat][:] = UNKNOWN
        if random:
            for seat, cards in kinds.items():
                ends = [self.seen_by(choice.stage).get(seat, 0) for choice in round_.betting.choices]
                for together in np.split(cards, sorted(set(ends)), axis=1):
                    random.permuted(together, axis=1, out=together)
        every = np.hstack(list(kinds.values()))
        sizes = np.column_stack([(cards != UNKNOWN).sum(axis=1) for cards in kinds.values()])
        lists = PackedLists(every[every != UNKNOWN].astype(np.int32), np.append(0, sizes.cumsum()))
        return lists, np.arange(sizes.size, dtype=np.int32).reshape(sizes.shape)

    def _from_deck(
        self, kinds: Integers, card: Integers, deck: int, used: Integers, faults: FirstFaults, if_used: int
    ) -> Integers:
        """One card of each row, or none where it has a fault."""
        card = _unless_taken(card, used | ~deck)
        faults.note(kinds >= len(self.rules.kinds), logged.NOT_IN_DECK, kinds)
        faults.note(card & used != 0, if_used, kinds)
        faults.note(card & ~deck != 0, logged.NO_SUCH_CARD, kinds)
        return card & deck & ~used


def _unless_taken(cards: Integers, taken: Integers) -> Integers:
    """The cards, where a joker is the first of the jokers that is not taken."""
    if not (is_joker := cards == _JOKER).any():
        return cards
    free = ~taken & -_JOKER
    return np.where(is_joker & (free != 0), free & -free, cards)
