"""One poker bet, played one way on one deck."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from analyzer.cards.card import Card
from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Deals, Policy, Settlement, Solved
from analyzer.engines.poker.betting import Choice
from analyzer.engines.poker.kernels.hands import RANKS
from analyzer.engines.poker.play import Play
from analyzer.engines.poker.positions import is_in_memory, positions_of
from analyzer.engines.poker.round import Round
from analyzer.engines.poker.sets import bits_of, set_of
from analyzer.engines.poker.setup import Dealt, Setup
from analyzer.support.arrays import Whole
from analyzer.support.errors import counted
from analyzer.support.numbers import Number

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine

#: Best play is shared for as long as it is in use. A chart's value, its lists and their prices all need it.
_best_plays = WeakValueDictionary[tuple[Round, Setup], Play]()


class ByCards(ABC):
    """In a policy, in place of one action for every hand."""

    @property
    @abstractmethod
    def key(self) -> object:
        """What stands for it in the cache's keys. Two that play otherwise must never have the same."""

    @abstractmethod
    def actions(self, solved: "PokerSolved", choice: Choice) -> Whole:
        """By position at the choice's level: the place of the action or hold. `solved.play` is not yet there."""


class PokerSolved(Solved):
    """It is counted in whole numbers either way, and floats are those figures rounded."""

    engine: "PokerEngine"

    def __init__(self, engine: "PokerEngine", shoe: Shoe, policy: Policy | None, *, exact: bool) -> None:
        super().__init__(engine, shoe, policy, exact=exact)
        self.round = engine.round
        self.setup, self._levels = self.round.setup(self.round.deck_of(shoe))

    @cached_property
    def play(self) -> Play:
        if self.policy:
            return self._played()
        key = self.round, self.setup
        return _best_plays.get(key) or _best_plays.setdefault(key, self._played())

    def _played(self) -> Play:
        positions, fixed = positions_of(self.setup), dict[Choice, Any]()
        by_position = {}
        for key, how in (self.policy or {}).items():
            choice = self.round.betting.choices[key]
            if isinstance(how, ByCards):
                by_position[choice] = how.actions(self, choice)
            else:  # At a draw, the second of its two named actions is the last hold.
                fixed[choice] = -how if choice.is_draw else how
        last = positions.last
        positions = positions.played_by(
            last, [each for choice, each in by_position.items() if self.level_of(choice) == last]
        )
        for choice, actions in by_position.items():
            fixed[choice] = np.zeros(len(positions.weights(self.level_of(choice))), actions.dtype)
            fixed[choice][positions.entries(self.level_of(choice))] = actions
        return Play(self.round.bet, self.round.payouts, positions, self.round.betting.start, self._levels, fixed)

    def level_of(self, choice: Choice) -> int:
        return self._levels[choice.stage]

    @property
    def policy_key(self) -> object:
        """For the cache."""
        return sorted((key, how.key if isinstance(how, ByCards) else how) for key, how in (self.policy or {}).items())

    @cached_property
    def settlements(self) -> Sequence[Settlement]:
        counts = self.round.kept(self.setup, self.policy_key, lambda: self.play.counts())
        return [
            Settlement(pay.parts, pay.stake, self.round.bet.net(pay), self._number(Fraction(count, self.setup.deals)))
            for pay, count in counts.items()
        ]

    @property
    def ev(self) -> Number:
        """Where the positions are at hand, this saves counting the settlements."""
        if "settlements" in vars(self) or not is_in_memory(self.setup):
            return super().ev
        return self._number(self.play.ev())

    @property
    def deals(self) -> Deals:
        setup = self.setup
        points = [Dealt(0, 0), *setup.levels]
        steps = (new - old for before, after in pairwise(points) for old, new in zip(before, after, strict=True))
        sizes = [size for size in (*steps, setup.face_down) if size]
        sets = ", then ".join([counted(sum(sizes[:1]), "card"), *map(str, sizes[1:])])
        within = " within each set" if len(sizes) > 1 else ""
        words = [f"Combinations are the ways to deal {sets}, without regard to order{within}."]
        if setup.most_drawn is not None:
            words.append(
                f"Each counts {setup.ways_to_end:,} times, the least number that the draws to any hold can share "
                "equally. Of two equal holds, the one with the lower variance is taken."
            )
        if any(not choice.is_draw for choice in self.round.betting.choices):
            words.append("Where actions are worth the same, the first that the rules list is taken.")
        return Deals(sum(sizes) + (setup.most_drawn or 0), setup.deals, " ".join(words))

    def first_like(self, card: Card) -> Card:
        """The card of the same rank in the first suit that neither the deck nor the rules tell apart from its own."""
        groups = self.setup.groups

        def group(of: Card) -> int:
            return groups[bits_of(set_of([of]))[0] // RANKS]

        same_rank = (each for each in self.engine.bet.partition.cards if each.rank == card.rank)
        return card if card.is_joker else next(each for each in same_rank if group(each) == group(card))

    def _number(self, exact: Fraction) -> Number:
        return exact if self.exact else float(exact)
