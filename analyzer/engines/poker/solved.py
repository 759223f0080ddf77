"""One poker bet, played one way on one deck."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from analyzer.cards.shoe import Shoe
from analyzer.engines.interface import Policy, Settlement, Solved
from analyzer.engines.poker.play import Play
from analyzer.engines.poker.positions import is_in_memory
from analyzer.support.numbers import Number

if TYPE_CHECKING:
    from analyzer.engines.poker.engine import PokerEngine


class PokerSolved(Solved):
    """It is counted in whole numbers either way, and floats are those figures rounded."""

    engine: "PokerEngine"

    def __init__(self, engine: "PokerEngine", shoe: Shoe, policy: Policy | None, *, exact: bool) -> None:
        super().__init__(engine, shoe, policy, exact=exact)
        self.round = engine.round
        self.setup, self._levels = self.round.setup(self.round.deck_of(shoe))

    @cached_property
    def play(self) -> Play:
        betting = self.round.betting
        # At a draw, the second of its two named actions is the last hold.
        fixed = {
            betting.choices[key]: -action if betting.choices[key].is_draw else action
            for key, action in (self.policy or {}).items()
        }
        return self.round.play(self.setup, self._levels, betting.start, fixed)

    @property
    def policy_key(self) -> object:
        """For the cache."""
        return sorted((self.policy or {}).items())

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

    def _number(self, exact: Fraction) -> Number:
        return exact if self.exact else float(exact)
