"""The shoe engine's `Dealing`. Each method imports its own work, so that a command loads only what it uses."""

from fractions import Fraction

from analyzer.cards.shoe import Shoe
from analyzer.engines.dealing import Conditions, Dealer, Dealing, Vector, WholeShoes
from analyzer.engines.interface import Solved
from analyzer.engines.shoe.dealing.rulebook import Rulebook
from analyzer.engines.shoe.engine import ShoeEngine


class ShoeDealing(Dealing):
    def __init__(self, engine: ShoeEngine) -> None:
        super().__init__(engine)
        self._rulebook = engine.rulebook

    @property
    def rules(self) -> Rulebook:
        return self._rulebook

    def dealer(self, solved: Solved, conditions: Conditions) -> Dealer:
        from analyzer.engines.shoe.dealing.dealer import ShoeDealer

        return ShoeDealer([solved], conditions, together=False)

    def vectors(self, shoe: Shoe) -> list[Vector]:
        from analyzer.engines.shoe.dealing.vectors import covering_vectors

        return covering_vectors(self._rulebook, shoe)

    def whole_shoes(self, solved: Solved, penetration: Fraction) -> WholeShoes:
        from analyzer.engines.shoe.dealing.whole_shoes import CutShoes

        return CutShoes(self._rulebook, solved, penetration)
