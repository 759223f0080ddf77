"""Turning positions back into hands as a player would see them: by seat, in an order that comes to the decision."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from analyzer.cards.card import Card
from analyzer.engines.lists import ExampleHand
from analyzer.engines.poker.advice import hold_name
from analyzer.engines.poker.betting import Choice
from analyzer.engines.poker.endings import Draws
from analyzer.engines.poker.kernels.hands import RANKS, SUITS
from analyzer.engines.poker.round import COMMUNITY, DEALER
from analyzer.engines.poker.sets import CARDS, bits_of
from analyzer.engines.poker.solved import PokerSolved
from analyzer.rules.roles import PLAYER
from analyzer.support.arrays import Integers


class Examples:
    """One hand for each of some positions at a choice. With `random`, its suits and its order are mixed."""

    def __init__(
        self, solved: PokerSolved, choice: Choice, positions: Integers, random: np.random.Generator | None = None
    ) -> None:
        self._solved, self._choice = solved, choice
        own, shown = solved.play.positions.cards(solved.level_of(choice), positions)
        sheet = solved.round.sheet
        sizes = solved.setup.levels[solved.level_of(choice)]
        own, shown = (_one_by_one(sets, size, random) for sets, size in zip((own, shown), sizes, strict=True))
        self._own, self._shown, self.afters, self.is_reached = self._in_playable_order(own, shown)
        self._suits = np.tile(np.arange(SUITS + 1), (len(positions), 1))
        for group in set(solved.setup.groups) if random else ():
            like = [suit for suit, its in enumerate(solved.setup.groups) if its == group]
            self._suits[:, like] = random.permuted(self._suits[:, like], axis=1)  # type: ignore[union-attr]
        streets = sheet.streets[: choice.stage + 1]
        #: The seat of each of the player's own cards, and that of the shown ones.
        self._seats = [
            seat
            for street in streets
            for seat in [PLAYER] * street.player + [COMMUNITY] * street.community * (not sheet.has_showdown)
        ]
        self._seats += [COMMUNITY if solved.setup.is_community else DEALER] * sizes.shown

    def hand(self, at: int, action: int) -> ExampleHand:
        return ExampleHand(self._by_seat(at), self.afters[at], self.names(at)[action])

    def names(self, at: int) -> list[str]:
        """By the place of each action or hold: its name with this hand."""
        if not self._choice.is_draw:
            return list(self._choice.names)
        endings = self._solved.play.positions.endings
        assert isinstance(endings, Draws)
        bits = self._own[at].tolist()
        cards = [(1 << sorted(bits).index(bit), card) for bit, card in zip(bits, self._cards(at), strict=True)]
        return [hold_name([card for mark, card in cards if hold & mark]) for hold in endings.holds]

    def _cards(self, at: int) -> list[Card]:
        bits = (each.bit_length() - 1 for each in (*self._own[at].tolist(), *self._shown[at].tolist()))
        return [CARDS[self._suits[at, bit // RANKS] * RANKS + bit % RANKS] for bit in bits]

    def _by_seat(self, at: int) -> Mapping[str, tuple[Card, ...]]:
        dealt = list(zip(self._seats, self._cards(at), strict=True))
        return {seat: tuple(card for its, card in dealt if its == seat) for seat in dict.fromkeys(self._seats)}

    def _in_playable_order(
        self, own: Integers, shown: Integers
    ) -> tuple[Integers, Integers, list[tuple[str, ...]], np.ndarray]:
        """The cards in the first order in which the play comes to the choice, its actions, and whether there is one."""
        afters, is_found = [self._choice.after] * len(own), np.full(len(own), self._choice is self._solved.play.start)
        grows = 0 if self._solved.setup.own_cards_are_rows else 1
        for order in map(list, permutations(range((own, shown)[grows].shape[1]))):
            if not len(rows := np.flatnonzero(~is_found)):
                break
            tried = [own[rows], shown[rows]]
            tried[grows] = tried[grows][:, order]
            for place, after in self._coming(*tried).items():
                row = rows[place]
                own[row], shown[row], afters[row], is_found[row] = tried[0][place], tried[1][place], after, True
        return own, shown, afters, is_found

    def _coming(self, own: Integers, shown: Integers) -> dict[int, tuple[str, ...]]:
        """By each row whose play comes to the choice: the actions on the way."""
        play = self._solved.play
        waiting: dict[object, dict[int, tuple[str, ...]]] = {play.start: dict.fromkeys(range(len(own)), ())}
        for choice in (node for node in play.nodes if isinstance(node, Choice) and node.stage < self._choice.stage):
            if rows := waiting.get(choice):
                level, at = play.level_of(choice), list(rows)
                seen = (
                    cards[at, :size].sum(axis=1)
                    for cards, size in zip((own, shown), self._solved.setup.levels[level], strict=True)
                )
                for row, action in zip(
                    at, play.chosen(choice)[play.positions.find(level, *seen)].tolist(), strict=True
                ):
                    waiting.setdefault(choice.following[action], {})[row] = (*rows[row], choice.names[action])
        return waiting.get(self._choice, {})


def _one_by_one(sets: Integers, size: int, random: np.random.Generator | None) -> Integers:
    """By set: its cards as sets of one, the highest first or at random."""
    bits = np.array(
        [sorted(bits_of(each), key=lambda bit: (bit < RANKS * SUITS, -(bit % RANKS))) for each in sets.tolist()],
        np.int64,
    )
    bits = bits.reshape(len(sets), size)
    return 1 << (random.permuted(bits, axis=1) if random else bits)
